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
//! The arguments are `opt`'s. Passes see the target that they name, and a pass that does less than
//! LLVM's says so in a note:
//!
//! ```
//! use wavepass_driver::{Request, Topic, run};
//!
//! let ir = "define i32 @lanes() {
//!   %size = call i32 @llvm.amdgcn.wavefrontsize()
//!   ret i32 %size
//! }";
//! let args = ["-S", "-passes=instcombine", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"];
//! let report = run(&Request::new(ir, args));
//! assert!(report.output.contains("ret i32 32"));
//! assert_eq!(report.diagnostics[0].topic, Topic::Subset);
//! ```
//!
//! Bad IR and bad arguments are errors in the report, with their place if they have one:
//!
//! ```
//! use wavepass_driver::{Request, run};
//!
//! let report = run(&Request::new("define i32 @f() {\n  ret i32 %missing\n}", ["-S"]));
//! assert!(!report.succeeded());
//! let place = report.diagnostics[0].span.as_ref().unwrap().start;
//! assert_eq!((place.line, place.column), (2, 11));
//! ```
//!
//! [`Request::tool`] chooses another tool, such as `llvm-split`, and [`catalogue()`] lists the passes
//! and processors. The library touches no file: what a command would write is in the [`Report`].

mod arguments;
mod catalogue;
mod diff;
mod dumps;
mod filecheck;
mod lit;
mod load;
mod opt;
mod optimize;
mod paste;
mod printing;
mod reduce;
mod remarks;
mod render;
mod renumber;
mod spans;
mod split;
mod target;
mod watch;

pub use wavepass_api::*;
use wavepass_ir::Module;

use self::arguments::Arguments;
pub use self::catalogue::catalogue;
#[doc(hidden)]
pub use self::reduce::ReduceHost;
#[doc(hidden)]
pub use self::render::{messages, printable};

/// Runs a tool on one module. Every failure is a diagnostic in the report.
pub fn run(request: &Request) -> Report {
    run_keeping_module(request, &mut ()).0
}

/// As [`run`], but leaks the module: a process that is about to exit need not free it.
#[doc(hidden)]
pub fn run_before_exit(request: &Request) -> Report {
    let (report, module) = run_keeping_module(request, &mut ());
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

/// As [`run`], for a caller that can run programs and show progress.
#[doc(hidden)]
pub fn reduce_with(request: &Request, host: &mut dyn ReduceHost) -> Report {
    run_keeping_module(request, host).0
}

/// What the arguments of `request` mean, or `None` if [`run`] would refuse them. It is quick, and
/// does not look at the IR, so it can tell a caller which files to read.
pub fn settings(request: &Request) -> Option<Settings> {
    try_settings(request).ok()
}

/// The text of a file, decoded as a run would decode it.
#[doc(hidden)]
pub fn decode(file: &[u8]) -> Option<String> {
    String::from_utf8(paste::decode(file, &mut Report::default()).ok()?.into()).ok()
}

fn try_settings(request: &Request) -> Result<Settings, Diagnostic> {
    match request.tool {
        Tool::FileCheck => filecheck::settings(request),
        Tool::Lit => lit::settings(request),
        Tool::Reduce => reduce::settings(request),
        _ => Ok(arguments(request)?.settings(request.file_name.as_deref())),
    }
}

fn arguments(request: &Request) -> Result<Arguments, Diagnostic> {
    match request.tool {
        Tool::Opt => Arguments::parse(&request.args),
        Tool::Split => Arguments::parse_for(Tool::Split, &request.args),
        _ => Err(Diagnostic::error(Topic::Arguments, "this release does not have that tool")),
    }
}

fn other_file<'a>(request: &'a Request, name: &str) -> Result<&'a [u8], Diagnostic> {
    let file = request.files.iter().find(|file| file.name == name);
    let missing = || Diagnostic::error(Topic::Input, format!("the request has no file '{name}'"));
    Ok(&file.ok_or_else(missing)?.bytes)
}

fn run_keeping_module(request: &Request, host: &mut dyn ReduceHost) -> (Report, Option<Module>) {
    let mut report = Report::default();
    if request.extras.commands {
        report.commands = lit::choices(&request.ir);
    }
    let module = run_tool(request, host, &mut report).unwrap_or_else(|error| {
        report.diagnostics.push(error);
        None
    });
    (report, module)
}

fn run_tool(
    request: &Request,
    host: &mut dyn ReduceHost,
    report: &mut Report,
) -> Result<Option<Module>, Diagnostic> {
    report.settings = Some(try_settings(request)?);
    match request.tool {
        Tool::FileCheck => filecheck::run(request, report).map(|()| None),
        Tool::Lit => lit::run(request, report).map(|()| None),
        Tool::Reduce => reduce::run(request, host, report).map(|()| None),
        Tool::Split => split::run(request, &arguments(request)?, report),
        _ => opt::run(request, &arguments(request)?, report),
    }
}
