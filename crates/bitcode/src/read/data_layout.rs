//! What LLVM adds to the data layout of a module that it reads from bitcode.

use wavepass_ir::{Arch, Environment, Os, Triple};

/// The parts of a layout, between its dashes.
struct Parts(Vec<String>);

impl Parts {
    fn position(&self, prefix: &str) -> Option<usize> {
        self.0.iter().position(|part| part.starts_with(prefix))
    }

    /// Adds `part` at the end, unless one starts with `prefix`.
    fn complete(&mut self, prefix: &str, part: &str) {
        if self.position(prefix).is_none() {
            self.0.push(part.to_owned());
        }
    }

    /// The last part stays as it is, as in LLVM.
    fn replace_inner(&mut self, old: &str, new: &str) {
        let inner = self.0.iter_mut().rev().skip(1);
        inner.filter(|part| *part == old).for_each(|part| new.clone_into(part));
    }

    fn insert(&mut self, position: usize, parts: &str) {
        self.0.splice(position..position, parts.split('-').map(str::to_owned));
    }
}

pub fn upgrade_layout(layout: &[u8], triple: &Triple) -> Vec<u8> {
    use Arch::*;
    let text = String::from_utf8_lossy(layout);
    let mut parts = Parts(text.split('-').filter(|_| !text.is_empty()).map(Into::into).collect());
    match triple.arch {
        Spir | Spir64 | Spirv32 | Spirv64 => parts.complete("G", "G1"),
        Amdgcn | R600 => upgrade_amdgpu(&mut parts, triple.is_amdgcn()),
        LoongArch64 | Riscv64 => parts.replace_inner("n64", "n32:64"),
        Aarch64 | Aarch64Be | Aarch64_32 if !layout.is_empty() => {
            parts.complete("Fn32", "Fn32");
            add_mixed_size_pointers(&mut parts);
        }
        Mips64 | Mips64el if parts.position("m:m").is_some() => {}
        Sparc | Sparcel | Sparcv9 | Mips64 | Mips64el | Ppc64 | Ppc64le | Wasm32 | Wasm64 => {
            if let (Some(position), None) = (parts.position("i64:64"), parts.position("i128:128")) {
                parts.insert(position + 1, "i128:128");
            }
        }
        X86 | X86_64 => upgrade_x86(&mut parts, triple),
        _ => {}
    }
    if triple.os == Os::Aix && !layout.is_empty() && parts.position("f64:32:64").is_none() {
        parts.insert(parts.position("S128").unwrap_or(parts.0.len()), "f64:32:64");
    }
    parts.0.join("-").into_bytes()
}

fn upgrade_amdgpu(parts: &mut Parts, is_gcn: bool) {
    match parts.0.last_mut() {
        Some(last) if is_gcn && (last == "ni:7" || last == "ni:7:8") => *last = "ni:7:8:9".into(),
        _ => {}
    }
    if is_gcn {
        parts.replace_inner("p8:128:128", "p8:128:128:128:48");
    }
    parts.complete("G", "G1");
    if is_gcn {
        parts.complete("ni", "ni:7:8:9");
        parts.complete("p7", "p7:160:256:256:32");
        parts.complete("p8", "p8:128:128:128:48");
        parts.complete("p9", "p9:192:256:256:32");
    }
    if parts.position("m:e").is_none() {
        parts.insert(0, "m:e");
    }
}

/// They go after the byte order, the mangling and any 32-bit pointer, if the layout starts so.
fn add_mixed_size_pointers(parts: &mut Parts) {
    let [order, mangling, third, rest @ ..] = &parts.0[..] else { return };
    let starts_as_usual = matches!(order.as_str(), "e" | "E") && mangling.starts_with("m:");
    if starts_as_usual && parts.position("p270:32:32").is_none() {
        let position = if third == "p:32:32" && !rest.is_empty() { 3 } else { 2 };
        parts.insert(position, "p270:32:32-p271:32:32-p272:64:64");
    }
}

fn upgrade_x86(parts: &mut Parts, triple: &Triple) {
    add_mixed_size_pointers(parts);
    if let [order, rest @ ..] = &parts.0[..]
        && order == "e"
        && triple.os != Os::Iamcu
        && parts.position("i128:128").is_none()
    {
        let comes_first = |part: &&String| part.starts_with(['m', 'p', 'i']);
        let leading = rest.iter().take_while(comes_first).count();
        if rest.iter().filter(comes_first).count() == leading {
            parts.insert(1 + leading, "i128:128");
        }
    }
    let is_msvc = matches!(triple.environment, Environment::Msvc | Environment::Unknown);
    if triple.arch == Arch::X86 && triple.os == Os::Windows && is_msvc {
        parts.replace_inner("f80:32", "f80:128");
    }
}
