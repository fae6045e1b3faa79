//! Decides how functions find each variable, and where in each kernel's LDS it lies.

use std::cmp::Reverse;
use std::collections::VecDeque;

use wavepass_ir::{Align, Arrange, Function, Module, Type, Variable};
use wavepass_pipeline::Message;

use super::uses::{Reach, Variables, by_name, is_dynamic};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// A function looks the address up, by the number of its kernel.
    Table,
    /// The variable has the same address in each kernel, also in some that do not need it.
    Module,
    /// Only one kernel reaches the variable.
    Kernel,
    Hybrid,
}

/// The fields of one struct. One without a variable is padding.
pub(super) struct Frame {
    pub fields: Vec<(Option<Variable>, Type)>,
    pub align: Align,
    pub size: u64,
}

pub(super) struct KernelPlan {
    pub kernel: Function,
    pub has_common_frame: bool,
    /// With its address.
    pub frame: Option<(Frame, u64)>,
    /// The alignment of dynamic LDS, if a function that it calls uses any.
    pub dynamic: Option<Align>,
    pub uses_table: bool,
    /// The bytes before dynamic LDS.
    pub size: u64,
}

#[derive(Default)]
pub(super) struct Plan {
    /// It lies at address zero.
    pub common_frame: Option<Frame>,
    pub in_table: Variables,
    pub dynamic: Variables,
    /// What functions use on behalf of one kernel alone.
    pub exclusive: Vec<(Variable, Function)>,
    pub kernels: Vec<KernelPlan>,
}

type Alignments<'a> = &'a dyn Fn(Variable) -> Align;

impl Plan {
    pub fn new(
        m: &Module,
        reach: &Reach,
        strategy: Strategy,
        align_of: Alignments,
    ) -> Result<Self, Message> {
        let callers = reach.callers_by_variable();
        let merit = |&(&variable, kernels): &(&Variable, &Vec<Function>)| {
            (kernels.len(), Reverse(m.alloc_size(m[variable].ty)), m.name(variable))
        };
        let most_shared = callers.iter().max_by_key(merit).map(|(_, kernels)| kernels);
        let (mut plan, mut common) = (Self::default(), Variables::default());
        for (&variable, kernels) in &callers {
            match (strategy, &kernels[..]) {
                _ if is_dynamic(m, variable) => _ = plan.dynamic.insert(variable),
                (Strategy::Kernel | Strategy::Hybrid, &[kernel]) => {
                    plan.exclusive.push((variable, kernel))
                }
                (Strategy::Kernel, _) => {
                    let name = String::from_utf8_lossy(m.name(variable));
                    let text = format!(
                        "cannot lower LDS '{name}' to kernel access as it is reachable from multiple kernels"
                    );
                    return Err(Message::new(text).at(m.origin(variable)));
                }
                (Strategy::Module, _) => _ = common.insert(variable),
                (Strategy::Hybrid, _) if Some(kernels) == most_shared => {
                    _ = common.insert(variable)
                }
                _ => _ = plan.in_table.insert(variable),
            }
        }
        plan.common_frame = Frame::pack(m, common.iter().copied().collect(), align_of);
        for (&kernel, reach) in &reach.0 {
            let reaches = |set: &Variables| !reach.indirect.is_disjoint(set);
            let (has_common_frame, all) =
                (reaches(&common), reach.direct.union(&reach.indirect).copied());
            let (dynamic, mut own): (Vec<_>, Vec<_>) = all.partition(|&it| is_dynamic(m, it));
            own.retain(|it| !has_common_frame || !common.contains(it));
            let dynamic =
                dynamic.into_iter().map(align_of).max().filter(|_| reaches(&plan.dynamic));
            if !m.has_name(kernel) && (dynamic.is_some() || !own.is_empty()) {
                return Err(
                    Message::new("anonymous kernels cannot use LDS variables").at(m.origin(kernel))
                );
            }
            let start =
                plan.common_frame.as_ref().filter(|_| has_common_frame).map_or(0, |it| it.size);
            let frame = Frame::pack(m, own, align_of).map(|frame| {
                let address = frame.align.round_up(start);
                (frame, address)
            });
            let end =
                frame.as_ref().map_or(start, |(frame, address)| address.wrapping_add(frame.size));
            let (size, uses_table) =
                (dynamic.map_or(end, |it| it.round_up(end)), reaches(&plan.in_table));
            plan.kernels.push(KernelPlan {
                kernel,
                has_common_frame,
                frame,
                dynamic,
                uses_table,
                size,
            });
        }
        Ok(plan)
    }
}

impl Frame {
    /// Each time takes a variable that needs the least padding: of those the most aligned, and
    /// then the largest.
    fn pack(m: &Module, variables: Vec<Variable>, align_of: Alignments) -> Option<Self> {
        let mut sorted = by_name(m, variables);
        sorted.arrange_by_key(|&it| Reverse((align_of(it), m.alloc_size(m[it].ty))));
        let (align, mut fields, mut end) = (align_of(*sorted.first()?), Vec::new(), 0u64);
        let alike = sorted.chunk_by(|&a, &b| align_of(a) == align_of(b));
        let mut queues: Vec<(Align, VecDeque<Variable>)> =
            alike.map(|it| (align_of(it[0]), it.iter().copied().collect())).collect();
        loop {
            let waiting = queues.iter_mut().filter(|(_, queue)| !queue.is_empty());
            let Some((needed, queue)) = waiting.min_by_key(|(needed, _)| needed.round_up(end))
            else {
                break;
            };
            let (start, variable) = (needed.round_up(end), queue.pop_front()?);
            fields.extend((start > end).then(|| (None, m.array_type(Type::I8, start - end))));
            fields.push((Some(variable), m[variable].ty));
            end = start.wrapping_add(m.alloc_size(m[variable].ty));
        }
        let mut frame = Self { fields, align, size: 0 };
        frame.size = m.alloc_size(m.struct_type(&frame.types(), false));
        Some(frame)
    }

    pub fn types(&self) -> Vec<Type> {
        self.fields.iter().map(|&(_, ty)| ty).collect()
    }
}
