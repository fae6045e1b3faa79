; Accesses through a phi or a select move to its sides. Only `modify-cfg` may branch for that.
; ARGS: -passes=sroa<modify-cfg>
; ARGS: -passes=sroa<preserve-cfg>
define i32 @through_phi(i1 %c) {
entry:
  %a = alloca [2 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store i32 1, ptr %a
  store i32 2, ptr %second
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %second, %then ]
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @through_select(i1 %c, ptr %unknown) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %unknown
  %v = load i32, ptr %p
  store i32 9, ptr %p
  ret i32 %v
}
