//! The gallery. Each example is a file in `web/examples`, named for ever by links to it.
//!
//! An example is also a file test, and these lines of it are left out of the editor:
//! `; TITLE:`, `; VIEW:`, `; ARGS:` for what LLVM was recorded to run, and `; OWN:` for further
//! arguments that only wavepass takes.

use crate::Work;

pub struct Example {
    pub name: &'static str,
    file: &'static str,
}

macro_rules! gallery {
    ($($heading:literal: $($name:literal)*;)*) => {
        &[$(($heading, &[$(
            Example { name: $name, file: include_str!(concat!("../examples/", $name, ".ll")) }
        ),*])),*]
    };
}

/// The examples, under their headings.
pub const GALLERY: &[(&str, &[Example])] = gallery! {
    "What compilers emit": "hip" "cuda" "opencl" "triton" "iree";
    "Targets and passes":
        "wave-size" "retarget" "clean-up" "structurize" "simplifylib" "read-image3d" "load-metadata";
    "Ask why":
        "divergence" "unroll" "scratch" "address-spaces" "atomic-loop" "implicit-arguments";
    "Run a kernel": "divergent-loop" "ballot" "missing-barrier" "miscompile";
    "Whole modules": "kernel-info" "lds-layout" "callees" "split";
    "Unlike LLVM": "ignore-callees" "simplifylib-wave-size" "keep-load-metadata";
};

const DIRECTIVES: [&str; 4] = ["TITLE", "VIEW", "ARGS", "OWN"];

impl Example {
    pub fn title(&self) -> &'static str {
        self.directive("TITLE")
    }

    /// The tab that shows it best.
    pub fn view(&self) -> &'static str {
        self.directive("VIEW")
    }

    pub fn work(&self) -> Work {
        let is_ir = |line: &&str| DIRECTIVES.iter().all(|name| value_of(name, line).is_none());
        let ir = self.file.split_inclusive('\n').filter(is_ir).collect::<String>().into();
        let line = format!("{} {}", self.directive("ARGS"), self.directive("OWN"));
        let line = wavepass_api::shell_line(line.split_whitespace());
        match line.strip_prefix("split -mtriple=amdgcn-amd-amdhsa ") {
            Some(split) => Work { ir, split: split.to_owned(), ..Work::default() },
            None => Work { ir, args: line, ..Work::default() },
        }
    }

    fn directive(&self, name: &str) -> &'static str {
        self.file.lines().find_map(|line| value_of(name, line)).unwrap_or_default()
    }
}

fn value_of<'a>(directive: &str, line: &'a str) -> Option<&'a str> {
    Some(line.strip_prefix("; ")?.strip_prefix(directive)?.strip_prefix(':')?.trim())
}

/// What a new visitor sees.
pub fn first() -> &'static Example {
    find("wave-size").expect("the gallery has it")
}

pub fn find(name: &str) -> Option<&'static Example> {
    GALLERY.iter().flat_map(|(_, examples)| *examples).find(|example| example.name == name)
}
