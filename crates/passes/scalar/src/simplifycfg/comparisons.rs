//! Terminators that compare one value with constants: switches, and branches on `==` or `!=`.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_ir::{Arrange, Block, Inst, Module, Op, Value};
use wavepass_transform::{
    CfgEditor, Revisit, add_edge, branch_weights, disagreeing_successors, equality,
    move_test_into_switch, remove_predecessor, set_branch_weights,
};

use super::dead_ends::remove_case;
use super::edges::{Blocks, as_integer, body, distinct, endless_loop, erase_terminator};
use super::{Next, Simplifier, require};

/// Copying a switch into its predecessors may make this many edges.
const MAX_COPIED_EDGES: usize = 128;

struct Comparison {
    value: Value,
    cases: Vec<(Value, Block)>,
    default: Block,
}

/// What the terminator compares. For the address of a pointer, that is the pointer.
fn compared_value(m: &Module, terminator: Inst) -> Option<Value> {
    let value = tested_value(m, terminator)?;
    let is_whole = |pointer: Value| {
        m.width(pointer) == m.width(value)
            && m.address_space(m.ty(pointer)).is_some_and(|space| !m.data_layout.is_unstable(space))
    };
    Some(find!(m, value, ptrtoint(pointer) if value.as_inst().is_some() && is_whole(pointer) => pointer).unwrap_or(value))
}

fn tested_value(m: &Module, terminator: Inst) -> Option<Value> {
    if m[terminator].op == Op::Switch {
        let limit = MAX_COPIED_EDGES / m.successor_count(terminator);
        return (m.predecessors(m.block_of(terminator)).take(limit).count() < limit)
            .then(|| m.operand(terminator, 0));
    }
    let test = m.as_conditional_branch(terminator)?.0;
    equality(m, test).filter(|_| m.has_one_use(test)).map(|equality| equality.0)
}

impl Comparison {
    fn of(m: &mut Module, terminator: Inst) -> Option<Comparison> {
        let value = compared_value(m, terminator)?;
        let Some((test, yes, no)) = m.as_conditional_branch(terminator) else {
            return Some(Comparison {
                value,
                cases: m.cases(terminator).collect(),
                default: m.successor(terminator, 0),
            });
        };
        let (_, constant, is_equal) = equality(m, test)?;
        let (target, default) = if is_equal { (yes, no) } else { (no, yes) };
        Some(Comparison { value, cases: vec![(m.const_ap_int(constant), target)], default })
    }
}

impl Simplifier<'_> {
    /// The only predecessor has compared the same value, which settles some cases or all.
    pub(super) fn use_what_predecessor_compared(&mut self, terminator: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let block = m.block_of(terminator);
        let earlier = m.terminator(m.single_predecessor(block)?);
        require(compared_value(m, earlier)? == compared_value(m, terminator)?)?;
        let (earlier, own) = (Comparison::of(m, earlier)?, Comparison::of(m, terminator)?);
        let target = if let Some(&(known, _)) = earlier.cases.iter().find(|case| case.1 == block) {
            own.cases.iter().find(|case| case.0 == known).map_or(own.default, |case| case.1)
        } else {
            let excluded: FxHashSet<Value> = earlier.cases.iter().map(|case| case.0).collect();
            require(
                own.cases.iter().any(|case| case.1 != own.default && excluded.contains(&case.0)),
            )?;
            if m[terminator].op == Op::Switch {
                let dead = own
                    .cases
                    .iter()
                    .enumerate()
                    .rev()
                    .filter(|(_, case)| excluded.contains(&case.0));
                dead.for_each(|(index, _)| remove_case(m, terminator, index));
                return Some(Next::SameBlock);
            }
            own.default
        };
        let mut others: Blocks = m.targets(terminator).collect();
        others.remove(others.iter().position(|&other| other == target)?);
        others.into_iter().for_each(|other| remove_predecessor(m, other, block));
        m.build_at(terminator).jump(target);
        erase_terminator(m, terminator);
        Some(Next::SameBlock)
    }

    /// A block that only compares joins the predecessors that compare the same value, as a switch.
    pub(super) fn join_comparisons(&mut self, terminator: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (block, value) = (m.block_of(terminator), compared_value(m, terminator)?);
        require(
            body(m, block)
                .all(|inst| m[terminator].op == Op::Br && m.operand(terminator, 0) == inst),
        )?;
        let mut joined = None;
        for from in distinct(m.predecessors(block)).into_iter().rev() {
            if from != block && compared_value(m, m.terminator(from)) == Some(value) {
                for target in disagreeing_successors(m, block, from) {
                    CfgEditor::default().split_predecessors(m, target, &[block], ".fold.split")?;
                }
                joined = join_into(m, m.terminator(from), terminator).or(joined);
            }
        }
        joined
    }

    pub(super) fn compare_into_switch(&mut self, jump: Inst) -> Option<Next> {
        move_test_into_switch(self.m, jump).map(|revisit| match revisit {
            Revisit::Yes => Next::SameBlock,
            Revisit::No => Next::NextBlock,
        })
    }
}

