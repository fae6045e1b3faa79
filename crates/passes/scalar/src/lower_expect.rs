//! `lower-expect`: turns each `llvm.expect` into weights on the branches that it is about.

use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{
    ApInt, BinOp, Block, CastOp, Function, Inst, IntPredicate, Intrinsic, Module, Op, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_transform::write_branch_weights;

pub const PASS: PassEntry = PassEntry::function("lower-expect", "LowerExpectIntrinsicPass", run)
    .describe("Turns llvm.expect into branch weights")
    .subset("the warnings about a profile that contradicts an expectation")
    .switches(&[&LIKELY, &UNLIKELY]);

const LIKELY: Switch = Switch::count("likely-branch-weight", "The weight of an expected edge");
const UNLIKELY: Switch = Switch::count("unlikely-branch-weight", "The weight of any other edge");

/// The weights of the expected edge and of each other, where no probability is given.
type Defaults = [u64; 2];

struct Expectation {
    actual: Value,
    expected: ApInt,
    probability: Option<f64>,
}

fn is_expect(m: &Module, value: Value) -> bool {
    matches!(
        m.called_intrinsic(value),
        Some(Intrinsic::EXPECT | Intrinsic::EXPECT_WITH_PROBABILITY)
    )
}

impl Expectation {
    fn of(m: &Module, value: Value) -> Option<Expectation> {
        let args = m.call_args(value.as_inst().filter(|_| is_expect(m, value))?);
        let probability = args.get(2).and_then(|&it| m.as_float(it)).map(|it| it.to_f64());
        Some(Expectation { actual: args[0], expected: m.as_int(args[1])?.clone(), probability })
    }

    /// Writes the weights of `count` edges, of which the one at `expected` has the probability.
    fn weigh(
        &self,
        m: &mut Module,
        inst: Inst,
        (expected, count): (usize, usize),
        defaults: Defaults,
    ) {
        let weight = |share: f64| (share * f64::from(i32::MAX - 1) + 1.0).ceil() as u64;
        let [likely, unlikely] = (self.probability)
            .map_or(defaults, |it| [weight(it), weight((1.0 - it) / (count - 1) as f64)]);
        let mut weights = vec![unlikely; count];
        weights[expected] = likely;
        write_branch_weights(m, inst, &weights, true);
    }
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let defaults = [(&LIKELY, 2000), (&UNLIKELY, 1)]
        .map(|(switch, default)| cx.options.count(switch).unwrap_or(default).into());
    let (m, mut changed) = (&mut *cx.module, false);
    if !m.function_insts(function).any(|inst| is_expect(m, inst.into())) {
        return Ok(Preserved::all());
    }
    for inst in m.blocks(function).flat_map(|block| m.insts(block).rev()).collect::<Vec<_>>() {
        match m[inst].op {
            Op::Br | Op::Select => _ = weigh_choice(m, inst, defaults),
            Op::Switch => _ = weigh_switch(m, inst, defaults),
            _ if is_expect(m, inst.into()) => {
                weigh_ways_in(m, inst, defaults);
                m.replace_all_uses(inst, m.operand(inst, 0));
                m.erase_inst(inst);
                changed = true;
            }
            _ => {}
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

fn weigh_switch(m: &mut Module, switch: Inst, defaults: Defaults) -> Option<()> {
    let expectation = Expectation::of(m, m.operand(switch, 0))?;
    let case =
        m.case_values(switch).iter().position(|&it| m.as_int(it) == Some(&expectation.expected));
    m.set_operand(switch, 0, expectation.actual);
    let edges = (case.map_or(0, |index| index + 1), m.successor_count(switch));
    expectation.weigh(m, switch, edges, defaults);
    Some(())
}

/// For a branch or a `select` on an expectation, or on its comparison with a number.
fn weigh_choice(m: &mut Module, choice: Inst, defaults: Defaults) -> Option<()> {
    let condition = m.operand(choice, 0);
    let (user, predicate, bound) = match m.as_icmp(condition) {
        Some((predicate, _, bound)) => (condition, predicate, m.as_int(bound)?.clone()),
        None => (choice.into(), IntPredicate::Ne, ApInt::zero(1)),
    };
    let expectation = Expectation::of(m, m.operand(user, 0))?;
    (predicate.is_equality() && bound.bits() <= 64).then_some(())?;
    m.set_operand(user, 0, expectation.actual);
    let fails = !predicate.holds(&expectation.expected, &bound);
    expectation.weigh(m, choice, (fails.into(), 2), defaults);
    Some(())
}

/// If the expectation is of a phi, the edges that bring the wrong constant are unlikely.
fn weigh_ways_in(m: &mut Module, call: Inst, defaults: Defaults) -> Option<()> {
    let expectation = Expectation::of(m, call.into())?;
    let (mut source, mut steps) = (expectation.actual, Vec::new());
    while m.as_phi(source).is_none() {
        let is_step = match m[source.as_inst()?].op {
            Op::Binary(BinOp::Xor) => m.as_int(m.operand(source, 1)).is_some(),
            op => matches!(op, Op::Cast(CastOp::ZExt | CastOp::SExt)),
        };
        // Unreachable code may go round in a circle.
        (is_step && steps.len() < m.inst_count()).then_some(())?;
        steps.push(source);
        source = m.operand(source, 0);
    }
    let (phi, is_likely) = (m.as_phi(source)?, expectation.probability.is_none_or(|it| it > 0.5));
    for (value, from) in m.incoming(phi).collect::<Vec<_>>() {
        let Some(start) = m.as_int(value).cloned() else { continue };
        let result = steps.iter().rev().try_fold(start, |int, &step| match m.op(step)? {
            Op::Cast(CastOp::ZExt) => Some(int.zext(m.width(step))),
            Op::Cast(_) => Some(int.sext(m.width(step))),
            _ => Some(int.xor(m.as_int(m.operand(step, 1))?)),
        })?;
        if is_likely != (result == expectation.expected)
            && let Some((branch, taken)) = way_to(m, from, m.block_of(phi))
        {
            expectation.weigh(m, branch, (if is_likely { 1 - taken } else { taken }, 2), defaults);
        }
    }
    Some(())
}

/// The conditional branch of `from` or of its only predecessor, and which successor leads on.
fn way_to(m: &Module, from: Block, to: Block) -> Option<(Inst, usize)> {
    let conditional =
        |block| Some(m.terminator(block)).filter(|&it| m.as_conditional_branch(it).is_some());
    let branch = conditional(from).or_else(|| conditional(m.single_predecessor(from)?))?;
    let leads_on = |next: Block| next == from || (m.block_of(branch) == from && next == to);
    Some((branch, m.targets(branch).rposition(leads_on)?))
}
