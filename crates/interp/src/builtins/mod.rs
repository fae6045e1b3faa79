//! What a call of a function without a body does.

mod amdgpu;
mod generic;
mod library;
mod memory;
mod nvptx;
mod printf;
mod waves;

use wavepass_ir::Function;

use crate::Stop;
use crate::machine::Action;
use crate::site::Site;
use crate::stop::Stopping;

pub fn action(site: Site, callee: Function) -> Stopping<Action> {
    let full_name = String::from_utf8_lossy(site.m.name(callee));
    let action = match site.m[callee].intrinsic().map(|intrinsic| intrinsic.name()) {
        None => library::action(site, &full_name),
        Some(name) => match name.trim_start_matches("llvm.").split_once('.') {
            Some(("amdgcn", rest)) => amdgpu::action(site, rest),
            Some(("nvvm", rest)) => nvptx::action(site, rest),
            _ => generic::action(site, name.trim_start_matches("llvm.")),
        },
    };
    action.ok_or_else(|| Stop::not_modelled(format!("a call of @{full_name}")))
}
