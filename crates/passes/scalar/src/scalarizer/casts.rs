//! A `bitcast` may make several pieces of one, or one of several.

use wavepass_ir::{CastOp, Inst, Op, Value};

use super::pieces::{Cut, join};
use super::{Scalarizer, numbered};

impl Scalarizer<'_> {
    pub(super) fn bitcast(&mut self, cast: Inst) -> Option<()> {
        let operand = self.m.operand(cast, 0);
        let [from, to] = [operand, cast.into()]
            .map(|vector| self.cut(self.m.ty(vector)).filter(|cut| cut.lanes % cut.packed == 0));
        let (from, to) = (from?, to?);
        let (mut source, mut pieces) = (self.source(operand, from, cast), Vec::new());
        if to.count() > from.count() {
            let middle = self.regrouped(to, from)?;
            for index in 0..from.count() {
                let piece = self.piece(&mut source, index);
                self.spread(piece, middle, cast, &mut pieces);
            }
            return self.record(cast, pieces, to);
        }
        let middle = self.regrouped(from, to)?;
        for index in 0..to.count() {
            let group = index * middle.count()..(index + 1) * middle.count();
            let parts: Vec<Value> = group.map(|part| self.piece(&mut source, part)).collect();
            let name = numbered(self.m.name(cast), ".i", index);
            let mut b = self.m.build_at(cast);
            let joined =
                if let [only] = parts[..] { only } else { join(&mut b, &parts, middle, &name) };
            pieces.push(b.cast(CastOp::BitCast, joined, to.piece, name));
        }
        self.record(cast, pieces, to)
    }

    /// One piece of `coarse`, as pieces of `fine`.
    fn regrouped(&self, fine: Cut, coarse: Cut) -> Option<Cut> {
        let (lane, lanes) = (self.m.scalar_type(fine.whole), fine.lanes / coarse.count() as u32);
        fine.count()
            .is_multiple_of(coarse.count())
            .then(|| Cut::with(self.m, lane, lanes, fine.packed))
    }

    fn spread(&mut self, mut piece: Value, cut: Cut, cast: Inst, pieces: &mut Vec<Value>) {
        // Without its own casts, it may already be of the right type.
        while piece.as_inst().is_some_and(|it| self.m[it].op == Op::Cast(CastOp::BitCast)) {
            piece = self.m.operand(piece, 0);
        }
        let name = self.m.suffixed(piece, ".cast");
        let vector = self.m.build_at(cast).cast(CastOp::BitCast, piece, cut.whole, name);
        let mut source = self.source(vector, cut, cast);
        pieces.extend((0..cut.count()).map(|index| self.piece(&mut source, index)));
    }
}
