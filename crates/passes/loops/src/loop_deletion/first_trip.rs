//! Follows the first trip of a loop, with what is known of its values then.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::evolution::Solver;
use wavepass_analysis::{Cycle, Query, simplify_op};
use wavepass_ir::{Block, Flags, Inst, Module, Op, Value, Visit, depth_first};

/// What each value is on the first trip; itself, if nothing simpler is known.
#[derive(Default)]
struct Known(FxHashMap<Value, Value>);

/// Whether the back edge cannot be taken on it.
pub(super) fn is_the_last(s: &mut Solver, cycle: Cycle) -> Option<bool> {
    let (m, loops) = (&mut *s.m, s.loops);
    let (header, entry, latch) =
        (loops.header(cycle), loops.sole_way_in(m, cycle)?, loops.latch(m, cycle)?);
    let (mut known, mut taken) = (Known::default(), FxHashSet::from_iter([(entry, header)]));
    for block in loops.holds_only_loops(m, cycle).then(|| loops.reverse_postorder(m, cycle))? {
        if !m.predecessors(block).any(|from| taken.contains(&(from, block))) {
            continue;
        }
        let (end, mut targets) = (m.terminator(block), None);
        if loops.innermost(block) == Some(cycle) {
            for phi in m.phis(block).filter(|&phi| m.is_int(m.ty(phi))).collect::<Vec<_>>() {
                if let Some(entry) =
                    sole_entry(m, phi, &taken).filter(|&it| s.dominators.dominates_inst(m, it, end))
                {
                    let value = known.of(m, entry);
                    known.0.insert(phi.into(), value);
                }
            }
            let stays = m.targets(end).all(|it| loops.contains(cycle, it));
            targets = known.targets(m, end, stays);
        }
        taken.extend(
            targets
                .unwrap_or_else(|| m.successors(block).collect())
                .into_iter()
                .map(|to| (block, to)),
        );
    }
    Some(!taken.contains(&(latch, header)))
}

fn sole_entry(m: &mut Module, phi: Inst, taken: &FxHashSet<(Block, Block)>) -> Option<Value> {
    let (poison, block) = (m.poison(m.ty(phi)), m.block_of(phi));
    let mut entries =
        m.incoming(phi).filter(|&(value, from)| value != poison && taken.contains(&(from, block)));
    let first = entries.next().map_or(poison, |(value, _)| value);
    entries.all(|(value, _)| value == first).then_some(first)
}

impl Known {
    fn of(&mut self, m: &mut Module, root: Value) -> Value {
        let is_open = |value: &Value| {
            !self.0.contains_key(value)
                && value
                    .as_inst()
                    .is_some_and(|it| matches!(m[it].op, Op::Binary(_) | Op::ICmp(_) | Op::Select))
        };
        let sources = depth_first(Some(root).filter(is_open), |it| {
            m.operands(it).iter().copied().filter(is_open)
        });
        for value in sources.filter_map(Visit::left).collect::<Vec<_>>() {
            let operands: Vec<Value> =
                m.operands(value).iter().map(|it| *self.0.get(it).unwrap_or(it)).collect();
            let simpler = match (m.op(value), &operands[..]) {
                (Some(Op::Select), &[Value::TRUE, picked, _] | &[Value::FALSE, _, picked]) => {
                    Some(picked)
                }
                (Some(Op::Select) | None, _) => None,
                (Some(op), _) => {
                    simplify_op(m, op, Flags::empty(), m.ty(value), &operands, &Query::default())
                }
            };
            self.0.insert(value, simpler.unwrap_or(value));
        }
        *self.0.get(&root).unwrap_or(&root)
    }

    /// `None` if it may go anywhere. A branch on undef is taken to leave the loop if it can.
    fn targets(&mut self, m: &mut Module, end: Inst, stays_inside: bool) -> Option<Vec<Block>> {
        if m[end].op == Op::Switch {
            let tested =
                Some(self.of(m, m.operand(end, 0))).filter(|&it| m.as_int(it).is_some())?;
            return Some(vec![
                m.cases(end)
                    .find(|&(case, _)| case == tested)
                    .map_or(m.successor(end, 0), |(_, to)| to),
            ]);
        }
        let (condition, yes, no) =
            m.as_conditional_branch(end).filter(|it| matches!(m.op(it.0), Some(Op::ICmp(_))))?;
        match self.of(m, condition) {
            Value::TRUE => Some(vec![yes]),
            Value::FALSE => Some(vec![no]),
            outcome => {
                m.is_undef_or_poison(outcome).then(|| Vec::from_iter(stays_inside.then_some(yes)))
            }
        }
    }
}
