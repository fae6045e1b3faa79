//! LLVM numbers attribute groups and metadata anew for each dump, and prints their contents only in
//! a whole one. This finds what the numbers of a function's dump most likely stood for.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::log::{Definition, Log};

const ATTRIBUTES_COMMENT: &[u8] = b"; Function Attrs:";

/// What an instruction does and to what, with the kind of an attachment on it.
type Use = (Vec<u8>, Vec<u8>);

pub(super) struct Renumbering<'l, 't> {
    log: &'l Log<'t>,
    /// What the whole dump defines, by its `#N`.
    groups: FxHashMap<&'t [u8], &'t [u8]>,
    new_groups: Vec<(Vec<u8>, usize)>,
    /// Each `!N` or `#N` that the whole dump has for a use, in one function and in any.
    numbers: FxHashMap<(Option<Vec<u8>>, Use), Numbers<'t>>,
}

type Numbers<'t> = IndexSet<&'t [u8], FxBuildHasher>;

fn words(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(|byte| b" ,(".contains(byte)).filter(|word| !word.is_empty())
}

fn is_numbered(word: &[u8], sign: u8) -> bool {
    matches!(word, [first, digits @ ..] if *first == sign && !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

/// The opcode, and the callee or else the first type.
fn operation(line: &[u8]) -> Vec<u8> {
    let mut words =
        words(line).skip_while(|word| word.starts_with(b"%") || matches!(*word, b"=" | b"tail"));
    let opcode = words.next().unwrap_or_default();
    let subject =
        if opcode == b"call" { words.find(|word| word.starts_with(b"@")) } else { words.next() };
    [opcode, b" ", subject.unwrap_or_default()].concat()
}

/// Each attachment and attribute group of an instruction: its kind, its number, and where both lie.
fn references(line: &[u8]) -> Vec<(&[u8], &[u8], Range<usize>)> {
    let mut found = Vec::new();
    let mut end = line.len();
    while let Some(comma) = memmem::rfind(&line[..end], b", !") {
        let &[kind, number] = &words(&line[comma..end]).collect::<Vec<_>>()[..] else { break };
        if !is_numbered(number, b'!') {
            break;
        }
        found.push((kind, number, comma..end));
        end = comma;
    }
    let group = words(&line[..end]).next_back().filter(|word| is_numbered(word, b'#'));
    found.extend(group.map(|group| (&b""[..], group, end - group.len()..end)));
    found
}

fn group_of(header: &[u8]) -> Option<&[u8]> {
    words(header).rfind(|word| is_numbered(word, b'#'))
}

impl<'l, 't> Renumbering<'l, 't> {
    pub fn new(
        log: &'l Log<'t>,
        whole: Range<usize>,
        definitions: &IndexMap<&'t [u8], Definition, FxBuildHasher>,
    ) -> Self {
        let groups = whole.filter_map(|index| {
            let line = log.line(index).strip_prefix(b"attributes ")?.strip_suffix(b"}")?;
            Some((words(line).next()?, &line[memchr::memchr(b'{', line)? + 1..]))
        });
        let mut numbers: FxHashMap<_, IndexSet<_, _>> = FxHashMap::default();
        for (&name, definition) in definitions {
            for line in definition.body.clone().map(|index| log.line(index)) {
                for (kind, number, _) in references(line) {
                    for owner in [Some(name.to_vec()), None] {
                        numbers
                            .entry((owner, (operation(line), kind.to_vec())))
                            .or_default()
                            .insert(number);
                    }
                }
            }
        }
        Self { log, groups: groups.collect(), new_groups: Vec::new(), numbers }
    }

    /// The comment above a function lists its attributes, but for the strings, which it had before.
    pub fn header(&mut self, index: usize, earlier: Option<&Definition>) -> Vec<u8> {
        let (line, old) = (self.log.line(index), earlier.map(|it| self.log.line(it.header)));
        let listed = self.log.line(index - 1).strip_prefix(ATTRIBUTES_COMMENT).unwrap_or_default();
        let old_group = group_of(old.unwrap_or(line)).and_then(|group| self.groups.get(group));
        let strings = old_group.and_then(|group| Some(&group[memchr::memchr(b'"', group)?..]));
        let contents = [listed, b" ", strings.unwrap_or_default()].concat();

        let mut header = line.to_vec();
        let number = self.groups.len() + self.new_groups.len();
        let new =
            if contents.trim_ascii().is_empty() { String::new() } else { format!("#{number}") };
        if let Some((old, at)) = group_of(line).and_then(|it| Some((it, memmem::rfind(line, it)?)))
        {
            header.splice(at..at + old.len(), new.bytes());
        }
        if !new.is_empty() {
            self.new_groups.push((
                [b"attributes ", new.as_bytes(), b" = {", &contents, b" }"].concat(),
                index,
            ));
        }
        let subprogram = |line: &[u8]| memmem::rfind(line, b" !dbg !");
        if let (Some(at), Some((old, old_at))) =
            (subprogram(&header), old.and_then(|it| Some((it, subprogram(it)?))))
        {
            header.splice(at.., old[old_at..].iter().copied());
        }
        header
    }

    /// A number stays if the whole dump has it on a like instruction of `function`. Else it becomes
    /// the only one that such instructions had there, or in any function, or it is dropped.
    pub fn instruction(&self, index: usize, function: &[u8]) -> Vec<u8> {
        let line = self.log.line(index);
        let mut renumbered = line.to_vec();
        for (kind, number, place) in references(line) {
            let of = |owner| self.numbers.get(&(owner, (operation(line), kind.to_vec())));
            let meant = match (of(Some(function.to_vec())), of(None)) {
                (Some(own), _) if own.contains(number) => continue,
                (own, any) => own.or(any).filter(|numbers| numbers.len() == 1).map(|it| it[0]),
            };
            match meant {
                Some(meant) => {
                    renumbered.splice(place.end - number.len()..place.end, meant.to_vec())
                }
                None => renumbered.splice(place, Vec::new()),
            };
        }
        renumbered
    }

    /// The lines that define the groups which `header` has named, each with that header's line.
    pub fn new_groups(self) -> Vec<(Vec<u8>, usize)> {
        self.new_groups
    }
}
