//! Enumerations and flags, each as a table that is read in both directions.

use wavepass_ir::{
    BinOp, CastOp, CodeModel, ComdatSelection, DllStorage, Flags, Linkage, Op, Ordering, RmwOp,
    ThreadLocal, UnnamedAddr,
};

/// Values that have the codes from `first` up, in order.
pub struct Choices<T: 'static> {
    first: u64,
    values: &'static [T],
}

impl<T: Copy + PartialEq> Choices<T> {
    pub const fn starting_at(first: u64, values: &'static [T]) -> Self {
        Self { first, values }
    }

    #[inline]
    pub fn decode(&self, code: u64) -> Option<T> {
        self.values.get(usize::try_from(code.checked_sub(self.first)?).ok()?).copied()
    }

    /// The last code of `value`, since earlier ones are those of old versions. 0 if it has none.
    pub fn encode(&self, value: impl Into<Option<T>>) -> u64 {
        let value = value.into();
        let position = self.values.iter().rposition(|&known| Some(known) == value);
        position.map_or(0, |position| self.first + position as u64)
    }
}

pub const CASTS: Choices<CastOp> = {
    use CastOp::*;
    Choices::starting_at(
        0,
        &[
            Trunc,
            ZExt,
            SExt,
            FPToUI,
            FPToSI,
            UIToFP,
            SIToFP,
            FPTrunc,
            FPExt,
            PtrToInt,
            IntToPtr,
            BitCast,
            AddrSpaceCast,
            PtrToAddr,
        ],
    )
};

pub const INT_OPERATORS: Choices<BinOp> = {
    use BinOp::*;
    Choices::starting_at(0, &[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor])
};

/// The codes of the signed operators, which the type of the operands tells apart.
pub const FLOAT_OPERATORS: Choices<Option<BinOp>> = {
    use BinOp::*;
    Choices::starting_at(
        0,
        &[Some(FAdd), Some(FSub), Some(FMul), None, Some(FDiv), None, Some(FRem)],
    )
};

pub const FIRST_INT_PREDICATE: u64 = 32;

pub const ATOMIC_OPERATORS: Choices<RmwOp> = {
    use RmwOp::*;
    Choices::starting_at(
        0,
        &[
            Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin,
            UIncWrap, UDecWrap, USubCond, USubSat, FMaximum, FMinimum,
        ],
    )
};

pub const ORDERINGS: Choices<Ordering> = Choices::starting_at(0, Ordering::ALL);
pub const SELECTIONS: Choices<ComdatSelection> = Choices::starting_at(1, ComdatSelection::ALL);
pub const DLL_STORAGES: Choices<DllStorage> = Choices::starting_at(1, DllStorage::ALL);
pub const THREAD_MODELS: Choices<ThreadLocal> = Choices::starting_at(1, ThreadLocal::ALL);
pub const CODE_MODELS: Choices<CodeModel> = Choices::starting_at(1, CodeModel::ALL);
pub const UNNAMED_ADDRS: Choices<UnnamedAddr> =
    Choices::starting_at(1, &[UnnamedAddr::Global, UnnamedAddr::Local]);

/// Any other code is `external`.
pub const LINKAGES: [(u64, Linkage); 16] = [
    (2, Linkage::Appending),
    (3, Linkage::Internal),
    (7, Linkage::ExternWeak),
    (8, Linkage::Common),
    (9, Linkage::Private),
    (12, Linkage::AvailableExternally),
    (16, Linkage::Weak),
    (17, Linkage::WeakOdr),
    (18, Linkage::LinkOnce),
    (19, Linkage::LinkOnceOdr),
    // Only old versions wrote these.
    (1, Linkage::Weak),
    (4, Linkage::LinkOnce),
    (10, Linkage::WeakOdr),
    (11, Linkage::LinkOnceOdr),
    (13, Linkage::Private),
    (14, Linkage::Private),
];

/// What each bit of an operation's flags stands for, from the lowest.
fn flag_bits(op: Op) -> &'static [Flags] {
    // The lowest was once the only way to say `fast`.
    const FAST_MATH: &[Flags] = &[
        Flags::FAST,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::REASSOC,
    ];
    match op.allowed_flags() {
        _ if matches!(op, Op::Gep(_)) => &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW],
        Flags::EXACT => &[Flags::EXACT],
        Flags::DISJOINT => &[Flags::DISJOINT],
        Flags::NNEG => &[Flags::NNEG],
        Flags::SAMESIGN => &[Flags::SAMESIGN],
        allowed if allowed.is_empty() => FAST_MATH,
        _ => &[Flags::NUW, Flags::NSW],
    }
}

/// The caller drops fast-math flags from what has no floating-point type.
#[inline]
pub fn decode_flags(op: Op, bits: u64) -> Flags {
    if bits == 0 {
        return Flags::empty();
    }
    let set = flag_bits(op).iter().zip(0..).filter(|&(_, bit)| bits >> bit & 1 == 1);
    set.map(|(&flag, _)| flag).collect()
}

pub fn encode_flags(op: Op, flags: Flags) -> u64 {
    let bits = flag_bits(op).iter().zip(0..);
    bits.filter(|&(&flag, _)| flag != Flags::FAST && flags.contains(flag))
        .map(|(_, bit)| 1 << bit)
        .sum()
}
