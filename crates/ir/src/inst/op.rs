//! What an instruction does, apart from its operands.

use bitflags::bitflags;

use super::{FloatPredicate, IntPredicate};
use crate::entities::id;
use crate::keyword::keyword_enum;
use crate::{Align, AttrList, CallingConv, Symbol, Type};

/// An operation. Each variant lists its operands, which are in LLVM's order.
#[derive(Clone, Copy, Eq, Hash, Debug)]
#[expect(
    clippy::derived_hash_with_manual_eq,
    reason = "the equality is the one that would be derived"
)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[target]` or `[condition, if_false, if_true]`: successors are stored backwards.
    Br,
    /// `[value, default, case targets...]`. The case values are not operands.
    Switch,
    /// `[address, targets...]`
    IndirectBr,
    /// `[arguments..., bundle inputs..., normal, unwind, callee]`
    Invoke(CallSite),
    /// `[exception]`
    Resume,
    Unreachable,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    /// `[pad, target]`
    CatchRet,
    /// `[parent, unwind?, handlers...]`
    CatchSwitch {
        has_unwind: bool,
    },
    /// `[arguments..., bundle inputs..., default, indirect targets..., callee]`
    CallBr(CallSite),

    FNeg,
    Binary(BinOp),
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),

    /// `[count]`
    Alloca {
        ty: Type,
        align: Align,
        in_alloca: bool,
        swift_error: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, indices...]`, into a value of the given type.
    Gep(Type),
    Fence {
        ordering: Ordering,
        scope: SyncScope,
    },
    /// `[pointer, expected, new]`
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),

    /// `[values...]`. The incoming blocks are not operands.
    Phi,
    /// `[condition, if_true, if_false]`
    Select,
    /// `[arguments..., bundle inputs..., callee]`
    Call(CallSite),
    VaArg,
    Freeze,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right]`. A poison lane of the mask is [`POISON_LANE`].
    ShuffleVector(Indices),
    /// `[aggregate]`
    ExtractValue(Indices),
    /// `[aggregate, value]`
    InsertValue(Indices),
    /// `[clauses...]`. A clause of array type is a filter.
    LandingPad {
        cleanup: bool,
    },
    /// `[arguments..., parent]`
    CleanupPad,
    /// `[arguments..., catchswitch]`
    CatchPad,
}

impl Op {
    pub fn keyword(self) -> &'static str {
        match self {
            Op::Ret => "ret",
            Op::Br => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::CleanupRet => "cleanupret",
            Op::CatchRet => "catchret",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CallBr(_) => "callbr",
            Op::FNeg => "fneg",
            Op::Binary(op) => op.keyword(),
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep(_) => "getelementptr",
            Op::Fence { .. } => "fence",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::Phi => "phi",
            Op::Select => "select",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
            Op::Freeze => "freeze",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector(_) => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::LandingPad { .. } => "landingpad",
            Op::CleanupPad => "cleanuppad",
            Op::CatchPad => "catchpad",
        }
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Op::Ret
                | Op::Br
                | Op::Switch
                | Op::IndirectBr
                | Op::Invoke(_)
                | Op::Resume
                | Op::Unreachable
                | Op::CleanupRet
                | Op::CatchRet
                | Op::CatchSwitch { .. }
                | Op::CallBr(_)
        )
    }

    /// Whether this must start a block that is entered by unwinding.
    #[inline]
    pub fn is_eh_pad(self) -> bool {
        matches!(
            self,
            Op::LandingPad { .. } | Op::CleanupPad | Op::CatchPad | Op::CatchSwitch { .. }
        )
    }

    /// For `call`, `invoke` and `callbr`.
    #[inline(always)]
    pub fn call_site(self) -> Option<CallSite> {
        match self {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => Some(site),
            _ => None,
        }
    }

    pub fn call_site_mut(&mut self) -> Option<&mut CallSite> {
        match self {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => Some(site),
            _ => None,
        }
    }

    /// For `load`, `store`, `cmpxchg` and `atomicrmw`.
    #[inline]
    pub fn access(mut self) -> Option<Access> {
        self.access_mut().copied()
    }

    #[inline]
    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Op::Load(access)
            | Op::Store(access)
            | Op::CmpXchg { access, .. }
            | Op::AtomicRmw(_, access) => Some(access),
            _ => None,
        }
    }

    /// The flags that this operation can carry, fast-math flags aside.
    pub fn allowed_flags(self) -> Flags {
        use BinOp::*;
        match self {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Cast(CastOp::ZExt | CastOp::UIToFP) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUW,
            _ => Flags::empty(),
        }
    }
}

keyword_enum! {
    BinOp {
        Add = "add",
        FAdd = "fadd",
        Sub = "sub",
        FSub = "fsub",
        Mul = "mul",
        FMul = "fmul",
        UDiv = "udiv",
        SDiv = "sdiv",
        FDiv = "fdiv",
        URem = "urem",
        SRem = "srem",
        FRem = "frem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
    }
}

impl BinOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    pub fn is_commutative(self) -> bool {
        self.is_associative() || matches!(self, Self::FAdd | Self::FMul)
    }

    /// Associative whatever its flags, so never true of a floating-point operation.
    pub fn is_associative(self) -> bool {
        self.is_bitwise() || matches!(self, Self::Add | Self::Mul)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    pub fn is_int_div_rem(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }
}

keyword_enum! {
    CastOp {
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FPToUI = "fptoui",
        FPToSI = "fptosi",
        UIToFP = "uitofp",
        SIToFP = "sitofp",
        FPTrunc = "fptrunc",
        FPExt = "fpext",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        BitCast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
}

keyword_enum! {
    RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        (Self::FAdd..=Self::FMinimum).contains(&self)
    }
}

keyword_enum! {
    /// Sorted from weakest to strongest, though neither of acquire and release implies the other.
    Ordering {
        NotAtomic = "notatomic",
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

/// The name in `syncscope("...")`; `None` is the whole system.
pub type SyncScope = Option<Symbol>;

/// How an instruction touches memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub ordering: Ordering,
    pub scope: SyncScope,
}

impl Access {
    /// Neither volatile nor atomic.
    pub fn simple(align: Align) -> Access {
        Access { align, volatile: false, ordering: Ordering::NotAtomic, scope: None }
    }

    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }

    pub fn is_simple(self) -> bool {
        !self.volatile && !self.is_atomic()
    }

    pub fn is_unordered(self) -> bool {
        !self.volatile && self.ordering <= Ordering::Unordered
    }
}

keyword_enum! {
    TailKind {
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallSite {
    /// The function type of the call, which need not be the callee's.
    pub ty: Type,
    pub attrs: AttrList,
    pub bundles: Bundles,
    pub conv: CallingConv,
    pub tail: Option<TailKind>,
}

impl CallSite {
    pub fn new(ty: Type) -> CallSite {
        let (attrs, bundles) = (AttrList::EMPTY, Bundles::NONE);
        CallSite { ty, attrs, bundles, conv: CallingConv::C, tail: None }
    }
}

/// The tag of an operand bundle, and how many of the call's operands are its inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Bundle {
    pub tag: Symbol,
    pub len: u32,
}

id!(
    /// A uniqued list of [`Bundle`]s.
    Bundles, "bundles"
);

impl Bundles {
    pub const NONE: Bundles = Bundles::at(0);
}

id!(
    /// A uniqued list of numbers: a shuffle mask, or a path into an aggregate.
    Indices, "indices"
);

pub const POISON_LANE: u32 = u32::MAX;

bitflags! {
    /// The optional flags of an operation.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const NUSW = 1 << 6;
        /// Implies `NUSW`, so test it with `contains`.
        const INBOUNDS = 1 << 7 | 1 << 6;

        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

impl Flags {
    /// The flags that turn a result into poison when their promise is broken.
    pub const POISON_GENERATING: Flags =
        Flags::FAST.complement().union(Flags::NNAN).union(Flags::NINF);

    /// In printing order. A flag that implies others comes before them.
    pub const KEYWORDS: &[(&str, Flags)] = &[
        ("fast", Flags::FAST),
        ("reassoc", Flags::REASSOC),
        ("nnan", Flags::NNAN),
        ("ninf", Flags::NINF),
        ("nsz", Flags::NSZ),
        ("arcp", Flags::ARCP),
        ("contract", Flags::CONTRACT),
        ("afn", Flags::AFN),
        ("inbounds", Flags::INBOUNDS),
        ("nusw", Flags::NUSW),
        ("nuw", Flags::NUW),
        ("nsw", Flags::NSW),
        ("exact", Flags::EXACT),
        ("disjoint", Flags::DISJOINT),
        ("nneg", Flags::NNEG),
        ("samesign", Flags::SAMESIGN),
    ];

    pub fn fast_math(self) -> Flags {
        self & Flags::FAST
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct InlineAsm {
    pub ty: Type,
    pub text: Symbol,
    pub constraints: Symbol,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub can_unwind: bool,
}
