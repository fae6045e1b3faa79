//! The steps of a log of dumps. A pass over one function prints that function alone, so the rest of
//! its step comes from the dumps before it.

use std::ops::Range;

use indexmap::IndexMap;
use memchr::memmem;
use rustc_hash::FxBuildHasher;

use super::lines::{Kind, Line};
use super::renumbered::Renumbering;
use crate::input::spans::Assembly;

/// The lines of one function.
#[derive(Clone)]
pub(super) struct Definition {
    /// The `define` line. A diff does not repeat it, and then it is that of an earlier dump.
    pub header: usize,
    /// Without the closing brace.
    pub body: Range<usize>,
}

type Definitions<'t> = IndexMap<&'t [u8], Definition, FxBuildHasher>;

pub(super) struct Log<'t> {
    pub text: &'t [u8],
    pub lines: &'t [Line],
    /// The lines of each step.
    pub steps: &'t [Range<usize>],
}

/// The name after the first `@`, without any quotes.
fn defined_name(header: &[u8]) -> &[u8] {
    let rest = header.splitn(2, |&byte| byte == b'@').nth(1).unwrap_or_default();
    let (rest, end) = rest.strip_prefix(b"\"").map_or((rest, b'('), |quoted| (quoted, b'"'));
    rest.split(|&byte| byte == end).next().unwrap_or_default()
}

/// The function that a banner such as `*** IR Dump After X on f ***` is about.
fn subject(banner: &[u8]) -> Option<&[u8]> {
    let marks = [&b" on "[..], b" for function "];
    let start = marks.iter().find_map(|mark| Some(memmem::find(banner, mark)? + mark.len()))?;
    banner[start..].strip_suffix(b" ***")
}

impl<'t> Log<'t> {
    pub fn line(&self, index: usize) -> &'t [u8] {
        &self.text[self.lines[index].text.clone()]
    }

    fn is_whole(&self, step: usize) -> bool {
        let starts_module = |index| {
            let starts = ["; ModuleID", "source_filename", "target "];
            starts.iter().any(|start| self.line(index).starts_with(start.as_bytes()))
        };
        let banner = self.steps[step].start.checked_sub(1).map(|index| self.lines[index].kind);
        banner != Some(Kind::Banner) || self.steps[step].clone().any(starts_module)
    }

    /// The functions that a step prints. `known` has the headers that a diff leaves out.
    fn definitions(&self, step: usize, known: &Definitions<'t>) -> Definitions<'t> {
        let (lines, mut found) = (self.steps[step].clone(), Definitions::default());
        let has_headers = lines.clone().any(|index| self.lines[index].kind == Kind::Entity);
        let starts = |&index: &usize| match has_headers {
            true => self.line(index).starts_with(b"define "),
            false => matches!(self.lines[index].kind, Kind::Banner | Kind::Heading),
        };
        let ends = |&index: &usize| starts(&index) || self.line(index) == b"}";
        for start in (lines.start.saturating_sub(1)..lines.end).filter(starts) {
            let body = start + 1..(start + 1..lines.end).find(ends).unwrap_or(lines.end);
            let earlier = subject(self.line(start)).and_then(|name| known.get_key_value(name));
            match earlier {
                _ if has_headers => {
                    found.insert(defined_name(self.line(start)), Definition { header: start, body })
                }
                Some((&name, earlier)) => {
                    found.insert(name, Definition { header: earlier.header, body })
                }
                None => None,
            };
        }
        found
    }

    /// The lines of a whole dump, in runs, with the name of each function that stands between them.
    fn outline(
        &self,
        step: usize,
        definitions: &Definitions<'t>,
    ) -> Vec<(Range<usize>, Option<&'t [u8]>)> {
        let (mut outline, mut start) = (Vec::new(), self.steps[step].start);
        for (&name, definition) in definitions {
            outline.push((start..definition.header, Some(name)));
            start = definition.body.end + 1;
        }
        outline.push((start..self.steps[step].end, None));
        outline
    }

    /// The module as of `step`, and the step that its globals and metadata are from. `None` if the
    /// step is whole as it stands, or no whole one comes before it.
    pub fn assemble(&self, step: usize) -> Option<(Assembly, usize)> {
        let base = (0..=step).rfind(|&it| self.is_whole(it)).filter(|&base| base != step)?;
        let original = self.definitions(base, &Definitions::default());
        let mut latest = original.clone();
        for later in base + 1..=step {
            latest.extend(self.definitions(later, &latest));
        }
        let mut renumbering = Renumbering::new(self, self.steps[base].clone(), &original);
        let mut assembly = Assembly::default();
        let mut define = |assembly: &mut Assembly, name: &[u8]| {
            let (definition, old) = (&latest[name], original.get(name));
            let is_newer = |index: usize| index >= self.steps[base].end;
            for index in [definition.header].into_iter().chain(definition.body.clone()) {
                let line = match index == definition.header {
                    _ if !self.lines[index].kind.is_ir() => continue,
                    _ if !is_newer(index) => self.line(index).to_vec(),
                    true => renumbering.header(index, old),
                    false => renumbering.instruction(index, name),
                };
                assembly.add_line(&line, self.lines[index].text.start);
            }
            assembly.add_line(b"}", self.lines[definition.body.end - 1].text.end);
        };
        for (lines, name) in self.outline(base, &original) {
            for index in lines.filter(|&index| self.lines[index].kind.is_ir()) {
                let line = self.line(index);
                if !(line.starts_with(b"declare ") && latest.contains_key(defined_name(line))) {
                    assembly.add_line(line, self.lines[index].text.start);
                }
            }
            name.inspect(|name| define(&mut assembly, name));
        }
        latest.keys().skip(original.len()).for_each(|name| define(&mut assembly, name));
        for (line, origin) in renumbering.new_groups() {
            assembly.add_line(&line, self.lines[origin].text.start);
        }
        Some((assembly, base))
    }

    /// The first step at which a line comes to match, or the last stops to, and which it was.
    pub fn first_change(&self, matches: &mut dyn FnMut(&[u8]) -> bool) -> Option<(usize, bool)> {
        let mut any = |mut lines: Range<usize>| lines.any(|index| matches(self.line(index)));
        let (mut known, mut matching) =
            (Definitions::default(), indexmap::IndexSet::<_, FxBuildHasher>::default());
        let (mut is_outside_functions, mut was_there) = (false, None);
        for step in 0..self.steps.len() {
            let printed = self.definitions(step, &known);
            if self.is_whole(step) {
                is_outside_functions =
                    self.outline(step, &printed).into_iter().any(|(lines, _)| any(lines));
                known.clear();
                matching.clear();
            }
            for (&name, Definition { header, body }) in &printed {
                if any(*header..header + 1) || any(body.clone()) {
                    matching.insert(name);
                } else {
                    matching.swap_remove(name);
                }
            }
            known.extend(printed);
            let is_there = is_outside_functions || !matching.is_empty();
            if was_there.replace(is_there) == Some(!is_there) {
                return Some((step, is_there));
            }
        }
        None
    }
}
