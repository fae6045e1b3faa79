; ARGS: -passes=tailcallelim -pass-remarks=tailcallelim
declare void @take(ptr addrspace(5))
declare void @peek(ptr addrspace(5) captures(none))
declare void @barrier() convergent
declare i32 @lane() memory(none)

; CASE: no call is marked once the stack has escaped, unless it reads nothing
define void @f() convergent {
  %slot = alloca i32, addrspace(5)
  call void @peek(ptr addrspace(5) %slot)
  call void @barrier()
  call void @take(ptr addrspace(5) %slot)
  call void @barrier()
  %id = call i32 @lane()
  ret void
}

; CASE: an accumulator, and a result that is dropped
define i32 @f(i32 %n, i32 %fixed) {
entry:
  switch i32 %n, label %more [ i32 0, label %end
                               i32 7, label %other ]
more:
  %less = sub i32 %n, 1
  %rest = call i32 @f(i32 %less, i32 %fixed)
  %product = mul i32 %rest, %n
  br label %end
other:
  %dropped = call i32 @f(i32 3, i32 %fixed)
  ret i32 9
end:
  %result = phi i32 [ %fixed, %entry ], [ %product, %more ]
  ret i32 %result
}

; CASE: a barrier after the call keeps the recursion
define void @f(i1 %c) convergent {
entry:
  br i1 %c, label %more, label %end
more:
  call void @f(i1 false)
  call void @barrier()
  ret void
end:
  ret void
}

; CASE: an argument that is passed by value
define void @f(ptr byval(i64) align 8 %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %more, label %end
more:
  call void @f(ptr byval(i64) align 8 %q, ptr %q, i1 false)
  ret void
end:
  ret void
}
