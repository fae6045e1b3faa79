; Convergence control tokens.
; ARGS:
declare void @sync() convergent

; CASE: heart of a loop
define void @f(i1 %c) convergent {
  %e = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %e) ]
  call void @sync() [ "convergencectrl"(token %l) ]
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CASE: entry in a plain function
; EXPECT: 'convergent' function
define void @f() {
  %e = call token @llvm.experimental.convergence.entry()
  ret void
}

; CASE: mixed with an uncontrolled call
; EXPECT: every convergent call
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()
  call void @sync()
  ret void
}

; CASE: regions that cross
; EXPECT: without nesting
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()
  %b = call token @llvm.experimental.convergence.anchor()
  call void @sync() [ "convergencectrl"(token %a) ]
  call void @sync() [ "convergencectrl"(token %b) ]
  ret void
}

; CASE: outer token in a loop
; EXPECT: only llvm.experimental.convergence.loop
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()
  br label %loop
loop:
  call void @sync() [ "convergencectrl"(token %a) ]
  br label %loop
}

; CASE: heart below the header
; EXPECT: must dominate
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()
  br label %head
head:
  br label %body
body:
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %a) ]
  br label %head
}
