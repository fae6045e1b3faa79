; ARGS: -passes=lower-constant-intrinsics
@tile = internal addrspace(3) global [16 x i32] poison
declare void @use(...)

define i32 @f(i32 %x) {
entry:
  %literal = call i1 @llvm.is.constant.i32(i32 4)
  %address = call i1 @llvm.is.constant.p3(ptr addrspace(3) @tile)
  call void (...) @use(i1 %literal, i1 %address)
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %unknown = xor i1 %known, true
  br i1 %unknown, label %end, label %fast
fast:
  br label %end
end:
  %result = phi i32 [ 1, %fast ], [ %x, %entry ]
  ret i32 %result
}

define void @sizes(i1 %c, ptr %p) {
  %small = alloca [8 x i8]
  %large = alloca [32 x i8]
  %either = select i1 %c, ptr %small, ptr %large
  %inside = getelementptr i8, ptr %either, i64 2
  %least = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 true, i1 false, i1 false)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 false, i1 false)
  %open = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
  %lds = call i32 @llvm.objectsize.i32.p3(ptr addrspace(3) @tile, i1 false, i1 false, i1 false)
  call void (...) @use(i64 %least, i64 %most, i64 %open, i32 %lds)
  ret void
}
