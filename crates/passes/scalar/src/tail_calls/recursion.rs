//! Makes a loop of a function whose last act is to call itself.
//!
//! The old entry becomes the header, with a phi for each argument. One associative operation on the
//! result of the call is allowed, and is accumulated on the way down.

use wavepass_analysis::alias::Location;
use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::is_safe_to_load;
use wavepass_analysis::{BlockFrequencies, Query, simplify_inst};
use wavepass_ir::{
    Align, AttrKind, AttrPlace, Attribute, BinOp, Block, CastOp, Flags, Function, Inst, Intrinsic,
    MdKind, ModRef, Module, Op, Position, TailKind, Type, Value,
};
use wavepass_pipeline::{Context, Message};
use wavepass_transform::{drop_location, erase_dead_blocks, remove_predecessor};

use super::{KEEP_COUNT, remark};

struct Recursion {
    function: Function,
    header: Block,
    arguments: Vec<Inst>,
    /// Absent if the function returns nothing.
    result: Option<EarlyResult>,
    /// The phi, and the operation that feeds it.
    accumulator: Option<(Inst, Inst)>,
}

/// A call whose own result is dropped leaves the caller's to be returned in the end.
struct EarlyResult {
    value: Inst,
    is_known: Inst,
    /// Each picks `value` if it is known, and otherwise the result of this trip.
    choices: Vec<Inst>,
}

/// Whether the graph changed.
pub(super) fn eliminate(cx: &mut Context, function: Function) -> bool {
    let m = &*cx.module;
    let is_dynamic = |it: Inst| matches!(m[it].op, Op::Alloca { .. }) && !m.is_static_alloca(it);
    if !m.users(function).any(|user| m.function_of(user) == Some(function))
        || m.signature(m[function].ty).variadic
        || m.function_insts(function).any(is_dynamic)
    {
        return false;
    }
    let count =
        BlockFrequencies::entry_count(m, function).filter(|_| !cx.options.flag(&KEEP_COUNT));
    let frequencies = count.map(|count| (count, cx.analysis::<BlockFrequencies>(function)));
    let (mut recursion, mut changed) = (None::<Recursion>, false);
    let mut next = Some(cx.module.entry_block(function));
    while let Some(block) = next {
        if let Some(call) = last_recursive_call(cx.module, function, block) {
            changed |= take_over_return(cx.module, block).is_some();
            let has_accumulator = recursion.as_ref().is_some_and(|it| it.accumulator.is_some());
            if let Some(step) = work_after(cx, call).filter(|it| it.is_none() || !has_accumulator) {
                remark(cx, call, "tailcall-recursion", "transforming tail recursion into loop");
                step.into_iter().for_each(|step| warn_of_kept_flags(cx, step));
                let m = &mut *cx.module;
                recursion.get_or_insert_with(|| Recursion::open(m, function)).close(m, call, step);
                if let Some((count, frequencies)) = &frequencies {
                    let share = frequencies.of(block) as f64 / frequencies.of_entry() as f64;
                    lower_entry_count(m, function, (share * *count as f64).round() as u64);
                }
            }
        }
        next = cx.module.next_block(block);
    }
    recursion.map(|recursion| recursion.finish(cx.module)).is_some() || changed
}

/// The last call of `function` in a block that returns, or jumps to a lone `ret`.
fn last_recursive_call(m: &Module, function: Function, block: Block) -> Option<Inst> {
    let last = m.terminator(block);
    let exit = m.as_jump(last).map_or(Some(last), |target| m.first_non_phi(target))?;
    (m[exit].op == Op::Ret).then_some(())?;
    let is_recursive =
        |&it: &Inst| matches!(m[it].op, Op::Call(_)) && m.called_function(it) == Some(function);
    let call = m.insts(block).rev().find(is_recursive)?;
    // `double fabs(double x) { return __builtin_fabs(x); }` is left to the back end.
    let is_wrapper = m.first_inst(m.entry_block(function)) == Some(call)
        && m.next_inst(call) == Some(last)
        && m.args(function).map(Value::from).eq(m.call_args(call).iter().copied())
        && is_done_inline(m, function);
    (matches!(m.call_site(call).tail, Some(TailKind::Tail | TailKind::MustTail)) && !is_wrapper)
        .then_some(call)
}

