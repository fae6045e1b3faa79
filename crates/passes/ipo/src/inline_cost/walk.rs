//! Walks the blocks of the callee that the arguments leave alive.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_analysis::{Analyses, Analysis, Loops, Reads, ephemeral_values};
use wavepass_ir::{
    ApInt, AttrKind, Block, DomTree, Flags, Function, Inst, Intrinsic, Module, Op, Value,
};

use super::threshold::{Bonuses, NO_BRANCHES, VECTORS};
use super::{COST_FACTOR, Candidate, Ledger, Settings, Term, Verdict, call_number, number};

const LOOP_PENALTY: i64 = 25;

/// Ends a walk early.
pub(super) enum Stop {
    OverThreshold,
    Never(&'static str),
    Obstacle(&'static str),
}

/// Whether an instruction is free.
pub(super) type Step = Result<bool, Stop>;

/// A pointer of the caller, and a number of bytes from it.
pub(super) type Offset = (Value, ApInt);

pub(super) struct Walk<'a> {
    pub m: &'a mut Module,
    pub analyses: &'a mut Analyses,
    pub site: Candidate,
    pub settings: &'a Settings,
    pub ledger: Ledger,
    bonuses: Bonuses,
    /// Whether a call that becomes direct is itself weighed.
    pub looks_ahead: bool,
    /// What a value of the callee becomes: a constant, or a value of the caller.
    pub known: FxHashMap<Value, Value>,
    pub offsets: FxHashMap<Value, Offset>,
    /// The caller's alloca that a value points into.
    pub alloca_of: FxHashMap<Value, Inst>,
    /// For each alloca that may yet split into registers, the cost that is waived on that hope.
    pub waived: FxHashMap<Inst, i64>,
    /// The addresses loaded from so far, and the cost waived for repeats; `None` after any write.
    pub loaded: Option<(FxHashSet<Value>, i64)>,
    pub stack_bytes: u64,
    pub has_returned: bool,
    pub forbids_copies: bool,
    dead: FxHashSet<Block>,
    /// The one way out of each block whose branch has folded.
    taken: FxHashMap<Block, Block>,
    inst_count: u32,
    vector_count: u32,
}

/// The instructions of a function that become no code.
#[derive(PartialEq)]
struct Codeless(FxHashSet<Inst>);

impl Analysis for Codeless {
    type Of = Function;
    const NAME: &'static str = "ephemerals";
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, _: &mut Analyses) -> Self {
        Self(ephemeral_values(m, &mut m.function_insts(function)))
    }

    fn agrees_with(&self, fresh: &Self, _: &Module, _: Function) -> bool {
        self == fresh
    }
}

pub(super) fn weigh(
    m: &mut Module,
    analyses: &mut Analyses,
    site: Candidate,
    settings: &Settings,
    looks_ahead: bool,
) -> Verdict {
    let (ledger, bonuses) = site.open_ledger(m, settings);
    let mut walk = Walk {
        m,
        analyses,
        site,
        settings,
        ledger,
        bonuses,
        looks_ahead,
        known: FxHashMap::default(),
        offsets: FxHashMap::default(),
        alloca_of: FxHashMap::default(),
        waived: FxHashMap::default(),
        loaded: Some(Default::default()),
        stack_bytes: 0,
        has_returned: false,
        forbids_copies: false,
        dead: FxHashSet::default(),
        taken: FxHashMap::default(),
        inst_count: 0,
        vector_count: 0,
    };
    match walk.run() {
        Err(Stop::Never(reason)) => Verdict::Never(reason),
        Err(Stop::Obstacle(reason)) => Verdict::Obstacle(reason),
        _ => Verdict::Weighed(Box::new(walk.ledger)),
    }
}

