//! `amdgpu-image-intrinsic-opt`: loads of several samples of one pixel become a load of four
//! samples for each channel.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Function, Inst, Intrinsic, Module, Type, Value};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};

use super::abi::gpu_of;
use crate::emit::Emitter;

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-image-intrinsic-opt", "AMDGPUImageIntrinsicOptimizerPass", run)
        .describe("Joins loads of the samples of one pixel, on gfx11 and later");

const SAMPLES_AT_ONCE: u32 = 4;
const ADDRESS_REGISTERS: usize = 3;
/// The argument whose bits choose the channels.
const CHANNELS: usize = 0;

#[derive(Clone, Copy)]
struct Load {
    call: Inst,
    /// The intrinsic that loads four samples of such an image.
    joint: Intrinsic,
    sample_argument: usize,
    sample: u64,
}

impl Load {
    fn of(m: &Module, call: Inst) -> Option<Self> {
        let (joint, sample_argument) = match m.called_intrinsic(call)? {
            Intrinsic::AMDGCN_IMAGE_LOAD_2DMSAA => (Intrinsic::AMDGCN_IMAGE_MSAA_LOAD_2DMSAA, 3),
            Intrinsic::AMDGCN_IMAGE_LOAD_2DARRAYMSAA => {
                (Intrinsic::AMDGCN_IMAGE_MSAA_LOAD_2DARRAYMSAA, 4)
            }
            _ => return None,
        };
        let sample = m.as_u64(m.operand(call, sample_argument))?;
        Some(Self { call, joint, sample_argument, sample })
    }

    /// The arguments of a joint load that has this sample.
    fn joint_arguments(self, m: &mut Module) -> Vec<Value> {
        let mut arguments = m.call_args(self.call).to_vec();
        let first = self.sample - u64::from(self.lane());
        arguments[self.sample_argument] = m.const_u64(m.ty(arguments[self.sample_argument]), first);
        arguments
    }

    fn lane(self) -> u32 {
        self.sample as u32 % SAMPLES_AT_ONCE
    }

    fn channels(self, m: &Module) -> u64 {
        m.as_u64(m.operand(self.call, CHANNELS)).unwrap_or_default() & 0xf
    }
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    if !gpu_of(cx.module, function, PASS.name)?.has_msaa_loads() {
        return Ok(Preserved::all());
    }
    let m = &mut *cx.module;
    let mut groups: IndexMap<_, Vec<Load>, FxBuildHasher> = IndexMap::default();
    let mut stretch = 0_usize;
    for inst in m.function_insts(function).collect::<Vec<_>>() {
        if m[inst].op.is_terminator() || m.may_have_side_effects(inst) {
            stretch += 1;
        } else if let Some(load) = Load::of(m, inst) {
            let mut pixel = load.joint_arguments(m);
            pixel[CHANNELS] = m.callee(inst);
            groups.entry((stretch, pixel)).or_default().push(load);
        }
    }
    let mut changed = false;
    for group in groups.values().filter(|group| group.len() > 1) {
        let stray = group.iter().find(|it| it.channels(m) != group[0].channels(m));
        let origin = stray.map(|it| m.origin(it.call));
        if join(m, group).is_some() {
            changed = true;
            if let Some(origin) = origin {
                let text = "amdgpu-image-intrinsic-opt miscompiles this, as LLVM 22 does: it gets \
                    the channels that an earlier load asks for";
                cx.host.warn(Message::new(text).at(origin));
            }
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

fn join(m: &mut Module, group: &[Load]) -> Option<()> {
    let (first, ty) = (group[0], m.ty(group[0].call));
    let (channels, lane_type) = (first.channels(m), m.scalar_type(ty));
    let count = channels.count_ones() as usize;
    let per_register = if lane_type == Type::HALF { 2 } else { 1 };
    let registers = |values: usize| ADDRESS_REGISTERS + values.div_ceil(per_register);
    let saves = group.len() >= count
        && group.len() * registers(count) >= count * registers(SAMPLES_AT_ONCE as usize);
    if !saves
        || m.is_aggregate(ty)
        || count > 1 && !m.is_vector(ty)
        || count == 1 && ty != lane_type
    {
        return None;
    }
    let signature = m.call_site(first.call).ty;
    let mut overloads =
        m.match_intrinsic_signature(m.called_intrinsic(first.call)?, signature).ok()?;
    overloads[0] = m.vector_type(lane_type, SAMPLES_AT_ONCE);
    let mut arguments = first.joint_arguments(m);
    let e = &mut Emitter::at(m, first.call);
    let mut joint = Vec::new();
    for channel in [1, 2, 4, 8].into_iter().filter(|it| channels & it != 0) {
        arguments[CHANNELS] = e.const_u64(Type::I32, channel);
        joint.push(e.intrinsic(first.joint, &overloads, &arguments));
    }
    for load in group {
        e.loc = e[load.call].loc;
        let mut result = e.poison(ty);
        for (index, &samples) in (0..).zip(&joint) {
            let value = e.lane(samples, load.lane());
            result = if count == 1 { value } else { e.with_lane(result, index, value) };
        }
        e.replace_all_uses(load.call, result);
        e.take_name(result, load.call);
    }
    group.iter().for_each(|load| m.erase_inst(load.call));
    Some(())
}