/// The functions of the C library that a back end has an instruction or a short sequence for.
fn is_done_inline(m: &Module, function: Function) -> bool {
    const FLOAT: &str = "copysign fabs fmin fmax sin cos tan asin acos atan atan2 sinh cosh tanh \
        sqrt exp10 pow exp2";
    const OTHER: &str = "floor floorf ceil round ffs ffsl abs labs llabs";
    let name = m.name(function);
    let has_stem =
        |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some(b"" | b"f" | b"l"));
    !m.global(function).linkage.is_local()
        && (FLOAT.split(' ').any(has_stem) || OTHER.split(' ').any(|it| it.as_bytes() == name))
}

/// Replaces a jump by a copy of the `ret` that it leads to.
fn take_over_return(m: &mut Module, block: Block) -> Option<()> {
    let jump = m.terminator(block);
    let exit = m.as_jump(jump)?;
    let mut user = m.clone_inst(m.terminator(exit));
    m.insert_inst(user, Position::End(block));
    let wrappers: [fn(Op) -> bool; 2] =
        [|op| op == Op::Cast(CastOp::BitCast), |op| matches!(op, Op::ExtractValue(_))];
    for is_wrapper in wrappers {
        let returned = m.operands(user).first().and_then(|value| value.as_inst());
        if let Some(wrapper) = returned.filter(|&it| is_wrapper(m[it].op)) {
            let copy = m.clone_inst(wrapper);
            m.insert_inst(copy, user.into());
            m.set_operand(user, 0, copy);
            user = copy;
        }
    }
    let phi = m.operands(user).first().and_then(|&value| m.as_phi(value));
    if let Some(value) =
        phi.filter(|&it| m.block_of(it) == exit).and_then(|it| m.incoming_value(it, block))
    {
        m.set_operand(user, 0, value);
    }
    remove_predecessor(m, exit, block);
    m.erase_inst(jump);
    if m.predecessors(exit).next().is_none() {
        erase_dead_blocks(m, &[exit]);
    }
    Some(())
}

/// `None` if something after `call` has to wait for it. Otherwise the step to accumulate, if any.
fn work_after(cx: &mut Context, call: Inst) -> Option<Option<Inst>> {
    let m = &*cx.module;
    let (function, ret) = (m.function_of(call)?, m.terminator(m.block_of(call)));
    let mut aliasing = cx.aliases.ask(m, function, Query::default());
    let mut can_go_first = |inst: Inst| match (m[inst].op, Location::of(m, inst)) {
        _ if m.called_intrinsic(inst) == Some(Intrinsic::LIFETIME_END) => true,
        _ if m.may_have_side_effects(inst) || m.operands(inst).contains(&call.into()) => false,
        (Op::Load(access), Some(location)) if m.may_have_side_effects(call) => {
            !aliasing.effect_on(call, location).contains(ModRef::WRITE)
                && is_safe_to_load(m, location.pointer, m.ty(inst), access.align, inst)
        }
        _ => true,
    };
    let later = std::iter::successors(m.next_inst(call), |&inst| m.next_inst(inst));
    let mut step = None;
    for inst in later.take_while(|&inst| inst != ret).filter(|&inst| !can_go_first(inst)) {
        let accumulates = is_accumulating(m, inst)
            && (m.operand(inst, 0) == call) != (m.operand(inst, 1) == call)
            && m.sole_use(inst).is_some_and(|slot| m.op(m.user(slot)) == Some(Op::Ret));
        step = Some(accumulates.then_some(inst)?);
    }
    Some(step)
}

/// The terms are combined in another order, in which a part may overflow although the whole does not.
fn warn_of_kept_flags(cx: &mut Context, step: Inst) {
    let step = &cx.module[step];
    let is_product = step.op == Op::Binary(BinOp::Mul);
    if step.flags.contains(Flags::NSW) || (is_product && step.flags.contains(Flags::NUW)) {
        let text = "tailcallelim may miscompile this, as LLVM 22 does: it keeps `nsw` or `nuw` \
            although it combines the terms in another order";
        cx.host.warn(Message::new(text).at(step.origin));
    }
}

