//! Follows values through phis, selects, calls and returns, on demand.
//!
//! Each question starts with no answer, and gains candidates until nothing changes. It matters
//! which questions are asked, since LLVM puts in each value that it finds to have one candidate.

mod memory;
mod numbers;
mod values;

use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_analysis::{Analyses, Conditions};
use wavepass_ir::{AttrKind, AttrPlace, DomTree, Function, Inst, Module, Op, Value};

use self::memory::{Span, Walk};
use self::values::{single_value, with_type};
use super::callers::is_left_alone;
use super::edits::Edits;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    /// What a value may be.
    Value(Value),
    /// What one argument of a call may be.
    Passed(Inst, u32),
    Returned(Function),
    /// The integers that a value may be.
    Numbers(Value),
    /// What a pointer may point into.
    Objects(Value),
    /// The instructions that access an object.
    Accesses(Value),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Candidate {
    value: Value,
    /// Where it comes in. The same value from two places counts twice towards the limit.
    place: Option<Inst>,
    scope: Scope,
}

/// For whom a candidate is: one or both of two bits.
type Scope = u8;
/// Those who can use only a value of the same function.
const WITHIN: Scope = 1;
const ACROSS: Scope = 2;
const ANYWHERE: Scope = WITHIN | ACROSS;

const MOST_CANDIDATES: usize = 6;

/// Absent if nothing is known.
type Outcome = Option<Vec<Candidate>>;

struct Answer {
    outcome: Outcome,
    progress: Progress,
    /// Those who must think again if it changes.
    askers: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unopened,
    Waiting,
    Current,
    Stale,
}

pub(super) struct Flow<'a> {
    pub m: &'a mut Module,
    analyses: &'a mut Analyses,
    answers: IndexMap<Question, Answer, FxBuildHasher>,
    asker: Option<usize>,
    /// What the asker needs before its outcome counts.
    unopened: Vec<usize>,
    assumptions: FxHashMap<Function, Rc<Conditions>>,
    /// The details of each answer about accesses.
    spans: FxHashMap<Value, Rc<[Span]>>,
    paused: FxHashMap<Value, Walk>,
    is_closed: bool,
}

impl<'a> Flow<'a> {
    pub fn new(m: &'a mut Module, analyses: &'a mut Analyses) -> Self {
        let (answers, unopened, assumptions, spans, paused) = Default::default();
        Self {
            m,
            analyses,
            answers,
            asker: None,
            unopened,
            assumptions,
            spans,
            paused,
            is_closed: false,
        }
    }

    /// From now on, a question that is new has no answer.
    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn possible_values(&mut self, value: Value) -> Vec<Value> {
        let found = self.settled(|flow| flow.candidates(Question::Value(value), ANYWHERE));
        found.into_iter().flatten().map(|it| it.value).collect()
    }

    /// Repeats `query` until all that it asks has been answered.
    fn settled<T>(&mut self, query: impl Fn(&mut Self) -> T) -> T {
        loop {
            let result = query(self);
            if self.unopened.is_empty() {
                return result;
            }
            self.work();
        }
    }

    fn work(&mut self) {
        let (mut stack, mut stale) = (Vec::new(), VecDeque::new());
        loop {
            stack.extend(self.unopened.drain(..).rev());
            let Some(index) = stack.pop().or_else(|| stale.pop_front()) else { break };
            let (&question, answer) = self.answers.get_index_mut(index).expect("it was asked");
            if answer.progress == Progress::Current || answer.outcome.is_none() {
                continue;
            }
            (answer.progress, self.asker) = (Progress::Waiting, Some(index));
            let outcome = self.evaluate(question);
            if !self.unopened.is_empty() {
                stack.push(index);
                continue;
            }
            self.answers[index].progress = Progress::Current;
            if self.widen(index, question, outcome) {
                for asker in std::mem::take(&mut self.answers[index].askers) {
                    if self.answers[asker].progress == Progress::Current {
                        self.answers[asker].progress = Progress::Stale;
                        stale.push_back(asker);
                    }
                }
            }
        }
        self.asker = None;
    }

