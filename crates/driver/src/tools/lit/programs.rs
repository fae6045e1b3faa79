//! Which of LLVM's programs the engine stands in for, and with which arguments.

use wavepass_filecheck::script::tool_name;
use wavepass_ir::Triple;
use wavepass_passes::REGISTRY;

use crate::arguments::Arguments;
use crate::arguments::switches::{DISABLE_OUTPUT, TEXT};
use crate::tools::split;

/// A command without the `not`s before it.
pub(super) struct Call<'a> {
    pub program: &'a str,
    pub args: &'a [String],
    pub is_negated: bool,
    /// Whether `not --crash` stands before it.
    pub must_crash: bool,
}

impl<'a> Call<'a> {
    pub fn new(mut words: &'a [String]) -> Self {
        let (mut is_negated, mut must_crash) = (false, false);
        while let [first, rest @ ..] = words
            && first == "not"
            && !must_crash
        {
            must_crash = rest.first().is_some_and(|it| it == "--crash");
            is_negated ^= !must_crash;
            words = &rest[usize::from(must_crash)..];
        }
        let (program, args) = words.split_first().map_or(("not", words), |(a, b)| (a, b));
        Self { program: tool_name(program), args, is_negated, must_crash }
    }

    /// `wavepass opt` and `wavepass split`, as the programs that they stand for.
    pub fn into_llvm_tool(self) -> Self {
        match (self.program, self.args) {
            ("wavepass", [tool, args @ ..]) if tool == "split" => {
                Self { program: "llvm-split", args, ..self }
            }
            ("wavepass", [tool, args @ ..]) => Self { program: tool, args, ..self },
            _ => self,
        }
    }

    /// The arguments with which the engine does this call's work, or what wavepass lacks for it.
    /// A run that failed for that reason would say nothing about the test, and under `not` it
    /// would even pass.
    pub fn arguments(&self) -> Result<Arguments, String> {
        let as_text = || Arguments::parse(&[&["-S".to_owned()], self.args].concat());
        let arguments = match self.program {
            "opt" => Arguments::parse(self.args),
            "llvm-split" => split::arguments(self.args),
            "clspv-opt" => as_text(),
            "llvm-as" | "llvm-dis" => as_text().map(Arguments::keeping_missing_layout),
            other => return Err(format!("wavepass does not have the program '{other}'")),
        };
        let arguments = arguments.map_err(|error| error.message)?;
        match REGISTRY.pipeline(&arguments.passes, &Triple::parse(b"")) {
            Err(error) if error.beyond_us => Err(error.message),
            _ => Ok(arguments),
        }
    }

    /// What wavepass takes in these arguments, although LLVM's program would not.
    pub fn liberty(&self, arguments: &Arguments) -> Option<String> {
        let program = self.program;
        let is_foreign = |name: &str| match program {
            "llvm-as" => !["S", "o", "f", "disable-output", "disable-verify"].contains(&name),
            "llvm-dis" => !["S", "o", "f", "preserve-ll-uselistorder"].contains(&name),
            "llvm-split" => name == TEXT.name,
            _ => false,
        };
        let mut switches = arguments.options.iter().map(|(switch, _)| switch);
        match switches.find(|switch| switch.llvm_lacks || is_foreign(switch.name)) {
            Some(switch) => Some(format!("LLVM's {program} has no option -{}", switch.name)),
            None if !arguments.reads_input() => Some("wavepass describes itself, not LLVM".into()),
            None if arguments.has_old_flags && program != "clspv-opt" => {
                Some(format!("opt 22 needs -passes={}, not flags", arguments.passes))
            }
            None => None,
        }
    }

    pub fn writes_bitcode(&self, arguments: &Arguments) -> bool {
        let options = &arguments.options;
        matches!(self.program, "llvm-as" | "llvm-split")
            || !options.flag(&TEXT) && !options.flag(&DISABLE_OUTPUT)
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