fn is_accumulating(m: &Module, inst: Inst) -> bool {
    match m[inst].op {
        Op::Binary(BinOp::FAdd) => m[inst].flags.contains(Flags::REASSOC | Flags::NSZ),
        Op::Binary(BinOp::FMul) => m[inst].flags.contains(Flags::REASSOC),
        Op::Binary(op) => op.is_associative(),
        _ => m.called_intrinsic(inst).and_then(MinMax::of_intrinsic).is_some(),
    }
}

fn identity(m: &mut Module, step: Inst) -> Option<Value> {
    let ty = m.ty(step);
    if let Op::Binary(op) = m[step].op {
        return m.right_identity(op, ty);
    }
    let kind = MinMax::of_intrinsic(m.called_intrinsic(step)?)?;
    Some(m.const_int(ty, kind.inverse().limit(m.scalar_bits(ty))))
}

fn lower_entry_count(m: &mut Module, function: Function, by: u64) {
    if let Some(count) = BlockFrequencies::entry_count(m, function).filter(|&count| count > by) {
        let fields = [m.md_string("function_entry_count"), m.md_int(Type::I64, count - by)];
        let profile = m.md_tuple(&fields.map(Some));
        m.set_attachment(function, MdKind::PROF, Some(profile));
    }
}

impl Recursion {
    fn open(m: &mut Module, function: Function) -> Recursion {
        let header = m.entry_block(function);
        let entry = m.add_block(function, "", Some(header));
        m.set_block_origin(entry, m.origin(header));
        m.take_name(entry, header);
        m.set_name(header, "tailrecurse");
        let jump = m.build_raw(Position::End(entry)).jump(header);
        for slot in
            m.insts(header).filter(|&it| matches!(m[it].op, Op::Alloca { .. })).collect::<Vec<_>>()
        {
            m.move_inst(slot, Position::Ahead(jump));
        }
        let start = m.block_start(header);
        let arguments = (m.args(function))
            .map(|arg| {
                let (ty, name) = (m.ty(arg), m.suffixed(arg, ".tr"));
                let phi = m.build_raw(start).phi(ty, 2, name);
                m.replace_all_uses(arg, phi);
                m.add_incoming(phi, arg, entry);
                phi
            })
            .collect();
        let ty = m.return_type(function);
        let result = (ty != Type::VOID).then(|| {
            let value = m.build_raw(start).phi(ty, 2, "ret.tr");
            let (is_known, poison) =
                (m.build_raw(start).phi(Type::I1, 2, "ret.known.tr"), m.poison(ty));
            m.add_incoming(value, poison, entry);
            m.add_incoming(is_known, Value::FALSE, entry);
            EarlyResult { value, is_known, choices: Vec::new() }
        });
        Recursion { function, header, arguments, result, accumulator: None }
    }

    /// Replaces `call`, and the `ret` after it, by a jump to the header.
    fn close(&mut self, m: &mut Module, call: Inst, step: Option<Inst>) {
        let block = m.block_of(call);
        let ret = m.terminator(block);
        self.pass_arguments(m, call);
        if let Some(step) = step {
            let sum = self.add_accumulator(m, step);
            m.replace_operand(step, call, sum);
        }
        if let Some(result) = &mut self.result {
            let (value, is_known) = match m.operand(ret, 0) == call || step.is_some() {
                true => (result.value, result.is_known.into()),
                false => (result.choose(m, ret, true), Value::TRUE),
            };
            m.add_incoming(result.value, value, block);
            m.add_incoming(result.is_known, is_known, block);
        }
        if let Some((sum, _)) = self.accumulator {
            m.add_incoming(sum, step.unwrap_or(sum), block);
        }
        let jump = m.build_raw(ret).jump(self.header);
        m[jump].loc = m[call].loc;
        m.erase_inst(ret);
        m.erase_inst(call);
    }

