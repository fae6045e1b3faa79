//! Products and quotients of roots, powers and logarithms, under `reassoc`.

use wavepass_ir::MdKind;

use crate::instcombine::prelude::*;

/// `sqrt(x) * sqrt(y)` → `sqrt(x * y)`, and products in which a root cancels
#[rule]
pub fn multiply_roots(c: &mut Combiner, product: Value) -> Outcome {
    let flags = c.flags(product);
    match product {
        reassoc(nnan(fmul(once(sqrt(x)), once(sqrt(y))))) => replace!(c, sqrt(fmul(x, y)), flags),
        reassoc(nsz(fmul(fdiv(1.0, root @ sqrt(x)), x))) => make!(c, fdiv(x, root), flags),
        reassoc(nnan(nsz(fmul(ratio @ fdiv(x, sqrt(y)), ratio)))) if c.has_two_uses(ratio) => {
            make!(c, fdiv(fmul(x, x), y), flags)
        }
        reassoc(nnan(nsz(fmul(ratio @ fdiv(sqrt(y), x), ratio)))) if c.has_two_uses(ratio) => {
            make!(c, fdiv(y, fmul(x, x)), flags)
        }
    }
}

/// `pow(x, y) * x` → `pow(x, y + 1)`, `exp(x) * exp(y)` → `exp(x + y)`, and the like
#[rule]
pub fn multiply_powers(c: &mut Combiner, product: Value) -> Outcome {
    let flags = c.flags(product);
    let frees_one = |c: &Combiner, a, b| c.has_one_user(a) || c.has_one_user(b);
    match product {
        reassoc(fmul(once(pow(x, y)), x)) => {
            replace!(c, pow(x, fadd(y, c.const_f64(c.ty(x), 1.0))), flags)
        }
        reassoc(fmul(once(reassoc(powi(x, n))), x)) if can_step(c, Add, n) => {
            replace!(c, powi(x, add(n, 1)), flags)
        }
        reassoc(fmul(a @ reassoc(powi(x, n)), b @ reassoc(powi(x, k))))
            if c.ty(n) == c.ty(k) && frees_one(c, a, b) =>
        {
            replace!(c, powi(x, add(n, k)), flags)
        }
        reassoc(fmul(a @ pow(x, y), b @ pow(x, z))) if frees_one(c, a, b) => {
            replace!(c, pow(x, fadd(y, z)), flags)
        }
        reassoc(fmul(a @ pow(x, y), b @ pow(z, y))) if frees_one(c, a, b) => {
            replace!(c, pow(fmul(x, z), y), flags)
        }
        reassoc(fmul(a @ call(exponential @ (EXP | EXP2), x), b @ call(exponential, y)))
            if frees_one(c, a, b) =>
        {
            replace!(c, call(exponential, fadd(x, y)), flags)
        }
    }
}

/// Whether one can be added to an exponent, or taken from it.
fn can_step(c: &mut Combiner, op: BinOp, exponent: Value) -> bool {
    let one = c.int(exponent, 1);
    c.cannot_overflow(op, true, exponent, one)
}

/// `log2(x * 0.5) * y` → `log2(x) * y - y`, under `fast`
#[rule]
pub fn multiply_halved_logarithm(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        fmul(once(call(LOG2, once(fmul(x, float(half))))), y)
            if half.is_exactly(0.5) && c.has_flags(product, Flags::FAST) =>
        {
            make!(c, fsub(fmul(call(Intrinsic::LOG2, x), y), y), Flags::FAST)
        }
    }
}

