; One instruction for each way in which a cost is worked out, on each target.
; ARGS: -passes=print<cost-model> -cost-kind=all -disable-output -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; ARGS: -passes=print<cost-model> -cost-kind=all -disable-output -mtriple=amdgcn-- -mcpu=tahiti
; ARGS: -passes=print<cost-model> -cost-kind=all -disable-output -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=print<cost-model> -cost-kind=all -disable-output -mtriple=spirv64-unknown-unknown
; ARGS: -passes=print<cost-model> -cost-kind=all -disable-output
define void @arithmetic(i64 %n, <5 x i24> %odd, <9 x double> %long, <4 x half> %h, <4 x i1> %c) {
  %sum = add i64 %n, %n
  %rest = urem <5 x i24> %odd, %odd
  %product = fmul <9 x double> %long, %long
  %negated = fneg <4 x half> %h
  %test = fcmp olt <4 x half> %h, %negated
  %picked = select <4 x i1> %c, <4 x half> %h, <4 x half> %negated
  ret void
}

define void @memory(ptr %p, <3 x i16> %v, <4 x i1> %c) {
  %near = getelementptr i8, ptr %p, i64 64
  %byte = load i8, ptr %near
  %wide = sext i8 %byte to i32
  %floats = uitofp <3 x i16> %v to <3 x float>
  store <3 x i16> %v, ptr %p
  %some = call <4 x i32> @llvm.masked.load(ptr %p, <4 x i1> %c, <4 x i32> poison)
  call void asm sideeffect "{ mov a; mov b; }", ""()
  ret void
}

define void @lanes(<4 x i16> %a, <4 x i16> %b) {
  %reverse = shufflevector <4 x i16> %a, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %splat = shufflevector <4 x i16> %a, <4 x i16> poison, <4 x i32> zeroinitializer
  %splice = shufflevector <4 x i16> %a, <4 x i16> %b, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  %insert = shufflevector <4 x i16> %a, <4 x i16> %b, <4 x i32> <i32 0, i32 4, i32 5, i32 3>
  %extract = shufflevector <4 x i16> %a, <4 x i16> poison, <2 x i32> <i32 1, i32 2>
  %mixed = shufflevector <4 x i16> %a, <4 x i16> %b, <3 x i32> <i32 7, i32 0, i32 2>
  %total = call i16 @llvm.vector.reduce.add(<4 x i16> %a)
  %most = call i16 @llvm.vector.reduce.smax(<4 x i16> %a)
  ret void
}

define void @intrinsics(<2 x i64> %n, <3 x float> %f, double %d) {
  %checked = call { <2 x i64>, <2 x i1> } @llvm.smul.with.overflow(<2 x i64> %n, <2 x i64> %n)
  %clamped = call <2 x i64> @llvm.sadd.sat(<2 x i64> %n, <2 x i64> %n)
  %turned = call <2 x i64> @llvm.fshl(<2 x i64> %n, <2 x i64> %clamped, <2 x i64> %n)
  %root = call <3 x float> @llvm.sqrt(<3 x float> %f)
  %class = call <3 x i1> @llvm.is.fpclass(<3 x float> %f, i32 3)
  %power = call double @llvm.powi(double %d, i32 -5)
  %library = call double @llvm.exp(double %d)
  ret void
}
