//! What each field of each kind of debug node may hold.

use wavepass_ir::NodeKind::{self, *};
use wavepass_ir::{Field, Md, Module, NodeParts};

use self::Want::*;
use super::shapes::{ENUMERATION_TYPE, is_definition};
use crate::{Check, require};

#[derive(Clone, Copy)]
enum Want {
    Kind(NodeKind),
    Type,
    Scope,
    /// The definition of a subprogram, or a block in one.
    Body,
    LocalScope,
    Constant,
    /// A variable or an expression.
    Computed,
    /// A constant, or [`Computed`].
    Amount,
    /// An [`Amount`], or a member that holds it.
    Bound,
    /// Anything that has a DWARF tag.
    Tagged,
    Declaration,
    Enumeration,
    RetainedType,
    Local,
    TemplateParameter,
    AnyMacro,
    NotSubroutineType,
    Anything,
}

#[derive(Clone, Copy)]
enum Rule {
    Optional(Want),
    Required(Want),
    /// An optional tuple without nulls.
    List(Want),
    /// An optional tuple that may hold nulls.
    SparseList(Want),
}

fn rules(kind: NodeKind) -> &'static [(Field, Rule)] {
    use Field as F;
    use Rule::*;
    const FILE: (Field, Rule) = (F::File, Optional(Kind(File)));
    const SCOPE: (Field, Rule) = (F::Scope, Optional(Scope));
    const TYPE: (Field, Rule) = (F::Type, Optional(Type));
    const BASE: (Field, Rule) = (F::BaseType, Optional(Type));
    const SIZE: (Field, Rule) = (F::Size, Optional(Amount));
    const TEMPLATE: (Field, Rule) = (F::TemplateParams, List(TemplateParameter));
    match kind {
        Location => &[(F::Scope, Required(Body)), (F::InlinedAt, Optional(Kind(Location)))],
        Subrange => &[
            (F::Count, Optional(Amount)),
            (F::LowerBound, Optional(Amount)),
            (F::UpperBound, Optional(Amount)),
            (F::Stride, Optional(Amount)),
        ],
        GenericSubrange => &[
            (F::Count, Optional(Computed)),
            (F::LowerBound, Required(Computed)),
            (F::UpperBound, Optional(Computed)),
            (F::Stride, Required(Computed)),
        ],
        SubrangeType => &[
            BASE,
            (F::LowerBound, Optional(Bound)),
            (F::UpperBound, Optional(Bound)),
            (F::Stride, Optional(Amount)),
            (F::Bias, Optional(Amount)),
            (F::Size, Optional(Constant)),
        ],
        BasicType | FixedPointType => &[(F::Size, Optional(Constant))],
        DerivedType => &[FILE, SCOPE, BASE, SIZE],
        CompositeType => &[
            FILE,
            SCOPE,
            BASE,
            SIZE,
            TEMPLATE,
            (F::Elements, List(Anything)),
            (F::VtableHolder, Optional(Type)),
            (F::Discriminator, Optional(Kind(DerivedType))),
        ],
        SubroutineType => &[(F::Types, SparseList(Type))],
        CompileUnit => &[
            (F::File, Required(Kind(File))),
            (F::Enums, List(Enumeration)),
            (F::RetainedTypes, List(RetainedType)),
            (F::Globals, List(Kind(GlobalVariableExpression))),
            (F::Imports, List(Kind(ImportedEntity))),
            (F::Macros, List(AnyMacro)),
        ],
        Subprogram => &[
            FILE,
            SCOPE,
            TEMPLATE,
            (F::Type, Optional(Kind(SubroutineType))),
            (F::ContainingType, Optional(Type)),
            (F::Declaration, Optional(Declaration)),
            (F::RetainedNodes, List(Local)),
            (F::Unit, Optional(Kind(CompileUnit))),
            (F::ThrownTypes, List(Type)),
        ],
        LexicalBlock | LexicalBlockFile => &[(F::Scope, Required(Body))],
        CommonBlock => &[SCOPE, (F::Declaration, Optional(Kind(GlobalVariable)))],
        Namespace => &[SCOPE],
        MacroFile => &[FILE, (F::Nodes, List(AnyMacro))],
        TemplateTypeParameter | TemplateValueParameter => &[TYPE],
        GlobalVariable => &[FILE, SCOPE, TYPE, (F::Declaration, Optional(Kind(DerivedType)))],
        LocalVariable => {
            &[FILE, (F::Scope, Required(LocalScope)), (F::Type, Optional(NotSubroutineType))]
        }
        Label => &[FILE, (F::Scope, Required(LocalScope))],
        GlobalVariableExpression => {
            &[(F::Var, Required(Kind(GlobalVariable))), (F::Expr, Optional(Kind(Expression)))]
        }
        ObjCProperty => &[FILE, TYPE],
        ImportedEntity => &[SCOPE, (F::Entity, Optional(Tagged))],
        _ => &[],
    }
}

