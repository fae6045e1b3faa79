//! The values follow from the pseudo-code in AMD's ISA manuals for Vega, CDNA and RDNA 3.

use crate::{Kernel, kernel};

#[test]
fn wave_operations_read_the_other_lanes() {
    for (call, expected) in [
        ("readfirstlane(i32 %value)", "10 10 10 10"),
        ("readlane(i32 %value, i32 2)", "12 12 12 12"),
        ("writelane(i32 7, i32 1, i32 %value)", "10 7 12 13"),
        ("mbcnt.lo(i32 5, i32 100)", "100 101 101 102"),
        ("mbcnt.hi(i32 -1, i32 100)", "100 100 100 100"),
        ("ds.bpermute(i32 %next, i32 %value)", "11 12 13 0"),
        ("wave.reduce.umax(i32 %value, i32 0)", "13 13 13 13"),
        ("ds.permute(i32 %next, i32 %value)", "0 10 11 12"),
        ("ds.permute(i32 4, i32 %value)", "0 13 0 0"),
        ("wave.shuffle(i32 %value, i32 3)", "13 13 13 13"),
        ("icmp.i32(i32 %value, i32 11, i32 34)", "12 12 12 12"),
        ("fcmp.i32(float 1.0, float 2.0, i32 4)", "15 15 15 15"),
        ("wave.reduce.umin(i32 %value, i32 0)", "10 10 10 10"),
        ("wave.reduce.min(i32 -1, i32 0)", "-1 -1 -1 -1"),
        ("wave.reduce.max(i32 %value, i32 0)", "13 13 13 13"),
        ("wave.reduce.sub(i32 %value, i32 0)", "-46 -46 -46 -46"),
        ("wave.reduce.and(i32 %value, i32 0)", "8 8 8 8"),
        ("wave.reduce.or(i32 %value, i32 0)", "15 15 15 15"),
        ("wave.reduce.xor(i32 %next, i32 0)", "16 16 16 16"),
        ("wave.reduce.add(i32 %value, i32 0)", "46 46 46 46"),
    ] {
        let body = format!(
            "%value = add i32 %id, 10  %byte = shl i32 %id, 2  %next = add i32 %byte, 4
            %r = call i32 @llvm.amdgcn.{call}"
        );
        assert_eq!(kernel(4, &body).results(), expected, "{call}");
    }
}

#[test]
fn a_ballot_depends_on_the_wave_size() {
    let body = "%all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
        %count = call i64 @llvm.ctpop(i64 %all)
        %r = trunc i64 %count to i32";
    assert!(kernel(40, body).results().ends_with("40 40"));
    let narrow = Kernel { wave_size: 32, ..kernel(40, body) }.results();
    assert!(narrow.starts_with("32 32") && narrow.ends_with("8 8"));
}

#[test]
fn the_runtime_describes_the_launch() {
    for (record, offset, expected) in
        [("dispatch", 4, 3), ("dispatch", 12, 6), ("implicitarg", 0, 2), ("implicitarg", 12, 3)]
    {
        let body = &format!(
            "%record = call ptr addrspace(4) @llvm.amdgcn.{record}.ptr()
            %field = getelementptr inbounds i8, ptr addrspace(4) %record, i64 {offset}
            %value = load i16, ptr addrspace(4) %field
            %r = zext i16 %value to i32"
        );
        let results = Kernel { groups: 2, ..kernel(3, body) }.results();
        assert_eq!(results, vec![expected.to_string(); 6].join(" "), "{record} at {offset}");
    }
}

#[test]
fn votes_give_each_lane_a_bit() {
    for (call, expected) in
        [("inverse.ballot(i64 34)", "0 1 0 0 0 1"), ("wqm.vote(i1 %is_last)", "0 0 0 0 1 1")]
    {
        let body = format!(
            "%is_last = icmp eq i32 %id, 5  %bit = call i1 @llvm.amdgcn.{call}  %r = zext i1 %bit to i32"
        );
        assert_eq!(kernel(6, &body).results(), expected, "{call}");
    }
}

#[test]
fn floats_are_reduced() {
    for (operation, expected) in [("fadd", "6"), ("fsub", "-6"), ("fmin", "0"), ("fmax", "3")] {
        let body = format!(
            "%real = uitofp i32 %id to float
            %all = call float @llvm.amdgcn.wave.reduce.{operation}(float %real, i32 0)
            %r = fptosi float %all to i32"
        );
        assert_eq!(kernel(4, &body).results_in(&[2]), expected, "{operation}");
    }
}

