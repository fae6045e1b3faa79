//! The one block of constants.

use wavepass_ir::{
    ApFloat, BinOp, ConstExpr, Constant, Def, FloatKind, Function, Indices, InlineAsm, Module, Op,
    POISON_LANE, Type, Value, Values,
};

use super::stream::characters;
use super::{Writer, range, wide_int};
use crate::codes::choices::{CASTS, FLOAT_OPERATORS, INT_OPERATORS, encode_flags};
use crate::codes::{block, constant as codes, fold_sign};

pub(super) fn binary_operator(op: BinOp) -> u64 {
    if op.is_float() { FLOAT_OPERATORS.encode(Some(Some(op))) } else { INT_OPERATORS.encode(op) }
}

/// The elements of an array or a vector that LLVM keeps as plain numbers.
fn plain_numbers(module: &Module, constant: Value) -> Option<Vec<u64>> {
    let ty = module.ty(constant);
    let element = module.element_type(ty, 0).filter(|_| module.as_struct(ty).is_none())?;
    let is_plain = module.constant(constant) == Some(&Constant::Aggregate)
        && matches!(module.scalar_bits(element), 8 | 16 | 32 | 64);
    let number = |&element: &Value| match module.constant(element)? {
        Constant::Int(int) => Some(int.low_u64()),
        Constant::Float(float) => Some(float.to_bits() as u64),
        _ => None,
    };
    is_plain.then(|| module.operands(constant).iter().map(number).collect())?
}

fn float(float: ApFloat) -> Vec<u64> {
    let bits = float.to_bits();
    match float.kind() {
        FloatKind::X86Fp80 => vec![(bits >> 16) as u64, bits as u64 & 0xffff],
        FloatKind::Fp128 | FloatKind::PpcFp128 => vec![bits as u64, (bits >> 64) as u64],
        _ => vec![bits as u64],
    }
}

