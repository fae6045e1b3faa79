; ARGS: -passes=scalarizer -preserve-ll-uselistorder
; ARGS: -passes=scalarizer<load-store;min-bits=32;no-variable-insert-extract>

; CASE: a loop, with a phi and memory
define void @f(ptr addrspace(1) %p, <3 x half> %step, i32 %lane) {
entry:
  %start = load <3 x half>, ptr addrspace(1) %p, align 8
  br label %loop
loop:
  %sum = phi <3 x half> [ %start, %entry ], [ %next, %loop ]
  %scaled = call nnan <3 x half> @llvm.fabs.v3f16(<3 x half> %sum)
  %next = fadd nsz <3 x half> %scaled, %step
  %one = extractelement <3 x half> %next, i32 %lane
  %more = fcmp olt half %one, 8.0
  br i1 %more, label %loop, label %end
end:
  store <3 x half> %next, ptr addrspace(1) %p, align 8
  store volatile <3 x half> %next, ptr addrspace(1) %p, align 8
  ret void
}

; CASE: casts, shuffles and a pair of results
define <2 x i32> @f(<2 x i32> %x, i16 %y, i32 %lane) {
  %halves = bitcast <2 x i32> %x to <4 x i16>
  %turned = shufflevector <4 x i16> %halves, <4 x i16> zeroinitializer, <4 x i32> <i32 3, i32 4, i32 poison, i32 0>
  %patched = insertelement <4 x i16> %turned, i16 %y, i32 %lane
  %words = bitcast <4 x i16> %patched to <2 x i32>
  %checked = call { <2 x i32>, <2 x i1> } @llvm.uadd.with.overflow.v2i32(<2 x i32> %words, <2 x i32> %x)
  %sum = extractvalue { <2 x i32>, <2 x i1> } %checked, 0
  %carry = extractvalue { <2 x i32>, <2 x i1> } %checked, 1
  %result = select <2 x i1> %carry, <2 x i32> splat (i32 -1), <2 x i32> %sum
  ret <2 x i32> %result
}

; CASE: an operation across the wave stays whole
define <2 x i32> @f(<2 x i32> %x) convergent {
  %first = call <2 x i32> @llvm.amdgcn.readfirstlane.v2i32(<2 x i32> %x)
  %twice = shl <2 x i32> %first, splat (i32 1)
  ret <2 x i32> %twice
}
