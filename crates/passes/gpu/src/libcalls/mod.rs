//! `amdgpu-simplifylib` and `amdgpu-usenative`: rewrite calls to OpenCL's built-in functions.

mod constants;
mod intrinsics;
mod library;
mod native;
mod pipes;
mod powers;
mod rewrite;
mod sincos;

use wavepass_ir::{DomTree, Flags, Function, Inst, Intrinsic, Module, Op, Os, Triple};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{CPU_ATTRIBUTE, Subtarget};

use self::library::Builtin;
use self::rewrite::{Rewrite, Surroundings};

const PRELINK: Switch =
    Switch::flag("amdgpu-prelink", "The library is linked later, so its functions may be declared");
const USE_NATIVE: Switch =
    Switch::text("amdgpu-use-native", "names", "The functions to make native_, or all")
        .value_optional();
const FOLDS_WAVE_SIZE: Switch = Switch::flag(
    "wavepass-simplifylib-folds-wavefrontsize",
    "Fold llvm.amdgcn.wavefrontsize in amdgpu-simplifylib, as LLVM 16 did",
)
.departing();

pub const SIMPLIFY_PASS: PassEntry =
    PassEntry::function("amdgpu-simplifylib", "AMDGPUSimplifyLibCallsPass", simplify)
        .describe("Folds OpenCL library calls, or turns them into intrinsics and cheaper calls")
        .subset(
            "the last bit of some evaluated doubles, which LLVM takes from the host's C library",
        )
        .switches(&[&PRELINK, &FOLDS_WAVE_SIZE]);

pub const NATIVE_PASS: PassEntry =
    PassEntry::function("amdgpu-usenative", "AMDGPUUseNativeCallsPass", use_native)
        .describe("Calls the fast, less precise native_ forms of OpenCL's math functions")
        .switches(&[&PRELINK, &USE_NATIVE]);

fn simplify(cx: &mut Context, function: Function) -> PassResult {
    let around = surroundings(cx, function, &SIMPLIFY_PASS)?;
    let folds_wave_size = cx.options.flag(&FOLDS_WAVE_SIZE) && !around.is_prelink;
    let wave_size = folds_wave_size.then(|| wave_size_in_llvm_16(cx.module, function)).flatten();
    let preserved = for_each_call(cx.module, function, &mut |m, call| match (
        Builtin::called_by(m, call),
        wave_size,
    ) {
        (Some(builtin), _) => Rewrite::new(m, call, builtin, &around).simplify(),
        (_, Some(size)) if m.called_intrinsic(call) == Some(Intrinsic::AMDGCN_WAVEFRONTSIZE) => {
            let size = m.const_u64(m.ty(call), size.into());
            m.replace_all_uses(call, size);
            m.erase_inst(call);
            Some(())
        }
        _ => pipes::specialize(m, call),
    });
    around.warnings.take().into_iter().for_each(|warning| cx.host.warn(warning));
    Ok(preserved)
}

fn use_native(cx: &mut Context, function: Function) -> PassResult {
    let around = surroundings(cx, function, &NATIVE_PASS)?;
    let names: Vec<&str> = cx.options.list(&USE_NATIVE).collect();
    let is_chosen = |name: &str| names == [""] || names.contains(&"all") || names.contains(&name);
    Ok(for_each_call(cx.module, function, &mut |m, call| {
        let builtin = Builtin::called_by(m, call)?;
        Rewrite::new(m, call, builtin, &around).use_native(&is_chosen)
    }))
}

fn surroundings(
    cx: &Context,
    function: Function,
    pass: &PassEntry,
) -> Result<Surroundings, Message> {
    if !Subtarget::of(cx.module, function).is_amdgpu() {
        return Err(Message::new(format!("{} needs an AMDGPU target", pass.name))
            .with_hint("add -mtriple=amdgcn-amd-amdhsa"));
    }
    let (is_prelink, dominators) =
        (cx.options.flag(&PRELINK), cx.analyses.cached::<DomTree>(function));
    let (assumptions, warnings) = Default::default();
    Ok(Surroundings { function, is_prelink, dominators, assumptions, warnings })
}

/// `rewrite` gives `None` if it leaves the call alone.
fn for_each_call(
    m: &mut Module,
    function: Function,
    rewrite: &mut dyn FnMut(&mut Module, Inst) -> Option<()>,
) -> Preserved {
    let last_function = m.functions().next_back();
    let (version, mut next_block) = (m[function].version(), m.blocks(function).next());
    while let Some(block) = next_block {
        m.for_each_inst_mut(block, |m, inst| {
            if matches!(m[inst].op, Op::Call(_)) && !m.is_no_builtin(inst) {
                rewrite(m, inst);
            }
        });
        next_block = m.next_block(block);
    }
    // A rule that gives up may still have declared what it looked for.
    let changed = m[function].version() != version || m.functions().next_back() != last_function;
    Preserved::none().if_changed(changed)
}

/// LLVM 16 also took the default processor of `amdhsa` to have 64 lanes.
fn wave_size_in_llvm_16(m: &Module, function: Function) -> Option<u32> {
    let is_hsa_default = match m.function_string_attr(function, CPU_ATTRIBUTE) {
        Some(processor) => processor == b"generic-hsa",
        None => Triple::parse(&m.triple).os == Os::AmdHsa,
    };
    Subtarget::of(m, function).known_wave_size().or(is_hsa_default.then_some(64))
}

impl Rewrite<'_> {
    fn simplify(&mut self) -> Option<()> {
        if self.look_up().is_some()
            || self.flags().contains(Flags::FAST) && self.evaluate().is_some()
        {
            return Some(());
        }
        match self.builtin.name {
            "pow" => self.retarget_pow(),
            "powr" | "pown" => self.expand_power(),
            "rootn" => self.expand_root(),
            "sin" | "cos" => self.merge_sin_and_cos(),
            _ => self.use_intrinsic(),
        }
    }
}
