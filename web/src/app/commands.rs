//! Takes up the commands that the input holds.

use wavepass_api::{Command, Tool, shell_line};
use yew::Context;

use super::{App, Reading};
use crate::views;

impl App {
    /// Uses the first command in what was just pasted, now that the engine has listed them.
    pub(super) fn use_pasted_command(&mut self, context: &Context<Self>) {
        let Some(lines) = self.pasted.take() else { return };
        let is_choice = |it: &&Command| it.skipped.is_none() && lines.contains(&it.span.start.line);
        if let Some(command) = self.latest.commands.iter().find(is_choice).cloned() {
            self.use_command(&command, context);
        }
    }

    /// Also opens the view that has the command's result, if that is not the output.
    pub(super) fn use_command(&mut self, command: &Command, context: &Context<Self>) {
        let line = shell_line(&command.args);
        if command.tool == Tool::Split {
            self.work.split = line;
            let triple = command.args.iter().filter(|word| word.starts_with("-mtriple="));
            self.work.args = shell_line(triple);
            self.view = views::index_of("Partitions");
        } else {
            self.work.args = line;
            if command.args.iter().any(|word| word == "-disable-output") && self.view == 0 {
                self.view = views::index_of("Remarks");
            }
        }
        self.reading = Reading::Pending(Vec::new());
        self.edited(context);
    }
}
