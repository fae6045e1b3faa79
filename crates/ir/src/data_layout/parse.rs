//! Reading a layout string.

use super::{Alignments, DataLayout, PointerSpec};
use crate::Align;

type Result<T = ()> = std::result::Result<T, &'static str>;

impl DataLayout {
    /// The error names the entry that is wrong, and why.
    pub fn parse(text: &[u8]) -> std::result::Result<DataLayout, String> {
        let mut layout = DataLayout { text: text.into(), ..DataLayout::default() };
        if text.is_empty() {
            return Ok(layout);
        }
        let mut unstable_spaces = Vec::new();
        for entry in String::from_utf8_lossy(text).split('-') {
            layout
                .read_entry(entry, &mut unstable_spaces)
                .map_err(|why| format!("bad entry '{entry}' in the data layout: {why}"))?;
        }
        for space in unstable_spaces {
            let (plain, name) = (layout.pointer(space).clone(), Box::default());
            let pointer = PointerSpec { unstable: true, external_state: false, name, ..plain };
            layout.pointers.set(space, pointer);
        }
        Ok(layout)
    }

    fn read_entry(&mut self, entry: &str, unstable_spaces: &mut Vec<u32>) -> Result {
        let (letter, rest) = entry.split_at_checked(1).ok_or("expected a letter")?;
        let fields: Vec<&str> = rest.split(':').collect();
        match (letter, &fields[..]) {
            ("e" | "E", [""]) => self.big_endian = letter == "E",
            ("m", ["", "e" | "l" | "o" | "m" | "w" | "x" | "a"]) | ("s", _) => {}
            ("P", [space]) => self.program_space = address_space(space)?,
            ("A", [space]) => self.alloca_space = address_space(space)?,
            ("G", [space]) => self.globals_space = address_space(space)?,
            ("S", [bits]) => self.stack_align = Some(alignment(bits)?),
            ("F", [spec]) if spec.starts_with(['i', 'n']) => {
                self.function_pointers_follow_functions = spec.starts_with('n');
                self.function_pointer_align = Some(alignment(&spec[1..])?);
            }
            ("n", ["i", spaces @ ..]) if !spaces.is_empty() => {
                for space in spaces {
                    unstable_spaces.push(other_than_zero(address_space(space)?)?);
                }
            }
            ("n", widths) => {
                for bits in widths {
                    self.legal_ints.push(width(bits)?);
                }
            }
            ("a", [size, abi, preferred @ ..]) if preferred.len() <= 1 => {
                if !size.is_empty() && number(size) != Some(0) {
                    return Err("aggregates take no size");
                }
                let abi = if number(abi) == Some(0) { "8" } else { abi };
                self.aggregates = alignments(abi, preferred.first())?;
            }
            ("i" | "f" | "v", [bits, abi, preferred @ ..]) if preferred.len() <= 1 => {
                let (bits, align) = (width(bits)?, alignments(abi, preferred.first())?);
                match letter {
                    "i" if bits == 8 && align.abi != Align::ONE => {
                        return Err("the alignment of i8 must be 8");
                    }
                    "i" => self.ints.set(bits, align),
                    "f" => self.floats.set(bits, align),
                    _ => self.vectors.set(bits, align),
                }
            }
            ("p", [head, bits, abi, more @ ..]) if more.len() <= 2 => {
                let align = alignments(abi, more.first())?;
                self.read_pointer(head, width(bits)?, width(more.get(1).unwrap_or(bits))?, align)?;
            }
            _ => return Err(expected_form(letter)),
        }
        Ok(())
    }

    /// `head` is what follows the `p`: flags, an address space and a name, each optional.
    fn read_pointer(
        &mut self,
        head: &str,
        bits: u32,
        index_bits: u32,
        align: Alignments,
    ) -> Result {
        if index_bits > bits {
            return Err("the index is wider than the pointer");
        }
        let (flags, rest) = head.split_at(head.len() - head.trim_start_matches(['u', 'e']).len());
        let named = rest.strip_suffix(')').and_then(|rest| rest.split_once('('));
        let (space, name) = named.filter(|(_, name)| !name.is_empty()).unwrap_or((rest, ""));
        if self.named_address_space(name.as_bytes()).is_some() {
            return Err("another address space has that name");
        }
        let space = if space.is_empty() { 0 } else { address_space(space)? };
        if !flags.is_empty() {
            other_than_zero(space)?;
        }
        let (unstable, external_state) = (flags.contains('u'), flags.contains('e'));
        let name = name.into();
        let pointer = PointerSpec { bits, index_bits, align, unstable, external_state, name };
        self.pointers.set(space, pointer);
        Ok(())
    }
}

fn expected_form(letter: &str) -> &'static str {
    match letter {
        "e" | "E" => "expected nothing after the byte order",
        "m" => "expected 'm:' and one of the letters a, e, l, m, o, w and x",
        "P" | "A" | "G" => "expected only an address space after the letter",
        "S" => "expected S<alignment>",
        "F" => "expected Fi<alignment> or Fn<alignment>",
        "a" => "expected a:<alignment>[:<preferred>]",
        "i" | "f" | "v" => "expected <size>:<alignment>[:<preferred>] after the letter",
        "p" => "expected p[<space>]:<size>:<alignment>[:<preferred>[:<index size>]]",
        _ => "no entry starts with that letter",
    }
}

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn address_space(digits: &str) -> Result<u32> {
    number(digits).filter(|&space| space < 1 << 24).ok_or("expected an address space below 2^24")
}

fn other_than_zero(space: u32) -> Result<u32> {
    if space == 0 { Err("pointers in address space 0 must be plain addresses") } else { Ok(space) }
}

fn width(digits: &str) -> Result<u32> {
    let bits = number(digits).filter(|bits| (1..1 << 24).contains(bits));
    bits.ok_or("expected a size in bits, above 0 and below 2^24")
}

fn alignment(digits: &str) -> Result<Align> {
    let bits = number(digits).filter(|&bits| bits < 1 << 16 && bits % 8 == 0);
    let align = bits.and_then(|bits| Align::new(u64::from(bits / 8)));
    align.ok_or("expected an alignment in bits that is a power of two from 8 to 32768")
}

fn alignments(abi: &str, preferred: Option<&&str>) -> Result<Alignments> {
    let (abi, preferred) = (alignment(abi)?, alignment(preferred.unwrap_or(&abi))?);
    if preferred < abi {
        return Err("the preferred alignment is below the required one");
    }
    Ok(Alignments { abi, preferred })
}
