; ARGS: -passes=lower-expect
; ARGS: -passes=lower-expect -likely-branch-weight=50 -unlikely-branch-weight=3
define i32 @f(i32 %x, i1 %c, i1 %d) {
entry:
  %usual = call i32 @llvm.expect.i32(i32 %x, i32 2)
  switch i32 %usual, label %first [ i32 1, label %end
                                    i32 2, label %first ]
first:
  br i1 %c, label %second, label %join
second:
  br label %join
join:
  %both = phi i1 [ false, %first ], [ %d, %second ]
  %wide = zext i1 %both to i64
  %likely = call i64 @llvm.expect.with.probability.i64(i64 %wide, i64 1, double 0.8)
  %holds = icmp ne i64 %likely, 0
  br i1 %holds, label %pick, label %end
pick:
  %rare = call i1 @llvm.expect.i1(i1 %d, i1 false)
  %picked = select i1 %rare, i32 1, i32 2
  ret i32 %picked
end:
  ret i32 0
}
