//! Target triples, such as `amdgcn-amd-amdhsa`.

mod layout;
mod names;
mod normalize;
#[cfg(test)]
mod tests;

pub use self::names::{Arch, Environment, ObjectFormat, Os, Vendor};

/// A triple as it was written, and what its parts mean. Parts that LLVM does not know are `Unknown`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Triple {
    text: Box<[u8]>,
    pub arch: Arch,
    pub vendor: Vendor,
    pub os: Os,
    pub environment: Environment,
}

impl Triple {
    /// Reads the parts by position; [`Triple::normalize`] puts them in position.
    pub fn parse(text: &[u8]) -> Triple {
        Triple {
            text: text.into(),
            arch: Arch::parse(part(text, 0)),
            vendor: Vendor::parse(part(text, 1)),
            os: Os::parse(part(text, 2)),
            environment: Environment::parse(part(text, 3)),
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn arch_name(&self) -> &[u8] {
        part(&self.text, 0)
    }

    /// Whether an architecture is named that LLVM does not know, which `opt` refuses.
    pub fn has_unrecognized_arch(&self) -> bool {
        self.arch == Arch::Unknown && !matches!(self.arch_name(), b"" | b"unknown")
    }

    pub fn is_amdgcn(&self) -> bool {
        self.arch == Arch::Amdgcn
    }

    /// `amdgcn`, or its forerunner `r600`.
    pub fn is_amdgpu(&self) -> bool {
        matches!(self.arch, Arch::Amdgcn | Arch::R600)
    }

    pub fn is_nvptx(&self) -> bool {
        matches!(self.arch, Arch::Nvptx | Arch::Nvptx64)
    }

    pub fn is_spir(&self) -> bool {
        matches!(self.arch, Arch::Spir | Arch::Spir64)
    }

    pub fn is_spirv(&self) -> bool {
        matches!(self.arch, Arch::Spirv | Arch::Spirv32 | Arch::Spirv64)
    }

    pub fn is_gpu(&self) -> bool {
        self.is_amdgpu() || self.is_nvptx() || self.is_spirv() || self.is_spir()
    }

    /// Any of Apple's systems.
    pub fn is_darwin(&self) -> bool {
        self.os == Os::Darwin
    }

    pub fn object_format(&self) -> ObjectFormat {
        use Arch::*;
        ObjectFormat::parse(part(&self.text, 3)).unwrap_or(match (self.arch, self.os) {
            (Unknown | Aarch64 | Aarch64_32 | Arm | X86 | X86_64, Os::Windows | Os::Uefi) => {
                ObjectFormat::Coff
            }
            (Unknown | Aarch64 | Aarch64_32 | Arm | X86 | X86_64 | Ppc | Ppc64, Os::Darwin) => {
                ObjectFormat::MachO
            }
            (Mipsel, Os::Windows) => ObjectFormat::Coff,
            (Ppc | Ppc64, Os::Aix) => ObjectFormat::Xcoff,
            (SystemZ, Os::Zos) => ObjectFormat::Goff,
            (Wasm32 | Wasm64, _) => ObjectFormat::Wasm,
            (Spirv | Spirv32 | Spirv64, _) => ObjectFormat::Spirv,
            (Dxil, _) => ObjectFormat::DxContainer,
            _ => ObjectFormat::Elf,
        })
    }
}

/// The fourth part runs to the end of the text.
fn part(text: &[u8], index: usize) -> &[u8] {
    text.splitn(4, |&byte| byte == b'-').nth(index).unwrap_or_default()
}
