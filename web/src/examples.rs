//! The examples in the menu. Each is a file in `web/examples`, named for ever by links to it.

use crate::Work;

pub struct Example {
    pub name: &'static str,
    pub title: &'static str,
    args: &'static str,
    ir: &'static str,
}

macro_rules! example {
    ($name:literal, $title:literal, $args:literal) => {
        Example {
            name: $name,
            title: $title,
            args: $args,
            ir: include_str!(concat!("../examples/", $name, ".ll")),
        }
    };
}

pub const EXAMPLES: &[Example] = &[
    example!(
        "wave-size",
        "Branch on the wave size",
        "-passes=instcombine,simplifycfg -mcpu=gfx1100"
    ),
    example!("retarget", "Retarget clang's output", "-passes=instcombine -mcpu=gfx900"),
    example!(
        "kernel-info",
        "Count what a kernel uses",
        "-passes=kernel-info -pass-remarks=kernel-info"
    ),
];

impl Example {
    pub fn work(&self) -> Work {
        Work { ir: self.ir.into(), args: self.args.into() }
    }
}

/// What a new visitor sees.
pub fn first() -> &'static Example {
    &EXAMPLES[0]
}

pub fn find(name: &str) -> Option<&'static Example> {
    EXAMPLES.iter().find(|example| example.name == name)
}
