//! In a loop that runs until a counter equals a limit, the counter lies between its start and that.

use wavepass_analysis::evolution::{self, Solver};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use wavepass_ir::{Block, Module, Value};

use super::Test;
use super::events::{Events, Fact};

/// A header that goes on to `body` while `phi` differs from `limit`.
struct Counter {
    phi: Value,
    limit: Value,
    body: Block,
    /// What the phi is on entering the loop.
    first: Value,
}

impl Counter {
    fn of(m: &Module, loops: &Loops, cycle: Cycle) -> Option<Counter> {
        let header = loops.header(cycle);
        let (condition, yes, no) = m.as_conditional_branch(m.terminator(header))?;
        let (predicate, left, right) = m.as_icmp(condition)?;
        let (phi, limit) = if m.as_phi(left).is_some() { (left, right) } else { (right, left) };
        let (body, exit) = match predicate {
            Ne => (yes, no),
            Eq => (no, yes),
            _ => return None,
        };
        let own =
            m.as_phi(phi).filter(|&it| m.block_of(it) == header && m.operands(it).len() == 2)?;
        let (first, _) = m.incoming(own).find(|&(_, from)| !loops.contains(cycle, from))?;
        (body != header && loops.contains(cycle, body) && !loops.contains(cycle, exit))
            .then_some(Counter { phi, limit, body, first })
    }
}

pub(super) fn scan(
    events: &mut Events,
    s: &mut Solver,
    loops: &Loops,
    header: Block,
) -> Option<()> {
    let cycle = loops.headed_by(header)?;
    let Counter { phi, limit, body, first } = Counter::of(s.m, loops, cycle)?;
    let recurrence = s.covers(s.m.ty(phi)).then(|| s.of(phi))?;
    (s[recurrence].cycle() == Some(cycle)).then_some(())?;
    let origin = s[recurrence].terms[0];
    let start = s.int(origin).map_or(first, |int| s.m.const_ap_int(int));
    let rises = [Ugt, Sgt].map(|test| {
        s.lasting_outcome(evolution::Test::new(test, recurrence, origin)) == Some(true)
    });
    for (at_least, _) in [Uge, Sge].into_iter().zip(rises).filter(|&(_, rises)| rises) {
        events.give(body, Test::new(at_least, phi, start).into());
    }
    let step = s.step(recurrence);
    let step = s.int(step).filter(|_| loops.is_invariant(s.m, cycle, limit))?;
    let mut give = |block, test, proviso| {
        events.give(block, Fact { proviso: Some(proviso), ..Fact::from(test) })
    };
    if step.is_all_ones() {
        for (strictly, proviso) in [(Uge, Ule), (Sge, Sle), (Ugt, Ule), (Sgt, Sle)] {
            let (high, low) =
                if strictly.is_true_when_equal() { (start, phi) } else { (phi, limit) };
            give(body, Test::new(strictly, high, low), Test::new(proviso, limit, start));
        }
        return Some(());
    }
    step.is_strictly_positive().then_some(())?;
    if !step.is_one() {
        // Otherwise the counter could step over the limit.
        let end = s.of(limit);
        let distance = s.difference(end, origin)?;
        s.multiple(distance).urem(&step).is_zero().then_some(())?;
    }
    let [unsigned, signed] = [Ule, Sle].map(|predicate| Test::new(predicate, start, limit));
    for ((at_least, proviso), rises) in [(Uge, unsigned), (Sge, signed)].into_iter().zip(rises) {
        if !rises {
            give(body, Test::new(at_least, phi, start), proviso);
        }
    }
    give(body, Test::new(Ult, phi, limit), unsigned);
    give(body, Test::new(Slt, phi, limit), signed);
    for exit in loops.exit_targets(s.m, cycle).filter(|&exit| s.dominators.dominates(header, exit))
    {
        give(exit, Test::new(Ule, phi, limit), unsigned);
    }
    Some(())
}
