//! A temporary on the stack that is only there to be copied.

use wavepass_analysis::alias::objects::{is_local, is_writable};
use wavepass_analysis::alias::{
    Location, Overlap, Size, access_through, captures, pointer_operands,
};
use wavepass_analysis::tracking::{object_size, underlying_object};
use wavepass_analysis::{Paths, Query};
use wavepass_ir::{Align, Captured, CastOp, Inst, Intrinsic, MdKind, ModRef, Module, Op, Value};

use super::Optimiser;

/// A call that copies, or a load and the store of it.
#[derive(Clone, Copy)]
pub(super) struct Copy {
    pub read: Inst,
    pub write: Inst,
    pub source: Value,
    pub target: Value,
    pub size: u64,
}

/// An alloca with its alignment.
pub(super) fn as_slot(m: &Module, value: Value) -> Option<(Inst, Align)> {
    let Some(Op::Alloca { align, .. }) = m.op(value) else { return None };
    Some((value.as_inst()?, align))
}

fn raise_alignment(m: &mut Module, slot: Inst, wanted: Align) {
    if let Op::Alloca { align, .. } = &mut m[slot].op {
        *align = wanted.max(*align);
    }
}

/// What is done with an alloca that no one else can get at.
#[derive(Default)]
struct Usage {
    accesses: Vec<Inst>,
    markers: Vec<Inst>,
    all: Vec<Inst>,
    shows_address: bool,
}

impl Usage {
    fn of(m: &Module, slot: Inst, max_uses: usize) -> Option<Usage> {
        let (mut usage, mut pending, mut seen) = (Usage::default(), vec![slot], Vec::new());
        while let Some(pointer) = pending.pop() {
            for link in m.uses(pointer) {
                let user = m.user(link).as_inst().filter(|_| seen.len() < max_uses)?;
                if seen.contains(&link) {
                    continue;
                }
                seen.push(link);
                usage.all.push(user);
                let captures = captures::of_use(m, link, slot.into());
                (!captures.otherwise.intersects(Captured::PROVENANCE)).then_some(())?;
                usage.shows_address |= captures.otherwise.contains(Captured::ADDRESS);
                let list = if m.is_lifetime_marker(user) {
                    &mut usage.markers
                } else {
                    &mut usage.accesses
                };
                list.extend(m.may_access_memory(user).then_some(user));
                pending.extend((!captures.by_return.is_empty()).then_some(user));
            }
        }
        Some(usage)
    }
}

