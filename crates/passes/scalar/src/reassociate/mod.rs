//! `reassociate`: reorders sums, products and bitwise chains, so that constants fold and the parts
//! that are known earliest are combined first.

mod bitwise;
mod negation;
mod products;
mod ranks;
mod shapes;
mod sums;
mod terms;
mod tree;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_ir::{BinOp, Block, Flags, Function, Inst, Module, Op, Value, Values};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_transform::{erase_with_salvage, is_trivially_dead};

use self::ranks::{Pairs, Ranks};

pub const PASS: PassEntry = PassEntry::function("reassociate", "ReassociatePass", run)
    .describe("Reorders sums and products so that constants and invariant parts come together")
    .switches(&[&LOCAL_PAIRS]);

const LOCAL_PAIRS: Switch = Switch::flag(
    "reassociate-use-cse-local",
    "Brings a common pair together only among the terms of one block",
);

/// Instructions in order, each once. Erased ones are skipped.
#[derive(Default, Clone)]
struct Queue {
    order: VecDeque<Inst>,
    members: FxHashSet<Inst>,
}

impl Queue {
    fn add(&mut self, value: impl Into<Value>) {
        self.order.extend(value.into().as_inst().filter(|&inst| self.members.insert(inst)));
    }

    fn take(&mut self, m: &Module, end: fn(&mut VecDeque<Inst>) -> Option<Inst>) -> Option<Inst> {
        let taken = std::iter::from_fn(|| end(&mut self.order));
        taken.inspect(|inst| _ = self.members.remove(inst)).find(|&inst| !m.is_erased(inst))
    }
}

struct Regrouper<'a> {
    m: &'a mut Module,
    ranks: Ranks,
    pairs: Pairs,
    pairs_are_local: bool,
    /// To be looked at again when the block is done. Nothing is erased before then.
    redo: Queue,
    changed: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let order = m.reverse_postorder(function);
    let (ranks, pairs) = (Ranks::new(m, function, &order), Pairs::new(m, &order));
    let pairs_are_local = cx.options.flag_or(&LOCAL_PAIRS, true);
    let mut pass =
        Regrouper { m, ranks, pairs, pairs_are_local, redo: Queue::default(), changed: false };
    order.into_iter().for_each(|block| pass.block(block));
    Ok(Preserved::cfg().if_changed(pass.changed))
}

/// Whether the flags of `inst` let it be regrouped.
fn is_loose(m: &Module, inst: Inst) -> bool {
    !m.is_float_like(m.ty(inst)) || m[inst].flags.contains(Flags::REASSOC | Flags::NSZ)
}

/// `value`, if it is an `op` that only its one user sees, and so can be taken apart.
fn as_node(m: &Module, value: Value, op: BinOp) -> Option<Inst> {
    value.as_inst().filter(|&it| m[it].op == Op::Binary(op) && m.has_one_use(it) && is_loose(m, it))
}

/// The integer operation `op`, or its twin if `value` is a float.
fn for_type(m: &Module, op: BinOp, value: Value) -> BinOp {
    match op {
        _ if !m.is_float_like(m.ty(value)) => op,
        BinOp::Add => BinOp::FAdd,
        BinOp::Sub => BinOp::FSub,
        BinOp::Mul => BinOp::FMul,
        _ => op,
    }
}

/// As [`as_node`], for integers and floats alike.
fn as_arithmetic(m: &Module, value: Value, op: BinOp) -> Option<Inst> {
    as_node(m, value, for_type(m, op, value))
}

fn sole_user(m: &Module, inst: Inst) -> Option<Inst> {
    m.user(m.sole_use(inst)?).as_inst()
}

fn as_negation(m: &Module, value: Value) -> Option<Value> {
    find!(m, value, neg(x) => x).or_else(|| m.as_fneg(value))
}

fn as_complement(m: &Module, value: Value) -> Option<Value> {
    find!(m, value, not(x) => x)
}

