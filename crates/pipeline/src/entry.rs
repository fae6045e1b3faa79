//! What the registry knows about a pass.

use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Analyses, Analysis, Reads, Subject};
use wavepass_ir::{DomTree, Function, Module};

use crate::{ComponentVisit, Context, Level, LoopVisit, Parameters, PassResult, Switch};

/// A module pass with its parameters applied.
pub type ModulePass = Box<dyn Fn(&mut Context) -> PassResult>;

/// A pass on a component of the call graph, with its parameters applied.
pub type ComponentPass = Box<dyn Fn(&mut Context, &mut ComponentVisit) -> PassResult>;

/// A function pass with its parameters applied.
pub type FunctionPass = Box<dyn Fn(&mut Context, Function) -> PassResult>;

/// A loop pass with its parameters applied.
pub type LoopPass = Box<dyn Fn(&mut Context, &mut LoopVisit) -> PassResult>;

pub(crate) enum Run {
    Module(ModulePass),
    Component(ComponentPass),
    Function(FunctionPass),
    Loop(LoopPass),
}

/// Applies parameters, or says what is wrong with their values.
type Build<P> = fn(&Parameters) -> Result<P, String>;

/// One pass. The page, `--print-passes` and the docs' table all show what it says.
///
/// `class` is the name of LLVM's C++ class, which `-print-after-all` puts in its banners.
/// `parameters` are each written `word`, `[no-]word` or `word=N`; any other parameter is an error
/// before `build` is called.
#[derive(Debug)]
pub struct PassEntry {
    pub name: &'static str,
    pub class: &'static str,
    pub description: &'static str,
    /// What a subset of LLVM's pass leaves out; `None` if the pass is exact.
    pub left_out: Option<&'static str>,
    /// Whether it only keeps the place of a pass of LLVM's default pipelines.
    pub is_absent: bool,
    pub parameters: &'static [&'static str],
    pub switches: &'static [&'static Switch],
    pub(crate) defaults: Option<&'static str>,
    pub(crate) goes_by_class: bool,
    pub(crate) counts_twice: bool,
    pub required: bool,
    constructor: Constructor,
}

#[derive(Clone, Copy, Debug)]
enum Constructor {
    Module(fn(&mut Context) -> PassResult),
    Function(fn(&mut Context, Function) -> PassResult),
    Loop(fn(&mut Context, &mut LoopVisit) -> PassResult),
    ModuleWith(Build<ModulePass>),
    ComponentWith(Build<ComponentPass>),
    FunctionWith(Build<FunctionPass>),
    LoopWith(Build<LoopPass>),
}

impl PassEntry {
    pub const fn module(
        name: &'static str,
        class: &'static str,
        run: fn(&mut Context) -> PassResult,
    ) -> Self {
        Self::new(name, class, &[], Constructor::Module(run))
    }

    pub const fn function(
        name: &'static str,
        class: &'static str,
        run: fn(&mut Context, Function) -> PassResult,
    ) -> Self {
        Self::new(name, class, &[], Constructor::Function(run))
    }

    /// It gets loops in their standard form, and must keep that, the dominators and the loops true.
    pub const fn on_loops(
        name: &'static str,
        class: &'static str,
        run: fn(&mut Context, &mut LoopVisit) -> PassResult,
    ) -> Self {
        Self::new(name, class, &[], Constructor::Loop(run))
    }

    pub const fn module_with(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        build: Build<ModulePass>,
    ) -> Self {
        Self::new(name, class, parameters, Constructor::ModuleWith(build))
    }

    /// It must tell its [`ComponentVisit`] of each function whose calls it changes.
    pub const fn on_components_with(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        build: Build<ComponentPass>,
    ) -> Self {
        Self::new(name, class, parameters, Constructor::ComponentWith(build))
    }

    pub const fn function_with(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        build: Build<FunctionPass>,
    ) -> Self {
        Self::new(name, class, parameters, Constructor::FunctionWith(build))
    }

    /// As [`on_loops`](Self::on_loops), with parameters.
    pub const fn on_loops_with(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        build: Build<LoopPass>,
    ) -> Self {
        Self::new(name, class, parameters, Constructor::LoopWith(build))
    }

    const fn new(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        constructor: Constructor,
    ) -> Self {
        Self {
            name,
            class,
            description: "",
            left_out: None,
            is_absent: false,
            counts_twice: false,
            parameters,
            switches: &[],
            defaults: None,
            goes_by_class: false,
            required: false,
            constructor,
        }
    }

