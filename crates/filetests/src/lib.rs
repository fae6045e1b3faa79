//! The format of the file tests, shared by their runner and their recorder. See `tests/README.md`.

pub mod extremes;
pub mod shapes;

use std::path::{Path, PathBuf};
use std::{fs, io};

const HEADING: &str = ";;; RUN";

/// A `.ll` file under `tests/`.
pub struct TestFile {
    pub path: PathBuf,
    /// The path from `tests/`, without the extension.
    pub name: String,
    pub runs: Vec<Run>,
}

/// One module with one `; ARGS:` line.
pub struct Run {
    /// The line that opens this run's part of the recording.
    pub heading: String,
    pub ir: String,
    /// What `opt` is given: the same, with the forms that it lacks as their equals.
    pub ir_for_llvm: String,
    pub args: Vec<String>,
    /// Text that our diagnostics must contain.
    pub expected_messages: Vec<String>,
    /// Whether the lines on standard error may come in any order.
    pub unordered: bool,
}

/// What a run did, as far as wavepass and `opt` must agree.
pub enum Outcome {
    Printed {
        output: String,
        errors: String,
    },
    /// `line` is that of a syntax error.
    Refused {
        line: Option<u32>,
    },
}

/// Every test file, sorted by name, and then the page's examples.
pub fn discover() -> io::Result<Vec<TestFile>> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (root, web) = (top.join("tests"), top.join("web"));
    let walk = |folder: &Path| walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk(&root).chain(walk(&web.join("examples"))) {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "ll") {
            continue;
        }
        let runs = runs(&String::from_utf8_lossy(&fs::read(&path)?));
        let name = path.strip_prefix(&root).or(path.strip_prefix(&web));
        let name = name.unwrap_or(&path).with_extension("");
        if !runs.is_empty() {
            files.push(TestFile { name: name.to_string_lossy().replace('\\', "/"), path, runs });
        }
    }
    Ok(files)
}

fn runs(text: &str) -> Vec<Run> {
    let lines: Vec<&str> = text.lines().collect();
    let is_case = |line: &str| directive(line, "CASE").is_some();
    let (prelude, rest) = lines.split_at(lines.iter().take_while(|line| !is_case(line)).count());
    if rest.is_empty() {
        return runs_of("", text);
    }
    let mut all = Vec::new();
    let mut skipped = 0;
    for case in rest.chunk_by(|_, next| !is_case(next)) {
        // Blank lines stand in for the earlier cases, so that line numbers are the file's.
        let ir = [prelude, &vec![""; skipped], case, &[""]].concat().join("\n");
        all.extend(runs_of(directive(case[0], "CASE").unwrap_or_default(), &ir));
        skipped += case.len();
    }
    all
}

fn runs_of(case: &str, ir: &str) -> Vec<Run> {
    let values = |name| ir.lines().filter_map(move |line| directive(line, name));
    let equals = values("EQUAL").filter_map(|pair| pair.split_once(" => "));
    let run = |args: &str| Run {
        heading: format!("{HEADING} {case}: {args}").replace(" :", ":").trim_end().to_owned(),
        ir: ir.to_owned(),
        ir_for_llvm: equals
            .clone()
            .fold(ir.to_owned(), |ir, (newer, older)| ir.replace(newer, older)),
        args: args.split_whitespace().map(str::to_owned).collect(),
        expected_messages: values("EXPECT").map(str::to_owned).collect(),
        unordered: ir.lines().any(|line| line == "; UNORDERED"),
    };
    values("ARGS").map(run).collect()
}

fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(':')?.trim())
}

impl TestFile {
    pub fn recording_path(&self) -> PathBuf {
        self.path.with_extension("expected")
    }
}

impl Run {
    /// The arguments for `llvm-split`, if the first word says that the run is one of that tool.
    pub fn split_args(&self) -> Option<&[String]> {
        self.args.split_first().filter(|(first, _)| *first == "split").map(|(_, rest)| rest)
    }

    /// This run's part of a recording.
    pub fn render(&self, outcome: &Outcome) -> String {
        let heading = &self.heading;
        let speaks = ["print", "remarks", "bisect", "verbosity", "aa-eval"];
        let reports = self.args.iter().any(|arg| speaks.iter().any(|word| arg.contains(word)));
        match outcome {
            Outcome::Refused { line: None } => format!("{heading}\n;;; REFUSED\n"),
            Outcome::Refused { line: Some(line) } => {
                format!("{heading}\n;;; REFUSED at line {line}\n")
            }
            Outcome::Printed { output, errors } if reports => {
                let mut lines: Vec<&str> = errors.split_inclusive('\n').collect();
                if self.unordered {
                    lines.sort_unstable();
                }
                format!("{heading}\n{output};;; STDERR\n{}", lines.concat())
            }
            Outcome::Printed { output, .. } => format!("{heading}\n{output}"),
        }
    }

    /// Finds this run's part of `recording`.
    pub fn recorded<'a>(&self, recording: &'a str) -> Option<&'a str> {
        let part = &recording[recording.find(&format!("{}\n", self.heading))?..];
        Some(part.find(&format!("\n{HEADING}")).map_or(part, |end| &part[..=end]))
    }
}
