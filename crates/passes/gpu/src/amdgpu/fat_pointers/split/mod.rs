//! Redoes each operation on a pair with its resource and its offset, and drops the pair.

mod accesses;
mod choices;
mod operations;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::expression::{Fragment, fragment};
use wavepass_ir::{Builder, CastOp, Function, Inst, Module, Op, Position, RecordKind, Value};
use wavepass_pipeline::{Host, Message};
use wavepass_transform::expressions::{can_split, with_fragment};
use wavepass_transform::replace_record_value;

use super::types::as_pair;
use super::{Lowered, build_at};

/// A resource and an offset.
type Parts = [Value; 2];

const SUFFIXES: [&str; 2] = [".rsrc", ".off"];

struct Splitter<'a> {
    m: &'a mut Module,
    host: &'a mut dyn Host,
    function: Function,
    parts: FxHashMap<Value, Parts>,
    /// What took the place of a value since it was noted as a part.
    successors: FxHashMap<Value, Value>,
    /// The instructions whose work is now done by others.
    redone: FxHashSet<Inst>,
    /// The phis and selects of pairs.
    choices: Vec<Inst>,
}

pub fn run(m: &mut Module, function: Function, host: &mut dyn Host) -> Lowered {
    let insts: Vec<Inst> = m.function_insts(function).collect();
    let (parts, successors, redone) = Default::default();
    let mut splitter =
        Splitter { m, host, function, parts, successors, redone, choices: Vec::new() };
    for &inst in &insts {
        if !splitter.redone.contains(&inst) {
            splitter.split_operands(inst)?;
            splitter.redo(inst)?;
        }
    }
    splitter.settle_choices();
    let redone: Vec<Inst> = insts.into_iter().filter(|it| splitter.redone.contains(it)).collect();
    redone.into_iter().for_each(|inst| splitter.retire(inst));
    Ok(())
}

