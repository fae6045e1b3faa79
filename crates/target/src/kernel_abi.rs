//! How an `amdgcn` kernel is given its arguments, and where the runtime puts what else it may ask.

use wavepass_ir::{
    Align, Arg, AttrKind, AttrPlace, CallingConv, Function, Module, Os, Triple, Type,
};

use crate::{Amdgcn, Feature, Generation, Numbers, is_amdgpu_shader};

/// Byte offsets in the dispatch packet, each for x, y and z.
pub mod dispatch_packet {
    pub const BYTES: u64 = 64;
    pub const GROUP_SIZE: [u64; 3] = [4, 6, 8];
    pub const GRID_SIZE: [u64; 3] = [12, 16, 20];
}

/// Byte offsets in the implicit arguments of code object version 5 and later.
pub mod implicit_args {
    pub const GROUP_COUNT: [u64; 3] = [0, 4, 8];
    pub const GROUP_SIZE: [u64; 3] = [12, 14, 16];
    pub const REMAINDER: [u64; 3] = [18, 20, 22];
}

/// A pointer that the runtime leaves among the implicit arguments.
#[derive(Clone, Copy, Debug)]
pub enum RuntimePointer {
    Hostcall,
    MultigridSync,
    Heap,
    DefaultQueue,
    CompletionAction,
    Queue,
}

impl RuntimePointer {
    pub fn offset(self, code_object_version: u32) -> Option<u64> {
        let (in_version_4, since) = match self {
            Self::Hostcall => (Some(24), 80),
            Self::MultigridSync => (Some(48), 88),
            Self::Heap => (None, 96),
            Self::DefaultQueue => (Some(32), 104),
            Self::CompletionAction => (Some(40), 112),
            Self::Queue => (None, 200),
        };
        match code_object_version {
            4 => in_version_4,
            ..4 => in_version_4.and(Some(since)),
            _ => Some(since),
        }
    }
}

/// Marks a parameter that stands for one of the implicit arguments.
pub const HIDDEN_ARGUMENT: &str = "amdgpu-hidden-argument";

/// The attribute that gives the bytes of LDS that a kernel's variables take.
pub const LDS_SIZE: &str = "amdgpu-lds-size";
/// The attachment that gives a kernel's row in the tables of LDS addresses.
pub const LDS_KERNEL_ID: &str = "llvm.amdgcn.lds.kernel.id";

/// The version that the module asks for, or else `default`, or else LLVM's own.
pub fn code_object_version(m: &Module, default: Option<u32>) -> u32 {
    let asked = m.module_flag_int("amdhsa_code_object_version");
    asked.map(|hundreds| hundreds as u32 / 100).or(default).unwrap_or(6)
}

pub fn is_kernel(m: &Module, function: Function) -> bool {
    matches!(m[function].conv, CallingConv::AMDGPU_KERNEL | CallingConv::SPIR_KERNEL)
}

fn is_hidden(m: &Module, function: Function, arg: Arg) -> bool {
    let attrs = m[m[function].attrs].at(AttrPlace::Param(m.arg_index(arg)));
    m.string_attr(attrs, HIDDEN_ARGUMENT).is_some()
}

/// The parameters for which a launch gives values. The hidden ones follow.
pub fn explicit_args(m: &Module, function: Function) -> impl Iterator<Item = Arg> {
    m.args(function).take_while(move |&it| !is_hidden(m, function, it))
}

/// The place of one argument in the kernarg segment.
#[derive(Clone, Copy, Debug)]
pub struct Kernarg {
    pub arg: Arg,
    /// For a `byref` argument, the type that it points to.
    pub ty: Type,
    pub offset: u64,
    pub is_by_reference: bool,
    pub is_hidden: bool,
}

/// The memory from which a kernel reads its arguments.
#[derive(Clone, Debug)]
pub struct KernargSegment {
    pub args: Vec<Kernarg>,
    /// The bytes before the first argument.
    pub start: u64,
    pub implicit_align: Align,
    /// With the implicit arguments, if the kernel may read them.
    pub size: u64,
    pub align: Align,
}

