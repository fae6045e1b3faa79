use wavepass_driver::{Agreement, Report, Tool};

use crate::{kernel, said, tool};

pub fn check(before: &str, after: &str) -> Report {
    tool(Tool::Check, before, &["before.ll", "after.ll"], Some(("after.ll", after.as_bytes())))
}

#[track_caller]
fn agreement(before: &str, after: &str) -> Agreement {
    let report = check(before, after);
    report.verdicts.first().unwrap_or_else(|| panic!("{}", said(&report))).agreement
}

/// Each body ends by computing the `%r` that is returned.
#[track_caller]
pub fn of_bodies(head: &str, before: &str, after: &str) -> Agreement {
    let (ty, _) = head.split_once(" @").unwrap();
    let [before, after] =
        [before, after].map(|body| format!("define {head} {{\n{body}\nret {ty} %r\n}}"));
    agreement(&before, &after)
}

#[test]
fn a_flag_may_be_dropped_but_not_added() {
    for (ty, plain, flagged) in [
        ("i33", "add", "add nuw"),
        ("<2 x i8>", "mul", "mul nsw"),
        ("i128", "lshr", "lshr exact"),
        ("float", "fadd", "fadd nnan"),
        ("double", "fmul", "fmul ninf"),
    ] {
        let head = format!("{ty} @f({ty} %x, {ty} %y)");
        let [plain, flagged] = [plain, flagged].map(|op| format!("%r = {op} {ty} %x, %y"));
        assert_eq!(of_bodies(&head, &plain, &flagged), Agreement::Differs, "{flagged}");
        assert_eq!(of_bodies(&head, &flagged, &plain), Agreement::Same, "{flagged}");
    }
}

#[test]
fn a_choice_proves_nothing() {
    let head = "float @f(float %a)";
    let fused = "%r = call float @llvm.fmuladd(float %a, float %a, float -1.0)";
    assert_eq!(
        of_bodies(head, fused, "%p = fmul float %a, %a  %r = fsub float %p, 1.0"),
        Agreement::Unsure
    );
    assert_eq!(
        of_bodies("i3 @f()", "%r = freeze i3 poison", "%r = add i3 0, 1"),
        Agreement::Unsure
    );
    assert_eq!(of_bodies("i3 @f()", "%r = xor i3 undef, 1", "%r = add i3 0, 1"), Agreement::Same);
    assert_eq!(
        of_bodies(head, "%r = fadd nsz float %a, 0.0", "%r = fmul float %a, 1.0"),
        Agreement::Same
    );
    assert_eq!(
        of_bodies(head, "%r = fadd float %a, 0.0", "%r = fmul float %a, 1.0"),
        Agreement::Differs
    );
}

#[test]
fn fast_math_is_held_to_real_algebra() {
    let (head, before) =
        ("float @f(float %a)", "%p = fmul fast float %a, 3.0  %r = fadd fast float %p, %a");
    assert_ne!(of_bodies(head, before, "%r = fmul fast float %a, 4.0"), Agreement::Differs);
    assert_eq!(of_bodies(head, before, "%r = fmul fast float %a, 2.0"), Agreement::Differs);
}

#[test]
fn it_cannot_tell_if_nothing_ran_or_something_is_unknown() {
    let head = "i8 @f(i8 %x)";
    assert_eq!(of_bodies(head, "%r = udiv i8 %x, 0", "%r = add i8 %x, 0"), Agreement::Unsure);
    let sometimes = "%zero = icmp eq i8 %x, 0  br i1 %zero, label %call, label %end
        call: call void asm sideeffect \"nop\", \"\"()  br label %end  end: %r = add i8 %x, 0";
    assert_eq!(of_bodies(head, sometimes, sometimes), Agreement::Unsure);
    assert_eq!(
        agreement("define void @f() { ret void }", "define void @g() { ret void }"),
        Agreement::Unsure
    );
}

#[test]
fn a_magic_number_and_equal_pointers_are_tried() {
    let magic = "%is = icmp eq i32 %x, 123456  %r = select i1 %is, i32 0, i32 %x";
    assert_eq!(of_bodies("i32 @f(i32 %x)", magic, "%r = add i32 %x, 0"), Agreement::Differs);
    let stores = "store i32 1, ptr %p  store i32 2, ptr %q";
    let [reloads, forwards] =
        ["load i32, ptr %p", "add i32 1, 0"].map(|inst| format!("{stores}  %r = {inst}"));
    assert_eq!(of_bodies("i32 @f(ptr %p, ptr %q)", &reloads, &forwards), Agreement::Differs);
    assert_eq!(of_bodies("i32 @f(ptr noalias %p, ptr %q)", &reloads, &forwards), Agreement::Same);
}

