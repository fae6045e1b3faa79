//! Names the absent passes that could have applied, and turns them off in the command for LLVM.

use wavepass_api::{Diagnostic, Report, Topic};
use wavepass_passes::{ABSENT, Options};

/// Flags that keep a vectoriser from acting, while it keeps its place and still shapes loops.
const IDLING_FLAGS: [(&str, &str); 2] =
    [("loop-vectorize", "-vectorize-loops=false"), ("slp-vectorizer", "-vectorize-slp=false")];

pub(super) fn note(missed: &[&str], options: &Options, report: &mut Report) {
    if missed.is_empty() {
        return;
    }
    let message = format!(
        "the result may be partial: wavepass lacks {}, which could have applied here",
        missed.join(", ")
    );
    let (flags, is_complete) = flags_against(missed, options);
    let mut warning = Diagnostic::warning(Topic::Partial, message);
    warning.hint = is_complete.then(|| format!("LLVM leaves out the same with{flags}"));
    report.diagnostics.push(warning);
    report.left_out = missed.iter().map(|&name| name.to_owned()).collect();
    if let Some(settings) = &mut report.settings {
        settings.command = settings.command.replacen(' ', &format!("{flags} "), 1);
    }
}

/// The flags, each after a space, and whether they turn off all of the passes.
fn flags_against(missed: &[&str], options: &Options) -> (String, bool) {
    // `-opt-disable` would end the bisection.
    let is_bisecting =
        options.iter().any(|(it, _)| matches!(it.name, "opt-bisect" | "opt-bisect-limit"));
    // With both of these disabled, no pass would put the loops into shape.
    let must_idle =
        |name| is_bisecting || name == "loop-vectorize" && missed.contains(&"loop-load-elim");
    let (mut flags, mut disabled, mut is_complete) = (String::new(), Vec::new(), true);
    for &name in missed {
        match IDLING_FLAGS.into_iter().find(|&(pass, _)| pass == name && must_idle(name)) {
            Some((_, flag)) => flags.extend([" ", flag]),
            None if is_bisecting || ABSENT.iter().any(|it| it.name == name && it.required) => {
                is_complete = false;
            }
            None => disabled.push(name),
        }
    }
    if !disabled.is_empty() {
        flags.extend([" -opt-disable=", &disabled.join(",")]);
    }
    (flags, is_complete)
}
