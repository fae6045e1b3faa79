; An intrinsic needs no declaration, and its name no type suffix.
; ARGS:

; CASE: sorted-by-name
%0 = type { i8 }
%1 = type { i16 }
define void @f(float %x, double %y, %0 %a, %1 %b) {
  call float @llvm.sqrt(float %x)
  call double @llvm.sqrt(double %y)
  call float @llvm.fabs.f64(float %x)
  call void @llvm.nvvm.barrier0()
  call i32 @llvm.ctlz.i32(i32 1)
  call %0 @llvm.ssa.copy(%0 %a)
  call %1 @llvm.ssa.copy(%1 %b)
  ret void
}

; CASE: unknown
; EXPECT: is not an intrinsic
define void @f() {
  call void @llvm.unheard.of()
  ret void
}

; CASE: wrong-types
; EXPECT: is called with the wrong types
define void @f() {
  call i32 @llvm.sqrt(i32 1)
  ret void
}

; CASE: address-taken
; EXPECT: can only be called
@pointer = global ptr @llvm.trap
