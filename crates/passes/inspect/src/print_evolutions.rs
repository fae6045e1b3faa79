//! `print<scalar-evolution>`: the expression of each value, and the counts of each loop.

use std::fmt::Write;
use std::iter::once;

use wavepass_analysis::evolution::{Count, Expr, Proviso, Solver, Variance};
use wavepass_analysis::{ConstantRange, Cycle, Loops};
use wavepass_ir::{Block, DomTree, Function, Inst, Op, Visit};
use wavepass_pipeline::{Context, Host, Message, PassEntry, PassResult, Preserved, Switch};

pub const PASS: PassEntry =
    PassEntry::function("print<scalar-evolution>", "ScalarEvolutionPrinterPass", run)
        .describe(
            "Lists each integer and pointer as an expression of its loops, and each loop's count",
        )
        .subset("scalable vectors and guard intrinsics")
        .switches(&[&CLASSIFY])
        .required();

const CLASSIFY: Switch =
    Switch::flag("scalar-evolution-classify-expressions", "List the values as well as the loops");

/// An expression shares its parts, so its text can be exponentially longer than the function.
const MAX_PRINTED_SIZE: u32 = 1_000_000;

fn run(cx: &mut Context, function: Function) -> PassResult {
    let evolutions = cx.evolutions(function);
    let (dominators, loops) = (cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let s = evolutions.solver(cx.module, &dominators, &loops);
    let mut listing = Listing { s, pieces: Vec::new() };
    let name = String::from_utf8_lossy(listing.s.m.name(function)).into_owned();
    listing.say(&format!("Printing analysis 'Scalar Evolution Analysis' for function '{name}':\n"));
    if cx.options.flag_or(&CLASSIFY, true) {
        listing.say("Classifying expressions for: ").name(function).say("\n");
        for inst in listing.s.m.function_insts(function).collect::<Vec<_>>() {
            listing.value(inst);
        }
    }
    listing.say("Determining loop execution counts for: ").name(function).say("\n");
    for cycle in loops.walk(loops.tops().iter().copied()).filter_map(Visit::left) {
        listing.counts(cycle);
    }
    let text = listing.finish(&*cx.host)?;
    cx.host.print(PASS.name, text);
    Ok(Preserved::all())
}

/// The printer of values borrows the module, so it fills in their text once the solver is done.
enum Piece {
    Text(String),
    Name(wavepass_ir::Value),
    Type(wavepass_ir::Type),
    Line(Inst),
    TooLarge,
}

struct Listing<'a> {
    s: Solver<'a>,
    pieces: Vec<Piece>,
}

