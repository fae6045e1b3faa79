//! Functions that load, store and copy overlapping pieces of two allocas and two pointer arguments.

use fastrand::Rng;

use crate::numbers::pick;

const TYPES: [(&str, u32); 9] = [
    ("i8", 1),
    ("i16", 2),
    ("i32", 4),
    ("i32", 4),
    ("<2 x i16>", 4),
    ("i64", 8),
    ("<2 x i32>", 8),
    ("[2 x i32]", 8),
    ("<4 x i32>", 16),
];

const SIZE: u32 = 16;

pub fn function(rng: &mut Rng) -> String {
    let mut body = Body { text: String::new(), loaded: Vec::new(), names: 0, rng };
    for slot in ["%a", "%b"] {
        let ty = pick(&["[16 x i8]", "[4 x i32]", "<4 x i32>", "[2 x i64]"], body.rng);
        body.text += &format!("  {slot} = alloca {ty}, align 16\n");
    }
    body.text += "  call void @llvm.memcpy(ptr %a, ptr %p, i64 16, i1 false)\n";
    body.text += "  call void @llvm.memset(ptr %b, i8 7, i64 16, i1 false)\n";
    for _ in 0..body.rng.usize(2..9) {
        body.access();
    }
    let Body { mut text, loaded, .. } = body;
    text.extend(loaded.iter().map(|(ty, name)| format!("  call void (...) @use({ty} {name})\n")));
    format!(
        "target datalayout = \"n8:16:32:64\"
define void @f(ptr %p, ptr %q, i1 noundef %c) {{\n{text}  ret void\n}}\ndeclare void @use(...)\n"
    )
}

struct Body<'r> {
    text: String,
    /// Each type and name.
    loaded: Vec<(&'static str, String)>,
    names: u32,
    rng: &'r mut Rng,
}

impl Body<'_> {
    fn define(&mut self, inst: &str) -> String {
        self.names += 1;
        self.text += &format!("  %t{} = {inst}\n", self.names);
        format!("%t{}", self.names)
    }

    /// A pointer to `size` bytes.
    fn pointer(&mut self, size: u32) -> String {
        let base = pick(&["%a", "%a", "%a", "%b", "%p", "%q"], self.rng);
        let offset = pick(&[0, 0, 4, 4, 8, self.rng.u32(..SIZE)], self.rng).min(SIZE - size);
        let pointer = self.define(&format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"));
        if self.rng.u8(..8) > 0 {
            return pointer;
        }
        let other = self.pointer(size);
        self.define(&format!("select i1 %c, ptr {pointer}, ptr {other}"))
    }

    fn access(&mut self) {
        let (ty, size) = pick(&TYPES, self.rng);
        let pointer = self.pointer(size);
        let effect = match self.rng.u8(..8) {
            0..3 => {
                let name = self.define(&format!("load {ty}, ptr {pointer}, align 1"));
                return self.loaded.push((ty, name));
            }
            3..6 => {
                let earlier = self.loaded.iter().rev().find(|(other, _)| *other == ty);
                let constant = if ty.starts_with('i') { "1" } else { "zeroinitializer" };
                let value = earlier.map_or(constant, |(_, name)| name);
                format!("store {ty} {value}, ptr {pointer}, align 1")
            }
            6 => format!("call void @llvm.memset(ptr {pointer}, i8 -3, i64 {size}, i1 false)"),
            _ => {
                let source = self.pointer(size);
                format!(
                    "call void @llvm.memmove(ptr {pointer}, ptr {source}, i64 {size}, i1 false)"
                )
            }
        };
        self.text += &format!("  {effect}\n");
    }
}
