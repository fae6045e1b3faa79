//! Measures the built site and package in Chromium, by way of `web/bench`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::tools::Tools;

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Browser {
    pub fn start() -> Result<Self> {
        let tools = Tools::new()?;
        let mut npm = tools.command("npm");
        npm.envs(tools.install_browser()?.map(|browser| ("CHROMIUM", browser)));
        npm.args(["run", "--silent", "bench"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = npm.spawn().context("cannot run npm")?;
        let answers = BufReader::new(process.stdout.take().context("npm has no output")?);
        Ok(Self { process, answers })
    }

    /// `web/bench/main.ts` lists the questions.
    pub fn ask<T: serde::de::DeserializeOwned>(&mut self, question: &Value) -> Result<T> {
        writeln!(self.process.stdin.as_ref().context("npm has no input")?, "{question}")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        serde_json::from_str(&line).with_context(|| format!("no answer to {question}"))
    }
}

impl Drop for Browser {
    /// Waiting closes its input, which is its cue to close the browser.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
