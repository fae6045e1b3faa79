//! `atomic-expand`: rewrites each atomic that the processor lacks with those that it has.

mod explain;
mod loops;
mod spaces;
mod update;
mod word;

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_analysis::{Query, simplify_op};
use wavepass_ir::{
    Access, ApInt, CastOp, Flags, FloatKind, Function, Inst, MdKind, Module, Op, Ordering, RmwOp,
    Type, Value,
};
use wavepass_pipeline::{
    Context, Explanation, Host, Message, PROCESSOR, PassEntry, PassResult, Preserved,
};
use wavepass_target::Subtarget;
use wavepass_target::atomics::{
    ATOMIC_WORD, AtomicPlan, AtomicRules, NO_FINE_GRAINED_MEMORY, NO_REMOTE_MEMORY, Obstacle,
};

use crate::emit::Emitter;

pub const PASS: PassEntry = PassEntry::function("atomic-expand", "AtomicExpandPass", run)
    .describe("Turns atomics that the processor lacks into loops of cmpxchg");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (target, m) = (Subtarget::of(cx.module, function), &mut *cx.module);
    let processor = cx.options.text(&PROCESSOR).unwrap_or_default();
    let rules = AtomicRules::new(target, cx.options.ptx()).ok_or_else(|| {
        Message::new("atomic-expand needs an AMDGPU or NVPTX target")
            .with_hint("name one, as in -mtriple=amdgcn-amd-amdhsa")
    })?;
    let flushes = denormal_mode(m, Some(function), FloatKind::Float)
        == (Denormals::PreserveSign, Denormals::PreserveSign);
    let version = m[function].version();
    let mut expander = Expander { m, host: cx.host, function, rules, processor, flushes };
    // The blocks that an expansion makes come next, so the atomics in them get their turn.
    let mut changed = false;
    let mut next_block = Some(expander.m.entry_block(function));
    while let Some(block) = next_block {
        let mut next = expander.m.last_inst(block);
        while let Some(inst) = next {
            next = expander.m.prev_inst(inst);
            let op = expander.m[inst].op;
            if let Some(access) = op.access().filter(|it| it.is_atomic()) {
                expander.visit(inst, access)?;
                changed |= expander.m[inst].op != op;
            }
        }
        next_block = expander.m.next_block(block);
    }
    Ok(Preserved::none().if_changed(changed || cx.module[function].version() != version))
}

struct Expander<'a> {
    m: &'a mut Module,
    host: &'a mut dyn Host,
    function: Function,
    rules: AtomicRules,
    /// The one that the command line names.
    processor: &'a str,
    /// Whether the function flushes denormal `float`s.
    flushes: bool,
}

