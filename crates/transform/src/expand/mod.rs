//! Turns an evolution back into instructions, and reuses what is there.

mod cost;
mod operations;
mod recurrences;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::evolution::{Expr, Kind, Solver, Variance};
use wavepass_analysis::{Query, simplify_op};
use wavepass_ir::{Builder, CastOp, Flags, Inst, IntPredicate, Module, Op, Position, Value};

pub use self::cost::Budget;
pub use self::recurrences::{hoist_increment, increment_source};
use crate::drop_poison_promises;
use crate::loops::Closer;

/// It keeps LCSSA form, and puts each part as far out of loops as it can go.
pub struct Expander {
    /// Whether every linear recurrence of a loop is computed from one counter that starts at zero.
    has_one_counter: bool,
    /// What any other new phi is named after.
    phi_name: &'static str,
    done: FxHashMap<(Expr, Inst), Value>,
    inserted: FxHashSet<Inst>,
    /// In the order of their making.
    made: Vec<Inst>,
    old_flags: Vec<(Inst, Flags)>,
    /// Set within a lazy minimum, whose later terms must not trap.
    guards_divisors: bool,
}

impl Expander {
    pub fn with_one_counter() -> Self {
        let (done, inserted, made, old_flags) = Default::default();
        let (has_one_counter, phi_name) = (true, "scev");
        Self { has_one_counter, phi_name, done, inserted, made, old_flags, guards_divisors: false }
    }

    pub fn with_phis_named(name: &'static str) -> Self {
        Self { has_one_counter: false, ..Self::with_one_counter().named(name) }
    }

    pub fn named(self, phi_name: &'static str) -> Self {
        Self { phi_name, ..self }
    }

    pub fn has_inserted(&self, inst: Inst) -> bool {
        self.inserted.contains(&inst)
    }

    /// Takes back all that it did, for a pass that has changed its mind.
    pub fn undo(self, m: &mut Module) {
        for (inst, flags) in self.old_flags.into_iter().rev() {
            m[inst].flags = flags;
        }
        for inst in self.made.into_iter().rev() {
            if !m.is_erased(inst) {
                let poison = m.poison(m.ty(inst));
                m.replace_all_uses(inst, poison);
                m.erase_inst(inst);
            }
        }
    }

    /// A value that is `expr` at `at`, which is before an instruction.
    pub fn expand(&mut self, s: &mut Solver, expr: Expr, at: impl Into<Position>) -> Value {
        let at = self.outermost_place(s, expr, at.into());
        let key = (expr, next_inst(at));
        if let Some(&value) = self.done.get(&key).filter(|&&value| !s.m.is_erased(value)) {
            return value;
        }
        let value = match self.reusable(s, expr, next_inst(at)) {
            Some((inst, flagged)) => {
                flagged.into_iter().for_each(|inst| self.keep_only_proved_flags(s, inst));
                inst.into()
            }
            None => {
                let value = self.build(s, expr, at);
                self.closed(s, value, at)
            }
        };
        self.done.insert(key, value);
        value
    }

    /// An instruction that computes `expr` for `user`, with those whose flags would have to go.
    fn reusable(&self, s: &mut Solver, expr: Expr, user: Inst) -> Option<(Inst, Vec<Inst>)> {
        let wants_own_phi = !self.has_one_counter && s[expr].has_recurrence;
        if wants_own_phi || matches!(s[expr].kind, Kind::Constant | Kind::Opaque) {
            return None;
        }
        let candidates = s.values_of(expr).into_iter().filter_map(Value::as_inst);
        candidates.filter(|&it| !s.m.is_erased(it) && s.m.is_placed(it)).find_map(|inst| {
            let serves = s.m.ty(inst) == s.ty(expr)
                && s.dominators.dominates_inst(s.m, inst, user)
                && s.loops.stays_closed_on_replacing(s.m, user, inst.into());
            Some((inst, serves.then(|| s.flags_to_drop_for_reuse(expr, inst))??))
        })
    }

    fn outermost_place(&self, s: &mut Solver, expr: Expr, wanted: Position) -> Position {
        let may_trap = |part: Expr| {
            s[part]
                .pair(Kind::Quotient)
                .is_some_and(|(_, by)| !s[by].is_constant() || s[by].is_zero())
        };
        let (loops, mut at) = (s.loops, wanted);
        let innermost = loops.innermost(s.m.block_at(wanted));
        for cycle in
            loops.ancestors(innermost.filter(|_| !s.all_parts(expr).into_iter().any(may_trap)))
        {
            let top = s.m.first_insertion_point(loops.header(cycle));
            match s.variance(expr, cycle) {
                Variance::Invariant => {
                    at = loops
                        .preheader(s.m, cycle)
                        .map_or(top, |block| s.m.terminator(block).into());
                }
                Variance::Predictable => return self.past_inserted(s.m, top, wanted),
                Variance::Unpredictable => break,
            }
        }
        self.past_inserted(s.m, at, wanted)
    }

