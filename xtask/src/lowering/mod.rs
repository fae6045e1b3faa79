//! Generates the tables of how each GPU back end lowers types and operations.

use std::process::Command;

use anyhow::Result;

use crate::generated::{self, header, table};
use crate::processors::{self, build_against_llvm};
use crate::shell;

const TASK: &str = "lowering";

pub fn generate(args: &[String]) -> Result<()> {
    let program = build_against_llvm(TASK)?;
    let list = |words: &[&str]| shell::read(Command::new(&program).args(words));
    let mut text = header(TASK, "How each back end lowers types and operations.");
    text += "\nuse wavepass_ir::Intrinsic;\n\nuse crate::lowering::{Lowering, Node};\n";
    text += "use crate::shape::{Lane::*, Shape};\n";
    text += &vocabulary(&list(&[])?);

    let names = processors::amdgcn_names()?;
    let words: Vec<&str> =
        ["amdgcn--"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let mut tables = Tables::default();
    let amdgcn: Vec<String> =
        list(&words)?.split_terminator("\n\n").map(|it| tables.lowering(it)).collect();
    text += "\n/// In the order of `AMDGCN_PROCESSORS`.";
    text += &table("AMDGCN", "&Lowering", amdgcn);
    for (name, triple) in [("NVPTX", "nvptx64--"), ("SPIRV", "spirv64--")] {
        let lowering = tables.lowering(list(&[triple, ""])?.trim_end_matches('\n'));
        text += &format!("\npub static {name}: &Lowering = {lowering};\n");
    }
    text += &tables.text;
    generated::update(TASK, args, &[("crates/target/src/generated/lowering.rs".into(), text)])
}

/// The types that the tables number, and the operations.
fn vocabulary(listing: &str) -> String {
    let rows = || listing.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let types = rows().filter(|row| row[0] == "type").map(|row| {
        let lane = match row[1].split_at(1) {
            ("i", bits) => format!("Int({bits})"),
            ("f", bits) => format!("Float({bits})"),
            _ => "BFloat".to_owned(),
        };
        format!("Shape::listed({lane}, {})", row[2])
    });
    let (mut constants, mut calls) = (String::new(), Vec::new());
    for (id, row) in rows().filter(|row| row[0] != "type").enumerate() {
        match row[0] {
            "node" => constants += &format!("    pub const {}: Self = Self({id});\n", row[1]),
            _ => calls.push(format!("(Intrinsic::{}, Node({id}))", row[1])),
        }
    }
    table("TYPES", "Shape", types)
        + &format!("\nimpl Node {{\n{constants}}}\n")
        + &table("INTRINSICS", "(Intrinsic, Node)", calls)
}

/// Processors share most of their tables, so each distinct one is written once.
#[derive(Default)]
struct Tables {
    text: String,
    /// Each definition, and its name.
    written: Vec<(String, String)>,
}

impl Tables {
    fn name_of(&mut self, stem: &str, content: &str, define: impl Fn(&str) -> String) -> String {
        if let Some((_, name)) = self.written.iter().find(|(known, _)| known == content) {
            return name.clone();
        }
        let name = format!("{}_{}", stem.to_uppercase(), self.written.len());
        self.text += &define(&name);
        self.written.push((content.to_owned(), name.clone()));
        name
    }

    fn lowering(&mut self, listing: &str) -> String {
        let mut fields = String::new();
        for line in listing.lines() {
            let mut items = line.split('\t');
            let key = items.next().unwrap_or_default();
            let ty = match key {
                "registers" => "(u16, u8)",
                "actions" => "&str",
                _ if key.ends_with("loads") => "(u8, u8)",
                _ => "u8",
            };
            let name = self.name_of(key, line, |name| table(name, ty, items.clone()));
            fields += &format!("    {key}: {name},\n");
        }
        let define = |name: &str| format!("\nstatic {name}: Lowering = Lowering {{\n{fields}}};\n");
        format!("&{}", self.name_of("lowering", &fields, define))
    }
}
