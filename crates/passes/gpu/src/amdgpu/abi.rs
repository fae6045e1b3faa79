//! What the passes over a kernel's arguments and memory have in common.

use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_ir::{
    Align, ApInt, AttrPlace, Attribute, Builder, CastOp, Function, Inst, MdKind, Module, Op,
    Position, Triple, Type, Use, Value,
};
use wavepass_pipeline::{Context, Message, Switch};
use wavepass_target::{Amdgcn, BadAttribute, Subtarget, kernel_abi};

pub(super) const CODE_OBJECT_VERSION: Switch = Switch::count(
    "amdhsa-code-object-version",
    "The version of the AMDGPU code object, where no module flag gives one (6)",
);

pub(super) fn code_object_version(cx: &Context) -> u32 {
    kernel_abi::code_object_version(cx.module, cx.options.count(&CODE_OBJECT_VERSION))
}

fn wrong_target(pass: &str) -> Message {
    Message::new(format!("{pass} needs an amdgcn target"))
        .with_hint("add -mtriple=amdgcn-amd-amdhsa")
}

pub(super) fn require_amdgcn(m: &Module, pass: &str) -> Result<(), Message> {
    Triple::parse(&m.triple).is_amdgcn().then_some(()).ok_or_else(|| wrong_target(pass))
}

/// For a pass that R600 has too.
pub(super) fn require_amdgpu(m: &Module, pass: &str) -> Result<(), Message> {
    Triple::parse(&m.triple).is_amdgpu().then_some(()).ok_or_else(|| wrong_target(pass))
}

pub(super) fn gpu_of(m: &Module, function: Function, pass: &str) -> Result<Amdgcn, Message> {
    Subtarget::of(m, function).as_amdgcn().copied().ok_or_else(|| wrong_target(pass))
}

pub(super) fn refuse_attribute(m: &Module, function: Function, bad: BadAttribute) -> Message {
    Message::new(bad.to_string()).at(m.origin(function))
}

pub(super) fn set_string_attr(m: &mut Module, function: Function, key: &str, value: &str) {
    m.add_function_attr(function, m.string_attribute(key, value));
}

pub(super) fn remove_string_attr(m: &mut Module, function: Function, unwanted: &str) {
    let unwanted = m.find_symbol(unwanted);
    m[function].attrs = m.without_attrs(
        m[function].attrs,
        AttrPlace::Function,
        |it| matches!(*it, Attribute::String { key, .. } if Some(key) == unwanted),
    );
}

/// Attaches a node that holds `numbers` of type `ty`, or nothing.
pub(super) fn attach(m: &mut Module, owner: Value, kind: MdKind, ty: Type, numbers: &[u64]) {
    let operands: Vec<_> = numbers.iter().map(|&it| Some(m.md_int(ty, it))).collect();
    let node = m.md_tuple(&operands);
    m.set_attachment(owner, kind, Some(node));
}

/// Attaches an empty node, which says all by being there.
pub(super) fn mark(m: &mut Module, inst: Inst, kind: MdKind) {
    attach(m, inst.into(), kind, Type::I32, &[]);
}

/// The first instruction that is no static alloca.
pub(super) fn after_allocas(m: &Module, function: Function) -> Position {
    let entry = m.entry_block(function);
    match m.insts(entry).find(|&it| !m.is_static_alloca(it)) {
        Some(inst) if m.prev_inst(inst).is_some() => Position::Before(inst),
        _ => m.first_insertion_point(entry),
    }
}

/// Splits the block before `rest`, and puts between the halves a block that runs if `condition`
/// holds. Gives that block's jump.
pub(super) fn run_only_if(m: &mut Module, condition: Value, rest: Inst) -> Inst {
    let head = m.block_of(rest);
    let (tail, function) = (m.split_block(Position::Before(rest), ""), m.function_of(head));
    let then = m.add_block(function.expect("the block is placed"), "", Some(tail));
    let (jump, old) = (m.build_raw(Position::End(then)).jump(tail), m.terminator(head));
    m[jump].loc = m[rest].loc;
    m.build_at(old).branch(condition, then, tail);
    m.erase_inst(old);
    jump
}

/// Whether one cast that changes no bits leads from one type to the other.
pub(super) fn is_castable_alike(m: &Module, from: Type, to: Type) -> bool {
    let is_address = |pointer: Type, number: Type| {
        let space = m.address_space(pointer).filter(|_| m.is_ptr(pointer));
        space.is_some_and(|it| !m.data_layout.is_non_integral(it))
            && m.int_bits(number).is_some_and(|it| u64::from(it) == m.size_in_bits(pointer))
    };
    from == to
        || is_address(from, to)
        || is_address(to, from)
        || m.is_valid_cast(CastOp::BitCast, from, to)
}

pub(super) fn cast_alike(b: &mut Builder, value: Value, to: Type) -> Value {
    let op = match (b.is_ptr_like(b.ty(value)), b.is_ptr_like(to)) {
        (true, false) => CastOp::PtrToInt,
        (false, true) => CastOp::IntToPtr,
        _ => CastOp::BitCast,
    };
    b.cast(op, value, to, "")
}

/// The use of the address, if `inst` is a load, a store or an atomic.
pub(super) fn address_use(m: &Module, inst: Inst) -> Option<Use> {
    let index = usize::from(matches!(m[inst].op, Op::Store(_)));
    m[inst].op.access().map(|_| m.operand_use(inst, index))
}

/// The loads, stores and atomics at `pointer`.
pub(super) fn accesses_at(m: &Module, pointer: Value) -> impl Iterator<Item = Inst> {
    m.uses(pointer)
        .filter_map(|slot| m.user(slot).as_inst().filter(|&it| address_use(m, it) == Some(slot)))
}

pub(super) fn align_accesses(m: &mut Module, pointer: Value, align: Align) {
    for inst in accesses_at(m, pointer).collect::<Vec<_>>() {
        m[inst].op.access_mut().into_iter().for_each(|it| it.align = it.align.max(align));
    }
}

/// Bytes, as a constant plus a multiple of each of some indices.
pub(super) struct Offset {
    pub constant: ApInt,
    pub terms: Vec<(Value, ApInt)>,
}

impl Offset {
    /// An offset of nothing, as wide as the indices of `pointer`.
    pub fn zero(m: &Module, pointer: Value) -> Self {
        Self { constant: ApInt::zero(m.scalar_bits(m.index_type(m.ty(pointer)))), terms: vec![] }
    }

    /// Fails on a step whose size is not fixed.
    pub fn add_gep(&mut self, m: &Module, gep: Value) -> Option<()> {
        let bits = self.constant.bits();
        for step in gep_indices(m, gep) {
            match step {
                GepIndex::Element { index, stride, scalable } if m.as_int(index).is_none() => {
                    (!scalable).then_some(())?;
                    let stride = ApInt::new(bits, stride);
                    match self.terms.iter_mut().find(|(known, _)| *known == index) {
                        Some((_, factor)) => *factor = factor.add(&stride),
                        None if stride.is_zero() => {}
                        None => self.terms.push((index, stride)),
                    }
                }
                _ => self.constant = self.constant.add(&step.constant(m, bits)?),
            }
        }
        Some(())
    }
}
