; Work moves to the path that needs it, but no convergent call does, and no load past a fence.
; ARGS: -passes=sink
target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr addrspace(1) %p, ptr addrspace(3) %q, i32 %x, i1 %c) {
entry:
  %fenced = load i32, ptr addrspace(3) %q
  fence syncscope("workgroup") acq_rel
  %free = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(3) %q
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %product = mul i32 %free, %first
  %sum = add i32 %product, %fenced
  br i1 %c, label %then, label %end
then:
  ret i32 %sum
end:
  ret i32 0
}

define void @not_into_a_loop(ptr addrspace(1) %p, i32 %x, i1 %c) {
entry:
  %product = mul i32 %x, 3
  br i1 %c, label %before, label %end
before:
  br label %loop
loop:
  store volatile i32 %product, ptr addrspace(1) %p
  br label %loop
end:
  ret void
}
