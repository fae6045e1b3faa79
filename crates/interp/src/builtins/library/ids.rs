//! A lane's place in the grid, and barriers.

use wavepass_ir::{Inst, Module};

use super::{Call, Name};
use crate::builtins::waves::{Coordinate, barrier, fence, nothing, number};
use crate::machine::{Action, Turn};

fn coordinate(name: &str) -> Option<Coordinate> {
    Some(match name {
        "get_local_id" | "__spirv_BuiltInLocalInvocationId" => Coordinate::LocalId,
        "get_group_id" | "__spirv_BuiltInWorkgroupId" => Coordinate::GroupId,
        "get_global_id" | "__spirv_BuiltInGlobalInvocationId" => Coordinate::GlobalId,
        "get_local_size" | "get_enqueued_local_size" | "__spirv_BuiltInWorkgroupSize" => {
            Coordinate::GroupSize
        }
        "get_num_groups" | "__spirv_BuiltInNumWorkgroups" => Coordinate::GroupCount,
        "get_global_size" | "__spirv_BuiltInGlobalSize" => Coordinate::GlobalSize,
        _ => return None,
    })
}

/// How many axes a call shows the grid to have, if it asks for a place in it. It may have a body.
pub fn axes_asked(m: &Module, call: Inst) -> Option<u32> {
    let symbol = String::from_utf8_lossy(m.name(m.callee(call)));
    let first_operand = || Some(m.as_u64(*m.call_args(call).first()?)?.min(2) as u32);
    let axis = match symbol.rsplit_once('.') {
        Some((stem, axis @ ("x" | "y" | "z"))) if stem.ends_with("id") => {
            ["x", "y", "z"].iter().position(|&it| it == axis)? as u32
        }
        _ if symbol.starts_with("llvm.spv.thread.id") => first_operand().unwrap_or(0),
        _ => coordinate(&Name::of(&symbol)?.plain).map(|_| first_operand().unwrap_or(0))?,
    };
    Some(axis + 1)
}

pub fn action(call: &Call) -> Option<Action> {
    let Some(width) = call.int_result() else {
        return call.result.is_empty().then(|| synchronise(call.name))?;
    };
    if call.takes("i") {
        return match call.name {
            "get_global_offset" => Some(number(width, |_, _| 0)),
            name => Some(coordinate(name)?.along_operand(width)),
        };
    }
    let compute: fn(&Turn, u32) -> u64 = match call.name {
        "get_work_dim" => |turn, _| turn.machine.geometry.dimensions().into(),
        "get_local_linear_id" => |turn, lane| turn.local_index(lane).into(),
        "get_global_linear_id" => |turn, lane| {
            let read = |coordinate: Coordinate, axis| coordinate.read(turn, lane, axis);
            (0..3).rev().fold(0, |id, axis| {
                id * read(Coordinate::GlobalSize, axis) + read(Coordinate::GlobalId, axis)
            })
        },
        "get_sub_group_local_id" | "lane" => |_, lane| lane.into(),
        "get_sub_group_id" => |turn, _| turn.wave.index.into(),
        "get_sub_group_size" => |turn, _| turn.wave.launched.count().into(),
        "get_num_sub_groups" => |turn, _| turn.machine.geometry.wave_count().into(),
        "get_max_sub_group_size" => |turn, _| {
            let geometry = turn.machine.geometry;
            geometry.group_size().min(geometry.wave_size.into())
        },
        _ => return None,
    };
    call.takes("").then(|| number(width, compute))
}

fn synchronise(name: &str) -> Option<Action> {
    Some(match name {
        "barrier" | "work_group_barrier" | "__syncthreads" => barrier(),
        "sub_group_barrier" => nothing(),
        "mem_fence"
        | "read_mem_fence"
        | "write_mem_fence"
        | "atomic_work_item_fence"
        | "__threadfence"
        | "__threadfence_block" => fence(),
        _ => return None,
    })
}
