//! GPU processors and features, each list sorted by name.
//!
//! Generated from LLVM 22 (Apache-2.0 WITH LLVM-exception) by `cargo xtask processors`. Do not edit.

use crate::Feature;

pub static AMDGCN_PROCESSORS: &[&str] = &[
    "bonaire", "carrizo", "fiji", "generic", "generic-hsa", "gfx10-1-generic", "gfx10-3-generic",
    "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032", "gfx1033",
    "gfx1034", "gfx1035", "gfx1036", "gfx11-generic", "gfx1100", "gfx1101", "gfx1102", "gfx1103",
    "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx12-generic", "gfx1200", "gfx1201", "gfx1250",
    "gfx1251", "gfx600", "gfx601", "gfx602", "gfx700", "gfx701", "gfx702", "gfx703", "gfx704",
    "gfx705", "gfx801", "gfx802", "gfx803", "gfx805", "gfx810", "gfx9-4-generic", "gfx9-generic",
    "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c", "gfx942",
    "gfx950", "hainan", "hawaii", "iceland", "kabini", "kaveri", "mullins", "oland", "pitcairn",
    "polaris10", "polaris11", "stoney", "tahiti", "tonga", "tongapro", "verde",
];

pub static AMDGCN_FEATURES: &[&str] = &[
    "1024-addressable-vgprs", "16-bit-insts", "45-bit-num-records-buffer-resource",
    "64-bit-literals", "DumpCode", "a16", "add-min-max-insts", "add-no-carry-insts",
    "add-sub-u64-insts", "addressablelocalmemorysize163840", "addressablelocalmemorysize32768",
    "addressablelocalmemorysize327680", "addressablelocalmemorysize65536",
    "agent-scope-fine-grained-remote-memory-atomics", "allocate1_5xvgprs", "aperture-regs",
    "architected-flat-scratch", "architected-sgprs", "ashr-pk-insts",
    "assembler-permissive-wavesize", "atomic-buffer-global-pk-add-f16-insts",
    "atomic-buffer-global-pk-add-f16-no-rtn-insts", "atomic-buffer-pk-add-bf16-inst",
    "atomic-csub-no-rtn-insts", "atomic-ds-pk-add-16-insts", "atomic-fadd-no-rtn-insts",
    "atomic-fadd-rtn-insts", "atomic-flat-pk-add-16-insts", "atomic-fmin-fmax-flat-f32",
    "atomic-fmin-fmax-flat-f64", "atomic-fmin-fmax-global-f32", "atomic-fmin-fmax-global-f64",
    "atomic-global-pk-add-bf16-inst", "auto-waitcnt-before-barrier", "back-off-barrier",
    "bf16-cvt-insts", "bf16-pk-insts", "bf16-trans-insts", "bf8-cvt-scale-insts", "bitop3-insts",
    "block-vgpr-csr", "bvh-dual-bvh-8-insts", "ci-insts", "clusters", "cube-insts", "cumode",
    "cvt-fp8-vop1-bug", "cvt-norm-insts", "cvt-pk-f16-f32-inst", "cvt-pknorm-vop2-insts",
    "cvt-pknorm-vop3-insts", "d16-write-vgpr32", "default-component-broadcast",
    "default-component-zero", "dl-insts", "dot1-insts", "dot10-insts", "dot11-insts", "dot12-insts",
    "dot13-insts", "dot2-insts", "dot3-insts", "dot4-insts", "dot5-insts", "dot6-insts",
    "dot7-insts", "dot8-insts", "dot9-insts", "dpp", "dpp-64bit", "dpp-src1-sgpr", "dpp8",
    "ds-src2-insts", "dumpcode", "emulated-system-scope-atomics", "enable-ds128",
    "enable-flat-scratch", "enable-prt-strict-null", "extended-image-insts",
    "f16bf16-to-fp6bf6-cvt-scale-insts", "f32-to-f16bf16-cvt-sr-insts", "fast-denormal-f32",
    "fast-fmaf", "flat-address-space", "flat-atomic-fadd-f32-inst",
    "flat-buffer-global-fadd-f64-inst", "flat-for-global", "flat-global-insts", "flat-gvs-mode",
    "flat-inst-offsets", "flat-scratch-insts", "flat-segment-offset-bug", "fma-mix-bf16-insts",
    "fma-mix-insts", "fmacf64-inst", "fmaf", "fp4-cvt-scale-insts", "fp64",
    "fp6bf6-cvt-scale-insts", "fp8-conversion-insts", "fp8-cvt-scale-insts", "fp8-insts",
    "fp8e5m3-insts", "full-rate-64-ops", "g16", "gcn3-encoding", "gds", "get-wave-id-inst", "gfx10",
    "gfx10-3-insts", "gfx10-insts", "gfx10_a-encoding", "gfx10_b-encoding", "gfx11", "gfx11-insts",
    "gfx12", "gfx12-insts", "gfx1250-insts", "gfx7-gfx8-gfx9-insts", "gfx8-insts", "gfx9",
    "gfx9-insts", "gfx90a-insts", "gfx940-insts", "gfx950-insts", "globally-addressable-scratch",
    "gws", "half-rate-64-ops", "ieee-minimum-maximum-insts", "image-gather4-d16-bug", "image-insts",
    "image-store-d16-bug", "inst-fwd-prefetch-bug", "int-clamp-insts", "inv-2pi-inline-imm",
    "kernarg-preload", "lds-barrier-arrive-atomic", "lds-branch-vmem-war-hazard",
    "lds-misaligned-bug", "ldsbankcount16", "ldsbankcount32", "lerp-inst", "load-store-opt",
    "lshl-add-u64-inst", "mad-intra-fwd-bug", "mad-mac-f32-insts", "mad-mix-insts", "mad-u32-inst",
    "mai-insts", "max-hard-clause-length-32", "max-hard-clause-length-63",
    "max-private-element-size-16", "max-private-element-size-4", "max-private-element-size-8",
    "mcast-load-insts", "memory-atomic-fadd-f32-denormal-support", "mfma-inline-literal-bug",
    "mimg-r128", "min3-max3-pkf16", "minimum3-maximum3-f16", "minimum3-maximum3-f32",
    "minimum3-maximum3-pkf16", "movrel", "msaa-load-dst-sel-bug", "negative-scratch-offset-bug",
    "negative-unaligned-scratch-offset-bug", "no-data-dep-hazard", "no-sdst-cmpx", "nsa-clause-bug",
    "nsa-encoding", "nsa-to-vmem-bug", "offset-3f-bug", "packed-fp32-ops", "packed-tid",
    "partial-nsa-encoding", "permlane16-swap", "permlane32-swap", "pk-add-min-max-insts",
    "pk-fmac-f16-inst", "point-sample-accel", "precise-memory", "priv-enabled-trap2-nop-bug",
    "prng-inst", "promote-alloca", "pseudo-scalar-trans", "qsad-insts", "r128-a16", "real-true16",
    "relaxed-buffer-oob-mode", "required-export-priority", "requires-cov6", "restricted-soffset",
    "s-memrealtime", "s-memtime-inst", "s-wakeup-barrier-inst", "sad-insts", "safe-cu-prefetch",
    "safe-smem-prefetch", "salu-float", "scalar-atomics", "scalar-dwordx3-loads",
    "scalar-flat-scratch-insts", "scalar-stores", "sdwa", "sdwa-mav", "sdwa-omod",
    "sdwa-out-mods-vopc", "sdwa-scalar", "sdwa-sdst", "sea-islands", "setprio-inc-wg-inst",
    "setreg-vgpr-msb-fixup", "sgpr-init-bug", "shader-cycles-hi-lo-registers",
    "shader-cycles-register", "si-scheduler", "smem-to-vector-write-hazard", "southern-islands",
    "sramecc", "sramecc-support", "tanh-insts", "tensor-cvt-lut-insts", "tgsplit",
    "transpose-load-f4f6-insts", "trap-handler", "trig-reduced-range", "true16",
    "unaligned-access-mode", "unaligned-buffer-access", "unaligned-ds-access",
    "unaligned-scratch-access", "unpacked-d16-vmem", "unsafe-ds-offset-folding",
    "user-sgpr-init16-bug", "valu-trans-use-hazard", "vcmpx-exec-war-hazard",
    "vcmpx-permlane-hazard", "vgpr-align2", "vgpr-index-mode", "vmem-pref-insts",
    "vmem-to-lds-load-insts", "vmem-to-scalar-write-hazard", "vmem-write-vgpr-in-order",
    "volcanic-islands", "vop3-literal", "vop3p", "vopd", "vscnt", "wait-xcnt",
    "waits-before-system-scope-stores", "wavefrontsize16", "wavefrontsize32", "wavefrontsize64",
    "xf32-insts", "xnack", "xnack-support",
];

