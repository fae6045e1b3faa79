//! Runs the built command as a shell would.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command, Stdio};

const MODULE: &str = "define void @f() {\n  ret void\n}\n";

struct Done {
    status: i32,
    out: String,
    err: String,
}

fn start(args: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavepass"));
    command.args(args.split_whitespace()).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(mut child: Child, input: &str) -> Done {
    // A run that fails early does not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let done = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Done { status: done.status.code().unwrap(), out: text(done.stdout), err: text(done.stderr) }
}

fn run(args: &str, input: &str) -> Done {
    finish(start(args), input)
}

fn scratch(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"))
}

#[test]
fn reads_and_writes_streams_and_files() {
    let piped = run("opt -S", MODULE);
    assert_eq!((piped.status, piped.err.as_str()), (0, ""));
    assert!(piped.out.starts_with("; ModuleID = '<stdin>'\n") && piped.out.ends_with(MODULE));

    fs::write(scratch("in.ll"), MODULE).unwrap();
    assert_eq!(run("opt -S in.ll -o out.ll", "").out, "");
    assert_eq!(
        fs::read_to_string(scratch("out.ll")).unwrap(),
        piped.out.replace("<stdin>", "in.ll")
    );
}

#[test]
fn bitcode_is_written_unless_text_is_asked_for() {
    assert_eq!(run("opt -o module.bc", MODULE).status, 0);
    assert_eq!(run("split -mtriple=amdgcn-amd-amdhsa -j1 -o part", MODULE).status, 0);
    for name in ["module.bc", "part0"] {
        assert!(fs::read(scratch(name)).unwrap().starts_with(b"BC\xC0\xDE"), "{name}");
        assert!(run(&format!("opt -S {name}"), "").out.contains("define void @f()"), "{name}");
    }
}

#[test]
fn an_error_has_llvms_form_and_leaves_the_output_file_alone() {
    fs::write(scratch("kept.ll"), "kept").unwrap();
    let done =
        run("opt -S -o kept.ll", "define void @f() {\n\t%a = add i32 %a, 1\n  ret void\n}\n");
    assert_eq!(done.status, 1);
    assert_eq!(
        done.err,
        "<stdin>:2:2: error: only a phi can use its own result\n\t%a = add i32 %a, 1\n\t^\n"
    );
    assert_eq!(fs::read_to_string(scratch("kept.ll")).unwrap(), "kept");
}

#[test]
fn says_what_it_cannot_do() {
    for (args, expected) in [
        ("opt -S -passes=function(newgvn)", "opt -passes='function(newgvn)' -S"),
        (
            "opt -S -passes=loop(loop-flatten)",
            "LLVM 22 has the pass 'loop-flatten', but wavepass does not",
        ),
        ("opt -S -passes=print<da>", "LLVM 22 has the pass"),
        ("opt -S -passes=kernel-inf", "did you mean 'kernel-info'?"),
        ("opt -S -passes=kernel-info<all>", "has no parameter 'all'"),
        ("opt -S -passes=function(module(verify))", "cannot stand among function passes"),
        ("opt -S -pass-remarks=(", "needs a regular expression"),
        ("opt -S -time-passes", "unknown or unsupported option '-time-passes'"),
        ("opt -S absent.ll", "cannot read 'absent.ll'"),
        ("llc", "unknown command 'llc'"),
    ] {
        let done = run(args, MODULE);
        assert_eq!((done.status, done.out.as_str()), (1, ""), "{args}");
        assert!(done.err.contains(expected), "{args}: {}", done.err);
    }
}

#[test]
fn says_where_it_differs_from_opt() {
    let stamped = "define void @f() \"target-cpu\"=\"gfx900\" {\n  ret void\n}\n";
    for (args, expected) in [
        ("opt -S -kernel-info", "it needs -passes=kernel-info"),
        ("opt -S -mtriple=amdgcn -mcpu=gfx1100", "\"gfx900\" beats -mcpu=gfx1100"),
        ("opt -S -mtriple=amdgcn -mcpu=gfx90aa", "did you mean 'gfx90a'?"),
        ("opt -S -mcpu=gfx900", "without a triple"),
        ("opt -S -wavepass-retarget", "may differ from LLVM 22's"),
    ] {
        let done = run(args, stamped);
        assert!(done.status == 0 && done.out.contains("define void @f()"), "{args}");
        assert!(done.err.contains(expected), "{args}: {}", done.err);
    }
    let retargeted = run("opt -S -mtriple=amdgcn -mcpu=gfx1100 -wavepass-retarget", stamped);
    assert!(retargeted.out.ends_with("attributes #0 = { \"target-cpu\"=\"gfx1100\" }\n"));
}

#[test]
fn lists_need_no_input() {
    for (args, expected) in
        [("--version", "LLVM 22"), ("opt --help", "-mcpu="), ("opt --print-passes", "exact")]
    {
        let mut child = start(args);
        let _still_open = child.stdin.take();
        let out = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert!(out.contains(expected), "{args}: {out}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = start("opt -S");
    drop(child.stdout.take());
    let done = finish(child, MODULE);
    assert_eq!((done.status, done.err.as_str()), (0, ""));
}

#[test]
fn refuses_an_input_past_the_limit() {
    File::create(scratch("huge.ll")).unwrap().set_len((256 << 20) + 1).unwrap();
    let done = run("opt -S huge.ll", "");
    fs::remove_file(scratch("huge.ll")).unwrap();
    assert!(done.status == 1 && done.err.contains("limit of 256 MB"), "{}", done.err);
}

#[test]
fn filecheck_tells_a_failed_check_from_a_bad_one() {
    fs::write(scratch("checks.txt"), "CHECK: one\nBAD: {{\n").unwrap();
    assert_eq!(run("filecheck checks.txt", "one\n").status, 0);
    let failed = run("filecheck checks.txt", "two\n");
    assert!(failed.status == 1 && failed.err.starts_with("checks.txt:1:1: error: CHECK"));
    assert_eq!(run("filecheck checks.txt --check-prefix=BAD", "one\n").status, 2);
    assert_eq!(run("filecheck absent.txt", "one\n").status, 2);
}

#[test]
fn lit_needs_a_line_that_ran_and_none_that_failed() {
    for (name, command) in [("good", "opt -S %s"), ("bad", "not opt -S %s"), ("other", "llc %s")] {
        fs::write(scratch(&format!("{name}.ll")), format!("; RUN: {command}\n{MODULE}")).unwrap();
    }
    let done = run("lit good.ll other.ll", "");
    assert!(done.status == 0 && done.out.ends_with("1 passed, 0 failed, 1 skipped\n"));
    assert_eq!(run("lit good.ll bad.ll", "").status, 1);
    assert_eq!(run("lit other.ll", "").status, 1);
}

#[cfg(unix)]
#[test]
fn reduce_runs_a_test_program() {
    let input = format!("{MODULE}@needle = global i32 1\n");
    assert_eq!(run("reduce --test=grep --test-arg=needle -o small.ll", &input).status, 0);
    assert_eq!(fs::read_to_string(scratch("small.ll")).unwrap(), "@needle = external global i32\n");
}

#[test]
fn makes_links_and_session_files() {
    use wavepass_share::{Session, link};

    let (args, view) = ("-passes='print<loops>' -mcpu gfx900".into(), "diff".into());
    let session = Some(Session { ir: MODULE.into(), args, view, ..Session::default() });
    let utf16 = ("\u{FEFF}".to_owned() + MODULE).encode_utf16().collect::<Vec<_>>();
    let utf16: Vec<u8> = utf16.into_iter().flat_map(u16::to_le_bytes).collect();
    fs::write(scratch("linked.ll"), utf16).unwrap();
    let command = "link -passes=print<loops> linked.ll --view diff -mcpu gfx900";

    let done = run(&format!("{command} --base=http://localhost/play/#old"), "");
    let fragment = done.out.strip_prefix("http://localhost/play/").unwrap();
    let text =
        miniz_oxide::inflate::decompress_to_vec_zlib(&link::packed(fragment).unwrap().unwrap());
    assert_eq!(
        (link::session(text.as_deref().ok()).ok(), done.err.as_str()),
        (session.clone(), "")
    );
    assert_eq!(Session::from_file(&run(&format!("{command} --session=-"), "").out), Ok(session));

    let long: String = (0..2000).map(|n| format!("@g{n} = global i32 {}\n", n * n)).collect();
    assert!(run("link --base=file:///", &long).err.contains("--session"));
    assert!(run("link --base=", MODULE).err.contains("WAVEPASS_BASE"));
    assert_eq!(run("link --base=HTTPS://localhost/", MODULE).status, 0);
    assert_eq!(run("link --base=https://localhost/ -nonsense", MODULE).status, 1);
    for base in ["javascript:alert(1)//", "javascript://%0aalert(1)", "data:,http://", "/play/"] {
        let done = run(&format!("link --base={base}"), MODULE);
        assert!(done.status == 1 && done.out.is_empty() && done.err.contains("https://"), "{base}");
    }
}

#[test]
fn a_run_that_cannot_write_one_file_writes_none() {
    let args = "opt -S -passes=kernel-info -pass-remarks-output=";
    _ = fs::remove_file(scratch("unwritten.yaml"));
    let done = run(&format!("{args}unwritten.yaml -o absent/out.ll"), MODULE);
    assert!(done.status == 1 && done.err.contains("cannot write 'absent/out.ll'"), "{}", done.err);
    assert!(!fs::exists(scratch("unwritten.yaml")).unwrap());

    fs::write(scratch("kept.yaml"), "old").unwrap();
    fs::write(scratch("untouched.ll"), "old").unwrap();
    assert_eq!(run(&format!("{args}kept.yaml -o absent/out.ll"), MODULE).status, 1);
    assert_eq!(run(&format!("{args}absent/out.yaml -o untouched.ll"), MODULE).status, 1);
    for name in ["kept.yaml", "untouched.ll"] {
        assert_eq!(fs::read_to_string(scratch(name)).unwrap(), "old");
    }
}

#[test]
fn run_and_check_tell_a_fault_from_a_doubt_by_their_status() {
    let function =
        |inst| format!("declare i8 @g()\ndefine i8 @f(i8 %x) {{ %r = {inst}  ret i8 %r }}");
    let [halves, shifts, unknown] =
        ["sdiv i8 %x, 2", "ashr i8 %x, 1", "call i8 @g()"].map(function);
    let done = run("run --arg=-7", &halves);
    assert_eq!((done.status, done.out.as_str()), (0, "ret = -3\n"));
    assert_eq!(run("run --arg=0", &function("udiv i8 1, %x")).status, 1);
    assert_eq!(run("run", &unknown).status, 2);

    fs::write(scratch("halves.ll"), &halves).unwrap();
    for (after, status) in [(&*halves, 0), (&shifts, 1), (&unknown, 2), ("not IR", 2)] {
        assert_eq!(run("check halves.ll -", after).status, status, "{after}");
    }
}
