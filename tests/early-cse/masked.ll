; Masked loads and stores stand for each other where one mask covers the other.
; ARGS: -passes=early-cse
define <2 x i8> @stored(ptr %p, <2 x i8> %v, <2 x i1> %mask) {
  call void @llvm.masked.store(<2 x i8> zeroinitializer, ptr %p, <2 x i1> %mask)
  call void @llvm.masked.store(<2 x i8> %v, ptr %p, <2 x i1> %mask)
  %back = call <2 x i8> @llvm.masked.load(ptr %p, <2 x i1> %mask, <2 x i8> poison)
  ret <2 x i8> %back
}

define <3 x i8> @fewer_lanes(ptr %p, <3 x i8> %rest) {
  %two = call <3 x i8> @llvm.masked.load(ptr %p, <3 x i1> <i1 true, i1 true, i1 false>, <3 x i8> %rest)
  call void @llvm.masked.store(<3 x i8> %two, ptr %p, <3 x i1> <i1 true, i1 false, i1 false>)
  %other = call <3 x i8> @llvm.masked.load(ptr %p, <3 x i1> <i1 false, i1 true, i1 true>, <3 x i8> poison)
  %sum = add <3 x i8> %two, %other
  ret <3 x i8> %sum
}
