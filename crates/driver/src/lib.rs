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
mod input;
mod launch;
mod passes;
mod render;
mod tools;

pub use wavepass_api::*;

pub use self::catalogue::catalogue;
#[doc(hidden)]
pub use self::render::{messages, printable};
#[doc(hidden)]
pub use self::tools::reduce::ReduceHost;

/// LLVM quotes this where it cannot read a file.
const PRODUCER: &str = concat!("LLVM22.1.8 (wavepass ", env!("CARGO_PKG_VERSION"), ")");

/// Runs a tool on one module. Every failure is a diagnostic in the report.
pub fn run(request: &Request) -> Report {
    tools::run(request, &mut (), None).0
}

/// As [`run`], but writes bitcode unless given `-S`, and leaks the module: a process that is about
/// to exit need not free it. Nothing else names the writer, which keeps it out of the wasm.
#[doc(hidden)]
pub fn run_for_command_line(request: &Request) -> Report {
    let encode = |module: &mut _| wavepass_bitcode::write(module, PRODUCER);
    let (report, module) = tools::run(request, &mut (), Some(encode));
    std::mem::forget(module);
    report
}

/// As [`run`], unless the request holds a question from one of the page's views.
#[doc(hidden)]
pub fn run_for_page(request: &Request, clock: tools::watch::Clock) -> Report {
    let Some(question) = &request.extras.question else { return run(request) };
    let mut report = Report::default();
    match tools::watch::answer(question, request, clock) {
        Ok(finding) => report.finding = Some(finding),
        Err(error) => report.diagnostics.push(error),
    }
    report
}

/// As [`run`], for a caller that can run programs and show progress.
#[doc(hidden)]
pub fn reduce_with(request: &Request, host: &mut dyn ReduceHost) -> Report {
    tools::run(request, host, None).0
}

/// What the arguments of `request` mean, or `None` if [`run`] would refuse them. It is quick, and
/// does not look at the IR, so it can tell a caller which files to read.
pub fn settings(request: &Request) -> Option<Settings> {
    tools::settings(request).ok()
}

/// As [`settings`], but sets aside the words that `opt` refuses, so that the page's controls go on.
#[doc(hidden)]
pub fn settings_for_page(request: &Request) -> Option<Settings> {
    settings(request).or_else(|| {
        (request.tool == Tool::Opt).then(|| arguments::Arguments::salvage(&request.args))?
    })
}

/// The text of a file, decoded as a run would decode it. Bitcode is printed.
#[doc(hidden)]
pub fn decode(file: &[u8], name: &str) -> Result<String, String> {
    if wavepass_bitcode::is_bitcode(file) {
        let options = wavepass_text::ParseOptions {
            file_name: name.to_owned(),
            keep_missing_layout: true,
            ..Default::default()
        };
        let module = input::bitcode::read(file, &options).map_err(|error| error.message)?;
        return Ok(input::bitcode::as_text(&module));
    }
    let text = input::paste::decode(file, &mut Report::default()).map_err(|error| error.message)?;
    String::from_utf8(text.into()).map_err(|_| format!("'{name}' is not text in UTF-8 or UTF-16"))
}
