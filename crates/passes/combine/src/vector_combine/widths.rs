//! Rules that do the same work on lanes of another width.

use wavepass_analysis::Query;
use wavepass_analysis::lane_wise::scaled_mask;
use wavepass_ir::{ApInt, CastOp};

use super::tools::without_bitcasts;
use crate::rewriter::prelude::*;

/// `(zext v)[i]` → `bitcast v >> (i * bits) & mask`, if all of `v` fits in one wide lane
#[rule]
pub fn unpack_by_shifts(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        zext(packed)
            if r.lanes(packed)? * r.width(packed) == r.width(value) && !r.is_unused(value) =>
        {
            let (ty, bits, total) = (r.scalar_type(r.ty(value)), r.width(packed), r.width(value));
            let as_read =
                |user: Inst| find!(r, user, extract(_, index) => (user, r.lane(value, index)?));
            let reads: Vec<(Inst, u32)> =
                r.inst_users(value).map(as_read).collect::<Option<_>>()?;
            let live: Vec<u32> =
                reads.iter().filter(|read| !r.is_unused(read.0)).map(|read| read.1).collect();
            let (count, price) = (live.len() as u32, |op| r.operation_cost(Op::Binary(op), ty));
            let new = count * price(And) + (count - u32::from(live.contains(&0))) * price(LShr);
            let old =
                r.cost(value) + live.iter().map(|&lane| r.lane_cost(value, lane)).sum::<u32>();
            (count > 0
                && new <= old
                && !matches!(r.costs.target, wavepass_target::Subtarget::Spirv { .. }))
            .then_some(())?;
            // Poison in one lane must not reach the others.
            let is_safe = r.facts().is_never_poison(packed);
            let packed = if is_safe { packed } else { r.build().freeze(packed, "").into() };
            let (whole, mask) =
                (r.cast(BitCast, packed, ty), r.const_ap_int(ApInt::low_bits_set(total, bits)));
            for (read, lane) in reads {
                let skipped = if r.data_layout.is_big_endian() {
                    total - bits - lane * bits
                } else {
                    lane * bits
                };
                let amount = r.const_u64(ty, skipped.into());
                let shifted = r.operate(Op::Binary(LShr), Flags::empty(), &[whole, amount]);
                let part = r.operate(Op::Binary(And), Flags::empty(), &[shifted, mask]);
                r.replace_all_uses(read, part);
            }
            Some(value)
        }
    }
}

/// `bitcast shuffle(a, b)` → `shuffle(bitcast a, bitcast b)`
#[rule]
pub fn cast_before_shuffle(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        bitcast(source @ once(shuffle(mask, a, b))) if !r.is_ptr_like(r.ty(value)) => {
            let (bits, is_unary) = (r.lanes(a)? * r.width(a), r.is_undef_or_poison(b));
            let ty = bits
                .is_multiple_of(r.width(value))
                .then(|| r.shuffle_type(r.ty(value), (bits / r.width(value)) as usize))?;
            let sources = [a, b].map(|side| without_bitcasts(r, side));
            let has_our_lanes = |&side: &Value| {
                r.lanes(side).is_some() && r.scalar_type(r.ty(side)) == r.scalar_type(ty)
            };
            let scaled = scaled_mask(&r[mask], r.lanes(value)?)
                .filter(|_| is_unary || sources.iter().any(has_our_lanes))?;
            let new = r.costs.shuffle_cost(r, ty, &scaled)
                + if is_unary { 1 } else { 2 } * r.cast_cost(BitCast, r.ty(a), ty);
            (new <= r.shuffle_cost(a, &r[mask]) + r.cast_cost(BitCast, r.ty(source), r.ty(value)))
                .then_some(())?;
            let [a, b] = sources.map(|side| r.cast(BitCast, side, ty));
            Some(r.shuffle(a, Some(b), &scaled))
        }
    }
}

/// The constant of type `ty` that `op` turns into `constant`.
fn uncast(m: &mut Module, op: CastOp, constant: Value, ty: Type) -> Option<Value> {
    let fold = |m: &mut Module, op, value, ty| {
        wavepass_analysis::fold::fold_operation(m, Op::Cast(op), Flags::empty(), ty, &[value])
    };
    let inverse = match op {
        BitCast => BitCast,
        Trunc => ZExt,
        _ => Trunc,
    };
    let found = fold(m, inverse, constant, ty)?;
    (fold(m, op, found, m.ty(constant))? == constant).then_some(found)
}

/// `cast a & cast b` → `cast (a & b)`, also where one side is a constant
#[rule]
pub fn combine_before_casts(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        commuted(
            op @ (And | Or | Xor),
            left @ cast(kind @ (BitCast | Trunc | ZExt | SExt), a),
            right,
        ) if r.is_int_like(r.ty(a))
            && !left.is_constant()
            && (right.is_constant() || left == r.operand(value, 0)) =>
        {
            let (op, from, to) = (Op::Binary(op), r.ty(a), r.ty(value));
            let (b, casts) = match r.as_cast(right) {
                _ if r.is_immediate(right) => (uncast(r, kind, right, from)?, &[left][..]),
                Some((other, b)) if other == kind && r.ty(b) == from => (b, &[left, right][..]),
                _ => return None,
            };
            let old =
                r.operation_cost(op, to) + casts.iter().map(|&cast| r.cost(cast)).sum::<u32>();
            let kept: u32 = casts.iter().map(|&cast| r.if_shared(cast, r.cost(cast))).sum();
            (r.operation_cost(op, from) + r.cast_cost(kind, from, to) + kept <= old)
                .then_some(())?;
            // Bits that a truncation drops need not be disjoint.
            let flags = if kind == Trunc { Flags::empty() } else { r.flags(value) };
            let promised = match casts.len() {
                2 => r.flags(left) & r.flags(right),
                _ if kind == Trunc || r.facts().is_non_negative(b) => r.flags(left) - Flags::NSW,
                _ => Flags::empty(),
            };
            let (inner, name) = (r.operate(op, flags, &[a, b]), r.suffixed(value, ".inner"));
            r.named(inner, name);
            r.revisit(inner);
            Some(r.emit(Op::Cast(kind), promised, to, &[inner]))
        }
    }
}

/// `zext a >> n` → `zext (a >> trunc n)`
#[rule]
pub fn shift_before_extension(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        lshr(wide @ zext(a), amount) => {
            let (facts, bits, small, big) =
                (Query::default().facts(r), r.width(a), r.ty(a), r.ty(value));
            (facts.known_bits(amount).max().to_u32()? < bits).then_some(())?;
            let extension = r.cast_cost(ZExt, small, big);
            let (mut old, mut new) =
                (extension, if amount.is_constant() { 0 } else { r.cast_cost(Trunc, big, small) });
            for user in r.users(wide) {
                let (op, ..) = r
                    .as_binary(user)
                    .filter(|_| user == value || facts.known_bits(user).active_bits() <= bits)?;
                old += r.operation_cost(Op::Binary(op), big);
                new += r.operation_cost(Op::Binary(op), small) + extension;
            }
            let flags = (new <= old).then(|| r.flags(value))?;
            let amount = r.cast(Trunc, amount, small);
            let shifted = r.operate(Op::Binary(LShr), flags, &[a, amount]);
            Some(r.cast(ZExt, shifted, big))
        }
    }
}
