//! `div-rem-pairs`: computes a remainder from the quotient of the same operands.
//!
//! No GPU has an instruction that gives both, so a multiplication replaces the second division.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::Query;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{BinOp, DomTree, Flags, Function, Inst, Module, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::function("div-rem-pairs", "DivRemPairsPass", run)
    .describe("Computes a remainder from the quotient of the same operands");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let tree = cx.analysis::<DomTree>(function);
    let (m, mut changed) = (&mut *cx.module, false);
    for (quotient, remainder) in pairs(m, function) {
        let mut is_ready = tree.dominates_inst(m, quotient, remainder);
        if !is_ready && !tree.dominates_inst(m, remainder, quotient) {
            let Some(branch) = common_branch(m, quotient, remainder) else { continue };
            m.move_inst(quotient, branch.into());
            (is_ready, changed) = (true, true);
        }
        if m[remainder].op != Op::Binary(BinOp::Sub) {
            if !is_ready {
                m.move_inst(quotient, remainder.into());
            }
            multiply_back(m, quotient, remainder, &tree);
            changed = true;
        }
    }
    Ok(Preserved::cfg().if_changed(changed))
}

/// The last quotient and the last remainder, also as `x - x / y * y`, of each two operands.
fn pairs(m: &Module, function: Function) -> Vec<(Inst, Inst)> {
    let mut quotients = FxHashMap::default();
    let mut remainders = IndexMap::<(BinOp, Value, Value), Inst, FxBuildHasher>::default();
    for inst in m.function_insts(function) {
        let value = Value::from(inst);
        let division = match m.as_binary(value) {
            Some(division @ (BinOp::SDiv | BinOp::UDiv, ..)) => {
                quotients.insert(division, inst);
                continue;
            }
            Some((BinOp::SRem, x, y)) => Some((BinOp::SDiv, x, y)),
            Some((BinOp::URem, x, y)) => Some((BinOp::UDiv, x, y)),
            _ => find!(m, value, sub(x, mul(binary(op @ (SDiv | UDiv), x, y), y)) => (op, x, y)),
        };
        remainders.extend(division.map(|division| (division, inst)));
    }
    remainders
        .iter()
        .filter_map(|(key, &remainder)| Some((*quotients.get(key)?, remainder)))
        .collect()
}

/// The branch that leads to `quotient` either directly or by way of `remainder`, and surely.
fn common_branch(m: &Module, quotient: Inst, remainder: Inst) -> Option<Inst> {
    let (join, side) = (m.block_of(quotient), m.block_of(remainder));
    let top = m.unique_predecessor(side).filter(|_| m.single_successor(side) == Some(join))?;
    let is_sure = |inst: Inst| {
        m.insts(m.block_of(inst)).take_while(|&it| it != inst).all(|it| always_continues(m, it))
    };
    let branch = m.terminator(top);
    let is_triangle = m.successors(top).all(|to| to == join || to == side)
        && m.predecessors(join).all(|from| from == top || from == side);
    let has_room = !m[branch].op.is_eh_pad() && always_continues(m, branch);
    (is_triangle && has_room && is_sure(remainder) && is_sure(quotient)).then_some(branch)
}

/// `x % y` → `x - quotient * y`
fn multiply_back(m: &mut Module, quotient: Inst, remainder: Inst, tree: &DomTree) {
    let (ty, (x, y), after) = (m.ty(quotient), m.pair(quotient.into()), m.after(remainder));
    let mut builder = m.build_raw(after);
    builder.loc = builder[remainder].loc;
    let product = builder.inst(Op::Binary(BinOp::Mul), ty, &[quotient.into(), y], "");
    let difference = builder.inst(Op::Binary(BinOp::Sub), ty, &[x, product.into()], "");
    m[quotient].flags = Flags::empty();
    // Each operand is now used twice, and must be the same number both times.
    for (index, operand, user) in [(0, x, difference), (1, y, product)] {
        let query = Query { dominators: Some(tree), ..Query::default() };
        if !query.at(quotient).facts(m).is_never_undef(operand) {
            let name = m.suffixed(operand, ".frozen");
            let frozen = m.build_at(quotient).freeze(operand, name);
            m.set_operand(quotient, index, frozen);
            m.set_operand(user, index, frozen);
        }
    }
    m.set_name(difference, m.suffixed(remainder, ".decomposed"));
    m.replace_all_uses(remainder, difference);
    m.erase_inst(remainder);
}
