//! Describing the value of an instruction by its operands, so that it can be erased.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::expression::{self, ARG, CONSTS, CONSTU, MUL, PLUS};
use wavepass_ir::{
    ApInt, BinOp, CastOp, Inst, IntPredicate, Module, Op, Place, Record, RecordKind, Type, Value,
    Values,
};

use super::expressions::{self, Elements};

const MAX_VALUES: usize = 16;
const MAX_ELEMENTS: usize = 128;

/// Rewrites the records that mention `inst` so that they do not. Those that cannot be get poison.
#[inline]
pub fn salvage_debug_info(module: &mut Module, inst: Inst) {
    if module.is_used_by_metadata(inst) {
        salvage_records(module, inst, &module.records_using(inst));
    }
}

/// As [`salvage_debug_info`], for some of the records.
pub fn salvage_records(module: &mut Module, inst: Inst, records: &[Record]) {
    let mut salvaged = false;
    for &record in records {
        salvaged |= salvage_address(module, inst, record);
        if module[record].place.values().contains(&inst.into()) {
            if salvage_value(module, inst, record).is_none() {
                break;
            }
            salvaged = true;
        }
    }
    if !salvaged {
        records.iter().for_each(|&record| kill_record(module, record));
    }
}

fn salvage_value(module: &mut Module, inst: Inst, record: Record) -> Option<()> {
    let data = &module[record];
    let is_declare = data.kind == RecordKind::Declare;
    let mut elements = module.expression_elements(data.expression).to_vec();
    let mut added_values = Values::new();
    for (argument, _) in (0..).zip(data.place.values()).filter(|&(_, &value)| value == inst) {
        let recipe = Recipe::of(module, inst, expressions::named_arguments(&elements))?;
        elements =
            expressions::apply_to_argument(&elements, argument, &recipe.elements, !is_declare);
        added_values.extend(recipe.values);
    }
    let elements = expression::fold_constants(&elements);
    let has_room = !is_declare && data.place.values().len() + added_values.len() <= MAX_VALUES;
    replace_record_value(module, record, inst.into(), module.operand(inst, 0));
    if elements.len() > MAX_ELEMENTS || !(added_values.is_empty() || has_room) {
        kill_record(module, record);
        return Some(());
    }
    let expression = module.expression(&elements);
    module.edit_record(record, |data| {
        data.expression = expression;
        if !added_values.is_empty() {
            data.place =
                Place::List(data.place.values().iter().copied().chain(added_values).collect());
        }
    });
    Some(())
}

/// For a `#dbg_assign`. False if `inst` is not its address.
fn salvage_address(module: &mut Module, inst: Inst, record: Record) -> bool {
    let Some(mut assignment) = module[record].assignment.clone() else { return false };
    if assignment.address != Place::Value(inst.into()) {
        return false;
    }
    match Recipe::of(module, inst, 0) {
        None => return true,
        Some(recipe) if recipe.values.is_empty() => {
            let old = module.expression_elements(assignment.address_expression);
            let new = expressions::apply_to_argument(old, 0, &recipe.elements, false);
            assignment.address_expression = module.expression(&expression::fold_constants(&new));
            assignment.address = Place::Value(module.operand(inst, 0));
        }
        Some(_) => assignment.address = Place::Value(module.poison(module.ty(inst))),
    }
    module.edit_record(record, |data| data.assignment = Some(assignment));
    true
}

/// Replaces `old` wherever the record has it, as a value or as the address.
pub fn replace_record_value(module: &mut Module, record: Record, old: Value, new: Value) {
    module.edit_record(record, |data| {
        let address = data.assignment.iter_mut().flat_map(|it| it.address.values_mut());
        let values = data.place.values_mut().iter_mut().chain(address);
        values.filter(|value| **value == old).for_each(|value| *value = new);
    });
}

/// Makes the record say that the value of its variable is unknown.
pub fn kill_record(module: &mut Module, record: Record) {
    for value in Values::from_slice(module[record].place.values()) {
        let poison = module.poison(module.ty(value));
        replace_record_value(module, record, value, poison);
    }
}

/// The operations that compute an instruction from its first operand, and the other values that
/// they need.
struct Recipe {
    elements: Elements,
    values: Values,
    next_argument: u64,
}

impl Recipe {
    fn of(module: &Module, inst: Inst, next_argument: u64) -> Option<Recipe> {
        let mut recipe = Recipe { elements: vec![], values: Values::new(), next_argument };
        match (module[inst].op, module.operands(inst)) {
            (Op::Cast(op), &[source]) => {
                recipe.cast(module, op, module.ty(source), module.ty(inst))?
            }
            (Op::Gep(source), [_, indices @ ..]) => {
                recipe.gep(module, source, indices, module.ty(inst))?
            }
            (Op::Binary(op), &[_, right]) => recipe.binary(module, op, right)?,
            (Op::ICmp(predicate), &[_, right]) => {
                recipe.operand(
                    module,
                    right,
                    if predicate.is_signed() { CONSTS } else { CONSTU },
                )?;
                recipe.elements.push(comparison_code(predicate));
            }
            _ => return None,
        }
        Some(recipe)
    }

