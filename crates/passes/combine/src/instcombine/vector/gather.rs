//! Turns a chain of insertions of extracted lanes into one shuffle.

use wavepass_ir::POISON_LANE;

use super::{MAX_CHAIN, as_insertion, is_inner_link, lane_of};
use crate::instcombine::prelude::*;

/// An insertion of lane `from` of `source` into lane `to` of `rest`.
#[derive(Clone, Copy)]
struct Link {
    insert: Value,
    rest: Value,
    source: Value,
    from: u32,
    to: usize,
}

impl Link {
    fn of(m: &Module, insert: Value) -> Option<Link> {
        let (rest, scalar, to) = as_insertion(m, insert)?;
        let (source, from) =
            find!(m, scalar, extract(source, int(from)) => (source, lane_of(m, source, &from)?))?;
        Some(Link { insert, rest, source, from, to: to as usize })
    }
}

/// `insert(insert(v, a[0], 0), a[1], 1)` → `shuffle(v, a, ...)`
#[rule]
pub fn gather_into_shuffle(c: &mut Combiner, insert: Value) -> Outcome {
    match insert {
        insert(_, extract(_, _), _) if !is_inner_link(c, insert) => {
            let count = c.fixed_lanes(c.ty(insert))?;
            // Each round but the last widens one source.
            for _ in 0..MAX_CHAIN {
                // The last link names the right side of the shuffle.
                let last = Link::of(c, insert)?;
                let (right, width) = (last.source, c.fixed_lanes(c.ty(last.source))?);
                let earlier =
                    |link: &Link| Link::of(c, link.rest).filter(|next| next.source == right);
                let links: Vec<Link> =
                    std::iter::successors(Some(last), earlier).take(MAX_CHAIN as usize).collect();
                let (mut left, mut mask) = left_side(c, links.last()?.rest, right, count);
                let mut has_widened = false;
                for link in links.iter().rev() {
                    if c.ty(left) == c.ty(right) {
                        mask[link.to] = width + link.from;
                    } else {
                        has_widened |= widen_source(c, link, width, count).is_some();
                        (left, mask) = (link.insert, (0..count).collect());
                    }
                }
                if left != insert && right != insert {
                    return c.make_shuffle(left, Some(right), &mask);
                }
                has_widened.then_some(())?;
            }
            None
        }
    }
}

/// The vector and the mask that give `start`, in a shuffle whose other vector is `right`.
fn left_side(c: &mut Combiner, start: Value, right: Value, count: u32) -> (Value, Vec<u32>) {
    if c.is_poison(start) {
        return (c.poison_like(right), vec![POISON_LANE; count as usize]);
    }
    if c.is_null(start) {
        return (start, vec![0; count as usize]);
    }
    let mixed = Link::of(c, start).and_then(|link| {
        if link.rest != right {
            return Some((link.source, mask_of_two(c, start, [link.source, right], count)?));
        }
        let width = c.fixed_lanes(c.ty(link.source))?;
        let mut mask: Vec<u32> = (width..width + count).collect();
        mask[link.to] = link.from;
        Some((link.source, mask))
    });
    mixed.unwrap_or_else(|| (start, (0..count).collect()))
}

/// The mask that gives `vector`, if all its lanes come from `sources`.
fn mask_of_two(m: &Module, mut vector: Value, sources: [Value; 2], count: u32) -> Option<Vec<u32>> {
    let width = m.fixed_lanes(m.ty(sources[0])).filter(|_| m.ty(sources[0]) == m.ty(sources[1]))?;
    let offset =
        |source| sources.iter().position(|&known| known == source).map(|side| side as u32 * width);
    let mut mask = vec![None; count as usize];
    for _ in 0..MAX_CHAIN {
        if m.is_poison(vector) || sources.contains(&vector) {
            let untouched = |lane| offset(vector).map_or(POISON_LANE, |first| first + lane);
            return Some(
                mask.iter().zip(0..).map(|(from, lane)| from.unwrap_or(untouched(lane))).collect(),
            );
        }
        let (rest, scalar, to) = as_insertion(m, vector)?;
        let from = match Link::of(m, vector) {
            Some(link) => offset(link.source)? + link.from,
            None => m.is_poison(scalar).then_some(POISON_LANE)?,
        };
        mask[to as usize].get_or_insert(from);
        vector = rest;
    }
    None
}

/// Lets the extractions in this block read a copy of the link's source that has `wide` lanes.
fn widen_source(c: &mut Combiner, link: &Link, narrow: u32, wide: u32) -> Option<()> {
    let (source, block) = (link.source, c.block_of(link.insert.as_inst()?));
    let definition = source.as_inst().filter(|&inst| c[inst].op != Op::Phi);
    let position = match definition {
        Some(inst) => (!c[inst].op.is_terminator()).then(|| c.after(inst))?,
        None => c.first_insertion_point(c.block_of(c.operand(link.insert, 1).as_inst()?)),
    };
    (narrow < wide
        && c.block_at(position) == block
        && !source.is_constant()
        && !is_inner_link(c, link.insert))
    .then_some(())?;
    let mask: Vec<u32> =
        (0..wide).map(|lane| if lane < narrow { lane } else { POISON_LANE }).collect();
    let widened = c.at(position, |c| c.shuffle(source, None, &mask));
    if definition.is_some() {
        c.set_location(widened, None);
    }
    let is_read_here =
        |user: &Inst| c[*user].op == Op::ExtractElement && c.block_of(*user) == block;
    for old in c.inst_users(source).filter(is_read_here).collect::<Vec<_>>() {
        let new = c.at(old, |c| c.extract(widened, c.operand(old, 1), ""));
        c.replace(old.into(), new);
        c.requeue(old);
    }
    Some(())
}
