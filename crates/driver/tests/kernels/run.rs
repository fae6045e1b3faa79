use wavepass_driver::{Report, Tool, Topic};

use crate::{AMDGPU, kernel, said, tool};

fn run(ir: &str, args: &[&str]) -> Report {
    tool(Tool::Run, ir, args, None)
}

const KEEPS: &str = "define void @f(ptr %p) { ret void }";

#[test]
fn a_kernel_runs_with_no_flags_and_says_on_what() {
    let report = run(&kernel("%r = sub i32 %n, %id"), &[]);
    assert!(report.output.starts_with("%out = 64 63 62 ") && report.output.ends_with(" 1\n"));
    let stated = "--grid=1 --block=64 --wave-size=64 --arg='i32[64]' --arg=64";
    assert_eq!(said(&report), format!("wavepass: note: by default, @k runs with {stated}\n"));
}

#[test]
fn a_default_buffer_has_the_type_and_the_length_that_the_code_needs() {
    let ir = "define half @f(ptr %p) {
      %variable = alloca ptr
      store ptr %p, ptr %variable
      %again = load ptr, ptr %variable
      %sixth = getelementptr inbounds half, ptr %again, i32 5
      %r = load half, ptr %sixth
      ret half %r
    }";
    assert_eq!(run(ir, &[]).output, "%p = 0 1 2 3 4 5 6 7\nret = 5\n");
    let passes_on = "define i32 @f(ptr %p) {
      %far = getelementptr inbounds i32, ptr %p, i32 3
      %r = call i32 @_Z10atomic_incPi(ptr noundef %far)
      ret i32 %r
    }
    declare i32 @_Z10atomic_incPi(ptr)";
    assert_eq!(run(passes_on, &[]).output, "%p = 0 1 2 4\nret = 3\n");
}

#[test]
fn buffers_print_as_they_are_typed() {
    for (argument, expected) in [
        ("i8[3]=iota", "0 1 2"),
        ("i8[]=255, -128, 0x10, poison, undef", "-1 -128 16 poison undef"),
        ("i64[3]=7,8", "7 8 7"),
        ("<2 x i16>[2]", "0 0 0 0"),
        ("float[]=0.1,1e30,-0,nan,-inf,16777216,0x3F800000", "0.1 1e30 -0 nan -inf 16777216 1"),
        ("half[]=0.1,65504,1e-7", "0.1 65500 1e-7"),
        ("double[1]=0.30000000000000004", "0.30000000000000004"),
    ] {
        assert_eq!(
            run(KEEPS, &["--arg", argument]).output,
            format!("%p = {expected}\n"),
            "{argument}"
        );
    }
}

/// Links and bug reports hold these arguments, so their values never change.
#[test]
fn random_buffers_are_the_same_in_every_release() {
    let values = |argument| run(KEEPS, &["--arg", argument]).output;
    assert_eq!(values("i8[4]=random"), "%p = -11 61 81 -102\n");
    assert_eq!(values("float[2]=random:7"), "%p = 0.58087933 0.6460334\n");
    assert_eq!(values("i32[4]=small:1"), "%p = 0 2 6 0\n");
    assert_eq!(values("i16[4]=edges:2"), "%p = 3 -23241 16 17359\n");
}

#[test]
fn a_file_gives_the_same_values_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{FEFF}1 -2 3".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("a.txt", &b"1 -2 3"[..]),
        ("a.csv", b"\xEF\xBB\xBF1,\r\n-2,\r\n3\r\n"),
        ("a.txt", b"%out = 1 -2 3\n"),
        ("a.txt", &utf16),
        ("a.bin", b"\x01\x00\xFE\xFF\x03\x00"),
    ] {
        let report =
            tool(Tool::Run, KEEPS, &[&format!("--arg=i16[3]=@{name}")], Some((name, bytes)));
        assert_eq!(report.output, "%p = 1 -2 3\n", "{bytes:?}");
    }
    let raw = tool(Tool::Run, KEEPS, &["--arg=i16[1]=@a.dat"], Some(("a.dat", b"\x01\x00")));
    assert!(said(&raw).contains("must end in .bin"));
}

