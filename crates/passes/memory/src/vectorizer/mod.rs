//! `load-store-vectorizer`: joins accesses to neighbouring bytes into one access of a vector.
//!
//! The loads, or the stores, of a stretch of a block are sorted into chains by their known
//! distances. A chain is cut at what may alias, at gaps, and to the sizes that the target has. Each
//! piece becomes a load at its first member, or a store at its last.

mod chains;
mod distance;
mod join;
mod pieces;

use wavepass_analysis::alias::Oracle;
use wavepass_analysis::evolution::Solver;
use wavepass_analysis::tracking::always_continues;
use wavepass_analysis::{Conditions, Loops};
use wavepass_ir::{Align, AttrKind, Block, DomTree, Function, Inst, Module, Op, Type, Value};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_target::{AccessRules, Ptx, Subtarget};
use wavepass_transform::erase_if_dead;

pub const PASS: PassEntry =
    PassEntry::function("load-store-vectorizer", "LoadStoreVectorizerPass", run)
        .describe("Joins loads and stores of neighbouring addresses into vectors");

struct Vectorizer<'a> {
    s: Solver<'a>,
    oracle: Oracle,
    assumptions: Conditions,
    target: Subtarget,
    ptx: Ptx,
    /// The accesses that a vector has replaced. They stay until their block is done.
    replaced: Vec<Inst>,
    /// The accesses that only stand for a lane that a mask will leave out.
    fillers: Vec<Inst>,
    /// The accesses whose distance from their chain is wrong.
    misplaced: Vec<Inst>,
}

/// A load or a store in a chain.
#[derive(Clone, Copy)]
struct Link {
    inst: Inst,
    /// In bytes from the chain's first access.
    start: i128,
    end: i128,
    is_filler: bool,
}

impl Link {
    fn new(m: &Module, inst: Inst, start: i128) -> Link {
        let end = start + i128::from(m.store_size(type_of(m, inst)));
        Link { inst, start, end, is_filler: false }
    }
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    if cx.module.function_has_attr(function, AttrKind::NoImplicitFloat) {
        return Ok(Preserved::all());
    }
    let evolutions = cx.evolutions(function);
    let (tree, loops) = (cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let mut vectorizer = Vectorizer {
        oracle: Oracle::new(&cx.aliases, cx.module, function),
        assumptions: Conditions::assumed_in(cx.module, function),
        target: Subtarget::of(cx.module, function),
        ptx: cx.options.ptx(),
        s: evolutions.solver(cx.module, &tree, &loops),
        replaced: Vec::new(),
        fillers: Vec::new(),
        misplaced: Vec::new(),
    };
    let mut changed = false;
    for block in vectorizer.s.m.postorder(function) {
        changed |= vectorizer.visit(block);
    }
    let m = &*vectorizer.s.m;
    for &access in vectorizer.misplaced.iter().filter(|&&it| m.is_erased(it)) {
        let text = "load-store-vectorizer miscompiles this, as LLVM 22 does: \
                    it takes two addresses for neighbours, though their elements differ in size";
        cx.host.warn(Message::new(text).at(m.origin(access)));
    }
    Ok(Preserved::cfg().if_changed(changed))
}

impl Vectorizer<'_> {
    fn visit(&mut self, block: Block) -> bool {
        let m = &*self.s.m;
        let insts: Vec<Inst> = m.insts(block).collect();
        // No access may cross what might not return, such as a barrier.
        let stretches: Vec<&[Inst]> = insts.split(|&it| !always_continues(m, it)).collect();
        for stretch in stretches {
            for group in self.groups(stretch) {
                let rules = self.rules_for(group[0]);
                for chain in self.chains(&group) {
                    self.vectorize(chain, rules);
                }
            }
        }
        self.clean_up()
    }

    fn vectorize(&mut self, chain: Vec<Link>, rules: AccessRules) {
        for movable in self.cut_at_conflicts(chain) {
            for run in self.cut_at_gaps(movable, rules) {
                for piece in self.cut_to_size(run, rules) {
                    self.join(piece);
                }
            }
        }
    }

    fn rules_for(&self, access: Inst) -> AccessRules {
        let m = &*self.s.m;
        let space = m.address_space(m.ty(pointer_of(m, access))).expect("it is a pointer");
        AccessRules { target: self.target, ptx: self.ptx, space, is_load: is_load(m, access) }
    }

    /// Returns whether anything was joined.
    fn clean_up(&mut self) -> bool {
        let changed = !self.replaced.is_empty();
        let m = &mut *self.s.m;
        for access in self.replaced.drain(..).chain(self.fillers.drain(..)) {
            if !m.is_erased(access) {
                let pointer = pointer_of(m, access);
                m.erase_inst(access);
                erase_if_dead(m, pointer);
            }
        }
        changed
    }
}

fn is_load(m: &Module, inst: Inst) -> bool {
    matches!(m[inst].op, Op::Load(_))
}

fn pointer_of(m: &Module, access: Inst) -> Value {
    m.accessed_pointer(access).expect("it is a load or a store")
}

fn type_of(m: &Module, access: Inst) -> Type {
    m.accessed_type(access).expect("it is a load or a store")
}

fn align_of(m: &Module, access: Inst) -> Align {
    m[access].op.access().expect("it is a load or a store").align
}

/// The type of the lanes that hold all of `links`: an integer, unless all are floats.
fn lane_type(m: &Module, links: &[Link]) -> Type {
    let mut scalars = links.iter().map(|link| m.scalar_type(type_of(m, link.inst)));
    let first = m.scalar_type(type_of(m, links[0].inst));
    if scalars.all(|it| m.is_float(it)) { first } else { m.int_type(m.size_in_bits(first) as u32) }
}
