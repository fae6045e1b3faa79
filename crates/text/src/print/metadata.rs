//! Metadata and debug records.

use wavepass_ir::dwarf::{self, Vocabulary};
use wavepass_ir::{
    ApInt, Field, FieldSpec, FieldType, Md, Metadata, Module, NodeKind, NodeParts, Place,
    RecordData, RecordKind, Symbol, Value, expression,
};

use super::Printer;
use super::output::{MetadataName, Quoted, When, put};

impl Printer<'_> {
    /// Metadata where it is used: most nodes by their number.
    pub(super) fn metadata(&mut self, md: Option<Md>) {
        let module = self.module;
        let Some(md) = md else { return put!(self, "null") };
        match (self.numbering.node(module, md), module[md]) {
            (Some(number), _) => put!(self, '!', number),
            (None, Metadata::String(text)) => put!(self, '!', Quoted(&module[text])),
            (None, Metadata::Value(value)) => self.typed(value),
            (None, Metadata::Node(_)) => self.node_body(md),
            (None, Metadata::Pending) => put!(self, "<temporary!>"),
        }
    }

    /// Each attachment, after `separator`.
    #[inline]
    pub(super) fn attachments(&mut self, owner: Value, separator: &str) {
        let module = self.module;
        for &(kind, md) in module.attachments(owner) {
            put!(self, separator, MetadataName(module.md_kind_name(kind)), ' ');
            self.metadata(Some(md));
        }
    }

    pub(super) fn named_metadata(&mut self, name: Symbol, nodes: &[Md]) {
        put!(self, MetadataName(&self.module[name]), " = !{");
        self.commas(nodes.iter().copied().map(Some), Self::metadata);
        put!(self, '}');
    }

    pub(super) fn node_definition(&mut self, (number, md): (usize, Md)) {
        put!(self, '!', number, " = ", When(self.module.is_distinct(md), "distinct "));
        self.node_body(md);
    }

    fn node_body(&mut self, md: Md) {
        let Some(node) = self.module.node_parts(md) else { return };
        if node.kind == NodeKind::Tuple {
            put!(self, '!');
            return self.braced_operands(node.operands);
        }
        put!(self, '!', node.kind.keyword(), '(');
        match node.kind {
            NodeKind::Expression => self.expression(node.scalars),
            NodeKind::ArgList => self.commas(node.operands.iter().copied(), Self::metadata),
            kind => {
                let module = self.module;
                let fields = kind.fields().iter().filter(|spec| is_printed(module, node, spec));
                self.commas(fields, |printer, spec| printer.field(node, spec));
            }
        }
        put!(self, ')');
    }

    fn braced_operands(&mut self, operands: &[Option<Md>]) {
        put!(self, '{');
        self.commas(operands.iter().copied(), Self::metadata);
        put!(self, '}');
    }

    fn expression(&mut self, elements: &[u64]) {
        if !expression::is_valid(elements) {
            return self.commas(elements, |printer, &element| put!(printer, element));
        }
        self.commas(expression::operations(elements), |printer, operation| {
            printer.named_number(&dwarf::OPERATIONS, operation[0]);
            for (index, &argument) in operation.iter().enumerate().skip(1) {
                put!(printer, ", ");
                match (operation[0], index) {
                    (expression::CONVERT, 2) => printer.named_number(&dwarf::ENCODINGS, argument),
                    _ => put!(printer, argument),
                }
            }
        });
    }

    fn named_number(&mut self, vocabulary: &Vocabulary, number: u64) {
        match vocabulary.name(number) {
            Some(name) => put!(self, vocabulary.prefix, name),
            None => put!(self, number),
        }
    }

    fn field(&mut self, node: NodeParts<'_>, spec: &FieldSpec) {
        put!(self, spec.field.keyword(), ": ");
        if spec.ty.is_operand() {
            return self.operand_field(node, spec.ty, node.operands[usize::from(spec.slot)]);
        }
        let value = node.scalars[usize::from(spec.slot)];
        match spec.ty {
            FieldType::Signed => put!(self, value as i64),
            FieldType::Bool => put!(self, value != 0),
            FieldType::Named(vocabulary) => self.named_number(vocabulary, value),
            FieldType::FlagSet(vocabulary) => {
                self.flag_set(vocabulary, value, spec.field == Field::Flags)
            }
            _ => put!(self, value),
        }
    }

    fn operand_field(&mut self, node: NodeParts<'_>, ty: FieldType, operand: Option<Md>) {
        let module = self.module;
        let int = operand.and_then(|md| module.md_as_int(md));
        let elements = operand.map_or(&[][..], |md| module.expression_elements(md));
        match (ty, int, elements) {
            (FieldType::Text | FieldType::KeptText, ..) => {
                put!(self, Quoted(operand.and_then(|md| module.md_text(md)).unwrap_or_default()));
            }
            (FieldType::Bits, Some(int), _) => int.write_decimal(&mut self.out.0, false),
            (FieldType::Bound, Some(int), _) if node.kind != NodeKind::SubrangeType => {
                int.write_decimal(&mut self.out.0, true);
            }
            (FieldType::WideInt, Some(int), _) => {
                int.write_decimal(&mut self.out.0, node.scalar(Field::IsUnsigned) == 0);
            }
            (FieldType::WideInt, None, _) => put!(self, '0'),
            (FieldType::ExpressionBound, _, &[expression::CONSTS, bound]) => {
                put!(self, bound as i64)
            }
            (FieldType::List, ..) => {
                self.braced_operands(operand.map_or(&[], |md| module.md_operands(md)))
            }
            _ => self.metadata(operand),
        }
    }

    /// With `has_groups`, some bits make up small numbers that are named as a whole, and come first.
    fn flag_set(&mut self, vocabulary: &Vocabulary, flags: u64, has_groups: bool) {
        const ACCESS: u64 = 0b11;
        const INHERITANCE: u64 = 0b11 << 16;
        const INDIRECT_VIRTUAL_BASE: u64 = 1 << 2 | 1 << 5;
        let whole = if flags & INDIRECT_VIRTUAL_BASE == INDIRECT_VIRTUAL_BASE {
            INDIRECT_VIRTUAL_BASE
        } else {
            0
        };
        let groups = [ACCESS, INHERITANCE, whole].into_iter().filter(|_| has_groups);
        let mut left = flags;
        for mask in groups.chain((0..32).map(|bit| 1 << bit)) {
            if let Some(name) =
                Some(left & mask).filter(|&part| part != 0).and_then(|part| vocabulary.name(part))
            {
                put!(self, When(left != flags, " | "), vocabulary.prefix, name);
                left &= !mask;
            }
        }
        if left != 0 || flags == 0 {
            put!(self, When(left != flags, " | "), left);
        }
    }

    fn place(&mut self, place: &Place) {
        match place {
            Place::Value(value) => self.typed(*value),
            Place::List(values) => self.enclosed("!DIArgList(", values, ')'),
            Place::Other(md) => self.metadata(Some(*md)),
            Place::None => put!(self, "(null)"),
        }
        put!(self, ", ");
    }

    fn node_then_comma(&mut self, md: Md) {
        self.metadata(Some(md));
        put!(self, ", ");
    }

    pub(super) fn record(&mut self, record: &RecordData) {
        put!(self, "    #", record.kind.keyword(), '(');
        if record.kind == RecordKind::Label {
            self.node_then_comma(record.variable);
        } else {
            self.place(&record.place);
            self.node_then_comma(record.variable);
            self.node_then_comma(record.expression);
        }
        if let Some(assignment) = &record.assignment {
            self.node_then_comma(assignment.id);
            self.place(&assignment.address);
            self.node_then_comma(assignment.address_expression);
        }
        self.metadata(Some(record.loc));
        put!(self, ")\n");
    }
}

