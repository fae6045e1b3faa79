//! Instructions.

use wavepass_ir::{
    Access, Bundles, CallSite, Function, Inst, Intrinsic, Op, Ordering, SyncScope, TailKind, Type,
    TypeData, Value,
};

use super::Printer;
use super::output::{Quoted, When, put};

/// Starts the further lines of an `invoke`, a `callbr` or a `landingpad`.
const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    pub(super) fn instruction(&mut self, inst: Inst) {
        let (module, data) = (self.module, &self.module[inst]);
        put!(self, "  ");
        if module.ty(inst) != Type::VOID {
            self.value(inst.into());
            put!(self, " = ");
        }
        if let Op::Call(CallSite { tail: Some(tail), .. }) = data.op {
            put!(self, tail.keyword(), ' ');
        }
        put!(self, data.op.keyword());
        self.flags(data.flags);
        self.operands(inst, data.op);
        if data.loc.is_some() {
            put!(self, ", !dbg ");
            self.metadata(data.loc);
        }
        self.attachments(inst.into(), ", ");
        self.relocation_comment(inst);
    }

    /// Everything between the flags and the attachments.
    fn operands(&mut self, inst: Inst, op: Op) {
        let (module, operands) = (self.module, self.module.operands(inst));
        match op {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => self.call(inst, site),
            Op::Binary(_) => self.operand_pair(operands),
            Op::ICmp(predicate) => {
                put!(self, ' ', predicate.keyword());
                self.operand_pair(operands);
            }
            Op::FCmp(predicate) => {
                put!(self, ' ', predicate.keyword());
                self.operand_pair(operands);
            }
            Op::Load(access)
            | Op::Store(access)
            | Op::CmpXchg { access, .. }
            | Op::AtomicRmw(_, access) => self.memory_access(inst, op, access),
            Op::Fence { ordering, scope } => self.ordering(scope, ordering),
            Op::Alloca { ty, align, in_alloca, swift_error } => {
                put!(self, When(in_alloca, " inalloca"), When(swift_error, " swifterror"), ' ');
                self.ty(ty);
                if module.as_u64(operands[0]) != Some(1) || module.ty(operands[0]) != Type::I32 {
                    put!(self, ", ");
                    self.typed(operands[0]);
                }
                put!(self, ", align ", align.bytes());
                if let Some(space @ 1..) = module.address_space(module.ty(inst)) {
                    put!(self, ", addrspace(", space, ')');
                }
            }
            Op::Phi => self.phi(inst),
            Op::Ret if operands.is_empty() => put!(self, " void"),
            Op::Unreachable => {}
            Op::Br if operands.len() == 3 => {
                put!(self, ' ');
                self.typed_list(&[operands[0], operands[2], operands[1]]);
            }
            Op::Switch => self.switch(inst),
            Op::IndirectBr => {
                put!(self, ' ');
                self.typed(operands[0]);
                self.enclosed(", [", &operands[1..], ']');
            }
            Op::LandingPad { cleanup } => self.landing_pad(inst, cleanup),
            Op::CatchSwitch { .. }
            | Op::CatchPad
            | Op::CleanupPad
            | Op::CatchRet
            | Op::CleanupRet => {
                self.funclet_operands(op, operands);
            }
            _ => {
                put!(self, ' ');
                self.plain_operands(inst.into(), op);
            }
        }
    }

    /// Two operands, with their type once.
    fn operand_pair(&mut self, operands: &[Value]) {
        put!(self, ' ');
        self.typed(operands[0]);
        put!(self, ", ");
        self.value(operands[1]);
    }

    fn memory_access(&mut self, inst: Inst, op: Op, access: Access) {
        let is_plain = matches!(op, Op::Load(_) | Op::Store(_));
        put!(self, When(is_plain && access.is_atomic(), " atomic"));
        put!(self, When(matches!(op, Op::CmpXchg { weak: true, .. }), " weak"));
        put!(self, When(access.volatile, " volatile"), ' ');
        match op {
            Op::AtomicRmw(operation, _) => put!(self, operation.keyword(), ' '),
            Op::Load(_) => {
                self.ty(self.module.ty(inst));
                put!(self, ", ");
            }
            _ => {}
        }
        self.typed_list(self.module.operands(inst));
        if access.is_atomic() {
            self.ordering(access.scope, access.ordering);
        }
        if let Op::CmpXchg { failure, .. } = op {
            put!(self, ' ', failure.keyword());
        }
        put!(self, ", align ", access.align.bytes());
    }

    fn ordering(&mut self, scope: SyncScope, ordering: Ordering) {
        if let Some(scope) = scope {
            put!(self, " syncscope(", Quoted(&self.module[scope]), ')');
        }
        put!(self, ' ', ordering.keyword());
    }

    fn phi(&mut self, phi: Inst) {
        put!(self, ' ');
        self.ty(self.module.ty(phi));
        put!(self, ' ');
        self.commas(self.module.incoming(phi), |printer, (value, from)| {
            put!(printer, "[ ");
            printer.commas([value, from.into()], Self::value);
            put!(printer, " ]");
        });
    }

    fn switch(&mut self, switch: Inst) {
        put!(self, ' ');
        self.typed_list(&self.module.operands(switch)[..2]);
        put!(self, " [");
        for (value, target) in self.module.cases(switch) {
            put!(self, "\n    ");
            self.typed_list(&[value, target.into()]);
        }
        put!(self, "\n  ]");
    }

    fn call(&mut self, call: Inst, site: CallSite) {
        let module = self.module;
        let (signature, attrs, callee) =
            (module.signature(site.ty), &module[site.attrs], module.callee(call));
        self.calling_conv(site.conv);
        self.attrs(attrs.result());
        if !matches!(module[call].op, Op::CallBr(_)) {
            self.code_address_space(module.ty(callee));
        }
        put!(self, ' ');
        self.ty(if signature.variadic { site.ty } else { signature.result });
        put!(self, ' ');
        self.value(callee);

        put!(self, '(');
        let (arguments, intrinsic) = (module.call_args(call), module.called_intrinsic(call));
        self.commas(arguments.iter().enumerate(), |printer, (index, &argument)| {
            if let Some(label) = intrinsic.and_then(|intrinsic| intrinsic.argument_label(index))
                && let Some(value) = module.as_u64(argument)
            {
                put!(printer, "/* ", label.name, '=', label.value_name(value), " */ ");
            }
            printer.ty(module.ty(argument));
            printer.attrs(attrs.param(index));
            put!(printer, ' ');
            printer.value(argument);
        });
        let caller_is_variadic = |caller: Function| module.signature(module[caller].ty).variadic;
        if site.tail == Some(TailKind::MustTail)
            && module.function_of(call).is_some_and(caller_is_variadic)
        {
            put!(self, When(!arguments.is_empty(), ", "), "...");
        }
        put!(self, ')');
        self.attr_group_reference(attrs.function());
        if site.bundles != Bundles::NONE {
            self.bundles(call);
        }
        if module[call].op.is_terminator() {
            self.call_targets(call);
        }
    }

    fn bundles(&mut self, call: Inst) {
        let module = self.module;
        put!(self, " [ ");
        self.commas(module.bundles(call), |printer, (tag, inputs)| {
            put!(printer, Quoted(&module[tag]));
            printer.enclosed("(", inputs, ')');
        });
        put!(self, " ]");
    }

    fn call_targets(&mut self, call: Inst) {
        let targets: Vec<Value> = self.module.targets(call).map(Value::from).collect();
        put!(self, CONTINUATION, "to ");
        self.typed(targets[0]);
        if let Op::Invoke(_) = self.module[call].op {
            put!(self, " unwind ");
            self.typed(targets[1]);
        } else {
            self.enclosed(" [", &targets[1..], ']');
        }
    }

    fn landing_pad(&mut self, pad: Inst, cleanup: bool) {
        let module = self.module;
        put!(self, ' ');
        self.ty(module.ty(pad));
        if cleanup {
            put!(self, CONTINUATION, "cleanup");
        }
        for &clause in module.operands(pad) {
            let is_filter = matches!(module[module.ty(clause)], TypeData::Array { .. });
            put!(self, CONTINUATION, if is_filter { "filter " } else { "catch " });
            self.typed(clause);
        }
    }

    fn funclet_operands(&mut self, op: Op, operands: &[Value]) {
        let (pad, rest) = match op {
            Op::CatchPad | Op::CleanupPad => operands.split_last(),
            _ => operands.split_first(),
        }
        .expect("each of these names a pad");
        put!(self, if matches!(op, Op::CatchRet | Op::CleanupRet) { " from " } else { " within " });
        self.value(*pad);
        let unwind = match op {
            Op::CatchRet => {
                put!(self, " to ");
                return self.typed_list(rest);
            }
            Op::CleanupRet => rest,
            Op::CatchSwitch { has_unwind } => {
                let (unwind, handlers) = rest.split_at(has_unwind.into());
                self.enclosed(" [", handlers, ']');
                unwind
            }
            _ => return self.enclosed(" [", rest, ']'),
        };
        put!(self, " unwind ", When(unwind.is_empty(), "to caller"));
        self.typed_list(unwind);
    }

    /// After a `gc.relocate`, LLVM names the base and the derived pointer.
    fn relocation_comment(&mut self, inst: Inst) {
        let module = self.module;
        if module.called_intrinsic(inst) != Some(Intrinsic::EXPERIMENTAL_GC_RELOCATE) {
            return;
        }
        let &[token, base, derived] = module.call_args(inst) else { return };
        let statepoint = token.as_inst().and_then(|inst| match module[inst].op {
            Op::LandingPad { .. } => {
                module.unique_predecessor(module.block_of(inst)).map(|from| module.terminator(from))
            }
            op => op.call_site().map(|_| inst),
        });
        let live = statepoint
            .map(|call| module.find_bundle(call, "gc-live").unwrap_or(module.call_args(call)));
        put!(self, " ; (");
        self.commas([base, derived], |printer, index| {
            match live.and_then(|live| live.get(usize::try_from(module.as_u64(index)?).ok()?)) {
                Some(&pointer) => printer.value(pointer),
                None => put!(printer, "undef"),
            }
        });
        put!(self, ')');
    }
}