    fn past_inserted(&self, m: &Module, mut at: Position, limit: Position) -> Position {
        while next_inst(at) != next_inst(limit) && self.has_inserted(next_inst(at)) {
            at = m.after(next_inst(at));
        }
        at
    }

    /// The first place after `def`, and after what has been put there, but not past `limit`.
    fn place_after(&self, m: &Module, def: Inst, limit: Position) -> Position {
        let at = match m[def].op {
            Op::Phi => m.first_insertion_point(m.block_of(def)),
            Op::Invoke(_) => m.first_insertion_point(m.successor(def, 0)),
            _ => m.after(def),
        };
        self.past_inserted(m, next_inst(at).into(), limit)
    }

    fn keep_only_proved_flags(&mut self, s: &mut Solver, inst: Inst) {
        self.old_flags.push((inst, s.m[inst].flags));
        drop_poison_promises(s.m, inst);
        s.add_proved_flags(inst);
        if s.m[inst].op.allowed_flags() == Flags::NNEG {
            let source = s.m.operand(inst, 0);
            let zero = s.m.null(s.m.ty(source));
            let facts = Query::default().at(inst).facts(s.m);
            if facts.implied_by_branch_compare(IntPredicate::Sge, source, zero) == Some(true) {
                s.m[inst].flags |= Flags::NNEG;
            }
        }
    }

    /// `value`, by way of the phis at the exits of the loops that `at` is not in.
    fn closed(&mut self, s: &mut Solver, value: Value, at: Position) -> Value {
        let home =
            value.as_inst().and_then(|def| Some((def, s.loops.innermost(s.m.block_of(def))?)));
        let Some((def, _)) = home.filter(|&(_, home)| !s.loops.contains(home, s.m.block_at(at)))
        else {
            return value;
        };
        let user = s.m.build_raw(next_inst(at)).freeze(value, "");
        let mut closer = Closer::new(s.m, s.dominators, s.loops);
        closer.close_values(vec![def]);
        let phis = closer.phis;
        s.follow_copies(&phis);
        for (_, phi) in phis {
            self.note(phi);
        }
        let closed = s.m.operand(user, 0);
        s.m.erase_inst(user);
        closed
    }

    fn note(&mut self, inst: Inst) -> Value {
        self.made.extend(self.inserted.insert(inst).then_some(inst));
        inst.into()
    }

    /// Runs `make` on a builder that simplifies, and takes note of what is new.
    fn emit(
        &mut self,
        m: &mut Module,
        at: Position,
        make: &dyn Fn(&mut Builder) -> Value,
    ) -> Value {
        let first_new = m.inst_count();
        let mut builder = m.build_at(at);
        builder.folder =
            |m, op, flags, ty, operands| simplify_op(m, op, flags, ty, operands, &Query::default());
        let value = make(&mut builder);
        for inst in m.insts_since(first_new) {
            self.note(inst);
        }
        value
    }

    /// A `ptrtoint` goes right after its pointer, and one that is there already is used.
    fn address(&mut self, s: &mut Solver, pointer: Value, bits: u32, wanted: Position) -> Value {
        let (ty, m) = (s.m.int_type(bits), &*s.m);
        let at = match pointer.as_inst() {
            Some(def) => self.place_after(m, def, wanted),
            None => m.block_start(m.entry_block(s.function)),
        };
        let next = next_inst(at);
        let serves = |&cast: &Inst| {
            (m[cast].op, m.ty(cast)) == (Op::Cast(CastOp::PtrToInt), ty)
                && m.is_placed(cast)
                && m.block_of(cast) == m.block_of(next)
                && cast != next_inst(wanted)
                && (cast == next || m.comes_before(cast, next))
        };
        match pointer.is_local().then(|| m.inst_users(pointer).find(serves)).flatten() {
            Some(cast) => cast.into(),
            None => self.emit(s.m, next.into(), &|b| {
                b.cast(CastOp::PtrToInt, pointer, ty, b.suffixed(pointer, ""))
            }),
        }
    }
}

fn next_inst(at: Position) -> Inst {
    at.next_inst().expect("code is expanded before an instruction")
}
