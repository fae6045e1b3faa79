//! The beliefs that cross functions: parameters, results and variables.

use wavepass_analysis::Belief;
use wavepass_analysis::ConstantRange;
use wavepass_analysis::calls::has_exact_body;
use wavepass_ir::{
    Arg, AttrKind, AttrPlace, Attribute, DomTree, Function, Inst, Module, Op, Type, Value, Variable,
};

use super::copies::insert_copies;

use super::solver::{MAX_GROWTH, Solver};

impl Solver<'_> {
    /// If it `is_closed`, all its calls are seen, so it runs only once one of them does.
    pub fn add_function(&mut self, function: Function, dominators: &DomTree, is_closed: bool) {
        insert_copies(self.m, dominators, &mut self.copies);
        self.make_room_for(function);
        if has_exact_body(self.m, function) && !self.m.function_has_attr(function, AttrKind::Naked)
        {
            self.tracked.insert(function.into());
        }
        if is_closed {
            self.closed.insert(function);
            return;
        }
        self.reach(self.m.entry_block(function));
        for param in self.m.args(function).map(Value::from) {
            let belief = self.declared(param);
            self.fields(param).for_each(|field| self.weaken((param, field), &belief, None));
        }
    }

    /// Adds `copy`, a closed copy of `original` in which some parameters are sure to be constants.
    pub fn add_copy(&mut self, copy: Function, original: Function, constants: &[(Arg, Value)]) {
        for (new, old) in self.m.args(copy).zip(self.m.args(original)) {
            let source =
                constants.iter().find(|(param, _)| *param == old).map_or(old.into(), |it| it.1);
            for field in self.fields(source) {
                let belief = self.field_belief((source, field));
                self.weaken((new.into(), field), &belief, None);
            }
        }
        self.reach(self.m.entry_block(copy));
        self.closed.insert(copy);
        self.tracked.insert(copy.into());
    }

    /// For a variable that is only loaded and stored, as a whole.
    pub fn add_variable(&mut self, variable: Variable, initial: Value) {
        self.tracked.insert(variable.into());
        self.weaken((variable.into(), 0), &Belief::of_constant(self.m, initial), None);
    }

    pub fn is_closed(&self, function: Function) -> bool {
        self.closed.contains(&function)
    }

    /// What a function returns, or what a variable holds, field by field. Empty if that is not followed.
    pub fn contents(&self, global: impl Into<Value>) -> Vec<Belief> {
        let global = global.into();
        let ty = global.as_function().map_or(Type::I1, |it| self.m.return_type(it));
        let fields =
            self.fields_of(ty).filter(|_| ty != Type::VOID && self.tracked.contains(&global));
        fields.map(|field| self.stored((global, field))).collect()
    }

    /// The function whose result `call` yields, if that is followed.
    pub(super) fn tracked_callee(&self, call: Inst) -> Option<Value> {
        self.m.called_function(call).map(Value::from).filter(|it| self.tracked.contains(it))
    }

    /// Passes on what a call, a `ret` or a store hands to another function.
    pub(super) fn hand_over(&mut self, inst: Inst) {
        let m = &*self.m;
        let (global, value) = match (m[inst].op, m.operands(inst)) {
            (Op::Ret, &[value]) => (m.function_of(inst).map_or(value, Value::from), value),
            (Op::Store(_), &[value, pointer]) if pointer.as_variable().is_some() => {
                (pointer, value)
            }
            _ => {
                if let Some(callee) = m.called_function(inst).filter(|it| self.closed.contains(it))
                {
                    self.pass_arguments(inst, callee);
                }
                return;
            }
        };
        if self.tracked.contains(&global) {
            for field in self.fields(value) {
                let belief = self.field_belief((value, field));
                self.weaken((global, field), &belief, None);
            }
        }
    }

    fn pass_arguments(&mut self, call: Inst, callee: Function) {
        self.reach(self.m.entry_block(callee));
        let writes = self.m.function_attrs(callee).memory().may_write();
        for (index, param) in self.m.args(callee).enumerate() {
            let is_copied = writes && self.m.arg_attrs(param).has(AttrKind::ByVal);
            for field in self.fields(param.into()) {
                let slot = (param.into(), field);
                if self.is_given_up(slot) {
                    continue;
                }
                let passed = self.field_belief((self.m.operand(call, index), field));
                let belief = if is_copied {
                    Belief::Overdefined
                } else {
                    passed.meet(self.declared(param.into()))
                };
                self.weaken(slot, &belief, Some(MAX_GROWTH));
            }
        }
    }

    /// Gives the function's result a `range` or `nonnull` attribute.
    pub fn describe_result(&mut self, function: Function) {
        if let [belief] = &self.contents(function)[..]
            && self.m.as_struct(self.m.return_type(function)).is_none()
        {
            describe(self.m, function, AttrPlace::Return, belief);
        }
    }

    /// The same for the parameters of a closed function.
    pub fn describe_parameters(&mut self, function: Function) {
        for (index, param) in self.m.args(function).enumerate() {
            let belief = self.belief(param.into());
            describe(self.m, function, AttrPlace::Param(index), &belief);
        }
    }
}

fn describe(m: &mut Module, function: Function, place: AttrPlace, belief: &Belief) {
    let attribute = match belief {
        Belief::NotNull => AttrKind::NonNull.into(),
        Belief::Range { range, or_undef: false, .. } if range.single().is_none() => {
            let declared = m.attrs_at(m[function].attrs, place).range();
            let range = declared.map_or(range.clone(), |(lower, upper)| {
                range.intersect(&ConstantRange::new(lower.clone(), upper.clone()))
            });
            Attribute::Range { lower: range.lower, upper: range.upper }
        }
        _ => return,
    };
    let attrs = m.with_attrs(m[function].attrs, place, [attribute]);
    if attrs != m[function].attrs {
        m[function].attrs = attrs;
    }
}

/// Whether every value that `variable` holds is seen being stored, and every reader is a load.
pub fn is_only_loaded_and_stored(m: &Module, variable: Variable) -> bool {
    let is_plain_access = |slot| {
        let Some(inst) = m.user(slot).as_inst() else { return false };
        let is_address = match m[inst].op {
            Op::Load(_) => true,
            Op::Store(_) => m.operand_index(slot) == 1,
            _ => false,
        };
        is_address && !m.is_volatile(inst) && m.accessed_type(inst) == Some(m[variable].ty)
    };
    !m[variable].constant
        && m.global(variable).linkage.is_local()
        && m.definitive_initializer(variable).is_some()
        && m.uses(variable).all(is_plain_access)
}
