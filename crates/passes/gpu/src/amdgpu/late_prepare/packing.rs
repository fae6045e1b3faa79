//! A vector of bytes would cross from block to block with a register for each lane, so it is
//! packed into words where it is made, and unpacked where it is used.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_ir::{BinOp, Block, CastOp, Inst, Intrinsic, Module, Op, Position, Type, Value};
use wavepass_target::{Amdgcn, Feature, Subtarget};

use crate::emit::Emitter;

const WORD_BITS: u64 = 32;

type Insts = IndexSet<Inst, FxBuildHasher>;

/// The phis that a vector flows through, with what goes in and what takes it out.
#[derive(Default)]
struct Web {
    sources: Insts,
    phis: Insts,
    users: Insts,
}

pub(super) struct Packer {
    gpu: Amdgcn,
    packed: FxHashMap<Value, Value>,
    /// By block and packed value.
    unpacked: FxHashMap<(Block, Value), Value>,
    pub replaced: Vec<Inst>,
}

impl Packer {
    pub fn new(gpu: Amdgcn) -> Self {
        let (packed, unpacked, replaced) = Default::default();
        Self { gpu, packed, unpacked, replaced }
    }

    pub fn pack(&mut self, m: &mut Module, inst: Inst) {
        let Some(web) = self.is_loose(m, m.ty(inst)).then(|| self.web_of(m, inst)).flatten() else {
            return;
        };
        for &source in &web.sources {
            if let Some(next) = m.next_inst(source) {
                self.packed.entry(source.into()).or_insert_with(|| packed(m, source.into(), next));
            }
        }
        self.copy_phis(m, &web.phis);
        for &user in &web.users {
            let block = m.block_of(user);
            for index in 0..m.operands(user).len() {
                let vector = m.operand(user, index);
                let Some(&words) = self.packed.get(&vector) else { continue };
                let is_at_hand = vector
                    .as_inst()
                    .is_some_and(|it| m[it].op != Op::Phi && m.block_of(it) == block);
                let value = match self.unpacked.get(&(block, words)) {
                    Some(&known) => known,
                    None if is_at_hand => vector,
                    None => {
                        let value = unpacked(m, words, m.ty(vector), block);
                        self.unpacked.insert((block, words), value);
                        value
                    }
                };
                m.set_operand(user, index, value);
            }
        }
    }

    /// Whether `ty` is a vector of integers that no register fits.
    fn is_loose(&self, m: &Module, ty: Type) -> bool {
        let lane = m.scalar_type(ty);
        m.fixed_lanes(ty).is_some()
            && m.int_bits(lane).is_some_and(|bits| {
                let padded = m.size_in_bits(ty).next_multiple_of(WORD_BITS);
                u64::from(bits) <= WORD_BITS && padded.is_multiple_of(bits.into())
            })
            && !Subtarget::Amdgcn(self.gpu).is_legal_type(m, lane)
    }

    /// `None` if a phi takes an argument or a constant other than zero.
    fn web_of(&self, m: &Module, start: Inst) -> Option<Web> {
        let (mut web, mut pending, mut seen) = (Web::default(), vec![start], FxHashSet::default());
        while let Some(inst) = pending.pop() {
            if !seen.insert(inst) || !self.gains(m, inst) {
                continue;
            }
            let is_phi = m[inst].op == Op::Phi;
            if is_phi {
                web.phis.insert(inst);
                for &value in m.operands(inst).iter().filter(|&&it| !m.is_null(it)) {
                    match value.as_inst()? {
                        phi if m[phi].op == Op::Phi => pending.push(phi),
                        source => _ = web.sources.insert(source),
                    }
                }
            }
            for user in m.inst_users(inst) {
                if m[user].op == Op::Phi {
                    pending.push(user);
                } else if is_phi || m.block_of(user) != m.block_of(inst) {
                    web.users.insert(user);
                    web.sources.extend((!is_phi).then_some(inst));
                }
            }
        }
        Some(web)
    }

    /// Whether the lanes of `inst` get to something in another block that can take them packed.
    fn gains(&self, m: &Module, inst: Inst) -> bool {
        let (mut pending, mut seen): (Vec<Inst>, _) =
            (m.inst_users(inst).collect(), FxHashSet::default());
        while let Some(user) = pending.pop() {
            let is_local = m.block_of(user) == m.block_of(inst) && m[inst].op != Op::Phi;
            if !seen.insert(user) || is_local && !moves_lanes(m, user) {
                continue;
            } else if self.takes_packed(m, user) {
                return true;
            } else if moves_lanes(m, user) {
                pending.extend(m.inst_users(user));
            }
        }
        false
    }

