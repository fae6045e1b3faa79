//! Finds the `opt` commands in a bug report or a transcript.

use super::Line;
use super::directives::placed_lines;

/// The commands of a text that are not RUN lines, in order.
pub fn pasted_commands(text: &[u8]) -> Vec<Line> {
    let mut commands = Vec::<Line>::new();
    for (place, raw) in placed_lines(text) {
        let line = String::from_utf8_lossy(raw);
        let bare = line.trim_start_matches(|c: char| c.is_whitespace() || ";>".contains(c));
        if bare == "END." {
            break;
        } else if line.contains("RUN:") || line.contains("DEFINE:") {
            continue;
        }
        if let Some(open) = commands.last_mut().filter(|last| last.text.ends_with('\\')) {
            open.text.truncate(open.text.trim_end_matches(['\\', ' ', '\t']).len());
            open.text.extend([" ", bare]);
            open.place.end = place.end;
        } else if let Some(command) = pasted_command(bare) {
            commands.push(Line { place, text: command.to_owned(), expanded: Ok(String::new()) });
        }
    }
    for command in &mut commands {
        command.expanded = match command.text.split(" # ").next() {
            Some(text) if !text.ends_with('\\') => Ok(text.to_owned()),
            _ => Err("the line ends in a backslash, but nothing continues it".to_owned()),
        };
    }
    commands
}

/// The command on a line such as `$ build/bin/opt -S x.ll` or ``Run `opt -S x.ll` to see it``.
fn pasted_command(line: &str) -> Option<&str> {
    // The page asks after every edit, and nearly every line is IR.
    if !line.contains("opt") && !line.contains("llvm-split") {
        return None;
    }
    let after_prompt = ["$ ", "% ", "# ", ": "].map(|prompt| Some(line.split_once(prompt)?.1));
    let candidates = line.split('`').skip(1).step_by(2).chain([line]);
    candidates.chain(after_prompt.into_iter().flatten()).map(str::trim).find(|command| {
        let mut words = command.split_whitespace();
        let is_ours = |tool| matches!(tool, "opt" | "clspv-opt" | "llvm-split");
        // An option among the first words tells a command from a sentence about opt.
        words.next().map(tool_name).is_some_and(is_ours)
            && words.take(3).any(|word| word.starts_with('-') || word == "\\")
    })
}

/// A program's name without its folder, its version and `.exe`.
pub fn tool_name(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe");
    match name.rsplit_once('-') {
        Some((stem, version)) if version.bytes().all(|byte| byte.is_ascii_digit()) => stem,
        _ => name,
    }
}
