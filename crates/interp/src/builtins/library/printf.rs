//! `printf`, as C, OpenCL and CUDA have it.

use fish_printf::{ToArg, printf_c_locale};
use smallvec::smallvec;
use wavepass_ir::FloatKind;

use super::Call;
use crate::machine::{Action, Manner, Turn, lanewise};
use crate::ops::float::value_of;
use crate::scalar::Scalars;
use crate::stop::Stopping;
use crate::{Leaf, Scalar, Stop};

const MAX_PRINTED: usize = 1 << 24;
/// A width or a precision of more digits could fill the memory in one conversion.
const MAX_DIGITS: usize = 4;

/// Gives the value for a conversion, and its kind if it is a float.
type NextArgument<'a> =
    &'a mut dyn FnMut(&mut Turn, &str) -> Stopping<(Scalars, Option<FloatKind>)>;

pub fn of_operands(call: &Call) -> Action {
    let kinds: Vec<_> = call.args.iter().map(|shape| shape[0].float).collect();
    let width = call.site.width();
    lanewise(move |turn, lane| {
        let mut rest = kinds.iter().enumerate().skip(1);
        print(turn, lane, width, &mut |turn, _| {
            let (index, &kind) =
                rest.next().ok_or_else(|| Stop::undefined("a printf with too few arguments"))?;
            Ok((turn.arg(index, lane).into(), kind))
        })
    })
}

/// CUDA packs the arguments into a buffer, each at its own alignment.
pub fn of_buffer(width: u32) -> Action {
    lanewise(move |turn, lane| {
        let mut offset = 0u64;
        print(turn, lane, width, &mut |turn, conversion| {
            let leaf = match conversion.to_ascii_lowercase() {
                it if it.ends_with(['a', 'e', 'f', 'g']) => Leaf::of_float(FloatKind::Double),
                it if it.contains(['l', 'z', 's', 'p']) => Leaf::int(64),
                _ => Leaf::int(32),
            };
            let start = offset.next_multiple_of(leaf.bytes());
            offset = start + leaf.bytes();
            let address = turn.scalar(1, lane).offset_by(start as i64);
            Ok((turn.load(lane, &address, &[leaf], Manner::plain(0, 1))?, leaf.float))
        })
    })
}

pub fn emit(turn: &mut Turn, text: &[u8]) -> Stopping {
    turn.machine.printed.extend(text);
    if turn.machine.printed.len() > MAX_PRINTED {
        return Err(Stop::limit(format!("printf passed the limit of {MAX_PRINTED} bytes")));
    }
    Ok(())
}

fn print(turn: &mut Turn, lane: u32, width: u32, next: NextArgument) -> Stopping<Scalars> {
    let format = turn.read_string(lane, &turn.scalar(0, lane).clone())?;
    let (mut rest, before) = (&format[..], turn.machine.printed.len());
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        emit(turn, &rest[..start])?;
        let length =
            rest[start + 1..].iter().position(|byte| b"%csdiuoxXaAeEfFgGpn".contains(byte));
        let end = start
            + 2
            + length.ok_or_else(|| Stop::undefined("a format that ends in a conversion"))?;
        let conversion = String::from_utf8_lossy(&rest[start..end]);
        rest = &rest[end..];
        if conversion == "%%" {
            emit(turn, b"%")?;
            continue;
        }
        let (values, kind) = next(turn, &conversion)?;
        // OpenCL's `%v4hlf` is `%f` for each of four elements.
        let conversion =
            conversion.replacen(&format!("v{}", values.len()), "", 1).replace("hl", "");
        for (index, value) in values.iter().enumerate() {
            let text = convert(turn, lane, &conversion, value, kind)?;
            emit(turn, [if index == 0 { "" } else { "," }, &text].concat().as_bytes())?;
        }
    }
    emit(turn, rest)?;
    Ok(smallvec![Scalar::int(64, (turn.machine.printed.len() - before) as u64).resized(width)])
}

fn convert(
    turn: &mut Turn,
    lane: u32,
    conversion: &str,
    value: &Scalar,
    kind: Option<FloatKind>,
) -> Stopping<String> {
    let unknown = || Stop::not_modelled(format!("the conversion {conversion} of printf"));
    if conversion.split(|it: char| !it.is_ascii_digit()).any(|it| it.len() > MAX_DIGITS) {
        return Err(unknown());
    } else if value.is_loose() {
        turn.note_choice();
    }
    Stop::unless_defined("a printf of", value)?;
    let string = &mut String::new();
    let bits = match conversion.matches('h').count() {
        0 => value.bits.zext_or_trunc(value.width().min(64)),
        1 => value.bits.zext_or_trunc(16),
        _ => value.bits.zext_or_trunc(8),
    };
    let argument = match (conversion.as_bytes()[conversion.len() - 1], kind) {
        (b'd' | b'i', None) => bits.to_i64().unwrap_or_default().to_arg(),
        (b'u' | b'o' | b'x' | b'X', None) => bits.low_u64().to_arg(),
        (b'c', None) => char::from(bits.low_u64() as u8).to_arg(),
        (b's', None) => {
            *string = String::from_utf8_lossy(&turn.read_string(lane, value)?).into_owned();
            string.as_str().to_arg()
        }
        (_, Some(kind)) => value_of(kind, &value.bits).to_arg(),
        _ => return Err(unknown()),
    };
    let mut text = String::new();
    printf_c_locale(&mut text, conversion, &mut [argument]).map_err(|_| unknown())?;
    Ok(text)
}
