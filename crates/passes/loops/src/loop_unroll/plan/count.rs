//! Settles on a count. A pragma comes first, then full unrolling, peeling, and unrolling in part.

use wavepass_analysis::{BlockFrequencies, SimpleLoop};
use wavepass_pipeline::Message;

use super::{Body, Peeling, Plan, Planner, Preferences, Trips, Unrolling};
use crate::loop_unroll::options::*;

/// The count to start from when the trips do not suggest one.
const USUAL_COUNT: u32 = 8;

#[derive(Clone, Copy, Default, PartialEq)]
struct Pragmas {
    option: Option<u32>,
    count: Option<u32>,
    full: bool,
    enable: bool,
}

impl Planner<'_, '_> {
    pub(super) fn weigh(
        &mut self,
        shape: SimpleLoop,
        body: &Body,
        trips: Trips,
        mut preferences: Preferences,
    ) -> Result<Option<Plan>, Message> {
        let pragmas = Pragmas {
            option: self.options.count(&COUNT),
            count: Some(self.hints().number(self.s.m, "llvm.loop.unroll.count"))
                .filter(|&it| it > 0),
            full: self.has_entry("llvm.loop.unroll.full"),
            enable: self.has_entry("llvm.loop.unroll.enable"),
        };
        let is_explicit = pragmas != Pragmas::default();
        let plain =
            Unrolling { has_remainder: preferences.runtime, is_explicit, ..Unrolling::default() };
        let by = |count, plan| Ok((count > 0).then_some(Plan::Unroll(Unrolling { count, ..plan })));
        if let Some(count) = self.options.count(&PEEL_COUNT).filter(|&it| it > 0) {
            if pragmas.option.is_some() {
                return Err(Message::new(
                    "Cannot specify both explicit peel count and explicit unroll count",
                ));
            }
            return Ok(Some(Plan::Peel(Peeling {
                count,
                is_last_trip: false,
                is_final: self.may_peel_by_profile(),
            })));
        }
        if let Some(count) = self.count_asked_for(pragmas, body, trips, &preferences) {
            self.say(|| format!("a pragma or an option asks for {count} copies"));
            let is_forced = pragmas.option.or(pragmas.count).is_some();
            let has_remainder = preferences.runtime || pragmas.count.is_some();
            return by(
                count,
                Unrolling { is_forced, may_count_dearly: is_forced, has_remainder, ..plain },
            );
        }
        if is_explicit && trips.exact.is_some() {
            let raised = self.options.count(&PRAGMA_THRESHOLD).unwrap_or(16 * 1024);
            preferences.threshold = preferences.threshold.max(raised);
            preferences.partial_threshold = preferences.partial_threshold.max(raised);
            preferences.partial = true;
        }
        let uses_bound = self.request.upper_bound == Some(true) || trips.is_most_or_one;
        let whole =
            trips.exact.or(trips.most.filter(|&most| uses_bound && most <= self.most_by_bound()));
        if let Some(count) =
            whole.filter(|&count| self.fits_whole(shape, body, count, &preferences))
        {
            return by(count, plain);
        }
        if let Some(peeling) =
            self.peeling(shape, body.size, preferences.threshold, trips.exact.is_some())
        {
            return Ok(Some(Plan::Peel(peeling)));
        }
        if let Some(exact) = trips.exact {
            let count = self.count_in_part(body, exact, &preferences);
            if (pragmas.full || pragmas.enable) && count != exact {
                self.regret("FullUnrollAsDirectedTooLarge", "Unable to fully unroll loop as directed by unroll pragma because unrolled size is too large.");
            }
            if pragmas.enable && count == 0 {
                self.regret("UnrollAsDirectedTooLarge", "Unable to unroll loop as directed by unroll(enable) pragma because unrolled size is too large.");
            }
            return by(count, plain);
        }
        if pragmas.full {
            self.regret("CantFullUnrollAsDirectedRuntimeTripCount", "Unable to fully unroll loop as directed by unroll(full) pragma because loop has a runtime trip count.");
        }
        preferences.runtime |= pragmas.enable || pragmas.count.or(pragmas.option).is_some();
        let profiled = BlockFrequencies::entry_count(self.s.m, self.function)
            .and(self.hints().estimated_trips(self.s.m));
        if let Some(reason) = self.reason_against_remainder(trips, profiled, &preferences) {
            self.say(|| reason.into());
            return Ok(None);
        }
        let count = self.count_with_remainder(
            whole.unwrap_or(USUAL_COUNT),
            pragmas,
            body,
            trips,
            &preferences,
        );
        by(count, Unrolling { has_remainder: true, may_count_dearly: profiled.is_some(), ..plain })
    }

    fn has_entry(&self, name: &str) -> bool {
        self.s.loops.hint(self.s.m, self.cycle, name).is_some()
    }

    fn most_by_bound(&self) -> u32 {
        self.options.count(&MOST_BY_BOUND).unwrap_or(8)
    }

    fn count_asked_for(
        &self,
        pragmas: Pragmas,
        body: &Body,
        trips: Trips,
        preferences: &Preferences,
    ) -> Option<u32> {
        let fits = |&count: &u32| {
            preferences.remainder && body.unrolled(count) < preferences.threshold.into()
        };
        let divides = |&count: &u32| preferences.remainder || trips.multiple.is_multiple_of(count);
        let most_whole = self.options.count(&MOST_BY_PRAGMA).unwrap_or(1_000_000);
        (pragmas.option.filter(fits).or(pragmas.count.filter(divides)))
            .or(trips.exact.filter(|&exact| pragmas.full && exact <= most_whole))
            .or(trips.most.filter(|&most| pragmas.enable && most <= self.most_by_bound()))
    }

