//! The attributes that restrict an argument or a result.

use wavepass_ir::{ApInt, AttrKind, Attributes, Module, Type};

use super::{Lanes, Stop, float};

/// A lane that breaks `range` or `nofpclass` is poison, and poison breaks `noundef`.
pub fn keep_promises(
    m: &Module,
    attrs: &Attributes,
    ty: Type,
    mut value: Lanes,
) -> Result<Lanes, Stop> {
    let kind = m.float_kind(m.scalar_type(ty));
    let is_ruled_out = |lane: &mut ApInt| {
        let class = kind.map(|kind| float::class(float::from_bits(kind, lane)));
        attrs.range().is_some_and(|(lower, upper)| lane.sub(lower).uge(&upper.sub(lower)))
            || class.is_some_and(|class| attrs.no_fp_class().contains(class))
    };
    for lane in &mut value {
        lane.take_if(is_ruled_out);
    }
    if attrs.has(AttrKind::NoUndef) && value.contains(&None) {
        return Err(Stop::Undefined);
    }
    Ok(value)
}