#[test]
fn a_bad_launch_is_refused_with_its_cause() {
    let (ir, two) =
        (kernel("%r = add i32 %n, 0"), format!("{KEEPS}\ndefine void @g() {{ ret void }}"));
    let bounded = format!(
        "{AMDGPU}define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"1,32\" {{ ret void }}"
    );
    for (ir, args, cause) in [
        (&ir, "--arg=7", "argument 1 (%out): a pointer takes a buffer"),
        (&ir, "--arg=_ --arg=4294967296", "does not fit in 32 bits"),
        (&ir, "--arg=_ --arg=1.5", "'1.5' is no integer"),
        (&ir, "--arg=i32[2]=1,2,3", "3 values for 2 elements"),
        (&ir, "--arg=int[2]", "'int' is no type"),
        (&ir, "--arg=_ --arg=1 --arg=2", "@k takes 2"),
        (&ir, "--block=0", "up to three sizes"),
        (&ir, "--block=2000", "1 to 1024 lanes"),
        (&ir, "--grid=4000000000,4000000000", "limit of"),
        (&ir, "--arg=i32[1099511627776]", "limit of 64 MB"),
        (&ir, "--kernel=kk", "did you mean 'k'"),
        (&ir, "-mcpu=gfx1100 --wave-size=64", "has waves of 32"),
        (&two, "", "--kernel: @f, @g"),
        (&bounded, "--block=64", "1 to 32 lanes"),
    ] {
        let report = run(ir, &args.split_whitespace().collect::<Vec<_>>());
        assert!(!report.succeeded() && said(&report).contains(cause), "{args}: {}", said(&report));
    }
}

#[test]
fn the_wave_size_is_the_subtargets_and_the_passes_run_first() {
    let ir = kernel("%r = call i32 @llvm.amdgcn.wavefrontsize()");
    assert_eq!(run(&ir, &["--block=1", "-mcpu=gfx1100", "-O3"]).output, "%out = 32\n");
    assert_eq!(run(&ir, &["--block=1", "-mcpu=gfx900"]).output, "%out = 64\n");
    let refined = kernel("%r = and i32 undef, %id");
    assert_eq!(run(&refined, &["--block=2"]).output, "%out = 0 undef\n");
    assert_eq!(run(&refined, &["--block=2", "-passes=instsimplify"]).output, "%out = 0 0\n");
}

#[test]
fn undefined_behaviour_names_its_line_group_and_lane_and_prints_no_buffer() {
    let report = run(
        &kernel(
            "%big = shl nuw i32 %id, 30\n  switch i32 %big, label %on []\non:\n  %r = add i32 0, 0",
        ),
        &[],
    );
    assert_eq!(report.output, "");
    let said = said(&report);
    assert!(
        said.contains(
            "in.ll:6:3: error: undefined behaviour: a branch on poison, in group 0, wave 0, lane 4"
        ),
        "{said}"
    );
    assert!(said.contains("in.ll:5:3: note: that value was made here"), "{said}");
}

#[test]
fn what_is_not_modelled_is_another_answer() {
    let report = run(&kernel(r#"%r = call i32 asm "v_mov_b32 $0, 1", "=v"()"#), &[]);
    let error = report.diagnostics.last().unwrap();
    assert!(
        error.topic == Topic::Undecided
            && error.message.starts_with("not modelled: inline assembly")
    );
}

#[test]
fn the_lanes_of_a_plain_function_take_a_list_in_turn() {
    let ir = "define i8 @f(i8 %x) { %r = add i8 %x, 1  ret i8 %r }";
    assert_eq!(run(ir, &["--block=3", "--arg=5,127"]).output, "ret = 6 -128 6\n");
}

#[test]
fn a_result_that_rests_on_lockstep_gets_a_warning() {
    let report =
        run(&kernel("%r = load i32, ptr addrspace(1) %out"), &["--block=2", "--arg=i32[]=5,6"]);
    assert!(!said(&report).contains("lockstep"));
    let report = run(
        &kernel("%first = load i32, ptr addrspace(1) %out  %r = add i32 %first, 1"),
        &["--block=2"],
    );
    assert!(report.output == "%out = 1 1\n" && said(&report).contains("rests on their lockstep"));
}
