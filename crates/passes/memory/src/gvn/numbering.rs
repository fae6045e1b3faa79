//! Numbers values, so that those which compute the same get the same number.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_analysis::memory::{Dependence, Finding};
use wavepass_analysis::tracking::{GepIndex, checked_operation, gep_indices};
use wavepass_ir::{
    ApInt, AttrKind, AttrList, BinOp, Block, CallSite, Edge, Inst, Intrinsic, MemoryEffects,
    Module, Op, Type, Value, Values,
};
use wavepass_transform::common_attribute_list;

use super::Gvn;

/// A deeper expression is not translated, to spare the stack.
const MAX_DEPTH: usize = 200;

/// Of two values, the one that was met first has the lower number.
pub(super) type Number = u32;

/// An operation on numbers, without the flags and attributes that may be dropped.
#[derive(Clone)]
pub(super) struct Expression {
    key: Key,
    commutes: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    operands: SmallVec<[Number; 4]>,
}

impl Expression {
    pub fn new(op: Op, ty: Type, operands: SmallVec<[Number; 4]>, commutes: bool) -> Self {
        let mut new = Key { op, ty, operands };
        if commutes && new.operands[0] > new.operands[1] {
            new.operands.swap(0, 1);
            match &mut new.op {
                Op::ICmp(predicate) => *predicate = predicate.swapped(),
                Op::FCmp(predicate) => *predicate = predicate.swapped(),
                _ => {}
            }
        }
        Self { key: new, commutes }
    }
}

/// What is known of one number.
#[derive(Default)]
struct Class {
    expression: Option<Expression>,
    /// Those of the first call, and the number of the same call with attributes that do not mix.
    attrs: Option<(AttrList, Option<Number>)>,
    phi: Option<Inst>,
    /// The values that may stand for it, each in the blocks that its block dominates.
    leaders: SmallVec<[(Value, Block); 1]>,
}

#[derive(Default)]
pub(super) struct Table {
    numbers: FxHashMap<Value, Number>,
    by_expression: FxHashMap<Key, Number>,
    classes: Vec<Class>,
    translations: FxHashMap<(Number, Block), Number>,
    /// LLVM never translates the first expression that it has numbered.
    first_expression: Option<Number>,
}

impl Table {
    pub fn with_capacity(values: usize) -> Self {
        let mut table = Self::default();
        table.numbers.reserve(values);
        table.by_expression.reserve(values);
        table.classes.reserve(values);
        table
    }

    pub fn clear(&mut self) {
        self.numbers.clear();
        self.by_expression.clear();
        self.classes.clear();
        self.translations.clear();
        self.first_expression = None;
    }

    pub fn known(&self, value: Value) -> Option<Number> {
        self.numbers.get(&value).copied()
    }

    fn fresh(&mut self, phi: Option<Inst>) -> Number {
        self.classes.push(Class { phi, ..Class::default() });
        self.classes.len() as Number - 1
    }

    /// `Err` has the last number of the same expression with other attributes, if there is one.
    fn find(
        &self,
        m: &Module,
        expression: &Expression,
        attrs: AttrList,
    ) -> Result<Number, Option<Number>> {
        let mut number = *self.by_expression.get(&expression.key).ok_or(None)?;
        while let Some((own, next)) = self.classes[number as usize].attrs
            && common_attribute_list(m, own, attrs).is_none()
        {
            number = next.ok_or(Some(number))?;
        }
        Ok(number)
    }

    pub fn intern(
        &mut self,
        m: &Module,
        expression: Expression,
        attrs: Option<AttrList>,
    ) -> Number {
        self.find(m, &expression, attrs.unwrap_or(AttrList::EMPTY)).unwrap_or_else(|last| {
            let number = self.fresh(None);
            match last.and_then(|it| self.classes[it as usize].attrs.as_mut()) {
                Some((_, next)) => *next = Some(number),
                None => _ = self.by_expression.insert(expression.key.clone(), number),
            }
            let class = &mut self.classes[number as usize];
            (class.expression, class.attrs) = (Some(expression), attrs.map(|it| (it, None)));
            self.first_expression.get_or_insert(number);
            number
        })
    }

    /// Lets the new `phi` take over `number`.
    pub fn add_phi(&mut self, m: &Module, phi: Inst, number: Number) {
        self.numbers.insert(phi.into(), number);
        self.classes[number as usize].phi = Some(phi);
        self.add_leader(number, phi.into(), m.block_of(phi));
        m.predecessors(m.block_of(phi))
            .for_each(|from| _ = self.translations.remove(&(number, from)));
    }

