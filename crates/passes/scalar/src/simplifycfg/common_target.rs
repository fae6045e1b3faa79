//! Two conditional branches in a row that share a target become one.

use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::{BinOp, Block, CastOp, Inst, Module, Op, Type, Value};
use wavepass_transform::{
    SAME_SIDE_FIRST, absorb_branch, add_edge, branch_weights, disagreeing_successors,
    either_weights, logical, remove_predecessor, set_branch_weights, shared_target,
};

use super::edges::{Insts, body, endless_loop, is_likely};
use super::{Next, Simplifier, require};

impl Simplifier<'_> {
    /// `br a, x, next; next: b = ...; br b, x, y` becomes `b = ...; br (a || b), x, y`.
    pub(super) fn fold_into_predecessor_branch(&mut self, branch: Inst) -> Option<Next> {
        let m = &*self.m;
        let (block, condition) = (m.block_of(branch), m.operand(branch, 0).as_inst()?);
        let is_test = matches!(
            m[condition].op,
            Op::ICmp(_) | Op::FCmp(_) | Op::Binary(_) | Op::Select | Op::Cast(CastOp::Trunc)
        );
        require(
            self.options.speculate
                && is_test
                && m.block_of(condition) == block
                && m.has_one_use(condition),
        )?;
        require(m.targets(branch).all(|target| target != block))?;

        let mut candidates = m.predecessors(block).filter_map(|from| {
            let earlier = m.terminator(from);
            let shared = shared_target(m, earlier, branch, SAME_SIDE_FIRST)?;
            // A comparison that only its branch uses is negated in place.
            let tested = m.operand(earlier, 0);
            let negates = shared.0 != shared.1 && !(m.is_compare(tested) && m.has_one_use(tested));
            let ops = [BinOp::And].into_iter().chain(negates.then_some(BinOp::Xor));
            let is_cheap = ops.map(|op| self.added_costs.binary_cost(m, op, Type::I1)).sum::<u32>()
                <= self.limits.join_budget;
            (is_cheap
                && !is_likely(m, earlier, shared.0)
                && disagreeing_successors(m, block, from).is_empty())
            .then_some((earlier, shared))
        });
        let (earlier, (taken, shared)) = candidates.next()?;
        let copies = 1 + candidates.count();

        let (mut bonus, mut has_vectors) = (0, false);
        for inst in body(m, block) {
            require(
                is_safe_to_speculate(m, inst)
                    && m.uses(inst).all(|slot| m.block_of_use(slot) == Some(block)),
            )?;
            if inst != condition {
                has_vectors |= m
                    .operands(inst)
                    .iter()
                    .chain([&inst.into()])
                    .any(|&value| m.is_vector(m.ty(value)));
                bonus += if self.added_costs.cost(m, inst) == 0 { 0 } else { copies };
                require(
                    bonus <= self.options.bonus_insts.saturating_mul(self.limits.vector_bonus),
                )?;
            }
        }
        require(has_vectors || bonus <= self.options.bonus_insts)?;

        absorb_branch(self.m, earlier, branch, (taken, shared));
        Some(Next::SameBlock)
    }

    /// For a block that holds only its branch, or that tests what its predecessor did.
    pub(super) fn combine_with_predecessor_branch(&mut self, branch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let block = m.block_of(branch);
        require(m.first_inst(block) == Some(branch))?;
        let (earlier, (taken, shared)) = m.predecessors(block).find_map(|from| {
            let earlier = m.terminator(from);
            let (taken, shared) =
                shared_target(m, earlier, branch, [(0, 0), (0, 1), (1, 0), (1, 1)])?;
            let common = m.successor(earlier, taken);
            (common != block && !is_likely(m, earlier, taken) && m.phis(common).nth(3).is_none())
                .then_some((earlier, (taken, shared)))
        })?;
        let (from, common) = (m.block_of(earlier), m.successor(earlier, taken));
        let other = Some(m.successor(branch, 1 - shared))
            .filter(|&other| other != block)
            .or_else(|| endless_loop(m, block))?;

        let mut builder = m.build_at(earlier).without_folding();
        let [first, second] = [(earlier, taken), (branch, shared)].map(|(branch, index)| {
            let condition = builder.operand(branch, 0);
            let name = builder.suffixed(condition, ".not");
            if index == 0 { condition } else { builder.not(condition, name) }
        });
        let either = logical(&mut builder, BinOp::Or, first, second, "brmerge");
        m.set_operand(earlier, 0, either);
        m.set_successor(earlier, 0, common);
        m.set_successor(earlier, 1, other);
        let weights = [(earlier, taken), (branch, shared)].map(|(it, index)| {
            branch_weights(m, it).map(|weights| [weights[index], weights[1 - index]])
        });
        let early = (weights != [None, None]).then(|| weights[0].unwrap_or([1, 1]));
        let weigh = |m: &mut Module, select: Value| {
            if let Some((select, early)) =
                select.as_inst().filter(|&it| m[it].op == Op::Select).zip(early)
            {
                set_branch_weights(m, select, &early);
            }
        };
        weigh(m, either);
        if let Some(early) = early {
            set_branch_weights(
                m,
                earlier,
                &either_weights(&early, &weights[1].unwrap_or([1, 1]), 0),
            );
        }
        add_edge(m, other, from, block);
        for phi in m.phis(common).collect::<Insts>() {
            let (direct, through) = (m.incoming_value(phi, from)?, m.incoming_value(phi, block)?);
            if direct != through {
                let name = m.suffixed(direct, ".mux");
                let picked =
                    m.build_at(earlier).without_folding().select(first, direct, through, name);
                m.set_operand(phi, m.incoming_index(phi, from)?, picked);
                weigh(m, picked);
            }
        }
        Some(Next::SameBlock)
    }

    /// `br a, p, q; p: br b, x, y; q: br b, y, x` becomes `br (a ^ b), y, x`.
    pub(super) fn merge_mirrored_branches(&mut self, branch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (block, (outer, p, q)) = (m.block_of(branch), m.as_conditional_branch(branch)?);
        let bare_branch = |side: Block| {
            let (condition, yes, no) = m.as_conditional_branch(m.first_inst(side)?)?;
            let is_plain =
                |target| target != side && target != block && m.phis(target).next().is_none();
            (side != block && is_plain(yes) && is_plain(no)).then_some((condition, yes, no))
        };
        let (inner, x, y) = bare_branch(p)?;
        require(bare_branch(q)? == (inner, y, x))?;
        let differ = m.build_at(branch).binary(BinOp::Xor, outer, inner, "");
        m.set_operand(branch, 0, differ);
        for (index, (side, target)) in [(p, y), (q, x)].into_iter().enumerate() {
            remove_predecessor(m, side, block);
            m.set_successor(branch, index, target);
        }
        let known = [branch, m.terminator(p), m.terminator(q)].map(|it| branch_weights(m, it));
        if known.iter().any(Option::is_some) {
            let [outer, p, q] = known.map(|weights| weights.unwrap_or(vec![1, 1]));
            let weight = |side: usize| (outer[0] * p[1 - side]).wrapping_add(outer[1] * q[side]);
            set_branch_weights(m, branch, &[weight(0), weight(1)]);
        }
        Some(Next::SameBlock)
    }
}
