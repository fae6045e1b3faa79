use crate::{Kernel, kernel};

const BALLOT: &str = "call i32 @llvm.amdgcn.ballot.i32(i1 true)";

#[test]
fn lanes_part_at_a_branch_and_meet_after_it() {
    let body = format!(
        "%odd = trunc i32 %id to i1
        br i1 %odd, label %side, label %join
        join: %inside = phi i32 [ %ballot, %side ], [ 0, %entry ]
          %after = {BALLOT}
          %high = mul i32 %after, 100
          %r = add i32 %inside, %high
          br label %end
        side: %ballot = {BALLOT}
          br label %join
        end:"
    );
    assert_eq!(kernel(4, &body).results(), "1500 1510 1500 1510");
}

#[test]
fn lanes_meet_on_each_trip_of_a_loop_with_two_latches() {
    let body = format!(
        "br label %head
        head: %i = phi i32 [ 0, %entry ], [ %next, %head ], [ %next, %tail ]
          %r = {BALLOT}
          %next = add i32 %i, 1
          %is_own = icmp eq i32 %i, %id
          br i1 %is_own, label %head, label %tail
        tail: %more = icmp ule i32 %i, %id
          br i1 %more, label %head, label %end
        end:"
    );
    assert_eq!(kernel(4, &body).results(), "15 14 12 8");
}

#[test]
fn a_token_from_a_loop_keeps_apart_lanes_that_left_on_different_trips() {
    let body = "%outer = call token @llvm.experimental.convergence.entry()
        %half = lshr i32 %id, 1
        br label %head
        head: %i = phi i32 [ 0, %entry ], [ %next, %head ]
          %trip = call token @llvm.experimental.convergence.loop() [ \"convergencectrl\"(token %outer) ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %half
          br i1 %more, label %head, label %end
        end: %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ \"convergencectrl\"(token %trip) ]";
    assert_eq!(kernel(4, body).results(), "3 3 12 12");
    assert_eq!(kernel(4, &body.replace("token %trip", "token %outer")).results(), "15 15 15 15");
}

#[test]
fn phis_swap_in_an_irreducible_cycle_that_a_switch_enters() {
    let body = "switch i32 %id, label %end [ i32 0, label %a  i32 1, label %b ]
        a: %x = phi i32 [ 1, %entry ], [ %q, %b ]
           %y = phi i32 [ 20, %entry ], [ %p, %b ]
           br label %b
        b: %p = phi i32 [ 3, %entry ], [ %x, %a ]
           %q = phi i32 [ 40, %entry ], [ %y, %a ]
           %again = icmp ult i32 %p, %q
           br i1 %again, label %a, label %end
        end: %r = phi i32 [ -1, %entry ], [ %p, %b ]";
    assert_eq!(kernel(3, body).results(), "20 40 -1");
}

#[test]
fn each_lane_calls_its_own_callee_to_its_own_depth() {
    let beside = "define i32 @negate(i32 %n) { %r = sub i32 0, %n  ret i32 %r }
        define i32 @factorial(i32 %n) {
          %is_last = icmp eq i32 %n, 0
          br i1 %is_last, label %last, label %more
        last: ret i32 1
        more: %less = sub i32 %n, 1
          %rest = call i32 @factorial(i32 %less)
          %r = mul i32 %rest, %n
          ret i32 %r
        }";
    let body = "%odd = trunc i32 %id to i1
        %callee = select i1 %odd, ptr @negate, ptr @factorial
        %r = call i32 %callee(i32 %id)";
    assert_eq!(Kernel { beside, ..kernel(5, body) }.results(), "1 -1 2 -3 24");
}

#[test]
fn a_callee_changes_only_its_copy_of_a_byval_argument() {
    let beside = "define i32 @bump(ptr byval(i32) %p) {
          %old = atomicrmw add ptr %p, i32 10 monotonic
          %new = load i32, ptr %p
          ret i32 %new
        }";
    let body = "%cell = alloca i32
        store i32 %id, ptr %cell
        %bumped = call i32 @bump(ptr byval(i32) %cell)
        %kept = load i32, ptr %cell
        %r = add i32 %bumped, %kept";
    assert_eq!(Kernel { beside, ..kernel(3, body) }.on_nvptx().results(), "10 12 14");
}

pub const REVERSAL: Kernel = Kernel {
    body: "%mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
        store i32 %id, ptr addrspace(3) %mine
        call void @llvm.amdgcn.s.barrier()
        %mirror = sub i32 3, %id
        %flat = addrspacecast ptr addrspace(3) @shared to ptr
        %theirs = getelementptr i32, ptr %flat, i32 %mirror
        %r = load i32, ptr %theirs",
    beside: "@shared = external addrspace(3) global [0 x i32]",
    is_nvptx: false,
    lanes: 4,
    groups: 2,
    wave_size: 2,
};

#[test]
fn waves_take_turns_at_a_barrier() {
    assert_eq!(REVERSAL.results(), "3 2 1 0 3 2 1 0");
}

#[test]
fn a_wave_that_polls_lets_the_others_run() {
    let body = "%is_first = icmp eq i32 %id, 0
        br i1 %is_first, label %wait, label %signal
        signal: store atomic i32 7, ptr addrspace(1) @flag release, align 4
          br label %wait
        wait: %r = load atomic i32, ptr addrspace(1) @flag acquire, align 4
          %is_set = icmp ne i32 %r, 0
          br i1 %is_set, label %end, label %wait
        end:";
    let beside = "@flag = addrspace(1) global i32 0";
    assert_eq!(Kernel { beside, wave_size: 1, ..kernel(2, body) }.results(), "7 7");
}
