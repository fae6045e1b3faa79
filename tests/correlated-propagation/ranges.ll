; ARGS: -passes=correlated-propagation -preserve-ll-uselistorder
declare void @use(...)

; CASE: flags, casts and comparisons
define i32 @f(i32 %x, i32 %y) {
entry:
  %small = icmp ult i32 %x, 100
  br i1 %small, label %body, label %end
body:
  %sum = add i32 %x, 1
  %scaled = shl i32 %x, 3
  %wide = sext i32 %x to i64
  %narrow = trunc i32 %x to i8
  %real = sitofp i32 %x to float
  %half = ashr i32 %x, 1
  %masked = and i32 %x, 127
  %true = icmp slt i32 %x, 200
  %unsigned = icmp slt i32 %x, 50
  call void (...) @use(i32 %scaled, i64 %wide, i8 %narrow, float %real, i32 %half, i32 %masked, i1 %true, i1 %unsigned)
  br label %end
end:
  %result = phi i32 [ %sum, %body ], [ 0, %entry ]
  ret i32 %result
}

; CASE: divisions
define void @f(i32 range(i32 0, 200) %x, i32 range(i32 -90, 0) %y, i32 range(i32 -9, 9) %z) {
  %a = sdiv i32 %x, %y
  %b = srem i32 %y, 7
  %c = urem i32 %x, 128
  %d = udiv i32 %x, 200
  %e = sdiv i32 %z, %y
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

; CASE: intrinsics
define void @f(i32 range(i32 1, 200) %x, i32 range(i32 -90, 0) %y, i32 range(i32 0, 9) %z) {
  %a = call i32 @llvm.abs.i32(i32 %y, i1 false)
  %b = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  %c = call i32 @llvm.smin.i32(i32 %x, i32 %z)
  %d = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %e = call i32 @llvm.uadd.sat.i32(i32 %x, i32 %z)
  %g = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
  call void (...) @use(i32 %a, i32 %b, i32 %c, { i32, i1 } %d, i32 %e, i8 %g)
  ret void
}

; CASE: a switch, a select and a phi
define i32 @f(i32 noundef %x, i1 %c) {
entry:
  %low = and i32 %x, 1
  %picked = select i1 %c, i32 %x, i32 7
  switch i32 %low, label %never [ i32 0, label %even
                                  i32 1, label %odd
                                  i32 2, label %never ]
even:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %end, label %odd
odd:
  br i1 %c, label %end, label %never
never:
  ret i32 %picked
end:
  %result = phi i32 [ 0, %even ], [ %x, %odd ]
  ret i32 %result
}

; CASE: only in address space 0 does an access show that a pointer is not null
define void @f(ptr %flat, ptr addrspace(3) %local) {
entry:
  store i32 0, ptr %flat
  store i32 0, ptr addrspace(3) %local
  br label %next
next:
  %a = icmp eq ptr %flat, null
  %b = icmp eq ptr addrspace(3) %local, null
  call void (...) @use(i1 %a, i1 %b, ptr %flat, ptr addrspace(3) %local)
  ret void
}
