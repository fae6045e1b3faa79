; A rule from each family, and folding that needs the data layout.
; ARGS: -passes=instsimplify
@table = constant [2 x i32] [i32 258, i32 772]

define i32 @cancel(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %back = sub i32 %sum, %y
  %covered = or i32 %back, %y
  %absorbed = and i32 %covered, %x
  ret i32 %absorbed
}

define i1 @bounds(i32 %x) {
  %rest = urem i32 %x, 10
  %small = icmp ult i32 %rest, 10
  ret i1 %small
}

define i1 @assumed(i32 %x) {
  %large = icmp ugt i32 %x, 100
  call void @llvm.assume(i1 %large)
  %zero = icmp eq i32 %x, 0
  ret i1 %zero
}

define i32 @equal_arms(i32 %x, i32 %y) {
  %same = icmp eq i32 %x, %y
  %either = select i1 %same, i32 %x, i32 %y
  ret i32 %either
}

define float @zeros(float %x, i32 %n) {
  %kept = fadd float %x, 0.0
  %whole = sitofp i32 %n to float
  %dropped = fadd float %whole, 0.0
  %product = fmul float %kept, %dropped
  ret float %product
}

define i16 @unaligned_load() {
  %address = getelementptr i8, ptr @table, i64 3
  %value = load i16, ptr %address
  ret i16 %value
}

define float @calls() {
  %sine = call float @llvm.sin.f32(float 1.0)
  %fraction = call float @llvm.amdgcn.fract.f32(float 2.75)
  %sum = fadd float %sine, %fraction
  ret float %sum
}
