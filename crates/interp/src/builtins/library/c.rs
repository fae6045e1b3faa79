//! The little of C's library that test programs and device code call.

use smallvec::smallvec;
use wavepass_ir::ApInt;

use super::{Call, printf};
use crate::builtins::{generic, nvptx};
use crate::machine::{Action, Manner, Turn, lanewise};
use crate::stop::Stopping;
use crate::{Leaf, Scalar, Stop};

pub fn action(call: &Call) -> Option<Action> {
    if call.name == "abort" {
        return Some(generic::trap());
    }
    let width = call.int_result()?;
    let returning = |compute: fn(&mut Turn, u32) -> Stopping<i64>| {
        lanewise(move |turn, lane| {
            Ok(smallvec![ApInt::from_i64(width, compute(turn, lane)?).into()])
        })
    };
    Some(match call.name {
        "printf" if matches!(call.args.first()?[..], [Leaf { space: Some(_), .. }]) => {
            printf::of_operands(call)
        }
        "vprintf" if call.takes("pp") => printf::of_buffer(width),
        "puts" if call.takes("p") => returning(|turn, lane| {
            let line = string(turn, lane, 0)?;
            printf::emit(turn, &[&line[..], b"\n"].concat()).map(|()| 1)
        }),
        "putchar" if call.takes("i") => returning(|turn, lane| {
            let byte = turn.settled(0, lane, "a character that is")? as u8;
            printf::emit(turn, &[byte]).map(|()| byte.into())
        }),
        "strlen" if call.takes("p") => {
            returning(|turn, lane| Ok(string(turn, lane, 0)?.len() as i64))
        }
        "strcmp" if call.takes("pp") => {
            returning(|turn, lane| Ok(string(turn, lane, 0)?.cmp(&string(turn, lane, 1)?) as i64))
        }
        "memcmp" if call.takes("ppi") => returning(compare_bytes),
        "__nvvm_reflect" if call.takes("p") => nvptx::reflect(call.site),
        _ => return None,
    })
}

fn string(turn: &mut Turn, lane: u32, operand: usize) -> Stopping<Vec<u8>> {
    turn.read_string(lane, &turn.scalar(operand, lane).clone())
}

fn compare_bytes(turn: &mut Turn, lane: u32) -> Stopping<i64> {
    for offset in 0..turn.settled(2, lane, "a length that is")? {
        turn.machine.spend(1)?;
        let mut byte = |operand| -> Stopping<Scalar> {
            let address = turn.scalar(operand, lane).offset_by(offset as i64);
            let byte = turn.load(lane, &address, &[Leaf::int(8)], Manner::plain(0, 1))?.remove(0);
            Stop::unless_defined("a memcmp of a byte that is", &byte).map(|()| byte)
        };
        let order = byte(0)?.low().cmp(&byte(1)?.low());
        if order.is_ne() {
            return Ok(order as i64);
        }
    }
    Ok(0)
}
