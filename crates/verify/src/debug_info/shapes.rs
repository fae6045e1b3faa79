//! Rules for debug nodes that go beyond the kind of each field: tags, flags and combinations.

use wavepass_ir::{ABSENT, Field, Md, Module, NodeKind, NodeParts, dwarf, expression};

use super::{DebugInfo, fields, records};
use crate::{Check, nodes, require};

const ARRAY_TYPE: u64 = 0x01;
const CLASS_TYPE: u64 = 0x02;
pub(super) const ENUMERATION_TYPE: u64 = 0x04;
const IMPORTED_DECLARATION: u64 = 0x08;
const MEMBER: u64 = 0x0d;
const POINTER_TYPE: u64 = 0x0f;
const REFERENCE_TYPE: u64 = 0x10;
const STRUCTURE_TYPE: u64 = 0x13;
const TYPEDEF: u64 = 0x16;
const UNION_TYPE: u64 = 0x17;
const VARIANT: u64 = 0x19;
const INHERITANCE: u64 = 0x1c;
const PTR_TO_MEMBER_TYPE: u64 = 0x1f;
const SET_TYPE: u64 = 0x20;
const CONST_TYPE: u64 = 0x26;
const FRIEND: u64 = 0x2a;
const NAMELIST: u64 = 0x2b;
const VARIANT_PART: u64 = 0x33;
const VARIABLE: u64 = 0x34;
const VOLATILE_TYPE: u64 = 0x35;
const RESTRICT_TYPE: u64 = 0x37;
const IMPORTED_MODULE: u64 = 0x3a;
const UNSPECIFIED_TYPE: u64 = 0x3b;
const RVALUE_REFERENCE_TYPE: u64 = 0x42;
const TEMPLATE_ALIAS: u64 = 0x43;
const ATOMIC_TYPE: u64 = 0x47;
const IMMUTABLE_TYPE: u64 = 0x4b;
const TEMPLATE_TEMPLATE_PARAMETER: u64 = 0x4106;
const TEMPLATE_PARAMETER_PACK: u64 = 0x4107;
const PTRAUTH_TYPE: u64 = 0x4300;

const FLAG_BLOCK_BY_REF: u64 = 1 << 4;
const FLAG_VECTOR: u64 = 1 << 11;
const FLAG_STATIC_MEMBER: u64 = 1 << 12;
const FLAGS_LVALUE_AND_RVALUE: u64 = 0b11 << 13;
const FLAGS_BY_VALUE_AND_REFERENCE: u64 = 0b11 << 22;
const FLAG_ALL_CALLS_DESCRIBED: u64 = 1 << 29;

pub(super) fn is_definition(subprogram_flags: u64) -> bool {
    subprogram_flags & dwarf::SP_FLAG_DEFINITION != 0
}

