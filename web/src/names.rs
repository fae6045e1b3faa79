//! The names of functions as their authors wrote them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};
use yew::prelude::*;

/// A name can refer to its own parts, and so unfold to any length.
const LONGEST: usize = 2000;

/// A name without its `@` and its quotes.
pub fn bare(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name).trim_matches('"')
}

/// A name as the IR prints it, but for escapes.
pub fn printed(name: &str) -> String {
    let name = bare(name);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    if is_plain { format!("@{name}") } else { format!("@\"{name}\"") }
}

/// `None` unless it is a name of C++ or OpenCL.
pub fn demangled(name: &str) -> Option<String> {
    let mangled = Some(bare(name)).filter(|name| name.starts_with("_Z"))?;
    let (mut text, options) = (Bounded::default(), DemangleOptions::new().no_return_type());
    Symbol::new(mangled.as_bytes()).ok()?.structured_demangle(&mut text, &options).ok()?;
    Some(text.0)
}

pub fn readable(name: &str) -> String {
    demangled(name).unwrap_or_else(|| name.to_owned())
}

/// The readable name, with the IR's in its tooltip.
pub fn view(name: &str) -> Html {
    match demangled(name) {
        Some(text) => html!(<bdi title={format!("{text}\n{name}")}>{&text}</bdi>),
        None => html!({ name }),
    }
}

#[derive(Default)]
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::readable;

    #[test]
    fn demangles_what_it_can() {
        assert_eq!(readable("@_Z5saxpyfPKfPf"), "saxpy(float, float const*, float*)");
        assert_eq!(readable("_Z13get_global_idj"), "get_global_id(unsigned int)");
        assert_eq!(readable("@_Z9cut"), "@_Z9cut");
        assert_eq!(readable("@f"), "@f");
    }

    #[test]
    fn a_name_that_doubles_at_each_step_stays_mangled() {
        let digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars();
        let pairs: String = digits.map(|last| format!("S_IS{last}_S{last}_E")).collect();
        let name = format!("_Z1f1pIiiE{pairs}");
        assert!(readable(&name[..30]).starts_with("f(p<int, int>, p<p<int"));
        assert_eq!(readable(&name), name);
    }
}
