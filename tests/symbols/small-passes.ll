; ARGS: -passes=name-anon-globals,canonicalize-aliases
; ARGS: -passes=elim-avail-extern,strip-dead-prototypes
@0 = private constant i8 1
@table = global [2 x i32] zeroinitializer
@copy = available_externally global i32 4
@second = alias i32, getelementptr (i8, ptr @first, i64 4)
@first = alias i32, ptr @table
declare void @only_in_copy()
define available_externally void @known() { call void @only_in_copy()  ret void }
define internal void @1() { ret void }
define i32 @user() {
  call void @known()
  %x = load i32, ptr @copy
  ret i32 %x
}
