; ARGS: -passes=loop-instsimplify

; A phi that is simplified only once its back edge has been.
define i32 @second_round(i32 %start, i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %y, %loop ]
  %y = add i32 %x, 0
  %zero = sub i32 %x, %start
  br i1 %c, label %loop, label %done
done:
  ret i32 %zero
}

; The phi that closes the inner loop stays, and so does what lies outside all loops.
define i32 @stays_closed(ptr %p, i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %v = load volatile i32, ptr %p
  %dead = mul i32 %v, 3
  br i1 %c, label %inner, label %latch
latch:
  %w = or i32 %v, %v
  br i1 %c, label %outer, label %done
done:
  %r = add i32 %w, 0
  ret i32 %r
}
