//! Rules for the AMDGPU intrinsics that work across the lanes of a wave.

use wavepass_analysis::cost::{CostKind, CostModel};
use wavepass_analysis::fold::fold_operation;
use wavepass_ir::{AttrKind, AttrPlace, FloatPredicate};
use wavepass_target::{LaneRules, is_always_uniform};

use super::super::demanded_bits::Demand;
use super::super::prelude::*;
use super::math::of_poison;
use super::{call_again, discard, gpu};

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call)? {
        I::AMDGCN_WAVEFRONTSIZE => rules!(c, call; known_wave_size),
        I::AMDGCN_READFIRSTLANE | I::AMDGCN_PERMLANE64 => {
            rules!(c, call; read_uniform_value, read_before_operation)
        }
        I::AMDGCN_READLANE => {
            rules!(c, call; read_uniform_value, wrap_lane_number, read_before_operation)
        }
        I::AMDGCN_WRITELANE => rules!(c, call; wrap_lane_number),
        I::AMDGCN_DS_BPERMUTE => rules!(c, call; permute_uniformly),
        I::AMDGCN_BALLOT => rules!(c, call; of_poison, ballot_of_false, ballot_in_wave32),
        I::AMDGCN_MBCNT_HI => rules!(c, call; count_in_wave32),
        I::AMDGCN_WQM_VOTE => rules!(c, call; vote_on_constant),
        I::AMDGCN_ICMP | I::AMDGCN_FCMP => {
            rules!(c, call; compare_constants, constant_on_the_right, compare_true_with_zero, absorb_comparison)
        }
        I::AMDGCN_UPDATE_DPP
        | I::AMDGCN_PERMLANE16
        | I::AMDGCN_PERMLANEX16
        | I::AMDGCN_PERMLANE16_VAR
        | I::AMDGCN_PERMLANEX16_VAR => rules!(c, call; drop_unread_fallback),
        _ => None,
    }
}

/// `wavefrontsize()` → `32` or `64`, once the processor or a feature says which
fn known_wave_size(c: &mut Combiner, call: Value) -> Option<Value> {
    let size = gpu(c)?.known_wave_size()?;
    Some(c.int(call, i64::from(size)))
}

/// Whether it is plain to see that all lanes hold the same `value` in the current block.
fn is_uniform(c: &Combiner, value: Value) -> bool {
    if let Some(arg) = value.as_arg() {
        return LaneRules::of(c, c.function).is_some_and(|rules| !rules.is_divergent_argument(arg));
    }
    // Across blocks, lanes may have left a loop at different times.
    let is_here = value.as_inst().is_some_and(|inst| c.block_of(inst) == c.block_of(c.current));
    value.is_constant() || (is_here && c.called_intrinsic(value).is_some_and(is_always_uniform))
}

/// Whether a value of this type fits a register as it is.
pub fn is_legal(c: &Combiner, ty: Type) -> bool {
    CostModel::new(c, c.function, CostKind::CodeSize).is_legal(c, ty)
}

/// `readfirstlane(x)` → `x`, if all lanes are sure to hold the same
fn read_uniform_value(c: &mut Combiner, call: Value) -> Option<Value> {
    Some(c.operand(call, 0)).filter(|&x| is_uniform(c, x))
}

/// `readlane(x, n & 63)` → `readlane(x, n)`
fn wrap_lane_number(c: &mut Combiner, call: Value) -> Option<Value> {
    let mask = ApInt::new(32, u64::from(gpu(c)?.wave_size) - 1);
    let Ok(known) = (Demand { c, depth: 0, uses_branches: true }).operand(call, 1, &mask) else {
        return Some(call);
    };
    let lane = c.const_ap_int(known.constant()?.and(&mask));
    (lane != c.operand(call, 1)).then(|| c.set(call, 1, lane))?
}

