//! Runs requests through the wasm engine in `dist/`, where `usize` has 32 bits.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use wavepass_driver::{Report, Request};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/tests/engine.js");

/// One Node process serves every test, until a trap ends it.
static NODE: Mutex<Option<Child>> = Mutex::new(None);

pub fn run(request: &Request) -> Result<Report, Box<dyn Error>> {
    let mut slot = NODE.lock()?;
    let mut node = match slot.take() {
        Some(node) => node,
        None => {
            Command::new("node").arg(SCRIPT).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?
        }
    };
    let (Some(input), Some(output)) = (&mut node.stdin, &mut node.stdout) else {
        return Err("Node has no pipes".into());
    };
    writeln!(input, "{}", serde_json::to_string(request)?)?;
    let reply = BufReader::new(output).lines().next().ok_or("it stopped without a report")??;
    *slot = Some(node);
    Ok(serde_json::from_str(&reply)?)
}