/// Each lane offers its id, and keeps -1 if it gets none.
#[test]
fn dpp_reads_the_lane_that_its_control_names() {
    for (control, rows, banks, reads_zero, expected) in [
        (0x01B, 15, 15, false, "3 2 12 19 35 60"),
        (0x101, 15, 15, false, "1 2 -1 17 33 -1"),
        (0x111, 15, 15, false, "-1 0 14 -1 -1 62"),
        (0x112, 15, 15, true, "0 0 13 0 0 61"),
        (0x121, 15, 15, false, "15 0 14 31 47 62"),
        (0x130, 15, 15, false, "1 2 16 17 33 -1"),
        (0x134, 15, 15, false, "1 2 16 17 33 0"),
        (0x138, 15, 15, false, "-1 0 14 15 31 62"),
        (0x13C, 15, 15, false, "63 0 14 15 31 62"),
        (0x140, 15, 15, false, "15 14 0 31 47 48"),
        (0x141, 15, 15, false, "7 6 8 23 39 56"),
        (0x142, 10, 15, false, "-1 -1 -1 15 -1 47"),
        (0x143, 12, 15, false, "-1 -1 -1 -1 31 31"),
        (0x153, 15, 15, false, "3 3 3 19 35 51"),
        (0x165, 15, 8, true, "-1 -1 10 -1 -1 58"),
    ] {
        let body = format!(
            "%r = call i32 @llvm.amdgcn.update.dpp(i32 -1, i32 %id, i32 {control}, i32 {rows}, i32 {banks}, i1 {reads_zero})"
        );
        assert_eq!(kernel(64, &body).results_in(&[0, 1, 15, 16, 32, 63]), expected, "{control:#x}");
    }
}

#[test]
fn swizzles_and_permutes_stay_within_their_reach() {
    for (call, expected) in [
        // Quads reversed; neighbours swapped; lane 2 of each 32; rotated left; a bit-reversed FFT.
        ("ds.swizzle(i32 %id, i32 32795)", "3 2 18 34 60"),
        ("ds.swizzle(i32 %id, i32 1055)", "1 0 16 32 62"),
        ("ds.swizzle(i32 %id, i32 64)", "2 2 2 34 34"),
        ("ds.swizzle(i32 %id, i32 49184)", "1 2 18 34 32"),
        ("ds.swizzle(i32 %id, i32 57344)", "0 16 17 48 63"),
        ("mov.dpp(i32 %id, i32 273, i32 15, i32 15, i1 true)", "0 0 16 32 62"),
        // 7, 6, 5, 4, 3, 2, 1, 0
        ("mov.dpp8(i32 %id, i32 342391)", "7 6 22 38 56"),
        ("permlane64(i32 %id)", "32 33 49 1 31"),
        ("permlane16(i32 -1, i32 %id, i32 67, i32 -1, i1 false, i1 false)", "3 4 20 36 63"),
        ("permlanex16(i32 -1, i32 %id, i32 67, i32 0, i1 false, i1 false)", "19 20 4 52 32"),
        ("permlane16.var(i32 -1, i32 %id, i32 2, i1 false, i1 false)", "2 2 18 34 50"),
        ("permlanex16.var(i32 -1, i32 %id, i32 %id, i1 false, i1 false)", "16 17 1 49 47"),
    ] {
        let body = format!("%r = call i32 @llvm.amdgcn.{call}");
        assert_eq!(kernel(64, &body).results_in(&[0, 1, 17, 33, 63]), expected, "{call}");
    }
}

#[test]
fn a_swap_trades_rows_between_two_registers() {
    for (length, result, expected) in
        [(16, 0, "0 100 32"), (16, 1, "16 116 48"), (32, 0, "0 16 100"), (32, 1, "32 48 132")]
    {
        let body = format!(
            "%other = add i32 %id, 100
            %both = call {{i32, i32}} @llvm.amdgcn.permlane{length}.swap(i32 %id, i32 %other, i1 false, i1 false)
            %r = extractvalue {{i32, i32}} %both, {result}"
        );
        assert_eq!(kernel(64, &body).results_in(&[0, 16, 32]), expected, "{length}");
    }
}

#[test]
fn a_buffer_reads_zero_and_writes_nothing_out_of_range() {
    let body = "%offset = shl i32 %id, 2
        %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) @data, i16 0, i64 8, i32 0)
        call void @llvm.amdgcn.raw.ptr.buffer.store(i32 50, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
        %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 %id, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
        %seen = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
        %place = getelementptr i32, ptr addrspace(1) @data, i32 %id
        %real = load i32, ptr addrspace(1) %place
        %r = add i32 %seen, %real";
    let beside = "@data = addrspace(1) global [3 x i32] [i32 1, i32 2, i32 3]";
    assert_eq!(Kernel { beside, ..kernel(3, body) }.results(), "100 102 3");
}

