//! `default<On>`: LLVM's pipeline for the target, less what wavepass lacks.
//!
//! Whatever [`Pipeline`] accepts is kept, so a new pass joins as soon as it is in the registry.

use wavepass_ir::Triple;

use super::syntax::{self, Element, parameters_of};
use super::{Pipeline, PipelineError};
use crate::PASSES;

/// A line for each target and level.
const TABLE: &str = include_str!("default-pipelines.txt");

/// LLVM's pipeline, if `text` names one in the table.
pub(super) fn look_up(text: &str, triple: &Triple) -> Option<&'static str> {
    let target = match triple {
        _ if triple.is_amdgcn() => "amdgcn",
        _ if triple.is_nvptx() => "nvptx",
        _ => "other",
    };
    let key = format!("{target} {} ", parameters_of(text, "default")?);
    TABLE.lines().find_map(|line| line.strip_prefix(&key))
}

/// The part of a module pipeline that can run. The rest is added to `left_out`, each name once.
pub(super) fn prune(pipeline: &str, left_out: &mut Vec<String>) -> Result<String, PipelineError> {
    Ok(Pruner { left_out }.list(&syntax::parse(pipeline)?, "module"))
}

struct Pruner<'a> {
    left_out: &'a mut Vec<String>,
}

impl Pruner<'_> {
    /// `adaptor` is the word that opens a list of these passes.
    fn list(&mut self, elements: &[Element], adaptor: &str) -> String {
        let kept = elements.iter().filter_map(|element| self.element(element, adaptor));
        kept.collect::<Vec<_>>().join(",")
    }

    fn element(&mut self, element: &Element, adaptor: &str) -> Option<String> {
        let (name, parameters) = element.text.split_once('<').unwrap_or((element.text, ""));
        let nested = match name {
            // These only fill or empty the cache, for passes that may well be left out.
            "require" | "invalidate" => return None,
            _ if element.inner.is_empty() => {
                return self.pass(name, parameters.trim_end_matches('>'), adaptor);
            }
            "function" if parameters.contains("eager-inv") => "function<eager-inv>",
            "function" | "cgscc" | "loop" | "loop-mssa" => name,
            // It repeats its passes when they make a call direct; here they run once.
            "devirt" => {
                self.leave_out(element.text);
                adaptor
            }
            _ => {
                self.leave_out(name);
                return None;
            }
        };
        let inner = self.list(&element.inner, nested);
        (!inner.is_empty()).then(|| format!("{nested}({inner})"))
    }

    fn pass(&mut self, name: &str, parameters: &str, adaptor: &str) -> Option<String> {
        let spell = |words: &str| match words {
            "" => name.to_owned(),
            _ => format!("{name}<{words}>"),
        };
        let runs = |words: &str| {
            PASSES.iter().any(|entry| entry.name == name)
                && Pipeline::parse(&format!("{adaptor}({})", spell(words))).is_ok()
        };
        if runs(parameters) {
            return Some(spell(parameters));
        }
        if !runs("") {
            self.leave_out(name);
            return None;
        }
        let (kept, lacking): (Vec<&str>, Vec<&str>) =
            parameters.split_terminator(';').partition(|word| runs(word));
        for word in lacking {
            self.leave_out(&spell(word));
        }
        Some(spell(&kept.join(";")))
    }

    fn leave_out(&mut self, name: &str) {
        if !self.left_out.iter().any(|known| known == name) {
            self.left_out.push(name.to_owned());
        }
    }
}
