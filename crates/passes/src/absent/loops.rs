//! The absent passes that look at innermost loops.
//!
//! Two of them put every loop into shape before they look, and LLVM's output shows that even where
//! they then find nothing to do. So that much is done here too.

use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::tracking::underlying_object;
use wavepass_analysis::{Conditions, Cycle, Loops};
use wavepass_ir::{DomTree, Function, Inst, Module, Op, Visit};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::Subtarget;
use wavepass_transform::CfgEditor;
use wavepass_transform::loops::{Closer, Simplifier};

use super::pass_over;
use super::vectors::packs;

pub const VECTORIZE: PassEntry = PassEntry::function_with(
    "loop-vectorize",
    "LoopVectorizePass",
    &["[no-]interleave-forced-only", "[no-]vectorize-forced-only"],
    |parameters| {
        let needs_pragma = parameters.flag("vectorize-forced-only", false);
        Ok(Box::new(move |cx, function| vectorize(cx, function, needs_pragma)))
    },
)
// LLVM ends this list with a semicolon.
.defaults("no-interleave-forced-only;no-vectorize-forced-only;;")
.absent();

pub const FORWARD_STORES: PassEntry =
    PassEntry::function("loop-load-elim", "LoopLoadEliminationPass", forward_stores).absent();

pub const DISTRIBUTE: PassEntry =
    PassEntry::function("loop-distribute", "LoopDistributePass", |cx, function| {
        look_for_pragmas(cx, function, &["distribute.enable"])
    })
    .absent();

/// LLVM warns of each pragma that no pass has acted on.
pub const WARN: PassEntry =
    PassEntry::function("transform-warning", "WarnMissedTransformationsPass", |cx, function| {
        let unrolling = ["unroll.enable", "unroll.full", "unroll.count", "unroll_and_jam.enable"];
        look_for_pragmas(cx, function, &unrolling)
    })
    .absent();

fn look_for_pragmas(cx: &mut Context, function: Function, pragmas: &[&str]) -> PassResult {
    let (loops, m) = (cx.analysis::<Loops>(function), &*cx.module);
    let has_one = |cycle| {
        loops.metadata(m, cycle).is_some()
            && pragmas.iter().any(|it| loops.has_hint(m, cycle, &format!("llvm.loop.{it}")))
    };
    pass_over(cx, all_of(&loops).into_iter().any(has_one))
}

/// Each loop comes before those in it.
fn all_of(loops: &Loops) -> Vec<Cycle> {
    loops.walk(loops.tops().iter().copied()).filter_map(Visit::entered).collect()
}

fn innermost(loops: &Loops) -> Vec<Cycle> {
    let mut all = all_of(loops);
    all.retain(|&it| loops.children(it).is_empty());
    all
}

fn code_of(m: &Module, loops: &Loops, cycle: Cycle) -> Vec<Inst> {
    loops.blocks(cycle).iter().flat_map(|&it| m.insts(it)).collect()
}

/// Returns whether that changed anything.
fn simplify_loops(cx: &mut Context, function: Function) -> bool {
    if cx.analysis::<Loops>(function).tops().is_empty() {
        return false;
    }
    let evolutions = cx.evolutions(function);
    let mut cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses);
    let (conditions, mut changed) = (&Conditions::assumed_in(cx.module, function), false);
    for top in cfg.loops().tops().to_vec() {
        let (m, cfg, evolutions) = (&mut *cx.module, &mut cfg, Some(&*evolutions));
        changed |= Simplifier { m, cfg, conditions, evolutions }.simplify_nest(top);
    }
    _ = cfg.finish(function, &mut cx.analyses);
    changed
}

fn vectorize(cx: &mut Context, function: Function, needs_pragma: bool) -> PassResult {
    let has_new_blocks = simplify_loops(cx, function);
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let mut candidates = innermost(&loops);
    candidates.retain(|&it| loops.holds_only_loops(cx.module, it));
    if candidates.is_empty() && !has_new_blocks {
        return Ok(Preserved::all());
    }
    let mut closer = Closer::new(cx.module, &dominators, &loops);
    candidates.iter().rev().for_each(|&it| closer.close_nest(it));
    let has_new_phis = closer.finish(cx.analyses.cached::<Evolutions>(function).as_deref());

    let (m, target) = (&*cx.module, Subtarget::of(cx.module, function));
    let could_widen = |&cycle: &Cycle| {
        let number = |name| loops.hinted_number(m, cycle, name);
        let is_asked_for = loops.has_hint(m, cycle, "llvm.loop.vectorize.enable")
            || number("llvm.loop.vectorize.width").max(number("llvm.loop.interleave.count"))
                > Some(1);
        !loops.has_hint(m, cycle, "llvm.loop.isvectorized")
            && (is_asked_for || !needs_pragma && is_narrow(m, target, &code_of(m, &loops, cycle)))
    };
    _ = pass_over(cx, candidates.iter().any(could_widen))?;
    let kept = if has_new_blocks { Preserved::none() } else { Preserved::cfg() };
    let kept = kept.and::<DomTree>().and::<Loops>().and::<Evolutions>();
    Ok(kept.if_changed(has_new_blocks || has_new_phis))
}

/// Whether a loop is of scalars, and a register holds two of all that it loads and stores.
fn is_narrow(m: &Module, target: Subtarget, code: &[Inst]) -> bool {
    code.iter().all(|&inst| match m[inst].op {
        Op::Load(_) | Op::Store(_) => m.accessed_type(inst).is_some_and(|it| {
            packs(m, target, it) || target == Subtarget::Other && !m.is_vector(it)
        }),
        Op::Call(_) if m.called_intrinsic(inst).is_none() => {
            target.has_c_library() && !m.may_write_memory(inst)
        }
        _ => !m.is_vector(m.ty(inst)),
    })
}

fn forward_stores(cx: &mut Context, function: Function) -> PassResult {
    let changed = simplify_loops(cx, function);
    let (loops, m) = (cx.analysis::<Loops>(function), &*cx.module);
    let could_apply = innermost(&loops).into_iter().any(|it| reads_what_it_wrote(m, &loops, it));
    _ = pass_over(cx, could_apply)?;
    Ok(Preserved::none().and::<DomTree>().and::<Loops>().if_changed(changed))
}

/// Whether each trip may load, in the header, what the trip before it stored.
fn reads_what_it_wrote(m: &Module, loops: &Loops, cycle: Cycle) -> bool {
    let moving = |inst| {
        let pointer = m.accessed_pointer(inst).filter(|&it| !loops.is_invariant(m, cycle, it))?;
        Some((underlying_object(m, pointer), pointer))
    };
    let stores =
        code_of(m, loops, cycle).into_iter().filter(|&it| matches!(m[it].op, Op::Store(_)));
    let mut written = rustc_hash::FxHashMap::default();
    for (object, pointer) in stores.filter_map(moving) {
        // `None` stands for several pointers.
        let known = written.entry(object).or_insert(Some(pointer));
        *known = known.filter(|&it| it == pointer);
    }
    let loads = m.insts(loops.header(cycle)).filter(|&it| matches!(m[it].op, Op::Load(_)));
    loads
        .filter_map(moving)
        .any(|(object, at)| written.get(&object).is_some_and(|&it| it != Some(at)))
}
