//! Differences become sums of negations, and negations of products become factors.

use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, Flags, Inst, Module, Op, Position, Value};
use wavepass_transform::{drop_location, intersect_flags};

use super::{Regrouper, as_arithmetic, as_negation, sole_user};

/// Whether `inst`, as a difference, would touch a sum or another difference.
fn is_among_sums(m: &Module, inst: Inst) -> bool {
    let is_additive =
        |it: Value| as_arithmetic(m, it, BinOp::Add).or(as_arithmetic(m, it, BinOp::Sub)).is_some();
    as_negation(m, inst.into()).is_none()
        && !m.is_undef_or_poison(m.operand(inst, 1))
        && (m.operands(inst).iter().any(|&operand| is_additive(operand))
            || sole_user(m, inst).is_some_and(|user| is_additive(user.into())))
}

impl Regrouper<'_> {
    pub(super) fn remove_subtraction(&mut self, inst: Inst) -> Option<Inst> {
        let m = &*self.m;
        matches!(m[inst].op, Op::Binary(BinOp::Sub | BinOp::FSub) | Op::FNeg).then_some(())?;
        if is_among_sums(m, inst) {
            let negated = self.negate(m.operand(inst, 1), inst);
            let sum = self.emit(BinOp::Add, (self.m.operand(inst, 0), negated), inst, "");
            let zero = self.m.null(self.m.ty(inst));
            (0..2).for_each(|index| self.m.set_operand(inst, index, zero));
            self.supersede(inst, sum);
            self.redo.add(inst);
            return Some(sum);
        }
        as_arithmetic(m, as_negation(m, inst.into())?, BinOp::Mul)?;
        let outer = sole_user(m, inst).and_then(|user| as_arithmetic(m, user.into(), BinOp::Mul));
        outer.is_none().then(|| self.negation_to_product(inst))
    }

    /// `-x` → `x * -1`
    pub(super) fn negation_to_product(&mut self, negation: Inst) -> Inst {
        let m = &mut *self.m;
        let (index, ty) = (m.operands(negation).len() - 1, m.ty(negation));
        let (x, zero) = (m.operand(negation, index), m.null(ty));
        let factor = if m.is_int_like(ty) { m.all_ones(ty) } else { m.const_f64(ty, -1.0) };
        let product = self.emit(BinOp::Mul, (x, factor), negation, "");
        self.m.set_operand(negation, index, zero);
        self.supersede(negation, product);
        let users = self.m.inst_users(product).filter(|&it| matches!(self.m[it].op, Op::Binary(_)));
        users.for_each(|user| self.redo.add(user));
        self.redo.add(negation);
        product
    }

    /// `-value`, for use at `at`. A sum that nothing else uses is negated term by term, in place.
    fn negate(&mut self, mut value: Value, at: Inst) -> Value {
        // The sums on the way down, each with the operand that is being negated.
        let mut path: Vec<(Inst, usize)> = Vec::new();
        loop {
            while let Some(sum) = as_arithmetic(self.m, value, BinOp::Add) {
                path.push((sum, 0));
                value = self.m.operand(sum, 0);
            }
            let mut negated = self.negate_term(value, at);
            loop {
                let Some((sum, index)) = path.pop() else { return negated };
                self.m.set_operand(sum, index, negated);
                if index == 0 {
                    path.push((sum, 1));
                    value = self.m.operand(sum, 1);
                    break;
                }
                self.m[sum].flags &= Flags::FAST;
                self.m.move_inst(sum, at.into());
                self.m.set_name(sum, self.m.suffixed(sum, ".neg"));
                self.redo.add(sum);
                negated = sum.into();
            }
        }
    }

    fn negate_term(&mut self, value: Value, at: Inst) -> Value {
        let m = &mut *self.m;
        let folded = match m.is_int_like(m.ty(value)) {
            _ if !value.is_constant() => None,
            true => Some(m.build_at(at).neg(value, "")),
            false => m.fold_fneg(value),
        };
        folded.unwrap_or_else(|| {
            let negation = hoist_negation(m, value, at).unwrap_or_else(|| {
                new_negation(m, value, at.into(), at, &m.suffixed(value, ".neg"))
            });
            self.redo.add(negation);
            negation.into()
        })
    }

    /// `x + y * -c` → `x - y * c`, and the like, so that only positive constants need be shared.
    pub(super) fn make_constants_positive(&mut self, mut inst: Inst) -> Inst {
        for (op, side) in [(BinOp::FAdd, 1), (BinOp::FAdd, 0), (BinOp::FSub, 1)] {
            if self.m[inst].op != Op::Binary(op) {
                continue;
            }
            let m = &mut *self.m;
            let (product, other) = (m.operand(inst, side), m.operand(inst, 1 - side));
            let negative = negative_constants(m, product);
            let flips = negative.len() % 2 == 1;
            // The difference would only be turned into a sum again.
            if flips && op == BinOp::FAdd && is_among_sums(m, inst) {
                continue;
            }
            for (user, index) in negative {
                let constant = m.operand(user, index);
                m.fold_fneg(constant).into_iter().for_each(|it| m.set_operand(user, index, it));
                self.changed = true;
            }
            if flips {
                let opposite = if op == BinOp::FAdd { BinOp::FSub } else { BinOp::FAdd };
                let flipped = self.emit(opposite, (other, product), inst, "");
                self.m.replace_all_uses(inst, flipped);
                self.redo.add(inst);
                inst = flipped;
            }
        }
        inst
    }
}

