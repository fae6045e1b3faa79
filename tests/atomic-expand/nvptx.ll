; The processor comes from the command line, and a narrow or seq_cst cmpxchg gets fences.
; ARGS: -passes=atomic-expand -mcpu=sm_50
; ARGS: -passes=atomic-expand -mcpu=sm_90
target triple = "nvptx64-nvidia-cuda"

define double @wide(ptr %p, double %x) {
  %a = atomicrmw fadd ptr %p, double %x seq_cst
  %b = atomicrmw xchg ptr %p, double %a monotonic
  ret double %b
}

define { i16, i1 } @narrow(ptr %p, i16 %old, i16 %new) {
  %a = cmpxchg ptr %p, i16 %old, i16 %new acq_rel acquire, align 4
  ret { i16, i1 } %a
}
