//! The blocks of one function before and after, and the history of each of its instructions.

use rustc_hash::FxHashMap;
use wavepass_analysis::{Analyses, Cycles};
use wavepass_api::Diagnostic;
use wavepass_api::views::{Finding, Flow, FlowBlock, Flows, Line};
use wavepass_ir::{Def, Function, Inst, Module, Op, Value};
use wavepass_text::Printer;

use super::{Run, answers, position, printed_name, reasons, trips};
use crate::input::spans::Spans;
use crate::passes::explanations::Explanations;

/// A function at one moment.
#[derive(Default)]
struct Picture {
    flow: Flow,
    line_of: FxHashMap<Value, u32>,
    /// What each line shows.
    values: Vec<Value>,
}

pub(super) fn find(
    mut run: Run,
    name: Option<&str>,
    step: Option<u32>,
) -> Result<Finding, Diagnostic> {
    let (module, spans) = (&run.module, run.spans);
    let functions: Vec<String> = module.definitions().map(|it| printed_name(module, it)).collect();
    let named = module.definitions().zip(&functions).find(|(_, it)| Some(it.as_str()) == name);
    let kernel = || module.definitions().find(|&it| module[it].conv.is_kernel());
    let chosen = named.map(|(it, _)| it).or_else(kernel).or(module.definitions().next());
    let Some(function) = chosen else { return Ok(Finding::Flow(Flows::default())) };
    let mut flows =
        Flows { functions, function: printed_name(module, function), ..Flows::default() };

    let mut pictures = [Some(picture(module, function, spans)), None];
    let mut lives = Lives::default();
    lives.update(module, function, None);
    run.extras.all_remarks = true;
    run.explained = Some((function, Explanations::default()));
    run.watch(&mut |moment, module| {
        let is_wanted = step == Some(moment.index);
        if is_wanted {
            pictures[usize::from(moment.is_after)] = Some(picture(module, function, spans));
        }
        if moment.is_after && (lives.update(module, function, Some(moment.index)) || is_wanted) {
            flows.steps.push((moment.index, moment.step.text.to_owned()));
            for remark in moment.remarks.iter().filter(|it| it.pass == "instcombine") {
                let line = remark.span.as_ref().map_or(0, |span| span.start.line);
                flows.rules.push((line, remark.name.clone()));
            }
        }
    })?;
    let mut pictures =
        pictures.map(|it| it.unwrap_or_else(|| picture(&run.module, function, spans)));
    for side in 0..2 {
        let mut flow = std::mem::take(&mut pictures[side].flow);
        let (values, other) = (&pictures[side].values, &pictures[1 - side].line_of);
        for block in &mut flow.blocks {
            block.is_on_both_sides = other.contains_key(&values[block.lines.0 as usize]);
        }
        let pass = |index| Some(flows.steps.iter().find(|it| Some(it.0) == index)?.1.clone());
        for (line, value) in flow.lines.iter_mut().zip(values) {
            let [made, removed] = lives.spans.get(value).copied().unwrap_or_default();
            (line.made_by, line.removed_by) = (pass(made), pass(removed));
            line.twin = other.get(value).copied();
        }
        if let Some((_, explanations)) = &run.explained {
            answers::attach(explanations, function, &pictures[side].line_of, &mut flow);
        }
        flows.sides[side] = flow;
    }
    Ok(Finding::Flow(flows))
}

#[derive(Default)]
struct Lives {
    version: Option<u32>,
    alive: Vec<Value>,
    /// The steps that made and removed each value.
    spans: FxHashMap<Value, [Option<u32>; 2]>,
}

impl Lives {
    /// Puts any change to `function` down to `step`, and says whether there was one.
    fn update(&mut self, module: &Module, function: Function, step: Option<u32>) -> bool {
        let version = (!module.is_erased(function)).then(|| module[function].version());
        if std::mem::replace(&mut self.version, version) == version {
            return false;
        }
        for value in std::mem::replace(&mut self.alive, values(module, function)) {
            self.spans.entry(value).or_default()[1] = step;
        }
        for &value in &self.alive {
            self.spans.entry(value).or_insert([step, None])[1] = None;
        }
        true
    }
}

fn values(module: &Module, function: Function) -> Vec<Value> {
    let mut values = Vec::new();
    if !module.is_erased(function) && module.has_body(function) {
        values.extend(module.args(function).map(Value::from));
        for block in module.blocks(function) {
            values.push(block.into());
            values.extend(module.insts(block).map(Value::from));
        }
    }
    values
}

fn picture(module: &Module, function: Function, spans: &Spans) -> Picture {
    let values = values(module, function);
    if values.is_empty() {
        return Picture::default();
    }
    let line_of: FxHashMap<Value, u32> = values.iter().copied().zip(0..).collect();
    let (printer, analyses) = (&mut Printer::new(module), &mut Analyses::default());
    let line = |&value: &Value| Line {
        text: match value.def() {
            Def::Inst(inst) => printer.inst_text(inst),
            Def::Block(_) => format!("{}:", &printer.operand_text(value)[1..]),
            _ => printer.typed_operand_text(value),
        },
        position: position(module, value, spans),
        ..Line::default()
    };
    let mut lines: Vec<Line> = values.iter().map(line).collect();
    reasons::Explainer { module, printer, line_of: &line_of }
        .explain(function, analyses, &values, &mut lines);

    let cycles = analyses.get::<Cycles>(module, function);
    let label = |block| line_of[&Value::from(block)];
    let labels: Vec<u32> = module.blocks(function).map(label).collect();
    let index = |block| labels.partition_point(|&line| line < label(block)) as u32;
    let blocks = module.blocks(function).map(|block| {
        let cycle = cycles.innermost(block);
        FlowBlock {
            lines: (label(block), line_of[&Value::from(module.terminator(block))] + 1),
            successors: module.successors(block).map(index).collect(),
            conditions: conditions(module, module.terminator(block), printer),
            loop_depth: cycle.map_or(0, |cycle| cycles.depth(cycle)),
            is_loop_header: cycle.is_some_and(|cycle| cycles.header(cycle) == block),
            trips: None,
            is_on_both_sides: true,
        }
    });
    let mut flow = Flow { lines, blocks: blocks.collect() };
    trips::attach(module, function, analyses, printer, &line_of, &mut flow);
    Picture { flow, line_of, values }
}

fn conditions(module: &Module, terminator: Inst, printer: &mut Printer) -> Vec<String> {
    match module[terminator].op {
        Op::Switch => {
            let cases = module.case_values(terminator).iter().map(|&it| printer.operand_text(it));
            ["default".to_owned()].into_iter().chain(cases).collect()
        }
        Op::Br if module.operands(terminator).len() > 1 => vec!["T".to_owned(), "F".to_owned()],
        _ => Vec::new(),
    }
}
