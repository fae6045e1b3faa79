//! `aa-eval`: asks alias analysis about every pair of pointers and calls, and sums up its answers.

use std::cell::Cell;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::alias::{Aliasing, Location, Overlap, Size};
use wavepass_analysis::{Conditions, Query};
use wavepass_ir::{DomTree, Function, Inst, ModRef, Module, Op, Type, Value};
use wavepass_pipeline::{
    Context, FunctionPass, Options, Parameters, PassEntry, PassResult, Preserved, Switch,
    ValuePrinter,
};

pub const PASS: PassEntry = PassEntry::function_with("aa-eval", "AAEvaluator", &[], build)
    .describe("Lists and counts what alias analysis says of each pair of pointers and calls")
    .subset("the C library and scalable vectors")
    .switches(&[
        &ALL,
        &WITH_METADATA,
        &SHOWN[0],
        &SHOWN[1],
        &SHOWN[2],
        &SHOWN[3],
        &SHOWN[4],
        &SHOWN[5],
        &SHOWN[6],
        &SHOWN[7],
    ]);

const ALL: Switch = Switch::flag("print-all-alias-modref-info", "List every answer of aa-eval");
const WITH_METADATA: Switch =
    Switch::flag("evaluate-aa-metadata", "Also ask about loads and stores, with their metadata");

/// One for each kind of answer: four on pointers, then four on calls.
const SHOWN: [Switch; 8] = [
    Switch::flag("print-no-aliases", "List the pointers that do not alias"),
    Switch::flag("print-may-aliases", "List the pointers that may alias"),
    Switch::flag("print-partial-aliases", "List the pointers that alias in part"),
    Switch::flag("print-must-aliases", "List the pointers that must alias"),
    Switch::flag("print-no-modref", "List the calls that do not touch a place"),
    Switch::flag("print-mod", "List the calls that may write a place"),
    Switch::flag("print-ref", "List the calls that may read a place"),
    Switch::flag("print-modref", "List the calls that may read and write a place"),
];

const LABELS: [&str; 8] = [
    "NoAlias",
    "MayAlias",
    "PartialAlias",
    "MustAlias",
    "NoModRef",
    "Just Mod",
    "Just Ref",
    "Both ModRef",
];

type Counts = [u64; 8];

fn build(_: &Parameters) -> Result<FunctionPass, String> {
    let totals = Cell::new(Counts::default());
    Ok(Box::new(move |cx, function| run(cx, function, &totals)))
}

fn run(cx: &mut Context, function: Function, totals: &Cell<Counts>) -> PassResult {
    let dominators = cx.analysis::<DomTree>(function);
    let (m, conditions) = (&*cx.module, Conditions::assumed_in(cx.module, function));
    let mut survey = Survey {
        m,
        aliasing: cx.aliases.ask(m, function, Query::new(&dominators, &conditions)),
        printer: cx.host.printer(m, function),
        shown: SHOWN.each_ref().map(|switch| cx.options.flag(switch) || cx.options.flag(&ALL)),
        counts: totals.get(),
        text: String::new(),
    };
    survey.function(function, cx.options);
    let Survey { counts, text, .. } = survey;
    totals.set(counts);
    cx.host.print(PASS.name, text);
    cx.host.print_at_exit(PASS.name, summary(counts));
    Ok(Preserved::all())
}

struct Survey<'a> {
    m: &'a Module,
    aliasing: Aliasing<'a>,
    printer: Box<dyn ValuePrinter + 'a>,
    shown: [bool; 8],
    counts: Counts,
    text: String,
}

/// A pointer, and the type that is loaded from it or stored to it.
type Typed = (Value, Type);

