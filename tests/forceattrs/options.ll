; ARGS: -passes=forceattrs -force-attribute=cold -force-attribute=g:noinline -force-attribute=uwtable -force-attribute=f:unheard-of
; ARGS: -passes=forceattrs -force-remove-attribute=f:convergent -force-remove-attribute=nounwind
; ARGS: -passes=forceattrs -force-attribute=optnone
; ARGS: -passes=dce -force-attribute=cold
declare void @outside() convergent nounwind
define void @f() convergent nounwind {
  ret void
}
define void @g() convergent {
  ret void
}
