; Where no value can reach a switch, its range is empty, and the cases alone bound the search.
; ARGS: -passes=lower-switch
define i32 @contradiction(i32 %x) {
entry:
  %small = icmp ult i32 %x, 4
  br i1 %small, label %again, label %end
again:
  %large = icmp ugt i32 %x, 9
  br i1 %large, label %choose, label %end
choose:
  switch i32 %x, label %end [ i32 1, label %one
                              i32 2, label %two
                              i32 12, label %one ]
one:
  ret i32 1
two:
  ret i32 2
end:
  ret i32 0
}

define i32 @too_far(i8 %x, i8 range(i8 8, 12) %amount, i1 %c) {
entry:
  %left = shl nuw i8 %x, 9
  switch i8 %left, label %right [ i8 0, label %one
                                  i8 1, label %two ]
right:
  %down = lshr i8 %x, %amount
  switch i8 %down, label %signed [ i8 0, label %one
                                   i8 3, label %two ]
signed:
  %kept = ashr i8 %x, 8
  switch i8 %kept, label %plain [ i8 0, label %one
                                  i8 -1, label %two ]
plain:
  %up = shl i8 3, %amount
  switch i8 %up, label %end [ i8 0, label %one
                              i8 5, label %two ]
one:
  ret i32 1
two:
  ret i32 2
end:
  ret i32 0
}
