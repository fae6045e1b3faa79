; The state that each access sees, as built and after the passes that keep it.
; ARGS: -passes=print<memoryssa> -disable-output
; ARGS: -passes=print<memoryssa><no-ensure-optimized-uses> -disable-output
; ARGS: -passes=print<memoryssa-walker> -disable-output
; ARGS: -passes=early-cse<memssa>,loop-simplify,dse,print<memoryssa> -disable-output -verify-memoryssa
; ARGS: -passes=print<memoryssa> -memssa-check-limit=1 -disable-output
declare i32 @look(ptr) memory(argmem: read)

define i32 @f(ptr noalias %p, ptr noalias %q, i1 %c) {
entry:
  store i32 0, ptr %p
  store i32 1, ptr %p
  br i1 %c, label %then, label %loop
then:
  store i32 2, ptr %q
  br label %loop
loop:
  %a = load i32, ptr %p
  %b = call i32 @look(ptr %q)
  store i32 %a, ptr %q
  %more = icmp eq i32 %b, 0
  br i1 %more, label %loop, label %0
0:
  fence acquire
  %d = load i32, ptr %p
  %e = load volatile i32, ptr %q
  ret i32 %d
never:
  store i32 3, ptr %p
  br label %0
}
