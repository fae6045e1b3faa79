//! Takes up the commands that the input holds.

use std::rc::Rc;

use wavepass_api::{Command, Tool, shell_line};

use super::{App, Reading};
use crate::arguments::with_dump;
use crate::knobs::Knob;
use crate::views;

impl App {
    /// Uses the first command in what was just pasted, now that the engine has listed them.
    pub(super) fn use_pasted_command(&mut self) {
        let Some(lines) = self.pasted.take() else { return };
        let is_choice = |it: &&Command| it.skipped.is_none() && lines.contains(&it.span.start.line);
        if let Some(command) = self.latest.commands.iter().find(is_choice).cloned() {
            self.use_command(&command);
        }
    }

    /// Also opens the view that has the command's result, if that is not the output.
    pub(super) fn use_command(&mut self, command: &Command) {
        self.reading = Reading::Pending(Vec::new());
        Rc::make_mut(&mut self.knobs).set(Knob::PassesOff, String::new());
        if command.tool == Tool::Split {
            self.view = views::index_of("Partitions");
            self.set_split(shell_line(&command.args));
            let triple = command.args.iter().filter(|word| word.starts_with("-mtriple="));
            let triple: Vec<_> = triple.cloned().collect();
            self.set_args(shell_line(with_dump(&triple, &self.settings)));
        } else {
            if command.args.iter().any(|word| word == "-disable-output") && self.view == 0 {
                self.view = views::index_of("Remarks");
            }
            self.set_args(shell_line(with_dump(&command.args, &self.settings)));
        }
    }
}
