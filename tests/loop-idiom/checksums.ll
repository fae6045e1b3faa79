; A CRC of whole bytes is looked up in a table, on a GPU too.
; ARGS: -passes=loop-mssa(loop-idiom) -mtriple=amdgcn-amd-amdhsa

define i16 @lowest_first(i16 %start, i8 %message) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i16 [ %start, %entry ], [ %new, %loop ]
  %data = phi i8 [ %message, %entry ], [ %rest, %loop ]
  %rest = lshr i8 %data, 1
  %fed = zext i8 %data to i16
  %both = xor i16 %crc, %fed
  %bit = and i16 %both, 1
  %clear = icmp eq i16 %bit, 0
  %shifted = lshr i16 %crc, 1
  %reduced = xor i16 %shifted, 29
  %new = select i1 %clear, i16 %shifted, i16 %reduced
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i16 %new
}

define i16 @highest_first(i16 %start, i16 %message) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i16 [ %start, %entry ], [ %new, %loop ]
  %data = phi i16 [ %message, %entry ], [ %rest, %loop ]
  %rest = shl i16 %data, 1
  %both = xor i16 %crc, %data
  %clear = icmp sgt i16 %both, -1
  %shifted = shl i16 %crc, 1
  %reduced = xor i16 %shifted, 29
  %new = select i1 %clear, i16 %shifted, i16 %reduced
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 16
  br i1 %more, label %loop, label %exit
exit:
  ret i16 %new
}

define i8 @one_byte(i8 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %start, %entry ], [ %new, %loop ]
  %clear = icmp sgt i8 %crc, -1
  %shifted = shl i8 %crc, 1
  %reduced = xor i8 %shifted, 29
  %new = select i1 %clear, i8 %shifted, i8 %reduced
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %new
}

define i16 @part_of_a_byte(i16 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i16 [ %start, %entry ], [ %new, %loop ]
  %bit = and i16 %crc, 1
  %clear = icmp eq i16 %bit, 0
  %shifted = lshr i16 %crc, 1
  %reduced = xor i16 %shifted, 29
  %new = select i1 %clear, i16 %shifted, i16 %reduced
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %exit
exit:
  ret i16 %new
}

define i16 @small(i16 %start) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i16 [ %start, %entry ], [ %new, %loop ]
  %bit = and i16 %crc, 1
  %clear = icmp eq i16 %bit, 0
  %shifted = lshr i16 %crc, 1
  %reduced = xor i16 %shifted, 29
  %new = select i1 %clear, i16 %shifted, i16 %reduced
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i16 %new
}
