//! `call`, `invoke` and `callbr`.

use smallvec::SmallVec;
use wavepass_ir::{
    AttrKind, Bundle, CallSite, CallingConv, Constant, ConstraintKind, InlineAsm, Op, TailKind,
    Type, Value, Values,
};

use super::instructions::Made;
use super::record::{Record, item};
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::choices::decode_flags;
use crate::codes::{call, inst as codes};

/// The intrinsics whose pointer, at this place, has needed an `elementtype` since it lost its type.
const NEED_ELEMENT_TYPES: [(&str, usize); 10] = [
    ("llvm.preserve.array.access.index.", 0),
    ("llvm.preserve.struct.access.index.", 0),
    ("llvm.aarch64.ldaxr.", 0),
    ("llvm.aarch64.ldxr.", 0),
    ("llvm.aarch64.stlxr.", 1),
    ("llvm.aarch64.stxr.", 1),
    ("llvm.arm.ldaex.", 0),
    ("llvm.arm.ldrex.", 0),
    ("llvm.arm.stlex.", 1),
    ("llvm.arm.strex.", 1),
];

struct Call {
    site: CallSite,
    callee: Value,
    args: Values,
    arg_types: SmallVec<[TypeId; 8]>,
}

impl Reader<'_> {
    pub(super) fn bundle(&mut self, mut record: Record) -> Result<()> {
        let tag =
            *item(&self.bundle_tags, record.number()?).ok_or("a bundle has an unknown tag")?;
        // This one once stood for a call that it now has to name.
        if record.is_empty() && &self.module[tag] == b"clang.arc.attachedcall" {
            return Ok(());
        }
        let mut len = 0;
        while let [first, rest @ ..] = record.0 {
            let input = if *first == codes::METADATA_INPUT {
                record = Record(rest);
                self.operand_of_type(&mut record, Type::METADATA)?
            } else {
                self.operand(&mut record)?
            };
            self.body.bundle_inputs.push(input);
            len += 1;
        }
        self.body.bundles.push(Bundle { tag, len });
        Ok(())
    }

    pub(super) fn call(&mut self, code: u64, mut record: Record) -> Made {
        let [attrs, bits] = record.numbers()?;
        let has_fast_math = code == codes::CALL && bits & call::HAS_FAST_MATH != 0;
        let fast_math = if has_fast_math { record.number()? } else { 0 };
        let mut targets = Values::new();
        if code != codes::CALL {
            targets.push(self.block(record.number()?)?.into());
            let others = if code == codes::INVOKE { record.take(1)? } else { record.counted()? };
            for &other in others.0 {
                targets.push(self.block(other)?.into());
            }
        }
        let (conv, has_type) = match code {
            codes::INVOKE => (bits, bits & call::INVOKE_HAS_TYPE != 0),
            _ => (bits >> 1, bits & call::HAS_TYPE != 0),
        };
        let written = if has_type { Some(self.any_type(record.number()?)?) } else { None };
        let (callee, callee_id) = self.typed_operand(&mut record)?;
        require(self.module.is_ptr(self.module.ty(callee)), "a callee is not a pointer")?;
        let (ty, id) = written.map_or_else(|| self.types.pointee(callee_id), Ok)?;

        let mut call = self.arguments(record, callee, ty, id)?;
        call.site.conv = CallingConv(conv as u16 & CallingConv::MAX);
        call.site.attrs =
            self.with_pointee_types(self.attributes.list(attrs), call.arg_types.iter().copied())?;
        if code == codes::CALL_BR {
            self.drop_label_arguments(&mut call, &targets[1..])?;
        }
        self.add_element_types(&mut call)?;

        let Call { mut site, callee, args: mut operands, .. } = call;
        if !self.body.bundles.is_empty() {
            site.bundles = self.module.bundle_list(&std::mem::take(&mut self.body.bundles));
            operands.append(&mut self.body.bundle_inputs);
        }
        operands.append(&mut targets);
        operands.push(callee);
        let op = match code {
            codes::CALL => Op::Call(CallSite { tail: tail_kind(bits), ..site }),
            codes::INVOKE => Op::Invoke(site),
            _ => Op::CallBr(site),
        };
        let result = self.module.signature(ty).result;
        let inst = self.module.new_inst(op, result, &operands);
        if has_fast_math {
            require(self.module.takes_fast_math(result), "only floats take fast-math flags")?;
            self.module[inst].flags = decode_flags(op, fast_math);
        }
        Ok((inst, self.types.part(id, 0)))
    }

    fn arguments(
        &mut self,
        mut record: Record,
        callee: Value,
        ty: Type,
        id: TypeId,
    ) -> Result<Call> {
        let signature = self.module.as_function_type(ty).ok_or("a call has no function type")?;
        let (count, is_variadic) = (signature.params.len(), signature.variadic);
        let (mut args, mut arg_types) = (Values::new(), SmallVec::new());
        for index in 0..count {
            args.push(self.operand_of_type(&mut record, self.module.signature(ty).params[index])?);
            arg_types.push(self.types.part(id, index + 1));
        }
        while !record.is_empty() {
            require(is_variadic, "a call has too many arguments")?;
            let (arg, id) = self.typed_operand(&mut record)?;
            args.push(arg);
            arg_types.push(id);
        }
        Ok(Call { site: CallSite::new(ty), callee, args, arg_types })
    }

    fn add_element_types(&mut self, call: &mut Call) -> Result<()> {
        let mut places: SmallVec<[usize; 4]> = SmallVec::new();
        if let Some(asm) = call.callee.as_asm() {
            let asm = self.module[asm].clone();
            require(asm.ty == call.site.ty, "inline assembly is called with another type")?;
            self.spend(self.module[asm.constraints].len() / 4)?;
            let constraints = self.module.constraints(&asm).unwrap_or_default();
            let taken = constraints.iter().filter(|it| it.has_argument()).enumerate();
            places.extend(taken.filter(|(_, it)| it.indirect).map(|(index, _)| index));
        } else if self.types.has_typed_pointers() {
            let name = self.module.name(call.callee);
            let needy = NEED_ELEMENT_TYPES.iter().filter(|(it, _)| name.starts_with(it.as_bytes()));
            places.extend(needy.map(|&(_, place)| place));
        }
        for place in places {
            let pointer = *call.arg_types.get(place).ok_or("a call has too few arguments")?;
            call.site.attrs =
                self.with_pointee_type(call.site.attrs, place, AttrKind::ElementType, pointer)?;
        }
        Ok(())
    }

    /// A `callbr` once took the address of each indirect target as an argument too.
    fn drop_label_arguments(&mut self, call: &mut Call, targets: &[Value]) -> Result<()> {
        let Some(asm) = call.callee.as_asm().map(|asm| self.module[asm].clone()) else {
            return Ok(());
        };
        self.spend(self.module[asm.constraints].len() / 4)?;
        let module = &self.module;
        let constraints = module.constraints(&asm).unwrap_or_default();
        if targets.is_empty() || constraints.iter().any(|it| it.kind == ConstraintKind::Label) {
            return Ok(());
        }
        let addresses = |(&arg, &target): (&Value, &Value)| {
            module.constant(arg) == Some(&Constant::BlockAddress)
                && module.operand(arg, 0) == target
        };
        let kept = call.args.len().checked_sub(targets.len());
        let kept = kept.filter(|&kept| call.args[kept..].iter().zip(targets).all(addresses));
        let kept = kept.ok_or("the arguments of a `callbr` do not match its targets")?;

        let mut taken = 0;
        let entries = module[asm.constraints].split(|&byte| byte == b',').zip(&constraints);
        let entries = entries.map(|(text, constraint)| {
            taken += usize::from(constraint.has_argument());
            let mark: &[u8] = if constraint.has_argument() && taken > kept { b"!" } else { b"" };
            [mark, text].concat()
        });
        let constraints = module.symbol(entries.collect::<Vec<_>>().join(&b','));
        call.args.truncate(kept);
        let params: Vec<Type> = call.args.iter().map(|&arg| module.ty(arg)).collect();
        call.site.ty = module.function_type(module.signature(call.site.ty).result, &params, false);
        let asm = InlineAsm { ty: call.site.ty, constraints, ..asm };
        module.check_constraints(&asm)?;
        call.callee = self.module.inline_asm(asm);
        Ok(())
    }
}

fn tail_kind(bits: u64) -> Option<TailKind> {
    let kinds = [
        (call::NO_TAIL, TailKind::NoTail),
        (call::MUST_TAIL, TailKind::MustTail),
        (call::TAIL, TailKind::Tail),
    ];
    kinds.into_iter().find(|&(bit, _)| bits & bit != 0).map(|(_, kind)| kind)
}
