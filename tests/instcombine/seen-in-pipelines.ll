; `instnamer` shows how many numbers the rules have used up.
; ARGS: -passes=instcombine<no-verify-fixpoint>,instnamer
declare void @use(float, float)

define i32 @two_selects(i1 %c, i32 %i, i32 %y) {
  %a = select i1 %c, i32 0, i32 %i
  %b = select i1 %c, i32 %y, i32 0
  %sum = add i32 %a, %b
  %1 = mul i32 %sum, %i
  ret i32 %1
}

define i32 @one_select(i1 %c, i32 %i, i32 %y) {
  %a = select i1 %c, i32 0, i32 %y
  %rest = xor i32 %a, %y
  %1 = mul i32 %rest, %i
  ret i32 %1
}

; A conversion to float does not learn the sign of its operand from a branch.
define void @guarded_conversions(i32 %x) {
entry:
  %positive = icmp sgt i32 %x, -1
  br i1 %positive, label %then, label %exit
then:
  %signed = sitofp i32 %x to float
  %unsigned = uitofp i32 %x to float
  call void @use(float %signed, float %unsigned)
  br label %exit
exit:
  ret void
}

; The copy of a call that moves before a phi loses `noundef`.
define float @into_phi(i1 %c, float %x) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @use(float %x, float %x)
  br label %join
join:
  %merged = phi float [ %x, %then ], [ 0.0, %entry ]
  %clamped = call noundef float @llvm.maximumnum.f32(float %merged, float 1.0)
  ret float %clamped
}

define void @guarded_difference(i32 %x, i32 %y) {
entry:
  %is_less = icmp slt i32 %x, %y
  br i1 %is_less, label %exit, label %then
then:
  %difference = sub nsw i32 %x, %y
  %signed = sitofp i32 %difference to float
  call void @use(float %signed, float %signed)
  br label %exit
exit:
  ret void
}

; `samesign` lets an unsigned comparison use `nsw`.
define i1 @same_sign(i32 %x, ptr %out) {
  %sum = add nsw i32 %x, 16
  store i32 %sum, ptr %out
  %is_small = icmp samesign ult i32 %sum, 100
  ret i1 %is_small
}

; A branch that shows a length not to be zero gives the pointer no attributes.
define void @guarded_fill(ptr %out, i64 %length) {
entry:
  %is_empty = icmp eq i64 %length, 0
  br i1 %is_empty, label %exit, label %fill
fill:
  call void @llvm.memset.p0.i64(ptr %out, i8 0, i64 %length, i1 false)
  br label %exit
exit:
  ret void
}
