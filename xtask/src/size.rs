//! Reports what a visitor downloads.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};

use crate::shell::root;

/// The same bytes as in `dist/`, where the name carries a hash.
const ENGINE: &str = "target/npm/engine.wasm";
/// A little above the present size, so that growth is noticed. The aim is 1,000,000.
const ENGINE_BUDGET: usize = 1_550_000;

pub fn report(_: &[String]) -> Result<()> {
    let dist = root().join("dist");
    let engine = gzipped(&root().join(ENGINE)).context("run `cargo xtask dist` first")?;
    let mut site = 0;
    for entry in fs::read_dir(&dist)? {
        let path = entry?.path();
        if path.is_file() {
            site += gzipped(&path)?;
        }
    }
    println!("engine      {engine:>9} bytes gzipped, of {ENGINE_BUDGET} allowed");
    println!("whole site  {site:>9} bytes gzipped");
    ensure!(engine <= ENGINE_BUDGET, "the engine has outgrown its budget");
    Ok(())
}

fn gzipped(file: &Path) -> Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder
        .write_all(&fs::read(file).with_context(|| format!("cannot read {}", file.display()))?)?;
    Ok(encoder.finish()?.len())
}
