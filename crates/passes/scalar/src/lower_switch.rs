//! `lower-switch`: replaces each `switch` with a binary search made of branches.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::{ConstantRange, LazyRanges, Query};
use wavepass_ir::{
    ApInt, Arrange, BinOp, Block, Function, Inst, IntPredicate, Module, Op, Position, Type, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::{erase_dead_blocks, redirect_one_entry, remove_predecessor};

pub const PASS: PassEntry = PassEntry::function("lower-switch", "LowerSwitchPass", run)
    .describe("Replaces each switch with a binary search of branches");

/// Consecutive case values with one target. Values compare as signed.
#[derive(Clone)]
struct Cluster {
    low: ApInt,
    high: ApInt,
    target: Block,
    count: usize,
    /// Whether the values between this cluster and the next can occur.
    gap_is_live: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let switches: Vec<Block> =
        m.blocks(function).filter(|&block| m[m.terminator(block)].op == Op::Switch).collect();
    if switches.is_empty() {
        return Ok(Preserved::all());
    }
    let mut ranges = cx.analyses.take::<LazyRanges>(m, function);
    let (mut dead, mut is_dead) = (Vec::new(), FxHashSet::default());
    for block in switches {
        let orphan = if is_cut_off(m, block) {
            Some(block)
        } else {
            lower(m, m.terminator(block), &mut ranges)
        };
        dead.extend(orphan.filter(|&block| is_dead.insert(block)));
    }
    dead.into_iter().for_each(|block| erase_dead_blocks(m, &[block]));
    Ok(Preserved::none())
}

fn is_cut_off(m: &Module, block: Block) -> bool {
    m.single_predecessor(block) == Some(block)
        || !m.is_entry_block(block) && m.predecessors(block).next().is_none()
}

/// Returns the default block if nothing leads to it any more.
fn lower(m: &mut Module, switch: Inst, ranges: &mut LazyRanges) -> Option<Block> {
    let (block, old_default) = (m.block_of(switch), m.successor(switch, 0));
    let mut clusters = clusters(m, switch);
    if clusters.is_empty() {
        replace_with_jump(m, switch, old_default);
        remove_entries(m, old_default, block, 1, usize::MAX);
        return None;
    }
    let (low, high) = bounds(m, switch, &clusters, ranges);
    let case_count: usize = clusters.iter().map(|cluster| cluster.count).sum();
    let mut default = old_default;
    if starts_unreachable(m, default) || high.sub(&low).to_u64() == Some(case_count as u64 - 1) {
        (case_count..m.successor_count(switch))
            .for_each(|_| remove_predecessor(m, old_default, block));
        default = promote_to_default(&mut clusters);
        if clusters.is_empty() {
            replace_with_jump(m, switch, default);
            (1..case_count).for_each(|_| remove_predecessor(m, default, block));
            return None;
        }
    }
    let root = Tree { value: m.operand(switch, 0), m, block, default }
        .build(&clusters, &low, &high, block);
    if root != default {
        remove_entries(m, default, block, 0, usize::MAX);
    }
    replace_with_jump(m, switch, root);
    m.predecessors(old_default).next().is_none().then_some(old_default)
}

fn replace_with_jump(m: &mut Module, switch: Inst, target: Block) {
    m.build_raw(switch).jump(target);
    m.erase_inst(switch);
}

fn starts_unreachable(m: &Module, block: Block) -> bool {
    m.first_non_phi(block).is_some_and(|first| m[first].op == Op::Unreachable)
}

/// In order, without the cases that go to the default.
fn clusters(m: &Module, switch: Inst) -> Vec<Cluster> {
    let default = m.successor(switch, 0);
    let cases = m.cases(switch).filter(|case| case.1 != default);
    let mut cases: Vec<(&ApInt, Block)> =
        cases.filter_map(|(value, target)| Some((m.as_int(value)?, target))).collect();
    cases.arrange_by(|a, b| a.0.cmp_signed(b.0));
    let runs = cases.chunk_by(|a, b| a.1 == b.1 && a.0.add_i64(1) == *b.0);
    let cluster = |run: &[(&ApInt, Block)]| Cluster {
        low: run[0].0.clone(),
        high: run[run.len() - 1].0.clone(),
        target: run[0].1,
        count: run.len(),
        gap_is_live: true,
    };
    runs.map(cluster).collect()
}

/// The least and the greatest value that the switch can meet, widened to take in every case.
fn bounds(
    m: &Module,
    switch: Inst,
    clusters: &[Cluster],
    ranges: &mut LazyRanges,
) -> (ApInt, ApInt) {
    let (low, high) = (clusters[0].low.clone(), clusters[clusters.len() - 1].high.clone());
    if starts_unreachable(m, m.successor(switch, 0)) {
        return (low, high);
    }
    let value = m.operand(switch, 0);
    let lazy = ranges.range_at(m, value, switch);
    let known = Query { conditions: Some(&ranges.assumptions()), ..Query::default() }
        .at(switch)
        .facts(m)
        .known_bits(value);
    let range = ConstantRange::from_known_bits(&known, false).intersect(&lazy);
    (range.smin().smin(&low), range.smax().smax(&high))
}

/// Where only the cases can occur, the target with most of them needs no test. Takes out its clusters.
fn promote_to_default(clusters: &mut Vec<Cluster>) -> Block {
    let mut counts: FxHashMap<Block, usize> = FxHashMap::default();
    let (mut most, mut popular) = (0, clusters[0].target);
    for cluster in clusters.iter() {
        let count = counts.entry(cluster.target).or_default();
        *count += cluster.count;
        if *count > most {
            (most, popular) = (*count, cluster.target);
        }
    }
    for next in 1..clusters.len() {
        clusters[next - 1].gap_is_live = clusters[next].target == popular;
    }
    clusters.retain(|cluster| cluster.target != popular);
    popular
}

/// In each phi of `block`, removes up to `count` entries for `from` after the first `kept`.
fn remove_entries(m: &mut Module, block: Block, from: Block, kept: usize, count: usize) {
    for phi in m.phis(block).collect::<Vec<_>>() {
        let indices = m.incoming_blocks(phi).enumerate().filter(|entry| entry.1 == from);
        for (index, _) in indices.skip(kept).take(count).collect::<Vec<_>>().into_iter().rev() {
            m.remove_incoming(phi, index);
        }
        if m.operands(phi).is_empty() {
            m.erase_inst(phi);
        }
    }
}

struct Tree<'m> {
    m: &'m mut Module,
    /// The block that the switch ends. Each new block goes right after it.
    block: Block,
    value: Value,
    default: Block,
}

