//! Kernels as a front end emits them, whose lanes part at branches, switches and nested loops.

use fastrand::Rng;

use super::{PREDICATES, fast_math};
use crate::numbers::pick;

/// Each variable, its type, and how it starts from the lane's id or an argument.
const VARIABLES: [(&str, &str, &str); 5] = [
    ("a", "i32", "add i32 %id, 0"),
    ("b", "i32", "add i32 %n, 0"),
    ("wide", "i128", "sext i32 %n to i128"),
    ("real", "float", "uitofp i32 %id to float"),
    ("pair", "<2 x i32>", "insertelement <2 x i32> <i32 3, i32 -1>, i32 %id, i32 0"),
];

pub fn kernel(rng: &mut Rng) -> String {
    let mut body = Body { text: String::new(), names: 0, loops: Vec::new(), rng };
    for (name, ty, start) in VARIABLES {
        body.text += &format!("  %{name}.slot = alloca {ty}, addrspace(5)\n");
        body.text += &format!("  %{name} = addrspacecast ptr addrspace(5) %{name}.slot to ptr\n");
        let value = body.define(start);
        body.store(ty, &value, &format!("%{name}"));
    }
    for depth in 0..3 {
        body.text += &format!("  %trips{depth} = alloca i32, addrspace(5)\n");
    }
    body.statements(3);
    if body.rng.bool() {
        body.exchange_through_lds();
        body.statements(2);
    }
    for (index, (name, ty, _)) in VARIABLES.into_iter().enumerate() {
        let value = body.load(ty, &format!("%{name}"));
        let place = body
            .define(&format!("getelementptr inbounds [5 x i128], ptr %flat, i32 %id, i32 {index}"));
        body.store(ty, &value, &place);
    }
    let (text, processor) = (body.text, pick(&["gfx900", "gfx1100"], rng));
    format!(
        r#"target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) convergent "target-cpu"="{processor}" {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flat = addrspacecast ptr addrspace(1) %out to ptr
{text}  ret void
}}
define internal i32 @mix(i32 %x, ptr %y) alwaysinline {{
  %old = load i32, ptr %y
  %new = xor i32 %old, %x
  store i32 %new, ptr %y
  ret i32 %old
}}
declare float @_Z3powff(float, float)
"#
    )
}

struct Body<'r> {
    text: String,
    names: u32,
    /// The head and the exit of each loop around this place.
    loops: Vec<[String; 2]>,
    rng: &'r mut Rng,
}

