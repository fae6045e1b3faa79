; Costs that depend on the processor, the type, the address space or a neighbouring instruction.
; ARGS: -passes=print<cost-model> -cost-kind=code-size -disable-output
; ARGS: -passes=print<cost-model> -cost-kind=code-size -disable-output -mcpu=gfx900
; ARGS: -passes=print<cost-model> -cost-kind=code-size -disable-output -mcpu=gfx90a
; ARGS: -passes=print<cost-model> -cost-kind=size-latency -disable-output -mcpu=gfx1030
; ARGS: -passes=print<cost-model> -disable-output -mcpu=gfx942 -fp-contract=fast
; ARGS: -passes=print<cost-model> -cost-kind=latency -disable-output -mcpu=fiji -denormal-fp-math-f32=preserve-sign
target triple = "amdgcn-amd-amdhsa"

define void @arithmetic(i64 %n, <3 x i16> %s, float %f, <16 x float> %v, double %d, <4 x half> %h) {
  %wide = mul i64 %n, %n
  %short = add <3 x i16> %s, %s
  %product = fmul contract float %f, %f
  %fused = fadd contract float %product, %f
  %quick = fdiv afn float %f, %f
  %slow = fdiv double %d, %d
  %large = fadd <16 x float> %v, %v
  %fma = call <4 x half> @llvm.fma(<4 x half> %h, <4 x half> %h, <4 x half> %h)
  %floor = call <4 x half> @llvm.floor(<4 x half> %h)
  %widened = fpext <4 x half> %h to <4 x float>
  %narrowed = trunc i64 %n to i32
  %lane = extractelement <16 x float> %v, i64 %n
  ret void
}

define void @addresses(ptr %flat, ptr addrspace(1) %global, ptr addrspace(3) %lds, i32 %i) {
  %back = getelementptr i32, ptr %flat, i32 -1
  %near = getelementptr i32, ptr addrspace(1) %global, i32 100
  %far = getelementptr i32, ptr addrspace(1) %global, i32 1000
  %bytes = getelementptr i8, ptr addrspace(3) %lds, i32 %i
  %words = getelementptr i32, ptr addrspace(3) %lds, i32 %i
  switch i32 %i, label %done [ i32 0, label %done ]
done:
  ret void
}
