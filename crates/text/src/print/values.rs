//! Operands: the names of values, and constants in full.

use wavepass_ir::{
    ConstExpr, Constant, Def, Flags, InlineAsm, Op, POISON_LANE, Type, TypeData, Value,
};

use super::Printer;
use super::output::{Identifier, Quoted, When, put};

impl Printer<'_> {
    #[inline]
    pub(super) fn typed(&mut self, value: Value) {
        self.ty(self.module.ty(value));
        put!(self, ' ');
        self.value(value);
    }

    pub(super) fn typed_list(&mut self, values: &[Value]) {
        self.commas(values.iter().copied(), Self::typed);
    }

    pub(super) fn value(&mut self, value: Value) {
        let module = self.module;
        match value.def() {
            Def::Const(constant) => self.constant(value, &module[constant]),
            Def::Asm(asm) => self.inline_asm(&module[asm]),
            Def::MetadataArg(_) => self.metadata(module.as_metadata(value)),
            _ => {
                put!(self, if value.is_local() { '%' } else { '@' });
                self.bare_name(value);
            }
        }
    }

    /// The name or number, without `%` or `@`.
    #[inline]
    pub(super) fn bare_name(&mut self, value: Value) {
        let module = self.module;
        if module.has_name(value) {
            return put!(self, Identifier(module.name(value)));
        }
        let number = match value.as_global() {
            Some(global) => self.numbering.global(module, global),
            None => self.numbering.local(module, value),
        };
        match number {
            Some(number) => put!(self, number),
            None => put!(self, "<badref>"),
        }
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        put!(
            self,
            "asm ",
            When(asm.side_effects, "sideeffect "),
            When(asm.align_stack, "alignstack ")
        );
        put!(self, When(asm.intel_dialect, "inteldialect "), When(asm.can_unwind, "unwind "));
        put!(self, Quoted(&self.module[asm.text]), ", ", Quoted(&self.module[asm.constraints]));
    }

    fn constant(&mut self, value: Value, constant: &Constant) {
        let module = self.module;
        match constant {
            Constant::Int(int) if int.bits() == 1 => put!(self, int.is_one()),
            Constant::Int(int) => int.write_decimal(&mut self.out.0, true),
            Constant::Float(float) => float.write_literal(&mut self.out.0),
            Constant::Null if value == Value::NONE => put!(self, "none"),
            Constant::Null if module.is_ptr(module.ty(value)) => put!(self, "null"),
            Constant::Null => put!(self, "zeroinitializer"),
            Constant::Undef => put!(self, "undef"),
            Constant::Poison => put!(self, "poison"),
            Constant::Bytes(bytes) => put!(self, 'c', Quoted(bytes)),
            Constant::Splat => self.enclosed("splat (", module.operands(value), ')'),
            Constant::Aggregate => match &module[module.ty(value)] {
                TypeData::Struct(data) => {
                    self.braced(data.packed, module.operands(value), Self::typed)
                }
                TypeData::Vector(_) => self.enclosed("<", module.operands(value), '>'),
                _ => self.enclosed("[", module.operands(value), ']'),
            },
            Constant::Expr(expr) => self.const_expr(value, expr),
            Constant::BlockAddress => {
                let block = module.operand(value, 0);
                put!(self, "blockaddress(");
                self.commas(
                    module.function_of(block).map(Value::from).into_iter().chain([block]),
                    Self::value,
                );
                put!(self, ')');
            }
            Constant::DsoLocalEquivalent | Constant::NoCfi => {
                put!(
                    self,
                    if *constant == Constant::NoCfi { "no_cfi " } else { "dso_local_equivalent " }
                );
                self.value(module.operand(value, 0));
            }
            Constant::PtrAuth => {
                let operands = module.operands(value);
                let last = operands.iter().rposition(|&operand| !module.is_null(operand));
                self.enclosed("ptrauth (", &operands[..=last.unwrap_or(0).max(1)], ')');
            }
        }
    }

    pub(super) fn enclosed(&mut self, open: &str, values: &[Value], close: char) {
        put!(self, open);
        self.typed_list(values);
        put!(self, close);
    }

    /// Each flag, after a space.
    #[inline]
    pub(super) fn flags(&mut self, mut flags: Flags) {
        for &(word, flag) in Flags::KEYWORDS {
            if flags.is_empty() {
                break;
            } else if flags.contains(flag) {
                put!(self, ' ', word);
                flags -= flag;
            }
        }
    }

    fn const_expr(&mut self, value: Value, expr: &ConstExpr) {
        put!(self, expr.op.keyword());
        self.flags(expr.flags);
        if let Some((start, end)) = expr.in_range.as_deref() {
            put!(self, " inrange(");
            self.commas([start, end], |printer, bound| {
                bound.write_decimal(&mut printer.out.0, true)
            });
            put!(self, ')');
        }
        put!(self, " (");
        self.plain_operands(value, expr.op);
        put!(self, ')');
    }

    /// The operands, each with its type, and what `op` adds around them.
    pub(super) fn plain_operands(&mut self, value: Value, op: Op) {
        let module = self.module;
        if let Op::Gep(source) = op {
            self.ty(source);
            put!(self, ", ");
        }
        self.typed_list(module.operands(value));
        match op {
            Op::Cast(_) | Op::VaArg => {
                put!(self, if op == Op::VaArg { ", " } else { " to " });
                self.ty(module.ty(value));
            }
            Op::ShuffleVector(mask) => self.shuffle_mask(module.ty(value), &module[mask]),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                module[path].iter().for_each(|&index| put!(self, ", ", index));
            }
            _ => {}
        }
    }

    fn shuffle_mask(&mut self, result: Type, mask: &[u32]) {
        put!(self, ", ");
        self.ty(self.module.with_scalar_type(result, Type::I32));
        if mask.iter().all(|&lane| lane == 0) {
            put!(self, " zeroinitializer");
        } else if mask.iter().all(|&lane| lane == POISON_LANE) {
            put!(self, " poison");
        } else {
            put!(self, " <");
            self.commas(mask, |printer, &lane| match lane {
                POISON_LANE => put!(printer, "i32 poison"),
                _ => put!(printer, "i32 ", lane),
            });
            put!(self, '>');
        }
    }
}
