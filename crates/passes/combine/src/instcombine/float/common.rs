//! Rules that several floating-point operations share.

use crate::instcombine::prelude::*;

/// `sitofp x + sitofp y` → `sitofp (x + y)`, and the same for `-` and `*`, if all of it is exact
#[rule]
pub fn compute_on_integers(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ cast(SIToFP | UIToFP, _), b @ (cast(SIToFP | UIToFP, _) | constant(_))) => {
            [false, true].into_iter().find_map(|signed| as_integer_operation(c, op, [a, b], signed))
        }
    }
}

fn as_integer_operation(c: &mut Combiner, op: BinOp, [a, b]: [Value; 2], signed: bool) -> Outcome {
    let (x, x_bits) = exact_operand(c, a, op, signed)?;
    let (y, y_bits) = match b.is_constant() {
        true => {
            let (down, up) = if signed { (FPToSI, SIToFP) } else { (FPToUI, UIToFP) };
            let int = c.fold_cast_to(down, b, c.ty(x))?;
            let keeps_sign = !(signed && op == FMul)
                || (!c.has_undefined_lane(b) && c.every_float(b, &|lane| !lane.is_zero()));
            (keeps_sign && c.fold_cast_to(up, int, c.ty(b))? == b).then_some((int, c.width(x)))?
        }
        false => exact_operand(c, b, op, signed).filter(|&(y, _)| c.ty(y) == c.ty(x))?,
    };
    let (op, bits) = match op {
        FAdd => (Add, x_bits.max(y_bits)),
        FSub => (Sub, x_bits.max(y_bits)),
        _ => (Mul, 2 * x_bits.max(y_bits)),
    };
    let has_room = bits + 1 + u32::from(signed) < c.width(x);
    let signed = signed || (has_room && op == Sub);
    let (conversion, flag) = if signed { (SIToFP, Flags::NSW) } else { (UIToFP, Flags::NUW) };
    (has_room || c.cannot_overflow(op, signed, x, y))
        .then(|| make!(c, cast(conversion, binary(op, x, y).with(flag))))?
}

/// The integer that `float` holds exactly, read as `signed` or not, and the bits that it may need.
fn exact_operand(c: &Combiner, float: Value, op: BinOp, signed: bool) -> Option<(Value, u32)> {
    let ((conversion, x), facts) = (c.as_cast(float)?, c.facts().without_branches());
    let precision = c.float_precision(c.ty(float))?;
    let bits = match c.width(x) {
        bits if bits <= precision => bits,
        bits if signed => bits - facts.sign_bits(x),
        _ => facts.known_bits(x).active_bits(),
    };
    // A product of zero and a negative number is -0.0.
    let is_exact = bits <= precision
        && (signed == (conversion == SIToFP) || facts.is_non_negative(x))
        && (!(signed && op == FMul) || facts.is_non_zero(x));
    is_exact.then_some((x, bits))
}

/// `maximum(x, y) + minimum(x, y)` → `x + y`, and the same for `*`
#[rule]
pub fn join_extremes(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        commuted(op, call(MAXIMUM, x, y), call(MINIMUM, x, y) | call(MINIMUM, y, x)) => {
            // Beside a NaN, an infinity never reached the operation.
            make!(c, binary(op, x, y), flags - Flags::NINF.when(!flags.contains(Flags::NNAN)))
        }
    }
}

/// `-x * -y` → `x * y`, `-x * c` → `x * -c`, and `|x| * |y|` → `|x * y|`; the same for quotients
#[rule]
pub fn cancel_signs(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        binary(op, fneg(x), fneg(y)) | binary(op, a @ fabs(x @ y), a) => {
            make!(c, binary(op, x, y), flags)
        }
        binary(op, a @ fabs(x), b @ fabs(y)) if c.either_is_sole(a, b) => {
            replace!(c, fabs(binary(op, x, y)).named(c.suffixed(value, "")), flags)
        }
        binary(op, fneg(x), imm(k)) => make!(c, binary(op, x, fneg(k)), flags),
        binary(op, imm(k), fneg(y)) => make!(c, binary(op, fneg(k), y), flags),
    }
}
