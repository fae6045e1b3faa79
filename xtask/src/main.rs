//! The project's chores, run as `cargo xtask TASK`. A task is one module and one row of `TASKS`.

mod bench;
mod browser;
mod checks;
mod compare;
mod conformance;
mod divergence;
mod filecheck;
mod generated;
mod intrinsics;
mod lowering;
mod measure;
mod oclgrind;
mod pipelines;
mod processors;
mod record;
mod scaling;
mod shell;
mod site;
mod size;
mod tools;

use std::process::ExitCode;

use anyhow::{Result, bail};

/// A task's name, its line of help, and the function that takes its arguments.
type Task = (&'static str, &'static str, fn(&[String]) -> Result<()>);

const TASKS: &[Task] = &[
    ("serve", "build the page and serve it; takes Trunk's flags, such as --port 8080", site::serve),
    ("dist", "write the static site to dist/, and the npm package to target/npm", site::dist),
    ("test", "run every test; arguments go to Playwright", checks::test),
    (
        "record",
        "record what opt-22 gives for the file tests whose path holds an argument",
        record::record,
    ),
    ("pass-table", "rewrite the table in docs/passes.md from the registry", record::pass_table),
    (
        "conformance",
        "measure the shares with --run CONFORM, take them from its output, or --check",
        conformance::update,
    ),
    (
        "compare",
        "run opt-22 and wavepass on files or on LLVM's tests, and give the share that is equal",
        compare::compare,
    ),
    ("bench", "time LLVM, wavepass and the engine in Chromium on the given inputs", bench::report),
    (
        "scaling",
        "measure how the cost of reading, or of `passes`, grows with the input",
        scaling::report,
    ),
    (
        "oclgrind",
        "compare `wavepass run` with Oclgrind on the OpenCL files of some folders",
        oclgrind::compare,
    ),
    ("lint", "run rustfmt, clippy, ESLint and tsc", checks::lint),
    ("processors", "regenerate the GPU tables from LLVM 22, or --check them", processors::generate),
    (
        "divergence",
        "regenerate the divergence tables from LLVM 22, or --check them",
        divergence::generate,
    ),
    (
        "lowering",
        "regenerate the tables behind costs from LLVM 22, or --check them",
        lowering::generate,
    ),
    ("size", "check the gzipped size of the engine and of the first load", size::report),
    ("pipelines", "record the -O pipelines of LLVM 22, or --check them", pipelines::generate),
    ("filecheck", "compare with FileCheck-22 on the lit tests in a folder", filecheck::compare),
    (
        "intrinsics",
        "regenerate the intrinsic table from LLVM 22, or --check it",
        intrinsics::generate,
    ),
];

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match dispatch(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(args: &[String]) -> Result<()> {
    let name = args.first().map_or("help", String::as_str);
    if let Some((_, _, run)) = TASKS.iter().find(|task| task.0 == name) {
        return run(&args[1..]);
    }
    println!("usage: cargo xtask TASK\n");
    for (name, help, _) in TASKS {
        println!("  {name:<12}{help}");
    }
    if !matches!(name, "help" | "--help" | "-h") {
        bail!("there is no task named `{name}`");
    }
    Ok(())
}
