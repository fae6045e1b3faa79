; Only what all lanes have is not asked of another. A count is not such after a divergent loop.
; ARGS: -passes=amdgpu-uniform-intrinsic-combine -mcpu=gfx1100
target triple = "amdgcn-amd-amdhsa"

define amdgpu_cs i32 @f(i32 inreg %same, i1 inreg %agreed, i32 %own) {
entry:
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %agreed)
  %none = icmp eq i32 %votes, 0
  %a = call i32 @llvm.amdgcn.readlane.i32(i32 %same, i32 3)
  %b = call i32 @llvm.amdgcn.permlane64.i32(i32 %own)
  %limit = select i1 %none, i32 %a, i32 %b
  br label %count

count:
  %i = phi i32 [ 0, %entry ], [ %next, %count ]
  %inside = call i32 @llvm.amdgcn.readlane.i32(i32 %i, i32 0)
  %next = add i32 %inside, 1
  %is.last = icmp eq i32 %next, %limit
  br i1 %is.last, label %done, label %count

done:
  %after = call i32 @llvm.amdgcn.readlane.i32(i32 %i, i32 0)
  ret i32 %after
}
