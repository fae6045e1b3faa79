//! Functions whose blocks are small enough to be merged, threaded and speculated.

use fastrand::Rng;

use super::{PREDICATES, operation};
use crate::numbers::pick;

/// With `loops`, some edges go backwards, each taken only while a shared count of trips lasts.
pub fn function(loops: bool, rng: &mut Rng) -> String {
    let count = rng.usize(3..9);
    let ty = pick(&["i4", "i8", "i8", "i32", "i33", "i128"], rng);
    let mut graph = Graph { ty, loops, sources: vec![Vec::new(); count + 1], rng };
    graph.sources[0].push("[%y, %entry]".into());
    let bodies: Vec<String> = (0..count).map(|block| graph.body(block)).collect();
    let mut text = String::new();
    for (block, body) in bodies.iter().enumerate() {
        let phi = if body.contains(&format!("%p{block}")) { graph.phi(block) } else { "".into() };
        text += &format!("b{block}:\n{phi}{body}");
    }
    let (merged, tables) = (graph.phi(count), pick(&["", "\"no-jump-tables\"=\"true\""], rng));
    format!(
        "target datalayout = \"n4:8:32:64\"
define {ty} @f({ty} %x, {ty} %y) {tables} {{
entry:
  %cell = alloca {ty}
  %trips = alloca i8
  store {ty} 0, ptr %cell
  store i8 0, ptr %trips
  br label %b0
{text}b{count}:
{merged}  %held = load {ty}, ptr %cell
  %result = xor {ty} %p{count}, %held
  ret {ty} %result
}}
declare void @use(...)
"
    )
}

struct Graph<'r> {
    ty: &'static str,
    loops: bool,
    /// The phi entries of each block.
    sources: Vec<Vec<String>>,
    rng: &'r mut Rng,
}

impl Graph<'_> {
    fn phi(&self, block: usize) -> String {
        match &self.sources[block][..] {
            [] => format!("  %p{block} = add {} %x, 0\n", self.ty),
            entries => format!("  %p{block} = phi {} {}\n", self.ty, entries.join(", ")),
        }
    }

    /// In a wide type, some look small once they are cut to 32 or 64 bits.
    fn constant(&mut self, small: i128) -> String {
        let high = match self.ty {
            "i33" => 1 << 32,
            "i128" => 1 << 64,
            _ => 0,
        };
        (small + if self.rng.u8(..5) == 0 { high } else { 0 }).to_string()
    }

    /// All of a block but its phi.
    fn body(&mut self, n: usize) -> String {
        let (ty, small) = (self.ty, self.rng.i128(-1..8));
        let constant = self.constant(small);
        let own = if self.rng.u8(..4) == 0 { format!("%p{n}") } else { "%y".into() };
        let [a, b] = [(); 2].map(|()| pick(&["%x", "%x", &own, &constant], self.rng));
        let (work, value) = match self.rng.u8(..8) {
            0 | 1 => {
                (format!("  %v{n} = {} {ty} {a}, {b}\n", operation(self.rng)), format!("%v{n}"))
            }
            2 | 3 => (format!("  store {ty} {b}, ptr %cell\n"), constant.clone()),
            4 if self.rng.bool() => (format!("  call void (...) @use({ty} {b})\n"), own.clone()),
            _ => (String::new(), constant.clone()),
        };
        let [a, b] = [pick(&["%x", "%x", &own], self.rng), pick(&[&own, &constant], self.rng)];
        let test = format!("%t{n} = icmp {} {ty} {a}, {b}", pick(PREDICATES, self.rng));
        format!("{work}  {}\n", self.terminator(n, &test, &value))
    }

    /// It passes `value` to the phi of each target.
    fn terminator(&mut self, n: usize, test: &str, value: &str) -> String {
        let (ty, spread) = (self.ty, self.rng.usize(..6));
        let edge = |graph: &mut Self, target: usize| {
            let target = target.min(graph.sources.len() - 1);
            graph.sources[target].push(format!("[{value}, %b{n}]"));
            format!("label %b{target}")
        };
        match self.rng.u8(..if self.loops { 11 } else { 8 }) {
            0..3 => format!("br {}", edge(self, n + [1, 1, 1, 2, 2, 9][spread])),
            3..7 => {
                let yes = edge(self, n + 1 + spread % 2);
                format!(
                    "{test}\n  br i1 %t{n}, {yes}, {}",
                    edge(self, n + 2 - spread % 2 + spread / 4)
                )
            }
            7 => {
                let (first, stride) = (self.rng.i128(-2..3), self.rng.i128(1..3));
                let mut text = format!("switch {ty} %x, {} [", edge(self, n + 1 + spread));
                for case in 0..self.rng.usize(2..6) {
                    let number = self.constant(first + stride * case as i128);
                    text += &format!(" {ty} {number}, {}", edge(self, n + 1 + case));
                }
                text + " ]"
            }
            _ => format!(
                "%old{n} = load i8, ptr %trips
  %new{n} = add i8 %old{n}, 1
  store i8 %new{n}, ptr %trips
  %t{n} = icmp ult i8 %old{n}, 3
  br i1 %t{n}, {}, {}",
                edge(self, n.saturating_sub(spread)),
                edge(self, n + 1 + spread % 2)
            ),
        }
    }
}
