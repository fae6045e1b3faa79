//! Puts what a run leaves behind into words.

use wavepass_api::{Diagnostic, Site, Span, Topic};
use wavepass_interp::{
    Cause, Geometry, Holder, Interface, Leaf, Outcome, Place, Scalar, Stop, spell_scalar,
};
use wavepass_ir::{Function, Inst, Module, Value};
use wavepass_text::Printer;

use crate::input::spans::Spans;

pub(crate) struct Names<'a> {
    m: &'a Module,
    function: Function,
    spans: &'a Spans<'a>,
    printer: Printer<'a>,
}

impl<'a> Names<'a> {
    pub fn new(m: &'a Module, function: Function, spans: &'a Spans<'a>) -> Self {
        Self { m, function, spans, printer: Printer::new(m) }
    }

    pub fn value(&mut self, value: impl Into<Value>) -> String {
        self.printer.operand_text(value.into())
    }

    pub fn function(&mut self) -> String {
        self.value(self.function)
    }

    pub fn parameter(&mut self, index: usize) -> String {
        self.m.args(self.function).nth(index).map(|arg| self.value(arg)).unwrap_or_default()
    }

    pub fn holder(&mut self, holder: Holder) -> String {
        match holder {
            Holder::Parameter(index) => self.parameter(index),
            Holder::Variable(variable) => self.value(variable),
        }
    }

    /// On one line, and without its metadata.
    pub fn inst(&mut self, inst: Inst) -> String {
        let text = self.printer.inst_text(inst);
        let line = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let attached = line.rmatch_indices(", !").take(self.m.attachments(inst).len());
        line[..attached.last().map_or(line.len(), |(at, _)| at)].to_owned()
    }

    pub fn span(&self, inst: Inst) -> Option<Span> {
        self.spans.of_origin(self.m.origin(inst))
    }

    pub fn site(&self, place: Place) -> Site {
        let mut site = Site::default();
        (site.group, site.wave, site.lane, site.row) =
            (place.group, place.wave, place.lane, place.row);
        site.span = self.span(place.inst);
        site
    }

    /// Such as "group 1,0, wave 0, lane 5".
    pub fn lane(place: Place, geometry: Geometry) -> String {
        let id = geometry.group_id(place.group);
        let axes = geometry.grid.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
        let group = id[..axes].iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        format!("group {group}, wave {}, lane {}", place.wave, place.lane)
    }

    /// What happened, with no place.
    pub fn cause(stop: &Stop) -> String {
        match stop.cause {
            Cause::Undefined => format!("undefined behaviour: {}", stop.message),
            Cause::NotModelled => format!("not modelled: {}", stop.message),
            Cause::Trap | Cause::Endless | Cause::Limit => stop.message.clone(),
        }
    }

    /// A note on the other instruction that had a part in it, if there is one, and then the error.
    pub fn diagnostics(
        &mut self,
        stop: &Stop,
        geometry: Option<Geometry>,
    ) -> (Option<Diagnostic>, Diagnostic) {
        let is_certain = matches!(stop.cause, Cause::Undefined | Cause::Trap);
        let mut error = Diagnostic::error(
            if is_certain { Topic::Undefined } else { Topic::Undecided },
            Self::cause(stop),
        );
        if let Some((place, geometry)) = stop.place.zip(geometry) {
            error.message += &format!(", in {}", Self::lane(place, geometry));
            error.span = self.span(place.inst);
        }
        if stop.message.contains("lane-instructions") {
            error.hint = Some("if the code does end, raise the limit with --steps".to_owned());
        }
        let note = stop.related.map(|(what, inst)| {
            let mut note = Diagnostic::note(error.topic, what);
            note.span = self.span(inst);
            if note.span.is_none() {
                note.message += &format!(": {}", self.inst(inst));
            }
            note
        });
        (note, error)
    }

    /// Says so if the result would be another on a machine whose lanes do not run in lockstep.
    pub fn lockstep_warning(&self, outcome: &Outcome) -> Option<Diagnostic> {
        let message = "two lanes of a wave access the same byte with no barrier between, so the result rests on their lockstep";
        let mut warning = Diagnostic::warning(Topic::Launch, message);
        warning.span = self.span(outcome.first_in_lockstep?);
        Some(warning)
    }

    /// The name and the values of each buffer, and of what was returned. `most` limits the values.
    pub fn results(
        &mut self,
        outcome: &Outcome,
        interface: &Interface,
        most: usize,
    ) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        for &region in &outcome.regions {
            lines.push((
                self.holder(region.holder),
                list(&mut outcome.values(region).map(|it| (region.element, it)), most),
            ));
        }
        if !outcome.returned.is_empty() {
            let mut values =
                interface.result.iter().copied().cycle().zip(outcome.returned.iter().cloned());
            lines.push(("ret".to_owned(), list(&mut values, most)));
        }
        lines
    }
}

fn list(values: &mut dyn Iterator<Item = (Leaf, Scalar)>, most: usize) -> String {
    let mut text = String::new();
    for (index, (leaf, value)) in values.enumerate() {
        text += if index == 0 { "" } else { " " };
        if index == most {
            return text + "…";
        }
        spell_scalar(&mut text, leaf, &value);
    }
    text
}
