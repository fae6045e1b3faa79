//! Drives a reduction in short runs, so that it shows progress and can stop with its best so far.

use std::rc::Rc;

use js_sys::Date;
use wavepass_api::{Report, Tool};
use yew::Callback;

use crate::arguments::DUMP;
use crate::engine::{Engine, Event};
use crate::query::Query;

/// The length of a run that the number of candidates is tuned towards. Each run reads the module
/// again, so shorter ones would waste more.
const RUN_MS: f64 = 250.0;

/// The checks are those in the input's comments, which the first run strips.
const CHECK_FILE: &str = "test.ll";
pub const CHECK_FAILS: &str = "--check-fails=test.ll";

pub struct Reduction {
    /// Present while it runs. Dropping it ends the worker.
    engine: Option<Engine>,
    /// What it started from.
    pub start: Query,
    /// The input, and then each best module.
    query: Query,
    steps: u32,
    asked_at: f64,
    pub candidates: u32,
    /// The last run that succeeded. Its output is the best so far.
    pub best: Option<Rc<Report>>,
    pub failure: Option<Report>,
}

impl Reduction {
    /// `of` holds the input and the arguments of `opt`.
    pub fn start(of: &Query, condition: Vec<String>, on_event: Callback<Event>) -> Self {
        // The choice of a dump is about reading the input, and not about each candidate.
        let (dump, for_opt) = of.args.iter().cloned().partition(|word| word.starts_with(DUMP));
        let args = [dump, condition, vec!["--".to_owned()], for_opt].concat();
        let file =
            Some((CHECK_FILE, of.ir.clone())).filter(|_| args.iter().any(|it| it == CHECK_FAILS));
        let mut reduction = Self {
            engine: Some(Engine::start(on_event)),
            start: of.clone(),
            query: Query { ir: of.ir.clone(), tool: Tool::Reduce, args, file, ..Query::default() },
            steps: 2,
            asked_at: 0.0,
            candidates: 0,
            best: None,
            failure: None,
        };
        reduction.ask(None);
        reduction
    }

    pub fn is_running(&self) -> bool {
        self.engine.is_some()
    }

    pub fn cancel(&mut self) {
        self.engine = None;
    }

    pub fn receive(&mut self, report: Report) {
        if !self.is_running() {
            return;
        }
        let Some(progress) = report.reduction.clone() else {
            self.failure = Some(report);
            return self.cancel();
        };
        self.candidates += progress.candidates;
        self.query.ir = report.output.as_str().into();
        self.query.args.retain(|word| !word.starts_with(DUMP));
        self.best = Some(Rc::new(report));
        let gain = (RUN_MS / (Date::now() - self.asked_at).max(1.0)).min(4.0);
        self.steps = ((f64::from(self.steps) * gain) as u32).max(4);
        match progress.resume {
            Some(resume) => self.ask(Some(resume)),
            None => self.cancel(),
        }
    }

    fn ask(&mut self, resume: Option<String>) {
        let mut request = self.query.request();
        let own = resume.into_iter().chain([format!("--steps={}", self.steps)]);
        request.args = own.chain(request.args).collect();
        self.asked_at = Date::now();
        if let Some(engine) = &self.engine {
            engine.submit(request);
        }
    }
}
