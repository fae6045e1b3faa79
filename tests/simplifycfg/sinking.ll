; The stores sink, and take their sums with them. The calls would need two phis, so they stay.
; ARGS: -passes=simplifycfg<sink-common-insts> -mtriple=amdgcn-amd-amdhsa
declare void @work(i32, i32)

define void @f(i1 %c, i32 %x, i32 %y, ptr %out) {
entry:
  br i1 %c, label %yes, label %no
yes:
  call void @work(i32 1, i32 2)
  %a = add nsw i32 %x, 7
  store i32 %a, ptr %out
  br label %join
no:
  call void @work(i32 3, i32 4)
  %b = add i32 %y, 7
  store i32 %b, ptr %out
  br label %join
join:
  ret void
}
