// One or two sentences on each word of the IR that a reader of GPU code meets.

/** Each line is words, a colon, then what they mean. */
function table(text: string): Map<string, string> {
  const rows = text.trim().split("\n").map((row) => row.split(/: (.*)/));
  return new Map(rows.flatMap(([words = "", meaning = ""]) => words.split(" ").map((word) => [word, meaning])));
}

const INSTRUCTIONS = `
ret: Returns from the function, with a value unless it returns void.
br: Jumps to one block, or to one of two by an i1. If lanes disagree on the condition, the wave runs both sides in turn.
switch: Jumps to the block of the case that equals an integer, or else to the default.
indirectbr: Jumps to the block whose address it is given, which must be among those listed.
invoke: Calls a function, and goes on in one block if it returns and in another if it throws.
callbr: Calls inline assembly or an intrinsic that may itself jump to one of the listed blocks.
resume: Goes on unwinding with an exception that a landingpad caught.
landingpad: Receives an exception, at the start of a block that an invoke unwinds to.
catchswitch catchpad catchret cleanuppad cleanupret: A part of exception handling with funclets, as on Windows.
unreachable: Promises that control never gets here. Passes remove the paths that lead to it.
add sub mul: Integer arithmetic, which wraps around unless nuw or nsw makes that poison.
udiv urem: Unsigned division or remainder. Dividing by zero is undefined behaviour.
sdiv srem: Signed division or remainder, rounding towards zero. Dividing by zero, or the least value by -1, is undefined behaviour.
fadd fsub fmul fdiv: IEEE 754 arithmetic, rounded to nearest, unless fast-math flags allow more.
frem: The remainder of a floating-point division, with the sign of the dividend, as C's fmod.
fneg: Flips the sign bit of a floating-point value, even of a NaN.
shl: Shifts left. Shifting by the width or more gives poison.
lshr: Shifts right and fills with zeros. Shifting by the width or more gives poison.
ashr: Shifts right and fills with the sign bit. Shifting by the width or more gives poison.
and or xor: A bitwise operation. Poison in either operand gives poison, unlike a select.
extractelement: Reads one lane of a vector. An index out of range gives poison.
insertelement: Gives a vector with one lane replaced. An index out of range gives poison.
shufflevector: Builds a vector from the lanes of two others, which a constant mask numbers in a row.
extractvalue: Reads a member of a struct or array value.
insertvalue: Gives a struct or array value with one member replaced.
alloca: Reserves stack memory until the function returns. On a GPU that is slow scratch memory, unless sroa turns it into values.
load: Reads memory.
store: Writes the first operand to the address in the second.
fence: Orders the memory accesses around it, as seen by other threads in its scope.
cmpxchg: Atomically stores a new value if memory holds the expected one. Gives the old value, and whether it did.
atomicrmw: Atomically applies an operation to a value in memory, and gives the old value.
getelementptr: Computes an address from a base and indices into a type. It reads no memory.
trunc: Drops the high bits of an integer.
zext: Widens an integer with zeros.
sext: Widens an integer with copies of its sign bit.
fptrunc: Rounds to a narrower floating-point type.
fpext: Converts to a wider floating-point type, exactly.
fptoui fptosi: Converts a floating-point value to an integer, towards zero. One that does not fit gives poison.
uitofp sitofp: Converts an unsigned or signed integer to the nearest floating-point value.
ptrtoint: Gives the bits of a pointer, and lets later code make a pointer from them.
ptrtoaddr: Gives the address of a pointer, without the right to access memory through it.
inttoptr: Makes a pointer from an integer. Analyses lose track of what it points to.
bitcast: Gives the same bits another type of the same size.
addrspacecast: Converts a pointer to another address space. The bits may change, even for null.
icmp: Compares integers or pointers. Predicates that start with u are unsigned, and with s signed.
fcmp: Compares floating-point values. On a NaN, predicates that start with o are false, and with u true.
phi: Takes the value that is listed for the block from which control came.
select: Picks one of two values by an i1, without a branch. Poison in the other one does not matter.
freeze: Turns undef or poison into some fixed value, and leaves any other value alone.
call: Calls a function, an intrinsic or inline assembly.
va_arg: Reads the next argument of a variadic function.
poison: The result of a broken promise. It spreads through operations, and branching on it is undefined behaviour.
undef: Any value at all, and perhaps another one at each use.
nuw: The result is poison if it wraps around as an unsigned number.
nsw: The result is poison if it wraps around as a signed number.
nusw: The address is poison if adding the signed offset to it wraps around.
inbounds: The address is poison if it leaves the object that the base points into.
exact: The result is poison if it drops bits that are not zero.
disjoint: The result is poison if both operands have a bit set in one place, so this is also an add.
nneg: The result is poison if the operand is negative.
samesign: The result is poison if the operands differ in sign.
fast: All fast-math flags: reassoc, nnan, ninf, nsz, arcp, contract and afn.
nnan: The result is poison if it or an operand is a NaN.
ninf: The result is poison if it or an operand is infinite.
nsz: The sign of a zero does not matter.
arcp: A division may become a multiplication by the reciprocal.
contract: This may be fused with another operation, as into a multiply-add with one rounding.
afn: A function such as sin or sqrt may be approximated.
reassoc: Operations may be regrouped, which can change the rounding a lot.
volatile: The access is neither removed, repeated nor moved past another volatile one.
syncscope: Limits an atomic to the threads of a wave, a work-group or a device, which is cheaper than the whole system.
amdgpu_kernel ptx_kernel spir_kernel: The calling convention of a kernel, which the host launches and device code cannot call.
amdgpu_ps amdgpu_vs amdgpu_gs amdgpu_hs amdgpu_es amdgpu_ls amdgpu_cs: The calling convention of a shader stage. Its inreg parameters are the same in all lanes.
`;

