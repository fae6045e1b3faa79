; The pipeline with every default spelt out.
; ARGS: -print-pipeline-passes
; ARGS: -passes=sroa,sroa<preserve-cfg>,early-cse,instcombine<max-iterations=3>,simplifycfg<sink-common-insts;bonus-inst-threshold=2>,loop-instsimplify -print-pipeline-passes
; ARGS: -passes=internalize<preserve-gv=f>,dce,function-attrs<skip-non-recursive-function-attrs>,module(cgscc(devirt<2>(function<no-rerun;eager-inv>(function(dce))))) -print-pipeline-passes -disable-verify
; ARGS: -O2 -mtriple=amdgcn-amd-amdhsa -print-pipeline-passes -disable-output
; ARGS: -passes=structurizecfg -print-pipeline-passes
; ARGS: -passes=function<no-rerun>(dce)
define void @f() {
  ret void
}