#[test]
fn annotated_control_flow_keeps_its_masks() {
    let body = "%odd = trunc i32 %id to i1
        %if = call {i1, i64} @llvm.amdgcn.if(i1 %odd)
        %takes = extractvalue {i1, i64} %if, 0
        %others = extractvalue {i1, i64} %if, 1
        br i1 %takes, label %then, label %flow
        then: br label %flow
        flow: %start = phi i32 [ 100, %then ], [ 0, %entry ]
          %else = call {i1, i64} @llvm.amdgcn.else.i64.i64(i64 %others)
          %is_even = extractvalue {i1, i64} %else, 0
          %done = extractvalue {i1, i64} %else, 1
          br i1 %is_even, label %loop, label %join
        loop: %gone = phi i64 [ 0, %flow ], [ %all, %loop ]
          %i = phi i32 [ 0, %flow ], [ %next, %loop ]
          %next = add i32 %i, 1
          %leaves = icmp ugt i32 %next, %id
          %all = call i64 @llvm.amdgcn.if.break.i64(i1 %leaves, i64 %gone)
          %ends = call i1 @llvm.amdgcn.loop(i64 %all)
          br i1 %ends, label %left, label %loop
        left: call void @llvm.amdgcn.end.cf(i64 %all)
          br label %join
        join: %r = phi i32 [ %start, %flow ], [ %next, %left ]
          call void @llvm.amdgcn.end.cf(i64 %done)";
    assert_eq!(kernel(4, body).results(), "1 100 3 100");
    let too_early =
        body.replace("then: br", "then: call void @llvm.amdgcn.end.cf(i64 %others)  br");
    assert!(kernel(4, &too_early).stop().message.contains("wakes lane 0"));
}

#[test]
fn arithmetic_follows_the_manual() {
    for (call, expected) in [
        ("ubfe(i32 -16, i32 2, i32 4)", 12),
        ("sbfe(i32 -16, i32 2, i32 4)", -4),
        ("mul.u24.i32(i32 16777219, i32 5)", 15),
        ("mulhi.i24(i32 8388608, i32 1024)", -2),
        ("perm(i32 -2023406815, i32 67305985, i32 185336832)", 0xFF00_2101_u32 as i32),
        ("alignbyte(i32 1, i32 512, i32 1)", 0x0100_0002),
        ("sffbh(i32 -256)", 24),
        ("sdot4(i32 767, i32 771, i32 10, i1 false)", 13),
        ("bitop3(i32 12, i32 10, i32 0, i32 60)", 6),
        ("frexp.exp.i32(float 8.0)", 4),
    ] {
        let body = format!("%r = call i32 @llvm.amdgcn.{call}");
        assert_eq!(kernel(1, &body).results(), expected.to_string(), "{call}");
    }
    for (call, expected) in [
        ("fract(float -0.25)", 0.75f32),
        ("frexp.mant(float 12.0)", 0.75),
        ("fmed3(float 3.0, float 1.0, float 2.0)", 2.0),
        ("fmul.legacy(float 0.0, float 0x7FF0000000000000)", 0.0),
        ("rcp(float 4.0)", 0.25),
        ("log(float 8.0)", 3.0),
        ("sin(float 0.25)", 1.0),
    ] {
        let body = format!("%f = call float @llvm.amdgcn.{call}  %r = bitcast float %f to i32");
        assert_eq!(kernel(1, &body).results(), (expected.to_bits() as i32).to_string(), "{call}");
    }
}

#[test]
fn in_whole_wave_mode_the_other_lanes_take_part() {
    // Lane 1 is masked off, and lanes from 3 on were never launched.
    let with = |middle: &str| {
        format!(
            "%on = icmp ne i32 %id, 1
            br i1 %on, label %some, label %end
            some: %all = call i32 @llvm.amdgcn.set.inactive(i32 %id, i32 50)
              %next = call i32 @llvm.amdgcn.update.dpp(i32 7, i32 %all, i32 257, i32 15, i32 15, i1 false)
              {middle}
              %out.of = call i32 @llvm.amdgcn.strict.wwm(i32 %sum)
              br label %end
            end: %r = phi i32 [ -1, %entry ], [ %out.of, %some ]"
        )
    };
    assert_eq!(kernel(3, &with("%sum = add i32 %all, %next")).results(), "50 -1 52");
    let stop = kernel(3, &with("%sum = add i32 %id, %next")).stop();
    assert!(stop.message.contains("whole-wave mode"), "{stop:?}");
}
