//! The reasons that the analyses keep, which no output of LLVM shows.

use wavepass_analysis::{AddressSpaces, Analyses, Cause, FlatReason, PointerRules, Uniformity};
use wavepass_ir::{Function, Module};
use wavepass_target::{DivergenceSource, Subtarget};
use wavepass_text::{ParseOptions, parse};

fn read(source: &str) -> (Module, Function) {
    let options = ParseOptions { triple: Some("amdgcn-amd-amdhsa".into()), ..Default::default() };
    let module = parse(source.as_bytes(), &options).unwrap();
    let function = module.find_function("f").unwrap();
    (module, function)
}

#[test]
fn each_divergent_value_has_its_cause() {
    let (m, function) = read(
        "define amdgpu_kernel void @f() {
         entry:
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           br label %head
         head:
           %i = phi i32 [ 0, %entry ], [ %next, %head ]
           %next = add i32 %i, 1
           %more = icmp ult i32 %next, %lane
           br i1 %more, label %head, label %after
         after:
           %odd = trunc i32 %i to i1
           br i1 %odd, label %side, label %end
         side:
           br label %end
         end:
           %merged = phi i32 [ 0, %after ], [ 1, %side ]
           ret void
         }",
    );
    let value = |name: &str| m.find_local(function, name.as_bytes()).unwrap();
    let branch_of = |name| m.terminator(value(name).as_block().unwrap());
    let uniformity = Analyses::default().get::<Uniformity>(&m, function);
    let temporal =
        Cause::Temporal { value: value("i").as_inst().unwrap(), branch: branch_of("head") };
    for (name, cause) in [
        ("lane", Some(Cause::Source(DivergenceSource::Intrinsic))),
        ("i", None),
        ("more", Some(Cause::Operand(value("lane")))),
        ("odd", Some(temporal)),
        ("merged", Some(Cause::Join { branch: branch_of("after") })),
    ] {
        assert_eq!(uniformity.cause(value(name)), cause, "%{name}");
    }
}

#[test]
fn each_flat_pointer_has_its_reason() {
    let (m, function) = read(
        "@flat = global i8 0
         define void @f(ptr %arg, ptr addrspace(1) %a, ptr addrspace(3) %b, i1 %c) {
           %global = addrspacecast ptr addrspace(1) %a to ptr
           %shared = addrspacecast ptr addrspace(3) %b to ptr
           %mixed = select i1 %c, ptr %global, ptr %shared
           %derived = getelementptr i8, ptr %mixed, i64 1
           %fixed = select i1 %c, ptr %global, ptr @flat
           %unused = getelementptr i8, ptr %global, i64 1
           %same = icmp eq ptr %derived, %fixed
           ret void
         }",
    );
    let value = |name: &str| m.find_local(function, name.as_bytes()).unwrap();
    let rules = PointerRules { target: Subtarget::of(&m, function), flat: 0 };
    let spaces = AddressSpaces::infer(&m, function, rules, None);
    for (name, reason) in [
        ("arg", Some(FlatReason::UnknownOrigin)),
        ("global", None),
        ("mixed", Some(FlatReason::Mixed([(value("global"), 1), (value("shared"), 3)]))),
        ("derived", Some(FlatReason::Operand(value("mixed")))),
        ("fixed", Some(FlatReason::Constant(m.find_global("flat").unwrap().into()))),
        ("unused", Some(FlatReason::Unused)),
    ] {
        assert_eq!(spaces.why_flat(&m, value(name)), reason, "%{name}");
    }
}
