//! `check-debugify`: reports the lines and variables that were lost since LLVM's `debugify` gave one
//! of each to every instruction.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use wavepass_analysis::calls::has_exact_body;
use wavepass_ir::{Field, Module, Op, RecordData, RecordKind};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::module("check-debugify", "NewPMCheckDebugifyPass", run)
    .describe("Lists the lines and variables of LLVM's debugify that passes have lost")
    .subset("the text of a record whose value has the wrong size");

const TITLE: &str = "CheckModuleDebugify";

/// More lines than this are taken for a mistake.
const MAX_COUNT: u64 = 1 << 24;

fn run(cx: &mut Context) -> PassResult {
    let m = &*cx.module;
    let count = |&node| m.md_as_int(m.md_operand(node, 0)?)?.to_u64().filter(|&it| it <= MAX_COUNT);
    let counts: Option<Vec<u64>> = m.named_nodes("llvm.debugify").iter().map(count).collect();
    let text = match counts.as_deref() {
        Some([]) => format!("{TITLE}: Skipping module without debugify metadata\n"),
        Some(&[lines, variables]) => report(cx, lines, variables),
        _ => {
            return Err(Message::new(
                "!llvm.debugify must hold the numbers of lines and of variables",
            ));
        }
    };
    cx.host.print(PASS.name, text);
    Ok(Preserved::all())
}

fn report(cx: &Context, line_count: u64, variable_count: u64) -> String {
    let (m, mut text, mut verdict) = (&*cx.module, String::new(), "PASS");
    let (mut lines, mut variables) = (FxHashSet::default(), FxHashSet::default());
    for function in m.functions().filter(|&it| has_exact_body(m, it)) {
        let (mut printer, name) =
            (cx.host.printer(m, function), String::from_utf8_lossy(m.name(function)));
        for inst in m.function_insts(function) {
            lines.extend(m[inst].loc.map(|it| m.scalar_field(it, Field::Line)));
            if m[inst].loc.is_none() && m[inst].op != Op::Phi {
                let inst = printer.instruction(inst);
                _ = writeln!(
                    text,
                    "WARNING: Instruction with empty DebugLoc in function {name} --{inst}"
                );
            }
        }
        let records = m.function_insts(function).flat_map(|it| m.records(it)).map(|it| &m[it]);
        for record in records.filter(|it| matches!(it.kind, RecordKind::Value | RecordKind::Assign))
        {
            let number = String::from_utf8_lossy(m.text_field(record.variable, Field::Name));
            match wrong_size(m, record) {
                Some((has, needs)) => {
                    _ = writeln!(
                        text,
                        "ERROR: dbg.value operand has size {has}, but its variable has size {needs}: {number}"
                    );
                    verdict = "FAIL";
                }
                None => variables.extend(number.parse::<u64>().ok()),
            }
        }
    }
    for (what, count, found) in
        [("line", line_count, lines), ("variable", variable_count, variables)]
    {
        for number in (1..=count).filter(|it| !found.contains(it)) {
            _ = writeln!(text, "WARNING: Missing {what} {number}");
        }
    }
    text + &format!("{TITLE}: {verdict}\n")
}

/// The bits of the value and of the variable. The variables are unsigned, so any integer will do.
fn wrong_size(m: &Module, record: &RecordData) -> Option<(u64, u64)> {
    let ty = m.ty(*record.place.values().first()?);
    (m.expression_elements(record.expression).is_empty() && m.is_sized(ty) && !m.is_int(ty))
        .then_some(())?;
    let sizes = (8 * m.alloc_size(ty), wavepass_transform::variable_bits(m, record.variable)?);
    (sizes.0 != 0 && sizes.0 != sizes.1).then_some(sizes)
}
