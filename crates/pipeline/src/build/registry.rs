//! Looks up a name among wavepass's passes and LLVM's.

use super::syntax::parameters_of;
use super::{PipelineError, llvm_names};
use crate::{AnalysisEntry, Level, PassEntry, closest};

/// All that a pipeline can name.
pub struct Registry {
    pub passes: &'static [&'static PassEntry],
    /// What only a default pipeline can name.
    pub absent: &'static [&'static PassEntry],
    pub analyses: &'static [AnalysisEntry],
    /// The function passes that give loops the form which loop passes rely on.
    pub loop_form: &'static [&'static str],
}

pub(super) const INVALIDATE_ALL: &str = "invalidate<all>";

/// The analysis in `require<analysis>` or `invalidate<analysis>`.
pub(super) fn controlled_analysis(text: &str) -> Option<&str> {
    parameters_of(text, "require").or_else(|| parameters_of(text, "invalidate"))
}

impl Registry {
    /// Our pass of this level that `text` names, and the text of its parameters.
    pub(super) fn find<'t>(
        &self,
        text: &'t str,
        level: Level,
    ) -> Option<(&'static PassEntry, &'t str)> {
        let at_level = || self.passes.iter().copied().filter(|entry| entry.level() == level);
        if let Some(entry) = at_level().find(|entry| entry.name == text) {
            return Some((entry, ""));
        }
        // `verify<loops>` is a pass of its own, and not `verify` with a parameter.
        if llvm_has_exactly(text) {
            return None;
        }
        at_level().find_map(|entry| Some((entry, parameters_of(text, entry.name)?)))
    }

    /// The largest level, no larger than `from`, at which wavepass or LLVM has this pass.
    pub(super) fn home_of(&self, text: &str, from: Level) -> Option<Level> {
        Level::ALL.into_iter().find(|&level| level >= from && self.is_known_at(text, level))
    }

    fn is_known_at(&self, text: &str, level: Level) -> bool {
        if let Some(analysis) = controlled_analysis(text) {
            return text == INVALIDATE_ALL
                || llvm_names::analyses(level).any(|name| name == analysis);
        }
        let exact = llvm_has_exactly(text);
        // What follows `print` or `verify` in angle brackets is part of the name.
        let fits = |name| {
            text == name
                || !exact
                    && !matches!(name, "print" | "verify")
                    && parameters_of(text, name).is_some()
        };
        self.find(text, level).is_some() || llvm_names::passes(level).any(fits)
    }

    /// Explains why `text` has no home in a list.
    pub(super) fn refuse(&self, text: &str) -> PipelineError {
        match self.home_of(text, Level::Module) {
            Some(home) if self.find(text, home).is_some() => PipelineError::misplaced(text, home),
            Some(_) => PipelineError::missing(text),
            None => self.unknown(text),
        }
    }

    fn unknown(&self, text: &str) -> PipelineError {
        let names = || {
            let theirs = Level::ALL.into_iter().flat_map(llvm_names::passes);
            self.passes.iter().map(|entry| entry.name).chain(theirs)
        };
        let stem = text.split('<').next().filter(|stem| !matches!(*stem, "print" | "verify"));
        let hint = match closest(text, names()).or_else(|| closest(stem?, names())) {
            Some(name) if name == text.trim() => "a pipeline has no spaces in it".to_owned(),
            Some(name) => format!("did you mean '{name}'?"),
            None => "--print-passes lists the passes".to_owned(),
        };
        PipelineError::new(format!("unknown pass '{text}'")).with_hint(hint)
    }
}

fn llvm_has_exactly(text: &str) -> bool {
    Level::ALL.into_iter().flat_map(llvm_names::passes).any(|name| name == text)
}
