//! Rules for the AMDGPU intrinsics that work across the lanes of a wave.

use wavepass_ir::{AttrKind, AttrPlace, FloatPredicate};
use wavepass_target::{LaneRules, Subtarget, is_always_uniform};

use super::{call_again, discard, gpu};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::Demand;
use Intrinsic as I;

/// `wavefrontsize()` → `32` or `64`, once the processor or a feature says which
#[rule]
pub fn known_wave_size(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_WAVEFRONTSIZE) => {
            Some(Replaced(c.int(value, i64::from(gpu(c)?.known_wave_size()?))))
        }
    }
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
    Subtarget::of(c, c.function).is_legal_type(c, ty)
}

/// `readfirstlane(x)` → `x`, if all lanes are sure to hold the same
#[rule]
pub fn read_uniform_value(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_READFIRSTLANE | AMDGCN_PERMLANE64 | AMDGCN_READLANE, x) if is_uniform(c, x) => {
            Some(Replaced(x))
        }
    }
}

/// `readlane(x, n & 63)` → `readlane(x, n)`
#[rule]
pub fn wrap_lane_number(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_READLANE | AMDGCN_WRITELANE, _, lane) => {
            let mask = ApInt::new(32, u64::from(gpu(c)?.wave_size) - 1);
            let Ok(known) = Demand::new(c).operand(value, 1, &mask) else { return Some(Changed) };
            let wrapped = c.const_ap_int(known.constant()?.and(&mask));
            (wrapped != lane).then(|| c.change(1, wrapped))?
        }
    }
}

/// `readfirstlane(x + c)` → `readfirstlane(x) + c`, and the same for casts and `fneg`
#[rule]
pub fn read_before_operation(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(intrinsic @ (AMDGCN_READFIRSTLANE | AMDGCN_PERMLANE64 | AMDGCN_READLANE)) => {
            let mut args = Values::from_slice(c.call_args(c.current));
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
            let mut operands = Values::from_slice(c.operands(inner));
            operands[index] = early;
            Some(Made(c.new_copy(inner, &operands).into()))
        }
    }
}

/// `ds.bpermute(address, x)` → `readlane(x, address >> 2)`, if all lanes read the same one
#[rule]
pub fn permute_uniformly(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_DS_BPERMUTE, _, x) if is_uniform(c, x) => Some(Replaced(x)),
        call(AMDGCN_DS_BPERMUTE, address, x) if is_uniform(c, address) => {
            let lane = c.emit(LShr, address, 2);
            c.set(value, 0, x);
            c.set(value, 1, lane);
            c.change_callee(I::AMDGCN_READLANE)
        }
    }
}

/// `ballot(false)` → `0`
#[rule]
pub fn ballot_of_false(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_BALLOT, 0) => Some(Replaced(c.int(value, 0))),
    }
}

/// `ballot.i64(p)` → `zext ballot.i32(p)`, in waves of 32
#[rule]
pub fn ballot_in_wave32(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_BALLOT, p) if c.ty(value) == Type::I64 && gpu(c)?.wave_size == 32 => {
            let narrow = c.new_call(I::AMDGCN_BALLOT, &[Type::I32], &[p], Flags::empty());
            c.place(narrow, "");
            Some(Replaced(c.cast(ZExt, narrow, Type::I64, "")))
        }
    }
}

/// `mbcnt.hi(mask, n)` → `n`, in waves of 32
#[rule]
pub fn count_in_wave32(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_MBCNT_HI, _, count) if gpu(c)?.wave_size == 32 => Some(Replaced(count)),
    }
}

/// `wqm.vote(c)` → `c`
#[rule]
pub fn vote_on_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_WQM_VOTE, constant(vote)) => Some(Replaced(vote)),
    }
}

/// Integer predicates are numbered after the floating-point ones.
const FIRST_INT_CODE: usize = 32;

/// The comparison that a call of `icmp` or `fcmp` makes in each lane.
fn comparison(c: &Combiner, call: Value) -> Option<Op> {
    let code = c.as_int(c.operand(call, 2))?.to_u32()? as usize;
    Some(match is!(c, call, call(AMDGCN_ICMP)) {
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
#[rule]
pub fn compare_constants(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_ICMP | AMDGCN_FCMP, constant(a), constant(b)) => {
            if c.fold_op(comparison(c, value)?, Type::I1, &[a, b])? == Value::FALSE {
                return Some(Replaced(c.int(value, 0)));
            }
            let register = c.register("exec");
            let active = c.new_call(I::READ_REGISTER, &[c.ty(value)], &[register], Flags::empty());
            c.add_call_attr(active.as_inst()?, AttrPlace::Function, AttrKind::Convergent);
            Some(Replaced(c.place(active, "")))
        }
    }
}

/// `icmp(c, x, <)` → `icmp(x, c, >)`
#[rule]
pub fn constant_on_the_right(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_ICMP | AMDGCN_FCMP, constant(_), x) if !x.is_constant() => {
            let swapped = match comparison(c, value)? {
                Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
                Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
                other => other,
            };
            let code = code_of(c, swapped)?;
            c.swap_operands(0, 1);
            c.change(2, code)
        }
    }
}

/// `icmp(zext p, 1, ==)` → `icmp(zext p, 0, !=)`
#[rule]
pub fn compare_true_with_zero(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_ICMP, x @ zext(boolean(_)), 1)
        | call(AMDGCN_ICMP, x @ sext(boolean(_)), -1)
            if comparison(c, value)? == Op::ICmp(Eq) =>
        {
            let (zero, code) = (c.int(x, 0), code_of(c, Op::ICmp(Ne))?);
            c.set(value, 1, zero);
            c.change(2, code)
        }
    }
}

/// `icmp(zext (x < y), 0, !=)` → `icmp(x, y, <)`
#[rule]
pub fn absorb_comparison(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(AMDGCN_ICMP, ext(test), 0) => {
            let (intrinsic, op) = match (c.op(test)?, comparison(c, call)?) {
                (op @ Op::ICmp(_), Op::ICmp(Ne)) => (I::AMDGCN_ICMP, op),
                (op @ Op::FCmp(_), Op::ICmp(Ne)) => (I::AMDGCN_FCMP, op),
                (Op::ICmp(predicate), Op::ICmp(Eq)) => {
                    (I::AMDGCN_ICMP, Op::ICmp(predicate.inverse()))
                }
                (Op::FCmp(predicate), Op::ICmp(Eq)) => {
                    (I::AMDGCN_FCMP, Op::FCmp(predicate.inverse()))
                }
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
            call_again(c, call, intrinsic, c.ty(call), &args).map(Replaced)
        }
    }
}

/// `update.dpp(old, ...)` → `update.dpp(poison, ...)`, if no lane can be left with `old`
#[rule]
pub fn drop_unread_fallback(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_UPDATE_DPP, _, _, _, int(rows), int(rows), 1) if rows.to_u32() == Some(0xf) => {
            discard(c, 0)
        }
        call(AMDGCN_PERMLANE16 | AMDGCN_PERMLANEX16, _, _, _, _, fetches_inactive, is_bounded)
        | call(
            AMDGCN_PERMLANE16_VAR | AMDGCN_PERMLANEX16_VAR,
            _,
            _,
            _,
            fetches_inactive,
            is_bounded,
        ) if fetches_inactive == Value::TRUE || is_bounded == Value::TRUE => discard(c, 0),
    }
}
