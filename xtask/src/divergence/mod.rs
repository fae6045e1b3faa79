//! Generates the tables of the intrinsics that AMDGPU takes for divergent or for uniform.

use std::process::Command;

use anyhow::Result;

use crate::generated::{self, header, table};
use crate::processors::build_against_llvm;
use crate::shell;

const TASK: &str = "divergence";

pub fn generate(args: &[String]) -> Result<()> {
    let listing = shell::read(Command::new(build_against_llvm(TASK)?).arg("amdgcn"))?;
    let mut text =
        header(TASK, "The intrinsics whose results always, or never, differ between AMDGPU lanes.");
    text += "\nuse wavepass_ir::Intrinsic as I;\n";
    for verdict in ["divergent", "uniform"] {
        let names =
            listing.lines().filter_map(|line| line.strip_prefix(verdict)?.strip_prefix(" llvm."));
        let ids = names.map(|name| format!("I::{}", name.replace('.', "_").to_uppercase()));
        text += &table(&verdict.to_uppercase(), "I", ids);
    }
    generated::update(TASK, args, &[("crates/target/src/generated/divergence.rs".into(), text)])
}
