//! `mldst-motion`: makes one store of two to the same address, in the two arms of an `if`.

use wavepass_analysis::alias::{Location, Oracle, Overlap};
use wavepass_ir::{Block, CastOp, DomTree, Function, Inst, Module, Op, Type, Value};
use wavepass_pipeline::{Context, FunctionPass, Parameters, PassEntry, PassResult, Preserved};
use wavepass_transform::{
    CfgEditor, are_identical, combine_metadata, merge_assignment_ids, merge_locations,
};

pub const PASS: PassEntry = PassEntry::function_with(
    "mldst-motion",
    "MergedLoadStoreMotionPass",
    &["[no-]split-footer-bb"],
    build,
)
.describe("Merges stores to one address in both arms of a branch into one after it")
.defaults("no-split-footer-bb");

/// How many pairs of a store and an instruction are looked at in one diamond.
const MAX_PAIRS: usize = 250;

struct Merger<'a> {
    m: &'a mut Module,
    dominators: &'a DomTree,
    oracle: Oracle,
    may_split: bool,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let may_split = parameters.flag("split-footer-bb", false);
    Ok(Box::new(move |cx, function| run(cx, function, may_split)))
}

fn run(cx: &mut Context, function: Function, may_split: bool) -> PassResult {
    let dominators = &cx.analysis::<DomTree>(function);
    let (version, oracle) =
        (cx.module[function].version(), Oracle::new(&cx.aliases, cx.module, function));
    let mut merger = Merger { m: cx.module, dominators, oracle, may_split };
    for block in merger.m.blocks(function).collect::<Vec<_>>() {
        merger.merge_below(block);
    }
    let preserved = if may_split { Preserved::none() } else { Preserved::cfg() };
    Ok(preserved.if_changed(cx.module[function].version() != version))
}

impl Merger<'_> {
    fn merge_below(&mut self, head: Block) -> Option<()> {
        let m = &*self.m;
        let (_, left, right) = m.as_conditional_branch(m.terminator(head))?;
        let end_of = |arm| m.single_predecessor(arm).and(m.single_successor(arm));
        let mut tail = end_of(left).filter(|&it| end_of(right) == Some(it))?;
        let mut needs_split = m.predecessors(tail).nth(2).is_some();
        (self.may_split || !needs_split).then_some(())?;
        let (size, mut pairs, mut next) =
            (m.insts(right).take(MAX_PAIRS).count(), 0, m.last_inst(left));
        while let Some(store) = next {
            next = self.m.prev_inst(store);
            if !matches!(self.m[store].op, Op::Store(access) if access.is_simple()) {
                continue;
            }
            pairs = Some(pairs + size).filter(|&it| it < MAX_PAIRS)?;
            let Some(twin) = self.twin_in(right, store) else { continue };
            have_one_address(self.m, store, twin).then_some(())?;
            if std::mem::take(&mut needs_split) {
                tail = CfgEditor::default().split_predecessors(
                    self.m,
                    tail,
                    &[left, right],
                    ".sink.split",
                )?;
            }
            sink(self.m, [store, twin], tail);
            next = self.m.last_inst(left);
        }
        Some(())
    }

    /// A store in `block` like `store`, if both can move to the ends of their blocks.
    fn twin_in(&mut self, block: Block, store: Inst) -> Option<Inst> {
        let m = &*self.m;
        let (mut aliasing, own) = (self.oracle.ask(m, self.dominators), Location::of(m, store)?);
        let stored = |it: Inst| m.ty(m.operand(it, 0));
        m.insts(block).rev().filter(|&it| m[it].op == m[store].op).find(|&twin| {
            let Some(other) = Location::of(m, twin) else { return false };
            aliasing.overlap(own, other) == Overlap::Same
                && cast_between(m, stored(store), stored(twin)).is_some()
                && [(twin, other), (store, own)].into_iter().all(|(start, location)| {
                    let mut later =
                        std::iter::successors(m.next_inst(start), |&it| m.next_inst(it));
                    later.all(|it| !m.may_throw(it) && aliasing.effect_on(it, location).is_empty())
                })
        })
    }
}

/// The cast that keeps every bit, if there is one.
fn cast_between(m: &Module, from: Type, to: Type) -> Option<CastOp> {
    let is_address = |pointer, number| {
        let space = m.address_space(pointer).filter(|&it| !m.data_layout.is_non_integral(it));
        space.is_some() && m.int_ptr_type(pointer) == number
    };
    match () {
        _ if from == to || m.is_valid_cast(CastOp::BitCast, from, to) => Some(CastOp::BitCast),
        _ if is_address(from, to) => Some(CastOp::PtrToInt),
        _ => is_address(to, from).then_some(CastOp::IntToPtr),
    }
}

/// Whether the stores share their pointer, or each has its own copy of one `getelementptr`.
fn have_one_address(m: &Module, a: Inst, b: Inst) -> bool {
    let own_gep = |store: Inst| {
        let gep = m.operand(store, 1).as_inst().filter(|&it| matches!(m[it].op, Op::Gep(_)))?;
        (m.has_one_use(gep) && m.block_of(gep) == m.block_of(store)).then_some(gep)
    };
    m.operand(a, 1) == m.operand(b, 1)
        || own_gep(a).zip(own_gep(b)).is_some_and(|(a, b)| are_identical(m, a, b))
}

fn sink(m: &mut Module, stores @ [first, second]: [Inst; 2], tail: Block) {
    let (pointers, other) = (stores.map(|it| m.operand(it, 1)), m.operand(second, 0));
    combine_metadata(m, first, second, true);
    m[first].loc = merge_locations(m, m[first].loc, m[second].loc);
    merge_assignment_ids(m, first, &stores);
    let (own, ty) = (m.operand(first, 0), m.ty(other));
    let op = cast_between(m, m.ty(own), ty).unwrap_or(CastOp::BitCast);
    let own = m.build_at(first).cast(op, own, ty, "");
    m.set_operand(first, 0, own);
    let merged = m.clone_inst(first);
    m.insert_inst(merged, m.first_insertion_point(tail));
    if own != other {
        let (start, name) = (m.block_start(tail), m.suffixed(other, ".sink"));
        let phi = m.build_raw(start).phi(ty, 2, name);
        m[phi].loc = merge_locations(m, m[first].loc, m[second].loc);
        m.add_incoming(phi, own, m.block_of(first));
        m.add_incoming(phi, other, m.block_of(second));
        m.set_operand(merged, 0, phi);
    }
    stores.into_iter().for_each(|store| m.erase_inst(store));
    if let [Some(a), Some(b)] = pointers.map(Value::as_inst)
        && a != b
    {
        let gep = m.clone_inst(a);
        m.insert_inst(gep, merged.into());
        m[gep].loc = merge_locations(m, m[a].loc, m[b].loc);
        m.set_operand(merged, 1, gep);
        for old in [a, b] {
            m.replace_all_uses(old, gep);
            m.erase_inst(old);
        }
    }
}
