//! Finds the places in memory that a loop writes only through pointers which stay the same.

use wavepass_analysis::alias::{Aliasing, Location, Overlap};
use wavepass_ir::{Inst, ModRef, Module, Op, Ordering, Value};

use super::Mover;

/// Locations that overlap, directly or through each other.
pub(super) struct Place {
    locations: Vec<Location>,
    access: ModRef,
    /// Whether they all start at one address.
    is_one_address: bool,
    /// Whether something else in the loop may read it.
    pub has_other_readers: bool,
}

impl Place {
    pub fn pointers(&self) -> Vec<Value> {
        let mut pointers = Vec::new();
        for Location { pointer, .. } in &self.locations {
            pointers.extend((!pointers.contains(pointer)).then_some(pointer));
        }
        pointers
    }

    fn holds(&self, pointer: Value) -> bool {
        self.locations.iter().any(|it| it.pointer == pointer)
    }

    fn overlaps(&self, aliasing: &mut Aliasing, location: Location) -> bool {
        self.holds(location.pointer)
            || self.locations.iter().any(|&it| aliasing.overlap(location, it) != Overlap::None)
    }

    fn absorb(&mut self, aliasing: &mut Aliasing, other: Place) {
        let mut meets = |&new: &Location| {
            self.locations.iter().any(|&it| aliasing.overlap(new, it) == Overlap::Same)
        };
        self.is_one_address =
            self.is_one_address && other.is_one_address && other.locations.iter().any(&mut meets);
        self.access |= other.access;
        self.locations.extend(other.locations);
    }
}

fn add_access(
    places: &mut Vec<Place>,
    aliasing: &mut Aliasing,
    location: Location,
    access: ModRef,
) {
    if let Some(place) = places.iter_mut().find(|it| it.locations.contains(&location)) {
        place.access |= access;
        return;
    }
    let new =
        Place { locations: vec![location], access, is_one_address: true, has_other_readers: false };
    let Some(first) = places.iter().position(|it| it.overlaps(aliasing, location)) else {
        return places.push(new);
    };
    let others: Vec<Place> =
        places.extract_if(first + 1.., |it| it.overlaps(aliasing, location)).collect();
    others.into_iter().chain([new]).for_each(|other| places[first].absorb(aliasing, other));
}

/// Such a constant has no list of its uses.
fn is_plain_data(m: &Module, pointer: Value) -> bool {
    m.is_null(pointer) || m.is_undef_or_poison(pointer)
}

impl Mover<'_> {
    pub(super) fn promotable_places(&mut self) -> Option<Vec<Place>> {
        let m = &*self.m;
        let is_fixed = |&it: &Inst| {
            matches!(m[it].op, Op::Load(_) | Op::Store(_))
                && m.accessed_pointer(it)
                    .is_some_and(|it| self.is_invariant(it) && !is_plain_data(m, it))
        };
        let (fixed, others): (Vec<Inst>, Vec<Inst>) = self.accesses().partition(is_fixed);
        fixed.iter().find(|&&it| matches!(m[it].op, Op::Store(_)))?;
        let (mut aliasing, mut places) = (self.oracle.ask(m, self.cfg.dominators()), Vec::new());
        for inst in fixed {
            m[inst].op.access().filter(|it| it.ordering <= Ordering::Monotonic)?;
            let access =
                if matches!(m[inst].op, Op::Load(_)) { ModRef::READ } else { ModRef::WRITE };
            add_access(&mut places, &mut aliasing, Location::of(m, inst)?, access);
        }
        places.retain(|it| it.is_one_address && it.access.contains(ModRef::WRITE));
        for inst in others {
            places.retain_mut(|place| {
                let effect: ModRef =
                    place.locations.iter().map(|&it| aliasing.effect_on(inst, it)).collect();
                place.has_other_readers |= !effect.is_empty();
                effect.is_empty() || effect == ModRef::READ && place.access.contains(ModRef::READ)
            });
        }
        Some(places)
    }
}
