//! `loop-rotate`: turns a loop that tests first into one that tests last, behind a copy of the test.

mod header;
mod latch;
mod weights;

use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::{Conditions, Cycle, ephemeral_values};
use wavepass_ir::{AttrKind, Block, EdgeChange, Function, Inst, MdKind, Module, Op, Value};
use wavepass_pipeline::{
    Context, Explanation, LoopPass, LoopVisit, Parameters, PassEntry, PassResult, Switch,
};
use wavepass_target::{CostKind, Subtarget};
use wavepass_transform::{
    CfgEditor, fold_single_entry_phis, remove_predecessor_keeping_phis, remove_redundant_records,
};

pub const PASS: PassEntry = PassEntry::on_loops_with(
    "loop-rotate",
    "LoopRotatePass",
    &["[no-]header-duplication", "[no-]prepare-for-lto"],
    build,
)
.describe("Moves the test of a loop from its start to its end")
.defaults("header-duplication;no-prepare-for-lto")
.subset("the C library, deoptimising exits, and new atom groups for debug locations")
.switches(&[&MAX_HEADER_SIZE, &BEFORE_LINKING]);

const MAX_HEADER_SIZE: Switch =
    Switch::count("rotation-max-header-size", "The largest header that loop-rotate copies (16)");
const BEFORE_LINKING: Switch = Switch::flag(
    "rotation-prepare-for-lto",
    "Stop loop-rotate from copying calls that may be inlined",
);

struct Rotator<'a> {
    m: &'a mut Module,
    function: Function,
    cycle: Cycle,
    cfg: CfgEditor,
    evolutions: Option<&'a Evolutions>,
}

/// A loop whose header tests whether to go on.
#[derive(Clone, Copy)]
struct Shape {
    preheader: Block,
    header: Block,
    /// Where the header goes on, which will be the header.
    body: Block,
    exit: Block,
}

fn build(parameters: &Parameters) -> Result<LoopPass, String> {
    let (may_grow, spares_calls) =
        (parameters.flag("header-duplication", true), parameters.flag("prepare-for-lto", false));
    Ok(Box::new(move |cx, visit| {
        run(cx, visit, may_grow, spares_calls || cx.options.flag(&BEFORE_LINKING))
    }))
}

fn run(cx: &mut Context, visit: &LoopVisit, may_grow: bool, spares_calls: bool) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    let evolutions = cx.analyses.cached::<Evolutions>(function);
    let mut cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses).and_lcssa();
    if visit.keeps_memory_ssa {
        cfg = cfg.and_cached_memory(function, &mut cx.analyses);
    }
    let (m, loops) = (&mut *cx.module, cfg.loops());
    let is_forced = loops.has_hint(m, cycle, "llvm.loop.vectorize.enable")
        && !loops.has_hint(m, cycle, "llvm.loop.isvectorized")
        && ["llvm.loop.vectorize.width", "llvm.loop.interleave.count"]
            .map(|it| loops.hinted_number(m, cycle, it))
            != [Some(1); 2];
    let may_grow = is_forced || may_grow && !m.function_has_attr(function, AttrKind::MinSize);
    let max_size = if may_grow { cx.options.count(&MAX_HEADER_SIZE).unwrap_or(16) } else { 0 };
    let metadata = loops.metadata(m, cycle);

    let mut rotator = Rotator { m, function, cycle, cfg, evolutions: evolutions.as_deref() };
    let mut changed = rotator.fold_latch().is_some();
    if let Some(shape) = rotator.shape(changed) {
        match rotator.obstacle(shape.header, max_size, spares_calls) {
            None => {
                rotator.rotate(shape);
                changed = true;
            }
            Some(answer) if cx.host.wants_explanations(function) => {
                cx.host.explain(answer, rotator.m)
            }
            Some(_) => {}
        }
    }
    let Rotator { m, cfg, .. } = rotator;
    for latch in
        cfg.loops().latches(m, cycle).filter(|_| changed && metadata.is_some()).collect::<Vec<_>>()
    {
        m.set_attachment(m.terminator(latch), MdKind::LOOP, metadata);
    }
    Ok(cfg.finish(function, &mut cx.analyses).if_changed(changed))
}

