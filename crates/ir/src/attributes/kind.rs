//! The attributes that LLVM knows by name.

use crate::keyword::keyword_enum;

const FUNCTION: u8 = 1;
const PARAM: u8 = 2;
const RETURN: u8 = 4;

macro_rules! attribute_kinds {
    ($($variant:ident = $keyword:literal, $places:expr;)*) => {
        keyword_enum! {
            /// A built-in attribute. Sets are sorted, and so printed, in this order.
            AttrKind { $($variant = $keyword,)* }
        }

        const PLACES: &[u8] = &[$($places,)*];
    };
}

impl AttrKind {
    pub fn applies_to_functions(self) -> bool {
        PLACES[self as usize] & FUNCTION != 0
    }

    pub fn applies_to_params(self) -> bool {
        PLACES[self as usize] & PARAM != 0
    }

    pub fn applies_to_returns(self) -> bool {
        PLACES[self as usize] & RETURN != 0
    }

    /// Whether it has no value.
    pub fn is_flag(self) -> bool {
        self < AttrKind::ByRef
    }

    pub(super) fn bit(self) -> u128 {
        1 << self as u32
    }
}

attribute_kinds! {
    AllocAlign = "allocalign", PARAM;
    AllocatedPointer = "allocptr", PARAM;
    AlwaysInline = "alwaysinline", FUNCTION;
    Builtin = "builtin", FUNCTION;
    Cold = "cold", FUNCTION;
    Convergent = "convergent", FUNCTION;
    CoroDestroyOnlyWhenComplete = "coro_only_destroy_when_complete", FUNCTION;
    CoroElideSafe = "coro_elide_safe", FUNCTION;
    DeadOnReturn = "dead_on_return", PARAM;
    DeadOnUnwind = "dead_on_unwind", PARAM;
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", FUNCTION;
    FnRetThunkExtern = "fn_ret_thunk_extern", FUNCTION;
    Hot = "hot", FUNCTION;
    HybridPatchable = "hybrid_patchable", FUNCTION;
    ImmArg = "immarg", PARAM;
    InReg = "inreg", PARAM | RETURN;
    InlineHint = "inlinehint", FUNCTION;
    JumpTable = "jumptable", FUNCTION;
    MinSize = "minsize", FUNCTION;
    MustProgress = "mustprogress", FUNCTION;
    Naked = "naked", FUNCTION;
    Nest = "nest", PARAM;
    NoAlias = "noalias", PARAM | RETURN;
    NoBuiltin = "nobuiltin", FUNCTION;
    NoCallback = "nocallback", FUNCTION;
    NoCfCheck = "nocf_check", FUNCTION;
    NoCreateUndefOrPoison = "nocreateundeforpoison", FUNCTION;
    NoDivergenceSource = "nodivergencesource", FUNCTION;
    NoDuplicate = "noduplicate", FUNCTION;
    NoExt = "noext", PARAM | RETURN;
    NoFree = "nofree", FUNCTION | PARAM;
    NoImplicitFloat = "noimplicitfloat", FUNCTION;
    NoInline = "noinline", FUNCTION;
    NoMerge = "nomerge", FUNCTION;
    NoProfile = "noprofile", FUNCTION;
    NoRecurse = "norecurse", FUNCTION;
    NoRedZone = "noredzone", FUNCTION;
    NoReturn = "noreturn", FUNCTION;
    NoSanitizeBounds = "nosanitize_bounds", FUNCTION;
    NoSanitizeCoverage = "nosanitize_coverage", FUNCTION;
    NoSync = "nosync", FUNCTION;
    NoUndef = "noundef", PARAM | RETURN;
    NoUnwind = "nounwind", FUNCTION;
    NonLazyBind = "nonlazybind", FUNCTION;
    NonNull = "nonnull", PARAM | RETURN;
    NullPointerIsValid = "null_pointer_is_valid", FUNCTION;
    OptForFuzzing = "optforfuzzing", FUNCTION;
    OptimizeForDebugging = "optdebug", FUNCTION;
    OptimizeForSize = "optsize", FUNCTION;
    OptimizeNone = "optnone", FUNCTION;
    PresplitCoroutine = "presplitcoroutine", FUNCTION;
    ReadNone = "readnone", PARAM;
    ReadOnly = "readonly", PARAM;
    Returned = "returned", PARAM;
    ReturnsTwice = "returns_twice", FUNCTION;
    SExt = "signext", PARAM | RETURN;
    SafeStack = "safestack", FUNCTION;
    SanitizeAddress = "sanitize_address", FUNCTION;
    SanitizeAllocToken = "sanitize_alloc_token", FUNCTION;
    SanitizeHWAddress = "sanitize_hwaddress", FUNCTION;
    SanitizeMemTag = "sanitize_memtag", FUNCTION;
    SanitizeMemory = "sanitize_memory", FUNCTION;
    SanitizeNumericalStability = "sanitize_numerical_stability", FUNCTION;
    SanitizeRealtime = "sanitize_realtime", FUNCTION;
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", FUNCTION;
    SanitizeThread = "sanitize_thread", FUNCTION;
    SanitizeType = "sanitize_type", FUNCTION;
    ShadowCallStack = "shadowcallstack", FUNCTION;
    SkipProfile = "skipprofile", FUNCTION;
    Speculatable = "speculatable", FUNCTION;
    SpeculativeLoadHardening = "speculative_load_hardening", FUNCTION;
    StackProtect = "ssp", FUNCTION;
    StackProtectReq = "sspreq", FUNCTION;
    StackProtectStrong = "sspstrong", FUNCTION;
    StrictFP = "strictfp", FUNCTION;
    SwiftAsync = "swiftasync", PARAM;
    SwiftError = "swifterror", PARAM;
    SwiftSelf = "swiftself", PARAM;
    WillReturn = "willreturn", FUNCTION;
    Writable = "writable", PARAM;
    WriteOnly = "writeonly", PARAM;
    ZExt = "zeroext", PARAM | RETURN;
    ByRef = "byref", PARAM;
    ByVal = "byval", PARAM;
    ElementType = "elementtype", PARAM;
    InAlloca = "inalloca", PARAM;
    Preallocated = "preallocated", FUNCTION | PARAM;
    StructRet = "sret", PARAM;
    Alignment = "align", PARAM | RETURN;
    AllocKind = "allockind", FUNCTION;
    AllocSize = "allocsize", FUNCTION;
    Captures = "captures", PARAM;
    Dereferenceable = "dereferenceable", PARAM | RETURN;
    DereferenceableOrNull = "dereferenceable_or_null", PARAM | RETURN;
    Memory = "memory", FUNCTION;
    NoFPClass = "nofpclass", PARAM | RETURN;
    StackAlignment = "alignstack", FUNCTION | PARAM | RETURN;
    UWTable = "uwtable", FUNCTION;
    VScaleRange = "vscale_range", FUNCTION;
    Range = "range", PARAM | RETURN;
    Initializes = "initializes", PARAM;
}
