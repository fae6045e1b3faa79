//! Says what a check found.

use std::fmt::Write;

use wavepass_api::{self as api, Agreement, Report, shell_line};
use wavepass_interp::check::{Case, Doubt, Judgement, Mismatch, Side, Spot, Verdict};
use wavepass_interp::{Holder, Stop};
use wavepass_ir::Inst;

use super::{Finding, OWN, Version};
use crate::arguments::Arguments;
use crate::arguments::switches::{DISABLE_OUTPUT, OUTPUT, PIPELINE, TEXT};
use crate::launch::{self, GLOBALS, KERNEL, Names};
use crate::render::printable;

pub(super) struct Wording<'a> {
    finding: &'a Finding<'a>,
    versions: [Version<'a>; 2],
    arguments: &'a Arguments,
    names: [Names<'a>; 2],
    verdict: api::Verdict,
    /// What follows the verdict's line.
    details: Vec<(&'static str, String)>,
}

impl<'a> Wording<'a> {
    pub fn new(
        finding: &'a Finding<'a>,
        versions: [Version<'a>; 2],
        arguments: &'a Arguments,
    ) -> Self {
        let ([before, after], (old, new)) = (versions, finding.functions);
        let second = new.map_or((before, old), |new| (after, new));
        let names = [(before, old), second]
            .map(|(version, function)| Names::new(version.m, function, version.spans));
        Self {
            finding,
            versions,
            arguments,
            names,
            verdict: api::Verdict::default(),
            details: Vec::new(),
        }
    }

    pub fn add_to(mut self, report: &mut Report) {
        self.verdict.function = self.names[0].function();
        (self.verdict.agreement, self.verdict.message) = match &self.finding.judgement {
            None => {
                (Agreement::Unsure, "cannot tell: the second side does not define it".to_owned())
            }
            Some(judgement) => {
                self.verdict.inputs = judgement.compared;
                match &judgement.verdict {
                    Verdict::Refines => (Agreement::Same, self.agreement(judgement)),
                    Verdict::Differs(case) => {
                        (Agreement::Differs, format!("differs: {}", self.case(case)))
                    }
                    Verdict::Unsure(doubt) => {
                        (Agreement::Unsure, format!("cannot tell: {}", self.doubt(doubt)))
                    }
                }
            }
        };
        let mut text = format!("{}: {}\n", self.verdict.function, self.verdict.message);
        for (label, detail) in &self.details {
            _ = writeln!(text, "  {:<7} {detail}", format!("{label}:"));
        }
        report.output += &printable(&text);
        report.verdicts.push(self.verdict);
    }

    fn agreement(
        &self,
        &Judgement { compared, set_aside, blocks: (reached, all), .. }: &Judgement,
    ) -> String {
        let mut text =
            format!("no difference on {compared} input{}", if compared == 1 { "" } else { "s" });
        if reached < all {
            _ = write!(text, ", which reached {reached} of its {all} blocks");
        }
        if set_aside > 0 {
            _ = write!(text, "; {set_aside} more set aside");
        }
        text
    }

    fn doubt(&mut self, doubt: &Doubt) -> String {
        match doubt {
            Doubt::OtherType => "the two have different types".to_owned(),
            Doubt::Stopped(side, stop) => self.stop(*side, stop),
            Doubt::NoInput(stop) => {
                format!("no input ran to its end; on the first, {}", self.stop(Side::Before, stop))
            }
            Doubt::Choice(case) => format!(
                "{}, but the language leaves a choice there (fast-math, an approximation, undef, freeze or the order of lanes)",
                self.case(case)
            ),
        }
    }

    fn stop(&mut self, side: Side, stop: &Stop) -> String {
        if let Some(place) = stop.place {
            let line = self.line(side, place.inst);
            self.details.push(("at", line));
        }
        format!(
            "{}{}",
            if side == Side::After { "on the second side, " } else { "" },
            Names::cause(stop)
        )
    }

    /// The instruction, after the place in its file that it came from.
    fn line(&mut self, side: Side, inst: Inst) -> String {
        let (file, names) = (self.versions[side as usize].file, &mut self.names[side as usize]);
        let place = names
            .span(inst)
            .map(|span| format!("{}:{}: ", file.unwrap_or("<stdin>"), span.start.line));
        place.unwrap_or_default() + &names.inst(inst)
    }

    fn case(&mut self, case: &Case) -> String {
        let Case { launch, mismatch, round, steps } = case;
        self.verdict.quick_check =
            vec![format!("--inputs={}", 2 * (round + 2)), format!("--steps={}", 10 * steps + 1000)];
        if let Some((side, place)) = mismatch.place() {
            let line = self.line(side, place.inst);
            self.details.extend([("at", line), ("in", Names::lane(place, launch.geometry))]);
            let mut site = self.names[side as usize].site(place);
            site.is_after = side == Side::After;
            self.verdict.site = Some(site);
        }
        if let Mismatch::Stops(stop) = mismatch
            && let Some((what, inst)) = stop.related
        {
            let line = self.line(Side::After, inst);
            self.details.push(("note", format!("{what}: {line}")));
        }
        if let Some(culprit) = &self.finding.culprit {
            self.details.push(("pass", format!("{}, step {}", culprit.pass, culprit.step + 1)));
            (self.verdict.pass, self.verdict.step) =
                (Some(culprit.pass.clone()), Some(culprit.step));
            self.verdict.site.clone_from(&culprit.site);
        }
        self.input(case);
        mismatch.describe(&mut |holder| self.names[0].holder(holder))
    }

    /// The arguments by name, and a command for each side.
    fn input(&mut self, Case { launch, mismatch, .. }: &Case) {
        let Some(pair) = &self.finding.pair else { return };
        let spelt = launch::spell(
            launch,
            &pair.interface,
            &self.finding.plan.wishes,
            &self.arguments.options,
        );
        let values = spelt.iter().filter_map(|(word, _)| word.strip_prefix("--arg="));
        let named: Vec<String> = values
            .enumerate()
            .map(|(index, value)| format!("{} = {value}", self.names[0].parameter(index)))
            .collect();
        self.details.extend((!named.is_empty()).then(|| ("input", named.join("; "))));

        let name = &self.verdict.function;
        let kernel =
            format!("--{}={}", KERNEL.name, if name.contains('"') { name } else { &name[1..] });
        let is_in_variable =
            matches!(mismatch, Mismatch::Value { spot: Spot::Element(Holder::Variable(_), _), .. });
        let globals = is_in_variable.then(|| format!("--{}", GLOBALS.name));
        self.verdict.launch = [kernel]
            .into_iter()
            .chain(spelt.into_iter().map(|(word, _)| word))
            .chain(globals)
            .collect();

        let unwanted =
            [launch::SWITCHES, OWN, &[&PIPELINE, &OUTPUT, &TEXT, &DISABLE_OUTPUT]].concat();
        let is_kept = |name: &str| name == "steps" || unwanted.iter().all(|it| it.name != name);
        let target: Vec<String> = self.arguments.spelt(|switch| is_kept(switch.name)).collect();
        let passes = (!self.arguments.passes.is_empty())
            .then(|| format!("-passes={}", self.arguments.passes));
        for (label, version, passes) in
            [("before", self.versions[0], None), ("after", self.versions[1], passes)]
        {
            let file = version.file.map(|it| {
                if it.starts_with('-') && it != "-" { format!("./{it}") } else { it.to_owned() }
            });
            let words = file.iter().chain(&target).chain(&passes).chain(&self.verdict.launch);
            self.details.push((label, format!("wavepass run {}", shell_line(words))));
        }
    }
}