    fn push_value(&mut self, value: Value) {
        if self.next_argument == 0 {
            self.elements.extend([ARG, 0]);
            self.next_argument = 1;
        }
        self.elements.extend([ARG, self.next_argument]);
        self.next_argument += 1;
        self.values.push(value);
    }

    fn operand(&mut self, module: &Module, value: Value, constant_code: u64) -> Option<()> {
        match module.as_int(value) {
            Some(int) => self.elements.extend([constant_code, narrow(int)? as u64]),
            None => self.push_value(value),
        }
        Some(())
    }

    fn cast(&mut self, module: &Module, op: CastOp, from: Type, to: Type) -> Option<()> {
        use CastOp::*;
        let bits = |ty| module.size_in_bits(module.scalar_type(ty)) as u32;
        match op {
            BitCast => {}
            PtrToInt | PtrToAddr | IntToPtr if bits(from) == bits(to) => {}
            Trunc | ZExt | SExt | PtrToInt | IntToPtr if !module.is_vector(to) => {
                self.elements.extend(expressions::convert(bits(from), bits(to), op == SExt));
            }
            _ => return None,
        }
        Some(())
    }

    fn binary(&mut self, module: &Module, op: BinOp, right: Value) -> Option<()> {
        if let (BinOp::Add | BinOp::Sub, Some(int)) = (op, module.as_int(right)) {
            let offset = narrow(int)?;
            self.elements = expressions::offset_by(if op == BinOp::Add {
                offset
            } else {
                offset.wrapping_neg()
            });
            return Some(());
        }
        self.operand(module, right, CONSTU)?;
        self.elements.push(arithmetic_code(op)?);
        Some(())
    }

    fn gep(
        &mut self,
        module: &Module,
        source: Type,
        indices: &[Value],
        pointer: Type,
    ) -> Option<()> {
        let bits = module.scalar_bits(module.index_type(pointer));
        let mut constant = ApInt::zero(bits);
        let mut scales: IndexMap<Value, u64, FxBuildHasher> = IndexMap::default();
        let mut outer: Option<Type> = None;
        for &index in indices {
            let inner = outer.map_or(Some(source), |outer| module.gep_step(outer, index))?;
            let stride = module.alloc_size(inner);
            match (outer.filter(|&ty| module.as_struct(ty).is_some()), module.as_int(index)) {
                _ if module.is_null(index) && module.is_int(module.ty(index)) => {}
                _ if module.is_scalable(inner) => return None,
                (Some(fields), field) => {
                    let offset = module.struct_layout(fields).offsets[field?.low_u64() as usize];
                    constant = constant.add(&ApInt::new(bits, offset));
                }
                (None, Some(count)) => {
                    constant =
                        constant.add(&count.sext_or_trunc(bits).mul(&ApInt::new(bits, stride)));
                }
                (None, None) if stride == 0 => {}
                (None, None) => {
                    let scale = scales.entry(index).or_default();
                    *scale = scale.wrapping_add(stride);
                }
            }
            outer = Some(inner);
        }
        for (index, scale) in scales {
            self.push_value(index);
            self.elements.extend([CONSTU, scale, MUL, PLUS]);
        }
        self.elements.extend(expressions::offset_by(constant.to_i64()?));
        Some(())
    }
}

fn narrow(int: &ApInt) -> Option<i64> {
    int.to_i64().filter(|_| int.bits() <= 64)
}

fn arithmetic_code(op: BinOp) -> Option<u64> {
    Some(match op {
        BinOp::Add => PLUS,
        BinOp::Sub => expression::MINUS,
        BinOp::Mul => MUL,
        BinOp::SDiv => expression::DIV,
        BinOp::SRem => expression::MOD,
        BinOp::Or => expression::OR,
        BinOp::And => expression::AND,
        BinOp::Xor => expression::XOR,
        BinOp::Shl => expression::SHL,
        BinOp::LShr => expression::SHR,
        BinOp::AShr => expression::SHRA,
        _ => return None,
    })
}

fn comparison_code(predicate: IntPredicate) -> u64 {
    use IntPredicate::*;
    match predicate {
        Eq => expression::EQ,
        Ne => expression::NE,
        Ugt | Sgt => expression::GT,
        Uge | Sge => expression::GE,
        Ult | Slt => expression::LT,
        Ule | Sle => expression::LE,
    }
}
