//! Comparisons of an entry of a constant table, as tests of its index.

use wavepass_analysis::tracking::{GepIndex, gep_indices};

use super::decided;
use crate::instcombine::prelude::*;

const MAX_ENTRIES: u64 = 1024;

/// The address `table + offset + index * stride`.
struct Entry {
    table: Value,
    offset: u64,
    index: Value,
    stride: u64,
    is_in_bounds: bool,
}

impl Entry {
    fn at(c: &Combiner, address: Value) -> Option<Entry> {
        let (bits, mut table, mut variable) =
            (c.scalar_bits(c.index_type(c.ty(address))), address, None);
        let (mut offset, mut is_in_bounds) = (ApInt::zero(bits), true);
        for _ in 0..wavepass_analysis::tracking::MAX_DEPTH {
            let Some(base) = find!(c, table, gep(_, base, ..) => base) else { break };
            for step in gep_indices(c, table) {
                match (step.constant(c, bits), step) {
                    (Some(bytes), _) => offset = offset.add(&bytes),
                    (None, GepIndex::Element { index, stride, scalable: false })
                        if variable.is_none() && c.width(index) == bits =>
                    {
                        variable = Some((index, stride));
                    }
                    _ => return None,
                }
            }
            is_in_bounds &= c.has_flags(table, Flags::INBOUNDS);
            table = base;
        }
        let (index, stride) = variable?;
        Some(Entry {
            table,
            offset: offset.to_u64().filter(|&offset| offset < stride)?,
            index,
            stride,
            is_in_bounds,
        })
    }

    /// The index, without the bits that scaling it would drop.
    fn effective_index(&self, c: &mut Combiner) -> Value {
        match self.stride.trailing_zeros() {
            dropped if dropped == 0 || self.is_in_bounds => self.index,
            dropped => c.emit(And, self.index, ApInt::all_ones(c.width(self.index)).lshr(dropped)),
        }
    }
}

/// `table[i] == c` → `i == 2 | i == 5`, a range of indices, or a bit of a constant
#[rule]
pub fn look_up_in_table(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, entry @ load(_, gep(_, _, ..)), constant(_))
        | fcmp(_, entry @ load(_, gep(_, _, ..)), constant(_)) => test_entries(c, entry, None),
    }
}

/// The result of the current comparison for each entry that `load` may read, if it is defined.
fn results(
    c: &mut Combiner,
    load: Value,
    entry: &Entry,
    mask: Option<Value>,
) -> Option<Vec<Option<bool>>> {
    let (test, ty) = (c.current, c.ty(load));
    let contents =
        c.definitive_initializer(entry.table.as_variable().filter(|&table| c[table].constant)?)?;
    let count = c.alloc_size(c.ty(contents)).checked_sub(entry.offset)?.div_ceil(entry.stride);
    if count > MAX_ENTRIES || c.ty(test) != Type::I1 || entry.stride < c.store_size(ty) {
        return None;
    }
    let result = |index: u64| {
        let mut value = c.fold_load_from(contents, ty, entry.offset + index * entry.stride)?;
        if let Some(mask) = mask {
            value = c.fold(And, value, mask)?;
        }
        let holds = c.fold_op(c[test].op, Type::I1, &[value, c.operand(test, 1)])?;
        if c.is_undef_or_poison(holds) { Some(None) } else { Some(Some(c.as_int(holds)?.is_one())) }
    };
    (0..count).map(result).collect()
}

/// Answers the current comparison of `load & mask` from the index of the entry.
pub fn test_entries(c: &mut Combiner, load: Value, mask: Option<Value>) -> Outcome {
    let entry =
        Entry::at(c, find!(c, load, load(access, address) if !access.volatile => address)?)?;
    let results = results(c, load, &entry, mask)?;
    let places = |wanted| {
        (0..)
            .zip(&results)
            .filter(move |(_, holds)| **holds == Some(wanted))
            .map(|(place, _)| place)
    };
    let [passing, failing]: [Vec<u32>; 2] = [true, false].map(|wanted| places(wanted).collect());
    for (few, predicate, join) in [(&passing, Eq, Or), (&failing, Ne, And)] {
        if few.len() <= 2 {
            let index = entry.effective_index(c);
            return match few[..] {
                [only] => c.make(predicate, index, only),
                [first, second] => {
                    let [first, second] =
                        [first, second].map(|place| c.emit(predicate, index, place));
                    c.make(join, first, second)
                }
                _ => decided(c, predicate == Ne),
            };
        }
    }
    for (run, holds) in [(&passing, true), (&failing, false)] {
        let first = run[0];
        let length =
            results[first as usize..].iter().take_while(|&&result| result != Some(!holds)).count()
                as u32;
        if run.iter().all(|&place| place < first + length) {
            let index = entry.effective_index(c);
            let index = if first == 0 { index } else { c.emit(Add, index, -i64::from(first)) };
            return if holds { c.make(Ult, index, length) } else { c.make(Ugt, index, length - 1) };
        }
    }
    let count = results.len() as u32;
    let bits = match c.width(entry.index) {
        bits if count <= bits => bits,
        _ => (count..=64).find(|&bits| c.data_layout.is_legal_int(bits))?,
    };
    let pattern = passing
        .iter()
        .fold(ApInt::zero(bits), |all, &place| all.or(&ApInt::one_bit_set(bits, place)));
    let index = entry.effective_index(c);
    let amount = c.resize(index, c.int_type(bits), false);
    let shifted = c.emit(LShr, pattern, amount);
    let bit = c.emit(And, 1, shifted);
    c.make(Ne, bit, 0)
}
