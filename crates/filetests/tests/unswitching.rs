//! Why a branch stayed in its loop, which LLVM does not say.

use wavepass_api::Request;

/// What is said of a loop that runs `first`, on line 5, and then branches on an argument.
fn said(arguments: &[&str], first: &str, side: &str) -> String {
    let text = format!(
        "define void @f(ptr %p, i1 %c) {{
         entry:
           br label %loop
         loop:
           {first}
           br i1 %c, label %body, label %{side}
         body:
           store volatile i32 0, ptr %p
           br label %loop
         exit:
           ret void
         }}
         declare void @barrier() convergent"
    );
    let arguments = [arguments, &["-wavepass-explain", "-disable-output"]].concat();
    let report = wavepass_driver::run(&Request::new(text, arguments));
    assert!(report.succeeded(), "{:?}", report.diagnostics);
    format!("{:?}", report.diagnostics)
}

#[test]
fn each_obstacle_is_named() {
    let (moving, copying) =
        ("-passes=simple-loop-unswitch", "-passes=simple-loop-unswitch<nontrivial>");
    let (store, barrier) = ("store i32 1, ptr %p", "call void @barrier()");
    let cases: [(&[&str], _, _, _); 6] = [
        (&[moving], store, "exit", "(line 5) comes first and has an effect"),
        (&[moving], "", "loop", "it does not leave the loop"),
        (&[moving], "", "loop", "only simple-loop-unswitch<nontrivial> copies loops"),
        (&[copying, "-mtriple=amdgcn-amd-amdhsa"], "", "loop", "lanes can diverge"),
        (&[copying], barrier, "exit", "(line 5) is convergent"),
        (&[copying, "-unswitch-threshold=1"], store, "loop", "must cost less than 1"),
    ];
    for (arguments, first, side, reason) in cases {
        let text = said(arguments, first, side);
        assert!(text.contains(reason), "no '{reason}' in {text}");
    }
    assert!(!said(&[moving], "", "exit").contains("not unswitched"));
}
