//! Records LLVM's default pipelines, as `opt -print-pipeline-passes` prints them.

use std::process::Command;

use anyhow::Result;

use crate::{generated, shell};

const TABLE: &str = "crates/pipeline/src/build/default-pipelines.txt";

/// The architectures that add passes of their own, and a triple for each. SPIR-V adds none.
const TARGETS: [(&str, &str); 3] =
    [("amdgcn", "amdgcn-amd-amdhsa"), ("nvptx", "nvptx64-nvidia-cuda"), ("other", "spirv64")];

pub fn generate(args: &[String]) -> Result<()> {
    let mut table = "# Generated from LLVM 22 (Apache-2.0 WITH LLVM-exception) by \
                     `cargo xtask pipelines`. Do not edit.\n"
        .to_owned();
    for (target, triple) in TARGETS {
        for level in ["O0", "O1", "O2", "O3"] {
            let mut opt = Command::new("opt-22");
            opt.args(["-print-pipeline-passes", "-disable-output", "-disable-verify"]);
            opt.args([format!("-mtriple={triple}"), format!("-passes=default<{level}>")]);
            table += &format!("{target} {level} {}\n", shell::read(&mut opt)?.trim_end());
        }
    }
    generated::update("pipelines", args, &[(TABLE.to_owned(), table)])
}
