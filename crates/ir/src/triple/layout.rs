//! The data layout that `opt` gives a module which states a triple and no layout.

use super::{Arch, Environment, ObjectFormat, Os, Triple, Vendor, part};

const GPU_VECTORS: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
const AMDGCN_POINTERS: &str = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-\
    p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32";
const AMDGPU_TAIL: &str = "v2048:2048-n32:64-S32-A5-G1";
const NVPTX_TAIL: &str = "i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const POINTER_32: &str = "p:32:32";
const SMALL_INTS_IN_WORDS: &str = "i8:8:32-i16:16:32";
const PLAIN_32: &str = "m:e-p:32:32-i64:64-n32-S128";
const PLAIN_64: &str = "m:e-p:64:64-i64:64-i128:128-n32:64-S128";

fn when(condition: bool, spec: &'static str) -> &'static str {
    if condition { spec } else { "" }
}

fn join(specs: &[&str]) -> String {
    specs.iter().copied().filter(|spec| !spec.is_empty()).collect::<Vec<_>>().join("-")
}

impl Triple {
    /// `None` if LLVM has no layout for the architecture.
    pub fn default_data_layout(&self) -> Option<String> {
        use Arch::*;
        let arch = self.arch;
        let rest = match arch {
            Unknown | Other => return None,
            Amdgcn => join(&["m:e", AMDGCN_POINTERS, GPU_VECTORS, AMDGPU_TAIL, "ni:7:8:9"]),
            R600 => join(&["m:e", POINTER_32, GPU_VECTORS, AMDGPU_TAIL]),
            Nvptx => join(&["p:32:32-p6:32:32-p7:32:32", NVPTX_TAIL]),
            Nvptx64 => join(&["p6:32:32", NVPTX_TAIL]),
            Spir | Spir64 | Spirv | Spirv32 | Spirv64 => self.spirv_layout(),
            Aarch64 | Aarch64Be | Aarch64_32 => self.aarch64_layout(),
            Arm | ArmBe => self.arm_layout(),
            Mips | Mipsel | Mips64 | Mips64el => self.mips_layout(),
            Ppc | Ppcle | Ppc64 | Ppc64le => self.power_layout(),
            X86 | X86_64 | Tce => self.x86_layout(),
            SystemZ => join(&[
                self.mangling(),
                when(self.os == Os::Zos, "p1:32:32"),
                "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
            ]),
            Wasm32 | Wasm64 => join(&[
                if arch == Wasm32 { "m:e-p:32:32" } else { "m:e-p:64:64" },
                "p10:8:8-p20:8:8-i64:64-i128:128",
                when(self.os == Os::Emscripten, "f128:64"),
                "n32:64-S128-ni:1:10:20",
            ]),
            LoongArch32 | Riscv32 | Riscv32be => PLAIN_32.into(),
            Bpfeb | Bpfel | LoongArch64 | Riscv64 | Riscv64be => PLAIN_64.into(),
            Sparc | Sparcel => "m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64".into(),
            Sparcv9 => "m:e-i64:64-i128:128-n32:64-S128".into(),
            Arc => "m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-\
                a:0:32-n32"
                .into(),
            Avr => "P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8".into(),
            Csky => "m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32-v64:32:32-v128:32:32-\
                a:0:32-Fi32-n32"
                .into(),
            Dxil => "m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-\
                v48:16:16-v96:32:32-v192:64:64"
                .into(),
            Hexagon => "m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-\
                f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
                .into(),
            Lanai => "m:e-p:32:32-i64:64-a:0:32-n32-S64".into(),
            M68k => "m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16".into(),
            Msp430 => "m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16".into(),
            Ve => "m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64-v1024:64:64-\
                v2048:64:64-v4096:64:64-v8192:64:64-v16384:64:64"
                .into(),
            XCore => "m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32".into(),
            Xtensa => "m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32".into(),
        };
        Some(join(&[if self.is_big_endian() { "E" } else { "e" }, &rest]))
    }

    fn is_big_endian(&self) -> bool {
        use Arch::*;
        let arches = [
            Aarch64Be, ArmBe, Bpfeb, Lanai, M68k, Mips, Mips64, Ppc, Ppc64, Riscv32be, Riscv64be,
            Sparc, Sparcv9, SystemZ,
        ];
        arches.contains(&self.arch)
    }

    fn mangling(&self) -> &'static str {
        match self.object_format() {
            ObjectFormat::Goff => "m:l",
            ObjectFormat::MachO => "m:o",
            ObjectFormat::Xcoff => "m:a",
            ObjectFormat::Coff if matches!(self.os, Os::Windows | Os::Uefi) => {
                if self.arch == Arch::X86 { "m:x" } else { "m:w" }
            }
            _ => "m:e",
        }
    }

    fn spirv_layout(&self) -> String {
        let tail = match (self.arch, self.vendor, self.os) {
            (Arch::Spirv, ..) => "n8:16:32:64-G10",
            (Arch::Spirv32, ..) => "n8:16:32:64-G1",
            (_, Vendor::Amd, Os::AmdHsa) => "n32:64-S32-G1-P4-A0",
            (_, Vendor::Intel, _) => "n8:16:32:64-G1-P9-A0",
            _ => "n8:16:32:64-G1",
        };
        join(&[when(self.arch == Arch::Spirv32, POINTER_32), GPU_VECTORS, tail])
    }

    fn aarch64_layout(&self) -> String {
        let (mangling, narrow, extra) = match self.object_format() {
            ObjectFormat::MachO => ("m:o", self.arch == Arch::Aarch64_32, ""),
            ObjectFormat::Coff => ("m:w", false, "p:64:64-i32:32"),
            _ => ("m:e", self.environment == Environment::Ilp32, SMALL_INTS_IN_WORDS),
        };
        let tail = "i64:64-i128:128-n32:64-S128-Fn32";
        join(&[mangling, when(narrow, POINTER_32), MIXED_POINTERS, extra, tail])
    }

    fn arm_layout(&self) -> String {
        const APCS: &str = "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32";
        const AAPCS: &str = "i64:64-v128:64:128-a:0:32-n32-S64";
        let name = self.arch_name();
        let profiles: [&[u8]; 3] = [b"m", b"m.base", b"m.main"];
        let microcontroller = name.len() > 3 && profiles.iter().any(|end| name.ends_with(end));
        let embedded = self.environment == Environment::Eabi;
        let abi = match self.object_format() {
            ObjectFormat::MachO if embedded || microcontroller || self.os == Os::Unknown => AAPCS,
            ObjectFormat::MachO if name.ends_with(b"v7k") => "i64:64-a:0:32-n32-S128",
            ObjectFormat::MachO => APCS,
            _ if self.os == Os::NetBsd && !embedded => APCS,
            _ => AAPCS,
        };
        join(&[self.mangling(), "p:32:32-Fi8", abi])
    }

    fn mips_layout(&self) -> String {
        let bare = self.arch_name() == self.text();
        let n32 = self.environment == Environment::MipsN32
            || bare && self.arch_name().starts_with(b"mipsn32");
        let (head, tail) = match self.arch {
            _ if n32 => ("m:e-p:32:32", "i128:128-n32:64-S128"),
            Arch::Mips | Arch::Mipsel => ("m:m-p:32:32", "n32-S64"),
            _ => ("m:e", "i128:128-n32:64-S128"),
        };
        join(&[head, SMALL_INTS_IN_WORDS, "i64:64", tail])
    }

    fn power_layout(&self) -> String {
        let wide = matches!(self.arch, Arch::Ppc64 | Arch::Ppc64le);
        let aix = self.os == Os::Aix;
        let descriptors = aix || self.arch == Arch::Ppc64 && !self.has_power_elf_v2_abi();
        join(&[
            self.mangling(),
            when(!wide || self.os == Os::Lv2, POINTER_32),
            match (descriptors, wide) {
                (true, true) => "Fi64",
                (true, false) => "Fi32",
                (false, _) => "Fn32",
            },
            if wide { "i64:64-i128:128-n32:64" } else { "i64:64-n32" },
            when(aix, "f64:32:64"),
            when(wide && (aix || self.os == Os::Linux), "S128-v256:256:256-v512:512:512"),
        ])
    }

    fn has_power_elf_v2_abi(&self) -> bool {
        if self.os != Os::FreeBsd {
            return self.os == Os::OpenBsd || self.environment == Environment::Musl;
        }
        let version = part(&self.text, 2)["freebsd".len()..].split(|&byte| byte == b'.').next();
        let major = version.and_then(|digits| str::from_utf8(digits).ok()?.parse::<u32>().ok());
        !matches!(major, Some(1..=12))
    }

    fn x86_layout(&self) -> String {
        let wide = self.arch == Arch::X86_64;
        let windows = self.os == Os::Windows;
        let iamcu = self.os == Os::Iamcu;
        let msvc = windows && matches!(self.environment, Environment::Unknown | Environment::Msvc);
        join(&[
            self.mangling(),
            when(!wide || self.environment == Environment::X32, POINTER_32),
            MIXED_POINTERS,
            match (wide || windows, iamcu) {
                (true, _) => "i64:64-i128:128",
                (false, true) => "i64:32-f64:32",
                (false, false) => "i128:128-f64:32:64",
            },
            match (iamcu, wide || msvc || self.is_darwin()) {
                (true, _) => "f128:32",
                (false, true) => "f80:128",
                (false, false) => "f80:32",
            },
            if wide { "n8:16:32:64" } else { "n8:16:32" },
            if iamcu || windows && !wide { "a:0:32-S32" } else { "S128" },
        ])
    }
}
