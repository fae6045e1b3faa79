; The back end's steps from any control flow to masks, in both wave sizes.
; ARGS: -passes=amdgpu-unify-divergent-exit-nodes -mcpu=gfx900
; ARGS: -passes=amdgpu-unify-divergent-exit-nodes,structurizecfg,amdgpu-annotate-uniform,si-annotate-control-flow,amdgpu-rewrite-undef-for-phi -mcpu=gfx1100
; ARGS: -amdgpu-unify-divergent-exit-nodes -verify -structurizecfg -si-annotate-control-flow -mcpu=gfx900
target triple = "amdgcn-amd-amdhsa"

define amdgpu_cs i32 @exits(ptr addrspace(1) inreg %p, i32 %x) {
entry:
  %first = load i32, ptr addrspace(1) %p
  %is.small = icmp ult i32 %x, %first
  br i1 %is.small, label %small, label %large

small:
  store i32 1, ptr addrspace(1) %p
  %is.zero = icmp eq i32 %x, 0
  br i1 %is.zero, label %never, label %done

never:
  unreachable

done:
  ret i32 %x

large:
  store i32 2, ptr addrspace(1) %p
  ret i32 0
}

define amdgpu_cs void @loops(ptr addrspace(1) inreg %p, i32 %x) {
entry:
  br label %count

count:
  %i = phi i32 [ 0, %entry ], [ %next, %count ]
  %next = add i32 %i, 1
  %is.last = icmp eq i32 %next, %x
  br i1 %is.last, label %forever, label %count

forever:
  store volatile i32 %i, ptr addrspace(1) %p
  br label %forever
}

define amdgpu_cs i32 @half_defined(i32 inreg %same, i1 %c) {
entry:
  br i1 %c, label %side, label %join

side:
  br label %join

join:
  %r = phi i32 [ %same, %entry ], [ undef, %side ]
  ret i32 %r
}