    /// What is passed by value goes through a temporary, since one argument may be copied to another.
    fn pass_arguments(&self, m: &mut Module, call: Inst) {
        let copied = |m: &Module, index| {
            let [own, callee] = m.call_attrs(call, AttrPlace::Param(index));
            let ty = own.ty(AttrKind::ByVal).or(callee.ty(AttrKind::ByVal))?;
            Some((ty, own.align().unwrap_or(Align::from_log2(0))))
        };
        for index in 0..self.arguments.len() {
            let Some((ty, align)) = copied(m, index) else { continue };
            let (source, start) =
                (m.operand(call, index), m.block_start(m.entry_block(self.function)));
            let (space, name) = (m.data_layout.alloca_address_space(), m.suffixed(source, ""));
            let temporary = m.build_raw(start).alloca(ty, space, align, name);
            copy_bytes(m, call, [temporary.into(), source], ty, align);
            m.set_operand(call, index, temporary);
        }
        for (index, arg) in m.args(self.function).enumerate() {
            let mut value = m.operand(call, index);
            if let Some((ty, align)) = copied(m, index) {
                copy_bytes(m, call, [arg.into(), value], ty, align);
                m.remove_attr(self.function, AttrPlace::Param(index), AttrKind::ReadOnly);
                value = arg.into();
            }
            m.add_incoming(self.arguments[index], value, m.block_of(call));
        }
    }

    fn add_accumulator(&mut self, m: &mut Module, step: Inst) -> Inst {
        let sources: Vec<Block> = m.predecessors(self.header).collect();
        let (ty, start) = (m.ty(step), m.block_start(self.header));
        let sum = m.build_raw(start).phi(ty, sources.len() + 1, "accumulator.tr");
        for from in sources {
            let first = m.is_entry_block(from).then(|| identity(m, step)).flatten();
            m.add_incoming(sum, first.unwrap_or(sum.into()), from);
        }

        self.accumulator = Some((sum, step));
        sum
    }

    /// Makes each remaining `ret` return the result of the outermost call.
    fn finish(self, m: &mut Module) {
        for phi in self.arguments {
            if let Some(value) = simplify_inst(m, phi, &Query::default()) {
                m.replace_all_uses(phi, value);
                m.erase_inst(phi);
            }
        }
        let Some(mut result) = self.result else { return };
        let terminators = m.blocks(self.function).map(|block| m.terminator(block));
        let mut users: Vec<Inst> = terminators.filter(|&it| m[it].op == Op::Ret).collect();
        if result.choices.is_empty() {
            for phi in [result.value, result.is_known] {
                m.drop_operands(phi);
                m.erase_inst(phi);
            }
        } else {
            for &ret in &users {
                let choice = result.choose(m, ret, false);
                m.set_operand(ret, 0, choice);
            }
            users = result.choices;
        }
        let Some((sum, step)) = self.accumulator else { return };
        for user in users {
            let (total, index) = (m.clone_inst(step), m.operands(user).len() - 1);
            m.set_operand(total, usize::from(m.operand(step, 0) == sum), m.operand(user, index));
            m.build_raw(user).insert(total, "accumulator.ret.tr");
            drop_location(m, total);
            m.set_operand(user, index, total);
        }
    }
}

impl EarlyResult {
    fn choose(&mut self, m: &mut Module, ret: Inst, has_location: bool) -> Inst {
        let (ty, operands) =
            (m.ty(self.value), [self.is_known.into(), self.value.into(), m.operand(ret, 0)]);
        let choice = m.build_raw(ret).inst(Op::Select, ty, &operands, "current.ret.tr");
        m[choice].loc = m[ret].loc.filter(|_| has_location);
        self.choices.push(choice);
        choice
    }
}

fn copy_bytes(m: &mut Module, next: Inst, [to, from]: [Value; 2], ty: Type, align: Align) {
    let (size, types) =
        (m.const_u64(Type::I64, m.alloc_size(ty)), [m.ty(to), m.ty(from), Type::I64]);
    let args = [to, from, size, Value::FALSE];
    let copy = m.build_at(next).call_intrinsic(Intrinsic::MEMCPY, &types, &args, "");
    (0..2)
        .for_each(|index| m.add_call_attr(copy, AttrPlace::Param(index), Attribute::align(align)));
}
