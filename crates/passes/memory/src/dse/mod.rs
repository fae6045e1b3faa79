//! `dse`: erases stores that are overwritten before anything reads them, or that change nothing.

mod killers;
mod needless;
mod overwrite;
mod partial;
mod search;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_analysis::Loops;
use wavepass_analysis::alias::objects::{dies_on_unwind, is_alloca, is_fresh};
use wavepass_analysis::alias::{Aliasing, Location, Oracle, captures};
use wavepass_analysis::memory::{MemorySsa, Walker};
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{
    AttrKind, Block, Captured, DomTree, Function, Inst, Module, Op, PostDomTree, Value,
};
use wavepass_pipeline::{Context, Options, PassEntry, PassResult, Preserved, Switch};
use wavepass_transform::erase_and_find_dead_operands;

use self::partial::Covered;
use crate::transfers::Transfer;

pub const PASS: PassEntry = PassEntry::function("dse", "DSEPass", run)
    .describe("Erases stores that nothing reads, and those that change nothing")
    .subset("the C library, scalable vectors, and zeroing an allocation by another allocator")
    .switches(&[
        &TRACKS_PARTS,
        &MERGES,
        &REMEMBERS,
        &TRUSTS_INITIALIZES,
        &MAX_USES,
        &MAX_STEPS,
        &MAX_PARTS,
        &MAX_STORES,
        &MAX_BLOCKS,
    ]);

const TRACKS_PARTS: Switch = Switch::flag(
    "enable-dse-partial-overwrite-tracking",
    "Let dse add up the parts of a store that are overwritten (true)",
);
const MERGES: Switch = Switch::flag(
    "enable-dse-partial-store-merging",
    "Let dse fold a constant into the wider one that it overwrites (true)",
);
const REMEMBERS: Switch =
    Switch::flag("dse-optimize-memoryssa", "Let dse note in MemorySSA what it finds (true)");
const TRUSTS_INITIALIZES: Switch = Switch::flag(
    "enable-dse-initializes-attr-improvement",
    "Let dse count a call with `initializes` as a store (true)",
);
const MAX_USES: Switch = Switch::count(
    "dse-memoryssa-scanlimit",
    "How many possible readers dse checks for a store (150)",
);
const MAX_STEPS: Switch =
    Switch::count("dse-memoryssa-walklimit", "How far up from a store dse searches (90)");
const MAX_PARTS: Switch = Switch::count(
    "dse-memoryssa-partial-store-limit",
    "How many partly overwritten stores dse considers for a store (5)",
);
const MAX_STORES: Switch = Switch::count(
    "dse-memoryssa-defs-per-block-limit",
    "How many stores of a function dse starts from (5000)",
);
const MAX_BLOCKS: Switch = Switch::count(
    "dse-memoryssa-path-check-limit",
    "How many blocks dse checks to see that every path overwrites a store (50)",
);

