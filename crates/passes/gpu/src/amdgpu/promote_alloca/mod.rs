//! `amdgpu-promote-alloca` and `amdgpu-promote-alloca-to-vector`: keep arrays out of scratch memory.
//!
//! An alloca becomes a vector in registers while a budget lasts. Failing that, the first pass gives
//! each work-item a slice of LDS, if that costs no occupancy.

mod lanes;
mod to_lds;
mod to_vector;
mod uses;

use std::cmp::Reverse;

use wavepass_analysis::Loops;
use wavepass_ir::{Arrange, AttrKind, Function, Inst, Module, Op, Use};
use wavepass_pipeline::{Context, Explanation, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{Amdgcn, BadAttribute, Feature, Numbers, is_amdgpu_entry_point};
use wavepass_transform::allocated_type;

use self::lanes::VectorPlan;
use self::to_lds::LdsBudget;
use self::uses::{Obstacle, collect_uses};
use super::abi::{gpu_of, refuse_attribute};

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-promote-alloca", "AMDGPUPromoteAllocaPass", |cx, function| {
        run(cx, function, Homes::RegistersOrLds)
    })
    .describe("Moves allocas from scratch memory to vector registers or LDS")
    .switches(&[&NO_VECTORS, &NO_LDS, &BYTE_LIMIT, &MAX_REGISTERS, &RATIO, &LOOP_WEIGHT]);

pub const VECTOR_PASS: PassEntry = PassEntry::function(
    "amdgpu-promote-alloca-to-vector",
    "AMDGPUPromoteAllocaToVectorPass",
    |cx, function| run(cx, function, Homes::Registers),
)
.describe("Moves allocas from scratch memory to vector registers")
.switches(&[&NO_VECTORS, &BYTE_LIMIT, &MAX_REGISTERS, &RATIO, &LOOP_WEIGHT]);

const NO_VECTORS: Switch =
    Switch::flag("disable-promote-alloca-to-vector", "Keeps allocas out of vector registers");
const NO_LDS: Switch = Switch::flag("disable-promote-alloca-to-lds", "Keeps allocas out of LDS");
const BYTE_LIMIT: Switch = Switch::count(
    "amdgpu-promote-alloca-to-vector-limit",
    "The bytes of registers of which allocas get a share, in place of what the function has",
);
const MAX_REGISTERS: Switch = Switch::count(
    "amdgpu-promote-alloca-to-vector-max-regs",
    "The most registers that one alloca may take (32)",
);
const RATIO: Switch = Switch::count(
    "amdgpu-promote-alloca-to-vector-vgpr-ratio",
    "A function's allocas may take one of this many of its vector registers (4)",
);
const LOOP_WEIGHT: Switch = Switch::count(
    "promote-alloca-vector-loop-user-weight",
    "What each loop around a use adds to an alloca's claim to registers (4)",
);

/// A function that is called must save any register beyond these.
const CALLEE_VGPRS: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Homes {
    Registers,
    RegistersOrLds,
}

struct Candidate {
    alloca: Inst,
    vector: Result<VectorPlan, Obstacle>,
    /// The users that must change if it moves to LDS. Absent if the pass moves nothing there.
    lds: Option<Result<Vec<Inst>, Obstacle>>,
    score: u32,
}

/// The registers that a function's allocas may take, in bits.
struct RegisterBudget {
    total: u32,
    left: u32,
    /// In registers of 32 bits.
    most_for_one: u32,
}

fn run(cx: &mut Context, function: Function, homes: Homes) -> PassResult {
    let name = if homes == Homes::Registers { VECTOR_PASS.name } else { PASS.name };
    let (gpu, loops) = (gpu_of(cx.module, function, name)?, cx.analysis::<Loops>(function));
    let m = &*cx.module;
    let is_alloca = |&inst: &Inst| matches!(m[inst].op, Op::Alloca { .. });
    let allocas: Vec<Inst> = m.function_insts(function).filter(is_alloca).collect();
    if allocas.is_empty() || !gpu.has(Feature::PROMOTE_ALLOCA) {
        return Ok(Preserved::all());
    }
    let refuse = |bad| refuse_attribute(m, function, bad);
    let mut lds = match homes {
        Homes::Registers => None,
        Homes::RegistersOrLds => Some(LdsBudget::of(m, function, &gpu).map_err(refuse)?),
    };
    let lds_bytes = lds.as_ref().map_or(0, |it| it.taken);
    let mut registers = RegisterBudget::of(cx, function, &gpu, lds_bytes).map_err(refuse)?;

    let mut candidates = Vec::new();
    for alloca in allocas {
        match collect_uses(cx.module, alloca) {
            Ok(uses) => {
                candidates.push(Candidate::new(cx, alloca, &uses, &loops, &registers, homes))
            }
            Err(obstacle) => explain(cx, alloca, &[("", obstacle)], &registers),
        }
    }
    candidates.arrange_by_key(|it| Reverse(it.score));

    let (mut changed, mut transfers) = (false, Vec::new());
    for Candidate { alloca, vector, lds: users, .. } in candidates {
        let m = &mut *cx.module;
        let in_registers = vector.and_then(|plan| {
            registers.spend(m, alloca).map(|()| to_vector::promote(m, alloca, plan))
        });
        let Err(obstacle) = in_registers else {
            changed = true;
            continue;
        };
        let mut obstacles = vec![(", so it cannot be a vector", obstacle)];
        if let Some((users, budget)) = users.zip(lds.as_mut()) {
            let in_lds = users.and_then(|users| {
                budget.spend(m, alloca)?;
                transfers.extend(to_lds::promote(m, alloca, &users, budget.group_size));
                Ok(())
            });
            let Err(obstacle) = in_lds else {
                changed = true;
                continue;
            };
            match &mut obstacles[0] {
                (consequence, known) if *known == obstacle => *consequence = "",
                _ => obstacles.push((", so it cannot go to LDS", obstacle)),
            }
        }
        explain(cx, alloca, &obstacles, &registers);
    }
    to_lds::retype_transfers(cx.module, &transfers);
    Ok(Preserved::cfg().if_changed(changed))
}