impl Listing<'_> {
    fn finish(self, host: &dyn Host) -> Result<String, Message> {
        let (mut printer, mut text) = (host.printer(self.s.m, self.s.function), String::new());
        for piece in self.pieces {
            text += &match piece {
                Piece::Text(text) => text,
                Piece::Name(value) => printer.operand(value),
                Piece::Type(ty) => printer.ty(ty),
                Piece::Line(inst) => printer.instruction(inst),
                Piece::TooLarge => {
                    let text = format!(
                        "an expression has more than {MAX_PRINTED_SIZE} parts, too many to print"
                    );
                    return Err(Message::new(text).at(self.s.m.origin(self.s.function)));
                }
            };
        }
        Ok(text)
    }

    fn say(&mut self, text: &str) -> &mut Self {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => *last += text,
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
        self
    }

    fn name(&mut self, value: impl Into<wavepass_ir::Value>) -> &mut Self {
        self.pieces.push(Piece::Name(value.into()));
        self
    }

    /// Flags are written as they are now, since a later question may add to them.
    fn expr(&mut self, expr: Expr) -> &mut Self {
        use wavepass_analysis::evolution::Token;
        if self.s[expr].size > MAX_PRINTED_SIZE {
            self.pieces.push(Piece::TooLarge);
            return self;
        }
        for token in self.s.spell(expr) {
            match token {
                Token::Text(text) => _ = self.say(&text),
                Token::Value(value) => _ = self.name(value),
                Token::Type(ty) => self.pieces.push(Piece::Type(ty)),
            }
        }
        self
    }

    fn with_ranges(&mut self, expr: Expr) {
        self.say("  -->  ").expr(expr);
        for (label, signed) in [("U", false), ("S", true)] {
            let range = self.s.range(expr, signed);
            self.say(&format!(" {label}: {}", range_text(&range)));
        }
    }

    fn value(&mut self, inst: Inst) {
        let (m, loops) = (&*self.s.m, self.s.loops);
        if !self.s.covers(m.ty(inst)) || matches!(m[inst].op, Op::ICmp(_) | Op::FCmp(_)) {
            return;
        }
        let home = loops.innermost(m.block_of(inst));
        let expr = self.s.of(inst.into());
        self.pieces.push(Piece::Line(inst));
        self.say("\n").with_ranges(expr);
        let at_home = self.s.seen_from(expr, home);
        if at_home != expr {
            self.with_ranges(at_home);
        }
        if let Some(home) = home {
            let last = self.s.seen_from(expr, loops.parent(home));
            self.say("\t\tExits: ");
            if self.s.is_invariant(last, home) {
                self.expr(last)
            } else {
                self.say("<<Unknown>>")
            };
            let inner = loops.walk([home]).filter_map(Visit::entered).skip(1);
            let leads = once("\t\tLoopDispositions: { ").chain(std::iter::repeat(", "));
            for (cycle, lead) in loops.ancestors(home).chain(inner).zip(leads) {
                let word = match self.s.variance(expr, cycle) {
                    Variance::Invariant => ": Invariant",
                    Variance::Predictable => ": Computable",
                    Variance::Unpredictable => ": Variant",
                };
                self.say(lead).name(loops.header(cycle)).say(word);
            }
            self.say(" }");
        }
        self.say("\n");
    }

    fn start_line(&mut self, cycle: Cycle) -> &mut Self {
        let header = self.s.loops.header(cycle);
        self.say("Loop ").name(header).say(": ")
    }

    fn count(&mut self, count: Option<Expr>) -> &mut Self {
        let Some(count) = count else { return self.say("***COULDNOTCOMPUTE***") };
        if self.s[count].is_constant() {
            self.say(&format!("i{} ", self.s[count].bits));
        }
        self.expr(count)
    }

    fn counts(&mut self, cycle: Cycle) {
        let exiting = self.s.loops.exiting_blocks(self.s.m, cycle);
        let kinds = [
            (Count::Exact, ""),
            (Count::ConstantMax, "constant max "),
            (Count::SymbolicMax, "symbolic max "),
        ];
        let totals = kinds.map(|(kind, label)| {
            let (total, is_exact) = (self.s.count(cycle, kind), kind == Count::Exact);
            self.start_line(cycle).say(if is_exact && exiting.len() != 1 {
                "<multiple exits> "
            } else {
                ""
            });
            match total {
                None => self.say(&format!(
                    "Unpredictable {label}backedge-taken count.{}",
                    if is_exact { "" } else { " " }
                )),
                Some(_) => self.say(&format!("{label}backedge-taken count is ")).count(total),
            };
            if total.is_some() && !is_exact && self.s.is_all_or_nothing(cycle) {
                self.say(", actual taken count either this or zero.");
            }
            self.say("\n");
            for &block in exiting.iter().filter(|_| exiting.len() > 1 && kind != Count::ConstantMax)
            {
                self.exit(cycle, block, kind, label);
            }
            total
        });
        for ((kind, label), plain) in kinds.into_iter().zip(totals) {
            let (trusted, provisos) = self.s.count_with_provisos(cycle, kind).unzip();
            if trusted != plain {
                self.start_line(cycle);
                match trusted {
                    None => {
                        self.say(&format!("Unpredictable predicated {label}backedge-taken count."))
                    }
                    Some(_) => self
                        .say(&format!("Predicated {label}backedge-taken count is "))
                        .count(trusted),
                };
                self.say("\n Predicates:\n").provisos(&provisos.unwrap_or_default());
            }
        }
        if self.s.back_edges(cycle).is_some() {
            let multiple = self.s.trip_multiple(cycle);
            self.start_line(cycle).say(&format!("Trip multiple is {multiple}\n"));
        }
    }

    fn exit(&mut self, cycle: Cycle, block: Block, kind: Count, label: &str) {
        let heading =
            format!("{label}exit count for {}: ", String::from_utf8_lossy(self.s.m.name(block)));
        let count = self.s.exit_count(cycle, block, kind);
        self.say(&format!("  {heading}")).count(count);
        if count.is_none()
            && let Some((count, provisos)) = self.s.exit_count_with_provisos(cycle, block, kind)
        {
            self.say(&format!("\n  predicated {heading}")).count(Some(count));
            self.say("\n   Predicates:\n").provisos(&provisos);
        }
        self.say("\n");
    }

    fn provisos(&mut self, provisos: &[Proviso]) {
        for &proviso in provisos {
            match proviso {
                Proviso::Equal(left, right) => {
                    self.say("    Equal predicate: ").expr(left).say(" == ").expr(right).say("\n")
                }
                Proviso::Fits { recurrence, signed } => {
                    let flag = if signed { "<nssw>" } else { "<nusw>" };
                    self.say("    ").expr(recurrence).say(&format!(" Added Flags: {flag}\n"))
                }
            };
        }
    }
}

fn range_text(range: &ConstantRange) -> String {
    let mut text = String::new();
    _ = match range {
        _ if range.is_full() => write!(text, "full-set"),
        _ if range.is_empty() => write!(text, "empty-set"),
        _ => write!(text, "[{},{})", range.lower.to_decimal(true), range.upper.to_decimal(true)),
    };
    text
}
