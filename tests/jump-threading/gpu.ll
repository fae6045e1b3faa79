; Where branches can diverge nothing is threaded, unless a group has one lane. Even then, and with
; no target, a convergent call is never copied.
; ARGS: -passes=jump-threading -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=jump-threading -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=jump-threading -mtriple=spirv64
; ARGS: -passes=jump-threading
declare void @work(i32)
declare void @barrier() convergent

define void @plain(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @work(i32 0)
  br label %join
join:
  %known = phi i1 [ true, %side ], [ %d, %entry ]
  br i1 %known, label %more, label %end
more:
  call void @work(i32 1)
  br label %end
end:
  ret void
}

define void @one_lane(i1 %c, i1 %d) "amdgpu-flat-work-group-size"="1,1" {
entry:
  br i1 %c, label %side, label %join
side:
  call void @work(i32 0)
  br label %join
join:
  %known = phi i1 [ true, %side ], [ %d, %entry ]
  br i1 %known, label %more, label %end
more:
  call void @work(i32 1)
  br label %end
end:
  ret void
}

define void @meets(i1 %c, i1 %d) convergent "amdgpu-flat-work-group-size"="1,1" {
entry:
  br i1 %c, label %side, label %join
side:
  call void @work(i32 0)
  br label %join
join:
  %known = phi i1 [ true, %side ], [ %d, %entry ]
  call void @barrier()
  br i1 %known, label %more, label %end
more:
  call void @work(i32 1)
  br label %end
end:
  ret void
}
