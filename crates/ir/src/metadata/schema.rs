//! The fields of every specialised metadata node. This one table drives parsing, printing and
//! access by name.

use self::FieldType::*;
use super::Field;
use super::dwarf::{self, Vocabulary};
use crate::keyword::keyword_enum;

keyword_enum! {
    NodeKind {
        /// `!{...}`
        Tuple = "",
        /// Its scalars are the elements.
        Expression = "DIExpression",
        /// Its operands wrap values.
        ArgList = "DIArgList",
        Location = "DILocation",
        AssignId = "DIAssignID",
        Generic = "GenericDINode",
        Subrange = "DISubrange",
        GenericSubrange = "DIGenericSubrange",
        Enumerator = "DIEnumerator",
        BasicType = "DIBasicType",
        FixedPointType = "DIFixedPointType",
        StringType = "DIStringType",
        DerivedType = "DIDerivedType",
        SubrangeType = "DISubrangeType",
        CompositeType = "DICompositeType",
        SubroutineType = "DISubroutineType",
        File = "DIFile",
        CompileUnit = "DICompileUnit",
        Subprogram = "DISubprogram",
        LexicalBlock = "DILexicalBlock",
        LexicalBlockFile = "DILexicalBlockFile",
        Namespace = "DINamespace",
        CommonBlock = "DICommonBlock",
        Module = "DIModule",
        Macro = "DIMacro",
        MacroFile = "DIMacroFile",
        TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter",
        GlobalVariable = "DIGlobalVariable",
        LocalVariable = "DILocalVariable",
        Label = "DILabel",
        GlobalVariableExpression = "DIGlobalVariableExpression",
        ObjCProperty = "DIObjCProperty",
        ImportedEntity = "DIImportedEntity",
    }
}