impl Tree<'_> {
    /// The block that `parent` should go to, to search `clusters` for a value from `low` to `high`.
    fn build(&mut self, clusters: &[Cluster], low: &ApInt, high: &ApInt, parent: Block) -> Block {
        match clusters {
            [only] if only.low == *low && only.high == *high => {
                remove_entries(self.m, only.target, self.block, 1, only.count - 1);
                redirect_one_entry(self.m, only.target, self.block, parent);
                only.target
            }
            [only] => self.leaf(only, low, high),
            _ => {
                let (left, right) = clusters.split_at(clusters.len() / 2);
                let (last, pivot) = (&left[left.len() - 1], &right[0].low);
                let left_high =
                    if last.gap_is_live { pivot.add_i64(-1) } else { last.high.clone() };
                let (node, test) =
                    (self.m.new_block(), self.compare(IntPredicate::Slt, self.value, pivot));
                let below = self.build(left, low, &left_high, node);
                let above = self.build(right, pivot, high, node);
                self.place(node, "NodeBlock");
                self.end_with(node, test, "Pivot", below, above);
                node
            }
        }
    }

    fn leaf(&mut self, cluster: &Cluster, low: &ApInt, high: &ApInt) -> Block {
        let (leaf, value) = (self.m.new_block(), self.value);
        self.place(leaf, "LeafBlock");
        let test = if cluster.count == 1 {
            self.compare(IntPredicate::Eq, value, &cluster.low)
        } else if cluster.low == *low {
            self.compare(IntPredicate::Sle, value, &cluster.high)
        } else if cluster.high == *high {
            self.compare(IntPredicate::Sge, value, &cluster.low)
        } else if cluster.low.is_zero() {
            self.compare(IntPredicate::Ule, value, &cluster.high)
        } else {
            let (offset, name) =
                (self.m.const_ap_int(cluster.low.neg()), self.m.suffixed(value, ".off"));
            let shifted =
                self.m.build_raw(Position::End(leaf)).binary(BinOp::Add, value, offset, name);
            self.compare(IntPredicate::Ule, shifted, &cluster.high.sub(&cluster.low))
        };
        self.end_with(leaf, test, "SwitchLeaf", cluster.target, self.default);

        let m = &mut *self.m;
        for phi in m.phis(self.default).collect::<Vec<_>>() {
            m.incoming_value(phi, self.block)
                .into_iter()
                .for_each(|value| m.add_incoming(phi, value, leaf));
        }
        (1..cluster.count).for_each(|_| remove_entries(m, cluster.target, self.block, 0, 1));
        redirect_one_entry(m, cluster.target, self.block, leaf);
        leaf
    }

    /// A comparison that is in no block yet.
    fn compare(&mut self, predicate: IntPredicate, value: Value, bound: &ApInt) -> Inst {
        let bound = self.m.const_ap_int(bound.clone());
        self.m.new_inst(Op::ICmp(predicate), Type::I1, &[value, bound])
    }

    fn place(&mut self, new: Block, name: &str) {
        let m = &mut *self.m;
        m.insert_block(
            new,
            m.function_of(self.block).expect("the switch is in a function"),
            m.next_block(self.block),
        );
        m.set_name(new, name);
        m.set_block_origin(new, m.origin(m.terminator(self.block)));
    }

    fn end_with(&mut self, block: Block, test: Inst, name: &str, yes: Block, no: Block) {
        let mut builder = self.m.build_raw(Position::End(block));
        builder.insert(test, name);
        builder.branch(test.into(), yes, no);
    }
}
