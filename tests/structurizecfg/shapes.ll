; ARGS: -passes=structurizecfg
target triple = "amdgcn-amd-amdhsa"

; CASE: if and else
; The comparison is inverted in place, and the branch weights follow.
define i32 @if_else(i32 %x, i32 %y) {
entry:
  %small = icmp ult i32 %x, 8
  br i1 %small, label %then, label %else, !prof !{!"branch_weights", i32 1, i32 9}
then:
  %a = add i32 %x, %y
  br label %end
else:
  %b = mul i32 %x, %y
  br label %end
end:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}

; CASE: a free value is hoisted out of the else block
define float @hoist(i1 %c, <2 x float> %v, float %y) {
entry:
  br i1 %c, label %cheap, label %dear
cheap:
  %a = extractelement <2 x float> %v, i32 1
  br label %end
dear:
  %b = fdiv float %y, 3.0
  br label %end
end:
  %r = phi float [ %a, %cheap ], [ %b, %dear ]
  ret float %r
}

; CASE: break and continue
define i32 @search(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ], [ %next, %latch ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %n
  br i1 %done, label %end, label %body
body:
  %x = load i32, ptr addrspace(1) %p
  %skip = icmp slt i32 %x, 0
  br i1 %skip, label %head, label %latch
latch:
  %found = icmp eq i32 %x, %i
  br i1 %found, label %hit, label %head
hit:
  %twice = shl i32 %x, 1
  br label %end
end:
  %r = phi i32 [ -1, %head ], [ %twice, %hit ]
  ret i32 %r
}

; CASE: an edge into the middle of another arm, around a nested region
define i32 @crossing(i1 %a, i1 %b, i1 %c, i32 %x) {
entry:
  br i1 %a, label %left, label %right
left:
  br i1 %b, label %right, label %end
right:
  %p = phi i32 [ 1, %entry ], [ %x, %left ]
  br i1 %c, label %inner, label %after
inner:
  %q = add i32 %p, 1
  br label %after
after:
  %s = phi i32 [ %p, %right ], [ %q, %inner ]
  br label %end
end:
  %r = phi i32 [ 0, %left ], [ %s, %after ]
  ret i32 %r
}
