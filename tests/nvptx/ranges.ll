; ARGS: -passes=nvvm-intr-range
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @bounded() "nvvm.maxntid"="16,8" "nvvm.cluster_dim"="2,2" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %narrower = call range(i32 4, 512) i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  %count = call i32 @llvm.nvvm.read.ptx.sreg.cluster.nctaid.y()
  ret void
}
define i32 @no_kernel() "nvvm.maxntid"="16" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %x
}