impl Rotator<'_> {
    fn is_inside(&self, block: Block) -> bool {
        self.cfg.loops().contains(self.cycle, block)
    }

    fn is_exiting(&self, block: Block) -> bool {
        self.m.successors(block).any(|it| !self.is_inside(it))
    }

    /// `None` if the loop cannot be rotated, or tests last already.
    fn shape(&self, has_new_latch: bool) -> Option<Shape> {
        let (m, loops) = (&*self.m, self.cfg.loops());
        let (header, latch) = (loops.header(self.cycle), loops.latch(m, self.cycle)?);
        let (_, yes, no) = m.as_conditional_branch(m.terminator(header))?;
        let (body, exit) = if self.is_inside(yes) { (yes, no) } else { (no, yes) };
        // Rotating again frees the loop of a phi that only the header's exit needs.
        let frees_phi =
            || m.phis(header).any(|phi| m.inst_users(phi).all(|it| m.block_of(it) == exit));
        let is_wanted = header != latch
            && !self.is_inside(exit)
            && (has_new_latch || !self.is_exiting(latch) || frees_phi())
            && loops.has_dedicated_exits(m, self.cycle);
        is_wanted.then_some(Shape {
            preheader: loops.preheader(m, self.cycle)?,
            header,
            body,
            exit,
        })
    }

    /// Why `header` may not be copied, if there is a reason.
    fn obstacle(&self, header: Block, max_size: u32, spares_calls: bool) -> Option<Explanation> {
        let (m, answer) = (&*self.m, Explanation::new(header, "Why this loop was not rotated"));
        let blocks = self.cfg.loops().blocks(self.cycle);
        let free = ephemeral_values(m, &mut blocks.iter().flat_map(|&it| m.insts(it)));
        let (costs, mut size) =
            (Subtarget::of(m, self.function).costs(self.function, CostKind::CodeSize), 0u32);
        for inst in m.insts(header).filter(|it| !free.contains(it)) {
            let is_inlinable = |callee: Function| {
                m[callee].intrinsic().is_none() && !m.call_has_attr(inst, AttrKind::NoInline)
            };
            let is_call = m[inst].op.call_site().is_some();
            let reason = match () {
                _ if m.is_convergent(inst) => {
                    "is convergent: a copy before the loop would be made by other lanes"
                }
                _ if is_call && m.call_has_attr(inst, AttrKind::NoDuplicate) => {
                    "must not be duplicated"
                }
                _ if m.is_token_like(m.ty(inst))
                    && m.inst_users(inst).any(|it| m.block_of(it) != header) =>
                {
                    "makes a token, which cannot go through a phi"
                }
                _ if spares_calls && m.called_function(inst).is_some_and(is_inlinable) => {
                    "may yet be inlined"
                }
                _ => {
                    size = size.saturating_add(costs.cost(m, inst));
                    continue;
                }
            };
            return Some(answer.point_at(inst, reason));
        }
        (size > max_size).then(|| {
            answer.say(format!("a copy of its header costs {size}, and {max_size} is the limit"))
        })
    }

    fn rotate(&mut self, shape @ Shape { preheader, header, body, exit }: Shape) {
        self.evolutions.inspect(|it| it.forget_nest(self.m, self.cfg.loops(), self.cycle));
        fold_single_entry_phis(self.m, body);
        let conditions = Conditions::assumed_in(self.m, self.function);
        self.copy_header(shape, conditions);
        let changes = [
            EdgeChange::added(preheader, exit),
            EdgeChange::added(preheader, body),
            EdgeChange::removed(preheader, header),
        ];
        self.cfg.note_edges_and_copies(self.m, self.function, &changes, &[preheader]);
        self.cfg.set_header(self.cycle, body);

        let m = &mut *self.m;
        let (guard, test) = (m.terminator(preheader), m.terminator(header));
        let exits_first = m.successor(guard, 0) == exit;
        let is_always_entered = m.operand(guard, 0) == Value::bool(!exits_first);
        weights::share_out(m, (!is_always_entered).then_some(guard), test, exits_first);
        if is_always_entered {
            self.drop_guard(guard, shape);
        } else {
            self.restore_form(shape);
        }
        let latch = self.m.unique_predecessor(header);
        if let Some(latch) = latch.filter(|_| self.cfg.merge_into_predecessor(self.m, header)) {
            remove_redundant_records(self.m, latch);
        }
    }

    fn drop_guard(&mut self, guard: Inst, Shape { preheader, body, exit, .. }: Shape) {
        remove_predecessor_keeping_phis(self.m, exit, preheader);
        self.m.build_at(guard).jump(body);
        self.m.erase_inst(guard);
        self.cfg.note_edges(self.m, self.function, &[EdgeChange::removed(preheader, exit)]);
    }

    /// Gives the loop a preheader again, and it and the loops around it exits of their own.
    fn restore_form(&mut self, Shape { preheader, body, exit, .. }: Shape) {
        let m = &mut *self.m;
        if let Some(new) = self.cfg.split_critical_edge(m, preheader, body) {
            m.set_name(new, m.suffixed(body, ".lr.ph"));
        }
        for from in m.predecessors(exit).collect::<Vec<_>>() {
            let loops = self.cfg.loops();
            if loops.innermost(from).is_some_and(|it| !loops.contains(it, exit))
                && m[m.terminator(from)].op != Op::IndirectBr
                && let Some(new) = self.cfg.split_critical_edge(m, from, exit)
            {
                m.move_block(new, Some(exit));
            }
        }
    }
}