    pub fn forget(&mut self, inst: Inst) {
        let Some(number) = self.numbers.remove(&inst.into()) else { return };
        let Class { phi, leaders, .. } = &mut self.classes[number as usize];
        phi.take_if(|it| *it == inst);
        match leaders.iter().position(|&(value, _)| value == inst) {
            Some(0) => _ = leaders.swap_remove(0),
            Some(index) => _ = leaders.remove(index),
            None => {}
        }
    }

    pub fn add_leader(&mut self, number: Number, value: Value, block: Block) {
        self.classes[number as usize].leaders.push((value, block));
    }

    /// In LLVM's order: the first, then the others from the newest on.
    pub fn leaders(&self, number: Number) -> impl Iterator<Item = (Value, Block)> {
        let leaders = &self.classes[number as usize].leaders;
        leaders.first().into_iter().chain(leaders.iter().skip(1).rev()).copied()
    }
}

/// The operation and its call, if `inst` extracts the result of one that reports overflow.
pub(super) fn checked_result(m: &Module, inst: Inst) -> Option<(BinOp, Value)> {
    let Op::ExtractValue(path) = m[inst].op else { return None };
    let call = m.operand(inst, 0);
    let (op, _) = checked_operation(m.called_intrinsic(call)?)?;
    (m[path] == [0]).then_some((op, call))
}

