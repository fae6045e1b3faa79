//! Comparisons with a constant, as the cases of a switch.

use wavepass_analysis::pattern::{Inspect, find};
use wavepass_ir::{ApInt, Inst, IntPredicate, Module, Op, Position, Value};

use super::{branch_weights, set_branch_weights};

/// Whether an edit has left more to simplify in the same block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Revisit {
    Yes,
    No,
}

/// An integer constant, or the address that a constant pointer has.
pub fn case_number(m: &Module, constant: Value) -> Option<ApInt> {
    match m.address_space(m.ty(constant)) {
        None => m.as_int(constant).cloned(),
        Some(space) if m.data_layout.is_unstable(space) || !constant.is_constant() => None,
        Some(_) if m.is_null(constant) => Some(ApInt::zero(m.width(constant))),
        Some(_) => {
            find!(m, constant, inttoptr(int(address)) => address.zext_or_trunc(m.width(constant)))
        }
    }
}

/// The value, the constant and whether the test is `==`.
pub fn equality(m: &Module, test: Value) -> Option<(Value, ApInt, bool)> {
    match m.op(test)? {
        Op::ICmp(predicate) if predicate.is_equality() => Some((
            m.operand(test, 0),
            case_number(m, m.operand(test, 1))?,
            predicate == IntPredicate::Eq,
        )),
        _ => find!(m, test, nuw(trunc(value)) => (value, ApInt::zero(m.width(value)), false)),
    }
}

/// `switch x, default d; d: t = icmp eq x, 7; br join` gets a case for 7 instead.
pub fn move_test_into_switch(m: &mut Module, jump: Inst) -> Option<Revisit> {
    let (block, join) = (m.block_of(jump), m.as_jump(jump)?);
    let test = m.first_inst(block).filter(|&test| m.next_inst(test) == Some(jump))?;
    let (value, number, is_equal) =
        equality(m, test.into()).filter(|_| m.is_compare(test.into()))?;
    let constant = m.const_ap_int(number);
    let (user, switch) = (m.user(m.sole_use(test)?), m.terminator(m.single_predecessor(block)?));
    (m[switch].op == Op::Switch && m.operand(switch, 0) == value).then_some(())?;

    let own_case = m.cases(switch).find(|case| case.1 == block).map(|case| case.0);
    let is_settled = own_case.is_some() || m.case_values(switch).contains(&constant);
    let phi = m.as_phi(user).filter(|&phi| m.phis(join).eq([phi]));
    (is_settled || phi.is_some()).then_some(())?;
    m.replace_all_uses(test, Value::bool((own_case == Some(constant)) == is_equal));
    m.erase_inst(test);
    let Some(phi) = phi.filter(|_| !is_settled) else { return Some(Revisit::Yes) };
    let edge = m.add_block(m.function_of(block)?, "switch.edge", Some(block));
    let weights = branch_weights(m, switch);
    m.add_case(switch, constant, edge);
    if let Some(mut weights) = weights {
        weights[0] = weights[0].div_ceil(2);
        weights.push(weights[0]);
        set_branch_weights(m, switch, &weights);
    }
    let mut builder = m.build_at(switch);
    builder.position = Some(Position::End(edge));
    builder.jump(join);
    m.add_incoming(phi, Value::bool(is_equal), edge);
    Some(Revisit::No)
}
