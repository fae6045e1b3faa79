; ARGS: -passes=fix-irreducible
; ARGS: -passes=loop-simplify,fix-irreducible,unify-loop-exits,structurizecfg

; CASE: two entries
define i32 @two(i1 %side, i32 %n) {
entry:
  br i1 %side, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %y.next, %b ]
  %x.next = add i32 %x, 1
  %more = icmp ult i32 %x.next, %n
  br i1 %more, label %b, label %end
b:
  %y = phi i32 [ 1, %entry ], [ %x.next, %a ]
  %y.next = shl i32 %y, 1
  br label %a
end:
  ret i32 %x
}

; CASE: three entries, inside a loop and around another
define void @three(i1 %p, i1 %q, i1 %r) {
entry:
  br label %outer
outer:
  br i1 %p, label %a, label %pick
pick:
  br i1 %q, label %b, label %c
a:
  br label %spin
spin:
  br i1 %r, label %spin, label %b
b:
  br i1 %p, label %c, label %end
c:
  br i1 %q, label %a, label %latch
latch:
  br i1 %r, label %outer, label %end
end:
  ret void
}
