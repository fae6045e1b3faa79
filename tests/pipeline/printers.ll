; Dominators, loops and cycles, with an irreducible cycle and a loop that never ends.
; ARGS: -passes=print<domtree>,print<postdomtree> -disable-output
; ARGS: -passes=print<loops>,print<cycles> -disable-output
; ARGS: -passes=loop-simplify,print<loops> -disable-output
define internal i32 @sum(i32 %n, i1 %c) {
entry:
  br i1 %c, label %outer, label %second
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.end ]
  br label %left
left:
  %j = phi i32 [ 0, %outer ], [ %j.next, %left ]
  %same = add i32 %j, 0
  %j.next = add i32 %same, 1
  %more = icmp slt i32 %j.next, %n
  br i1 %more, label %left, label %0
0:
  br i1 %c, label %0, label %outer.end
outer.end:
  %i.next = add i32 %i, %j.next
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %outer, label %second
second:
  %total = phi i32 [ 0, %entry ], [ %i.next, %outer.end ], [ %total, %second ]
  br i1 %c, label %second, label %done
done:
  ret i32 %total
}

define i32 @main(i32 %n) {
  %unused = mul i32 %n, 1
  %r = call i32 @sum(i32 %n, i1 true)
  ret i32 %r
}

define void @tangle(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  br i1 %c, label %b, label %endless
b:
  br i1 %c, label %a, label %done
endless:
  store i32 0, ptr %p, !llvm.access.group !1
  br label %endless, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.parallel_accesses", !1}}
!1 = distinct !{}