pub static IMPLIED_BY_PROCESSOR: &[&[u16]] = &[
    &[140, 209], &[82, 127, 140, 231, 243, 255], &[140, 231, 243], &[], &[83],
    &[34, 54, 72, 91, 107, 108, 132, 137, 138, 140, 145, 165, 168, 169, 170, 171, 190, 199, 201, 202, 216, 235, 236, 241, 255],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 190, 214],
    &[34, 54, 72, 91, 107, 108, 132, 137, 138, 140, 145, 165, 168, 169, 170, 171, 199, 201, 202, 216, 235, 236, 241, 255],
    &[34, 54, 55, 56, 60, 63, 64, 65, 72, 91, 107, 108, 132, 137, 138, 140, 145, 165, 168, 169, 170, 171, 199, 201, 202, 216, 235, 236, 241, 255],
    &[34, 54, 55, 56, 60, 63, 64, 65, 72, 91, 107, 108, 132, 137, 138, 140, 145, 165, 168, 169, 170, 171, 199, 201, 202, 216, 235, 236, 241, 255],
    &[34, 54, 72, 91, 107, 108, 111, 132, 137, 138, 140, 145, 165, 168, 169, 170, 171, 199, 201, 202, 216, 235, 236, 241, 255],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[34, 54, 55, 56, 60, 63, 64, 65, 108, 109, 111, 112, 140, 169, 214],
    &[16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 84, 113, 130, 140, 144, 155, 163, 169, 173, 174, 181, 187, 189, 190, 214, 233, 234, 236],
    &[14, 16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 84, 113, 130, 140, 144, 155, 163, 169, 173, 174, 181, 187, 214, 233, 234, 236],
    &[14, 16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 84, 113, 130, 140, 144, 155, 163, 169, 173, 174, 181, 187, 214, 234, 236],
    &[16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 84, 113, 130, 140, 144, 155, 163, 169, 173, 174, 181, 187, 214, 233, 234, 236],
    &[16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 84, 113, 130, 140, 144, 155, 163, 169, 173, 174, 181, 187, 214, 234, 236],
    &[16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 70, 84, 113, 130, 140, 155, 169, 173, 174, 179, 187, 189, 198, 214, 236],
    &[14, 16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 70, 84, 113, 130, 140, 155, 169, 173, 174, 179, 187, 189, 198, 214, 236],
    &[16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 70, 84, 113, 130, 140, 155, 169, 173, 174, 179, 187, 189, 198, 214, 236],
    &[16, 25, 26, 34, 51, 54, 56, 58, 63, 65, 66, 67, 70, 84, 113, 130, 140, 155, 169, 173, 174, 187, 189, 198, 214, 236],
    &[12, 14, 16, 17, 20, 22, 24, 25, 26, 27, 32, 34, 41, 44, 47, 49, 50, 51, 54, 56, 57, 58, 65, 66, 67, 70, 78, 84, 99, 115, 128, 130, 140, 141, 149, 155, 169, 173, 174, 184, 185, 190, 191, 195, 198, 200, 213, 236, 249],
    &[12, 14, 16, 17, 20, 22, 24, 25, 26, 27, 32, 34, 41, 44, 47, 49, 50, 51, 54, 56, 57, 58, 65, 66, 67, 70, 78, 84, 99, 115, 128, 130, 140, 141, 149, 155, 169, 173, 174, 184, 185, 191, 195, 198, 200, 213, 236, 249],
    &[12, 14, 16, 17, 20, 22, 24, 25, 26, 27, 32, 34, 41, 44, 47, 49, 50, 51, 54, 56, 57, 58, 65, 66, 67, 70, 78, 84, 99, 115, 128, 130, 140, 141, 149, 155, 169, 173, 174, 184, 185, 191, 195, 198, 200, 213, 236, 249],
    &[0, 2, 3, 6, 8, 11, 16, 17, 18, 20, 22, 24, 25, 26, 27, 29, 31, 32, 35, 36, 37, 39, 43, 44, 45, 47, 48, 49, 50, 51, 54, 65, 66, 70, 74, 84, 85, 88, 92, 94, 99, 102, 115, 117, 125, 135, 136, 140, 141, 143, 147, 150, 154, 155, 158, 161, 172, 173, 175, 177, 182, 184, 185, 191, 194, 195, 198, 200, 210, 211, 213, 219, 220, 221, 223, 236, 237, 239, 248, 251, 254, 255],
    &[0, 2, 3, 6, 8, 11, 16, 17, 18, 20, 22, 24, 25, 26, 27, 29, 31, 32, 35, 36, 37, 39, 43, 44, 45, 47, 48, 49, 50, 51, 54, 65, 66, 69, 70, 74, 84, 85, 88, 92, 94, 99, 102, 115, 117, 125, 135, 136, 140, 141, 143, 147, 150, 154, 155, 158, 161, 172, 173, 175, 177, 182, 184, 185, 191, 194, 195, 198, 200, 210, 213, 219, 220, 221, 223, 236, 237, 239, 248, 251, 254, 255],
    &[82, 127, 140, 217], &[140, 217], &[140, 217], &[140, 209], &[82, 127, 140, 209],
    &[82, 139, 209], &[139, 209], &[140, 209], &[139, 209], &[82, 127, 140, 231, 243, 255],
    &[140, 212, 231, 243], &[140, 231, 243], &[140, 212, 231, 243], &[129, 131, 139, 243, 255],
    &[12, 13, 16, 20, 24, 25, 26, 27, 29, 31, 32, 34, 54, 55, 56, 60, 61, 62, 63, 64, 65, 69, 84, 85, 93, 94, 103, 120, 122, 123, 135, 140, 143, 148, 155, 172, 173, 178, 190, 219, 237],
    &[12, 72, 78, 106, 120, 129, 130, 140, 145, 190],
    &[12, 72, 78, 106, 120, 129, 130, 140, 145, 146],
    &[12, 72, 78, 106, 120, 129, 130, 140, 145, 146],
    &[12, 72, 78, 93, 106, 120, 129, 130, 140, 145],
    &[12, 54, 55, 56, 60, 65, 72, 78, 93, 106, 120, 127, 129, 130, 140, 145, 219],
    &[12, 21, 25, 54, 55, 56, 60, 61, 62, 63, 64, 65, 72, 78, 93, 106, 120, 127, 129, 130, 140, 145, 148, 156, 178, 219],
    &[12, 72, 78, 106, 120, 129, 130, 140, 145, 146],
    &[12, 20, 25, 26, 29, 31, 34, 54, 55, 56, 60, 61, 62, 63, 64, 65, 69, 85, 93, 94, 103, 120, 122, 130, 135, 140, 145, 148, 172, 173, 178, 219, 237],
    &[12, 72, 78, 106, 120, 129, 130, 140, 145, 146],
    &[12, 13, 16, 20, 24, 25, 26, 27, 29, 31, 32, 34, 46, 54, 55, 56, 60, 61, 62, 63, 64, 65, 69, 84, 85, 93, 94, 99, 101, 103, 120, 122, 123, 135, 140, 143, 148, 155, 172, 173, 178, 219, 237, 253],
    &[9, 13, 16, 20, 22, 24, 25, 26, 27, 29, 31, 32, 34, 35, 38, 39, 54, 55, 56, 58, 59, 60, 61, 62, 63, 64, 65, 69, 84, 85, 93, 94, 96, 98, 99, 100, 101, 103, 120, 122, 123, 124, 135, 140, 143, 148, 155, 172, 173, 178, 182, 219, 237],
    &[140, 217], &[82, 127, 140, 209], &[140, 212, 231, 243], &[139, 209], &[140, 209], &[139, 209],
    &[140, 217], &[140, 217], &[140, 231, 243], &[140, 231, 243], &[129, 131, 139, 243, 255],
    &[82, 127, 140, 217], &[140, 212, 231, 243], &[140, 212, 231, 243], &[140, 217],
];

