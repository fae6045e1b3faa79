//! The small programs that tests use around LLVM's, on the files in memory.

use wavepass_filecheck::Sed;

use super::files::Data;
use super::machine::{Exit, Machine};
use super::programs::Call;
use crate::arguments::STANDARD_STREAM;

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != STANDARD_STREAM
}

/// The name in a line such as `;--- name`, with which `split-file` starts a part.
fn part_name(line: &[u8]) -> Option<String> {
    let after_comment = line.strip_prefix(b"//").or(line.get(1..))?;
    Some(String::from_utf8_lossy(after_comment.strip_prefix(b"--- ")?).trim().to_owned())
}

impl Machine<'_> {
    /// `None` if `call` is of none of them. An error says why its outcome is not known.
    pub(super) fn utility(&mut self, call: &Call, input: &Data) -> Result<Option<Exit>, String> {
        let mut exit = Exit::default();
        match (call.program, call.args) {
            ("true" | ":" | "false", _) => exit.failed = call.program == "false",
            ("mkdir", [parents, ..]) if parents == "-p" => {}
            ("rm", words) => self.remove(words)?,
            ("sed", args) => exit.output = self.sed(&Sed::new(args)?, input)?,
            ("split-file", args) => self.split_file(args, input)?,
            (program @ ("cat" | "count" | "diff"), args)
                if let Some(option) = args.iter().find(|word| is_option(word)) =>
            {
                return Err(format!("wavepass's {program} has no '{option}'"));
            }
            ("cat", names) => exit.output = self.joined(names, input)?,
            ("count", [lines]) => {
                let data = self.read_whole(STANDARD_STREAM, input)?;
                exit.failed = lines.parse() != Ok(memchr::memchr_iter(b'\n', &data.text).count());
                exit.doubt.clone_from(&data.doubt);
            }
            ("diff", [a, b]) => {
                let (a, b) = (self.read_whole(a, input)?, self.read_whole(b, input)?);
                exit.failed = a.text != b.text;
                exit.output.has_messages = exit.failed;
                exit.doubt = a.doubt.clone().or(b.doubt.clone());
            }
            _ => return Ok(None),
        }
        Ok(Some(exit))
    }

    /// The files one after another, or `input` if there are none.
    fn joined(&self, names: &[String], input: &Data) -> Result<Data, String> {
        let mut all = if names.is_empty() { input.clone() } else { Data::default() };
        names.iter().try_for_each(|name| all.append(self.read(name, input)?))?;
        Ok(all)
    }

    fn sed(&self, sed: &Sed, input: &Data) -> Result<Data, String> {
        let data = self.joined(&sed.files, input)?;
        data.unseen().map_or(Ok(()), Err)?;
        Ok(Data { text: sed.run(&data.text)?, ..data })
    }

    fn split_file(&mut self, args: &[String], input: &Data) -> Result<(), String> {
        let (options, names): (Vec<_>, Vec<_>) = args.iter().partition(|word| is_option(word));
        let options: Vec<_> = options.iter().map(|option| option.trim_start_matches('-')).collect();
        let ([file, folder], [] | ["leading-lines" | "no-leading-lines"]) =
            (&names[..], &options[..])
        else {
            return Err(
                "wavepass's split-file takes a file, a folder and --leading-lines".to_owned()
            );
        };
        let Data { text, doubt, .. } = self.read_whole(file, input)?.clone();
        let mut parts: Vec<(String, Vec<u8>)> = Vec::new();
        for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
            if let Some(name) = part_name(line) {
                if name.is_empty() || parts.iter().any(|(known, _)| *known == name) {
                    return Err(format!("split-file would refuse the part '{name}'"));
                }
                let leading = if options == ["leading-lines"] { index + 1 } else { 0 };
                parts.push((name, vec![b'\n'; leading]));
            } else if let Some((_, part)) = parts.last_mut() {
                part.extend(line);
            }
        }
        for (name, text) in parts {
            self.files.write(
                &format!("{folder}/{name}"),
                Data { doubt: doubt.clone(), ..Data::text(text) },
            );
        }
        Ok(())
    }

    fn remove(&mut self, words: &[String]) -> Result<(), String> {
        let (options, names): (Vec<_>, Vec<_>) = words.iter().partition(|word| is_option(word));
        if let Some(pattern) = names.iter().find(|name| name.contains(['*', '?', '['])) {
            return Err(format!("wavepass's rm does not expand '{pattern}'"));
        }
        for name in names {
            if !options.iter().any(|option| option.contains('f')) {
                self.files.read(name)?;
            }
            self.files.remove(name);
        }
        Ok(())
    }
}
