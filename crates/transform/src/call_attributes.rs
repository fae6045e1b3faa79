//! The attributes of a call that comes to stand for another too.

use wavepass_analysis::ConstantRange;
use wavepass_ir::{AttrKind, AttrList, AttrPlace, Attribute, Inst, Module};

/// The attributes that hold for both calls, unless they differ in one that cannot be dropped.
pub fn common_attributes(m: &Module, a: Inst, b: Inst) -> Option<AttrList> {
    common_attribute_list(m, m.call_site(a).attrs, m.call_site(b).attrs)
}

pub fn common_attribute_list(m: &Module, first: AttrList, second: AttrList) -> Option<AttrList> {
    if first == second {
        return Some(first);
    }
    let params = (0..m[first].params().len().max(m[second].params().len())).map(AttrPlace::Param);
    [AttrPlace::Function, AttrPlace::Return].into_iter().chain(params).try_fold(
        AttrList::EMPTY,
        |list, place| {
            let (ours, theirs) = (m.attrs_at(first, place), m.attrs_at(second, place));
            let is_shared = |attribute: &Attribute| {
                [ours, theirs].iter().all(|set| set.iter().any(|other| other == attribute))
            };
            if !ours.iter().chain(theirs.iter()).all(|attribute| {
                is_shared(attribute) || attribute.kind().is_some_and(is_only_a_promise)
            }) {
                return None;
            }
            let weaker = |attribute: &Attribute| match (
                attribute,
                attribute.kind().and_then(|kind| theirs.get(kind)),
            ) {
                _ if is_shared(attribute) => Some(attribute.clone()),
                (&Attribute::Int(kind, x), Some(&Attribute::Int(_, y))) => match kind {
                    AttrKind::Memory | AttrKind::Captures => Some(x | y),
                    AttrKind::NoFPClass => Some(x & y).filter(|&both| both != 0),
                    _ => Some(x.min(y)),
                }
                .map(|value| Attribute::Int(kind, value)),
                (
                    Attribute::Range { lower, upper },
                    Some(Attribute::Range { lower: low, upper: high }),
                ) => {
                    let own = ConstantRange::new(lower.clone(), upper.clone());
                    let either = own.union(&ConstantRange::new(low.clone(), high.clone()));
                    let is_informative = !either.is_full();
                    is_informative
                        .then_some(Attribute::Range { lower: either.lower, upper: either.upper })
                }
                _ => None,
            };
            Some(m.with_attr_set(list, place, m.attr_set(ours.iter().filter_map(weaker))))
        },
    )
}

fn is_only_a_promise(kind: AttrKind) -> bool {
    use AttrKind::*;
    matches!(
        kind,
        Alignment
            | Captures
            | Cold
            | Dereferenceable
            | DereferenceableOrNull
            | Hot
            | InlineHint
            | Memory
            | MustProgress
            | NoAlias
            | NoCallback
            | NoFPClass
            | NoFree
            | NoRecurse
            | NoReturn
            | NoSync
            | NoUndef
            | NoUnwind
            | NonNull
            | Range
            | ReadNone
            | ReadOnly
            | Returned
            | Speculatable
            | WillReturn
            | Writable
            | WriteOnly
    )
}
