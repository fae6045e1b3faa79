//! Runs a function, and records what one of its waves does.

use rustc_hash::FxHashMap;
use wavepass_api::views::{Finding, Focus, LaneRow, Lanes, LanesQuestion, PAGE_OF_ROWS, Stage};
use wavepass_api::{Diagnostic, Request, Tool};
use wavepass_interp::{Interface, Launch, Program, Row, Settings, Window, Wishes, spell_scalar};
use wavepass_ir::{Function, Inst, Module, Value};
use wavepass_passes::Options;

use super::Run;
use crate::input::spans::Spans;
use crate::launch::{self, GLOBALS, Names};

/// The view runs again at every key, so it waits for less than the command line does.
const STEP_LIMIT: u64 = 10_000_000;
const MOST_VALUES: usize = 1024;
const MOST_PRINTED: usize = 1 << 14;

pub(super) fn find(
    request: &Request,
    mut run: Run,
    question: &LanesQuestion,
) -> Result<Finding, Diagnostic> {
    let (mut lanes, mut snapshot) = (Lanes::default(), None);
    if question.stage != Stage::Input {
        run.watch(&mut |moment, module| {
            if moment.is_after && question.stage == Stage::AfterStep(moment.index) {
                (snapshot, lanes.pass) = (Some(module.clone()), Some(moment.step.text.to_owned()));
            }
        })?;
    }
    let m = snapshot.as_ref().unwrap_or(&run.module);
    lanes.functions = launch::definitions(m).into_iter().map(|(_, name)| name).collect();
    // The view keeps its fields when what they hold is wrong.
    let problem = fill(&mut lanes, request, m, run.spans, question).err();
    lanes.problems.extend(problem);
    Ok(Finding::Lanes(Box::new(lanes)))
}

fn fill(
    lanes: &mut Lanes,
    request: &Request,
    m: &Module,
    spans: &Spans,
    question: &LanesQuestion,
) -> Result<(), Diagnostic> {
    let options = &launch::arguments(Tool::Run, &[&GLOBALS], &question.launch)?.options;
    let function = choose(m, options)?;
    let mut names = Names::new(m, function, spans);
    lanes.function = names.function();
    let interface = Interface::of(m, function).map_err(|stop| names.diagnostics(&stop, None).1)?;
    describe(lanes, &interface.usual_launch(&Wishes::default(), None), &interface, &mut names);
    let wishes = launch::wishes(request, options, &interface, &mut names)?;

    let window = |Focus { group, wave, page }| {
        let first = page.saturating_mul(PAGE_OF_ROWS);
        Some(Window { group, wave, rows: first..first.saturating_add(PAGE_OF_ROWS) })
    };
    lanes.focus = question.focus.unwrap_or_default();
    let variables = interface.variables.clone();
    let mut settings = Settings {
        step_limit: STEP_LIMIT,
        variables,
        window: window(lanes.focus),
        ..Settings::default()
    };
    let mut program = Program::new(m, function);
    let (launched, mut outcome) = program.run_with_defaults(&interface, &wishes, &settings);
    describe(lanes, &launched, &interface, &mut names);

    let stop = outcome.stop.as_ref().and_then(|stop| stop.place);
    let Focus { group, wave, page } = lanes.focus;
    let is_there =
        group < lanes.groups && wave < lanes.waves && (page == 0 || !outcome.trace.rows.is_empty());
    let at_stop =
        stop.map(|it| Focus { group: it.group, wave: it.wave, page: it.row / PAGE_OF_ROWS });
    let focus = question.focus.filter(|_| is_there).or(at_stop).unwrap_or_default();
    if focus != lanes.focus {
        (lanes.focus, settings.window) = (focus, window(focus));
        outcome = program.run(&launched, &settings);
    }
    let geometry = launched.geometry;
    lanes.width = geometry
        .wave_size
        .min((geometry.group_size() as u32).saturating_sub(focus.wave * geometry.wave_size));
    lanes.length = outcome.trace.length;
    let mut known = FxHashMap::default();
    lanes.rows =
        outcome.trace.rows.iter().map(|row| lane_row(m, row, &mut names, &mut known)).collect();
    lanes.buffers = names.results(&outcome, &interface, MOST_VALUES);
    lanes.printed =
        String::from_utf8_lossy(&outcome.printed[..outcome.printed.len().min(MOST_PRINTED)]).into();
    lanes.stop = stop.map(|place| names.site(place));
    if let Some(stop) = &outcome.stop {
        let (note, mut error) = names.diagnostics(stop, Some(geometry));
        error.hint = None;
        lanes.problems.extend([error].into_iter().chain(note));
    } else {
        lanes.problems.extend(names.lockstep_warning(&outcome));
    }
    Ok(())
}

fn choose(m: &Module, options: &Options) -> Result<Function, Diagnostic> {
    let named = launch::named_function(m, options)?;
    named.or_else(|| launch::likely_functions(m).first().copied()).ok_or_else(launch::no_function)
}

fn describe(
    lanes: &mut Lanes,
    Launch { geometry, arguments }: &Launch,
    interface: &Interface,
    names: &mut Names,
) {
    let given = interface.parameters.iter().zip(arguments).enumerate();
    lanes.arguments = given
        .map(|(index, (parameter, it))| (names.parameter(index), parameter.spell(it)))
        .collect();
    (lanes.grid, lanes.block) =
        (launch::spell_sizes(geometry.grid), launch::spell_sizes(geometry.block));
    (lanes.wave_size, lanes.is_wave_size_open) =
        (geometry.wave_size, interface.wave_size.is_none());
    (lanes.groups, lanes.waves) =
        (geometry.group_count().min(u32::MAX.into()) as u32, geometry.wave_count());
}

/// `known` has what every row of one instruction shares.
fn lane_row(
    m: &Module,
    row: &Row,
    names: &mut Names,
    known: &mut FxHashMap<Inst, LaneRow>,
) -> LaneRow {
    let (inst, block) = (row.inst, m.block_of(row.inst));
    let shared = known.entry(inst).or_insert_with(|| LaneRow {
        text: names.inst(inst),
        label: (m.first_inst(block) == Some(inst)).then(|| {
            let function = m.function_of(inst).filter(|_| m.is_entry_block(block));
            names.value(function.map_or(Value::from(block), Value::from))
        }),
        position: names.span(inst).map(|span| span.start),
        ..LaneRow::default()
    });
    let mut values = String::new();
    for scalars in row.values.chunks(row.shape.len().max(1)) {
        for (index, (&leaf, value)) in row.shape.iter().zip(scalars).enumerate() {
            values += if index == 0 { "" } else { " " };
            spell_scalar(&mut values, leaf, value);
        }
        values.push('\n');
    }
    LaneRow {
        depth: row.depth,
        mask: [row.lanes as u32, (row.lanes >> 32) as u32],
        values,
        ..shared.clone()
    }
}
