//! The bitstream: blocks, abbreviations and records, whatever they mean.

use std::ops::Range;

use super::{Result, require};
use crate::codes::{Encoding, SIX_BIT_CHARACTERS, SOLE_RECORD, block, entry};

/// An abbreviation can give many numbers for few bits. LLVM's longest has about a dozen parts.
const MAX_ABBREVIATION_PARTS: u64 = 64;
/// No block with a higher number is ever entered.
const BLOCK_KINDS: usize = 32;

/// Bits, lowest first. Past the end it gives zeros, so that only whole records need a check.
#[derive(Clone, Copy)]
pub(super) struct Bits<'b> {
    bytes: &'b [u8],
    position: u64,
}

impl<'b> Bits<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn left(&self) -> u64 {
        (self.bytes.len() as u64 * 8).saturating_sub(self.position)
    }

    pub fn is_past_end(&self) -> bool {
        self.position > self.bytes.len() as u64 * 8
    }

    pub fn byte_offset(&self) -> usize {
        (self.position / 8) as usize
    }

    /// Up to 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        let rest = self.bytes.get(self.byte_offset()..).unwrap_or_default();
        let word = rest.first_chunk().map_or_else(|| last_word(rest), |&it| u64::from_le_bytes(it));
        let bits = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += u64::from(width);
        bits
    }

    #[inline(always)]
    pub fn variable(&mut self, width: u8) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let (mut number, mut shift) = (chunk & !more, 0u32);
        while chunk & more != 0 {
            chunk = self.fixed(width);
            shift = shift.saturating_add(u32::from(width) - 1);
            number |= (chunk & !more).checked_shl(shift).unwrap_or(0);
        }
        number
    }

    #[inline(always)]
    fn number(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(number) => number,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            _ => SIX_BIT_CHARACTERS[self.fixed(6) as usize].into(),
        }
    }

    /// A count of things that take at least a bit each.
    #[inline]
    fn count(&mut self) -> Result<u64> {
        let count = self.variable(6);
        require(count <= self.left(), "a record is longer than the file")?;
        Ok(count)
    }

    fn skip_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

pub(super) enum Entry {
    End,
    /// To be entered or skipped next.
    Block(u64),
    /// Its code.
    Record(u64),
}

#[derive(Clone, Copy)]
struct Scope {
    block: usize,
    /// The width of what each entry starts with.
    width: u8,
    /// Where its own abbreviations start.
    first_own: usize,
}

pub(super) struct Stream<'b> {
    pub bits: Bits<'b>,
    /// The bytes that the last record with any ended in.
    pub blob: &'b [u8],
    scope: Scope,
    outer_scopes: Vec<Scope>,
    encodings: Vec<Encoding>,
    /// The abbreviations of the open blocks, each a part of `encodings`.
    own: Vec<Range<usize>>,
    /// Those that every block of a kind starts with.
    shared: [Vec<Range<usize>>; BLOCK_KINDS],
    /// The kind of block whose shared abbreviations are being read.
    sharing_with: Option<usize>,
}

impl<'b> Stream<'b> {
    /// `bytes` start with the magic number.
    pub fn new(bytes: &'b [u8]) -> Self {
        Self {
            bits: Bits { bytes, position: 32 },
            blob: &[],
            scope: Scope { block: 0, width: 2, first_own: 0 },
            outer_scopes: Vec::new(),
            encodings: Vec::new(),
            own: Vec::new(),
            shared: Default::default(),
            sharing_with: None,
        }
    }

    /// Reads on to the next record, whose numbers replace those in `numbers`.
    pub fn next(&mut self, numbers: &mut Vec<u64>) -> Result<Entry> {
        loop {
            let entry = match self.bits.fixed(self.scope.width) {
                entry::END => self.leave()?,
                entry::BLOCK => Entry::Block(self.bits.variable(8)),
                entry::ABBREVIATION => {
                    self.define_abbreviation()?;
                    continue;
                }
                entry::PLAIN_RECORD => self.plain_record(numbers)?,
                id => self.abbreviated_record((id - entry::FIRST_DEFINED) as usize, numbers)?,
            };
            require(!self.bits.is_past_end(), "the file ends in the middle of a block")?;
            return Ok(entry);
        }
    }

    /// Gives the width of the block's entries, and its length in bits.
    fn block_header(&mut self) -> Result<(u64, u64)> {
        let width = self.bits.variable(4);
        self.bits.skip_to_word();
        let length = self.bits.fixed(32) * 32;
        require(
            length <= self.bits.left() && !self.bits.is_past_end(),
            "a block goes on past the end of the file, which may have been cut short",
        )?;
        Ok((width, length))
    }

