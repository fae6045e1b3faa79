//! `alignment-from-assumptions`: passes an assumed alignment on to the accesses at known offsets.

use rustc_hash::FxHashSet;
use wavepass_analysis::evolution::{Evolutions, Expr, Solver};
use wavepass_analysis::{Loops, Query};
use wavepass_ir::{
    Align, ApInt, AttrPlace, Attribute, DomTree, Function, Inst, Intrinsic, Module, Op, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry =
    PassEntry::function("alignment-from-assumptions", "AlignmentFromAssumptionsPass", run)
        .describe("Gives accesses the alignment that follows from an assumption on their base");

/// `pointer - offset` is a multiple of `align`.
struct Promise {
    pointer: Value,
    align: Align,
    offset: Expr,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let evolutions = cx.evolutions(function);
    let (tree, loops) = (cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let (m, mut bundles) = (&*cx.module, Vec::new());
    for assume in
        m.function_insts(function).filter(|&it| m.called_intrinsic(it) == Some(Intrinsic::ASSUME))
    {
        let aligned = m.bundles(assume).filter(|&(tag, _)| &m[tag] == b"align");
        bundles.extend(aligned.map(|(_, inputs)| (assume, inputs.to_vec())));
    }
    let (mut s, mut changed) = (evolutions.solver(cx.module, &tree, &loops), false);
    let query = Query { dominators: Some(&tree), ..Query::default() };
    for (assume, inputs) in bundles {
        let Some(promise) = Promise::of(&mut s, &inputs) else { continue };
        for inst in derived_users(s.m, promise.pointer, function) {
            for &index in address_operands(s.m, inst) {
                if query.at(inst).facts(s.m).holds_here(assume) {
                    let pointer = s.m.operand(inst, index);
                    let align = promise.applied_to(&mut s, pointer);
                    align.into_iter().for_each(|align| raise(s.m, inst, index, align));
                }
            }
        }
        changed = true;
    }
    Ok(Preserved::cfg().and::<Evolutions>().if_changed(changed))
}

impl Promise {
    fn of(s: &mut Solver, inputs: &[Value]) -> Option<Promise> {
        let read = |s: &mut Solver, value: Value| {
            let expr = s.covers(s.m.ty(value)).then(|| s.of(value))?;
            Some(s.resize(expr, 64, false))
        };
        let (pointer, align) =
            (s.m.strip_casts_in_space(*inputs.first()?), read(s, *inputs.get(1)?)?);
        let align = Align::from_log2(s.int(align)?.exact_log2()?.min(32));
        let offset = match inputs.get(2) {
            Some(&offset) => read(s, offset)?,
            None => s.constant(ApInt::zero(64)),
        };
        // Null and undef are the same value everywhere, so nothing follows for their users.
        (pointer.as_const().is_none() || s.m.is_const_expr(pointer)).then_some(Promise {
            pointer,
            align,
            offset,
        })
    }

    fn applied_to(&self, s: &mut Solver, pointer: Value) -> Option<Align> {
        (s.m.ty(pointer) == s.m.ty(self.pointer)).then_some(())?;
        let (base, address) = (s.of(self.pointer), s.of(pointer));
        let distance = s.difference(address, base)?;
        let distance = s.resize(distance, 64, true);
        let distance = s.plus(distance, self.offset);
        self.at_distance(s, distance).or_else(|| {
            s[distance].cycle()?;
            let (start, step) = (s[distance].terms[0], s.step(distance));
            Some(self.at_distance(s, start)?.min(self.at_distance(s, step)?))
        })
    }

    fn at_distance(&self, s: &mut Solver, distance: Expr) -> Option<Align> {
        let align = s.constant(ApInt::new(64, self.align.bytes()));
        let rest = s.remainder(distance, align);
        match s.int(rest)?.to_u64()? {
            0 => Some(self.align),
            rest => Align::new(rest),
        }
    }
}

/// The users of `pointer`, and of the offsets and phis that are made from it.
fn derived_users(m: &Module, pointer: Value, function: Function) -> Vec<Inst> {
    let mut pending: Vec<Inst> =
        m.inst_users(pointer).filter(|&it| m.function_of(it) == Some(function)).collect();
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some(inst) = pending.pop() {
        if !seen.insert(inst) {
            continue;
        }
        found.push(inst);
        if matches!(m[inst].op, Op::Gep(_) | Op::Phi) && m.is_ptr(m.ty(inst)) {
            let is_only_stored =
                |it: Inst| matches!(m[it].op, Op::Store(_)) && m.operand(it, 1) != inst;
            pending.extend(m.inst_users(inst).filter(|&user| !is_only_stored(user)));
        }
    }
    found
}

fn address_operands(m: &Module, inst: Inst) -> &'static [usize] {
    use Intrinsic as I;
    match (m[inst].op, m.called_intrinsic(inst)) {
        (Op::Load(_), _) | (_, Some(I::MEMSET | I::MEMSET_INLINE)) => &[0],
        (Op::Store(_), _) => &[1],
        (_, Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE)) => &[0, 1],
        _ => &[],
    }
}

fn raise(m: &mut Module, inst: Inst, index: usize, align: Align) {
    let place = AttrPlace::Param(index);
    if let Some(access) = m[inst].op.access_mut() {
        access.align = align.max(access.align);
    } else if align.bytes() > m.call_attrs(inst, place)[0].align().map_or(1, Align::bytes) {
        m.add_call_attr(inst, place, Attribute::align(align));
    }
}
