//! Lists what the engine offers: as data for the page, and as text for `--help`.

use std::fmt::Write;

use wavepass_api::{Catalogue, PassInfo, PassLevel, ProcessorInfo, Share, SwitchInfo, TripleInfo};
use wavepass_ir::{Arrange, Triple};
use wavepass_passes::{Level, PASSES, PassEntry, Switch, SwitchKind};
use wavepass_target::{COMMON_TRIPLES, Family, Processor};

use crate::arguments::switches;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LLVM_VERSION: &str = "22.1.8";

/// The passes, switches and targets of this release.
pub fn catalogue() -> Catalogue {
    let mut catalogue = Catalogue::default();
    catalogue.version = VERSION.to_owned();
    catalogue.llvm_version = LLVM_VERSION.to_owned();
    catalogue.passes = passes();
    catalogue.switches = switches::all().into_iter().map(switch_info).collect();
    catalogue.triples = COMMON_TRIPLES.iter().map(triple_info).collect();
    for family in Family::ALL {
        let processors = family.processors().into_iter();
        catalogue.processors.extend(processors.map(|processor| processor_info(family, processor)));
    }
    catalogue
}

fn triple_info(&(name, description): &(&str, &str)) -> TripleInfo {
    let mut info = TripleInfo::default();
    info.name = name.to_owned();
    info.description = description.to_owned();
    info.family = Family::of(&Triple::parse(name.as_bytes())).map_or("", Family::name).to_owned();
    info
}

fn processor_info(family: Family, processor: Processor) -> ProcessorInfo {
    let mut info = ProcessorInfo::default();
    info.name = processor.name.to_owned();
    info.family = family.name().to_owned();
    info.generation = processor.generation.to_owned();
    info.wave_sizes = processor.wave_sizes.to_vec();
    info
}

fn passes() -> Vec<PassInfo> {
    let mut entries = PASSES.to_vec();
    entries.arrange_by_key(|entry| (entry.name, entry.level()));
    // A name that works at both levels, such as `verify`, means the module pass at the top.
    entries.dedup_by_key(|entry| entry.name);
    entries.into_iter().map(pass_info).collect()
}

fn pass_info(entry: &PassEntry) -> PassInfo {
    let mut info = PassInfo::default();
    info.name = entry.name.to_owned();
    info.description = entry.description.to_owned();
    info.level = match entry.level() {
        Level::Module => PassLevel::Module,
        Level::Cgscc => PassLevel::Cgscc,
        Level::Function => PassLevel::Function,
        Level::Loop => PassLevel::Loop,
    };
    info.left_out = entry.left_out.map(str::to_owned);
    info.shares = shares(entry.name);
    info.share = info.shares.first().map(|lowest| (lowest.equal, lowest.total));
    info.parameters = entry.parameters.iter().map(|&word| word.to_owned()).collect();
    info
}

fn shares(pass: &str) -> Vec<Share> {
    let read = |row: &str| {
        let [_, name, equal, total, unit, _, inputs, _] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let mut share = Share::default();
        (share.equal, share.total) = (equal.parse().ok()?, total.parse().ok()?);
        (share.unit, share.inputs) = (unit.to_owned(), inputs.to_owned());
        (name == pass).then_some(share)
    };
    let mut shares: Vec<_> = include_str!("../conformance.tsv").lines().filter_map(read).collect();
    shares.arrange_by_key(Share::per_mille);
    shares
}

fn switch_info(switch: &Switch) -> SwitchInfo {
    let readers =
        PASSES.iter().filter(|pass| pass.switches.iter().any(|it| it.name == switch.name));
    let mut info = SwitchInfo::default();
    info.name = switch.name.to_owned();
    info.description = switch.description.to_owned();
    info.value = (switch.kind != SwitchKind::Flag).then(|| switch.placeholder.to_owned());
    info.passes = readers.map(|pass| pass.name.to_owned()).collect();
    info.departs_from_llvm = switch.changes_result;
    info
}

pub(crate) fn version_text() -> String {
    format!("wavepass {VERSION}, which follows LLVM {LLVM_VERSION}\n")
}

pub(crate) fn help_text() -> String {
    let heading = "Runs LLVM's passes on textual IR, from FILE or standard input.\n\n\
                    usage: wavepass opt [OPTION]... [FILE]\n\n";
    heading.to_owned() + &option_list(&switches::all())
}

pub(crate) fn option_list(switches: &[&Switch]) -> String {
    let mut text = String::new();
    for switch in switches {
        let Switch { name, placeholder, description, kind, .. } = switch;
        let usage = match kind {
            SwitchKind::Flag => format!("-{name}"),
            SwitchKind::OptionalText => format!("-{name}[=<{placeholder}>]"),
            _ => format!("-{name}=<{placeholder}>"),
        };
        _ = writeln!(text, "  {usage:<32} {description}");
    }
    text
}

pub(crate) fn passes_text() -> String {
    let passes = passes();
    let mut text = String::new();
    for (level, heading) in [
        (PassLevel::Module, "Module"),
        (PassLevel::Cgscc, "CGSCC"),
        (PassLevel::Function, "Function"),
        (PassLevel::Loop, "Loop"),
    ] {
        _ = writeln!(text, "{heading} passes:");
        for pass in passes.iter().filter(|pass| pass.level == level) {
            let fidelity = if pass.left_out.is_some() { "subset" } else { "exact" };
            _ = writeln!(text, "  {:<24} {fidelity:<6}  {}", pass.name, pass.description);
            if !pass.parameters.is_empty() {
                _ = writeln!(text, "{:35}Parameters: {}", "", pass.parameters.join(";"));
            }
            if let Some(left_out) = &pass.left_out {
                _ = writeln!(text, "{:35}Leaves out {left_out}", "");
            }
        }
    }
    text
}
