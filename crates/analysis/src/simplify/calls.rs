//! Calls, which are nearly all of intrinsics.

use wavepass_ir::{ApFloat, FpClass, Inst, TailKind};

use super::prelude::*;
use crate::fold::{Environment, checked_operation, constrained_operation, fold_call};
use crate::pattern::MinMax;
use crate::tracking::{intrinsic_propagates_poison, is_null_defined};

use Intrinsic as I;

const ROUNDING: [Intrinsic; 7] =
    [I::FLOOR, I::CEIL, I::TRUNC, I::RINT, I::NEARBYINT, I::ROUND, I::ROUNDEVEN];

impl Simplifier<'_> {
    pub(super) fn call(&mut self, call: Inst, operands: &[Value]) -> Option<Value> {
        let (&callee, ty) = (operands.last()?, self.ty(call));
        let args = &operands[..self.call_args(call).len()];
        if ty == Type::VOID || self.call_site(call).tail == Some(TailKind::MustTail) {
            return None;
        }
        if self.is_undef_or_poison(callee)
            || (self.is_null(callee)
                && !is_null_defined(self, self.function_of(call), self.ty(callee)))
        {
            return Some(self.m.poison(ty));
        }
        let callee = callee.as_function()?;
        if args.iter().all(|arg| arg.is_constant() || arg.as_metadata_arg().is_some())
            && let Some(folded) = fold_call(self.m, call, callee, args)
        {
            return Some(folded);
        }
        let (intrinsic, flags) = (self[callee].intrinsic()?, self[call].flags);
        if intrinsic_propagates_poison(intrinsic) && args.iter().any(|&arg| self.is_poison(arg)) {
            return Some(self.m.poison(ty));
        }
        if let Some(op) = constrained_operation(intrinsic) {
            return self.float_binary(op, flags, args[0], args[1], Environment::of(self, args));
        }
        match *args {
            [] if intrinsic == I::VSCALE => self
                .facts()
                .vscale_range(call.into())
                .single()
                .cloned()
                .and_then(|n| self.int(call.into(), n)),
            [x] => self.unary_intrinsic(intrinsic, flags, x),
            [a, b] => self.binary_intrinsic(intrinsic, flags, ty, a, b),
            [a, b, c, ..] => self.wide_intrinsic(intrinsic, [a, b, c], args),
            _ => None,
        }
    }

    fn unary_intrinsic(&mut self, intrinsic: Intrinsic, flags: Flags, x: Value) -> Option<Value> {
        let inner = self.called_intrinsic(x);
        let undoes = |inverse: Intrinsic| (inner == Some(inverse)).then(|| self.operand(x, 0));
        let power_of = |base: f64| {
            find!(self, x, (call POW b y))
                .filter(|&[b, _]| self.every_float(b, &|b| b.is_exactly(base)))
                .map(|[_, y]| y)
        };
        match intrinsic {
            _ if ROUNDING.contains(&intrinsic) => (inner
                .is_some_and(|inner| ROUNDING.contains(&inner))
                || is!(self, x, (either (sitofp _) (uitofp _))))
            .then_some(x),
            I::CANONICALIZE | I::ARITHMETIC_FENCE => (inner == Some(intrinsic)).then_some(x),
            I::FABS => (self.facts().fp_class(x).sign == Some(false)).then_some(x),
            I::BSWAP | I::BITREVERSE => undoes(intrinsic),
            I::VECTOR_REVERSE => undoes(intrinsic).or_else(|| {
                // A poison lane would move to the other end.
                let (.., mask) = self.as_shuffle(x)?;
                mask.iter().all(|&lane| lane == mask[0]).then_some(x)
            }),
            I::CTPOP if self.facts().is_power_of_two(x, false) => {
                self.int(x, ApInt::one(self.width(x)))
            }
            I::CTPOP => (self.facts().known_bits(x).active_bits() <= 1).then_some(x),
            _ if !flags.contains(Flags::REASSOC) => None,
            I::EXP => undoes(I::LOG),
            I::EXP2 => undoes(I::LOG2),
            I::EXP10 => undoes(I::LOG10),
            I::LOG => undoes(I::EXP),
            I::LOG2 => undoes(I::EXP2).or_else(|| power_of(2.0)),
            I::LOG10 => undoes(I::EXP10).or_else(|| power_of(10.0)),
            _ => None,
        }
    }

    fn binary_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        ty: Type,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if let Some(kind) = MinMax::of_intrinsic(intrinsic) {
            return if self.is_immediate(a) {
                self.min_max(kind, b, a)
            } else {
                self.min_max(kind, a, b)
            };
        }
        let has_free = self.is_free(a) || self.is_free(b);
        match intrinsic {
            I::ABS => is!(self, a, (call ABS)).then_some(a),
            I::CTTZ => find!(self, a, (shl 1 x)).map(|[x]| x),
            I::CTLZ => {
                let [c, x] = find!(self, a, (shr c x))
                    .filter(|&[c, _]| self.every_int(c, &ApInt::is_negative))?;
                if self.is_binary(a, LShr) { Some(x) } else { self.zero(c) }
            }
            I::PTRMASK if self.is_free(a) || self.is_null(a) => self.zero(a),
            I::PTRMASK => (self.is_ones(b)
                || self.is_free(b)
                || is!(self, b, (ptrtoint { a }))
                || is!(self, a, (call PTRMASK _ {b})))
            .then_some(a),
            I::SCMP | I::UCMP => {
                let orders = if intrinsic == I::SCMP {
                    [(Eq, 0), (Sgt, 1), (Slt, -1)]
                } else {
                    [(Eq, 0), (Ugt, 1), (Ult, -1)]
                };
                let (_, result) = orders.into_iter().find(|order| self.proves(order.0, a, b))?;
                Some(self.m.const_i64(ty, result))
            }
            I::UADD_SAT if self.is_ones(a) || self.is_ones(b) => self.ones(a),
            I::UADD_SAT | I::SADD_SAT if has_free => self.ones(a),
            I::UADD_SAT | I::SADD_SAT => both_ways(a, b, |x, y| self.is_zero(y).then_some(x)),
            I::USUB_SAT if self.is_zero(a) || self.is_ones(b) => self.zero(a),
            I::USUB_SAT | I::SSUB_SAT if has_free || a == b => self.zero(a),
            I::USUB_SAT | I::SSUB_SAT => self.is_zero(b).then_some(a),
            I::POWI if self.is_zero(b) => Some(self.m.const_f64(ty, 1.0)),
            I::POWI => self.is_one(b).then_some(a),
            I::LDEXP => self.ldexp(a, b),
            I::COPYSIGN => {
                (a == b || is!(self, a, (fneg { b })) || is!(self, b, (fneg { a }))).then_some(b)
            }
            I::IS_FPCLASS => match FpClass::from_bits_truncate(self.as_u64(b)? as u16) {
                classes if classes.is_empty() || classes.is_all() => {
                    self.verdict(a, classes.is_all())
                }
                _ => self.is_free(a).then(|| self.m.undef(ty)),
            },
            I::MAXNUM | I::MINNUM | I::MAXIMUM | I::MINIMUM | I::MAXIMUMNUM | I::MINIMUMNUM => {
                if a.is_constant() {
                    self.float_extreme(intrinsic, flags, b, a)
                } else {
                    self.float_extreme(intrinsic, flags, a, b)
                }
            }
            _ => match checked_operation(intrinsic)?.0 {
                Add if has_free => {
                    let parts = [self.ones(a)?, self.verdict(a, false)?];
                    Some(self.m.const_aggregate(ty, &parts))
                }
                Sub if has_free || a == b => Some(self.m.null(ty)),
                Mul if has_free || self.is_zero(a) || self.is_zero(b) => Some(self.m.null(ty)),
                _ => None,
            },
        }
    }

    fn ldexp(&mut self, x: Value, exponent: Value) -> Option<Value> {
        if self.is_poison(x) || self.is_poison(exponent) {
            return self.poison(x);
        }
        if self.is_free(x) {
            return self.float(x, ApFloat::nan(self.float_kind(self.scalar_type(self.ty(x)))?));
        }
        match self.float_or_splat(x) {
            Some(nan) if nan.is_nan() && !self.is_free(exponent) => self.quieted(x),
            fixed => (self.is_free(exponent)
                || self.is_zero(exponent)
                || fixed.is_some_and(|x| x.is_zero() || x.is_infinite()))
            .then_some(x),
        }
    }

    fn min_max(&mut self, kind: MinMax, a: Value, b: Value) -> Option<Value> {
        let (bits, at_least) = (self.width(a), kind.predicate().flip_strictness());
        let bound = self.int_allowing_poison(b);
        if a != b && (self.is_free(b) || bound == Some(kind.limit(bits))) {
            return self.int(a, kind.limit(bits));
        }
        if a == b || bound == Some(kind.inverse().limit(bits)) {
            return Some(a);
        }
        let shared = both_ways(a, b, |extreme, other| {
            let (inner, x, y) = self.as_min_max_call(extreme)?;
            let is_among = other == x
                || other == y
                || self
                    .as_min_max(other)
                    .is_some_and(|(_, p, q)| (p, q) == (x, y) || (p, q) == (y, x));
            if inner == kind {
                is_among.then_some(extreme)
            } else {
                (is_among && inner == kind.inverse()).then_some(other)
            }
        });
        let query = crate::Query { fixed_undef: true, ..self.query };
        shared.or_else(|| {
            self.with_query(query, |s| {
                both_ways(a, b, |x, y| s.proves(at_least, x, y).then_some(x))
            })
        })
    }

    fn float_extreme(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if a == b || self.is_free(b) {
            return Some(a);
        }
        let spreads_nan = matches!(intrinsic, I::MAXIMUM | I::MINIMUM);
        let is_min = matches!(intrinsic, I::MINNUM | I::MINIMUM | I::MINIMUMNUM);
        // A signalling NaN may or may not come out of these two, so it decides nothing.
        let heeds_signals = matches!(intrinsic, I::MINNUM | I::MAXNUM);
        if self.every_float(b, &|x| x.is_nan() && !(heeds_signals && x.is_signaling())) {
            return if spreads_nan { self.quieted(b) } else { Some(a) };
        }
        let is_limit = |x: &ApFloat| {
            x.is_infinite()
                || (flags.contains(Flags::NINF) && x.abs() == ApFloat::largest(x.kind()))
        };
        if let Some(limit) = self.float_or_splat(b).filter(is_limit) {
            let wins = limit.is_negative() == is_min;
            if flags.contains(Flags::NNAN) || (wins != spreads_nan && !heeds_signals) {
                return Some(if wins { b } else { a });
            }
        }
        both_ways(a, b, |extreme, other| {
            let (x, y) =
                (self.called_intrinsic(extreme)? == intrinsic).then(|| self.pair(extreme))?;
            let is_extreme = matches!(
                self.called_intrinsic(other),
                Some(I::MINNUM | I::MAXNUM | I::MINIMUM | I::MAXIMUM)
            );
            let is_alike = is_extreme
                && spreads_nan
                    == matches!(self.called_intrinsic(other), Some(I::MINIMUM | I::MAXIMUM));
            (other == x || other == y || (is_alike && [(x, y), (y, x)].contains(&self.pair(other))))
                .then_some(extreme)
        })
    }

    fn wide_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        [a, b, c]: [Value; 3],
        args: &[Value],
    ) -> Option<Value> {
        match intrinsic {
            I::FSHL | I::FSHR if self.is_free(a) && self.is_free(b) => {
                Some(self.m.undef(self.m.ty(a)))
            }
            I::FSHL | I::FSHR => {
                let is_whole_turn = self
                    .int_or_splat(c)
                    .is_some_and(|n| n.urem(&ApInt::new(n.bits(), n.bits().into())).is_zero());
                match () {
                    () if is_whole_turn || self.is_free(c) => {
                        Some(if intrinsic == I::FSHL { a } else { b })
                    }
                    () if self.is_zero(a) && self.is_zero(b) => self.zero(a),
                    () => (self.is_ones(a) && self.is_ones(b)).then(|| self.ones(a))?,
                }
            }
            I::FMA | I::FMULADD => {
                self.special_operands(args, Flags::empty(), Environment::DEFAULT)
            }
            I::EXPERIMENTAL_CONSTRAINED_FMA => {
                self.special_operands(&[a, b, c], Flags::empty(), Environment::of(self, args))
            }
            I::SMUL_FIX | I::SMUL_FIX_SAT => both_ways(a, b, |x, factor| {
                let unit = self
                    .int_or_splat(factor)
                    .filter(ApInt::is_strictly_positive)
                    .and_then(|factor| factor.exact_log2());
                if self.is_zero(factor) || self.is_free(factor) {
                    self.zero(x)
                } else {
                    (u64::from(unit?) == self.as_u64(c)?).then_some(x)
                }
            }),
            I::MASKED_LOAD | I::MASKED_GATHER => {
                (self.is_zero(b) || self.is_undef_like(b)).then_some(c)
            }
            _ => None,
        }
    }
}
