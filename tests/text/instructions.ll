; Every kind of instruction, with its optional parts.
; ARGS: -mtriple=amdgcn-amd-amdhsa
; CASE: computing
define <2 x float> @f(ptr addrspace(1) captures(address, ret: provenance) %p, i32 range(i32 -1, 9) %n, <2 x float> nofpclass(nan ninf) %v, ...) {
  %slot = alloca { i32, float }, i32 %n, addrspace(5)
  %a = add nsw nuw i32 %n, 1
  %b = or disjoint i32 %a, 64
  %c = icmp samesign ult i32 %b, 7
  %d = zext nneg i32 %b to i64
  %e = getelementptr nuw inbounds [4 x i32], ptr addrspace(1) %p, i64 %d, i32 1
  %f = load atomic volatile i32, ptr addrspace(1) %e syncscope("agent") acquire, align 4
  store i64 %d, ptr addrspace(1) %p
  %g = cmpxchg weak ptr addrspace(1) %p, i32 %f, i32 0 acq_rel monotonic
  %h = extractvalue { i32, i1 } %g, 1
  %i = insertvalue { i32, i1 } %g, i32 2, 0
  %j = atomicrmw fmax ptr addrspace(1) %p, float 1.0 syncscope("workgroup") seq_cst
  fence release
  %k = fneg nnan ninf nsz arcp contract afn reassoc float %j
  %l = insertelement <2 x float> %v, float %k, i32 0
  %m = shufflevector <2 x float> %l, <2 x float> undef, <2 x i32> <i32 1, i32 undef>
  %o = select nsz i1 %h, <2 x float> %m, <2 x float> splat (float 2.0)
  %q = freeze <2 x float> %o
  %r = tail call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %n) [ "tag"(i32 1), "empty"() ]
  %s = va_arg ptr addrspace(5) %slot, i32
  ret <2 x float> %q
}

; CASE: exceptions
declare void @may_throw()
define void @landing() personality ptr null {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
done:
  indirectbr ptr blockaddress(@landing, %end), [label %end]
end:
  unreachable
}

define void @funclets() personality ptr null {
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [i32 64]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