impl Expander<'_> {
    fn visit(&mut self, mut inst: Inst, access: Access) -> Result<(), Message> {
        let (ty, op) = (value_type(self.m, inst), self.m[inst].op);
        let size = self.m.store_size(ty);
        if access.align.bytes() < size || size > self.rules.widest() {
            return Err(self.unsupported(inst, access, size));
        }
        let needs_integer = match op {
            Op::CmpXchg { .. } => self.m.is_ptr(ty),
            Op::AtomicRmw(RmwOp::Xchg, _) => {
                self.rules.exchanges_only_integers() && !self.m.is_int(ty)
            }
            _ => false,
        };
        if needs_integer {
            inst = self.replace(inst, as_integer).atomic;
        }
        if self.rules.orders_with_fences() {
            self.move_ordering_to_fences(inst, size < ATOMIC_WORD);
        }
        if self.rules.loads_for_idle_updates() && is_idle_and_unreleasing(self.m, inst) {
            inst = into_load(self.m, inst, access);
        }
        self.expand(inst);
        Ok(())
    }

    fn unsupported(&self, inst: Inst, access: Access, size: u64) -> Message {
        let what = match self.m[inst].op {
            Op::Load(_) => "atomic load",
            Op::Store(_) => "atomic store",
            _ => "cmpxchg",
        };
        let hint = match access.align.bytes() < size {
            true => format!("an atomic of {size} bytes needs align {size}"),
            false => format!("the processor's widest atomic has {} bytes", self.rules.widest()),
        };
        Message::new(format!("unsupported {what}")).with_hint(hint).at(self.m.origin(inst))
    }

    fn expand(&mut self, inst: Inst) {
        let (ty, space) = (value_type(self.m, inst), space_of(self.m, inst));
        let is_narrow = self.m.store_size(ty) < ATOMIC_WORD;
        let plan = self.rules.plan(self.m, inst, ty, space, self.flushes);
        match (plan, self.m[inst].op) {
            (AtomicPlan::Native, Op::CmpXchg { .. }) if is_narrow => {
                self.replace_by_loop(inst, &[], loops::exchange_within_word);
            }
            (AtomicPlan::NativeOnRequest, _) => self.remark_on_request(inst),
            (AtomicPlan::Plain, _) => spaces::make_plain(self.m, inst),
            (AtomicPlan::MakeFlat, _) => spaces::make_flat(self.m, inst),
            (AtomicPlan::AddZero | AtomicPlan::TestSpace, _) => self.expand_by_space(inst),
            (AtomicPlan::Loop(_), Op::AtomicRmw(RmwOp::And | RmwOp::Or | RmwOp::Xor, _))
                if is_narrow =>
            {
                let widened = self.replace(inst, word::widen_bitwise).atomic;
                self.expand(widened);
            }
            (AtomicPlan::Loop(obstacles), _) if is_narrow => {
                self.replace_by_loop(inst, &obstacles, loops::update_within_word);
            }
            (AtomicPlan::Loop(obstacles), _) => {
                self.remark_on_loop(inst);
                self.replace_by_loop(inst, &obstacles, loops::update_whole);
            }
            (AtomicPlan::Native, _) => {}
        }
    }

    fn expand_by_space(&mut self, inst: Inst) {
        let m = &mut *self.m;
        if let Op::AtomicRmw(RmwOp::Sub | RmwOp::Or | RmwOp::Xor, access) = m[inst].op
            && m.is_null(m.operand(inst, 1))
        {
            m[inst].op = Op::AtomicRmw(RmwOp::Add, access);
        }
        spaces::test_if_flat(m, inst, self.rules.tests_every_space(m, inst));
    }

    /// The reason can be asked of the old atomic and of the new one.
    fn replace_by_loop(&mut self, inst: Inst, obstacles: &[Obstacle], build: Build) {
        if !self.host.wants_explanations(self.function) {
            self.replace(inst, build);
            return;
        }
        let answer = self.explanation(inst, obstacles);
        self.host.explain(answer.clone(), self.m);
        let subject = self.replace(inst, build).atomic.into();
        self.host.explain(Explanation { subject, ..answer }, self.m);
    }

    /// Puts what `build` makes in the place of `inst`.
    fn replace(&mut self, inst: Inst, build: Build) -> Replacement {
        let count = self.m.inst_count();
        let mut e = Emitter::heeding_strictness(self.m, inst);
        e.folder = simplify;
        let replacement = build(&mut e, inst);
        self.annotate_since(count, inst);
        self.m.replace_all_uses(inst, replacement.result);
        self.m.erase_inst(inst);
        replacement
    }

    /// New instructions are in the sections of `model`, and accesses have its relaxations.
    fn annotate_since(&mut self, count: usize, model: Inst) {
        let m = &mut *self.m;
        for new in m.insts_since(count) {
            if !m.is_erased(new) {
                m.copy_attachments(new, model, &[MdKind::PCSECTIONS]);
                if m.may_access_memory(new) {
                    m.copy_attachments(new, model, &[MdKind::MMRA]);
                }
            }
        }
    }

    fn move_ordering_to_fences(&mut self, inst: Inst, is_narrow: bool) {
        let Op::CmpXchg { access, failure, weak } = self.m[inst].op else { return };
        let ordering = match (access.ordering, failure) {
            (_, Ordering::SeqCst) => Ordering::SeqCst,
            (Ordering::Monotonic, Ordering::Acquire) => Ordering::Acquire,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            (ordering, _) => ordering,
        };
        if !is_narrow && ordering != Ordering::SeqCst {
            return;
        }
        let left = if is_narrow { Ordering::Monotonic } else { Ordering::Acquire };
        self.m[inst].op =
            Op::CmpXchg { access: Access { ordering: left, ..access }, failure: left, weak };
        let (count, scope) = (self.m.inst_count(), access.scope);
        let mut b = self.m.build_at(inst);
        if ordering >= Ordering::Release {
            let ordering = if ordering == Ordering::SeqCst { ordering } else { Ordering::Release };
            b.inst(Op::Fence { ordering, scope }, Type::VOID, &[], "");
        }
        if is_narrow && !matches!(ordering, Ordering::Monotonic | Ordering::Release) {
            b.position = Some(b.after(inst));
            b.inst(Op::Fence { ordering: Ordering::Acquire, scope }, Type::VOID, &[], "");
        }
        self.annotate_since(count, inst);
    }
}

