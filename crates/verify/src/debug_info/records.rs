//! Rules for debug records, and for the instructions that `#dbg_assign` is linked to.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrKind, Field, Function, Inst, Md, Module, NodeKind, Op, Place, RecordData, RecordKind,
    dwarf, expression,
};

use super::DebugInfo;
use crate::{Check, nodes, require};

/// For each `DIAssignID`: the functions of the instructions, then of the records, that have it.
#[derive(Default)]
pub(super) struct Assignments(FxHashMap<Md, [Spread; 2]>);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Spread {
    #[default]
    Nowhere,
    Within(Option<Function>),
    Several,
}

impl Assignments {
    fn link(&mut self, id: Md, from_record: bool, function: Option<Function>) -> Check {
        let sides = self.0.entry(id).or_default();
        let is_here = |side: Spread| side == Spread::Nowhere || side == Spread::Within(function);
        let own = &mut sides[usize::from(from_record)];
        *own = if is_here(*own) { Spread::Within(function) } else { Spread::Several };
        require!(
            is_here(sides[usize::from(!from_record)]),
            "this DIAssignID is also used in another function"
        );
        Ok(())
    }
}

impl DebugInfo<'_> {
    pub fn check_assigning(&mut self, inst: Inst, id: Md) {
        let m = self.m;
        self.apply(m[inst].origin, |this| {
            require!(
                matches!(m[inst].op, Op::Alloca { .. } | Op::Store(_))
                    || m.called_intrinsic(inst).is_some(),
                "'!DIAssignID' can only be on an alloca, a store or an intrinsic"
            );
            this.assignments.link(id, false, this.function)
        });
    }

    pub fn check_record(&mut self, inst: Inst, record: &RecordData) {
        let m = self.m;
        self.apply(record.origin, |this| {
            require!(m[inst].op != Op::Phi, "a debug record cannot come before a phi");
            require!(
                m.node_kind(record.loc) == Some(NodeKind::Location),
                "a debug record needs a DILocation"
            );
            match record.kind {
                RecordKind::Label => expect(m, record.variable, NodeKind::Label)?,
                _ => this.check_variable_record(record)?,
            }
            let homes =
                [record.variable, record.loc].map(|it| this.home(m.field(it, Field::Scope)?));
            require!(
                homes[0].zip(homes[1]).is_none_or(|(subject, location)| subject == location),
                "the subject and the location of this debug record are in different subprograms"
            );
            Ok(())
        });
    }

    fn check_variable_record(&mut self, record: &RecordData) -> Check {
        let m = self.m;
        expect(m, record.variable, NodeKind::LocalVariable)?;
        expect(m, record.expression, NodeKind::Expression)?;
        check_place(m, &record.place)?;
        if let (RecordKind::Declare, &Place::Value(address)) = (record.kind, &record.place) {
            let ty = m.ty(address);
            require!(m.is_ptr(ty) || m.is_int(ty), "'#dbg_declare' needs a pointer or an integer");
        }
        if let Some(assignment) = &record.assignment {
            expect(m, assignment.id, NodeKind::AssignId)?;
            expect(m, assignment.address_expression, NodeKind::Expression)?;
            check_place(m, &assignment.address)?;
            require!(
                !matches!(assignment.address, Place::List(_)),
                "an address cannot be a DIArgList"
            );
            self.assignments.link(assignment.id, true, self.function)?;
        }
        // Clang gives the members of an anonymous union artificial variables that overhang.
        if m.scalar_field(record.variable, Field::Flags) & dwarf::FLAG_ARTIFICIAL == 0 {
            check_fragment(m, record.variable, record.expression)?;
        }
        check_entry_value(m, record)?;

        let number = m.scalar_field(record.variable, Field::Arg);
        if number != 0
            && self.subprogram.is_some()
            && m.field(record.loc, Field::InlinedAt).is_none()
        {
            let first = *self.parameters.entry(number).or_insert(record.variable);
            require!(first == record.variable, "two variables describe parameter {number}");
        }
        Ok(())
    }
}

fn expect(m: &Module, md: Md, kind: NodeKind) -> Check {
    require!(m.node_kind(md) == Some(kind), "this debug record lacks its {}", kind.keyword());
    Ok(())
}

fn check_place(m: &Module, place: &Place) -> Check {
    if let &Place::Other(md) = place {
        let is_empty = m.node_parts(md).is_some_and(|parts| parts.operands.is_empty());
        require!(is_empty, "a debug record describes a value, a DIArgList or '!{{}}'");
    }
    Ok(())
}

fn check_entry_value(m: &Module, record: &RecordData) -> Check {
    use expression::{ARG, ENTRY_VALUE};
    if !matches!(
        m.expression_elements(record.expression),
        [ENTRY_VALUE, ..] | [ARG, 0, ENTRY_VALUE, ..]
    ) {
        return Ok(());
    }
    let Place::Value(value) = record.place else {
        return Err("an entry value needs one value".to_owned());
    };
    require!(
        m.is_undef_or_poison(value)
            || value.as_arg().is_some_and(|it| m.arg_attrs(it).has(AttrKind::SwiftAsync)),
        "only a 'swiftasync' parameter can have an entry value"
    );
    Ok(())
}

pub(super) fn check_fragment(m: &Module, variable: Md, expression: Md) -> Check {
    let Some(fragment) = expression::fragment(m.expression_elements(expression)) else {
        return Ok(());
    };
    let size_of = |ty: Md| {
        nodes::int(m, m.field(ty, Field::Size)).map(|it| it.low_u64()).filter(|&it| it != 0)
    };
    let types = m
        .field(variable, Field::Type)
        .into_iter()
        .flat_map(|ty| m.field_chain(ty, Field::BaseType));
    let mut types = types
        .skip_while(|&ty| m.node_kind(ty) == Some(NodeKind::DerivedType) && size_of(ty).is_none());
    let Some(whole) = types.next().and_then(size_of) else { return Ok(()) };
    // LLVM does this sum in 32 bits.
    let (offset, size) = (fragment.offset as u32, fragment.size as u32);
    require!(
        u64::from(offset.wrapping_add(size)) <= whole,
        "this fragment reaches past its variable"
    );
    require!(u64::from(size) != whole, "this fragment covers its whole variable");
    Ok(())
}
