//! The expression of a value of the IR.

use wavepass_ir::{
    ApInt, BinOp, CastOp, Edge, Flags, Inst, Intrinsic, Op, Value, Values, Visit, depth_first,
};

use super::{Expr, Kind, MAX_HEIGHT, Solver, Terms, Wrap};
use crate::pattern::Inspect;
use crate::tracking::{GepIndex, gep_indices};

/// At this nesting, what a value is made of is done first, from the inside out.
const LISTING_NESTING: u32 = 16;

/// A value as the arithmetic that it stands for.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic {
    pub op: BinOp,
    pub left: Value,
    pub right: Value,
    pub wrap: Wrap,
    /// The value, unless it is written as another operation.
    itself: Option<Value>,
}

impl Solver<'_> {
    /// For a value of a type that is [covered](Self::covers).
    pub fn of(&mut self, value: Value) -> Expr {
        if let Some(known) = self.existing(value) {
            return known;
        }
        self.nested(|s| s.translate_with_operands(value)).unwrap_or_else(|| self.opaque(value))
    }

    pub fn existing(&mut self, value: Value) -> Option<Expr> {
        self.store.catch_up(self.m);
        self.store.by_value.get(&value).copied()
    }

    /// Translates the second of each pair, if the first has been and the second is still there.
    pub fn follow_copies(&mut self, pairs: &[(Inst, Inst)]) {
        for &(original, copy) in pairs {
            if !self.m.is_erased(copy) && self.existing(original.into()).is_some() {
                self.of(copy.into());
            }
        }
    }

    /// The values that have been found to compute it, in that order.
    pub fn values_of(&mut self, expr: Expr) -> Values {
        self.store.catch_up(self.m);
        Values::from_slice(&self[expr].memo.values)
    }

    fn translate_with_operands(&mut self, root: Value) -> Expr {
        let mut pending = vec![(root, true), (root, false)];
        if self.busy.nesting == LISTING_NESTING {
            pending.extend(self.untranslated_sources(root).into_iter().rev().map(|it| (it, false)));
        }
        let mut last = None;
        while let Some((value, has_operands)) = pending.pop() {
            last = self.existing(value);
            if last.is_none() && has_operands {
                let expr = self.translate(value).filter(|&expr| {
                    self.store.has_given_up |= self[expr].height > MAX_HEIGHT;
                    self[expr].height <= MAX_HEIGHT
                });
                let expr = expr.unwrap_or_else(|| self.opaque(value));
                self.store.bind(value, expr);
                last = self.existing(value);
            } else if last.is_none() {
                pending.push((value, true));
                pending.extend(self.needed_first(value).into_iter().map(|it| (it, false)));
            }
        }
        last.expect("the root is at the bottom of the stack")
    }

    /// All that `root` is computed from, by no back edge, with each after its own sources.
    fn untranslated_sources(&self, root: Value) -> Vec<Value> {
        let m = &*self.m;
        let sources = |value: Value| {
            let mut sources = Values::new();
            if let Some(phi) = m.as_phi(value) {
                let is_forward = |from| !self.dominators.dominates(m.block_of(phi), from);
                sources
                    .extend(m.incoming(phi).filter(|it| is_forward(it.1)).map(|(entry, _)| entry));
            } else if value.as_inst().is_some() {
                sources.extend_from_slice(m.operands(value));
            }
            sources.retain(|it| self.covers(m.ty(*it)) && !self.store.by_value.contains_key(it));
            sources
        };
        depth_first(sources(root), sources).filter_map(Visit::left).collect()
    }

    fn is_unreachable(&self, value: Value) -> bool {
        let home = value.as_inst().map(|inst| self.home(inst));
        home.is_some_and(|home| home.is_none_or(|block| !self.dominators.is_reachable(block)))
    }

    /// The operands that are translated before `value`, the last of them first.
    fn needed_first(&mut self, value: Value) -> Values {
        if !self.covers(self.m.ty(value)) || self.is_unreachable(value) {
            return Values::new();
        }
        if let Some(Arithmetic { op, left, right, .. }) = self.as_arithmetic(value) {
            let is_opaque = match op {
                BinOp::Add | BinOp::Mul => return self.links_of_chain(value),
                BinOp::Sub | BinOp::UDiv | BinOp::URem => false,
                BinOp::And | BinOp::Or if self.m.width(value) == 1 => false,
                _ => op == BinOp::LShr || self.m.as_int(right).is_none(),
            };
            return if is_opaque { Values::new() } else { [left, right][..].into() };
        }
        let m = &*self.m;
        let count = match m.op(value) {
            Some(Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt)) => 1,
            Some(Op::Cast(CastOp::BitCast)) => usize::from(self.covers(m.ty(m.operand(value, 0)))),
            Some(Op::Binary(_) | Op::Gep(_)) => m.operands(value).len(),
            Some(Op::Select) if self.may_look_into_select(value) => 3,
            Some(Op::Call(_) | Op::Invoke(_)) => match m.called_intrinsic(value) {
                _ if let Some(returned) = m.returned_argument(value) => {
                    return [returned][..].into();
                }
                Some(Intrinsic::ABS | Intrinsic::ANNOTATION | Intrinsic::PTR_ANNOTATION) => 1,
                Some(Intrinsic::USUB_SAT | Intrinsic::UADD_SAT) => 2,
                _ => m.as_min_max_call(value).map_or(0, |_| 2),
            },
            _ => return Values::new(),
        };
        m.operands(value)[..count].into()
    }

    /// The same kind of operation, if that is what the left operand is.
    fn next_link(&mut self, link: Arithmetic) -> Option<Arithmetic> {
        self.as_arithmetic(link.left).filter(|next| match link.op {
            BinOp::Mul => next.op == BinOp::Mul,
            _ => matches!(next.op, BinOp::Add | BinOp::Sub),
        })
    }

    fn links_of_chain(&mut self, value: Value) -> Values {
        let (mut needed, mut next) = (Values::new(), self.as_arithmetic(value));
        while let Some(link) = next {
            if let Some(done) = link.itself.filter(|&it| it != value && self.existing(it).is_some())
            {
                needed.push(done);
                break;
            }
            needed.push(link.right);
            let flagged = link.itself.and_then(Value::as_inst).filter(|_| !link.wrap.is_empty());
            let ends_here = link.op == BinOp::Sub;
            next = self
                .as_arithmetic(link.left)
                .filter(|_| ends_here)
                .or_else(|| self.next_link(link));
            next = next.filter(|_| !flagged.is_some_and(|inst| self.traps_if_poison(inst)));
            needed.extend(next.is_none().then_some(link.left));
        }
        needed
    }

    pub(super) fn as_arithmetic(&mut self, value: Value) -> Option<Arithmetic> {
        let m = &mut *self.m;
        if let Op::ExtractValue(path) = m.op(value)? {
            let call = m.operand(value, 0).as_inst().filter(|_| m[path] == [0])?;
            let (op, signed, left, right) = self.facts().as_checked_arithmetic(call.into())?;
            let wrap =
                Wrap::of_sign(signed).when(op != BinOp::Mul && self.is_used_only_unwrapped(call));
            return Some(Arithmetic { op, left, right, wrap, itself: None });
        }
        let (op, left, right) = m.as_binary(value)?;
        let (bits, constant) = (m.int_bits(m.ty(value))?, m.as_int(right));
        let disguised = |op, right, wrap| Arithmetic { op, left, right, wrap, itself: None };
        Some(match op {
            BinOp::SDiv | BinOp::SRem => return None,
            BinOp::Or if m.has_flags(value, Flags::DISJOINT) => {
                disguised(BinOp::Add, right, Wrap::BOTH)
            }
            BinOp::Xor if bits == 1 || constant.is_some_and(ApInt::is_signed_min) => {
                disguised(BinOp::Add, right, Wrap::ANY)
            }
            BinOp::LShr
                if let Some(amount) = constant.and_then(ApInt::to_u32).filter(|&it| it < bits) =>
            {
                disguised(BinOp::UDiv, m.const_ap_int(ApInt::one_bit_set(bits, amount)), Wrap::ANY)
            }
            _ => Arithmetic {
                op,
                left,
                right,
                wrap: Wrap::of_flags(m.flags(value)),
                itself: Some(value),
            },
        })
    }

    /// Whether a branch on the overflow bit of `call` guards every use of its result.
    fn is_used_only_unwrapped(&self, call: Inst) -> bool {
        let m = &*self.m;
        let (mut results, mut guards) = (Vec::new(), Vec::new());
        for user in m.inst_users(call) {
            match m[user].op {
                Op::ExtractValue(path) if m[path] == [0] => results.push(user),
                Op::ExtractValue(_) => guards.extend(m.inst_users(user)),
                _ => return false,
            }
        }
        guards.into_iter().any(|branch| {
            let Some((_, wrapped, fine)) = m.as_conditional_branch(branch) else { return false };
            let edge = Edge { from: m.block_of(branch), to: fine };
            wrapped != fine
                && results.iter().all(|&result| {
                    self.dominators.edge_dominates(m, edge, m.block_of(result))
                        || m.uses(result)
                            .all(|slot| self.dominators.edge_dominates_use(m, edge, slot))
                })
        })
    }

    /// `None` for a value that stays opaque.
    fn translate(&mut self, value: Value) -> Option<Expr> {
        let ty = Some(self.m.ty(value)).filter(|&ty| self.covers(ty))?;
        if let Some(int) = self.m.as_int(value) {
            return Some(self.constant(int.clone()));
        }
        if self.is_unreachable(value) {
            let poison = self.m.poison(ty);
            return Some(self.opaque(poison));
        }
        if let Some(arithmetic) = self.as_arithmetic(value) {
            return self.translate_arithmetic(arithmetic);
        }
        match self.m.op(value)? {
            Op::Cast(op) => self.translate_cast(op, self.m.operand(value, 0), self.bits_of(ty)),
            Op::Binary(op) => {
                let (left, right) = self.m.pair(value);
                let mut unsigned = |it| Some(self.of(it)).filter(|&it| self.is_non_negative(it));
                let (left, right) = (unsigned(left)?, unsigned(right)?);
                Some(if op == BinOp::SDiv {
                    self.divide(left, right)
                } else {
                    self.remainder(left, right)
                })
            }
            Op::Gep(_) => self.gep_with(value, None),
            Op::Phi => self.translate_phi(value.as_inst()?),
            Op::Select if self.may_look_into_select(value) => {
                let (condition, yes, no) = self.m.as_select(value)?;
                self.translate_choice(condition, yes, no)
            }
            Op::Call(_) | Op::Invoke(_) => self.translate_call(value),
            _ => None,
        }
    }

    fn translate_cast(&mut self, op: CastOp, source: Value, bits: u32) -> Option<Expr> {
        if op == CastOp::SExt
            && let Some(Arithmetic { op: BinOp::Sub, left, right, wrap, .. }) =
                self.as_arithmetic(source)
            && wrap.contains(Wrap::NSW)
        {
            let [left, right] = [left, right].map(|side| {
                let narrow = self.of(side);
                self.resize(narrow, bits, true)
            });
            return Some(self.minus_with(left, right, Wrap::NSW));
        }
        match op {
            CastOp::BitCast => self.covers(self.m.ty(source)).then(|| self.of(source)),
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt => {
                let source = self.of(source);
                let source = self.address(source)?;
                Some(self.resize(source, bits, op == CastOp::SExt))
            }
            _ => None,
        }
    }

    fn translate_call(&mut self, call: Value) -> Option<Expr> {
        if let Some(returned) = self.m.returned_argument(call) {
            return Some(self.of(returned));
        }
        if let Some((kind, left, right)) = self.m.as_min_max_call(call) {
            let terms = [self.of(left), self.of(right)];
            return Some(self.extreme(kind.into(), &terms));
        }
        let intrinsic = self.m.called_intrinsic(call)?;
        let mut argument = |index| self.of(self.m.operand(call, index));
        Some(match intrinsic {
            Intrinsic::ANNOTATION | Intrinsic::PTR_ANNOTATION => argument(0),
            Intrinsic::ABS => {
                let (x, never_lowest) = (argument(0), !self.m.is_null(self.m.operand(call, 1)));
                let negated = self.negate_with(x, Wrap::NSW.when(never_lowest));
                self.maximum(true, x, negated)
            }
            Intrinsic::USUB_SAT => {
                let (x, y) = (argument(0), argument(1));
                let taken = self.minimum(false, x, y);
                self.minus(x, taken)
            }
            Intrinsic::UADD_SAT => {
                let (x, y) = (argument(0), argument(1));
                let room = self.complement(y);
                let added = self.minimum(false, x, room);
                self.sum(&[added, y], Wrap::NUW)
            }
            _ => return None,
        })
    }

    /// What `gep` would be, if the index at a position were another.
    pub fn gep_with(&mut self, gep: Value, changed: Option<(usize, Expr)>) -> Option<Expr> {
        let steps: Vec<GepIndex> = gep_indices(self.m, gep).collect();
        let base = self.of(self.m.operand(gep, 0));
        let mut flags = self.m.flags(gep);
        if !flags.is_empty() && !gep.as_inst().is_some_and(|inst| self.flags_carry_over(inst)) {
            flags = Flags::empty();
        }
        let wrap = Wrap::NSW.when(flags.contains(Flags::NUSW)) | Wrap::of_flags(flags);
        let (bits, mut offsets) = (self[base].bits, Terms::new());
        for (position, step) in steps.into_iter().enumerate() {
            offsets.push(match step {
                GepIndex::Element { scalable: true, .. } => return None,
                GepIndex::Field(offset) => self.constant(ApInt::new(bits, offset)),
                GepIndex::Element { index, stride, .. } => {
                    let index = match changed {
                        Some((at, other)) if at == position => other,
                        _ => self.of(index),
                    };
                    let factors =
                        [self.resize(index, bits, true), self.constant(ApInt::new(bits, stride))];
                    self.product(&factors, wrap)
                }
            });
        }
        if offsets.is_empty() {
            return Some(base);
        }
        let offset = self.sum(&offsets, wrap);
        let climbs =
            wrap.contains(Wrap::NUW) || (wrap.contains(Wrap::NSW) && self.is_non_negative(offset));
        Some(self.sum(&[base, offset], Wrap::NUW.when(climbs)))
    }

    fn trusted_flags(&mut self, arithmetic: Arithmetic) -> Wrap {
        let inst =
            arithmetic.itself.and_then(Value::as_inst).filter(|_| !arithmetic.wrap.is_empty());
        arithmetic.wrap.when(inst.is_some_and(|inst| self.flags_carry_over(inst)))
    }

    fn translate_arithmetic(&mut self, arithmetic: Arithmetic) -> Option<Expr> {
        let Arithmetic { op, left, right, .. } = arithmetic;
        let (bits, constant) = (self.m.width(left), self.m.as_int(right).cloned());
        let amount = constant.as_ref().and_then(ApInt::to_u32).filter(|&amount| amount < bits);
        match op {
            BinOp::Add | BinOp::Mul => return Some(self.translate_chain(arithmetic)),
            BinOp::And
                if let Some(masked) = constant.as_ref().and_then(|it| self.masked(left, it)) =>
            {
                return Some(masked);
            }
            BinOp::Xor => return self.flipped(left, &constant?),
            BinOp::AShr => return self.shifted_back(left, amount?),
            BinOp::Shl => {
                let (amount, mut wrap) = (amount?, self.trusted_flags(arithmetic));
                if amount == bits - 1 && wrap == Wrap::NSW {
                    wrap = Wrap::ANY;
                }
                let factors = [self.of(left), self.constant(ApInt::one_bit_set(bits, amount))];
                return Some(self.product(&factors, wrap));
            }
            BinOp::Sub | BinOp::UDiv | BinOp::URem => {}
            BinOp::And | BinOp::Or if bits == 1 => {}
            _ => return None,
        }
        let (wrap, left, right) = (self.trusted_flags(arithmetic), self.of(left), self.of(right));
        Some(match op {
            BinOp::Sub => self.minus_with(left, right, wrap),
            BinOp::UDiv => self.divide(left, right),
            BinOp::URem => self.remainder(left, right),
            BinOp::And => self.minimum(false, left, right),
            _ => self.maximum(false, left, right),
        })
    }

    /// A run of sums or of products is built at once, up to one with flags that must be kept.
    fn translate_chain(&mut self, mut link: Arithmetic) -> Expr {
        let combine = if link.op == BinOp::Mul { Self::product } else { Self::sum };
        let mut terms = Terms::new();
        loop {
            if let Some(done) = link.itself.and_then(|value| self.existing(value)) {
                terms.push(done);
                break;
            }
            let (right, wrap) = (self.of(link.right), self.trusted_flags(link));
            if !wrap.is_empty() {
                let left = self.of(link.left);
                terms.push(match link.op {
                    BinOp::Sub => self.minus_with(left, right, wrap),
                    _ => combine(self, &[left, right], wrap),
                });
                break;
            }
            terms.push(if link.op == BinOp::Sub { self.negate(right) } else { right });
            let Some(next) = self.next_link(link) else {
                terms.push(self.of(link.left));
                break;
            };
            link = next;
        }
        combine(self, &terms, Wrap::ANY)
    }

    /// `x & mask`, if the mask has one run of ones but for bits that are clear in `x` anyway.
    fn masked(&mut self, x: Value, mask: &ApInt) -> Option<Expr> {
        if mask.is_zero() || mask.is_all_ones() {
            return Some(if mask.is_zero() { self.constant(mask.clone()) } else { self.of(x) });
        }
        let (bits, low, high) = (mask.bits(), mask.trailing_zeros(), mask.active_bits());
        let gaps = ApInt::bits_set(bits, low, high).xor(mask);
        if high - low == bits || !(gaps.is_zero() || self.facts().is_masked_zero(x, &gaps)) {
            return None;
        }
        let (mut x, mut shift) = (self.of(x), low);
        if let Some(scale) = self[x].under(Kind::Product).and_then(|first| self.int(first)) {
            let (common, mut factors) = (scale.trailing_zeros().min(low), self.terms(x));
            factors[0] = self.constant(scale.ashr(common));
            (x, shift) = (self.product(&factors, self[x].wrap), low - common);
        }
        let [down, up] = [shift, low].map(|amount| self.constant(ApInt::one_bit_set(bits, amount)));
        let shifted = self.divide(x, down);
        let field = self.truncate(shifted, high - low);
        let field = self.resize(field, bits, false);
        Some(self.times(field, up))
    }

    /// `x ^ mask`, if that flips all the bits of a field, or just its top one.
    fn flipped(&mut self, x: Value, mask: &ApInt) -> Option<Expr> {
        if mask.is_all_ones() {
            let x = self.of(x);
            return Some(self.complement(x));
        }
        let (op, _, kept) = x.as_inst().and(self.m.as_binary(x))?;
        let x = (op == BinOp::And && self.m.as_int(kept) == Some(mask)).then(|| self.of(x))?;
        let field = self[x].under(Kind::ZExt).filter(|&it| self[it].bits == mask.active_bits())?;
        let field = match mask.trunc(self[field].bits) {
            all if all.is_all_ones() => self.complement(field),
            top if top.is_signed_min() => {
                let top = self.constant(top);
                self.plus(field, top)
            }
            _ => return None,
        };
        Some(self.resize(field, mask.bits(), false))
    }

    /// `((x << n) + C) >>s m` is a sign extension, if `n` is at least `m`.
    fn shifted_back(&mut self, value: Value, amount: u32) -> Option<Expr> {
        if amount == 0 {
            return Some(self.of(value));
        }
        let (bits, (op, left, right)) = (self.m.width(value), self.m.as_binary(value)?);
        let (shift, offset) = match op {
            BinOp::Add => (left, self.m.as_int(right)?.clone()),
            _ => (value, ApInt::zero(bits)),
        };
        let (_, x, up) = self.m.as_binary(shift).filter(|it| it.0 == BinOp::Shl)?;
        let (x, kept) = (self.of(x), bits - amount);
        let narrow = self.truncate(x, kept);
        let up = self.m.as_int(up)?.to_u32().filter(|up| (amount..bits).contains(up))?;
        let scale = self.constant(ApInt::one_bit_set(kept, up - amount));
        let terms = [self.times(narrow, scale), self.constant(offset.ashr(amount).trunc(kept))];
        let narrow = self.sum(&terms, Wrap::ANY);
        Some(self.resize(narrow, bits, true))
    }
}
