; Phis, freezes and switches.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define i32 @frozen_sum(i32 %x) {
  %add = add nsw i32 %x, 5
  %freeze = freeze i32 %add
  ret i32 %freeze
}

define i32 @frozen_for_all(i32 %x) {
  %mul = mul i32 %x, 3
  %freeze = freeze i32 %x
  %add = add i32 %mul, %freeze
  ret i32 %add
}

define i1 @condition(i1 %p) {
entry:
  br i1 %p, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %merged = phi i1 [ false, %left ], [ true, %right ]
  ret i1 %merged
}

define i32 @same_operation(i1 %p, i32 %x, i32 %y) {
entry:
  br i1 %p, label %left, label %right
left:
  %a = add nsw i32 %x, 4
  br label %join
right:
  %b = add i32 %y, 4
  br label %join
join:
  %merged = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %merged
}

define i32 @same_load(i1 %p, ptr %x, ptr %y) {
entry:
  br i1 %p, label %left, label %right
left:
  %a = load i32, ptr %x
  br label %join
right:
  %b = load i32, ptr %y, align 2
  br label %join
join:
  %merged = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %merged
}

define ptr @same_base(i1 %p, ptr %base, i64 %i, i64 %j) {
entry:
  br i1 %p, label %left, label %right
left:
  %a = getelementptr inbounds i32, ptr %base, i64 %i
  br label %join
right:
  %b = getelementptr i32, ptr %base, i64 %j
  br label %join
join:
  %merged = phi ptr [ %a, %left ], [ %b, %right ]
  ret ptr %merged
}

define i1 @only_tested(i1 %p, i32 %x, i32 %y) {
entry:
  br i1 %p, label %left, label %right
left:
  %a = or i32 %x, 2
  br label %join
right:
  br label %join
join:
  %merged = phi i32 [ %a, %left ], [ %y, %right ]
  %test = icmp eq i32 %merged, 0
  ret i1 %test
}

define i1 @compared_constants(i1 %p) {
entry:
  br i1 %p, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %merged = phi i32 [ 3, %left ], [ 12, %right ]
  %test = icmp ult i32 %merged, 8
  ret i1 %test
}

define i32 @frozen_entry(i1 %p, i32 %x) {
entry:
  br i1 %p, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %merged = phi i32 [ 3, %left ], [ %x, %right ]
  %frozen = freeze i32 %merged
  ret i32 %frozen
}

define i32 @chosen_again(i1 %p, i32 %x, i32 %y) {
entry:
  br i1 %p, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %choice = select i1 %p, i32 %x, i32 %y
  ret i32 %choice
}

define i32 @address_as_integer(i1 %p, ptr %x, i64 %i) {
entry:
  br i1 %p, label %left, label %right
left:
  %a = ptrtoint ptr %x to i64
  br label %join
right:
  br label %join
join:
  %merged = phi i64 [ %a, %left ], [ %i, %right ]
  %address = inttoptr i64 %merged to ptr
  %read = load i32, ptr %address
  ret i32 %read
}

define i32 @offset_key(i32 %x) {
entry:
  %key = add i32 %x, 4
  switch i32 %key, label %rest [ i32 1, label %first
    i32 9, label %second ]
first:
  ret i32 10
second:
  ret i32 20
rest:
  ret i32 30
}

define i32 @extended_key(i8 %a) {
entry:
  %key = zext i8 %a to i32
  switch i32 %key, label %rest [ i32 1, label %first
    i32 200, label %second ]
first:
  ret i32 10
second:
  ret i32 20
rest:
  ret i32 30
}

define i32 @shifted_key(i32 %x) {
entry:
  %key = shl i32 %x, 2
  switch i32 %key, label %rest [ i32 8, label %first
    i32 20, label %second ]
first:
  ret i32 10
second:
  ret i32 20
rest:
  ret i32 30
}

define i32 @bounded_key(i32 %x) {
entry:
  %small = icmp ult i32 %x, 4
  %key = select i1 %small, i32 %x, i32 7
  switch i32 %key, label %rest [ i32 1, label %first
    i32 3, label %second ]
first:
  ret i32 10
second:
  ret i32 20
rest:
  ret i32 30
}


define i32 @frozen_counter(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %count = phi i32 [ %start, %entry ], [ %next, %loop ]
  %unused = phi i32 [ 0, %entry ], [ %more, %loop ]
  %frozen = freeze i32 %count
  %next = add nsw i32 %count, 1
  %more = add i32 %unused, 2
  %done = icmp eq i32 %frozen, %end
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %frozen
}