const ATTRIBUTES = `
convergent: Lanes talk to each other here, so passes must not change which of them arrive together.
nodivergencesource: The result is the same in all lanes if the arguments are.
alwaysinline: Is inlined wherever that is possible.
noinline: Is never inlined.
inlinehint: The source suggests inlining it.
optnone: Passes skip this function, apart from those that are required.
optsize minsize: Prefers small code to fast code.
cold hot: Is called rarely, or often.
nounwind: Never throws.
noreturn: Never returns.
willreturn: Always returns or throws, so an unused call that writes nothing can go.
mustprogress: Returns or has an effect sooner or later, so a loop without effects can go.
norecurse: Is never called while it is running.
nosync: Does not synchronise with other threads.
nofree: Frees no memory.
nocallback: Calls nothing in this module.
noduplicate: Calls of it must not be copied.
nomerge: Calls of it must not be merged.
nobuiltin: Is not treated as the library function of its name.
speculatable: Has no effect and no undefined behaviour, so it may run before it is known to be needed.
strictfp: Depends on the rounding mode, or raises floating-point exceptions that matter.
memory: What memory it may read and write: argmem is what its arguments point to, and inaccessiblemem what the module cannot reach.
readnone: Memory is not accessed through this pointer. On a function, it is the old spelling of memory(none).
readonly: Memory is not written through this pointer. On a function, it is the old spelling of memory(read).
writeonly: Memory is not read through this pointer. On a function, it is the old spelling of memory(write).
captures nocapture: What of the pointer may outlive the call: its address, the right to access through it, or nothing.
noalias: During the call, what is written through this pointer is reached through no other.
nonnull: The pointer is poison if it is null.
noundef: It is undefined behaviour for this to be undef or poison.
dereferenceable dereferenceable_or_null: This many bytes may be read through the pointer, so loads can move earlier.
initializes: These bytes are written before they are read.
align: The address is a multiple of this many bytes.
range: The value is poison unless it is at least the first bound and below the second.
nofpclass: The value is poison if it is in one of these classes.
byval: The callee gets its own copy of what the pointer points to.
byref: The pointer leads to an argument in memory that is not copied, as for a struct that a kernel takes.
sret: The pointer is where the result is to be written.
returned: The function returns this argument.
inreg: Is passed in a register. On AMDGPU that is a scalar one, the same for all lanes.
immarg: The argument must be a constant.
signext zeroext: Is extended to the width of a register when it is passed.
"target-cpu": The processor for this function. It beats -mcpu.
"target-features": Features that are turned on or off for this function. -mattr is appended to them.
"amdgpu-flat-work-group-size": The least and the most work-items in a work-group that runs this.
"amdgpu-waves-per-eu": The least and the most waves that should fit on one execution unit, which limits registers.
"amdgpu-max-num-workgroups": The most work-groups that are launched, in each dimension.
"amdgpu-lds-size": The bytes of local memory that the kernel uses, which limits occupancy.
"uniform-work-group-size": The grid is a whole number of work-groups.
"nvvm.maxntid" "nvvm.reqntid": The most threads, or the exact number, in each dimension of a block.
"denormal-fp-math" "denormal-fp-math-f32": Whether subnormal results, and then inputs, are kept or flushed to zero.
`;

