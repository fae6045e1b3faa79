//! Proving that a value is not zero or null.

use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, BinOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Linkage,
    MdKind, Op, Value,
};

use super::{
    Facts, GepIndex, Lanes, MAX_DEPTH, compared_with, declared_range, dereferenceable_bytes,
    gep_indices, has_value_attr, is_null_defined,
};
use crate::KnownBits;
use crate::pattern::{Inspect, MinMax, find, is};

/// How many users of a value are searched for a test of it.
const MAX_USERS: usize = 20;

impl Facts<'_> {
    /// For a vector, whether no lane is zero.
    pub fn is_non_zero(self, value: Value) -> bool {
        self.non_zero_in(value, Lanes::ALL)
    }

    fn non_zero_in(self, value: Value, lanes: Lanes) -> bool {
        if let Some(global) = value.as_global() {
            return self.global(global).linkage != Linkage::ExternWeak
                && self.attachment(value, MdKind::ABSOLUTE_SYMBOL).is_none()
                && self.address_space(self.ty(value)) == Some(0);
        }
        if value.is_constant() && !self.is_const_expr(value) {
            return match self.int_or_splat(value) {
                Some(int) => !int.is_zero(),
                None => self.are_lanes_non_zero(value, lanes),
            };
        }
        let is_in_reach = !(self.is_too_deep() && self.is_ptr(self.ty(value)));
        if (value.as_arg().is_some() && is_in_reach && self.is_declared_non_zero(value))
            || self.is_assumed_non_zero(value)
        {
            return true;
        }
        !self.is_too_deep()
            && (self
                .op(value)
                .is_some_and(|op| self.deeper().is_non_zero_operation(value, op, lanes))
                || (!value.is_constant() && self.is_non_zero_by_use(value))
                || self.as_rounded_up(value).is_some_and(|x| self.deeper().non_zero_in(x, lanes)))
    }

    /// The `x` of `(x >> n) + (x & low_bits(n) != 0)`, which is zero only if `x` is.
    pub fn as_rounded_up(&self, value: Value) -> Option<Value> {
        find!(self, value, commuted(Add | Or, lshr(x, int(n)), zext(icmp(Ne, and(x, int(mask)), 0)))
            if mask.is_mask() && n.to_u32() == Some(mask.count_ones()) => x)
    }

    fn are_lanes_non_zero(self, value: Value, lanes: Lanes) -> bool {
        let sources = lanes.sources(self.m, value);
        sources
            .is_some_and(|all| all.iter().all(|&(source, lanes)| self.non_zero_in(source, lanes)))
    }

    /// Whether an object may lie at address zero, where `pointer` points.
    pub(super) fn allows_null(&self, pointer: Value) -> bool {
        let function = self.function_of(pointer).or_else(|| self.function_of(self.query.context?));
        is_null_defined(self.m, function, self.ty(pointer))
    }

    fn is_declared_non_zero(self, value: Value) -> bool {
        if !self.is_ptr(self.ty(value)) {
            return !self.query.ignore_flags
                && declared_range(self.m, value).is_some_and(|range| !range.contains_zero());
        }
        has_value_attr(self.m, value, AttrKind::NonNull)
            || self.trusted_metadata(value, MdKind::NONNULL).is_some()
            || (!self.allows_null(value)
                && matches!(dereferenceable_bytes(self.m, value), (1.., false)))
    }

    fn is_assumed_non_zero(self, value: Value) -> bool {
        self.is_assumed_non_null(value) || self.assumptions(value).any(|assume| {
            is!(self, self.operand(assume, 0), compare(predicate, &value | ptrtoint(&value), other)
                        if self.compare_excludes_zero(predicate, other))
        })
    }

    /// Whether `value` cannot be zero if `condition` is `holds`.
    fn excludes_zero(&self, condition: Value, holds: bool, value: Value) -> bool {
        compared_with(self, condition, value).is_some_and(|(predicate, other)| {
            self.compare_excludes_zero(if holds { predicate } else { predicate.inverse() }, other)
        })
    }

    fn compare_excludes_zero(&self, predicate: IntPredicate, other: Value) -> bool {
        match predicate {
            IntPredicate::Ugt => true,
            IntPredicate::Ne => self.is_zero(other),
            _ => {
                self.every_int(other, &|bound| !predicate.holds(&ApInt::zero(bound.bits()), bound))
            }
        }
    }

    /// Whether a use that dominates the context tests `value`, or would be undefined on zero.
    fn is_non_zero_by_use(self, value: Value) -> bool {
        let Some((tree, context)) = self.query.dominators.zip(self.query.context) else {
            return false;
        };
        self.uses(value).take(MAX_USERS).any(|slot| {
            let Some(user) = self.user(slot).as_inst().filter(|&user| self.is_placed(user)) else {
                return false;
            };
            let index = self.operand_index(slot);
            let traps = match self[user].op {
                Op::Load(access) | Op::Store(access) => {
                    !access.volatile
                        && self.accessed_pointer(user) == Some(value)
                        && !self.allows_null(value)
                }
                Op::Binary(op) => {
                    return op.is_int_div_rem() && index == 1 && self.holds_here(user);
                }
                Op::Call(_) if index < self.call_args(user).len() => {
                    let has = |kind| self.call_has_attr_at(user, AttrPlace::Param(index), kind);
                    has(AttrKind::NonNull) && has(AttrKind::NoUndef)
                }
                Op::ICmp(_) => return self.is_guarded_by(user, value),
                _ => false,
            };
            traps && self.is_placed(context) && tree.dominates_inst(self.m, user, context)
        })
    }

    fn is_guarded_by(self, compare: Inst, value: Value) -> bool {
        let Some(holds) = [true, false]
            .into_iter()
            .find(|&holds| self.excludes_zero(compare.into(), holds, value))
        else {
            return false;
        };
        let decides = |user: Inst| self.is_placed(user) && self.taken_edge(user) == Some(holds);
        self.inst_users(compare).take(MAX_USERS).any(|user| {
            decides(user)
                || (holds
                    && is!(self, user, land(_, _))
                    && self.inst_users(user).take(MAX_USERS).any(decides))
        })
    }

    fn is_non_zero_operation(self, value: Value, op: Op, lanes: Lanes) -> bool {
        let operand = |index| self.non_zero_in(self.operand(value, index), lanes);
        let proved = match op {
            Op::Alloca { .. } => return self.address_space(self.ty(value)) == Some(0),
            Op::Load(_) => return self.is_declared_non_zero(value),
            Op::Gep(_) if self.is_ptr(self.ty(value)) => return self.is_non_null_gep(value),
            Op::Gep(_) => self.is_non_null_gep(value),
            Op::Cast(op) => {
                self.cast_keeps_non_zero(value, op) && self.is_non_zero(self.operand(value, 0))
            }
            Op::Binary(op) if !op.is_float() => {
                self.is_non_zero_binary(op, self.trusted_flags(value), self.pair(value), lanes)
            }
            Op::ExtractValue(path) if self[path] == [0] => {
                let checked = self.as_checked_arithmetic(self.operand(value, 0));
                checked.is_some_and(|(op, _, a, b)| {
                    self.is_non_zero_binary(op, Flags::empty(), (a, b), lanes)
                })
            }
            Op::Select => [(1, true), (2, false)].into_iter().all(|(arm, taken)| {
                operand(arm)
                    || self.excludes_zero(self.operand(value, 0), taken, self.operand(value, arm))
            }),
            Op::Phi => return value.as_inst().is_some_and(|phi| self.is_non_zero_phi(phi, lanes)),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_) => {
                self.are_lanes_non_zero(value, lanes)
            }
            Op::Freeze => return operand(0) && self.is_never_poison(self.operand(value, 0)),
            Op::Call(_) | Op::Invoke(_) => {
                self.is_declared_non_zero(value)
                    || self
                        .m
                        .returned_argument(value)
                        .is_some_and(|arg| self.ty(arg) == self.ty(value) && self.is_non_zero(arg))
                    || self.is_non_zero_intrinsic(value, lanes)
            }
            _ => false,
        };
        proved || self.bits_in(value, lanes).is_non_zero()
    }

    fn cast_keeps_non_zero(&self, cast: Value, op: CastOp) -> bool {
        let source = self.operand(cast, 0);
        let (from, to) = (self.width(source), self.width(cast));
        match op {
            CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => from <= to,
            CastOp::Trunc => self.has_no_wrap_flag(cast),
            CastOp::BitCast => !self.is_float_like(self.ty(source)) && to.is_multiple_of(from),
            _ => false,
        }
    }

    fn is_non_null_gep(self, gep: Value) -> bool {
        let flags = self.flags(gep);
        if !flags.contains(Flags::NUW)
            && (!flags.contains(Flags::INBOUNDS) || self.allows_null(gep))
        {
            return false;
        }
        self.is_non_zero(self.operand(gep, 0))
            || gep_indices(self.m, gep).any(|index| match index {
                GepIndex::Field(offset) => offset > 0,
                GepIndex::Element { index, stride, .. } => {
                    stride > 0 && self.deeper().is_non_zero(index)
                }
            })
    }

    fn is_non_zero_binary(
        self,
        op: BinOp,
        flags: Flags,
        (a, b): (Value, Value),
        lanes: Lanes,
    ) -> bool {
        let (non_zero, bits) = (|x| self.non_zero_in(x, lanes), |x| self.bits_in(x, lanes));
        let is_zero_test = |x: Value, y: Value| is!(self, y, ext(eq(&x, 0)));
        let complement = || is_zero_test(a, b) || is_zero_test(b, a);
        match op {
            BinOp::Sub if self.is_zero(a) => non_zero(b),
            BinOp::Sub | BinOp::Xor => complement() || self.are_different(a, b),
            BinOp::Or => complement() || non_zero(b) || non_zero(a) || self.are_different(a, b),
            BinOp::Add if flags.contains(Flags::NUW) => complement() || non_zero(a) || non_zero(b),
            BinOp::Add => complement() || self.is_non_zero_sum(flags, (a, &bits(a)), (b, &bits(b))),
            BinOp::Mul if !flags.is_empty() => non_zero(a) && non_zero(b),
            BinOp::Mul => match (bits(a).one.trailing_zeros(), bits(b).one.trailing_zeros()) {
                (0, _) => non_zero(b),
                (_, 0) => non_zero(a),
                (x, y) => x + y < self.width(a),
            },
            BinOp::Shl | BinOp::LShr | BinOp::AShr | BinOp::UDiv | BinOp::SDiv
                if !flags.is_empty() =>
            {
                non_zero(a)
            }
            BinOp::Shl | BinOp::LShr | BinOp::AShr => {
                let (known, width) = (bits(a), self.width(a));
                // Seen from the end that bits fall off.
                let known = if op == BinOp::Shl { known.map(ApInt::reverse_bits) } else { known };
                let most = if known.is_unknown() {
                    width
                } else {
                    bits(b).max().limited(width.into()) as u32
                };
                known.is_negative()
                    || (most < width
                        && (!known.one.lshr(most).is_zero()
                            || (known.trailing_zeros() >= most && non_zero(a))))
            }
            BinOp::SDiv => {
                bits(a).abs(false).compare(IntPredicate::Uge, &bits(b).abs(false)) == Some(true)
            }
            BinOp::UDiv => bits(a).compare(IntPredicate::Uge, &bits(b)) == Some(true),
            _ => false,
        }
    }

    fn is_non_zero_sum(
        self,
        flags: Flags,
        (a, left): (Value, &KnownBits),
        (b, right): (Value, &KnownBits),
    ) -> bool {
        let above_min = |x: &KnownBits| x.one.count_ones() > 1;
        let by_signs = match (left.sign(), right.sign()) {
            (Some(false), Some(false)) => self.is_non_zero(a) || self.is_non_zero(b),
            (Some(true), Some(true)) => above_min(left) || above_min(right),
            (Some(false), _) => self.is_power_of_two(b, false),
            (_, Some(false)) => self.is_power_of_two(a, false),
            _ => false,
        };
        by_signs || left.binary(BinOp::Add, flags, right).is_non_zero()
    }

    fn is_non_zero_phi(self, phi: Inst, lanes: Lanes) -> bool {
        if let Some(found) = self.recurrence(phi.into())
            && let Some(start) = self.int_or_splat(found.start).filter(|start| !start.is_zero())
        {
            let (flags, step) = (self.trusted_flags(found.next), self.int_or_splat(found.step));
            let stays_away = match found.op {
                BinOp::Add if flags.contains(Flags::NUW) => true,
                BinOp::Add => step.is_some_and(|step| step.is_negative() == start.is_negative()),
                BinOp::Mul => step.is_some_and(|step| !step.is_zero()),
                op => op.is_shift() && self.operand(found.next, 0) == phi,
            };
            if stays_away && !flags.is_empty() {
                return true;
            }
        }
        self.incoming(phi).all(|(value, from)| {
            let tested = self.edge_condition(value, from, self.block_of(phi));
            value == phi
                || tested
                    .is_some_and(|(predicate, other)| self.compare_excludes_zero(predicate, other))
                || self
                    .at_end_of(from)
                    .at_depth(self.depth.max(MAX_DEPTH - 1))
                    .non_zero_in(value, lanes)
        })
    }

    fn is_non_zero_intrinsic(self, call: Value, lanes: Lanes) -> bool {
        let Some(intrinsic) = self.called_intrinsic(call) else { return false };
        let arg = |index| self.operand(call, index);
        let non_zero = |index| self.non_zero_in(arg(index), lanes);
        match intrinsic {
            Intrinsic::ABS
            | Intrinsic::BITREVERSE
            | Intrinsic::BSWAP
            | Intrinsic::CTPOP
            | Intrinsic::SSHL_SAT
            | Intrinsic::USHL_SAT => non_zero(0),
            Intrinsic::FSHL | Intrinsic::FSHR => arg(0) == arg(1) && non_zero(0),
            Intrinsic::UMAX | Intrinsic::UADD_SAT => {
                self.is_non_zero_binary(BinOp::Add, Flags::NUW, self.pair(call), lanes)
            }
            Intrinsic::SADD_SAT => {
                self.is_non_zero_binary(BinOp::Add, Flags::NSW, self.pair(call), lanes)
            }
            Intrinsic::SSUB_SAT => {
                self.is_non_zero_binary(BinOp::Sub, Flags::NSW, self.pair(call), lanes)
            }
            Intrinsic::VECTOR_REVERSE
            | Intrinsic::VECTOR_REDUCE_OR
            | Intrinsic::VECTOR_REDUCE_UMAX
            | Intrinsic::VECTOR_REDUCE_UMIN
            | Intrinsic::VECTOR_REDUCE_SMAX
            | Intrinsic::VECTOR_REDUCE_SMIN
            | Intrinsic::LAUNDER_INVARIANT_GROUP
            | Intrinsic::STRIP_INVARIANT_GROUP => self.is_non_zero(arg(0)),
            Intrinsic::SMIN if self.is_negative(arg(0)) || self.is_negative(arg(1)) => true,
            Intrinsic::SMAX if self.is_positive(arg(0)) || self.is_positive(arg(1)) => true,
            Intrinsic::CTLZ => self.is_non_negative(arg(0)),
            Intrinsic::CTTZ => self.known_bits(arg(0)).zero.bit(0),
            Intrinsic::VSCALE => true,
            _ => MinMax::of_intrinsic(intrinsic).is_some() && non_zero(0) && non_zero(1),
        }
    }
}
