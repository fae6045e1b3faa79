//! Generates the intrinsic table from `IntrinsicImpl.inc`, which TableGen made of LLVM's `.td` files.

mod attributes;
mod signatures;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::generated::{self, header, table};
use crate::shell;

const TASK: &str = "intrinsics";
/// Every so many names, one is written in full. The reader of `names.txt` has the same number.
const NAMES_PER_BLOCK: usize = 32;
/// The targets whose intrinsics get named constants, besides the generic ones.
const GPU_TARGETS: [&str; 4] = ["amdgcn", "nvvm", "r600", "spv"];

struct Row<'a> {
    /// Without the leading `llvm.`.
    name: &'a str,
    signature: String,
    function_attributes: i64,
    value_attributes: i64,
}

pub fn generate(args: &[String]) -> Result<()> {
    let include = shell::read(Command::new("llvm-config-22").arg("--includedir"))?;
    let path = format!("{}/llvm/IR/IntrinsicImpl.inc", include.trim());
    let source = fs::read_to_string(&path)
        .with_context(|| format!("cannot read {path}, which comes with llvm-22-dev"))?;

    let rows = read_rows(&source)?;
    let (names, name_blocks) = pack_names(&rows);
    let (signatures, signature_offsets) = pack_signatures(&rows)?;
    let tables = [
        header(TASK, "What is known of each intrinsic, in the order of `names.txt`."),
        "\nuse super::attributes::Spec::{self, *};\nuse crate::AttrKind::*;\n".into(),
        attributes::tables(&source)?,
        table("NAME_BLOCKS", "u32", name_blocks),
        table("SIGNATURE_OF", "u16", signature_offsets),
        table("FUNCTION_SET_OF", "u8", rows.iter().map(|row| row.function_attributes)),
        table("VALUE_SETS_OF", "u8", rows.iter().map(|row| row.value_attributes)),
    ];
    let files = [
        ("names.txt", names),
        ("signatures.txt", signatures),
        ("tables.rs", tables.concat()),
        ("ids.rs", constants(&source, &rows)?),
    ];
    let files =
        files.map(|(name, text)| (format!("crates/ir/src/intrinsics/generated/{name}"), text));
    generated::update(TASK, args, &files)
}

fn read_rows(source: &str) -> Result<Vec<Row<'_>>> {
    let names = section(source, "IntrinsicNameTableStorage[] =", ";")?
        .lines()
        .filter_map(|line| line.trim().strip_prefix("\"llvm.")?.strip_suffix("\\0\""));
    let signatures = signatures::read(source)?;
    let attributes = section(source, "IntrinsicsToAttributesMap[] = {\n", "}")?.lines();
    let mut rows = Vec::new();
    for ((name, signature), line) in names.zip(signatures).zip(attributes) {
        ensure!(line.ends_with(name), "the tables are out of step at {name}");
        let ids = numbers(line);
        rows.push(Row { name, signature, function_attributes: ids[0], value_attributes: ids[2] });
    }
    rows.sort_by_key(|row| row.name);
    Ok(rows)
}

/// A line for each name: the length shared with the name above, as a character, then the rest.
fn pack_names(rows: &[Row]) -> (String, Vec<usize>) {
    let (mut text, mut blocks) = (String::new(), Vec::new());
    for block in rows.chunks(NAMES_PER_BLOCK) {
        blocks.push(text.len());
        let mut above = "";
        for row in block {
            let shared = above.bytes().zip(row.name.bytes()).take_while(|(a, b)| a == b).count();
            let shared = shared.min(usize::from(b'~' - b'0'));
            text += &format!("{}{}\n", char::from(b'0' + shared as u8), &row.name[shared..]);
            above = row.name;
        }
    }
    (text, blocks)
}

/// The distinct signatures, one on a line, and where each row's begins.
fn pack_signatures(rows: &[Row]) -> Result<(String, Vec<u16>)> {
    let mut offsets: BTreeMap<_, _> = rows.iter().map(|row| (&row.signature, 0)).collect();
    let mut text = String::new();
    for (signature, offset) in &mut offsets {
        *offset =
            u16::try_from(text.len()).context("the signatures have outgrown 16-bit offsets")?;
        text += &format!("{signature}\n");
    }
    Ok((text, rows.iter().map(|row| offsets[&row.signature]).collect()))
}

fn constants(source: &str, rows: &[Row]) -> Result<String> {
    let targets = section(source, "TargetInfos[] = {", "};")?;
    let cpus: Vec<_> = targets.split('"').filter(|word| !GPU_TARGETS.contains(word)).collect();
    let mut text = header(TASK, "Names for the generic and the GPU intrinsics.");
    text += "\nuse super::Intrinsic;\n\nimpl Intrinsic {\n";
    for (id, row) in rows.iter().enumerate() {
        if !row.name.split_once('.').is_some_and(|(target, _)| cpus.contains(&target)) {
            let name = row.name.replace('.', "_").to_uppercase();
            text += &format!("    pub const {name}: Self = Self({id});\n");
        }
    }
    Ok(text + "}\n")
}

/// The text between `start` and the next `end`.
fn section<'a>(source: &'a str, start: &str, end: &str) -> Result<&'a str> {
    let found = source.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    Ok(found.with_context(|| format!("IntrinsicImpl.inc has no `{start}`"))?.0)
}

/// The decimal numbers in C++ text, apart from those in `/* */` comments.
fn numbers(text: &str) -> Vec<i64> {
    text.split("/*")
        .map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code))
        .flat_map(|code| code.split(|c: char| !c.is_ascii_alphanumeric() && c != '-'))
        .filter_map(|word| word.parse().ok())
        .collect()
}
