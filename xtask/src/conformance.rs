//! Keeps the measured shares, which the page shows, and the table in the docs that gives them.

use std::fs;

use anyhow::{Context, Result, bail};

use crate::generated;
use crate::shell::root;

const DATA: &str = "crates/driver/conformance.tsv";
const DOC: &str = "docs/conformance.md";
const HEADING: &str = "| What | Equal | Share | Floor |\n|---|--:|--:|--:|\n";

/// Suites that a file of results does not mention keep their figures.
pub fn update(args: &[String]) -> Result<()> {
    let (results, flags) = match args {
        [path] if !path.starts_with('-') => (fs::read_to_string(path)?, &[][..]),
        flags => (String::new(), flags),
    };
    let old = fs::read_to_string(root().join(DATA))?;
    let (columns, rows) = old.split_once('\n').context("the data has no rows")?;
    let (mut data, mut table) = (format!("{columns}\n"), HEADING.to_owned());
    for row in rows.lines() {
        let [suite, pass, equal, total, unit, floor, what] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            bail!("this row of {DATA} does not have seven cells: {row}");
        };
        let (equal, total) = measured(&results, suite).unwrap_or((equal, total));
        data += &([suite, pass, equal, total, unit, floor, what].join("\t") + "\n");
        let share = percentage(equal.parse()?, total.parse()?);
        let (equal, total) = (grouped(equal), grouped(total));
        table += &format!("| {what} | {equal} of {total} {unit} | {share} | {floor}% |\n");
    }
    let doc = fs::read_to_string(root().join(DOC))?;
    let (before, rest) = doc.split_once(HEADING).context("the docs have no table of shares")?;
    let (_, after) = rest.split_once("\n\n").context("nothing follows the table of shares")?;
    let files = [(DATA.to_owned(), data), (DOC.to_owned(), format!("{before}{table}\n{after}"))];
    generated::update("conformance", flags, &files)
}

/// Reads a line such as `ok    sroa: 2299/2303 functions, 99.8%`.
fn measured<'a>(results: &'a str, suite: &str) -> Option<(&'a str, &'a str)> {
    let (_, figures) = results.rsplit_once(&format!(" {suite}: "))?;
    figures.split(' ').next()?.split_once('/')
}

/// Rounded down, as on the page, so that 100% means every one.
pub fn percentage(equal: u32, total: u32) -> String {
    let tenths = equal * 1000 / total.max(1);
    format!("{}.{}%", tenths / 10, tenths % 10)
}

fn grouped(digits: &str) -> String {
    match digits.len() {
        ..=3 => digits.to_owned(),
        length => format!("{},{}", grouped(&digits[..length - 3]), &digits[length - 3..]),
    }
}
