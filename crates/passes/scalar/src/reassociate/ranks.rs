//! What decides the order of terms: how late each is known, and which pairs recur.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_analysis::tracking::{always_continues, is_safe_to_speculate};
use wavepass_ir::{Arrange, BinOp, Block, Flags, Function, Inst, Module, Op, Value};

use super::{as_complement, as_negation, sole_user};

/// Pairs are looked for only in trees with at most this many terms.
pub(super) const MAX_PAIRED: usize = 10;

/// Constants rank lowest, then arguments, then the values of each block in reverse postorder.
pub(super) struct Ranks {
    of_value: FxHashMap<Value, u32>,
    /// By block number. No instruction that could be moved ranks much above its block.
    of_block: Vec<u32>,
}

impl Ranks {
    pub fn new(m: &Module, function: Function, order: &[Block]) -> Ranks {
        let mut of_value: FxHashMap<Value, u32> =
            m.args(function).map(Value::from).zip(3..).collect();
        let mut of_block = vec![0; m.block_number_limit(function)];
        for (&block, number) in order.iter().zip(of_value.len() as u32 + 3..) {
            let mut rank = number << 16;
            of_block[m.block_number(block)] = rank;
            for inst in m.insts(block).filter(|&inst| is_pinned(m, inst)) {
                rank = rank.wrapping_add(1);
                of_value.insert(inst.into(), rank);
            }
        }
        Ranks { of_value, of_block }
    }

    pub fn has(&self, inst: Inst) -> bool {
        self.of_value.contains_key(&inst.into())
    }

    /// An instruction ranks one above its operands, and keeps the rank that it is first given.
    pub fn of(&mut self, m: &Module, value: Value) -> u32 {
        // Each instruction on the way down, with the index of its next operand and its rank so far.
        let mut path: SmallVec<[(Inst, usize, u32); 8]> = SmallVec::new();
        let mut found = self.known_or_enter(value, &mut path);
        while let Some((inst, index, rank)) = path.pop() {
            let (rank, limit) = (rank.max(found), self.of_block[m.block_number(m.block_of(inst))]);
            if let Some(&operand) = m.operands(inst).get(index).filter(|_| rank != limit) {
                path.push((inst, index + 1, rank));
                found = self.known_or_enter(operand, &mut path);
            } else {
                // `x`, `-x` and `~x` must sort together.
                let is_free =
                    as_negation(m, inst.into()).or(as_complement(m, inst.into())).is_some();
                found = rank.wrapping_add((!is_free).into());
                self.of_value.insert(inst.into(), found);
            }
        }
        found
    }

    fn known_or_enter(
        &mut self,
        value: Value,
        path: &mut SmallVec<[(Inst, usize, u32); 8]>,
    ) -> u32 {
        match (self.of_value.get(&value), value.as_inst()) {
            (Some(&rank), _) => return rank,
            (None, Some(inst)) => {
                self.of_value.insert(value, 0);
                path.push((inst, 0, 0));
            }
            (None, None) => {}
        }
        0
    }
}

fn is_pinned(m: &Module, inst: Inst) -> bool {
    m.may_access_memory(inst) || !is_safe_to_speculate(m, inst) || !always_continues(m, inst)
}

/// In how many trees of the input each two terms occur together.
pub(super) struct Pairs(FxHashMap<(BinOp, Value, Value), u32>);

impl Pairs {
    pub fn new(m: &Module, order: &[Block]) -> Pairs {
        let (mut counts, mut pairs) = (FxHashMap::default(), Vec::new());
        for root in order.iter().flat_map(|&block| m.insts(block)) {
            let Op::Binary(op) = m[root].op else { continue };
            let is_associative = match op {
                BinOp::FAdd => m[root].flags.contains(Flags::REASSOC | Flags::NSZ),
                BinOp::FMul => m[root].flags.contains(Flags::REASSOC),
                _ => op.is_associative(),
            };
            if !is_associative || sole_user(m, root).is_some_and(|user| m[user].op == m[root].op) {
                continue;
            }
            let terms = few_terms(m, root).unwrap_or_default();
            for (index, &a) in terms.iter().enumerate() {
                pairs.extend(terms[..index].iter().map(|&b| (a.min(b), a.max(b))));
            }
            if pairs.len() > 1 {
                pairs.arrange();
                pairs.dedup();
            }
            pairs.drain(..).for_each(|(a, b)| *counts.entry((op, a, b)).or_default() += 1);
        }
        Pairs(counts)
    }

    pub fn count(&self, op: BinOp, a: Value, b: Value) -> u32 {
        self.0.get(&(op, a.min(b), a.max(b))).copied().unwrap_or(0)
    }
}

fn few_terms(m: &Module, root: Inst) -> Option<SmallVec<[Value; 8]>> {
    let mut terms = SmallVec::<[Value; 8]>::new();
    let mut pending = SmallVec::<[Value; 8]>::from_slice(m.operands(root));
    while let Some(value) = pending.pop() {
        match value.as_inst().filter(|&it| m[it].op == m[root].op && m.has_one_use(it)) {
            Some(node) => pending.extend_from_slice(m.operands(node)),
            None if terms.len() == MAX_PAIRED => return None,
            None => terms.push(value),
        }
    }
    Some(terms)
}
