; The remarks give each cost and threshold, on each target.
; ARGS: -passes=inline -pass-remarks=inline -pass-remarks-missed=inline -inline-threshold=20
; ARGS: -passes=inline -pass-remarks=inline -pass-remarks-missed=inline -disable-output -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=inline -pass-remarks=inline -pass-remarks-missed=inline -disable-output -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=inline -pass-remarks=inline -disable-output -mtriple=nvptx64-nvidia-cuda -mcpu=sm_70
declare void @sink(i32)

; CASE: a constant argument removes a branch
define i32 @choose(i1 %slow, i32 %x) {
  br i1 %slow, label %long, label %done
long:
  call void @sink(i32 %x)
  call void @sink(i32 1)
  call void @sink(i32 2)
  br label %done
done:
  %result = phi i32 [ 0, %long ], [ %x, %0 ]
  ret i32 %result
}
define i32 @caller(i1 %unknown, i32 %x) {
  %a = call i32 @choose(i1 false, i32 %x)
  %b = call i32 @choose(i1 %unknown, i32 %a)
  ret i32 %b
}

; CASE: the last call of a local function, and one that rarely runs
define internal void @once() {
  call void @sink(i32 1)
  call void @sink(i32 2)
  ret void
}
define void @hinted() inlinehint {
  call void @sink(i32 3)
  call void @sink(i32 4)
  call void @sink(i32 5)
  ret void
}
define void @caller(i1 %c) {
  call void @once()
  call void @hinted()
  br i1 %c, label %rare, label %done, !prof !{!"branch_weights", i32 1, i32 999}
rare:
  call void @hinted()
  br label %done
done:
  ret void
}

; CASE: switches, vectors and repeated loads
define <4 x float> @dispatch(i32 %key, ptr %p, <4 x float> %v) {
  %first = load <4 x float>, ptr %p
  %again = load <4 x float>, ptr %p
  %sum = fadd <4 x float> %first, %again
  switch i32 %key, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 5, label %a ]
a:
  ret <4 x float> %sum
b:
  ret <4 x float> %v
c:
  ret <4 x float> %first
d:
  ret <4 x float> zeroinitializer
other:
  unreachable
}
define <4 x float> @caller(i32 %key, ptr %p, <4 x float> %v) {
  %result = call <4 x float> @dispatch(i32 %key, ptr %p, <4 x float> %v)
  ret <4 x float> %result
}

; CASE: recursion, and a pointer that becomes a known callee
define void @endless() {
  call void @endless()
  ret void
}
define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}
define i32 @apply(ptr %f, i32 %x) {
  %y = call i32 %f(i32 %x)
  ret i32 %y
}
define i32 @caller(i32 %x) {
  call void @endless()
  %y = call i32 @apply(ptr @twice, i32 %x)
  ret i32 %y
}