impl KernargSegment {
    pub fn of(m: &Module, kernel: Function, code_object_version: u32) -> Self {
        let os = Triple::parse(&m.triple).os;
        let start = if matches!(os, Os::AmdHsa | Os::AmdPal | Os::Mesa3d) { 0 } else { 36 };
        let implicit_align = Align::from_log2(if os == Os::AmdHsa { 3 } else { 2 });
        let (mut end, mut explicit_end, mut largest) = (0u64, 0u64, Align::from_log2(4));
        let mut args = Vec::new();
        for arg in m.args(kernel) {
            let referent = m.arg_attrs(arg).ty(AttrKind::ByRef);
            let ty = referent.unwrap_or(m.ty(arg));
            let align = referent.and(m.arg_attrs(arg).align()).unwrap_or_else(|| m.abi_align(ty));
            let is_hidden = is_hidden(m, kernel, arg);
            let offset = align.round_up(end).wrapping_add(start);
            args.push(Kernarg { arg, ty, offset, is_by_reference: referent.is_some(), is_hidden });
            end = align.round_up(end).wrapping_add(m.alloc_size(ty));
            if !is_hidden {
                explicit_end = align.round_up(explicit_end).wrapping_add(m.alloc_size(ty));
                largest = largest.max(align);
            }
        }
        let size = match implicit_bytes(m, kernel, os, code_object_version) {
            0 => explicit_end.wrapping_add(start),
            bytes => implicit_align.round_up(explicit_end).wrapping_add(bytes),
        };
        let size = Align::from_log2(2).round_up(size);
        Self { args, start, implicit_align, size, align: largest }
    }
}

fn implicit_bytes(m: &Module, kernel: Function, os: Os, code_object_version: u32) -> u64 {
    match () {
        () if m.function_string_attr(kernel, "amdgpu-no-implicitarg-ptr").is_some() => 0,
        () if os == Os::Mesa3d => 16,
        () => {
            let asked = Numbers(m, kernel).one("amdgpu-implicitarg-num-bytes").ok().flatten();
            asked.unwrap_or(if code_object_version >= 5 { 256 } else { 56 })
        }
    }
}

impl Amdgcn {
    /// The bytes of arguments that fit in the scalar registers which the kernel's other inputs leave.
    pub fn preloadable_bytes(&self, m: &Module, kernel: Function, code_object_version: u32) -> u64 {
        let os = Triple::parse(&m.triple).os;
        let has_runtime = os == Os::AmdHsa || os == Os::Mesa3d && !is_amdgpu_shader(m[kernel].conv);
        let needs = |key| m.function_string_attr(kernel, key).is_none();
        let is_scratch_built_in = self.has(Feature::ARCHITECTED_FLAT_SCRATCH);
        let is_scratch_flat = is_scratch_built_in
            || self.has(Feature::ENABLE_FLAT_SCRATCH) && self.has(Feature::FLAT_SCRATCH_INSTS);
        let sets_up_scratch = self.has(Feature::FLAT_ADDRESS_SPACE)
            && !is_scratch_built_in
            && (is_scratch_flat || has_runtime && needs("amdgpu-no-flat-scratch-init"));
        let inputs = [
            (m.args(kernel).len() > 0 || implicit_bytes(m, kernel, os, code_object_version) > 0, 2),
            (has_runtime && !is_scratch_flat, 4),
            (needs("amdgpu-no-dispatch-ptr"), 2),
            (needs("amdgpu-no-queue-ptr"), 2),
            (needs("amdgpu-no-dispatch-id"), 2),
            (sets_up_scratch, 2),
        ];
        let taken: u64 = inputs.iter().map(|&(is_given, count)| u64::from(is_given) * count).sum();
        4 * (if self.has(Feature::GFX1250_INSTS) { 32 } else { 16 } - taken)
    }

    /// Whether a trap can find its queue without being handed a pointer to it.
    pub fn reads_doorbell(&self) -> bool {
        self.generation >= Generation::Gfx9
    }

    /// Whether an offset can be folded into an LDS address of which nothing is known.
    pub fn folds_lds_offsets(&self) -> bool {
        self.generation >= Generation::Gfx7
    }
}
