//! Makes the one access that stands for a piece of a chain.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    Access, Align, Arrange, AttrPlace, Attribute, Builder, CastOp, Inst, Intrinsic, MdKind, Module,
    Type, Value,
};
use wavepass_transform::common_promise;

use super::chains::block_order;
use super::pieces::{sort_by_address, span};
use super::{Link, Vectorizer, align_of, is_load, lane_type, pointer_of, type_of};

/// What the vector keeps, as far as all its parts have it.
const KEPT_METADATA: [MdKind; 6] = [
    MdKind::TBAA,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NONTEMPORAL,
    MdKind::INVARIANT_LOAD,
    MdKind::MMRA,
];

/// The access that is to be made.
struct Whole<'a> {
    links: &'a [Link],
    lane: Type,
    lanes: u32,
    pointer: Value,
    align: Align,
}

impl Vectorizer<'_> {
    pub(super) fn join(&mut self, mut links: Vec<Link>) {
        if links.len() == 2 && links.iter().any(|it| it.is_filler) {
            return;
        }
        sort_by_address(self.s.m, &mut links);
        let (m, lowest) = (&*self.s.m, links[0].inst);
        let (lane, mut align) = (lane_type(m, &links), align_of(m, lowest));
        if self.rules_for(lowest).space == m.data_layout.alloca_address_space() {
            align = align.max(self.known_alignment(lowest));
        }
        let lanes = (span(&links) * 8 / m.size_in_bits(lane)) as u32;
        let whole = Whole { links: &links, lane, lanes, pointer: pointer_of(m, lowest), align };
        let m = &mut *self.s.m;
        let joined = if is_load(m, lowest) { whole.load(m) } else { whole.store(m) };
        for kind in KEPT_METADATA {
            let common = m.attachment(lowest, kind).and_then(|first| {
                links[1..].iter().try_fold(first, |common, link| {
                    common_promise(m, kind, common, m.attachment(link.inst, kind)?)
                })
            });
            m.set_attachment(joined, kind, common);
        }
        self.replaced.extend(links.iter().map(|it| it.inst));
    }
}

impl Whole<'_> {
    fn lanes_of(&self, m: &Module, link: Link) -> std::ops::Range<u32> {
        let lane_at =
            |byte| ((byte - self.links[0].start) as u64 * 8 / m.size_in_bits(self.lane)) as u32;
        lane_at(link.start)..lane_at(link.end)
    }

    /// The lanes that are really accessed, unless all are.
    fn mask(&self, m: &mut Module) -> Option<Value> {
        self.links.iter().find(|it| it.is_filler)?;
        let mut mask = vec![Value::FALSE; self.lanes as usize];
        for &link in self.links.iter().filter(|it| !it.is_filler) {
            self.lanes_of(m, link).for_each(|lane| mask[lane as usize] = Value::TRUE);
        }
        Some(m.const_vector(&mask))
    }

    fn masked(&self, b: &mut Builder, which: Intrinsic, args: [Value; 3]) -> Inst {
        let types = [b.vector_type(self.lane, self.lanes), b.ty(self.pointer)];
        let call = b.call_intrinsic(which, &types, &args, "");
        let place = AttrPlace::Param((which == Intrinsic::MASKED_STORE).into());
        b.add_call_attr(call, place, Attribute::align(self.align));
        call
    }

    fn load(&self, m: &mut Module) -> Inst {
        let insts = self.links.iter().map(|it| it.inst);
        let first = insts.min_by(|&a, &b| block_order(m, a, b)).expect("there are links");
        let (mask, b) = (self.mask(m), &mut m.build_at(first));
        let ty = if self.lanes == 1 { self.lane } else { b.vector_type(self.lane, self.lanes) };
        let poison = b.poison(ty);
        let vector = match mask {
            Some(mask) => self.masked(b, Intrinsic::MASKED_LOAD, [self.pointer, mask, poison]),
            None => b.load(ty, self.pointer, Access::simple(self.align), ""),
        };
        for &link in self.links {
            let (lanes, name, wanted) =
                (self.lanes_of(b, link), b.suffixed(link.inst, ""), b.ty(link.inst));
            let part = if self.lanes == 1 {
                vector.into()
            } else if b.is_vector(wanted) {
                b.shuffle(vector.into(), poison, &lanes.collect::<Vec<_>>(), name)
            } else {
                let index = b.const_u64(Type::I32, lanes.start.into());
                b.extract_element(vector.into(), index, name)
            };
            let part = reinterpret(b, part, wanted);
            b.replace_all_uses(link.inst, part);
        }
        hoist_operands(m, vector);
        vector
    }

    fn store(&self, m: &mut Module) -> Inst {
        let insts = self.links.iter().map(|it| it.inst);
        let last = insts.max_by(|&a, &b| block_order(m, a, b)).expect("there are links");
        let mut vector = m.poison(m.vector_type(self.lane, self.lanes));
        let (mask, b) = (self.mask(m), &mut m.build_at(last));
        for &link in self.links {
            for (own, lane) in self.lanes_of(b, link).enumerate() {
                let mut part = b.operand(link.inst, 0);
                if b.is_vector(type_of(b, link.inst)) {
                    let index = b.const_u64(Type::I32, own as u64);
                    part = b.extract_element(part, index, "");
                }
                let (part, index) =
                    (reinterpret(b, part, self.lane), b.const_u64(Type::I32, lane.into()));
                vector = b.insert_element(vector, part, index, "");
            }
        }
        match mask {
            Some(mask) => self.masked(b, Intrinsic::MASKED_STORE, [vector, self.pointer, mask]),
            None => b.store(vector, self.pointer, Access::simple(self.align)),
        }
    }
}

fn reinterpret(b: &mut Builder, value: Value, to: Type) -> Value {
    let cast = match (b.is_ptr(b.ty(value)), b.is_ptr(to)) {
        (true, false) => CastOp::PtrToInt,
        (false, true) => CastOp::IntToPtr,
        _ => CastOp::BitCast,
    };
    b.cast(cast, value, to, "")
}

/// The lowest address may have been computed only after the first load.
fn hoist_operands(m: &mut Module, load: Inst) {
    let (mut late, mut seen, mut done) = (vec![load], FxHashSet::default(), 0);
    while let Some(&user) = late.get(done) {
        let is_late = |&it: &Inst| m.block_of(it) == m.block_of(load) && m.comes_before(load, it);
        let operands = m.operands(user).iter().filter_map(|it| it.as_inst());
        late.extend(operands.filter(is_late).filter(|&it| seen.insert(it)));
        done += 1;
    }
    late[1..].arrange_by(|&a, &b| block_order(m, a, b));
    late[1..].iter().for_each(|&inst| m.move_inst(inst, load.into()));
}
