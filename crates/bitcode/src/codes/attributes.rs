//! The numbers of attributes, and the forms in which they are stored.

use wavepass_ir::AttrKind;

pub const OLD_LIST: u64 = 1;
pub const LIST: u64 = 2;
pub const GROUP: u64 = 3;

/// The place of a function's own attributes. Its result is at 0, and its parameters follow.
pub const FUNCTION_PLACE: u64 = u32::MAX as u64;

pub mod form {
    pub const FLAG: u64 = 0;
    pub const INT: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const MISSING_TYPE: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;
}

/// `memory(...)` keeps its version from this bit up.
pub const MEMORY_VERSION_SHIFT: u32 = 56;

#[rustfmt::skip]
pub const KINDS: [(u8, AttrKind); AttrKind::ALL.len()] = {
    use AttrKind::*;
    [
        (1, Alignment), (2, AlwaysInline), (3, ByVal), (4, InlineHint), (5, InReg), (6, MinSize),
        (7, Naked), (8, Nest), (9, NoAlias), (10, NoBuiltin), (12, NoDuplicate),
        (13, NoImplicitFloat), (14, NoInline), (15, NonLazyBind), (16, NoRedZone), (17, NoReturn),
        (18, NoUnwind), (19, OptimizeForSize), (20, ReadNone), (21, ReadOnly), (22, Returned),
        (23, ReturnsTwice), (24, SExt), (25, StackAlignment), (26, StackProtect),
        (27, StackProtectReq), (28, StackProtectStrong), (29, StructRet), (30, SanitizeAddress),
        (31, SanitizeThread), (32, SanitizeMemory), (33, UWTable), (34, ZExt), (35, Builtin),
        (36, Cold), (37, OptimizeNone), (38, InAlloca), (39, NonNull), (40, JumpTable),
        (41, Dereferenceable), (42, DereferenceableOrNull), (43, Convergent), (44, SafeStack),
        (46, SwiftSelf), (47, SwiftError), (48, NoRecurse), (51, AllocSize), (52, WriteOnly),
        (53, Speculatable), (54, StrictFP), (55, SanitizeHWAddress), (56, NoCfCheck),
        (57, OptForFuzzing), (58, ShadowCallStack), (59, SpeculativeLoadHardening), (60, ImmArg),
        (61, WillReturn), (62, NoFree), (63, NoSync), (64, SanitizeMemTag), (65, Preallocated),
        (66, NoMerge), (67, NullPointerIsValid), (68, NoUndef), (69, ByRef), (70, MustProgress),
        (71, NoCallback), (72, Hot), (73, NoProfile), (74, VScaleRange), (75, SwiftAsync),
        (76, NoSanitizeCoverage), (77, ElementType), (78, DisableSanitizerInstrumentation),
        (79, NoSanitizeBounds), (80, AllocAlign), (81, AllocatedPointer), (82, AllocKind),
        (83, PresplitCoroutine), (84, FnRetThunkExtern), (85, SkipProfile), (86, Memory),
        (87, NoFPClass), (88, OptimizeForDebugging), (89, Writable),
        (90, CoroDestroyOnlyWhenComplete), (91, DeadOnUnwind), (92, Range),
        (93, SanitizeNumericalStability), (94, Initializes), (95, HybridPatchable),
        (96, SanitizeRealtime), (97, SanitizeRealtimeBlocking), (98, CoroElideSafe), (99, NoExt),
        (100, NoDivergenceSource), (101, SanitizeType), (102, Captures), (103, DeadOnReturn),
        (104, SanitizeAllocToken), (105, NoCreateUndefOrPoison),
    ]
};
