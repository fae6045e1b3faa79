//! `correlated-propagation`: simplifies each instruction by what the branches before it imply.

mod arithmetic;
mod calls;
mod division;
mod flow;

use rustc_hash::FxHashSet;

use wavepass_analysis::calls::has_exact_body;
use wavepass_analysis::{ConstantRange, LazyRanges};
use wavepass_ir::{
    AttrKind, AttrPlace, Attribute, BinOp, Block, CastOp, DomTree, Function, Inst, Module, Op,
    Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::CfgEditor;

pub const PASS: PassEntry =
    PassEntry::function("correlated-propagation", "CorrelatedValuePropagationPass", run)
        .describe("Folds comparisons and narrows arithmetic, by the ranges that branches imply")
        .subset("the constants in `deopt` bundles");

/// Each method that rewrites an instruction says whether it changed anything.
struct Propagation<'a> {
    m: &'a mut Module,
    ranges: LazyRanges,

    editor: CfgEditor,
    /// What the function returns so far, if that may be written on it.
    returned: Option<ConstantRange>,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let ranges: LazyRanges = cx.analyses.take(m, function);
    // The answers would take much room, and no later pass is near enough to gain from them.
    cx.analyses.forget::<LazyRanges>(function);
    let editor = CfgEditor::keeping_dominators(m, function, &mut cx.analyses);
    let result = m.return_type(function);
    let returned = (m.is_int_like(result) && has_exact_body(m, function))
        .then(|| ConstantRange::empty(m.scalar_bits(result)));

    let mut pass = Propagation { m, ranges, editor, returned };

    // The walk reads a block's successors after the block is simplified, and so skips dead code.
    let entry = pass.m.entry_block(function);
    let mut changed = pass.block(entry);
    let (mut path, mut seen) = (vec![(entry, 0)], FxHashSet::from_iter([entry]));
    while let Some((from, index)) = path.pop() {
        let terminator = pass.m.terminator(from);
        if index < pass.m.successor_count(terminator) {
            let to = pass.m.successor(terminator, index);
            path.push((from, index + 1));
            if seen.insert(to) {
                changed |= pass.block(to);
                path.push((to, 0));
            }
        }
    }
    changed |= pass.declare_result(function);
    _ = pass.editor.finish(function, &mut cx.analyses);
    Ok(Preserved::none().and::<DomTree>().if_changed(changed))
}

impl Propagation<'_> {
    fn block(&mut self, block: Block) -> bool {
        let (mut next, mut changed) = (self.m.first_inst(block), false);
        while let Some(inst) = next {
            next = self.m.next_inst(inst);
            changed |= self.inst(inst);
        }
        changed
    }

    fn inst(&mut self, inst: Inst) -> bool {
        use BinOp::*;
        match self.m[inst].op {
            Op::Select => self.select(inst),
            Op::Phi => self.phi(inst),
            Op::Switch => self.switch(inst),
            Op::Ret => self.ret(inst),
            Op::ICmp(_) | Op::FCmp(_) => self.fold_comparison(inst) || self.drop_signedness(inst),
            Op::Call(_) | Op::Invoke(_) => self.call(inst),
            Op::Binary(op @ (SDiv | SRem)) => self.signed_division(inst, op),
            Op::Binary(op @ (UDiv | URem)) => self.unsigned_division(inst, op),
            Op::Binary(Add | Sub | Mul | Shl) => self.add_wrap_flags(inst),
            Op::Binary(AShr) => self.signed_shift(inst),
            Op::Binary(And) => self.mask(inst),
            Op::Cast(CastOp::Trunc) => self.truncation(inst),
            Op::Cast(CastOp::SExt | CastOp::ZExt) => self.extension(inst, CastOp::ZExt),
            Op::Cast(CastOp::SIToFP | CastOp::UIToFP) => self.extension(inst, CastOp::UIToFP),
            _ => false,
        }
    }

    /// The range of operand `index`, where the result of `inst` matters.
    fn operand(&mut self, inst: Inst, index: usize) -> ConstantRange {
        self.operand_range(inst, index, false)
    }

    fn operand_range(&mut self, inst: Inst, index: usize, ignores_undef: bool) -> ConstantRange {
        let m = &*self.m;
        let belief = self.ranges.belief_of_use(m, m.operand_use(inst, index));
        let bits = m.scalar_bits(m.ty(m.operand(inst, index)));
        if ignores_undef { belief.range_unless_undef(m, bits) } else { belief.range(m, bits) }
    }

    /// Always true.
    fn replace(&mut self, inst: Inst, value: Value) -> bool {
        self.ranges.note_replacement(self.m, inst.into(), value);
        self.m.replace_all_uses(inst, value);
        self.m.erase_inst(inst);
        true
    }

    fn ret(&mut self, ret: Inst) -> bool {
        let Some(&value) = self.m.operands(ret).first() else { return false };
        if let Some(returned) = self.returned.as_mut().filter(|range| !range.is_full()) {
            *returned = returned.union(&self.ranges.range_at(self.m, value, ret));
        }
        let constant = if value.is_constant() { None } else { self.constant_at(value, ret) };
        constant.inspect(|&constant| self.m.set_operand(ret, 0, constant)).is_some()
    }

    fn declare_result(&mut self, function: Function) -> bool {
        let Some(mut range) = self.returned.take().filter(|it| !it.is_full()) else { return false };
        let declared = self.m.attrs_at(self.m[function].attrs, AttrPlace::Return).range();
        if let Some((lower, upper)) = declared {
            range = range.intersect(&ConstantRange::new(lower.clone(), upper.clone()));
        }
        if range.is_empty() || range.single().is_some() {
            return false;
        }
        let ConstantRange { lower, upper } = range;
        self.m.remove_attr(function, AttrPlace::Return, AttrKind::Range);
        self.m.add_attr(function, AttrPlace::Return, Attribute::Range { lower, upper });
        true
    }
}
