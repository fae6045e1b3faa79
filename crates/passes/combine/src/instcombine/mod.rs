//! `instcombine`: rewrites instructions into simpler or canonical ones, one rule at a time.
//!
//! Each family of instructions has a file of rules, which are tried in LLVM's order. A rule takes
//! the instruction, and returns `None` if it does not apply, or else:
//!
//! - an instruction in no block (from a `new_*` method), which takes its place and its name;
//! - the instruction itself, if the rule changed or erased it;
//! - any other value, which replaces its uses.
//!
//! `-pass-remarks=instcombine` names the rule behind each change.

/// Tries rules in turn on an instruction, until one applies.
macro_rules! rules {
    ($c:expr, $value:expr; $($rule:path),+ $(,)?) => {
        $c.try_rules($value, &[$((stringify!($rule), $rule as crate::instcombine::Rule)),+])
    };
}

mod add_sub;
mod aggregates;
mod allocas;
mod amdgpu;
mod binary;
mod bitcasts;
mod build;
mod calls;
mod cases;
mod casts;
mod combiner;
mod conditions;
mod control;
mod debug;
mod demanded_bits;
mod demanded_lanes;
mod driver;
mod fcmp;
mod float;
mod float_classes;
mod freeze;
mod gep;
mod icmp;
mod icmp_constant;
mod icmp_pairs;
mod invert;
mod lanes;
mod loads;
mod logic;
mod math_calls;
mod mul_div;
mod nvptx;
mod phi;
mod reachability;
mod retype;
mod select;
mod select_bits;
mod select_floats;
mod shifts;
mod shuffle;
mod sink;
mod stores;
mod worklist;

use wavepass_analysis::Preserved;
use wavepass_ir::{BinOp, DomTree, Function, Op, Value};
use wavepass_pipeline::{
    Context, FunctionPass, KEEP_AMDGPU_LOAD_METADATA, Message, Parameters, PassEntry, PassResult,
};

use self::combiner::Combiner;

pub const PASS: PassEntry = PassEntry::function_with(
    "instcombine",
    "InstCombinePass",
    &["[no-]verify-fixpoint", "max-iterations=N"],
    build,
)
.describe("Combines instructions into fewer, simpler and canonical ones")
.defaults("max-iterations=1;verify-fixpoint")
.subset("LLVM's rarer rules, and those for library calls, exception handling, matrix intrinsics and CPUs")
.switches(&[&KEEP_AMDGPU_LOAD_METADATA]);

type Rule = fn(&mut Combiner, Value) -> Option<Value>;

/// What every file of rules needs.
mod prelude {
    pub use wavepass_analysis::pattern::Inspect;
    pub use wavepass_analysis::{find, find_ints, is};
    pub use wavepass_ir::BinOp::{self, *};
    pub use wavepass_ir::CastOp::{self, *};
    pub use wavepass_ir::IntPredicate::{self, *};
    pub use wavepass_ir::{ApInt, Flags, Inst, Intrinsic, Module, Op, Type, Value, Values};

    pub(super) use super::Combiner;
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let verify = parameters.flag("verify-fixpoint", true);
    let iterations = parameters.number("max-iterations", 1)?;
    Ok(Box::new(move |context, function| run(context, function, iterations, verify)))
}

fn run(context: &mut Context, function: Function, iterations: u32, verify: bool) -> PassResult {
    let dominators = context.analysis::<DomTree>(function);
    let verify = verify
        && context
            .module
            .function_string_attr(function, "instcombine-no-verify-fixpoint")
            .is_none();
    let mut changed = debug::lower_declares(context.module, function);
    for iteration in 0..iterations.saturating_add(verify.into()) {
        if !Combiner::new(context, function, &dominators).run()? {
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
    Ok(Preserved::cfg().if_changed(changed))
}

fn visit(c: &mut Combiner, value: Value) -> Option<Value> {
    rules!(c, value; simplify).or_else(|| match c.op(value)? {
        Op::Binary(BinOp::Add) => add_sub::visit_add(c, value),
        Op::Binary(BinOp::Sub) => add_sub::visit_sub(c, value),
        Op::Binary(BinOp::Mul) => mul_div::visit_mul(c, value),
        Op::Binary(op) if op.is_int_div_rem() => mul_div::visit_division(c, value),
        Op::Binary(op) if op.is_shift() => shifts::visit(c, value),
        Op::Binary(op) if op.is_bitwise() => logic::visit(c, value),
        Op::Binary(_) => float::visit_binary(c, value),
        Op::FNeg => float::visit_fneg(c, value),
        Op::FCmp(_) => fcmp::visit(c, value),
        Op::ICmp(_) => icmp::visit(c, value),
        Op::Cast(_) => casts::visit(c, value),
        Op::Select => select::visit(c, value),
        Op::Phi => phi::visit(c, value),
        Op::Freeze => freeze::visit(c, value),
        Op::Gep(_) => gep::visit(c, value),
        Op::ExtractElement => lanes::visit_extract(c, value),
        Op::InsertElement => lanes::visit_insert(c, value),
        Op::ShuffleVector(_) => shuffle::visit(c, value),
        Op::ExtractValue(_) => aggregates::visit_extract(c, value),
        Op::Alloca { .. } => allocas::visit(c, value),
        Op::Store(_) => stores::visit(c, value),
        Op::Switch => control::visit_switch(c, value),
        Op::Unreachable => control::visit_unreachable(c, value),
        Op::Load(_) => loads::visit(c, value),
        Op::Call(_) => calls::visit(c, value),
        Op::Br => control::visit_branch(c, value),
        _ => None,
    })
}

/// Whatever `instsimplify` finds.
fn simplify(c: &mut Combiner, value: Value) -> Option<Value> {
    let inst = value.as_inst().filter(|&inst| !c.is_unused(inst))?;
    c.with_query(|m, query| wavepass_analysis::simplify_inst(m, inst, query))
}
