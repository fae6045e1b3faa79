//! The few integers that a value may be.

use wavepass_ir::{ApInt, BinOp, CastOp, Def, Inst, Op, Value};

use super::{ACROSS, ANYWHERE, Candidate, Flow, Outcome, Question};
use crate::amdgpu::attributor::callers::binding_calls;

impl Flow<'_> {
    /// Integer constants, or a lone `undef`.
    pub(super) fn numbers(&mut self, value: Value) -> Option<Vec<Value>> {
        match value.is_constant() {
            true => self.is_number(value).then(|| vec![value]),
            false => Some(self.ask(Question::Numbers(value))?.iter().map(|it| it.value).collect()),
        }
    }

    fn is_number(&self, value: Value) -> bool {
        self.m.is_int(self.m.ty(value))
            && (self.m.as_int(value).is_some() || self.m.is_undef_or_poison(value))
    }

    pub(super) fn find_numbers(&mut self, value: Value) -> Outcome {
        self.m.is_int(self.m.ty(value)).then_some(())?;
        let sources: Vec<Value> = match value.def() {
            Def::Arg(param) => {
                let (m, index) = (&*self.m, self.m.arg_index(param));
                let calls = binding_calls(m, m.function_of(param)?)?.into_iter();
                calls.map(|it| m.call_args(it).get(index).copied()).collect::<Option<_>>()?
            }
            Def::Inst(call) if self.m[call].op.call_site().is_some() => {
                let callee = self.m.called_function(call).filter(|&it| self.m.has_body(it))?;
                self.candidates(Question::Returned(callee), ACROSS)?
                    .iter()
                    .map(|it| it.value)
                    .collect()
            }
            _ => self.compute(value.as_inst()?)?,
        };
        let mut found = Vec::new();
        for source in sources {
            found.extend(self.numbers(source)?);
        }
        Some(
            found
                .into_iter()
                .map(|value| Candidate { value, place: None, scope: ANYWHERE })
                .collect(),
        )
    }

    fn constants(&mut self, value: Value) -> Option<Vec<Value>> {
        let found = self.candidates(Question::Value(value), ACROSS)?;
        let mut values: Vec<Value> = found.iter().map(|it| it.value).collect();
        values.iter().all(|&it| self.is_number(it)).then_some(())?;
        if values.iter().any(|&it| self.m.as_int(it).is_some()) {
            values.retain(|&it| self.m.as_int(it).is_some());
        }
        Some(values)
    }

    /// The same, with zero for `undef`.
    fn integers(&mut self, value: Value) -> Option<Vec<ApInt>> {
        let (constants, zero) =
            (self.constants(value)?, ApInt::zero(self.m.int_bits(self.m.ty(value))?));
        Some(constants.iter().map(|&it| self.m.as_int(it).unwrap_or(&zero).clone()).collect())
    }

    fn compute(&mut self, inst: Inst) -> Option<Vec<Value>> {
        let (op, ty) = (self.m[inst].op, self.m.ty(inst));
        match (op, self.m.operands(inst)) {
            (Op::Phi | Op::Load(_), _) => self.constants(inst.into()),
            (Op::Select, &[condition, yes, no]) => {
                match self.simplified(Question::Value(condition), ACROSS) {
                    Some(Value::TRUE) => self.constants(yes),
                    Some(Value::FALSE) => self.constants(no),
                    _ => Some([self.constants(yes)?, self.constants(no)?].concat()),
                }
            }
            (Op::Cast(cast @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), &[source]) => {
                let sources = self.constants(source)?.into_iter();
                let cast = |it| match self.m.as_int(it) {
                    Some(_) => self.m.const_cast(cast, it, ty),
                    None => self.m.undef(ty),
                };
                Some(sources.map(cast).collect())
            }
            (Op::Binary(_) | Op::ICmp(_), &[left, right]) => {
                let (lefts, rights) = (self.integers(left)?, self.integers(right)?);
                let pairs = lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b)));
                let results = pairs.filter_map(|(left, right)| apply(op, left, right));
                let results: Vec<Value> = results.map(|it| self.m.const_ap_int(it)).collect();
                let is_undecided =
                    results.contains(&Value::TRUE) && results.contains(&Value::FALSE);
                (matches!(op, Op::Binary(_)) || !is_undecided).then_some(results)
            }
            _ => None,
        }
    }
}

/// Only a division by zero has no result.
fn apply(op: Op, left: &ApInt, right: &ApInt) -> Option<ApInt> {
    let (zero, bits) = (ApInt::zero(left.bits()), left.bits());
    match op {
        Op::ICmp(predicate) => Some(ApInt::from_bool(predicate.holds(left, right))),
        Op::Binary(op) if op.is_int_div_rem() && right.is_zero() => None,
        Op::Binary(op) => Some(op.evaluate(left, right).unwrap_or_else(|| match op {
            BinOp::AShr => left.ashr(bits - 1),
            BinOp::SDiv => left.clone(),
            _ => zero,
        })),
        _ => None,
    }
}
