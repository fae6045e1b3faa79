//! The words that LLVM knows in each part of a triple.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arch {
    #[default]
    Unknown,
    Amdgcn,
    R600,
    Nvptx,
    Nvptx64,
    Spir,
    Spir64,
    Spirv,
    Spirv32,
    Spirv64,
    Dxil,
    Aarch64,
    Aarch64Be,
    Aarch64_32,
    Arc,
    /// Thumb too.
    Arm,
    ArmBe,
    Avr,
    Bpfeb,
    Bpfel,
    Csky,
    Hexagon,
    Lanai,
    LoongArch32,
    LoongArch64,
    M68k,
    Mips,
    Mipsel,
    Mips64,
    Mips64el,
    Msp430,
    Ppc,
    Ppcle,
    Ppc64,
    Ppc64le,
    Riscv32,
    Riscv32be,
    Riscv64,
    Riscv64be,
    Sparc,
    Sparcel,
    Sparcv9,
    SystemZ,
    Tce,
    Ve,
    Wasm32,
    Wasm64,
    X86,
    X86_64,
    XCore,
    Xtensa,
    /// One that LLVM can name, but has neither a back end nor a data layout for.
    Other,
}

/// In this table and the next ones, a word that ends in `*` matches whatever starts with it.
const ARCHES: &[(Arch, &str)] = &[
    (Arch::Amdgcn, "amdgcn"),
    (Arch::R600, "r600"),
    (Arch::Nvptx, "nvptx"),
    (Arch::Nvptx64, "nvptx64"),
    (Arch::Spir, "spir"),
    (Arch::Spir64, "spir64"),
    (Arch::Spirv, "spirv spirv1.5 spirv1.6"),
    (Arch::Spirv32, "spirv32 spirv32v1.*"),
    (Arch::Spirv64, "spirv64 spirv64v1.*"),
    (Arch::Dxil, "dxil dxilv1.*"),
    (Arch::Aarch64Be, "aarch64_be"),
    (Arch::Aarch64_32, "aarch64_32 arm64_32"),
    (Arch::Aarch64, "aarch64 aarch64_lfi arm64 arm64e arm64ec"),
    (Arch::Arc, "arc"),
    (Arch::ArmBe, "armeb armebv* thumbeb thumbebv* xscaleeb"),
    (Arch::Arm, "arm armv* thumb thumbv* xscale"),
    (Arch::Avr, "avr"),
    (Arch::Bpfeb, "bpfeb bpf_be"),
    (Arch::Bpfel, "bpf bpfel bpf_le"),
    (Arch::Csky, "csky"),
    (Arch::Hexagon, "hexagon"),
    (Arch::Lanai, "lanai"),
    (Arch::LoongArch32, "loongarch32"),
    (Arch::LoongArch64, "loongarch64"),
    (Arch::M68k, "m68k"),
    (Arch::Mips, "mips mipseb mipsallegrex mipsisa32r6 mipsr6"),
    (Arch::Mipsel, "mipsel mipsallegrexel mipsisa32r6el mipsr6el"),
    (Arch::Mips64, "mips64 mips64eb mipsn32 mipsisa64r6 mips64r6 mipsn32r6"),
    (Arch::Mips64el, "mips64el mipsn32el mipsisa64r6el mips64r6el mipsn32r6el"),
    (Arch::Msp430, "msp430"),
    (Arch::Ppc, "powerpc powerpcspe ppc ppc32"),
    (Arch::Ppcle, "powerpcle ppcle ppc32le"),
    (Arch::Ppc64, "powerpc64 ppu ppc64"),
    (Arch::Ppc64le, "powerpc64le ppc64le"),
    (Arch::Riscv32, "riscv32"),
    (Arch::Riscv32be, "riscv32be"),
    (Arch::Riscv64, "riscv64"),
    (Arch::Riscv64be, "riscv64be"),
    (Arch::Sparc, "sparc"),
    (Arch::Sparcel, "sparcel"),
    (Arch::Sparcv9, "sparcv9 sparc64"),
    (Arch::SystemZ, "s390x systemz"),
    (Arch::Tce, "tce tcele"),
    (Arch::Ve, "ve"),
    (Arch::Wasm32, "wasm32"),
    (Arch::Wasm64, "wasm64"),
    (Arch::X86, "i386 i486 i586 i686 i786 i886 i986"),
    (Arch::X86_64, "amd64 x86_64 x86_64h"),
    (Arch::XCore, "xcore"),
    (Arch::Xtensa, "xtensa"),
    (Arch::Other, "amdil amdil64 hsail hsail64 kalimba* shave renderscript32 renderscript64"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Vendor {
    #[default]
    Unknown,
    Amd,
    Intel,
    Nvidia,
    Suse,
    Other,
}

const VENDORS: &[(Vendor, &str)] = &[
    (Vendor::Amd, "amd"),
    (Vendor::Intel, "intel"),
    (Vendor::Nvidia, "nvidia"),
    (Vendor::Suse, "suse"),
    (Vendor::Other, "apple pc scei sie fsl ibm img mti csr mesa oe meta"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Os {
    #[default]
    Unknown,
    AmdHsa,
    AmdPal,
    Mesa3d,
    Cuda,
    Nvcl,
    Vulkan,
    Aix,
    /// Any of Apple's systems.
    Darwin,
    Emscripten,
    FreeBsd,
    Iamcu,
    Linux,
    Lv2,
    NetBsd,
    OpenBsd,
    Uefi,
    Windows,
    Zos,
    Other,
}

const SYSTEMS: &[(Os, &str)] = &[
    (Os::AmdHsa, "amdhsa*"),
    (Os::AmdPal, "amdpal*"),
    (Os::Mesa3d, "mesa3d*"),
    (Os::Cuda, "cuda*"),
    (Os::Nvcl, "nvcl*"),
    (Os::Vulkan, "vulkan*"),
    (Os::Aix, "aix*"),
    (Os::Darwin, "darwin* ios* macos* tvos* watchos* bridgeos* driverkit* xros* visionos*"),
    (Os::Emscripten, "emscripten*"),
    (Os::FreeBsd, "freebsd*"),
    (Os::Iamcu, "elfiamcu*"),
    (Os::Linux, "linux*"),
    (Os::Lv2, "lv2*"),
    (Os::NetBsd, "netbsd*"),
    (Os::OpenBsd, "openbsd*"),
    (Os::Uefi, "uefi*"),
    (Os::Windows, "win32* windows*"),
    (Os::Zos, "zos*"),
    (Os::Other, "dragonfly* fuchsia* kfreebsd* managarm* solaris* haiku* rtems* ps4* ps5*"),
    (Os::Other, "hermit* hurd* wasi* shadermodel* liteos* serenity* cheriotrtos*"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Environment {
    #[default]
    Unknown,
    /// Any of the forms of Arm's embedded ABI.
    Eabi,
    Ilp32,
    MipsN32,
    Msvc,
    Musl,
    OpenCl,
    X32,
    Other,
}

const ENVIRONMENTS: &[(Environment, &str)] = &[
    (Environment::Eabi, "eabi* gnueabi* musleabi*"),
    (Environment::Ilp32, "gnu_ilp32*"),
    (Environment::MipsN32, "gnuabin32* muslabin32*"),
    (Environment::X32, "gnux32* muslx32*"),
    (Environment::Msvc, "msvc*"),
    (Environment::Musl, "musl*"),
    (Environment::OpenCl, "opencl*"),
    (Environment::Other, "gnu* code16* android* itanium* cygnus* coreclr* simulator* macabi*"),
    (Environment::Other, "pixel* vertex* geometry* hull* domain* compute* library* mesh* miss*"),
    (Environment::Other, "raygeneration* intersection* anyhit* closesthit* callable* ohos*"),
    (Environment::Other, "amplification* rootsignature* pauthtest* llvm* mlibc* mtia*"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectFormat {
    Xcoff,
    Coff,
    Elf,
    Goff,
    MachO,
    Wasm,
    Spirv,
    DxContainer,
}

const FORMATS: &[(ObjectFormat, &str)] = &[
    (ObjectFormat::Xcoff, "xcoff"),
    (ObjectFormat::Coff, "coff"),
    (ObjectFormat::Elf, "elf"),
    (ObjectFormat::Goff, "goff"),
    (ObjectFormat::MachO, "macho"),
    (ObjectFormat::Wasm, "wasm"),
    (ObjectFormat::Spirv, "spirv"),
];

fn look_up<T: Copy + Default>(table: &[(T, &str)], name: &[u8]) -> T {
    table.iter().find(|(_, words)| matches_any(words, name)).map(|row| row.0).unwrap_or_default()
}

fn matches_any(words: &str, name: &[u8]) -> bool {
    words.split(' ').any(|word| match word.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix.as_bytes()),
        None => name == word.as_bytes(),
    })
}

impl Arch {
    pub(super) fn parse(name: &[u8]) -> Arch {
        match look_up(ARCHES, name) {
            Arch::Arm if name.ends_with(b"eb") => Arch::ArmBe,
            arch => arch,
        }
    }

    /// The exact spellings, for suggesting one in place of a misspelt name.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ARCHES.iter().flat_map(|(_, words)| words.split(' ')).filter(|word| !word.ends_with('*'))
    }
}

impl Vendor {
    pub(super) fn parse(name: &[u8]) -> Vendor {
        look_up(VENDORS, name)
    }
}

impl Os {
    pub(super) fn parse(name: &[u8]) -> Os {
        look_up(SYSTEMS, name)
    }
}

impl Environment {
    pub(super) fn parse(name: &[u8]) -> Environment {
        look_up(ENVIRONMENTS, name)
    }
}

impl ObjectFormat {
    /// The format that `name` ends with.
    pub(super) fn parse(name: &[u8]) -> Option<ObjectFormat> {
        FORMATS.iter().find(|(_, word)| name.ends_with(word.as_bytes())).map(|row| row.0)
    }

    pub(super) fn word(self) -> &'static [u8] {
        FORMATS.iter().find(|row| row.0 == self).map_or(b"", |row| row.1.as_bytes())
    }
}