pub static IMPLIED_BY_FEATURE: &[&[u16]] = &[
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[87], &[87], &[], &[], &[], &[87], &[87], &[], &[83], &[83], &[], &[], &[87], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[99], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[83], &[], &[], &[83], &[83], &[],
    &[83], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[1, 5, 7, 12, 15, 28, 29, 30, 31, 42, 44, 47, 49, 50, 53, 68, 71, 78, 81, 82, 83, 87, 89, 90, 93, 97, 104, 106, 110, 119, 121, 126, 130, 133, 134, 141, 150, 157, 162, 166, 167, 178, 185, 192, 193, 195, 203, 205, 207, 208, 228, 229, 230, 240, 242, 244, 245, 247],
    &[], &[], &[], &[],
    &[1, 5, 7, 12, 15, 28, 30, 42, 44, 47, 49, 50, 53, 68, 71, 78, 81, 82, 83, 87, 89, 90, 93, 97, 104, 106, 109, 110, 111, 112, 114, 119, 121, 126, 133, 134, 141, 149, 157, 162, 166, 167, 178, 185, 195, 226, 228, 229, 230, 242, 244, 245, 246, 247],
    &[],
    &[1, 5, 7, 13, 15, 28, 30, 42, 52, 68, 71, 81, 82, 83, 87, 89, 90, 93, 97, 104, 109, 110, 111, 112, 114, 116, 119, 121, 128, 133, 134, 149, 157, 159, 160, 162, 166, 167, 178, 226, 228, 229, 230, 244, 245, 246, 247],
    &[], &[], &[], &[],
    &[1, 5, 7, 15, 42, 44, 47, 49, 50, 53, 68, 81, 82, 83, 87, 89, 90, 97, 105, 118, 119, 121, 126, 133, 134, 141, 164, 185, 186, 192, 193, 195, 199, 201, 202, 203, 205, 207, 208, 228, 229, 230, 238, 240, 242, 245, 252, 255],
    &[], &[], &[], &[18, 38, 48, 79, 80, 96, 98, 100, 160, 161, 175, 176], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[],
    &[12, 28, 29, 30, 31, 42, 44, 49, 53, 72, 78, 83, 97, 106, 118, 126, 130, 141, 145, 157, 162, 185, 193, 195, 225, 228, 242, 252],
    &[], &[], &[], &[], &[], &[], &[],
    &[10, 30, 31, 44, 49, 53, 72, 78, 97, 106, 126, 130, 140, 141, 145, 157, 162, 193, 195, 225, 242, 252],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
    &[], &[], &[], &[], &[], &[],
    &[1, 12, 42, 44, 49, 53, 68, 72, 78, 81, 83, 97, 105, 106, 118, 119, 126, 130, 133, 134, 141, 145, 157, 162, 185, 192, 193, 195, 202, 203, 204, 206, 225, 228, 238, 242, 252],
    &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[], &[],
];

