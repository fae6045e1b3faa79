//! The instructions that only move lanes.

use wavepass_ir::{Inst, IntPredicate, Module, Op, POISON_LANE, Value};

use super::pieces::{Cut, lane_index};
use super::{Scalarizer, numbered};

/// Whether `index` is `lane`.
fn is_lane(m: &mut Module, index: Value, lane: usize, next: Inst) -> Value {
    let (constant, name) =
        (m.const_u64(m.ty(index), lane as u64), numbered(m.name(index), ".is.", lane));
    m.build_at(next).icmp(IntPredicate::Eq, index, constant, name)
}

impl Scalarizer<'_> {
    /// The piece of a constant lane and its place there; `Some(None)` for a lane that is variable.
    fn locate(&self, index: Value, cut: Cut) -> Option<Option<(usize, u32)>> {
        match self.m.as_int(index) {
            Some(lane) => {
                let lane = lane.to_u32().filter(|&lane| lane < cut.lanes)?;
                Some(Some(((lane / cut.packed) as usize, lane % cut.packed)))
            }
            None => (self.options.splits_variable_lanes && cut.packed == 1).then_some(None),
        }
    }

    pub(super) fn insert(&mut self, insert: Inst) -> Option<()> {
        let [vector, value, index] = [0, 1, 2].map(|it| self.m.operand(insert, it));
        let cut = self.cut(self.m.ty(insert))?;
        let (place, mut source) = (self.locate(index, cut)?, self.source(vector, cut, insert));
        let mut pieces = Vec::new();
        for piece in 0..cut.count() {
            pieces.push(match place {
                Some((target, _)) if target != piece => self.piece(&mut source, piece),
                Some(_) if cut.lanes_of(piece).len() == 1 => value,
                Some((_, lane)) => {
                    let (old, lane) = (self.piece(&mut source, piece), lane_index(self.m, lane));
                    self.m.build_at(insert).insert_element(old, value, lane, "")
                }
                None => {
                    let is_target = is_lane(self.m, index, piece, insert);
                    let old = self.piece(&mut source, piece);
                    let name = numbered(self.m.name(insert), ".i", piece);
                    self.m.build_at(insert).select(is_target, value, old, name)
                }
            });
        }
        self.record(insert, pieces, cut)
    }

    pub(super) fn extract(&mut self, extract: Inst) -> Option<()> {
        let [vector, index] = [0, 1].map(|it| self.m.operand(extract, it));
        let cut = self.cut(self.m.ty(vector))?;
        let (place, mut source) = (self.locate(index, cut)?, self.source(vector, cut, extract));
        let result = match place {
            Some((piece, _)) if cut.lanes_of(piece).len() == 1 => self.piece(&mut source, piece),
            Some((piece, lane)) => {
                let (piece, lane) = (self.piece(&mut source, piece), lane_index(self.m, lane));
                self.m.build_at(extract).extract_element(piece, lane, "")
            }
            None => (0..cut.count()).fold(self.m.poison(cut.piece), |otherwise, lane| {
                let is_target = is_lane(self.m, index, lane, extract);
                let value = self.piece(&mut source, lane);
                let name = numbered(self.m.name(extract), ".upto", lane);
                self.m.build_at(extract).select(is_target, value, otherwise, name)
            }),
        };
        // This may be a piece that was made for an earlier user.
        if result != extract {
            self.m.replace_all_uses(extract, result);
            self.replaced.push(extract);
        }
        Some(())
    }

    pub(super) fn shuffle(&mut self, shuffle: Inst) -> Option<()> {
        let Op::ShuffleVector(mask) = self.m[shuffle].op else { return None };
        let [cut, input] = [shuffle.into(), self.m.operand(shuffle, 0)]
            .map(|vector| self.cut(self.m.ty(vector)).filter(|cut| cut.packed == 1));
        let (cut, input, mask) = (cut?, input?, self.m[mask].to_vec());
        let mut sides =
            [0, 1].map(|side| self.source(self.m.operand(shuffle, side), input, shuffle));
        let pieces = mask.into_iter().map(|lane| match lane {
            POISON_LANE => self.m.poison(cut.piece),
            _ => {
                self.piece(&mut sides[(lane / input.lanes) as usize], (lane % input.lanes) as usize)
            }
        });
        let pieces = pieces.collect();
        self.record(shuffle, pieces, cut)
    }
}
