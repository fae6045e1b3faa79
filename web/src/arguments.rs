//! The line of `opt` arguments, and how the controls rewrite it.
//!
//! The line is the only state. The engine says what it means, as `Settings`; a control changes
//! those, and the line is written again from them.

use wavepass_api::{Catalogue, PassLevel, Settings, shell_line};

pub const RETARGET: &str = "-wavepass-retarget";
pub const DUMP: &str = "-wavepass-dump";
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
    RemovePass(usize),
    /// `-name` or `-name=value`, in place of any other value.
    SetSwitch(String),
    RemoveSwitch(String),
}

/// Splits the line as a shell would. People paste whole commands, so a leading `opt` is dropped.
pub fn words(line: &str) -> Option<Vec<String>> {
    let mut words = shlex::split(line)?;
    let is_opt = |word: &String| {
        let program = word.rsplit('/').next().unwrap_or_default();
        program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-') == "opt"
    };
    if words.first().is_some_and(is_opt) {
        words.remove(0);
    }
    Some(words)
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
    shell_line(flags.chain(settings.switches.iter().chain(&settings.input_file).cloned()))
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
            let passes = [passes(&settings.passes), vec![&name]].concat();
            settings.passes = pipeline(&passes, catalogue);
        }
        Edit::RemovePass(index) => {
            let mut passes = passes(&settings.passes);
            if index < passes.len() {
                passes.remove(index);
            }
            settings.passes = pipeline(&passes, catalogue);
        }
        Edit::SetSwitch(switch) => {
            settings.switches.retain(|old| switch_name(old) != switch_name(&switch));
            settings.switches.push(switch);
        }
        Edit::RemoveSwitch(switch) => settings.switches.retain(|old| *old != switch),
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

/// The outermost elements of a pipeline.
pub fn passes(pipeline: &str) -> Vec<&str> {
    let mut depth = 0;
    let at_outer_comma = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    pipeline.split(at_outer_comma).filter(|pass| !pass.is_empty()).collect()
}

/// Joins passes. The first sets the nesting, so the leading ones are wrapped if a pass over a
/// larger unit follows.
fn pipeline(passes: &[&str], catalogue: &Catalogue) -> String {
    const UNITS: [(PassLevel, &str); 4] = [
        (PassLevel::Loop, "loop"),
        (PassLevel::Function, "function"),
        (PassLevel::Cgscc, "cgscc"),
        (PassLevel::Module, "module"),
    ];
    let rank = |pass: &str| {
        let name = pass.split(['<', '(']).next().unwrap_or(pass);
        let info = catalogue.passes.iter().find(|info| info.name == name || info.name == pass);
        let level = match (info, name) {
            (Some(info), _) => info.level,
            (None, "module" | "cgscc" | "function" | "default") => PassLevel::Module,
            (None, _) => PassLevel::Function,
        };
        UNITS.iter().position(|&(unit, _)| unit == level).unwrap_or_default()
    };
    let Some(first) = passes.first().map(|pass| rank(pass)) else { return String::new() };
    match passes.iter().position(|pass| rank(pass) > first) {
        Some(larger) => {
            let wrapped = format!("{}({})", UNITS[first].1, passes[..larger].join(","));
            pipeline(&[&[wrapped.as_str()], &passes[larger..]].concat(), catalogue)
        }
        None => passes.join(","),
    }
}

#[cfg(test)]
mod tests {
    use wavepass_api::PassInfo;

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
    fn leading_passes_are_wrapped_for_each_larger_unit() {
        let mut catalogue = Catalogue::default();
        use PassLevel::{Cgscc, Loop, Module};
        for (name, level) in [("l", Loop), ("s", Cgscc), ("m", Module)] {
            let mut info = PassInfo::default();
            (info.name, info.level) = (name.into(), level);
            catalogue.passes.push(info);
        }
        let joined = |passes: &[&str]| pipeline(passes, &catalogue);
        assert_eq!(joined(&["l", "f", "m", "f"]), "function(loop(l),f),m,f");
        assert_eq!(joined(&["s", "f", "m"]), "cgscc(s,f),m");
        assert_eq!(joined(&["f", "l"]), "f,l");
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
        assert_eq!(passes(&settings.passes), ["function(sroa,dce)", "always-inline", "dce"]);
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
    }
}
