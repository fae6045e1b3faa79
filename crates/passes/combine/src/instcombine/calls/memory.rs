//! Rules for fences, and for the intrinsics on pointers and on the stack.

use wavepass_analysis::tracking::{measured_size, strip_constant_offsets};
use wavepass_ir::{AttrKind, AttrPlace, Ordering};

use super::sites::raise_result_alignment;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::simplify_bits;
use Intrinsic as I;

pub static RULES: Rules = rules! {
    measure_object,
skip_inner_barriers,
    simplify_pointer_mask,
    align_thread_local,
    drop_idle_restore,
    drop_unread_varargs,
};

pub static FENCE: Rules = rules! {
    drop_weaker_fence,
};

/// `fence acquire; fence seq_cst` → `fence seq_cst`
#[rule]
fn drop_weaker_fence(c: &mut Combiner, fence: Value) -> Outcome {
    let Op::Fence { ordering, scope } = c.op(fence)? else { return None };
    let covers = |other: &Inst| match c[*other].op {
        Op::Fence { ordering: theirs, scope: same } if same == scope => {
            let is_stronger = theirs == Ordering::SeqCst
                || (theirs == Ordering::AcqRel && ordering != Ordering::SeqCst);
            (theirs == ordering || is_stronger)
                && scope.is_none_or(|name| &c[name] == b"singlethread")
        }
        _ => false,
    };
    let (previous, next) = (c.prev_inst(c.current), c.next_inst(c.current)?);
    (c[next].op == c[c.current].op || covers(&next) || previous.as_ref().is_some_and(covers))
        .then_some(Erased)
}

/// `objectsize(p + c)` → the bytes from there to the end of an object whose size is constant
#[rule]
fn measure_object(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(OBJECTSIZE, pointer) => {
            let (object, offset) = strip_constant_offsets(c, pointer, Flags::empty());
            let size = measured_size(c, object, value.as_inst()?)?;
            let left = size.saturating_sub(offset.limited(u64::MAX));
            (u64::BITS - left.leading_zeros() <= c.width(value))
                .then(|| Replaced(c.const_u64(c.ty(value), left)))
        }
    }
}

/// `launder(strip(p))` → `launder(p)`
#[rule]
fn skip_inner_barriers(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ (LAUNDER_INVARIANT_GROUP | STRIP_INVARIANT_GROUP), pointer) => {
            let inner = |&outer: &Value| find!(c, outer, call(LAUNDER_INVARIANT_GROUP | STRIP_INVARIANT_GROUP, inner) => c.strip_pointer_casts(inner));
            let source = std::iter::successors(inner(&c.strip_pointer_casts(pointer)), inner)
                .take(64)
                .last()?;
            replace!(c, cast(AddrSpaceCast, call(kind, source)))
        }
    }
}

/// `ptrmask(ptrmask(p, a), b)` → `ptrmask(p, b & a)`, with what is known of the result as attributes
#[rule]
fn simplify_pointer_mask(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(PTRMASK) => simplify_bits(c, value),
        call(PTRMASK, once(call(PTRMASK, pointer, first)), second) => {
            let mask = c.emit(And, second, first);
            c.set(value, 0, pointer);
            c.change(1, mask)
        }
        call(PTRMASK)
            if !c.call_has_attr_at(c.current, AttrPlace::Return, AttrKind::NonNull)
                && c.is_ptr(c.ty(value))
                && c.facts().is_non_zero(value) =>
        {
            c.add_call_attr(c.current, AttrPlace::Return, AttrKind::NonNull);
            Some(Changed)
        }
        call(PTRMASK) => raise_result_alignment(
            c,
            c.facts().known_bits(value).trailing_zeros().min(c.width(value) - 1),
        ),
    }
}

/// `threadlocal.address(g)` is aligned as `g` is.
#[rule]
fn align_thread_local(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(THREADLOCAL_ADDRESS, variable) => {
            raise_result_alignment(c, c.facts().known_bits(variable).trailing_zeros())
        }
    }
}

/// `stackrestore(p)` → nothing, if the stack has not moved or is about to be restored anyway
#[rule]
fn drop_idle_restore(c: &mut Combiner, value: Value) -> Outcome {
    let minds_stack = |c: &Combiner, inst: Inst| match c[inst].op {
        Op::Call(_) => c.called_intrinsic(inst).is_none() || c.may_have_side_effects(inst),
        op => matches!(op, Op::Alloca { .. }) || op.is_terminator(),
    };
    let after = |c: &Combiner, start: Inst, skipped: Option<Value>| {
        let mut rest = std::iter::successors(c.next_inst(start), |&inst| c.next_inst(inst));
        rest.find(|&inst| {
            inst == c.current
                || (minds_stack(c, inst)
                    && !is!(c, inst, call(STACKRESTORE, p) if Some(p) == skipped))
        })
    };
    match value {
        call(STACKRESTORE, saved @ call(STACKSAVE))
            if after(c, saved.as_inst()?, Some(saved))? == c.current =>
        {
            Some(Erased)
        }
        call(STACKRESTORE) => {
            let next = after(c, c.current, None)?;
            (matches!(c[next].op, Op::Ret | Op::Resume) || is!(c, next, call(STACKRESTORE)))
                .then_some(Erased)
        }
    }
}

/// `va_start(p); va_end(p)` → nothing
#[rule]
fn drop_unread_varargs(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(VA_END, list) => {
            let mut before =
                std::iter::successors(c.prev_inst(c.current), |&inst| c.prev_inst(inst));
            let opens = |inst: Inst| {
                is!(c, inst, call(VA_START))
                    || is!(c, inst, call(VA_COPY, _, source) if source != list)
            };
            let start = before.find(|&inst| {
                c.called_intrinsic(inst) != Some(I::VA_END)
                    && (!opens(inst) || c.operand(inst, 0) == list)
            })?;
            c.erase(opens(start).then_some(start)?);
            Some(Erased)
        }
        call(VA_END) => Some(Kept),
    }
}
