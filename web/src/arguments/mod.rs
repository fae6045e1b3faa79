//! The line of `opt` arguments, and how the controls rewrite it.
//!
//! The line is the only state. The engine says what it means, as `Settings`; a control changes
//! those, and the line is written again from them.

pub mod pipeline;

use wavepass_api::{Catalogue, Settings, shell_line};

pub const RETARGET: &str = "-wavepass-retarget";
pub const DUMP: &str = "-wavepass-dump";
pub const DUMP_WHERE: &str = "-wavepass-dump-where";
pub const IGNORE_CALLEES: &str = "-wavepass-ignore-callees";
const WAVE_SIZES: [u32; 2] = [32, 64];

/// A change made with a control.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// An empty value drops the flag.
    Triple(String),
    Processor(String),
    WaveSize(Option<u32>),
    /// The features other than the wave size, with commas between.
    Features(String),
    AddPass(String),
    Passes(Vec<String>),
    /// `-name` or `-name=value`, in place of any other value.
    SetSwitch(String),
    RemoveSwitch(String),
    /// The switch that chooses a dump, in place of any other.
    Dump(Option<String>),
}

/// Splits the line as a shell would. People paste whole commands, so all but the arguments of
/// `opt` is dropped: a prompt, other programs and redirections.
pub fn words(line: &str) -> Option<Vec<String>> {
    // A field of one line turns the break after a backslash into a space.
    let words = shlex::split(&format!("{line} ").replace(" \\ ", " "))?;
    let is_opt = |word: &String| {
        let program = word.rsplit('/').next().unwrap_or_default();
        program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-') == "opt"
            || program.ends_with("opt.exe")
    };
    let commands = || words.split(|word| ["|", "&&", ";"].contains(&word.as_str()));
    let of_opt = commands().find_map(|command| {
        let mut leading = command.iter().take_while(|word| !word.starts_with('-'));
        Some(&command[leading.position(is_opt)? + 1..])
    });
    let (mut rest, mut kept) = (of_opt.or(commands().next())?.iter(), Vec::new());
    while let Some(word) = rest.next() {
        match word.trim_start_matches(['1', '2', '&']) {
            "<" | ">" | ">>" => _ = rest.next(),
            operator if operator.starts_with(['<', '>']) => {}
            _ => kept.push(word.clone()),
        }
    }
    Some(kept)
}

pub fn chooses_dump(word: &str) -> bool {
    [DUMP, DUMP_WHERE].iter().any(|switch| switch_name(switch) == switch_name(word))
}

/// `words`, reading the same dump as `settings` unless they choose one.
pub fn with_dump(words: &[String], settings: &Settings) -> Vec<String> {
    let has_own = words.iter().any(|word| chooses_dump(word));
    let chosen = settings.switches.iter().filter(|switch| !has_own && chooses_dump(switch));
    words.iter().chain(chosen).cloned().collect()
}

/// The line for another input, to which a choice among the dumps of this one does not apply.
pub fn without_dump(line: &str) -> String {
    let words = words(line).filter(|words| words.iter().any(|word| chooses_dump(word)));
    let Some(words) = words else { return line.to_owned() };
    let (mut rest, mut kept) = (words.into_iter(), Vec::new());
    while let Some(word) = rest.next() {
        if !chooses_dump(&word) {
            kept.push(word);
        } else if !word.contains('=') {
            rest.next();
        }
    }
    shell_line(kept)
}

pub fn line(settings: &Settings) -> String {
    let values = [
        ("passes", settings.passes.clone()),
        ("mtriple", settings.triple.clone().unwrap_or_default()),
        ("mcpu", settings.processor.clone().unwrap_or_default()),
        ("mattr", settings.features.join(",")),
        ("o", settings.output_file.clone().unwrap_or_default()),
    ];
    let given = values.into_iter().filter(|(_, value)| !value.is_empty());
    let flags = given.map(|(name, value)| format!("-{name}={value}"));
    // Last, so that one which lacks its value cannot take the next word for it.
    let rest = settings.switches.iter().chain(&settings.input_file).chain(&settings.refused);
    shell_line(flags.chain(rest.cloned()))
}

pub fn apply(edit: Edit, settings: &mut Settings, catalogue: &Catalogue) {
    let given = |value: String| Some(value.trim().to_owned()).filter(|value| !value.is_empty());
    match edit {
        Edit::Triple(triple) => settings.triple = given(triple),
        Edit::Processor(processor) => settings.processor = given(processor),
        Edit::WaveSize(size) => set_wave_size(settings, size),
        Edit::Features(list) => {
            settings.features.retain(|feature| is_wave_size(feature));
            let features = list.split([',', ' ']).filter(|feature| !feature.is_empty());
            settings.features.extend(features.map(str::to_owned));
        }
        Edit::AddPass(name) => {
            let passes = [pipeline::split(&settings.passes, catalogue), vec![&name]].concat();
            settings.passes = pipeline::join(&passes, catalogue);
        }
        Edit::Passes(passes) => {
            let passes: Vec<&str> = passes.iter().map(String::as_str).collect();
            settings.passes = pipeline::join(&passes, catalogue);
        }
        Edit::SetSwitch(switch) => {
            settings.switches.retain(|old| switch_name(old) != switch_name(&switch));
            settings.refused.retain(|old| switch_name(old) != switch_name(&switch));
            settings.switches.push(switch);
        }
        Edit::RemoveSwitch(switch) => {
            settings.switches.retain(|old| *old != switch);
            settings.refused.retain(|old| *old != switch);
        }
        Edit::Dump(switch) => {
            settings.switches.retain(|old| !chooses_dump(old));
            settings.switches.extend(switch);
        }
    }
}

