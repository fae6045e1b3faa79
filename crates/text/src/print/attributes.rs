//! Attributes and calling conventions.

use wavepass_ir::{
    ALLOC_KINDS, AttrKind, AttrSet, Attribute, CallingConv, Captured, Captures, FpClass,
    MemoryEffects, MemoryKind, ModRef,
};

use super::Printer;
use super::output::{Quoted, When, put};

impl Printer<'_> {
    /// Each attribute, after a space.
    #[inline]
    pub(super) fn attrs(&mut self, set: AttrSet) {
        if set == AttrSet::EMPTY {
            return;
        }
        let (module, known) = (self.module, self.rendered_attrs[set].clone());
        let render =
            |printer: &mut Self| module[set].iter().for_each(|it| printer.attribute(it, false));
        if let Some(kept) = self.remembered(known, render) {
            self.rendered_attrs[set] = kept;
        }
    }

    /// ` #N`, unless the set is empty.
    pub(super) fn attr_group_reference(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY {
            let number = self.numbering.attr_group(set);
            put!(self, " #", number);
        }
    }

    pub(super) fn attr_group(&mut self, (number, set): (usize, AttrSet)) {
        put!(self, "attributes #", number, " = {");
        self.module[set].iter().for_each(|attribute| self.attribute(attribute, true));
        put!(self, " }");
    }

    /// One attribute, after a space.
    pub(super) fn attribute(&mut self, attribute: &Attribute, in_group: bool) {
        let module = self.module;
        put!(self, ' ', attribute.kind().map_or("", AttrKind::keyword));
        match *attribute {
            Attribute::Flag(_) => {}
            Attribute::Type(_, ty) => {
                put!(self, '(');
                self.ty(ty);
                put!(self, ')');
            }
            Attribute::Int(AttrKind::Alignment | AttrKind::StackAlignment, bytes) if in_group => {
                put!(self, '=', bytes);
            }
            Attribute::Int(AttrKind::Alignment, bytes) => put!(self, ' ', bytes),
            Attribute::Int(AttrKind::UWTable, kind) => put!(self, When(kind == 1, "(sync)")),
            Attribute::Int(kind, value) => {
                put!(self, '(');
                self.attribute_value(kind, value);
                put!(self, ')');
            }
            Attribute::Range { ref lower, ref upper } => {
                put!(self, "(i", lower.bits(), ' ');
                self.commas([lower, upper], |printer, bound| {
                    bound.write_decimal(&mut printer.out.0, true)
                });
                put!(self, ')');
            }
            Attribute::Initializes(ref ranges) => {
                put!(self, '(');
                self.commas(ranges, |printer, &(lower, upper)| {
                    put!(printer, '(', lower, ", ", upper, ')')
                });
                put!(self, ')');
            }
            Attribute::String { key, value } => {
                put!(self, '"', &module[key], '"');
                if !module[value].is_empty() {
                    put!(self, '=', Quoted(&module[value]));
                }
            }
        }
    }

    fn attribute_value(&mut self, kind: AttrKind, value: u64) {
        let (high, low) = (value >> 32, value as u32);
        match kind {
            AttrKind::AllocSize if low == u32::MAX => put!(self, high),
            AttrKind::AllocSize | AttrKind::VScaleRange => put!(self, high, ',', low),
            AttrKind::AllocKind => {
                let kinds =
                    ALLOC_KINDS.into_iter().enumerate().filter(|(bit, _)| value >> bit & 1 != 0);
                put!(
                    self,
                    '"',
                    kinds.map(|kind| kind.1).collect::<Vec<_>>().join(",").as_str(),
                    '"'
                );
            }
            AttrKind::Memory => self.memory_effects(MemoryEffects(low)),
            AttrKind::Captures => self.captures(Captures::from_int(value)),
            AttrKind::NoFPClass => {
                let mut left = FpClass::from_bits_truncate(low as u16);
                for &(word, class) in FpClass::KEYWORDS {
                    if left.contains(class) {
                        left -= class;
                        put!(self, word, When(!left.is_empty(), " "));
                    }
                }
            }
            _ => put!(self, value),
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let word =
            |access: ModRef| ["none", "read", "write", "readwrite"][usize::from(access.bits())];
        let default = effects.get(MemoryKind::Other);
        let shows_default = !default.is_empty() || effects == MemoryEffects::NONE;
        let exceptions = MemoryKind::ALL.iter().filter(|&&kind| effects.get(kind) != default);
        let parts = shows_default.then_some(None).into_iter().chain(exceptions.map(Some));
        self.commas(parts, |printer, kind| match kind {
            Some(&kind) => put!(printer, kind.keyword(), ": ", word(effects.get(kind))),
            None => put!(printer, word(default)),
        });
    }

    fn captures(&mut self, Captures { by_return, otherwise }: Captures) {
        if by_return == otherwise || !otherwise.is_empty() {
            self.captured(otherwise);
        }
        if by_return != otherwise {
            put!(self, When(!otherwise.is_empty(), ", "), "ret: ");
            self.captured(by_return);
        }
    }

    fn captured(&mut self, captured: Captured) {
        let pick = |whole: Captured, words: [&'static str; 2]| {
            captured.intersects(whole).then(|| words[usize::from(captured.contains(whole))])
        };
        let address = pick(Captured::ADDRESS, ["address_is_null", "address"]);
        let provenance = pick(Captured::PROVENANCE, ["read_provenance", "provenance"]);
        put!(self, When(captured.is_empty(), "none"));
        self.commas(address.into_iter().chain(provenance), |printer, word| put!(printer, word));
    }

    /// After a space, unless it is the default.
    pub(super) fn calling_conv(&mut self, conv: CallingConv) {
        match (conv.keyword(), conv.riscv_vls_length()) {
            _ if conv == CallingConv::C => {}
            // LLVM's names for these two end in a space.
            (Some(word), _) => put!(self, ' ', word, When(word.starts_with("avr_"), " ")),
            (None, Some(length)) => put!(self, " riscv_vls_cc(", length, ')'),
            (None, None) => put!(self, " cc", u32::from(conv.0)),
        }
    }
}
