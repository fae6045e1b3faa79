//! Rules for `llvm.is.fpclass`, and for the comparisons that test a class.

use wavepass_analysis::tracking::{classes_implied, negated_classes};
use wavepass_ir::{ApFloat, AttrKind, FloatPredicate, FpClass};

use super::prelude::*;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    rules!(c, call; test_before_sign, test_by_comparison, drop_impossible_classes)
}

/// The value and the classes of a call of `llvm.is.fpclass`.
fn as_class_call(m: &Module, call: Value) -> Option<(Value, FpClass)> {
    let ([x], [mask]) = find_ints!(m, call, (call IS_FPCLASS x [c]))?;
    Some((x, FpClass::from_bits_truncate(mask.low_u64() as u16)))
}

/// The same, also of a comparison whose result depends only on the class.
fn as_class_test(c: &Combiner, test: Value) -> Option<(Value, FpClass)> {
    let Some((predicate, a, b)) = c.as_fcmp(test) else { return as_class_call(c, test) };
    let found = classes_implied(c, Some(c.function), predicate, (a, b), true)?;
    Some((found.value, found.exact()?))
}

fn set_classes(c: &mut Combiner, call: Value, classes: FpClass) -> Option<Value> {
    let mask = c.const_u64(Type::I32, classes.bits().into());
    c.set(call, 1, mask)
}

/// `is.fpclass(-x, positive)` → `is.fpclass(x, negative)`, and the like for `fabs`
fn test_before_sign(c: &mut Combiner, call: Value) -> Option<Value> {
    let (signed, mut classes) = as_class_call(c, call)?;
    let [x] = find!(c, signed, (either (fneg x) (fabs x)))?;
    classes = match c.as_fneg(signed) {
        Some(_) => negated_classes(classes),
        None => (classes - FpClass::NEGATIVE) | negated_classes(classes - FpClass::NEGATIVE),
    };
    set_classes(c, call, classes);
    c.set(call, 0, x)
}

/// `is.fpclass(x, inf)` → `fabs(x) == inf`, and other tests that one comparison makes
fn test_by_comparison(c: &mut Combiner, call: Value) -> Option<Value> {
    use FloatPredicate::*;
    let (x, classes) =
        as_class_call(c, call).filter(|_| !c.function_has_attr(c.function, AttrKind::StrictFP))?;
    let kind = c.float_kind(c.scalar_type(c.ty(x)))?;
    let (infinity, equalities) = (ApFloat::infinity(kind), [Oeq, Ueq, One, Une]);
    let treats_signs_alike = classes == negated_classes(classes);
    let options: [(ApFloat, &[FloatPredicate], bool); 4] = [
        (infinity, &equalities, true),
        (infinity, &equalities, false),
        (infinity.neg(), &equalities, false),
        (ApFloat::zero(kind), FloatPredicate::ALL, false),
    ];
    options.into_iter().find_map(|(bound, predicates, on_magnitude)| {
        let (bound, ignored) =
            (c.float(x, bound), if on_magnitude { FpClass::NEGATIVE } else { FpClass::empty() });
        let &predicate = predicates.iter().find(|&&predicate| {
            let tested = classes_implied(c, Some(c.function), predicate, (x, bound), false)
                .and_then(|test| test.exact());
            (treats_signs_alike || !on_magnitude)
                && tested.map(|tested| tested - ignored) == Some(classes - ignored)
        })?;
        let left = if on_magnitude { c.call(Intrinsic::FABS, &[x], Flags::empty()) } else { x };
        Some(c.emit(predicate, left, bound))
    })
}

/// `is.fpclass(x, nan | zero)` → `is.fpclass(x, zero)`, if `x` cannot be a NaN
fn drop_impossible_classes(c: &mut Combiner, call: Value) -> Option<Value> {
    let (x, classes) = as_class_call(c, call)?;
    let possible = c.facts().fp_class(x).classes;
    if !possible.contains(classes) {
        return set_classes(c, call, classes & possible);
    }
    (classes == possible).then(|| c.int(call, 1))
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
    if let Some(call) = [a, b].into_iter().find(|&test| !c.is_compare(test)) {
        return set_classes(c, call, classes);
    }
    let mask = c.const_u64(Type::I32, classes.bits().into());
    Some(c.call(Intrinsic::IS_FPCLASS, &[x, mask], Flags::empty()))
}

/// `!is.fpclass(x, c)` → `is.fpclass(x, ~c)`
pub fn invert_class_test(c: &mut Combiner, not: Value) -> Option<Value> {
    let [call] = find!(c, not, (not (once x)))?;
    set_classes(c, call, !as_class_call(c, call)?.1)
}
