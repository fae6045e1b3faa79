//! Computes each flat address a second time, in its specific space.

use wavepass_analysis::Query;
use wavepass_ir::{CastOp, Def, Flags, Inst, Intrinsic, Op, Position, Type, Value, Values};

use super::Rewriter;

const CAST: Op = Op::Cast(CastOp::AddrSpaceCast);

/// An operand, by user and index, whose twin did not exist yet when its user's was made.
type Gap = (Inst, usize);

impl Rewriter<'_> {
    /// Returns a pointer that had to be cast for want of a twin, which LLVM cannot do.
    pub(super) fn make_twins(&mut self) -> Option<Value> {
        let (mut gaps, mut without_twin) = (Vec::new(), None);
        for &pointer in &self.spaces.pointers {
            let Some(space) = self.spaces.specific_space(pointer) else { continue };
            let twin = match pointer.def() {
                Def::Inst(inst) => self.inst_twin(inst, space, &mut gaps),
                Def::Arg(_) => Some(self.cast_at(self.function_start(), pointer, space).into()),
                _ => self.constant_twin(pointer, space),
            };
            self.twins.extend(twin.map(|twin| (pointer, twin)));
        }
        for (user, index) in gaps {
            let Some(twin) = self.twin(user.into()).and_then(Value::as_inst) else { continue };
            let operand = self.m.operand(user, index);
            let value = self.twin(operand).unwrap_or_else(|| {
                without_twin = without_twin.or(Some(operand));
                let space = self.space_of(twin.into());
                self.cast_after_definition(operand, space).into()
            });
            self.m.set_operand(twin, index, value);
        }
        without_twin
    }

    fn function_start(&self) -> Position {
        self.m.after_phis(self.m.entry_block(self.function))
    }

    /// An unnamed cast with no location.
    pub(super) fn cast_at(&mut self, position: Position, pointer: Value, space: u32) -> Inst {
        let ty = self.type_in(pointer, space);
        let mut builder = self.m.build_raw(position);
        builder.origin = builder.origin(pointer);
        builder.inst(CAST, ty, &[pointer], "")
    }

    fn cast_after_definition(&mut self, pointer: Value, space: u32) -> Inst {
        let m = &*self.m;
        let plain =
            pointer.as_inst().filter(|&inst| m[inst].op != Op::Phi && !m[inst].op.is_terminator());
        let position = match (plain, pointer.as_inst()) {
            (Some(inst), _) => m.after(inst),
            (None, Some(phi)) if m[phi].op == Op::Phi => m.first_insertion_point(m.block_of(phi)),
            (None, Some(invoke)) => m.first_insertion_point(m.successor(invoke, 0)),
            (None, None) => self.function_start(),
        };
        let cast = self.cast_at(position, pointer, space);
        self.m[cast].loc = plain.or(position.next_inst()).and_then(|near| self.m[near].loc);
        cast
    }

    fn inst_twin(&mut self, inst: Inst, space: u32, gaps: &mut Vec<Gap>) -> Option<Value> {
        let (op, ty) = (self.m[inst].op, self.type_in(inst.into(), space));
        let twin = match op {
            Op::Cast(CastOp::AddrSpaceCast) => return Some(self.m.operand(inst, 0)),
            Op::Call(_) => return self.masked_twin(inst, space, gaps),
            Op::Load(_) | Op::Alloca { .. } => {
                return Some(self.cast_after_definition(inst.into(), space).into());
            }
            Op::Cast(CastOp::IntToPtr) => {
                let source = self.spaces.rules.round_trip_source(self.m, inst.into())?;
                if self.m.ty(source) == ty {
                    return Some(source);
                }
                self.m.new_inst(CAST, ty, &[source])
            }
            _ => {
                let count = self.m.operands(inst).len();
                let operands: Values =
                    (0..count).map(|index| self.operand_twin(inst, index, space, gaps)).collect();
                self.copy_with(inst, ty, &operands)
            }
        };
        self.m.insert_inst(twin, inst.into());
        self.m.take_name(twin, inst);
        (self.m[twin].loc, self.m[twin].origin) = (self.m[inst].loc, self.m[inst].origin);
        Some(twin.into())
    }

    /// Of the flags only `inbounds` is kept, and only a `select` keeps its metadata.
    fn copy_with(&mut self, inst: Inst, ty: Type, operands: &[Value]) -> Inst {
        let m = &mut *self.m;
        if m[inst].op == Op::Phi {
            let phi = m.new_phi(ty, operands.len());
            operands.iter().enumerate().for_each(|(index, &value)| {
                m.add_incoming(phi, value, m.incoming_block(inst, index))
            });
            return phi;
        }
        let copy = m.new_inst(m[inst].op, ty, operands);
        if m[inst].op == Op::Select {
            m.copy_metadata(copy, inst);
        } else if m[inst].flags.contains(Flags::INBOUNDS) {
            m[copy].flags = Flags::INBOUNDS;
        }
        copy
    }

    fn operand_twin(&mut self, user: Inst, index: usize, space: u32, gaps: &mut Vec<Gap>) -> Value {
        let operand = self.m.operand(user, index);
        if !self.m.is_ptr_like(self.m.ty(operand)) {
            return operand;
        }
        let ty = self.type_in(operand, space);
        if operand.is_constant() {
            return self.m.const_cast(CastOp::AddrSpaceCast, operand, ty);
        }
        match (self.twin(operand), self.spaces.assumed_space_at(user.into(), operand)) {
            (Some(twin), _) => twin,
            (None, Some(space)) if self.m[user].op == Op::Phi => {
                self.cast_after_definition(operand, space).into()
            }
            (None, Some(space)) => {
                let cast = self.cast_at(user.into(), operand, space);
                self.m[cast].loc = self.m[user].loc;
                cast.into()
            }
            (None, None) => {
                gaps.push((user, index));
                self.m.poison(ty)
            }
        }
    }

    /// AMDGPU can mask a 32-bit pointer in place of a flat one, if the high half is left alone.
    fn masked_twin(&mut self, call: Inst, space: u32, gaps: &mut Vec<Gap>) -> Option<Value> {
        let pointer = self.operand_twin(call, 0, space, gaps);
        let (rules, mut mask) = (self.spaces.rules, self.m.operand(call, 1));
        rules.target.as_amdgcn()?;
        if !rules.target.is_noop_cast(rules.flat, space) {
            let widths = [rules.flat, space].map(|space| self.m.data_layout.pointer_bits(space));
            let known = Query::default().at(call).facts(self.m).known_bits(mask);
            if widths != [64, 32] || known.not().leading_zeros() < 32 {
                return None;
            }
            let narrow = self.m.with_scalar_type(self.m.ty(mask), Type::I32);
            mask = self.m.build_at(call).cast(CastOp::Trunc, mask, narrow, "");
        }
        let types = [pointer, mask].map(|value| self.m.ty(value));
        Some(
            self.m
                .build_at(call)
                .call_intrinsic(Intrinsic::PTRMASK, &types, &[pointer, mask], "")
                .into(),
        )
    }
}
