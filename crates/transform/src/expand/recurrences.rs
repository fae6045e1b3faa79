//! The instructions for a recurrence: a phi of its own, or a multiple of the loop's counter.

use std::iter::successors;

use wavepass_analysis::Cycle;
use wavepass_analysis::evolution::{Expr, Kind, Solver, Terms, Wrap};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, Block, CastOp, Flags, Inst, Op, Position, Type, Value};

use super::Expander;

impl Expander {
    pub(super) fn recurrence(&mut self, s: &mut Solver, expr: Expr, at: Position) -> Value {
        let cycle = s[expr].cycle().expect("it is a recurrence");
        let Some((start, step, _)) = s[expr].linear().filter(|_| self.has_one_counter) else {
            return self
                .reused_phi(s, expr, cycle)
                .unwrap_or_else(|| self.new_phi(s, expr, cycle))
                .into();
        };
        let (bits, wrap) = (s[expr].bits, s[expr].wrap);
        let counter = counter_of(s, cycle).filter(|&phi| s.m.width(phi.into()) >= bits);
        let counter_bits = counter.map_or(bits, |phi| s.m.width(phi.into()));
        if counter_bits > bits && !s[expr].is_pointer() {
            let terms: Terms = [start, step]
                .into_iter()
                .map(|term| s.extend_somehow(term, counter_bits))
                .collect();
            let wide = s.chain(&terms, cycle, wrap & Wrap::NW);
            let wide = self.expand(s, wide, at);
            let at = wide.as_inst().map_or(at, |def| self.place_after(s.m, def, at));
            let wide = s.opaque(wide);
            let narrow = s.truncate(wide, bits);
            return self.expand(s, narrow, at);
        }
        if let Some(value) = self.by_exit_phi(s, expr, cycle, at) {
            return value;
        }
        if s[expr].is_pointer() {
            let base = self.expand(s, s.base(expr), at);
            let offset = s.offset_from_base(expr);
            return self.offset_pointer(s, base, offset, wrap, at);
        }
        if !s[start].is_zero() {
            let zero = s.number(start, 0);
            let parts = [start, s.recurrence(zero, step, cycle, wrap & Wrap::NW)].map(|part| {
                let value = self.expand(s, part, at);
                s.opaque(value)
            });
            let sum = s.sum(&parts, Wrap::ANY);
            return self.expand(s, sum, at);
        }
        let counter = counter.unwrap_or_else(|| self.new_counter(s, cycle, bits));
        if s[step].is_one() {
            return counter.into();
        }
        let counter = s.opaque(counter.into());
        let scaled = s.times(counter, step);
        self.expand(s, scaled, at)
    }

    /// After the loop, from a phi at its exit that is off by something simple.
    fn by_exit_phi(
        &mut self,
        s: &mut Solver,
        expr: Expr,
        cycle: Cycle,
        at: Position,
    ) -> Option<Value> {
        let [exit] = s.loops.exit_targets(s.m, cycle).collect::<Vec<_>>()[..] else { return None };
        s.m.single_predecessor(exit).filter(|_| s.dominators.dominates(exit, s.m.block_at(at)))?;
        let is_simple = |s: &Solver, gap: Expr| {
            let size = s.as_negation(gap).unwrap_or(gap);
            matches!(
                s[s[size].under(Kind::PtrToInt).unwrap_or(size)].kind,
                Kind::Constant | Kind::Opaque
            )
        };
        let (phi, gap) = s.m.phis(exit).collect::<Vec<_>>().into_iter().find_map(|phi| {
            let mut last = s
                .covers(s.m.ty(phi))
                .then(|| s.of(phi.into()))
                .filter(|&it| s[it].cycle().is_some())?;
            if !s[expr].is_pointer() {
                last = s.address(last).map(|it| {
                    if s[last].is_pointer() { s.resize(it, s[expr].bits, false) } else { it }
                })?;
            }
            let gap = (s.ty(last) == s.ty(expr)).then(|| s.difference(expr, last))??;
            is_simple(s, gap).then_some((phi, gap))
        })?;
        let (gap, ty) = (self.expand(s, gap, at), s.ty(expr));
        Some(self.emit(s.m, at, &|b| {
            if b.is_ptr(ty) {
                return b.gep(Type::I8, &[phi.into(), gap], Flags::empty(), "");
            }
            let base = if b.is_ptr(b.ty(phi)) {
                b.cast(CastOp::PtrToInt, phi.into(), ty, "")
            } else {
                phi.into()
            };
            b.binary(BinOp::Add, base, gap, "")
        }))
    }

