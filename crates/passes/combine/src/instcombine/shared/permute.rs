//! Recognises a byte swap or a bit reversal in an expression that moves bits about.

use std::rc::Rc;

use crate::instcombine::prelude::*;

const MAX_BITS: u32 = 128;
const MAX_DEPTH: u32 = 48;

/// For each bit of a value, the bit of the source that it copies, or `None` if it is zero.
type Origins = Rc<[Option<u8>]>;

/// `(x << 8) | (x >>u 8)` → `bswap(x)`, also for `bitreverse`, and under masks and casts
#[rule]
pub fn recognize_reversal(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(Or, _, _) | call(FSHL | FSHR | BSWAP) if !c.is_bool(value) => {
            let mut tracer = Tracer { m: c, source: None, traced: Vec::new() };
            let (origins, source) = (tracer.trace(value, 0)?, tracer.source?);
            let origins = &origins[..=origins.iter().rposition(Option::is_some)?];
            let top = origins.len() - 1;
            let moves_all = |origin: &dyn Fn(usize) -> usize| {
                origins
                    .iter()
                    .enumerate()
                    .all(|(place, from)| from.is_none_or(|from| usize::from(from) == origin(place)))
            };
            let intrinsic = match !is!(c, value, call(BSWAP))
                && origins.len().is_multiple_of(16)
                && moves_all(&|place| (top - place) ^ 7)
            {
                true => Intrinsic::BSWAP,
                false => moves_all(&|place| top - place).then_some(Intrinsic::BITREVERSE)?,
            };
            let mut mask = ApInt::zero(origins.len() as u32);
            (0..).zip(origins).for_each(|(place, from)| mask.set_bit(place, from.is_some()));
            let ty = c.with_scalar_type(c.ty(value), c.int_type(mask.bits()));
            let source = c.cast(c.resizing(source, ty, false), source, ty, "trunc");
            match (mask.is_all_ones(), ty == c.ty(value)) {
                (true, true) => make!(c, call(intrinsic, source)),
                (true, false) => make!(c, zext(call(intrinsic, source).named("rev"))),
                (false, true) => make!(c, and(call(intrinsic, source).named("rev"), mask)),
                (false, false) => {
                    make!(c, zext(and(call(intrinsic, source).named("rev"), mask).named("mask")))
                }
            }
        }
    }
}

struct Tracer<'m> {
    m: &'m Module,
    /// The one value that all bits must come from.
    source: Option<Value>,
    traced: Vec<(Value, Origins)>,
}

impl Tracer<'_> {
    fn trace(&mut self, value: Value, depth: u32) -> Option<Origins> {
        if let Some((_, origins)) = self.traced.iter().find(|(known, _)| *known == value) {
            return Some(origins.clone());
        }
        (depth < MAX_DEPTH && self.m.width(value) <= MAX_BITS).then_some(())?;
        let origins = self.follow(value, depth + 1)?;
        self.traced.push((value, origins.clone()));
        Some(origins)
    }

    fn follow(&mut self, value: Value, depth: u32) -> Option<Origins> {
        let (m, bits) = (self.m, self.m.width(value) as usize);
        let gather = |origin: &dyn Fn(usize) -> Option<u8>| Some((0..bits).map(origin).collect());
        if let Some((x, y)) = find!(m, value, or(x, y) => (x, y)) {
            let (x, y) = (self.trace(x, depth)?, self.trace(y, depth)?);
            x.iter().zip(&*y).map(|(&a, &b)| (a.or(b) == b.or(a)).then_some(a.or(b))).collect()
        } else if let Some((op, x, k)) =
            find!(m, value, binary(op @ (Shl | LShr | And), x, int(k)) => (op, x, k))
        {
            let (n, x) = (k.limited(MAX_BITS.into()) as usize, self.trace(x, depth)?);
            (op == And || n < bits).then_some(())?;
            gather(&|place| match op {
                Shl => x[place.checked_sub(n)?],
                LShr => *x.get(place + n)?,
                _ => x[place].filter(|_| k.bit(place as u32)),
            })
        } else if let Some(x) = find!(m, value, cast(ZExt | Trunc, x) => x) {
            let x = self.trace(x, depth)?;
            gather(&|place| *x.get(place)?)
        } else if let Some((reversal, x)) =
            find!(m, value, call(reversal @ (BSWAP | BITREVERSE), x) => (reversal, x))
        {
            let (x, within_byte) =
                (self.trace(x, depth)?, if reversal == Intrinsic::BSWAP { 7 } else { 0 });
            gather(&|place| x[(bits - 1 - place) ^ within_byte])
        } else if let Some((shift, x, y, n)) =
            find!(m, value, call(shift @ (FSHL | FSHR), x, y, int(n)) => (shift, x, y, n))
        {
            let (high, low) = (self.trace(x, depth)?, self.trace(y, depth)?);
            let n = (n.low_u128() % bits as u128) as usize;
            let skipped = if shift == Intrinsic::FSHL { bits - n } else { n };
            gather(&|place| {
                low.get(place + skipped).copied().unwrap_or_else(|| high[place + skipped - bits])
            })
        } else {
            self.source.replace(value).is_none().then(|| gather(&|place| Some(place as u8)))?
        }
    }
}