pub(super) fn check(m: &Module, node: NodeParts) -> Check {
    for &(field, rule) in rules(node.kind) {
        let fits = match (rule, node.field(field)) {
            (Rule::Required(_), None) => false,
            (_, None) => true,
            (Rule::Optional(want) | Rule::Required(want), Some(md)) => want.fits(m, md),
            (Rule::List(want) | Rule::SparseList(want), Some(md)) => {
                let allows_null = matches!(rule, Rule::SparseList(_));
                let fits = |item: &Option<Md>| item.map_or(allows_null, |item| want.fits(m, item));
                m.md_tuple_operands(md).is_some_and(|items| items.iter().all(fits))
            }
        };
        require!(
            fits,
            "'{}' of a {} must be {}",
            field.keyword(),
            node.kind.keyword(),
            rule.describe()
        );
    }
    Ok(())
}

pub(super) fn is_template_parameter(m: &Module, md: Md) -> bool {
    TemplateParameter.fits(m, md)
}

impl Want {
    fn fits(self, m: &Module, md: Md) -> bool {
        let Some(kind) = m.node_kind(md) else {
            return matches!(self, Anything)
                || matches!(self, Constant | Amount | Bound) && m.md_as_value(md).is_some();
        };
        let is_declaration =
            || kind == Subprogram && !is_definition(m.scalar_field(md, Field::SpFlags));
        match self {
            Kind(wanted) => kind == wanted,
            Type => kind.is_type(),
            Scope => kind.is_scope(),
            Body => kind.is_local_scope() && !is_declaration(),
            LocalScope => kind.is_local_scope(),
            Constant => false,
            Computed | Amount => matches!(kind, LocalVariable | GlobalVariable | Expression),
            Bound => matches!(kind, LocalVariable | GlobalVariable | Expression | DerivedType),
            Tagged => !matches!(
                kind,
                Tuple
                    | Expression
                    | ArgList
                    | Location
                    | AssignId
                    | Macro
                    | MacroFile
                    | GlobalVariableExpression
            ),
            Declaration => is_declaration(),
            Enumeration => {
                kind == CompositeType && m.scalar_field(md, Field::Tag) == ENUMERATION_TYPE
            }
            RetainedType => kind.is_type() || is_declaration(),
            Local => matches!(kind, LocalVariable | Label | ImportedEntity),
            TemplateParameter => matches!(kind, TemplateTypeParameter | TemplateValueParameter),
            AnyMacro => matches!(kind, Macro | MacroFile),
            NotSubroutineType => kind.is_type() && kind != SubroutineType,
            Anything => true,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Kind(kind) => kind.keyword(),
            Type => "type",
            Scope => "scope",
            Body => "subprogram's definition or lexical block",
            LocalScope => "subprogram or lexical block",
            Constant => "constant",
            Computed => "variable or expression",
            Amount | Bound => "constant, variable or expression",
            Tagged | Anything => "debug node",
            Declaration => "subprogram's declaration",
            Enumeration => "enumeration",
            RetainedType => "type or subprogram's declaration",
            Local => "local variable, label or import",
            TemplateParameter => "template parameter",
            AnyMacro => "macro",
            NotSubroutineType => "type other than a DISubroutineType",
        }
    }
}

impl Rule {
    fn describe(self) -> String {
        match self {
            Rule::Optional(want) | Rule::Required(want) => format!("a {}", want.describe()),
            Rule::List(want) | Rule::SparseList(want) => {
                format!("a list, each item one {}", want.describe())
            }
        }
    }
}
