//! Verdicts against those recorded from FileCheck, the place of each outcome, and the limits.

use wavepass_filecheck::{Error, Options, Outcome, Verdict, check, passed};

fn run(args: &str, checks: &str, input: &str) -> Result<Vec<Outcome>, Error> {
    let words: Vec<String> = args.split_whitespace().map(str::to_owned).collect();
    check(checks.as_bytes(), input.as_bytes(), &Options::parse(&words)?)
}

fn complaint(checks: &str, input: &str) -> String {
    match run("", checks, input).map(|mut outcomes| outcomes.pop().unwrap().verdict) {
        Ok(Verdict::Failed(reason)) => reason,
        Ok(verdict) => panic!("{verdict:?}"),
        Err(error) => error.message,
    }
}

#[test]
fn gives_the_recorded_verdicts() {
    let differs = |line: &&str| {
        let line = format!("{line} ").replace('¶', "\n");
        let [status, args, checks, input] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let outcomes = run(args, checks, input.trim_end_matches(' '));
        outcomes.map_or(2, |outcomes| i32::from(!passed(&outcomes))).to_string() != status
    };
    let wrong: Vec<&str> = include_str!("verdicts.txt").lines().skip(1).filter(differs).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn places_refer_to_the_texts_as_given() {
    let checks =
        ";  CHECK:  a {{.}}\r\n; CHECK: x\r\n; CHECK: c\r\n; CHECK-LABEL: f\r\n; CHECK: g\r\n";
    let input = "\t\t a   b\r\nc\r\nf  g\r\n";
    let outcomes = run("", checks, input).unwrap();
    let [first, missing, after, _, last] = &outcomes[..] else { panic!("{outcomes:?}") };
    assert_eq!(&checks[first.place.clone().unwrap()], "CHECK:  a {{.}}");
    assert_eq!(&input[first.matched.clone().unwrap()], "a   b");
    assert_eq!(input[missing.searched.clone().unwrap()].trim_start(), "c\r\nf");
    assert_eq!((&after.verdict, &last.verdict), (&Verdict::NotReached, &Verdict::Passed));
}

#[test]
fn nested_repetition_does_not_backtrack_for_ever() {
    assert_eq!(complaint("CHECK: {{(a*)*(a|aa)+b}}", &"a".repeat(20_000)), "found no match");
}

#[test]
fn what_is_too_large_meets_a_named_limit() {
    let nested = |depth| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    assert!(passed(&run("", &format!("CHECK: {{{{{}}}}}", nested(5_000)), "1").unwrap()));
    for checks in [
        format!("CHECK: {{{{{}}}}}", nested(100_000)),
        format!("CHECK: [[#{}]]", nested(100_000)),
        "CHECK: {{((a{255}){255}){255}b}}".to_owned(),
        "CHECK: [[A:a*]][[B:a*]][[C:a*]][[D:a*]][[A]][[B]][[C]][[D]]b".to_owned(),
    ] {
        assert!(complaint(&checks, &"a".repeat(300)).contains("limit"), "{checks:.40}");
    }
}
