//! The tools `run` and `check`, as their users see them.

mod abi;
mod check;
mod miscompiles;
mod run;

use wavepass_driver::{InputFile, Report, Request, Tool};

const AMDGPU: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

fn tool(tool: Tool, ir: &str, args: &[&str], file: Option<(&str, &[u8])>) -> Report {
    let mut request = Request::new(ir, args.iter().copied());
    request.tool = tool;
    request.files.extend(file.map(|(name, bytes)| InputFile::new(name, bytes)));
    wavepass_driver::run(&request)
}

fn said(report: &Report) -> String {
    wavepass_driver::messages(report, "in.ll")
}

/// A kernel whose `body` computes the `i32` `%r` that the lane `%id` stores.
fn kernel(body: &str) -> String {
    format!(
        "{AMDGPU}define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  {body}
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %own
  ret void
}}
"
    )
}
