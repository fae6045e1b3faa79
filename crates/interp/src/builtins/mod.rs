//! What a call of a function without a body does.

mod amdgpu;
mod generic;
mod library;
mod memory;
mod nvptx;
mod waves;

use wavepass_ir::{Function, Type};

pub use self::amdgpu::hidden_arguments;
pub use self::library::axes_asked;
use self::waves::Coordinate;
pub use self::waves::fence;
use crate::Stop;
use crate::machine::{Action, Call, lanewise};
use crate::scalar::Scalars;
use crate::site::Site;
use crate::stop::Stopping;

pub fn action(site: Site, callee: Function) -> Stopping<Action> {
    let symbol = String::from_utf8_lossy(site.m.name(callee));
    let Some(intrinsic) = site.m[callee].intrinsic() else {
        return library::action(site, &symbol).map_or_else(|| unknown(site, &symbol), Ok);
    };
    let full_name = intrinsic.name();
    let name = full_name.trim_start_matches("llvm.");
    let action = match name.split_once('.') {
        Some(("amdgcn", rest)) => amdgpu::action(site, rest),
        Some(("r600", rest)) => {
            rest.strip_prefix("read.local.size.").and_then(|it| Coordinate::GroupSize.along(it))
        }
        Some(("nvvm", rest)) => nvptx::action(site, rest),
        _ => generic::action(site, name),
    };
    action.ok_or_else(|| not_modelled(&symbol))
}

/// The part of a call that comes after the wave has paused in it.
pub fn sequel(site: Site) -> Option<Action> {
    let is_call = matches!(site.m[site.inst].op, wavepass_ir::Op::Call(_));
    let intrinsic = is_call.then(|| site.m.called_intrinsic(site.inst))??;
    nvptx::after_barrier(intrinsic.name().strip_prefix("llvm.nvvm.barrier.cta.red.")?)
}

fn not_modelled(symbol: &str) -> Box<Stop> {
    let has = |words: &[&str]| words.iter().any(|word| symbol.contains(word));
    let kind = match () {
        () if has(&["image", "sampler", ".tex.", ".tld4.", ".suld.", ".sust."]) => "images: ",
        () if has(&["mfma", "mma.", "smfmac", "swmmac", "matrix"]) => "matrix instructions: ",
        () => "",
    };
    Stop::not_modelled(format!("{kind}a call of @{symbol}"))
}

/// If it returns nothing, a run may note what it is given and go on.
fn unknown(site: Site, symbol: &str) -> Stopping<Action> {
    let (Site { m, inst }, stop) = (site, not_modelled(symbol));
    if m.ty(inst) != Type::VOID || !m.may_write_memory(inst) {
        return Err(stop);
    }
    let shapes =
        m.call_args(inst).iter().map(|&arg| site.shape(arg)).collect::<Stopping<Vec<_>>>()?;
    let callee = symbol.as_bytes().to_vec();
    Ok(lanewise(move |turn, lane| {
        let scalars = shapes
            .iter()
            .enumerate()
            .flat_map(|(index, shape)| shape.iter().zip(turn.arg(index, lane)));
        let arguments =
            scalars.map(|(&leaf, value)| (leaf, turn.machine.as_seen_outside(leaf, value)));
        let call = Call {
            place: turn.place(lane),
            callee: callee.clone(),
            arguments: arguments.collect(),
        };
        turn.machine.calls.as_mut().ok_or_else(|| stop.clone())?.push(call);
        Ok(Scalars::new())
    }))
}
