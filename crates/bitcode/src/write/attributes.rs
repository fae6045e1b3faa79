//! Groups of attributes, and the lists of groups that functions and calls name.

use wavepass_ir::{AttrKind, AttrList, Attribute};

use super::stream::characters;
use super::{Table, Writer, range};
use crate::codes::attributes::{self as codes, FUNCTION_PLACE, KINDS, MEMORY_VERSION_SHIFT, form};
use crate::codes::{block, fold_sign};

impl Writer<'_> {
    pub(super) fn attribute_list(&mut self, list: AttrList) -> u64 {
        if list == AttrList::EMPTY { 0 } else { self.attribute_lists.number(list) + 1 }
    }

    pub(super) fn attribute_blocks(&mut self) {
        let mut groups = Table::default();
        let lists = self.attribute_lists.0.iter().map(|&list| {
            let places = [FUNCTION_PLACE].into_iter().chain(0..);
            let sets = places.zip(self.module[list].all().iter().copied());
            let sets = sets.filter(|&(_, set)| !self.module[set].is_empty());
            sets.map(|group| groups.number(group) + 1).collect::<Vec<_>>()
        });
        let lists: Vec<_> = lists.collect();

        self.stream.enter(block::ATTRIBUTE_GROUPS);
        for ((place, set), number) in groups.0.into_iter().zip(1..) {
            let mut record = vec![number, place];
            for attribute in self.module[set].clone().iter() {
                record.extend(self.attribute(attribute));
            }
            self.stream.record(codes::GROUP, &record);
        }
        self.stream.leave();
        self.stream.enter(block::ATTRIBUTE_LISTS);
        lists.iter().for_each(|list| self.stream.record(codes::LIST, list));
        self.stream.leave();
    }

    fn attribute(&mut self, attribute: &Attribute) -> Vec<u64> {
        let (form, value) = match *attribute {
            Attribute::Flag(_) => (form::FLAG, Vec::new()),
            Attribute::Int(AttrKind::Memory, effects) => {
                (form::INT, vec![1 << MEMORY_VERSION_SHIFT | effects])
            }
            Attribute::Int(_, value) => (form::INT, vec![value]),
            Attribute::Type(_, ty) => (form::TYPE, vec![self.ty(ty)]),
            Attribute::Range { ref lower, ref upper } => (form::RANGE, range(lower, upper)),
            Attribute::Initializes(ref ranges) => {
                let bounds =
                    ranges.iter().flat_map(|&(lower, upper)| [lower, upper]).map(fold_sign);
                (form::RANGES, [ranges.len() as u64, 64].into_iter().chain(bounds).collect())
            }
            Attribute::String { key, value } => {
                let text = [&self.module[key], &[0], &self.module[value], &[0]].concat();
                (form::KEY_AND_VALUE, characters(&text))
            }
        };
        let code = KINDS.iter().find(|&&(_, kind)| Some(kind) == attribute.kind());
        [form].into_iter().chain(code.map(|&(code, _)| code.into())).chain(value).collect()
    }
}
