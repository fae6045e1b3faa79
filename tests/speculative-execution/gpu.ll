; Cheap work moves ahead of the branch. A ballot, a load, a division and what needs them stay.
; ARGS: -passes=speculative-execution<only-if-divergent-target> -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=speculative-execution<only-if-divergent-target>
; ARGS: -passes=speculative-execution -spec-exec-max-speculation-cost=1
; ARGS: -passes=speculative-execution -spec-exec-max-not-hoisted=2
define i64 @f(i1 %c, i1 %d, i64 %x, ptr dereferenceable(8) align 8 %p) convergent {
entry:
  br i1 %c, label %side, label %end
side:
  %next = add i64 %x, 1
  %mixed = xor i64 %next, 5
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %d)
  %loaded = load i64, ptr %p
  %sum = add i64 %votes, %loaded
  %part = udiv i64 %sum, %mixed
  br label %end
end:
  %result = phi i64 [ %part, %side ], [ 0, %entry ]
  ret i64 %result
}

define float @diamond(i1 %c, float %x) {
entry:
  br i1 %c, label %empty, label %side
empty:
  br label %end
side:
  %negated = fneg float %x
  %root = call float @llvm.fabs.f32(float %negated)
  br label %end
end:
  %result = phi float [ %x, %empty ], [ %root, %side ]
  ret float %result
}
