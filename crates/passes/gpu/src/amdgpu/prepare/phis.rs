//! Splits a phi of a wide vector into phis of one register each, so that unused lanes can die.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, Inst, Intrinsic, Module, Op, Type, Value, Visit, depth_first};

use super::{ALWAYS_SPLIT_PHIS, GLOBAL_ISEL, Preparer, SPLIT_PHIS, WIDEST_PHI};
use crate::emit::Emitter;

/// Lanes of a vector that share a register.
#[derive(Clone, Copy)]
struct Slice {
    start: u32,
    len: u32,
}

impl Slice {
    fn all(lanes: u32, lane_bits: u64) -> impl Iterator<Item = Slice> {
        let len = if matches!(lane_bits, 8 | 16) { 32 / lane_bits as u32 } else { 1 };
        let whole = (0..lanes / len).map(move |index| Slice { start: index * len, len });
        whole.chain((lanes / len * len..lanes).map(|start| Slice { start, len: 1 }))
    }

    /// At the end of `from`.
    fn cut(self, m: &mut Module, vector: Value, from: Block, name: &str) -> Value {
        let end = m.terminator(from);
        let e = &mut Emitter::at(m, end);
        if let Some(inst) = vector.as_inst() {
            e.loc = e[inst].loc;
        }
        if self.len > 1 {
            return e.pick_lanes(vector, &Vec::from_iter(self.start..self.start + self.len), name);
        }
        let index = e.const_u64(Type::I64, self.start.into());
        e.extract_element(vector, index, name)
    }
}

impl Preparer<'_> {
    pub(super) fn split_phi(&mut self, phi: Inst) -> Option<()> {
        let (ty, options) = (self.m.ty(phi), self.options);
        let lanes = self.m.fixed_lanes(ty).filter(|&it| it > 1)?;
        if !options.flag_or(&SPLIT_PHIS, true)
            || options.flag(&GLOBAL_ISEL)
            || self.m.size_in_bits(ty) <= options.count(&WIDEST_PHI).unwrap_or(32).into()
            || !(options.flag(&ALWAYS_SPLIT_PHIS) || self.is_worth_splitting(phi))
        {
            return None;
        }
        let (block, lane_type) = (self.m.block_of(phi), self.m.scalar_type(ty));
        let incoming: Vec<(Value, Block)> = self.m.incoming(phi).collect();
        let slices = Slice::all(lanes, self.m.size_in_bits(lane_type));
        let e = &mut Emitter::at(self.m, phi);
        let mut parts = Vec::new();
        for slice in slices {
            let part_type =
                if slice.len > 1 { e.vector_type(lane_type, slice.len) } else { lane_type };
            let start = e.after_phis(block);
            e.go_to(start);
            let part = e.phi(part_type, incoming.len(), "");
            // Several edges from one block must bring the same value.
            let mut cuts = FxHashMap::default();
            for (number, &(vector, from)) in (parts.len() * incoming.len()..).zip(&incoming) {
                let name = format!("largephi.extractslice{number}");
                let cut = *cuts.entry(from).or_insert_with(|| slice.cut(e, vector, from, &name));
                e.add_incoming(part, cut, from);
            }
            parts.push((slice, part));
        }
        let mut whole = e.poison(ty);
        for (number, (slice, part)) in parts.into_iter().enumerate() {
            let name = format!("largephi.insertslice{number}");
            let index = e.const_u64(Type::I64, slice.start.into());
            whole = if slice.len > 1 {
                let (types, arguments) = ([ty, e.ty(part)], [whole, part.into(), index]);
                e.intrinsic_named(Intrinsic::VECTOR_INSERT, &types, &arguments, &name)
            } else {
                e.insert_element(whole, part.into(), index, name)
            };
        }
        self.replace(phi, whole)
    }

    /// Phis that feed each other are split together or not at all: if two in three would gain.
    fn is_worth_splitting(&mut self, phi: Inst) -> bool {
        if let Some(&known) = self.worth_splitting.get(&phi) {
            return known;
        }
        let m = &*self.m;
        let linked = |it: Inst| {
            m.operands(it).iter().copied().chain(m.users(it)).filter_map(|it| m.as_phi(it))
        };
        let web: Vec<Inst> = depth_first([phi], linked).filter_map(Visit::entered).collect();
        let gaining = web.iter().filter(|&&it| m.operands(it).iter().any(|&it| comes_apart(m, it)));
        let is_worth = gaining.count() >= (web.len() * 2).div_ceil(3);
        self.worth_splitting.extend(web.into_iter().map(|it| (it, is_worth)));
        is_worth
    }
}

/// Whether instruction selection, which sees one block, can get at the lanes of `vector` for free.
fn comes_apart(m: &Module, mut vector: Value) -> bool {
    let lanes = m.fixed_lanes(m.ty(vector)).unwrap_or_default();
    let is_beside = |inst: Inst, operand: Value| {
        operand.as_inst().is_some_and(|it| m.block_of(it) == m.block_of(inst))
    };
    let (mut set, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some(insert) = vector.as_inst().filter(|&it| m[it].op == Op::InsertElement) {
        vector = m.operand(insert, 0);
        let Some(lane) = m.as_u64(m.operand(insert, 2)).filter(|&it| it < lanes.into()) else {
            return false;
        };
        if vector.as_inst().is_some() && !is_beside(insert, vector) || !seen.insert(insert) {
            return false;
        }
        set.insert(lane);
        if set.len() == lanes as usize {
            return true;
        }
    }
    let shuffle = vector.as_inst().filter(|&it| matches!(m[it].op, Op::ShuffleVector(_)));
    vector.is_constant()
        || shuffle.is_some_and(|it| {
            m.operand(it, 1).is_constant() || m.operands(it).iter().any(|&side| is_beside(it, side))
        })
}
