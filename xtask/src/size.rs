//! Reports what a visitor downloads, and holds it to a budget.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use crate::browser::Browser;
use crate::shell::root;

const ENGINE_BUDGET: usize = 3_000_000;
const FIRST_RESULT_BUDGET: usize = ENGINE_BUDGET + 500_000;

pub fn report(_: &[String]) -> Result<()> {
    let engine = gzipped("target/npm/engine.wasm").context("run `cargo xtask dist` first")?;
    let mut first_result = 0;
    for name in Browser::start()?.ask::<Vec<String>>(&json!({ "kind": "firstFiles" }))? {
        let size = gzipped(&format!("dist/{name}"))?;
        println!("{size:>9}  {name}");
        first_result += size;
    }
    println!("{first_result:>9}  before the first result, of {FIRST_RESULT_BUDGET} bytes allowed");
    println!("{engine:>9}  the engine, of {ENGINE_BUDGET} bytes allowed");
    ensure!(first_result > engine, "the page showed a result without loading the engine");
    ensure!(engine <= ENGINE_BUDGET, "the engine has outgrown its budget");
    ensure!(first_result <= FIRST_RESULT_BUDGET, "the first load has outgrown its budget");
    Ok(())
}

fn gzipped(file: &str) -> Result<usize> {
    let contents = fs::read(root().join(file)).with_context(|| format!("cannot read {file}"))?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&contents)?;
    Ok(encoder.finish()?.len())
}
