; LLVM takes the sum of a constant over a wave to be that constant.
; ARGS: -passes=instsimplify
; ARGS: -passes=sccp
; EXPECT: counted only once
define void @sums(ptr %out) {
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 5, i32 0)
  store volatile i32 %sum, ptr %out
  %difference = call i64 @llvm.amdgcn.wave.reduce.sub.i64(i64 6, i32 1)
  store volatile i64 %difference, ptr %out
  %parity = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 7, i32 2)
  store volatile i32 %parity, ptr %out
  ret void
}
