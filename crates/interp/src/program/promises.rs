//! What attributes and metadata promise of a value, and what follows if that is broken.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{Arg, AttrKind, AttrPlace, Attributes, Inst, MdKind, Module, Op, Value};

use crate::Stop;
use crate::machine::{Action, lanewise};
use crate::ops::float::Floats;

#[derive(Default)]
pub struct Promises {
    /// Breaking this one is undefined. The others make poison.
    is_defined: bool,
    is_not_null: bool,
    range: Option<ConstantRange>,
    excluded_classes: u32,
}

impl Promises {
    fn of_attributes(sets: &[&Attributes]) -> Self {
        let has = |kind| sets.iter().any(|set| set.has(kind));
        Self {
            is_defined: has(AttrKind::NoUndef),
            is_not_null: has(AttrKind::NonNull),
            range: None,
            excluded_classes: sets
                .iter()
                .fold(0, |all, set| all | u32::from(set.no_fp_class().bits())),
        }
    }

    pub fn of_parameter(m: &Module, arg: Arg) -> Self {
        Self { range: declared_range(m, arg.into()), ..Self::of_attributes(&[m.arg_attrs(arg)]) }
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

    /// Only `noundef`: the others make poison of the callee's copy, and not of the caller's value.
    pub fn of_arguments(m: &Module, inst: Inst) -> impl Iterator<Item = (Value, Self)> {
        let args = if let Op::Call(_) = m[inst].op { m.call_args(inst) } else { &[] };
        args.iter().enumerate().map(move |(index, &arg)| {
            let is_defined = m.call_has_attr_at(inst, AttrPlace::Param(index), AttrKind::NoUndef);
            (arg, Self { is_defined, ..Self::default() })
        })
    }

    /// `None` if nothing is promised.
    pub fn action(self, m: &Module, value: Value) -> Option<Action> {
        if !self.is_defined
            && !self.is_not_null
            && self.range.is_none()
            && self.excluded_classes == 0
        {
            return None;
        }
        let floats = m.float_kind(m.scalar_type(m.ty(value))).map(Floats::plain);
        Some(lanewise(move |turn, lane| {
            let checked = turn.arg(0, lane).iter().map(|scalar| {
                let is_broken = self.is_not_null && scalar.bits.is_zero()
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
