//! Finds the values that a function reads through a pointer, if its callers could load them instead.

use wavepass_analysis::alias::{Aliasing, Location};
use wavepass_analysis::tracking::{always_continues, is_dereferenceable, strip_constant_offsets};
use wavepass_analysis::{Conditions, Query};
use wavepass_ir::{
    Align, Arg, Arrange, AttrKind, DomTree, Flags, Function, Inst, ModRef, Module, Op, Type, Value,
    Visit, depth_first,
};
use wavepass_pipeline::Context;

const MOST_PARTS: usize = 2;

pub(super) struct Part {
    pub offset: i64,
    pub ty: Type,
    pub align: Align,
    /// An access that is sure to run.
    pub certain: Option<Inst>,
}

struct Survey<'m> {
    m: &'m Module,
    param: Arg,
    is_recursive: bool,
    parts: Vec<Part>,
    loads: Vec<Inst>,
    /// The recursive calls that hand the parameter on as itself.
    relays: Vec<Inst>,
    /// What a caller must be sure of, to load what the callee might not have.
    needed: (u64, Align),
}

/// In order of their offsets. `None` if the pointer must stay.
pub(super) fn of(
    cx: &mut Context,
    param: Arg,
    calls: &[Inst],
    is_recursive: bool,
) -> Option<Vec<Part>> {
    let (m, attrs) = (&*cx.module, cx.module.arg_attrs(param));
    let (function, index) = (m.function_of(param)?, m.arg_index(param));
    // The function has such memory to itself.
    let is_copy = attrs.has(AttrKind::ByVal) && attrs.align().is_some();
    let (parts, loads, relays) = Default::default();
    let mut survey =
        Survey { m, param, is_recursive, parts, loads, relays, needed: (0, Align::ONE) };
    survey.add_certain_accesses(function)?;
    survey.add_uses(function, is_copy)?;
    let Survey { mut parts, loads, relays, needed: (bytes, align), .. } = survey;
    let is_safe = |pointer: Value| is_dereferenceable(m, pointer, align, bytes);
    let passes_safely = |call: &Inst| relays.contains(call) || is_safe(m.operand(*call, index));
    if (bytes > 0 || align > Align::ONE)
        && !is_safe(param.into())
        && !calls.iter().all(passes_safely)
    {
        return None;
    }
    parts.arrange_by_key(|part| part.offset);
    if parts
        .array_windows()
        .any(|[a, b]| a.offset.saturating_add_unsigned(m.store_size(a.ty)) > b.offset)
    {
        return None;
    }
    let is_spared_by = |cx: &mut Context, call: Inst| {
        let caller = cx.module.function_of(call).expect("a call is in a function");
        with_aliasing(cx, caller, &mut |m, aliasing| {
            !aliasing.effect_on(call, Location::of_argument(m, call, index)).contains(ModRef::WRITE)
        })
    };
    let is_unchanged = parts.is_empty()
        || is_copy
        || calls.iter().all(|&call| is_spared_by(cx, call))
        || with_aliasing(cx, function, &mut |m, aliasing| {
            loads.iter().all(|&it| reads_as_on_entry(m, aliasing, it))
        });
    is_unchanged.then_some(parts)
}

fn with_aliasing(
    cx: &mut Context,
    function: Function,
    test: &mut dyn FnMut(&Module, &mut Aliasing) -> bool,
) -> bool {
    let (dominators, m) = (cx.analysis::<DomTree>(function), &*cx.module);
    let assumed = Conditions::default();
    test(m, &mut cx.aliases.ask(m, function, Query::new(&dominators, &assumed)))
}

fn reads_as_on_entry(m: &Module, aliasing: &mut Aliasing, load: Inst) -> bool {
    let (block, Some(location)) = (m.block_of(load), Location::of(m, load)) else { return false };
    let earlier =
        depth_first(m.predecessors(block), |it| m.predecessors(it)).filter_map(Visit::entered);
    let mut insts =
        m.insts(block).take_while(|&it| it != load).chain(earlier.flat_map(|it| m.insts(it)));
    !insts.any(|it| {
        m.may_write_memory(it) && aliasing.effect_on(it, location).contains(ModRef::WRITE)
    })
}

impl Survey<'_> {
    fn add_certain_accesses(&mut self, function: Function) -> Option<()> {
        let m = self.m;
        if m.is_unused(self.param) {
            return Some(());
        }
        for inst in m.insts(m.entry_block(function)) {
            if let Op::Load(access) | Op::Store(access) = m[inst].op {
                // As in LLVM, a volatile or atomic access of anything at all ends the attempt.
                access.is_simple().then_some(())?;
                if strip_constant_offsets(m, m.accessed_pointer(inst)?, Flags::empty()).0
                    == self.param
                {
                    self.add_access(inst, true)?;
                }
            }
            if !always_continues(m, inst) {
                break;
            }
        }
        Some(())
    }

    fn add_uses(&mut self, function: Function, allows_stores: bool) -> Option<()> {
        let m = self.m;
        let mut pending: Vec<_> = m.uses(self.param).collect();
        while let Some(slot) = pending.pop() {
            let (user, index) = (m.user(slot).as_inst()?, m.operand_index(slot));
            match m[user].op {
                Op::Gep(_) if m.operands(user)[1..].iter().all(|&it| m.as_int(it).is_some()) => {
                    pending.extend(m.uses(user))
                }
                Op::Load(_) => {
                    self.add_access(user, false)?;
                    self.loads.push(user);
                }
                Op::Store(_) if allows_stores && index == 1 => self.add_access(user, false)?,
                _ if m.called_function(user) == Some(function)
                    && m.used_value(slot) == self.param
                    && index == m.arg_index(self.param) =>
                {
                    self.relays.push(user)
                }
                _ => return None,
            }
        }
        Some(())
    }

    fn add_access(&mut self, inst: Inst, is_certain: bool) -> Option<()> {
        let (m, ty) = (self.m, self.m.accessed_type(inst)?);
        let align = m[inst].op.access().filter(|it| it.is_simple())?.align;
        let (base, offset) = strip_constant_offsets(m, m.accessed_pointer(inst)?, Flags::empty());
        let offset =
            offset.to_i64().filter(|_| offset.significant_bits() < 64 && base == self.param)?;
        // A pointer that is loaded could be promoted in turn, without end.
        if m.is_scalable(ty) || self.is_recursive && m.is_ptr(ty) {
            return None;
        }
        let known = self.parts.iter().position(|part| part.offset == offset);
        if known.is_none() {
            self.parts.push(Part { offset, ty, align, certain: is_certain.then_some(inst) });
        }
        let count = self.parts.len();
        let part = Some(&mut self.parts[known.unwrap_or(count - 1)])
            .filter(|it| it.ty == ty && count <= MOST_PARTS)?;
        if !is_certain && (known.is_none() || part.align < align) {
            let start = u64::try_from(offset).ok().filter(|it| it % align.bytes() == 0)?;
            self.needed = (
                self.needed.0.max(start.saturating_add(m.store_size(ty))),
                self.needed.1.max(align),
            );
        }
        part.align = part.align.max(align);
        Some(())
    }
}