    fn new_counter(&mut self, s: &mut Solver, cycle: Cycle, bits: u32) -> Inst {
        let (m, header) = (&mut *s.m, s.loops.header(cycle));
        let (ty, sources) = (m.int_type(bits), m.predecessors(header).collect::<Vec<Block>>());
        let phi = m.build_raw(m.block_start(header)).phi(ty, sources.len(), "indvar");
        self.note(phi);
        let (zero, one) = (m.null(ty), m.const_u64(ty, 1));
        for from in sources {
            let entry = m.incoming_value(phi, from).unwrap_or_else(|| {
                match s.loops.contains(cycle, from) {
                    true => self.emit(m, m.terminator(from).into(), &|b| {
                        b.binary(BinOp::Add, phi.into(), one, "indvar.next")
                    }),
                    false => zero,
                }
            });
            m.add_incoming(phi, entry, from);
        }
        phi
    }

    /// A phi of the header that is `expr`, and whose next value is plainly made from it.
    fn reused_phi(&mut self, s: &mut Solver, expr: Expr, cycle: Cycle) -> Option<Inst> {
        let latch = s.loops.latch(s.m, cycle)?;
        s.m.phis(s.loops.header(cycle)).collect::<Vec<_>>().into_iter().find(|&phi| {
            let Some(next) = s.m.incoming_value(phi, latch).and_then(Value::as_inst) else {
                return false;
            };
            let is_match = s.covers(s.m.ty(phi)) && s.of(phi.into()) == expr && {
                let m = &*s.m;
                let is_link = |&inst: &Inst| match m[inst].op {
                    Op::Cast(op) => op == CastOp::BitCast,
                    op => op != Op::Phi && !m.may_have_side_effects(inst),
                };
                let source =
                    |inst: &Inst| m.operands(Some(*inst).filter(is_link)?).first()?.as_inst();
                successors(source(&next), source).any(|inst| inst == phi)
            };
            self.inserted.extend([phi, next].into_iter().filter(|_| is_match));
            is_match
        })
    }

    fn new_phi(&mut self, s: &mut Solver, expr: Expr, cycle: Cycle) -> Inst {
        let (header, ty, name) = (s.loops.header(cycle), s.ty(expr), self.phi_name);
        let preheader = s.loops.preheader(s.m, cycle).expect("the expression is safe to expand");
        let start = self.expand(s, s[expr].terms[0], s.m.terminator(preheader));
        let step = s.step(expr);
        let subtracts = !s[expr].is_pointer() && s.has_minus_sign(step);
        let stride = if subtracts { s.negate(step) } else { step };
        let stride = self.expand(s, stride, s.m.first_insertion_point(header));
        let mut wrap = Wrap::ANY;
        for signed in
            [false, true].into_iter().filter(|_| !subtracts && s.m.is_int(ty)).collect::<Vec<_>>()
        {
            wrap |=
                Wrap::of_sign(signed).when(s.cannot_wrap(BinOp::Add, signed, (step, expr), None));
        }
        let sources: Vec<Block> = s.m.predecessors(header).collect();
        let phi =
            s.m.build_at(s.m.block_start(header)).phi(ty, sources.len(), format!("{name}.iv"));
        self.note(phi);
        for from in sources {
            let entry = match s.loops.contains(cycle, from) {
                true => self.emit(s.m, s.m.terminator(from).into(), &|b| match b.is_ptr(ty) {
                    true => b.gep(Type::I8, &[phi.into(), stride], Flags::empty(), "scevgep"),
                    false => {
                        let (op, name) = (
                            if subtracts { BinOp::Sub } else { BinOp::Add },
                            format!("{name}.iv.next"),
                        );
                        b.binary_with(op, wrap.flags(), phi.into(), stride, name)
                    }
                }),
                false => start,
            };
            s.m.add_incoming(phi, entry, from);
        }
        phi
    }
}

