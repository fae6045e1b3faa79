//! Keeps the table in `docs/passes.md` in step with the registry.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use wavepass_driver::Catalogue;

const START: &str = "<!-- Generated from the registry by `cargo xtask pass-table`. -->\n";
const END: &str = "<!-- End of the generated table. -->\n";

#[test]
fn the_docs_list_every_pass() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/passes.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let (_, after) = rest.split_once(END).unwrap();
    let current = format!("{before}{START}{}{END}{after}", table(&wavepass_driver::catalogue()));
    if env::var_os("UPDATE_PASS_TABLE").is_some() {
        fs::write(&path, current).unwrap();
    } else {
        assert!(page == current, "docs/passes.md is stale: run `cargo xtask pass-table`");
    }
}

#[test]
fn every_pass_is_described() {
    for pass in wavepass_driver::catalogue().passes {
        assert!(!pass.description.is_empty(), "{} needs `.describe(...)`", pass.name);
    }
}

fn table(catalogue: &Catalogue) -> String {
    let mut table = "\n| Pass | Runs on | What it does | Against LLVM | Parameters and options |\n\
                     |---|---|---|---|---|\n"
        .to_owned();
    for pass in &catalogue.passes {
        let level = format!("{:?}", pass.level).to_lowercase();
        let fidelity = pass.left_out.as_ref().map(|part| format!("subset: leaves out {part}"));
        let switches = catalogue.switches.iter().filter(|it| it.passes.contains(&pass.name));
        let settings: Vec<String> = (pass.parameters.iter().map(|word| format!("`<{word}>`")))
            .chain(switches.map(|switch| format!("`-{}`", switch.name)))
            .collect();
        let (name, description) = (&pass.name, &pass.description);
        let (fidelity, settings) = (fidelity.as_deref().unwrap_or("exact"), settings.join(", "));
        _ = writeln!(table, "| `{name}` | {level} | {description} | {fidelity} | {settings} |");
    }
    table + "\n"
}
