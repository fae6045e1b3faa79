//! Rules that let a switch test something else: what its value is made from, or a smaller number.

use wavepass_analysis::pattern::find;
use wavepass_ir::{Inst, IntPredicate, Intrinsic, MdKind, Position, Value};
use wavepass_transform::{add_edge, branch_weights, keep_branch_weights, remove_predecessor};

use super::dead_ends::remove_cases_if;
use super::switch_cases::has_dead_default;
use super::{Next, Simplifier, require};

impl Simplifier<'_> {
    /// A switch on `ucmp(x, y)` that sets one outcome apart becomes a branch on a comparison.
    pub(super) fn switch_on_three_way(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (order, block) = (m.operand(switch, 0), m.block_of(switch));
        let (intrinsic, x, y) =
            find!(m, order, once(call(intrinsic @ (UCMP | SCMP), x, y)) => (intrinsic, x, y))?;
        let numbers = m
            .case_values(switch)
            .iter()
            .map(|&case| m.as_int(case)?.to_i64().filter(|it| (-1..=1).contains(it)));
        let mut outcomes: Vec<i64> = numbers.collect::<Option<_>>()?;
        // The edge that each outcome takes.
        let edges = match outcomes[..] {
            [a, b] => {
                outcomes.push(-a - b);
                require(m.successor(switch, 1) == m.successor(switch, 2))?;
                [1, 2, 0]
            }
            [_, _, _] if has_dead_default(m, switch) => [1, 2, 3],
            _ => return None,
        };
        let targets = edges.map(|edge| m.successor(switch, edge));
        let others = |lone: usize| [(lone + 1) % 3, (lone + 2) % 3];
        let lone = (0..3).rfind(|&lone| targets[others(lone)[0]] == targets[others(lone)[1]])?;
        let [first, second] = others(lone);

        let predicate =
            [IntPredicate::Ult, IntPredicate::Eq, IntPredicate::Ugt][(outcomes[lone] + 1) as usize];
        let mut builder = m.build_at(switch);
        let test = builder.icmp(
            if intrinsic == Intrinsic::SCMP { predicate.signed() } else { predicate },
            x,
            y,
            "",
        );
        let branch = builder.branch(test, targets[lone], targets[first]);
        if let Some(all) = branch_weights(m, switch) {
            keep_branch_weights(
                m,
                branch,
                &[all[edges[lone]], all[edges[first]] + all[edges[second]]],
            );
        }
        m.copy_attachments(branch, switch, &[MdKind::UNPREDICTABLE]);
        remove_predecessor(m, targets[first], block);
        if !edges.contains(&0) {
            remove_predecessor(m, m.successor(switch, 0), block);
        }
        m.erase_inst(switch);
        m.erase_inst(order.as_inst()?);
        Some(Next::SameBlock)
    }

    /// Cases such as 1, 2, 4 and 8 become 0, 1, 2 and 3 of the count of trailing zeros.
    pub(super) fn switch_on_powers_of_two(&mut self, switch: Inst) -> Option<Next> {
        const MIN_CASES: usize = 4;
        const MAX_COST: u32 = 2;
        let m = &mut *self.m;
        let (value, ty) = (m.operand(switch, 0), m.ty(m.operand(switch, 0)));
        require(
            m.case_values(switch).len() >= MIN_CASES
                && m.scalar_bits(ty) <= m.data_layout.largest_legal_int().min(64),
        )?;
        let bits: Vec<u32> = m
            .case_values(switch)
            .iter()
            .map(|&case| m.as_int(case)?.exact_log2())
            .collect::<Option<_>>()?;
        let span = bits.iter().max()? - bits.iter().min()? + 1;
        require(
            bits.len() * 100 >= span as usize * 40
                && self.costs.intrinsic_cost(m, Intrinsic::CTTZ, ty, 1) <= MAX_COST,
        )?;

        if !has_dead_default(m, switch) {
            let (head, default, one) =
                (m.block_of(switch), m.successor(switch, 0), m.const_u64(ty, 1));
            let mut builder = m.build_at(switch);
            let count = builder.call_intrinsic(Intrinsic::CTPOP, &[ty], &[value], "");
            let is_power = builder.icmp(IntPredicate::Eq, count.into(), one, "");
            let rest = m.split_block(Position::Before(switch), m.suffixed(head, ".split"));
            let jump = m.terminator(head);
            let branch = m.build_at(jump).branch(is_power, rest, default);
            m.erase_inst(jump);
            add_edge(m, default, head, rest);
            // Half of what reached the default is taken to do so at once.
            if let Some(mut weights) = branch_weights(m, switch) {
                let early = weights[0] / 2;
                keep_branch_weights(m, branch, &[weights.iter().sum::<u64>() - early, early]);
                weights[0] = early;
                keep_branch_weights(m, switch, &weights);
            }
        }
        for (index, bit) in bits.into_iter().enumerate() {
            let case = m.const_u64(ty, bit.into());
            m.set_case_value(switch, index, case);
        }
        let zeros =
            m.build_at(switch).call_intrinsic(Intrinsic::CTTZ, &[ty], &[value, Value::TRUE], "");
        m.set_operand(switch, 0, zeros);
        Some(Next::SameBlock)
    }

    /// `switch umin(x, 3)` has no case above 3. If it has no default either, case 3 becomes that of `x`.
    pub(super) fn switch_on_minimum(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (x, last, limit) =
            find!(m, m.operand(switch, 0), umin(x, last @ int(limit)) => (x, last, limit))?;
        let count = m.case_values(switch).len();
        remove_cases_if(m, switch, |m, case, _| {
            m.as_int(case).is_some_and(|case| case.ugt(&limit))
        });
        let index = m.case_values(switch).iter().position(|&case| case == last);
        let Some(index) = index.filter(|_| has_dead_default(m, switch)) else {
            return (m.case_values(switch).len() < count).then_some(Next::SameBlock);
        };
        let weights = branch_weights(m, switch);
        remove_predecessor(m, m.successor(switch, 0), m.block_of(switch));
        m.set_successor(switch, 0, m.successor(switch, index + 1));
        m.remove_case(switch, index);
        m.set_operand(switch, 0, x);
        if let Some(mut weights) = weights {
            weights[0] = weights.swap_remove(index + 1);
            keep_branch_weights(m, switch, &weights);
        }
        Some(Next::SameBlock)
    }
}
