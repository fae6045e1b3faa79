//! OpenCL's conversions, and its loads and stores of vectors.

use wavepass_ir::{ApInt, FloatKind, Round};

use super::Call;
use crate::machine::{Action, Manner, Turn, elementwise, lanewise};
use crate::ops::float::Floats;
use crate::ops::{casts, integer, rounding};
use crate::scalar::Scalars;
use crate::stop::Stopping;
use crate::{Leaf, Scalar};

pub fn action(call: &Call) -> Option<Action> {
    let words: Vec<&str> = call.name.split('_').collect();
    let round = words.iter().find_map(|word| rounding::named(word));
    let stem = words[0].trim_end_matches(|it: char| it.is_ascii_digit());
    let is_half = words.get(1).is_some_and(|word| word.starts_with("half"));
    match stem {
        "convert" if call.takes("A") && call.args[0].len() == call.result.len() => {
            convert(call, !words.get(1)?.starts_with('u'), words.contains(&"sat"), round)
        }
        "vload" if call.takes("ip") => load(call, is_half),
        "vstore" if call.takes("Aip") && call.result.is_empty() => store(call, is_half, round),
        _ => None,
    }
}

fn convert(call: &Call, to_signed: bool, saturates: bool, round: Option<Round>) -> Option<Action> {
    let (site, from_signed, width) = (call.site, call.is_signed, call.result[0].width);
    let (from, to) = (site.floats(site.operand(0)), site.floats(site.inst));
    let nearest = round.unwrap_or(Round::NearestTiesToEven);
    Some(match (call.args[0][0].is_int(), call.result[0].is_int()) {
        _ if call.args[0][0].width.max(width) > 64 => return None,
        (true, true) => elementwise(move |x| {
            let mut number =
                if from_signed { x[0].signed().into() } else { i128::from(x[0].low()) };
            if saturates {
                let least = if to_signed { -(1 << (width - 1)) } else { 0 };
                number = number.clamp(least, least + (1 << width) - 1);
            }
            Scalar::derived(ApInt::from_i64(width, number as i64), x)
        }),
        (true, false) => {
            call.result[0].float?;
            elementwise(move |x| casts::int_to_float_rounding(to, x[0], from_signed, nearest))
        }
        (false, true) => {
            call.args[0][0].float?;
            elementwise(move |x| {
                let whole =
                    rounding::to_integral(from.read(x[0]), round.unwrap_or(Round::TowardZero));
                let result = casts::float_to_int(whole, x[0], width, to_signed, saturates);
                // Out of range, each vendor does as it likes.
                if x[0].is_poison() { result } else { integer::freeze(&result) }
            })
        }
        (false, false) => {
            call.args[0][0].float.and(call.result[0].float)?;
            elementwise(move |x| to.result(rounding::narrow(to.kind, from.read(x[0]), nearest), x))
        }
    })
}

/// How a vector lies in memory, at an index that is counted in such vectors.
struct Stored {
    shape: Vec<Leaf>,
    manner: Manner,
    /// The operand with the index. The pointer follows it.
    index: usize,
}

const HALF: FloatKind = FloatKind::Half;

impl Stored {
    fn of(call: &Call, vector: &[Leaf], is_half: bool, index: usize) -> Option<Self> {
        let own = *vector.first()?;
        let element = if is_half { own.float.map(|_| Leaf::of_float(HALF))? } else { own };
        let shape = (0..vector.len() as u64).map(|index| element.at(index)).collect();
        let manner = Manner::plain(call.site.space(index + 1), element.bytes().next_power_of_two());
        element.width.is_multiple_of(8).then_some(Self { shape, manner, index })
    }

    fn address(&self, turn: &mut Turn, lane: u32) -> Stopping<Scalar> {
        let index = turn.settled(self.index, lane, "an index that is")?;
        let offset = index.wrapping_mul(self.shape.len() as u64 * self.shape[0].bytes());
        Ok(turn.scalar(self.index + 1, lane).offset_by(offset as i64))
    }
}

fn load(call: &Call, is_half: bool) -> Option<Action> {
    let (stored, floats) =
        (Stored::of(call, &call.result, is_half, 0)?, call.site.floats(call.site.inst));
    Some(lanewise(move |turn, lane| {
        let address = stored.address(turn, lane)?;
        let values = turn.load(lane, &address, &stored.shape, stored.manner)?;
        let widen = |half| casts::float_to_float(Floats::plain(HALF), floats, half);
        Ok(if is_half { values.iter().map(widen).collect() } else { values })
    }))
}

fn store(call: &Call, is_half: bool, round: Option<Round>) -> Option<Action> {
    let (stored, floats) =
        (Stored::of(call, &call.args[0], is_half, 1)?, call.site.floats(call.site.operand(0)));
    let round = round.unwrap_or(Round::NearestTiesToEven);
    Some(lanewise(move |turn, lane| {
        let narrow =
            |x| Floats::plain(HALF).result(rounding::narrow(HALF, floats.read(x), round), &[x]);
        let values = turn.arg(0, lane);
        let values: Scalars =
            if is_half { values.iter().map(narrow).collect() } else { values.into() };
        let address = stored.address(turn, lane)?;
        turn.store(lane, &address, &stored.shape, &values, stored.manner).map(|()| Scalars::new())
    }))
}
