//! `infer-alignment`: gives each load and store the alignment that its address is known to have.

use rustc_hash::FxHashMap;
use wavepass_analysis::pattern::find;
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_analysis::{Conditions, Query};
use wavepass_ir::{
    Align, ApInt, AttrPlace, Attribute, DomTree, Flags, Function, Inst, Intrinsic, Module, Op,
    Type, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::enforce_alignment;

pub const PASS: PassEntry = PassEntry::function("infer-alignment", "InferAlignmentPass", run)
    .describe("Raises the alignment of loads and stores to what their addresses have");

const BYTE: Align = Align::from_log2(0);

/// One that states an alignment.
struct Access {
    inst: Inst,
    /// The operand that is the address.
    index: usize,
    ty: Type,
    align: Align,
}

impl Access {
    fn of(m: &Module, inst: Inst) -> Option<Access> {
        let index = match (m[inst].op, m.called_intrinsic(inst)) {
            (Op::Load(_), _) | (_, Some(Intrinsic::MASKED_LOAD)) => 0,
            (Op::Store(_), _) | (_, Some(Intrinsic::MASKED_STORE)) => 1,
            _ => return None,
        };
        let ty = if index == 0 { m.ty(inst) } else { m.ty(m.operand(inst, 0)) };
        let align = match m[inst].op.access() {
            Some(access) => access.align,
            None => m.call_attrs(inst, AttrPlace::Param(index))[0].align().unwrap_or(BYTE),
        };
        Some(Access { inst, index, ty, align })
    }

    fn raise(&self, m: &mut Module, align: Align) -> bool {
        match m[self.inst].op.access_mut() {
            _ if align <= self.align => {}
            Some(access) => access.align = align,
            None => {
                m.add_call_attr(self.inst, AttrPlace::Param(self.index), Attribute::align(align))
            }
        }
        align > self.align
    }
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let tree = cx.analysis::<DomTree>(function);
    let (m, mut changed) = (&mut *cx.module, false);
    // Objects are realigned first, since all their accesses gain from that.
    for access in m.function_insts(function).filter_map(|it| Access::of(m, it)).collect::<Vec<_>>()
    {
        let preferred = m.preferred_align(access.ty);
        if preferred > access.align {
            let align = enforce_alignment(m, m.operand(access.inst, access.index), preferred);
            changed |= access.raise(m, align);
        }
    }
    let assumptions = Conditions::assumed_in(m, function);
    let mut inference =
        Inference { query: Query::new(&tree, &assumptions), bases: FxHashMap::default() };
    for block in m.blocks(function).collect::<Vec<_>>() {
        inference.bases.clear();
        m.for_each_inst_mut(block, |m, inst| match Access::of(m, inst) {
            Some(access) => {
                let align = inference.at(m, m.operand(inst, access.index), inst, access.align);
                changed |= access.raise(m, align);
            }
            None => changed |= inference.fold_mask(m, inst).is_some(),
        });
    }
    // As in LLVM, no analysis is taken to depend on an alignment.
    Ok(Preserved::functions().if_changed(changed))
}

struct Inference<'a> {
    query: Query<'a>,
    /// What the accesses so far in this block say of the pointers that they are offsets from.
    bases: FxHashMap<Value, Align>,
}

impl Inference<'_> {
    /// The alignment of `pointer` at `inst`, which promises `stated`.
    fn at(&mut self, m: &Module, pointer: Value, inst: Inst, stated: Align) -> Align {
        let known = self.query.at(inst).facts(m).known_bits(pointer);
        let by_bits = Align::from_log2(known.trailing_zeros().min(32).min(known.bits() - 1));
        let (base, offset) = strip_constant_offsets(m, pointer, Flags::empty());
        let (offset, best) = (offset.limited(u64::MAX), self.bases.entry(base).or_insert(BYTE));
        *best = stated.at_offset(offset).max(*best);
        best.at_offset(offset).max(by_bits)
    }

    /// `ptrtoint p & mask`, where the mask tells apart only the bits that alignment clears.
    fn fold_mask(&mut self, m: &mut Module, inst: Inst) -> Option<()> {
        let (address, pointer, mask) = find!(m, inst, and(address @ ptrtoint(pointer), int(mask)) => (address, pointer, mask))?;
        let zeros = self.at(m, pointer, inst, BYTE).log2().min(mask.bits());
        let live = ApInt::high_bits_set(mask.bits(), mask.bits() - zeros);
        let result = match mask.intersects(&live) {
            true => live.is_subset_of(&mask).then_some(address)?,
            false => m.null(m.ty(inst)),
        };
        m.replace_all_uses(inst, result);
        Some(())
    }
}
