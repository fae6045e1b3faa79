//! Words that older releases of LLVM had, and what to write in their place.

pub(super) fn advice(word: &str) -> Option<&'static str> {
    Some(match word {
        "x86_mmx" => "write `<1 x i64>`",
        "singlethread" => "write `syncscope(\"singlethread\")`",
        "inrange" => "it now follows `getelementptr`, with byte offsets: `inrange(-8, 16)`",
        "deplibs" => "delete this line",
        "linker_private" | "linker_private_weak" => "write `private`",
        "linkonce_odr_auto_hide" => "write `linkonce_odr unnamed_addr`",
        "x86_64_win64cc" => "write `win64cc`",
        "webkit_jscc" | "avr_builtincc" => "this calling convention is gone",
        "unwind" => "the instruction `unwind` is now `resume`",
        "getresult" => "write `extractvalue`",
        "malloc" | "free" => "this is no longer an instruction: call the library function",
        _ => return None,
    })
}
