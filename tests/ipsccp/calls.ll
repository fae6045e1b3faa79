; ARGS: -passes=ipsccp
target triple = "amdgcn-amd-amdhsa"

; CASE: constants and ranges go in through parameters, and out through results
define internal i32 @scale(i32 %factor, i32 %lane) {
  %small = icmp ult i32 %lane, 64
  br i1 %small, label %yes, label %no
yes:
  %product = mul i32 %lane, %factor
  ret i32 %product
no:
  ret i32 -1
}
define internal noundef { i32, i1 } @pair() { ret { i32, i1 } { i32 2, i1 true } }
define internal i32 @never_called(i32 %x) { ret i32 %x }
define i32 @caller(i32 %id) {
  %lane = and i32 %id, 31
  %both = call { i32, i1 } @pair()
  %two = extractvalue { i32, i1 } %both, 0
  %result = call i32 @scale(i32 %two, i32 %lane)
  ret i32 %result
}

; CASE: a variable that keeps one value goes, but not one that is volatile or set from outside
@mode = internal addrspace(1) global i32 3
@polled = internal addrspace(1) global i32 3
@given = internal addrspace(1) externally_initialized global i32 3
define i32 @read() {
  store i32 3, ptr addrspace(1) @mode
  %a = load i32, ptr addrspace(1) @mode
  %b = load volatile i32, ptr addrspace(1) @polled
  %c = load i32, ptr addrspace(1) @given
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

; CASE: a convergent call stays though its result is known, and private null is a valid address
@tile = internal addrspace(3) global [4 x i32] poison
define internal i32 @wait(ptr addrspace(3) %p) convergent memory(argmem: write) {
  store i32 1, ptr addrspace(3) %p
  ret i32 7
}
define internal i1 @is_null(ptr addrspace(5) %p) {
  %null = icmp eq ptr addrspace(5) %p, null
  ret i1 %null
}
define i32 @caller() convergent {
  %slot = alloca i32, addrspace(5)
  %null = call i1 @is_null(ptr addrspace(5) %slot)
  %seven = call i32 @wait(ptr addrspace(3) @tile)
  %result = select i1 %null, i32 0, i32 %seven
  ret i32 %result
}