impl Candidate {
    fn new(
        cx: &Context,
        alloca: Inst,
        uses: &[Use],
        loops: &Loops,
        registers: &RegisterBudget,
        homes: Homes,
    ) -> Self {
        let m = &*cx.module;
        let forbidden = |switch: &Switch| match cx.options.flag(switch) {
            true => Err(Obstacle::plain(format!("-{} is given", switch.name))),
            false => Ok(()),
        };
        let vector = forbidden(&NO_VECTORS)
            .and_then(|()| VectorPlan::new(m, alloca, uses, registers.most_for_one));
        let lds = (homes == Homes::RegistersOrLds)
            .then(|| forbidden(&NO_LDS).and_then(|()| to_lds::users_to_retype(m, alloca, uses)));
        let weight = cx.options.count(&LOOP_WEIGHT).unwrap_or(4);
        let users = uses.iter().filter_map(|&slot| m.user(slot).as_inst());
        let score = users
            .filter(|&user| !matches!(m[user].op, Op::Gep(_) | Op::Select | Op::Phi))
            .map(|user| loops.innermost(m.block_of(user)).map_or(0, |it| loops.depth(it)))
            .fold(0u32, |sum, depth| sum.wrapping_add(weight.wrapping_mul(depth)).wrapping_add(1));
        Self { alloca, vector, lds, score }
    }
}

impl RegisterBudget {
    fn of(
        cx: &Context,
        function: Function,
        gpu: &Amdgcn,
        lds_bytes: u32,
    ) -> Result<Self, BadAttribute> {
        let m = &*cx.module;
        let attribute = |key| Ok(Numbers(m, function).one(key)?.map(|it| it as u32));
        let setting = |switch: &Switch| Ok(cx.options.count(switch).or(attribute(switch.name)?));
        let block = attribute("amdgpu-dynamic-vgpr-block-size")?.filter(|it| matches!(it, 16 | 32));
        let mut vgprs = gpu.vgprs_at(gpu.planned_waves(m, function, lds_bytes)?.min, block);
        if !m.function_has_attr(function, AttrKind::AlwaysInline)
            && !is_amdgpu_entry_point(m[function].conv)
        {
            vgprs = vgprs.min(CALLEE_VGPRS);
        }
        let limit = cx.options.count(&BYTE_LIMIT).filter(|&it| it != 0);
        let bits = limit.map_or(vgprs * 32, |bytes| bytes.wrapping_mul(8));
        let total = bits.checked_div(setting(&RATIO)?.unwrap_or(4)).ok_or(BadAttribute {
            key: RATIO.name,
            value: "0".into(),
            expected: "a number above zero",
        })?;
        Ok(Self { total, left: total, most_for_one: setting(&MAX_REGISTERS)?.unwrap_or(32) })
    }

    fn spend(&mut self, m: &Module, alloca: Inst) -> Result<(), Obstacle> {
        let bits = m.size_in_bits(allocated_type(m, alloca)) as u32;
        self.left = self.left.checked_sub(bits).ok_or_else(|| {
            Obstacle::plain(format!("its {} bytes are more than the budget has left", bits / 8))
        })?;
        Ok(())
    }
}

/// Each obstacle comes with the words for what it rules out.
fn explain(
    cx: &mut Context,
    alloca: Inst,
    obstacles: &[(&str, Obstacle)],
    registers: &RegisterBudget,
) {
    if !cx.module.function_of(alloca).is_some_and(|it| cx.host.wants_explanations(it)) {
        return;
    }
    let mut answer = Explanation::new(alloca, "Why this stays in scratch memory");
    for (consequence, Obstacle { culprit, text }) in obstacles {
        answer = match *culprit {
            Some(culprit) => answer.point_at(culprit, format!("{text}{consequence}")),
            None => answer.say(format!("{text}{consequence}")),
        };
    }
    let (left, total) = (registers.left / 8, registers.total / 8);
    let budget = format!("{left} of the {total} bytes of registers for allocas were left");
    cx.host.explain(answer.say(budget), cx.module);
}
