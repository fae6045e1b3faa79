//! What the callee's own calls would cost after inlining.

use wavepass_analysis::calls::is_annotation;
use wavepass_analysis::fold::{can_fold_call, fold_call};
use wavepass_analysis::tracking::{object_size, strip_constant_offsets};
use wavepass_ir::{AttrKind, Flags, Function, Inst, Intrinsic as I, Op, Value, Values};
use wavepass_target::stays_a_call;

use super::walk::{Step, Stop, Walk, weigh};
use super::{Candidate, Heat, Settings, Term, Verdict, call_number};

/// The threshold for a call that inlining makes direct.
pub const DEVIRTUALISED_THRESHOLD: i32 = 100;

impl Walk<'_> {
    pub(super) fn call(&mut self, call: Inst) -> Step {
        let (m, host) = (&*self.m, self.site.callee);
        if let Some(bonus) = call_number(m, call, "call-threshold-bonus") {
            self.ledger.raise("an attribute says so", bonus);
        }
        if let Some(cost) = call_number(m, call, "call-inline-cost") {
            self.ledger.charge(Term::Attributes, cost);
            return Ok(true);
        } else if m.call_has_attr(call, AttrKind::ReturnsTwice)
            && !m.function_has_attr(host, AttrKind::ReturnsTwice)
        {
            return Err(Stop::Obstacle("exposes returns twice"));
        }
        self.forbids_copies |=
            matches!(m[call].op, Op::Call(_)) && m.call_has_attr(call, AttrKind::NoDuplicate);
        let target = self.constant(m.callee(call)).and_then(Value::as_function);
        let target = target.filter(|&it| m[it].ty == m.call_site(call).ty);
        let mut writes = m.call_memory(call).may_write();
        match target {
            None => self.charge_arguments(call),
            Some(target) if self.folds_call(call, target) => return Ok(true),
            Some(_) if let Some(intrinsic) = self.m.called_intrinsic(call) => {
                return self.intrinsic(call, intrinsic, writes);
            }
            Some(target) if target == host => return Err(Stop::Obstacle("recursive")),
            Some(target) => {
                let was_indirect = self.m.called_function(call).is_none();
                writes &= !was_indirect || self.m.function_attrs(target).memory().may_write();
                if stays_a_call(self.m, target) {
                    self.charge_arguments(call);
                    match was_indirect && self.looks_ahead {
                        true => self.look_ahead(call, target),
                        false => self.ledger.charge(Term::Calls, self.settings.call),
                    }
                }
            }
        }
        if writes {
            self.forget_loads();
        }
        Ok(self.by_price(call))
    }

    fn charge_arguments(&mut self, call: Inst) {
        let count = self.m.call_args(call).len() as i64;
        self.ledger.charge(Term::Calls, count * i64::from(self.settings.instruction));
    }

    fn folds_call(&mut self, call: Inst, target: Function) -> bool {
        let args: Option<Values> =
            self.m.call_args(call).iter().map(|&it| self.constant(it)).collect();
        let args = args.filter(|_| can_fold_call(self.m, call));
        args.and_then(|it| fold_call(self.m, call, target, &it))
            .is_some_and(|it| self.becomes(call, it))
    }

    /// Credits what would be left of the threshold if the call, now direct, were inlined too.
    fn look_ahead(&mut self, call: Inst, target: Function) {
        let settings = Settings { threshold: DEVIRTUALISED_THRESHOLD, ..*self.settings };
        let site = Candidate {
            call,
            caller: self.site.callee,
            callee: target,
            heat: Heat::Usual,
            ..self.site
        };
        if let Verdict::Weighed(inner) = weigh(self.m, self.analyses, site, &settings, false) {
            let spare = inner.threshold.saturating_sub(inner.cost);
            self.ledger.charge(Term::KnownCallees, -spare.max(0));
        }
    }

    fn intrinsic(&mut self, call: Inst, intrinsic: I, writes: bool) -> Step {
        let first = self.m.operand(call, 0);
        Ok(match intrinsic {
            I::ICALL_BRANCH_FUNNEL | I::LOCALESCAPE => {
                return Err(Stop::Obstacle("uninlinable intrinsic"));
            }
            I::VA_START => return Err(Stop::Obstacle("varargs")),
            I::LOAD_RELATIVE => {
                self.ledger.charge(Term::Instructions, 3 * i64::from(self.settings.instruction));
                false
            }
            I::MEMSET | I::MEMCPY | I::MEMMOVE => {
                self.forget_loads();
                false
            }
            I::LAUNDER_INVARIANT_GROUP | I::STRIP_INVARIANT_GROUP => {
                self.inherit_alloca(call, first);
                true
            }
            I::IS_CONSTANT => self.becomes(call, Value::bool(self.constant(first).is_some())),
            I::OBJECTSIZE if self.m.operand(call, 3) == Value::TRUE => false,
            I::OBJECTSIZE => {
                let (object, offset) = strip_constant_offsets(self.m, first, Flags::empty());
                let unknown = if self.m.operand(call, 1) == Value::TRUE { 0 } else { -1 };
                let left =
                    object_size(self.m, object).map(|it| it.saturating_sub(offset.low_u64()));
                let size = self.m.const_i64(self.m.ty(call), left.map_or(unknown, |it| it as i64));
                self.becomes(call, size)
            }
            _ => {
                if writes && !is_annotation(intrinsic) {
                    self.forget_loads();
                }
                self.by_price(call)
            }
        })
    }
}
