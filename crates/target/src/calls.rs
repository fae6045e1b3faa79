//! What a call is worth on each target, and which functions may be merged with each other.

use wavepass_ir::{
    AttrKind, AttrPlace, BinOp, CallingConv, Function, Inst, Module, Type, TypeData,
};

use crate::address_space::amdgpu;
use crate::lowering::{Action, Node};
use crate::shape::Shape;
use crate::{
    Amdgcn, CPU_ATTRIBUTE, FEATURES_ATTRIBUTE, Feature, Generation, Subtarget, is_amdgpu_graphics,
};

/// These tune the code or describe the environment, so a callee may have them alone.
#[rustfmt::skip]
const HARMLESS_FEATURES: [Feature; 14] = [
    Feature::AUTO_WAITCNT_BEFORE_BARRIER, Feature::FAST_FMAF, Feature::FLAT_FOR_GLOBAL,
    Feature::HALF_RATE_64_OPS, Feature::LOAD_STORE_OPT, Feature::PROMOTE_ALLOCA,
    Feature::SGPR_INIT_BUG, Feature::SI_SCHEDULER, Feature::SRAMECC, Feature::TRAP_HANDLER,
    Feature::UNALIGNED_ACCESS_MODE, Feature::UNALIGNED_SCRATCH_ACCESS,
    Feature::UNSAFE_DS_OFFSET_FOLDING, Feature::XNACK,
];
const SCALAR_ARGUMENT_REGISTERS: u64 = 26;
const VECTOR_ARGUMENT_REGISTERS: u64 = 32;

/// Why a callee's code cannot run in its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// The callee has this feature, and the caller lacks it.
    Feature(Feature),
    /// They differ in `amdgpu-ieee` or `amdgpu-dx10-clamp`.
    FloatMode,
    /// They differ in `target-cpu` or `target-features`.
    Attributes,
}

/// The code that a `switch` is expected to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchForm {
    Tests(u64),
    Table { entries: u64 },
}

impl Subtarget {
    /// How many times as much code as on a CPU it is worth copying to be rid of a call.
    pub fn inlining_factor(&self) -> i32 {
        if matches!(self, Self::Amdgcn(_) | Self::Nvptx) { 11 } else { 1 }
    }

    /// What it is worth that the callee can be erased afterwards.
    pub fn last_call_bonus(&self) -> i32 {
        15_000 * if self.as_amdgcn().is_some() { self.inlining_factor() } else { 1 }
    }

    /// By how many percent the threshold rises for a callee that is mostly vector code.
    pub fn vector_bonus_percent(&self) -> i32 {
        if self.as_amdgcn().is_some() { 0 } else { 150 }
    }

    /// Whether an alloca that is passed to a call in `space` must stay in slow scratch memory.
    pub fn pins_to_scratch(&self, space: u32) -> bool {
        self.as_amdgcn().is_some() && matches!(space, amdgpu::FLAT | amdgpu::PRIVATE)
    }

    /// `self` is the target of `callee`.
    pub fn inlining_mismatch(
        &self,
        m: &Module,
        caller: Function,
        callee: Function,
    ) -> Option<Mismatch> {
        match (Self::of(m, caller), self) {
            (Self::Amdgcn(outer), Self::Amdgcn(inner)) => {
                let is_lacking = |it: &Feature| !outer.has(*it) && !HARMLESS_FEATURES.contains(it);
                if !inner.features.is_subset_of(&outer.features)
                    && let Some(feature) = inner.features.iter().find(is_lacking)
                {
                    return Some(Mismatch::Feature(feature));
                }
                (outer.float_mode(m, caller) != inner.float_mode(m, callee))
                    .then_some(Mismatch::FloatMode)
            }
            (Self::Other, _) if !pass_values_alike(m, caller, callee) => Some(Mismatch::Attributes),
            _ => None,
        }
    }