impl Gvn<'_> {
    /// A constant if there is one, and otherwise the oldest value that is there in `block`.
    pub(super) fn leader(&self, number: Number, block: Block) -> Option<Value> {
        let mut found = None;
        for (value, home) in self.table.leaders(number) {
            if self.cfg.dominators().dominates(home, block) && found.insert(value).is_constant() {
                break;
            }
        }
        found
    }

    pub(super) fn number(&mut self, value: Value) -> Number {
        if let Some(known) = self.table.known(value) {
            return known;
        }
        let shared = value.as_inst().and_then(|inst| self.shared_number(inst));
        let number = shared.unwrap_or_else(|| self.table.fresh(self.m.as_phi(value)));
        self.table.numbers.insert(value, number);
        number
    }

    fn numbers(&mut self, values: &[Value]) -> SmallVec<[Number; 4]> {
        values.iter().map(|&value| self.number(value)).collect()
    }

    /// `None` if `inst` equals nothing else.
    fn shared_number(&mut self, inst: Inst) -> Option<Number> {
        let (mut op, ty) = (self.m[inst].op, self.m.ty(inst));
        let mut operands = Values::from_slice(self.m.operands(inst));
        let commutes = match op {
            Op::Binary(op) => op.is_commutative(),
            _ => matches!(op, Op::ICmp(_) | Op::FCmp(_)),
        };
        match op {
            Op::Call(site) => return self.number_of_call(inst, site, &operands),
            Op::Gep(_) if let Some(terms) = offset_terms(self.m, inst) => {
                (op, operands) = (Op::Gep(Type::VOID), terms);
            }
            Op::ExtractValue(_) if let Some((plain, call)) = checked_result(self.m, inst) => {
                (op, operands) = (Op::Binary(plain), self.m.operands(call)[..2].into());
            }
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_) => {}
            Op::Select | Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_) => {}
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_) => {}
            _ => return None,
        }
        let expression = Expression::new(op, ty, self.numbers(&operands), commutes);
        Some(self.table.intern(self.m, expression, None))
    }

    fn effects_of(&mut self, call: Inst) -> MemoryEffects {
        self.dependences.plain.ask(self.m, self.cfg.dominators()).call_effects(call)
    }

    /// A convergent call depends on which lanes make it, and a coroutine may change its thread.
    fn number_of_call(&mut self, call: Inst, site: CallSite, operands: &[Value]) -> Option<Number> {
        let effects = self.effects_of(call);
        if effects.may_write()
            || effects.may_read() && !self.settings.uses_dependences
            || self.m.is_convergent(call)
            || self.m.function_has_attr(self.function, AttrKind::PresplitCoroutine)
        {
            return None;
        }
        let numbers = self.numbers(operands);
        let commutes = self.m.called_intrinsic(call).is_some_and(Intrinsic::is_commutative);
        let op = Op::Call(CallSite::new(Type::VOID));
        let expression = Expression::new(op, self.m.ty(call), numbers, commutes);
        if !effects.may_read() || self.table.find(self.m, &expression, site.attrs).is_err() {
            return Some(self.table.intern(self.m, expression, Some(site.attrs)));
        }
        let (m, dominators) = (&*self.m, self.cfg.dominators());
        let earlier = match self.dependences.local(m, dominators, call) {
            Dependence::Source(earlier) => earlier,
            Dependence::Earlier => match self.dependences.of_call(m, dominators, call)[..] {
                [Finding { block, dependence: Dependence::Source(earlier), .. }]
                    if dominators.strictly_dominates(block, m.block_of(call)) =>
                {
                    earlier
                }
                _ => return None,
            },
            _ => return None,
        };
        matches!(m[earlier].op, Op::Call(_)).then(|| self.number(earlier.into()))
    }

    /// The number that `number`, at the end of `edge`, has at its start.
    pub(super) fn translate(&mut self, number: Number, edge: Edge, depth: usize) -> Number {
        if let Some(&known) = self.table.translations.get(&(number, edge.from)) {
            return known;
        }
        let found = self.try_translating(number, edge, depth).unwrap_or(number);
        self.table.translations.insert((number, edge.from), found);
        found
    }

    fn try_translating(&mut self, number: Number, edge: Edge, depth: usize) -> Option<Number> {
        let Class { expression, attrs, phi, leaders } = &self.table.classes[number as usize];
        if let Some(phi) = *phi {
            (self.m.block_of(phi) == edge.to).then_some(())?;
            return self.table.known(self.m.incoming_value(phi, edge.from)?);
        } else if leaders.iter().any(|&(_, home)| home != edge.to)
            || depth == MAX_DEPTH
            || self.table.first_expression == Some(number)
        {
            return None;
        }
        let (Expression { key: Key { op, ty, mut operands }, commutes }, attrs) =
            (expression.clone()?, *attrs);
        operands.iter_mut().for_each(|it| *it = self.translate(*it, edge, depth + 1));
        let there = Expression::new(op, ty, operands, commutes);
        let found =
            self.table.find(self.m, &there, attrs.map_or(AttrList::EMPTY, |it| it.0)).ok()?;
        (attrs.is_none() || found == number || self.is_call_unaffected(number)?).then_some(found)
    }

    /// Whether the call that has `number` gives the same wherever it is made.
    fn is_call_unaffected(&mut self, number: Number) -> Option<bool> {
        let is_call = |&it: &Inst| matches!(self.m[it].op, Op::Call(_));
        let call = self.table.leaders(number).find_map(|(it, _)| it.as_inst().filter(is_call))?;
        if self.effects_of(call) == MemoryEffects::NONE {
            return Some(true);
        }
        let (m, dominators) = (&*self.m, self.cfg.dominators());
        let reaches_entry = |it: &Finding| it.dependence == Dependence::Caller;
        Some(
            self.settings.uses_dependences
                && self.dependences.local(m, dominators, call) == Dependence::Earlier
                && self.dependences.of_call(m, dominators, call).iter().any(reaches_entry),
        )
    }
}

/// The base of `gep`, each variable with its stride, and any constant offset.
fn offset_terms(m: &mut Module, gep: Inst) -> Option<Values> {
    let bits = m.scalar_bits(m.index_type(m.scalar_type(m.ty(gep))));
    let (mut offset, mut variables) = (ApInt::zero(bits), SmallVec::<[(Value, u64); 4]>::new());
    for step in gep_indices(m, gep.into()) {
        match step {
            GepIndex::Element { scalable: true, index, .. } if !m.is_null(index) => return None,
            GepIndex::Element { index, stride, .. } if m.as_int(index).is_none() => {
                match variables.iter_mut().find(|it| it.0 == index) {
                    Some((_, scale)) => *scale = scale.wrapping_add(stride),
                    None => variables.extend((stride > 0).then_some((index, stride))),
                }
            }
            _ => offset = offset.add(&step.constant(m, bits)?),
        }
    }
    let mut terms = Values::from_slice(&[m.operand(gep, 0)]);
    for (variable, scale) in variables {
        terms.extend([variable, m.const_ap_int(ApInt::new(bits, scale))]);
    }
    terms.extend((!offset.is_zero()).then(|| m.const_ap_int(offset)));
    Some(terms)
}