pub fn switch_name(switch: &str) -> &str {
    switch.split('=').next().unwrap_or(switch).trim_start_matches('-')
}

/// Writes both features, because clang's output turns one of them on for each function.
pub fn set_wave_size(settings: &mut Settings, size: Option<u32>) {
    settings.features.retain(|feature| !is_wave_size(feature));
    if let Some(size) = size {
        settings.features.push(format!("+wavefrontsize{size}"));
        let others = WAVE_SIZES.into_iter().filter(|&other| other != size);
        settings.features.extend(others.map(|other| format!("-wavefrontsize{other}")));
    }
}

/// The wave size that the features turn on. Given both, LLVM takes the larger.
pub fn wave_size(settings: &Settings) -> Option<u32> {
    WAVE_SIZES.into_iter().rev().find(|size| {
        let name = format!("wavefrontsize{size}");
        let last = settings.features.iter().rfind(|feature| feature.ends_with(&name));
        last.is_some_and(|feature| !feature.starts_with('-'))
    })
}

pub fn other_features(settings: &Settings) -> String {
    let others = settings.features.iter().filter(|feature| !is_wave_size(feature));
    others.map(String::as_str).collect::<Vec<_>>().join(",")
}

fn is_wave_size(feature: &str) -> bool {
    feature.trim_start_matches(['+', '-']).starts_with("wavefrontsize")
}

#[cfg(test)]
mod tests {
    use wavepass_api::{PassInfo, PassLevel};

    use super::*;

    fn edited(edits: impl IntoIterator<Item = Edit>) -> Settings {
        let mut inliner = PassInfo::default();
        (inliner.name, inliner.level) = ("always-inline".into(), PassLevel::Module);
        let mut catalogue = Catalogue::default();
        catalogue.passes.push(inliner);
        let mut settings = Settings::default();
        edits.into_iter().for_each(|edit| apply(edit, &mut settings, &catalogue));
        settings
    }

    #[test]
    fn the_wave_size_and_the_other_features_leave_each_other_alone() {
        let settings = edited([
            Edit::WaveSize(Some(64)),
            Edit::Features("+xnack, -sramecc".into()),
            Edit::WaveSize(Some(32)),
        ]);
        assert_eq!(line(&settings), "-mattr=+xnack,-sramecc,+wavefrontsize32,-wavefrontsize64");
        assert_eq!(wave_size(&settings), Some(32));
        assert_eq!(other_features(&settings), "+xnack,-sramecc");
    }

    #[test]
    fn a_module_pass_can_follow_function_passes() {
        let adds = ["sroa", "dce", "always-inline", "dce"].map(|name| Edit::AddPass(name.into()));
        let settings = edited(adds);
        assert_eq!(settings.passes, "function(sroa,dce),always-inline,dce");
    }

    #[test]
    fn a_switch_replaces_its_earlier_value() {
        let switches = ["-wavepass-dump=1", "-S", "-wavepass-dump=2"];
        let settings = edited(switches.map(|switch| Edit::SetSwitch(switch.into())));
        assert_eq!(line(&settings), "-S -wavepass-dump=2");
    }

    #[test]
    fn splits_a_pasted_command() {
        assert_eq!(words("bin/opt-22 -p 'print<a>'").unwrap(), ["-p", "print<a>"]);
        assert_eq!(words("-passes='dce"), None);
        for line in [
            "$ opt -S -passes=dce < a.ll",
            r"opt -S \   -passes=dce <a.ll 2>&1 \",
            "cd build && ./bin/opt -S -passes=dce > out.ll",
            r"C:\llvm\opt.exe -S -passes=dce",
            "clang -O1 -S a.c -o - | opt -S -passes=dce | FileCheck a.ll",
            "-S -passes=dce < a.ll",
        ] {
            assert_eq!(words(line).unwrap(), ["-S", "-passes=dce"], "{line}");
        }
        assert_eq!(words("-o opt -S").unwrap(), ["-o", "opt", "-S"]);
    }

    #[test]
    fn the_choice_of_a_dump_is_dropped_in_either_spelling() {
        assert_eq!(without_dump("-wavepass-dump 2 -S --wavepass-dump-where='a b'"), "-S");
        assert_eq!(without_dump("opt  -S"), "opt  -S");
    }
}
