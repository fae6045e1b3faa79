//! Recognises input that is not textual IR, and names the command that turns it into IR.

use memchr::memmem;
use wavepass_api::Diagnostic;

use super::error;

struct Format {
    name: &'static str,
    /// What a binary starts with, or what a text contains.
    signs: &'static [&'static [u8]],
    advice: &'static str,
}

const FROM_SOURCE: &str = "compile its source again with `clang -S -emit-llvm`";

const BINARIES: &[Format] = &[
    Format {
        name: "bitcode that was damaged by being copied as text",
        signs: &["BC\u{FFFD}".as_bytes(), "BC\u{C0}\u{DE}".as_bytes()],
        advice: "open the file itself",
    },
    Format {
        name: "a SPIR-V binary",
        signs: &[b"\x03\x02\x23\x07"],
        advice: "llvm-spirv -r FILE.spv -o FILE.bc",
    },
    Format {
        name: "compressed with gzip",
        signs: &[b"\x1F\x8B", "\x1F\u{FFFD}".as_bytes()],
        advice: "gunzip FILE.gz",
    },
    Format { name: "compressed with bzip2", signs: &[b"BZh"], advice: "bunzip2 FILE.bz2" },
    Format {
        name: "compressed with xz",
        signs: &[b"\xFD7zXZ", "\u{FFFD}7zXZ".as_bytes()],
        advice: "unxz FILE.xz",
    },
    Format {
        name: "compressed with zstd",
        signs: &[b"\x28\xB5\x2F\xFD", "(\u{FFFD}/\u{FFFD}".as_bytes()],
        advice: "unzstd FILE.zst",
    },
    Format { name: "a compressed zip archive", signs: &[b"PK\x03\x04"], advice: "unzip FILE.zip" },
    Format {
        name: "a compressed 7-Zip archive",
        signs: &[b"7z\xBC\xAF", "7z\u{FFFD}".as_bytes()],
        advice: "7z x FILE.7z",
    },
    Format {
        name: "an object file",
        signs: &[b"\x7FELF", b"__CLANG_OFFLOAD_BUNDLE__"],
        advice: FROM_SOURCE,
    },
];

/// The more particular come first.
const TEXTS: &[Format] = &[
    Format {
        name: "AMDGPU assembly",
        signs: &[b"s_endpgm", b".amdgcn_target", b"s_waitcnt", b"v_mov_b32"],
        advice: FROM_SOURCE,
    },
    Format {
        name: "PTX assembly",
        signs: &[b".target sm_", b".entry ", b"ld.param."],
        advice: FROM_SOURCE,
    },
    Format {
        name: "SPIR-V assembly",
        signs: &[b"OpCapability", b"OpFunction"],
        advice: "spirv-as FILE -o - | llvm-spirv -r -o FILE.bc",
    },
    Format { name: "assembly", signs: &[b".globl", b".p2align", b".section"], advice: FROM_SOURCE },
    Format {
        name: "MLIR",
        signs: &[b"llvm.func ", b"func.func ", b"gpu.module ", b"tt.func "],
        advice: "lower it to the LLVM dialect, then: mlir-translate --mlir-to-llvmir FILE.mlir",
    },
    Format {
        name: "OpenCL source code",
        signs: &[b"kernel void", b"get_global_id"],
        advice: "clang -S -emit-llvm -O1 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib FILE.cl",
    },
    Format {
        name: "HIP or CUDA source code",
        signs: &[b"__global__", b"__device__"],
        advice: "clang -S -emit-llvm -O1 -x hip --offload-device-only --offload-arch=gfx1100 FILE",
    },
    Format {
        name: "C or C++ source code",
        signs: &[b"#include", b");", b"return "],
        advice: "clang -S -emit-llvm -O1 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib FILE.c",
    },
];

pub(super) fn refuse_binary(input: &[u8]) -> Result<(), Diagnostic> {
    refuse(BINARIES, |sign| input.starts_with(sign))
}

/// For text in which no line starts an entity of IR.
pub(super) fn refuse_text(text: &[u8]) -> Result<(), Diagnostic> {
    const LINES_READ: usize = 2000;
    let lines = text.split(|&byte| byte == b'\n').take(LINES_READ);
    let code = lines.filter(|line| !line.trim_ascii_start().starts_with(b";"));
    // IR with a misspelt `define` may well say `amdgpu_kernel void @name`.
    let is_broken_ir = code.clone().any(|line| memmem::find(line, b"void @").is_some());
    refuse(TEXTS, |sign| {
        !is_broken_ir && code.clone().any(|line| memmem::find(line, sign).is_some())
    })
}

fn refuse(formats: &[Format], has: impl Fn(&[u8]) -> bool) -> Result<(), Diagnostic> {
    match formats.iter().find(|format| format.signs.iter().any(|sign| has(sign))) {
        None => Ok(()),
        Some(Format { name, advice, .. }) => {
            Err(error(format!("this is {name}, not textual LLVM IR"))
                .with_hint(format!("to get IR: {advice}")))
        }
    }
}
