; The copy of %x below the test clashes with %x.0, so the next name that clashes gets a higher number.
; ARGS: -passes=sccp,instnamer
declare void @use(i32, i32, i32)

define void @f(i32 %x, i32 %x.0) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %end
then:
  %0 = add i32 %x, %x.0
  %1 = mul i32 %x, %x.0
  call void @use(i32 %x, i32 %0, i32 %1)
  br label %end
end:
  ret void
}
