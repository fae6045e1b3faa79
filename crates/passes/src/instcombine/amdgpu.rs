//! Rules for AMDGPU intrinsics, which apply only under an `amdgcn` triple.

use wavepass_ir::{ApFloat, FloatPredicate, FpClass};
use wavepass_target::Subtarget;

use super::prelude::*;

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call).filter(|_| c.triple.starts_with(b"amdgcn"))? {
        I::AMDGCN_WAVEFRONTSIZE => rules!(c, call; known_wave_size),
        I::AMDGCN_READFIRSTLANE | I::AMDGCN_READLANE | I::AMDGCN_PERMLANE64 => {
            rules!(c, call; read_uniform_value)
        }
        I::AMDGCN_BALLOT => rules!(c, call; ballot_of_false, ballot_in_wave32),
        I::AMDGCN_RCP => rules!(c, call; reciprocal_of_constant),
        I::AMDGCN_CLASS => rules!(c, call; generic_class_test),
        I::AMDGCN_FMED3 => rules!(c, call; median_of_constants),
        I::AMDGCN_ICMP | I::AMDGCN_FCMP => rules!(c, call; constant_on_the_right),
        I::AMDGCN_FMUL_LEGACY => rules!(c, call; ordinary_product),
        I::AMDGCN_KILL => rules!(c, call; drop_idle_kill),
        _ => None,
    }
}

/// `wavefrontsize()` → `32` or `64`, once the processor or a feature says which
fn known_wave_size(c: &mut Combiner, call: Value) -> Option<Value> {
    let size = Subtarget::of(c, c.function).known_wave_size()?;
    Some(c.int(call, i64::from(size)))
}

/// `readfirstlane(x)` → `x`, if all lanes are sure to hold the same
fn read_uniform_value(c: &mut Combiner, call: Value) -> Option<Value> {
    let x = c.operand(call, 0);
    let is_broadcast = matches!(
        c.called_intrinsic(x),
        Some(
            I::AMDGCN_READFIRSTLANE
                | I::AMDGCN_READLANE
                | I::AMDGCN_BALLOT
                | I::AMDGCN_ICMP
                | I::AMDGCN_FCMP
        )
    );
    // Across blocks, lanes may have left a loop at different times.
    (x.is_constant() || (is_broadcast && c.block_of(x.as_inst()?) == c.block_of(c.current)))
        .then_some(x)
}

/// `ballot(false)` → `0`
fn ballot_of_false(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.operand(call, 0) == Value::FALSE).then(|| c.int(call, 0))
}

/// `ballot.i64(p)` → `zext ballot.i32(p)`, in waves of 32
fn ballot_in_wave32(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.ty(call) == Type::I64 && Subtarget::of(c, c.function).known_wave_size() == Some(32))
        .then_some(())?;
    let narrow = c.new_call(I::AMDGCN_BALLOT, &[Type::I32], &[c.operand(call, 0)], Flags::empty());
    c.place(narrow, "");
    Some(c.cast(ZExt, narrow, Type::I64, ""))
}

/// `rcp(c)` → `1 / c`
fn reciprocal_of_constant(c: &mut Combiner, call: Value) -> Option<Value> {
    let is_strict = c.call_has_attr(call.as_inst()?, wavepass_ir::AttrKind::StrictFP);
    let x = c.as_float(c.operand(call, 0)).filter(|_| !is_strict)?;
    Some(c.float(call, ApFloat::one(x.kind()).div(x)))
}

/// `class(x, c)` → `is.fpclass(x, c)`
fn generic_class_test(c: &mut Combiner, call: Value) -> Option<Value> {
    let (x, mask) = c.pair(call);
    let classes = c.as_u64(mask)? & u64::from(FpClass::all().bits());
    let (mask, callee) =
        (c.const_u64(Type::I32, classes), c.m.declare_intrinsic(I::IS_FPCLASS, &[c.m.ty(x)]));
    c.set_callee(call.as_inst()?, callee);
    c.set(call, 1, mask)
}

/// `fmed3(c, x, y)` → `fmed3(x, y, c)`, and the median of three numbers
fn median_of_constants(c: &mut Combiner, call: Value) -> Option<Value> {
    let mut args = Values::from_slice(c.call_args(call.as_inst()?));
    let numbers: Vec<ApFloat> = args.iter().filter_map(|&arg| c.as_float(arg)).collect();
    if numbers.iter().any(|x| !x.is_finite()) {
        return None;
    }
    if let [x, y, z] = numbers[..] {
        return Some(c.float(call, x.minnum(y).maxnum(x.maxnum(y).minnum(z))));
    }
    (!args.is_sorted_by_key(|arg| arg.is_constant())).then(|| {
        args.sort_by_key(|arg| arg.is_constant());
        args.into_iter().enumerate().for_each(|(index, arg)| c.set_operand(call, index, arg));
        call
    })
}

/// `icmp(c, x, <)` → `icmp(x, c, >)`
fn constant_on_the_right(c: &mut Combiner, call: Value) -> Option<Value> {
    /// Integer predicates are numbered after the floating-point ones.
    const FIRST_INT_CODE: usize = 32;
    let ((a, b), code) = (c.pair(call), c.as_int(c.operand(call, 2))?.to_u32()? as usize);
    let swapped = match is!(c, call, (call AMDGCN_ICMP)) {
        true => {
            IntPredicate::ALL.get(code.checked_sub(FIRST_INT_CODE)?)?.swapped() as usize
                + FIRST_INT_CODE
        }
        false => FloatPredicate::ALL.get(code)?.swapped() as usize,
    };
    let code =
        (a.is_constant() && !b.is_constant()).then(|| c.const_u64(Type::I32, swapped as u64))?;
    [b, a, code].into_iter().enumerate().for_each(|(index, arg)| c.set_operand(call, index, arg));
    Some(call)
}

/// `fmul.legacy(x, 0.0)` → `0.0`, and → `x * y` where zero cannot meet an infinity or a NaN
fn ordinary_product(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    if is!(c, a, fzero) || is!(c, b, fzero) {
        return Some(c.int(call, 0));
    }
    let is_plain = [a, b].iter().any(|&x| c.every_float(x, &ApFloat::is_finite))
        || [a, b].iter().all(|&x| c.facts().fp_class(x).is_never(FpClass::NAN | FpClass::INF));
    is_plain.then(|| c.emit((FMul, c.flags(call)), a, b))
}

/// `kill(true)` → nothing
fn drop_idle_kill(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.operand(call, 0) == Value::TRUE).then(|| c.erase(call))?
}
