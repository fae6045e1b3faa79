; TITLE: OpenCL: do the lanes take this switch together?
; VIEW: CFG
; ARGS: -passes=instcombine,simplifycfg -mcpu=gfx1100
; In the style of clang's OpenCL:
;   kernel void tone(global float *pixels, int mode) {
;     size_t i = get_global_id(0);
;     float x = pixels[i];
;     switch (mode) { case 0: x = sqrt(x); break; case 1: case 2: x = exp(x); break; default: return; }
;     if (x < 1.0f) pixels[i] = x;
;   }
; They do, since %mode is the same for all. Select the last branch to see why they part there.

target triple = "amdgcn-amd-amdhsa"

define protected amdgpu_kernel void @tone(ptr addrspace(1) %pixels, i32 %mode) {
entry:
  %call = call i64 @_Z13get_global_idj(i32 0)
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %pixels, i64 %call
  %0 = load float, ptr addrspace(1) %arrayidx, align 4
  switch i32 %mode, label %return [
    i32 0, label %sw.bb
    i32 1, label %sw.bb2
    i32 2, label %sw.bb2
  ]

sw.bb:
  %call1 = call float @_Z4sqrtf(float %0)
  br label %sw.epilog

sw.bb2:
  %call3 = call float @_Z3expf(float %0)
  br label %sw.epilog

sw.epilog:
  %x.0 = phi float [ %call1, %sw.bb ], [ %call3, %sw.bb2 ]
  %cmp = fcmp olt float %x.0, 1.0
  br i1 %cmp, label %if.then, label %return

if.then:
  store float %x.0, ptr addrspace(1) %arrayidx, align 4
  br label %return

return:
  ret void
}

declare i64 @_Z13get_global_idj(i32) convergent nounwind willreturn memory(none)
declare float @_Z4sqrtf(float) convergent nounwind willreturn memory(none)
declare float @_Z3expf(float) convergent nounwind willreturn memory(none)
