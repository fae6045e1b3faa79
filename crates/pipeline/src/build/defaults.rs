//! `default<On>`: LLVM's pipeline for the target, in which what wavepass lacks is absent.
//!
//! A pass joins as soon as it is in the registry.

use wavepass_ir::Triple;

use super::Builder;
use super::registry::controlled_analysis;
use super::syntax::parameters_of;
use crate::tree::{Instance, Node};
use crate::{COPY_ARGUMENTS_EARLY, INTERNALIZE_SYMBOLS, Level, Options, PROCESSOR};

/// A line for each target and level.
const TABLE: &str = include_str!("default-pipelines.txt");

/// LLVM's pipeline, if `text` names one in the table.
pub(super) fn look_up(text: &str, triple: &Triple, options: &Options) -> Option<String> {
    match text {
        "inliner-wrapper" => return Some("cgscc(inline<only-mandatory>,inline)".into()),
        "inliner-wrapper-no-mandatory-first" => return Some("cgscc(inline)".into()),
        _ => {}
    }
    let target = match triple {
        _ if triple.is_amdgcn() => "amdgcn",
        _ if triple.is_nvptx() => "nvptx",
        _ => "other",
    };
    let key = format!("{target} {} ", parameters_of(text, "default")?);
    let line = TABLE.lines().find_map(|line| line.strip_prefix(&key))?;
    // Questions about the processor stay open until there is one.
    let knows_processor = options.text(&PROCESSOR).is_some_and(|it| !it.is_empty());
    let additions = [
        (knows_processor, "function(nvvm-intr-range", "nvvm-reflect,function(nvvm-intr-range"),
        (
            options.flag(&COPY_ARGUMENTS_EARLY),
            "nvvm-intr-range",
            "nvvm-intr-range,nvptx-copy-byval-args",
        ),
        (
            options.flag(&INTERNALIZE_SYMBOLS),
            "runtime-binding,ipsccp",
            "runtime-binding,internalize,globaldce,ipsccp",
        ),
    ];
    let wanted = additions.into_iter().filter(|&(is_wanted, ..)| is_wanted);
    Some(wanted.fold(line.to_owned(), |line, (_, plain, longer)| line.replacen(plain, longer, 1)))
}

/// The parameters that `pipeline` gives a pass, though LLVM's text does not show them.
fn unprinted_words(pipeline: &str, pass: &str) -> Option<&'static str> {
    let level =
        ["O0", "O1", "O2", "O3", "Os", "Oz"].into_iter().find(|it| pipeline.contains(it))?;
    match (pass, level) {
        ("inline", _) => Some(level),
        ("extra-simple-loop-unswitch-passes", "O3") => Some("nontrivial"),
        ("extra-simple-loop-unswitch-passes", _) => Some("trivial"),
        ("nvvm-reflect", _) => Some("for-processor"),
        ("internalize", _) => Some("for-amdgpu"),
        ("always-inline", "O0") => Some("no-lifetimes"),
        ("ipsccp", _) if matches!(level, "Os" | "Oz") || pipeline.contains("pre-link") => {
            Some("no-func-spec")
        }
        _ => None,
    }
}

impl Builder<'_> {
    /// The pass with those of its parameters that wavepass has.
    pub(super) fn default_pass(&mut self, text: &str, level: Level) -> Node {
        let (name, words) = text.split_once('<').unwrap_or((text, ""));
        let spell = |words: &str| match words {
            "" => name.to_owned(),
            _ => format!("{name}<{words}>"),
        };
        let registry = self.registry;
        let with = |words: &str| registry.instance(&spell(words), level).ok();
        // LLVM prints its two runs of `vector-combine` alike, though the first does less.
        self.has_vectorized =
            name == "loop-vectorize" || (self.has_vectorized && name != "forceattrs");
        let is_early = name == "vector-combine" && !self.has_vectorized;
        let words = if is_early { "early" } else { words.trim_end_matches('>') };
        let words = unprinted_words(&self.default_name, text).unwrap_or(words);
        let instance = with(words).or_else(|| {
            with("")?;
            let (kept, lacking): (Vec<&str>, Vec<&str>) =
                words.split_terminator(';').partition(|word| with(word).is_some());
            lacking.into_iter().for_each(|word| self.leave_out(&spell(word)));
            with(&kept.join(";"))
        });
        match instance {
            Some(instance) => Node::Pass(Instance { in_full: text.to_owned(), ..instance }),
            None => {
                // These only fill or empty the cache, for passes that are absent too.
                if controlled_analysis(text).is_none() {
                    self.leave_out(name);
                }
                Node::Absent(text.to_owned())
            }
        }
    }

    pub(super) fn leave_out(&mut self, name: &str) {
        if !self.left_out.iter().any(|known| known == name) {
            self.left_out.push(name.to_owned());
        }
    }
}
