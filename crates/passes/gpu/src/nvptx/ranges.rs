//! `nvvm-intr-range`: bounds a kernel's thread and block numbers by its launch attributes.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{ApInt, AttrPlace, Attribute, Function, Inst, Intrinsic, MdKind};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_target::PtxLimits;

use super::kernels::is_kernel;

pub const PASS: PassEntry = PassEntry::function("nvvm-intr-range", "NVVMIntrRangePass", run)
    .describe("Gives thread and cluster numbers the ranges that a kernel's attributes allow");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    if !is_kernel(m, function) {
        return Ok(Preserved::all());
    }
    let limits = PtxLimits::of(m, function)
        .map_err(|error| Message::new(error.to_string()).at(m.origin(function)))?;
    if limits.threads_in_block.is_none() && limits.blocks_in_cluster.is_none() {
        return Ok(Preserved::all());
    }
    let bounded = |call: Inst| {
        let values = values_of(m.called_intrinsic(call)?, limits)?;
        m.attachment(call, MdKind::RANGE).is_none().then_some((call, values))
    };
    let calls: Vec<_> = m.function_insts(function).filter_map(bounded).collect();
    for &(call, (first, count)) in &calls {
        let [lower, upper] = [first, first.wrapping_add(count)].map(|it| ApInt::new(32, it.into()));
        let range =
            if count == 0 { ConstantRange::empty(32) } else { ConstantRange::new(lower, upper) };
        let ConstantRange { lower, upper } =
            declared_range(m, call.into()).map_or(range.clone(), |known| range.intersect(&known));
        m.add_call_attr(call, AttrPlace::Return, Attribute::Range { lower, upper });
    }
    Ok(Preserved::none().if_changed(!calls.is_empty()))
}

/// The least value of a special register, and how many values it can have.
fn values_of(intrinsic: Intrinsic, limits: PtxLimits) -> Option<(u32, u32)> {
    use Intrinsic as I;
    let threads = |most: u32| limits.threads_in_block.map_or(most, |it| it.min(most));
    let blocks = |most: u32| limits.blocks_in_cluster.map_or(most, |it| it.min(most));
    Some(match intrinsic {
        I::NVVM_READ_PTX_SREG_TID_X | I::NVVM_READ_PTX_SREG_TID_Y => (0, threads(1024)),
        I::NVVM_READ_PTX_SREG_TID_Z => (0, threads(64)),
        I::NVVM_READ_PTX_SREG_NTID_X | I::NVVM_READ_PTX_SREG_NTID_Y => (1, threads(1024)),
        I::NVVM_READ_PTX_SREG_NTID_Z => (1, threads(64)),
        I::NVVM_READ_PTX_SREG_CLUSTER_CTAID_X => (0, blocks(0x7fff_ffff)),
        I::NVVM_READ_PTX_SREG_CLUSTER_CTAID_Y | I::NVVM_READ_PTX_SREG_CLUSTER_CTAID_Z => {
            (0, blocks(0xffff))
        }
        I::NVVM_READ_PTX_SREG_CLUSTER_NCTAID_X => (1, blocks(0x7fff_ffff)),
        I::NVVM_READ_PTX_SREG_CLUSTER_NCTAID_Y | I::NVVM_READ_PTX_SREG_CLUSTER_NCTAID_Z => {
            (1, blocks(0xffff))
        }
        I::NVVM_READ_PTX_SREG_CLUSTER_CTARANK => (0, limits.blocks_in_cluster?),
        I::NVVM_READ_PTX_SREG_CLUSTER_NCTARANK => (1, limits.blocks_in_cluster?),
        _ => return None,
    })
}
