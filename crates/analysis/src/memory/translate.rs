//! What an address is in a predecessor, once the phis of its block are taken apart.

use smallvec::SmallVec;
use wavepass_ir::{BinOp, Block, Edge, Flags, Inst, Module, Op, Value, Values};

use crate::pattern::Inspect;
use crate::{Query, simplify_op};

/// A deeper sum is not translated, to spare the stack.
const MAX_DEPTH: usize = 100;

/// A pointer, as an expression over some instructions.
#[derive(Clone)]
pub struct Address {
    pub pointer: Value,
    /// The leaves of the expression. Only one of these can make it differ along an edge.
    leaves: SmallVec<[Inst; 4]>,
}

impl Address {
    pub fn new(pointer: Value) -> Self {
        Self { pointer, leaves: pointer.as_inst().into_iter().collect() }
    }

    pub fn depends_on(&self, m: &Module, block: Block) -> bool {
        self.leaves.iter().any(|&leaf| m.block_of(leaf) == block)
    }

    pub fn may_translate(&self, m: &Module) -> bool {
        self.pointer.as_inst().is_none_or(|inst| is_transparent(m, inst))
    }

    /// The same address at the start of `edge`, if some value holds it. `query` has the dominators.
    pub fn across(&self, m: &mut Module, query: Query, edge: Edge) -> Option<Address> {
        query.dominators?.is_reachable(edge.from).then_some(())?;
        let mut translator = Translator { m, query, edge, leaves: self.leaves.clone() };
        let pointer = translator.translate(self.pointer, 0)?;
        Some(Address { pointer, leaves: translator.leaves })
    }

    /// As [`across`](Self::across), if the value is there to be used.
    pub fn available(m: &mut Module, query: Query, pointer: Value, edge: Edge) -> Option<Value> {
        let found = Address::new(pointer).across(m, query, edge)?.pointer;
        let dominators = query.dominators?;
        found
            .as_inst()
            .is_none_or(|it| dominators.dominates(m.block_of(it), edge.from))
            .then_some(found)
    }
}

fn is_transparent(m: &Module, inst: Inst) -> bool {
    match m[inst].op {
        Op::Binary(BinOp::Add) => m.as_int(m.operand(inst, 1)).is_some(),
        op => matches!(op, Op::Phi | Op::Gep(_) | Op::Cast(_)),
    }
}

struct Translator<'a, 'q> {
    m: &'a mut Module,
    query: Query<'q>,
    edge: Edge,
    leaves: SmallVec<[Inst; 4]>,
}

impl Translator<'_, '_> {
    fn translate(&mut self, value: Value, depth: usize) -> Option<Value> {
        let Some(inst) = value.as_inst() else { return Some(value) };
        let is_leaf = self.leaves.contains(&inst);
        if is_leaf && self.m.block_of(inst) != self.edge.to {
            return Some(value);
        } else if depth == MAX_DEPTH || !is_transparent(self.m, inst) {
            return None;
        }
        let (op, mut operands) = (self.m[inst].op, Values::from_slice(self.m.operands(inst)));
        if is_leaf {
            self.drop_leaves(value);
            if op == Op::Phi {
                return Some(self.add_leaf(self.m.incoming_value(inst, self.edge.from)?));
            }
            operands.iter().for_each(|&operand| _ = self.add_leaf(operand));
        } else if op == Op::Phi {
            return None;
        }
        for operand in &mut operands {
            *operand = self.translate(*operand, depth + 1)?;
        }
        let is_sum = op == Op::Binary(BinOp::Add);
        let mut flags = if matches!(op, Op::Cast(_)) { Flags::empty() } else { self.m[inst].flags };
        if is_sum && self.join_sums(&mut operands).is_some() {
            flags = Flags::empty();
        }
        let is_unchanged = operands[..] == *self.m.operands(inst);
        if (is_sum || !is_unchanged)
            && let ty = self.m.ty(inst)
            && let Some(simpler) = simplify_op(self.m, op, flags, ty, &operands, &self.query)
        {
            operands.iter().for_each(|&operand| self.drop_leaves(operand));
            return Some(self.add_leaf(simpler));
        }
        if is_unchanged { Some(value) } else { self.find_twin(inst, &operands) }
    }

    /// `(x + a) + b` → `x + (a + b)`
    fn join_sums(&mut self, operands: &mut Values) -> Option<()> {
        let inner = operands[0].as_inst().filter(|&it| self.m.is_binary(it.into(), BinOp::Add))?;
        let (base, first) = self.m.pair(inner.into());
        let sum = self.m.as_int(first)?.add(self.m.as_int(operands[1])?);
        (operands[0], operands[1]) = (base, self.m.const_ap_int(sum));
        if self.leaves.contains(&inner) {
            self.drop_leaves(inner.into());
            self.add_leaf(base);
        }
        Some(())
    }

    /// An instruction above the edge that does what `like` does, to these operands.
    fn find_twin(&self, like: Inst, operands: &[Value]) -> Option<Value> {
        let (m, dominators) = (&*self.m, self.query.dominators?);
        let is_twin = |&it: &Inst| {
            (m[it].op, m.ty(it), m.operands(it)) == (m[like].op, m.ty(like), operands)
                && m.function_of(it) == m.function_of(like)
                && dominators.dominates(m.block_of(it), self.edge.from)
        };
        m.lists_uses(operands[0]).then(|| m.inst_users(operands[0]).find(is_twin))?.map(Value::from)
    }

    fn add_leaf(&mut self, value: Value) -> Value {
        self.leaves.extend(value.as_inst());
        value
    }

    /// Takes out the leaves of the part `value` of the expression.
    fn drop_leaves(&mut self, value: Value) {
        let mut pending = SmallVec::<[Inst; 4]>::from_iter(value.as_inst());
        while let Some(inst) = pending.pop().filter(|_| !self.leaves.is_empty()) {
            if let Some(index) = self.leaves.iter().position(|&it| it == inst) {
                self.leaves.remove(index);
            } else if self.m[inst].op != Op::Phi && is_transparent(self.m, inst) {
                pending.extend(self.m.operands(inst).iter().filter_map(|it| it.as_inst()));
            }
        }
    }
}
