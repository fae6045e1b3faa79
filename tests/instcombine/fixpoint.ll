; The division is visited before anything is known of the second entry of the phi.
; ARGS: -passes=instcombine
; ARGS: -passes=instcombine<max-iterations=2>
; ARGS: -passes=instcombine<no-verify-fixpoint>
; A second run does nothing unless the function has changed, or the cache has been emptied.
; ARGS: -passes=instcombine<no-verify-fixpoint>,dce,instcombine
; ARGS: -passes=instcombine<no-verify-fixpoint>,loop(loop-rotate),instcombine<no-verify-fixpoint>
; ARGS: -passes=instcombine<no-verify-fixpoint>,reg2mem,mem2reg,instcombine<no-verify-fixpoint>
; ARGS: -passes=instcombine<no-verify-fixpoint>,invalidate<all>,instcombine
; ARGS: -passes=function(instcombine<no-verify-fixpoint>),function-attrs,function(instcombine)
; ARGS: -passes=instcombine<no-verify-fixpoint>,instcombine -disable-last-run-tracking
define i32 @late(i1 %again, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %half = sdiv i32 %i, 2
  call void @use(i32 %half)
  %whole = sdiv i32 %x, %x
  %odd = mul i32 %x, %whole
  %zero = sub i32 %odd, %x
  %byte = and i32 %x, 255
  %next = add i32 %zero, %byte
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %i
}

declare void @use(i32)
