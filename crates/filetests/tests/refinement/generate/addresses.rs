//! Functions that index one table by related sums and products, which are narrow enough to wrap.

use fastrand::Rng;

use super::{PRODUCTS, SUMS};
use crate::numbers::pick;

const TABLE_BYTES: usize = 640;

pub fn function(rng: &mut Rng) -> String {
    let triple = pick(&["amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"], rng);
    let table: String = (0..TABLE_BYTES).map(|_| rng.alphanumeric()).collect();
    let element = pick(&["i8", "i16", "i32"], rng);
    let numbers = ["%i", "%j", "%k"].map(str::to_owned).into();
    let mut body = Body { text: String::new(), uses: String::new(), numbers, names: 0, rng };
    for _ in 0..body.rng.usize(3..8) {
        let number = body.number();
        if body.rng.u8(..4) > 0 {
            body.access(element, &number);
        }
    }
    let Body { text, uses, .. } = body;
    format!(
        "target triple = \"{triple}\"
@table = addrspace(1) global [{TABLE_BYTES} x i8] c\"{table}\", align 16
define void @f(i6 noundef %i, i6 noundef %j, i6 noundef %k, <4 x i1> noundef %mask) {{
  %base = getelementptr inbounds i8, ptr addrspace(1) @table, i64 256
{text}{uses}  ret void\n}}\ndeclare void @use(...)\n"
    )
}

struct Body<'r> {
    text: String,
    /// These come last, as no access may be moved across them.
    uses: String,
    numbers: Vec<String>,
    names: u32,
    rng: &'r mut Rng,
}

impl Body<'_> {
    fn define(&mut self, inst: &str) -> String {
        self.names += 1;
        self.text += &format!("  %t{} = {inst}\n", self.names);
        format!("%t{}", self.names)
    }

    fn earlier(&mut self) -> String {
        self.numbers[self.rng.usize(..self.numbers.len())].clone()
    }

    fn number(&mut self) -> String {
        let op = pick(&[SUMS, SUMS, PRODUCTS, &["or disjoint"]].concat(), self.rng);
        let left = self.earlier();
        let right = if self.rng.bool() { self.earlier() } else { self.rng.i8(-2..5).to_string() };
        let number = self.define(&format!("{op} i6 {left}, {right}"));
        if self.rng.u8(..3) == 0 {
            self.uses += &format!("  call void (...) @use(i6 {number})\n");
        }
        self.numbers.push(number.clone());
        number
    }

    fn access(&mut self, element: &str, number: &str) {
        let (cast, flags) =
            (pick(&["sext", "sext", "zext"], self.rng), pick(&["", "inbounds"], self.rng));
        let index = self.define(&format!("{cast} i6 {number} to i64"));
        let pointer = self.define(&format!(
            "getelementptr {flags} {element}, ptr addrspace(1) %base, i64 {index}"
        ));
        let (mut pointer, vector) =
            (format!("ptr addrspace(1) {pointer}"), format!("<4 x {element}>"));
        let kind = self.rng.u8(..8);
        // Packed accesses take only generic pointers.
        if matches!(kind, 1 | 2) {
            pointer = format!("ptr {}", self.define(&format!("addrspacecast {pointer} to ptr")));
        }
        let (ty, load) = match kind {
            0 => return self.text += &format!("  store {element} {}, {pointer}\n", self.names),
            1 => {
                let name = pick(&["store", "compressstore"], self.rng);
                let call = format!(
                    "call void @llvm.masked.{name}({vector} splat ({element} 1), {pointer}, <4 x i1> %mask)"
                );
                return self.text += &format!("  {call}\n");
            }
            2 => {
                let name = pick(&["load", "expandload"], self.rng);
                (
                    &*vector,
                    format!(
                        "call {vector} @llvm.masked.{name}({pointer}, <4 x i1> %mask, {vector} zeroinitializer)"
                    ),
                )
            }
            _ => (element, format!("load {element}, {pointer}")),
        };
        let value = self.define(&load);
        self.uses += &format!("  call void (...) @use({ty} {value})\n");
    }
}
