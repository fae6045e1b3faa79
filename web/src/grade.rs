//! How the page rates a RUN line or a check.

use wavepass_api::{Check, RunLine, Status};

/// Each outranks those before it, where several RUN lines try one check.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Skipped,
    Passed,
    /// It failed here, although it may not under LLVM.
    InDoubt,
    Failed,
}

impl Grade {
    pub fn of_run(run: &RunLine) -> Self {
        if run.is_in_doubt { Self::InDoubt } else { Self::of(run.status) }
    }

    pub fn of_check(check: &Check, run: &RunLine) -> Self {
        match Self::of(check.status) {
            Self::Failed if run.is_in_doubt => Self::InDoubt,
            grade => grade,
        }
    }

    fn of(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Failed => Self::Failed,
            _ => Self::Skipped,
        }
    }

    /// These are also its classes.
    pub fn words(self) -> &'static str {
        ["skipped", "passed", "in doubt", "failed"][self as usize]
    }

    pub fn sign(self) -> &'static str {
        ["–", "✓", "?", "✗"][self as usize]
    }
}
