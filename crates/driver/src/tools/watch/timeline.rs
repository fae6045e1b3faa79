//! The steps of a pipeline, how they nest, and what one of them did.

use memchr::memmem;
use rustc_hash::FxHashMap;
use wavepass_api::Diagnostic;
use wavepass_api::views::{Finding, Group, Outcome, Sighting, Step, Timeline};
use wavepass_ir::{Function, Module};
use wavepass_passes::Unit;
use wavepass_text::Printer;

use super::{Clock, Run, printed_name};
use crate::diff;
use crate::passes::printing::Printing;

/// The kinds of group, outermost first, each with how LLVM's class for its list of passes starts.
const LEVELS: [(&str, &str); 3] = [
    ("cgscc", "PassManager<LazyCallGraph"),
    ("function", "PassManager<Function"),
    ("loop", "PassManager<Loop"),
];

#[derive(Default)]
pub(super) struct Recorder {
    pub timeline: Timeline,
    indices: FxHashMap<String, u32>,
}

impl Recorder {
    pub fn name(&mut self, name: &str) -> u32 {
        self.indices.get(name).copied().unwrap_or_else(|| {
            let index = self.timeline.names.len() as u32;
            self.timeline.names.push(name.to_owned());
            self.indices.insert(name.to_owned(), index);
            index
        })
    }

    /// `places` has each step's depth, and the name of its own unit. `ends` is [`Run::ends`].
    fn nest(&mut self, places: &[(usize, u32)], ends: &[(u32, &str)]) {
        // For each level, the first step that no group of that level or above has taken.
        let (mut starts, mut done) = ([0; LEVELS.len()], 0);
        for &(end, class) in ends {
            let end = end as usize;
            for (index, &(depth, _)) in places.iter().enumerate().take(end).skip(done) {
                starts[depth..].fill(index + 1);
            }
            done = end;
            if let Some(level) = LEVELS.iter().position(|(_, list)| class.starts_with(list)) {
                self.group(level, starts[level], &places[starts[level]..end]);
                starts[level..].fill(end);
            } else if class.starts_with("ModuleTo") {
                starts.fill(end);
            }
        }
    }

    /// Groups are made inside out, so the outermost of each step gets this one as its parent.
    fn group(&mut self, level: usize, start: usize, places: &[(usize, u32)]) {
        let [(depth, own_unit), _, ..] = *places else { return };
        let kind = self.name(LEVELS[level].0);
        let Timeline { steps, groups, .. } = &mut self.timeline;
        let (members, id) = (&mut steps[start..][..places.len()], groups.len() as u32);
        let unit = if depth == level + 1 { own_unit } else { members[0].unit };
        let changes = members.iter().filter(|step| step.outcome.is_change()).count() as u32;
        groups.push(Group { kind, unit, parent: None, steps: members.len() as u32, changes });
        for step in members {
            let mut outermost = *step.group.get_or_insert(id);
            while outermost != id {
                outermost = *groups[outermost as usize].parent.get_or_insert(id);
            }
        }
    }
}

/// Something worked out from a function, and kept until that changes.
#[derive(Default)]
struct PerFunction<T>(FxHashMap<Function, (u32, T)>);

impl<T: Copy + Default> PerFunction<T> {
    fn get(&mut self, module: &Module, function: Function, mut compute: impl FnMut() -> T) -> T {
        if module.is_erased(function) {
            return T::default();
        }
        let version = module[function].version();
        let known = self.0.entry(function).or_insert_with(|| (version, compute()));
        if known.0 != version {
            *known = (version, compute());
        }
        known.1
    }
}

/// The functions that a step on `unit` may change.
fn functions_of(unit: Unit, module: &Module) -> Vec<Function> {
    unit.functions().map_or_else(|| module.definitions().collect(), <[_]>::to_vec)
}

