//! Puts single instructions into the forms that trees are made of.

use rustc_hash::FxHashSet;
use wavepass_analysis::Query;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, CastOp, Flags, Inst, Module, Op, Value};

use super::{Regrouper, as_node, sole_user};

impl Regrouper<'_> {
    /// `x << c` → `x * 2^c`, next to a product or within a sum.
    pub(super) fn shift_to_product(&mut self, shift: Inst) -> Option<Inst> {
        let m = &mut *self.m;
        let (BinOp::Shl, x, amount) = m.as_binary(shift.into())? else { return None };
        let keeps_sign = m.as_int(amount)?.limited(u64::MAX) < (m.width(x) - 1).into();
        let joins = |user: Inst| {
            [BinOp::Mul, BinOp::Add].iter().any(|&op| as_node(m, user.into(), op).is_some())
        };
        (as_node(m, x, BinOp::Mul).is_some() || sole_user(m, shift).is_some_and(joins))
            .then_some(())?;
        let (one, poison, mut flags) = (m.const_u64(m.ty(x), 1), m.poison(m.ty(x)), m[shift].flags);
        let factor = m.fold_binary(BinOp::Shl, one, amount)?;
        if !keeps_sign && !flags.contains(Flags::NUW) {
            flags = Flags::empty();
        }
        let product = self.emit(BinOp::Mul, (x, factor), shift, "");
        self.m[product].flags = flags;
        self.m.set_operand(shift, 0, poison);
        self.supersede(shift, product);
        self.redo.add(shift);
        Some(product)
    }

    /// The operand of lower rank goes to the left, but a constant to the right.
    pub(super) fn order_operands(&mut self, inst: Inst) {
        let Some((op, left, right)) = self.m.as_binary(inst.into()) else { return };
        if op.is_commutative()
            && left != right
            && !right.is_constant()
            && (left.is_constant() || self.ranks.of(self.m, right) < self.ranks.of(self.m, left))
        {
            self.m.swap_operands(inst, 0, 1);
            self.changed = true;
        }
    }

    /// `x | y` → `x + y` if they have no bit in common, next to other arithmetic.
    pub(super) fn or_to_sum(&mut self, or: Inst) -> Option<Inst> {
        use BinOp::*;
        let m = &*self.m;
        let (Or, x, y) = m.as_binary(or.into())? else { return None };
        let is_arithmetic =
            |it: Value| [Add, Sub, Mul, Shl].iter().any(|&op| as_node(m, it, op).is_some());
        let pays = [x, y].into_iter().chain(sole_user(m, or).map(Value::from)).any(is_arithmetic);
        let is_sum = || {
            m[or].flags.contains(Flags::DISJOINT)
                || Query::default().at(or).facts(m).have_no_common_bits(x, y)
        };
        (pays && !joins_loads(m, or) && is_sum()).then_some(())?;
        let sum = self.emit(Add, (x, y), or, "");
        self.m[sum].flags = Flags::NUW | Flags::NSW;
        self.supersede(or, sum);
        self.redo.add(or);
        Some(sum)
    }
}

/// Whether `or` only puts loaded pieces together, which a back end can make one load of.
fn joins_loads(m: &Module, or: Inst) -> bool {
    let (mut pending, mut seen) = (vec![Value::from(or)], FxHashSet::default());
    while let Some(value) = pending.pop() {
        let followed = match value.as_inst().map(|inst| m[inst].op) {
            Some(Op::Binary(BinOp::Or)) => 2,
            Some(Op::Binary(BinOp::Shl) | Op::Cast(CastOp::ZExt)) => 1,
            Some(Op::Load(_)) => 0,
            _ => return false,
        };
        pending.extend(m.operands(value)[..followed].iter().filter(|&&it| seen.insert(it)));
    }
    true
}
