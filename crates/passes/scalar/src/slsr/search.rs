//! Finds the earlier reading from which a new one is best computed.

use wavepass_analysis::evolution::{Expr, Kind};
use wavepass_ir::{ApInt, Inst, Module, Type, Value};
use wavepass_transform::drop_poison_promises;

use super::forms::{Form, Shape, Work};
use super::{Part, Reading, Reducer, Shortcut};

/// The parts are tried in this order.
const PARTS: [Part; 3] = [Part::Base, Part::Stride, Part::Count];

/// A form with one part left out.
#[derive(PartialEq, Eq, Hash)]
pub struct Likeness {
    shape: Shape,
    ty: Type,
    base: Option<Expr>,
    count: Option<Value>,
    stride: Option<Expr>,
}

impl Form {
    fn without(&self, m: &Module, part: Part) -> Likeness {
        Likeness {
            shape: self.shape,
            ty: m.ty(self.inst),
            base: (part != Part::Base).then_some(self.base),
            count: (part != Part::Count).then_some(self.count),
            stride: (part != Part::Stride).then_some(self.stride_expr),
        }
    }

    pub(super) fn count<'m>(&self, m: &'m Module) -> &'m ApInt {
        m.as_int(self.count).expect("a count is constant")
    }

    /// What is left to do when the form is computed from another.
    pub(super) fn work_with(&self, m: &Module, shortcut: Shortcut) -> Work {
        let (difference, one) = (shortcut.difference, ApInt::one(2));
        let (count, stride) = match shortcut.part {
            Part::Base => (&one, difference),
            Part::Stride => (self.count(m), difference),
            Part::Count => (m.as_int(difference).expect("counts are constant"), self.stride),
        };
        Work::of(m, self.shape, None, count, stride)
    }
}

impl Reducer<'_> {
    pub(super) fn add(
        &mut self,
        inst: Inst,
        shape: Shape,
        base: Expr,
        count: ApInt,
        stride: Value,
    ) {
        let stride_expr = self.s.of(stride);
        if let Some(stride) = stride.as_inst()
            && !matches!(self.s[stride_expr].kind, Kind::Opaque | Kind::Constant)
        {
            let known = self.strides.entry(stride_expr).or_default();
            known.extend((!known.contains(&stride)).then_some(stride));
        }
        let form =
            Form { inst, shape, base, count: self.s.m.const_ap_int(count), stride, stride_expr };
        let (m, tree, readings) = (&*self.s.m, self.s.dominators, &self.readings);
        for part in PARTS {
            // In this order of blocks, what does not dominate now never will.
            let is_past = |it: &mut usize| {
                !tree.dominates(m.block_of(readings[*it].form.inst), m.block_of(inst))
            };
            let alike = self.alike.entry(form.without(m, part)).or_default();
            while alike.pop_if(is_past).is_some() {}
            alike.push(readings.len());
        }
        let work = Work::of(m, shape, self.s[base].int(), form.count(m), stride);
        let is_costly = work > Work::OneStepOnOneValue && !self.folds_into_access(&form);
        let nearest = is_costly.then(|| self.nearest_shortcut(&form, work)).flatten();
        let shortcut = nearest.map(|it| self.skip_ahead(&form, it));
        self.readings.push(Reading { form, shortcut });
    }

    fn folds_into_access(&self, form: &Form) -> bool {
        let (m, count) = (&*self.s.m, form.count(self.s.m));
        match (form.shape, count.to_i64().filter(|_| count.bits() <= 64)) {
            (Shape::Sum, Some(scale)) => self.costs.folds_sum(m, m.ty(form.inst), 0, scale, None),
            (Shape::Address, _) => self.costs.folds_into_own_access(m, form.inst),
            _ => false,
        }
    }

    /// The nearest with a constant difference, or else the nearest with any.
    fn nearest_shortcut(&mut self, form: &Form, work: Work) -> Option<Shortcut> {
        let mut variable = None;
        for &part in &PARTS[if form.shape == Shape::Product { 2 } else { 0 }..] {
            let key = form.without(self.s.m, part);
            // The last is the new reading itself.
            for at in (0..self.alike[&key].len() - 1).rev() {
                let Some(shortcut) = self.try_from(form, self.alike[&key][at], part, work) else {
                    continue;
                };
                if self.s.m.as_int(shortcut.difference).is_some() {
                    return Some(shortcut);
                }
                variable.get_or_insert(shortcut);
            }
        }
        variable
    }

    fn try_from(&mut self, form: &Form, from: usize, part: Part, work: Work) -> Option<Shortcut> {
        let earlier = self.readings[from].form;
        self.are_comparable(form, &earlier, part).then_some(())?;
        let whole = self.minds_poison.then(|| self.s.of(earlier.inst.into()));
        let difference = self.difference(form, &earlier, part)?;
        let shortcut = Shortcut { from, part, difference: self.value_of(difference, form.inst)? };
        (part != Part::Count || form.work_with(self.s.m, shortcut) <= work).then_some(())?;
        if let Some(whole) = whole {
            for inst in self.s.flags_to_drop_for_reuse(whole, earlier.inst)? {
                drop_poison_promises(self.s.m, inst);
            }
        }
        Some(shortcut)
    }

    fn are_comparable(&self, form: &Form, earlier: &Form, part: Part) -> bool {
        let m = &*self.s.m;
        earlier.inst != form.inst
            && (part != Part::Stride || m.ty(form.stride) == m.ty(earlier.stride))
    }

    fn difference(&mut self, form: &Form, earlier: &Form, part: Part) -> Option<Expr> {
        match part {
            Part::Count => Some(self.s.constant(form.count(self.s.m).sub(earlier.count(self.s.m)))),
            Part::Base => self.s.difference(form.base, earlier.base),
            Part::Stride => self.s.difference(form.stride_expr, earlier.stride_expr),
        }
    }

    /// A value that holds `expr` already when `user` is reached.
    fn value_of(&mut self, expr: Expr, user: Inst) -> Option<Value> {
        if let Some(int) = self.s.int(expr) {
            return Some(self.s.m.const_ap_int(int));
        }
        self.s[expr].value().or_else(|| {
            let dominates = |&&it: &&Inst| self.s.dominators.dominates_inst(self.s.m, it, user);
            Some((*self.strides.get(&expr)?.iter().rfind(dominates)?).into())
        })
    }

    /// Goes back along the shortcuts for as long as a constant is added, so that no long chain of
    /// additions forms.
    fn skip_ahead(&mut self, form: &Form, mut shortcut: Shortcut) -> Shortcut {
        while let Some(Shortcut { from, .. }) = self.readings[shortcut.from].shortcut
            && form.shape != Shape::Product
        {
            let earlier = self.readings[from].form;
            let further = [Part::Count, Part::Stride, Part::Base].into_iter().find_map(|part| {
                let m = &*self.s.m;
                (form.without(m, part) == earlier.without(m, part)
                    && self.are_comparable(form, &earlier, part))
                .then_some(())?;
                let difference = self.difference(form, &earlier, part)?;
                let int = self.s.int(difference)?;
                let is_cheap = part != Part::Count
                    || int.is_zero()
                    || int.is_one()
                    || self.s[form.stride_expr].is_constant();
                is_cheap.then(|| Shortcut { from, part, difference: self.s.m.const_ap_int(int) })
            });
            let Some(further) = further else { break };
            shortcut = further;
        }
        shortcut
    }
}
