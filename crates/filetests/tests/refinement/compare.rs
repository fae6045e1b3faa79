//! Looks for arguments on which one function does something that another may not.

use std::fmt;

use fastrand::Rng;
use wavepass_ir::{ApInt, Constant, Flags, Module, Op, Type, Value};

use crate::machine::{Behaviour, run};
use crate::numbers;
use crate::semantics::{Choices, Lane, Lanes, Stop, from_bits, lane_types, to_bits};

const SAMPLES: usize = 64;

/// With more combinations of choices than this, nothing is concluded.
const MAX_COMBINATIONS: usize = 600;

/// A function, and what it does on some arguments for which it is defined.
pub struct Reference<'m> {
    m: &'m Module,
    samples: Vec<(Vec<Lanes>, Behaviour)>,
}

pub struct Counterexample {
    args: Vec<Lanes>,
    expected: Behaviour,
    got: Result<Behaviour, Stop>,
}

impl<'m> Reference<'m> {
    pub fn new(m: &'m Module, rng: &mut Rng) -> Self {
        let function = m.definitions().next().expect("the module has a function");
        let operands = m.function_insts(function).flat_map(|inst| {
            let cases = if m[inst].op == Op::Switch { m.case_values(inst) } else { &[] };
            m.operands(inst).iter().chain(cases)
        });
        let constants: Vec<ApInt> = operands.flat_map(|&value| numbers_in(m, value)).collect();
        let types: Vec<_> = m.args(function).map(|arg| lane_types(m, m.ty(arg))).collect();
        let samples = (0..SAMPLES).filter_map(|_| {
            let args = arguments(m, &types, &constants, rng);
            let behaviour = run(m, &args, &mut Choices::default()).ok()?;
            Some((args, behaviour))
        });
        Reference { m, samples: samples.collect() }
    }

    /// Forgets all arguments but those of `counterexample`.
    pub fn narrow_to(&mut self, counterexample: &Counterexample) {
        self.samples.retain(|(args, _)| *args == counterexample.args);
    }

    /// Whether there is nothing to compare.
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Arguments on which `after` is not a refinement: it may be more defined, but never less.
    pub fn counterexample(&self, after: &Module) -> Option<Counterexample> {
        // LLVM lets one `nsz` spread to the operations around it, so the choices that it gives
        // `after` are held against it only if this function has none.
        let mut insts = self.m.definitions().flat_map(|function| self.m.function_insts(function));
        let ignores_zero_signs = insts.any(|inst| self.m[inst].flags.contains(Flags::NSZ));
        self.samples.iter().zip(0..).find_map(|((args, expected), seed)| {
            for mut choices in [Choices::default(), Choices::random(seed)] {
                let got = run(after, args, &mut choices);
                if !self.allows(expected, &got) && self.rules_out(args, &got, &choices) {
                    let (args, expected) = (args.clone(), expected.clone());
                    return Some(Counterexample { args, expected, got });
                }
                if choices.is_empty() || ignores_zero_signs {
                    break;
                }
            }
            None
        })
    }

    /// Whether no combination of this function's choices allows what the other one did.
    fn rules_out(&self, args: &[Lanes], got: &Result<Behaviour, Stop>, other: &Choices) -> bool {
        let mut choices = Choices::default();
        for _ in 0..MAX_COMBINATIONS {
            let Ok(possible) = run(self.m, args, &mut choices) else { return false };
            if self.allows(&possible, got) || !choices.is_complete(other) {
                return false;
            }
            match choices.advance() {
                Some(next) => choices = next,
                None => return true,
            }
        }
        false
    }

    /// Poison allows anything, and a NaN any NaN.
    fn allows(&self, expected: &Behaviour, got: &Result<Behaviour, Stop>) -> bool {
        let Ok(got) = got else { return *got == Err(Stop::Unknown) };
        let is_nan = |ty: Type, lane: &Lane| {
            let float = self.m.float_kind(ty).zip(lane.as_ref());
            float.is_some_and(|(kind, bits)| from_bits(kind, bits).is_nan())
        };
        expected.len() == got.len()
            && expected.iter().zip(got).all(|((ty, old), (_, new))| {
                old.is_none() || old == new || is_nan(*ty, old) && is_nan(*ty, new)
            })
    }
}

fn numbers_in(m: &Module, value: Value) -> Vec<ApInt> {
    match m.constant(value) {
        Some(Constant::Int(int)) => vec![int.clone()],
        Some(Constant::Float(float)) => vec![to_bits(*float)],
        Some(Constant::Splat | Constant::Aggregate) => {
            m.operands(value).iter().flat_map(|&lane| numbers_in(m, lane)).collect()
        }
        _ => Vec::new(),
    }
}

/// Faults hide at edges, near the function's constants, and where two arguments are related.
fn arguments(m: &Module, types: &[Vec<Type>], constants: &[ApInt], rng: &mut Rng) -> Vec<Lanes> {
    let (mut earlier, has_poison) = (Vec::new(), rng.u8(..6) == 0);
    let mut lane = |&ty: &Type| {
        if m.is_ptr(ty) {
            return Some(ApInt::new(64, rng.u64(..3) * 16));
        }
        let bits = m.scalar_bits(ty);
        let pool = if rng.bool() { constants } else { &earlier };
        let known = rng.choice(pool);
        let known = known.filter(|_| rng.u8(..5) < 2).map(|known| known.sext_or_trunc(bits));
        let number = match (known, m.float_kind(ty)) {
            (Some(known), _) if rng.bool() => known,
            (Some(known), _) => numbers::near(&known, rng),
            (None, Some(kind)) => to_bits(numbers::float(kind, rng)),
            (None, None) => numbers::int(bits, rng),
        };
        earlier.push(number.clone());
        (!has_poison || rng.u8(..3) > 0).then_some(number)
    };
    types.iter().map(|lanes| lanes.iter().map(&mut lane).collect()).collect()
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fn list<'a>(lanes: impl Iterator<Item = &'a Lane>) -> String {
            let text = |lane: &Lane| lane.as_ref().map_or("poison".into(), numbers::describe);
            format!("<{}>", lanes.map(text).collect::<Vec<_>>().join(", "))
        }
        let seen = |behaviour: &Behaviour| list(behaviour.iter().map(|(_, lane)| lane));
        let args: Vec<String> = self.args.iter().map(|lanes| list(lanes.iter())).collect();
        let got = self.got.as_ref().map_or("undefined behaviour".into(), seen);
        write!(f, "({}) gave {} and now gives {got}", args.join(", "), seen(&self.expected))
    }
}
