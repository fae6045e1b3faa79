; Comparisons that join, and selects on them that become arithmetic.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define i1 @bounds(i32 %x, i16 %count) {
  %n = zext i16 %count to i32
  %low = icmp sge i32 %x, 0
  %high = icmp slt i32 %x, %n
  %both = and i1 %low, %high
  ret i1 %both
}

define i1 @masks(i32 %x) {
  %a = and i32 %x, 1
  %even = icmp eq i32 %a, 0
  %b = and i32 %x, 6
  %two = icmp eq i32 %b, 2
  %both = and i1 %even, %two
  ret i1 %both
}

define i1 @neither(i32 %x, i32 %y, i32 %z) {
  %a = icmp slt i32 %x, %y
  %b = icmp ult i32 %y, %z
  %both = select i1 %a, i1 %b, i1 false
  %not = xor i1 %both, true
  ret i1 %not
}

define i32 @moved_bit(i32 %lane) {
  %bit = and i32 %lane, 2
  %clear = icmp eq i32 %bit, 0
  %offset = select i1 %clear, i32 0, i32 16
  ret i32 %offset
}

define i32 @last_index(i32 %x, i32 %width) {
  %inside = icmp slt i32 %x, %width
  %last = add nsw i32 %width, -1
  %clamped = select i1 %inside, i32 %x, i32 %last
  ret i32 %clamped
}

define i1 @clamped(i32 %x) {
  %count = call i32 @llvm.smax(i32 %x, i32 0)
  %few = icmp slt i32 %count, 2
  ret i1 %few
}

define i32 @frozen(i32 %x) {
  %next = add nsw i32 %x, 1
  %safe = freeze i32 %next
  ret i32 %safe
}

define i32 @nowhere(i32 %x) {
  %loaded = load i32, ptr undef
  %sum = add i32 %loaded, %x
  ret i32 %sum
}