impl Optimiser<'_> {
    /// Lets the call that filled the source of `copy`, a temporary, write to its target instead.
    pub(super) fn write_directly(
        &mut self,
        copy: Copy,
        align: Align,
        producer: Option<Inst>,
    ) -> Option<()> {
        let [source, target] = [copy.source, copy.target].map(|it| self.m.strip_pointer_casts(it));
        let (slot, wanted) = as_slot(self.m, source)?;
        let size = object_size(self.m, source).filter(|&it| it <= copy.size)?;
        let call = producer.or_else(|| {
            let node = self.memory.node_of(copy.read)?;
            let clobber = self.walker().clobber(node);
            self.memory.writer(clobber)
        })?;
        let (m, is_start) =
            (&*self.m, |m: &Module, it| m.called_intrinsic(it) == Some(Intrinsic::LIFETIME_START));
        let is_near = matches!(m[call].op, Op::Call(_))
            && !is_start(m, call)
            && m.block_of(call) == m.block_of(copy.write);
        let written = Location::written_by(m, copy.write).filter(|_| is_near)?;
        let mut touching = self.accesses_between(call, copy.write);
        touching.retain(|&it| !self.aliasing().effect_on(it, written).is_empty());
        let m = &*self.m;
        let is_there = |value: Value| self.dominators.dominates_inst(m, value, call);
        let start = touching.pop_if(|&mut it| is_start(m, it) && is_there(m.operand(it, 0)));
        let is_fixed_offset = |&gep: &Inst| {
            matches!(m[gep].op, Op::Gep(_))
                && is_there(m.operand(gep, 0))
                && m.operands(gep)[1..].iter().all(|&it| m.as_int(it).is_some())
        };
        let late_address =
            if is_there(target) { None } else { Some(target.as_inst().filter(is_fixed_offset)?) };
        let facts = Query::new(self.dominators, &self.plain.conditions).at(call).facts(m);
        let passed: Vec<usize> = (0..m.call_args(call).len())
            .filter(|&it| m.strip_pointer_casts(m.operand(call, it)) == source)
            .collect();
        let is_possible = touching.is_empty()
            && !passed.is_empty()
            && m.ty(source) == m.ty(target)
            && passed.iter().all(|&it| m.ty(m.operand(call, it)) == m.ty(source))
            && is_writable(m, underlying_object(m, target))
            && facts.is_readable(target, Align::ONE, copy.size)
            && !self.may_unwind_with(target, call, copy.write)
            && (wanted <= align || as_slot(m, target).is_some())
            && is_used_only_by(m, slot, [call, copy.read]);
        let is_captured =
            passed.iter().any(|&it| !captures::of_operand(m, call, it).anyhow().is_empty());
        let [from, to] = [source, target].map(|it| Location::new(it, Size::Exactly(size)));
        (is_possible
            && (!is_captured || self.is_capture_harmless(copy, call, from, target))
            && !self.may_reach(call, to))
        .then_some(())?;

        passed.into_iter().for_each(|index| self.m.set_operand(call, index, target));
        if let Some((own, _)) = as_slot(self.m, target).filter(|_| wanted > align) {
            raise_alignment(self.m, own, wanted);
        }
        late_address.into_iter().chain(start).for_each(|inst| self.move_before(inst, call));
        self.combine_alias_tags(call, copy.read);
        if copy.read != copy.write {
            self.combine_alias_tags(call, copy.write);
        }
        self.timed.forget_captures(underlying_object(self.m, target));
        Some(())
    }

    /// Whether no one can tell that `call` has kept the address of `target` and not of `source`.
    fn is_capture_harmless(
        &mut self,
        copy: Copy,
        call: Inst,
        source: Location,
        target: Value,
    ) -> bool {
        let (m, object) = (&*self.m, underlying_object(self.m, target));
        if !is_local(m, object)
            || !captures::before(m, Paths::new(self.dominators), object, call, true).is_empty()
        {
            return false;
        }
        let mut aliasing = self.timed.ask(m, self.dominators);
        let ends_source = |&it: &Inst| {
            m[it].op == Op::Ret
                || m.called_intrinsic(it) == Some(Intrinsic::LIFETIME_END)
                    && m.operand(it, 0) == source.pointer
        };
        let later = std::iter::successors(m.next_inst(call), |&it| m.next_inst(it));
        (later.take_while(|it| !ends_source(it)).filter(|&it| it != copy.read))
            .all(|it| !m[it].op.is_terminator() && aliasing.effect_on(it, source).is_empty())
    }

    /// Whether `call` may touch `location`. One that nothing has captured yet must be passed to it.
    fn may_reach(&mut self, call: Inst, location: Location) -> bool {
        let (m, object) = (&*self.m, underlying_object(self.m, location.pointer));
        let mut aliasing = self.timed.ask(m, self.dominators);
        let is_public = || {
            let paths = Paths::new(self.dominators);
            !is_local(m, object)
                || object == call
                || captures::before(m, paths, object, call, true).intersects(Captured::PROVENANCE)
        };
        !aliasing.effect_on(call, location).is_empty()
            && (is_public()
                || pointer_operands(m, call).any(|index| {
                    let [passed, own] = [m.operand(call, index), object].map(Location::around);
                    !captures::of_operand(m, call, index).otherwise.intersects(Captured::PROVENANCE)
                        && !access_through(m, call, index).is_empty()
                        && aliasing.overlap(passed, own) != Overlap::None
                }))
    }

    /// Makes one alloca of the two that `copy` joins, if their contents are never needed at once.
    pub(super) fn share_slot(&mut self, copy: Copy) -> Option<()> {
        let (m, tree) = (&*self.m, self.dominators);
        let [(source, _), (target, align)] = [as_slot(m, copy.source)?, as_slot(m, copy.target)?];
        let is_whole =
            |it: Inst| m.is_static_alloca(it) && object_size(m, it.into()) == Some(copy.size);
        (source != target && m.ty(source) == m.ty(target) && is_whole(source) && is_whole(target))
            .then_some(())?;
        let max_uses = self.timed.stack.max_uses;
        let [of_source, of_target] =
            [Usage::of(m, source, max_uses)?, Usage::of(m, target, max_uses)?];
        (!of_source.shows_address || !of_target.shows_address).then_some(())?;
        let mut aliasing = self.timed.ask(m, tree);
        let mut effect = |inst, slot: Inst| {
            aliasing.effect_on(inst, Location::new(slot.into(), Size::Exactly(copy.size)))
        };

        let (home, mut on_target, mut later) =
            (m.block_of(copy.write), ModRef::empty(), Vec::new());
        for &inst in of_target.accesses.iter().filter(|&&it| it != copy.write) {
            let own = effect(inst, target);
            on_target |= own;
            match m.block_of(inst) {
                _ if own.is_empty() => {}
                block if block != home => later.push(block),
                _ if m.comes_before(inst, copy.write) => return None,
                _ => later.extend(m.successors(home).filter(|_| !m.is_entry_block(home))),
            }
        }
        (!Paths::new(tree).search(m, later, home)).then_some(())?;
        let conflicting = ModRef::READ.only_if(on_target.contains(ModRef::WRITE))
            | ModRef::WRITE.only_if(on_target.contains(ModRef::READ));
        let is_earlier = |inst: Inst| match m.block_of(inst) {
            block if block == m.block_of(copy.read) => !m.comes_before(copy.read, inst),
            block => self.post_dominators.dominates(m.block_of(copy.read), block),
        };
        let mut others =
            of_source.accesses.iter().filter(|&&it| it != copy.write && !is_earlier(it));
        others.all(|&it| !effect(it, source).intersects(conflicting)).then_some(())?;

        if !of_target.all.iter().all(|&it| tree.dominates_inst(m, source, it)) {
            let start = m.first_insertion_point(m.block_of(source));
            self.m.move_inst(source, start);
        }
        raise_alignment(self.m, source, align);
        self.m.replace_all_uses(target, source);
        self.erase(target);
        self.m.retain_attachments(source, |kind, _| kind == MdKind::ASSIGN_ID);
        of_target.markers.into_iter().chain(of_source.markers).for_each(|it| self.erase(it));
        let outdated = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::TBAA, MdKind::TBAA_STRUCT];
        for inst in of_target.accesses.into_iter().chain(of_source.accesses) {
            self.m.retain_attachments(inst, |kind, _| !outdated.contains(&kind));
        }
        Some(())
    }
}

fn is_used_only_by(m: &Module, slot: Inst, users: [Inst; 2]) -> bool {
    let mut pending: Vec<Inst> = m.inst_users(slot).collect();
    while let Some(user) = pending.pop() {
        match m[user].op {
            Op::Cast(CastOp::AddrSpaceCast) => pending.extend(m.inst_users(user)),
            _ if users.contains(&user) || m.is_lifetime_marker(user) => {}
            _ => return false,
        }
    }
    true
}
