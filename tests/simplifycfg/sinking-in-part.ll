; Once the calls of @pair stay, the products need two phis, though the row between needs only one.
; ARGS: -passes=simplifycfg<sink-common-insts>
declare i32 @effect(i32)
declare i32 @pair(i32, i32)

define i32 @f(i1 %c, i32 %a, i32 %b, i32 %x, i32 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %sum1 = call i32 @pair(i32 %a, i32 %x)
  %other1 = call i32 @effect(i32 %a)
  %product1 = mul i32 %sum1, %x
  %all1 = xor i32 %product1, %other1
  br label %join
right:
  %sum2 = call i32 @pair(i32 %b, i32 %y)
  %other2 = call i32 @effect(i32 %b)
  %product2 = mul i32 %sum2, %y
  %all2 = xor i32 %product2, %other2
  br label %join
join:
  %all = phi i32 [ %all1, %left ], [ %all2, %right ]
  ret i32 %all
}
