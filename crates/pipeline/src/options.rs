//! Command-line options, such as `-amdgpu-prelink`: how one is declared, and the values given.

use wavepass_ir::parse_double;

/// An option. A pass declares its own as constants and lists them in its registry entry.
#[derive(Debug)]
pub struct Switch {
    /// The name, without the dash.
    pub name: &'static str,
    pub description: &'static str,
    pub kind: SwitchKind,
    /// A word for the value in `--help`; empty for a flag.
    pub placeholder: &'static str,
    /// Whether `opt` would refuse it, so that a command for LLVM leaves it out.
    pub llvm_lacks: bool,
    /// Whether it makes the result depart from LLVM's.
    pub changes_result: bool,
}

/// The values that a [`Switch`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    /// `-name`, `-name=true` or `-name=false`.
    Flag,
    /// A whole number that fits in 32 bits.
    Count,
    /// A decimal number.
    Real,
    /// One of the words of the placeholder, which has `|` between them.
    Choice,
    /// Any text.
    Text,
    /// Text that may be left out, with its `=`; it is then empty.
    OptionalText,
}

impl Switch {
    pub const fn flag(name: &'static str, description: &'static str) -> Self {
        Self { kind: SwitchKind::Flag, ..Self::text(name, "", description) }
    }

    pub const fn count(name: &'static str, description: &'static str) -> Self {
        Self { kind: SwitchKind::Count, ..Self::text(name, "N", description) }
    }

    pub const fn real(name: &'static str, description: &'static str) -> Self {
        Self { kind: SwitchKind::Real, ..Self::text(name, "number", description) }
    }

    pub const fn choice(
        name: &'static str,
        words: &'static str,
        description: &'static str,
    ) -> Self {
        Self { kind: SwitchKind::Choice, ..Self::text(name, words, description) }
    }

    pub const fn text(
        name: &'static str,
        placeholder: &'static str,
        description: &'static str,
    ) -> Self {
        Self {
            name,
            description,
            kind: SwitchKind::Text,
            placeholder,
            llvm_lacks: false,
            changes_result: false,
        }
    }

    /// Lets the value be left out, as in `-amdgpu-use-native`.
    pub const fn value_optional(self) -> Self {
        Self { kind: SwitchKind::OptionalText, ..self }
    }

    /// Marks an option that LLVM lacks, but that leaves the result LLVM's.
    pub const fn own(self) -> Self {
        Self { llvm_lacks: true, ..self }
    }

    /// Marks a flag that LLVM lacks, and that makes the result depart from LLVM's.
    pub const fn departing(self) -> Self {
        Self { changes_result: true, ..self.own() }
    }
}

/// The options of one run, in the order given. Where one is repeated the last value wins, except
/// in [`list`](Self::list).
#[derive(Clone, Debug, Default)]
pub struct Options {
    given: Vec<(&'static Switch, Option<String>)>,
}

impl Options {
    /// Records an option, or says what its value should have been.
    pub fn add(&mut self, switch: &'static Switch, value: Option<&str>) -> Result<(), String> {
        let text = value.unwrap_or_default();
        let expected = match switch.kind {
            SwitchKind::Flag if parse_flag(text).is_none() => "'true' or 'false'",
            SwitchKind::Count if text.parse::<u32>().is_err() => "a whole number",
            SwitchKind::Real if parse_double(text).is_none() => "a number",
            SwitchKind::Choice if switch.placeholder.split('|').all(|word| word != text) => {
                switch.placeholder
            }
            _ => {
                self.given.push((switch, value.map(str::to_owned)));
                return Ok(());
            }
        };
        Err(format!("-{} takes {expected}, not '{text}'", switch.name))
    }

    /// Every option with its value, if it was written with one.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Switch, Option<&str>)> {
        self.given.iter().map(|(switch, value)| (*switch, value.as_deref()))
    }

    /// Whether a flag is on.
    pub fn flag(&self, switch: &Switch) -> bool {
        self.flag_or(switch, false)
    }

    /// Whether a flag is on, for one whose default may be true.
    pub fn flag_or(&self, switch: &Switch, default: bool) -> bool {
        self.given_flag(switch.name).unwrap_or(default)
    }

    pub(crate) fn given_flag(&self, name: &str) -> Option<bool> {
        parse_flag(self.iter().filter(|(switch, _)| switch.name == name).last()?.1.unwrap_or(""))
    }

    pub fn count(&self, switch: &Switch) -> Option<u32> {
        self.text(switch)?.parse().ok()
    }

    pub fn real(&self, switch: &Switch) -> Option<f64> {
        parse_double(self.text(switch)?)
    }

    /// The value, or `None` if the option was not given.
    pub fn text(&self, switch: &Switch) -> Option<&str> {
        self.values(switch.name).last()
    }

    /// The value of every occurrence.
    pub fn every(&self, switch: &Switch) -> impl Iterator<Item = &str> + use<'_> {
        self.values(switch.name)
    }

    /// The comma-separated items of every occurrence. An empty value is one empty item.
    pub fn list(&self, switch: &Switch) -> impl Iterator<Item = &str> + use<'_> {
        self.values(switch.name).flat_map(|value| value.split(','))
    }

    fn values(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let matching = self.iter().filter(move |(switch, _)| switch.name == name);
        matching.map(|(_, value)| value.unwrap_or_default())
    }
}

fn parse_flag(text: &str) -> Option<bool> {
    match text {
        "" | "1" | "true" | "True" | "TRUE" => Some(true),
        "0" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}
