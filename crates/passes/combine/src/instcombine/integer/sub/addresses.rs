//! Differences of addresses.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::offsets::Paths;

/// `ptrtoint (gep p, i) - ptrtoint (gep p, j)` → `i * size - j * size`, also in another width
#[rule]
pub fn subtract_addresses(c: &mut Combiner, difference: Value) -> Outcome {
    let ty = c.ty(difference);
    match difference {
        sub(cast(PtrToInt | PtrToAddr, p), cast(PtrToInt | PtrToAddr, q)) => {
            distance(c, p, q, c.flags(difference) & Flags::NUW)
        }
        sub(trunc(ptrtoint(p)), trunc(ptrtoint(q))) => distance(c, p, q, Flags::empty()),
        sub(
            zext(bits @ cast(PtrToInt | PtrToAddr, address @ gep(_, base, ..))),
            zext(other @ cast(PtrToInt | PtrToAddr, base)) | other @ ptrtoint(base),
        ) if c.width(bits).min(c.width(other)) >= c.width(base)
            || is!(c, bits, cast(PtrToAddr, _)) && c.op(bits) == c.op(other) =>
        {
            let (signed, unsigned) =
                (c.has_flags(address, Flags::NUSW), c.has_flags(address, Flags::NUW));
            let offset = (signed || unsigned).then(|| c.offset_of(address))?;
            let extension =
                if unsigned { (ZExt, Flags::NNEG.when(signed)) } else { (SExt, Flags::empty()) };
            Some(Replaced(c.cast(extension, offset, ty, "")))
        }
    }
}

/// `p - q` in the type of the current instruction. `unsigned` is `nuw` if that cannot be negative.
fn distance(c: &mut Combiner, p: Value, q: Value, unsigned: Flags) -> Outcome {
    let paths = Paths::between(c, p, q).filter(|paths| !paths.are_costly(c))?;
    let (promised, ty) = (paths.flags(c), c.ty(c.current));
    let is_inside = promised.contains(Flags::INBOUNDS);
    let rewrites = !paths.left.is_empty() && !paths.right.is_empty();
    let [mut bytes, back] = paths.offsets(c, c.index_type(c.ty(p)), rewrites);
    if !c.is_zero(back) {
        bytes = c.emit_named(
            (Sub, (unsigned & promised) | Flags::NSW.when(is_inside)),
            bytes,
            back,
            "gepdiff",
        );
    } else if is_inside
        && (c.is_unused(bytes) || c.has_one_use(bytes))
        && (is!(c, bytes, nsw(shl(_, _)))
            || is!(c, bytes, nsw(mul(_, int(size))) if !size.is_negative()))
    {
        c.set_flags(bytes, c.flags(bytes) | unsigned);
    }
    Some(Replaced(c.cast(c.resizing(bytes, ty, true), bytes, ty, "")))
}
