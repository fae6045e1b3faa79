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
    const PLUMBING: [&str; 11] = [
        "llvm-as",
        "llvm-dis",
        "FileCheck",
        "cat",
        "count",
        "diff",
        "mkdir",
        "rm",
        "split-file",
        "true",
        "false",
    ];
    const TOOLS: [&str; 4] = ["opt", "clspv-opt", "llvm-split", "wavepass"];
    let mut calls = pipeline.iter().map(|command| Call::new(&command.words));
    // A pasted command reads the reporter's file, or what made it, and that is the IR beside it.
    let call = match is_run {
        true => calls.find(|call| !PLUMBING.contains(&call.program))?,
        false => calls.find(|call| TOOLS.contains(&call.program))?.into_llvm_tool(),
    };
    let first = &pipeline[0];
    let reads_the_input = !is_run || first.words.iter().chain(&first.input).any(|it| it == UNNAMED);
    match call.arguments() {
        Ok(arguments) if !arguments.reads_input() => None,
        Ok(arguments) if reads_the_input => Some(Ok((arguments.tool, arguments.without_files()))),
        Ok(_) => Some(Err("it reads another file than the test".to_owned())),
        Err(reason) => Some(Err(reason)),
    }
}
