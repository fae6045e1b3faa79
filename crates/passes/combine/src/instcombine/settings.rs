//! The options that tune the rules.

use wavepass_pipeline::{KEEP_AMDGPU_LOAD_METADATA, Message, Options, Switch};

const SINKING: Switch = Switch::flag(
    "instcombine-code-sinking",
    "Moves an instruction into the block that uses it; on unless =false",
);
const SINK_USERS: Switch =
    Switch::count("instcombine-max-sink-users", "The most users of an instruction that sinks");
const ARRAY_SIZE: Switch = Switch::count(
    "instcombine-maxarray-size",
    "The longest array that is loaded or stored element by element",
);
const LOWER_DECLARES: Switch =
    Switch::count("instcombine-lower-dbg-declare", "0 keeps the #dbg_declare of a scalar");
const COPY_USERS: Switch = Switch::count(
    "instcombine-max-copied-from-constant-users",
    "How many uses of an alloca are followed in search of its one copy",
);
const NEGATOR: Switch = Switch::flag(
    "instcombine-negator-enabled",
    "Sinks a negation into its operand; on unless =false",
);
const NEGATOR_DEPTH: Switch =
    Switch::count("instcombine-negator-max-depth", "How deep a negation sinks");
const LANE_DEPTH: Switch =
    Switch::count("instcombine-simplify-vector-elts-depth", "How deep unread lanes are followed");
const VERIFY_KNOWN_BITS: Switch =
    Switch::flag("instcombine-verify-known-bits", "Makes LLVM check itself, and changes no output");
const ALWAYS_RUN: Switch = Switch::flag(
    "disable-last-run-tracking",
    "Runs instcombine even on a function that nothing has changed since its last run",
);

pub const SWITCHES: &[&Switch] = &[
    &KEEP_AMDGPU_LOAD_METADATA,
    &SINKING,
    &SINK_USERS,
    &ARRAY_SIZE,
    &LOWER_DECLARES,
    &COPY_USERS,
    &NEGATOR,
    &NEGATOR_DEPTH,
    &LANE_DEPTH,
    &VERIFY_KNOWN_BITS,
    &ALWAYS_RUN,
];

/// The searches recurse, and a browser's stack is short.
const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy)]
pub struct Settings {
    pub keeps_amdgpu_hints: bool,
    pub skips_unchanged: bool,
    pub sinks: bool,
    pub max_sink_users: usize,
    pub max_unpacked_elements: u64,
    pub lowers_declares: bool,
    pub max_copy_users: usize,
    pub negates: bool,
    pub max_negation_depth: u32,
    pub max_lane_depth: u32,
}

impl Settings {
    pub fn read(options: &Options) -> Result<Settings, Message> {
        let depth = |switch: &Switch, default| match options.count(switch).unwrap_or(default) {
            depth @ ..=MAX_DEPTH => Ok(depth),
            _ => Err(Message::new(format!("-{} may be at most {MAX_DEPTH}", switch.name))),
        };
        Ok(Settings {
            keeps_amdgpu_hints: options.flag(&KEEP_AMDGPU_LOAD_METADATA),
            skips_unchanged: !options.flag(&ALWAYS_RUN),
            sinks: options.flag_or(&SINKING, true),
            max_sink_users: options.count(&SINK_USERS).unwrap_or(32) as usize,
            max_unpacked_elements: options.count(&ARRAY_SIZE).unwrap_or(1024).into(),
            lowers_declares: options.count(&LOWER_DECLARES) != Some(0),
            max_copy_users: options.count(&COPY_USERS).unwrap_or(300) as usize,
            negates: options.flag_or(&NEGATOR, true),
            max_negation_depth: depth(&NEGATOR_DEPTH, MAX_DEPTH)?,
            max_lane_depth: depth(&LANE_DEPTH, 10)?,
        })
    }
}
