//! What lies where in each kernel's LDS, for those who would show it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Arrange, Function, MdKind, Module, Triple, Variable};
use wavepass_pipeline::Options;

use super::plan::{Frame, KernelPlan, Plan};
use super::uses::{KernelReach, Reach, alignment, is_barrier, is_dynamic, raised_alignment};
use super::{RAISES_ALIGNMENT, strategy};

#[derive(Clone, Default)]
pub struct Layout {
    /// By address. What lies between them is padding.
    pub slots: Vec<Slot>,
    /// Without dynamic LDS, which comes after.
    pub size: u64,
    pub has_dynamic: bool,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub variable: Variable,
    pub address: u64,
    pub size: u64,
    pub reason: Reason,
}

/// Why a kernel has room for a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Named,
    Called,
    /// Only since it is in one struct with a variable that the kernel needs.
    Neighbour,
}

pub type Layouts = IndexMap<Function, Layout, FxBuildHasher>;

/// The layouts that the variables have, or else those that the pass would give them. Absent if it
/// would refuse the module.
pub fn layouts(m: &Module, options: &Options) -> Option<Layouts> {
    Triple::parse(&m.triple).is_amdgcn().then_some(())?;
    let reach = Reach::of(m);
    let mut layouts: Layouts =
        reach.0.iter().map(|(&kernel, it)| (kernel, as_placed(m, it))).collect();
    let (reach, raises) = (reach.without_placed(m).ok()?, options.flag_or(&RAISES_ALIGNMENT, true));
    let align_of =
        |it| raised_alignment(m, it).filter(|_| raises).unwrap_or_else(|| alignment(m, it));
    let plan = Plan::new(m, &reach, strategy(options), &align_of).ok()?;
    for KernelPlan { kernel, has_common_frame, frame, size, .. } in &plan.kernels {
        let common = plan.common_frame.iter().filter(|_| *has_common_frame).map(|it| (it, 0));
        let frames = common.chain(frame.iter().map(|(frame, address)| (frame, *address)));
        let slots =
            frames.flat_map(|(frame, address)| slots_of(m, frame, address, &reach.0[kernel]));
        let layout = &mut layouts[kernel];
        layout.slots.extend(slots);
        layout.size = layout.size.max(*size);
    }
    Some(layouts)
}

fn slots_of(m: &Module, frame: &Frame, start: u64, reach: &KernelReach) -> Vec<Slot> {
    let layout = m.struct_layout(m.struct_type(&frame.types(), false));
    let fields = frame.fields.iter().zip(&layout.offsets);
    fields
        .filter_map(|(&(it, _), &offset)| Some(slot(m, it?, start.wrapping_add(offset), reach)))
        .collect()
}

fn slot(m: &Module, variable: Variable, address: u64, reach: &KernelReach) -> Slot {
    let reason = match () {
        () if reach.direct.contains(&variable) => Reason::Named,
        () if reach.indirect.contains(&variable) => Reason::Called,
        () => Reason::Neighbour,
    };
    Slot { variable, address, size: m.alloc_size(m[variable].ty), reason }
}

fn as_placed(m: &Module, reach: &KernelReach) -> Layout {
    let variables = || reach.direct.union(&reach.indirect).copied();
    let placed = |variable: Variable| {
        let start = m.md_operand(m.attachment(variable, MdKind::ABSOLUTE_SYMBOL)?, 0)?;
        Some(slot(m, variable, m.md_as_int(start)?.low_u64(), reach))
    };
    let mut slots: Vec<Slot> =
        variables().filter(|&it| !is_barrier(m, it)).filter_map(placed).collect();
    let size = slots.iter().map(|it| it.address.saturating_add(it.size)).max().unwrap_or(0);
    slots.retain(|it| it.size > 0);
    slots.arrange_by_key(|it| it.address);
    Layout { slots, size, has_dynamic: variables().any(|it| is_dynamic(m, it)) }
}
