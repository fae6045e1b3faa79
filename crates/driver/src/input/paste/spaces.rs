//! Replaces the invisible characters that web pages and editors leave between words.

/// Turns them into plain spaces outside strings, and names the kinds that it met.
pub(super) fn replace(text: &mut [u8]) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    let mut in_string = false;
    for at in 0..text.len() {
        match text[at] {
            b'"' => in_string = !in_string,
            // Prose need not close its quotation marks.
            b'\n' | b'\r' => in_string = false,
            0x1B | 0xC2.. if !in_string => {
                let Some((length, kind)) = invisible(&text[at..]) else { continue };
                text[at..at + length].fill(b' ');
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
            _ => {}
        }
    }
    kinds
}

fn invisible(rest: &[u8]) -> Option<(usize, &'static str)> {
    if let Some(code) = rest.strip_prefix(b"\x1B[") {
        let digits = code.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b';').count();
        return (code.get(digits) == Some(&b'm')).then_some((digits + 3, "terminal colours"));
    }
    let character = rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
    let kind = match character {
        '\u{FEFF}' => "a byte-order mark",
        '\u{A0}' | '\u{202F}' => "non-breaking spaces",
        '\u{2000}'..='\u{200F}' | '\u{205F}' | '\u{2060}' | '\u{3000}' => "Unicode spaces",
        _ => return None,
    };
    Some((character.len_utf8(), kind))
}
