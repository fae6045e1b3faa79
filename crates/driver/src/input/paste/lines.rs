//! Tells the lines of IR from those of the Markdown, transcript or log around it.

use std::ops::Range;

use memchr::memmem;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Starts a top-level entity, which shows that the lines around it are IR.
    Entity,
    Fence,
    Banner,
    /// Names a function within the diff of a module.
    Heading,
    /// Starts a file within a patch.
    PatchedFile,
    Prompt,
    /// A tool's remark, warning or error.
    Message,
    /// Sentences, such as Markdown has outside its code blocks.
    Prose,
    /// Anything else. Among IR it is left for the parser to judge, so no mistake is hidden.
    Other,
}

impl Kind {
    pub fn is_ir(self) -> bool {
        matches!(self, Self::Entity | Self::Other)
    }

    fn separates(self) -> bool {
        matches!(self, Self::Fence | Self::Banner | Self::PatchedFile | Self::Prompt | Self::Prose)
    }
}

pub(super) struct Line {
    pub kind: Kind,
    /// The indentation, with the `>` marks of a quotation.
    pub quote_marks: Range<usize>,
    /// The rest, without the line's end.
    pub text: Range<usize>,
}

impl Line {
    pub fn whole(&self) -> Range<usize> {
        self.quote_marks.start..self.text.end
    }

    /// What a banner or a prompt says about the module that follows it.
    pub fn title(&self, text: &[u8]) -> Option<String> {
        let line = String::from_utf8_lossy(&text[self.text.clone()]);
        let title = line.trim_matches([';', '#', '*', ':', ' ']).trim_start_matches("IR Dump ");
        let title = title
            .rsplit_once(" b/")
            .filter(|_| self.kind == Kind::PatchedFile)
            .map_or(title, |(_, it)| it);
        matches!(self.kind, Kind::Banner | Kind::PatchedFile | Kind::Prompt)
            .then(|| title.chars().take(100).collect())
    }
}

pub(super) fn classify(text: &[u8]) -> Vec<Line> {
    let mut lines = split(text);
    let mut in_function = false;
    let mut continues_prompt = false;
    for line in &mut lines {
        let words = &text[line.text.clone()];
        line.kind = if continues_prompt { Kind::Prompt } else { kind_of(words, in_function) };
        continues_prompt = line.kind == Kind::Prompt && words.ends_with(b"\\");
        in_function = (in_function || line.kind == Kind::Entity && words.starts_with(b"define"))
            && !line.kind.separates()
            && !words.starts_with(b"}")
            && !words.ends_with(b" }");
    }
    mark_quoted_source(&mut lines, text);
    mark_prose_outside_fences(&mut lines);
    mark_prose_around_indented_code(&mut lines, text);
    lines
}

/// The runs of lines that each hold a module or, after one that does, the blocks of a diff.
pub(super) fn modules(lines: &[Line], is_diff: bool) -> Vec<Range<usize>> {
    let (mut start, mut follows_module) = (0, false);
    let runs = lines.split(|line| line.kind.separates()).filter_map(|run| {
        let range = start..start + run.len();
        start = range.end + 1;
        let has_blocks = is_diff
            && follows_module
            && lines[range.start - 1].kind == Kind::Banner
            && run.iter().any(|line| line.kind == Kind::Other && !line.text.is_empty());
        follows_module |= has_entity(run);
        (has_entity(run) || has_blocks).then_some(range)
    });
    runs.collect()
}

fn has_entity(lines: &[Line]) -> bool {
    lines.iter().any(|line| line.kind == Kind::Entity)
}

fn split(text: &[u8]) -> Vec<Line> {
    let mut start = 0;
    // Old Mac files end their lines with a bare carriage return.
    let end_of_line = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = text.split(|&byte| byte == end_of_line);
    // `>` also closes a vector type, so it counts as a mark only where it quotes a whole entity.
    let is_quoted = lines.clone().any(|line| {
        line.trim_ascii_start().starts_with(b">") && is_entity(&line[indent(line, true)..])
    });
    let lines = lines.map(|line| {
        let trimmed = line.trim_ascii_end();
        let indent = indent(trimmed, is_quoted);
        let (quote_marks, words) = (start..start + indent, start + indent..start + trimmed.len());
        start += line.len() + 1;
        Line { kind: Kind::Other, quote_marks, text: words }
    });
    lines.collect()
}

/// Each line without its indentation and quote marks, so that the sign of a diff comes first.
pub(super) fn signed_lines(text: &[u8]) -> Vec<Range<usize>> {
    let without_marks =
        |line: Line| line.text.start + indent(&text[line.text.clone()], true)..line.text.end;
    split(text).into_iter().map(without_marks).collect()
}