impl Walk<'_> {
    fn is_over_threshold(&self) -> bool {
        !self.settings.counts_all && self.ledger.cost >= self.ledger.threshold
    }

    fn run(&mut self) -> Result<(), Stop> {
        let Candidate { caller, callee, .. } = self.site;
        if self.is_over_threshold() {
            return Err(Stop::Never("high cost"));
        } else if !self.m.has_body(callee) {
            return Ok(());
        }
        self.pass_arguments();
        let codeless = self.analyses.get::<Codeless>(self.m, callee);
        let mut blocks = IndexSet::<_, FxBuildHasher>::from_iter([self.m.entry_block(callee)]);
        let mut next = 0;
        while let Some(&block) = blocks.get_index(next).filter(|_| !self.is_over_threshold()) {
            next += 1;
            self.visit_block(block, &codeless.0)?;
            if let Some(target) = self.folded_target(block) {
                blocks.insert(target);
                self.take_edge(block, target);
                continue;
            }
            blocks.extend(self.m.successors(block));
            if self.m.successors(block).nth(1).is_some() {
                self.ledger.raise(NO_BRANCHES, -std::mem::take(&mut self.bonuses.no_branches));
            }
        }
        let own_limit =
            || Some(number(self.m.function_string_attr(caller, "inline-max-stacksize")?)? as u64);
        if self.forbids_copies && !self.site.is_last_call(self.m) {
            return Err(Stop::Never("noduplicate"));
        } else if self.settings.stack.or_else(own_limit).is_some_and(|it| self.stack_bytes > it) {
            return Err(Stop::Never("stacksize"));
        }
        self.close_ledger();
        Ok(())
    }

    fn pass_arguments(&mut self) {
        let m = &*self.m;
        for (param, &arg) in m.args(self.site.callee).zip(m.call_args(self.site.call)) {
            self.known.insert(param.into(), arg);
            let Some((base, offset)) = in_bounds_offset(m, arg) else { continue };
            self.offsets.insert(param.into(), (base, offset));
            if let Some(alloca) = base.as_inst().filter(|&it| matches!(m[it].op, Op::Alloca { .. }))
            {
                self.alloca_of.insert(param.into(), alloca);
                self.waived.insert(alloca, self.site.stake_in(m, self.settings, alloca));
            }
        }
    }

    fn visit_block(&mut self, block: Block, codeless: &FxHashSet<Inst>) -> Result<(), Stop> {
        if self.m.block_address_of(block).is_some_and(|it| !self.m.is_unused(it)) {
            return Err(Stop::Never("blockaddress used outside of callbr"));
        }
        let mut next = self.m.first_inst(block);
        while let Some(inst) = next {
            let m = &*self.m;
            next = m.next_inst(inst);
            if codeless.contains(&inst) || m.called_intrinsic(inst) == Some(Intrinsic::PSEUDOPROBE)
            {
                continue;
            }
            self.inst_count += 1;
            self.vector_count +=
                u32::from(m[inst].op == Op::ExtractElement || m.is_vector(m.ty(inst)));
            if !self.visit(inst)? {
                self.ledger.charge(Term::Instructions, self.settings.instruction);
            }
            if self.is_over_threshold() {
                return Err(Stop::OverThreshold);
            }
        }
        Ok(())
    }

    fn folded_target(&self, block: Block) -> Option<Block> {
        let (m, terminator) = (&*self.m, self.m.terminator(block));
        let tested = *self.known.get(m.operands(terminator).first()?)?;
        m.as_int(tested)?;
        match m.as_conditional_branch(terminator) {
            Some((_, yes, no)) => Some(if tested == Value::TRUE { yes } else { no }),
            None if m[terminator].op == Op::Switch => {
                let case = m.cases(terminator).find(|&(value, _)| value == tested);
                Some(case.map_or(m.successor(terminator, 0), |(_, target)| target))
            }
            None => None,
        }
    }

    pub fn is_dead_edge(&self, from: Block, to: Block) -> bool {
        self.dead.contains(&from) || self.taken.get(&from).is_some_and(|&only| only != to)
    }

    fn take_edge(&mut self, block: Block, target: Block) {
        self.taken.insert(block, target);
        let mut pending: Vec<Block> = self.m.successors(block).filter(|&it| it != target).collect();
        while let Some(block) = pending.pop() {
            if !self.dead.contains(&block)
                && self.m.predecessors(block).all(|from| self.is_dead_edge(from, block))
            {
                self.dead.insert(block);
                pending.extend(self.m.successors(block));
            }
        }
    }

    fn close_ledger(&mut self) {
        let (m, ledger, Candidate { call, callee, .. }) = (&*self.m, &mut self.ledger, self.site);
        if self.site.caller_has(m, AttrKind::MinSize) {
            let loops = Loops::new(m, callee, &DomTree::new(m, callee));
            let alive = loops.tops().iter().filter(|&&it| !self.dead.contains(&loops.header(it)));
            ledger.charge(Term::Loops, alive.count() as i64 * LOOP_PENALTY);
        }
        if self.vector_count <= self.inst_count / 10 {
            ledger.raise(VECTORS, -self.bonuses.vectors);
        } else if self.vector_count <= self.inst_count / 2 {
            ledger.raise(VECTORS, -(self.bonuses.vectors / 2));
        }
        let cost = call_number(m, call, "function-inline-cost").unwrap_or(ledger.cost);
        let factor = call_number(m, call, COST_FACTOR).unwrap_or(1);
        ledger.set_cost(Term::Attributes, cost.wrapping_mul(factor));
        if let Some(threshold) = call_number(m, call, "function-inline-threshold") {
            ledger.set_threshold("an attribute says so", threshold);
        }
    }
}

/// `None` unless every step from the base is constant and in bounds.
fn in_bounds_offset(m: &Module, mut pointer: Value) -> Option<Offset> {
    let mut offset = ApInt::zero(m.data_layout.index_bits(m.address_space(m.ty(pointer))?));
    // Unreachable code may go round in a circle.
    let mut seen = FxHashSet::default();
    loop {
        if let Some(Op::Gep(_)) = m.op(pointer) {
            let step = constant_gep_offset(m, pointer);
            offset = offset.add(&step.filter(|_| m.flags(pointer).contains(Flags::INBOUNDS))?);
        } else if pointer.as_alias().is_none_or(|it| m[it].is_ifunc || m.is_interposable(it)) {
            return Some((pointer, offset));
        }
        pointer = m.operand(pointer, 0);
        if !m.operands(pointer).is_empty() && !seen.insert(pointer) {
            return Some((pointer, offset));
        }
    }
}