/// `readfirstlane(x + c)` → `readfirstlane(x) + c`, and the same for casts and `fneg`
fn read_before_operation(c: &mut Combiner, call: Value) -> Option<Value> {
    let (intrinsic, mut args) =
        (c.called_intrinsic(call)?, Values::from_slice(c.call_args(c.current)));
    let inner = args[0].as_inst().filter(|&inner| {
        c.has_one_user(args[0])
            && c.block_of(inner) == c.block_of(c.current)
            && args[1..].iter().all(|&lane| c.dominators.dominates_inst(c, lane, inner))
    })?;
    let index = match c[inner].op {
        op if intrinsic == I::AMDGCN_PERMLANE64 && op != Op::Cast(BitCast) => None,
        Op::FNeg => Some(0),
        Op::Cast(_) => is_legal(c, c.ty(c.operand(inner, 0))).then_some(0),
        Op::Binary(_) => {
            [1, 0].into_iter().find(|index| is_uniform(c, c.operand(inner, 1 - index)))
        }
        _ => None,
    }?;
    args[0] = c.operand(inner, index);
    let early = call_again(c, call, intrinsic, c.ty(args[0]), &args)?;
    c.set_flags(early, Flags::empty());
    let late = c.clone_inst(inner);
    c.set_operand(late, index, early);
    Some(late.into())
}

/// `ds.bpermute(address, x)` → `readlane(x, address >> 2)`, if all lanes read the same one
fn permute_uniformly(c: &mut Combiner, call: Value) -> Option<Value> {
    let (address, x) = c.pair(call);
    if is_uniform(c, x) {
        return Some(x);
    }
    let lane = is_uniform(c, address).then(|| c.emit(LShr, address, 2))?;
    c.set_operand(call, 0, x);
    c.set_operand(call, 1, lane);
    super::redirect(c, call, I::AMDGCN_READLANE)
}

/// `ballot(false)` → `0`
fn ballot_of_false(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.operand(call, 0) == Value::FALSE).then(|| c.int(call, 0))
}

/// `ballot.i64(p)` → `zext ballot.i32(p)`, in waves of 32
fn ballot_in_wave32(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.ty(call) == Type::I64 && gpu(c)?.wave_size == 32).then_some(())?;
    let narrow = c.new_call(I::AMDGCN_BALLOT, &[Type::I32], &[c.operand(call, 0)], Flags::empty());
    c.place(narrow, "");
    Some(c.cast(ZExt, narrow, Type::I64, ""))
}

/// `mbcnt.hi(mask, n)` → `n`, in waves of 32
fn count_in_wave32(c: &mut Combiner, call: Value) -> Option<Value> {
    (gpu(c)?.wave_size == 32).then(|| c.operand(call, 1))
}

/// `wqm.vote(c)` → `c`
fn vote_on_constant(c: &mut Combiner, call: Value) -> Option<Value> {
    Some(c.operand(call, 0)).filter(|vote| vote.is_constant())
}

/// Integer predicates are numbered after the floating-point ones.
const FIRST_INT_CODE: usize = 32;

/// The comparison that a call of `icmp` or `fcmp` makes in each lane.
fn comparison(c: &Combiner, call: Value) -> Option<Op> {
    let code = c.as_int(c.operand(call, 2))?.to_u32()? as usize;
    Some(match is!(c, call, (call AMDGCN_ICMP)) {
        true => Op::ICmp(*IntPredicate::ALL.get(code.checked_sub(FIRST_INT_CODE)?)?),
        false => Op::FCmp(*FloatPredicate::ALL.get(code)?),
    })
}

fn code_of(c: &mut Combiner, comparison: Op) -> Option<Value> {
    let code = match comparison {
        Op::ICmp(predicate) => predicate as usize + FIRST_INT_CODE,
        Op::FCmp(predicate) => predicate as usize,
        _ => return None,
    };
    Some(c.const_u64(Type::I32, code as u64))
}

