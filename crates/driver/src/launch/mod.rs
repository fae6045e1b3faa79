//! The options that say what to run and on what, for `run`, `check` and the page's Lanes view.

mod names;

use wavepass_api::{Diagnostic, Report, Request, Settings, Tool, Topic};
use wavepass_interp::{FileContents, Interface, Launch, STEP_LIMIT, Wishes};
use wavepass_ir::{Function, Module};
use wavepass_passes::{Options, Switch, closest};
use wavepass_text::Printer;

pub(crate) use self::names::Names;
use crate::arguments::{Arguments, switches};
use crate::input::{other_file, paste};

pub(crate) const KERNEL: Switch = Switch::text("kernel", "name", "The kernel or function to run");
const GRID: Switch = Switch::text("grid", "x,y,z", "The number of groups along each axis");
const BLOCK: Switch =
    Switch::text("block", "x,y,z", "The number of lanes of a group along each axis");
const WAVE_SIZE: Switch =
    Switch::choice("wave-size", "32|64", "The wave size, where the IR leaves it open");
const SHARED: Switch = Switch::count("shared", "The bytes of dynamic LDS or shared memory");
const ARGUMENT: Switch = Switch::text(
    "arg",
    "value",
    "The next argument: 7, i32[64], float[64]=iota, =random, =1,2,3, =@FILE, or _",
);
const STEPS: Switch =
    Switch::text("steps", "count", "The limit of instructions, counted once for each lane");
pub(crate) const GLOBALS: Switch =
    Switch::flag("globals", "Also print the global variables that the code can change");

pub(crate) const SWITCHES: &[&Switch] =
    &[&KERNEL, &GRID, &BLOCK, &ARGUMENT, &WAVE_SIZE, &SHARED, &STEPS];

/// `own` are the tool's further options. It also takes all of `opt`'s.
pub(crate) fn arguments(
    tool: Tool,
    own: &[&'static Switch],
    words: &[String],
) -> Result<Arguments, Diagnostic> {
    Arguments::parse_for(tool, &[SWITCHES, own, &switches::all()].concat(), words)
}

pub(crate) fn settings(arguments: &Arguments) -> Settings {
    let mut settings = arguments.settings(None);
    settings.command.clear();
    let files = arguments
        .options
        .every(&ARGUMENT)
        .filter_map(|text| text.split_once('=')?.1.trim().strip_prefix('@'));
    settings
        .other_files
        .extend(arguments.second_input.as_deref().into_iter().chain(files).map(str::to_owned));
    settings.other_files.retain(|_| settings.reads_input);
    settings
}

pub(crate) fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Topic::Arguments, message)
}

/// The functions that the module defines, each as the IR prints it.
pub(crate) fn definitions(m: &Module) -> Vec<(Function, String)> {
    let mut printer = Printer::new(m);
    m.definitions().map(|function| (function, printer.operand_text(function.into()))).collect()
}

/// The function that `--kernel` names, if it is given.
pub(crate) fn named_function(
    m: &Module,
    options: &Options,
) -> Result<Option<Function>, Diagnostic> {
    let Some(name) = options.text(&KERNEL) else { return Ok(None) };
    let all = definitions(m);
    let is_meant = |(function, printed): &&(Function, String)| {
        [printed.as_bytes(), &printed.as_bytes()[1..], m.name(*function)].contains(&name.as_bytes())
    };
    all.iter().find(is_meant).map(|&(function, _)| Some(function)).ok_or_else(|| {
        let mut error = error(format!("the module defines no function '{name}'"));
        error.hint = closest(name, all.iter().map(|(_, printed)| &printed[1..]))
            .map(|it| format!("did you mean '{it}'?"));
        error
    })
}

/// The functions that someone who names none may mean: the kernels, `main`, or those that nothing calls.
pub(crate) fn likely_functions(m: &Module) -> Vec<Function> {
    let tests: [&dyn Fn(Function) -> bool; 4] = [
        &|it| Interface::is_entry(m, it),
        &|it| m.name(it) == b"main",
        &|it| m.is_unused(it),
        &|_| true,
    ];
    let passing = |test: &dyn Fn(Function) -> bool| {
        m.definitions().filter(|&it| test(it)).collect::<Vec<_>>()
    };
    tests.into_iter().map(passing).find(|all| !all.is_empty()).unwrap_or_default()
}

pub(crate) fn no_function() -> Diagnostic {
    Diagnostic::error(Topic::Input, "the module defines no function")
}

pub(crate) fn step_limit(options: &Options) -> Result<Option<u64>, Diagnostic> {
    let parse = |text: &str| {
        text.parse()
            .map_err(|_| error(format!("--steps takes a whole number, such as {STEP_LIMIT}")))
    };
    options.text(&STEPS).map(parse).transpose()
}

/// Whether the options give an argument, and so are meant for one function.
pub(crate) fn has_arguments(options: &Options) -> bool {
    options.text(&ARGUMENT).is_some()
}

