//! Decides whether a pass that is not required may run: `optnone`, bisection and `-opt-disable`.

use std::ops::RangeInclusive;

use wavepass_ir::{AttrKind, Function, Module};

use crate::{Context, Message, Options, Switch, Unit};

const LIMIT: Switch = Switch::text(
    "opt-bisect-limit",
    "N",
    "Run only the first N optional passes, and list them all; -1 runs all",
);
const RANGES: Switch =
    Switch::text("opt-bisect", "1-5,9", "Run only these optional passes, and list them all");
const LISTS_BISECTION: Switch =
    Switch::flag("opt-bisect-verbose", "List the passes while bisecting (true)");
const DISABLED: Switch = Switch::text("opt-disable", "passes", "Do not run these optional passes");
const LISTS_DISABLED: Switch =
    Switch::flag("opt-disable-enable-verbosity", "List the passes under -opt-disable");

pub(super) const SWITCHES: &[&Switch] =
    &[&LIMIT, &RANGES, &LISTS_BISECTION, &DISABLED, &LISTS_DISABLED];

pub(super) struct Gate<'a> {
    disabled: Vec<&'a str>,
    /// The numbers of the steps to run; empty unless bisecting.
    chosen: Vec<RangeInclusive<u64>>,
    steps: u64,
}

impl<'a> Gate<'a> {
    pub fn new(options: &'a Options) -> Result<Self, Message> {
        let last = options
            .iter()
            .filter(|(switch, _)| [LIMIT.name, RANGES.name].contains(&switch.name))
            .last();
        let chosen = match last {
            None => Some(Vec::new()),
            Some((switch, value)) if switch.name == LIMIT.name => {
                value.and_then(up_to).map(|it| vec![it])
            }
            Some((_, Some("-1"))) => Some(vec![0..=u64::MAX]),
            Some((_, value)) => value.unwrap_or_default().split(',').map(range).collect(),
        };
        let chosen = chosen.ok_or_else(|| {
            Message::new(
                "-opt-bisect-limit takes a whole number, and -opt-bisect a list such as 1-5,9",
            )
        })?;
        Ok(Self { disabled: options.list(&DISABLED).collect(), chosen, steps: 0 })
    }

    /// A pass is numbered even where `optnone` stops it. As in LLVM, `-opt-disable` ends bisection.
    pub fn admits(&mut self, name: &str, unit: Unit, cx: &mut Context) -> bool {
        let is_optnone = |it| cx.module.function_has_attr(it, AttrKind::OptimizeNone);
        let is_left_alone = unit.function().is_some_and(is_optnone);
        self.decide(name, &|m| unit.name(m), cx) && !is_left_alone
    }

    /// For the second question of a pass that counts twice.
    pub fn admits_again(&mut self, name: &str, function: Function, cx: &mut Context) -> bool {
        self.decide(name, &|m| format!("function ({})", Unit::Function(function).name(m)), cx)
    }

    fn decide(&mut self, name: &str, unit: &dyn Fn(&Module) -> String, cx: &mut Context) -> bool {
        let verb = |runs| if runs { "running" } else { "NOT running" };
        let mut runs = true;
        if !self.disabled.is_empty() {
            runs = !self.disabled.contains(&name);
            if cx.options.flag(&LISTS_DISABLED) {
                let line =
                    format!("OptDisable: {} pass {name} on {}\n", verb(runs), unit(cx.module));
                cx.host.print(name, line);
            }
        } else if !self.chosen.is_empty() {
            self.steps += 1;
            runs = self.chosen.iter().any(|range| range.contains(&self.steps));
            if cx.options.flag_or(&LISTS_BISECTION, true) {
                let (step, unit) = (self.steps, unit(cx.module));
                cx.host.print(
                    name,
                    format!("BISECT: {} pass ({step}) {name} on {unit}\n", verb(runs)),
                );
            }
        }
        runs
    }
}

fn up_to(limit: &str) -> Option<RangeInclusive<u64>> {
    Some(0..=u64::try_from(limit.parse::<i32>().ok()?).unwrap_or(u64::MAX))
}

fn range(text: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?)
}
