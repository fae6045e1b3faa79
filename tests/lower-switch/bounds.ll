; What is known of the tested value saves tests, or makes the default unreachable.
; ARGS: -passes=lower-switch

; CASE: known bits
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = and i8 %x, 3
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: a range on a load
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = load i8, ptr %p, !range !{i8 0, i8 4}
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: a branch
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = load i8, ptr %p
  %ok = icmp ult i8 %v, 4
  br i1 %ok, label %test, label %other
test:
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: two tests, one with an offset
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = load i8, ptr %p
  %up = add i8 %v, 2
  %low = icmp slt i8 %up, 9
  %high = icmp sgt i8 %v, -1
  %ok = and i1 %low, %high
  br i1 %ok, label %test, label %other
test:
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: an assumption
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = load i8, ptr %p
  %ok = icmp ule i8 %v, 3
  call void @llvm.assume(i1 %ok)
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: a phi of a remainder
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
entry:
  %r = urem i8 %x, 3
  br i1 %flag, label %side, label %test
side:
  br label %test
test:
  %v = phi i8 [ %r, %entry ], [ 3, %side ]
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: an earlier switch
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = load i8, ptr %p
  switch i8 %v, label %other [ i8 0, label %test   i8 3, label %test ]
test:
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: no overflow
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %v = load i8, ptr %p
  %sum = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %v, i8 70)
  %over = extractvalue { i8, i1 } %sum, 1
  %ok = xor i1 %over, true
  br i1 %ok, label %test, label %other
test:
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}

; CASE: a clamp by select
define i8 @f(i8 noundef %x, ptr %p, i1 %flag) {
  %small = icmp ult i8 %x, 3
  %v = select i1 %small, i8 %x, i8 3
  switch i8 %v, label %other [ i8 0, label %a   i8 1, label %b   i8 2, label %c   i8 3, label %a ]
a:
  ret i8 1
b:
  ret i8 2
c:
  ret i8 3
other:
  ret i8 0
}
