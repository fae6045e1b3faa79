use wavepass_ir::{BinOp, FloatPredicate, IntPredicate, Module, Value};
use wavepass_text::{ParseOptions, parse};

use super::{Keys, RuleList, find, is, rule};
use crate::rules;

const SOURCE: &str = "
define void @f(i8 %x, i8 %y, i1 %p, float %z, ptr %base) {
  %wide.y = zext i8 %y to i16
  %wide.p = zext i1 %p to i16
  %sum = add i16 %wide.y, %wide.p
  %scaled = mul i8 3, %x
  %less = icmp ult i8 %x, %scaled
  %test = fcmp olt float %z, -0.0
  %address = getelementptr i8, ptr %base, i8 %scaled
  ret void
}";

fn module() -> Module {
    parse(SOURCE.as_bytes(), &ParseOptions::default()).expect("the source is valid")
}

fn named(m: &Module, name: &str) -> Value {
    let function = m.find_function("f").expect("it is defined");
    let insts = m.function_insts(function).map(Value::from);
    let mut values = m.args(function).map(Value::from).chain(insts);
    values.find(|&value| m.name(value) == name.as_bytes()).expect("it is defined")
}

#[test]
fn a_failed_guard_leads_to_the_other_order() {
    let m = module();
    let found = find!(m, named(&m, "sum"), add(zext(x), _) if m.is_bool_like(m.ty(x)) => x);
    assert_eq!(found, Some(named(&m, "p")));
}

#[test]
fn labels_are_bound_and_swapped_with_the_operands() {
    let m = module();
    let less = named(&m, "less");
    let found = find!(m, less, compare(p, commuted(op, x, int(n)), x) => (p, op, n.to_u32()));
    assert_eq!(found, Some((IntPredicate::Ugt, BinOp::Mul, Some(3))));
    assert!(!is!(m, named(&m, "less"), icmp(_, mul(_, _), _)));
    let found = find!(m, named(&m, "test"), fcmp(predicate, _, -0.0) => predicate);
    assert_eq!(found, Some(FloatPredicate::Olt));
}

#[test]
fn an_outer_variable_is_not_hidden_by_a_name_in_the_pattern() {
    let m = module();
    let x = named(&m, "x");
    let found = find!(m, named(&m, "address"), gep(_, x, mul(&x, _)) => x);
    assert_eq!(found, Some(named(&m, "base")));
}

#[rule]
fn of_extensions(m: &Module, value: Value) -> Option<Value> {
    match value {
        add(zext(x), zext(_)) => Some(x),
    }
}

#[rule]
fn of_constant(m: &Module, value: Value) -> Option<Value> {
    match value {
        commuted(Add | Mul, x, int(_)) => Some(x),
    }
}

#[rule]
fn of_anything(_m: &Module, value: Value) -> Option<Value> {
    Some(value)
}

#[rule]
fn of_either_product(m: &Module, value: Value) -> Option<Value> {
    match value {
        icmp(_, mul(x, _), _) | icmp(_, _, mul(x, _)) | binary(_, mul(x, _), _) => Some(x),
    }
}

#[test]
fn only_rules_that_fit_the_opcodes_are_tried() {
    type Rules = RuleList<fn(&Module, Value) -> Option<Value>>;
    static RULES: Rules = rules![of_extensions, of_constant, of_either_product, of_anything];
    let m = module();
    let tried = |name| {
        RULES.candidates(Keys::of(&m, named(&m, name))).map(|rule| rule.name).collect::<Vec<_>>()
    };
    assert_eq!(tried("sum"), ["of_extensions", "of_anything"]);
    assert_eq!(tried("scaled"), ["of_constant", "of_anything"]);
    assert_eq!(tried("less"), ["of_either_product", "of_anything"]);
}
