//! Taking a vector apart, and putting it together.

use wavepass_ir::{Builder, Def, Flags, Inst, Module, Op, POISON_LANE, Position, Type, Value};

use super::{Scalarizer, numbered};

/// How a vector type is divided.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub whole: Type,
    pub lanes: u32,
    /// The lanes in each piece. The last may have fewer.
    pub packed: u32,
    /// The type of a full piece; that of a lane if it has only one.
    pub piece: Type,
}

impl Cut {
    /// `None` for what is no vector, or is small enough already.
    pub fn of(m: &Module, whole: Type, min_bits: u32) -> Option<Cut> {
        let (lanes, lane) = (m.fixed_lanes(whole)?, m.scalar_type(whole));
        let fitting = min_bits.checked_div(m.scalar_bits(lane)).filter(|_| !m.is_ptr(lane));
        let packed = fitting.filter(|_| lanes > 1).unwrap_or(1).max(1);
        (packed == 1 || packed < lanes).then(|| Cut::with(m, lane, lanes, packed))
    }

    pub fn with(m: &Module, lane: Type, lanes: u32, packed: u32) -> Cut {
        let piece = if packed == 1 { lane } else { m.vector_type(lane, packed) };
        Cut { whole: m.vector_type(lane, lanes), lanes, packed, piece }
    }

    pub fn count(self) -> usize {
        self.lanes.div_ceil(self.packed) as usize
    }

    pub fn lanes_of(self, index: usize) -> std::ops::Range<u32> {
        let first = index as u32 * self.packed;
        first..self.lanes.min(first + self.packed)
    }

    pub fn type_of(self, m: &Module, index: usize) -> Type {
        match self.lanes_of(index).len() as u32 {
            1 => m.scalar_type(self.whole),
            lanes => m.vector_type(m.scalar_type(self.whole), lanes),
        }
    }
}

/// A vector, or a pointer to one, whose pieces are made as they are asked for.
pub(super) struct Source {
    pub cut: Cut,
    /// What the pieces are remembered under. Those of a constant are not.
    key: Option<Value>,
    /// What is left to look at, once the `insertelement`s on top are peeled off.
    rest: Value,
    position: Position,
}

pub(super) fn lane_index(m: &mut Module, lane: u32) -> Value {
    m.const_u64(Type::I64, lane.into())
}

impl Scalarizer<'_> {
    /// The pieces go right after the definition, so that all users can share them.
    pub(super) fn source(&mut self, value: Value, cut: Cut, user: Inst) -> Source {
        let m = &mut *self.m;
        let position = match value.def() {
            Def::Arg(_) => m.function_of(user).map(|it| m.block_start(m.entry_block(it))),
            Def::Inst(inst) if !self.tree.is_reachable(m.block_of(inst)) => {
                return Source {
                    cut,
                    key: None,
                    rest: m.poison(m.ty(value)),
                    position: user.into(),
                };
            }
            Def::Inst(inst) => Some(match m.next_inst(inst) {
                Some(next) if m[next].op != Op::Phi && !m[next].op.is_eh_pad() => next.into(),
                Some(_) => m.first_insertion_point(m.block_of(inst)),
                None => m.first_insertion_point(m.successor(inst, 0)),
            }),
            _ => None,
        };
        Source {
            cut,
            key: position.and(Some(value)),
            rest: value,
            position: position.unwrap_or(user.into()),
        }
    }

    pub(super) fn piece(&mut self, source: &mut Source, index: usize) -> Value {
        let mut forgotten = Vec::new();
        let known = match source.key {
            Some(key) => self.pieces.entry((key, source.cut.piece)).or_default(),
            None => &mut forgotten,
        };
        known.resize(known.len().max(source.cut.count()), None);
        let piece = known[index].unwrap_or_else(|| source.make(self.m, index, known));
        *known[index].insert(piece)
    }
}

impl Source {
    fn make(&mut self, m: &mut Module, index: usize, known: &mut [Option<Value>]) -> Value {
        let lanes: Vec<u32> = self.cut.lanes_of(index).collect();
        while let (Some(Op::InsertElement), [wanted]) = (m.op(self.rest), &lanes[..])
            && let Some(lane) = m.as_u64(m.operand(self.rest, 2))
        {
            let inserted = m.operand(self.rest, 1);
            self.rest = m.operand(self.rest, 0);
            if lane == u64::from(*wanted) {
                return inserted;
            }
            if self.cut.packed == 1 && lane < self.cut.lanes.into() {
                known[lane as usize].get_or_insert(inserted);
            }
        }
        let (whole, name) = (self.rest, numbered(m.name(self.rest), ".i", index));
        let mut b = m.build_at(self.position);
        match lanes[..] {
            _ if b.is_ptr(b.ty(whole)) && index == 0 => whole,
            _ if b.is_ptr(b.ty(whole)) => {
                let offset = b.const_u64(Type::I32, index as u64);
                b.gep(self.cut.piece, &[whole, offset], Flags::empty(), name)
            }
            [lane] => {
                let lane = lane_index(&mut b, lane);
                b.extract_element(whole, lane, name)
            }
            _ => {
                let ty = b.ty(whole);
                let poison = b.poison(ty);
                b.shuffle(whole, poison, &lanes, name)
            }
        }
    }
}

pub(super) fn join(b: &mut Builder, pieces: &[Value], cut: Cut, name: &[u8]) -> Value {
    let mut whole = b.poison(cut.whole);
    for (index, &piece) in pieces.iter().enumerate() {
        let (place, name) = (cut.lanes_of(index), numbered(name, ".upto", index));
        if place.len() == 1 {
            let lane = lane_index(b, place.start);
            whole = b.insert_element(whole, piece, lane, name);
            continue;
        }
        let own = |lane| if lane < place.len() as u32 { lane } else { POISON_LANE };
        let ty = b.ty(piece);
        let poison = b.poison(ty);
        let wide = b.shuffle(piece, poison, &(0..cut.lanes).map(own).collect::<Vec<_>>(), "");
        let blend =
            |lane| if place.contains(&lane) { cut.lanes + lane - place.start } else { lane };
        let mask: Vec<u32> = (0..cut.lanes).map(blend).collect();
        whole = if index == 0 { wide } else { b.shuffle(whole, wide, &mask, name) };
    }
    whole
}
