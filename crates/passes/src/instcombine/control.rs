//! Rules for branches.

use super::prelude::*;

pub fn visit_branch(c: &mut Combiner, branch: Value) -> Option<Value> {
    let inst = branch.as_inst()?;
    c.as_conditional_branch(inst)?;
    rules!(c, branch; branch_on_not).or_else(|| {
        match c.only_live_successor(inst) {
            Some(live) => c.kill_successors(c.block_of(inst), live),
            None => c.conditions.add(c.m, inst),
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
