//! `kernel-info`: remarks on what in a function may make a GPU kernel slow.
//!
//! Messages are built in the same pieces as LLVM's, since its YAML output shows each piece.

use wavepass_ir::{
    Field, Function, Inst, Intrinsic, Linkage, Md, Module, Op, Origin, RecordKind, Type, Value,
    dwarf,
};
use wavepass_pipeline::{
    Context, Message, PassEntry, PassResult, Preserved, Remark, RemarkKind, SourceLocation,
    ValuePrinter,
};
use wavepass_target::Subtarget;

const NAME: &str = "kernel-info";

pub const PASS: PassEntry = PassEntry::function(NAME, "KernelInfoPrinter", run)
    .describe("Reports allocas, calls, flat memory accesses and launch bounds, as remarks")
    .required();

fn run(cx: &mut Context, function: Function) -> PassResult {
    if !cx.host.selects_remarks(RemarkKind::Passed, NAME) {
        return Ok(Preserved::all());
    }
    let module = &*cx.module;
    let subtarget = Subtarget::of(module, function);
    let bounds = subtarget.launch_bounds(module, function);
    let bounds = bounds.map_err(|bad| Message::new(bad.to_string()).at(module.origin(function)))?;

    let mut survey = Survey {
        module,
        function,
        flat_space: subtarget.flat_address_space(module[function].conv),
        printer: cx.host.printer(module, function),
        totals: Totals::default(),
    };
    for inst in module.function_insts(function) {
        for remark in survey.inspect(inst).into_iter().flatten() {
            cx.host.remark(remark, module);
        }
    }
    let external = module.global(function).linkage == Linkage::External;
    let first = ("ExternalNotKernel", (external && !module[function].conv.is_kernel()).into());
    for (name, value) in [first].into_iter().chain(bounds).chain(survey.totals.named()) {
        cx.host.remark(survey.figure(name, value), module);
    }
    Ok(Preserved::all())
}

#[derive(Default)]
struct Totals {
    allocas: i64,
    static_alloca_bytes: i64,
    dynamic_allocas: i64,
    direct_calls: i64,
    indirect_calls: i64,
    calls_to_definitions: i64,
    assembly_calls: i64,
    invokes: i64,
    flat_accesses: i64,
}

impl Totals {
    fn named(&self) -> [(&'static str, i64); 9] {
        [
            ("Allocas", self.allocas),
            ("AllocasStaticSizeSum", self.static_alloca_bytes),
            ("AllocasDyn", self.dynamic_allocas),
            ("DirectCalls", self.direct_calls),
            ("IndirectCalls", self.indirect_calls),
            ("DirectCallsToDefinedFunctions", self.calls_to_definitions),
            ("InlineAssemblyCalls", self.assembly_calls),
            ("Invokes", self.invokes),
            ("FlatAddrspaceAccesses", self.flat_accesses),
        ]
    }
}

struct Survey<'m> {
    module: &'m Module,
    function: Function,
    flat_space: Option<u32>,
    printer: Box<dyn ValuePrinter + 'm>,
    totals: Totals,
}

