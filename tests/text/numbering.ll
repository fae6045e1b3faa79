; `%N`, `#N` and `!N` are assigned in print. Equal nodes merge, and unused ones go.
; ARGS:
define i32 @f(i32 %4) #7 !custom !9 {
  %10 = call i32 @g(i32 %4) #3, !zebra !5, !range !{i32 0, i32 9}, !custom !6
  br label %20, !llvm.loop !8
20:
  ret i32 %10
}

declare i32 @g(i32) #2

attributes #2 = { readonly argmemonly "b"="1" "a" nounwind }
attributes #3 = { cold }
attributes #7 = { alignstack=8 uwtable(sync) }

!named = !{!6}
!1 = !{!"unused"}
!5 = !{!11}
!6 = !{!12}
!8 = !{!8}
!9 = distinct !{}
!11 = !{ptr @g, null}
!12 = !{ptr @g, null}
