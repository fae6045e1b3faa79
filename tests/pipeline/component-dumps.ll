; The dump of a component numbers only the metadata of the function that it prints.
; ARGS: -passes=cgscc(function-attrs,function(dce)) -print-after-all -disable-output
define float @first(float %x) {
  %third = fdiv float %x, 3.0, !fpmath !0
  ret float %third
}

define float @second(float %x) {
  %fifth = fdiv float %x, 5.0, !fpmath !1
  ret float %fifth
}

!0 = !{float 2.5}
!1 = !{float 1.0}