/// What a field holds, and how it is spelt.
#[derive(Clone, Copy)]
pub enum FieldType {
    /// An operand: any metadata, or `null`.
    Node,
    /// An operand: a string. An empty one is stored as none.
    Text,
    /// An operand: a string that is there even when it is empty.
    KeptText,
    /// An operand: metadata, or an unsigned number that is stored as an `i64` constant, 0 as none.
    Bits,
    /// An operand: metadata, or a signed number that is stored as an `i64` constant.
    Bound,
    /// An operand: metadata, or a signed number that is stored as an expression that yields it.
    ExpressionBound,
    /// An operand: an integer of any width, stored as a constant.
    WideInt,
    /// An operand: `{...}`, stored as a tuple.
    List,
    Unsigned {
        max: u64,
    },
    /// A 32-bit number, stored sign-extended.
    Signed,
    /// A 32-bit number, or [`ABSENT`].
    OptionalUnsigned,
    Bool,
    Named(&'static Vocabulary),
    /// Names joined by `|`.
    FlagSet(&'static Vocabulary),
}

/// What a [`FieldType::OptionalUnsigned`] field holds when it is left out.
pub const ABSENT: u64 = u32::MAX as u64;

impl FieldType {
    pub const fn is_operand(self) -> bool {
        matches!(self, Node | Text | KeptText | Bits | Bound | ExpressionBound | WideInt | List)
    }
}

#[derive(Clone, Copy)]
pub struct FieldSpec {
    pub field: Field,
    pub ty: FieldType,
    /// Its index among the operands, or else among the scalars.
    pub slot: u8,
    pub default: u64,
    pub required: bool,
    /// Whether `null` or an empty string is refused.
    pub never_empty: bool,
    /// Whether it is printed even when it has its default.
    pub always_printed: bool,
}

impl FieldSpec {
    const fn required(self) -> Self {
        FieldSpec { required: true, ..self }
    }

    const fn never_empty(self) -> Self {
        FieldSpec { never_empty: true, ..self }
    }

    const fn printed(self) -> Self {
        FieldSpec { always_printed: true, ..self }
    }

    const fn or(self, default: u64) -> Self {
        FieldSpec { default, ..self }
    }
}

/// An operand. `slot` follows LLVM's order, which decides how nodes are numbered in print.
const fn operand(field: Field, ty: FieldType, slot: u8) -> FieldSpec {
    let (required, never_empty, always_printed) = (false, false, false);
    FieldSpec { field, ty, slot, default: 0, required, never_empty, always_printed }
}

const fn node(field: Field, slot: u8) -> FieldSpec {
    operand(field, Node, slot)
}

const fn text(field: Field, slot: u8) -> FieldSpec {
    operand(field, Text, slot)
}

/// A scalar. [`numbered`] gives it its slot.
const fn scalar(field: Field, ty: FieldType) -> FieldSpec {
    operand(field, ty, 0)
}

const fn unsigned(field: Field, bits: u32) -> FieldSpec {
    scalar(field, Unsigned { max: u64::MAX >> (64 - bits) })
}

const fn boolean(field: Field) -> FieldSpec {
    scalar(field, Bool)
}

const fn numbered<const N: usize>(mut specs: [FieldSpec; N]) -> [FieldSpec; N] {
    let (mut index, mut scalars) = (0, 0);
    while index < N {
        if !specs[index].ty.is_operand() {
            specs[index].slot = scalars;
            scalars += 1;
        }
        index += 1;
    }
    specs
}

const LINE: FieldSpec = unsigned(Field::Line, 32);
const COLUMN: FieldSpec = unsigned(Field::Column, 16);
const ALIGN: FieldSpec = unsigned(Field::Align, 32);
const TAG: FieldSpec = scalar(Field::Tag, Named(&dwarf::TAGS));
const FLAGS: FieldSpec = scalar(Field::Flags, FlagSet(&dwarf::DI_FLAGS));
const ENCODING: FieldSpec = scalar(Field::Encoding, Named(&dwarf::ENCODINGS));

macro_rules! schemas {
    ($($kind:ident: [$($spec:expr),* $(,)?])*) => {
        impl NodeKind {
            /// The fields, in printing order.
            pub const fn fields(self) -> &'static [FieldSpec] {
                use Field::*;
                match self {
                    $(NodeKind::$kind => const { &numbered([$($spec),*]) },)*
                    _ => &[],
                }
            }
        }
    };
}

schemas! {
    Location: [
        LINE.printed(), COLUMN, node(Scope, 0).required().never_empty(), node(InlinedAt, 1),
        boolean(IsImplicitCode), unsigned(AtomGroup, 64), unsigned(AtomRank, 8),
    ]
    Generic: [TAG.required().printed(), text(Header, 0), operand(Operands, List, 1)]
    Subrange: [
        operand(Count, Bound, 0), operand(LowerBound, Bound, 1), operand(UpperBound, Bound, 2),
        operand(Stride, Bound, 3),
    ]
    GenericSubrange: [
        operand(Count, ExpressionBound, 0), operand(LowerBound, ExpressionBound, 1),
        operand(UpperBound, ExpressionBound, 2), operand(Stride, ExpressionBound, 3),
    ]
    Enumerator: [
        text(Name, 0).required().printed(), operand(Value, WideInt, 1).required().printed(),
        boolean(IsUnsigned),
    ]
    BasicType: [
        TAG.or(dwarf::TAG_BASE_TYPE), text(Name, 0), operand(Size, Bits, 1), ALIGN,
        unsigned(DataSize, 32), ENCODING, unsigned(NumExtraInhabitants, 32), FLAGS,
    ]
    FixedPointType: [
        TAG.or(dwarf::TAG_BASE_TYPE), text(Name, 0), operand(Size, Bits, 1), ALIGN,
        ENCODING, FLAGS, scalar(Kind, Named(&dwarf::FIXED_POINT_KINDS)).printed(),
        scalar(Factor, Signed), operand(Numerator, WideInt, 2), operand(Denominator, WideInt, 3),
    ]
    StringType: [
        TAG.or(dwarf::TAG_STRING_TYPE), text(Name, 0), node(StringLength, 2),
        node(StringLengthExpression, 3), node(StringLocationExpression, 4),
        operand(Size, Bits, 1), ALIGN, ENCODING,
    ]
    DerivedType: [
        TAG.required().printed(), text(Name, 2), node(Scope, 1), node(File, 0), LINE,
        node(BaseType, 5).required().printed(), operand(Size, Bits, 3), ALIGN,
        operand(Offset, Bits, 4), FLAGS, node(ExtraData, 6),
        scalar(DwarfAddressSpace, OptionalUnsigned).or(ABSENT), node(Annotations, 7),
        unsigned(PtrAuthKey, 3), boolean(PtrAuthIsAddressDiscriminated),
        unsigned(PtrAuthExtraDiscriminator, 16), boolean(PtrAuthIsaPointer),
        boolean(PtrAuthAuthenticatesNullValues),
    ]
    SubrangeType: [
        text(Name, 2), node(Scope, 1), node(File, 0), LINE, operand(Size, Bits, 3),
        ALIGN, FLAGS, node(BaseType, 4).printed(), operand(LowerBound, Bound, 5),
        operand(UpperBound, Bound, 6), operand(Stride, Bound, 7), operand(Bias, Bound, 8),
    ]
    CompositeType: [
        TAG.required().printed(), text(Name, 2), node(Scope, 1), node(File, 0), LINE,
        node(BaseType, 5), operand(Size, Bits, 3), ALIGN,
        operand(Offset, Bits, 4), unsigned(NumExtraInhabitants, 32), FLAGS,
        node(Elements, 6), scalar(RuntimeLang, Named(&dwarf::LANGUAGES)), node(VtableHolder, 7),
        node(TemplateParams, 8), text(Identifier, 9), node(Discriminator, 10),
        node(DataLocation, 11), node(Associated, 12), node(Allocated, 13), operand(Rank, Bound, 14),
        node(Annotations, 15), node(Specification, 16),
        scalar(EnumKind, Named(&dwarf::ENUM_KINDS)).or(ABSENT), node(BitStride, 17),
    ]
    SubroutineType: [
        FLAGS, scalar(Cc, Named(&dwarf::CONVENTIONS)), node(Types, 0).required().printed(),
    ]
    File: [
        text(Filename, 0).required().printed(), text(Directory, 1).required().printed(),
        scalar(Checksumkind, Named(&dwarf::CHECKSUM_KINDS)), text(Checksum, 2),
        operand(Source, KeptText, 3),
    ]
    CompileUnit: [
        scalar(Language, Named(&dwarf::LANGUAGES)),
        scalar(SourceLanguageName, Named(&dwarf::LANGUAGE_NAMES)),
        unsigned(SourceLanguageVersion, 32), node(File, 0).required().never_empty(),
        text(Producer, 1), boolean(IsOptimized).printed(), text(Flags, 2),
        unsigned(RuntimeVersion, 32).printed(), text(SplitDebugFilename, 3),
        scalar(EmissionKind, Named(&dwarf::EMISSION_KINDS)).printed(), node(Enums, 4),
        node(RetainedTypes, 5), node(Globals, 6), node(Imports, 7), node(Macros, 8),
        unsigned(DwoId, 64), boolean(SplitDebugInlining).or(1), boolean(DebugInfoForProfiling),
        scalar(NameTableKind, Named(&dwarf::NAME_TABLE_KINDS)), boolean(RangesBaseAddress),
        text(Sysroot, 9), text(Sdk, 10),
    ]
    Subprogram: [
        text(Name, 2), text(LinkageName, 3), node(Scope, 1).printed(), node(File, 0), LINE,
        node(Type, 4), unsigned(ScopeLine, 32), node(ContainingType, 8), unsigned(VirtualIndex, 32),
        scalar(ThisAdjustment, Signed), FLAGS,
        scalar(SpFlags, FlagSet(&dwarf::SUBPROGRAM_FLAGS)).printed(), node(Unit, 5),
        node(TemplateParams, 9), node(Declaration, 6), node(RetainedNodes, 7), node(ThrownTypes, 10),
        node(Annotations, 11), text(TargetFuncName, 12), boolean(KeyInstructions),
    ]
    LexicalBlock: [node(Scope, 1).required().never_empty(), node(File, 0), LINE, COLUMN]
    LexicalBlockFile: [
        node(Scope, 1).required().never_empty(), node(File, 0),
        unsigned(Discriminator, 32).required().printed(),
    ]
    Namespace: [text(Name, 1), node(Scope, 0).required().printed(), boolean(ExportSymbols)]
    CommonBlock: [
        node(Scope, 0).required().printed(), node(Declaration, 1).printed(), text(Name, 2),
        node(File, 3), LINE,
    ]
    Module: [
        node(Scope, 1).required().printed(), text(Name, 2).required(), text(ConfigMacros, 3),
        text(IncludePath, 4), text(Apinotes, 5), node(File, 0), LINE, boolean(IsDecl),
    ]
    Macro: [
        scalar(Type, Named(&dwarf::MACRO_KINDS)).required().printed(), LINE,
        text(Name, 0).required(), text(Value, 1),
    ]
    MacroFile: [
        scalar(Type, Named(&dwarf::MACRO_KINDS)).or(dwarf::MACINFO_START_FILE), LINE,
        node(File, 0).required().printed(), node(Nodes, 1),
    ]
    TemplateTypeParameter: [text(Name, 0), node(Type, 1).required().printed(), boolean(Defaulted)]
    TemplateValueParameter: [
        TAG.or(dwarf::TAG_TEMPLATE_VALUE_PARAMETER), text(Name, 0), node(Type, 1),
        boolean(Defaulted), node(Value, 2).required().printed(),
    ]
    GlobalVariable: [
        text(Name, 1).never_empty(), text(LinkageName, 4), node(Scope, 0).printed(), node(File, 2),
        LINE, node(Type, 3), boolean(IsLocal).printed(), boolean(IsDefinition).or(1).printed(),
        node(Declaration, 5), node(TemplateParams, 6), ALIGN, node(Annotations, 7),
    ]
    LocalVariable: [
        text(Name, 1), unsigned(Arg, 16), node(Scope, 0).required().never_empty(), node(File, 2),
        LINE, node(Type, 3), FLAGS, ALIGN, node(Annotations, 4),
    ]
    Label: [
        node(Scope, 0).required().never_empty(), text(Name, 1).required(), node(File, 2).required(),
        LINE.required(), COLUMN, boolean(IsArtificial),
        scalar(CoroSuspendIdx, OptionalUnsigned).or(ABSENT),
    ]
    GlobalVariableExpression: [node(Var, 0).required(), node(Expr, 1).required()]
    ObjCProperty: [
        text(Name, 0), node(File, 1), LINE, text(Setter, 3), text(Getter, 2),
        unsigned(Attributes, 32), node(Type, 4),
    ]
    ImportedEntity: [
        TAG.required().printed(), text(Name, 2), node(Scope, 0).required().printed(),
        node(Entity, 1), node(File, 3), LINE, node(Elements, 4),
    ]
}

/// For each kind of node, where each field stands in its schema, counted from 1.
static POSITIONS: [[u8; Field::ALL.len()]; NodeKind::ALL.len()] = {
    let mut table = [[0; Field::ALL.len()]; NodeKind::ALL.len()];
    let mut kind = 0;
    while kind < table.len() {
        let (fields, mut position) = (NodeKind::ALL[kind].fields(), 0);
        while position < fields.len() {
            table[kind][fields[position].field as usize] = position as u8 + 1;
            position += 1;
        }
        kind += 1;
    }
    table
};

impl NodeKind {
    /// How this kind of node keeps `field`, if it has one.
    #[inline]
    pub fn spec(self, field: Field) -> Option<&'static FieldSpec> {
        let position = POSITIONS[self as usize][field as usize].checked_sub(1)?;
        self.fields().get(usize::from(position))
    }

    pub fn is_type(self) -> bool {
        (Self::BasicType..=Self::SubroutineType).contains(&self)
    }

    pub fn is_scope(self) -> bool {
        (Self::BasicType..=Self::Module).contains(&self)
    }

    /// A subprogram, or a block inside one.
    pub fn is_local_scope(self) -> bool {
        (Self::Subprogram..=Self::LexicalBlockFile).contains(&self)
    }
}