/// The phi that starts at zero and has one added to it, if there is one.
fn counter_of(s: &Solver, cycle: Cycle) -> Option<Inst> {
    let (m, header) = (&*s.m, s.loops.header(cycle));
    let (entry, latch) = (s.loops.sole_way_in(m, cycle)?, s.loops.latch(m, cycle)?);
    m.phis(header).filter(|&phi| m.operands(phi).len() == 2).find(|&phi| {
        let next = m.incoming_value(phi, latch).and_then(|next| m.as_binary(next));
        m.incoming_value(phi, entry).and_then(|start| m.as_u64(start)) == Some(0)
            && next.is_some_and(|(op, left, right)| {
                op == BinOp::Add && left == phi && m.as_u64(right) == Some(1)
            })
    })
}

/// What `increment` steps on from, if all else that it needs is there at `place`. A `getelementptr`
/// must be over bytes, unless it `may_scale`.
pub fn increment_source(s: &Solver, increment: Inst, place: Inst, may_scale: bool) -> Option<Inst> {
    let (source, steps) = s.m.operands(increment).split_first()?;
    let is_step = match s.m[increment].op {
        Op::Binary(BinOp::Add | BinOp::Sub) | Op::Cast(CastOp::BitCast) => true,
        Op::Gep(ty) => may_scale || ty == Type::I8 || steps.iter().all(|step| step.is_constant()),
        _ => false,
    };
    let is_ready = |&step: &Value| s.dominators.dominates_inst(s.m, step, place);
    source.as_inst().filter(|_| is_step && increment != place && steps.iter().all(is_ready))
}

/// Moves `increment` up to `place`, with those that it steps on from, and says whether it is then
/// ready there. Its flags may hold only where it was, so the caller can have them worked out anew.
pub fn hoist_increment(s: &mut Solver, increment: Inst, place: Inst, renews_flags: bool) -> bool {
    let is_ready = |inst: Inst| s.dominators.dominates_inst(s.m, inst, place);
    let (mut chain, was_ready) = (vec![increment], is_ready(increment));
    if !was_ready {
        let (from, to) = (s.m.block_of(increment), s.m.block_of(place));
        if s.m[place].op == Op::Phi
            || !s.dominators.dominates(to, from)
            || !stays_closed_on_moving(s, increment, to)
        {
            return false;
        }
        loop {
            match increment_source(s, chain[chain.len() - 1], place, true) {
                Some(source) if is_ready(source) => break,
                Some(source) => chain.push(source),
                None => return false,
            }
        }
    }
    for inst in chain.into_iter().rev() {
        if !was_ready {
            s.m.move_inst(inst, place.into());
        }
        if renews_flags {
            s.m[inst].flags = Flags::empty();
            s.add_proved_flags(inst);
        }
    }
    true
}

fn stays_closed_on_moving(s: &Solver, inst: Inst, to: Block) -> bool {
    let (m, loops) = (&*s.m, s.loops);
    let (old, new) = (loops.innermost(m.block_of(inst)), loops.innermost(to));
    let holds = |outer: Option<Cycle>, block| outer.is_none_or(|it| loops.contains(it, block));
    let is_beside = |block: Option<Block>| block.is_some_and(|it| loops.innermost(it) == new);
    (holds(new, m.block_of(inst)) || m.uses(inst).all(|slot| is_beside(m.block_of_use(slot))))
        && (holds(old, to)
            || m.operands(inst).iter().all(|it| is_beside(it.as_inst().map(|def| m.block_of(def)))))
}
