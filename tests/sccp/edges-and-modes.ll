; ARGS: -passes=sccp
define i1 @denormal_is_not_compared() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %r
}

define i1 @mask_on_the_left(i1 %x) {
  %r = and i1 true, %x
  ret i1 %r
}

define i32 @several_edges(i32 %x, i32 %y) {
  %zero = icmp eq i32 %y, 0
  br i1 %zero, label %fork, label %out
fork:
  switch i32 %x, label %join [ i32 1, label %join  i32 2, label %out ]
join:
  %p = phi i32 [ %y, %fork ], [ %y, %fork ]
  ret i32 %p
out:
  ret i32 %y
}

define void @switch_to_itself(i32 %x) {
entry:
  br label %spin
spin:
  %p = phi i32 [ %x, %entry ], [ %p, %spin ]
  switch i32 %p, label %out [ i32 3, label %spin ]
out:
  ret void
}

define i1 @struct_argument() {
  %r = call i1 @llvm.is.constant({ i32, i32 } { i32 1, i32 2 })
  ret i1 %r
}
