//! Branches, returns and exception handling.

use wavepass_ir::{ApInt, Block, FunctionOperand, Inst, Op, Type, Value, Values};

use super::instructions::Made;
use super::record::Record;
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::inst as codes;

/// Above bit 16 of its first number, marks the switch of LLVM 3.2 and 3.3, whose cases were ranges.
const RANGED_SWITCH: u64 = 0x4b5;

impl Reader<'_> {
    pub(super) fn control_inst(&mut self, code: u64, mut record: Record) -> Made {
        use codes::*;
        let mut operands = Values::new();
        let (op, ty) = match code {
            BR => {
                if let &[yes, no, _] = record.0 {
                    record.take(2)?;
                    operands.push(self.operand_of_type(&mut record, Type::I1)?);
                    self.add_targets(&mut operands, &[no, yes])?;
                } else {
                    self.add_targets(&mut operands, record.take(1)?.0)?;
                }
                (Op::Br, Type::VOID)
            }
            RET | RESUME => {
                if code == RESUME || !record.is_empty() {
                    operands.push(self.operand(&mut record)?);
                }
                (if code == RET { Op::Ret } else { Op::Resume }, Type::VOID)
            }
            UNREACHABLE => (Op::Unreachable, Type::VOID),
            SWITCH => return Ok((self.switch(record)?, TypeId::UNKNOWN)),
            INDIRECT_BR => {
                let (ty, _) = self.value_type(record.number()?)?;
                operands.push(self.operand_of_type(&mut record, ty)?);
                self.add_targets(&mut operands, record.0)?;
                (Op::IndirectBr, Type::VOID)
            }
            LANDING_PAD | OLD_LANDING_PAD => return self.landing_pad(code, record),
            CLEANUP_RET | CATCH_RET => {
                operands.push(self.operand_of_type(&mut record, Type::TOKEN)?);
                let has_target = code == CATCH_RET || !record.is_empty();
                self.add_targets(&mut operands, record.take(has_target.into())?.0)?;
                (if code == CATCH_RET { Op::CatchRet } else { Op::CleanupRet }, Type::VOID)
            }
            CATCH_SWITCH => {
                operands.push(self.operand_of_type(&mut record, Type::TOKEN)?);
                let (handlers, unwind) = (record.counted()?, record.optional());
                self.add_targets(&mut operands, unwind.as_slice())?;
                self.add_targets(&mut operands, handlers.0)?;
                (Op::CatchSwitch { has_unwind: unwind.is_some() }, Type::TOKEN)
            }
            CATCH_PAD | CLEANUP_PAD => {
                let parent = self.operand_of_type(&mut record, Type::TOKEN)?;
                for _ in 0..record.number()? {
                    operands.push(self.operand(&mut record)?);
                }
                operands.push(parent);
                (if code == CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }, Type::TOKEN)
            }
            _ => return Err(format!("LLVM 22 has no instruction {code}").into()),
        };
        Ok((self.module.new_inst(op, ty, &operands), TypeId::UNKNOWN))
    }

    fn add_targets(&self, operands: &mut Values, numbers: &[u64]) -> Result<()> {
        for &number in numbers {
            operands.push(self.block(number)?.into());
        }
        Ok(())
    }

    fn switch(&mut self, mut record: Record) -> Result<Inst> {
        let has_ranges = record.clone().number()? >> 16 == RANGED_SWITCH;
        record.take(has_ranges.into())?;
        let (ty, _) = self.value_type(record.number()?)?;
        let bits = self.module.int_bits(ty).ok_or("a switch is not on an integer")?;
        let value = self.operand_of_type(&mut record, ty)?;
        let default = self.block(record.number()?)?;
        let mut cases = Vec::new();
        if has_ranges {
            for _ in 0..record.number()? {
                self.ranged_cases(&mut record, bits, &mut cases)?;
            }
        }
        for &[case, target] in record.0.as_chunks().0 {
            let case = self.constant(case)?;
            let fits = self.module.as_int(case).is_some_and(|case| case.bits() == bits);
            require(fits, "a case is not an integer of the type that is switched on")?;
            cases.push((case, self.block(target)?));
        }
        let switch = self.module.new_switch(value, default, cases.len());
        for (case, target) in cases {
            self.module.add_case(switch, case, target);
        }
        Ok(switch)
    }

    /// The ranges of values that lead to one block, and then that block.
    fn ranged_cases(
        &mut self,
        record: &mut Record,
        bits: u32,
        cases: &mut Vec<(Value, Block)>,
    ) -> Result<()> {
        let bound = |record: &mut Record| -> Result<ApInt> {
            Ok(if bits > 64 { record.counted()? } else { record.take(1)? }.wide_int(bits))
        };
        let mut values = Vec::new();
        for _ in 0..record.number()? {
            let is_single = record.number()? != 0;
            let mut value = bound(record)?;
            let last = if is_single { value.clone() } else { bound(record)? };
            while value.ule(&last) {
                self.spend(1 + bits as usize / 64)?;
                values.push(self.module.const_ap_int(value.clone()));
                if value == last {
                    break;
                }
                value = value.add(&ApInt::one(bits));
            }
        }
        let target = self.block(record.number()?)?;
        cases.extend(values.into_iter().map(|value| (value, target)));
        Ok(())
    }

    fn landing_pad(&mut self, code: u64, mut record: Record) -> Made {
        let (ty, id) = self.value_type(record.number()?)?;
        if let (codes::OLD_LANDING_PAD, Some(function)) = (code, self.body.function) {
            let personality = self.constant(self.absolute(record.number()?).into())?;
            if self.module.function_operand(function, FunctionOperand::Personality).is_none() {
                let which = FunctionOperand::Personality;
                self.module.set_function_operand(function, which, Some(personality));
            }
        }
        let (cleanup, mut clauses) = (record.number()? != 0, Values::new());
        for _ in 0..record.number()? {
            // The type of a clause tells a catch from a filter.
            let [_, clause] = record.numbers()?;
            clauses.push(self.constant(self.absolute(clause).into())?);
        }
        Ok((self.module.new_inst(Op::LandingPad { cleanup }, ty, &clauses), id))
    }
}