impl Writer<'_> {
    pub(super) fn value(&self, value: Value) -> u64 {
        self.values.find(&value).expect("each value is numbered before it is written")
    }

    /// The constant that bitcode has in place of the mask of a shuffle that gives a `result`.
    pub(super) fn mask(&mut self, mask: Indices, result: Type) -> Value {
        let module = &mut *self.module;
        let ty = module.with_scalar_type(result, Type::I32);
        let mask = module[mask].to_vec();
        let lanes = mask.into_iter().map(|lane| match lane {
            POISON_LANE => module.poison(Type::I32),
            _ => module.const_u64(Type::I32, lane.into()),
        });
        let lanes: Values = lanes.collect();
        module.const_aggregate(ty, &lanes)
    }

    /// The values that the record of a constant names.
    fn named_by(&mut self, constant: Value) -> Values {
        let mut operands = Values::from_slice(self.module.operands(constant));
        match self.module.constant(constant) {
            Some(&Constant::Expr(ConstExpr { op: Op::ShuffleVector(mask), .. })) => {
                operands.push(self.mask(mask, self.module.ty(constant)));
            }
            Some(Constant::Splat | Constant::BlockAddress) => operands.clear(),
            _ if plain_numbers(self.module, constant).is_some() => operands.clear(),
            _ => {}
        }
        operands
    }

    pub(super) fn number_constant(&mut self, value: Value) {
        if matches!(value.def(), Def::Const(_) | Def::Asm(_)) && value != Value::VACANT {
            self.values.number(value);
        }
    }

    /// Those that metadata wraps have their numbers already.
    pub(super) fn number_constants(&mut self, definitions: &[Function]) {
        for &function in definitions {
            for inst in self.module.function_insts(function).collect::<Vec<_>>() {
                let mut used = Values::from_slice(self.module.operands(inst));
                match self.module[inst].op {
                    Op::Switch => used.extend_from_slice(self.module.case_values(inst)),
                    Op::ShuffleVector(mask) => used.push(self.mask(mask, self.module.ty(inst))),
                    _ => {}
                }
                used.into_iter().for_each(|value| self.number_constant(value));
            }
        }
        let mut index = 0;
        while let Some(&user) = self.values.0.get_index(index) {
            self.named_by(user).into_iter().for_each(|operand| self.number_constant(operand));
            index += 1;
        }
    }

    pub(super) fn constant_block(&mut self, global_count: usize) {
        self.stream.enter(block::CONSTANTS);
        let mut current = None;
        for index in global_count..self.values.0.len() {
            let constant = self.values.0[index];
            let ty = self.ty(self.module.ty(constant));
            if current.replace(ty) != Some(ty) {
                self.stream.record(codes::TYPE, &[ty]);
            }
            let (code, record) = match constant.as_asm() {
                Some(asm) => (codes::ASM, self.inline_asm(self.module[asm].clone())),
                None => self.constant(constant),
            };
            self.stream.record(code, &record);
        }
        self.stream.leave();
    }

    fn inline_asm(&mut self, asm: InlineAsm) -> Vec<u64> {
        let flags = [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.can_unwind];
        let flags = flags.into_iter().zip(0..).map(|(is_set, bit)| u64::from(is_set) << bit).sum();
        let mut record = vec![self.ty(asm.ty), flags];
        for text in [&self.module[asm.text], &self.module[asm.constraints]] {
            record.push(text.len() as u64);
            record.extend(characters(text));
        }
        record
    }

    /// The type of each value, then its number.
    fn typed_values(&mut self, values: &[Value]) -> Vec<u64> {
        values.iter().flat_map(|&it| [self.ty(self.module.ty(it)), self.value(it)]).collect()
    }

    fn constant(&mut self, constant: Value) -> (u64, Vec<u64>) {
        if let Some(numbers) = plain_numbers(self.module, constant) {
            return (codes::NUMBERS, numbers);
        }
        let operands = self.named_by(constant);
        let numbers = operands.iter().map(|&operand| self.value(operand)).collect();
        match self.module.constant(constant).expect("only constants lie here").clone() {
            Constant::Int(int) if int.bits() > 64 => (codes::WIDE_INTEGER, wide_int(&int)),
            Constant::Int(int) => (codes::INTEGER, vec![fold_sign(int.sext(64).low_u64() as i64)]),
            Constant::Float(number) => (codes::FLOAT, float(number)),
            // A number of a vector type stands in every lane.
            Constant::Splat => self.constant(self.module.operand(constant, 0)),
            Constant::Null => (codes::NULL, numbers),
            Constant::Undef => (codes::UNDEF, numbers),
            Constant::Poison => (codes::POISON, numbers),
            Constant::Bytes(bytes) => (codes::STRING, characters(&bytes)),
            Constant::Aggregate => (codes::AGGREGATE, numbers),
            Constant::PtrAuth => (codes::PTR_AUTH, numbers),
            Constant::DsoLocalEquivalent => {
                (codes::DSO_LOCAL_EQUIVALENT, self.typed_values(&operands))
            }
            Constant::NoCfi => (codes::NO_CFI, self.typed_values(&operands)),
            Constant::Expr(expression) => self.expression(&expression, &operands, numbers),
            Constant::BlockAddress => {
                let block = self.module.operand(constant, 0);
                let function = self.module.function_of(block).expect("the block is in a function");
                let index = self.module.blocks(function).take_while(|&it| block != it).count();
                (
                    codes::BLOCK_ADDRESS,
                    [self.typed_values(&[function.into()]), vec![index as u64]].concat(),
                )
            }
        }
    }

    fn expression(
        &mut self,
        expression: &ConstExpr,
        operands: &[Value],
        numbers: Vec<u64>,
    ) -> (u64, Vec<u64>) {
        let flags = encode_flags(expression.op, expression.flags);
        let typed = self.typed_values(operands);
        match expression.op {
            Op::Cast(cast) => (codes::CAST, [vec![CASTS.encode(cast)], typed].concat()),
            Op::Binary(op) => {
                (codes::BINARY, [vec![binary_operator(op)], numbers, vec![flags]].concat())
            }
            Op::Gep(source) => {
                let bounds =
                    expression.in_range.as_deref().map(|(lower, upper)| range(lower, upper));
                let code = if bounds.is_some() { codes::RANGED_GEP } else { codes::GEP };
                (code, [vec![self.ty(source), flags], bounds.unwrap_or_default(), typed].concat())
            }
            Op::ExtractElement => (codes::EXTRACT_ELEMENT, typed),
            Op::InsertElement => (codes::INSERT_ELEMENT, [&numbers[..2], &typed[4..]].concat()),
            _ => (codes::RESIZING_SHUFFLE, [&typed[..1], &numbers].concat()),
        }
    }
}
