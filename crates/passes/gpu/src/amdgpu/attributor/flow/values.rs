//! What a value, an argument or a result may be.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_analysis::simplify::simplify_with_operands;
use wavepass_analysis::{Conditions, Cycles, Query};
use wavepass_ir::{
    Arg, AttrKind, CastOp, Def, DomTree, Function, Inst, Module, Op, TailKind, Type, Value,
};

use super::{ACROSS, ANYWHERE, Candidate, Flow, Outcome, Question, Scope, WITHIN};
use crate::amdgpu::attributor::callers::{binding_calls, is_examined};

const MOST_STEPS: usize = 64;

/// The candidates for one question.
struct Search {
    function: Option<Function>,
    subject: Value,
    found: Vec<Candidate>,
    pending: Vec<Candidate>,
}

/// `value` as a `ty`, if it is one or is a constant that can be made one.
pub(super) fn with_type(m: &mut Module, value: Value, ty: Type) -> Option<Value> {
    match () {
        () if m.ty(value) == ty => Some(value),
        () if m.is_poison(value) => Some(m.poison(ty)),
        () if m.is_undef_or_poison(value) => Some(m.undef(ty)),
        () if value.is_constant() && m.is_ptr(m.ty(value)) && m.is_ptr(ty) => {
            Some(m.const_cast(CastOp::AddrSpaceCast, value, ty))
        }
        () => None,
    }
}

/// The value that all candidates agree on. `undef` agrees with any.
pub(super) fn single_value(m: &mut Module, candidates: &[Candidate], ty: Type) -> Option<Value> {
    let mut agreed = None;
    for candidate in candidates {
        let value = with_type(m, candidate.value, ty)?;
        match agreed {
            Some(known) if !m.is_undef_or_poison(known) => {
                (known == value || m.is_undef_or_poison(value)).then_some(())?;
            }
            _ => agreed = Some(value),
        }
    }
    Some(agreed.unwrap_or_else(|| m.undef(ty)))
}

fn is_copied(m: &Module, param: Arg) -> bool {
    use AttrKind as A;
    let kinds = [A::ByVal, A::ByRef, A::StructRet, A::InAlloca, A::Preallocated];
    kinds.into_iter().any(|kind| m.arg_attrs(param).has(kind))
}

