//! The table of types, in which each follows its parts.

use wavepass_ir::{Type, TypeData};

use super::Writer;
use crate::codes::{block, types as codes};

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> u64 {
        self.types.find(&ty).unwrap_or_else(|| {
            for part in self.module.subtypes(ty).collect::<Vec<_>>() {
                self.ty(part);
            }
            self.types.number(ty)
        })
    }

    pub(super) fn type_block(&mut self) {
        let (module, stream) = (&*self.module, &mut self.stream);
        let number = |ty: &Type| self.types.find(ty).expect("the parts of a type are numbered");
        let with =
            |first: u64, parts: &[Type]| [vec![first], parts.iter().map(number).collect()].concat();
        stream.enter(block::TYPES);
        stream.record(codes::COUNT, &[self.types.len()]);
        for &ty in &self.types.0 {
            let (code, record) = match &module[ty] {
                &TypeData::Int { bits } => (codes::INTEGER, vec![bits.into()]),
                &TypeData::Ptr { space } => (codes::POINTER, vec![space.into()]),
                &TypeData::Array { element, len } => (codes::ARRAY, with(len, &[element])),
                TypeData::Vector(vector) => {
                    let record =
                        [vector.len.into(), number(&vector.element), vector.scalable.into()];
                    (codes::VECTOR, record.to_vec())
                }
                TypeData::Function(function) => {
                    let parts = [&[function.result], &function.params[..]].concat();
                    (codes::FUNCTION, with(function.variadic.into(), &parts))
                }
                TypeData::Struct(data) => {
                    data.name.inspect(|&name| stream.text_record(codes::NAME, &[], &module[name]));
                    let code = match (data.identified, data.opaque) {
                        (false, _) => codes::LITERAL_STRUCT,
                        (true, false) => codes::NAMED_STRUCT,
                        (true, true) => codes::OPAQUE,
                    };
                    (code, with(data.packed.into(), &data.fields))
                }
                TypeData::Target(target) => {
                    stream.text_record(codes::NAME, &[], &module[target.name]);
                    let mut record = with(target.types.len() as u64, &target.types);
                    record.extend(target.ints.iter().map(|&int| u64::from(int)));
                    (codes::TARGET, record)
                }
                _ => {
                    let simple = codes::SIMPLE.iter().find(|&&(_, simple)| simple == ty);
                    (simple.expect("every other type is simple").0, Vec::new())
                }
            };
            stream.record(code, &record);
        }
        stream.leave();
    }
}
