; Old forms of module flags, NVVM annotations, type-based alias tags and section names.
; ARGS:
target triple = "nvptx64-nvidia-cuda"

@texture = addrspace(1) global i64 0
@categories = global i32 0, section "__DATA, __objc_catlist, regular, no_dead_strip"

define void @kernel(ptr %p, ptr byval(i32) %q) {
  %a = load i32, ptr %p, !tbaa !20
  store i32 %a, ptr %p, !tbaa !22
  br label %loop

loop:
  br label %loop, !llvm.loop !30
}

!nvvm.annotations = !{!0, !1, !1, !2, !3, !5}
!llvm.module.flags = !{!10, !11, !12, !13, !14, !15, !16}

!0 = !{ptr @kernel, !"kernel", i32 1, !"maxntidy", i32 8, !"unheard_of", i32 3}
!1 = !{ptr addrspace(1) @texture, !"texture", i32 1}
!2 = !{null, !"align", i32 8}
!3 = !{ptr @kernel, !"grid_constant", !4, !"align", i32 65544, !"minctasm", i32 2}
!4 = !{i32 2}
!5 = !{ptr @kernel, !"reqntidx", i32 4, !"cluster_dim_z", i32 2, !"maxnreg", i32 64, !"cluster_max_blocks", i32 4}
!10 = !{i32 7, !"PIC Level", i32 2}
!11 = !{i32 1, !"PIE Level", i32 2}
!12 = !{i32 1, !"amdgpu_code_object_version", i32 500}
!13 = !{i32 1, !"branch-target-enforcement", i32 1}
!14 = !{i32 1, !"Objective-C Image Info Version", i32 0}
!15 = !{i32 1, !"Objective-C Image Info Section", !"__DATA, __objc_imageinfo"}
!16 = !{i32 4, !"Objective-C Garbage Collection", i32 83953408}
!20 = !{!"int", !21}
!21 = !{!"root"}
!22 = !{!"const int", !21, i64 1}
!30 = distinct !{!30, !31}
!31 = !{!"llvm.vectorizer.width", i32 4}
