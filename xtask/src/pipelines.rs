//! Records LLVM's default pipelines as `opt -print-pipeline-passes` prints them, for the test that
//! holds ours to them.

use std::process::Command;

use anyhow::Result;

use crate::{generated, shell};

const RECORDING: &str = "crates/driver/tests/default-pipelines.txt";

const KINDS: [&str; 5] = ["default", "lto-pre-link", "lto", "thinlto-pre-link", "thinlto"];
const AMDGCN: &str = "-mtriple=amdgcn-amd-amdhsa";

/// What else decides a pipeline. Each is recorded with `default<O2>` and `lto<O2>`.
const VARIANTS: [&str; 7] = [
    "-mtriple=nvptx64-nvidia-cuda",
    "-mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -nvptx-early-byval-copy -no-kernel-info-end-lto",
    "-mtriple=spirv64",
    "-mtriple=r600--",
    "-vectorize-loops=false -interleave-loops=false -enable-constraint-elimination=false",
    "-mtriple=amdgcn-- -amdgpu-internalize-symbols -amdgpu-early-inline-all \
     -amdgpu-function-calls=false -amdgpu-simplify-libcall=false -amdgpu-attributor-enable=false",
    "-mtriple=amdgcn-- -amdgpu-enable-lower-exec-sync=false -amdgpu-enable-sw-lower-lds=false \
     -amdgpu-enable-lower-module-lds=false -amdgpu-enable-promote-kernel-arguments=false \
     -amdgpu-enable-uniform-intrinsic-combine=false",
];

pub fn generate(args: &[String]) -> Result<()> {
    let mut runs = Vec::new();
    for level in ["O0", "O1", "O2", "O3", "Os", "Oz"] {
        runs.extend(KINDS.map(|kind| format!("-passes={kind}<{level}> {AMDGCN}")));
    }
    for kind in ["default", "lto"] {
        runs.extend(VARIANTS.map(|variant| format!("-passes={kind}<O2> {variant}")));
    }
    let mut text = "# Generated from LLVM 22 (Apache-2.0 WITH LLVM-exception) by \
                    `cargo xtask pipelines`. Do not edit.\n"
        .to_owned();
    for run in runs {
        let mut opt = Command::new("opt-22");
        opt.args(["-print-pipeline-passes", "-disable-output", "-disable-verify"]);
        text += &format!("{run}\t{}\n", shell::read(opt.args(run.split(' ')))?.trim_end());
    }
    generated::update("pipelines", args, &[(RECORDING.to_owned(), text)])
}
