//! Rules for the attributes of parameters and results, on functions and calls alike.

use wavepass_ir::AttrKind::*;
use wavepass_ir::{
    Align, AttrKind, AttrList, AttrPlace, Attribute, Attributes, MemoryKind, ModRef, Module, Type,
};

use crate::function_attributes;
use crate::types::{Storage, can_store};
use crate::{Check, require};

/// What a list of attributes is on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Ordinary,
    Intrinsic,
    InlineAsm,
}

const EXCLUSIVE: &[(AttrKind, AttrKind)] = &[
    (InAlloca, ReadOnly),
    (StructRet, Returned),
    (ZExt, SExt),
    (ReadNone, ReadOnly),
    (ReadNone, WriteOnly),
    (ReadOnly, WriteOnly),
    (Writable, ReadNone),
    (Writable, ReadOnly),
];

/// A parameter is passed in one of these ways at most, but `sret` may be `inreg`.
const WAYS_TO_PASS: [AttrKind; 7] = [ByVal, InAlloca, Preallocated, Nest, ByRef, StructRet, InReg];

const ONCE_PER_FUNCTION: [AttrKind; 6] =
    [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

/// Checks `list` against the function type `ty`.
pub(crate) fn check_list(m: &Module, list: AttrList, ty: Type, holder: Holder) -> Check {
    let signature = m.signature(ty);
    let result = m.attrs_at(list, AttrPlace::Return);
    for kind in kinds(result) {
        require!(kind.applies_to_returns(), "'{}' cannot be on a result", kind.keyword());
    }
    check_value(m, result, signature.result)?;

    let params = || m[list].params().iter().map(|&set| &m[set]).zip(&signature.params);
    for (index, (attrs, &param)) in params().enumerate() {
        require!(
            holder == Holder::Intrinsic || !attrs.has(ImmArg),
            "only intrinsics take 'immarg'"
        );
        require!(
            holder != Holder::Ordinary || !attrs.has(ElementType),
            "only intrinsics and inline assembly take 'elementtype'"
        );
        check_value(m, attrs, param)?;
        check_returned(m, attrs, param, signature.result)?;
        require!(
            index < 2 || !attrs.has(StructRet),
            "'sret' must be on one of the first two parameters"
        );
        let last = index + 1 == signature.params.len();
        require!(last || !attrs.has(InAlloca), "'inalloca' must be on the last parameter");
    }
    for kind in ONCE_PER_FUNCTION {
        let count = params().filter(|(attrs, _)| attrs.has(kind)).count();
        require!(count < 2, "only one parameter may be '{}'", kind.keyword());
    }

    let function = m.attrs_at(list, AttrPlace::Function);
    require!(
        function.memory().get(MemoryKind::Argument).contains(ModRef::WRITE)
            || !is_anywhere(m, list, Writable),
        "a 'writable' parameter needs 'memory(...)' to allow writes to argument memory"
    );
    function_attributes::check(m, m[list].function(), signature)
}

/// Checks the attributes on the arguments that a call passes beyond its fixed parameters.
pub(crate) fn check_variadic(
    m: &Module,
    list: AttrList,
    ty: Type,
    args: &[wavepass_ir::Value],
    allow_sret: bool,
) -> Check {
    let signature = m.signature(ty);
    let sets = || m[list].params().iter().map(|&set| &m[set]);
    for (index, (attrs, &arg)) in sets().zip(args).enumerate().skip(signature.params.len()) {
        check_value(m, attrs, m.ty(arg))?;
        check_returned(m, attrs, m.ty(arg), signature.result)?;
        require!(allow_sret || !attrs.has(StructRet), "a variadic argument cannot be 'sret'");
        require!(
            index + 1 == args.len() || !attrs.has(InAlloca),
            "'inalloca' must be on the last argument"
        );
    }
    for kind in [Nest, Returned] {
        let count = sets().filter(|attrs| attrs.has(kind)).count();
        require!(count < 2, "only one argument may be '{}'", kind.keyword());
    }
    Ok(())
}

pub(crate) fn is_anywhere(m: &Module, list: AttrList, kind: AttrKind) -> bool {
    m[list].all().iter().any(|&set| m[set].has(kind))
}

pub(crate) fn kinds(attrs: &Attributes) -> impl Iterator<Item = AttrKind> {
    attrs.iter().filter_map(Attribute::kind)
}

pub(crate) fn check_exclusive(attrs: &Attributes, pairs: &[(AttrKind, AttrKind)]) -> Check {
    for &(a, b) in pairs {
        require!(
            !(attrs.has(a) && attrs.has(b)),
            "'{}' and '{}' contradict each other",
            a.keyword(),
            b.keyword()
        );
    }
    Ok(())
}

fn check_returned(m: &Module, attrs: &Attributes, ty: Type, result: Type) -> Check {
    let same_bits = |a: Type, b: Type| {
        m.is_vector(a)
            && (m.is_vector(b) && m.is_scalable(a) == m.is_scalable(b) || b == Type::X86_AMX)
            && m.primitive_bits(a) == m.primitive_bits(b)
    };
    require!(
        !attrs.has(Returned) || ty == result || same_bits(ty, result) || same_bits(result, ty),
        "a 'returned' parameter must have the type of the result"
    );
    Ok(())
}

/// The attributes of one parameter, argument or result of type `ty`.
fn check_value(m: &Module, attrs: &Attributes, ty: Type) -> Check {
    if attrs.is_empty() {
        return Ok(());
    }
    function_attributes::check_booleans(m, attrs)?;
    for kind in kinds(attrs) {
        require!(kind.applies_to_params(), "'{}' cannot be on a parameter", kind.keyword());
        if let Some(wanted) = type_mismatch(m, kind, ty) {
            return Err(format!("'{}' can only be on {wanted}", kind.keyword()));
        }
    }
    require!(
        !attrs.has(ImmArg) || attrs.iter().all(|it| matches!(it.kind(), Some(ImmArg | Range))),
        "'immarg' goes with no other attribute but 'range'"
    );
    let mut ways = WAYS_TO_PASS.into_iter().filter(|&kind| attrs.has(kind));
    if let Some(pair) = ways.next().zip(ways.next()).filter(|&pair| pair != (StructRet, InReg)) {
        check_exclusive(attrs, &[pair])?;
    }
    check_exclusive(attrs, EXCLUSIVE)?;
    attrs.iter().try_for_each(|attribute| check_argument(m, attribute, ty))
}

/// Whether a value of the type `ty` can have `attribute`.
pub fn suits(m: &Module, attribute: &Attribute, ty: Type) -> bool {
    attribute.kind().is_none_or(|kind| type_mismatch(m, kind, ty).is_none())
        && !matches!(attribute, Attribute::Range { lower, .. } if lower.bits() != m.scalar_bits(ty))
}

/// What `kind` needs, if `ty` is not that.
fn type_mismatch(m: &Module, kind: AttrKind, ty: Type) -> Option<&'static str> {
    let (fits, wanted) = match kind {
        AllocAlign | SExt | ZExt => (m.is_int(ty), "an integer"),
        Range => (m.is_int_like(ty), "an integer or a vector of them"),
        NoAlias
        | NonNull
        | ReadNone
        | ReadOnly
        | Dereferenceable
        | DereferenceableOrNull
        | Writable
        | DeadOnUnwind
        | Initializes
        | Captures
        | DeadOnReturn
        | Nest
        | SwiftError
        | Preallocated
        | InAlloca
        | ByVal
        | StructRet
        | ByRef
        | ElementType
        | AllocatedPointer => (m.is_ptr(ty), "a pointer"),
        Alignment => (m.is_ptr_like(ty), "a pointer or a vector of them"),
        NoFPClass => (m.takes_fast_math(ty), "a floating-point value"),
        NoUndef => (ty != Type::VOID, "a value, which 'void' is not"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

/// What stands in an attribute's parentheses.
fn check_argument(m: &Module, attribute: &Attribute, ty: Type) -> Check {
    match attribute {
        &Attribute::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) => {
            let name = kind.keyword();
            require!(m.is_sized(pointee), "the type in '{name}' has no size");
            require!(m.alloc_size(pointee) < 1 << 32, "the type in '{name}' must be under 4 GiB");
            require!(
                kind != ByVal || can_store(m, pointee, Storage::Local),
                "the type in 'byval' holds a target type that cannot be on the stack"
            );
        }
        &Attribute::Int(Alignment, bytes) => {
            require!(bytes <= Align::MAX.bytes(), "an alignment can be 2^32 at most");
        }
        &Attribute::Int(NoFPClass, mask) => {
            require!((1..1 << 10).contains(&mask), "'nofpclass' needs a mask from 1 to 1023");
        }
        Attribute::Range { lower, .. } => {
            require!(lower.bits() == m.scalar_bits(ty), "'range' must have the type of its value");
        }
        Attribute::Initializes(ranges) => {
            let ordered = ranges.iter().all(|(start, end)| start < end)
                && ranges.is_sorted_by(|earlier, later| earlier.1 < later.0);
            require!(ordered && !ranges.is_empty(), "'initializes' needs separate ranges in order");
        }
        _ => {}
    }
    Ok(())
}
