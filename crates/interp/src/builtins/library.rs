//! The functions that unlinked OpenCL, HIP and CUDA code declares.

use smallvec::smallvec;
use wavepass_ir::Type;

use super::waves::{Coordinate, barrier};
use super::{generic, printf};
use crate::Scalar;
use crate::machine::{Action, lanewise};
use crate::site::Site;

pub fn action(site: Site, symbol: &str) -> Option<Action> {
    let (m, args) = (site.m, site.m.call_args(site.inst));
    let coordinate = |coordinate: Coordinate| {
        let width = m
            .int_bits(m.ty(site.inst))
            .filter(|_| matches!(args, &[axis] if m.is_int(m.ty(axis))))?;
        Some(lanewise(move |turn, lane| {
            let axis = turn.settled(0, lane, "an axis that is")?.min(3) as usize;
            Ok(smallvec![Scalar::int(64, coordinate.read(turn, lane, axis)).resized(width)])
        }))
    };
    match plain_name(symbol)? {
        "printf" if m.is_ptr(m.ty(*args.first()?)) => Some(printf::action(site)),
        "get_local_id" => coordinate(Coordinate::LocalId),
        "get_group_id" => coordinate(Coordinate::GroupId),
        "get_global_id" => coordinate(Coordinate::GlobalId),
        "get_local_size" => coordinate(Coordinate::GroupSize),
        "get_num_groups" => coordinate(Coordinate::GroupCount),
        "get_global_size" => coordinate(Coordinate::GlobalSize),
        "barrier" | "work_group_barrier" if m.ty(site.inst) == Type::VOID => Some(barrier()),
        name => generic::on_floats(site, name)
            .or_else(|| generic::on_floats(site, name.strip_suffix('f')?)),
    }
}

/// The name without its vendor's prefix and its types. `None` if it is no known library's.
fn plain_name(symbol: &str) -> Option<&str> {
    if let Some(mangled) = symbol.strip_prefix("_Z") {
        let (length, rest) = mangled.split_at(mangled.find(|it: char| !it.is_ascii_digit())?);
        return rest.get(..length.parse().ok()?);
    } else if let Some(typed) = symbol.strip_prefix("__ocml_") {
        return Some(typed.rsplit_once('_')?.0);
    }
    let prefixed = symbol.strip_prefix("__ockl_").or_else(|| symbol.strip_prefix("__nv_"));
    prefixed.or((symbol == "printf").then_some(symbol))
}