impl Flow<'_> {
    pub(super) fn find_values(&mut self, question: Question) -> Outcome {
        let (subject, place) = (self.subject(question), self.place_of(question));
        let (function, found, pending) = (self.function_of(question), Vec::new(), Vec::new());
        let search = &mut Search { function, subject, found, pending };
        let start = Candidate { value: subject, place, scope: ANYWHERE };
        match (question, subject.def()) {
            (Question::Returned(function), _) => self.follow_returns(search, function)?,
            _ if let Some(value) = self.plain_constant(subject) => {
                self.add(search, Candidate { value, ..start });
            }
            (Question::Value(_), Def::Arg(param)) => self.follow_callers(search, param)?,
            (Question::Value(_), Def::Inst(call)) if self.m[call].op.call_site().is_some() => {
                self.follow_callee(search, call)?;
            }
            _ => self.follow_operands(search, start)?,
        }
        Some(std::mem::take(&mut search.found))
    }

    fn add(&mut self, search: &mut Search, Candidate { value, place, scope }: Candidate) {
        if !value.is_constant()
            && self.m.is_int(self.m.ty(value))
            && let Some(numbers) = self.ask(Question::Numbers(value))
        {
            search.found.extend(numbers.into_iter().map(|it| Candidate { scope, ..it }));
            return;
        }
        let place = place.filter(|_| self.m.as_int(value).is_none());
        let scope = if self.is_in(value, search.function) { scope } else { scope | ACROSS };
        search.found.push(Candidate { value, place, scope });
    }

    fn is_in(&self, value: Value, function: Option<Function>) -> bool {
        value.is_constant() || self.m.function_of(value) == function
    }

    fn follow_callers(&mut self, search: &mut Search, param: Arg) -> Option<()> {
        let calls =
            binding_calls(self.m, search.function?).filter(|_| !is_copied(self.m, param))?;
        let (index, mut passed) = (self.m.arg_index(param), Vec::new());
        for call in calls {
            self.m.call_args(call).get(index)?;
            passed.extend(self.candidates(Question::Passed(call, index as u32), ACROSS)?);
        }
        for candidate in passed {
            candidate.value.is_constant().then_some(())?;
            self.add(search, Candidate { scope: ANYWHERE, ..candidate });
        }
        Some(())
    }

    fn follow_returns(&mut self, search: &mut Search, function: Function) -> Option<()> {
        (self.m.has_body(function) && self.m.return_type(function) != Type::VOID).then_some(())?;
        let promised = self.returned_param(function);
        let results: Vec<(Value, Option<Inst>)> = match promised {
            Some(value) => {
                self.add(search, Candidate { value, place: None, scope: ANYWHERE });
                vec![(value, None)]
            }
            None => {
                self.returns(function).iter().map(|&it| (self.m.operand(it, 0), Some(it))).collect()
            }
        };
        if !is_examined(self.m, function) {
            return promised.map(drop);
        }
        for (value, exit) in results {
            if matches!(self.m.op(value), Some(Op::Phi | Op::Select)) {
                self.add(search, Candidate { value, place: exit, scope: ANYWHERE });
                self.candidates(Question::Value(value), ANYWHERE);
                continue;
            }
            for scope in [ACROSS, WITHIN] {
                let found = self.candidates(Question::Value(value), scope)?;
                let are_own =
                    scope == ACROSS && found.iter().all(|it| self.is_in(it.value, Some(function)));
                for Candidate { value, place, .. } in found {
                    let scope = if are_own { ANYWHERE } else { scope };
                    self.add(search, Candidate { value, place: place.or(exit), scope });
                }
                if are_own {
                    break;
                }
            }
        }
        Some(())
    }

    fn follow_callee(&mut self, search: &mut Search, call: Inst) -> Option<()> {
        let callee = self.m.callee(call).as_function().filter(|&it| self.m.has_body(it))?;
        (self.m.call_site(call).tail != Some(TailKind::MustTail)).then_some(())?;
        let place = Some(call);
        for scope in [WITHIN, ACROSS] {
            for Candidate { mut value, .. } in self.candidates(Question::Returned(callee), scope)? {
                if let Some(param) = value.as_arg()
                    && self.m.function_of(param) == Some(callee)
                    && self.m.arg_index(param) < self.m.call_args(call).len()
                    && !is_copied(self.m, param)
                {
                    let question = Question::Passed(call, self.m.arg_index(param) as u32);
                    let Some(passed) = self.simplified(question, WITHIN) else { continue };
                    value = passed;
                }
                if scope == WITHIN && !self.is_in(value, search.function) {
                    self.add(search, Candidate { value: call.into(), place, scope });
                    break;
                }
                self.add(search, Candidate { value, place, scope });
            }
        }
        Some(())
    }

    fn follow_operands(&mut self, search: &mut Search, start: Candidate) -> Option<()> {
        let mut seen = FxHashSet::default();
        search.pending.push(start);
        while let Some(next) = search.pending.pop() {
            let value = next.value;
            if !seen.insert(next) {
                continue;
            } else if seen.len() > MOST_STEPS {
                self.add(search, next);
            } else if let Some(value) = self.same_value(value) {
                search.pending.push(Candidate { value, ..next });
            } else if value.as_inst().and_then(|it| self.see_through(search, it, next)).is_some() {
                continue;
            } else if value != start.value || value.as_arg().is_some() {
                self.add_candidates_of(search, value, next.scope);
            } else {
                (next.place != start.place).then(|| self.add(search, next))?;
            }
        }
        Some(())
    }

    /// What `value` is only another name for.
    fn same_value(&mut self, value: Value) -> Option<Value> {
        let ty = self.m.ty(value);
        let source = match self.m.is_ptr(ty) {
            true => with_type(self.m, self.m.strip_pointer_casts(value), ty),
            false => {
                let call = value.as_inst().filter(|&it| self.m[it].op.call_site().is_some())?;
                let param = self.returned_param(self.m.callee(call).as_function()?)?.as_arg()?;
                self.m.call_args(call).get(self.m.arg_index(param)).copied()
            }
        };
        source.filter(|&it| it != value)
    }

    fn add_candidates_of(&mut self, search: &mut Search, value: Value, wanted: Scope) {
        let mut scopes = IndexMap::<(Value, Option<Inst>), Scope, FxBuildHasher>::default();
        for scope in [WITHIN, ACROSS].into_iter().filter(|it| it & wanted != 0) {
            for it in self.candidates(Question::Value(value), scope).into_iter().flatten() {
                *scopes.entry((it.value, it.place)).or_default() |= scope;
            }
        }
        for ((value, place), scope) in scopes {
            self.add(search, Candidate { value, place, scope });
        }
    }

    /// Puts what `inst` may be in its place, if that can be told from its operands.
    fn see_through(&mut self, search: &mut Search, inst: Inst, like: Candidate) -> Option<()> {
        let mut go_on = |value| search.pending.push(Candidate { value, ..like });
        match (self.m[inst].op, self.m.operands(inst)) {
            (Op::ICmp(_) | Op::FCmp(_), _) => self.decide_comparison(search, inst, like.scope)?,
            (Op::Select, &[condition, yes, no]) => {
                let Some(known) = self.simplified(Question::Value(condition), ACROSS) else {
                    return Some(());
                };
                match self.m.as_int(known) {
                    _ if self.m.is_undef_or_poison(known) => {}
                    Some(bit) => go_on(if bit.is_zero() { no } else { yes }),
                    None if search.subject == inst => [yes, no].into_iter().for_each(go_on),
                    None => self.add_simplified(search, inst, like),
                }
            }
            (Op::Phi, _) if search.subject == inst => {
                self.follow_edges(search, inst, like.scope)?
            }
            (Op::Phi, _) => {
                self.add_simplified(search, inst, Candidate { place: Some(inst), ..like })
            }
            (Op::Load(_), _) => self.loads_from_nowhere(inst).then_some(())?,
            (_, operands) => {
                let (old, mut new) = (operands.to_vec(), Vec::new());
                for &operand in &old {
                    let Some(value) = self.simplified(Question::Value(operand), WITHIN) else {
                        return Some(());
                    };
                    new.push(value);
                }
                (new != old).then_some(())?;
                go_on(self.simplify(inst, &new)?);
            }
        }
        Some(())
    }

    fn add_simplified(&mut self, search: &mut Search, inst: Inst, like: Candidate) {
        if let Some(value) = self.simplified(Question::Value(inst.into()), like.scope) {
            self.add(search, Candidate { value, ..like });
        }
    }

    fn follow_edges(&mut self, search: &mut Search, phi: Inst, scope: Scope) -> Option<()> {
        let (m, block) = (&*self.m, self.m.block_of(phi));
        let cycles = self.analyses.get::<Cycles>(m, m.function_of(phi)?);
        let headed = cycles.innermost(block).filter(|&it| cycles.header(it) == block);
        for (value, from) in m.incoming(phi).filter(|&(value, _)| value != phi) {
            // That would be a value of another trip.
            if value
                .as_inst()
                .zip(headed)
                .is_some_and(|(it, cycle)| cycles.contains(cycle, m.block_of(it)))
            {
                return None;
            }
            search.pending.push(Candidate { value, place: Some(m.terminator(from)), scope });
        }
        Some(())
    }

    fn decide_comparison(&mut self, search: &mut Search, test: Inst, scope: Scope) -> Option<()> {
        let (ty, mut sides) = (self.m.ty(self.m.operand(test, 0)), Vec::new());
        for index in 0..2 {
            match self.candidates(Question::Value(self.m.operand(test, index)), WITHIN)? {
                found if found.is_empty() => return Some(()),
                found => sides.push(found),
            }
        }
        for (left, right) in
            sides[0].iter().flat_map(|a| sides[1].iter().map(move |b| (a.value, b.value)))
        {
            let value = match self.m.is_undef_or_poison(left) || self.m.is_undef_or_poison(right) {
                true => self.m.undef(self.m.ty(test)),
                false => {
                    let pair = [with_type(self.m, left, ty)?, with_type(self.m, right, ty)?];
                    self.simplify(test, &pair)?
                }
            };
            self.add(search, Candidate { value, place: None, scope });
        }
        Some(())
    }

    fn simplify(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let (m, function) = (&*self.m, self.m.function_of(inst)?);
        let dominators = self.analyses.get::<DomTree>(m, function);
        let assumed = self.assumptions.entry(function);
        let assumed =
            assumed.or_insert_with(|| Rc::new(Conditions::assumed_in(m, function))).clone();
        let query = Query::new(&dominators, &assumed).at(inst);
        simplify_with_operands(self.m, inst, operands, &query).filter(|&it| it != inst)
    }
}
