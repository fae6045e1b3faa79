//! Chooses how a loop is unrolled or peeled.

mod body;
mod count;
mod peeling;
mod preferences;
mod simulate;

use wavepass_analysis::evolution::{Count, Solver};
use wavepass_analysis::{Cycle, Loops, SimpleLoop};
use wavepass_ir::{AttrKind, DomTree, Function, Value};
use wavepass_pipeline::{Context, Explanation, Host, Message, Options, Remark, RemarkKind};
use wavepass_target::CostModel;
use wavepass_transform::expand::Budget;

use self::body::Body;
use self::preferences::Preferences;
use super::hints::Hints;
use super::options::Request;
use crate::shared::{expansion_budget, loop_remark};

#[derive(Clone, Copy)]
pub(super) enum Plan {
    Peel(Peeling),
    Unroll(Unrolling),
}

#[derive(Clone, Copy)]
pub(super) struct Peeling {
    pub count: u32,
    pub is_last_trip: bool,
    /// Whether the loop is left alone from then on.
    pub is_final: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Unrolling {
    pub count: u32,
    /// Whether another loop does the trips that are left over.
    pub has_remainder: bool,
    /// Whether to go ahead even if there can be no remainder loop.
    pub is_forced: bool,
    pub may_count_dearly: bool,
    /// Whether a pragma or an option asked for it, so that it must not happen again.
    pub is_explicit: bool,
}

/// What is known of how often a loop runs.
#[derive(Clone, Copy)]
struct Trips {
    /// The fewest after which some exit is sure to be taken.
    exact: Option<u32>,
    multiple: u32,
    /// Only if there is no exact number.
    most: Option<u32>,
    is_most_or_one: bool,
}

struct Planner<'s, 'a> {
    s: &'s mut Solver<'a>,
    host: &'s mut dyn Host,
    options: &'s Options,
    request: &'s Request,
    function: Function,
    cycle: Cycle,
    budget: Budget,
    why: Option<Explanation>,
}

pub(super) fn choose(
    cx: &mut Context,
    function: Function,
    cycle: Cycle,
    request: &Request,
) -> Result<Option<Plan>, Message> {
    let (evolutions, budget) = (cx.evolutions(function), expansion_budget(cx, function));
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let why = cx
        .host
        .wants_explanations(function)
        .then(|| Explanation::new(loops.header(cycle), "Why this loop was not unrolled"));
    let s = &mut evolutions.solver(cx.module, &dominators, &loops);
    let mut planner = Planner {
        s,
        host: &mut *cx.host,
        options: cx.options,
        request,
        function,
        cycle,
        budget,
        why,
    };
    let plan = planner.plan()?;
    if let Some(mut why) = planner.why {
        match plan {
            Some(Plan::Peel(_)) => why.question = "Why this loop was peeled",
            Some(Plan::Unroll(_)) => why.question = "Why this loop was chosen for unrolling",
            None => {}
        }
        planner.host.explain(why, planner.s.m);
    }
    Ok(plan)
}

impl<'a> Planner<'_, 'a> {
    fn plan(&mut self) -> Result<Option<Plan>, Message> {
        let Some(shape) = self.admitted() else { return Ok(None) };
        let mut preferences = self.preferences();
        let is_small = self.is_kept_small();
        if preferences.threshold == 0
            && (!preferences.partial || preferences.partial_threshold == 0)
            && !is_small
        {
            self.say(|| "the threshold is 0".into());
            return Ok(None);
        }
        let Some(body) = self.measure(preferences.latch_size) else { return Ok(None) };
        if is_small {
            preferences.threshold = preferences.threshold.max(body.size + 1);
        }
        preferences.remainder &= body.obstacle_to_remainder.is_none();
        let trips = self.trips(shape);
        let plan = self.weigh(shape, &body, trips, preferences)?;
        let Some(Plan::Unroll(mut unrolling)) = plan else { return Ok(plan) };
        if self.request.is_only_full
            && trips.exact.or(trips.most).is_none_or(|it| unrolling.count < it)
        {
            self.say(|| "that is not every trip, so it is left to loop-unroll".into());
            return Ok(None);
        }
        unrolling.has_remainder &= body.obstacle_to_remainder.is_none()
            && trips.exact.is_none()
            && !trips.multiple.is_multiple_of(unrolling.count);
        Ok(Some(Plan::Unroll(unrolling)))
    }

