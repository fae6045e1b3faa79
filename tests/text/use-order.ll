; Use lists decide `; preds =`, and a forward reference reverses its part of a list.
; ARGS:
; ARGS: -preserve-ll-uselistorder
@table = global [2 x ptr] [ptr @late, ptr blockaddress(@loop, %exit)]

define i32 @loop(i32 %n) {
entry:
  switch i32 %n, label %head [ i32 0, label %exit
                               i32 1, label %exit ]
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %twice = add i32 %i, %i
  %next = add i32 %twice, %n
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %exit
exit:
  call void @late()
  call void @late()
  ret i32 %n
  uselistorder label %head, { 1, 0 }
  uselistorder i32 %n, { 3, 0, 2, 1 }
}

declare void @late()
uselistorder ptr @late, { 2, 0, 1 }
