//! The names of overloaded intrinsics, and declaring them.

use super::Intrinsic;
use crate::{FloatKind, Function, Module, Type, TypeData};

impl Module {
    /// The full name, such as `llvm.memcpy.p0.p1.i64`.
    pub fn intrinsic_name(&self, intrinsic: Intrinsic, overloads: &[Type]) -> Vec<u8> {
        let mut mangler = Mangler { module: self, name: intrinsic.name().into(), ambiguous: false };
        for &ty in overloads {
            mangler.prefixed(".", ty);
        }
        if mangler.ambiguous {
            self.numbered_name(&mangler.name, self.try_intrinsic_type(intrinsic, overloads))
        } else {
            mangler.name
        }
    }

    /// Unnamed structs all mangle alike, so a number tells the declarations that use them apart.
    fn numbered_name(&self, stem: &[u8], fn_ty: Option<Type>) -> Vec<u8> {
        let numbered = |number: u32| [stem, format!(".{number}").as_bytes()].concat();
        let usable = |name: &Vec<u8>| match self.find_function(name) {
            Some(function) => Some(self[function].ty) == fn_ty,
            None => self.find_global(name).is_none(),
        };
        (0..).map(numbered).find(usable).unwrap_or_default()
    }

    /// The function of the intrinsic's full name, appended to the module if there is none.
    pub fn declare_intrinsic(&mut self, intrinsic: Intrinsic, overloads: &[Type]) -> Function {
        let name = self.intrinsic_name(intrinsic, overloads);
        self.find_function(&name).unwrap_or_else(|| {
            let ty = self.intrinsic_type(intrinsic, overloads);
            let function = self.add_function(&name, ty);
            self[function].attrs = self.intrinsic_attributes(intrinsic, ty);
            function
        })
    }
}

struct Mangler<'a> {
    module: &'a Module,
    name: Vec<u8>,
    ambiguous: bool,
}

impl Mangler<'_> {
    fn text(&mut self, text: impl AsRef<[u8]>) {
        self.name.extend_from_slice(text.as_ref());
    }

    fn number(&mut self, prefix: &str, number: impl Into<u64>) {
        self.text(prefix);
        self.text(itoa::Buffer::new().format(number.into()));
    }

    fn prefixed(&mut self, prefix: &str, ty: Type) {
        let module = self.module;
        self.text(prefix);
        match &module[ty] {
            TypeData::Void => self.text("isVoid"),
            TypeData::Metadata => self.text("Metadata"),
            TypeData::Label | TypeData::Token => {}
            TypeData::X86Amx => self.text("x86amx"),
            TypeData::Float(FloatKind::BFloat) => self.text("bf16"),
            TypeData::Float(FloatKind::PpcFp128) => self.text("ppcf128"),
            TypeData::Float(kind) => self.number("f", kind.bits()),
            TypeData::Int { bits } => self.number("i", *bits),
            TypeData::Ptr { space } => self.number("p", *space),
            TypeData::Vector(vector) => {
                self.number(if vector.scalable { "nxv" } else { "v" }, vector.len);
                self.parts("", ty);
            }
            TypeData::Array { len, .. } => {
                self.number("a", *len);
                self.parts("", ty);
            }
            TypeData::Struct(data) if data.identified => {
                self.ambiguous |= data.name.is_none();
                self.text("s_");
                self.text(data.name.map_or(&[][..], |name| &module[name]));
                self.text("s");
            }
            TypeData::Struct(_) => {
                self.text("sl_");
                self.parts("", ty);
                self.text("s");
            }
            TypeData::Function(data) => {
                self.text("f_");
                self.parts("", ty);
                self.text(if data.variadic { "varargf" } else { "f" });
            }
            TypeData::Target(data) => {
                self.text("t");
                self.text(&module[data.name]);
                self.parts("_", ty);
                data.ints.iter().for_each(|&int| self.number("_", int));
                self.text("t");
            }
        }
    }

    fn parts(&mut self, prefix: &str, ty: Type) {
        for part in self.module.subtypes(ty) {
            self.prefixed(prefix, part);
        }
    }
}
