//! Modules that are extremely long or deep in one respect, for the tests and the scaling benchmark.

/// A name, and a function that makes a module with this many of something.
pub type Extreme = (&'static str, fn(usize) -> String);

/// Valid at any size.
pub const LONG: &[Extreme] = &[
    ("blocks in a chain", |n| {
        let blocks =
            lines(n, |i, next| format!("b{i}:\n%v{next} = add i32 %v{i}, 1\nbr label %b{next}"));
        format!("define i32 @f(i32 %v0) {{\n{blocks}b{n}:\nret i32 %v{n}\n}}")
    }),
    ("edges into one phi", |n| {
        let blocks = lines(n, |i, next| format!("b{i}:\nbr i1 %c, label %b{next}, label %end"));
        let entries = lines(n, |i, _| format!("[{i}, %b{i}],"));
        let phi = format!("%p = phi i32 {entries}[0, %b{n}]");
        format!(
            "define i32 @f(i1 %c) {{\n{blocks}b{n}:\nbr label %end\nend:\n{phi}\nret i32 %p\n}}"
        )
    }),
    ("cases of one switch", |n| {
        let cases = lines(n, |i, _| format!("i32 {i}, label %end"));
        format!(
            "define void @f(i32 %x) {{\nswitch i32 %x, label %end [\n{cases}]\nend:\nret void\n}}"
        )
    }),
    ("uses of one value", |n| {
        let uses = lines(n, |_, _| "store i32 0, ptr %p".to_owned());
        format!("define void @f(ptr %p) {{\n{uses}ret void\n}}")
    }),
    ("functions that each call the next", |n| {
        let callers =
            lines(n, |i, next| format!("define void @f{i}() {{ call void @f{next}() ret void }}"));
        format!("{callers}declare void @f{n}()")
    }),
    ("aliases in a chain", |n| {
        format!(
            "{}@a{n} = global i8 0",
            lines(n, |i, next| format!("@a{i} = alias i8, ptr @a{next}"))
        )
    }),
    ("metadata nodes, each naming the next", |n| {
        format!(
            "!chain = !{{!0}}\n{}!{n} = !{{}}",
            lines(n, |i, next| format!("!{i} = !{{!{next}}}"))
        )
    }),
    ("metadata nodes, each naming the last", |n| {
        format!(
            "!chain = !{{!{n}}}\n!0 = !{{}}\n{}",
            lines(n, |i, next| format!("!{next} = !{{!{i}}}"))
        )
    }),
    ("nested lexical blocks", |n| {
        let code = lines(n, |_, next| format!("fence acquire, !dbg !DILocation(scope: !{next})"));
        let scopes = lines(n, |i, next| format!("!{next} = distinct !DILexicalBlock(scope: !{i})"));
        let (unit, flag) = (n + 1, n + 2);
        format!(
            "define void @f() !dbg !0 {{\n{code}ret void\n}}\n\
             !llvm.dbg.cu = !{{!{unit}}}\n!llvm.module.flags = !{{!{flag}}}\n\
             !0 = distinct !DISubprogram(unit: !{unit})\n{scopes}\
             !{unit} = distinct !DICompileUnit(language: 1, file: !DIFile(filename: \"a\", directory: \"\"))\n\
             !{flag} = !{{i32 2, !\"Debug Info Version\", i32 3}}"
        )
    }),
    ("terabytes of zeros", |n| format!("@g = global [{} x i8] zeroinitializer", (n as u64) << 40)),
];

/// Valid until the size passes the limit on nesting.
pub const DEEP: &[Extreme] = &[
    ("nested array types", |n| {
        format!("@g = external global {}i8{}", "[1 x ".repeat(n), "]".repeat(n))
    }),
    ("nested named structs", |n| {
        let types = lines(n, |i, next| format!("%t{i} = type {{ %t{next} }}"));
        format!("{types}%t{n} = type {{}}\n@g = global %t0 zeroinitializer")
    }),
    ("nested constants", |n| {
        format!("@g = global ptr {}@g{}", "getelementptr (i8, ptr ".repeat(n), ", i32 1)".repeat(n))
    }),
    ("nested inline metadata", |n| {
        format!("!n = !{{!0}}\n!0 = {}{}", "!{".repeat(n), "}".repeat(n))
    }),
];

/// `line(i, i + 1)` for each `i` below `count`.
pub(crate) fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|i| line(i, i + 1) + "\n").collect()
}
