//! What the user has set in the views. A link, a session file and a draft carry it.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// How long a setting lasts.
#[derive(PartialEq)]
enum Scope {
    /// It is about one input, and goes when another takes its place.
    Input,
    Work,
}

macro_rules! knobs {
    ($($(#[$doc:meta])* $knob:ident $name:literal $scope:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Knob { $($(#[$doc])* $knob),* }

        /// Links hold these names for ever.
        const KNOBS: &[(&str, Scope)] = &[$(($name, Scope::$scope)),*];
    };
}

knobs! {
    /// The passes that are switched off, each with its place among the others.
    PassesOff "off" Work,
    /// The input's share of the width, in per cent.
    InputWidth "input-width" Work,
    /// `input` or `results`.
    Maximised "maximised" Work,
    ExplainClosed "no-explain" Work,
    SideBySide "side-by-side" Work,
    /// The kinds of text that the filters hide.
    Hidden "hide" Work,
    OnlyFunction "only" Input,
    StepsWidth "steps-width" Work,
    UnchangedSteps "unchanged" Work,
    StepSearch "steps" Input,
    LineSearch "line" Input,
    /// The groups whose unchanged steps show.
    OpenGroups "groups" Input,
    /// `before` or `after`. Until it is set, the selection decides.
    CfgSide "cfg" Work,
    LanesBefore "lanes-before" Input,
    LanesCursor "lanes" Input,
    KernelOrder "order" Work,
    KernelFigure "figure" Input,
    OpenPart "part" Input,
    /// The two lines of Compare, once one has been edited.
    Compared "compare" Work,
    CompareAtEnd "at-end" Work,
    CompareModules "modules" Input,
    RunLine "run" Input,
    Check "check" Input,
    ReduceOpen "reduce" Input,
    ReduceCondition "condition" Input,
    ReduceField "pattern" Input,
}

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'&');

/// An empty value is one that is not set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Knobs([String; KNOBS.len()]);

impl Knobs {
    /// A name that this release does not know is ignored.
    pub fn read(text: &str) -> Self {
        let mut knobs = Self::default();
        for (name, value) in text.split('&').filter_map(|field| field.split_once('=')) {
            if let Some(index) = KNOBS.iter().position(|(known, _)| *known == name) {
                knobs.0[index] = percent_decode_str(value).decode_utf8_lossy().into();
            }
        }
        knobs
    }

    pub fn text(&self, knob: Knob) -> &str {
        &self.0[knob as usize]
    }

    pub fn is_on(&self, knob: Knob) -> bool {
        !self.text(knob).is_empty()
    }

    pub fn parsed<T: FromStr>(&self, knob: Knob) -> Option<T> {
        self.text(knob).parse().ok()
    }

    pub fn set(&mut self, knob: Knob, value: String) {
        self.0[knob as usize] = value;
    }

    pub fn forget_input(&mut self) {
        let of_input =
            self.0.iter_mut().zip(KNOBS).filter(|(_, (_, scope))| *scope == Scope::Input);
        of_input.for_each(|(value, _)| value.clear());
    }
}

impl fmt::Display for Knobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for (value, (name, _)) in self.0.iter().zip(KNOBS).filter(|(value, _)| !value.is_empty()) {
            write!(f, "{separator}{name}={}", utf8_percent_encode(value, ESCAPED))?;
            separator = "&";
        }
        Ok(())
    }
}

/// The value of a knob that is on or off.
pub fn switched(is_on: bool) -> String {
    if is_on { "1" } else { "" }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes_and_forgets_what_is_of_one_input() {
        let mut knobs = Knobs::read("later=1&side-by-side=1");
        knobs.set(Knob::OnlyFunction, "a&b=%\né".into());
        assert_eq!(knobs.to_string(), "side-by-side=1&only=a%26b=%25%0A%C3%A9");
        assert_eq!(Knobs::read(&knobs.to_string()), knobs);
        knobs.forget_input();
        assert_eq!(knobs.to_string(), "side-by-side=1");
    }
}
