//! Calling conventions.

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct CallingConv(pub u16);

macro_rules! calling_conventions {
    ($($number:literal $name:ident $keyword:literal,)*) => {
        impl CallingConv {
            $(pub const $name: CallingConv = CallingConv($number);)*

            pub fn keyword(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some($keyword),)*
                    _ => None,
                }
            }

            pub fn from_keyword(word: &str) -> Option<CallingConv> {
                match word {
                    $($keyword => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

impl CallingConv {
    pub const MAX: u16 = 1023;
    /// The number of `riscv_vls_cc(32)`. Each doubling of the length adds one.
    const RISCV_VLS_32: u16 = 112;

    /// `riscv_vls_cc(length)`.
    pub fn riscv_vls(length: u32) -> Option<CallingConv> {
        (length.is_power_of_two() && (32..=65536).contains(&length))
            .then(|| CallingConv(Self::RISCV_VLS_32 + (length / 32).ilog2() as u16))
    }

    pub fn riscv_vls_length(self) -> Option<u32> {
        self.0.checked_sub(Self::RISCV_VLS_32).filter(|&step| step < 12).map(|step| 32 << step)
    }

    pub fn is_kernel(self) -> bool {
        matches!(self, Self::AMDGPU_KERNEL | Self::PTX_KERNEL | Self::SPIR_KERNEL)
    }
}

calling_conventions! {
    0 C "ccc",
    8 FAST "fastcc",
    9 COLD "coldcc",
    10 GHC "ghccc",
    13 ANYREG "anyregcc",
    14 PRESERVE_MOST "preserve_mostcc",
    15 PRESERVE_ALL "preserve_allcc",
    16 SWIFT "swiftcc",
    17 CXX_FAST_TLS "cxx_fast_tlscc",
    18 TAIL "tailcc",
    19 CFGUARD_CHECK "cfguard_checkcc",
    20 SWIFTTAIL "swifttailcc",
    21 PRESERVE_NONE "preserve_nonecc",
    64 X86_STDCALL "x86_stdcallcc",
    65 X86_FASTCALL "x86_fastcallcc",
    66 ARM_APCS "arm_apcscc",
    67 ARM_AAPCS "arm_aapcscc",
    68 ARM_AAPCS_VFP "arm_aapcs_vfpcc",
    69 MSP430_INTR "msp430_intrcc",
    70 X86_THISCALL "x86_thiscallcc",
    71 PTX_KERNEL "ptx_kernel",
    72 PTX_DEVICE "ptx_device",
    75 SPIR_FUNC "spir_func",
    76 SPIR_KERNEL "spir_kernel",
    77 INTEL_OCL_BI "intel_ocl_bicc",
    78 X86_64_SYSV "x86_64_sysvcc",
    79 WIN64 "win64cc",
    80 X86_VECTORCALL "x86_vectorcallcc",
    81 HHVM "hhvmcc",
    82 HHVM_C "hhvm_ccc",
    83 X86_INTR "x86_intrcc",
    84 AVR_INTR "avr_intrcc",
    85 AVR_SIGNAL "avr_signalcc",
    87 AMDGPU_VS "amdgpu_vs",
    88 AMDGPU_GS "amdgpu_gs",
    89 AMDGPU_PS "amdgpu_ps",
    90 AMDGPU_CS "amdgpu_cs",
    91 AMDGPU_KERNEL "amdgpu_kernel",
    92 X86_REGCALL "x86_regcallcc",
    93 AMDGPU_HS "amdgpu_hs",
    95 AMDGPU_LS "amdgpu_ls",
    96 AMDGPU_ES "amdgpu_es",
    97 AARCH64_VECTOR_PCS "aarch64_vector_pcs",
    98 AARCH64_SVE_VECTOR_PCS "aarch64_sve_vector_pcs",
    100 AMDGPU_GFX "amdgpu_gfx",
    102 AARCH64_SME_PRESERVEMOST_FROM_X0 "aarch64_sme_preservemost_from_x0",
    103 AARCH64_SME_PRESERVEMOST_FROM_X2 "aarch64_sme_preservemost_from_x2",
    104 AMDGPU_CS_CHAIN "amdgpu_cs_chain",
    105 AMDGPU_CS_CHAIN_PRESERVE "amdgpu_cs_chain_preserve",
    106 M68K_RTD "m68k_rtdcc",
    107 GRAAL "graalcc",
    110 RISCV_VECTOR "riscv_vector_cc",
    111 AARCH64_SME_PRESERVEMOST_FROM_X1 "aarch64_sme_preservemost_from_x1",
    124 AMDGPU_GFX_WHOLE_WAVE "amdgpu_gfx_whole_wave",
    125 CHERIOT_COMPARTMENTCALL "cheriot_compartmentcallcc",
    126 CHERIOT_COMPARTMENTCALLEE "cheriot_compartmentcalleecc",
    127 CHERIOT_LIBRARYCALL "cheriot_librarycallcc",
}