    fn evaluate(&mut self, question: Question) -> Outcome {
        match question {
            Question::Numbers(value) => self.find_numbers(value),
            Question::Objects(pointer) => self.find_objects(pointer),
            Question::Accesses(object) => self.find_accesses(object),
            _ => self.find_values(question),
        }
    }

    /// Adds `outcome` to what is known, and returns whether that is news.
    fn widen(&mut self, index: usize, question: Question, outcome: Outcome) -> bool {
        let known = self.answers[index].outcome.take().unwrap_or_default();
        let Some(new) = outcome else { return true };
        let mut all: IndexSet<Candidate, FxBuildHasher> = known.iter().copied().collect();
        all.extend(new);
        match question {
            Question::Numbers(_) if all.len() > 1 => {
                all.retain(|it| !self.m.is_undef_or_poison(it.value));
            }
            // Once a call stands for itself in its function, nothing else does.
            Question::Value(call)
                if all.iter().any(|it| it.value == call && it.scope == WITHIN) =>
            {
                let others = all.into_iter().filter(|it| it.scope != WITHIN || it.value == call);
                let far = |it: Candidate| Candidate { scope: ACROSS, ..it };
                all = others.map(|it| if it.value == call { it } else { far(it) }).collect();
            }
            _ => {}
        }
        let is_news = all.len() != known.len() || known.iter().any(|it| !all.contains(it));
        if all.len() <= MOST_CANDIDATES
            || matches!(question, Question::Objects(_) | Question::Accesses(_))
        {
            self.answers[index].outcome = Some(all.into_iter().collect());
        }
        is_news
    }

    /// What is known so far.
    fn ask(&mut self, question: Question) -> Outcome {
        self.open(question).map(<[_]>::to_vec)
    }

    fn open(&mut self, question: Question) -> Option<&[Candidate]> {
        if self.function_of(question).is_some_and(|it| is_left_alone(self.m, it))
            || self.is_closed && !self.answers.contains_key(&question)
        {
            return None;
        }
        let entry = self.answers.entry(question);
        let index = entry.index();
        let answer = entry.or_insert_with(|| Answer {
            outcome: Some(Vec::new()),
            progress: Progress::Unopened,
            askers: Vec::new(),
        });
        if answer.progress == Progress::Unopened {
            self.unopened.push(index);
        }
        if answer.outcome.is_some() && answer.askers.last().copied() != self.asker {
            answer.askers.extend(self.asker);
        }
        answer.outcome.as_deref()
    }

    /// The value that `question` is about.
    fn subject(&self, question: Question) -> Value {
        use Question as Q;
        match question {
            Q::Value(it) | Q::Numbers(it) | Q::Objects(it) | Q::Accesses(it) => it,
            Q::Passed(call, index) => self.m.operand(call, index as usize),
            Q::Returned(function) => function.into(),
        }
    }

    fn function_of(&self, question: Question) -> Option<Function> {
        match question {
            Question::Passed(call, _) => self.m.function_of(call),
            Question::Returned(function) => Some(function),
            _ => self.m.function_of(self.subject(question)),
        }
    }

    fn place_of(&self, question: Question) -> Option<Inst> {
        let first = || self.m.function_insts(self.function_of(question)?).next();
        match question {
            Question::Passed(call, _) => Some(call),
            _ => self.subject(question).as_inst().or_else(first),
        }
    }

