//! Gives a pipeline its meaning: which passes run, and how they nest.

use wavepass_analysis::Preserved;
use wavepass_ir::Triple;

use super::syntax::{self, Element, parameters_of};
use super::{
    Constructor, FunctionPass, Level, ModulePass, Parameters, PassEntry, PipelineError, defaults,
    llvm_names, suggest,
};
use crate::{ANALYSES, PASSES};

/// A pipeline that is ready to run.
#[derive(Default)]
pub struct Pipeline {
    pub(crate) stages: Vec<Stage>,
    left_out: Vec<String>,
}

pub(crate) enum Stage {
    Module(Instance<ModulePass>),
    /// `function(...)`: every pass on one function, then every pass on the next.
    Functions(Vec<Instance<FunctionPass>>),
    /// `cgscc(...)`: each group on one component of the call graph, callees first.
    Components(Vec<Vec<Instance<FunctionPass>>>),
}

/// A pass at one place in a pipeline.
pub(crate) struct Instance<P> {
    /// `None` for `require<>` and `invalidate<>`, which never touch the IR.
    pub entry: Option<&'static PassEntry>,
    /// The name with its parameters.
    pub text: String,
    pub run: P,
}

type Built<T> = Result<T, PipelineError>;

impl Pipeline {
    /// Reads the value of `-passes=`. As in LLVM, the first pass sets the level of the whole list.
    pub fn parse(text: &str) -> Built<Self> {
        Self::parse_for(text, &Triple::parse(b""))
    }

    /// As [`parse`](Self::parse), with the target that decides what `default<On>` holds.
    pub fn parse_for(text: &str, triple: &Triple) -> Built<Self> {
        let mut pipeline = Self::default();
        if text.is_empty() {
            return Ok(pipeline);
        }
        let elements = syntax::parse(text)?;
        match level_of(elements[0].text) {
            None | Some(Level::Module) => pipeline.add(&elements, triple)?,
            Some(Level::Cgscc) => pipeline.stages.push(Stage::Components(groups(&elements)?)),
            Some(_) => pipeline.stages.push(Stage::Functions(function_passes(&elements)?)),
        }
        Ok(pipeline)
    }

    /// The passes and parameters of LLVM's `default<On>` that will not run.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }

    fn add(&mut self, elements: &[Element], triple: &Triple) -> Built<()> {
        for element in elements {
            let lone = std::slice::from_ref(element);
            let stage = match (nesting(element)?, level_of(element.text)) {
                (Some(Level::Module), _) => {
                    self.add(&element.inner, triple)?;
                    continue;
                }
                (None, _) if let Some(whole) = defaults::look_up(element.text, triple) => {
                    let kept = defaults::prune(whole, &mut self.left_out)?;
                    self.stages.extend(Self::parse(&kept)?.stages);
                    continue;
                }
                (Some(Level::Cgscc), _) => Stage::Components(groups(&element.inner)?),
                (None, Some(Level::Module)) => Stage::Module(module_pass(element.text)?),
                _ => Stage::Functions(function_passes(lone)?),
            };
            self.stages.push(stage);
        }
        Ok(())
    }
}

/// The contents of `cgscc(...)`.
fn groups(elements: &[Element]) -> Built<Vec<Vec<Instance<FunctionPass>>>> {
    let mut all = Vec::new();
    for element in elements {
        match nesting(element)? {
            Some(Level::Cgscc) => all.extend(groups(&element.inner)?),
            None if is_known_at(element.text, Level::Cgscc) && element.text != INVALIDATE_ALL => {
                return Err(PipelineError::missing(element.text));
            }
            _ => all.push(function_passes(std::slice::from_ref(element))?),
        }
    }
    Ok(all)
}

