//! The values follow from the PTX ISA manual.

use crate::{Kernel, kernel};

#[test]
fn warp_operations_read_their_members() {
    for (call, expected) in [
        ("shfl.sync.up.i32(i32 -1, i32 %id, i32 1, i32 0)", "0 0 1 2"),
        ("shfl.sync.down.i32(i32 -1, i32 %id, i32 1, i32 3)", "1 2 3 3"),
        ("shfl.sync.bfly.i32(i32 -1, i32 %id, i32 1, i32 31)", "1 0 3 2"),
        // Segments of two lanes.
        ("shfl.sync.idx.i32(i32 -1, i32 %id, i32 1, i32 7711)", "1 1 3 3"),
        ("vote.ballot.sync(i32 -1, i1 %is_high)", "12 12 12 12"),
        ("vote.ballot.sync(i32 %pair, i1 true)", "3 3 12 12"),
        ("shfl.down.i32(i32 %id, i32 2, i32 3)", "2 3 2 3"),
        ("match.any.sync.i32(i32 -1, i32 %pair)", "3 3 12 12"),
        ("redux.sync.add(i32 %id, i32 %pair)", "1 1 5 5"),
        ("redux.sync.umax(i32 %id, i32 -1)", "3 3 3 3"),
        ("redux.sync.min(i32 %pair, i32 -1)", "3 3 3 3"),
        ("redux.sync.xor(i32 %id, i32 %pair)", "1 1 1 1"),
        ("read.ptx.sreg.lanemask.lt()", "0 1 3 7"),
        ("read.ptx.sreg.lanemask.ge()", "-1 -2 -4 -8"),
        ("activemask()", "15 15 15 15"),
        ("read.ptx.sreg.ntid.x()", "4 4 4 4"),
    ] {
        let body = &format!(
            "%is_high = icmp ugt i32 %id, 1  %pair = select i1 %is_high, i32 12, i32 3
            %r = call i32 @llvm.nvvm.{call}"
        );
        assert_eq!(kernel(4, body).on_nvptx().results(), expected, "{call}");
    }
}

#[test]
fn votes_and_matches_give_a_predicate() {
    for (inst, expected) in [
        ("call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %is_high)", "1 1 1"),
        ("call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %is_high)", "0 0 0"),
        ("call i1 @llvm.nvvm.vote.uni.sync(i32 -1, i1 %is_high)", "0 0 0"),
        ("call i1 @llvm.nvvm.vote.uni(i1 false)", "1 1 1"),
        ("extractvalue {i32, i1} %matched, 1", "1 1 1"),
        ("extractvalue {i32, i1} %shuffled, 1", "0 1 1"),
        ("extractvalue {i32, i1} %elected, 1", "1 0 0"),
    ] {
        let body = &format!(
            "%is_high = icmp ugt i32 %id, 1
            %matched = call {{i32, i1}} @llvm.nvvm.match.all.sync.i32p(i32 -1, i32 5)
            %shuffled = call {{i32, i1}} @llvm.nvvm.shfl.sync.up.i32p(i32 -1, i32 %id, i32 1, i32 0)
            %elected = call {{i32, i1}} @llvm.nvvm.elect.sync(i32 -1)
            %bit = {inst}
            %r = zext i1 %bit to i32"
        );
        assert_eq!(kernel(3, body).on_nvptx().results(), expected, "{inst}");
    }
}

#[test]
fn a_barrier_counts_the_votes_of_every_warp() {
    let body = "%odd = trunc i32 %id to i1  %r = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %odd)";
    assert_eq!(kernel(70, body).on_nvptx().results_in(&[0, 69]), "35 35");
}

#[test]
fn no_lane_waits_for_one_that_exits() {
    let body = "%stays = icmp ult i32 %id, 2
        br i1 %stays, label %on, label %exit
        exit: ret void
        on: %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)";
    assert_eq!(kernel(4, body).on_nvptx().results(), "3 3 0 0");
}

#[test]
fn arithmetic_rounds_as_its_name_says() {
    let third = 1.0f32 / 3.0;
    for (call, expected) in [
        ("div.rn.f(float 1.0, float 3.0)", third),
        ("div.rz.f(float 1.0, float 3.0)", third.next_down()),
        ("div.rm.f(float -1.0, float 3.0)", -third),
        ("add.rp.f(float 1.0, float 0x3810000000000000)", 1f32.next_up()),
        ("sqrt.rp.f(float 2.0)", std::f32::consts::SQRT_2.next_up()),
        ("add.rn.ftz.f(float 0x36A0000000000000, float 0.0)", 0.0),
        ("fma.rn.sat.f(float 2.0, float 3.0, float 1.0)", 1.0),
        ("ui2f.rz(i32 -1)", 4294967040.0),
        ("round.f(float 2.5)", 2.0),
    ] {
        let body = &format!("%f = call float @llvm.nvvm.{call}  %r = bitcast float %f to i32");
        assert_eq!(
            kernel(1, body).on_nvptx().results(),
            (expected.to_bits() as i32).to_string(),
            "{call}"
        );
    }
    for (call, expected) in [
        ("f2i.rm(float -1.5)", -2),
        ("f2ui.rz(float -1.5)", 0),
        ("mulhi.ui(i32 -1, i32 4)", 3),
        ("sad.i(i32 -2, i32 3, i32 10)", 15),
        ("prmt(i32 513, i32 128, i32 49217)", 0xFF01_8002_u32 as i32),
    ] {
        let body = &format!("%r = call i32 @llvm.nvvm.{call}");
        assert_eq!(kernel(1, body).on_nvptx().results(), expected.to_string(), "{call}");
    }
}

#[test]
fn cuda_packs_the_arguments_of_printf() {
    let beside = r#"declare i32 @vprintf(ptr, ptr)  @format = constant [6 x i8] c"%d %g\00""#;
    let body = "%packed = alloca {i32, double}, align 8
        store {i32, double} {i32 7, double 0.5}, ptr %packed
        %r = call i32 @vprintf(ptr @format, ptr %packed)";
    assert_eq!(Kernel { beside, ..kernel(1, body) }.on_nvptx().run().printed, b"7 0.5");
}