struct Eliminator<'a> {
    m: &'a mut Module,
    options: &'a Options,
    dominators: &'a DomTree,
    post_dominators: &'a PostDomTree,
    loops: &'a Loops,
    oracle: Oracle,
    memory: MemorySsa,
    /// Each block's place in postorder.
    ranks: FxHashMap<Block, usize>,
    is_irreducible: bool,
    /// The blocks from which an exception may leave without MemorySSA showing it.
    throwing: FxHashSet<Block>,
    covered: IndexMap<Inst, Covered, FxBuildHasher>,
    /// Whether each fresh object is kept from others while the function runs, and after it too.
    privacy: FxHashMap<Value, [bool; 2]>,
    /// Whether erasing a store has made an object private that was not.
    has_freed_object: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let memory = cx.analyses.take::<MemorySsa>(cx.module, function);
    let (dominators, loops) = (&cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let post_dominators = &cx.analysis::<PostDomTree>(function);
    let (m, options) = (&mut *cx.module, cx.options);
    let (version, blocks) = (m[function].version(), m.postorder(function));
    let ranks: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let is_irreducible = blocks.iter().any(|&from| {
        let closes_loop = |to| loops.headed_by(to).is_some_and(|it| loops.contains(it, from));
        m.successors(from).any(|to| ranks[&to] >= ranks[&from] && !closes_loop(to))
    });
    let insts = || blocks.iter().flat_map(|&block| m.insts(block));
    let silent = insts().filter(|&it| m.may_throw(it) && memory.node_of(it).is_none());
    let throwing = silent.map(|it| m.block_of(it)).collect();
    let trusts_initializes = options.flag_or(&TRUSTS_INITIALIZES, true);
    let writes: Vec<Inst> = insts()
        .filter(|&it| memory.node_of(it).is_some_and(|node| !memory.is_read(node)))
        .filter(|&it| killers::may_kill(m, it, trusts_initializes))
        .take(options.count(&MAX_STORES).unwrap_or(5000) as usize)
        .collect();
    let mut pass = Eliminator {
        oracle: Oracle::new(&cx.aliases, m, function).timing_captures(Some(loops.clone())),
        m,
        options,
        dominators,
        post_dominators,
        loops: &loops,
        memory,
        ranks,
        is_irreducible,
        throwing,
        covered: IndexMap::default(),
        privacy: FxHashMap::default(),
        has_freed_object: false,
    };
    writes.iter().for_each(|&write| pass.look_above(write, trusts_initializes));
    pass.shorten_covered();
    writes.iter().for_each(|&write| _ = pass.erase_if_repeated(write));
    pass.erase_unread_at_exit(&writes);
    cx.analyses.put(function, pass.memory);
    Ok(Preserved::cfg().and::<MemorySsa>().if_changed(cx.module[function].version() != version))
}

/// What `write` changes, if it could go as soon as nothing read that.
fn removable_write(m: &Module, write: Inst) -> Option<Location> {
    let is_removable = match m[write].op {
        _ if m.is_erased(write) => false,
        Op::Store(access) => access.is_unordered(),
        Op::Call(_) if Transfer::of(m, write).is_some() => !m.is_volatile(write),
        Op::Call(_) if m.is_lifetime_marker(write) => false,
        Op::Call(_) => m.is_unused(write) && m.will_return(write) && !m.may_throw(write),
        _ => false,
    };
    is_removable.then(|| Location::written_by(m, write))?
}

impl Eliminator<'_> {
    fn aliasing(&mut self) -> Aliasing<'_> {
        self.oracle.ask(self.m, self.dominators)
    }

    fn walker(&mut self) -> Walker<'_> {
        Walker {
            m: self.m,
            dominators: self.dominators,
            oracle: &mut self.oracle,
            memory: &mut self.memory,
        }
    }

    fn privacy_of(&mut self, object: Value) -> [bool; 2] {
        let m = &*self.m;
        *self.privacy.entry(object).or_insert_with(|| {
            let mut is_private = [true; 2];
            let is_complete = captures::walk(m, object, &mut |slot, captured| {
                if captured.intersects(Captured::PROVENANCE) {
                    is_private = [is_private[0] && m.op(m.user(slot)) == Some(Op::Ret), false];
                }
                captures::Next::Continue
            });
            is_private.map(|it| it && is_complete)
        })
    }

    fn is_hidden_on_unwind(&mut self, object: Value) -> bool {
        dies_on_unwind(self.m, object) || is_fresh(self.m, object) && self.privacy_of(object)[0]
    }

    fn is_hidden_after_return(&mut self, object: Value) -> bool {
        let ending =
            [AttrKind::ByVal, AttrKind::DeadOnReturn, AttrKind::InAlloca, AttrKind::Preallocated];
        let ends = |arg| ending.iter().any(|&it| self.m.arg_attrs(arg).has(it));
        is_alloca(self.m, object)
            || object.as_arg().is_some_and(ends)
            || is_fresh(self.m, object) && self.privacy_of(object)[1]
    }

    /// With all that only it kept alive.
    fn erase(&mut self, write: Inst) {
        let mut dead = vec![write];
        while let Some(inst) = dead.pop() {
            if matches!(self.m[inst].op, Op::Store(_)) {
                let stored = underlying_object(self.m, self.m.operand(inst, 0));
                self.has_freed_object |= self.privacy.remove(&stored).is_some();
            }
            self.memory.remove(inst);
            erase_and_find_dead_operands(self.m, inst, |operand| dead.push(operand));
        }
    }
}
