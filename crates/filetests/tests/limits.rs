//! Long input needs no more stack than short input, and deep input is refused by name.

use wavepass_driver::{Report, Request};
use wavepass_filetests::extremes::{DEEP, LONG};

fn read(ir: String) -> Report {
    wavepass_driver::run(&Request::new(ir, ["-S"]))
}

#[test]
fn long_input_fits_a_small_stack() {
    let check = || {
        for (name, make) in LONG {
            assert_eq!(read(make(20_000)).diagnostics, [], "{name}");
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

/// `count` loops, one in another, each of which may be skipped.
fn nested_loops(count: usize) -> String {
    let heads = (0..count).map(|i| format!("h{i}: br i1 %c, label %h{}, label %t{i}\n", i + 1));
    let tails = (1..=count).map(|i| format!("t{i}: br i1 %c, label %h{i}, label %t{}\n", i - 1));
    let body: String = heads.chain(tails).collect();
    format!(
        "define void @f(i1 %c) {{ br label %h0\n{body}h{count}: br label %t{count}\nt0: ret void }}"
    )
}

#[test]
fn nested_control_flow_fits_a_small_stack() {
    let passes = "-passes=print<uniformity>,loop-simplify,lcssa,fix-irreducible,unify-loop-exits,structurizecfg";
    let request = Request::new(nested_loops(300), [passes, "-mtriple=amdgcn", "-disable-output"]);
    let check = move || {
        let said = wavepass_driver::run(&request).diagnostics;
        assert!(said.iter().all(|it| it.topic == wavepass_api::Topic::Subset), "{said:?}");
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn deep_input_is_read_up_to_the_limit() {
    for (name, make) in DEEP {
        assert_eq!(read(make(255)).diagnostics, [], "{name}");
        for depth in [258, 10_000] {
            let report = read(make(depth));
            assert!(!report.succeeded() && report.diagnostics[0].message.contains("256"), "{name}");
        }
    }
}
