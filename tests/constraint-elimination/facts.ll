; ARGS: -passes=constraint-elimination
declare void @use(...)

; CASE: a chain of comparisons, and one that needs nuw
define void @f(i32 %a, i32 %b, i32 %c) {
entry:
  %ab = icmp ult i32 %a, %b
  %bc = icmp ule i32 %b, %c
  %both = and i1 %ab, %bc
  br i1 %both, label %body, label %end
body:
  %next = add nuw i32 %a, 1
  %wraps = add i32 %a, 2
  %true = icmp ule i32 %next, %c
  %false = icmp eq i32 %a, %c
  %open = icmp ule i32 %wraps, %c
  %least = call i32 @llvm.umin.i32(i32 %a, i32 %c)
  %order = call i8 @llvm.ucmp.i8.i32(i32 %c, i32 %a)
  call void (...) @use(i1 %true, i1 %false, i1 %open, i32 %least, i8 %order)
  br label %end
end:
  ret void
}

; CASE: signed facts carry over, and the sides of an or inform each other
define i1 @f(ptr addrspace(1) %p, i64 %i, i64 %n) {
  %positive = icmp sge i64 %i, 0
  call void @llvm.assume(i1 %positive)
  %below = icmp slt i64 %i, %n
  call void @llvm.assume(i1 %below)
  %at = getelementptr inbounds float, ptr addrspace(1) %p, i64 %i
  %end = getelementptr inbounds float, ptr addrspace(1) %p, i64 %n
  %inside = icmp ult ptr addrspace(1) %at, %end
  %checked = call { i64, i1 } @llvm.ssub.with.overflow.i64(i64 %n, i64 %i)
  %overflows = extractvalue { i64, i1 } %checked, 1
  call void (...) @use(i1 %inside, i1 %overflows)
  %large = icmp ugt i64 %n, 8
  %larger = icmp ugt i64 %n, 9
  %either = or i1 %large, %larger
  ret i1 %either
}

; CASE: a counter stays below its limit
define void @f(i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %end, label %body
body:
  %inside = icmp ult i32 %i, %n
  call void (...) @use(i1 %inside)
  %next = add i32 %i, 1
  br label %header
end:
  ret void
}

; CASE: an access to LDS bounds its index, but not before a call that may not return
@tile = internal addrspace(3) global [16 x float] poison, align 4
define i1 @f(i32 %i) {
  %early = icmp ult i32 %i, 16
  call void (...) @use(i1 %early)
  %at = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @tile, i64 0, i32 %i
  %wide = zext i32 %i to i64
  %other = getelementptr inbounds nuw float, ptr addrspace(3) @tile, i64 %wide
  store float 0.0, ptr addrspace(3) %other
  %late = icmp ult i32 %i, 16
  ret i1 %late
}