#[test]
fn a_difference_has_its_lane_and_a_command_that_shows_it() {
    let [before, after] = ["%r = and i32 %id, 63", "%r = and i32 %id, 31"].map(kernel);
    let report = check(&before, &after);
    let launch = "--kernel=k --grid=1 --block=64 --wave-size=64 --arg='i32[64]' --arg=64";
    let expected = format!(
        "@k: differs: %out[32] was 32, and is now 0
  at:     after.ll:7: store i32 %r, ptr addrspace(1) %own, align 4
  in:     group 0, wave 0, lane 32
  input:  %out = i32[64]; %n = 64
  before: wavepass run before.ll {launch}
  after:  wavepass run after.ll {launch}
"
    );
    assert_eq!(report.output, expected);
    let words: Vec<&str> = report.verdicts[0].launch.iter().map(String::as_str).collect();
    assert!(tool(Tool::Run, &after, &words, None).output.contains(" 31 0 1 "));
}

#[test]
fn both_wave_sizes_are_tried() {
    let asks = kernel("%r = call i32 @llvm.amdgcn.wavefrontsize()");
    for size in [32, 64] {
        let report = check(&asks, &kernel(&format!("%r = add i32 0, {size}")));
        assert!(
            report.verdicts[0].launch.contains(&format!("--wave-size={}", 96 - size)),
            "{}",
            report.output
        );
    }
}

#[test]
fn a_global_that_others_can_see_is_a_result() {
    let stores = |value| {
        format!("@g = global i32 0\ndefine void @f() {{ store i32 {value}, ptr @g  ret void }}")
    };
    assert!(
        check(&stores(1), &stores(2)).output.starts_with("@f: differs: @g[0] was 1, and is now 2")
    );
}

#[test]
fn a_lost_barrier_is_a_difference_and_a_load_that_is_only_early_is_none() {
    let lds = |body: &str| kernel(body) + "@cell = addrspace(3) global i32 poison";
    let start = "%first = icmp eq i32 %id, 0  br i1 %first, label %write, label %read
        write: store i32 %n, ptr addrspace(3) @cell  br label %read  read:";
    let (barrier, load) =
        ("call void @llvm.amdgcn.s.barrier()", "load i32, ptr addrspace(3) @cell");
    let before = lds(&format!("{start} {barrier}  %r = {load}"));
    assert_eq!(agreement(&before, &lds(&format!("{start}  %r = {load}"))), Agreement::Differs);
    assert_eq!(
        agreement(&before, &lds(&format!("{start}  %early = {load}  {barrier}  %r = {load}"))),
        Agreement::Same
    );
}

#[test]
fn an_error_in_the_second_file_is_placed_there() {
    let report = check("define void @f() { ret void }", "\ndefine void @f() { rot }");
    assert!(said(&report).contains("error: after.ll:2:20: "), "{}", said(&report));
}

#[test]
fn lowered_atomics_and_branches_keep_their_results() {
    let body = "%third = urem i32 %id, 3
        %takes.part = icmp ne i32 %third, 0
        br i1 %takes.part, label %add, label %end
        add: %last = getelementptr i32, ptr addrspace(1) %out, i32 1024
          %old = atomicrmw sub ptr addrspace(1) %last, i32 %id monotonic
          br label %end
        end: %r = phi i32 [ %n, %entry ], [ %old, %add ]";
    for processor in ["-mcpu=gfx900", "-mcpu=gfx1100"] {
        for passes in [
            "-passes=amdgpu-atomic-optimizer<strategy=dpp>",
            "-passes=amdgpu-atomic-optimizer,atomic-expand,structurizecfg,si-annotate-control-flow",
        ] {
            let report = tool(Tool::Check, &kernel(body), &[passes, processor, "--inputs=4"], None);
            assert!(report.succeeded(), "{passes} {processor}\n{}{}", report.output, said(&report));
        }
    }
}
