//! The options of `opt` itself. Those that belong to a pass are declared beside the pass.

use rustc_hash::FxHashSet;
use wavepass_passes::{ABSENT, PASSES, SWITCHES, Switch};

/// Declares each option as a constant, and lists them all in the order of `--help`.
macro_rules! switches {
    ($($constant:ident = $switch:expr;)*) => {
        $(pub(crate) const $constant: Switch = $switch;)*
        const OWN: &[&Switch] = &[$(&$constant,)*];
    };
}

const DENORMAL_MODES: &str = "ieee|preserve-sign|positive-zero|dynamic";

switches! {
    PIPELINE = Switch::text("passes", "pipeline", "The passes to run; -p is short for it");
    TRIPLE = Switch::text("mtriple", "triple", "Replace the module's target triple");
    PROCESSOR = wavepass_passes::PROCESSOR;
    ARCHITECTURE = Switch::text("march", "name", "The architecture, which must be that of the triple");
    FEATURES = wavepass_passes::FEATURES;
    DATA_LAYOUT = Switch::text("data-layout", "layout", "Replace the module's data layout");
    DENORMALS = Switch::choice("denormal-fp-math", DENORMAL_MODES, "The denormal mode of functions that name none");
    FLOAT_DENORMALS = Switch::choice("denormal-fp-math-f32", DENORMAL_MODES, "The same, for float alone");
    OUTPUT = Switch::text("o", "file", "Write the output to this file");
    TEXT = Switch::flag("S", "Write text, where the command line would write bitcode");
    FORCE = Switch::flag("f", "Write bitcode even to a terminal");
    DISABLE_OUTPUT = Switch::flag("disable-output", "Do not print the module");
    USE_ORDER = Switch::flag("preserve-ll-uselistorder", "Print the order of every use list");
    ALLOW_INCOMPLETE =
        Switch::flag("allow-incomplete-ir", "Accept a function that was cut out of its module");
    STRIP_DEBUG = Switch::flag("strip-debug", "Drop all debug info before the passes");
    DISABLE_VERIFY = Switch::flag("disable-verify", "Do not verify the module");
    VERIFY_EACH = Switch::flag("verify-each", "Verify the module after every pass");
    PRINT_BEFORE_ALL = Switch::flag("print-before-all", "Print the IR before every pass");
    PRINT_AFTER_ALL = Switch::flag("print-after-all", "Print the IR after every pass");
    PRINT_BEFORE = Switch::text("print-before", "passes", "Print the IR before these passes");
    PRINT_AFTER = Switch::text("print-after", "passes", "Print the IR after these passes");
    PRINT_CHANGED =
        Switch::text("print-changed", "quiet|diff|diff-quiet", "Print the IR after every pass that changes it")
            .value_optional();
    PRINT_MODULE_SCOPE = Switch::flag("print-module-scope", "Print the whole module in every dump");
    FILTER_FUNCTIONS = Switch::text("filter-print-funcs", "functions", "Dump only these functions");
    FILTER_PASSES = Switch::text("filter-passes", "passes", "Limit -print-changed to these passes");
    PRINT_PIPELINE = Switch::flag("print-pipeline-passes", "Print the pipeline in full, and run nothing");
    REMARKS = Switch::text("pass-remarks", "regex", "Report what the matching passes did");
    REMARKS_MISSED =
        Switch::text("pass-remarks-missed", "regex", "Report what the matching passes left undone");
    REMARKS_ANALYSIS =
        Switch::text("pass-remarks-analysis", "regex", "Report what the matching passes found");
    REMARKS_OUTPUT = Switch::text("pass-remarks-output", "file", "Write remarks to a YAML file");
    RETARGET = Switch::flag(
        "wavepass-retarget",
        "Drop \"target-cpu\" and \"target-features\" before -mcpu and -mattr apply",
    ).departing();
    DUMP = Switch::count("wavepass-dump", "Read this dump of a log that holds several, from 1").own();
    DUMP_PATTERN = Switch::text("wavepass-dump-where", "regex", "Read the first dump at which this appears or goes").own();
    EXPLAIN = Switch::flag("wavepass-explain", "Say why the passes kept, moved or inlined things").own();
    PRINT_PASSES = Switch::flag("print-passes", "List the passes");
    HELP = Switch::flag("help", "List the options");
    VERSION = Switch::flag("version", "Print the version");
}

/// Every option, with those of the passes last, each once.
pub(crate) fn all() -> Vec<&'static Switch> {
    let of_passes = PASSES.iter().chain(ABSENT).map(|pass| pass.switches);
    let all = [OWN].into_iter().chain(SWITCHES).chain(of_passes).flatten().copied();
    let mut names = FxHashSet::default();
    all.filter(|switch| names.insert(switch.name)).collect()
}

/// The usual name of an option that has several.
pub(super) fn canonical(name: &str) -> &str {
    match name {
        "p" => PIPELINE.name,
        "h" | "help-hidden" | "help-list" => HELP.name,
        _ => name,
    }
}
