//! Hands what is known of a kernel's launches down to the functions that only it calls.

use std::array::from_fn;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{CallingConv, Function, Module};
use wavepass_pipeline::Message;
use wavepass_target::{Amdgcn, BadAttribute, Bounds, Feature, Numbers, is_amdgpu_entry_point};

use super::Subjects;
use super::callers::{binding_calls, is_examined};
use crate::amdgpu::abi::{refuse_attribute, set_string_attr};

/// The numbers of one attribute. All zero until a caller has been heard of.
type Figures = [u32; 3];

#[derive(Clone, Copy, PartialEq)]
enum Property {
    IsUniform,
    GroupCount,
    GroupSize,
    Waves,
    Cluster,
}

#[derive(Clone, Copy, PartialEq)]
struct Knowledge {
    /// What holds whoever calls the function.
    own: Option<Figures>,
    figures: Option<Figures>,
    heeds_callers: bool,
}

const ANY_GROUP_SIZE: Bounds = Bounds { min: 1, max: Amdgcn::MAX_WORK_GROUP_SIZE };
/// Cluster sizes are kept one higher, since sizes of zero mean that there are no clusters.
const NO_CLUSTER: Figures = [1; 3];
const ANY_CLUSTER: Figures = [1025; 3];

pub(super) fn inherit(m: &mut Module, subjects: &Subjects) -> Result<(), Message> {
    let mut callers = FxHashMap::<Function, Vec<Function>>::default();
    let mut callees = FxHashMap::<Function, Vec<Function>>::default();
    for &function in subjects.keys() {
        let Some(calls) = binding_calls(m, function) else { continue };
        let mut seen = FxHashSet::default();
        let distinct =
            calls.iter().filter_map(|&it| m.function_of(it)).filter(|&it| seen.insert(it));
        for &caller in &*callers.entry(function).or_insert(distinct.collect()) {
            callees.entry(caller).or_default().push(function);
        }
    }
    use Property as P;
    for property in [P::IsUniform, P::GroupCount, P::GroupSize, P::Waves, P::Cluster] {
        let mut known = FxHashMap::default();
        for (&function, subject) in subjects {
            let start = property.start(m, function, &subject.gpu, callers.contains_key(&function));
            known.insert(function, start.map_err(|it| refuse_attribute(m, function, it))?);
        }
        let is_wanted = |&it: &Function| property.is_wanted(m, it, &subjects[&it].gpu);
        let mut pending: Vec<Function> = subjects.keys().copied().filter(is_wanted).collect();
        // LLVM also rewrites the attribute of each caller that it asks.
        let mut asked: FxHashSet<Function> = pending.iter().copied().collect();
        let mut queued = asked.clone();
        while let Some(function) = pending.pop() {
            queued.remove(&function);
            let Some(&before) = known.get(&function).filter(|it| it.heeds_callers) else {
                continue;
            };
            let joined = callers[&function].iter().try_fold(before, |so_far, &caller| {
                if asked.insert(caller) && queued.insert(caller) {
                    pending.push(caller);
                }
                let figures = property.join(so_far, known.get(&caller)?.figures?)?;
                Some(Knowledge { figures: Some(figures), ..so_far })
            });
            let after = joined.unwrap_or_else(|| property.settled(before.own));
            if after != before {
                known.insert(function, after);
                let affected = callees.get(&function).into_iter().flatten();
                pending.extend(affected.filter(|&&it| asked.contains(&it) && queued.insert(it)));
            }
        }
        for (function, subject) in subjects.iter().filter(|(it, _)| asked.contains(it)) {
            if let Some(text) = property.spell(known[function].figures, &subject.gpu) {
                set_string_attr(m, *function, property.key(), &text);
            }
        }
    }
    Ok(())
}

