//! Rules for `llvm.is.fpclass`, and for the comparisons that test a class.

use wavepass_analysis::tracking::{Denormals, classes_implied, denormal_mode, negated_classes};
use wavepass_ir::{ApFloat, AttrKind, AttrPlace, FloatPredicate, FpClass};

use crate::instcombine::prelude::*;
use Intrinsic as I;

/// The classes that a mask names. Higher bits mean nothing.
pub fn classes_of(mask: &ApInt) -> FpClass {
    FpClass::from_bits_truncate(mask.low_u64() as u16)
}

impl Combiner<'_> {
    pub fn class_mask(&mut self, classes: FpClass) -> Value {
        self.const_u64(Type::I32, classes.bits().into())
    }
}

/// The value and the classes of a test whose result depends only on the class.
fn as_class_test(c: &Combiner, test: Value) -> Option<(Value, FpClass)> {
    let Some((predicate, a, b)) = c.as_fcmp(test) else {
        return find!(c, test, call(IS_FPCLASS, x, int(mask)) => (x, classes_of(&mask)));
    };
    let implied = classes_implied(c, Some(c.function), predicate, (a, b), true)?;
    Some((implied.value, implied.exact()?))
}

/// `is.fpclass(-x, positive)` → `is.fpclass(x, negative)`, and the like for `fabs`
#[rule]
pub fn test_before_sign(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        call(IS_FPCLASS, signed @ (fneg(x) | fabs(x)), int(mask)) => {
            let (classes, positive) = (classes_of(&mask), classes_of(&mask) - FpClass::NEGATIVE);
            let mask = c.class_mask(match c.as_fneg(signed) {
                Some(_) => negated_classes(classes),
                None => positive | negated_classes(positive),
            });
            c.set(test, 1, mask);
            c.change(0, x)
        }
    }
}

/// `is.fpclass(x, inf)` → `fabs(x) == inf`, and other tests that one comparison makes
#[rule]
pub fn test_by_comparison(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        call(IS_FPCLASS, x, int(mask)) if !c.function_has_attr(c.function, AttrKind::StrictFP) => {
            use FloatPredicate::*;
            let (classes, kind) = (classes_of(&mask), c.float_kind(c.scalar_type(c.ty(x)))?);
            let (infinity, equalities) = (ApFloat::infinity(kind), [Oeq, Ueq, One, Une]);
            let flushes = matches!(
                denormal_mode(c, Some(c.function), kind).0,
                Denormals::PreserveSign | Denormals::PositiveZero
            );
            let treats_signs_alike = classes == negated_classes(classes);
            let options: [(ApFloat, &[FloatPredicate], bool); 4] = [
                (infinity, &equalities, true),
                (infinity, &equalities, false),
                (infinity.neg(), &equalities, false),
                (ApFloat::zero(kind), FloatPredicate::ALL, false),
            ];
            options.into_iter().find_map(|(bound, predicates, on_magnitude)| {
                let (bound, ignored) = (
                    c.float(x, bound),
                    if on_magnitude { FpClass::NEGATIVE } else { FpClass::empty() },
                );
                let &predicate = predicates.iter().find(|&&predicate| {
                    let tested = classes_implied(c, Some(c.function), predicate, (x, bound), false)
                        .and_then(|mut test| {
                            if flushes && c.is_null(bound) {
                                for side in [&mut test.if_true, &mut test.if_false] {
                                    side.set(FpClass::SUBNORMAL, side.contains(FpClass::ZERO));
                                }
                            }
                            test.exact()
                        });
                    (treats_signs_alike || !on_magnitude)
                        && tested.map(|tested| tested - ignored) == Some(classes - ignored)
                })?;
                let left =
                    if on_magnitude { c.call(Intrinsic::FABS, &[x], Flags::empty()) } else { x };
                Some(Replaced(c.emit(predicate, left, bound)))
            })
        }
    }
}

/// `is.fpclass(x, nan | zero)` → `is.fpclass(x, zero)`, if `x` cannot be a NaN
#[rule]
pub fn drop_impossible_classes(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        call(IS_FPCLASS, x, int(mask)) => {
            let (classes, possible) = (classes_of(&mask), c.facts().fp_class(x).classes);
            if possible.contains(classes) {
                return (classes == possible).then(|| Replaced(c.verdict(true)));
            }
            let mask = c.class_mask(classes & possible);
            c.change(1, mask)
        }
    }
}

/// `x == 0.0 || x == inf` → `is.fpclass(x, zero | inf)`
pub fn join_class_tests(c: &mut Combiner, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let ((x, first), (y, second)) = as_class_test(c, a).zip(as_class_test(c, b))?;
    (x == y && c.has_one_use(a) && c.has_one_use(b)).then_some(())?;
    let classes = match op {
        And => first & second,
        Or => first | second,
        _ => first ^ second,
    };
    let mask = c.class_mask(classes);
    if let Some(call) = [a, b].into_iter().find(|&test| !c.is_compare(test)) {
        c.set(call, 1, mask);
        return Some(call);
    }
    Some(c.call(Intrinsic::IS_FPCLASS, &[x, mask], Flags::empty()))
}

/// `!is.fpclass(x, c)` → `is.fpclass(x, ~c)`
#[rule]
pub fn invert_class_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(test @ once(call(IS_FPCLASS, _, int(mask)))) => {
            let mask = c.class_mask(!classes_of(&mask));
            c.set(test, 1, mask);
            Some(Replaced(test))
        }
    }
}

/// Whether the sign of `value` cannot matter when it is a zero (`NSZ`) or a NaN (`NNAN`).
pub fn ignores_sign(c: &Combiner, value: Value, case: Flags) -> bool {
    let ignores = |user: Value, index: usize| match (c.op(user), c.called_intrinsic(user)) {
        _ if c.has_flags(user, case) => true,
        (Some(Op::FCmp(_) | Op::Cast(FPToSI | FPToUI)), _) | (_, Some(I::FABS)) => true,
        (_, Some(I::COPYSIGN)) => index == 0,
        (_, Some(I::IS_FPCLASS)) => {
            let zeros = c.as_int(c.operand(user, 1)).map(|mask| classes_of(mask) & FpClass::ZERO);
            case == Flags::NNAN
                || zeros.is_some_and(|zeros| zeros.is_empty() || zeros == FpClass::ZERO)
        }
        _ if case == Flags::NSZ => false,
        (Some(Op::Binary(_) | Op::Cast(FPTrunc | FPExt)), _) => true,
        (_, Some(intrinsic)) => matches!(
            intrinsic,
            I::MAXNUM
                | I::MINNUM
                | I::MAXIMUM
                | I::MINIMUM
                | I::MAXIMUMNUM
                | I::MINIMUMNUM
                | I::CANONICALIZE
                | I::FMA
                | I::FMULADD
                | I::SQRT
                | I::POW
                | I::POWI
                | I::FPTOUI_SAT
                | I::FPTOSI_SAT
        ),
        (Some(Op::Ret), _) => c
            .attrs_at(c[c.function].attrs, AttrPlace::Return)
            .no_fp_class()
            .intersects(FpClass::NAN),
        _ => false,
    };
    c.has_flags(value, case)
        || c.sole_use(value).is_some_and(|slot| ignores(c.user(slot), c.operand_index(slot)))
}
