; Values, loads and stores are reused along the dominator tree; convergent calls only in their block.
; ARGS: -passes=early-cse
declare i32 @vote(i32) convergent memory(none) nounwind willreturn
declare void @clobber()

define i32 @commuted(i32 %x, i32 %y) {
  %first = add nsw i32 %x, %y
  %second = add i32 %y, %x
  %product = mul i32 %first, %second
  ret i32 %product
}

define i32 @memory(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  %known = load i32, ptr %p
  call void @clobber()
  %unknown = load i32, ptr %p
  store i32 %unknown, ptr %p
  %sum = add i32 %known, %unknown
  ret i32 %sum
}

define i32 @branches(i32 %x) {
entry:
  %outer = call i32 @vote(i32 %x)
  %test = icmp slt i32 %outer, 4
  br i1 %test, label %inside, label %outside
inside:
  %inner = call i32 @vote(i32 %x)
  %again = icmp slt i32 %outer, 4
  %result = select i1 %again, i32 %inner, i32 0
  ret i32 %result
outside:
  ret i32 0
}
