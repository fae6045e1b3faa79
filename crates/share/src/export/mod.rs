//! A run of `opt`, written out for other tools and other people.

mod explorer;
mod lit;
mod markdown;

use wavepass_api::{Diagnostic, Report, Settings, Topic, shell_line};

pub use self::explorer::explorer_address;
pub use self::markdown::{ATTACHMENT, LONGEST_ISSUE};

/// The one pass that is not LLVM's.
const CLSPV_PASS: &str = "inline-func-with-read-image3d-non-literal-sampler";

/// Its work is on the input, and so is already done in `Report::bare_input`.
const RETARGET: &str = "-wavepass-retarget";

/// The command line's way to repeat a run, if LLVM has none.
pub fn own_command(settings: &Settings) -> Option<String> {
    let switches = own_switches(settings);
    if switches.is_empty() && !settings.passes.contains(CLSPV_PASS) {
        return None;
    }
    let (program, arguments) = settings.command.split_once(' ')?;
    let start = ["wavepass", program.trim_start_matches("llvm-")].into_iter().chain(switches);
    Some(format!("{} {arguments}", shell_line(start)))
}

/// The `-wavepass-*` switches that shaped the result, and that a command for LLVM leaves out.
fn own_switches(settings: &Settings) -> Vec<&str> {
    settings.departures.iter().map(String::as_str).filter(|it| !it.starts_with(RETARGET)).collect()
}

pub struct Run<'a> {
    /// The input, without what surrounded the IR.
    ir: &'a str,
    /// How many lines came before `ir` in the input.
    skipped_lines: usize,
    /// The arguments for LLVM's `opt`, without an input or an output file.
    args: Vec<String>,
    settings: &'a Settings,
    report: &'a Report,
}

impl<'a> Run<'a> {
    /// The report must come from a request with `Extras::bare_input`; `pasted` serves if the run
    /// stopped before it read the input. Arguments that were not understood give nothing to export.
    pub fn new(pasted: &'a str, report: &'a Report) -> Option<Self> {
        let settings = report.settings.as_ref()?;
        let input = report.bare_input.as_deref().unwrap_or(pasted);
        let blank = &input[..input.len() - input.trim_start().len()];
        let (skipped, ir) = input.split_at(blank.rfind('\n').map_or(0, |end| end + 1));
        let mut args = shlex::split(&settings.command)?.split_off(1);
        args.truncate(args.len() - usize::from(settings.input_file.is_some()));
        args.retain(|word| word != "--" && !word.starts_with("-o="));
        let skipped_lines = skipped.lines().count();
        Some(Self { ir: ir.trim_end(), skipped_lines, args, settings, report })
    }

    /// Why LLVM may give another result.
    pub fn caveats(&self) -> impl Iterator<Item = &'a str> {
        let notes = self.report.diagnostics.iter().filter(|note| is_caveat(note));
        let foreign = self.settings.passes.contains(CLSPV_PASS);
        let foreign =
            foreign.then_some("one pass is clspv's, so clspv-opt has it and opt does not");
        notes.map(|note| note.message.as_str()).chain(foreign)
    }

    /// The module after the passes, with any caveats in comments above it.
    pub fn output(&self) -> String {
        self.caveat_comments() + &self.report.output
    }

    /// A command for a POSIX shell that runs LLVM's `opt`, with the input in a here-document.
    pub fn shell_command(&self) -> String {
        // Not in the shell's comments, which zsh does not know at its prompt.
        let document = self.comments_on_command() + self.ir;
        let end = absent_from(&document, "EOF", '_');
        format!("{} <<'{end}'\n{document}\n{end}\n", self.command())
    }

    fn command(&self) -> String {
        format!("opt {}", shell_line(&self.args))
    }

    /// Then the input has been printed anew, without its processors and features.
    fn is_retargeted(&self) -> bool {
        self.settings.departures.iter().any(|switch| switch.starts_with(RETARGET))
            && self.report.input_target.is_some()
    }

    fn caveat_comments(&self) -> String {
        self.caveats().map(|caveat| format!("; NOTE: {caveat}.\n")).collect()
    }

    fn comments_on_command(&self) -> String {
        let comment =
            |switch| format!("; NOTE: the command leaves out {switch}, which LLVM lacks.\n");
        let mut comments = self.caveat_comments();
        comments.extend(own_switches(self.settings).into_iter().map(comment));
        if self.is_retargeted() {
            comments += &format!("; NOTE: this is the input as {RETARGET} leaves it.\n");
        }
        comments
    }
}

fn is_caveat(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.topic, Topic::Subset | Topic::Partial | Topic::Departure)
}

/// `stem`, with as many of `filler` after it as make it a string that `text` does not hold.
fn absent_from(text: &str, stem: &str, filler: char) -> String {
    let (mut rest, mut needed) = (text, 0);
    while let Some((_, after)) = rest.split_once(stem) {
        rest = after.trim_start_matches(filler);
        needed = needed.max(after.len() - rest.len() + 1);
    }
    stem.to_owned() + &filler.to_string().repeat(needed)
}
