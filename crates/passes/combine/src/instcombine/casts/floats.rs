//! Rules for casts to and from floating-point types.

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// The cast and the integer, if `float` is an integer that was converted without rounding.
    pub fn as_exact_integer(&self, float: Value) -> Option<(CastOp, Value)> {
        let (op, x) = find!(self, float, cast(op @ (SIToFP | UIToFP), x) => (op, x))?;
        let (precision, known) = (
            self.float_kind(self.scalar_type(self.ty(float)))?.precision(),
            self.facts().known_bits(x),
        );
        let needed = (self.width(x) - u32::from(op == SIToFP))
            .min(known.active_bits().saturating_sub(known.trailing_zeros()));
        (needed <= precision).then_some((op, x))
    }

    /// Whether work on the bits of `float` may become an operation on it.
    pub fn may_treat_bits_as_float(&self, float: Value) -> bool {
        let ieee = [Type::HALF, Type::BFLOAT, Type::FLOAT, Type::DOUBLE, Type::FP128];
        ieee.contains(&self.scalar_type(self.ty(float)))
            && !self.function_has_attr(self.function, wavepass_ir::AttrKind::NoImplicitFloat)
    }

    /// `value` in the narrower type `ty`, if it is an extension from that or a constant that fits.
    pub fn narrowed_float(&mut self, value: Value, ty: Type) -> Option<Value> {
        if let Some(x) = find!(self, value, fpext(x) => x) {
            return (self.ty(x) == ty).then_some(x);
        }
        let cut = self.fold_cast_to(FPTrunc, value, ty)?;
        (self.fold_cast_to(FPExt, cut, self.ty(value))? == value).then_some(cut)
    }
}

/// `fptosi (sitofp x)` → `x`, if the conversion is exact
#[rule]
pub fn skip_exact_float(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (FPToSI | FPToUI), converted @ cast(SIToFP | UIToFP, _)) => {
            let (first, x) = c.as_exact_integer(converted)?;
            c.make_cast(c.resizing(x, c.ty(value), (first, op) == (SIToFP, FPToSI)), x)
        }
    }
}

/// `fptrunc fabs(x)` → `fabs(fptrunc x)`, and `fptrunc floor(fpext x)` → `floor(x)`
#[rule]
pub fn round_in_narrow_float(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        fptrunc(call(
            intrinsic @ (FABS | CEIL | FLOOR | NEARBYINT | RINT | ROUND | ROUNDEVEN | TRUNC),
            once(x),
        )) if intrinsic == Intrinsic::FABS || is!(c, x, fpext(y) if c.ty(y) == c.ty(value)) => {
            let narrow = c.cast(FPTrunc, x, c.ty(value), "");
            c.make_call(intrinsic, &[narrow], c.flags(value))
        }
    }
}

/// `fptrunc (p ? fpext x : y)` → `p ? x : fptrunc y`
#[rule]
pub fn choose_in_narrow_float(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        fptrunc(chosen @ once(select(p, yes, no))) => {
            let ty = c.ty(value);
            let known = [yes, no].map(|arm| find!(c, arm, fpext(x) if c.ty(x) == ty => x));
            (known != [None, None]).then_some(())?;
            let [yes, no] = [(known[0], yes), (known[1], no)].map(|(known, arm)| {
                known.unwrap_or_else(|| c.cast((FPTrunc, c.flags(value)), arm, ty, ""))
            });
            Some(Replaced(c.emit_op(
                Op::Select,
                c.flags(chosen) - Flags::NINF,
                ty,
                &[p, yes, no],
                b"narrow.sel",
            )))
        }
    }
}

/// `fptrunc (fpext x + fpext y)` → `x + y`, where rounding twice cannot differ from rounding once
#[rule]
pub fn compute_in_narrow_float(c: &mut Combiner, value: Value) -> Outcome {
    let precision = |c: &Combiner, x| Some(c.float_kind(c.scalar_type(c.ty(x)))?.precision());
    match value {
        fptrunc(wide @ once(fneg(x))) => {
            let flags = c.flags(value) & c.flags(wide);
            let narrow = c.cast((FPTrunc, flags), x, c.ty(value), "");
            c.make_fneg(narrow, flags)
        }
        fptrunc(wide @ once(binary(op @ (FAdd | FSub | FMul | FDiv), a, b)))
            if precision(c, wide)? > 2 * precision(c, value)? =>
        {
            let (x, y) = (c.narrowed_float(a, c.ty(value))?, c.narrowed_float(b, c.ty(value))?);
            if (c.flags(wide) - c.flags(value)).contains(Flags::NINF) {
                c.warn_of_miscompile(
                    "`ninf` moves to the narrow type, where an overflow is now poison",
                );
            }
            c.make((op, c.flags(wide)), x, y)
        }
    }
}

/// `fpext (sitofp x)` → `sitofp x`, if the first conversion is exact
#[rule]
pub fn convert_exact_integer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(FPExt | FPTrunc, converted @ cast(SIToFP | UIToFP, _)) => {
            let (op, x) = c.as_exact_integer(converted)?;
            c.make_cast(op, x)
        }
    }
}
