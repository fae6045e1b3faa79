; TITLE: Catch a miscompile of LLVM 22
; VIEW: Lanes
; ARGS: -passes=instsimplify,fix-irreducible -mcpu=gfx1100
; The header of this irreducible cycle branches to itself, and fix-irreducible
; loses the value on that edge. Press "Check the passes" to find it.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @steps(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = or i32 %id, 0
  %odd = trunc i32 %start to i1
  store i32 0, ptr addrspace(1) %own, align 4
  br i1 %odd, label %side, label %head

head:
  %x = phi i32 [ %start, %entry ], [ %up, %head ], [ %twice, %side ]
  %up = add i32 %x, 10
  %trips = load i32, ptr addrspace(1) %own, align 4
  %next = add i32 %trips, 1
  store i32 %next, ptr addrspace(1) %own, align 4
  %more = icmp ult i32 %next, 3
  br i1 %more, label %head, label %on

on:
  br label %side

side:
  %y = phi i32 [ %start, %entry ], [ %up, %on ]
  %twice = shl i32 %y, 1
  %again = icmp ult i32 %twice, 8
  br i1 %again, label %head, label %done

done:
  store i32 %twice, ptr addrspace(1) %own, align 4
  ret void
}
