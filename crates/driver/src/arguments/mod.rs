//! Reads a tool's arguments, in every spelling that LLVM takes.

mod legacy;
pub(crate) mod switches;
#[cfg(test)]
mod tests;

use wavepass_api::{Diagnostic, Settings, Tool, Topic, shell_line};
use wavepass_ir::Arrange;
use wavepass_passes::{ALIASES, Options, Switch, SwitchKind, closest};

use self::legacy::PassFlag;
use self::switches::{FEATURES, HELP, OUTPUT, PIPELINE, PRINT_PASSES, PROCESSOR, TRIPLE, VERSION};

/// The file name that stands for standard input or output.
pub(crate) const STANDARD_STREAM: &str = "-";

/// The arguments of one run.
#[derive(Debug, Default)]
pub(crate) struct Arguments {
    pub tool: Tool,
    pub options: Options,
    input: Option<String>,
    /// The second side of `check`.
    pub second_input: Option<String>,
    /// The pipeline, in the syntax of `-passes=`.
    pub passes: String,
    /// Whether the passes were named by flags that LLVM 22 refuses, or gives to its old manager.
    pub has_old_flags: bool,
    /// Whether a module without a data layout gets that of its triple.
    pub infers_layout: bool,
    /// Whether the output is text in place of bitcode that another run will read.
    pub stands_for_bitcode: bool,
}

impl Arguments {
    pub fn parse(words: &[String]) -> Result<Self, Diagnostic> {
        Self::parse_for(Tool::Opt, &switches::all(), words)
    }

