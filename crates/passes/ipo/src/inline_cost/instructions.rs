//! Which instructions of the callee would be free after inlining.

use wavepass_analysis::fold::fold_with_operands;
use wavepass_analysis::tracking::{GepIndex, classes_implied};
use wavepass_analysis::{Query, simplify_op};
use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, BinOp, CastOp, Flags, Inst, IntPredicate, MdKind, Op, Type, Value,
    Values,
};
use wavepass_target::SwitchForm;

use super::walk::{Step, Stop, Walk};
use super::{TOO_MUCH_STACK, Term};

const MOST_BYTES_OF_FOLDED_ALLOCAS: u64 = 65536;

impl Walk<'_> {
    pub(super) fn visit(&mut self, inst: Inst) -> Step {
        let m = &*self.m;
        Ok(match m[inst].op {
            Op::Alloca { ty, .. } => return self.alloca(inst, ty),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return self.call(inst),
            Op::IndirectBr => return Err(Stop::Obstacle("indirect branch")),
            Op::Phi => {
                self.phi(inst);
                true
            }
            Op::Gep(source) => self.folds(inst) || self.gep(inst, source),
            Op::Cast(op) => self.folds(inst) || self.cast(inst, op),
            Op::ICmp(predicate) => self.folds(inst) || self.compare(inst, predicate),
            Op::FCmp(_) => {
                self.folds(inst)
                    || self
                        .ends_recursion(inst)
                        .is_some_and(|it| self.becomes(inst, Value::bool(it)))
            }
            Op::Binary(_) | Op::FNeg => self.arithmetic(inst),
            Op::Load(_) | Op::Store(_) => self.access(inst),
            Op::ExtractValue(_) => self.extract(inst).is_some() || self.by_price(inst),
            Op::InsertValue(_) => self.folds(inst) || self.by_price(inst),
            Op::Select => self.select(inst).is_some() || self.by_price(inst),
            Op::Ret => !std::mem::replace(&mut self.has_returned, true),
            Op::Br => m.as_conditional_branch(inst).is_none_or(|(condition, ..)| {
                self.is_number(condition) || m.attachment(inst, MdKind::MAKE_IMPLICIT).is_some()
            }),
            Op::Switch => self.is_number(m.operand(inst, 0)) || self.switch(inst),
            Op::Unreachable => true,
            Op::Resume | Op::CleanupRet | Op::CatchRet => false,
            _ => self.by_price(inst),
        })
    }

    pub(super) fn constant(&self, value: Value) -> Option<Value> {
        let known = if value.is_constant() { value } else { *self.known.get(&value)? };
        known.is_constant().then_some(known)
    }

    fn is_number(&self, value: Value) -> bool {
        self.constant(value).is_some_and(|it| self.m.as_int(it).is_some())
    }

    fn operands_put_in(&self, inst: Inst) -> Values {
        self.m.operands(inst).iter().map(|&it| self.constant(it).unwrap_or(it)).collect()
    }

    /// Always true, as such an instruction is free.
    pub(super) fn becomes(&mut self, inst: Inst, value: Value) -> bool {
        self.known.insert(inst.into(), value);
        true
    }

    fn folds(&mut self, inst: Inst) -> bool {
        let operands: Option<Values> =
            self.m.operands(inst).iter().map(|&it| self.constant(it)).collect();
        let folded = operands.and_then(|it| fold_with_operands(self.m, inst, &it));
        folded.is_some_and(|it| self.becomes(inst, it))
    }

    fn has_no_price(&self, inst: Inst) -> bool {
        self.site.costs.cost(self.m, inst) == 0
    }

    /// For an instruction of which nothing more is known.
    pub(super) fn by_price(&mut self, inst: Inst) -> bool {
        self.has_no_price(inst) || self.pin_operands(inst)
    }

    /// Always false, as such an instruction stays.
    fn pin_operands(&mut self, inst: Inst) -> bool {
        (0..self.m.operands(inst).len()).for_each(|index| self.pin(self.m.operand(inst, index)));
        false
    }

    /// The alloca that `pointer` is in, if that may yet split.
    fn splittable(&self, pointer: Value) -> Option<Inst> {
        self.alloca_of.get(&pointer).copied().filter(|it| self.waived.contains_key(it))
    }

    /// Gives up hope that the alloca behind `pointer` splits.
    fn pin(&mut self, pointer: Value) {
        if let Some(waived) = self.alloca_of.get(&pointer).and_then(|it| self.waived.remove(it)) {
            self.ledger.charge(Term::UnsplitAllocas, waived);
            self.forget_loads();
        }
    }

    pub(super) fn forget_loads(&mut self) {
        if let Some((_, waived)) = self.loaded.take() {
            self.ledger.charge(Term::Instructions, waived);
        }
    }

    /// Whether a use of `pointer` goes away when its alloca splits. One that is not `simple` pins it.
    fn splits_away(&mut self, pointer: Value, is_simple: bool) -> bool {
        match self.alloca_of.get(&pointer).and_then(|it| self.waived.get_mut(it)) {
            Some(waived) if is_simple => {
                *waived += i64::from(self.settings.instruction);
                return true;
            }
            _ => self.pin(pointer),
        }
        false
    }

    pub(super) fn inherit_alloca(&mut self, inst: Inst, from: Value) {
        self.alloca_of.extend(self.splittable(from).map(|alloca| (inst.into(), alloca)));
    }

    fn inherit_offset(&mut self, inst: Inst, from: Value) {
        self.offsets.extend(self.offsets.get(&from).map(|it| (inst.into(), it.clone())));
    }

    /// For a phi or a select that is sure to yield the pointer `from`.
    fn inherit_pointer(&mut self, inst: Inst, from: Value) {
        if self.m.is_ptr(self.m.ty(inst)) && self.offsets.contains_key(&from) {
            self.inherit_offset(inst, from);
            self.inherit_alloca(inst, from);
        }
    }

    fn alloca(&mut self, alloca: Inst, ty: Type) -> Step {
        let count = self.m.operand(alloca, 0);
        self.pin(count);
        let m = &*self.m;
        let folded =
            self.known.get(&count).and_then(|&it| m.as_int(it)).map(|it| it.limited(u64::MAX));
        let bytes = m.alloc_size(ty).saturating_mul(folded.unwrap_or(1));
        self.stack_bytes = self.stack_bytes.saturating_add(bytes);
        let is_dynamic = match folded {
            Some(_) => self.stack_bytes > MOST_BYTES_OF_FOLDED_ALLOCAS,
            None => !m.is_static_alloca(alloca),
        };
        let caller = self.site.caller;
        let calls_itself =
            |it: Inst| m[it].op.call_site().is_some() && m.function_of(it) == Some(caller);
        if is_dynamic {
            Err(Stop::Obstacle("dynamic alloca"))
        } else if self.stack_bytes > self.settings.recursive_stack
            && m.inst_users(caller).any(calls_itself)
        {
            Err(Stop::Obstacle(TOO_MUCH_STACK))
        } else {
            Ok(false)
        }
    }

    fn phi(&mut self, phi: Inst) -> Option<()> {
        let (m, block) = (&*self.m, self.m.block_of(phi));
        let mut values = (m.incoming(phi))
            .filter(|&(value, from)| value != phi && !self.is_dead_edge(from, block))
            .map(|(value, _)| value);
        let first = values.next()?;
        let (constant, offset) = (self.constant(first), self.offsets.get(&first));
        let is_uniform = (constant.is_some() || offset.is_some())
            && values.all(|it| {
                self.constant(it) == constant
                    && (constant.is_some() || self.offsets.get(&it) == offset)
            });
        drop(values);
        match constant {
            _ if !is_uniform => {}
            Some(constant) => _ = self.becomes(phi, constant),
            None => self.inherit_pointer(phi, first),
        }
        Some(())
    }

    fn gep(&mut self, gep: Inst, source: Type) -> bool {
        let (base, operands) = (self.m.operand(gep, 0), self.operands_put_in(gep));
        if !operands[1..].iter().all(|it| it.is_constant()) {
            self.pin(base);
            return self.site.costs.is_free_address(self.m, gep, &operands);
        }
        let m = &*self.m;
        let start = self.offsets.get(&base).filter(|_| m.flags(gep).contains(Flags::INBOUNDS));
        let moved = start.cloned().and_then(|(object, offset)| {
            let mut steps = GepIndex::all(m, source, &operands[1..]);
            Some((
                object,
                steps.try_fold(offset, |sum, it| Some(sum.add(&it.constant(m, sum.bits())?)))?,
            ))
        });
        self.offsets.extend(moved.map(|it| (gep.into(), it)));
        self.inherit_alloca(gep, base);
        true
    }

    fn cast(&mut self, cast: Inst, op: CastOp) -> bool {
        use CastOp::*;
        let (m, source) = (&*self.m, self.m.operand(cast, 0));
        let [from, to] = [m.ty(source), m.ty(cast)].map(|it| m.size_in_bits(m.scalar_type(it)));
        match op {
            BitCast | PtrToInt | IntToPtr => {
                if op == BitCast || from == to || op == IntToPtr && from < to {
                    self.inherit_offset(cast, source);
                }
                self.inherit_alloca(cast, source);
            }
            FPTrunc | FPExt | UIToFP | SIToFP | FPToUI | FPToSI => {
                self.pin(source);
                self.charge_if_emulated(cast);
            }
            _ => self.pin(source),
        }
        op == BitCast || self.has_no_price(cast)
    }

    fn charge_if_emulated(&mut self, inst: Inst) {
        if self.site.costs.target.emulates_floats(self.m, self.m.ty(inst)) {
            self.ledger.charge(Term::EmulatedFloats, self.settings.call);
        }
    }

    /// The offsets of the two operands, if they are from one base.
    fn offsets_of_operands(&self, inst: Inst) -> Option<[&ApInt; 2]> {
        let of = |index| self.offsets.get(&self.m.operand(inst, index));
        let ((base, left), (other, right)) = (of(0)?, of(1)?);
        (base == other && left.bits() == right.bits()).then_some([left, right])
    }

    fn compare(&mut self, compare: Inst, predicate: IntPredicate) -> bool {
        let m = &*self.m;
        let (left, right) = (m.operand(compare, 0), m.operand(compare, 1));
        let is_null_test = m.is_ptr(m.ty(right)) && m.is_null(right);
        let is_marked = |arg| {
            m.call_has_attr_at(
                self.site.call,
                AttrPlace::Param(m.arg_index(arg)),
                AttrKind::NonNull,
            )
        };
        let mut outcome = self.offsets_of_operands(compare).map(|[a, b]| predicate.holds(a, b));
        if is_null_test && predicate.is_equality() && outcome.is_none() {
            if left.as_arg().is_some_and(is_marked) || self.alloca_of.contains_key(&left) {
                outcome = Some(predicate == IntPredicate::Ne);
            } else if m.users(compare).all(|it| m.attachment(it, MdKind::MAKE_IMPLICIT).is_some()) {
                return true;
            }
        }
        match outcome.or_else(|| self.ends_recursion(compare)) {
            Some(outcome) => {
                let constant = self.m.const_bool(self.m.ty(compare), outcome);
                self.becomes(compare, constant)
            }
            None => self.splits_away(left, is_null_test),
        }
    }

    /// The outcome of the test that guards a recursive call, if it goes the other way in that call.
    fn ends_recursion(&self, compare: Inst) -> Option<bool> {
        let (m, call) = (&*self.m, self.site.call);
        let (param, bound) = (m.operand(compare, 0).as_arg()?, m.operand(compare, 1));
        let before = m
            .single_predecessor(m.block_of(call))
            .filter(|_| self.site.caller == self.site.callee)?;
        let (condition, yes, _) = m.as_conditional_branch(m.terminator(before))?;
        let (passed, holds) = (m.operand(call, m.arg_index(param)), yes == m.block_of(call));
        if condition != compare || !bound.is_constant() || passed == param {
            return None;
        }
        let facts = Query::default().facts(m).given(condition, holds);
        let again = match m[compare].op {
            Op::ICmp(predicate) => {
                let range = facts.range_with_bits(passed, predicate.is_signed());
                range.compare(predicate, &m.as_int(bound)?.clone().into())
            }
            Op::FCmp(predicate) => {
                let test =
                    classes_implied(m, Some(self.site.caller), predicate, (passed, bound), false)?;
                facts
                    .fp_class(passed)
                    .is_never(if holds { test.if_true } else { test.if_false })
                    .then_some(!holds)
            }
            _ => None,
        };
        again.filter(|&it| it != holds)
    }

    fn arithmetic(&mut self, inst: Inst) -> bool {
        let (op, flags, ty) = (self.m[inst].op, self.m[inst].flags.fast_math(), self.m.ty(inst));
        if op == Op::Binary(BinOp::Sub)
            && let Some([left, right]) = self.offsets_of_operands(inst)
            && let Some(bits) = self.m.int_bits(ty)
        {
            let distance = self.m.const_int(ty, left.sub(right).sext_or_trunc(bits));
            return self.becomes(inst, distance);
        }
        let operands = self.operands_put_in(inst);
        if let Some(simpler) = simplify_op(self.m, op, flags, ty, &operands, &Query::default()) {
            return !simpler.is_constant() || self.becomes(inst, simpler);
        }
        let is_negation = op == Op::FNeg
            || op == Op::Binary(BinOp::FSub)
                && self.m.as_float(self.m.operand(inst, 0)).is_some_and(|it| {
                    it.is_zero() && (it.is_negative() || flags.contains(Flags::NSZ))
                });
        if self.m.is_float(ty) && !is_negation {
            self.charge_if_emulated(inst);
        }
        self.pin_operands(inst)
    }

    fn access(&mut self, inst: Inst) -> bool {
        let (op, Some(pointer)) = (self.m[inst].op, self.m.accessed_pointer(inst)) else {
            return false;
        };
        if self.splits_away(pointer, op.access().is_some_and(|it| it.is_simple())) {
            return true;
        }
        match (op, &mut self.loaded) {
            (Op::Load(access), Some((pointers, waived))) => {
                if !pointers.insert(pointer) && access.is_unordered() {
                    *waived += i64::from(self.settings.instruction);
                    return true;
                }
            }
            _ => self.forget_loads(),
        }
        self.ledger.charge(Term::Instructions, self.settings.access);
        false
    }

    fn extract(&mut self, inst: Inst) -> Option<bool> {
        let whole = *self.known.get(&self.m.operand(inst, 0))?;
        let (op, ty) = (self.m[inst].op, self.m.ty(inst));
        let part = simplify_op(self.m, op, Flags::empty(), ty, &[whole], &Query::default())?;
        Some(self.becomes(inst, part))
    }

    /// `None` if the select stays.
    fn select(&mut self, select: Inst) -> Option<bool> {
        let &[condition, yes, no] = self.m.operands(select) else { return None };
        let constants = self.constant(yes).zip(self.constant(no));
        let chosen = match self.known.get(&condition).copied().filter(|it| it.is_constant()) {
            Some(condition) if self.m.is_all_ones(condition) => yes,
            Some(condition) if self.m.is_null(condition) => no,
            Some(condition) => {
                constants.and_then(|(yes, no)| self.m.fold_select(condition, yes, no))?
            }
            None if let Some((both, _)) = constants.filter(|(yes, no)| yes == no) => both,
            None if self.m.is_ptr(self.m.ty(select))
                && self.offsets.get(&yes)? == self.offsets.get(&no)? =>
            {
                self.inherit_pointer(select, yes);
                return Some(true);
            }
            None => return None,
        };
        if !chosen.is_constant() {
            self.inherit_pointer(select, chosen);
        }
        Some(!chosen.is_constant() || self.becomes(select, chosen))
    }

    /// Always false. A test is a comparison and a branch.
    fn switch(&mut self, switch: Inst) -> bool {
        let m = &*self.m;
        let default = m.first_non_phi(m.successor(switch, 0));
        let has_default = i64::from(default.is_none_or(|it| m[it].op != Op::Unreachable));
        let instructions =
            match self.site.costs.target.switch_form(m, switch, self.settings.has_indexed_branch) {
                SwitchForm::Table { entries } => entries as i64 + 2 + 2 * has_default,
                SwitchForm::Tests(count @ ..4) => 2 * (count as i64 - 1 + has_default),
                SwitchForm::Tests(count) => 2 * (3 * count as i64 / 2 - 1),
            };
        self.ledger.charge(Term::Switches, instructions * i64::from(self.settings.instruction));
        false
    }
}
