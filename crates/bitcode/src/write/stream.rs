//! Writes the bitstream. Only records with bytes get an abbreviation, as they have no other form.

use crate::codes::entry;

/// The width of what each entry starts with, in every block. It leaves room for one abbreviation.
const ENTRY_WIDTH: u32 = 3;
const TOP_LEVEL_ENTRY_WIDTH: u32 = 2;

#[derive(Default)]
pub(super) struct Stream {
    bytes: Vec<u8>,
    /// Fewer than 32 bits that wait for the rest of their word.
    pending: u64,
    pending_bits: u32,
    /// Where the length of each open block goes.
    open_blocks: Vec<usize>,
}

impl Stream {
    /// Up to 32 bits.
    #[inline]
    fn fixed(&mut self, bits: u64, width: u32) {
        self.pending |= bits << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub fn variable(&mut self, mut number: u64, width: u32) {
        let more = 1 << (width - 1);
        while number >= more {
            self.fixed(number & (more - 1) | more, width);
            number >>= width - 1;
        }
        self.fixed(number, width);
    }

    /// Starts on a word, and is padded to one.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.fixed(0, (32 - self.pending_bits) % 32);
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes(&[]);
        self.bytes
    }

    pub fn enter(&mut self, block: u64) {
        self.fixed(entry::BLOCK, ENTRY_WIDTH);
        self.block_header(block);
    }

    pub fn enter_at_top_level(&mut self, block: u64) {
        self.fixed(entry::BLOCK, TOP_LEVEL_ENTRY_WIDTH);
        self.block_header(block);
    }

    fn block_header(&mut self, block: u64) {
        self.variable(block, 8);
        self.variable(ENTRY_WIDTH.into(), 4);
        self.bytes(&[0; 4]);
        self.open_blocks.push(self.bytes.len());
    }

    pub fn leave(&mut self) {
        self.fixed(entry::END, ENTRY_WIDTH);
        self.bytes(&[]);
        let start = self.open_blocks.pop().expect("a block is open");
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    pub fn record(&mut self, code: u64, numbers: &[u64]) {
        self.fixed(entry::PLAIN_RECORD, ENTRY_WIDTH);
        self.variable(code, 6);
        self.variable(numbers.len() as u64, 6);
        numbers.iter().for_each(|&number| self.variable(number, 6));
    }

    /// `numbers`, then a number for each byte of `text`.
    pub fn text_record(&mut self, code: u64, numbers: &[u64], text: &[u8]) {
        self.record(code, &[numbers, &characters(text)].concat());
    }

    /// A block can have one of these.
    pub fn blob_record(&mut self, code: u64, numbers: &[u64], blob: &[u8]) {
        const BLOB: u64 = 5;
        self.fixed(entry::ABBREVIATION, ENTRY_WIDTH);
        self.variable(numbers.len() as u64 + 2, 5);
        for &literal in [code].iter().chain(numbers) {
            self.fixed(1, 1);
            self.variable(literal, 8);
        }
        self.fixed(BLOB << 1, 4);
        self.fixed(entry::FIRST_DEFINED, ENTRY_WIDTH);
        self.variable(blob.len() as u64, 6);
        self.bytes(blob);
    }
}

pub(super) fn characters(text: &[u8]) -> Vec<u64> {
    text.iter().map(|&byte| byte.into()).collect()
}