impl DebugInfo<'_> {
    pub(super) fn check_shape(&mut self, md: Md) -> Check {
        let m = self.m;
        let Some(node) = m.node_parts(md) else { return Ok(()) };
        let (has, name) = (|field| node.field(field).is_some(), node.kind.keyword());
        fields::check(m, node)?;
        require!(has_valid_tag(node), "a {name} cannot have this tag");
        match node.kind {
            NodeKind::Expression => {
                require!(expression::is_valid(node.scalars), "this {name} is not valid")
            }
            NodeKind::AssignId => require!(m.is_distinct(md), "a {name} must be distinct"),
            NodeKind::Subrange | NodeKind::GenericSubrange => {
                require!(
                    !has(Field::Count) || !has(Field::UpperBound),
                    "a {name} has a count or an upper bound"
                );
                let count = nodes::int(m, node.field(Field::Count));
                require!(
                    count.is_none_or(|it| !it.is_negative() || it.is_all_ones()),
                    "a count is -1 or more"
                );
            }
            NodeKind::FixedPointType => check_fixed_point(m, node)?,
            NodeKind::DerivedType => check_derived(m, node)?,
            NodeKind::CompositeType => check_composite(m, node)?,
            NodeKind::SubroutineType => check_reference_flags(node)?,
            NodeKind::File => check_checksum(m, node)?,
            NodeKind::CompileUnit => {
                let file = node.field(Field::File).map(|file| m.text_field(file, Field::Filename));
                require!(m.is_distinct(md), "a {name} must be distinct");
                require!(
                    file.is_some_and(|it| !it.is_empty()),
                    "the file of a {name} needs a name"
                );
            }
            NodeKind::Subprogram => self.check_subprogram(md, node)?,
            NodeKind::LexicalBlock => require!(
                node.scalar(Field::Line) != 0 || node.scalar(Field::Column) == 0,
                "a {name} with a column needs a line"
            ),
            NodeKind::Module | NodeKind::Macro => {
                require!(has(Field::Name), "a {name} needs a name")
            }
            NodeKind::GlobalVariable => require!(
                has(Field::Type) || node.scalar(Field::IsDefinition) == 0,
                "the definition of a {name} needs a type"
            ),
            NodeKind::GlobalVariableExpression => {
                if let Some((variable, expression)) =
                    node.field(Field::Var).zip(node.field(Field::Expr))
                {
                    records::check_fragment(m, variable, expression)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn check_subprogram(&mut self, md: Md, node: NodeParts) -> Check {
        let (m, has) = (self.m, |field| node.field(field).is_some());
        check_reference_flags(node)?;
        require!(
            has(Field::File) || node.scalar(Field::Line) == 0,
            "a DISubprogram with a line needs a file"
        );
        if is_definition(node.scalar(Field::SpFlags)) {
            require!(
                m.is_distinct(md) && has(Field::Unit),
                "a subprogram's definition is distinct and has a unit"
            );
            let owner = node.field(Field::Scope).and_then(|it| m.field(it, Field::Identifier));
            require!(
                owner.is_none() || has(Field::Declaration),
                "the definition of a method of a type with an 'identifier' needs a 'declaration'"
            );
        } else {
            let describes_calls = node.scalar(Field::Flags) & FLAG_ALL_CALLS_DESCRIBED != 0;
            require!(
                !has(Field::Unit) && !has(Field::Declaration) && !describes_calls,
                "a subprogram's declaration has no unit, declaration or DIFlagAllCallsDescribed"
            );
        }
        for &retained in nodes::operands(m, node.field(Field::RetainedNodes)).iter().flatten() {
            let home = m.field(retained, Field::Scope).and_then(|scope| self.home(scope));
            require!(home == Some(md), "a DISubprogram can retain only what is within it");
        }
        Ok(())
    }
}

fn has_valid_tag(node: NodeParts) -> bool {
    const DEFINE: u64 = 1;
    const UNDEFINE: u64 = 2;
    let tag = node.scalar(Field::Tag);
    match node.kind {
        NodeKind::Generic => tag != 0,
        NodeKind::BasicType => {
            matches!(tag, dwarf::TAG_BASE_TYPE | dwarf::TAG_STRING_TYPE | UNSPECIFIED_TYPE)
        }
        NodeKind::FixedPointType => tag == dwarf::TAG_BASE_TYPE,
        NodeKind::StringType => tag == dwarf::TAG_STRING_TYPE,
        NodeKind::DerivedType if tag == VARIABLE => {
            node.scalar(Field::Flags) & FLAG_STATIC_MEMBER != 0
        }
        NodeKind::DerivedType => matches!(
            tag,
            TYPEDEF
                | POINTER_TYPE
                | PTR_TO_MEMBER_TYPE
                | REFERENCE_TYPE
                | RVALUE_REFERENCE_TYPE
                | CONST_TYPE
                | IMMUTABLE_TYPE
                | VOLATILE_TYPE
                | RESTRICT_TYPE
                | ATOMIC_TYPE
                | PTRAUTH_TYPE
                | MEMBER
                | INHERITANCE
                | FRIEND
                | SET_TYPE
                | TEMPLATE_ALIAS
        ),
        NodeKind::CompositeType => matches!(
            tag,
            ARRAY_TYPE
                | STRUCTURE_TYPE
                | UNION_TYPE
                | ENUMERATION_TYPE
                | CLASS_TYPE
                | VARIANT_PART
                | VARIANT
                | NAMELIST
        ),
        NodeKind::TemplateValueParameter => matches!(
            tag,
            dwarf::TAG_TEMPLATE_VALUE_PARAMETER
                | TEMPLATE_TEMPLATE_PARAMETER
                | TEMPLATE_PARAMETER_PACK
        ),
        NodeKind::ImportedEntity => matches!(tag, IMPORTED_MODULE | IMPORTED_DECLARATION),
        NodeKind::Macro => matches!(node.scalar(Field::Type), DEFINE | UNDEFINE),
        NodeKind::MacroFile => node.scalar(Field::Type) == dwarf::MACINFO_START_FILE,
        _ => true,
    }
}

fn check_fixed_point(m: &Module, node: NodeParts) -> Check {
    const SIGNED_FIXED: u64 = 0x0d;
    const UNSIGNED_FIXED: u64 = 0x0e;
    const RATIONAL: u64 = 2;
    let is_zero = |field| nodes::int(m, node.field(field)).is_none_or(|it| it.is_zero());
    require!(
        matches!(node.scalar(Field::Encoding), SIGNED_FIXED | UNSIGNED_FIXED),
        "a DIFixedPointType needs a fixed-point encoding"
    );
    match node.scalar(Field::Kind) {
        RATIONAL => require!(node.scalar(Field::Factor) == 0, "a rational type has no factor"),
        _ => require!(
            is_zero(Field::Numerator) && is_zero(Field::Denominator),
            "only a rational type has a fraction"
        ),
    }
    Ok(())
}

fn check_derived(m: &Module, node: NodeParts) -> Check {
    let tag = node.scalar(Field::Tag);
    require!(
        node.scalar(Field::DwarfAddressSpace) == ABSENT
            || matches!(tag, POINTER_TYPE | REFERENCE_TYPE | RVALUE_REFERENCE_TYPE),
        "only a pointer or a reference has a 'dwarfAddressSpace'"
    );
    require!(
        tag != SET_TYPE || node.field(Field::BaseType).is_none_or(|base| is_countable(m, base)),
        "the base type of a set must be an integer, a subrange or an enumeration"
    );
    let Some(extra) = node.field(Field::ExtraData) else { return Ok(()) };
    let fits = match (tag, m.md_tuple_operands(extra)) {
        (PTR_TO_MEMBER_TYPE, _) => m.node_kind(extra).is_some_and(NodeKind::is_type),
        (TEMPLATE_ALIAS, items) => items.is_some_and(|items| {
            items.iter().all(|item| item.is_some_and(|item| fields::is_template_parameter(m, item)))
        }),
        (INHERITANCE | MEMBER | VARIABLE, Some(items)) => {
            matches!(*items, [it] if nodes::value(m, it).is_some())
        }
        (INHERITANCE | MEMBER | VARIABLE, None) => {
            matches!(m.node_kind(extra), None | Some(NodeKind::ObjCProperty))
        }
        _ => true,
    };
    require!(fits, "this 'extraData' does not suit the tag");
    Ok(())
}

fn is_countable(m: &Module, ty: Md) -> bool {
    const BOOLEAN: u64 = 0x02;
    const SIGNED: u64 = 0x05;
    const UNSIGNED_CHAR: u64 = 0x08;
    match m.node_kind(ty) {
        Some(NodeKind::BasicType) => {
            matches!(m.scalar_field(ty, Field::Encoding), BOOLEAN | SIGNED..=UNSIGNED_CHAR)
        }
        Some(NodeKind::CompositeType) => m.scalar_field(ty, Field::Tag) == ENUMERATION_TYPE,
        kind => kind == Some(NodeKind::SubrangeType),
    }
}

fn check_composite(m: &Module, node: NodeParts) -> Check {
    let (tag, flags) = (node.scalar(Field::Tag), node.scalar(Field::Flags));
    let has = |field| node.field(field).is_some();
    check_reference_flags(node)?;
    require!(flags & FLAG_BLOCK_BY_REF == 0, "DIFlagBlockByrefStruct is not in use any more");
    let is_subrange =
        |it| matches!(nodes::kind(m, it), Some(NodeKind::Subrange | NodeKind::SubrangeType));
    require!(
        flags & FLAG_VECTOR == 0
            || matches!(*nodes::operands(m, node.field(Field::Elements)), [it] if is_subrange(it)),
        "the elements of a vector type must be one subrange"
    );
    require!(
        tag == VARIANT_PART || !has(Field::Discriminator),
        "only a variant part has a 'discriminator'"
    );
    require!(tag != ARRAY_TYPE || has(Field::BaseType), "an array type needs a 'baseType'");
    for field in [Field::DataLocation, Field::Associated, Field::Allocated, Field::Rank] {
        require!(tag == ARRAY_TYPE || !has(field), "only an array type has '{}'", field.keyword());
    }
    Ok(())
}

fn check_reference_flags(node: NodeParts) -> Check {
    let has_both = |pair: u64| node.scalar(Field::Flags) & pair == pair;
    require!(
        !has_both(FLAGS_LVALUE_AND_RVALUE) && !has_both(FLAGS_BY_VALUE_AND_REFERENCE),
        "these flags contradict each other"
    );
    Ok(())
}

fn check_checksum(m: &Module, file: NodeParts) -> Check {
    // MD5, SHA-1 and SHA-256.
    let digits = match file.scalar(Field::Checksumkind) {
        1 => 32,
        2 => 40,
        3 => 64,
        _ => return Ok(()),
    };
    let Some(text) = nodes::string(m, file.field(Field::Checksum)) else { return Ok(()) };
    require!(
        text.len() == digits && text.iter().all(u8::is_ascii_hexdigit),
        "this kind of checksum needs {digits} hexadecimal digits"
    );
    Ok(())
}