const METADATA = `
!dbg: The place in the source.
!tbaa !tbaa.struct: The source type that is accessed. Accesses of unrelated types do not alias.
!alias.scope !noalias: An access does not alias those whose !alias.scope is within its !noalias.
!noalias.addrspace: The flat pointer is in none of these address spaces.
!range: The value is poison unless it is in one of these half-open ranges.
!nonnull: The loaded pointer is poison if it is null.
!noundef: It is undefined behaviour for the loaded value to be undef or poison.
!align: The loaded pointer is poison unless it has this alignment.
!dereferenceable: This many bytes may be read through the loaded pointer.
!invariant.load: The memory never changes, so the load can move freely, and on AMDGPU be scalar.
!nontemporal: The data will not be used again soon, so it need not be cached.
!fpmath: The error that is allowed, in units in the last place.
!prof: How often each successor is taken.
!llvm.loop: Identifies a loop, and holds hints such as whether to unroll it.
!llvm.access.group: Puts the access in a group that a loop can declare parallel.
!callees: The functions that this indirect call may reach. Splitting a module uses it.
!mmra: Limits which accesses an atomic or a fence orders.
!reqd_work_group_size: The kernel is always launched with this work-group size.
!amdgpu.last.use: This is the last read of the data, so its cache line can go.
!amdgpu.no.remote.memory: The address is not in the memory of another device, so hardware atomics work.
!amdgpu.no.fine.grained.memory: The address is not in fine-grained memory, so hardware atomics work.
!amdgpu.uniform: The address or the condition is the same in all lanes.
!nvvm.annotations: The old way to mark kernels and their bounds. It is read as ptx_kernel and attributes.
#dbg_value: From here on, a source variable has this value.
#dbg_declare: A source variable lives at this address.
#dbg_assign: Ties an assignment to a source variable to the store that makes it.
`;

const WORDS = table([INSTRUCTIONS, ATTRIBUTES, METADATA].map((part) => part.trim()).join("\n"));