impl Splitter<'_> {
    fn is_pair(&self, value: impl Into<Value>) -> bool {
        as_pair(self.m, self.m.ty(value)).is_some()
    }

    /// The operands whose parts it takes to redo `inst`.
    fn inputs(&self, inst: Inst) -> Vec<Value> {
        let is_needed = match self.m[inst].op {
            Op::Call(_) => self.m.called_intrinsic(inst).is_some_and(operations::is_known),
            Op::Phi | Op::Ret | Op::ExtractValue(_) | Op::InsertValue(_) => false,
            op => !op.is_terminator(),
        };
        self.m.operands(inst).iter().copied().filter(|&it| is_needed && self.is_pair(it)).collect()
    }

    /// Redoes the operands that come later in the function.
    fn split_operands(&mut self, user: Inst) -> Lowered {
        let (mut path, mut entered) =
            (vec![(user, self.inputs(user).into_iter())], FxHashSet::default());
        while let Some((inst, inputs)) = path.last_mut() {
            let Some(input) = inputs.next() else {
                let inst = *inst;
                path.pop();
                if !path.is_empty() {
                    self.redo(inst)?;
                    self.parts_of(inst.into());
                }
                continue;
            };
            match input.as_inst().filter(|_| !self.parts.contains_key(&input)) {
                Some(inst) if entered.insert(inst) => {
                    path.push((inst, self.inputs(inst).into_iter()))
                }
                // In unreachable code a pointer may be made from itself.
                Some(_) => {
                    let poison = self.m.poison(self.m.ty(input));
                    let parts = self.parts_of(poison);
                    self.parts.insert(input, parts);
                }
                None => drop(self.parts_of(input)),
            }
        }
        Ok(())
    }

    fn redo(&mut self, inst: Inst) -> Lowered {
        let (m, op) = (&*self.m, self.m[inst].op);
        let takes_pair = m.operands(inst).iter().any(|&it| self.is_pair(it));
        let parts = match op {
            _ if !takes_pair && !self.is_pair(inst) => return Ok(()),
            _ if op.access().is_some() => return self.access(inst),
            Op::Cast(cast @ (CastOp::PtrToInt | CastOp::PtrToAddr)) => {
                self.cast_to_integer(inst, cast);
                return Ok(());
            }
            Op::ICmp(predicate) => {
                self.compare(inst, predicate);
                return Ok(());
            }
            Op::Call(_) => return self.call(inst),
            Op::Cast(CastOp::IntToPtr) => self.cast_from_integer(inst),
            Op::Cast(_) => self.cast_from_resource(inst)?,
            Op::Gep(_) => self.step(inst),
            Op::Freeze | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_) => {
                self.twice(inst)
            }
            Op::Select | Op::Phi => {
                self.choices.push(inst);
                if op == Op::Phi { self.extract(inst.into()) } else { self.twice(inst) }
            }
            _ => return Ok(()),
        };
        self.note(inst, parts);
        Ok(())
    }

    fn note(&mut self, inst: Inst, parts: Parts) {
        self.parts.insert(inst.into(), parts);
        self.redone.insert(inst);
    }

    fn parts_of(&mut self, pair: Value) -> Parts {
        let parts = self.parts.get(&pair).copied().unwrap_or_else(|| self.extract(pair));
        let parts = parts.map(|part| self.latest(part));
        self.parts.insert(pair, parts);
        parts
    }

    fn latest(&self, value: Value) -> Value {
        let line = std::iter::successors(Some(value), |it| self.successors.get(it).copied());
        line.take(self.successors.len() + 1).last().unwrap_or(value)
    }

    fn replace(&mut self, old: Inst, new: Value) {
        if new != old {
            self.m.replace_all_uses(old, new);
            self.successors.insert(old.into(), new);
        }
    }

    /// Puts `new` for an instruction that gives no pair.
    fn finish(&mut self, old: Inst, new: Value) {
        self.inherit(new, old);
        self.m.take_name(new, old);
        self.redone.insert(old);
        self.replace(old, new);
    }

    fn inherit(&mut self, new: Value, old: Inst) {
        if let Some(new) = new.as_inst() {
            self.m.copy_metadata(new, old);
        }
    }

    fn extract(&mut self, pair: Value) -> Parts {
        let b = &mut self.build_after(pair);
        [0, 1].map(|part| {
            let name = b.suffixed(pair, SUFFIXES[part]);
            b.extract_value(pair, &[part as u32], name)
        })
    }

    fn build_after(&mut self, value: Value) -> Builder<'_> {
        let m = &mut *self.m;
        let position = match value.as_inst() {
            Some(phi) if m[phi].op == Op::Phi => m.first_insertion_point(m.block_of(phi)),
            Some(invoke) if m[invoke].op.is_terminator() => {
                m.first_insertion_point(m.successor(invoke, 0))
            }
            Some(inst) => m.after(inst),
            None => {
                let entry = m.entry_block(self.function);
                m.insts(entry)
                    .find(|&it| !m.is_static_alloca(it))
                    .map_or(Position::End(entry), Position::Before)
            }
        };
        let (loc, origin) = (value.as_inst().and_then(|it| m[it].loc), m.origin(value));
        let mut b = build_at(m, position);
        (b.loc, b.origin) = (loc, origin);
        b
    }

    fn refusal(&self, inst: Inst, reason: &str) -> Message {
        Message::llvm_aborts(reason).at(self.m.origin(inst))
    }

    /// Erases `inst`. Users that were not redone, such as calls, get its parts as a struct.
    fn retire(&mut self, inst: Inst) {
        if self.is_pair(inst) {
            let parts = self.parts_of(inst.into());
            self.describe_parts(inst, parts);
            let (mut pair, redone) = (self.m.poison(self.m.ty(inst)), &self.redone);
            self.m.replace_uses_if(inst, pair, |m, slot| {
                m.user(slot).as_inst().is_some_and(|it| redone.contains(&it))
            });
            if !self.m.is_unused(inst) {
                let b = &mut self.build_after(inst.into());
                pair = (0..)
                    .zip(parts)
                    .fold(pair, |pair, (at, part)| b.insert_value(pair, part, &[at], ""));
                self.finish(inst, pair);
            }
        }
        self.m.erase_inst(inst);
    }

    /// Makes two fragments of each variable that `pair` holds.
    fn describe_parts(&mut self, pair: Inst, [resource, offset]: Parts) {
        let m = &mut *self.m;
        let [resource_bits, offset_bits] = [resource, offset].map(|it| m.size_in_bits(m.ty(it)));
        for record in m.records_using(pair) {
            if !matches!(m[record].kind, RecordKind::Value | RecordKind::Assign) {
                continue;
            }
            let elements = m.expression_elements(m[record].expression).to_vec();
            if !can_split(&elements) {
                let poison = m.poison(m.ty(pair));
                replace_record_value(m, record, pair.into(), poison);
                continue;
            }
            let (second, start) =
                (m.new_record(m[record].clone()), fragment(&elements).map_or(0, |it| it.offset));
            m.insert_record_before(second, record);
            let halves = [
                (second, offset, start + resource_bits, offset_bits),
                (record, resource, start, resource_bits),
            ];
            for (record, part, offset, size) in halves {
                let expression = m.expression(&with_fragment(&elements, Fragment { offset, size }));
                m.edit_record(record, |data| data.expression = expression);
                replace_record_value(m, record, pair.into(), part);
            }
        }
    }
}
