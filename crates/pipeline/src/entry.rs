//! What the registry knows about a pass.

use wavepass_analysis::{Analyses, FunctionAnalysis};
use wavepass_ir::{Function, Module};

use super::{Context, Level, Parameters, PassResult, Switch};

/// A function pass with its parameters applied.
pub type FunctionPass = Box<dyn Fn(&mut Context, Function) -> PassResult>;

/// A module pass with its parameters applied.
pub type ModulePass = Box<dyn Fn(&mut Context) -> PassResult>;

/// One pass. The page, `--print-passes` and the docs' table all show what it says.
///
/// `class` is the name of LLVM's C++ class, which `-print-after-all` puts in its banners.
#[derive(Debug)]
pub struct PassEntry {
    pub name: &'static str,
    pub class: &'static str,
    pub description: &'static str,
    /// What a subset of LLVM's pass leaves out; `None` if the pass is exact.
    pub left_out: Option<&'static str>,
    pub parameters: &'static [&'static str],
    pub switches: &'static [&'static Switch],
    pub required: bool,
    pub constructor: Constructor,
}

#[derive(Clone, Copy, Debug)]
pub enum Constructor {
    Function(fn(&mut Context, Function) -> PassResult),
    Module(fn(&mut Context) -> PassResult),
    FunctionWith(fn(&Parameters) -> Result<FunctionPass, String>),
    ModuleWith(fn(&Parameters) -> Result<ModulePass, String>),
}

impl PassEntry {
    /// A function pass without parameters.
    pub const fn function(
        name: &'static str,
        class: &'static str,
        run: fn(&mut Context, Function) -> PassResult,
    ) -> Self {
        Self::new(name, class, Constructor::Function(run))
    }

    /// A module pass without parameters.
    pub const fn module(
        name: &'static str,
        class: &'static str,
        run: fn(&mut Context) -> PassResult,
    ) -> Self {
        Self::new(name, class, Constructor::Module(run))
    }

    /// A function pass that takes `parameters`, each written `word`, `[no-]word` or `word=N`.
    /// Any other parameter is an error before `build` is called.
    pub const fn function_with(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        build: fn(&Parameters) -> Result<FunctionPass, String>,
    ) -> Self {
        Self { parameters, ..Self::new(name, class, Constructor::FunctionWith(build)) }
    }

    /// A module pass that takes `parameters`, as for [`function_with`](Self::function_with).
    pub const fn module_with(
        name: &'static str,
        class: &'static str,
        parameters: &'static [&'static str],
        build: fn(&Parameters) -> Result<ModulePass, String>,
    ) -> Self {
        Self { parameters, ..Self::new(name, class, Constructor::ModuleWith(build)) }
    }

    const fn new(name: &'static str, class: &'static str, constructor: Constructor) -> Self {
        Self {
            name,
            class,
            description: "",
            left_out: None,
            parameters: &[],
            switches: &[],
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

    /// Declares the command-line options that the pass reads.
    pub const fn switches(self, switches: &'static [&'static Switch]) -> Self {
        Self { switches, ..self }
    }

    /// Runs the pass on `optnone` functions too, as LLVM's `isRequired` does.
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn level(&self) -> Level {
        match self.constructor {
            Constructor::Function(_) | Constructor::FunctionWith(_) => Level::Function,
            Constructor::Module(_) | Constructor::ModuleWith(_) => Level::Module,
        }
    }
}

/// A function analysis that `require<name>` and `invalidate<name>` can name.
#[derive(Debug)]
pub struct AnalysisEntry {
    pub name: &'static str,
    pub require: fn(&mut Analyses, &Module, Function),
    pub invalidate: fn(&mut Analyses, Function),
}

impl AnalysisEntry {
    pub const fn of<A: FunctionAnalysis>(name: &'static str) -> Self {
        Self {
            name,
            require: |analyses, module, function| drop(analyses.get::<A>(module, function)),
            invalidate: Analyses::forget::<A>,
        }
    }
}