/// Replaces `earlier` by a switch that goes straight to where `later` would.
fn join_into(m: &mut Module, earlier: Inst, later: Inst) -> Option<Next> {
    let (from, block) = (m.block_of(earlier), m.block_of(later));
    let (Comparison { value, mut cases, mut default }, own) =
        (Comparison::of(m, earlier)?, Comparison::of(m, later)?);
    let known = [earlier, later].map(|it| Weights::of(m, it));
    let was_default = default == block;
    let (mut arriving, mut index) = (Vec::new(), 0);
    while let Some(&(constant, target)) = cases.get(index) {
        if target == block {
            arriving.push(constant);
            cases.swap_remove(index);
        } else {
            index += 1;
        }
    }
    let kept = cases.len();
    if default == block {
        let handled: FxHashSet<Value> = cases.iter().map(|case| case.0).collect();
        cases.extend(
            own.cases.iter().filter(|case| !handled.contains(&case.0) && case.1 != own.default),
        );
        default = own.default;
        add_edge(m, default, from, block);
    } else {
        let targets: FxHashMap<Value, Block> = own.cases.iter().copied().collect();
        cases.extend(own.cases.iter().filter(|case| arriving.contains(&case.0)));
        arriving.retain(|constant| !targets.contains_key(constant));
        arriving.arrange_by(|&a, &b| {
            m.as_int(a)
                .zip(m.as_int(b))
                .map_or(std::cmp::Ordering::Equal, |(a, b)| a.cmp_unsigned(b))
        });
        cases.extend(arriving.into_iter().map(|constant| (constant, own.default)));
    }
    cases[kept..].iter().for_each(|case| add_edge(m, case.1, from, block));

    let mut builder = m.build_at(earlier);
    let value = as_integer(&mut builder, value);
    let switch = builder.switch(value, default, cases.len());
    cases.iter().for_each(|&(constant, target)| m.add_case(switch, constant, target));
    if [earlier, later].iter().any(|&it| branch_weights(m, it).is_some()) {
        let [first, second] = known;
        set_branch_weights(m, switch, &first.joined(&second, cases.split_at(kept), was_default));
    }
    erase_terminator(m, earlier);
    if m.targets(switch).any(|target| target == block) {
        let endless = endless_loop(m, block)?;
        m.replace_successor(switch, block, endless);
    }
    Some(Next::SameBlock)
}

type Cases<'a> = &'a [(Value, Block)];

/// How often each case of a comparison is taken. All count as one if that is not known.
#[derive(Default)]
struct Weights {
    default: u64,
    cases: FxHashMap<Value, u64>,
}

impl Weights {
    fn of(m: &mut Module, terminator: Inst) -> Weights {
        let Some(comparison) = Comparison::of(m, terminator) else { return Weights::default() };
        let mut weights =
            branch_weights(m, terminator).unwrap_or(vec![1; comparison.cases.len() + 1]);
        if m.successor(terminator, 0) != comparison.default {
            weights.swap(0, 1);
        }
        Weights {
            default: weights[0],
            cases: comparison
                .cases
                .iter()
                .map(|case| case.0)
                .zip(weights[1..].iter().copied())
                .collect(),
        }
    }

    /// The weights of a switch with the cases that were `kept` and those `added` from `later`.
    fn joined(
        &self,
        later: &Weights,
        (kept, added): (Cases, Cases),
        was_default: bool,
    ) -> Vec<u64> {
        let of = |weights: &Weights, case: &(Value, Block)| {
            weights.cases.get(&case.0).copied().unwrap_or(0)
        };
        if !was_default {
            return [self.default]
                .into_iter()
                .chain(kept.iter().chain(added).map(|case| of(self, case)))
                .collect();
        }
        let total = later.default + added.iter().map(|case| of(later, case)).sum::<u64>();
        let kept = kept.iter().map(|case| of(self, case).saturating_mul(total));
        [self.default * later.default]
            .into_iter()
            .chain(kept)
            .chain(added.iter().map(|case| self.default * of(later, case)))
            .collect()
    }
}
