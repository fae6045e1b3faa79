; Nothing leaves a loop whose barrier or fence bears on it, and no convergent call leaves any.
; ARGS: -passes=loop-mssa(licm) -verify-memoryssa
; CASE: amdgpu
target triple = "amdgcn-amd-amdhsa"
@shared = internal addrspace(3) global i32 poison

define void @barrier(ptr addrspace(1) noalias %out, ptr addrspace(4) %constant, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %stays = load i32, ptr addrspace(3) @shared
  %goes = load i32, ptr addrspace(4) %constant
  call void @llvm.amdgcn.s.barrier()
  %sum = add i32 %stays, %goes
  store i32 %sum, ptr addrspace(3) @shared
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @spin(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  fence syncscope("agent") acquire
  %seen = load i32, ptr addrspace(1) %flag
  %more = icmp eq i32 %seen, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @ordered(ptr addrspace(1) %flag, ptr addrspace(3) %other) {
entry:
  br label %loop
loop:
  %a = load atomic i32, ptr addrspace(1) %flag monotonic, align 4
  %b = load volatile i32, ptr addrspace(3) %other
  %more = icmp eq i32 %a, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The store to global memory cannot change shared memory, but may change what a flat pointer reads.
define void @address_spaces(ptr addrspace(1) %out, ptr addrspace(3) %near, ptr %flat, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %goes = load i32, ptr addrspace(3) %near
  %stays = load i32, ptr %flat
  %sum = add i32 %goes, %stays
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i64 @convergent(i1 %vote) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %active = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %active
}
; CASE: nvptx
target triple = "nvptx64-nvidia-cuda"

define void @barrier(ptr addrspace(3) %sum, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr addrspace(3) %sum
  %new = add i32 %old, %i
  store i32 %new, ptr addrspace(3) %sum
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
