//! What lies around the module: the wrapper, the name of the producer, and the strings.

use super::record::Record;
use super::stream::{Bits, Entry, Stream};
use super::{Reader, Result, require};
use crate::codes::{MAGIC, block, producer};

const WRAPPER_MAGIC: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();

pub fn is_bitcode(file: &[u8]) -> bool {
    file.starts_with(&MAGIC) || file.starts_with(&WRAPPER_MAGIC)
}

/// The bitcode in `file`, and the offset at which it starts.
pub(super) fn unwrap(file: &[u8]) -> Result<(&[u8], usize)> {
    if !file.starts_with(&WRAPPER_MAGIC) {
        return Ok((file, 0));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let wrapped = word(8)
        .zip(word(12))
        .and_then(|(offset, length)| Some((file.get(offset..)?.get(..length)?, offset)));
    Ok(wrapped
        .ok_or("the wrapper claims more than the file holds, which may have been cut short")?)
}

impl<'b> Reader<'b> {
    /// Leaves the stream at the start of the module. The strings come after it, yet it needs them.
    pub(super) fn find_module(&mut self, bitcode: &'b [u8]) -> Result<()> {
        require(bitcode.starts_with(&MAGIC), "this does not start as LLVM's bitcode does")?;
        let (mut start, mut numbers): (Option<Bits<'b>>, _) = (None, Vec::new());
        // Archivers pad their members, with less than any block takes.
        while self.stream.bits.left() > 64 {
            match self.stream.next(&mut numbers)? {
                Entry::Block(block::PRODUCER) => {
                    self.records(block::PRODUCER, &mut Self::producer)?
                }
                Entry::Block(block::STRINGS) if self.strings.is_empty() => {
                    self.records(block::STRINGS, &mut |reader, _, _| {
                        reader.strings = reader.stream.blob;
                        Ok(())
                    })?;
                }
                Entry::Block(block::MODULE) => {
                    require(
                        start.replace(self.stream.bits).is_none(),
                        "the file holds several modules, which `llvm-modextract` can part",
                    )?;
                    self.stream.skip_block()?;
                }
                Entry::Block(_) => self.stream.skip_block()?,
                Entry::Record(_) | Entry::End => {}
            }
        }
        self.stream = Stream::new(bitcode);
        self.stream.bits = start.ok_or("the file has no module, and may have been cut short")?;
        Ok(())
    }

    fn producer(&mut self, code: u64, mut record: Record) -> Result<()> {
        match code {
            producer::NAME => self.producer = record.text(),
            producer::EPOCH => {
                require(record.number()? == 0, "the format is of a later epoch than LLVM 22's")?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A part of the strings that follow the module.
    pub(super) fn string_at(&mut self, [offset, length]: [u64; 2]) -> Result<&'b [u8]> {
        let end = offset.checked_add(length).filter(|&end| end <= self.strings.len() as u64);
        let end = end.ok_or("a name lies past the strings, which may have been cut off")?;
        self.spend(length as usize / 8)?;
        Ok(&self.strings[offset as usize..end as usize])
    }
}
