//! Deduces what functions return: an argument, or a value that is `noundef`, `noalias` or `nonnull`.

use wavepass_analysis::alias::captures;
use wavepass_analysis::alias::objects::{arms, is_alloca, is_fresh};
use wavepass_analysis::tracking::pointer_alignment;
use wavepass_analysis::{ConstantRange, Query};
use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, Attributes, CastOp, Flags, Function, Module, Op, Type, Value,
    Visit, depth_first,
};

use super::Members;

fn returned_values(m: &Module, function: Function) -> impl Iterator<Item = Value> {
    let returns =
        m.blocks(function).map(|block| m.terminator(block)).filter(|&it| m[it].op == Op::Ret);
    returns.filter_map(|it| m.operands(it).first().copied())
}

/// The values that reach a `ret` through phis, selects, casts and the offsets that `passes` lets by.
fn sources(
    m: &Module,
    function: Function,
    is_final: &dyn Fn(Value) -> bool,
    passes: &dyn Fn(Value) -> bool,
) -> Vec<Value> {
    let inputs =
        |value: Value| match value.as_inst().filter(|_| !is_final(value)).map(|inst| m[inst].op)? {
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => Some(&m.operands(value)[..1]),
            Op::Gep(_) => passes(value).then(|| &m.operands(value)[..1]),
            _ => arms(m, value),
        };
    let all = depth_first(returned_values(m, function), |it| {
        inputs(it).unwrap_or_default().iter().copied()
    });
    all.filter_map(Visit::entered).filter(|&value| inputs(value).is_none()).collect()
}

impl Members<'_> {
    pub(super) fn deduce_returned_arguments(&mut self) {
        for function in self.exact() {
            let m = &*self.m;
            let mut returned =
                returned_values(m, function).map(|value| m.strip_pointer_casts(value));
            let only = returned.next().filter(|&first| returned.all(|other| other == first));
            drop(returned);
            if let Some(arg) =
                only.and_then(Value::as_arg).filter(|&arg| m.ty(arg) == m.return_type(function))
                && !m.args(function).any(|other| m.arg_attrs(other).has(AttrKind::Returned))
            {
                self.m.add_attr(
                    function,
                    AttrPlace::Param(self.m.arg_index(arg)),
                    AttrKind::Returned,
                );
            }
        }
    }

    pub(super) fn deduce_results(&mut self) {
        for function in self.lacking(AttrKind::NoUndef) {
            if !self.is_exact(function) {
                break;
            }
            let is_checked = self.m.return_type(function) != Type::VOID
                && !self.has(function, AttrKind::SanitizeMemory);
            if is_checked
                && returned_values(self.m, function)
                    .all(|value| is_defined(self.m, value, self.result_attrs(function)))
            {
                self.m.add_attr(function, AttrPlace::Return, AttrKind::NoUndef);
            }
        }
        let lacking = self.lacking(AttrKind::NoAlias);
        if lacking
            .iter()
            .all(|&it| self.is_exact(it) && (!self.returns_pointer(it) || self.allocates(it)))
        {
            self.mark_pointers(&lacking, AttrKind::NoAlias);
        }
        self.deduce_non_null();
    }

    fn result_attrs(&self, function: Function) -> &Attributes {
        self.m.attrs_at(self.m[function].attrs, AttrPlace::Return)
    }

    fn lacking(&self, kind: AttrKind) -> Vec<Function> {
        self.functions.iter().copied().filter(|&it| !self.result_attrs(it).has(kind)).collect()
    }

    fn returns_pointer(&self, function: Function) -> bool {
        self.m.is_ptr(self.m.return_type(function))
    }

    fn mark_pointers(&mut self, functions: &[Function], kind: AttrKind) {
        for &function in functions {
            if self.returns_pointer(function) {
                self.m.add_attr(function, AttrPlace::Return, kind);
            }
        }
    }

    fn is_result_of_member(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.calls_member(inst))
    }

    /// Whether it returns only null, or new memory of which it keeps no trace.
    fn allocates(&self, function: Function) -> bool {
        let m = &*self.m;
        sources(m, function, &|_| false, &|_| true).into_iter().all(|value| {
            let is_new =
                is_alloca(m, value) || is_fresh(m, value) || self.is_result_of_member(value);
            m.is_null(value)
                || m.is_undef_or_poison(value)
                || is_new && captures::while_running(m, value).is_empty()
        })
    }

    fn deduce_non_null(&mut self) {
        let (lacking, mut holds_for_all) = (self.lacking(AttrKind::NonNull), true);
        for &function in &lacking {
            if !self.is_exact(function) {
                return;
            } else if !self.returns_pointer(function) {
                continue;
            }
            let m = &*self.m;
            let is_non_null = |value| Query::default().facts(m).is_non_zero(value);
            let mut unsure =
                sources(m, function, &is_non_null, &|gep| m.flags(gep).contains(Flags::INBOUNDS));
            unsure.retain(|&value| !is_non_null(value));
            holds_for_all &= unsure.iter().all(|&value| self.is_result_of_member(value));
            if unsure.is_empty() {
                self.mark_pointers(&[function], AttrKind::NonNull);
            }
        }
        if holds_for_all {
            self.mark_pointers(&lacking, AttrKind::NonNull);
        }
    }
}

/// A value that breaks one of the other attributes becomes poison on its way out.
fn is_defined(m: &Module, value: Value, attrs: &Attributes) -> bool {
    let facts = Query::default().facts(m);
    let is_in_range = |(lower, upper): (&ApInt, &ApInt)| {
        ConstantRange::new(lower.clone(), upper.clone()).contains_range(&facts.range(value, false))
    };
    facts.is_well_defined(value)
        && (!attrs.has(AttrKind::NonNull) || facts.is_non_zero(value))
        && attrs.align().is_none_or(|align| pointer_alignment(m, value) >= align)
        && attrs.range().is_none_or(is_in_range)
}