pub(super) fn steps(mut run: Run, clock: Clock) -> Result<Finding, Diagnostic> {
    let (mut recorder, mut places) = (Recorder::default(), Vec::new());
    let (mut sizes, mut names) = (PerFunction::default(), PerFunction::default());
    let (mut functions, mut size_before, mut started) = (Vec::new(), 0, 0.0);
    run.watch(&mut |moment, module| {
        let elapsed = clock() - started;
        let mut size = |functions: &[Function]| {
            let size = |&it: &Function| sizes.get(module, it, || module.function_size(it));
            functions.iter().map(size).sum::<usize>() as i32
        };
        if let Some(unit) = moment.starts_on {
            functions = functions_of(unit, module);
            size_before = size(&functions);
            let (depth, own_name) = match unit {
                Unit::Module => (0, None),
                Unit::Component(_) => (1, None),
                Unit::Function(_) => (2, None),
                Unit::Loop { function, loops, cycle } => {
                    let header = loops.header(cycle).into();
                    (3, Some(Printer::within(module, function).operand_text(header)))
                }
            };
            let name = match moment.function {
                Some(function) => {
                    names.get(module, function, || recorder.name(&printed_name(module, function)))
                }
                None => recorder.name(&unit.name(module)),
            };
            places.push((depth, own_name.map_or(name, |it| recorder.name(&it))));
            let is_absent = moment.step.entry.is_some_and(|entry| entry.is_absent);
            let step = Step {
                pass: recorder.name(moment.step.text),
                unit: name,
                group: None,
                outcome: if is_absent { Outcome::Absent } else { Outcome::Unchanged },
                growth: 0,
                microseconds: None,
            };
            recorder.timeline.steps.push(step);
            started = clock();
        } else if let Some(step) = recorder.timeline.steps.last_mut() {
            step.microseconds = Some((elapsed * 1000.0) as u32);
            if moment.changed {
                if places.last().is_some_and(|&(depth, _)| depth == 0) {
                    functions = module.definitions().collect();
                }
                // An absent pass may still put loops into form, as LLVM's does.
                (step.outcome, step.growth) = (Outcome::Changed, size(&functions) - size_before);
            }
        }
    })?;
    recorder.nest(&places, &run.ends);
    Ok(Finding::Timeline(recorder.timeline))
}

pub(super) fn step(mut run: Run, index: u32) -> Result<Finding, Diagnostic> {
    let printing = Printing::new(&run.arguments.options);
    let (mut texts, mut whole, mut remarks) = <([String; 2], String, Vec<_>)>::default();
    (run.extras.all_remarks, run.last_step) = (true, Some(index));
    run.watch(&mut |moment, module| {
        if moment.index == index {
            let function = moment.function;
            if function.is_none_or(|it| !module.is_erased(it)) {
                texts[usize::from(moment.is_after)] = printing.unit(module, function);
            }
            if moment.is_after {
                whole = printing.unit(module, None);
                remarks = moment.remarks.to_vec();
            }
        }
    })?;
    Ok(Finding::Step(diff::steady(&texts[0], &texts[1]), whole, remarks))
}

/// The steps that change how many functions hold `text`.
pub(super) fn sightings(mut run: Run, text: &str) -> Result<Finding, Diagnostic> {
    let (finder, mut holders) = (memmem::Finder::new(text), PerFunction::default());
    let (mut sightings, mut functions) = (Vec::new(), Vec::new());
    let (mut before, mut is_module) = (0, false);
    run.watch(&mut |moment, module| {
        let holds = |it| finder.find(Printer::new(module).function_text(it).as_bytes()).is_some();
        let mut count = |functions: &[Function]| {
            functions.iter().filter(|&&it| holders.get(module, it, || holds(it))).count()
        };
        if let Some(unit) = moment.starts_on {
            is_module = matches!(unit, Unit::Module);
            functions = functions_of(unit, module);
            before = count(&functions);
        } else if moment.changed {
            if is_module {
                functions = module.definitions().collect();
            }
            let (step, count) = (moment.index, count(&functions));
            sightings
                .extend((count != before).then_some(Sighting { step, appears: count > before }));
        }
    })?;
    Ok(Finding::Sightings(sightings))
}