    pub fn parse_for(
        tool: Tool,
        known: &[&'static Switch],
        words: &[String],
    ) -> Result<Self, Diagnostic> {
        let is_like_opt = matches!(tool, Tool::Opt | Tool::Run | Tool::Check);
        let mut arguments = Self { tool, infers_layout: is_like_opt, ..Self::default() };
        let (mut pass_flags, mut alias_flags) = (Vec::new(), Vec::new());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                words.try_for_each(|word| arguments.set_input(word))?;
                break;
            }
            let Some((name, value)) = split_option(word) else {
                arguments.set_input(word)?;
                continue;
            };
            if let Some(switch) = known.iter().find(|switch| switch.name == name) {
                arguments.add(switch, value, &mut words)?;
            } else if let (Some(flag), None, true) = (PassFlag::parse(name), value, is_like_opt) {
                pass_flags.push(flag);
            } else if is_like_opt && value.is_none() && legacy::ALIAS_FLAGS.contains(&name) {
                alias_flags.push(name);
            } else {
                return Err(unknown_option(name, known));
            }
        }
        arguments.choose_pipeline(&pass_flags)?;
        match (legacy::alias_pipeline(&pass_flags, &alias_flags), alias_flags.first()) {
            (Some(layers), _) => arguments.options.add(&ALIASES, Some(&layers)).map_err(error)?,
            (None, Some(name)) if arguments.has_old_flags || pass_flags.is_empty() => {
                return Err(error(format!("opt 22 takes -{name} only beside a back end's flags"))
                    .with_hint("name alias analyses in -aa-pipeline"));
            }
            (None, _) => {}
        }
        Ok(arguments)
    }

    /// What those of `words` mean that can be read, with the others in `refused`.
    pub fn salvage(words: &[String]) -> Option<Settings> {
        /// Each word is tried with all before it.
        const MOST_WORDS: usize = 200;
        if words.len() > MOST_WORDS {
            return None;
        }
        let (mut kept, mut refused, mut rest) = (Vec::new(), Vec::new(), words);
        while let Some(first) = rest.first() {
            let is_taken = |next: &&[String]| Self::parse(&[&kept[..], next].concat()).is_ok();
            // An option may need the next word as its value.
            let taken = [1, 2].into_iter().filter_map(|count| rest.get(..count)).find(is_taken);
            match taken {
                Some(next) => kept.extend_from_slice(next),
                None => refused.push(first.clone()),
            }
            rest = &rest[taken.map_or(1, <[_]>::len)..];
        }
        let mut settings = Self::parse(&kept).ok()?.settings(None);
        settings.refused = refused;
        Some(settings)
    }

    fn add<'a>(
        &mut self,
        switch: &'static Switch,
        mut value: Option<&'a str>,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<(), Diagnostic> {
        if value.is_none() && !matches!(switch.kind, SwitchKind::Flag | SwitchKind::OptionalText) {
            let Switch { name, placeholder, .. } = switch;
            let missing = || error(format!("-{name} needs a value: -{name}=<{placeholder}>"));
            value = Some(rest.next().ok_or_else(missing)?);
        }
        self.options.add(switch, value).map_err(error)
    }

    fn set_input(&mut self, word: &str) -> Result<(), Diagnostic> {
        let is_second = self.tool == Tool::Check && self.input.is_some();
        let place = if is_second { &mut self.second_input } else { &mut self.input };
        match place.replace(word.to_owned()) {
            None => Ok(()),
            Some(first) => Err(error(format!("two input files: '{first}' and '{word}'"))
                .with_hint("a run reads one file; passes are joined by commas, with no spaces")),
        }
    }

    fn choose_pipeline(&mut self, flags: &[PassFlag]) -> Result<(), Diagnostic> {
        let from_flags = legacy::pipeline(flags);
        self.has_old_flags = !legacy::are_current(flags);
        self.passes = match self.options.text(&PIPELINE) {
            None => from_flags,
            Some(text) if flags.is_empty() => text.to_owned(),
            Some(_) => {
                return Err(error("passes are named both by flags and by -passes".to_owned())
                    .with_hint(format!("move the flags into -passes, as '{from_flags}'")));
            }
        };
        Ok(())
    }

    /// As `llvm-as` and `llvm-dis` read a module.
    pub fn keeping_missing_layout(self) -> Self {
        Self { infers_layout: false, ..self }
    }

    /// Says where the arguments are not ones that LLVM 22 would take.
    pub fn notes(&self) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        if self.has_old_flags {
            let modern = shell_line([format!("-passes={}", self.passes)]);
            let note = format!("opt 22 takes few passes as flags; for these it needs {modern}");
            notes.push(Diagnostic::note(Topic::Arguments, note));
        }
        let mut given: Vec<_> = self.options.iter().map(|(switch, _)| switch).collect();
        given.retain(|switch| switch.changes_result && self.options.flag(switch));
        given.arrange_by_key(|switch| switch.name);
        given.dedup_by_key(|switch| switch.name);
        for Switch { name, .. } in given {
            let note = format!("-{name} is wavepass's own: the result may differ from LLVM 22's");
            notes.push(Diagnostic::note(Topic::Departure, note));
        }
        notes
    }

    /// The file that the arguments name, unless they mean standard input.
    pub fn input_file(&self) -> Option<&str> {
        self.input.as_deref().filter(|&name| name != STANDARD_STREAM)
    }

    /// The value of `-o`.
    pub fn output(&self) -> Option<&str> {
        self.options.text(&OUTPUT)
    }

    /// The same arguments in their modern form, without the input and the output file.
    pub fn without_files(&self) -> Vec<String> {
        let passes = (!self.passes.is_empty()).then(|| format!("-passes={}", self.passes));
        let others = self.spelt(|switch| ![PIPELINE.name, OUTPUT.name].contains(&switch.name));
        passes.into_iter().chain(others).collect()
    }

    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.options.list(&FEATURES).filter(|feature| !feature.is_empty())
    }

    pub fn reads_input(&self) -> bool {
        ![&HELP, &VERSION, &PRINT_PASSES].iter().any(|switch| self.options.flag(switch))
    }

    pub fn settings(&self, file_name: Option<&str>) -> Settings {
        let text = |switch| self.options.text(switch).filter(|text| !text.is_empty());
        let has_field = |switch: &Switch| {
            [PIPELINE, TRIPLE, PROCESSOR, FEATURES, OUTPUT].iter().any(|it| it.name == switch.name)
        };
        let mut settings = Settings::default();
        settings.input_file = self.input_file().map(str::to_owned);
        settings.output_file =
            text(&OUTPUT).filter(|&name| name != STANDARD_STREAM).map(str::to_owned);
        settings.reads_input = self.reads_input();
        settings.passes.clone_from(&self.passes);
        settings.triple = text(&TRIPLE).map(str::to_owned);
        settings.processor = text(&PROCESSOR).map(str::to_owned);
        settings.features = self.features().map(str::to_owned).collect();
        settings.switches = self.spelt(|switch| !has_field(switch)).collect();
        settings.departures = self.spelt(|switch| switch.changes_result).collect();
        settings.command = self.command(file_name);
        settings
    }

    pub fn llvm_program(&self) -> &'static str {
        if self.tool == Tool::Split { "llvm-split" } else { "opt" }
    }

    /// The command that does the same with LLVM.
    pub fn command(&self, file_name: Option<&str>) -> String {
        let mut words = vec![self.llvm_program().to_owned()];
        if self.tool == Tool::Opt
            && ![switches::TEXT, switches::DISABLE_OUTPUT].iter().any(|it| self.options.flag(it))
        {
            words.push("-S".to_owned());
        }
        if !self.passes.is_empty() {
            words.push(format!("-passes={}", self.passes));
        }
        words.extend(self.spelt(|it| it.name != PIPELINE.name && !it.llvm_lacks));
        if let Some(file) = file_name.or(self.input_file()) {
            words.extend(file.starts_with('-').then(|| "--".to_owned()));
            words.push(file.to_owned());
        }
        shell_line(words)
    }

    pub fn spelt(&self, keep: impl Fn(&Switch) -> bool) -> impl Iterator<Item = String> {
        self.options.iter().filter(move |(switch, _)| keep(switch)).map(|(switch, value)| {
            let name = switch.name;
            value.map_or_else(|| format!("-{name}"), |value| format!("-{name}={value}"))
        })
    }
}

/// The name and the value in `-name`, `--name`, `-name=value` or `-j4`.
fn split_option(word: &str) -> Option<(&str, Option<&str>)> {
    let option = word.strip_prefix('-').filter(|rest| !rest.is_empty())?;
    let option = option.strip_prefix('-').unwrap_or(option);
    if let Some(count) = option.strip_prefix('j').filter(|it| it.parse::<u32>().is_ok()) {
        return Some(("j", Some(count)));
    }
    let (name, value) = option.split_once('=').map_or((option, None), |(a, b)| (a, Some(b)));
    Some((switches::canonical(name), value))
}

fn unknown_option(name: &str, known: &[&'static Switch]) -> Diagnostic {
    let options = known.iter().map(|switch| switch.name);
    let passes = wavepass_passes::PASSES.iter().map(|pass| pass.name);
    let hint = match (legacy::advice(name), closest(name, options.chain(passes))) {
        (Some(advice), _) => advice.to_owned(),
        (None, Some(meant)) if meant == name => format!("write -passes='{name}<parameters>'"),
        (None, Some(meant)) => format!("did you mean -{meant}?"),
        (None, None) => "--help lists the options that wavepass has".to_owned(),
    };
    error(format!("unknown or unsupported option '-{name}'")).with_hint(hint)
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(Topic::Arguments, message)
}
