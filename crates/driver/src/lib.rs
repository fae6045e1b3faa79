//! LLVM's `opt` for GPU code, as a library with one entry point: [`run`].
//!
//! ```
//! use wavepass_driver::{Request, run};
//!
//! let ir = "define i32 @f(ptr %p) { %v = load i32, ptr %p  ret i32 %v }";
//! let report = run(&Request::new(ir, ["-S", "-passes=verify", "-mtriple=amdgcn-amd-amdhsa"]));
//! assert!(report.succeeded());
//! assert!(report.output.contains("%v = load i32, ptr %p, align 4"));
//! ```
//!
//! The library touches no file. What a command would write is in the [`Report`].

mod arguments;
mod catalogue;
mod diff;
mod dumps;
mod load;
mod opt;
mod optimize;
mod paste;
mod printing;
mod remarks;
mod renumber;
mod spans;
mod split;
mod target;
mod watch;

pub use wavepass_api::*;
use wavepass_ir::Module;

use self::arguments::Arguments;
pub use self::catalogue::catalogue;

/// Runs a tool on one module. Every failure is a diagnostic in the report.
pub fn run(request: &Request) -> Report {
    run_keeping_module(request).0
}

/// As [`run`], but leaks the module: a process that is about to exit need not free it.
#[doc(hidden)]
pub fn run_before_exit(request: &Request) -> Report {
    let (report, module) = run_keeping_module(request);
    std::mem::forget(module);
    report
}

/// As [`run`], unless the request holds a question from one of the page's views.
#[doc(hidden)]
pub fn run_for_page(request: &Request, clock: watch::Clock) -> Report {
    let Some(question) = &request.extras.question else { return run(request) };
    let mut report = Report::default();
    match watch::answer(question, request, clock) {
        Ok(finding) => report.finding = Some(finding),
        Err(error) => report.diagnostics.push(error),
    }
    report
}

/// What the arguments of `request` mean, or `None` if [`run`] would refuse them. It is quick, and
/// does not look at the IR, so it can tell a caller which file to read.
pub fn settings(request: &Request) -> Option<Settings> {
    Some(arguments(request).ok()?.settings(request.file_name.as_deref()))
}

fn arguments(request: &Request) -> Result<Arguments, Diagnostic> {
    match request.tool {
        Tool::Opt => Arguments::parse(&request.args),
        Tool::Split => Arguments::parse_for(Tool::Split, &request.args),
        _ => Err(Diagnostic::error(Topic::Arguments, "this release does not have that tool")),
    }
}

fn run_keeping_module(request: &Request) -> (Report, Option<Module>) {
    let mut report = Report::default();
    let outcome = arguments(request).and_then(|arguments| {
        report.settings = Some(arguments.settings(request.file_name.as_deref()));
        match request.tool {
            Tool::Split => split::run(request, &arguments, &mut report),
            _ => opt::run(request, &arguments, &mut report),
        }
    });
    let module = outcome.unwrap_or_else(|error| {
        report.diagnostics.push(error);
        None
    });
    (report, module)
}
