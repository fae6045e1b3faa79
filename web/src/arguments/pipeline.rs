//! The text of `-passes` as a row of passes, and back.

use wavepass_api::{Catalogue, PassInfo, PassLevel};

/// What wraps the passes of each level, smallest unit first.
const ADAPTORS: [(PassLevel, &str); 4] = [
    (PassLevel::Loop, "loop"),
    (PassLevel::Function, "function"),
    (PassLevel::Cgscc, "cgscc"),
    (PassLevel::Module, "module"),
];

/// The passes of a pipeline, without the adaptors that [`join`] would put back.
pub fn split<'a>(pipeline: &'a str, catalogue: &Catalogue) -> Vec<&'a str> {
    let mut best = outermost(pipeline);
    let mut passes = best.clone();
    for _ in ADAPTORS {
        let inside = passes.first().and_then(|first| first.strip_suffix(')')?.split_once('('));
        let Some((_, inside)) = inside else { break };
        passes.splice(..1, outermost(inside));
        if join(&passes, catalogue) == pipeline {
            best.clone_from(&passes);
        }
    }
    best
}

fn outermost(pipeline: &str) -> Vec<&str> {
    let mut depth = 0;
    let at_outer_comma = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    pipeline.split(at_outer_comma).filter(|pass| !pass.is_empty()).collect()
}

/// The first pass sets the nesting, so the leading ones are wrapped if a pass over a larger unit
/// follows.
pub fn join(passes: &[&str], catalogue: &Catalogue) -> String {
    let rank = |pass: &str| {
        let level = match (info(pass, catalogue), name(pass)) {
            (Some(info), _) => info.level,
            (None, "module" | "cgscc" | "function" | "default" | "lto" | "lto-pre-link") => {
                PassLevel::Module
            }
            (None, _) => PassLevel::Function,
        };
        ADAPTORS.iter().position(|&(unit, _)| unit == level).unwrap_or_default()
    };
    let Some(first) = passes.first().map(|pass| rank(pass)) else { return String::new() };
    let Some(larger) = passes.iter().position(|pass| rank(pass) > first) else {
        return passes.join(",");
    };
    let (leading, rest) = passes.split_at(larger);
    let needs_memory = first == 0 && leading.iter().any(|pass| name(pass) == "licm");
    let adaptor = if needs_memory { "loop-mssa" } else { ADAPTORS[first].1 };
    let wrapped = format!("{adaptor}({})", leading.join(","));
    join(&[&[wrapped.as_str()], rest].concat(), catalogue)
}

pub fn name(pass: &str) -> &str {
    pass.split(['<', '(']).next().unwrap_or(pass)
}

pub fn info<'a>(pass: &str, catalogue: &'a Catalogue) -> Option<&'a PassInfo> {
    let named = |name| catalogue.passes.iter().find(|info| info.name == name);
    named(pass).or_else(|| named(name(pass)))
}

/// What stands in its angle brackets.
pub fn parameters(pass: &str) -> &str {
    pass.strip_suffix('>').and_then(|pass| pass.split_once('<')).map_or("", |(_, inside)| inside)
}

pub fn with_parameters(pass: &str, parameters: &str) -> String {
    match parameters.trim().trim_matches(['<', '>']) {
        "" => name(pass).to_owned(),
        parameters => format!("{}<{parameters}>", name(pass)),
    }
}

/// `pass` with `parameter` in place of any other value of it.
pub fn with_parameter(pass: &str, parameter: &str) -> String {
    fn key(parameter: &str) -> Option<&str> {
        parameter.trim_start_matches("no-").split('=').next()
    }
    let others =
        parameters(pass).split(';').filter(|it| !it.is_empty() && key(it) != key(parameter));
    with_parameters(pass, &others.chain([parameter]).collect::<Vec<_>>().join(";"))
}

/// Gives `parameter` to each pass of that name, at any depth.
pub fn with_parameter_on_each(pipeline: &str, wanted: &str, parameter: &str) -> String {
    const MARKS: [char; 3] = [',', '(', ')'];
    let edit = |piece: &str| match piece.trim_end_matches(MARKS) {
        pass if name(pass) == wanted => with_parameter(pass, parameter) + &piece[pass.len()..],
        _ => piece.to_owned(),
    };
    pipeline.split_inclusive(MARKS).map(edit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalogue() -> Catalogue {
        let mut catalogue = Catalogue::default();
        use PassLevel::{Cgscc, Loop, Module};
        for (name, level) in [("l", Loop), ("licm", Loop), ("s", Cgscc), ("m", Module)] {
            let mut info = PassInfo::default();
            (info.name, info.level) = (name.into(), level);
            catalogue.passes.push(info);
        }
        catalogue
    }

    #[test]
    fn leading_passes_are_wrapped_for_each_larger_unit_and_unwrapped_again() {
        for (passes, pipeline) in [
            (&["l", "f", "m", "f"][..], "function(loop(l),f),m,f"),
            (&["s", "f", "m"], "cgscc(s,f),m"),
            (&["l", "licm", "f"], "loop-mssa(l,licm),f"),
            (&["f", "l"], "f,l"),
            (&["function(f,g)"], "function(f,g)"),
            (&["function<eager-inv>(f)", "m"], "function<eager-inv>(f),m"),
        ] {
            assert_eq!(join(passes, &catalogue()), pipeline);
            assert_eq!(split(pipeline, &catalogue()), passes);
        }
    }

    #[test]
    fn a_parameter_replaces_its_other_value_at_any_depth() {
        let edited = with_parameter_on_each("f,function(ff,f<x;n=2>),f<n=1>", "f", "no-x");
        assert_eq!(edited, "f<no-x>,function(ff,f<n=2;no-x>),f<n=1;no-x>");
    }
}
