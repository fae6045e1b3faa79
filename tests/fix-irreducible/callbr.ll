; The edges of a callbr get blocks of their own first.
; ARGS: -passes=fix-irreducible
define void @f(i1 %c) {
entry:
  callbr void asm "", "!i"() to label %a [label %b]
a:
  callbr void asm "", "!i"() to label %b [label %end]
b:
  br i1 %c, label %a, label %end
end:
  ret void
}
