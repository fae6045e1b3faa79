; The dumps show which functions each pipeline visits, and in what order.
; ARGS: -passes=kernel-info,verify -print-after-all -disable-output
; ARGS: -passes=module(function(kernel-info,kernel-info)) -print-before=kernel-info -disable-output
; ARGS: -passes=cgscc(kernel-info) -print-after-all -disable-output
; ARGS: -passes=verify,function(kernel-info) -print-changed -disable-output
; ARGS: -passes=require<domtree>,invalidate<domtree>,invalidate<all> -disable-output
define void @caller() {
  call void @ping()
  call void @leaf()
  ret void
}

define internal void @ping() {
  call void @pong()
  ret void
}

define internal void @pong() {
  call void @ping()
  ret void
}

define internal void @unreached() {
  ret void
}

define void @leaf() {
  ret void
}
