; Stores to one address in both arms become one, unless a fence or a reader follows.
; ARGS: -passes=mldst-motion -preserve-ll-uselistorder
; ARGS: -passes=mldst-motion<split-footer-bb>
define void @merged(ptr %p, i64 %i, i32 %x, float %y, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %a
  br label %end
right:
  %b = getelementptr i32, ptr %p, i64 %i
  store float %y, ptr %b
  br label %end
end:
  ret void
}

define void @fenced(ptr addrspace(3) %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  br label %end
right:
  store i32 2, ptr addrspace(3) %p
  br label %end
end:
  ret void
}

define void @third_way_in(ptr %p, i1 %c, i1 %d) {
entry:
  br i1 %d, label %head, label %end
head:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %end
right:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}
