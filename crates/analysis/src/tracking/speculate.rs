//! Whether an instruction may run where it did not, and whether execution gets past it.

use rustc_hash::FxHashMap;
use wavepass_ir::{AttrKind, AttrPlace, BinOp, Block, Inst, Module, Op};

use super::{Facts, Query, are_loads_watched};

/// Whether the next instruction, or a successor, is sure to run after `inst`.
pub fn always_continues(m: &Module, inst: Inst) -> bool {
    !matches!(m[inst].op, Op::Ret | Op::Unreachable | Op::CatchPad)
        && !m.may_throw(inst)
        && m.will_return(inst)
}

/// Remembers the first instruction of some kind in each block. It copes with that going or
/// changing, but must be told of a new one.
pub struct Hazards {
    is_hazard: fn(&Module, Inst) -> bool,
    first: FxHashMap<Block, Option<Inst>>,
}

impl Hazards {
    pub fn new(is_hazard: fn(&Module, Inst) -> bool) -> Self {
        Self { is_hazard, first: FxHashMap::default() }
    }

    /// The instructions that control may not get past.
    pub fn of_stopping() -> Self {
        Self::new(|m, inst| !always_continues(m, inst))
    }

    pub fn first_in(&mut self, m: &Module, block: Block) -> Option<Inst> {
        let is_hazard = |&inst: &Inst| (self.is_hazard)(m, inst);
        let find = || m.insts(block).find(is_hazard);
        let first = self.first.entry(block).or_insert_with(find);
        if first.is_some_and(|it| !m.is_placed(it) || m.block_of(it) != block || !is_hazard(&it)) {
            *first = find();
        }
        *first
    }

    /// The first hazard in the block of `inst`, if it comes before `inst`.
    pub fn before(&mut self, m: &Module, inst: Inst) -> Option<Inst> {
        self.first_in(m, m.block_of(inst)).filter(|&first| m.comes_before(first, inst))
    }
}

/// Whether `inst` has no effect and no undefined behaviour, whatever guarded it before.
pub fn is_safe_to_speculate(m: &Module, inst: Inst) -> bool {
    Query::default().facts(m).may_speculate(inst)
}

/// The same, even if its operands that are no constants become others, or poison.
pub fn is_safe_with_any_operands(m: &Module, inst: Inst) -> bool {
    let demands = |place| {
        [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull]
            .into_iter()
            .any(|kind| m.call_has_attr_at(inst, place, kind))
    };
    match m[inst].op {
        Op::Load(_) => false,
        Op::Call(_) => {
            is_safe_to_speculate(m, inst)
                && !demands(AttrPlace::Return)
                && !(0..m.call_args(inst).len()).any(|index| demands(AttrPlace::Param(index)))
        }
        _ => is_safe_to_speculate(m, inst),
    }
}

impl Facts<'_> {
    /// The same, if it is to run at the context.
    pub fn may_speculate(self, inst: Inst) -> bool {
        let m = self.m;
        let constant = |index| m.int_or_splat(m.operand(inst, index));
        match m[inst].op {
            Op::Binary(BinOp::UDiv | BinOp::URem) => {
                constant(1).is_some_and(|divisor| !divisor.is_zero())
            }
            Op::Binary(BinOp::SDiv | BinOp::SRem) => constant(1).is_some_and(|divisor| {
                !divisor.is_zero()
                    && (!divisor.is_all_ones() || constant(0).is_some_and(|x| !x.is_signed_min()))
            }),
            Op::Load(access) => {
                let ty = m.ty(inst);
                access.is_unordered()
                    && !are_loads_watched(m, inst)
                    && !m.is_scalable(ty)
                    && self.is_readable(m.operand(inst, 0), access.align, m.store_size(ty))
            }
            Op::Call(_) => m.called_function(inst).is_some_and(|callee| {
                m.attrs_at(m[callee].attrs, AttrPlace::Function).has(AttrKind::Speculatable)
            }),
            Op::Binary(_)
            | Op::FNeg
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Gep(_)
            | Op::Select
            | Op::Freeze
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector(_)
            | Op::ExtractValue(_)
            | Op::InsertValue(_) => true,
            _ => false,
        }
    }
}
