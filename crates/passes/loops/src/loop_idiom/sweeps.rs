//! Accesses that move through memory by their own size on each trip, and so cover a range.

use wavepass_analysis::alias::{Location, Oracle, Size};
use wavepass_analysis::evolution::{Expr, Solver, Wrap};
use wavepass_analysis::fold::{is_non_integral, repeated_byte};
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{ApInt, Block, Inst, Intrinsic, MdKind, ModRef, Op, Value};
use wavepass_pipeline::{Remark, RemarkKind};
use wavepass_transform::expand::Expander;
use wavepass_transform::merge_alias_tags;

use super::fills::FillingStore;
use super::{NO_COPIES, NO_FILLS, PASS, Recogniser};

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// The address on the first trip.
    pub start: Expr,
    /// The bytes of one trip.
    pub size: Expr,
    pub descends: bool,
    pub back_edges: Expr,
}

/// Whether addresses that are `step` apart and `size` wide descend, if they leave no gap.
pub(super) fn direction(step: &ApInt, size: u64) -> Option<bool> {
    let descends = step.neg().to_u64() == Some(size);
    (descends || step.to_u64() == Some(size)).then_some(descends)
}

impl Recogniser<'_> {
    /// For a block that every trip runs.
    pub(super) fn replace_sweeps(&mut self, block: Block, back_edges: Expr) {
        let may_fill = self.may_call("memset") && !self.options.flag(&NO_FILLS);
        let may_copy = self.may_call("memcpy") && !self.options.flag(&NO_COPIES);
        let (mut fills, mut others) = (Vec::<(Value, Vec<FillingStore>)>::new(), Vec::new());
        let insts: Vec<Inst> = self.m.insts(block).collect();
        for &store in &insts {
            let Some((start, step)) = self.as_stepping_store(store) else { continue };
            let byte = (may_fill && !self.m.is_atomic(store))
                .then(|| repeated_byte(self.m, self.m.operand(store, 0)));
            let Some(byte) = byte.flatten().filter(|&it| self.is_invariant(it)) else {
                others.extend(may_copy.then_some(store));
                continue;
            };
            let object = underlying_object(self.m, self.m.operand(store, 1));
            let fill = FillingStore { store, start, step, byte };
            match fills.iter_mut().find(|(known, _)| *known == object) {
                Some((_, stores)) => stores.push(fill),
                None => fills.push((object, vec![fill])),
            }
        }
        fills.iter().for_each(|(_, stores)| self.fill_for_stores(stores, back_edges));
        others.into_iter().for_each(|store| _ = self.copy_for_store(store, back_edges));
        for (may, which) in [(may_copy, Intrinsic::MEMCPY), (may_fill, Intrinsic::MEMSET)] {
            for &call in insts.iter().filter(|_| may) {
                let found =
                    (!self.m.is_erased(call)).then(|| self.m.called_intrinsic(call)).flatten();
                let found = found.map(|it| match it {
                    Intrinsic::MEMSET_INLINE => Intrinsic::MEMSET,
                    _ => it,
                });
                match which {
                    _ if found != Some(which) || self.m.is_volatile(call) => None,
                    Intrinsic::MEMCPY => self.copy_for_call(call, back_edges),
                    _ => self.fill_for_call(call, back_edges),
                };
            }
        }
    }

    fn may_call(&self, name: &str) -> bool {
        let has = |attribute: &str| self.m.function_string_attr(self.function, attribute).is_some();
        self.costs.target.has_c_library()
            && !has("no-builtins")
            && !has(&format!("no-builtin-{name}"))
    }

    fn as_stepping_store(&mut self, store: Inst) -> Option<(Expr, ApInt)> {
        let m = &*self.m;
        let Op::Store(access) = m[store].op else { return None };
        let ty = m.ty(m.operand(store, 0));
        let is_plain = access.is_unordered()
            && m.attachment(store, MdKind::NONTEMPORAL).is_none()
            && !is_non_integral(m, ty)
            && !m.is_scalable(ty)
            && m.size_in_bits(ty).is_multiple_of(8)
            && m.size_in_bits(ty) < 1 << 32;
        self.stepping(is_plain.then_some(m.operand(store, 1))?)
    }

    /// Where `pointer` starts, and the constant that it grows by.
    pub(super) fn stepping(&mut self, pointer: Value) -> Option<(Expr, ApInt)> {
        let (cycle, mut s) = (self.cycle, self.solver());
        let address = s.of(pointer);
        let (start, step) = s[address].linear_in(cycle)?;
        Some((start, s.int(step)?))
    }

    pub(super) fn sweep_of(
        &mut self,
        start: Expr,
        step: &ApInt,
        size: u64,
        back_edges: Expr,
    ) -> Option<Sweep> {
        let descends = direction(step, size)?;
        let size = self.solver().constant(ApInt::new(step.bits(), size));
        Some(Sweep { start, size, descends, back_edges })
    }

    pub(super) fn lowest_address(&mut self, sweep: Sweep) -> Expr {
        if !sweep.descends {
            return sweep.start;
        }
        let mut s = self.solver();
        let bits = s[sweep.start].bits;
        let mut distance = s.resize(sweep.back_edges, bits, false);
        if !s[sweep.size].is_one() {
            let size = s.resize(sweep.size, bits, false);
            distance = s.product(&[distance, size], Wrap::NUW);
        }
        s.minus(sweep.start, distance)
    }

    pub(super) fn length(&mut self, sweep: Sweep) -> Expr {
        let (cycle, mut s) = (self.cycle, self.solver());
        let bits = s[sweep.start].bits;
        let trips = s.trips_from(sweep.back_edges, bits, Some(cycle));
        let size = s.resize(sweep.size, bits, false);
        s.product(&[trips, size], Wrap::NUW)
    }

    pub(super) fn expand(&mut self, expander: &mut Expander, expr: Expr) -> Value {
        let jump = self.entry_jump();
        expander.expand(&mut self.solver(), expr, jump)
    }

    /// Lets `attempt` compute values before the loop, and takes them back if it gives up.
    pub(super) fn tentatively(
        &mut self,
        attempt: &mut dyn FnMut(&mut Self, &mut Expander) -> Option<()>,
    ) -> Option<()> {
        let mut expander = Expander::with_one_counter().named(PASS.name);
        attempt(self, &mut expander).or_else(|| {
            expander.undo(self.m);
            None
        })
    }

    /// Whether anything in the loop but `except` may do `what` to the range that starts at `low`.
    pub(super) fn may_touch(
        &mut self,
        low: Value,
        sweep: Sweep,
        what: ModRef,
        except: &[Inst],
    ) -> bool {
        let number = |s: &Solver, expr| s.int(expr)?.to_u64();
        let s = self.solver();
        let known = number(&s, sweep.back_edges).zip(number(&s, sweep.size));
        drop(s);
        let bytes = known.and_then(|(count, size)| count.checked_add(1)?.checked_mul(size));
        let range = Location::new(low, bytes.map_or(Size::Onward, Size::Exactly));
        let m = &*self.m;
        let mut oracle = Oracle::new(self.aliases, m, self.function);
        let mut aliasing = oracle.ask(m, self.cfg.dominators());
        let mut insts = self.cfg.loops().blocks(self.cycle).iter().flat_map(|&it| m.insts(it));
        insts.any(|it| !except.contains(&it) && aliasing.effect_on(it, range).intersects(what))
    }

    /// An outermost loop of several blocks is likely to stay, so that a call only adds code.
    pub(super) fn would_add_code(&self) -> bool {
        let loops = self.cfg.loops();
        self.minds_size()
            && loops.blocks(self.cycle).len() > 1
            && loops.parent(self.cycle).is_none()
    }

    /// `call` does all that `parts` did. It takes the place of `write`.
    pub(super) fn take_over(&mut self, call: Inst, parts: &[Inst], write: Inst) {
        let length = self.m.as_u64(self.m.operand(call, 2));
        merge_alias_tags(self.m, call, parts, length);
        (self.m[call].loc, self.m[call].origin) = (self.m[write].loc, self.m[write].origin);
        self.cfg.note_placed(self.m, call);
    }

    pub(super) fn remark(
        &mut self,
        kind: RemarkKind,
        at: Inst,
        name: &str,
        words: &dyn Fn(Remark, &Self) -> Remark,
    ) {
        if self.host.wants_remarks(kind, PASS.name) {
            let remark = words(Remark::on(self.m, at, kind, PASS.name, name), self);
            self.host.remark(remark, self.m);
        }
    }

    pub(super) fn name_of(&self, value: impl Into<Value>) -> String {
        String::from_utf8_lossy(self.m.name(value)).into_owned()
    }

    /// Adds where each of `writes` was, and where it has gone.
    pub(super) fn with_blocks(&self, remark: Remark, writes: &[Inst]) -> Remark {
        writes.iter().fold(remark.aside(), |remark, &write| {
            let from = self.name_of(self.m.block_of(write));
            remark.value("FromBlock", from).value("ToBlock", self.name_of(self.preheader))
        })
    }
}