impl Feature {
    pub const HAS_1024_ADDRESSABLE_VGPRS: Self = Self(0);
    pub const HAS_16_BIT_INSTS: Self = Self(1);
    pub const HAS_45_BIT_NUM_RECORDS_BUFFER_RESOURCE: Self = Self(2);
    pub const HAS_64_BIT_LITERALS: Self = Self(3);
    pub const DUMP_CODE: Self = Self(4);
    pub const A16: Self = Self(5);
    pub const ADD_MIN_MAX_INSTS: Self = Self(6);
    pub const ADD_NO_CARRY_INSTS: Self = Self(7);
    pub const ADD_SUB_U64_INSTS: Self = Self(8);
    pub const ADDRESSABLELOCALMEMORYSIZE163840: Self = Self(9);
    pub const ADDRESSABLELOCALMEMORYSIZE32768: Self = Self(10);
    pub const ADDRESSABLELOCALMEMORYSIZE327680: Self = Self(11);
    pub const ADDRESSABLELOCALMEMORYSIZE65536: Self = Self(12);
    pub const AGENT_SCOPE_FINE_GRAINED_REMOTE_MEMORY_ATOMICS: Self = Self(13);
    pub const ALLOCATE1_5XVGPRS: Self = Self(14);
    pub const APERTURE_REGS: Self = Self(15);
    pub const ARCHITECTED_FLAT_SCRATCH: Self = Self(16);
    pub const ARCHITECTED_SGPRS: Self = Self(17);
    pub const ASHR_PK_INSTS: Self = Self(18);
    pub const ASSEMBLER_PERMISSIVE_WAVESIZE: Self = Self(19);
    pub const ATOMIC_BUFFER_GLOBAL_PK_ADD_F16_INSTS: Self = Self(20);
    pub const ATOMIC_BUFFER_GLOBAL_PK_ADD_F16_NO_RTN_INSTS: Self = Self(21);
    pub const ATOMIC_BUFFER_PK_ADD_BF16_INST: Self = Self(22);
    pub const ATOMIC_CSUB_NO_RTN_INSTS: Self = Self(23);
    pub const ATOMIC_DS_PK_ADD_16_INSTS: Self = Self(24);
    pub const ATOMIC_FADD_NO_RTN_INSTS: Self = Self(25);
    pub const ATOMIC_FADD_RTN_INSTS: Self = Self(26);
    pub const ATOMIC_FLAT_PK_ADD_16_INSTS: Self = Self(27);
    pub const ATOMIC_FMIN_FMAX_FLAT_F32: Self = Self(28);
    pub const ATOMIC_FMIN_FMAX_FLAT_F64: Self = Self(29);
    pub const ATOMIC_FMIN_FMAX_GLOBAL_F32: Self = Self(30);
    pub const ATOMIC_FMIN_FMAX_GLOBAL_F64: Self = Self(31);
    pub const ATOMIC_GLOBAL_PK_ADD_BF16_INST: Self = Self(32);
    pub const AUTO_WAITCNT_BEFORE_BARRIER: Self = Self(33);
    pub const BACK_OFF_BARRIER: Self = Self(34);
    pub const BF16_CVT_INSTS: Self = Self(35);
    pub const BF16_PK_INSTS: Self = Self(36);
    pub const BF16_TRANS_INSTS: Self = Self(37);
    pub const BF8_CVT_SCALE_INSTS: Self = Self(38);
    pub const BITOP3_INSTS: Self = Self(39);
    pub const BLOCK_VGPR_CSR: Self = Self(40);
    pub const BVH_DUAL_BVH_8_INSTS: Self = Self(41);
    pub const CI_INSTS: Self = Self(42);
    pub const CLUSTERS: Self = Self(43);
    pub const CUBE_INSTS: Self = Self(44);
    pub const CUMODE: Self = Self(45);
    pub const CVT_FP8_VOP1_BUG: Self = Self(46);
    pub const CVT_NORM_INSTS: Self = Self(47);
    pub const CVT_PK_F16_F32_INST: Self = Self(48);
    pub const CVT_PKNORM_VOP2_INSTS: Self = Self(49);
    pub const CVT_PKNORM_VOP3_INSTS: Self = Self(50);
    pub const D16_WRITE_VGPR32: Self = Self(51);
    pub const DEFAULT_COMPONENT_BROADCAST: Self = Self(52);
    pub const DEFAULT_COMPONENT_ZERO: Self = Self(53);
    pub const DL_INSTS: Self = Self(54);
    pub const DOT1_INSTS: Self = Self(55);
    pub const DOT10_INSTS: Self = Self(56);
    pub const DOT11_INSTS: Self = Self(57);
    pub const DOT12_INSTS: Self = Self(58);
    pub const DOT13_INSTS: Self = Self(59);
    pub const DOT2_INSTS: Self = Self(60);
    pub const DOT3_INSTS: Self = Self(61);
    pub const DOT4_INSTS: Self = Self(62);
    pub const DOT5_INSTS: Self = Self(63);
    pub const DOT6_INSTS: Self = Self(64);
    pub const DOT7_INSTS: Self = Self(65);
    pub const DOT8_INSTS: Self = Self(66);
    pub const DOT9_INSTS: Self = Self(67);
    pub const DPP: Self = Self(68);
    pub const DPP_64BIT: Self = Self(69);
    pub const DPP_SRC1_SGPR: Self = Self(70);
    pub const DPP8: Self = Self(71);
    pub const DS_SRC2_INSTS: Self = Self(72);
    pub const DUMPCODE: Self = Self(73);
    pub const EMULATED_SYSTEM_SCOPE_ATOMICS: Self = Self(74);
    pub const ENABLE_DS128: Self = Self(75);
    pub const ENABLE_FLAT_SCRATCH: Self = Self(76);
    pub const ENABLE_PRT_STRICT_NULL: Self = Self(77);
    pub const EXTENDED_IMAGE_INSTS: Self = Self(78);
    pub const F16BF16_TO_FP6BF6_CVT_SCALE_INSTS: Self = Self(79);
    pub const F32_TO_F16BF16_CVT_SR_INSTS: Self = Self(80);
    pub const FAST_DENORMAL_F32: Self = Self(81);
    pub const FAST_FMAF: Self = Self(82);
    pub const FLAT_ADDRESS_SPACE: Self = Self(83);
    pub const FLAT_ATOMIC_FADD_F32_INST: Self = Self(84);
    pub const FLAT_BUFFER_GLOBAL_FADD_F64_INST: Self = Self(85);
    pub const FLAT_FOR_GLOBAL: Self = Self(86);
    pub const FLAT_GLOBAL_INSTS: Self = Self(87);
    pub const FLAT_GVS_MODE: Self = Self(88);
    pub const FLAT_INST_OFFSETS: Self = Self(89);
    pub const FLAT_SCRATCH_INSTS: Self = Self(90);
    pub const FLAT_SEGMENT_OFFSET_BUG: Self = Self(91);
    pub const FMA_MIX_BF16_INSTS: Self = Self(92);
    pub const FMA_MIX_INSTS: Self = Self(93);
    pub const FMACF64_INST: Self = Self(94);
    pub const FMAF: Self = Self(95);
    pub const FP4_CVT_SCALE_INSTS: Self = Self(96);
    pub const FP64: Self = Self(97);
    pub const FP6BF6_CVT_SCALE_INSTS: Self = Self(98);
    pub const FP8_CONVERSION_INSTS: Self = Self(99);
    pub const FP8_CVT_SCALE_INSTS: Self = Self(100);
    pub const FP8_INSTS: Self = Self(101);
    pub const FP8E5M3_INSTS: Self = Self(102);
    pub const FULL_RATE_64_OPS: Self = Self(103);
    pub const G16: Self = Self(104);
    pub const GCN3_ENCODING: Self = Self(105);
    pub const GDS: Self = Self(106);
    pub const GET_WAVE_ID_INST: Self = Self(107);
    pub const GFX10: Self = Self(108);
    pub const GFX10_3_INSTS: Self = Self(109);
    pub const GFX10_INSTS: Self = Self(110);
    pub const GFX10_A_ENCODING: Self = Self(111);
    pub const GFX10_B_ENCODING: Self = Self(112);
    pub const GFX11: Self = Self(113);
    pub const GFX11_INSTS: Self = Self(114);
    pub const GFX12: Self = Self(115);
    pub const GFX12_INSTS: Self = Self(116);
    pub const GFX1250_INSTS: Self = Self(117);
    pub const GFX7_GFX8_GFX9_INSTS: Self = Self(118);
    pub const GFX8_INSTS: Self = Self(119);
    pub const GFX9: Self = Self(120);
    pub const GFX9_INSTS: Self = Self(121);
    pub const GFX90A_INSTS: Self = Self(122);
    pub const GFX940_INSTS: Self = Self(123);
    pub const GFX950_INSTS: Self = Self(124);
    pub const GLOBALLY_ADDRESSABLE_SCRATCH: Self = Self(125);
    pub const GWS: Self = Self(126);
    pub const HALF_RATE_64_OPS: Self = Self(127);
    pub const IEEE_MINIMUM_MAXIMUM_INSTS: Self = Self(128);
    pub const IMAGE_GATHER4_D16_BUG: Self = Self(129);
    pub const IMAGE_INSTS: Self = Self(130);
    pub const IMAGE_STORE_D16_BUG: Self = Self(131);
    pub const INST_FWD_PREFETCH_BUG: Self = Self(132);
    pub const INT_CLAMP_INSTS: Self = Self(133);
    pub const INV_2PI_INLINE_IMM: Self = Self(134);
    pub const KERNARG_PRELOAD: Self = Self(135);
    pub const LDS_BARRIER_ARRIVE_ATOMIC: Self = Self(136);
    pub const LDS_BRANCH_VMEM_WAR_HAZARD: Self = Self(137);
    pub const LDS_MISALIGNED_BUG: Self = Self(138);
    pub const LDSBANKCOUNT16: Self = Self(139);
    pub const LDSBANKCOUNT32: Self = Self(140);
    pub const LERP_INST: Self = Self(141);
    pub const LOAD_STORE_OPT: Self = Self(142);
    pub const LSHL_ADD_U64_INST: Self = Self(143);
    pub const MAD_INTRA_FWD_BUG: Self = Self(144);
    pub const MAD_MAC_F32_INSTS: Self = Self(145);
    pub const MAD_MIX_INSTS: Self = Self(146);
    pub const MAD_U32_INST: Self = Self(147);
    pub const MAI_INSTS: Self = Self(148);
    pub const MAX_HARD_CLAUSE_LENGTH_32: Self = Self(149);
    pub const MAX_HARD_CLAUSE_LENGTH_63: Self = Self(150);
    pub const MAX_PRIVATE_ELEMENT_SIZE_16: Self = Self(151);
    pub const MAX_PRIVATE_ELEMENT_SIZE_4: Self = Self(152);
    pub const MAX_PRIVATE_ELEMENT_SIZE_8: Self = Self(153);
    pub const MCAST_LOAD_INSTS: Self = Self(154);
    pub const MEMORY_ATOMIC_FADD_F32_DENORMAL_SUPPORT: Self = Self(155);
    pub const MFMA_INLINE_LITERAL_BUG: Self = Self(156);
    pub const MIMG_R128: Self = Self(157);
    pub const MIN3_MAX3_PKF16: Self = Self(158);
    pub const MINIMUM3_MAXIMUM3_F16: Self = Self(159);
    pub const MINIMUM3_MAXIMUM3_F32: Self = Self(160);
    pub const MINIMUM3_MAXIMUM3_PKF16: Self = Self(161);
    pub const MOVREL: Self = Self(162);
    pub const MSAA_LOAD_DST_SEL_BUG: Self = Self(163);
    pub const NEGATIVE_SCRATCH_OFFSET_BUG: Self = Self(164);
    pub const NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG: Self = Self(165);
    pub const NO_DATA_DEP_HAZARD: Self = Self(166);
    pub const NO_SDST_CMPX: Self = Self(167);
    pub const NSA_CLAUSE_BUG: Self = Self(168);
    pub const NSA_ENCODING: Self = Self(169);
    pub const NSA_TO_VMEM_BUG: Self = Self(170);
    pub const OFFSET_3F_BUG: Self = Self(171);
    pub const PACKED_FP32_OPS: Self = Self(172);
    pub const PACKED_TID: Self = Self(173);
    pub const PARTIAL_NSA_ENCODING: Self = Self(174);
    pub const PERMLANE16_SWAP: Self = Self(175);
    pub const PERMLANE32_SWAP: Self = Self(176);
    pub const PK_ADD_MIN_MAX_INSTS: Self = Self(177);
    pub const PK_FMAC_F16_INST: Self = Self(178);
    pub const POINT_SAMPLE_ACCEL: Self = Self(179);
    pub const PRECISE_MEMORY: Self = Self(180);
    pub const PRIV_ENABLED_TRAP2_NOP_BUG: Self = Self(181);
    pub const PRNG_INST: Self = Self(182);
    pub const PROMOTE_ALLOCA: Self = Self(183);
    pub const PSEUDO_SCALAR_TRANS: Self = Self(184);
    pub const QSAD_INSTS: Self = Self(185);
    pub const R128_A16: Self = Self(186);
    pub const REAL_TRUE16: Self = Self(187);
    pub const RELAXED_BUFFER_OOB_MODE: Self = Self(188);
    pub const REQUIRED_EXPORT_PRIORITY: Self = Self(189);
    pub const REQUIRES_COV6: Self = Self(190);
    pub const RESTRICTED_SOFFSET: Self = Self(191);
    pub const S_MEMREALTIME: Self = Self(192);
    pub const S_MEMTIME_INST: Self = Self(193);
    pub const S_WAKEUP_BARRIER_INST: Self = Self(194);
    pub const SAD_INSTS: Self = Self(195);
    pub const SAFE_CU_PREFETCH: Self = Self(196);
    pub const SAFE_SMEM_PREFETCH: Self = Self(197);
    pub const SALU_FLOAT: Self = Self(198);
    pub const SCALAR_ATOMICS: Self = Self(199);
    pub const SCALAR_DWORDX3_LOADS: Self = Self(200);
    pub const SCALAR_FLAT_SCRATCH_INSTS: Self = Self(201);
    pub const SCALAR_STORES: Self = Self(202);
    pub const SDWA: Self = Self(203);
    pub const SDWA_MAV: Self = Self(204);
    pub const SDWA_OMOD: Self = Self(205);
    pub const SDWA_OUT_MODS_VOPC: Self = Self(206);
    pub const SDWA_SCALAR: Self = Self(207);
    pub const SDWA_SDST: Self = Self(208);
    pub const SEA_ISLANDS: Self = Self(209);
    pub const SETPRIO_INC_WG_INST: Self = Self(210);
    pub const SETREG_VGPR_MSB_FIXUP: Self = Self(211);
    pub const SGPR_INIT_BUG: Self = Self(212);
    pub const SHADER_CYCLES_HI_LO_REGISTERS: Self = Self(213);
    pub const SHADER_CYCLES_REGISTER: Self = Self(214);
    pub const SI_SCHEDULER: Self = Self(215);
    pub const SMEM_TO_VECTOR_WRITE_HAZARD: Self = Self(216);
    pub const SOUTHERN_ISLANDS: Self = Self(217);
    pub const SRAMECC: Self = Self(218);
    pub const SRAMECC_SUPPORT: Self = Self(219);
    pub const TANH_INSTS: Self = Self(220);
    pub const TENSOR_CVT_LUT_INSTS: Self = Self(221);
    pub const TGSPLIT: Self = Self(222);
    pub const TRANSPOSE_LOAD_F4F6_INSTS: Self = Self(223);
    pub const TRAP_HANDLER: Self = Self(224);
    pub const TRIG_REDUCED_RANGE: Self = Self(225);
    pub const TRUE16: Self = Self(226);
    pub const UNALIGNED_ACCESS_MODE: Self = Self(227);
    pub const UNALIGNED_BUFFER_ACCESS: Self = Self(228);
    pub const UNALIGNED_DS_ACCESS: Self = Self(229);
    pub const UNALIGNED_SCRATCH_ACCESS: Self = Self(230);
    pub const UNPACKED_D16_VMEM: Self = Self(231);
    pub const UNSAFE_DS_OFFSET_FOLDING: Self = Self(232);
    pub const USER_SGPR_INIT16_BUG: Self = Self(233);
    pub const VALU_TRANS_USE_HAZARD: Self = Self(234);
    pub const VCMPX_EXEC_WAR_HAZARD: Self = Self(235);
    pub const VCMPX_PERMLANE_HAZARD: Self = Self(236);
    pub const VGPR_ALIGN2: Self = Self(237);
    pub const VGPR_INDEX_MODE: Self = Self(238);
    pub const VMEM_PREF_INSTS: Self = Self(239);
    pub const VMEM_TO_LDS_LOAD_INSTS: Self = Self(240);
    pub const VMEM_TO_SCALAR_WRITE_HAZARD: Self = Self(241);
    pub const VMEM_WRITE_VGPR_IN_ORDER: Self = Self(242);
    pub const VOLCANIC_ISLANDS: Self = Self(243);
    pub const VOP3_LITERAL: Self = Self(244);
    pub const VOP3P: Self = Self(245);
    pub const VOPD: Self = Self(246);
    pub const VSCNT: Self = Self(247);
    pub const WAIT_XCNT: Self = Self(248);
    pub const WAITS_BEFORE_SYSTEM_SCOPE_STORES: Self = Self(249);
    pub const WAVEFRONTSIZE16: Self = Self(250);
    pub const WAVEFRONTSIZE32: Self = Self(251);
    pub const WAVEFRONTSIZE64: Self = Self(252);
    pub const XF32_INSTS: Self = Self(253);
    pub const XNACK: Self = Self(254);
    pub const XNACK_SUPPORT: Self = Self(255);
}