pub(crate) fn wishes(
    request: &Request,
    options: &Options,
    interface: &Interface,
    names: &mut Names,
) -> Result<Wishes, Diagnostic> {
    let (texts, parameters): (Vec<&str>, _) =
        (options.every(&ARGUMENT).collect(), &interface.parameters);
    if texts.len() > parameters.len() {
        let (function, given, taken) = (names.function(), texts.len(), parameters.len());
        return Err(error(format!(
            "too many arguments: {function} takes {taken}, and --arg gives {given}"
        )));
    }
    let read_file = |name: &str| {
        let bytes = other_file(request, name).map_err(|error| error.message)?;
        if name.ends_with(".bin") {
            return Ok(FileContents::Raw(bytes));
        }
        let text = paste::decode(bytes, &mut Report::default()).map_err(|error| error.message)?;
        let text = str::from_utf8(&text).ok().filter(|it| !it.contains('\0'));
        let text = text.ok_or_else(|| {
            format!("'{name}' is not text; a file of raw elements must end in .bin")
        })?;
        Ok(FileContents::Text(text.trim_start_matches('\u{FEFF}').to_owned()))
    };
    let mut wishes = Wishes {
        grid: sizes(options, &GRID)?,
        block: sizes(options, &BLOCK)?,
        wave_size: options.text(&WAVE_SIZE).and_then(|it| it.parse().ok()),
        shared_bytes: options.count(&SHARED),
        arguments: Vec::new(),
    };
    for (index, (text, parameter)) in texts.into_iter().zip(parameters).enumerate() {
        let given =
            (!matches!(text.trim(), "" | "_")).then(|| parameter.parse(index, text, &read_file));
        let refusal = |problem| {
            error(format!("argument {} ({}): {problem}", index + 1, names.parameter(index)))
        };
        wishes.arguments.push(given.transpose().map_err(refusal)?);
    }
    check_against_attributes(&wishes, interface, &names.function()).map(|()| wishes)
}

/// The passes count on these, so any other launch would prove nothing.
fn check_against_attributes(
    wishes: &Wishes,
    interface: &Interface,
    function: &str,
) -> Result<(), Diagnostic> {
    let rules = interface.rules;
    if wishes.block.is_some_and(|block| !rules.allow_block(block)) {
        let (least, most) = (rules.group_size.min, rules.group_size.max);
        let needed = rules.block.map_or_else(
            || format!("{least} to {most} lanes"),
            |it| format!("--block={}", spell_sizes(it)),
        );
        return Err(error(format!("the attributes of {function} ask for groups of {needed}")));
    } else if wishes.grid.is_some_and(|grid| !rules.allow_grid(grid)) {
        return Err(error(format!(
            "the attributes of {function} allow at most --grid={}",
            spell_sizes(rules.most_groups)
        )));
    }
    match wishes.wave_size.zip(interface.wave_size) {
        Some((asked, own)) if asked != own => {
            let hint = format!("on AMDGPU, -mattr=+wavefrontsize{asked} changes it");
            Err(error(format!("the target of {function} has waves of {own} lanes")).with_hint(hint))
        }
        _ => Ok(()),
    }
}

fn sizes(options: &Options, switch: &Switch) -> Result<Option<[u32; 3]>, Diagnostic> {
    let Some(text) = options.text(switch).filter(|it| !it.trim().is_empty()) else {
        return Ok(None);
    };
    let size = |word: &str| word.trim().parse().ok().filter(|&it: &u32| it > 0);
    let given = text
        .split([',', 'x', '×'])
        .map(size)
        .collect::<Option<Vec<_>>>()
        .filter(|all| all.len() <= 3);
    let given = given.ok_or_else(|| {
        error(format!(
            "--{} takes up to three sizes from 1 to {}, such as 8,8",
            switch.name,
            u32::MAX
        ))
    })?;
    Ok(Some([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1))))
}

pub(crate) fn spell_sizes(sizes: [u32; 3]) -> String {
    let axes = sizes.iter().rposition(|&size| size != 1).unwrap_or(0) + 1;
    sizes[..axes].iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

/// The options that give `launch`, each with whether `wishes` left it out.
pub(crate) fn spell(
    launch: &Launch,
    interface: &Interface,
    wishes: &Wishes,
    options: &Options,
) -> Vec<(String, bool)> {
    let geometry = launch.geometry;
    let has_waves = interface.wave_size.is_none()
        && (interface.axes > 0 || geometry.lane_count() > 1 || geometry.wave_size != 64);
    let shape = [
        (
            &GRID,
            spell_sizes(geometry.grid),
            wishes.grid.is_none(),
            interface.axes > 0 || geometry.group_count() > 1,
        ),
        (&BLOCK, spell_sizes(geometry.block), wishes.block.is_none(), true),
        (&WAVE_SIZE, geometry.wave_size.to_string(), wishes.wave_size.is_none(), has_waves),
        (
            &SHARED,
            geometry.shared_bytes.to_string(),
            wishes.shared_bytes.is_none(),
            interface.has_dynamic_shared,
        ),
    ];
    let shape = shape
        .into_iter()
        .filter(|(.., matters)| *matters)
        .map(|(switch, value, is_default, _)| (switch, value, is_default));
    let texts: Vec<&str> = options.every(&ARGUMENT).collect();
    let arguments = interface.parameters.iter().zip(&launch.arguments).enumerate().map(
        |(index, (parameter, argument))| match wishes.argument(index) {
            Some(_) => (&ARGUMENT, texts[index].to_owned(), false),
            None => (&ARGUMENT, parameter.spell(argument), true),
        },
    );
    shape
        .chain(arguments)
        .map(|(switch, value, is_default)| (format!("--{}={value}", switch.name), is_default))
        .collect()
}
