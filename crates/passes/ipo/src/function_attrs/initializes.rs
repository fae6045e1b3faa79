//! Deduces `initializes(...)`: the bytes that every path writes before anything reads them.

use rustc_hash::FxHashMap;
use wavepass_analysis::alias::{access_through, captures};
use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_ir::{
    Arg, Arrange, AttrKind, AttrPlace, Attribute, Block, Captures, Inst, Intrinsic, ModRef, Module,
    Op, Use,
};

/// Ranges of bytes from a start up to an end, in order, none touching another.
#[derive(Clone, Default, PartialEq)]
struct Bytes(Vec<(i64, i64)>);

impl Bytes {
    fn at(offset: Option<i64>, length: Option<i64>) -> Option<Self> {
        let (start, length) = (offset?, length.filter(|&it| it > 0)?);
        Some(Self(vec![(start, start.checked_add(length)?)]))
    }

    /// The bytes for which `keep` holds, given whether each of the two has them.
    fn combine(&self, other: &Self, keep: fn(bool, bool) -> bool) -> Self {
        let has = |set: &Self, byte| {
            set.0
                .get(set.0.partition_point(|&(_, end)| end <= byte))
                .is_some_and(|&(start, _)| start <= byte)
        };
        let mut bounds: Vec<i64> =
            self.0.iter().chain(&other.0).flat_map(|&(start, end)| [start, end]).collect();
        bounds.arrange_by_key(|&bound| bound);
        bounds.dedup();
        let mut ranges: Vec<(i64, i64)> = Vec::new();
        for &[start, end] in
            bounds.array_windows().filter(|&&[start, _]| keep(has(self, start), has(other, start)))
        {
            match ranges.last_mut() {
                Some((_, last_end)) if *last_end == start => *last_end = end,
                _ => ranges.push((start, end)),
            }
        }
        Self(ranges)
    }
}

enum Touch {
    Writes(Bytes),
    Reads(Bytes),
    /// It writes these first, and may then do anything.
    Opaque(Bytes),
}

/// The attribute that `arg` should have, unless there is nothing to say.
pub(super) fn deduce(m: &Module, arg: Arg) -> Option<Attribute> {
    let (function, touches) = (m.function_of(arg)?, touches(m, arg));
    let writes =
        |touch: &Touch| matches!(touch, Touch::Writes(it) | Touch::Opaque(it) if !it.0.is_empty());
    if !touches.values().any(writes) {
        return None;
    }
    let mut from_start_of = FxHashMap::<Block, Bytes>::default();
    for block in m.postorder(function) {
        let onward =
            m.successors(block).map(|next| from_start_of.get(&next).cloned().unwrap_or_default());
        let mut bytes = onward.reduce(|a, b| a.combine(&b, |a, b| a && b)).unwrap_or_default();
        for touch in m.insts(block).rev().filter_map(|inst| touches.get(&inst)) {
            bytes = match touch {
                Touch::Writes(written) => bytes.combine(written, |a, b| a || b),
                Touch::Reads(read) => bytes.combine(read, |a, b| a && !b),
                Touch::Opaque(written) => written.clone(),
            };
        }
        from_start_of.insert(block, bytes);
    }
    let found = from_start_of.remove(&m.entry_block(function)).filter(|it| !it.0.is_empty())?;
    let declared = declared(m.arg_attrs(arg).get(AttrKind::Initializes), 0).unwrap_or_default();
    Some(Attribute::Initializes(found.combine(&declared, |a, b| a || b).0.into()))
}

fn declared(attribute: Option<&Attribute>, offset: i64) -> Option<Bytes> {
    let Attribute::Initializes(ranges) = attribute? else { return None };
    let shifted = ranges
        .iter()
        .map(|&(start, end)| Some((start.checked_add(offset)?, end.checked_add(offset)?)));
    shifted.collect::<Option<_>>().map(Bytes)
}

/// What each instruction that uses `arg`, or an offset from it, does.
fn touches(m: &Module, arg: Arg) -> FxHashMap<Inst, Touch> {
    let mut touches = FxHashMap::default();
    let mut pending: Vec<(Use, Option<i64>)> = m.uses(arg).map(|slot| (slot, Some(0))).collect();
    while let Some((slot, offset)) = pending.pop() {
        let Some(user) = m.user(slot).as_inst() else { continue };
        if let Op::Gep(_) = m[user].op {
            let moved = offset
                .and_then(|it| it.checked_add(constant_gep_offset(m, user.into())?.to_i64()?));
            pending.extend(m.uses(user).map(|slot| (slot, moved)));
            continue;
        }
        let touch =
            touch(m, user, m.operand_index(slot), offset).filter(|_| !touches.contains_key(&user));
        touches.insert(user, touch.unwrap_or(Touch::Opaque(Bytes::default())));
    }
    touches
}

/// `None` if it may do anything.
fn touch(m: &Module, user: Inst, index: usize, offset: Option<i64>) -> Option<Touch> {
    use Intrinsic as I;
    let of_type = || {
        Bytes::at(
            offset,
            m.accessed_type(user)
                .filter(|&ty| !m.is_scalable(ty))
                .and_then(|ty| m.store_size(ty).try_into().ok()),
        )
    };
    let of_length = || Bytes::at(offset, m.as_int(m.operand(user, 2))?.to_i64());
    match (m[user].op, m.called_intrinsic(user)) {
        (Op::Store(access), _) => {
            (access.is_simple() && index == 1).then(|| Touch::Writes(of_type().unwrap_or_default()))
        }
        (Op::Load(access), _) => of_type().filter(|_| access.is_simple()).map(Touch::Reads),
        (_, Some(I::MEMSET | I::MEMSET_INLINE | I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE)) => {
            match index {
                _ if m.is_volatile(user) => None,
                0 => Some(Touch::Writes(of_length().unwrap_or_default())),
                _ => of_length().map(Touch::Reads),
            }
        }
        (op, _) if op.call_site().is_some() && index < m.call_args(user).len() => {
            let place = AttrPlace::Param(index);
            let attribute = m
                .call_attrs(user, place)
                .into_iter()
                .find_map(|attrs| attrs.get(AttrKind::Initializes));
            let bytes = declared(
                attribute.filter(|_| !m.call_has_attr_at(user, place, AttrKind::ByVal)),
                offset?,
            )?;
            let is_plain = !access_through(m, user, index).contains(ModRef::READ)
                && captures::of_operand(m, user, index) == Captures::NONE;
            Some(if is_plain { Touch::Writes(bytes) } else { Touch::Opaque(bytes) })
        }
        _ => None,
    }
}