fn indent(line: &[u8], is_quoted: bool) -> usize {
    line.iter().take_while(|&&byte| byte.is_ascii_whitespace() || is_quoted && byte == b'>').count()
}

fn kind_of(line: &[u8], in_function: bool) -> Kind {
    if line.starts_with(b"```") || line.starts_with(b"~~~") {
        Kind::Fence
    } else if line.starts_with(b"*** IR for function ") {
        Kind::Heading
    } else if line.starts_with(b"diff -") {
        Kind::PatchedFile
    } else if is_banner(line) {
        Kind::Banner
    } else if is_entity(line) {
        Kind::Entity
    } else if in_function || line.starts_with(b";") {
        Kind::Other
    } else if is_prompt(line) {
        Kind::Prompt
    } else if is_message(line) {
        Kind::Message
    } else {
        Kind::Other
    }
}

fn is_banner(line: &[u8]) -> bool {
    let comment = line.strip_prefix(b";").or(line.strip_prefix(b"#"));
    comment.unwrap_or(line).trim_ascii_start().starts_with(b"*** IR ")
}

pub(super) fn is_entity(line: &[u8]) -> bool {
    let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    match [(); 3].map(|()| words.next().unwrap_or_default()) {
        [b"define" | b"declare", ..] => line.contains(&b'@'),
        [b"target", b"triple" | b"datalayout", _] | [b"attributes", _, b"="] => true,
        [b"source_filename" | [b'@' | b'!', ..], b"=", _] | [[b'%', ..], b"=", b"type"] => true,
        _ => false,
    }
}

/// `$ opt`, `me@box:~$ opt`, `% opt`, `PS C:\> opt` and their like, and the end of a here-document.
fn is_prompt(line: &[u8]) -> bool {
    let is_windows = line.starts_with(b"PS ") || line.get(1..3) == Some(br":\");
    if is_windows && line.contains(&b'>') || line == b"EOF" || line.starts_with("❯".as_bytes()) {
        return true;
    }
    let Some(sign) = line.iter().position(|byte| b"$#%".contains(byte)) else { return false };
    let (before, after) = (&line[..sign], &line[sign + 1..]);
    let names_a_shell = before.iter().any(|byte| b"@~/-".contains(byte))
        && !before.iter().any(|byte| b"=\"".contains(byte));
    (before.is_empty() || names_a_shell)
        && after.first().is_none_or(|&byte| byte == b' ')
        && !after.trim_ascii_start().starts_with(b"=")
}

fn is_message(line: &[u8]) -> bool {
    const STARTS: [&str; 5] =
        ["Running pass: ", "Running analysis: ", "Invalidating ", "Printing <null>", "WARNING: "];
    let head = line.split(|byte| b"\";".contains(byte)).next().unwrap_or(line);
    STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
        || ["error: ", "warning: ", "remark: ", "note: "].iter().any(|word| {
            memmem::find(head, word.as_bytes())
                .is_some_and(|at| at == 0 || head[..at].ends_with(b": "))
        })
}

/// A message may quote a line of source, with a caret below it.
fn mark_quoted_source(lines: &mut [Line], text: &[u8]) {
    for at in 2..lines.len() {
        if lines[at - 2].kind == Kind::Message && text[lines[at].text.clone()] == *b"^" {
            (lines[at - 1].kind, lines[at].kind) = (Kind::Message, Kind::Message);
        }
    }
}

/// A copy may start within a block, so the fences count only if one of them encloses IR.
fn mark_prose_outside_fences(lines: &mut [Line]) {
    let is_fence = |line: &Line| line.kind == Kind::Fence;
    if lines.split(is_fence).skip(1).step_by(2).any(has_entity) {
        let outside = lines.split_mut(is_fence).step_by(2);
        outside.flatten().for_each(|line| line.kind = Kind::Prose);
    }
}

/// Markdown's other kind of code block is indented by four columns, between paragraphs.
fn mark_prose_around_indented_code(lines: &mut [Line], text: &[u8]) {
    let is_indented = |line: &Line| {
        line.quote_marks.len() >= 4 || text[line.quote_marks.clone()].contains(&b'\t')
    };
    if !lines.iter().filter(|line| line.kind == Kind::Entity).all(is_indented) {
        return;
    }
    for line in lines.iter_mut().filter(|line| line.kind == Kind::Other && !is_indented(line)) {
        if text[line.text.clone()].first().is_some_and(u8::is_ascii_uppercase) {
            line.kind = Kind::Prose;
        }
    }
}
