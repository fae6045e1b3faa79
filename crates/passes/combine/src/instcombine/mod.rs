//! `instcombine`: rewrites instructions into simpler or canonical ones, one rule at a time.
//!
//! Each family of instructions has a folder of rules, listed in the order in which LLVM tries them.
//! Rules read the module freely, and change it only through the [`Combiner`].
//!
//! `-pass-remarks=instcombine` names the rule behind each change.

mod calls;
mod casts;
mod combiner;
mod compare;
mod float;
mod flow;
mod integer;
mod memory;
mod select;
mod settings;
mod shared;
mod vector;

use wavepass_analysis::{Analyses, Analysis, Preserved, Reads};
use wavepass_ir::{DomTree, Function};
use wavepass_pipeline::{Context, FunctionPass, Message, Parameters, PassEntry, PassResult};

use self::combiner::lower_declares;
use self::prelude::*;
use self::settings::Settings;

pub const PASS: PassEntry = PassEntry::function_with(
    "instcombine",
    "InstCombinePass",
    &["[no-]verify-fixpoint", "max-iterations=N"],
    build,
)
.describe("Combines instructions into fewer, simpler and canonical ones")
.defaults("max-iterations=1;verify-fixpoint")
.subset(
    "the rules for library calls, heap allocations, exception handling, scalable vectors, \
         matrix intrinsics, guards, trampolines and CPUs, and a few for ptrtoint constants, \
         packed integers and objectsize",
)
.switches(settings::SWITCHES);

/// What every file of rules needs.
mod prelude {
    pub use wavepass_analysis::pattern::{Inspect, emit, find, is, make, replace, rule};
    pub use wavepass_analysis::rules;
    pub use wavepass_ir::BinOp::{self, *};
    pub use wavepass_ir::CastOp::{self, *};
    pub use wavepass_ir::IntPredicate::{self, *};
    pub use wavepass_ir::{ApInt, Flags, Inst, Intrinsic, Module, Op, Type, Value, Values};

    pub use super::combiner::Rewrite::{self, *};
    pub use super::combiner::{Combiner, Operand, Outcome, Rules, When};
}

/// Stays in the cache until another pass changes the function. As in LLVM, `instcombine` does not
/// run again before that, even if it had more to do.
struct Combined;

impl Analysis for Combined {
    type Of = Function;
    const NAME: &'static str = "last-run-tracking";
    const READS: Reads = Reads::Function;

    fn compute(_: &Module, _: Function, _: &mut Analyses) -> Self {
        Self
    }

    fn agrees_with(&self, _: &Self, _: &Module, _: Function) -> bool {
        true
    }
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let verify = parameters.flag("verify-fixpoint", true);
    let iterations = parameters.number("max-iterations", 1)?;
    Ok(Box::new(move |context, function| run(context, function, iterations, verify)))
}

fn run(context: &mut Context, function: Function, iterations: u32, verify: bool) -> PassResult {
    let settings = Settings::read(context.options)?;
    if settings.skips_unchanged && context.analyses.cached::<Combined>(function).is_some() {
        return Ok(Preserved::all());
    }
    let dominators = context.analysis::<DomTree>(function);
    let verify = verify
        && context
            .module
            .function_string_attr(function, "instcombine-no-verify-fixpoint")
            .is_none();
    let version = context.module[function].version();
    let mut changed = settings.lowers_declares && lower_declares(context.module, function);
    for iteration in 0..iterations.saturating_add(verify.into()) {
        if !Combiner::new(context, function, &dominators, settings).run(rules_for)? {
            break;
        }
        changed = true;
        if iteration == iterations {
            let name = String::from_utf8_lossy(context.module.name(function));
            let text = format!(
                "instcombine did not reach a fixpoint in '{name}': round {} still changed it",
                iteration + 1
            );
            let hint = "opt stops here too, unless a rule that wavepass lacks settles it sooner; write instcombine<no-verify-fixpoint> to go on";
            return Err(Message::new(text).at(context.module.origin(function)).with_hint(hint));
        }
    }
    // Sorting the entries of a phi does not ask for another round, but is a change all the same.
    changed |= context.module[function].version() != version;
    context.analyses.put(function, Combined);
    Ok(Preserved::cfg().and::<Combined>().if_changed(changed))
}

fn rules_for(op: Op) -> Option<&'static Rules> {
    Some(match op {
        Op::Binary(Add) => &integer::add::RULES,
        Op::Binary(Sub) => &integer::sub::RULES,
        Op::Binary(Mul) => &integer::mul::RULES,
        Op::Binary(UDiv | SDiv) => &integer::div::QUOTIENT,
        Op::Binary(URem | SRem) => &integer::div::REMAINDER,
        Op::Binary(Shl | LShr | AShr) => &integer::shifts::RULES,
        Op::Binary(And) => &integer::logic::AND,
        Op::Binary(Or) => &integer::logic::OR,
        Op::Binary(Xor) => &integer::logic::XOR,
        Op::Binary(FAdd) => &float::sums::FADD,
        Op::Binary(FSub) => &float::sums::FSUB,
        Op::Binary(FMul) => &float::products::FMUL,
        Op::Binary(FDiv) => &float::quotients::FDIV,
        Op::Binary(FRem) => &float::quotients::FREM,
        Op::FNeg => &float::negation::RULES,
        Op::ICmp(_) => &compare::icmp::RULES,
        Op::FCmp(_) => &compare::fcmp::RULES,
        Op::Cast(_) => &casts::RULES,
        Op::Select => &select::RULES,
        Op::ExtractElement => &vector::extract::RULES,
        Op::InsertElement => &vector::insert::RULES,
        Op::ShuffleVector(_) => &vector::shuffle::RULES,
        Op::ExtractValue(_) => &vector::aggregates::RULES,
        Op::InsertValue(_) => &vector::rebuilt::RULES,
        Op::Gep(_) => &memory::gep::RULES,
        Op::Alloca { .. } => &memory::allocas::RULES,
        Op::Load(_) => &memory::loads::RULES,
        Op::Store(_) => &memory::stores::RULES,
        Op::AtomicRmw(..) => &memory::atomics::RULES,
        Op::Call(_) => &calls::RULES,
        Op::Phi => &flow::phi::RULES,
        Op::Freeze => &flow::freeze::RULES,
        Op::Fence { .. } => &calls::memory::FENCE,
        Op::Ret => &flow::returns::RULES,
        Op::Br => &flow::terminators::BRANCH,
        Op::Switch => &flow::terminators::SWITCH,
        Op::Unreachable => &flow::terminators::UNREACHABLE,
        _ => return None,
    })
}