/// The contents of `function(...)`.
fn function_passes(elements: &[Element]) -> Built<Vec<Instance<FunctionPass>>> {
    let mut passes = Vec::new();
    for element in elements {
        match nesting(element)? {
            None => passes.push(function_pass(element.text)?),
            Some(Level::Function) => {
                passes.extend(function_passes(&element.inner)?);
                if element.text.contains("eager-inv") {
                    passes.push(function_pass(INVALIDATE_ALL)?);
                }
            }
            Some(Level::Loop) => return Err(refuse(element.inner[0].text, Level::Loop)),
            Some(level) => return Err(misplaced(&format!("{}(...)", element.text), level)),
        }
    }
    Ok(passes)
}

const INVALIDATE_ALL: &str = "invalidate<all>";

fn module_pass(text: &str) -> Built<Instance<ModulePass>> {
    if text == INVALIDATE_ALL {
        return Ok(Instance::plumbing(text, Box::new(|_| Ok(Preserved::none()))));
    }
    let (entry, parameters) = look_up(text, Level::Module)?;
    let run: ModulePass = match entry.constructor {
        Constructor::Module(run) => Box::new(run),
        Constructor::ModuleWith(build) => build(&parameters).map_err(bad_value(entry))?,
        _ => return Err(refuse(text, Level::Module)),
    };
    Ok(Instance { entry: Some(entry), text: text.to_owned(), run })
}

fn function_pass(text: &str) -> Built<Instance<FunctionPass>> {
    if let Some(run) = analysis_control(text) {
        return Ok(Instance::plumbing(text, run));
    }
    let (entry, parameters) = look_up(text, Level::Function)?;
    let run: FunctionPass = match entry.constructor {
        Constructor::Function(run) => Box::new(run),
        Constructor::FunctionWith(build) => build(&parameters).map_err(bad_value(entry))?,
        _ => return Err(refuse(text, Level::Function)),
    };
    Ok(Instance { entry: Some(entry), text: text.to_owned(), run })
}

/// `require<analysis>` or `invalidate<analysis>`, on a function.
fn analysis_control(text: &str) -> Option<FunctionPass> {
    if text == INVALIDATE_ALL {
        return Some(Box::new(|_, _| Ok(Preserved::none())));
    }
    let name = controlled_analysis(text)?;
    let analysis = ANALYSES.iter().find(|analysis| analysis.name == name)?;
    let require = text.starts_with("require");
    Some(Box::new(move |cx, function| {
        if require {
            (analysis.require)(&mut cx.analyses, cx.module, function);
        } else {
            (analysis.invalidate)(&mut cx.analyses, function);
        }
        Ok(Preserved::all())
    }))
}

fn controlled_analysis(text: &str) -> Option<&str> {
    parameters_of(text, "require").or_else(|| parameters_of(text, "invalidate"))
}

impl<P> Instance<P> {
    fn plumbing(text: &str, run: P) -> Self {
        Self { entry: None, text: text.to_owned(), run }
    }
}

fn look_up(text: &str, level: Level) -> Built<(&'static PassEntry, Parameters<'_>)> {
    let (entry, words) = ours(text, level).ok_or_else(|| refuse(text, level))?;
    let parameters = Parameters::check(words, entry.parameters).map_err(|word| {
        let hint = match entry.parameters {
            [] => "it takes no parameters".to_owned(),
            declared => format!("it takes {}", declared.join("; ")),
        };
        let message = format!("wavepass's '{}' has no parameter '{word}'", entry.name);
        PipelineError { beyond_us: true, ..PipelineError::new(message).with_hint(hint) }
    })?;
    Ok((entry, parameters))
}

fn ours(text: &str, level: Level) -> Option<(&'static PassEntry, &str)> {
    let at_level = || PASSES.iter().copied().filter(|entry| entry.level() == level);
    if let Some(entry) = at_level().find(|entry| entry.name == text) {
        return Some((entry, ""));
    }
    // `verify<loops>` is a pass of its own, and not `verify` with a parameter.
    if llvm_has_exactly(text) {
        return None;
    }
    at_level().find_map(|entry| Some((entry, parameters_of(text, entry.name)?)))
}

