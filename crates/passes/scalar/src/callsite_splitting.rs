//! `callsite-splitting`: copies a call into the two predecessors of its block, where each knows more
//! about the arguments.

use rustc_hash::FxHashSet;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{
    AttrKind, AttrPlace, Attribute, Block, DomTree, Function, Inst, IntPredicate, Module, Op,
    TailKind, Value,
};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::{
    CfgEditor, Copies, copy_inst, copy_records, erase_dead_blocks, is_trivially_dead,
};

pub const PASS: PassEntry = PassEntry::function("callsite-splitting", "CallSiteSplittingPass", run)
    .describe("Copies a call into two predecessors that know more about its arguments")
    .switches(&[&MAX_COST]);

const MAX_COST: Switch = Switch::count(
    "callsite-splitting-duplication-threshold",
    "What comes before the call in its block must cost less than this",
);

/// A predecessor, with what the branches on the way through it say.
struct Way {
    from: Block,
    tests: Vec<Test>,
}

/// An argument is, or is not, a constant.
struct Test {
    argument: Value,
    constant: Value,
    is_equal: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let costs = cx.costs(function, CostKind::CodeSize);
    let max_cost = cx.options.count(&MAX_COST).unwrap_or(5);
    let m = &mut *cx.module;
    let mut editor = CfgEditor::keeping_dominators(m, function, &mut cx.analyses);
    let (mut next, mut changed) = (Some(m.entry_block(function)), false);
    while let Some(block) = next {
        next = m.next_block(block);
        if !has_two_ways_in(m, block) {
            continue;
        }
        for call in m.insts(block).filter(|&inst| is_candidate(m, inst)).collect::<Vec<_>>() {
            if is_near_start(m, call, &costs, max_cost)
                && let Some(ways) = ways(m, call, editor.dominators())
            {
                copied_meeting(m, call).into_iter().for_each(|warning| cx.host.warn(warning));
                split(m, call, ways, &mut editor);
                changed = true;
            }
        }
    }
    _ = editor.finish(function, &mut cx.analyses);
    Ok(Preserved::none().and::<DomTree>().if_changed(changed))
}

fn has_two_ways_in(m: &Module, block: Block) -> bool {
    m.predecessors(block).take(3).count() == 2
        && m.unique_predecessor(block).is_none()
        && !m.is_eh_pad(block)
        && m.predecessors(block).all(|from| m[m.terminator(from)].op != Op::IndirectBr)
}

fn is_candidate(m: &Module, inst: Inst) -> bool {
    matches!(m[inst].op, Op::Call(_))
        && m.called_function(inst).is_some_and(|callee| m.has_body(callee))
        && !is_trivially_dead(m, inst)
        && !m.is_convergent(inst)
        && !m.call_has_attr(inst, AttrKind::NoDuplicate)
}

/// LLVM asks only whether the call itself is convergent, and copies what comes before it too.
fn copied_meeting(m: &Module, call: Inst) -> Option<Message> {
    let mut earlier = m.insts(m.block_of(call)).take_while(|&inst| inst != call);
    let meeting = earlier.find(|&inst| m.is_convergent(inst))?;
    let text = "callsite-splitting miscompiles this, as LLVM 22 does: it copies this convergent call \
        into both predecessors, so that lanes no longer meet at it";
    Some(Message::new(text).at(m[meeting].origin))
}

fn is_near_start(m: &Module, call: Inst, costs: &CostModel, max_cost: u32) -> bool {
    let mut total = 0u32;
    m.insts(m.block_of(call)).take_while(|&inst| inst != call).all(|inst| {
        total = total.saturating_add(costs.cost(m, inst));
        total < max_cost
    })
}

/// In the order in which they get their copies, if a copy gains anything.
fn ways(m: &Module, call: Inst, tree: &DomTree) -> Option<[Way; 2]> {
    let (block, mut sources) = (m.block_of(call), m.predecessors(m.block_of(call)));
    let mut ways = [sources.next()?, sources.next()?]
        .map(|from| Way { from, tests: tests_on_way(m, call, from, tree.idom(block)) });
    if ways.iter().any(|way| !way.tests.is_empty()) {
        ways.reverse();
        return Some(ways);
    }
    let is_two_constants = |phi: Inst| {
        matches!(*m.operands(phi), [a, b] if a != b && a.is_constant() && b.is_constant())
            && m.call_args(call).contains(&phi.into())
    };
    (m.first_non_phi(block) == Some(call) && m.phis(block).any(is_two_constants)).then_some(ways)
}

