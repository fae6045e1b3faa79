; ARGS: -passes=load-store-vectorizer -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -passes=load-store-vectorizer -mtriple=nvptx64-nvidia-cuda -mcpu=sm_100 -mattr=+ptx88

; CASE: mixed types, out of order
define void @f(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {
  %in1 = getelementptr inbounds i8, ptr addrspace(1) %in, i64 4
  %b = load float, ptr addrspace(1) %in1, align 4
  %a = load i32, ptr addrspace(1) %in, align 8
  store float %b, ptr addrspace(1) %out, align 8
  %out1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 4
  store i32 %a, ptr addrspace(1) %out1, align 4
  ret void
}

; CASE: a store that may alias lies between
define i32 @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %a = load i32, ptr addrspace(1) %in, align 8
  store i32 0, ptr addrspace(1) %out
  %in1 = getelementptr inbounds i8, ptr addrspace(1) %in, i64 4
  %b = load i32, ptr addrspace(1) %in1
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CASE: NVPTX masks a gap
define i32 @f(ptr addrspace(1) %in) {
  %a = load i32, ptr addrspace(1) %in, align 16
  %in1 = getelementptr inbounds i8, ptr addrspace(1) %in, i64 4
  %b = load i32, ptr addrspace(1) %in1
  %in3 = getelementptr inbounds i8, ptr addrspace(1) %in, i64 12
  %d = load i32, ptr addrspace(1) %in3
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %d
  ret i32 %sum
}

; CASE: a narrow index that cannot wrap
define void @f(ptr addrspace(1) %out, i8 %n) {
  %even = shl i8 %n, 1
  %odd = add i8 %even, 1
  %i = zext i8 %even to i64
  %j = zext i8 %odd to i64
  %p = getelementptr i32, ptr addrspace(1) %out, i64 %i
  %q = getelementptr i32, ptr addrspace(1) %out, i64 %j
  store i32 1, ptr addrspace(1) %p, align 8
  store i32 2, ptr addrspace(1) %q
  ret void
}
