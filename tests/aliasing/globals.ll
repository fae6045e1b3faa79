; A variable whose address goes nowhere is apart from every pointer, and from calls that miss it.
; ARGS: -passes=gvn
; ARGS: -passes=require<globals-aa>,gvn
; ARGS: -passes=recompute-globalsaa,gvn
; ARGS: -passes=require<globals-aa>,invalidate<globals-aa>,gvn
@hidden = internal global i32 0
@given = internal global i32 0
@other = internal global i32 0
declare void @unknown(ptr)

define void @sets_other() {
  store i32 1, ptr @other
  ret void
}

define void @sets_hidden() {
  store i32 1, ptr @hidden
  ret void
}

define i32 @f(ptr %p) {
  store i32 5, ptr @hidden
  store i32 6, ptr @given
  store i32 7, ptr %p
  call void @sets_other()
  %known = load i32, ptr @hidden
  %open = load i32, ptr @given
  call void @sets_hidden()
  %changed = load i32, ptr @hidden
  call void @unknown(ptr @given)
  %called_back = load i32, ptr @hidden
  %a = add i32 %known, %open
  %b = add i32 %changed, %called_back
  %r = add i32 %a, %b
  ret i32 %r
}