    fn takes_packed(&self, m: &Module, inst: Inst) -> bool {
        let ty = m.ty(inst);
        match m[inst].op {
            Op::Store(_) => true,
            Op::Binary(BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or | BinOp::Xor) => {
                self.gpu.has(Feature::SDWA)
                    && m.fixed_lanes(ty).is_some()
                    && matches!(m.scalar_bits(ty), 8 | 16)
                    && m.size_in_bits(ty) <= WORD_BITS
            }
            _ => m.called_function(inst).is_some_and(|it| m.has_intrinsic_name(it)),
        }
    }

    fn copy_phis(&mut self, m: &mut Module, phis: &Insts) {
        let mut originals = FxHashMap::default();
        let mut copies = Vec::new();
        for &phi in phis {
            let (ty, count) = (packed_type(m, m.ty(phi)), m.operands(phi).len());
            let name = m.suffixed(phi, ".tc");
            let copy = m.build_raw(phi).phi(ty, count, name);
            self.packed.insert(phi.into(), copy.into());
            originals.insert(copy, phi);
            copies.push(copy);
        }
        for (&phi, copy) in phis.iter().zip(copies) {
            for (vector, from) in m.incoming(phi).collect::<Vec<_>>() {
                let zero = m.is_null(vector).then(|| m.null(m.ty(copy)));
                if let Some(words) = zero.or(self.packed.get(&vector).copied()) {
                    m.add_incoming(copy, words, from);
                }
            }
            if m.operands(copy).len() == m.operands(phi).len() {
                self.replaced.push(phi);
                continue;
            }
            // A phi of the web gains nothing and stays unpacked, so all that it feeds do too.
            let mut abandoned = vec![copy];
            while let Some(copy) = abandoned.pop() {
                if let Some(original) = originals.remove(&copy) {
                    self.packed.remove(&original.into());
                    abandoned.extend(m.inst_users(copy));
                    let poison = m.poison(m.ty(copy));
                    m.replace_all_uses(copy, poison);
                    self.replaced.push(copy);
                }
            }
        }
    }
}

fn moves_lanes(m: &Module, inst: Inst) -> bool {
    use Op::*;
    matches!(m[inst].op, Phi | ShuffleVector(_) | InsertElement | ExtractElement | Cast(_))
        || m.called_intrinsic(inst) == Some(Intrinsic::AMDGCN_PERM)
}

fn packed_type(m: &Module, ty: Type) -> Type {
    match m.size_in_bits(ty).div_ceil(WORD_BITS) {
        1 => Type::I32,
        words => m.vector_type(Type::I32, words as u32),
    }
}

/// How many lanes `ty` has, and how many would fill its words.
fn lane_counts(m: &Module, ty: Type) -> (u32, u32) {
    let padded = m.size_in_bits(packed_type(m, ty)) / u64::from(m.scalar_bits(ty));
    (m.fixed_lanes(ty).unwrap_or_default(), padded as u32)
}

fn packed(m: &mut Module, mut vector: Value, next: Inst) -> Value {
    let (ty, name) = (packed_type(m, m.ty(vector)), m.suffixed(vector, ".bc"));
    let (lanes, padded) = lane_counts(m, m.ty(vector));
    let e = &mut Emitter::at(m, Position::Before(next));
    if lanes < padded {
        vector = e.pick_lanes(vector, &Vec::from_iter((0..padded).map(|it| it.min(lanes))), "");
    }
    e.cast(CastOp::BitCast, vector, ty, name)
}

fn unpacked(m: &mut Module, words: Value, ty: Type, block: Block) -> Value {
    let ((lanes, padded), start) = (lane_counts(m, ty), m.first_insertion_point(block));
    let e = &mut Emitter::at(m, start);
    if lanes == padded {
        let name = e.suffixed(words, ".bc");
        e.cast(CastOp::BitCast, words, ty, name)
    } else if e.ty(words) == Type::I32 {
        let bits = e.int_type(e.size_in_bits(ty) as u32);
        let low = e.convert(CastOp::Trunc, words, bits);
        e.convert(CastOp::BitCast, low, ty)
    } else {
        let padded = e.vector_type(e.scalar_type(ty), padded);
        let all = e.convert(CastOp::BitCast, words, padded);
        e.pick_lanes(all, &Vec::from_iter(0..lanes), "")
    }
}