    /// How many registers' worth of the arguments of `call` go by way of the stack.
    pub fn spilled_arguments(&self, m: &Module, call: Inst) -> u64 {
        let Some(gpu) = self.as_amdgcn() else { return 0 };
        let (conv, mut scalar, mut vector) = (m.call_site(call).conv, 0u64, 0u64);
        for (index, &arg) in m.call_args(call).iter().enumerate() {
            let has = |kind| m.call_has_attr_at(call, AttrPlace::Param(index), kind);
            let is_scalar = matches!(conv, CallingConv::AMDGPU_KERNEL | CallingConv::SPIR_KERNEL)
                || has(AttrKind::InReg)
                || is_amdgpu_graphics(conv) && has(AttrKind::ByVal);
            let used = if is_scalar { &mut scalar } else { &mut vector };
            *used = used.saturating_add(gpu.argument_registers(m, m.ty(arg)));
        }
        let scalar = scalar.saturating_sub(SCALAR_ARGUMENT_REGISTERS);
        scalar.saturating_add(vector.saturating_sub(VECTOR_ARGUMENT_REGISTERS))
    }

    /// Whether floating-point work that yields a `ty` is expected to become a call of a library.
    pub fn emulates_floats(&self, m: &Module, ty: Type) -> bool {
        let Some(lowering) = self.lowering() else { return false };
        Shape::of(m, ty).is_none_or(|shape| {
            let action = || lowering.action(Node::of_binary(BinOp::FAdd), shape);
            !lowering.is_legal(shape) || matches!(action(), Action::RuntimeCall | Action::Expanded)
        })
    }

    /// `has_indexed_branch` is from [`crate::Ptx::has_indexed_branch`].
    pub fn switch_form(&self, m: &Module, switch: Inst, has_indexed_branch: bool) -> SwitchForm {
        let count = m.case_values(switch).len() as u64;
        let cases = || m.case_values(switch).iter().filter_map(|&it| m.as_int(it));
        let bounds =
            cases().min_by(|a, b| a.cmp_signed(b)).zip(cases().max_by(|a, b| a.cmp_signed(b)));
        let Some((low, high)) = bounds.filter(|_| *self != Self::Other) else {
            return SwitchForm::Tests(count);
        };
        let span = high.sub(low).limited(u64::MAX - 1) + 1;
        if span <= m.data_layout.index_bits(0).into() {
            let mut targets = Vec::new();
            for (_, target) in m.cases(switch) {
                targets.extend((!targets.contains(&target)).then_some(target));
            }
            // Each target takes one test of a mask.
            if matches!((targets.len(), count), (1, 3..) | (2, 5..) | (3, 6..)) {
                return SwitchForm::Tests(1);
            }
        }
        let function = m.function_of(switch).expect("a switch is in a function");
        let has_tables = *self == Self::Nvptx
            && has_indexed_branch
            && m.function_string_attr(function, "no-jump-tables") != Some(b"true");
        let is_small = [AttrKind::OptimizeForSize, AttrKind::MinSize]
            .into_iter()
            .any(|kind| m.function_has_attr(function, kind));
        let is_dense = count * 100 >= span.saturating_mul(if is_small { 40 } else { 10 });
        match has_tables && count >= 4 && is_dense {
            true => SwitchForm::Table { entries: span },
            false => SwitchForm::Tests(count),
        }
    }
}

/// Whether the two functions are sure to agree on how a value of any type is passed.
pub fn pass_values_alike(m: &Module, a: Function, b: Function) -> bool {
    [CPU_ATTRIBUTE, FEATURES_ATTRIBUTE]
        .into_iter()
        .all(|key| m.function_string_attr(a, key) == m.function_string_attr(b, key))
}

impl Amdgcn {
    fn float_mode(&self, m: &Module, function: Function) -> [bool; 2] {
        if self.generation >= Generation::Gfx12 {
            return [!crate::is_amdgpu_shader(m[function].conv), true];
        }
        let clamp = m.function_string_attr(function, "amdgpu-dx10-clamp");
        [self.is_in_ieee_mode(m, function), matches!(clamp, None | Some(b"" | b"true"))]
    }

    fn argument_registers(&self, m: &Module, ty: Type) -> u64 {
        let of = |part| self.argument_registers(m, part);
        match m[ty] {
            TypeData::Struct(ref it) => {
                it.fields.iter().fold(0, |sum, &it| of(it).saturating_add(sum))
            }
            TypeData::Array { element, len } => len.saturating_mul(of(element)),
            TypeData::Vector(vector) => {
                let packs =
                    self.generation >= Generation::Gfx8 && m.size_in_bits(vector.element) == 16;
                (u64::from(vector.len) * of(vector.element)).div_ceil(if packs { 2 } else { 1 })
            }
            _ if m.is_sized(ty) => m.size_in_bits(ty).div_ceil(32),
            _ => 0,
        }
    }
}
