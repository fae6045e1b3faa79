//! Shares the weights of a loop's test between it and its copy before the loop.

use wavepass_ir::{Inst, Module};
use wavepass_transform::{branch_weights, keep_branch_weights};

/// A loop that usually runs is taken to be skipped once in this many times.
const ENTRIES_PER_SKIP: u64 = 128;

/// There is no `guard` if the loop is always entered.
pub(super) fn share_out(
    m: &mut Module,
    guard: Option<Inst>,
    test: Inst,
    exits_first: bool,
) -> Option<()> {
    let in_order = |a, b| if exits_first { [a, b] } else { [b, a] };
    let [a, b] = branch_weights(m, test)?.try_into().ok()?;
    let [mut leaving, mut staying] = in_order(a, b);
    let (skips, entries, exits, repeats) = match (leaving, staying) {
        (0, _) => (0, staying.min(1), 0, staying),
        (_, 0) => (1, 0, 1, 0),
        _ => {
            let skips = match guard {
                None => 0,
                Some(_) if staying < leaving => leaving - staying,
                Some(_) => {
                    while leaving < ENTRIES_PER_SKIP && staying < 1 << 31 {
                        (leaving, staying) = (leaving * 2, staying * 2);
                    }
                    1
                }
            };
            (skips, leaving - skips, leaving - skips, staying.saturating_sub(leaving - skips))
        }
    };
    keep_branch_weights(m, test, &in_order(exits, repeats));
    keep_branch_weights(m, guard?, &in_order(skips, entries));
    Some(())
}