impl Regrouper<'_> {
    fn block(&mut self, block: Block) {
        let mut next = self.m.first_inst(block);
        while let Some(inst) = next {
            if is_trivially_dead(self.m, inst) {
                next = self.m.next_inst(inst);
                self.erase(inst);
            } else {
                self.visit(inst);
                next = self.m.next_inst(inst);
            }
        }
        // Dead users go first, since they would make their operands look shared.
        let mut doubtful = self.redo.clone();
        while let Some(inst) = doubtful.take(self.m, VecDeque::pop_back) {
            if is_trivially_dead(self.m, inst) {
                let operands = Values::from_slice(self.m.operands(inst));
                erase_with_salvage(self.m, inst);
                let unused =
                    operands.into_iter().filter(|&it| it.is_local() && self.m.is_unused(it));
                unused.for_each(|operand| doubtful.add(operand));
                self.changed = true;
            }
        }
        while let Some(inst) = self.redo.take(self.m, VecDeque::pop_front) {
            if is_trivially_dead(self.m, inst) { self.erase(inst) } else { self.visit(inst) }
        }
    }

    /// An operand with one user fewer may now join a tree, so the root of that is queued.
    fn erase(&mut self, inst: Inst) {
        let operands = Values::from_slice(self.m.operands(inst));
        erase_with_salvage(self.m, inst);
        let (m, mut seen) = (&*self.m, FxHashSet::default());
        for mut root in operands.into_iter().filter_map(Value::as_inst) {
            while let Some(user) =
                sole_user(m, root).filter(|&it| is_same_kind(m[it].op, m[root].op))
                && seen.insert(root)
            {
                root = user;
            }
            // What has no rank may be unreachable, where an instruction can use itself.
            if self.ranks.has(root) {
                self.redo.add(root);
            }
        }
        self.changed = true;
    }

    fn visit(&mut self, inst: Inst) {
        if !matches!(self.m[inst].op, Op::Binary(_) | Op::FNeg) {
            return;
        }
        let inst = self.shift_to_product(inst).unwrap_or(inst);
        self.order_operands(inst);
        let inst = self.make_constants_positive(inst);
        // Booleans keep the order of the source, in which the likelier test may come first.
        if !is_loose(self.m, inst) || self.m.is_bool_like(self.m.ty(inst)) {
            return;
        }
        let inst = self.or_to_sum(inst).unwrap_or(inst);
        let inst = self.remove_subtraction(inst).unwrap_or(inst);
        let (m, Op::Binary(op)) = (&*self.m, self.m[inst].op) else { return };
        match sole_user(m, inst).map(|user| (user, m[user].op)) {
            _ if !op.is_commutative() => {}
            Some((user, kind)) if kind == m[inst].op => {
                if user != inst && m.block_of(user) == m.block_of(inst) {
                    self.redo.add(user);
                }
            }
            // The difference is about to become a sum, with this in its tree.
            Some((_, Op::Binary(BinOp::Sub))) if op == BinOp::Add => {}
            Some((_, Op::Binary(BinOp::FSub))) if op == BinOp::FAdd => {}
            _ => self.regroup(inst, op),
        }
    }

    /// `left op right` before `at`, with its location and its fast-math flags.
    fn emit(&mut self, op: BinOp, (left, right): (Value, Value), at: Inst, name: &str) -> Inst {
        let (op, ty, flags) = (for_type(self.m, op, left), self.m.ty(left), self.m[at].flags);
        let inst = self.m.build_at(at).inst(Op::Binary(op), ty, &[left, right], name);
        self.m[inst].flags = flags.fast_math();
        inst
    }

    /// `new` takes the name and the users of `old`.
    fn supersede(&mut self, old: Inst, new: Inst) {
        self.m.take_name(new, old);
        self.m.replace_all_uses(old, new);
        self.changed = true;
    }
}

/// Whether two operations have one opcode.
fn is_same_kind(a: Op, b: Op) -> bool {
    match a {
        Op::Binary(_) | Op::Cast(_) => a == b,
        _ => std::mem::discriminant(&a) == std::mem::discriminant(&b),
    }
}
