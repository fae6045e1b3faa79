//! One module for each tool. `lit` and `reduce` run other tools; none of those knows another,
//! and none calls back here.

mod check;
mod filecheck;
mod lit;
mod opt;
pub(crate) mod reduce;
mod run;
mod split;
pub(crate) mod watch;

use wavepass_api::{Diagnostic, Report, Request, Settings, Tool, Topic};
use wavepass_ir::Module;

use self::reduce::ReduceHost;
use crate::arguments::Arguments;
use crate::launch;

/// Writes bitcode. A caller that has none gets text.
type Encoder = fn(&mut Module) -> Vec<u8>;

pub(crate) fn settings(request: &Request) -> Result<Settings, Diagnostic> {
    let file_name = request.file_name.as_deref();
    match request.tool {
        Tool::Opt => Ok(Arguments::parse(&request.args)?.settings(file_name)),
        Tool::Split => Ok(split::arguments(&request.args)?.settings(file_name)),
        Tool::FileCheck => filecheck::settings(request),
        Tool::Lit => lit::settings(request),
        Tool::Reduce => reduce::settings(request),
        Tool::Run => Ok(launch::settings(&run::arguments(request)?)),
        Tool::Check => Ok(launch::settings(&check::arguments(request)?)),
        _ => Err(Diagnostic::error(Topic::Arguments, "this release does not have that tool")),
    }
}

/// Also returns the module, if the run has one, for the caller to drop.
pub(crate) fn run(
    request: &Request,
    host: &mut dyn ReduceHost,
    encoder: Option<Encoder>,
) -> (Report, Option<Module>) {
    let mut report = Report::default();
    if request.extras.commands {
        report.commands = lit::choices(&request.ir);
    }
    let module = dispatch(request, host, encoder, &mut report).unwrap_or_else(|error| {
        report.diagnostics.push(error);
        None
    });
    (report, module)
}

fn dispatch(
    request: &Request,
    host: &mut dyn ReduceHost,
    encoder: Option<Encoder>,
    report: &mut Report,
) -> Result<Option<Module>, Diagnostic> {
    report.settings = Some(settings(request)?);
    match request.tool {
        Tool::FileCheck => filecheck::run(request, report).map(|()| None),
        Tool::Lit => lit::run(request, report).map(|()| None),
        Tool::Reduce => reduce::run(request, host, report).map(|()| None),
        Tool::Run => run::run(request, report).map(|()| None),
        Tool::Check => check::run(request, report).map(|()| None),
        Tool::Split => split::run(request, &split::arguments(&request.args)?, encoder, report),
        _ => opt::run(request, &Arguments::parse(&request.args)?, encoder, report),
    }
}
