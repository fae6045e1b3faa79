//! `amdgpu-lower-module-lds`: packs each kernel's LDS variables into structs at fixed addresses, and
//! gives other functions a way to find them.

pub mod barriers;
pub mod layout;
mod plan;
mod promises;
mod rewrite;
mod uses;

use wavepass_pipeline::{Context, Message, Options, PassEntry, PassResult, Preserved, Switch};

use self::plan::{Plan, Strategy};
use self::uses::{Reach, alignment, expand_constants, is_lowered, raised_alignment};
use super::abi::require_amdgcn;

pub const PASS: PassEntry =
    PassEntry::module("amdgpu-lower-module-lds", "AMDGPULowerModuleLDSPass", run)
        .describe("Packs each kernel's LDS variables into structs at fixed addresses")
        .switches(&[&STRATEGY, &RAISES_ALIGNMENT]);

const STRATEGY: Switch = Switch::choice(
    "amdgpu-lower-module-lds-strategy",
    "table|module|kernel|hybrid",
    "How a function that is no kernel finds a variable in LDS (hybrid)",
);
const RAISES_ALIGNMENT: Switch = Switch::flag(
    "amdgpu-super-align-lds-globals",
    "Aligns each variable in LDS for the widest access that fits in it (on)",
);

fn strategy(options: &Options) -> Strategy {
    match options.text(&STRATEGY) {
        Some("table") => Strategy::Table,
        Some("module") => Strategy::Module,
        Some("kernel") => Strategy::Kernel,
        _ => Strategy::Hybrid,
    }
}

fn run(cx: &mut Context) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let m = &mut *cx.module;
    for variable in m.variables().collect::<Vec<_>>() {
        if let Some(raised) = raised_alignment(m, variable)
            && raised != alignment(m, variable)
            && cx.options.flag_or(&RAISES_ALIGNMENT, true)
        {
            m.global_mut(variable).align = Some(raised);
        }
    }
    expand_constants(m);
    let reach = Reach::of(m).without_placed(m)?;
    let plan = Plan::new(m, &reach, strategy(cx.options), &|it| alignment(m, it))?;
    if let Some(phi) = rewrite::apply(m, &plan, &reach) {
        let reason = "it makes broken IR when it looks up an address in LDS for this phi";
        cx.host.warn(Message::llvm_aborts(reason).at(m.origin(phi)));
    }
    for variable in m.variables().filter(|&it| is_lowered(m, it)).collect::<Vec<_>>() {
        m.remove_dead_constant_users(variable);
        if m.is_unused(variable) {
            m.erase_global(variable);
        }
    }
    Ok(Preserved::none())
}