/// `z / pow(x, y)` → `z * pow(x, -y)`, and the same for other powers, under `reassoc arcp`
#[rule]
pub fn divide_by_power(c: &mut Combiner, quotient: Value) -> Outcome {
    let flags = c.flags(quotient);
    match quotient {
        reassoc(arcp(fdiv(z, once(pow(x, y))))) => make!(c, fmul(z, pow(x, fneg(y))), flags),
        reassoc(arcp(ninf(fdiv(z, once(powi(x, n)))))) => make!(c, fmul(z, powi(x, neg(n))), flags),
        reassoc(arcp(fdiv(z, once(call(exponential @ (EXP | EXP2), y))))) => {
            make!(c, fmul(z, call(exponential, fneg(y))), flags)
        }
        reassoc(arcp(fdiv(
            z,
            root @ once(reassoc(arcp(sqrt(ratio @ once(reassoc(fdiv(x, y))))))),
        ))) => {
            make!(c, fmul(z, sqrt(fdiv(y, x).with(c.flags(ratio))).with(c.flags(root))), flags)
        }
    }
}

/// `pow(x, y) / x` → `pow(x, y - 1)`, and the same for `powi`
#[rule]
pub fn divide_power(c: &mut Combiner, quotient: Value) -> Outcome {
    let flags = c.flags(quotient);
    match quotient {
        reassoc(fdiv(once(pow(x, y)), x)) => {
            replace!(c, pow(x, fadd(y, c.const_f64(c.ty(x), -1.0))), flags)
        }
        reassoc(nnan(fdiv(once(reassoc(powi(x, n))), x))) if can_step(c, Sub, n) => {
            replace!(c, powi(x, add(n, -1)), flags)
        }
        reassoc(nnan(fdiv(once(reassoc(powi(x, n))), reassoc(fmul(x, z)))))
            if can_step(c, Sub, n) =>
        {
            make!(c, fdiv(powi(x, add(n, -1)), z), flags)
        }
    }
}

/// `r = 1 / sqrt(x)`, with `r * r` and `x / sqrt(x)` → `1 / x`, `sqrt(x)`, and `r` as their product
#[rule]
pub fn share_inverse_root(c: &mut Combiner, inverse: Value) -> Outcome {
    match inverse {
        reassoc(arcp(ninf(fdiv(float(sign), root @ reassoc(nnan(ninf(nsz(sqrt(x)))))))))
            if sign.abs().is_exactly(1.0) =>
        {
            let mut squares: Vec<Inst> = c
                .inst_users(inverse)
                .filter(|&user| is!(c, user, fmul(&inverse, &inverse)))
                .collect();
            squares.dedup();
            let roots: Vec<Inst> =
                c.inst_users(root).filter(|&user| is!(c, user, fdiv(&x, &root))).collect();
            let home = |group: &[Inst]| {
                let block = c.block_of(*group.first()?);
                group
                    .iter()
                    .all(|&inst| {
                        c.block_of(inst) == block && c[inst].flags.contains(Flags::REASSOC)
                    })
                    .then_some(block)
            };
            [home(&squares)?, home(&roots)?].contains(&c.block_of(c.current)).then_some(())?;
            let (old, one) = (root.as_inst()?, c.const_f64(c.ty(x), 1.0));
            let reciprocal = c.new_op(Op::Binary(FDiv), Flags::empty(), c.ty(x), &[one, x]);
            let reciprocal = c.place(reciprocal, "");
            let first = stand_for(c, reciprocal, &squares);
            let copy = c.new_copy(old, &[]);
            let copy = c.place_before(copy.into(), old);
            let second = stand_for(c, copy, &roots);
            let product = emit!(c, fmul(reciprocal, copy));
            let result = if sign.is_negative() { emit!(c, fneg(product)) } else { product };
            c.copy_metadata(result, c.current);
            c.set_flags(result, super::merged_flags(first, second));
            Some(Replaced(result))
        }
    }
}

/// Lets `new` replace all of `group`, with the flags and the accuracy that they share. Returns the flags.
fn stand_for(c: &mut Combiner, new: Value, group: &[Inst]) -> Flags {
    let flags = group.iter().fold(Flags::FAST, |flags, &inst| flags & c[inst].flags);
    c.set_flags(new, flags);
    c.copy_attachments(new, group[0], &[MdKind::FPMATH]);
    for &inst in group {
        c.copy_common_attachments(new, [new.as_inst().unwrap_or(inst), inst], &[MdKind::FPMATH]);
        c.replace(inst.into(), new);
        c.erase(inst);
    }
    flags
}
