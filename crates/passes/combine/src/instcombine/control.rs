//! Rules for terminators.

use wavepass_analysis::tracking::always_continues;
use wavepass_ir::Edge;

use super::icmp::is_uncanonical;
use super::prelude::*;
use super::stores::merge_stores;

pub fn visit_branch(c: &mut Combiner, branch: Value) -> Option<Value> {
    let inst = branch.as_inst()?;
    if c.as_jump(inst).is_some() {
        return rules!(c, branch; merge_stores);
    }
    rules!(c, branch; branch_on_not, branch_on_or, ignore_idle_condition, branch_on_canonical_fcmp)
        .or_else(|| {
            match c.only_live_successor(inst) {
                Some(live) => c.kill_successors(c.block_of(inst), live),
                None => {
                    spread_outcome(c, inst);
                    c.conditions.add(c.m, inst);
                }
            }
            None
        })
}

/// `br !x, a, b` → `br x, b, a`
fn branch_on_not(c: &mut Combiner, branch: Value) -> Option<Value> {
    let [x] = find!(c, c.operand(branch, 0), (not x))?;
    c.swap_successors(branch.as_inst()?);
    c.set(branch, 0, x)
}

/// `br (p && !q), a, b` → `br (!p || q), b, a`
fn branch_on_or(c: &mut Combiner, branch: Value) -> Option<Value> {
    let [p, q] = find!(c, c.operand(branch, 0), (once (select p (once (not q)) 0)))?;
    let not = c.emit_named(Xor, p, -1, [b"not.", c.name(p)].concat());
    let either = c.logical(Or, not, q, true, b"");
    c.swap_successors(branch.as_inst()?);
    c.set(branch, 0, either)
}

/// `br x, a, a` → `br false, a, a`
fn ignore_idle_condition(c: &mut Combiner, branch: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_conditional_branch(branch.as_inst()?)?;
    (yes == no && c.as_int(condition).is_none()).then(|| c.set(branch, 0, Value::FALSE))?
}

/// `br x >= y, a, b` → `br x ult y, b, a`
fn branch_on_canonical_fcmp(c: &mut Combiner, branch: Value) -> Option<Value> {
    let condition = c.operand(branch, 0);
    let (predicate, ..) =
        c.as_fcmp(condition).filter(|found| is_uncanonical(found.0) && c.has_one_use(condition))?;
    c.set_op(condition, Op::FCmp(predicate.inverse()));
    c.swap_successors(branch.as_inst()?);
    c.worklist.push(condition.as_inst()?);
    Some(branch)
}

/// Below either edge of a branch, its condition is a constant.
fn spread_outcome(c: &mut Combiner, branch: Inst) {
    let Some((condition, yes, no)) = c
        .as_conditional_branch(branch)
        .filter(|found| !found.0.is_constant() && found.1 != found.2)
    else {
        return;
    };
    let from = c.block_of(branch);
    for slot in c.uses(condition).collect::<Vec<_>>() {
        if let Some(taken) = [yes, no]
            .into_iter()
            .find(|&to| c.dominators.edge_dominates_use(c, Edge { from, to }, slot))
        {
            let user = c.user(slot);
            c.set(user, c.operand_index(slot), Value::bool(taken == yes));
            c.worklist.push(user.as_inst().unwrap_or(branch));
            c.changed = true;
        }
    }
}

pub fn visit_switch(c: &mut Combiner, switch: Value) -> Option<Value> {
    let inst = switch.as_inst()?;
    rules!(c, switch; switch_before_offset, switch_before_extension, switch_on_fewer_bits).or_else(
        || {
            let live = c.only_live_successor(inst)?;
            c.kill_successors(c.block_of(inst), live);
            None
        },
    )
}

/// Makes the switch test `value`, if `translate` accepts every case.
fn switch_on(
    c: &mut Combiner,
    switch: Value,
    value: Value,
    translate: &dyn Fn(&ApInt) -> Option<ApInt>,
) -> Option<Value> {
    let inst = switch.as_inst()?;
    let cases: Vec<ApInt> = c
        .case_values(inst)
        .iter()
        .map(|&case| translate(c.as_int(case)?))
        .collect::<Option<_>>()?;
    for (index, case) in cases.into_iter().enumerate() {
        let case = c.const_ap_int(case);
        c.set_case_value(inst, index, case);
    }
    c.set(switch, 0, value)
}

/// `switch x + 4 { 1 }` → `switch x { -3 }`, and the same for `c - x` and `x ^ c`
fn switch_before_offset(c: &mut Combiner, switch: Value) -> Option<Value> {
    let tested = c.operand(switch, 0);
    if let Some(([x], [minuend])) = find_ints!(c, tested, (sub [c] x)) {
        return switch_on(c, switch, x, &|case| Some(minuend.sub(case)));
    }
    let ([x], [offset]) = find_ints!(c, tested, (either (sum x [c]) (xor x [c])))?;
    let undo = if c.is_binary(tested, Xor) { Xor } else { Sub };
    switch_on(c, switch, x, &|case| undo.evaluate(case, &offset))
}

/// `switch zext x` → `switch x`, if every case fits
fn switch_before_extension(c: &mut Combiner, switch: Value) -> Option<Value> {
    let (op, x) = c.as_cast(c.operand(switch, 0)).filter(|found| matches!(found.0, ZExt | SExt))?;
    let bits = c.width(x);
    switch_on(c, switch, x, &|case| {
        (if op == ZExt { case.active_bits() } else { case.significant_bits() } <= bits)
            .then(|| case.trunc(bits))
    })
}

/// `switch x` → `switch trunc x`, if `x` and all cases share their top bits
fn switch_on_fewer_bits(c: &mut Combiner, switch: Value) -> Option<Value> {
    let x = c.operand(switch, 0);
    let cases = c.case_values(switch.as_inst()?).iter().filter_map(|&case| c.as_int(case));
    let known =
        cases.fold(c.facts().known_bits(x), |known, case| known.common(&case.clone().into()));
    let bits = known.bits() - known.leading_zeros().max(known.one.leading_ones());
    let narrow = (bits > 0 && bits < known.bits() && c.prefers_width(known.bits(), bits))
        .then(|| c.cast(Trunc, x, c.int_type(bits), "trunc"))?;
    switch_on(c, switch, narrow, &|case| Some(case.trunc(bits)))
}

pub fn visit_unreachable(c: &mut Combiner, unreachable: Value) -> Option<Value> {
    rules!(c, unreachable; drop_doomed_instruction)
}

/// `x; unreachable` → `unreachable`, if `x` is sure to get there
pub fn drop_doomed_instruction(c: &mut Combiner, unreachable: Value) -> Option<Value> {
    let doomed = c
        .prev_inst(unreachable.as_inst()?)
        .filter(|&inst| always_continues(c, inst) && !c[inst].op.is_eh_pad())?;
    c.discard(doomed.into()).and(Some(unreachable))
}
