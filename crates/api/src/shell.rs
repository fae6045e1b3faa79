//! Writes arguments as a line that a POSIX shell reads back unchanged.

/// Joins words into a shell command, quoting only what needs it.
///
/// ```
/// let line = wavepass_api::shell_line(["opt", "-passes=print<uniformity>", "it's.ll"]);
/// assert_eq!(line, r"opt -passes='print<uniformity>' 'it'\''s.ll'");
/// ```
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| quote(word.as_ref())).collect();
    quoted.join(" ")
}

fn quote(word: &str) -> String {
    if is_plain(word) {
        return word.to_owned();
    }
    // People write `-flag='value'`, with the flag outside the quotes.
    let (flag, value) = match word.find('=') {
        Some(equals) if word.starts_with('-') && is_plain(&word[..equals]) => {
            word.split_at(equals + 1)
        }
        _ => ("", word),
    };
    format!("{flag}'{}'", value.replace('\'', r"'\''"))
}

fn is_plain(word: &str) -> bool {
    // zsh expands a leading `=`.
    !word.is_empty()
        && !word.starts_with('=')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+=,./:@".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::shell_line;

    #[test]
    fn quotes_whatever_a_shell_would_expand() {
        let words = ["-mattr=+a,-b", "", "$(x) `y`", "-list=*_[a-m]*", "a;b=c", "~"];
        assert_eq!(shell_line(words), "-mattr=+a,-b '' '$(x) `y`' -list='*_[a-m]*' 'a;b=c' '~'");
    }
}
