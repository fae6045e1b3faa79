//! Finishes the translation of IR from LLVM 23 and later, and says what was translated.

use wavepass_api::{Diagnostic, Topic};
use wavepass_ir::{Module, Triple};
use wavepass_target::{Family, TargetFlags};
use wavepass_text::Translation;
use wavepass_upgrade::{NewerTriple, newer_triple, restore_attribute_values};

use super::spans::Spans;

/// Gives no note if the module is LLVM 22's own. `-mcpu` beats the processor of a triple.
pub(super) fn translate(
    module: &mut Module,
    in_text: Vec<Translation>,
    names_processor: bool,
    spans: &Spans,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let note = |what: &str| {
        Diagnostic::note(Topic::Input, format!("this IR is newer than LLVM 22: read {what}"))
    };
    let mut notes = Vec::new();
    if let Some(NewerTriple { triple, processor }) = newer_triple(&module.triple) {
        let [newer, older] = [&module.triple, &triple].map(|it| String::from_utf8_lossy(it));
        let mut what = format!("the triple '{newer}' as '{older}'");
        if let Some(processor) = processor.filter(|_| !names_processor) {
            let known =
                Family::of(&Triple::parse(&triple)).map_or(&[][..], Family::processor_names);
            if !known.contains(&processor.as_str()) {
                let message = format!("'{newer}' names {processor}, which is newer than LLVM 22");
                let hint = "-mcpu chooses another processor";
                return Err(Diagnostic::error(Topic::Target, message).with_hint(hint));
            }
            what += &format!(" with -mcpu={processor}");
            TargetFlags::new(&processor, []).stamp(module);
        }
        module.triple = triple;
        notes.push(note(&what));
    }
    let placed = |it: &Translation| note(it.description).with_span(spans.of_range(it.at..it.at));
    notes.extend(in_text.iter().map(placed));
    if !notes.is_empty() && restore_attribute_values(module) {
        notes.push(note("`\"uniform-work-group-size\"` with the value `\"true\"`"));
    }
    Ok(notes)
}