/// `-value` at `position`, with the location and the fast-math flags of `like`.
pub(super) fn new_negation(
    m: &mut Module,
    value: Value,
    position: Position,
    like: Inst,
    name: &[u8],
) -> Inst {
    let (ty, zero) = (m.ty(value), m.null(m.ty(value)));
    let negation = match m.is_int_like(ty) {
        true => m.build_raw(position).inst(Op::Binary(BinOp::Sub), ty, &[zero, value], name),
        false => m.build_raw(position).inst(Op::FNeg, ty, &[value], name),
    };
    (m[negation].flags, m[negation].loc) = (m[like].flags.fast_math(), m[like].loc);
    negation
}

/// Moves a negation of `value` that exists already to right after its definition, for `at` to use.
fn hoist_negation(m: &mut Module, value: Value, at: Inst) -> Option<Inst> {
    let function = m.function_of(at)?;
    let negation = m.inst_users(value).find(|&user| {
        let zero = m.operand(user, 0);
        as_negation(m, user.into()) == Some(value)
            && m.function_of(user) == Some(function)
            && (zero == value || !m.any_lane(zero, Module::is_undef_or_poison))
    })?;
    let position = match value.as_inst().map(|inst| (inst, m[inst].op)) {
        None => m.first_inst(m.entry_block(function))?.into(),
        Some((phi, Op::Phi)) => m.first_insertion_point(m.block_of(phi)),
        Some((call, Op::Invoke(_))) => m.first_insertion_point(m.successor(call, 0)),
        Some((_, op)) if op.is_terminator() => return None,
        Some((inst, _)) => m.after(inst),
    };
    if m.block_of(position.next_inst()?) != m.block_of(negation) {
        drop_location(m, negation);
    }
    m.move_inst(negation, position);
    m[negation].flags &= Flags::FAST;
    intersect_flags(m, negation, at.into());
    Some(negation)
}

/// The operands that are negative constants, in the products and quotients that only `root` uses.
fn negative_constants(m: &Module, root: Value) -> Vec<(Inst, usize)> {
    let (mut pending, mut found, mut next) = (Vec::new(), Vec::new(), Some(root));
    while let Some(value) = next {
        if let Some((op @ (BinOp::FMul | BinOp::FDiv), left, right)) = m.as_binary(value)
            && let Some(inst) = value.as_inst().filter(|&inst| m.has_one_use(inst))
            && !(left.is_constant() && (op == BinOp::FMul || right.is_constant()))
        {
            let is_negative = |it| m.float_or_splat(it).is_some_and(|it| it.is_negative());
            found
                .extend([left, right].into_iter().position(is_negative).map(|index| (inst, index)));
            pending.extend([right, left]);
        }
        next = pending.pop();
    }
    found
}
