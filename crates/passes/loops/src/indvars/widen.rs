//! Gives an induction variable that is extended a wide twin, and moves its users over to that.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::evolution::{Expr, Test};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::IntPredicate::Sge;
use wavepass_ir::{ApInt, BinOp, CastOp, Edge, Flags, Inst, Op, Type, Value};
use wavepass_transform::describe_by;
use wavepass_transform::loops::Inductions;

pub(super) struct Plan {
    phi: Inst,
    ty: Type,
    signed: bool,
}

/// One use of a narrow value that has a wide twin.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub narrow: Inst,
    pub wide: Inst,
    /// How `wide` extends `narrow`.
    pub signed: bool,
    pub user: Inst,
    /// Whether `narrow` is never negative at this user, so that either extension serves.
    pub is_non_negative: bool,
}

pub(super) struct Widener<'w, 's, 'a> {
    pub this: &'w mut Inductions<'s, 'a>,
    pub ty: Type,
    pub bits: u32,
    pub phis: (Inst, Inst),
    /// The next value of the wide phi.
    pub increment: Option<(Inst, Expr)>,
    seen: FxHashSet<Inst>,
    pending: Vec<Link>,
    /// The uses at which tests in the loop show the value not to be negative.
    tested: FxHashMap<Inst, Inst>,
}

impl Plan {
    /// The widest legal type that `casts` extend to, unless sums in it cost more.
    pub fn of(this: &Inductions, phi: Inst, casts: &[Inst]) -> Option<Self> {
        let (m, mut plan) = (&*this.s.m, None::<Self>);
        let cost = |value: Value| this.budget.costs.binary_cost(m, BinOp::Add, m.ty(value));
        for &cast in casts {
            let Some((op @ (CastOp::SExt | CastOp::ZExt), source)) = m.as_cast(cast.into()) else {
                continue;
            };
            let (bits, signed) = (m.width(cast.into()), op == CastOp::SExt);
            if !m.data_layout.is_legal_int(bits)
                || bits <= this.s.bits_of(m.ty(phi))
                || cost(cast.into()) > cost(source)
            {
                continue;
            }
            match &mut plan {
                Some(plan) if bits <= m.scalar_bits(plan.ty) => plan.signed |= signed,
                _ => plan = Some(Self { phi, ty: m.ty(cast), signed }),
            }
        }
        plan.filter(|_| m.is_int(m.ty(phi)))
    }

    /// Returns the wide phi.
    pub fn widen(self, this: &mut Inductions, uses_tested_ranges: bool) -> Option<Inst> {
        let (Self { phi, ty, signed }, cycle) = (self, this.cycle);
        let (narrow, bits) = (this.s.of(phi.into()), this.s.bits_of(ty));
        let expr = this.s[narrow]
            .cycle()
            .map(|_| this.s.resize(narrow, bits, signed))
            .filter(|&it| this.s[it].cycle() == Some(cycle))?;
        let tested =
            if uses_tested_ranges { tested_non_negative(this, phi) } else { FxHashMap::default() };
        let top = this.s.m.first_insertion_point(this.s.loops.header(cycle)).next_inst()?;
        let wide = this.expander.expand(this.s, expr, top).as_inst()?;
        let (m, latch) = (&*this.s.m, this.s.loops.latch(this.s.m, cycle)?);
        let [old_next, next] =
            [phi, wide].map(|it| m.incoming_value(it, latch).and_then(Value::as_inst));
        let increment = next.map(|next| (next, this.s.of(next.into())));
        let (seen, pending) = (FxHashSet::from_iter([phi]), Vec::new());
        let mut widener =
            Widener { this, ty, bits, phis: (phi, wide), increment, seen, pending, tested };
        if let Some((old_next, next)) = old_next.zip(next) {
            let shared = if widener.step_alike(old_next, next) {
                widener.this.s.m[old_next].flags
            } else {
                Flags::empty()
            };
            let m = &mut *widener.this.s.m;
            (m[next].loc, m[next].flags) =
                (m[old_next].loc, m[next].flags | (shared & (Flags::NUW | Flags::NSW)));
        }
        widener.enqueue_users(phi, wide, signed);
        while let Some(link) = widener.pending.pop() {
            if let Some((wide, signed)) = widener.move_over(link) {
                widener.enqueue_users(link.user, wide, signed);
            }
            widener
                .this
                .dead
                .extend(widener.this.s.m.is_unused(link.narrow).then_some(link.narrow));
        }
        describe_by(this.s.m, this.s.dominators, phi, wide.into(), wide);
        Some(wide)
    }
}