impl Survey<'_> {
    fn inspect(&mut self, inst: Inst) -> [Option<Remark>; 2] {
        let own = match self.module[inst].op {
            Op::Alloca { ty, .. } => Some(self.alloca(inst, ty)),
            _ if self.module.called_intrinsic(inst) == Some(Intrinsic::PSEUDOPROBE) => None,
            op => op.call_site().map(|_| self.call(inst)),
        };
        [own, self.accesses_flat_memory(inst).then(|| self.flat_access(inst))]
    }

    fn alloca(&mut self, inst: Inst, ty: Type) -> Remark {
        let module = self.module;
        let count = module.as_u64(module.operand(inst, 0));
        let size = count.and_then(|count| count.checked_mul(module.alloc_size(ty)));
        let bytes = size.unwrap_or(0) as i64;
        self.totals.allocas += 1;
        self.totals.dynamic_allocas += i64::from(size.is_none());
        self.totals.static_alloca_bytes = self.totals.static_alloca_bytes.wrapping_add(bytes);

        let records = module.records_using(inst).into_iter().map(|record| &module[record]);
        let declare = records.into_iter().find(|record| record.kind == RecordKind::Declare);
        let variable = declare.map(|record| record.variable);
        let location = declare.and_then(|record| SourceLocation::of(module, record.loc));
        let mut remark = self.start("Alloca", module.origin(inst), location).text(", ");
        remark = self.mark_artificial(remark, variable);
        remark = remark.text("alloca ('").text(self.printer.operand(inst.into())).text("') ");
        remark = match self.source_name(variable) {
            Some(name) => remark.text("for '").text(name).text("' ").text("with "),
            None => remark.text("without debug info ").text("with "),
        };
        match bytes {
            0 => remark.text("dynamic size"),
            _ => remark.text("static size of ").text(bytes).text(" bytes"),
        }
    }

    fn call(&mut self, inst: Inst) -> Remark {
        let (module, totals) = (self.module, &mut self.totals);
        let callee = module.callee(inst);
        let (reach, reach_name) = if callee.is_local() {
            totals.indirect_calls += 1;
            ("indirect", "Indirect")
        } else {
            totals.direct_calls += 1;
            ("direct", "Direct")
        };
        let (kind, kind_name) = if matches!(module[inst].op, Op::Invoke(_)) {
            totals.invokes += 1;
            ("invoke", "Invoke")
        } else {
            ("call", "Call")
        };
        let is_defined = module.called_function(inst).is_some_and(|callee| module.has_body(callee));
        let (target, target_name) = if is_defined {
            totals.calls_to_definitions += 1;
            (" to defined function", "ToDefinedFunction")
        } else if callee.as_asm().is_some() {
            totals.assembly_calls += 1;
            (" to inline assembly", "ToInlineAssembly")
        } else {
            ("", "")
        };
        let remark = self.start_at(&format!("{reach_name}{kind_name}{target_name}"), inst);
        let remark = remark.text(", ").text(format!("{reach} {kind}{target}")).text(", callee is ");
        self.mention(remark, callee, &[])
    }

    fn accesses_flat_memory(&self, inst: Inst) -> bool {
        use Intrinsic as I;
        let module = self.module;
        let is_flat = |pointer: Value| module.address_space(module.ty(pointer)) == self.flat_space;
        let pointer_args = match module.called_intrinsic(inst) {
            _ if self.flat_space.is_none() => return false,
            Some(I::MEMSET | I::MEMSET_INLINE | I::MEMSET_ELEMENT_UNORDERED_ATOMIC) => 1,
            Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMCPY_ELEMENT_UNORDERED_ATOMIC) => 2,
            Some(I::MEMMOVE | I::MEMMOVE_ELEMENT_UNORDERED_ATOMIC) => 2,
            _ => return module.accessed_pointer(inst).is_some_and(is_flat),
        };
        module.call_args(inst).iter().copied().take(pointer_args).any(is_flat)
    }

    fn flat_access(&mut self, inst: Inst) -> Remark {
        let module = self.module;
        self.totals.flat_accesses += 1;
        let mut remark = self.start_at("FlatAddrspaceAccess", inst).text(", '");
        remark = match module.called_function(inst) {
            Some(callee) => {
                remark.text(String::from_utf8_lossy(module.name(callee))).text("' call")
            }
            None => remark.text(module[inst].op.keyword()).text("' instruction"),
        };
        if module.ty(inst) != Type::VOID {
            remark = remark.text(" ('").text(self.printer.operand(inst.into())).text("')");
        }
        remark.text(" accesses memory in flat address space")
    }

    fn figure(&mut self, name: &str, value: i64) -> Remark {
        let module = self.module;
        let location =
            module.subprogram(self.function).and_then(|md| SourceLocation::of(module, md));
        let remark = self.start(name, module.origin(self.function), location);
        Remark { figure: Some(value), ..remark.text(", ").text(name).text(" = ").text(value) }
    }

    fn start_at(&mut self, name: &str, inst: Inst) -> Remark {
        let location = self.module[inst].loc.and_then(|md| SourceLocation::of(self.module, md));
        self.start(name, self.module.origin(inst), location)
    }

    /// A remark that so far reads "in function 'f'".
    fn start(&mut self, name: &str, origin: Origin, location: Option<SourceLocation>) -> Remark {
        let remark = Remark::new(RemarkKind::Passed, NAME, name, self.function);
        self.mention(
            remark.at(origin, location).text("in "),
            self.function.into(),
            &["function", " "],
        )
    }

    /// Appends `label` and the quoted name of `callee`: its name in the source, if that is known.
    fn mention(&mut self, remark: Remark, callee: Value, label: &[&str]) -> Remark {
        let subprogram = callee.as_function().and_then(|function| self.module.subprogram(function));
        let name = self.source_name(subprogram).unwrap_or_else(|| self.printer.operand(callee));
        let remark = label.iter().fold(self.mark_artificial(remark, subprogram), Remark::text);
        remark.text("'").text(name).text("'")
    }

    fn mark_artificial(&self, remark: Remark, entity: Option<Md>) -> Remark {
        let flags = entity.map_or(0, |md| self.module.scalar_field(md, Field::Flags));
        if flags & dwarf::FLAG_ARTIFICIAL == 0 { remark } else { remark.text("artificial ") }
    }

    fn source_name(&self, entity: Option<Md>) -> Option<String> {
        let name = self.module.text_field(entity?, Field::Name);
        (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned())
    }
}