/** By their names without `llvm.`, and without the types or the dimension at the end. */
const INTRINSICS = table(`
amdgcn.wavefrontsize: The lanes in a wave, 32 or 64. instcombine folds it once the processor or a feature decides.
amdgcn.workitem.id: The position of the work-item in its work-group. It differs between lanes.
amdgcn.workgroup.id: The position of the work-group in the grid. It is the same in all lanes.
amdgcn.dispatch.ptr: Points to the packet that launched the kernel, which holds the sizes of the grid and the work-group.
amdgcn.implicitarg.ptr: Points to the hidden arguments that the runtime adds to a kernel's own.
amdgcn.kernarg.segment.ptr: Points to the kernel's arguments.
amdgcn.readfirstlane: The value of the first active lane, for all lanes.
amdgcn.readlane: The value of one chosen lane, for all lanes.
amdgcn.writelane: Replaces the value in one chosen lane.
amdgcn.ballot: A mask with a bit set for each active lane in which the condition holds.
amdgcn.icmp amdgcn.fcmp: Compares in each active lane, and gives a mask of the results.
amdgcn.mbcnt: Counts the bits of a mask below this lane. With all bits set, that is the lane's number.
amdgcn.ds.bpermute: Each lane reads the value of a lane that it chooses.
amdgcn.ds.permute: Each lane sends its value to a lane that it chooses.
amdgcn.ds.swizzle amdgcn.update.dpp amdgcn.mov.dpp: Moves values between lanes in a fixed pattern.
amdgcn.s.barrier: Waits for all waves of the work-group. It takes fences to order memory too.
amdgcn.wave.barrier: Stops the compiler from moving code past it. It emits no instruction.
amdgcn.rcp: A quick approximation of 1 / x.
amdgcn.rsq: A quick approximation of 1 / sqrt(x).
amdgcn.fmed3: The median of three values, which clamps one between the other two.
amdgcn.class is.fpclass: Whether a floating-point value is in one of the classes of a mask.
amdgcn.is.shared amdgcn.is.private: Whether a flat pointer points into local, or into private, memory.
amdgcn.make.buffer.rsrc: Builds a buffer descriptor from a pointer, a stride, a size and flags.
amdgcn.mfma amdgcn.wmma: Multiplies and accumulates small matrices that are spread over the lanes of a wave.
nvvm.read.ptx.sreg.tid: The position of the thread in its block: threadIdx. It differs between lanes.
nvvm.read.ptx.sreg.ntid: The size of the block: blockDim.
nvvm.read.ptx.sreg.ctaid: The position of the block in the grid: blockIdx.
nvvm.read.ptx.sreg.nctaid: The size of the grid: gridDim.
nvvm.read.ptx.sreg.laneid: The position of the thread in its warp.
nvvm.read.ptx.sreg.warpsize: The threads in a warp, which is 32.
nvvm.barrier0 nvvm.barrier.cta.sync: Waits for the threads of the block: __syncthreads.
nvvm.shfl: Reads the value of another thread of the warp.
nvvm.vote: Combines a condition over the threads of the warp.
memcpy: Copies bytes between regions that are the same or do not overlap.
memmove: Copies bytes between regions that may overlap.
memset: Fills bytes with one value.
lifetime.start lifetime.end: Marks where an alloca holds something. Outside that, its memory can be shared.
assume: Promises that a condition holds here.
fma: Multiplies and adds, with one rounding.
fmuladd: Multiplies and adds, fused or not, whichever is quicker.
minnum maxnum: The lesser or the greater value. A quiet NaN loses to a number.
minimum maximum: The lesser or the greater value. A NaN wins.
experimental.convergence: Gives a token that says which lanes run the convergent calls that use it together.
`);

const AMDGPU_SPACES = [
  "Flat: global, local or private memory, told apart at run time. infer-address-spaces looks for a narrower one.",
  "Global: device memory, shared by all work-items.",
  "Region: the global data share, which few processors have.",
  "Local: the LDS, fast memory that one work-group shares. Pointers are 32 bits.",
  "Constant: global memory that does not change while the kernel runs, so it can be loaded by scalar instructions.",
  "Private: the stack of one work-item, in scratch memory. Pointers are 32 bits.",
  "Constant memory, through a pointer of 32 bits.",
  "A buffer descriptor together with an offset of 32 bits.",
  "A buffer descriptor of 128 bits, for the buffer intrinsics.",
  "A buffer descriptor together with an index and an offset.",
];
const NVPTX_SPACES: Record<number, string> = {
  0: "Generic: any memory, told apart at run time. infer-address-spaces looks for a narrower one.",
  1: "Global: device memory, shared by all threads.",
  3: "Shared: fast memory that one block shares.",
  4: "Constant: memory that kernels only read.",
  5: "Local: the stack of one thread.",
  6: "Tensor memory.",
  7: "The shared memory of any block in the cluster.",
  101: "The parameters of a kernel.",
};
const SPIR_SPACES = [
  "Private: the memory of one work-item.",
  "Global: device memory, shared by all work-items.",
  "Constant: memory that kernels only read.",
  "Local: memory that one work-group shares.",
  "Generic: private, local or global memory.",
];

export function describeWord(word: string): string | undefined {
  return WORDS.get(word);
}

export function describeIntrinsic(name: string): string | undefined {
  const parts = name.split(".");
  return parts.map((_, cut) => INTRINSICS.get(parts.slice(0, parts.length - cut).join("."))).find(Boolean);
}

/** With no triple, it says that it takes the module to be for AMDGPU. */
export function describeAddressSpace(triple: string | undefined, space: number): string | undefined {
  if (triple?.startsWith("nvptx")) return NVPTX_SPACES[space];
  if (triple?.startsWith("spir")) return SPIR_SPACES[space];
  const meaning = AMDGPU_SPACES[space];
  return triple?.startsWith("amdgcn") ? meaning : meaning && `On AMDGPU. ${meaning}`;
}
