//! How each specialised node lies in its record, in LLVM 22. The first number of a record holds
//! whether the node is distinct and the version of the layout; the columns follow it.

use wavepass_ir::{Field, NodeKind};

#[derive(Clone, Copy)]
pub enum Column {
    /// As its type in the schema says: metadata counted from 1, or a number.
    Plain(Field),
    /// As `Plain`, but old versions could name a type by its identifier here.
    TypeRef(Field),
    /// Metadata that is never absent, and so is counted from 0.
    Required(Field),
    /// A number counted from 1, or 0 if it is absent.
    FromOne(Field),
    /// A number, or all ones if it is absent.
    OrAllOnes(Field),
    /// The five fields of pointer authentication, in [`PTR_AUTH_BITS`].
    PtrAuth,
    /// `language:`, or `sourceLanguageName:` with [`NAMED_LANGUAGE`] set.
    Language,
    Unused,
    /// The rest of the record, as a list of metadata.
    Operands,
    /// The width of an enumerator's value, which [`Column::Words`] then holds.
    Width,
    Words,
    /// A count of words and a width in one number, then the words.
    Wide(Field),
}

pub const NAMED_LANGUAGE: u64 = 1 << 63;

/// Each field, with its lowest bit and its width.
pub const PTR_AUTH_BITS: [(Field, u32, u32); 5] = [
    (Field::PtrAuthKey, 0, 4),
    (Field::PtrAuthIsAddressDiscriminated, 4, 1),
    (Field::PtrAuthExtraDiscriminator, 5, 16),
    (Field::PtrAuthIsaPointer, 21, 1),
    (Field::PtrAuthAuthenticatesNullValues, 22, 1),
];

pub struct Layout {
    pub code: u64,
    pub kind: NodeKind,
    /// The bits of the first number that today's version sets.
    pub version: u64,
    /// The fewest numbers that any version wrote, the first included. The columns that are
    /// missing then have their defaults.
    pub shortest: usize,
    pub columns: &'static [Column],
}

impl Layout {
    /// The field that bit 1 of the first number holds.
    pub fn leading_flag(&self) -> Option<Field> {
        match self.kind {
            NodeKind::Enumerator => Some(Field::IsUnsigned),
            NodeKind::Namespace => Some(Field::ExportSymbols),
            NodeKind::Label => Some(Field::IsArtificial),
            _ => None,
        }
    }

    /// The bit of the first number without which sizes and offsets are numbers, not metadata.
    pub fn sizes_are_metadata(&self) -> u64 {
        if self.kind == NodeKind::CompositeType { 4 } else { 2 }
    }
}

/// A bare name is a `Plain` column.
macro_rules! layouts {
    ($($code:literal $kind:ident $version:literal $shortest:literal: [$($column:tt),* $(,)?])*) => {
        pub const LAYOUTS: &[Layout] = &[$(Layout {
            code: $code,
            kind: NodeKind::$kind,
            version: $version,
            shortest: $shortest,
            columns: &[$(layouts!(@column $column)),*],
        },)*];
    };
    (@column $field:ident) => { Column::Plain(Field::$field) };
    (@column ($column:ident $field:ident)) => { Column::$column(Field::$field) };
    (@column ($column:ident)) => { Column::$column };
}

layouts! {
    7 Location 0 5: [
        Line, Column, (Required Scope), InlinedAt, IsImplicitCode, AtomGroup, AtomRank,
    ]
    28 LocalVariable 2 8: [Scope, Name, File, Line, (TypeRef Type), Arg, Flags, Align, Annotations]
    22 LexicalBlock 0 5: [Scope, File, Line, Column]
    17 DerivedType 2 12: [
        Tag, Name, File, Line, (TypeRef Scope), (TypeRef BaseType), Size, Align, Offset, Flags,
        (TypeRef ExtraData), (FromOne DwarfAddressSpace), Annotations, (PtrAuth),
    ]
    21 Subprogram 6 16: [
        (TypeRef Scope), Name, LinkageName, File, Line, Type, ScopeLine, (TypeRef ContainingType),
        SpFlags, VirtualIndex, Flags, Unit, TemplateParams, Declaration, RetainedNodes,
        ThisAdjustment, ThrownTypes, Annotations, TargetFuncName, KeyInstructions,
    ]
    12 Generic 0 4: [Tag, (Unused), Header, (Operands)]
    13 Subrange 4 3: [Count, LowerBound, UpperBound, Stride]
    14 Enumerator 4 3: [(Width), Name, (Words)]
    15 BasicType 2 6: [Tag, Name, Size, Align, Encoding, Flags, NumExtraInhabitants, DataSize]
    16 File 0 3: [Filename, Directory, Checksumkind, Checksum, Source]
    18 CompositeType 6 16: [
        Tag, Name, File, Line, (TypeRef Scope), (TypeRef BaseType), Size, Align, Offset, Flags,
        Elements, RuntimeLang, (TypeRef VtableHolder), TemplateParams, Identifier, Discriminator,
        DataLocation, Associated, Allocated, Rank, Annotations, NumExtraInhabitants, Specification,
        EnumKind, BitStride,
    ]
    19 SubroutineType 2 3: [Flags, Types, Cc]
    20 CompileUnit 0 14: [
        (Language), File, Producer, IsOptimized, Flags, RuntimeVersion, SplitDebugFilename,
        EmissionKind, Enums, RetainedTypes, (Unused), Globals, Imports, DwoId, Macros,
        SplitDebugInlining, DebugInfoForProfiling, NameTableKind, RangesBaseAddress, Sysroot, Sdk,
        SourceLanguageVersion,
    ]
    23 LexicalBlockFile 0 4: [Scope, File, Discriminator]
    24 Namespace 0 3: [Scope, Name]
    25 TemplateTypeParameter 0 3: [Name, (TypeRef Type), Defaulted]
    26 TemplateValueParameter 0 6: [Tag, Name, (TypeRef Type), Defaulted, Value]
    27 GlobalVariable 4 11: [
        Scope, Name, LinkageName, File, Line, (TypeRef Type), IsLocal, IsDefinition, Declaration,
        TemplateParams, Align, Annotations,
    ]
    30 ObjCProperty 0 8: [Name, File, Line, Setter, Getter, Attributes, (TypeRef Type)]
    31 ImportedEntity 0 6: [Tag, Scope, (TypeRef Entity), Line, Name, File, Elements]
    32 Module 0 6: [File, Scope, Name, ConfigMacros, IncludePath, Apinotes, Line, IsDecl]
    33 Macro 0 5: [Type, Line, Name, Value]
    34 MacroFile 0 5: [Type, Line, File, Nodes]
    37 GlobalVariableExpression 0 3: [Var, Expr]
    40 Label 0 5: [Scope, Name, File, Line, Column, (OrAllOnes CoroSuspendIdx)]
    41 StringType 2 9: [
        Tag, Name, StringLength, StringLengthExpression, StringLocationExpression, Size, Align,
        Encoding,
    ]
    44 CommonBlock 0 6: [Scope, Declaration, Name, File, Line]
    45 GenericSubrange 0 5: [Count, LowerBound, UpperBound, Stride]
    47 AssignId 0 1: []
    48 SubrangeType 2 13: [
        Name, File, Line, Scope, Size, Align, Flags, (TypeRef BaseType), LowerBound, UpperBound,
        Stride, Bias,
    ]
    49 FixedPointType 2 11: [
        Tag, Name, Size, Align, Encoding, Flags, Kind, Factor, (Wide Numerator), (Wide Denominator),
    ]
}