impl Body<'_> {
    fn define(&mut self, inst: &str) -> String {
        self.names += 1;
        self.text += &format!("  %t{} = {inst}\n", self.names);
        format!("%t{}", self.names)
    }

    fn labels<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| {
            self.names += 1;
            format!("b{}", self.names)
        })
    }

    /// Ends the block with `terminator`, and starts the next.
    fn go_on(&mut self, terminator: &str, next: &str) {
        self.text += &format!("  {terminator}\n{next}:\n");
    }

    fn load(&mut self, ty: &str, pointer: &str) -> String {
        self.define(&format!("load {ty}, ptr {pointer}"))
    }

    fn store(&mut self, ty: &str, value: &str, pointer: &str) {
        self.text += &format!("  store {ty} {value}, ptr {pointer}\n");
    }

    fn number(&mut self) -> String {
        match pick(&["%a", "%a", "%b", "%id", ""], self.rng) {
            "" => self.rng.i32(-1..9).to_string(),
            "%id" => "%id".to_owned(),
            variable => self.load("i32", variable),
        }
    }

    fn condition(&mut self) -> String {
        let (number, predicate, bound) =
            (self.number(), pick(PREDICATES, self.rng), self.rng.u8(..8));
        let low = self.define(&format!("and i32 {number}, 7"));
        self.define(&format!("icmp {predicate} i32 {low}, {bound}"))
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u8(1..4) {
            match self.rng.u8(..if depth == 0 { 5 } else { 11 }) {
                0..4 => self.assign(),
                4 => self.leave_loop(),
                5..8 => self.branch(depth - 1),
                8 => self.switch(depth - 1),
                _ => self.repeat(depth - 1),
            }
        }
    }

    fn assign(&mut self) {
        let (x, operation) =
            (self.number(), pick(&["add", "sub", "mul", "and", "or", "xor"], self.rng));
        let (variable, ty) = match self.rng.u8(..8) {
            0 => ("%wide", "i128"),
            1 => ("%real", "float"),
            2 => ("%pair", "<2 x i32>"),
            _ => (pick(&["%a", "%b"], self.rng), "i32"),
        };
        let (old, flags) = (self.load(ty, variable), fast_math(self.rng));
        let inst = match (ty, self.rng.u8(..8)) {
            ("i128", _) => {
                format!("{operation} i128 {old}, {}", self.define(&format!("zext i32 {x} to i128")))
            }
            ("float", 0..3) => format!("call float @_Z3powff(float {old}, float 1.0)"),
            ("float", _) => format!(
                "fadd {flags} float {old}, {}",
                self.define(&format!("sitofp i32 {x} to float"))
            ),
            ("<2 x i32>", lane) => {
                let other =
                    self.define(&format!("insertelement {ty} {old}, i32 {x}, i32 {}", lane % 2));
                format!("{operation} {ty} {old}, {other}")
            }
            (_, 0) => format!("call i32 @llvm.amdgcn.readfirstlane(i32 {x})"),
            (_, 1 | 2) => {
                let condition = self.condition();
                let ballot =
                    self.define(&format!("call i64 @llvm.amdgcn.ballot.i64(i1 {condition})"));
                format!("trunc i64 {ballot} to i32")
            }
            (_, 3) => format!("call i32 @mix(i32 {x}, ptr %b)"),
            (_, 4) => format!(
                "{} i32 {old}, {}",
                pick(&["shl", "lshr", "ashr"], self.rng),
                self.rng.u8(..4)
            ),
            _ => format!("{operation} i32 {old}, {x}"),
        };
        let new = self.define(&inst);
        self.store(ty, &new, variable);
    }

    fn branch(&mut self, depth: u32) {
        let (condition, [yes, no, end]) = (self.condition(), self.labels());
        self.go_on(&format!("br i1 {condition}, label %{yes}, label %{no}"), &yes);
        self.statements(depth);
        self.go_on(&format!("br label %{end}"), &no);
        if self.rng.bool() {
            self.statements(depth);
        }
        self.go_on(&format!("br label %{end}"), &end);
    }

    fn switch(&mut self, depth: u32) {
        let (number, [first, second, end]) = (self.number(), self.labels());
        let low = self.define(&format!("and i32 {number}, 3"));
        let cases =
            format!("i32 0, label %{first}  i32 1, label %{second}  i32 3, label %{second}");
        self.go_on(&format!("switch i32 {low}, label %{end} [ {cases} ]"), &first);
        self.statements(depth);
        let next = pick(&[&second, &end], self.rng);
        self.go_on(&format!("br label %{next}"), &second);
        self.statements(depth);
        self.go_on(&format!("br label %{end}"), &end);
    }

    fn repeat(&mut self, depth: u32) {
        let (number, [head, inside, end]) = (self.number(), self.labels());
        // Few enough to unroll fully, a fixed number, or enough for a remainder loop.
        let bound = match self.rng.u8(..8) {
            0 if depth <= 1 => format!("and i32 {number}, 15"),
            1 | 2 => format!("add i32 {}, 0", self.rng.u8(..5)),
            _ => format!("and i32 {number}, 3"),
        };
        let (trips, counter) = (self.define(&bound), format!("ptr addrspace(5) %trips{depth}"));
        self.text += &format!("  store i32 0, {counter}\n");
        self.go_on(&format!("br label %{head}"), &head);
        let done = self.define(&format!("load i32, {counter}"));
        let (next, more) = (
            self.define(&format!("add nsw i32 {done}, 1")),
            self.define(&format!("icmp slt i32 {done}, {trips}")),
        );
        self.text += &format!("  store i32 {next}, {counter}\n");
        self.go_on(&format!("br i1 {more}, label %{inside}, label %{end}"), &inside);
        self.loops.push([head.clone(), end.clone()]);
        self.statements(depth);
        self.loops.pop();
        self.go_on(&format!("br label %{head}"), &end);
    }

    /// A `break` or a `continue`, of any loop around.
    fn leave_loop(&mut self) {
        if !self.loops.is_empty() {
            let target = pick(&pick(&self.loops, self.rng), self.rng);
            let (condition, [rest]) = (self.condition(), self.labels());
            self.go_on(&format!("br i1 {condition}, label %{target}, label %{rest}"), &rest);
        }
    }

    fn exchange_through_lds(&mut self) {
        let lds = self.define("addrspacecast ptr addrspace(3) @lds to ptr");
        let (own, value) = (
            self.define(&format!("getelementptr i32, ptr {lds}, i32 %id")),
            self.load("i32", "%a"),
        );
        self.store("i32", &value, &own);
        self.text +=
            "  fence syncscope(\"workgroup\") release\n  call void @llvm.amdgcn.s.barrier()\n";
        self.text += "  fence syncscope(\"workgroup\") acquire\n";
        let half = self.define("lshr i32 %id, 1");
        let other = self.define(&format!("getelementptr i32, ptr {lds}, i32 {half}"));
        let value = self.load("i32", &other);
        self.store("i32", &value, "%b");
    }
}