#[inline]
fn is_printed(module: &Module, node: NodeParts<'_>, spec: &FieldSpec) -> bool {
    const RATIONAL: u64 = 2;
    let slot = usize::from(spec.slot);
    let is_set = if matches!(spec.ty, FieldType::Bits) {
        node.operands[slot].is_some_and(|md| !module.md_as_int(md).is_some_and(ApInt::is_zero))
    } else if spec.ty.is_operand() {
        node.operands[slot].is_some()
    } else {
        node.scalars[slot] != spec.default
    };
    match spec.field {
        Field::VirtualIndex => {
            is_set || node.scalar(Field::SpFlags) & dwarf::SP_FLAG_VIRTUALITY != 0
        }
        Field::Language => node.scalar(Field::SourceLanguageName) == 0,
        Field::Checksum => node.scalar(Field::Checksumkind) != 0,
        Field::Factor => is_set && node.scalar(Field::Kind) != RATIONAL,
        Field::Numerator | Field::Denominator => node.scalar(Field::Kind) == RATIONAL,
        Field::PtrAuthIsAddressDiscriminated
        | Field::PtrAuthIsaPointer
        | Field::PtrAuthAuthenticatesNullValues => node.scalar(Field::PtrAuthKey) != 0,
        Field::Type if node.kind == NodeKind::MacroFile => false,
        _ => is_set || spec.always_printed,
    }
}
