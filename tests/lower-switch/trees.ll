; ARGS: -passes=lower-switch

; CASE: clusters
; Neighbouring cases share one test, and the phis lose and gain entries to match.
define i32 @clusters(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 -9, label %a   i32 0, label %b   i32 1, label %b
                              i32 5, label %a    i32 6, label %a   i32 7, label %end
                              i32 20, label %b ]
a:
  %p = phi i32 [ 1, %entry ], [ 1, %entry ], [ 1, %entry ]
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %p, %a ], [ 0, %entry ], [ 2, %b ]
  ret i32 %r
}

; CASE: unreachable default
; The target with most cases becomes the default, and gaps need no test.
define i32 @no_default(i8 %x) {
entry:
  switch i8 %x, label %never [ i8 1, label %a   i8 4, label %b   i8 9, label %c   i8 12, label %c ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
never:
  unreachable
}

; CASE: nothing to test
define i32 @only_default(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 1, label %end ]
orphan:
  switch i32 %x, label %end [ i32 2, label %end ]
end:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %orphan ], [ 2, %orphan ]
  ret i32 %r
}
