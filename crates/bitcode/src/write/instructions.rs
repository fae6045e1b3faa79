//! The record of each kind of instruction.

use smallvec::SmallVec;
use wavepass_ir::{
    Access, Block, CallSite, Inst, Op, Ordering, SyncScope, TailKind, Type, TypeData, Value, Values,
};

use super::constants::binary_operator;
use super::{Table, Writer, alignment};
use crate::codes::choices::{
    ATOMIC_OPERATORS, CASTS, FIRST_INT_PREDICATE, ORDERINGS, encode_flags,
};
use crate::codes::{alloca, call, fold_sign, inst as codes};

/// A record while it is put together.
pub(super) struct Fields<'w, 'm> {
    writer: &'w mut Writer<'m>,
    blocks: &'w Table<Block>,
    /// The number that the instruction's result gets, from which operands are counted back.
    next: u64,
    numbers: SmallVec<[u64; 16]>,
}

impl<'w, 'm> Fields<'w, 'm> {
    pub fn new(writer: &'w mut Writer<'m>, blocks: &'w Table<Block>, next: u64) -> Self {
        Self { writer, blocks, next, numbers: SmallVec::new() }
    }

    fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.numbers.push(number.into());
        self
    }

    fn count(&mut self, count: usize) -> &mut Self {
        self.number(count as u64)
    }

    /// Flags are left out if there are none.
    fn flags(&mut self, flags: u64) -> &mut Self {
        if flags == 0 { self } else { self.number(flags) }
    }

    fn ty(&mut self, ty: Type) -> &mut Self {
        let number = self.writer.ty(ty);
        self.number(number)
    }

    fn type_of(&mut self, value: Value) -> &mut Self {
        self.ty(self.writer.module.ty(value))
    }

    fn value_number(&mut self, value: Value) -> u64 {
        self.writer.note_used(value);
        match self.writer.module.as_metadata(value) {
            Some(md) => self.writer.place(&self.writer.module.place_from_metadata(md)),
            None => self.writer.value(value),
        }
    }

    fn absolute(&mut self, value: Value) -> &mut Self {
        let number = self.value_number(value);
        self.number(number)
    }

    /// An operand whose type follows from the rest of the instruction.
    fn relative(&mut self, value: Value) -> &mut Self {
        let distance = self.next.wrapping_sub(self.value_number(value));
        self.number(distance as u32)
    }

    /// An operand, and its type if it is defined later.
    fn typed(&mut self, value: Value) -> &mut Self {
        if self.relative(value).value_number(value) < self.next {
            self
        } else {
            self.type_of(value)
        }
    }

    fn all_typed(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, |fields, &value| fields.typed(value))
    }

    fn targets(&mut self, targets: &[Value]) -> &mut Self {
        let number = |target: &Value| target.as_block().and_then(|it| self.blocks.find(&it));
        self.numbers.extend(targets.iter().map(|it| number(it).expect("a target is a block here")));
        self
    }

    fn ordering(&mut self, ordering: Ordering, scope: SyncScope) -> &mut Self {
        const SYSTEM: u64 = 1;
        let scope = scope.map_or(SYSTEM, |name| self.writer.sync_scopes.number(name));
        self.number(ORDERINGS.encode(ordering)).number(scope)
    }

    fn end(&mut self, code: u64) {
        self.writer.stream.record(code, &self.numbers);
        self.numbers.clear();
    }

    fn end_access(&mut self, access: Access, [plain, atomic]: [u64; 2]) {
        self.number(alignment(access.align)).number(access.volatile);
        if access.is_atomic() {
            self.ordering(access.ordering, access.scope).end(atomic)
        } else {
            self.end(plain)
        }
    }

    pub fn instruction(&mut self, inst: Inst) {
        use codes::*;
        let module = &*self.writer.module;
        let (op, ty) = (module[inst].op, module.ty(inst));
        let flags = encode_flags(op, module[inst].flags);
        let operands = Values::from_slice(module.operands(inst));
        match (op, &operands[..]) {
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), _) => {
                self.call(inst, site, flags)
            }
            (Op::Binary(op), &[left, right]) => {
                self.typed(left)
                    .relative(right)
                    .number(binary_operator(op))
                    .flags(flags)
                    .end(BINARY);
            }
            (Op::ICmp(predicate), &[left, right]) => {
                let predicate = FIRST_INT_PREDICATE + predicate as u64;
                self.typed(left).relative(right).number(predicate).flags(flags).end(COMPARE);
            }
            (Op::FCmp(predicate), &[left, right]) => {
                self.typed(left).relative(right).number(predicate as u64).flags(flags).end(COMPARE);
            }
            (Op::Cast(cast), &[value]) => {
                self.typed(value).ty(ty).number(CASTS.encode(cast)).flags(flags).end(CAST);
            }
            (Op::FNeg, &[value]) => self.typed(value).number(0u64).flags(flags).end(NEGATE),
            (Op::Freeze, &[value]) => self.typed(value).end(FREEZE),
            (Op::Select, &[condition, yes, no]) => {
                self.typed(yes).relative(no).typed(condition).flags(flags).end(SELECT);
            }
            (Op::Gep(source), operands) => {
                self.number(flags).ty(source).all_typed(operands).end(GEP)
            }
            (Op::ExtractElement, operands) => self.all_typed(operands).end(EXTRACT_ELEMENT),
            (Op::InsertElement, &[vector, lane, index]) => {
                self.typed(vector).relative(lane).typed(index).end(INSERT_ELEMENT);
            }
            (Op::ShuffleVector(mask), &[left, right]) => {
                let mask = self.writer.mask(mask, ty);
                self.typed(left).relative(right).typed(mask).end(SHUFFLE);
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), operands) => {
                self.all_typed(operands);
                self.numbers.extend(self.writer.module[path].iter().map(|&index| u64::from(index)));
                self.end(if operands.len() == 1 { EXTRACT_VALUE } else { INSERT_VALUE });
            }
            (Op::VaArg, &[list]) => self.type_of(list).relative(list).ty(ty).end(VA_ARG),
            (Op::Phi, values) => {
                self.ty(ty);
                for (index, &value) in values.iter().enumerate() {
                    let distance = self.next as i64 - self.value_number(value) as i64;
                    let from = self.writer.module.incoming_block(inst, index);
                    self.number(fold_sign(distance)).targets(&[from.into()]);
                }
                self.flags(flags).end(PHI);
            }
            (_, operands) if op.is_terminator() || op.is_eh_pad() => self.control(inst, operands),
            (_, operands) => self.memory(op, ty, operands),
        }
    }

    fn memory(&mut self, op: Op, result: Type, operands: &[Value]) {
        use codes::*;
        match (op, operands) {
            (Op::Load(access), &[pointer]) => {
                self.typed(pointer).ty(result).end_access(access, [LOAD, ATOMIC_LOAD]);
            }
            (Op::Store(access), &[value, pointer]) => {
                self.typed(pointer).typed(value).end_access(access, [STORE, ATOMIC_STORE]);
            }
            (Op::Alloca { ty, align, in_alloca, swift_error }, &[count]) => {
                let flags = u64::from(in_alloca) * alloca::IN_ALLOCA
                    + u64::from(swift_error) * alloca::SWIFT_ERROR;
                let bits =
                    alignment(align) & 31 | alignment(align) >> 5 << 8 | alloca::HAS_TYPE | flags;
                let space = self.writer.module.address_space(result).unwrap_or(0);
                self.ty(ty).type_of(count).absolute(count).number(bits).number(space).end(ALLOCA);
            }
            (Op::Fence { ordering, scope }, _) => self.ordering(ordering, scope).end(FENCE),
            (Op::CmpXchg { access, failure, weak }, &[pointer, expected, new]) => {
                self.typed(pointer).typed(expected).relative(new).number(access.volatile);
                self.ordering(access.ordering, access.scope).number(ORDERINGS.encode(failure));
                self.number(weak).number(alignment(access.align)).end(CMPXCHG);
            }
            (Op::AtomicRmw(op, access), operands) => {
                self.all_typed(operands)
                    .number(ATOMIC_OPERATORS.encode(op))
                    .number(access.volatile);
                self.ordering(access.ordering, access.scope);
                self.number(alignment(access.align)).end(ATOMIC_RMW);
            }
            _ => unreachable!("every other instruction has its own rule"),
        }
    }

    fn control(&mut self, inst: Inst, operands: &[Value]) {
        use codes::*;
        match (self.writer.module[inst].op, operands) {
            (Op::Ret, _) => self.all_typed(operands).end(RET),
            (Op::Resume, _) => self.all_typed(operands).end(RESUME),
            (Op::Br, &[condition, no, yes]) => self.targets(&[yes, no]).relative(condition).end(BR),
            (Op::Br, _) => self.targets(operands).end(BR),
            (Op::Switch, &[value, default, ref targets @ ..]) => {
                self.type_of(value).relative(value).targets(&[default]);
                for (index, &target) in targets.iter().enumerate() {
                    self.absolute(self.writer.module.case_values(inst)[index]).targets(&[target]);
                }
                self.end(SWITCH);
            }
            (Op::IndirectBr, &[address, ref targets @ ..]) => {
                self.type_of(address).relative(address).targets(targets).end(INDIRECT_BR);
            }
            (Op::CleanupRet, [pad, targets @ ..]) => {
                self.relative(*pad).targets(targets).end(CLEANUP_RET)
            }
            (Op::CatchRet, [pad, targets @ ..]) => {
                self.relative(*pad).targets(targets).end(CATCH_RET)
            }
            (Op::CatchSwitch { has_unwind }, [parent, targets @ ..]) => {
                let (unwind, handlers) = targets.split_at(has_unwind.into());
                self.relative(*parent).count(handlers.len()).targets(handlers).targets(unwind);
                self.end(CATCH_SWITCH);
            }
            (op @ (Op::CatchPad | Op::CleanupPad), [args @ .., parent]) => {
                self.relative(*parent).count(args.len()).all_typed(args);
                self.end(if op == Op::CatchPad { CATCH_PAD } else { CLEANUP_PAD });
            }
            (Op::LandingPad { cleanup }, clauses) => {
                self.type_of(inst.into()).number(cleanup).count(clauses.len());
                for &clause in clauses {
                    let module = &self.writer.module;
                    let is_filter = matches!(module[module.ty(clause)], TypeData::Array { .. });
                    self.number(is_filter).typed(clause);
                }
                self.end(LANDING_PAD);
            }
            _ => self.end(UNREACHABLE),
        }
    }

    fn bundles(&mut self, call: Inst) {
        let bundles = self.writer.module.bundles(call).map(|(tag, inputs)| (tag, inputs.to_vec()));
        for (tag, inputs) in bundles.collect::<Vec<_>>() {
            let tag = self.writer.bundle_tags.number(tag);
            self.number(tag);
            for input in inputs {
                match input.as_metadata_arg() {
                    Some(_) => self.number(codes::METADATA_INPUT).relative(input),
                    None => self.typed(input),
                };
            }
            self.end(codes::BUNDLE);
        }
    }

    fn call(&mut self, call: Inst, site: CallSite, flags: u64) {
        self.bundles(call);
        let attrs = self.writer.attribute_list(site.attrs);
        let module = &*self.writer.module;
        let (op, callee, conv) = (module[call].op, module.callee(call), u64::from(site.conv.0));
        let (args, fixed) =
            (module.call_args(call).to_vec(), module.signature(site.ty).params.len());
        let targets: Values = module.targets(call).map(Value::from).collect();
        self.number(attrs);
        let code = match op {
            Op::Invoke(_) => {
                self.number(conv | call::INVOKE_HAS_TYPE).targets(&targets);
                codes::INVOKE
            }
            Op::CallBr(_) => {
                self.number(conv << 1 | call::HAS_TYPE).targets(&targets[..1]);
                self.count(targets.len() - 1).targets(&targets[1..]);
                codes::CALL_BR
            }
            _ => {
                let tail = site.tail.map_or(0, |tail| match tail {
                    TailKind::Tail => call::TAIL,
                    TailKind::MustTail => call::TAIL | call::MUST_TAIL,
                    TailKind::NoTail => call::NO_TAIL,
                });
                let has_fast_math = if flags == 0 { 0 } else { call::HAS_FAST_MATH };
                self.number(conv << 1 | call::HAS_TYPE | tail | has_fast_math).flags(flags);
                codes::CALL
            }
        };
        self.ty(site.ty).typed(callee);
        let (declared, variadic) = args.split_at(fixed);
        declared.iter().fold(&mut *self, |fields, &arg| fields.relative(arg));
        self.all_typed(variadic).end(code);
    }
}
