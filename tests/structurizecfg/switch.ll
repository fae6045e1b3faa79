; LLVM loses the choice that a switch makes. The output is the same, with a warning.
; ARGS: -passes=structurizecfg
; EXPECT: drops this 'switch'
define void @f(i32 %x) {
entry:
  switch i32 %x, label %a [ i32 1, label %b ]
a:
  br label %end
b:
  br label %end
end:
  ret void
}
