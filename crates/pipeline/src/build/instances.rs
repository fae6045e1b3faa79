//! Makes one pass of a pipeline ready to run.

use wavepass_analysis::Preserved;
use wavepass_ir::Function;

use super::registry::{INVALIDATE_ALL, controlled_analysis};
use super::{Built, PipelineError, Registry};
use crate::entry::Run;
use crate::tree::Instance;
use crate::{Context, Level, Parameters, PassEntry};

impl Registry {
    pub(super) fn instance(&self, text: &str, level: Level) -> Built<Instance> {
        if text == INVALIDATE_ALL {
            return Ok(invalidate_all(level));
        } else if let Some(name) = controlled_analysis(text) {
            return self.control(text, name, level).ok_or_else(|| PipelineError::missing(text));
        }
        let (entry, words) = self.find(text, level).ok_or_else(|| PipelineError::missing(text))?;
        Ok(Instance { text: text.to_owned(), ..instantiate(entry, words, "")? })
    }

    /// A pass of a default pipeline, which is written `name;printed;words+unprinted+words`.
    pub(super) fn default_instance(&self, text: &str, level: Level) -> Built<Instance> {
        let (shown, unprinted) = text.split_once('+').unwrap_or((text, ""));
        let (name, printed) = shown.split_once(';').unwrap_or((shown, ""));
        let mut entries = self.passes.iter().chain(self.absent);
        match entries.find(|it| it.name == name && it.level() == level) {
            Some(entry) => instantiate(entry, printed, &unprinted.replace('+', ";")),
            None => self.instance(text, level),
        }
    }

    /// `require<name>` or `invalidate<name>`.
    fn control(&self, text: &str, name: &str, level: Level) -> Option<Instance> {
        let analysis = self.analyses.iter().find(|it| it.name == name && it.level == level)?;
        let is_required = text.starts_with("require");
        let act = move |cx: &mut Context, function: Option<Function>| {
            match is_required {
                true => (analysis.require)(&mut cx.analyses, cx.module, function),
                false => (analysis.invalidate)(&mut cx.analyses, function),
            }
            Ok(Preserved::all())
        };
        let (unit, run) = match level {
            Level::Module => ("Module", Run::Module(Box::new(move |cx| act(cx, None)))),
            _ => ("Function", Run::Function(Box::new(move |cx, function| act(cx, Some(function))))),
        };
        let class = match is_required {
            true => format!(
                "RequireAnalysisPass<llvm::{}, llvm::{unit}, llvm::AnalysisManager<{unit}>>",
                analysis.class
            ),
            false => format!("InvalidateAnalysisPass<llvm::{}>", analysis.class),
        };
        let (text, in_full) = (text.to_owned(), text.to_owned());
        Some(Instance {
            entry: None,
            text,
            in_full,
            name: class.clone().into(),
            class: class.into(),
            is_required,
            run,
        })
    }
}

fn instantiate(entry: &'static PassEntry, printed: &str, unprinted: &str) -> Built<Instance> {
    let check = |words| {
        Parameters::check(words, entry.parameters).map_err(|word| no_parameter(entry, word))
    };
    let separator = if printed.is_empty() || unprinted.is_empty() { "" } else { ";" };
    let all = [printed, separator, unprinted].concat();
    let run = entry.instantiate(&check(&all)?).map_err(|problem| {
        PipelineError::new(format!("in the parameters of '{}': {problem}", entry.name))
    })?;
    let name = if entry.goes_by_class { entry.class } else { entry.name };
    Ok(Instance {
        entry: Some(entry),
        text: match printed {
            "" => entry.name.to_owned(),
            _ => format!("{}<{printed}>", entry.name),
        },
        in_full: name.to_owned() + &check(printed)?.in_full(entry.defaults),
        name: name.into(),
        class: entry.class.into(),
        is_required: entry.required,
        run,
    })
}

fn invalidate_all(level: Level) -> Instance {
    let run = match level {
        Level::Module => Run::Module(Box::new(|_| Ok(Preserved::none()))),
        Level::Cgscc => Run::Component(Box::new(|_, _| Ok(Preserved::none()))),
        Level::Function => Run::Function(Box::new(|_, _| Ok(Preserved::none()))),
        Level::Loop => Run::Loop(Box::new(|_, _| Ok(Preserved::none()))),
    };
    Instance {
        entry: None,
        text: INVALIDATE_ALL.to_owned(),
        in_full: INVALIDATE_ALL.to_owned(),
        name: INVALIDATE_ALL.into(),
        class: "InvalidateAllAnalysesPass".into(),
        is_required: false,
        run,
    }
}

fn no_parameter(entry: &PassEntry, word: &str) -> PipelineError {
    let hint = match entry.parameters {
        [] => "it takes no parameters".to_owned(),
        declared => format!("it takes {}", declared.join("; ")),
    };
    let message = format!("wavepass's '{}' has no parameter '{word}'", entry.name);
    PipelineError { beyond_us: true, ..PipelineError::new(message).with_hint(hint) }
}