/// `icmp(c1, c2, <)` → `0`, or the mask of the active lanes
fn compare_constants(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((a, b), op) = (c.pair(call), comparison(c, call)?);
    (a.is_constant() && b.is_constant()).then_some(())?;
    if fold_operation(c.m, op, Flags::empty(), Type::I1, &[a, b])? == Value::FALSE {
        return Some(c.int(call, 0));
    }
    let name = c.md_string("exec");
    let register = c.md_tuple(&[Some(name)]);
    let args = [c.metadata_arg(register)];
    let active = c.new_call(I::READ_REGISTER, &[c.ty(call)], &args, Flags::empty());
    c.add_call_attr(active.as_inst()?, AttrPlace::Function, AttrKind::Convergent);
    Some(c.place(active, ""))
}

/// `icmp(c, x, <)` → `icmp(x, c, >)`
fn constant_on_the_right(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    let swapped = match comparison(c, call).filter(|_| a.is_constant() && !b.is_constant())? {
        Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
        Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
        other => other,
    };
    c.swap_operands(call.as_inst()?, 0, 1);
    code_of(c, swapped).and_then(|code| c.set(call, 2, code))
}

/// `icmp(zext p, 1, ==)` → `icmp(zext p, 0, !=)`
fn compare_true_with_zero(c: &mut Combiner, call: Value) -> Option<Value> {
    find!(c, call, (either (call AMDGCN_ICMP (zext p) 1) (call AMDGCN_ICMP (sext p) ones)))
        .filter(|&[p]| c.is_bool(p) && comparison(c, call) == Some(Op::ICmp(Eq)))?;
    let zero = c.int(c.operand(call, 1), 0);
    c.set(call, 1, zero);
    code_of(c, Op::ICmp(Ne)).and_then(|code| c.set(call, 2, code))
}

/// `icmp(zext (x < y), 0, !=)` → `icmp(x, y, <)`
fn absorb_comparison(c: &mut Combiner, call: Value) -> Option<Value> {
    let [test] = find!(c, call, (call AMDGCN_ICMP (ext t) 0))?;
    let (intrinsic, op) = match (c.op(test)?, comparison(c, call)?) {
        (op @ Op::ICmp(_), Op::ICmp(Ne)) => (I::AMDGCN_ICMP, op),
        (op @ Op::FCmp(_), Op::ICmp(Ne)) => (I::AMDGCN_FCMP, op),
        (Op::ICmp(predicate), Op::ICmp(Eq)) => (I::AMDGCN_ICMP, Op::ICmp(predicate.inverse())),
        (Op::FCmp(predicate), Op::ICmp(Eq)) => (I::AMDGCN_FCMP, Op::FCmp(predicate.inverse())),
        _ => return None,
    };
    let (mut x, mut y) = c.pair(test);
    if let Op::ICmp(predicate) = op {
        let bits = c.int_bits(c.ty(x)).filter(|bits| (2..=64).contains(bits))?;
        let wide = c.int_type(bits.next_power_of_two().max(16));
        [x, y] = [x, y].map(|side| c.resize(side, wide, predicate.is_signed()));
    } else {
        matches!(c.ty(x), Type::HALF | Type::FLOAT | Type::DOUBLE).then_some(())?;
    }
    let args = [x, y, code_of(c, op)?];
    call_again(c, call, intrinsic, c.ty(call), &args)
}

/// `update.dpp(old, ...)` → `update.dpp(poison, ...)`, if no lane can be left with `old`
fn drop_unread_fallback(c: &mut Combiner, call: Value) -> Option<Value> {
    let is_unread = match *c.call_args(call.as_inst()?) {
        [.., rows, banks, bound] if is!(c, call, (call AMDGCN_UPDATE_DPP)) => {
            bound == Value::TRUE && [rows, banks].iter().all(|&mask| c.as_u64(mask) == Some(0xf))
        }
        [.., fetch_inactive, bound] => fetch_inactive == Value::TRUE || bound == Value::TRUE,
        _ => false,
    };
    is_unread.then(|| discard(c, call, 0))?
}
