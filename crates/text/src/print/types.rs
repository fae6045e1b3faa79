//! Types.

use wavepass_ir::{FloatKind, StructType, Type, TypeData};

use super::Printer;
use super::output::{Identifier, Quoted, When, put};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) {
        let known = self.rendered_types[ty].clone();
        if let Some(kept) = self.remembered(known, |printer| printer.render_type(ty)) {
            self.rendered_types[ty] = kept;
        }
    }

    #[inline(never)]
    fn render_type(&mut self, ty: Type) {
        let module = self.module;
        match &module[ty] {
            TypeData::Void => put!(self, "void"),
            TypeData::Label => put!(self, "label"),
            TypeData::Metadata => put!(self, "metadata"),
            TypeData::Token => put!(self, "token"),
            TypeData::X86Amx => put!(self, "x86_amx"),
            TypeData::Float(kind) => put!(self, float_keyword(*kind)),
            TypeData::Int { bits } => put!(self, 'i', *bits),
            TypeData::Ptr { space: 0 } => put!(self, "ptr"),
            TypeData::Ptr { space } => put!(self, "ptr addrspace(", *space, ')'),
            TypeData::Vector(vector) => {
                put!(self, '<', When(vector.scalable, "vscale x "), vector.len, " x ");
                self.ty(vector.element);
                put!(self, '>');
            }
            TypeData::Array { element, len } => {
                put!(self, '[', *len, " x ");
                self.ty(*element);
                put!(self, ']');
            }
            TypeData::Struct(data) => match data.name {
                Some(name) => put!(self, '%', Identifier(&module[name])),
                None if !data.identified => self.struct_body(data),
                None => match self.numbering.structs(module).numbered.get_index_of(&ty) {
                    Some(number) => put!(self, '%', number),
                    None => put!(self, "%\"type ", ty.index(), '"'),
                },
            },
            TypeData::Function(function) => {
                self.ty(function.result);
                put!(self, " (");
                self.commas(&function.params, |printer, &param| printer.ty(param));
                put!(self, When(function.variadic && !function.params.is_empty(), ", "));
                put!(self, When(function.variadic, "..."), ')');
            }
            TypeData::Target(target) => {
                put!(self, "target(", Quoted(&module[target.name]));
                for &part in &target.types {
                    put!(self, ", ");
                    self.ty(part);
                }
                target.ints.iter().for_each(|&int| put!(self, ", ", int));
                put!(self, ')');
            }
        }
    }

    fn struct_body(&mut self, data: &StructType) {
        if data.opaque {
            return put!(self, "opaque");
        }
        self.braced(data.packed, &data.fields, Self::ty);
    }

    /// The fields of a struct type or constant.
    pub(super) fn braced<T: Copy>(&mut self, packed: bool, fields: &[T], write: fn(&mut Self, T)) {
        let padding = || When(!fields.is_empty(), " ");
        put!(self, When(packed, "<"), '{', padding());
        self.commas(fields.iter().copied(), write);
        put!(self, padding(), '}', When(packed, ">"));
    }

    pub(super) fn type_definitions(&mut self) {
        let module = self.module;
        let structs = self.numbering.structs(module);
        let all: Vec<Type> = structs.numbered.iter().chain(&structs.named).copied().collect();
        self.section(all, |printer, ty| {
            printer.ty(ty);
            put!(printer, " = type ");
            module.as_struct(ty).into_iter().for_each(|data| printer.struct_body(data));
        });
    }
}

fn float_keyword(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "half",
        FloatKind::BFloat => "bfloat",
        FloatKind::Float => "float",
        FloatKind::Double => "double",
        FloatKind::X86Fp80 => "x86_fp80",
        FloatKind::Fp128 => "fp128",
        FloatKind::PpcFp128 => "ppc_fp128",
    }
}