impl Widener<'_, '_, '_> {
    /// Whether each is the same operation on its own phi.
    pub fn step_alike(&self, narrow: Inst, wide: Inst) -> bool {
        let (m, (narrow_phi, wide_phi)) = (&*self.this.s.m, self.phis);
        matches!(m[narrow].op, Op::Binary(_))
            && m[narrow].op == m[wide].op
            && m.operands(narrow).contains(&narrow_phi.into())
            && m.operands(wide).contains(&wide_phi.into())
    }

    fn enqueue_users(&mut self, narrow: Inst, wide: Inst, signed: bool) {
        let s = &mut *self.this.s;
        let expr = s.of(narrow.into());
        let zero = s.number(expr, 0);
        let is_never_negative = s.holds(Test::new(Sge, expr, zero));
        for user in s.m.inst_users(narrow).filter(|&user| self.seen.insert(user)) {
            let is_non_negative = is_never_negative || self.tested.get(&user) == Some(&narrow);
            self.pending.push(Link { narrow, wide, signed, user, is_non_negative });
        }
    }
}

/// The users in the loop, each with its operand `x +nsw C`, at which tests of `x` show that this is
/// not negative.
fn tested_non_negative(this: &mut Inductions, phi: Inst) -> FxHashMap<Inst, Inst> {
    let (mut tested, mut pending, mut seen) =
        (FxHashMap::default(), vec![phi], FxHashSet::from_iter([phi]));
    while let Some(def) = pending.pop() {
        let first_new = pending.len();
        pending.extend(
            this.s.m.inst_users(def).filter(|&user| this.contains(user) && seen.insert(user)),
        );
        let m = &*this.s.m;
        let sum = m
            .as_binary(def.into())
            .filter(|&(op, ..)| op == BinOp::Add && m[def].flags.contains(Flags::NSW));
        let Some((x, offset)) = sum
            .and_then(|(_, x, it)| Some((x, m.as_int(it).filter(|it| !it.is_negative())?.clone())))
        else {
            continue;
        };
        for &user in &pending[first_new..] {
            tested.extend(is_tested_non_negative(this, x, &offset, user).then_some((user, def)));
        }
    }
    tested
}

fn is_tested_non_negative(this: &mut Inductions, x: Value, offset: &ApInt, user: Inst) -> bool {
    let (block, s) = (this.s.m.block_of(user), &mut *this.s);
    let (loops, dominators) = (s.loops, s.dominators);
    let mut sums = wavepass_analysis::ConstantRange::full(offset.bits());
    for from in dominators.ancestors(block).skip(1).take_while(|&it| loops.contains(this.cycle, it))
    {
        let Some((condition, yes, no)) = s.m.as_conditional_branch(s.m.terminator(from)) else {
            continue;
        };
        let Some((predicate, _, bound)) =
            s.m.as_icmp(condition).filter(|&(_, left, _)| left == x && yes != no)
        else {
            continue;
        };
        for (to, predicate) in [(yes, predicate), (no, predicate.inverse())] {
            if dominators.edge_dominates(s.m, Edge { from, to }, block) {
                let bound = s.of(bound);
                let allowed = s.range(bound, true).allowed(predicate);
                sums =
                    allowed.binary(BinOp::Add, Flags::NSW, &offset.clone().into()).intersect(&sums);
            }
        }
    }
    !sums.smin().is_negative()
}
