//! `constraint-elimination`: decides comparisons from the linear inequalities that the branches
//! and assumptions before them establish.

mod events;
mod inductions;
mod knowledge;
mod linear;
mod system;

use wavepass_analysis::Loops;
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::pattern::{Inspect, MinMax};
use wavepass_ir::IntPredicate::{Eq, Sge, Sgt, Uge, Ugt, Ule};
use wavepass_ir::{
    BinOp, Block, DomTree, Function, Inst, IntPredicate, Intrinsic, Module, Op, Use, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_transform::replace_record_value;

use self::events::{Event, Events, Fact, as_join, conjuncts, place_of, promise};
use self::knowledge::{Knowledge, Mark};

pub const PASS: PassEntry =
    PassEntry::function("constraint-elimination", "ConstraintEliminationPass", run)
        .describe("Decides comparisons from the inequalities that earlier branches establish")
        .subset("what lies over 256 operations deep in a comparison")
        .switches(&[&MAX_ROWS]);

const MAX_ROWS: Switch =
    Switch::count("constraint-elimination-max-rows", "The most inequalities to keep at a time");

/// `left predicate right`
#[derive(Clone, Copy)]
struct Test {
    predicate: IntPredicate,
    left: Value,
    right: Value,
}

impl Test {
    fn new(predicate: IntPredicate, left: Value, right: Value) -> Test {
        Test { predicate, left, right }
    }

    fn with(self, predicate: IntPredicate) -> Test {
        Test { predicate, ..self }
    }

    fn swapped(self) -> Test {
        Test::new(self.predicate.swapped(), self.right, self.left)
    }
}

struct Eliminator<'a> {
    known: Knowledge<'a>,
    tree: &'a DomTree,
    max_rows: usize,
    /// Erased at the end, since the systems may still name them.
    dead: Vec<Inst>,
    changed: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let evolutions = cx.evolutions(function);
    let (tree, loops) = (cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let mut events = Events { tree: &tree, list: Vec::new() };
    let mut solver = evolutions.solver(cx.module, &tree, &loops);
    for block in solver.m.blocks(function).filter(|&it| tree.is_reachable(it)).collect::<Vec<_>>() {
        inductions::scan(&mut events, &mut solver, &loops, block);
        events.scan(solver.m, block);
    }
    drop(solver);
    let events = events.sorted(cx.module);
    let max_rows = cx.options.count(&MAX_ROWS).unwrap_or(500) as usize;
    let known = Knowledge::new(cx.module, function);
    let mut pass = Eliminator { known, tree: &tree, max_rows, dead: Vec::new(), changed: false };
    // The blocks on the way down that have had events, each with what was known before it.
    let mut path: Vec<(Block, Mark)> = Vec::new();
    for group in events.chunk_by(|(a, _), (b, _)| a == b) {
        let (block, _) = group[0];
        while let Some((_, mark)) = path.pop_if(|(above, _)| !tree.dominates(*above, block)) {
            pass.known.rewind(mark);
        }
        path.push((block, pass.known.mark()));
        group.iter().for_each(|&(_, event)| pass.handle(event));
    }
    for inst in pass.dead {
        if !pass.known.m.is_erased(inst) {
            pass.known.m.erase_inst(inst);
        }
    }
    Ok(Preserved::cfg().and::<Evolutions>().if_changed(pass.changed))
}

/// Whether `inst` is `start`, or can only run after it.
fn is_from(m: &Module, tree: &DomTree, start: Inst, inst: Inst) -> bool {
    let (above, below) = (m.block_of(start), m.block_of(inst));
    match above == below {
        true => inst == start || m.comes_before(start, inst),
        false => tree.is_reachable(below) && tree.dominates(above, below),
    }
}

impl Eliminator<'_> {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Given(fact) => self.learn(fact),
            Event::Effect(inst) => self.learn_from(inst),
            Event::Call(call) => self.changed |= self.decide_call(call).is_some(),
            Event::Check(slot, at) => self.changed |= self.decide_use(slot, at).is_some(),
        }
    }

    fn learn(&mut self, Fact { test, has_same_sign, proviso }: Fact) {
        if proviso.is_some_and(|proviso| !self.known.holds(proviso))
            || self.known.row_count(test.predicate.is_signed()) > self.max_rows
        {
            return;
        }
        self.known.add(test);
        match has_same_sign {
            _ if test.predicate.is_equality() => {}
            true => self.known.add(test.with(test.predicate.flip_signedness())),
            false => self.known.carry_over(test),
        }
    }

    fn learn_from(&mut self, inst: Inst) {
        let m = &mut *self.known.m;
        if let Some(fact) = promise(m, inst) {
            return self.learn(fact);
        }
        let Some(intrinsic) = m.called_intrinsic(inst) else { return };
        let (x, y) = m.pair(inst.into());
        let (predicate, bounds) = match (intrinsic, MinMax::of_intrinsic(intrinsic)) {
            (_, Some(kind)) => (kind.predicate().flip_strictness(), vec![x, y]),
            (Intrinsic::UADD_SAT, _) => (Uge, vec![x, y]),
            (Intrinsic::USUB_SAT, _) => (Ule, vec![x]),
            (Intrinsic::ABS, _) if y == Value::TRUE => (Sge, vec![m.null(m.ty(x)), x]),
            (Intrinsic::ABS, _) => (Sge, vec![x]),
            _ => return,
        };
        bounds
            .into_iter()
            .for_each(|bound| self.learn(Test::new(predicate, inst.into(), bound).into()));
    }

    /// `slot` held an `icmp` when the pass began.
    fn decide_use(&mut self, slot: Use, at: Inst) -> Option<()> {
        let condition = self.known.m.used_value(slot);
        let Fact { test, has_same_sign, .. } = Fact::of(self.known.m, condition, true)?;
        let outcome = self.known.outcome(test).or_else(|| {
            let has_twin = has_same_sign && test.predicate.is_unsigned();
            has_twin.then(|| self.known.outcome(test.with(test.predicate.signed())))?
        });
        let replaced = outcome.and_then(|it| self.replace_from(condition.as_inst()?, it, at));
        replaced.or_else(|| self.decide_by_partner(at, condition, test))
    }

    /// Replaces the uses from `start` on. An assumption keeps its own, to tell later passes.
    fn replace_from(&mut self, condition: Inst, outcome: bool, start: Inst) -> Option<()> {
        let (m, tree, mut has_replaced) = (&mut *self.known.m, self.tree, false);
        let constant = m.const_bool(m.ty(condition), outcome);
        m.replace_uses_if(condition, constant, |m, slot| {
            let is_chosen = place_of(m, slot).is_some_and(|place| is_from(m, tree, start, place))
                && m.called_intrinsic(m.user(slot)) != Some(Intrinsic::ASSUME);
            has_replaced |= is_chosen;
            is_chosen
        });
        for record in m.records_using(condition) {
            if m.record_inst(record).is_some_and(|place| is_from(m, tree, start, place)) {
                replace_record_value(m, record, condition.into(), constant);
            }
        }
        self.dead.extend(m.is_unused(condition).then_some(condition));
        has_replaced.then_some(())
    }

    /// In `a && b` or `a || b`, each side only matters if the other does not settle the result.
    fn decide_by_partner(&mut self, join: Inst, condition: Value, test: Test) -> Option<()> {
        let m = &*self.known.m;
        let (op, ..) = as_join(m, join.into()).filter(|_| !m.is_unused(join))?;
        let is_first = m.operand(join, 0) == condition;
        // The second operand of a select may be poison where it is not picked.
        (!is_first || m[join].op != Op::Select).then_some(())?;
        let (partner, is_and, mark) =
            (m.operand(join, is_first.into()), op == BinOp::And, self.known.mark());
        conjuncts(m, partner, is_and, true).into_iter().for_each(|fact| self.known.add(fact.test));
        let outcome = (self.known.mark() != mark).then(|| self.known.outcome(test)).flatten();
        self.known.rewind(mark);
        let m = &mut *self.known.m;
        let result = if outcome? == is_and { partner } else { m.const_bool(m.ty(join), !is_and) };
        self.replace(join, result)
    }

    fn replace(&mut self, inst: Inst, value: Value) -> Option<()> {
        self.known.m.replace_all_uses(inst, value);
        self.dead.push(inst);
        Some(())
    }

    fn decide_call(&mut self, call: Inst) -> Option<()> {
        let (intrinsic, (x, y)) =
            (self.known.m.called_intrinsic(call)?, self.known.m.pair(call.into()));
        if let Some(kind) = MinMax::of_intrinsic(intrinsic) {
            let wins = kind.predicate().flip_strictness();
            let winner = [(x, y), (y, x)].into_iter().find_map(|(a, b)| {
                Some(if self.known.outcome(Test::new(wins, a, b))? { a } else { b })
            })?;
            return self.replace(call, winner);
        }
        if intrinsic == Intrinsic::SSUB_WITH_OVERFLOW {
            return self.drop_overflow_check(call, x, y);
        }
        let greater = if intrinsic == Intrinsic::SCMP { Sgt } else { Ugt };
        let (_, order) = [(greater, 1), (greater.swapped(), -1), (Eq, 0)]
            .into_iter()
            .find(|&(predicate, _)| self.known.outcome(Test::new(predicate, x, y)) == Some(true))?;
        let order = self.known.m.const_i64(self.known.m.ty(call), order);
        self.replace(call, order)
    }

    /// `x - y` cannot overflow if `x >= y >= 0`.
    fn drop_overflow_check(&mut self, call: Inst, x: Value, y: Value) -> Option<()> {
        let zero = self.known.m.null(self.known.m.ty(x));
        (self.known.holds(Test::new(Sge, x, y)) && self.known.holds(Test::new(Sge, y, zero)))
            .then_some(())?;
        let (m, mut difference, dead_before) = (&mut *self.known.m, None, self.dead.len());
        for user in m.inst_users(call).collect::<Vec<_>>() {
            let Op::ExtractValue(path) = m[user].op else { continue };
            let part = match m[path][0] {
                0 => {
                    *difference.get_or_insert_with(|| m.build_at(call).binary(BinOp::Sub, x, y, ""))
                }
                _ => m.null(m.ty(user)),
            };
            m.replace_all_uses(user, part);
            let poison = m.poison(m.ty(call));
            m.set_operand(user, 0, poison);
            self.dead.push(user);
        }
        self.dead.extend(m.is_unused(call).then_some(call));
        (self.dead.len() > dead_before).then_some(())
    }
}