    pub fn enter(&mut self, block: u64) -> Result<()> {
        let (width, _) = self.block_header()?;
        require((1..=32).contains(&width), "a block has entries of an impossible width")?;
        self.outer_scopes.push(self.scope);
        self.scope = Scope { block: block as usize, width: width as u8, first_own: self.own.len() };
        Ok(())
    }

    pub fn skip_block(&mut self) -> Result<()> {
        let (_, length) = self.block_header()?;
        self.bits.position += length;
        Ok(())
    }

    fn leave(&mut self) -> Result<Entry> {
        self.bits.skip_to_word();
        self.own.truncate(self.scope.first_own);
        self.scope = self.outer_scopes.pop().ok_or("a block ends that never began")?;
        Ok(Entry::End)
    }

    pub fn read_shared_abbreviations(&mut self) -> Result<()> {
        self.enter(block::SHARED_ABBREVIATIONS)?;
        self.shared = Default::default();
        let mut numbers = Vec::new();
        loop {
            match self.next(&mut numbers)? {
                Entry::Record(SOLE_RECORD) => {
                    let block = numbers.first().filter(|&&block| block < BLOCK_KINDS as u64);
                    self.sharing_with = block.map(|&block| block as usize);
                }
                Entry::Record(_) => {}
                Entry::Block(_) => self.skip_block()?,
                Entry::End => break,
            }
        }
        self.sharing_with = None;
        Ok(())
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        let (count, start) = (self.bits.variable(5), self.encodings.len());
        require(
            (1..=MAX_ABBREVIATION_PARTS).contains(&count),
            "an abbreviation must have from 1 to 64 parts",
        )?;
        for _ in 0..count {
            let encoding = self.encoding()?;
            self.encodings.push(encoding);
        }
        let is_number = |part: &Encoding| !matches!(part, Encoding::Array | Encoding::Blob);
        let numbers = match &self.encodings[start..] {
            [.., Encoding::Array, Encoding::Literal(_)] => &[],
            [numbers @ .., Encoding::Array, element] if is_number(element) => numbers,
            [numbers @ .., Encoding::Blob] | numbers => numbers,
        };
        require(
            !numbers.is_empty() && numbers.iter().all(is_number),
            "an abbreviation has an array or bytes before its end",
        )?;
        let list = self.sharing_with.map_or(&mut self.own, |block| &mut self.shared[block]);
        list.push(start..self.encodings.len());
        Ok(())
    }

    fn encoding(&mut self) -> Result<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Literal(self.bits.variable(8)));
        }
        Ok(match self.bits.fixed(3) {
            kind @ (1 | 2) => match self.bits.variable(5) {
                0 => Encoding::Literal(0),
                width @ ..=32 if kind == 1 => Encoding::Fixed(width as u8),
                width @ ..=32 => Encoding::Variable(width as u8),
                _ => return Err("an abbreviation has a field of over 32 bits".into()),
            },
            3 => Encoding::Array,
            4 => Encoding::Character,
            5 => Encoding::Blob,
            _ => return Err("an abbreviation has an unknown encoding".into()),
        })
    }

    fn plain_record(&mut self, numbers: &mut Vec<u64>) -> Result<Entry> {
        let mut bits = self.bits;
        let code = bits.variable(6);
        numbers.clear();
        for _ in 0..bits.count()? {
            numbers.push(bits.variable(6));
        }
        self.bits = bits;
        Ok(Entry::Record(code))
    }

    fn abbreviated_record(&mut self, index: usize, numbers: &mut Vec<u64>) -> Result<Entry> {
        let (shared, own) = (&self.shared[self.scope.block], &self.own[self.scope.first_own..]);
        let abbreviation = shared.get(index).or_else(|| own.get(index - shared.len()));
        let abbreviation = abbreviation.ok_or("a record has an unknown abbreviation")?;
        let parts = &self.encodings[abbreviation.clone()];
        let mut bits = self.bits;
        let code = bits.number(parts[0]);
        numbers.clear();
        for &part in &parts[1..] {
            match part {
                Encoding::Array => {
                    let element = parts[parts.len() - 1];
                    for _ in 0..bits.count()? {
                        numbers.push(bits.number(element));
                    }
                    break;
                }
                Encoding::Blob => {
                    let length = bits.count()?;
                    bits.skip_to_word();
                    let rest = bits.bytes.get(bits.byte_offset()..).unwrap_or_default();
                    self.blob =
                        rest.get(..length as usize).ok_or("a record is longer than the file")?;
                    bits.position += length * 8;
                    bits.skip_to_word();
                }
                _ => numbers.push(bits.number(part)),
            }
        }
        self.bits = bits;
        Ok(Entry::Record(code))
    }
}
