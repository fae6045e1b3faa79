//! Runs passes on one function after another, and gathers the faults.

use std::collections::BTreeMap;
use std::env;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::fault::{self, Fault};

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

/// Checks `pipelines` on the functions that `generate` makes from the number of a round: `rounds`
/// of them, or as many as `REFINEMENT_SECONDS` allows.
pub fn check(
    pipelines: &[&str],
    rounds: usize,
    mut generate: impl FnMut(usize, &mut Rng) -> Option<String>,
) {
    let seed = setting("REFINEMENT_SEED").unwrap_or(22);
    let end = setting("REFINEMENT_SECONDS").map(|time| Instant::now() + Duration::from_secs(time));
    let mut shortest = BTreeMap::<_, Fault>::new();
    let (mut made, mut judged) = (0, 0);
    for round in (0..).take_while(|&round| end.map_or(round < rounds, |end| Instant::now() < end)) {
        let mut rng = Rng::with_seed(seed << 32 ^ round as u64);
        let Some(text) = generate(round, &mut rng) else { continue };
        made += 1;
        let Some(faults) = fault::find(&text, pipelines, rng.u64(..)) else { continue };
        judged += 1;
        for fault in faults.into_iter().map(Fault::shrunk) {
            let kind = (fault.is_in_llvm(), fault.cause());
            if shortest.get(&kind).is_none_or(|known| fault.input.len() < known.input.len()) {
                shortest.insert(kind, fault);
            }
        }
    }
    let list = |in_llvm: bool| {
        let faults = shortest.iter().filter(|((shared, _), _)| *shared == in_llvm);
        faults.map(|(_, fault)| format!("\n{fault}")).collect::<String>()
    };
    let (ours, shared) = (list(false), list(true));
    println!("seed {seed}: judged {judged} of {made} functions");
    if !shared.is_empty() {
        println!("LLVM has these faults too, and wavepass gives no warning:\n{shared}");
    }
    assert!(2 * judged > made, "too few functions were valid and could be run");
    assert!(ours.is_empty(), "wavepass has these faults:\n{ours}");
}
