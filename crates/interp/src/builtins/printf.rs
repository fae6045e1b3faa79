//! C's `printf`.

use fish_printf::{ToArg, printf_c_locale};
use smallvec::smallvec;
use wavepass_ir::FloatKind;

use crate::machine::{Action, Turn, lanewise};
use crate::ops::float::value_of;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Cause, Scalar, Stop};

const MAX_PRINTED: usize = 1 << 24;
/// A width or a precision of more digits could fill the memory in one conversion.
const MAX_DIGITS: usize = 4;

pub fn action(site: Site) -> Action {
    let kinds: Vec<_> =
        site.m.call_args(site.inst).iter().map(|&arg| site.float_kind(arg)).collect();
    let width = site.width();
    lanewise(move |turn, lane| {
        let format = turn.read_string(lane, &turn.scalar(0, lane).clone())?;
        let (mut rest, mut text, mut next) = (&format[..], Vec::new(), 1..kinds.len());
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            text.extend(&rest[..start]);
            let length =
                rest[start + 1..].iter().position(|byte| b"%csdiuoxXaAeEfFgGpn".contains(byte));
            let end = start
                + 2
                + length.ok_or_else(|| Stop::undefined("a format that ends in a conversion"))?;
            let conversion = String::from_utf8_lossy(&rest[start..end]);
            rest = &rest[end..];
            if conversion == "%%" {
                text.push(b'%');
                continue;
            }
            let index =
                next.next().ok_or_else(|| Stop::undefined("a printf with too few arguments"))?;
            text.extend(convert(turn, lane, &conversion, index, kinds[index])?.bytes());
        }
        text.extend(rest);
        turn.machine.printed.extend(&text);
        if turn.machine.printed.len() > MAX_PRINTED {
            return Err(Stop::new(
                Cause::Limit,
                format!("printf passed the limit of {MAX_PRINTED} bytes"),
            ));
        }
        Ok(smallvec![Scalar::int(64, text.len() as u64).resized(width)])
    })
}

fn convert(
    turn: &mut Turn,
    lane: u32,
    conversion: &str,
    index: usize,
    kind: Option<FloatKind>,
) -> Stopping<String> {
    let unknown = || Stop::not_modelled(format!("the conversion {conversion} of printf"));
    let is_huge = conversion.split(|it: char| !it.is_ascii_digit()).any(|it| it.len() > MAX_DIGITS);
    let ([value], false) = (turn.arg(index, lane), is_huge) else { return Err(unknown()) };
    let (value, string) = (value.clone(), &mut String::new());
    Stop::unless_defined("a printf of", &value)?;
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
            *string = String::from_utf8_lossy(&turn.read_string(lane, &value)?).into_owned();
            string.as_str().to_arg()
        }
        (_, Some(kind)) => value_of(kind, &value.bits).to_arg(),
        _ => return Err(unknown()),
    };
    let mut text = String::new();
    printf_c_locale(&mut text, conversion, &mut [argument]).map_err(|_| unknown())?;
    Ok(text)
}
