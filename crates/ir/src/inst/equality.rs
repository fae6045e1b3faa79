//! The equality of operations, written by hand so that `op == Op::Phi` is a comparison and no call.

use std::mem::discriminant;

use super::Op;

impl PartialEq for Op {
    #[inline(always)]
    fn eq(&self, other: &Op) -> bool {
        discriminant(self) == discriminant(other)
            && (matches!(other, Op::Phi | Op::Br | Op::Switch | Op::Select | Op::Ret)
                || self.has_details_of(other))
    }
}

impl Op {
    /// For two operations of one kind.
    fn has_details_of(&self, other: &Op) -> bool {
        use Op::*;
        match *self {
            Binary(op) => matches!(*other, Binary(it) if it == op),
            Cast(op) => matches!(*other, Cast(it) if it == op),
            ICmp(predicate) => matches!(*other, ICmp(it) if it == predicate),
            FCmp(predicate) => matches!(*other, FCmp(it) if it == predicate),
            Gep(source) => matches!(*other, Gep(it) if it == source),
            Call(site) | Invoke(site) | CallBr(site) => other.call_site() == Some(site),
            Load(access) | Store(access) => other.access() == Some(access),
            AtomicRmw(op, access) => matches!(*other, AtomicRmw(a, b) if (a, b) == (op, access)),
            CmpXchg { access, failure, weak } => matches!(*other,
                CmpXchg { access: a, failure: b, weak: c } if (a, b, c) == (access, failure, weak)),
            Fence { ordering, scope } => {
                matches!(*other, Fence { ordering: a, scope: b } if (a, b) == (ordering, scope))
            }
            Alloca { ty, align, in_alloca, swift_error } => matches!(*other,
                Alloca { ty: a, align: b, in_alloca: c, swift_error: d }
                    if (a, b, c, d) == (ty, align, in_alloca, swift_error)),
            ShuffleVector(indices) | ExtractValue(indices) | InsertValue(indices) => {
                matches!(*other, ShuffleVector(it) | ExtractValue(it) | InsertValue(it) if it == indices)
            }
            CatchSwitch { has_unwind: flag } | LandingPad { cleanup: flag } => {
                matches!(*other, CatchSwitch { has_unwind: it } | LandingPad { cleanup: it } if it == flag)
            }
            Ret | Br | Switch | IndirectBr | Resume | Unreachable | CleanupRet | CatchRet
            | FNeg | Phi | Select | VaArg | Freeze | ExtractElement | InsertElement
            | CleanupPad | CatchPad => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Op::*;
    use crate::{
        Access, Align, BinOp, CallSite, CastOp, FloatPredicate, Indices, IntPredicate, Ordering,
        RmwOp, Symbol, Type,
    };

    #[test]
    fn operations_are_equal_only_if_every_detail_is() {
        let mut ops = vec![Ret, Br, Phi, Freeze];
        // Each bit picks one of two values for one detail.
        for choices in 0..16 {
            let [a, b, c, d] = [0, 1, 2, 3].map(|bit| choices >> bit & 1);
            let (ty, align) = ([Type::I8, Type::I32][a], Align::from_log2(b as u32));
            let ordering = [Ordering::Acquire, Ordering::SeqCst][c];
            let (access, site, path) = (Access::simple(align), CallSite::new(ty), Indices::at(a));
            ops.extend([
                Binary([BinOp::Add, BinOp::Sub][a]),
                Cast([CastOp::ZExt, CastOp::SExt][a]),
                ICmp([IntPredicate::Eq, IntPredicate::Ne][a]),
                FCmp([FloatPredicate::Oeq, FloatPredicate::One][a]),
                Gep(ty),
                Call(site),
                Invoke(site),
                CallBr(site),
                Load(access),
                Store(access),
                AtomicRmw([RmwOp::Add, RmwOp::Sub][a], access),
                CmpXchg { access, failure: ordering, weak: d == 1 },
                Fence { ordering, scope: Some(Symbol::at(a)) },
                Alloca { ty, align, in_alloca: c == 1, swift_error: d == 1 },
                ShuffleVector(path),
                ExtractValue(path),
                InsertValue(path),
                CatchSwitch { has_unwind: a == 1 },
                LandingPad { cleanup: a == 1 },
            ]);
        }
        let spelt: Vec<_> = ops.iter().map(|op| (op, format!("{op:?}"))).collect();
        for (op, text) in &spelt {
            for (other, other_text) in &spelt {
                assert_eq!(op == other, text == other_text, "{text} and {other_text}");
            }
        }
    }
}
