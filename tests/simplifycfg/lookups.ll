; A switch that picks constants becomes arithmetic, and a table only where the target has them.
; ARGS: -passes=simplifycfg<switch-to-arithmetic> -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=simplifycfg<switch-to-lookup> -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=simplifycfg<switch-to-lookup> -mtriple=spirv64--
declare void @other()

define i32 @linear(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 11, label %a  i32 12, label %b  i32 13, label %c ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 10, %a ], [ 20, %b ], [ 30, %c ]
  ret i32 %r
}

define float @table(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 0, label %a  i32 1, label %b  i32 3, label %c ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
end:
  %r = phi float [ 0.0, %entry ], [ 1.0, %a ], [ 2.5, %b ], [ 9.0, %c ]
  ret float %r
}

define i8 @packed_with_holes(i32 %x) {
entry:
  switch i32 %x, label %default [ i32 0, label %a  i32 1, label %b  i32 3, label %c  i32 7, label %end ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
default:
  call void @other()
  br label %end
end:
  %r = phi i8 [ 5, %entry ], [ 1, %a ], [ 9, %b ], [ 4, %c ], [ 0, %default ]
  ret i8 %r
}