/// Nearest first, up to `top`, whose knowledge both ways share.
fn tests_on_way(m: &Module, call: Inst, from: Block, top: Option<Block>) -> Vec<Test> {
    let (mut to, mut seen) = (from, FxHashSet::default());
    let mut tests = Vec::from_iter(test_on_edge(m, call, from, m.block_of(call)));
    while let Some(from) = m.single_predecessor(to).filter(|&it| Some(to) != top && seen.insert(it))
    {
        tests.extend(test_on_edge(m, call, from, to));
        to = from;
    }
    tests
}

fn test_on_edge(m: &Module, call: Inst, from: Block, to: Block) -> Option<Test> {
    let (condition, yes, _) = m.as_conditional_branch(m.terminator(from))?;
    let (predicate, argument, constant) = m.as_icmp(condition)?;
    let is_open =
        |index: usize| !m.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::NonNull);
    let is_news = positions(m, call, argument).into_iter().any(is_open) && !argument.is_constant();
    let is_equal = (predicate == IntPredicate::Eq) == (yes == to);
    (predicate.is_equality() && constant.is_constant() && is_news).then_some(Test {
        argument,
        constant,
        is_equal,
    })
}

fn positions(m: &Module, call: Inst, argument: Value) -> Vec<usize> {
    (0..m.call_args(call).len()).filter(|&index| m.operand(call, index) == argument).collect()
}

fn apply(m: &mut Module, call: Inst, test: &Test) {
    for index in positions(m, call, test.argument) {
        let place = AttrPlace::Param(index);
        if test.is_equal {
            let is_non_null = |it: &Attribute| it.kind() == Some(AttrKind::NonNull);
            m.call_site_mut(call).attrs =
                m.without_attrs(m.call_site(call).attrs, place, is_non_null);
            m.set_operand(call, index, test.constant);
        } else if m.is_ptr(m.ty(test.constant)) && m.is_null(test.constant) {
            m.add_call_attr(call, place, AttrKind::NonNull);
        }
    }
}

fn split(m: &mut Module, call: Inst, ways: [Way; 2], editor: &mut CfgEditor) {
    let (block, is_last) = (m.block_of(call), m.call_site(call).tail == Some(TailKind::MustTail));
    // A `musttail` call takes its `ret` along.
    let last = if is_last { m.terminator(block) } else { call };
    let body = m.insts(block).filter(|&it| m[it].op != Op::Phi);
    let moved: Vec<Inst> = body.take_while(|&it| it != last).chain([last]).collect();
    let old_phis: Vec<Inst> = m.phis(block).collect();
    let sides = ways.map(|way| copy_to_edge(m, &moved, call, &way, editor));
    if is_last {
        let blocks = sides.map(|(side, _)| side);
        editor.rewire(m, &blocks, |m| {
            blocks.iter().for_each(|&side| m.erase_inst(m.terminator(side)))
        });
        return erase_dead_blocks(m, &[block]);
    }
    for &inst in moved.iter().rev() {
        if !m.is_unused(inst) {
            let (ty, start) = (m.ty(inst), m.block_start(block));
            let phi = m.build_raw(start).phi(ty, 2, if inst == call { "phi.call" } else { "" });
            (m[phi].loc, m[phi].origin) = (m[inst].loc, m[inst].origin);
            sides
                .iter()
                .for_each(|(side, copies)| m.add_incoming(phi, copies[&inst.into()], *side));
            m.replace_all_uses(inst, phi);
        }
        m.erase_records(inst);
        m.erase_inst(inst);
    }
    for phi in old_phis.into_iter().rev() {
        if m.is_unused(phi) {
            m.erase_inst(phi);
        }
    }
}

fn copy_to_edge(
    m: &mut Module,
    moved: &[Inst],
    call: Inst,
    way: &Way,
    editor: &mut CfgEditor,
) -> (Block, Copies) {
    let (block, name) = (m.block_of(call), m.suffixed(way.from, ".split"));
    let entries =
        m.phis(block).filter_map(|phi| Some((phi.into(), m.incoming_value(phi, way.from)?)));
    let mut copies: Copies = entries.collect();
    let side = (editor.split_critical_edge(m, way.from, block))
        .unwrap_or_else(|| editor.split_before(m, m.terminator(way.from), &name));
    m.set_name(side, name);
    let jump = m.terminator(side);
    for &inst in moved {
        copy_records(m, inst, jump.into(), &copies);
        let copy = copy_inst(m, inst, jump.into(), &copies);
        m.set_name(copy, m.suffixed(inst, ""));
        copies.insert(inst.into(), copy.into());
        if inst == call {
            way.tests.iter().for_each(|test| apply(m, copy, test));
            // What a phi brings stays as it is, whatever the tests say of it.
            for index in 0..m.call_args(call).len() {
                let phi = m.as_phi(m.operand(call, index)).filter(|&it| m.block_of(it) == block);
                phi.into_iter().for_each(|phi| m.set_operand(copy, index, copies[&phi.into()]));
            }
        }
    }
    (side, copies)
}
