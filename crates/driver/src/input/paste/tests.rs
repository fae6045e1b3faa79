use wavepass_api::{Report, Request, Topic};

const CLEAN: &str = include_str!("../../../../../tests/pasted/clean.ll");

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../../../../tests/pasted/", $name)).as_slice()
    };
}

fn run(input: impl AsRef<[u8]>, args: &[&str]) -> Report {
    crate::run(&Request::new(input.as_ref(), [&["-S"], args].concat()))
}

fn run_as_page(input: &[u8]) -> Report {
    let mut request = Request::new(input, ["-S"]);
    request.accept_fragments = true;
    crate::run(&request)
}

fn messages(report: &Report) -> String {
    let all = report
        .diagnostics
        .iter()
        .map(|it| format!("{}: {} {:?}\n", it.severity, it.message, it.hint));
    all.collect()
}

#[track_caller]
fn assert_reads_as_clean(input: impl AsRef<[u8]>, note: &str) {
    let report = run(input, &[]);
    assert!(report.output.contains("@lanes"), "{}", messages(&report));
    assert_eq!(report.output, run(CLEAN, &[]).output);
    assert!(messages(&report).contains(note), "{}", messages(&report));
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn each_sample_gives_the_clean_module() {
    assert_reads_as_clean(sample!("same-banner.txt"), "IR Dump banners");
    assert_reads_as_clean(sample!("same-bom-crlf.ll"), "a byte-order mark");
    assert_reads_as_clean(sample!("same-console.txt"), "terminal commands");
    assert_reads_as_clean(sample!("same-diff.md"), "the old side of a diff");
    assert_reads_as_clean(sample!("same-prose.txt"), "the text around the IR");
    assert_reads_as_clean(sample!("same-fenced.md"), "Markdown fences");
    assert_reads_as_clean(sample!("same-nbsp.ll"), "non-breaking spaces");
    assert_reads_as_clean(sample!("same-utf16.ll"), "UTF-16");
}

/// The ways in which Windows and editors save a text.
fn as_saved(file: &[u8]) -> [Vec<u8>; 5] {
    let text = str::from_utf8(file).unwrap();
    let windows = text.replace('\n', "\r\n");
    [
        format!("\u{FEFF}{windows}").into(),
        utf16(&windows, u16::to_le_bytes),
        windows.into(),
        text.trim_end().into(),
        text.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>().into(),
    ]
}

#[test]
fn a_sample_reads_the_same_however_it_was_saved() {
    let log = sample!("clang-changes.log");
    for (file, args) in [
        (sample!("same-diff.md"), &[][..]),
        (sample!("same-prose.txt"), &[]),
        (log, &["-wavepass-dump=9"]),
    ] {
        let expected = run(file, args).output;
        for saved in as_saved(file) {
            let report = run(&saved, args);
            assert!(report.succeeded() && report.output == expected, "{}", messages(&report));
        }
    }
}

#[test]
fn a_patch_is_read_as_its_new_side() {
    let patch = "diff --git a/t.ll b/t.ll\n--- a/t.ll\n+++ b/t.ll\n@@ -1,3 +1,3 @@\n \
                 define i32 @f() {\n-  ret i32 1\n+  ret i32 2\n }\n-- \n2.43.0\n";
    assert!(run(patch, &[]).output.ends_with("define i32 @f() {\n  ret i32 2\n}\n"));
}

#[test]
fn every_step_of_a_log_is_a_whole_module() {
    for number in 1..=20 {
        let report = run(sample!("clang-changes.log"), &[&format!("-wavepass-dump={number}")]);
        let parts = ["target triple = \"amdgcn", "@_Z9copy_lastPf4Span("];
        assert!(parts.iter().all(|part| report.output.contains(part)), "{}", messages(&report));
    }
}

#[test]
fn a_log_of_diffs_is_followed() {
    let log = "*** IR Dump At Start ***\n; ModuleID = '<stdin>'\n\n\
               define i32 @f(i32 %x) {\nentry:\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n\
               *** IR Dump After InstSimplifyPass on f ***\n \n entry:\n\
               -  %y = add i32 %x, 0\n-  ret i32 %y\n+  ret i32 %x\n\n";
    let report = run(log, &["-wavepass-dump=2"]);
    let expected = "define i32 @f(i32 %x) {\nentry:\n  ret i32 %x\n}\n";
    assert!(report.output.ends_with(expected), "{}", messages(&report));
}

#[test]
fn a_search_finds_where_a_pattern_appears_or_goes() {
    let search = |pattern| {
        let switch = format!("-wavepass-dump-where={pattern}");
        messages(&run(sample!("two-dumps.txt"), &[&switch]))
    };
    assert!(search("store i32 [0-9]+").contains("first appears at dump 2"));
    assert!(search("i32 %w").contains("first goes at dump 2"));
    assert!(search("fmul").contains("neither appears nor goes"));
    assert!(search("(").contains("no regular expression"));
}

#[test]
fn optnone_is_named_when_passes_run() {
    let ir = "define void @f() noinline optnone {\n  ret void\n}\n";
    assert!(messages(&run(ir, &["-passes=dce"])).contains("@f is marked optnone"));
    assert_eq!(messages(&run(ir, &[])), "");
}

#[test]
fn commands_are_found_as_reports_write_them() {
    for line in [
        "$ cat a.ll | opt -passes=dce -S | FileCheck a.ll",
        "$ cd build && ./bin/opt -passes=dce -S ../a.ll",
        r"PS C:\ir> .\bin\opt.exe -passes=dce -S a.ll",
        "- `opt -passes=dce -S a.ll`",
        "2. opt -passes=dce -S < a.ll",
        "0.\tProgram arguments: /usr/bin/opt -passes=dce -S a.ll",
        "$ opt --version\nLLVM version 22.1.8\n$ opt -passes=dce \\\n  -S a.ll",
        "$ wavepass opt -passes=dce -S a.ll",
    ] {
        let mut request = Request::new(format!("{line}\n\n```llvm\n{CLEAN}```\n"), ["-S"]);
        request.extras.commands = true;
        let commands = crate::run(&request).commands;
        let args: Vec<_> = commands.iter().map(|command| command.args.join(" ")).collect();
        assert_eq!(args, ["-passes=dce -S"], "{line}");
    }
}

type Wrapper = fn(&str) -> String;

/// Each takes the text so far and wraps it once more; the later may surround the earlier.
const WRAPPERS: [&[Wrapper]; 4] = [
    &[
        |ir| ir.to_owned(),
        |ir| format!("*** IR Dump After SROA (sroa) ***\n{ir}*** IR Pass X on lanes ignored ***\n"),
        |ir| format!("Running pass: A on f\n; *** IR Dump Before A on [module] ***\n{ir}"),
        |ir| format!("remark: <unknown>:0:0: in function 'a'\n{ir}opt: warning: odd\n"),
    ],
    &[
        |ir| ir.to_owned(),
        |ir| format!("me@box:~/ir$ opt -S \\\n  a.ll\n{ir}me@box:~/ir$\n"),
        |ir| format!("PS C:\\ir> cat a.ll\n{ir}PS C:\\ir> opt a.ll\nSegmentation fault\n"),
        |ir| {
            format!(
                "% cat > a.ll <<EOF\n{ir}EOF\n% opt b.ll\nopt: b.ll:1:1: error: no\n@a = 1\n^\n"
            )
        },
    ],
    &[
        |ir| ir.to_owned(),
        |ir| format!("It's \"odd:\n```c\nint f();\n```\n\n~~~~llvm\n{ir}~~~~\ndefine it @here\n"),
        |ir| format!("1. Take this:\n{}", prefixed("   ", &format!("```\n{ir}```"))),
        |ir| format!("You wrote:\n{}", prefixed("> ", &format!("```ll\n{ir}```"))),
        |ir| format!("Take this:\n\n{}\nThen it fails.\n", prefixed("    ", ir)),
        |ir| format!("{ir}```\nThe copy began inside the block.\n"),
        |ir| format!("```llvm\n{ir}"),
    ],
    &[
        |ir| ir.to_owned(),
        |ir| format!("\u{FEFF}{}", ir.replace('\n', "\r\n")),
        |ir| ir.replace("  ", "\u{A0} "),
    ],
];

fn combinations(ir: &str) -> Vec<String> {
    WRAPPERS.iter().fold(vec![ir.to_owned()], |texts, layer| {
        texts.iter().flat_map(|text| layer.iter().map(|wrap| wrap(text))).collect()
    })
}

#[test]
fn wrappings_combine() {
    let clean = run(CLEAN, &[]).output;
    for text in combinations(CLEAN) {
        let report = run(&text, &[]);
        assert_eq!(report.output, clean, "{text}\n{}", messages(&report));
    }
    assert_reads_as_clean(utf16(&format!("```\r\n{CLEAN}```"), u16::to_be_bytes), "fences");
}

#[test]
fn an_error_keeps_its_place_in_the_pasted_text() {
    for text in combinations(&CLEAN.replace("ret void", "oops void")) {
        let report = run(&text, &[]);
        let error = report.diagnostics.iter().find(|it| it.topic == Topic::Syntax).expect(&text);
        let start = error.span.as_ref().unwrap().start;
        let line = text.lines().nth(start.line as usize - 1).unwrap();
        assert!(line[start.column as usize - 1..].starts_with("oops"), "{text}\n{error:?}");
    }
}

#[test]
fn valid_ir_is_left_alone() {
    let ir = "; *** IR Dump After A on a ***\n@a = global [9 x i8] c\"\n```\n$ \u{A0}\"\n\
              ; *** IR Dump After A on b ***\n@b = global i8 0\n";
    let report = run(ir, &[]);
    assert!(report.output.contains(r#"c"\0A```\0A$ \C2\A0""#) && report.output.contains("@b"));
    assert_eq!(messages(&report), "");
}

#[test]
fn a_space_within_a_string_survives_the_clean_up() {
    let report = run("\u{A0}@\"a\u{A0}b\" = global i8 0", &[]);
    assert!(report.output.contains(r#"@"a\C2\A0b""#), "{}", messages(&report));
}

#[test]
fn a_stray_line_among_the_ir_is_still_an_error() {
    assert!(!run(format!("```\n{CLEAN}defnie void @f()\n```"), &[]).succeeded());
    assert!(!run(format!("$ cat a.ll\n{}", CLEAN.replace("ret", "$ ret")), &[]).succeeded());
}

#[test]
fn several_dumps_need_a_choice() {
    let log = sample!("two-dumps.txt");
    let refusal = messages(&run(log, &[]));
    assert!(refusal.contains("2 IR dumps") && refusal.contains("-wavepass-dump=N"), "{refusal}");
    assert!(run(log, &["-wavepass-dump=1"]).output.contains("store i32 %w"));
    assert!(run(log, &["-wavepass-dump=2"]).output.contains("store i32 32"));
    for absent in ["-wavepass-dump=0", "-wavepass-dump=3"] {
        assert!(messages(&run(log, &[absent])).contains("from 1 to 2"));
    }

    let report = run_as_page(log);
    let steps: Vec<_> =
        report.dumps.iter().map(|it| (&*it.title, it.span.start.line, it.chosen)).collect();
    assert_eq!(
        steps,
        [("After SROAPass on lanes", 1, true), ("After InstCombinePass on lanes", 7, false)]
    );
    assert!(report.output.contains("store i32 %w"));
}

#[test]
fn a_fragment_needs_the_flag_except_on_the_page() {
    let fragment = sample!("incomplete.ll");
    let refused = run(fragment, &[]);
    assert!(!refused.succeeded() && messages(&refused).contains("-allow-incomplete-ir"));

    let accepted = run_as_page(fragment);
    assert!(accepted.output.contains("declare float @helper(float)"));
    assert_eq!(accepted.output, run(fragment, &["-allow-incomplete-ir"]).output);
    assert!(messages(&accepted).contains("read as with -allow-incomplete-ir"));
    assert_eq!(accepted.settings.unwrap().command, "opt -allow-incomplete-ir -S");
}

#[test]
fn other_languages_are_named() {
    let cases: [(&[u8], &str, &str); 8] = [
        (sample!("not-ir.cl"), "OpenCL source code", "clang -S -emit-llvm"),
        (b"```\n__global__ void k() {}\n```", "HIP or CUDA source code", "-x hip"),
        (b"BC\xC0\xDE\x35\x14", "bitcode cannot be read", "at byte"),
        (b"\x1F\x8B\x08\x00\x1B[2J", "compressed with gzip", "gunzip"),
        (b"\xFD7zXZ\x00", "compressed with xz", "unxz"),
        (b"k:\n\ts_endpgm\n", "AMDGPU assembly", "-emit-llvm"),
        (b".version 8.0\n.target sm_80\n", "PTX assembly", "-emit-llvm"),
        (b"defne amdgpu_kernel void @k() {", "error", "defne"),
    ];
    for (input, name, command) in cases {
        let messages = messages(&run(input, &[]));
        assert!(messages.contains(name) && messages.contains(command), "{messages}");
    }
}
