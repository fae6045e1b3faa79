//! Which of LLVM's programs the engine stands in for, and with which arguments.

use wavepass_api::Tool;
use wavepass_filecheck::script::tool_name;
use wavepass_passes::Pipeline;

use crate::arguments::Arguments;

/// A command without the `not`s before it.
pub(super) struct Call<'a> {
    pub program: &'a str,
    pub args: &'a [String],
    pub is_negated: bool,
}

impl<'a> Call<'a> {
    pub fn new(mut words: &'a [String]) -> Self {
        let mut is_negated = false;
        while let [first, rest @ ..] = words
            && first == "not"
        {
            is_negated = !is_negated;
            words = if rest.first().is_some_and(|it| it == "--crash") { &rest[1..] } else { rest };
        }
        let (program, args) = words.split_first().map_or(("not", words), |(a, b)| (a, b));
        Self { program: tool_name(program), args, is_negated }
    }

    /// The tool and the arguments that do this call's work, or why there are none. Bitcode is
    /// text here, so to assemble or disassemble is to read and print.
    pub fn on_engine(&self) -> Result<(Tool, Vec<String>), String> {
        match self.program {
            "opt" => Ok((Tool::Opt, self.args.to_vec())),
            "llvm-split" => Ok((Tool::Split, self.args.to_vec())),
            "clspv-opt" | "llvm-as" | "llvm-dis" => {
                Ok((Tool::Opt, [&["-S".to_owned()], self.args].concat()))
            }
            other => Err(format!("wavepass does not have the program '{other}'")),
        }
    }

    /// The file that the program writes when it reads `input` and is given no `-o`.
    pub fn default_output(&self, input: &str) -> Option<String> {
        match self.program {
            "llvm-as" => Some(format!("{}.bc", input.trim_end_matches(".ll"))),
            "llvm-dis" => Some(format!("{}.ll", input.trim_end_matches(".bc"))),
            _ => None,
        }
    }
}

/// Reads the arguments, or says what wavepass lacks for them. A run that failed for that reason
/// would say nothing about the test, and under `not` it would even pass.
pub(super) fn supported(tool: Tool, args: &[String]) -> Result<Arguments, String> {
    let arguments = Arguments::parse_for(tool, args).map_err(|error| error.message)?;
    match Pipeline::parse(&arguments.passes) {
        Err(error) if error.beyond_us => Err(error.message),
        _ => Ok(arguments),
    }
}