pub static R600_PROCESSORS: &[&str] = &[
    "barts", "caicos", "cayman", "cedar", "cypress", "juniper", "r600", "r630", "redwood", "rs880",
    "rv670", "rv710", "rv730", "rv770", "sumo", "turks",
];

pub static R600_FEATURES: &[&str] = &[
    "HasVertexCache", "R600ALUInst", "addressablelocalmemorysize163840",
    "addressablelocalmemorysize32768", "addressablelocalmemorysize327680",
    "addressablelocalmemorysize65536", "caymanISA", "cfalubug", "evergreen", "fetch16", "fetch8",
    "fmaf", "fp64", "northern-islands", "promote-alloca", "r600", "r700", "wavefrontsize16",
    "wavefrontsize32", "wavefrontsize64",
];

pub static NVPTX_PROCESSORS: &[&str] = &[
    "sm_100", "sm_100a", "sm_100f", "sm_101", "sm_101a", "sm_101f", "sm_103", "sm_103a", "sm_103f",
    "sm_110", "sm_110a", "sm_110f", "sm_120", "sm_120a", "sm_120f", "sm_121", "sm_121a", "sm_121f",
    "sm_20", "sm_21", "sm_30", "sm_32", "sm_35", "sm_37", "sm_50", "sm_52", "sm_53", "sm_60",
    "sm_61", "sm_62", "sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_88", "sm_89",
    "sm_90", "sm_90a",
];

pub static NVPTX_FEATURES: &[&str] = &[
    "ptx32", "ptx40", "ptx41", "ptx42", "ptx43", "ptx50", "ptx60", "ptx61", "ptx62", "ptx63",
    "ptx64", "ptx65", "ptx70", "ptx71", "ptx72", "ptx73", "ptx74", "ptx75", "ptx76", "ptx77",
    "ptx78", "ptx80", "ptx81", "ptx82", "ptx83", "ptx84", "ptx85", "ptx86", "ptx87", "ptx88",
    "ptx90", "sm_100", "sm_100a", "sm_100f", "sm_101", "sm_101a", "sm_101f", "sm_103", "sm_103a",
    "sm_103f", "sm_110", "sm_110a", "sm_110f", "sm_120", "sm_120a", "sm_120f", "sm_121", "sm_121a",
    "sm_121f", "sm_20", "sm_21", "sm_30", "sm_32", "sm_35", "sm_37", "sm_50", "sm_52", "sm_53",
    "sm_60", "sm_61", "sm_62", "sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_88",
    "sm_89", "sm_90", "sm_90a",
];
