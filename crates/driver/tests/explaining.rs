//! What `-wavepass-explain` says.

use wavepass_driver::Request;

#[test]
fn a_loop_is_put_down_to_the_processor_the_scope_or_missing_metadata() {
    for (processor, atomic, reason) in [
        ("gfx900", "fadd ptr addrspace(1) %p, float 1.0", "gfx900 has no atomic fadd of float"),
        ("gfx90a", "fadd ptr addrspace(1) %p, float 1.0", "lacks !amdgpu.ignore.denormal.mode"),
        ("gfx90a", "and ptr addrspace(1) %p, i32 1", "or !amdgpu.no.remote.memory"),
        ("gfx942", "and ptr addrspace(1) %p, i32 1", "as would syncscope(\"agent\")"),
    ] {
        let ir = format!(
            "target triple = \"amdgcn-amd-amdhsa\"
            define void @f(ptr addrspace(1) %p) {{
              %old = atomicrmw {atomic} monotonic
              ret void
            }}"
        );
        let args = ["-passes=atomic-expand", "-wavepass-explain", &format!("-mcpu={processor}")];
        let said =
            wavepass_driver::messages(&wavepass_driver::run(&Request::new(ir, args)), "in.ll");
        assert_eq!(said.matches("Why this atomic became a loop").count(), 1, "{said}");
        assert!(said.contains(reason), "{said}");
    }
}
