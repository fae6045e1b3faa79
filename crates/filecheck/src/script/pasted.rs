//! Finds the `opt` commands in a bug report or a transcript.

use super::Line;
use super::directives::placed_lines;

/// What ends a line that goes on, in a POSIX shell, in `cmd` and in PowerShell.
const CONTINUATIONS: [&str; 3] = ["\\", " ^", " `"];
/// LLVM's crash dump lists the arguments after this, with no quoting.
const CRASH_DUMP: &str = "Program arguments: ";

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
        if let Some(open) = commands.last_mut()
            && let Some(start) = before_continuation(&open.text)
        {
            open.text = format!("{start} {bare}");
            open.place.end = place.end;
        } else if let Some(text) = pasted_command(bare) {
            commands.push(Line { place, text, expanded: Ok(String::new()) });
        }
    }
    for command in &mut commands {
        let text = command.text.split(" # ").next().unwrap_or_default();
        command.expanded = match before_continuation(text) {
            None => Ok(with_forward_slashes(text)),
            Some(_) => Err("the line ends in a backslash, but nothing continues it".to_owned()),
        };
    }
    commands
}

fn before_continuation(text: &str) -> Option<&str> {
    CONTINUATIONS.iter().find_map(|mark| text.strip_suffix(mark)).map(str::trim_end)
}

/// A shell would take the backslashes of a Windows path, as in `.\bin\opt.exe`, for escapes.
fn with_forward_slashes(command: &str) -> String {
    let is_path =
        |word: &str| word.contains(":\\") || word.contains(".\\") || word.contains(".exe");
    let words =
        command.split(' ').map(|it| if is_path(it) { it.replace('\\', "/") } else { it.into() });
    words.collect::<Vec<_>>().join(" ")
}

/// The command on a line such as `$ build/bin/opt -S x.ll` or ``Run `opt -S x.ll` to see it``.
fn pasted_command(line: &str) -> Option<String> {
    // The page asks after every edit, and nearly every line is IR.
    if !["opt", "llvm-split", "wavepass"].iter().any(|name| line.contains(name)) {
        return None;
    }
    if let Some((_, arguments)) = line.split_once(CRASH_DUMP) {
        let needs_quotes =
            |word: &str| word.contains(['<', '>', '(', ';', '|', '&']) && !word.contains('"');
        let quoted =
            |word: &str| if needs_quotes(word) { format!("'{word}'") } else { word.to_owned() };
        let command = arguments.split_whitespace().map(quoted).collect::<Vec<_>>().join(" ");
        return runs_a_tool(&command).then_some(command);
    }
    let in_list =
        line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '*', '.', ')']);
    let after_prompt =
        ["$ ", "% ", "# ", "> ", ": "].map(|prompt| Some(line.split_once(prompt)?.1));
    let item = in_list.and_then(|rest| rest.strip_prefix(' '));
    let in_backticks = line.split('`').skip(1).step_by(2);
    let is_command = |text: &&str| runs_a_tool(text);
    let starts = after_prompt.into_iter().chain([item]).flatten();
    let whole = Some(line).filter(|line| starts_with_tool(line));
    in_backticks
        .chain(whole)
        .chain(starts)
        .chain([line])
        .map(str::trim)
        .find(is_command)
        .map(str::to_owned)
}

/// Also after a `|`, as in `clang ... | opt`, or after `cd build &&`.
fn runs_a_tool(command: &str) -> bool {
    let later = [" | ", " && ", "; "].into_iter().flat_map(|joint| command.split(joint).skip(1));
    [command].into_iter().chain(later).any(starts_with_tool)
}

fn starts_with_tool(command: &str) -> bool {
    let mut words = command.split_whitespace();
    let program = match words.next().map(tool_name) {
        Some("wavepass") => words.next().filter(|&it| matches!(it, "opt" | "split")).map(|_| "opt"),
        program => program,
    };
    // An option among the first words tells a command from a sentence about opt.
    let is_option = |word: &str| word.starts_with('-') || matches!(word, "\\" | "^" | "`");
    matches!(program, Some("opt" | "clspv-opt" | "llvm-split")) && words.take(3).any(is_option)
}

/// A program's name without its folder, its version and `.exe`.
pub fn tool_name(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe");
    match name.rsplit_once('-') {
        Some((stem, version)) if version.bytes().all(|byte| byte.is_ascii_digit()) => stem,
        _ => name,
    }
}
