//! A tested load whose value some predecessors already have becomes a phi, which can be threaded.

use rustc_hash::FxHashMap;
use wavepass_analysis::Query;
use wavepass_analysis::alias::Location;
use wavepass_analysis::available::{reinterpreting_cast, value_after};
use wavepass_analysis::tracking::{always_continues, is_safe_to_speculate};
use wavepass_ir::{Block, Inst, MdKind, ModRef, Module, Op, Type, Value};
use wavepass_transform::combine_metadata;

use super::Threader;
use super::branches::{coming_from, defined_in};
use super::paths::can_redirect;

/// How many instructions are looked at, in the block and again on each way into it.
const MAX_SCAN: u32 = 6;

const ALIAS_TAGS: &[MdKind] =
    &[MdKind::TBAA, MdKind::TBAA_STRUCT, MdKind::ALIAS_SCOPE, MdKind::NOALIAS];

enum Scan {
    /// The value, and the access that shows it.
    Found(Value, Inst),
    /// Nothing in the block touches the location.
    Clear,
    Blocked,
}

impl Threader<'_, '_> {
    pub(super) fn merge_redundant_load(&mut self, tested: Value) -> Option<()> {
        let m = &*self.cx.module;
        let load = tested.as_inst()?;
        let (Op::Load(access), block) = (m[load].op, m.block_of(load)) else { return None };
        let pointer = m.operand(load, 0);
        let is_candidate = access.is_unordered()
            && m.single_predecessor(block).is_none()
            && !m.is_eh_pad(block)
            && defined_in(m, pointer, block).is_none_or(|it| m[it].op == Op::Phi);
        is_candidate.then_some(())?;
        let result = match self.scan(load, pointer, m.prev_inst(load), &mut { MAX_SCAN }) {
            Scan::Blocked => return None,
            Scan::Clear => self.merge_from_sources(load)?.into(),
            Scan::Found(value, source) => {
                self.stand_in(value, source, load, false);
                let m = &mut *self.cx.module;
                let result = reinterpret(m, value, m.ty(load), load);
                if let Some(cast) = result.as_inst().filter(|_| result != value) {
                    m[cast].loc = m[load].loc;
                }
                result
            }
        };
        self.cx.module.replace_all_uses(load, result);
        self.cx.module.erase_inst(load);
        Some(())
    }

    /// An earlier load that does the work of `load` may promise only what both did.
    fn stand_in(&mut self, value: Value, source: Inst, load: Inst, moves: bool) {
        if value == source {
            combine_metadata(self.cx.module, source, load, moves);
            self.ranges.forget_value(value);
        }
    }

    /// Looks for what `load` would read at `pointer`, from `last` back to the start of its block.
    fn scan(&mut self, load: Inst, pointer: Value, last: Option<Inst>, budget: &mut u32) -> Scan {
        let (m, assumptions) = (&mut *self.cx.module, self.ranges.assumptions());
        let (Some(access), Some(location)) = (m[load].op.access(), Location::of(m, load)) else {
            return Scan::Blocked;
        };
        let (location, mut next) = (Location { pointer, ..location }, last);
        let query = Query { conditions: Some(&assumptions), ..Query::default() };
        while let Some(inst) = next {
            let Some(left) = budget.checked_sub(1) else { return Scan::Blocked };
            (*budget, next) = (left, m.prev_inst(inst));
            let found = value_after(m, inst, m.strip_pointer_casts(pointer), m.ty(load), access);
            if let Some(value) = found {
                return Scan::Found(value, inst);
            }
            let effect = || self.cx.aliases.ask(m, self.function, query).effect_on(inst, location);
            if m.may_write_memory(inst) && effect().contains(ModRef::WRITE) {
                return Scan::Blocked;
            }
        }
        Scan::Clear
    }

    /// What `load` would read at the end of `source`, or of the blocks on the only way to it.
    fn available_from(&mut self, load: Inst, source: Block) -> Option<(Value, Inst)> {
        let m = &*self.cx.module;
        let pointer = coming_from(m, m.operand(load, 0), m.block_of(load), source);
        let (mut block, mut budget) = (source, MAX_SCAN);
        loop {
            match self.scan(load, pointer, self.cx.module.last_inst(block), &mut budget) {
                Scan::Found(value, source) => return Some((value, source)),
                Scan::Clear => block = self.cx.module.single_predecessor(block)?,
                Scan::Blocked => return None,
            }
        }
    }

    /// A phi of what each predecessor has. One new load serves those that have nothing.
    fn merge_from_sources(&mut self, load: Inst) -> Option<Inst> {
        let (block, ty) = (self.cx.module.block_of(load), self.cx.module.ty(load));
        let (mut at_end, mut found, mut lacking) = (FxHashMap::default(), Vec::new(), Vec::new());
        for source in self.cx.module.predecessors(block).collect::<Vec<_>>() {
            if !at_end.contains_key(&source) {
                let available = self.available_from(load, source);
                found.extend(available);
                at_end.extend(available.map(|(value, _)| (source, value)));
                lacking.extend(available.is_none().then_some(source));
            }
        }
        found.first()?;
        if !lacking.is_empty() {
            let (source, reload) = self.load_earlier(load, &lacking)?;
            at_end.insert(source, reload.into());
        }
        let m = &mut *self.cx.module;
        let (sources, start): (Vec<Block>, _) =
            (m.predecessors(block).collect(), m.block_start(block));
        let phi = m.build_raw(start).phi(ty, sources.len(), "");
        m.take_name(phi, load);
        (m[phi].loc, m[phi].origin) = (m[load].loc, m[load].origin);
        for source in sources {
            let value = at_end.get_mut(&source)?;
            *value = reinterpret(m, *value, ty, m.terminator(source));
            m.add_incoming(phi, *value, source);
        }
        found.into_iter().for_each(|(value, source)| self.stand_in(value, source, load, true));
        Some(phi)
    }

    /// A copy of `load` on the edges from `sources`, and the block that it is in.
    fn load_earlier(&mut self, load: Inst, sources: &[Block]) -> Option<(Block, Inst)> {
        let m = &*self.cx.module;
        let block = m.block_of(load);
        let mut earlier = m.insts(block).take_while(|&inst| inst != load);
        (is_safe_to_speculate(m, load) || earlier.all(|it| always_continues(m, it)))
            .then_some(())?;
        let source = match *sources {
            [source] if m.single_successor(source).is_some() => source,
            _ if !m.predecessors(block).all(|from| can_redirect(m, from)) => return None,
            _ => self.gather(sources, block, "thread-pre-split")?,
        };
        let m = &mut *self.cx.module;
        let (pointer, end) =
            (coming_from(m, m.operand(load, 0), block, source), m.terminator(source));
        let (op, ty, name) = (m[load].op, m.ty(load), m.suffixed(load, ".pr"));
        let reload = m.build_raw(end).inst(op, ty, &[pointer], name);
        (m[reload].loc, m[reload].origin) = (m[load].loc, m[load].origin);
        m.copy_attachments(reload, load, ALIAS_TAGS);
        Some((source, reload))
    }
}

fn reinterpret(m: &mut Module, value: Value, ty: Type, next: Inst) -> Value {
    let cast = reinterpreting_cast(m, m.ty(value), ty);
    cast.map_or(value, |cast| m.build_raw(next).cast(cast, value, ty, ""))
}
