//! The scalar passes may make a function more defined, but must never change a defined result.
//!
//! Small random functions of two `i4`s are run on every input, poison included, before and after.

mod branches;
mod evaluate;
mod generate;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavepass_api::Request;
use wavepass_text::{ParseOptions, parse};

use self::evaluate::{Outcome, evaluate};

const PASSES: [&str; 4] = ["instcombine<no-verify-fixpoint>", "instsimplify", "early-cse", "sccp"];

const CONTROL_FLOW_PASSES: [&str; 3] = [
    "simplifycfg",
    "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;hoist-common-insts;sink-common-insts>",
    "simplifycfg,instcombine<no-verify-fixpoint>,sccp",
];

/// An input on which `after` does not refine `before`.
fn counterexample(before: &str, after: &str) -> Option<[Option<i64>; 2]> {
    let [before, after] = [before, after].map(|text| {
        parse(text.as_bytes(), &ParseOptions::default())
            .unwrap_or_else(|_| panic!("cannot parse:\n{text}"))
    });
    let values = || (0..16).map(Some).chain([None]);
    values().flat_map(|x| values().map(move |y| [x, y])).find(|&args| {
        match evaluate(&before, args) {
            Outcome::Undefined => false,
            Outcome::Poison => evaluate(&after, args) == Outcome::Undefined,
            number => evaluate(&after, args) != number,
        }
    })
}

fn check(before: &str, passes: &[&str]) -> Result<(), TestCaseError> {
    for pass in passes {
        let args = [format!("-passes={pass}"), "-S".into(), "-verify-each".into()];
        let report = wavepass_driver::run(&Request::new(before, args));
        prop_assert!(
            !report.output.is_empty(),
            "{pass} fails on:\n{before}\n{:?}",
            report.diagnostics
        );
        let input = counterexample(before, &report.output);
        prop_assert!(
            input.is_none(),
            "{pass} is wrong for {input:?}:\n{before}\n{}",
            report.output
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn passes_refine_their_input(before in generate::function()) {
        check(&before, &PASSES)?;
    }

    #[test]
    fn control_flow_passes_refine_their_input(before in branches::function()) {
        check(&before, &CONTROL_FLOW_PASSES)?;
    }
}

#[test]
fn a_flag_that_does_not_hold_is_caught() {
    let with =
        |flag| format!("define i4 @f(i4 %x, i4 %y) {{\n%r = add {flag} i4 %x, %y\nret i4 %r\n}}");
    assert_eq!(counterexample(&with(""), &with("nuw")), Some([Some(1), Some(15)]));
    assert_eq!(counterexample(&with("nuw"), &with("")), None);
}