    fn admitted(&mut self) -> Option<SimpleLoop> {
        let (m, hints) = (&*self.s.m, self.hints());
        let around = hints.loops.parent(self.cycle).map(|cycle| Hints { cycle, ..hints });
        let is_to_be_jammed =
            around.into_iter().chain([hints]).any(|it| it.wish(m, "unroll_and_jam") == Some(true));
        let reason = match (hints.wish(m, "unroll"), hints.loops.simple_form(m, self.cycle)) {
            (Some(false), _) => "its metadata forbids it",
            (None, _) if is_to_be_jammed => "it is marked for unroll-and-jam",
            (None, _) if self.request.needs_pragma => "only a loop with a pragma is to be unrolled",
            (_, None) => "it cannot be given a preheader, one latch and exits of its own",
            (_, shape) => return shape,
        };
        self.say(|| reason.into());
        None
    }

    fn trips(&mut self, shape: SimpleLoop) -> Trips {
        let (s, cycle) = (&mut *self.s, self.cycle);
        let exiting = s.loops.exiting_blocks(s.m, cycle);
        let constant =
            |&block| s.exit_count(cycle, block, Count::Exact).and_then(|it| s.as_small_trips(it));
        if let Some(exact) = exiting.iter().filter_map(constant).min() {
            self.say(|| format!("it makes {exact} trips"));
            return Trips {
                exact: Some(exact),
                multiple: exact,
                most: None,
                is_most_or_one: false,
            };
        }
        let deciding = exiting.iter().find(|&&it| it == shape.latch || exiting.len() == 1);
        let multiple = deciding.map_or(1, |&block| s.trip_multiple_at(cycle, block));
        let trips = Trips {
            exact: None,
            multiple,
            most: s.most_trips(cycle),
            is_most_or_one: s.is_all_or_nothing(cycle),
        };
        if self.why.is_some() {
            match exiting.into_iter().find(|&it| self.s.exit_count(cycle, it, Count::Exact).is_none()) {
                Some(block) => self.point_at(self.s.m.terminator(block), || "leaves the loop by a test that cannot be counted, so there is no trip count".into()),
                None => self.say(|| "its trip count is known only at run time".into()),
            }
            trips
                .most
                .into_iter()
                .for_each(|most| self.say(|| format!("it makes at most {most} trips")));
        }
        trips
    }

    fn hints(&self) -> Hints<'a> {
        Hints { loops: self.s.loops, cycle: self.cycle }
    }

    fn is_kept_small(&self) -> bool {
        [AttrKind::OptimizeForSize, AttrKind::MinSize]
            .into_iter()
            .any(|it| self.s.m.function_has_attr(self.function, it))
    }

    fn costs(&self, kind: wavepass_target::CostKind) -> CostModel {
        CostModel { kind, ..self.budget.costs }
    }

    fn say(&mut self, text: impl FnOnce() -> String) {
        self.why = self.why.take().map(|why| why.say(text()));
    }

    fn point_at(&mut self, value: impl Into<Value>, text: impl FnOnce() -> String) {
        self.why = self.why.take().map(|why| why.point_at(value, text()));
    }

    fn regret(&mut self, name: &str, text: &str) {
        self.regret_with(name, &|remark| remark.text(text));
    }

    fn regret_with(&mut self, name: &str, finish: &dyn Fn(Remark) -> Remark) {
        if self.host.wants_remarks(RemarkKind::Missed, "loop-unroll") {
            let remark = loop_remark(
                self.s.m,
                self.s.loops,
                self.cycle,
                RemarkKind::Missed,
                "loop-unroll",
                name,
            );
            self.host.remark(finish(remark), self.s.m);
        }
    }
}
