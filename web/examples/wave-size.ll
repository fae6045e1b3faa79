; TITLE: Branch on the wave size
; VIEW: Output
; ARGS: -passes=instcombine,simplifycfg -mcpu=gfx1100
; A kernel that branches on the wave size. Switch between 32 and 64 above,
; or pick another processor, and watch which side survives.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @vote(ptr addrspace(1) %out, i1 %flag) {
entry:
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  %is.narrow = icmp eq i32 %size, 32
  br i1 %is.narrow, label %wave32, label %wave64

wave32:
  %narrow = call i32 @llvm.amdgcn.ballot.i32(i1 %flag)
  %widened = zext i32 %narrow to i64
  br label %done

wave64:
  %wide = call i64 @llvm.amdgcn.ballot.i64(i1 %flag)
  br label %done

done:
  %mask = phi i64 [ %widened, %wave32 ], [ %wide, %wave64 ]
  store i64 %mask, ptr addrspace(1) %out, align 8
  %next = getelementptr i8, ptr addrspace(1) %out, i64 8
  store i32 %size, ptr addrspace(1) %next, align 4
  ret void
}
