//! Moves what the predecessors of a block all end with into it, with phis for operands that differ.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::{AttrKind, Block, Inst, Module, Op, Type, Use, Value, Values};
use wavepass_transform::{CfgEditor, is_same_operation};

use super::edges::{Blocks, Insts};
use super::hoist::{can_merge, merge_into_first};
use super::{Limits, require};

/// Instructions at the same distance from the end of each predecessor.
type Row = Insts;

/// For an operand in the first predecessor, the values that a phi has or would have in its place.
type Choices = FxHashMap<Use, Values>;

pub(super) fn sink_common_code(m: &mut Module, join: Block, limits: &Limits) -> Option<()> {
    let (sources, others): (Blocks, Blocks) =
        m.predecessors(join).partition(|&from| m.as_jump(m.terminator(from)).is_some());
    require(sources.len() > 1 && !sources.contains(&join))?;
    let mut choices = Choices::default();
    for phi in m.phis(join) {
        let values: FxHashMap<Block, Value> =
            m.incoming(phi).map(|(value, from)| (from, value)).collect();
        let slot = m.operand_use(phi, m.incoming_index(phi, sources[0])?);
        choices.insert(slot, sources.iter().map(|from| values[from]).collect());
    }
    let ends: Row = sources.iter().map(|&from| m.terminator(from)).collect();
    let previous = |row: &Row| row.iter().map(|&inst| m.prev_inst(inst)).collect::<Option<Row>>();
    let all_rows = std::iter::successors(previous(&ends), previous);
    let mut rows: Vec<Row> =
        all_rows.take_while(|row| can_sink(m, row, &mut choices).is_some()).collect();

    if !leads_nowhere(m, join, limits.dead_end_depth) {
        keep_profitable(m, &mut rows, &choices);
        // A new block is worth it only for something that speculation would not take away again.
        require(others.is_empty() || rows.iter().any(|row| !is_safe_to_speculate(m, row[0])))?;
    }
    require(!rows.is_empty())?;
    let target = if others.is_empty() {
        join
    } else {
        CfgEditor::default().split_predecessors(m, join, &sources, ".sink.split")?
    };
    rows.iter().for_each(|row| sink_row(m, row, target));
    Some(())
}

/// Whether `block` runs straight into `unreachable`, so that only its size matters.
fn leads_nowhere(m: &Module, block: Block, look_ahead: usize) -> bool {
    let path = std::iter::successors(Some(block), |&block| m.unique_successor(block));
    path.take(look_ahead).any(|block| m[m.terminator(block)].op == Op::Unreachable)
}

fn column(m: &Module, row: &[Inst], index: usize) -> Option<Values> {
    let values: Values = row.iter().map(|&inst| m.operand(inst, index)).collect();
    values.iter().any(|&value| value != values[0]).then_some(values)
}

/// Also notes the phis that the operands of the row would need.
fn can_sink(m: &Module, row: &[Inst], choices: &mut Choices) -> Option<()> {
    let (first, op) = (row[0], m[row[0]].op);
    let types =
        |inst: Inst| m.operands(inst).iter().map(|&operand| m.ty(operand)).chain([m.ty(inst)]);
    let is_alike = |inst: Inst| {
        is_same_operation(m, first, inst)
            && types(inst).eq(types(first))
            && m.uses(inst).count() == m.uses(first).count()
    };
    require(
        !matches!(op, Op::Phi | Op::Alloca { .. }) && !op.is_eh_pad() && m.ty(first) != Type::TOKEN,
    )?;
    require(row.iter().all(|&inst| is_alike(inst) && can_merge(m, inst)))?;
    require(op.call_site().is_none() || m.callee(first).as_asm().is_none())?;
    require(
        m.uses(first).all(|slot| choices.get(&slot).is_some_and(|values| values.iter().eq(row))),
    )?;
    for (index, slot) in m.operand_uses(first.into()).enumerate() {
        if let Some(values) = column(m, row, index) {
            require(row.iter().all(|&inst| can_vary(m, inst, index)))?;
            choices.insert(slot, values);
        }
    }
    Some(())
}

/// Whether operand `index` may become a phi, and the instruction be no slower for it.
fn can_vary(m: &Module, inst: Inst, index: usize) -> bool {
    let operand = m.operand(inst, index);
    if matches!(m.ty(operand), Type::METADATA | Type::TOKEN) || m.is_lifetime_marker(inst) {
        return false;
    }
    match m[inst].op {
        Op::Gep(source) if index > 1 => {
            let outer = m.gep_element_type(source, &m.operands(inst)[1..index]);
            outer.is_some_and(|ty| m.as_struct(ty).is_none())
        }
        _ if !operand.is_constant() => {
            !matches!(m.op(operand), Some(Op::Alloca { swift_error: true, .. }))
                && operand.as_arg().is_none_or(|arg| !m.arg_attrs(arg).has(AttrKind::SwiftError))
        }
        Op::Binary(op) => !op.is_int_div_rem() || index == 0,
        Op::Call(_) => m.called_intrinsic(inst).is_none() && index < m.call_args(inst).len(),
        _ => true,
    }
}

/// Keeps the rows, from the end on, that each need at most one phi once the others have sunk.
fn keep_profitable(m: &Module, rows: &mut Vec<Row>, choices: &Choices) {
    let is_profitable = |row: &Row, sunk: &FxHashSet<Value>| {
        let differing =
            m.operand_uses(row[0].into()).filter_map(|slot| Some((slot, choices.get(&slot)?)));
        let mut phis =
            differing.filter(|(_, values)| !values.iter().all(|value| sunk.contains(value)));
        // An address that is computed beside its access may fold into it.
        let parts_address = |(slot, values): (Use, &Values)| {
            m.accessed_pointer(row[0]) == Some(m.used_value(slot))
                && values.iter().any(|&value| matches!(m.op(value), Some(Op::Gep(_))))
        };
        !phis.next().is_some_and(parts_address) && phis.next().is_none()
    };
    let all_of = |rows: &[Row]| {
        rows.iter().flatten().map(|&inst| Value::from(inst)).collect::<FxHashSet<_>>()
    };
    let sunk = all_of(rows);
    rows.truncate(rows.iter().take_while(|row| is_profitable(row, &sunk)).count());
    let mut sunk = all_of(rows);
    for index in (0..rows.len()).rev() {
        if !is_profitable(&rows[index], &sunk) {
            rows.drain(index..).flatten().for_each(|inst| _ = sunk.remove(&inst.into()));
        }
    }
}

fn sink_row(m: &mut Module, row: &[Inst], target: Block) {
    let kept = row[0];
    for index in 0..m.operands(kept).len() {
        if let Some(values) = column(m, row, index) {
            let (ty, name) = (m.ty(values[0]), m.suffixed(values[0], ".sink"));
            let phi = m.build_raw(m.block_start(target)).phi(ty, row.len(), name);
            values
                .into_iter()
                .zip(row)
                .for_each(|(value, &inst)| m.add_incoming(phi, value, m.block_of(inst)));
            m.set_operand(kept, index, phi);
        }
    }
    m.move_inst(kept, m.first_insertion_point(target));
    for phi in m.inst_users(kept).collect::<Insts>() {
        m.replace_all_uses(phi, kept);
        m.erase_inst(phi);
    }
    merge_into_first(m, row);
}