impl Survey<'_> {
    fn function(&mut self, function: Function, options: &Options) {
        let m = self.m;
        let those = |is: fn(Op) -> bool| {
            m.function_insts(function).filter(|&it| is(m[it].op)).collect::<Vec<Inst>>()
        };
        let accesses = those(|op| matches!(op, Op::Load(_) | Op::Store(_)));
        let pointers: IndexSet<Typed, FxBuildHasher> = accesses
            .iter()
            .filter_map(|&it| m.accessed_pointer(it).zip(m.accessed_type(it)))
            .collect();
        let calls = those(|op| op.call_site().is_some());
        if self.shown.contains(&true) {
            let name = String::from_utf8_lossy(m.name(function));
            self.text += &format!(
                "Function: {name}: {} pointers, {} call sites\n",
                pointers.len(),
                calls.len()
            );
        }
        for (index, &pointer) in pointers.iter().enumerate() {
            pointers.iter().take(index).for_each(|&earlier| self.pointers(pointer, earlier));
        }
        if options.flag(&WITH_METADATA) {
            let (loads, stores): (Vec<Inst>, Vec<Inst>) =
                accesses.iter().partition(|&&it| matches!(m[it].op, Op::Load(_)));
            loads
                .iter()
                .for_each(|&load| stores.iter().for_each(|&store| self.accesses(load, store)));
            for (index, &store) in stores.iter().enumerate() {
                stores[..index].iter().for_each(|&earlier| self.accesses(store, earlier));
            }
        }
        for &call in &calls {
            pointers.iter().for_each(|&pointer| self.call_and_pointer(call, pointer));
        }
        for &call in &calls {
            calls.iter().filter(|&&other| other != call).for_each(|&other| self.calls(call, other));
        }
    }

    fn location(&self, (pointer, ty): Typed) -> Location {
        Location::new(pointer, Size::of_type(self.m, ty))
    }

    /// Counts an answer, and gives its label if it is to be shown.
    fn count(&mut self, kind: usize) -> Option<&'static str> {
        self.counts[kind] += 1;
        self.shown[kind].then_some(LABELS[kind])
    }

    fn count_overlap(&mut self, overlap: Overlap) -> Option<&'static str> {
        self.count(match overlap {
            Overlap::None => 0,
            Overlap::Unknown => 1,
            Overlap::Partial(_) => 2,
            Overlap::Same => 3,
        })
    }

    fn count_effect(&mut self, effect: ModRef) -> Option<&'static str> {
        self.count(
            4 + usize::from(effect.contains(ModRef::WRITE))
                + 2 * usize::from(effect.contains(ModRef::READ)),
        )
    }

    fn pointers(&mut self, a: Typed, b: Typed) {
        let mut overlap = self.aliasing.overlap(self.location(a), self.location(b));
        let Some(label) = self.count_overlap(overlap) else { return };
        let mut sides = [a, b].map(|(pointer, ty)| {
            let space = self.m.address_space(self.m.ty(pointer)).filter(|&it| it != 0);
            let space = space.map(|it| format!(" addrspace({it})")).unwrap_or_default();
            (self.printer.operand(pointer), self.printer.ty(ty) + &space)
        });
        if matches!(&sides, [(first, _), (second, _)] if second < first) {
            sides.reverse();
            overlap = overlap.reversed();
        }
        let [a, b] = sides.map(|(name, ty)| format!("{ty}* {name}"));
        self.text += &format!("  {label}{}:\t{a}, {b}\n", offset(overlap));
    }

    fn accesses(&mut self, a: Inst, b: Inst) {
        let Some((first, second)) = Location::of(self.m, a).zip(Location::of(self.m, b)) else {
            return;
        };
        let overlap = self.aliasing.overlap(first, second);
        if let Some(label) = self.count_overlap(overlap) {
            self.pair(&(label.to_owned() + &offset(overlap)), a, b);
        }
    }

    fn call_and_pointer(&mut self, call: Inst, typed @ (pointer, ty): Typed) {
        let effect = self.aliasing.effect_on(call, self.location(typed));
        if let Some(label) = self.count_effect(effect) {
            let (ty, name, call) = (
                self.printer.ty(ty),
                self.printer.operand(pointer),
                self.printer.instruction(call),
            );
            self.text += &format!("  {label}:  Ptr: {ty}* {name}\t<->{call}\n");
        }
    }

    fn calls(&mut self, a: Inst, b: Inst) {
        let effect = self.aliasing.effect_on_call(a, b);
        if let Some(label) = self.count_effect(effect) {
            self.pair(label, a, b);
        }
    }

    fn pair(&mut self, label: &str, a: Inst, b: Inst) {
        self.text += &format!(
            "  {label}: {} <-> {}\n",
            self.printer.instruction(a),
            self.printer.instruction(b)
        );
    }
}

fn offset(overlap: Overlap) -> String {
    if let Overlap::Partial(Some(bytes)) = overlap {
        format!(" (off {bytes})")
    } else {
        String::new()
    }
}

fn summary(counts: Counts) -> String {
    let on_pointers = section(
        &counts[..4],
        "Alias",
        ["no alias", "may alias", "partial alias", "must alias"],
        "Pointer Alias",
    );
    let on_calls =
        section(&counts[4..], "ModRef", ["no mod/ref", "mod", "ref", "mod & ref"], "Mod/Ref");
    format!(
        "===== Alias Analysis Evaluator Report =====\n{}{}",
        on_pointers.as_deref().unwrap_or("  Alias Analysis Evaluator Summary: No pointers!\n"),
        on_calls.as_deref().unwrap_or("  Alias Analysis Mod/Ref Evaluator Summary: no mod/ref!\n"),
    )
}

fn section(counts: &[u64], queries: &str, answers: [&str; 4], title: &str) -> Option<String> {
    let total = Some(counts.iter().sum::<u64>()).filter(|&it| it > 0)?;
    let mut text = format!("  {total} Total {queries} Queries Performed\n");
    for (count, answer) in counts.iter().zip(answers) {
        let tenths = count * 1000 / total;
        text += &format!("  {count} {answer} responses ({}.{}%)\n", tenths / 10, tenths % 10);
    }
    let shares: Vec<String> =
        counts.iter().map(|count| format!("{}%", count * 100 / total)).collect();
    Some(text + &format!("  Alias Analysis Evaluator {title} Summary: {}\n", shares.join("/")))
}