    /// Says what the pass does, in one line with no full stop. Every entry needs this.
    pub const fn describe(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    /// Marks the pass as a subset of LLVM's. `left_out` ends the sentence "It leaves out ...".
    pub const fn subset(self, left_out: &'static str) -> Self {
        Self { left_out: Some(left_out), ..self }
    }

    /// Marks a pass that wavepass lacks. It runs only to say if LLVM's could have applied.
    pub const fn absent(self) -> Self {
        Self { is_absent: true, ..self }
    }

    /// For a function pass that asks once more whether it may run, as under LLVM's old manager.
    pub const fn counting_twice(self) -> Self {
        Self { counts_twice: true, ..self }
    }

    /// Declares the command-line options that the pass reads.
    pub const fn switches(self, switches: &'static [&'static Switch]) -> Self {
        Self { switches, ..self }
    }

    /// The parameters that `-print-pipeline-passes` shows when none is given. `a|b` is `a` unless
    /// `b` is given.
    pub const fn defaults(self, defaults: &'static str) -> Self {
        Self { defaults: Some(defaults), ..self }
    }

    /// For a pass that LLVM's options and listings know only by the name of its class.
    pub const fn going_by_class(self) -> Self {
        Self { goes_by_class: true, ..self }
    }

    /// Runs the pass on `optnone` functions and past `-opt-bisect-limit` too.
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn level(&self) -> Level {
        match self.constructor {
            Constructor::Module(_) | Constructor::ModuleWith(_) => Level::Module,
            Constructor::ComponentWith(_) => Level::Cgscc,
            Constructor::Function(_) | Constructor::FunctionWith(_) => Level::Function,
            Constructor::Loop(_) | Constructor::LoopWith(_) => Level::Loop,
        }
    }

    pub(crate) fn instantiate(&self, parameters: &Parameters) -> Result<Run, String> {
        Ok(match self.constructor {
            Constructor::Module(run) => Run::Module(Box::new(run)),
            Constructor::Function(run) => Run::Function(Box::new(run)),
            Constructor::Loop(run) => Run::Loop(Box::new(run)),
            Constructor::ModuleWith(build) => Run::Module(build(parameters)?),
            Constructor::ComponentWith(build) => Run::Component(build(parameters)?),
            Constructor::FunctionWith(build) => Run::Function(build(parameters)?),
            Constructor::LoopWith(build) => Run::Loop(build(parameters)?),
        })
    }
}

/// An analysis that `require<name>` and `invalidate<name>` can name.
#[derive(Debug)]
pub struct AnalysisEntry {
    pub(crate) name: &'static str,
    pub(crate) class: &'static str,
    pub(crate) level: Level,
    pub(crate) require: fn(&mut Analyses, &Module, Option<Function>),
    pub(crate) invalidate: fn(&mut Analyses, Option<Function>),
}

impl AnalysisEntry {
    /// What is known of globals lives in the alias stack, since no pass outdates it.
    pub const GLOBALS: Self = Self {
        require: |analyses, module, _| {
            if !analyses.aliases.knows_globals() {
                analyses.aliases.survey_globals(module);
            }
        },
        invalidate: |analyses, _| analyses.aliases.forget_globals(),
        ..Self::uncached("globals-aa", "GlobalsAA", Level::Module)
    };

    /// Aliasing keeps nothing itself, but needs the dominators, and MemorySSA rests on it.
    pub const ALIASES: Self = Self {
        require: |analyses, module, function| {
            function.map(|it| analyses.get::<DomTree>(module, it));
        },
        invalidate: |analyses, function| {
            function.into_iter().for_each(|it| analyses.forget::<MemorySsa>(it));
        },
        ..Self::uncached("aa", "AAManager", Level::Function)
    };

    /// One that each pass makes for itself, so that there is nothing to require or to drop.
    pub const fn uncached(name: &'static str, class: &'static str, level: Level) -> Self {
        Self { name, class, level, require: |_, _, _| {}, invalidate: |_, _| {} }
    }

    /// `class` is the name of LLVM's C++ class.
    pub const fn of<A: Analysis>(class: &'static str) -> Self {
        Self {
            name: A::NAME,
            class,
            level: if matches!(A::READS, Reads::Module) { Level::Module } else { Level::Function },
            require: |analyses, module, function| {
                A::Of::from_function(function).map(|subject| analyses.get::<A>(module, subject));
            },
            invalidate: |analyses, function| {
                A::Of::from_function(function).into_iter().for_each(|it| analyses.forget::<A>(it));
            },
        }
    }
}
