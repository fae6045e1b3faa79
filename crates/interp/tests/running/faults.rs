use wavepass_interp::Cause;

use crate::flow::REVERSAL;
use crate::{Kernel, kernel};

#[test]
fn undefined_behaviour_stops_at_its_lane() {
    for (body, lane, message) in [
        ("%d = sub i32 %id, 2  %r = udiv i32 1, %d", 2, "a division by zero"),
        (
            "%p = getelementptr i64, ptr addrspace(1) %out, i32 %id  %r = load i32, ptr addrspace(1) %p",
            2,
            "out of bounds",
        ),
        (
            "%p = getelementptr i8, ptr addrspace(1) %out, i32 %id  %r = load i32, ptr addrspace(1) %p",
            1,
            "misaligned",
        ),
        ("%r = shl nuw i32 %id, 31  switch i32 %r, label %end []  end:", 2, "a branch on poison"),
        ("%p = alloca i32  %r = load i32, ptr %p, !noundef !{}", 0, "'noundef' value is undef"),
        (
            "%r = add i32 0, 0  %c = icmp ne i32 %id, 3  call void @llvm.assume(i1 %c)",
            3,
            "assumption",
        ),
        (
            "%r = add i32 0, 0  %p = alloca i32  call void @llvm.lifetime.end(ptr %p)  store i32 0, ptr %p",
            0,
            "lifetime",
        ),
        (
            "%r = add i32 0, 0  %odd = trunc i32 %id to i1  br i1 %odd, label %wait, label %end
            wait: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)  br label %end  end:",
            1,
            "only some lanes",
        ),
    ] {
        let stop = kernel(4, body).on_nvptx().stop();
        assert!(stop.message.contains(message), "{stop:?}");
        assert_eq!((stop.cause, stop.place.unwrap().lane), (Cause::Undefined, lane), "{stop:?}");
    }
}

#[test]
fn a_missing_barrier_is_a_race() {
    let body = &REVERSAL.body.replace("call void @llvm.amdgcn.s.barrier()", "");
    let stop = Kernel { body, ..REVERSAL }.stop();
    assert!(stop.message.starts_with("a race") && stop.related.is_some(), "{stop:?}");
    assert_eq!(stop.place.unwrap().wave, 1);
}

#[test]
fn what_is_not_modelled_is_named_if_a_lane_gets_there() {
    let body =
        "%r = add i32 %id, 0  %is_far = icmp ugt i32 %id, 1  br i1 %is_far, label %far, label %end
        far: call void @unknown()  br label %end  end:";
    let near = Kernel { beside: "declare void @unknown()", ..kernel(2, body) };
    assert_eq!(near.results(), "0 1");
    let stop = Kernel { lanes: 3, ..near }.stop();
    assert_eq!((stop.cause, &*stop.message), (Cause::NotModelled, "a call of @unknown"));
}

#[test]
fn endless_or_huge_work_meets_a_limit() {
    for (body, limit) in [
        (
            "br label %spin  spin: %i = phi i64 [ 0, %entry ], [ %next, %spin ]  %next = add i64 %i, 1
            br i1 true, label %spin, label %end  end:",
            "lane-instructions",
        ),
        ("%p = alloca i8, i64 1099511627776", "memory"),
        ("call void @k(ptr addrspace(1) %out)", "frames"),
    ] {
        let stop = kernel(1, &format!("%r = add i32 0, 0  {body}")).on_nvptx().stop();
        assert!(stop.cause == Cause::Limit && stop.message.contains(limit), "{stop:?}");
    }
}

#[test]
fn a_loop_that_repeats_its_state_is_endless() {
    let body = "br label %spin
        spin: %r = phi i32 [ 0, %entry ], [ %next, %spin ]
          %next = xor i32 %r, 1
          br i1 true, label %spin, label %end
        end:";
    assert_eq!(kernel(2, body).stop().cause, Cause::Endless);
    let in_memory = "br label %spin
        spin: %r = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic
          br i1 true, label %spin, label %end
        end:";
    assert_eq!(kernel(1, in_memory).stop().cause, Cause::Limit);
}

#[test]
fn an_inbounds_pointer_past_the_end_is_called_out_of_bounds() {
    let body = "%p = getelementptr inbounds i32, ptr addrspace(1) %out, i32 9  %r = load i32, ptr addrspace(1) %p";
    assert!(kernel(2, body).stop().message.contains("offset 36 is out of bounds"));
}

#[test]
fn a_library_function_with_another_type_is_not_guessed_at() {
    for (call, declaration) in [
        ("%r = call i32 @_Z3addii(i32 1, i32 2)", "declare i32 @_Z3addii(i32, i32)"),
        ("%r = call i32 @_Z3minii(i32 1, i64 2)", "declare i32 @_Z3minii(i32, i64)"),
        ("%r = call i32 @_Z3absDv2_s(i32 1)", "declare i32 @_Z3absDv2_s(i32)"),
    ] {
        assert_eq!(
            Kernel { beside: declaration, ..kernel(1, call) }.stop().cause,
            Cause::NotModelled,
            "{call}"
        );
    }
}
