//! Generates the tables of GPU processors and features.
//!
//! No tool prints what a processor implies, so a small program asks LLVM's library.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::generated::{self, header, table};
use crate::shell::{self, root};

const TASK: &str = "processors";

/// A name, followed by the features that it implies.
type Entry<'a> = Vec<&'a str>;

/// Compiles the `list.cpp` of a task, and returns the program.
pub fn build_against_llvm(task: &str) -> Result<PathBuf> {
    let program = root().join(format!("target/list-{task}"));
    let flags =
        shell::read(Command::new("llvm-config-22").args(["--cxxflags", "--ldflags", "--libs"]))?;
    shell::run(
        Command::new("clang++-22")
            .arg(root().join(format!("xtask/src/{task}/list.cpp")))
            .args(flags.split_whitespace())
            .arg("-o")
            .arg(&program),
    )?;
    Ok(program)
}

pub fn generate(args: &[String]) -> Result<()> {
    let program = build_against_llvm(TASK)?;
    let mut text = header(TASK, "GPU processors and features, each list sorted by name.");
    text += "\nuse crate::Feature;\n";
    text += &amdgcn_tables(&list(&program, "amdgcn")?)?;
    for arch in ["r600", "nvptx"] {
        let (listing, prefix) = (list(&program, arch)?, arch.to_uppercase());
        text += &names(&format!("{prefix}_PROCESSORS"), &entries(&listing, "processor"));
        text += &names(&format!("{prefix}_FEATURES"), &entries(&listing, "feature"));
    }
    generated::update(TASK, args, &[("crates/target/src/generated/tables.rs".into(), text)])
}

pub fn amdgcn_names() -> Result<Vec<String>> {
    let listing = list(&build_against_llvm(TASK)?, "amdgcn")?;
    Ok(entries(&listing, "processor").iter().map(|entry| entry[0].to_owned()).collect())
}

fn list(program: &Path, arch: &str) -> Result<String> {
    shell::read(Command::new(program).arg(arch))
}

fn entries<'a>(listing: &'a str, kind: &str) -> Vec<Entry<'a>> {
    let lines = listing.lines().filter_map(|line| line.strip_prefix(kind));
    lines.map(|line| line.split_whitespace().collect()).collect()
}

fn names(name: &str, entries: &[Entry]) -> String {
    table(name, "&str", entries.iter().map(|entry| format!("{:?}", entry[0])))
}

fn amdgcn_tables(listing: &str) -> Result<String> {
    let (features, processors) = (entries(listing, "feature"), entries(listing, "processor"));
    let id = |name: &&str| features.iter().position(|feature| feature[0] == *name);
    let implied = |entry: &Entry| {
        let ids: Option<Vec<_>> = entry[1..].iter().map(id).collect();
        Ok(format!("&{:?}", ids.context("a feature implies one that is not listed")?))
    };
    let all_implied = |entries: &[Entry]| entries.iter().map(implied).collect::<Result<Vec<_>>>();

    let mut text = names("AMDGCN_PROCESSORS", &processors) + &names("AMDGCN_FEATURES", &features);
    text += &table("IMPLIED_BY_PROCESSOR", "&[u16]", all_implied(&processors)?);
    text += &table("IMPLIED_BY_FEATURE", "&[u16]", all_implied(&features)?);
    text += "\nimpl Feature {\n";
    for (id, feature) in features.iter().enumerate() {
        text += &format!("    pub const {}: Self = Self({id});\n", constant_name(feature[0]));
    }
    Ok(text + "}\n")
}

/// `16-bit-insts` becomes `HAS_16_BIT_INSTS`, and `DumpCode`, which has a twin, `DUMP_CODE`.
fn constant_name(feature: &str) -> String {
    let prefix = if feature.starts_with(|c: char| c.is_ascii_digit()) { "HAS_" } else { "" };
    prefix.to_owned() + &feature.replace("DumpCode", "dump-code").replace('-', "_").to_uppercase()
}
