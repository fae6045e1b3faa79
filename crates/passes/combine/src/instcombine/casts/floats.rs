//! Rules for casts to and from floating-point types.

use wavepass_ir::{ApFloat, FpClass, MdKind};

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// The cast and the integer, if `float` is an integer that was converted without rounding.
    pub fn as_exact_integer(&self, float: Value) -> Option<(CastOp, Value)> {
        let (op, x) = find!(self, float, cast(op @ (SIToFP | UIToFP), x) => (op, x))?;
        let (precision, signed) = (self.float_precision(self.ty(float))?, op == SIToFP);
        let came_from_float = |(back, source)| {
            let needed =
                self.float_precision(self.ty(source))? + u32::from(back == FPToSI && !signed);
            Some(needed <= precision)
        };
        let is_exact = self.width(x) - u32::from(signed) <= precision
            || self
                .as_cast(x)
                .filter(|(back, _)| matches!(back, FPToSI | FPToUI))
                .and_then(came_from_float)
                == Some(true)
            || {
                let known = self.facts().known_bits(x);
                known.active_bits().saturating_sub(known.trailing_zeros()) <= precision
            };
        is_exact.then_some((op, x))
    }

    /// The bits in the significand of a float, or of each lane.
    pub fn float_precision(&self, ty: Type) -> Option<u32> {
        Some(self.float_kind(self.scalar_type(ty))?.precision())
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

/// `fptosi (sitofp x)` → `x`, if the conversion is exact wherever the result is not poison
#[rule]
pub fn skip_exact_float(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (FPToSI | FPToUI), float @ cast(first @ (SIToFP | UIToFP), x))
            if c.width(value) <= c.float_precision(c.ty(float))?
                || c.as_exact_integer(float).is_some() =>
        {
            match c.resizing(x, c.ty(value), (first, op) == (SIToFP, FPToSI)) {
                BitCast => Some(Replaced(x)),
                resizing => c.make_cast(resizing, x),
            }
        }
    }
}

/// `fptosi x` → `0`, if `x` is never a normal number that the result could hold
#[rule]
pub fn convert_fraction(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(FPToSI, x) if c.facts().fp_class(x).is_never(FpClass::NORMAL) => {
            Some(Replaced(c.int(value, 0)))
        }
        // Asked about positive numbers alone, LLVM does not look into a quotient.
        cast(FPToUI, x)
            if !is!(c, x, fdiv(_, _)) && c.facts().fp_class(x).is_never(FpClass::POS_NORMAL) =>
        {
            Some(Replaced(c.int(value, 0)))
        }
    }
}

/// `fptosi c` → a constant. The rule above comes first, and so an infinity gives `0`, not poison.
#[rule]
pub fn convert_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(FPToSI | FPToUI, constant(_)) => c.simplify(),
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

/// `fptrunc -x` → `-fptrunc x`, and `fptrunc (p ? fpext x : y)` → `p ? x : fptrunc y`
#[rule]
pub fn choose_in_narrow_float(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        fptrunc(wide @ once(fneg(x))) => {
            replace!(c, fneg(fptrunc(x)), c.flags(value) & c.flags(wide))
        }
        fptrunc(wide @ once(select(p, yes, no))) => {
            let (yes, no) =
                match [yes, no].map(|arm| find!(c, arm, fpext(x) if c.ty(x) == c.ty(value) => x)) {
                    [Some(x), _] => (x, no),
                    [_, y] => (yes, y?),
                };
            let narrow = emit!(
                c,
                select(p, fptrunc(yes), fptrunc(no)).named("narrow.sel"),
                c.flags(value) & c.flags(wide)
            );
            c.copy_attachments(narrow, wide.as_inst()?, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
            Some(Replaced(narrow))
        }
    }
}

/// The narrowest type of a lane that is known to hold `value` exactly.
fn narrowest_type(c: &Combiner, value: Value) -> Type {
    let half =
        if c.scalar_type(c.ty(c.current)) == Type::BFLOAT { Type::BFLOAT } else { Type::HALF };
    let holds =
        |ty: Type, lane: ApFloat| c.float_kind(ty).is_some_and(|kind| !lane.convert(kind).1);
    let fits = |&ty: &Type| {
        c.every_lane(value, &|lane| {
            c.is_undef_or_poison(lane) || c.float_or_splat(lane).is_some_and(|lane| holds(ty, lane))
        })
    };
    let shrunk = [half, Type::FLOAT, Type::DOUBLE]
        .into_iter()
        .find(fits)
        .filter(|_| !c.is_undef_like(value));
    shrunk.unwrap_or(c.scalar_type(c.ty(c.before_cast(value, FPExt))))
}

/// `fptrunc (fpext x + fpext y)` → `x + y`, where rounding twice cannot differ from rounding once
#[rule]
pub fn compute_in_narrow_float(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        fptrunc(wide @ once(binary(op, a, b))) => {
            let (left, right) = (narrowest_type(c, a), narrowest_type(c, b));
            let [Some(first), Some(second), Some(middle), Some(result)] =
                [left, right, c.ty(wide), c.ty(value)].map(|ty| c.float_precision(ty))
            else {
                return None;
            };
            if op == FRem {
                // A remainder is exact in the wider type of its operands.
                let ty =
                    c.with_scalar_type(c.ty(value), if first >= second { left } else { right });
                (first.max(second) < middle
                    && (ty == c.ty(value) || c.scalar_bits(ty) != c.width(value)))
                .then_some(())?;
                let exact =
                    emit!(c, frem(fptrunc(a).to(ty), fptrunc(b).to(ty)).with(c.flags(wide)));
                let resizing = match c.scalar_bits(ty).cmp(&c.width(value)) {
                    std::cmp::Ordering::Less => FPExt,
                    std::cmp::Ordering::Equal => BitCast,
                    std::cmp::Ordering::Greater => FPTrunc,
                };
                return c.make_cast(resizing, exact);
            }
            let needed = match op {
                FMul => first + second,
                FDiv => 2 * result,
                _ => 2 * result + 1,
            };
            (middle >= needed && result >= first.max(second)).then_some(())?;
            if (c.flags(wide) - c.flags(value)).contains(Flags::NINF) {
                c.warn_of_miscompile(
                    "`ninf` moves to the narrow type, where an overflow is now poison",
                );
            }
            make!(c, binary(op, fptrunc(a), fptrunc(b)).with(c.flags(wide)))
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
