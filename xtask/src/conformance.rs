//! Keeps the measured shares, which the page shows, and the tables that give them.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::generated;
use crate::shell::root;

const DATA: &str = "crates/driver/conformance.tsv";
const HEADING: &str = "| What | Measured on | Equal | Share | Floor |\n|---|---|--:|--:|--:|\n";
/// The suites that the README gives.
const HEADLINES: [&str; 7] =
    ["print", "clean-up", "simplify-tests", "instcombine", "instcombine-tests", "gpu-tests", "O3"];

/// Takes `--run CONFORM [FLAG]...`, or a file of that program's output, or `--check`.
pub fn update(args: &[String]) -> Result<()> {
    let (source, flags) = match args {
        [flag, program, rest @ ..] if flag == "--run" => (Source::Program(program, rest), &[][..]),
        [path] if !path.starts_with('-') => (Source::Results(fs::read_to_string(path)?), &[][..]),
        flags => (Source::Nothing, flags),
    };
    let old = fs::read_to_string(root().join(DATA))?;
    let (columns, rows) = old.split_once('\n').context("the data has no rows")?;
    let (mut data, mut table, mut headlines) =
        (format!("{columns}\n"), String::new(), String::new());
    for row in rows.lines() {
        let [suite, pass, equal, total, unit, floor, inputs, what] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            bail!("this row of {DATA} does not have eight cells: {row}");
        };
        let (equal, total) = source.figures(suite)?.unwrap_or((equal.parse()?, total.parse()?));
        data += &format!("{suite}\t{pass}\t{equal}\t{total}\t{unit}\t{floor}\t{inputs}\t{what}\n");
        let share = percentage(equal, total);
        let (equal, total) = (grouped(equal), grouped(total));
        let floor = if floor == "-" { "none".to_owned() } else { format!("{floor}%") };
        let line =
            format!("| {what} | {inputs} | {equal} of {total} {unit} | {share} | {floor} |\n");
        table += &line;
        if HEADLINES.contains(&suite) {
            headlines += &line;
        }
    }
    let docs = [with_table("docs/conformance.md", &table)?, with_table("README.md", &headlines)?];
    generated::update("conformance", flags, &[&[(DATA.to_owned(), data)], &docs[..]].concat())
}

enum Source<'a> {
    Program(&'a str, &'a [String]),
    Results(String),
    Nothing,
}

impl Source<'_> {
    /// `suite` is a name, and then any flags that pick a part of that suite.
    fn figures(&self, suite: &str) -> Result<Option<(u32, u32)>> {
        let figures = match self {
            Self::Nothing => return Ok(None),
            Self::Results(results) => measured(results, suite),
            Self::Program(program, flags) => {
                // Its status tells only whether the suite reached its target.
                let output = Command::new(program).args(suite.split(' ')).args(*flags).output();
                let output = output.with_context(|| format!("cannot run {program}"))?;
                let name = suite.split(' ').next().unwrap_or(suite);
                measured(&String::from_utf8_lossy(&output.stdout), name)
            }
        };
        if figures.is_none() {
            eprintln!("warning: `{suite}` was not measured, and keeps its figures");
        }
        Ok(figures)
    }
}

/// Reads a line such as `ok    sroa: 2299/2303 functions, 99.8%`.
fn measured(results: &str, suite: &str) -> Option<(u32, u32)> {
    let (_, figures) = results.rsplit_once(&format!(" {suite}: "))?;
    let (equal, total) = figures.split(' ').next()?.split_once('/')?;
    Some((equal.parse().ok()?, total.parse().ok()?))
}

fn with_table(file: &str, rows: &str) -> Result<(String, String)> {
    let doc = fs::read_to_string(root().join(file))?;
    let missing = || format!("{file} has no table of shares");
    let (before, rest) = doc.split_once(HEADING).with_context(missing)?;
    let (_, after) = rest.split_once("\n\n").with_context(missing)?;
    Ok((file.to_owned(), format!("{before}{HEADING}{rows}\n{after}")))
}

/// Rounded down, as on the page, so that 100% means every one.
pub fn percentage(equal: u32, total: u32) -> String {
    let tenths = equal * 1000 / total.max(1);
    format!("{}.{}%", tenths / 10, tenths % 10)
}

fn grouped(number: u32) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