type Build = fn(&mut Emitter, Inst) -> Replacement;

/// What stands for an atomic's result, and the atomic that now does its work.
struct Replacement {
    result: Value,
    atomic: Inst,
}

fn simplify(m: &mut Module, op: Op, _: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
    simplify_op(m, op, Flags::empty(), ty, operands, &Query::default())
}

fn value_type(m: &Module, atomic: Inst) -> Type {
    match m[atomic].op {
        Op::Load(_) => m.ty(atomic),
        Op::Store(_) => m.ty(m.operand(atomic, 0)),
        _ => m.ty(m.operand(atomic, 1)),
    }
}

fn pointer_index(m: &Module, atomic: Inst) -> usize {
    usize::from(matches!(m[atomic].op, Op::Store(_)))
}

fn space_of(m: &Module, atomic: Inst) -> u32 {
    m.address_space(m.ty(m.operand(atomic, pointer_index(m, atomic)))).unwrap_or_default()
}

/// The parts of an `atomicrmw`.
#[derive(Clone, Copy)]
struct Update {
    op: RmwOp,
    access: Access,
    pointer: Value,
    operand: Value,
}

impl Update {
    fn of(m: &Module, inst: Inst) -> Self {
        let Op::AtomicRmw(op, access) = m[inst].op else { unreachable!("not an atomicrmw") };
        Self { op, access, pointer: m.operand(inst, 0), operand: m.operand(inst, 1) }
    }
}

/// What holds of the memory holds of any atomic on it.
fn copy_memory_hints(m: &mut Module, to: Inst, from: Inst) {
    use MdKind as K;
    let fixed = [K::TBAA, K::TBAA_STRUCT, K::ALIAS_SCOPE, K::NOALIAS, K::NOALIAS_ADDRSPACE];
    m.copy_attachments(to, from, &fixed);
    m.copy_attachments(to, from, &[K::ACCESS_GROUP, K::MMRA]);
    for name in [NO_REMOTE_MEMORY, NO_FINE_GRAINED_MEMORY] {
        if let Some(kind) = m.find_md_kind(name) {
            m.copy_attachments(to, from, &[kind]);
        }
    }
}

/// The same exchange of integers, for one of pointers or floats.
fn as_integer(e: &mut Emitter, inst: Inst) -> Replacement {
    let (op, ty) = (e[inst].op, value_type(e, inst));
    let integer = e.int_type(e.store_size(ty) as u32 * 8);
    let (there, back) = match e.is_ptr(ty) {
        true => (CastOp::PtrToInt, CastOp::IntToPtr),
        false => (CastOp::BitCast, CastOp::BitCast),
    };
    let mut operands = e.operands(inst).to_vec();
    operands[1..].iter_mut().for_each(|it| *it = e.convert(there, *it, integer));
    if let Op::AtomicRmw(..) = op {
        let atomic = e.inst(op, integer, &operands, "");
        copy_memory_hints(e, atomic, inst);
        return Replacement { result: e.convert(back, atomic.into(), ty), atomic };
    }
    let atomic = update::exchange(e, op, &operands);
    let [old, success] = [0, 1].map(|index| e.extract_value(atomic.into(), &[index], ""));
    let old = e.convert(back, old, ty);
    Replacement { result: update::outcome(e, old, success), atomic }
}

/// Whether `inst` is an update that leaves every value as it is, and publishes nothing.
fn is_idle_and_unreleasing(m: &Module, inst: Inst) -> bool {
    let Op::AtomicRmw(op, access) = m[inst].op else { return false };
    let is_idle: fn(&ApInt) -> bool = match op {
        RmwOp::Add | RmwOp::Sub | RmwOp::Or | RmwOp::Xor | RmwOp::UMax => ApInt::is_zero,
        RmwOp::And | RmwOp::UMin => ApInt::is_all_ones,
        RmwOp::Min => ApInt::is_signed_max,
        RmwOp::Max => ApInt::is_signed_min,
        _ => return false,
    };
    access.ordering < Ordering::Release && m.as_int(m.operand(inst, 1)).is_some_and(is_idle)
}

fn into_load(m: &mut Module, inst: Inst, access: Access) -> Inst {
    let (ty, pointer) = (m.ty(inst), m.operand(inst, 0));
    let load = m.build_at(inst).load(ty, pointer, Access { volatile: false, ..access }, "");
    m.copy_metadata(load, inst);
    m.take_name(load, inst);
    m.replace_all_uses(inst, load);
    m.erase_inst(inst);
    load
}
