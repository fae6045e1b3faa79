//! Accesses through a buffer's descriptor. What lies out of its range reads as zero, and is not written.

use smallvec::smallvec;
use wavepass_ir::ApInt;
use wavepass_target::address_space::amdgpu::GLOBAL;

use crate::builtins::waves::zero;
use crate::machine::{Action, Change, Manner, Turn, lanewise};
use crate::scalar::{Scalars, regroup};
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Leaf, Scalar, Stop};

const ADDRESS_BITS: u32 = 48;

pub fn action(site: Site, name: &str) -> Option<Action> {
    if name == "make.buffer.rsrc" {
        return Some(site.width()).filter(|&width| width >= 128).map(describe);
    }
    let (form, operation) = name.split_once(".buffer.")?;
    let (is_indexed, offsets) = match form {
        "raw" | "raw.ptr" | "raw.atomic" | "raw.ptr.atomic" => (false, 2),
        "struct" | "struct.ptr" => (true, 2),
        "s" => (false, 1),
        _ => return None,
    };
    let at = |descriptor| Operands { descriptor, is_indexed, offsets };
    let manner = if form.ends_with("atomic") {
        Manner::relaxed(GLOBAL, 1)
    } else {
        Manner::plain(GLOBAL, 1)
    };
    Some(match operation {
        "load" => load(at(0), site.shape(site.inst).ok()?, manner),
        "store" => store(at(1), site.shape(site.operand(0)).ok()?, manner),
        "atomic.cmpswap" => atomic(site, at(2), None)?,
        _ => {
            let keyword = match operation.strip_prefix("atomic.")? {
                "swap" => "xchg",
                "inc" => "uinc_wrap",
                "dec" => "udec_wrap",
                "cond.sub.u32" => "usub_cond",
                "sub.clamp.u32" => "usub_sat",
                other => other,
            };
            atomic(site, at(1), Some(Change::named(keyword, site.floats(site.inst))?))?
        }
    })
}

fn describe(width: u32) -> Action {
    lanewise(move |turn, lane| {
        let operands = [0, 1, 2, 3].map(|index| turn.scalar(index, lane));
        let [base, stride, extent, flags] = operands.map(|it| u128::from(it.low()));
        if base >> ADDRESS_BITS != 0 {
            return Err(Stop::not_modelled("a descriptor of this object"));
        }
        let bits = base | stride << ADDRESS_BITS | (extent & 0xFFFF_FFFF) << 64 | flags << 96;
        let pointer = ApInt::from_u128(128, bits).zext(width).shl(width - 128);
        Ok(smallvec![Scalar::derived(pointer, &operands)])
    })
}

/// Where an access has its descriptor. An index may follow, and then come the offsets.
#[derive(Clone, Copy)]
struct Operands {
    descriptor: usize,
    is_indexed: bool,
    offsets: usize,
}

/// The place of an access, and how many bytes from there on are in range.
struct Reach {
    address: Scalar,
    room: u64,
}

impl Operands {
    fn reach(self, turn: &mut Turn, lane: u32) -> Stopping<Reach> {
        let descriptor = regroup(turn.arg(self.descriptor, lane), 1).remove(0);
        if descriptor.width() != 128 {
            return Err(Stop::not_modelled(
                "a descriptor that the data layout does not give 128 bits",
            ));
        }
        // The flags say how to format, and no access here does.
        let used = descriptor.resized(96);
        Stop::unless_defined("a buffer access whose descriptor is", &used)?;
        let field = |count, start| used.bits.extract_bits(count, start).low_u64();
        let (stride, extent) = (field(14, ADDRESS_BITS), field(32, 64));
        if field(2, 62) != 0 || !self.is_indexed && stride != 0 {
            return Err(Stop::not_modelled("a swizzled buffer, or a raw access with a stride"));
        }
        let first_offset = self.descriptor + 1 + usize::from(self.is_indexed);
        let mut offset = 0;
        for operand in first_offset..first_offset + self.offsets {
            offset += turn.settled(operand, lane, "a buffer access whose offset is")?;
        }
        let mut room = extent.saturating_sub(offset);
        if self.is_indexed && stride != 0 {
            let index =
                turn.settled(self.descriptor + 1, lane, "a buffer access whose index is")?;
            (offset, room) = (offset + index * stride, if index < extent { u64::MAX } else { 0 });
        }
        Ok(Reach { address: Scalar::int(64, field(ADDRESS_BITS, 0) + offset), room })
    }
}

impl Reach {
    fn of(&self, piece: Leaf, index: usize) -> Option<Scalar> {
        let start = index as u64 * piece.bytes();
        (start + piece.bytes() <= self.room).then(|| self.address.offset_by(start as i64))
    }
}

/// The range is checked word by word. Gives that piece, and how many of them the value has.
fn pieces(shape: &[Leaf]) -> (Leaf, usize) {
    let bits: u32 = shape.iter().map(|leaf| leaf.width).sum();
    let piece = match shape {
        [first, ..] if first.width == 32 => first.at(0),
        _ => Leaf::int([32, 16, 8].into_iter().find(|&it| bits.is_multiple_of(it)).unwrap_or(bits)),
    };
    (piece, (bits / piece.width) as usize)
}

fn load(operands: Operands, shape: Vec<Leaf>, manner: Manner) -> Action {
    let (piece, count) = pieces(&shape);
    lanewise(move |turn, lane| {
        let (reach, mut words) = (operands.reach(turn, lane)?, Scalars::new());
        for index in 0..count {
            match reach.of(piece, index) {
                Some(address) => words.extend(turn.load(lane, &address, &[piece], manner)?),
                None => words.push(zero(piece.width)),
            }
        }
        Ok(if count == shape.len() { words } else { regroup(&words, shape.len()) })
    })
}

fn store(operands: Operands, shape: Vec<Leaf>, manner: Manner) -> Action {
    let (piece, count) = pieces(&shape);
    lanewise(move |turn, lane| {
        let (reach, values) = (operands.reach(turn, lane)?, turn.arg(0, lane));
        let words = if count == shape.len() { values.into() } else { regroup(values, count) };
        for (index, word) in words.into_iter().enumerate() {
            if let Some(address) = reach.of(piece, index) {
                turn.store(lane, &address, &[piece], &[word], manner)?;
            }
        }
        Ok(Scalars::new())
    })
}

/// Without a `change`, it compares and swaps.
fn atomic(site: Site, operands: Operands, change: Option<Change>) -> Option<Action> {
    let shape = site.shape(site.inst).ok().filter(|it| change.is_some() || it.len() == 1)?;
    let whole = Leaf::int(shape.iter().map(|leaf| leaf.width).sum());
    let manner = Manner::relaxed(GLOBAL, whole.bytes().next_power_of_two());
    Some(lanewise(move |turn, lane| {
        let Some(address) = operands.reach(turn, lane)?.of(whole, 0) else {
            return Ok(shape.iter().map(|leaf| zero(leaf.width)).collect());
        };
        let mut values = Scalars::from(turn.arg(0, lane));
        match change {
            Some(change) => turn.modify(lane, &address, &shape, manner, change, &values),
            None => {
                let operands = [address, turn.scalar(1, lane).clone(), values.remove(0)];
                turn.compare_and_exchange(lane, &operands, &shape, manner)
            }
        }
    }))
}
