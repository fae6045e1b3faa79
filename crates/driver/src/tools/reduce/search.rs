//! Delta debugging: each stage tries all its edits at once, then halves, down to single ones.
//! The stages repeat until a whole round gains nothing.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_api::{Diagnostic, Reduction};
use wavepass_ir::Module;
use wavepass_passes::Options;
use wavepass_text::{ParseOptions, parse};
use wavepass_verify::verify_module;

use super::edits::{self, Edit};
use super::error;
use super::stages::STAGES;
use crate::passes::printing::Printing;

pub(super) struct Search {
    module: Module,
    best: String,
    /// The present stage's edits to `module`.
    edits: Vec<Edit>,
    cursor: Cursor,
    candidates: u32,
    /// The hashes of the texts that were tested.
    tried: FxHashSet<u64>,
}

/// With the best module, this is all that a later run needs to carry on.
#[derive(Clone, Copy, Default)]
struct Cursor {
    stage: usize,
    /// How many edits go into one candidate; 0 at the start of a stage.
    width: usize,
    offset: usize,
    /// How many candidates this round has kept.
    gains: usize,
}

impl Cursor {
    fn parse(text: &str) -> Option<Self> {
        let number = |part: &str| part.parse().ok();
        let numbers: Vec<usize> = text.split('.').map(number).collect::<Option<_>>()?;
        let [stage, width, offset, gains] = numbers[..] else { return None };
        (stage < STAGES.len()).then_some(Self { stage, width, offset, gains: gains.min(1) })
    }
}

impl Search {
    pub fn new(module: Module, resume: Option<&str>) -> Result<Self, Diagnostic> {
        let cursor = resume.map_or(Some(Cursor::default()), Cursor::parse);
        let cursor = cursor.ok_or_else(|| error("--resume takes what an earlier run gave"))?;
        let (module, best) = reread(&module)
            .ok_or_else(|| error("the module cannot be read back once it is printed"))?;
        let edits = STAGES[cursor.stage].edits(&module);
        let tried = FxHashSet::default();
        let mut search = Self { module, best, edits, cursor, candidates: 0, tried };
        search.settle();
        Ok(search)
    }

    pub fn best(&self) -> &str {
        &self.best
    }

    pub fn candidates(&self) -> u32 {
        self.candidates
    }

    pub fn is_finished(&self) -> bool {
        self.cursor.stage == STAGES.len()
    }

    pub fn progress(&self) -> Reduction {
        let Cursor { stage, width, offset, gains } = self.cursor;
        let mut progress = Reduction::default();
        progress.candidates = self.candidates;
        if let Some(current) = STAGES.get(stage) {
            current.name.clone_into(&mut progress.stage);
            progress.resume = Some(format!("--resume={stage}.{width}.{offset}.{gains}"));
        }
        progress
    }

    /// Tries one candidate, and returns whether it is the new best.
    pub fn step(
        &mut self,
        is_interesting: &mut dyn FnMut(&str) -> Result<bool, Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        self.candidates += 1;
        let mut candidate = self.module.clone();
        let rest = &self.edits[self.cursor.offset..];
        let chosen = &rest[..self.cursor.width.min(rest.len())];
        edits::apply(&mut candidate, chosen);
        let mut is_better = false;
        if let Some((module, text)) = reread(&candidate)
            && text != self.best
            && self.tried.insert(FxBuildHasher.hash_one(&text))
            && is_interesting(&text)?
        {
            // The edits that were made drop out of the list, so the offset stays.
            self.edits = STAGES[self.cursor.stage].edits(&module);
            (self.module, self.best, is_better) = (module, text, true);
            self.cursor.gains += 1;
        } else {
            self.cursor.offset += chosen.len();
        }
        self.settle();
        Ok(is_better)
    }

    /// Moves the cursor on until it points at an edit, or past the last stage.
    fn settle(&mut self) {
        let cursor = &mut self.cursor;
        loop {
            if cursor.width == 0 {
                cursor.width = self.edits.len();
            }
            if cursor.offset < self.edits.len() {
                return;
            }
            cursor.offset = 0;
            cursor.width = cursor.width.min(self.edits.len() * 2);
            if cursor.width > 1 {
                cursor.width = cursor.width.div_ceil(2);
                continue;
            }
            (cursor.stage, cursor.width) = (cursor.stage + 1, 0);
            if cursor.stage == STAGES.len() && cursor.gains > 0 {
                *cursor = Cursor::default();
            }
            let Some(stage) = STAGES.get(cursor.stage) else { return };
            self.edits = stage.edits(&self.module);
        }
    }
}

/// The module as a reader of its text gets it, and that text; `None` unless it is valid.
fn reread(module: &Module) -> Option<(Module, String)> {
    verify_module(module).into_first().is_none().then_some(())?;
    let printing = Printing::new(&Options::default());
    let options = ParseOptions { keep_missing_layout: true, ..ParseOptions::default() };
    let module = parse(printing.unit(module, None).as_bytes(), &options).ok()?;
    verify_module(&module).into_first().is_none().then_some(())?;
    let text = printing.unit(&module, None).trim_start().to_owned();
    Some((module, text))
}