impl Property {
    fn key(self) -> &'static str {
        match self {
            Self::IsUniform => "uniform-work-group-size",
            Self::GroupCount => "amdgpu-max-num-workgroups",
            Self::GroupSize => "amdgpu-flat-work-group-size",
            Self::Waves => "amdgpu-waves-per-eu",
            Self::Cluster => "amdgpu-cluster-dims",
        }
    }

    fn is_wanted(self, m: &Module, function: Function, gpu: &Amdgcn) -> bool {
        match self {
            Self::IsUniform | Self::GroupCount => true,
            Self::GroupSize | Self::Waves => !is_amdgpu_entry_point(m[function].conv),
            Self::Cluster => m.has_body(function) && gpu.has(Feature::CLUSTERS),
        }
    }

    fn settled(self, own: Option<Figures>) -> Knowledge {
        let is_bounded = |it: &Figures| self != Self::GroupCount || !it.contains(&u32::MAX);
        Knowledge { own, figures: own.filter(is_bounded), heeds_callers: false }
    }

    fn start(
        self,
        m: &Module,
        function: Function,
        gpu: &Amdgcn,
        are_callers_known: bool,
    ) -> Result<Knowledge, BadAttribute> {
        let (numbers, conv) = (Numbers(m, function), m[function].conv);
        let (is_entry, mut initial) = (is_amdgpu_entry_point(conv), [0; 3]);
        let pair = |it: Bounds| [it.min, it.max, 0];
        let (own, is_final) = match self {
            Self::IsUniform => {
                let is_kernel = conv == CallingConv::AMDGPU_KERNEL;
                let is_promised = m.function_string_attr(function, self.key()) == Some(b"true");
                ((is_kernel && is_promised).then_some([1; 3]), is_kernel)
            }
            Self::GroupCount => {
                (Some(numbers.three(self.key())?.unwrap_or([u32::MAX; 3])), is_entry)
            }
            Self::GroupSize => {
                let given = numbers.pair(self.key(), None)?.filter(|&it| it != ANY_GROUP_SIZE);
                let sizes = given.unwrap_or_else(|| gpu.default_work_group_sizes(conv));
                let own = (sizes != ANY_GROUP_SIZE).then(|| pair(sizes));
                (own, own.is_some())
            }
            Self::Waves => {
                let any = Bounds { min: 1, max: gpu.max_waves_per_eu() };
                let own =
                    numbers.pair(self.key(), Some(any.max))?.filter(|&it| it != any).map(pair);
                (own, own.is_some() || is_entry)
            }
            Self::Cluster => {
                let given = numbers.three(self.key())?.map(|it| it.map(|it| it.saturating_add(1)));
                initial = given.unwrap_or(initial);
                (given.filter(|_| is_entry), is_entry)
            }
        };
        Ok(match are_callers_known && !is_final && is_examined(m, function) {
            true => Knowledge { own, figures: Some(initial), heeds_callers: true },
            false => self.settled(own),
        })
    }

    fn join(self, so_far: Knowledge, caller: Figures) -> Option<Figures> {
        let figures = so_far.figures?;
        let larger: Figures = from_fn(|index| figures[index].max(caller[index]));
        Some(match self {
            Self::GroupCount => {
                so_far.own.map(|own| from_fn(|axis| larger[axis].min(own[axis])))?
            }
            _ if figures == [0; 3] || caller == [0; 3] || figures == caller => larger,
            Self::IsUniform | Self::Waves => larger,
            Self::GroupSize => [figures[0].min(caller[0]), larger[1], 0],
            Self::Cluster if figures == NO_CLUSTER || caller == NO_CLUSTER => return None,
            Self::Cluster => ANY_CLUSTER,
        })
    }

    fn spell(self, figures: Option<Figures>, gpu: &Amdgcn) -> Option<String> {
        let is_heard = figures.is_some_and(|it| it != [0; 3]);
        let range = |most: u32| {
            let [min, max, _] = figures.filter(|_| is_heard)?;
            let (min, max) = (min.max(1), max.min(most));
            ((min, max) != (1, most) && min - 1 <= max).then(|| format!("{min},{max}"))
        };
        match self {
            Self::IsUniform => Some(figures.is_some().to_string()),
            Self::GroupCount => figures.map(|[x, y, z]| format!("{x},{y},{z}")),
            Self::GroupSize => range(ANY_GROUP_SIZE.max),
            Self::Waves => range(gpu.max_waves_per_eu()),
            Self::Cluster => {
                let [x, y, z] = figures.filter(|_| is_heard)?.map(|it| it - 1);
                Some(format!("{x},{y},{z}"))
            }
        }
    }
}
