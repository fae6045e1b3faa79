//! What the user has picked. Every view follows it, and a link carries it.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// As the IR prints it, with its `@`.
    pub function: Option<String>,
    /// One pass on one function, counted from 0.
    pub step: Option<u32>,
    pub value: Option<Spot>,
    /// The options of `run` that the Lanes view has set, as one line.
    pub launch: String,
}

impl Selection {
    /// A step and a value belong to their function, so they go with it.
    pub fn set_function(&mut self, name: String) {
        if self.function.as_ref() != Some(&name) {
            (self.function, self.step, self.value) = (Some(name), None, None);
        }
    }

    /// Rows are counted at one step, but a line of the input holds for all.
    pub fn set_step(&mut self, step: Option<u32>) {
        self.step = step;
        self.value.take_if(|value| !matches!(value, Spot::Input(_)));
    }
}

/// Where a value was picked. Links hold the way it displays, such as `after:3`, for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// A line of the input, from 1. The line decides the function.
    Input(u32),
    /// A label or an instruction of the function before the step, from 0 at its first label.
    /// Its arguments count down from -1, the last.
    Before(i32),
    /// The same after the step or, with no step, after all the passes.
    After(i32),
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(line) => write!(f, "input:{line}"),
            Self::Before(row) => write!(f, "before:{row}"),
            Self::After(row) => write!(f, "after:{row}"),
        }
    }
}

impl std::str::FromStr for Spot {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text.split_once(':').ok_or(())? {
            ("input", line) => line.parse().map(Self::Input).map_err(drop),
            ("before", row) => row.parse().map(Self::Before).map_err(drop),
            ("after", row) => row.parse().map(Self::After).map_err(drop),
            _ => Err(()),
        }
    }
}