fn llvm_has_exactly(text: &str) -> bool {
    Level::ALL.into_iter().flat_map(llvm_names::passes).any(|name| name == text)
}

fn bad_value(entry: &PassEntry) -> impl Fn(String) -> PipelineError {
    move |problem| PipelineError::new(format!("in the parameters of '{}': {problem}", entry.name))
}

/// The level of the passes inside `element`, if it is a nested pipeline.
fn nesting(element: &Element) -> Built<Option<Level>> {
    let text = element.text;
    match (adaptor_level(text), element.inner.is_empty()) {
        (None, true) => Ok(None),
        (Some(level), false) => Ok(Some(level)),
        (Some(_), true) => Err(PipelineError::new(format!("'{text}' needs a list of passes"))
            .with_hint(format!("write {text}(pass,...)"))),
        (None, false) if text.starts_with("devirt<") || text == "machine-function" => {
            Err(PipelineError::missing(text))
        }
        (None, false) => Err(PipelineError::new(format!("'{text}' cannot hold other passes"))
            .with_hint("only module(...), cgscc(...) and function(...) can".to_owned())),
    }
}

fn adaptor_level(text: &str) -> Option<Level> {
    match text {
        "function<eager-inv>" => Some(Level::Function),
        "loop-mssa" => Some(Level::Loop),
        _ => Level::ALL.into_iter().find(|level| level.name() == text),
    }
}

/// The outermost kind of list in which `text` is at home, in wavepass or in LLVM.
pub fn level_of(text: &str) -> Option<Level> {
    match adaptor_level(text) {
        Some(Level::Loop) => Some(Level::Function),
        Some(_) => Some(Level::Module),
        None => Level::ALL.into_iter().find(|&level| is_known_at(text, level)),
    }
}

fn is_known_at(text: &str, level: Level) -> bool {
    if let Some(analysis) = controlled_analysis(text) {
        return text == INVALIDATE_ALL || llvm_names::analyses(level).any(|name| name == analysis);
    }
    let exact = llvm_has_exactly(text);
    // What follows `print` or `verify` in angle brackets is part of the name.
    let fits = |name| {
        text == name
            || !exact && !matches!(name, "print" | "verify") && parameters_of(text, name).is_some()
    };
    ours(text, level).is_some() || llvm_names::passes(level).any(fits)
}

/// Explains why `text` cannot run in a list of passes of this level.
fn refuse(text: &str, level: Level) -> PipelineError {
    match level_of(text) {
        Some(home) if home >= level || is_known_at(text, level) => PipelineError::missing(text),
        Some(home) if Level::ALL.iter().any(|&level| ours(text, level).is_some()) => {
            misplaced(text, home)
        }
        Some(_) => PipelineError::missing(text),
        None => unknown(text),
    }
}

fn misplaced(text: &str, home: Level) -> PipelineError {
    let message = format!("'{text}' is a {} pass, but stands among smaller ones", home.name());
    PipelineError::new(message).with_hint(format!(
        "the first pass sets the level of a list; wrap the function passes: function(...),{text}"
    ))
}

fn unknown(text: &str) -> PipelineError {
    let error = PipelineError::new(format!("unknown pass '{text}'"));
    let names = || {
        let theirs = Level::ALL.into_iter().flat_map(llvm_names::passes);
        PASSES.iter().map(|entry| entry.name).chain(theirs)
    };
    let stem = text.split('<').next().filter(|stem| !matches!(*stem, "print" | "verify"));
    let closest = suggest::closest(text, names()).or_else(|| suggest::closest(stem?, names()));
    error.with_hint(match closest {
        Some(name) if name == text.trim() => "a pipeline has no spaces in it".to_owned(),
        Some(name) => format!("did you mean '{name}'?"),
        None => "--print-passes lists the passes".to_owned(),
    })
}