    fn fits_whole(
        &mut self,
        shape: SimpleLoop,
        body: &Body,
        count: u32,
        preferences: &Preferences,
    ) -> bool {
        let (size, threshold) = (body.unrolled(count), preferences.threshold);
        if let Some(most) =
            self.request.most_full.or(self.options.count(&MOST_FULL)).filter(|&most| count > most)
        {
            self.say(|| format!("at most {most} trips may be unrolled fully"));
            return false;
        }
        self.say(|| format!("its size is {}, and {size} with all {count} trips in a row; that must be under the threshold of {threshold}", body.size));
        if size < threshold.into() {
            return true;
        }
        let boosted = |percent: u32| threshold.wrapping_mul(percent) / 100;
        let may_simulate =
            count <= preferences.most_simulated && self.s.loops.children(self.cycle).is_empty();
        let Some(costs) = may_simulate
            .then(|| self.simulate(shape, body, count, boosted(preferences.most_boost)))
            .flatten()
        else {
            return false;
        };
        let percent = match costs.rolled.checked_mul(100) {
            Some(scaled) => {
                scaled.checked_div(costs.unrolled).unwrap_or(u32::MAX).min(preferences.most_boost)
            }
            None => 100,
        };
        self.say(|| {
            format!(
                "what would not fold away costs {}, and the saving makes the threshold {}",
                costs.unrolled,
                boosted(percent)
            )
        });
        costs.unrolled < boosted(percent)
    }

    fn count_in_part(&mut self, body: &Body, trips: u32, preferences: &Preferences) -> u32 {
        let (threshold, most) =
            (preferences.partial_threshold, self.options.count(&MOST_COUNT).unwrap_or(u32::MAX));
        if !preferences.partial {
            return 0;
        }
        if threshold == u32::MAX {
            return trips.min(most);
        }
        let room =
            (threshold.max(body.latch_size + 1) - body.latch_size) / (body.size - body.latch_size);
        let divisor = (2..=room.min(trips).min(most)).rev().find(|&it| trips.is_multiple_of(it));
        let uneven = || halved_until(USUAL_COUNT, |it| body.unrolled(it) <= threshold.into());
        let count = divisor
            .or(preferences.remainder.then(uneven))
            .filter(|&it| it >= 2)
            .unwrap_or(0)
            .min(most);
        self.say(|| format!("{room} copies fit under the threshold of {threshold} for unrolling in part, and {count} suit its trips"));
        count
    }

    fn reason_against_remainder(
        &self,
        trips: Trips,
        profiled: Option<u32>,
        preferences: &Preferences,
    ) -> Option<&'static str> {
        if self.has_entry("llvm.loop.unroll.runtime.disable") {
            Some("its metadata forbids a remainder loop")
        } else if trips.most.is_some_and(|most| most < self.most_by_bound()) {
            Some("that is too few to be worth a remainder loop")
        } else if profiled.is_some_and(|it| it < self.options.count(&FEWEST_PROFILED).unwrap_or(5))
        {
            Some("its profile has too few trips to be worth a remainder loop")
        } else {
            (!preferences.runtime).then_some("it would need a remainder loop, which neither the target nor a pragma asks for here")
        }
    }

    fn count_with_remainder(
        &mut self,
        first: u32,
        pragmas: Pragmas,
        body: &Body,
        trips: Trips,
        preferences: &Preferences,
    ) -> u32 {
        let threshold = preferences.partial_threshold;
        let mut count = halved_until(first, |it| body.unrolled(it) <= threshold.into());
        self.say(|| format!("its size is {}, so {count} copies fit under the threshold of {threshold} for unrolling in part", body.size));
        if !preferences.remainder && count != 0 && !trips.multiple.is_multiple_of(count) {
            count = halved_until(count, |it| trips.multiple.is_multiple_of(it));
            if let Some(inst) = body.obstacle_to_remainder {
                self.point_at(inst, || format!("is convergent, so there can be no remainder loop, and the count must divide {}", trips.multiple));
            }
            if pragmas.count.is_some() {
                self.regret_other_count(trips.multiple, count);
            }
        }
        let most = [self.options.count(&MOST_COUNT), trips.most].into_iter().flatten();
        Some(most.fold(count, u32::min)).filter(|&it| it >= 2).unwrap_or(0)
    }

    fn regret_other_count(&mut self, multiple: u32, count: u32) {
        self.regret_with("DifferentUnrollCountFromDirected", &|remark| {
            remark
                .text("Unable to unroll loop the number of times directed by unroll_count pragma because remainder loop is restricted (that could architecture specific or because the loop contains a convergent instruction) and so must have an unroll count that divides the loop trip multiple of ")
                .value("TripMultiple", multiple)
                .text(".  Unrolling instead ")
                .value("UnrollCount", count)
                .text(" time(s).")
        });
    }
}

fn halved_until(mut count: u32, suits: impl Fn(u32) -> bool) -> u32 {
    while count != 0 && !suits(count) {
        count /= 2;
    }
    count
}
