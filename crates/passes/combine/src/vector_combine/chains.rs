//! Merges a chain of shuffles that each mix in a few lanes of one vector of another length.

use wavepass_ir::POISON_LANE;

use crate::rewriter::prelude::*;

/// `shuffle(rest, shuffle(source, resizing), mask)`
struct Mix {
    rest: Value,
    source: Value,
    resizing: Vec<u32>,
    mask: Vec<u32>,
    cost: u32,
}

impl Mix {
    fn of(r: &Rewriter, value: Value) -> Option<Mix> {
        let (count, (a, b, mask)) =
            (r.lanes(value)?, r.as_shuffle(value).filter(|&(a, ..)| r.ty(a) == r.ty(value))?);
        let is_piece =
            |side| r.as_shuffle(side).is_some_and(|(source, ..)| r.ty(source) != r.ty(value));
        let (rest, piece, turn) = match (is_piece(a), is_piece(b)) {
            (false, true) => (a, b, 0),
            (true, false) => (b, a, count),
            _ => return None,
        };
        let (source, other, resizing) = r.as_shuffle(piece).filter(|_| r.has_one_use(piece))?;
        let len = r.lanes(source).filter(|_| other == source || r.is_undef_or_poison(other))?;
        let wrapped = |mask: &[u32], turn: u32, len: u32| {
            mask.iter()
                .map(|&lane| if lane == POISON_LANE { lane } else { (lane + turn) % len })
                .collect()
        };
        let cost = r.cost(value) + r.cost(piece);
        Some(Mix {
            rest,
            source,
            resizing: wrapped(resizing, 0, len),
            mask: wrapped(mask, turn, 2 * count),
            cost,
        })
    }

    /// This and the mix that gives its `rest`, as one, if that is no dearer.
    fn extended(&self, r: &Rewriter) -> Option<Mix> {
        let inner = Mix::of(r, self.rest)
            .filter(|inner| inner.source == self.source && r.has_one_use(self.rest))?;
        let agree =
            |(&a, &b): (&u32, &u32)| (a == b || a.max(b) == POISON_LANE).then_some(a.min(b));
        let resizing: Vec<u32> =
            self.resizing.iter().zip(&inner.resizing).map(agree).collect::<Option<_>>()?;
        let mask: Vec<u32> =
            self.mask.iter().map(|&lane| *inner.mask.get(lane as usize).unwrap_or(&lane)).collect();
        let cost = r.shuffle_cost(self.source, &resizing) + r.shuffle_cost(self.rest, &mask);
        (cost <= self.cost + inner.cost).then_some(Mix { resizing, mask, cost, ..inner })
    }
}

/// `shuffle(shuffle(x, resize y), resize y)` → `shuffle(x, resize y)`
#[rule]
pub fn merge_resized_pieces(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(_, _, _) => {
            let Mix { rest, source, resizing, mask, .. } =
                std::iter::successors(Mix::of(r, value)?.extended(r), |mix| mix.extended(r))
                    .last()?;
            let count = mask.len() as u32;
            if mask.iter().all(|&lane| lane >= count) {
                let direct: Vec<u32> = mask
                    .iter()
                    .map(|&lane| *resizing.get((lane - count) as usize).unwrap_or(&POISON_LANE))
                    .collect();
                return Some(r.shuffle(source, None, &direct));
            }
            let piece = r.shuffle(source, None, &resizing);
            Some(r.shuffle(rest, Some(piece), &mask))
        }
    }
}
