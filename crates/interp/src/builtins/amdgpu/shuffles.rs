//! Moves between lanes: permutes, swizzles and DPP.

use crate::builtins::waves::{read_lane, zero};
use crate::machine::{Action, Turn, lanewise};
use crate::scalar::Scalars;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Scalar, Stop};

const ROW: u32 = 16;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let immediate = |index| Some(site.m.as_u64(site.operand(index))? as u32);
    Some(match name {
        "ds.bpermute" => read_lane(1, zero, addressed_lane),
        "ds.permute" => Box::new(|turn| {
            let mut received = vec![zero(32); 64];
            // Where several lanes send to one, the highest wins.
            for lane in turn.active.lanes() {
                received[addressed_lane(turn, lane)? as usize] = turn.scalar(1, lane).clone();
            }
            turn.active
                .lanes()
                .for_each(|lane| turn.set_element(lane, 0, received[lane as usize].clone()));
            Ok(())
        }),
        "ds.swizzle" => {
            let pattern = immediate(1)? & 0xFFFF;
            read_lane(0, zero, move |_, lane| Ok(lane & 32 | swizzled(pattern, lane & 31) & 31))
        }
        "mov.dpp8" => {
            let selectors = immediate(1)?;
            read_lane(0, zero, move |_, lane| Ok(lane & !7 | selectors >> (3 * (lane & 7)) & 7))
        }
        "update.dpp" => data_parallel(1, [2, 3, 4, 5].map(immediate))?,
        "mov.dpp" => data_parallel(0, [1, 2, 3, 4].map(immediate))?,
        "permlane64" => read_lane(0, Scalar::undef, |turn, lane| {
            Ok((lane ^ 32) % turn.machine.geometry.wave_size)
        }),
        "permlane16" | "permlanex16" => {
            let other_row = if name == "permlane16" { 0 } else { ROW };
            within_rows(immediate(4)?, immediate(5)?, move |turn, lane| {
                let half = if lane % ROW < 8 { 2 } else { 3 };
                let selectors =
                    turn.settled(half, turn.active.first(), "a selector that is")? as u32;
                Ok((lane & !15 ^ other_row) | selectors >> (4 * (lane & 7)) & 15)
            })
        }
        "permlane16.var" | "permlanex16.var" => {
            let other_row = if name == "permlane16.var" { 0 } else { ROW };
            within_rows(immediate(3)?, immediate(4)?, move |turn, lane| {
                Ok((lane & !15 ^ other_row)
                    | turn.settled(2, lane, "a selector that is")? as u32 & 15)
            })
        }
        "permlane16.swap" => swap(16),
        "permlane32.swap" => swap(32),
        _ => return None,
    })
}

/// The lane whose number, times four, is the first operand.
fn addressed_lane(turn: &mut Turn, lane: u32) -> Stopping<u32> {
    let (device, wave_size) = (turn.machine.device, turn.machine.geometry.wave_size);
    let reach = if device.permutes_whole_wave { wave_size } else { 32 };
    Ok(lane - lane % reach + turn.settled(0, lane, "a lane that is")? as u32 / 4 % reach)
}

/// The source of a lane among 32.
fn swizzled(pattern: u32, lane: u32) -> u32 {
    let [low, middle, high] = [0, 5, 10].map(|start| pattern >> start & 31);
    match pattern {
        0xE000.. => lane.reverse_bits() >> 27 >> low.count_ones() | lane & low,
        0xC000.. => {
            let moved = if high & 1 == 1 { lane.wrapping_sub(middle) } else { lane + middle };
            lane & low | moved & !low
        }
        0x8000.. => within_quad(pattern, lane),
        _ => (lane & low | middle) ^ high,
    }
}

fn within_quad(selectors: u32, lane: u32) -> u32 {
    lane & !3 | selectors >> (2 * (lane & 3)) & 3
}

/// The lane that DPP reads, unless that is out of range. The outer `None` is for no valid control.
fn dpp_source(control: u32, lane: u32) -> Option<Option<u32>> {
    let (row, column, count) = (lane & !15, lane & 15, control & 15);
    Some(match control {
        0x000..=0x0FF => Some(within_quad(control, lane)),
        0x101..=0x10F => (column + count < ROW).then_some(lane + count),
        0x111..=0x11F => (column >= count).then(|| lane - count),
        0x121..=0x12F => Some(row + (column + ROW - count) % ROW),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13C => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15F => Some(row | count),
        0x160..=0x16F => Some(lane ^ count),
        _ => return None,
    })
}

/// `moved` is the operand that moves. One before it is what a lane keeps if it is not written.
fn data_parallel(moved: usize, immediates: [Option<u32>; 4]) -> Option<Action> {
    let [Some(control), Some(rows), Some(banks), Some(reads_zero)] = immediates else {
        return None;
    };
    dpp_source(control, 0)?;
    Some(lanewise(move |turn, lane| {
        let is_enabled = rows >> (lane / ROW) & 1 == 1 && banks >> (lane / 4 % 4) & 1 == 1;
        let source = dpp_source(control, lane).flatten().filter(|&it| turn.active.has(it));
        Ok(match source {
            Some(source) if is_enabled => turn.arg(moved, source).into(),
            None if is_enabled && reads_zero == 1 => all(turn, zero),
            _ if moved == 0 => all(turn, Scalar::poison),
            _ => turn.arg(0, lane).into(),
        })
    }))
}

/// A value of the first operand's type.
fn all(turn: &Turn, make: fn(u32) -> Scalar) -> Scalars {
    turn.arg(0, turn.active.first()).iter().map(|own| make(own.width())).collect()
}

fn within_rows(
    fetches_inactive: u32,
    reads_zero: u32,
    source: impl Fn(&mut Turn, u32) -> Stopping<u32> + 'static,
) -> Action {
    lanewise(move |turn, lane| {
        let source = source(turn, lane)?;
        Ok(match (turn.active.has(source), fetches_inactive, reads_zero) {
            (true, ..) => turn.arg(1, source).into(),
            (_, 1, _) => all(turn, Scalar::undef),
            (.., 1) => all(turn, zero),
            _ => turn.arg(0, lane).into(),
        })
    })
}

/// The odd runs of `length` lanes of the first operand change places with the even ones of the second.
fn swap(length: u32) -> Action {
    lanewise(move |turn, lane| {
        let other = lane ^ length;
        if !turn.active.has(other) {
            return Err(Stop::not_modelled("a swap with a lane that is not active"));
        }
        let [first, second] = match lane & length {
            0 => [turn.scalar(0, lane), turn.scalar(0, other)],
            _ => [turn.scalar(1, other), turn.scalar(1, lane)],
        };
        Ok([first, second].into_iter().cloned().collect())
    })
}
