//! Rules for `extractvalue`.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::checked_operation;
use wavepass_ir::Access;

use crate::instcombine::memory::ALIASING;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;

pub static RULES: Rules = rules! {
    skip_other_field,
    split_checked_arithmetic,
    load_one_field,
    extract_from_entries,
};

/// `extractvalue (insertvalue a, x, 0), 1` → `extractvalue a, 1`
#[rule]
fn skip_other_field(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, insertvalue(other, whole, _))
            if c[path].iter().zip(&c[other]).any(|(a, b)| a != b) =>
        {
            c.make_op(Op::ExtractValue(path), Flags::empty(), c.ty(value), &[whole])
        }
    }
}

/// `add.with.overflow(x, y).0` → `x + y`, and its flag → a comparison, if the other half is unused
#[rule]
fn split_checked_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, once(call(intrinsic, x, y))) => match checked_operation(intrinsic)? {
            (op, _) if c[path] == [0] => c.make(op, x, y),
            (Sub, false) => c.make(Ult, x, y),
            (Add, false) => {
                let addend = c.int_or_splat(y).filter(|addend| !addend.is_zero())?;
                let (predicate, bound, _) =
                    ConstantRange::where_holds(Uge, &addend.neg()).as_comparison();
                c.make(predicate, x, bound)
            }
            _ => None,
        },
    }
}

/// `extractvalue (load p), 1` → `load (gep p, 0, 1)`
#[rule]
fn load_one_field(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, whole @ once(load(access, pointer)))
            if access.is_simple() && !c.is_scalable(c.ty(whole)) =>
        {
            let (load, ty, path) = (whole.as_inst()?, c.ty(value), [&[0], &c[path]].concat());
            let indices = path.iter().map(|&index| c.const_u64(Type::I32, index.into()));
            let operands: Values = [pointer].into_iter().chain(indices).collect();
            c.go_to(load);
            let address =
                c.emit_op(Op::Gep(c.ty(whole)), Flags::INBOUNDS, c.ty(pointer), &operands, b"");
            let part = c.emit_op(
                Op::Load(Access::simple(c.abi_align(ty))),
                Flags::empty(),
                ty,
                &[address],
                b"",
            );
            c.copy_attachments(part, load, ALIASING);
            Some(Replaced(part))
        }
    }
}

/// `extractvalue phi(a, b)` → `phi(extractvalue a, extractvalue b)`
#[rule]
fn extract_from_entries(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(_, cases @ phi(_)) => into_phi(c, cases),
    }
}
