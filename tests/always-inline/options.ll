; ARGS: -passes=always-inline -enable-noalias-to-md-conversion=false -max-inst-checked-for-throw-during-inlining=0
; ARGS: -passes=always-inline -use-noalias-intrinsic-during-inlining=false
; ARGS: -passes=always-inline -preserve-alignment-assumptions-during-inlining
define internal ptr @copy(ptr noalias align 16 %to, ptr align 4 %from) alwaysinline {
  %r = call ptr @any()
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret ptr %r
}

define ptr @f(ptr %p, ptr align 8 %q) {
  %r = call nonnull ptr @copy(ptr %p, ptr %q)
  ret ptr %r
}

declare ptr @any()
