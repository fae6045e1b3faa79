; wavepass session 1
; args: -passes=dce
; view: compare
; knobs: off=0:sroa&input-width=30&side-by-side=1&hide=Debug info,Metadata&only=f&modules=1
; other: define i8 @f() {%0A  ret i8 2%0A}

define i8 @f() {
  ret i8 1
}
