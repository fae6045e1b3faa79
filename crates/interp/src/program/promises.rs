//! What attributes and metadata promise of a value, and what follows if that is broken.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{
    Arg, AttrKind, AttrPlace, Attributes, Inst, Intrinsic, Md, MdKind, Module, Op, Triple, Value,
};
use wavepass_target::Memories;
use wavepass_target::address_space::amdgpu::{
    CONSTANT, CONSTANT_32_BIT, GLOBAL, LOCAL, PRIVATE, REGION,
};

use crate::Stop;
use crate::machine::{Action, lanewise};
use crate::memory::Scope;
use crate::ops::float::Floats;

#[derive(Default)]
pub struct Promises {
    /// Breaking this one is undefined. The others make poison.
    is_defined: bool,
    is_not_null: bool,
    range: Option<ConstantRange>,
    excluded_classes: u32,
    /// The bits of an address that its alignment makes zero.
    zero_bits: u64,
    /// The memories in which an access is undefined.
    excluded_scopes: Vec<Scope>,
}

impl Promises {
    fn of_attributes(sets: &[&Attributes]) -> Self {
        let has = |kind| sets.iter().any(|set| set.has(kind));
        Self {
            is_defined: has(AttrKind::NoUndef),
            is_not_null: has(AttrKind::NonNull),
            range: sets
                .iter()
                .find_map(|set| set.range())
                .map(|(lower, upper)| ConstantRange::new(lower.clone(), upper.clone())),
            zero_bits: sets
                .iter()
                .filter_map(|set| set.align())
                .fold(0, |all, it| all | (it.bytes() - 1)),
            excluded_classes: sets
                .iter()
                .fold(0, |all, set| all | u32::from(set.no_fp_class().bits())),
            excluded_scopes: Vec::new(),
        }
    }

    pub fn of_parameter(m: &Module, arg: Arg) -> Self {
        Self::of_attributes(&[m.arg_attrs(arg)])
    }

    pub fn of_result(m: &Module, inst: Inst) -> Self {
        let has = |kind| m.attachment(inst, kind).is_some();
        let promises = match m[inst].op {
            Op::Call(_) => Self::of_attributes(&m.call_attrs(inst, AttrPlace::Return)),
            Op::Load(_) => Self {
                is_defined: has(MdKind::NOUNDEF),
                is_not_null: has(MdKind::NONNULL),
                ..Self::default()
            },
            _ => return Self::default(),
        };
        Self { range: declared_range(m, inst.into()), ..promises }
    }

    /// What an instruction needs of the operands that it hands to another function, or of its address.
    pub fn of_arguments(m: &Module, inst: Inst) -> Vec<(Value, Self)> {
        match (m[inst].op, m.operands(inst)) {
            (Op::Ret, &[result]) => {
                let attributes =
                    m.function_of(inst).map(|it| m.attrs_at(m[it].attrs, AttrPlace::Return));
                vec![(result, Self::of_attributes(attributes.as_slice()))]
            }
            (Op::Call(_), _) => {
                let of_argument = |(index, &arg): (usize, &Value)| {
                    (arg, Self::of_attributes(&m.call_attrs(inst, AttrPlace::Param(index))))
                };
                let arguments = m.call_args(inst).iter().enumerate().map(of_argument);
                arguments.chain(Self::assumed(m, inst)).collect()
            }
            _ => Self::of_address(m, inst).into_iter().collect(),
        }
    }

    /// What `!noalias.addrspace` says, for AMDGPU and NVPTX, which number these spaces alike.
    fn of_address(m: &Module, access: Inst) -> Option<(Value, Self)> {
        let runs = m.md_operands(m.attachment(access, MdKind::NOALIAS_ADDRSPACE)?);
        let pointer = m.operand(
            access,
            m[access].op.access().map(|_| usize::from(matches!(m[access].op, Op::Store(_))))?,
        );
        Memories::of(&Triple::parse(&m.triple))?;
        let bound = |it: Option<Md>| m.md_as_int(it?)?.to_u32();
        let is_excluded = |&space: &u32| {
            runs.chunks_exact(2).any(|run| (bound(run[0])..bound(run[1])).contains(&Some(space)))
        };
        let memories: [(_, &[u32]); 3] = [
            (Scope::Grid, &[GLOBAL, REGION, CONSTANT, CONSTANT_32_BIT]),
            (Scope::Group, &[LOCAL]),
            (Scope::Lane, &[PRIVATE]),
        ];
        let excluded = memories.into_iter().filter(|(_, spaces)| spaces.iter().all(is_excluded));
        Some((
            pointer,
            Self { excluded_scopes: excluded.map(|(it, _)| it).collect(), ..Self::default() },
        ))
    }

    /// What the bundles of `llvm.assume` say.
    fn assumed(m: &Module, call: Inst) -> impl Iterator<Item = (Value, Self)> {
        let is_assumption = m.called_intrinsic(call) == Some(Intrinsic::ASSUME);
        m.bundles(call).filter(move |_| is_assumption).filter_map(|(tag, inputs)| {
            let defined = Self { is_defined: true, ..Self::default() };
            Some(match (&m[tag], inputs) {
                (b"noundef", &[value]) => (value, defined),
                (b"nonnull", &[pointer]) => (pointer, Self { is_not_null: true, ..defined }),
                (b"align", &[pointer, align]) => {
                    let align = m.as_u64(align).filter(|it| it.is_power_of_two())?;
                    (pointer, Self { zero_bits: align - 1, ..defined })
                }
                _ => return None,
            })
        })
    }

    /// `None` if nothing is promised.
    pub fn action(self, m: &Module, value: Value) -> Option<Action> {
        if !self.is_defined
            && !self.is_not_null
            && self.range.is_none()
            && self.excluded_classes == 0
            && self.zero_bits == 0
            && self.excluded_scopes.is_empty()
        {
            return None;
        }
        let floats = m.float_kind(m.scalar_type(m.ty(value))).map(Floats::plain);
        Some(lanewise(move |turn, lane| {
            let checked = turn.arg(0, lane).iter().map(|scalar| {
                let memory = &turn.machine.memory;
                let is_in = |&scope: &Scope| {
                    memory
                        .find(scalar.low())
                        .is_some_and(|(it, _)| memory.object(it).scope == scope)
                };
                if scalar.is_defined() && self.excluded_scopes.iter().any(is_in) {
                    return Err(Stop::undefined(
                        "an access is to memory that its !noalias.addrspace rules out",
                    ));
                }
                let is_broken = self.is_not_null && scalar.bits.is_zero()
                    || scalar.low() & self.zero_bits != 0
                    || self.range.as_ref().is_some_and(|range| !range.contains(&scalar.bits))
                    || floats.is_some_and(|it| self.excluded_classes >> it.class(scalar) & 1 == 1);
                let scalar = scalar.clone().poisoned_if(is_broken && scalar.is_defined());
                if self.is_defined {
                    Stop::unless_defined("a 'noundef' value is", &scalar)?;
                }
                Ok(scalar)
            });
            checked.collect()
        }))
    }
}
