//! Finds a constant among the summands of an index, and builds the index without it.

use rustc_hash::FxHashSet;
use wavepass_analysis::fold::fold_operation;
use wavepass_analysis::{Overflow, Query};
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Module, Op, Value};

/// A constant in an index.
pub struct Summand {
    /// What it adds to the whole index.
    pub value: ApInt,
    /// The way from the index down to it.
    path: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    inst: Inst,
    setting: Setting,
    /// The operand through which the way goes on.
    side: usize,
}

/// What happens to a value on its way to the index.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Setting {
    is_sign_extended: bool,
    is_zero_extended: bool,
    /// LLVM takes the index of an `inbounds` address for this, though it need not be.
    is_non_negative: bool,
}

impl Summand {
    /// The leftmost constant.
    pub fn find(m: &Module, index: Value, gep: Inst) -> Option<Summand> {
        let is_non_negative = m[gep].flags.contains(Flags::INBOUNDS);
        let (mut value, mut setting) = (index, Setting { is_non_negative, ..Setting::default() });
        let (mut path, mut barren) = (Vec::<Step>::new(), FxHashSet::default());
        loop {
            if let Some(constant) = m.as_int(value).filter(|it| !it.is_zero()) {
                match carry_up(m, constant, &path) {
                    Ok(value) => return Some(Summand { value, path }),
                    Err(lost_at) => path.truncate(lost_at),
                }
            } else if let Some(inst) = value.as_inst()
                && setting.allows(m, inst)
                && !barren.contains(&(inst, setting))
            {
                path.push(Step { inst, setting, side: 0 });
                (value, setting) = (m.operand(inst, 0), setting.within(m[inst].op));
                continue;
            }
            while let Some(done) = path.pop_if(|it| it.side + 1 == m.operands(it.inst).len()) {
                barren.insert((done.inst, done.setting));
            }
            let step = path.last_mut()?;
            step.side = 1;
            (value, setting) = (m.operand(step.inst, 1), step.setting.within(m[step.inst].op));
        }
    }

    /// Whether nothing on the way wraps as an unsigned number.
    pub fn is_unsigned_sum(&self, m: &Module) -> bool {
        self.path.iter().all(|step| match m[step.inst].op {
            Op::Binary(BinOp::Add) | Op::Cast(CastOp::Trunc) => {
                m[step.inst].flags.contains(Flags::NUW)
            }
            op => op != Op::Binary(BinOp::Sub),
        })
    }

    /// Whether something under an extension may wrap, so that the constant does not add its value.
    pub fn may_wrap(&self, m: &Module) -> bool {
        let facts = Query::default().facts(m);
        self.path.iter().any(|&Step { inst, setting, .. }| {
            let lacks = |flag| !m[inst].flags.contains(flag);
            let may_wrap_signed = setting.is_sign_extended && lacks(Flags::NSW);
            match (m[inst].op, m.operands(inst)) {
                (Op::Binary(BinOp::Add), &[left, right]) => {
                    may_wrap_signed
                        && facts.overflow(BinOp::Add, true, left, right) != Overflow::Never
                }
                (Op::Cast(CastOp::Trunc), _) => {
                    may_wrap_signed || setting.is_zero_extended && lacks(Flags::NUW)
                }
                _ => false,
            }
        })
    }

    /// The index less the constant, with the casts moved down to the other summands.
    pub fn build_rest(&self, m: &mut Module, gep: Inst) -> Value {
        let (mut casts, mut sums) = (Vec::new(), Vec::new());
        for step in &self.path {
            let Op::Binary(op) = m[step.inst].op else {
                casts.push(step.inst);
                continue;
            };
            let other = m.operand(step.inst, 1 - step.side);
            sums.push((step, op, casts.iter().rfold(other, |it, &cast| recast(m, cast, it, gep))));
        }
        let mut rest = m.const_ap_int(ApInt::zero(self.value.bits()));
        for (step, op, other) in sums.into_iter().rev() {
            // Without the constant, the operands of an `or` may no longer be disjoint.
            let op = if op == BinOp::Or { BinOp::Add } else { op };
            let operands = if step.side == 0 { [rest, other] } else { [other, rest] };
            let (ty, name) = (m.ty(rest), m.suffixed(step.inst, ""));
            // Even a sum that is not needed uses up a number for its name.
            let sum = m.build_raw(gep).inst(Op::Binary(op), ty, &operands, name);
            let is_needless = m.is_null(rest) && (op, step.side) != (BinOp::Sub, 0);
            rest = if is_needless { other } else { sum.into() };
            if is_needless {
                m.erase_inst(sum);
            }
        }
        rest
    }
}

/// What `constant` adds at the top of `path`, or the place at which a truncation loses it.
fn carry_up(m: &Module, constant: &ApInt, path: &[Step]) -> Result<ApInt, usize> {
    path.iter().enumerate().try_rfold(constant.clone(), |value, (at, step)| {
        let bits = m.scalar_bits(m.ty(step.inst));
        let value = match m[step.inst].op {
            Op::Binary(BinOp::Sub) if step.side == 1 => value.neg(),
            Op::Cast(CastOp::SExt) => value.sext(bits),
            _ => value.zext_or_trunc(bits),
        };
        if value.is_zero() { Err(at) } else { Ok(value) }
    })
}

/// A copy of `cast` for another operand.
fn recast(m: &mut Module, cast: Inst, value: Value, gep: Inst) -> Value {
    let (op, ty) = (m[cast].op, m.ty(cast));
    let folded = value.is_constant().then(|| fold_operation(m, op, Flags::empty(), ty, &[value]));
    folded.flatten().unwrap_or_else(|| {
        let copy = m.clone_inst(cast);
        m.set_operand(copy, 0, value);
        if op == Op::Cast(CastOp::Trunc) {
            m[copy].flags = Flags::empty();
        }
        m.insert_inst(copy, gep.into());
        copy.into()
    })
}

impl Setting {
    /// Whether a constant in an operand of `inst` can be taken out through the casts above it.
    fn allows(self, m: &Module, inst: Inst) -> bool {
        let (flags, unsigned) = (m[inst].flags, self.is_zero_extended);
        let never_wraps = (!self.is_sign_extended || flags.contains(Flags::NSW))
            && (!unsigned || flags.contains(Flags::NUW));
        let climbs =
            || m.operands(inst).iter().any(|&it| m.as_int(it).is_some_and(|it| !it.is_negative()));
        match m[inst].op {
            Op::Cast(cast) => matches!(cast, CastOp::Trunc | CastOp::SExt | CastOp::ZExt),
            Op::Binary(BinOp::Or) => flags.contains(Flags::DISJOINT),
            Op::Binary(BinOp::Sub) => never_wraps && (self.is_sign_extended || !unsigned),
            Op::Binary(BinOp::Add) => never_wraps || self.is_non_negative && !unsigned && climbs(),
            _ => false,
        }
    }

    fn within(self, op: Op) -> Setting {
        match op {
            Op::Cast(CastOp::SExt) => Setting { is_sign_extended: true, ..self },
            Op::Cast(CastOp::ZExt) => Setting { is_zero_extended: true, ..Setting::default() },
            Op::Cast(_) => self,
            _ => Setting { is_non_negative: false, ..self },
        }
    }
}
