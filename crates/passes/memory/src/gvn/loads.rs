//! Replaces a load whose value is known on every path to it.

use wavepass_analysis::alias::Location;
use wavepass_analysis::alias::objects::initial_value;
use wavepass_analysis::memory::{Dependence, Finding};
use wavepass_ir::{AttrKind, Block, Inst, Intrinsic, MdKind, ModRef, Op, Value};
use wavepass_transform::{SsaUpdater, combine_metadata};

use super::Gvn;
use super::coerce::{self, Written};

/// How the value of a load can be had without it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recipe {
    /// From a value, at an offset in bytes.
    Stored(Value, u64),
    Loaded(Inst, u64),
    /// Every byte is this.
    Filled(Value),
    /// The address is this select, and its two arms have been loaded.
    Chosen(Inst, [Inst; 2]),
    /// The path is never taken.
    Dead,
}

/// What a load finds at the ends of the blocks where its paths end.
#[derive(Default)]
pub(super) struct Supply {
    pub found: Vec<(Block, Recipe)>,
    pub lacking: Vec<Block>,
}

impl Gvn<'_> {
    /// True if anything changed.
    pub(super) fn visit_load(&mut self, load: Inst) -> bool {
        if !self.settings.uses_dependences {
            return false;
        } else if self.m.may_write_memory(load) || self.m.is_token_like(self.m.ty(load)) {
            self.explain(load, &[], Some("it is volatile or ordered"));
            return false;
        } else if self.m.is_unused(load) {
            self.erase_with_salvage(load);
            return true;
        }
        let dependence = self.dependences.local(self.m, self.cfg.dominators(), load);
        if dependence == Dependence::Earlier {
            return self.look_in_other_blocks(load);
        }
        let (block, pointer) = (self.m.block_of(load), Some(self.m.operand(load, 0)));
        let finding = Finding { block, dependence, pointer };
        let Some(recipe) = self.recipe(load, finding) else {
            self.explain(load, &[finding], None);
            return false;
        };
        let value = self.follow(recipe, load, load);
        self.remark_eliminated(load, value);
        self.replace(load, value);
        true
    }

    fn look_in_other_blocks(&mut self, load: Inst) -> bool {
        let watchers = [AttrKind::SanitizeAddress, AttrKind::SanitizeHWAddress];
        if watchers.iter().any(|&it| self.m.function_has_attr(self.function, it)) {
            return false;
        }
        let findings = self.dependences.of_load(self.m, self.cfg.dominators(), load);
        let Some(findings) = findings.filter(|it| it.len() <= self.settings.max_findings as usize)
        else {
            self.explain(load, &[], Some("the search back along its paths gave up"));
            return false;
        };
        if matches!(findings[..], [only] if only.dependence.inst().is_none()) {
            self.explain(load, &findings, None);
            return false;
        }
        let changed = self.share_indices(load);
        let (mut supply, mut failures) = (Supply::default(), Vec::new());
        for finding in findings {
            let is_dead = self.dead.contains(&finding.block);
            match is_dead.then_some(Recipe::Dead).or_else(|| self.recipe(load, finding)) {
                Some(recipe) => supply.found.push((finding.block, recipe)),
                None => failures.push(finding),
            }
        }
        supply.lacking = failures.iter().map(|it| it.block).collect();
        if supply.found.is_empty() {
            self.explain(load, &failures, None);
            return changed;
        } else if supply.lacking.is_empty() {
            let value = self.merge(load, &supply.found);
            let is_beside = |&it: &Inst| self.m.block_of(it) == self.m.block_of(load);
            if let Some((inst, loc)) = value.as_inst().filter(is_beside).zip(self.m[load].loc) {
                self.m[inst].loc = Some(loc);
            }
            self.remark_eliminated(load, value);
            self.replace(load, value);
            return true;
        }
        let version = self.m.block_number_limit(self.function);
        let outcome = self.complete_paths(load, supply);
        outcome.inspect_err(|&reason| _ = self.explain(load, &failures, Some(reason))).is_ok()
            || changed
            || self.m.block_number_limit(self.function) != version
    }

    /// Turns the indices of the address into phis where that is possible.
    fn share_indices(&mut self, load: Inst) -> bool {
        let is_gep = |&it: &Inst| matches!(self.m[it].op, Op::Gep(_));
        let Some(gep) = self.m.operand(load, 0).as_inst().filter(is_gep) else { return false };
        let mut changed = false;
        for index in 1..self.m.operands(gep).len() {
            changed |= self.m.operand(gep, index).as_inst().and_then(|it| self.share(it)).is_some();
        }
        changed
    }

    fn recipe(
        &mut self,
        load: Inst,
        Finding { dependence, pointer, .. }: Finding,
    ) -> Option<Recipe> {
        let (ty, earlier) = (self.m.ty(load), dependence.inst()?);
        let m = &mut *self.m;
        let is_strong_enough = !m.is_atomic(load) || m.is_atomic(earlier);
        let whole = match m[earlier].op {
            Op::Store(_) => Some(m.operand(earlier, 0)),
            Op::Load(_) => Some(earlier.into()),
            _ => None,
        };
        let at = |whole, offset| match whole == earlier {
            true => Recipe::Loaded(earlier, offset),
            false => Recipe::Stored(whole, offset),
        };
        if dependence == Dependence::Source(earlier) {
            return match whole {
                Some(whole) => {
                    (is_strong_enough && coerce::can_give(m, whole, ty)).then(|| at(whole, 0))
                }
                None if m[earlier].op == Op::Select => self.loads_of_arms(load, earlier),
                None if m.called_intrinsic(earlier) == Some(Intrinsic::LIFETIME_START) => {
                    Some(Recipe::Stored(m.undef(ty), 0))
                }
                None => initial_value(m, earlier.into(), ty).map(|it| Recipe::Stored(it, 0)),
            };
        }
        let wanted = pointer.filter(|_| is_strong_enough && earlier != load).zip(Some(ty));
        let recipe = wanted.and_then(|wanted| match whole {
            Some(whole) => {
                let known = self.dependences.offset_in(earlier).and_then(|it| it.try_into().ok());
                let fits = |&it: &u64| {
                    coerce::can_give(m, whole, ty)
                        && it + m.store_size(ty) <= m.store_size(m.ty(whole))
                };
                let offset = known
                    .filter(fits)
                    .or_else(|| coerce::offset_in_access(m, wanted, earlier, whole));
                Some(at(whole, offset?))
            }
            None => Some(match coerce::written_by(m, wanted, earlier)? {
                Written::Byte(byte) => Recipe::Filled(byte),
                Written::Constant(value) => Recipe::Stored(value, 0),
            }),
        });
        if recipe.is_none() {
            self.remark_clobbered(load, earlier);
        }
        recipe
    }

    fn loads_of_arms(&mut self, load: Inst, select: Inst) -> Option<Recipe> {
        let m = &*self.m;
        let mut aliasing = self.dependences.plain.ask(m, self.cfg.dominators());
        let mut find = |arm| {
            let location = Location { pointer: m.operand(select, arm), ..Location::of(m, load)? };
            let before = |&it: &Inst| {
                m.prev_inst(it).or_else(|| m.last_inst(m.single_predecessor(m.block_of(it))?))
            };
            let way_up = std::iter::successors(Some(select), before);
            (way_up.take(self.settings.max_before_select as usize))
                .take_while(|&it| !aliasing.effect_on(it, location).contains(ModRef::WRITE))
                .find(|&it| {
                    matches!(m[it].op, Op::Load(_))
                        && (m.operand(it, 0), m.ty(it)) == (location.pointer, m.ty(load))
                })
        };
        Some(Recipe::Chosen(select, [find(1)?, find(2)?]))
    }

    /// Computes the value of `load` before `place`.
    fn follow(&mut self, recipe: Recipe, load: Inst, place: Inst) -> Value {
        let (ty, m) = (self.m.ty(load), &mut *self.m);
        match recipe {
            Recipe::Stored(value, _) if m.ty(value) == ty => value,
            Recipe::Stored(value, offset) => {
                coerce::extract(&mut m.build_at(place), value, offset, ty)
            }
            Recipe::Loaded(earlier, _) if m.ty(earlier) == ty => {
                combine_metadata(m, earlier, load, false);
                earlier.into()
            }
            Recipe::Loaded(earlier, offset) => {
                // A promise about the whole need not hold for the new user of a part.
                let lasting = [
                    MdKind::DEREFERENCEABLE,
                    MdKind::DEREFERENCEABLE_OR_NULL,
                    MdKind::INVARIANT_LOAD,
                    MdKind::INVARIANT_GROUP,
                ];
                if m.attachment(earlier, MdKind::NOUNDEF).is_none() {
                    m.retain_attachments(earlier, |kind, _| lasting.contains(&kind));
                }
                coerce::extract(&mut m.build_at(place), earlier.into(), offset, ty)
            }
            Recipe::Filled(byte) => coerce::repeat_byte(&mut m.build_at(place), byte, ty),
            Recipe::Chosen(select, [yes, no]) => {
                let operands = [m.operand(select, 0), yes.into(), no.into()];
                let choice = m.build_raw(select).inst(Op::Select, ty, &operands, "");
                m[choice].loc = m[load].loc;
                choice.into()
            }
            Recipe::Dead => m.poison(ty),
        }
    }

    /// The value of `load`, from what is `found` at the ends of blocks. A phi takes its name.
    pub(super) fn merge(&mut self, load: Inst, found: &[(Block, Recipe)]) -> Value {
        let home = self.m.block_of(load);
        let value = match *found {
            [(block, recipe)] if self.cfg.dominators().strictly_dominates(block, home) => {
                self.follow(recipe, load, self.m.terminator(block))
            }
            _ => {
                let mut updater = SsaUpdater::new(self.m.ty(load), self.m.name(load));
                for &(block, recipe) in found {
                    let is_itself = block == home
                        && [Recipe::Loaded(load, 0), Recipe::Stored(load.into(), 0)]
                            .contains(&recipe);
                    if recipe != Recipe::Dead && !is_itself && updater.known_at_end(block).is_none()
                    {
                        updater.define(block, self.follow(recipe, load, self.m.terminator(block)));
                    }
                }
                updater.value_at_start(self.m, home)
            }
        };
        if self.m.as_phi(value).is_some() {
            self.m.take_name(value, load);
        }
        value
    }

    /// A masked load after a masked store with the same mask gives what was stored.
    pub(super) fn forward_masked(&mut self, load: Inst) -> Option<()> {
        self.settings.uses_dependences.then_some(())?;
        let m = &mut *self.m;
        let Dependence::Source(store) = self.dependences.local(m, self.cfg.dominators(), load)
        else {
            return None;
        };
        (m.called_intrinsic(store) == Some(Intrinsic::MASKED_STORE)).then_some(())?;
        let (ty, mask, stored) = (m.ty(load), m.operand(load, 1), m.operand(store, 0));
        (m.operand(store, 2) == mask && m.ty(stored) == ty).then_some(())?;
        let operands = [mask, stored, m.operand(load, 2)];
        let choice = m.build_raw(load).inst(Op::Select, ty, &operands, "");
        self.replace(load, choice.into());
        Some(())
    }
}
