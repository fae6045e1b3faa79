//! Turns the commands in an input into choices of arguments.

use wavepass_api::{Command, Report, Tool};
use wavepass_filecheck::script::{Script, pasted_commands};
use wavepass_filecheck::shell;
use wavepass_ir::Arrange;

use super::UNNAMED;
use super::programs::Call;
use crate::input::paste;
use crate::input::spans::Spans;

/// One choice for each pipeline that makes something, and does not just check it.
pub(crate) fn choices(input: &[u8]) -> Vec<Command> {
    let text = paste::decode(input, &mut Report::default()).unwrap_or_default();
    let (spans, mut commands) = (Spans::new(&text), Vec::new());
    let runs = Script::read(&text).lines.into_iter().map(|line| (line, true));
    let pasted = pasted_commands(&text).into_iter().map(|line| (line, false));
    let mut lines: Vec<_> = runs.chain(pasted).collect();
    lines.arrange_by_key(|(line, _)| line.place.start);
    for (line, is_run) in lines {
        let choices = match line.parse(UNNAMED) {
            Ok(steps) => steps.iter().filter_map(|step| choice(&step.pipeline, is_run)).collect(),
            Err(reason) => vec![Err(reason)],
        };
        for choice in choices {
            let mut command = Command::default();
            command.span = spans.of_range(line.place.clone());
            command.text.clone_from(&line.text);
            match choice {
                Ok(choice) => (command.tool, command.args) = choice,
                Err(reason) => command.skipped = Some(reason),
            }
            commands.push(command);
        }
    }
    commands
}

type Choice = Result<(Tool, Vec<String>), String>;

fn choice(pipeline: &[shell::Command], is_run: bool) -> Option<Choice> {
    let is_plumbing = |command: &&shell::Command| {
        let program = Call::new(&command.words).program;
        ["llvm-as", "llvm-dis", "FileCheck", "cat", "count", "diff", "rm", "true", "false"]
            .contains(&program)
    };
    let command = pipeline.iter().find(|command| !is_plumbing(command))?;
    let first = &pipeline[0];
    // A pasted command names the reporter's file, which is the IR beside it.
    let reads_the_input = !is_run || first.words.iter().chain(&first.input).any(|it| it == UNNAMED);
    Some(Call::new(&command.words).arguments().and_then(|arguments| match reads_the_input {
        true => Ok((arguments.tool, arguments.without_files())),
        false => Err("it reads another file than the test".to_owned()),
    }))
}
