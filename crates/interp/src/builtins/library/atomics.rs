//! The atomics of OpenCL 1.2 and 2.0, and of CUDA and HIP.

use smallvec::smallvec;
use wavepass_ir::Ordering;

use super::Call;
use crate::Scalar;
use crate::machine::{Action, Change, Manner, lanewise};
use crate::scalar::Scalars;

pub fn action(call: &Call) -> Option<Action> {
    let name = call.name.strip_prefix("atom")?.to_ascii_lowercase();
    let name = name.trim_start_matches("ic").trim_start_matches('_').trim_start_matches("fetch_");
    // Those of OpenCL 2.0 are taken as sequentially consistent, whatever order they name.
    let operation = name.trim_end_matches("_explicit");
    let is_ordered = operation != name
        || call.name.contains("fetch")
        || matches!(name, "load" | "store" | "exchange");
    let [pointer] = call.args.first()?[..] else { return None };
    let shape = if operation == "store" { call.args.get(1)? } else { &call.result }.clone();
    let ([leaf], space) = (&shape[..], pointer.space?) else { return None };
    let (width, is_float) = (leaf.width, leaf.float.is_some());
    let ordering = if is_ordered { Ordering::SeqCst } else { Ordering::Monotonic };
    let manner = Manner { space, align: leaf.bytes().next_power_of_two(), ordering };
    let operands = call.args[1..].iter().take_while(|&arg| *arg == shape).count();
    let keyword = match (operation, operands) {
        ("load", _) => {
            return Some(lanewise(move |turn, lane| {
                turn.load(lane, &turn.scalar(0, lane).clone(), &shape, manner)
            }));
        }
        ("cmpxchg" | "cas", 2) => {
            return Some(lanewise(move |turn, lane| {
                let operands = [0, 1, 2].map(|index| turn.scalar(index, lane).clone());
                turn.compare_and_exchange(lane, &operands, &shape, manner)
            }));
        }
        ("inc", 0) => "add",
        ("dec", 0) => "sub",
        (_, 0) => return None,
        ("xchg" | "exch" | "exchange" | "store", _) => "xchg",
        ("add" | "sub" | "min" | "max", _) if is_float => &format!("f{operation}"),
        _ if is_float => return None,
        ("inc", _) => "uinc_wrap",
        ("dec", _) => "udec_wrap",
        ("min" | "max", _) if !call.is_signed => &format!("u{operation}"),
        ("add" | "sub" | "min" | "max" | "and" | "or" | "xor", _) => operation,
        _ => return None,
    };
    let change = Change::named(keyword, call.site.floats(call.site.inst))?;
    Some(lanewise(move |turn, lane| {
        let values: Scalars =
            if operands == 0 { smallvec![Scalar::int(width, 1)] } else { turn.arg(1, lane).into() };
        turn.modify(lane, &turn.scalar(0, lane).clone(), &shape, manner, change, &values)
    }))
}
