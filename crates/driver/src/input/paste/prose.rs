//! Finds the sentences before and after the IR, where nothing sets them apart from it.

use super::lines::{Kind, Line};

/// Marks them in the lines of one module.
pub(super) fn mark_around(module: &mut [Line], text: &[u8]) {
    let is_entity = |line: &Line| line.kind == Kind::Entity;
    let (Some(first), Some(last)) =
        (module.iter().position(is_entity), module.iter().rposition(is_entity))
    else {
        return;
    };
    let mut depth = 0;
    let ends_entity = |line: &Line| {
        let code = code_of(&text[line.text.clone()]);
        depth += code
            .iter()
            .map(|byte| i64::from(b"([{".contains(byte)) - i64::from(b")]}".contains(byte)))
            .sum::<i64>();
        depth <= 0 && !matches!(code.trim_ascii_end().last(), Some(b',' | b'='))
    };
    let end = module[last..].iter().position(ends_entity).map_or(module.len(), |it| last + it + 1);
    let (before, rest) = module.split_at_mut(first);
    let after = rest[end - first..]
        .iter_mut()
        .take_while(|line| !text[line.text.clone()].starts_with(b"{"));
    for line in before.iter_mut().chain(after).filter(|line| line.kind == Kind::Other) {
        if !may_be_ir(&text[line.text.clone()]) {
            line.kind = Kind::Prose;
        }
    }
}

/// The line without its strings and its comment.
fn code_of(line: &[u8]) -> Vec<u8> {
    let outside_strings = line.split(|&byte| byte == b'"').step_by(2).flatten().copied();
    outside_strings.take_while(|&byte| byte != b';').collect()
}

/// Misspelt IR counts too, so that the parser can point at it.
fn may_be_ir(line: &[u8]) -> bool {
    const STARTS: [&str; 8] = [
        "attributes",
        "declare",
        "define",
        "module",
        "source_filename",
        "target",
        "uselistorder",
        "uselistorder_bb",
    ];
    let line = String::from_utf8_lossy(line);
    let mut words = line.split_whitespace();
    let (first, second) = (words.next().unwrap_or(";"), words.next().unwrap_or_default());
    let is_near_keyword =
        STARTS.contains(&first) || wavepass_passes::closest(first, STARTS.into_iter()).is_some();
    first.starts_with([';', '}'])
        || first.starts_with("/*")
        || first.starts_with(['%', '@', '!', '$', '^'])
            && (second.starts_with('=') || first.contains('='))
        || first.starts_with(char::is_lowercase)
            && is_near_keyword
            && line.contains(['@', '=', '{', '"'])
}
