//! What `jump-threading` says of a branch that it leaves alone.

use wavepass_api::Request;

/// The notes for a branch that one predecessor decides, with `middle` before it in its block.
fn notes(triple: &str, middle: &str) -> String {
    let ir = format!(
        "target triple = \"{triple}\"
        declare void @work()
        declare void @barrier() convergent
        define void @f(i1 %c, i1 %d) convergent {{
          entry: br i1 %c, label %side, label %join
          side: call void @work()
            br label %join
          join: %known = phi i1 [ true, %side ], [ %d, %entry ]
            {middle}
            br i1 %known, label %more, label %end
          more: call void @work()
            br label %end
          end: ret void
        }}"
    );
    let args = ["-S", "-passes=jump-threading", "-wavepass-explain"].map(String::from);
    let report = wavepass_driver::run(&Request::new(ir, args));
    assert!(report.succeeded(), "{:?}", report.diagnostics);
    format!("{:?}", report.diagnostics)
}

#[test]
fn a_divergent_target_is_named() {
    assert!(notes("amdgcn--", "").contains("branches can diverge on this target"));
    assert!(!notes("spirv64", "").contains("not threaded"));
}

#[test]
fn what_forbids_the_copy_is_named() {
    assert!(notes("spirv64", "call void @barrier()").contains("all lanes have to meet"));
    let calls = "call void @work()\ncall void @work()";
    assert!(notes("spirv64", calls).contains("over the size limit"));
}