    /// What the subject may be, with phis and selects looked through. Only a function's result
    /// can have no answer: a value at least stands for itself.
    fn candidates(&mut self, question: Question, scope: Scope) -> Outcome {
        let (mut pending, mut found) = (vec![question], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(question) = pending.pop() {
            let (subject, mut next) = (self.subject(question), found.len());
            let itself = Candidate { value: subject, place: self.place_of(question), scope };
            let is_fixed = subject.as_inst().is_none() && subject.as_arg().is_none();
            match question {
                Question::Returned(_) => found.extend(self.ask(question)?),
                _ if is_fixed => {
                    let value = self.plain_constant(subject).unwrap_or(subject);
                    let place = itself.place.filter(|_| self.m.as_int(value).is_none());
                    found.push(Candidate { value, place, scope });
                }
                _ => found.extend(self.ask(question).unwrap_or_else(|| vec![itself])),
            }
            found.retain(|it| it.scope & scope != 0);
            while let Some(&Candidate { value, .. }) = found.get(next) {
                if matches!(self.m.op(value), Some(Op::Phi | Op::Select)) && seen.insert(value) {
                    found.swap_remove(next);
                    pending.push(Question::Value(value));
                } else {
                    next += 1;
                }
            }
        }
        Some(found)
    }

    /// The constant that `value` is a cast of, unless that is an expression.
    fn plain_constant(&self, value: Value) -> Option<Value> {
        Some(self.m.strip_pointer_casts(value))
            .filter(|&it| it.is_constant() && !self.m.is_const_expr(it))
    }

    /// The one value that the subject is, or else the subject. Absent while it has no candidate.
    fn simplified(&mut self, question: Question, scope: Scope) -> Option<Value> {
        let (subject, found) = (self.subject(question), self.candidates(question, scope)?);
        let ty = self.m.ty(subject);
        (!found.is_empty()).then(|| single_value(self.m, &found, ty).unwrap_or(subject))
    }

    /// Plans to replace each value that has turned out to be another.
    pub fn put_in(mut self, edits: &mut Edits) {
        for index in 0..self.answers.len() {
            let (&question, answer) = self.answers.get_index(index).expect("it is in range");
            let Some(known) = answer.outcome.clone() else { continue };
            let old = self.subject(question);
            match question {
                Question::Value(_) => {
                    edits.values.extend(self.stand_in(question, &known).map(|new| (old, new)));
                }
                Question::Passed(call, index) => {
                    let slot = self.m.operand_use(call, index as usize);
                    edits.uses.extend(self.stand_in(question, &known).map(|new| (slot, new)));
                }
                Question::Returned(function) => _ = self.put_in_returns(function, edits),
                _ => {}
            }
        }
    }

    fn stand_in(&mut self, question: Question, known: &[Candidate]) -> Option<Value> {
        let (old, place) = (self.subject(question), self.place_of(question)?);
        [ACROSS, WITHIN].into_iter().find_map(|scope| {
            let found: Vec<_> = known.iter().copied().filter(|it| it.scope & scope != 0).collect();
            let ty = self.m.ty(old);
            single_value(self.m, &found, ty)
                .filter(|&new| new != old && self.is_available(new, place))
        })
    }

    fn put_in_returns(&mut self, function: Function, edits: &mut Edits) -> Option<()> {
        self.returned_param(function).is_none().then_some(())?;
        let found = self.candidates(Question::Returned(function), WITHIN)?;
        let ty = self.m.return_type(function);
        let new = single_value(self.m, &found, ty).and_then(|it| with_type(self.m, it, ty))?;
        if let Some(arg) = new.as_arg().filter(|&it| self.m.function_of(it) == Some(function)) {
            self.m.add_attr(function, AttrPlace::Param(self.m.arg_index(arg)), AttrKind::Returned);
        }
        for exit in self.returns(function) {
            let old = self.m.operand(exit, 0);
            if old != new && !self.m.is_undef_or_poison(old) && self.is_available(new, exit) {
                edits.uses.insert(self.m.operand_use(exit, 0), new);
            }
        }
        Some(())
    }

    fn is_available(&mut self, value: Value, place: Inst) -> bool {
        match self.m.function_of(value) {
            None => true,
            Some(function) if Some(function) != self.m.function_of(place) => false,
            Some(function) => {
                let dominators = self.analyses.get::<DomTree>(self.m, function);
                value == place || dominators.dominates_inst(self.m, value, place)
            }
        }
    }

    fn returns(&self, function: Function) -> Vec<Inst> {
        let exits = self.m.blocks(function).map(|it| self.m.terminator(it));
        exits.filter(|&it| self.m[it].op == Op::Ret).collect()
    }

    fn returned_param(&self, function: Function) -> Option<Value> {
        let mut params = self.m.args(function);
        params.find(|&it| self.m.arg_attrs(it).has(AttrKind::Returned)).map(Value::from)
    }
}
