//! Random straight-line functions, in which each instruction tends to use the last few.

use proptest::prelude::*;

const BINARY: &[&str] = &[
    "add",
    "add nsw",
    "add nuw",
    "add nuw nsw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "lshr exact",
    "ashr",
    "ashr exact",
    "and",
    "and",
    "or",
    "or disjoint",
    "xor",
    "xor",
    "udiv",
    "udiv exact",
    "sdiv",
    "sdiv exact",
    "urem",
    "srem",
];
const PREDICATES: &[&str] =
    &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "samesign ult"];
const WIDTHS: [u32; 3] = [1, 4, 8];

pub fn function() -> impl Strategy<Value = String> {
    (any::<bool>(), prop::collection::vec(any::<[u8; 5]>(), 1..7)).prop_map(
        |(has_layout, steps)| {
            let mut body =
                Body { values: vec![("%x".into(), 4), ("%y".into(), 4)], text: String::new() };
            steps.into_iter().for_each(|step| body.add(step));
            let (result, bits) = body.values.pop().unwrap();
            let layout = if has_layout { "target datalayout = \"n4:8\"\n" } else { "" };
            format!(
                "{layout}define i{bits} @f(i4 %x, i4 %y) {{\n{}  ret i{bits} {result}\n}}\n",
                body.text
            )
        },
    )
}

struct Body {
    /// Each name, with its width.
    values: Vec<(String, u32)>,
    text: String,
}

fn pick<T: Copy>(options: &[T], choice: u8) -> T {
    options[usize::from(choice) % options.len()]
}

impl Body {
    fn operand(&self, bits: u32, choice: u8) -> String {
        let candidates = self.values.iter().rev().filter(|value| value.1 == bits);
        match (choice % 3, candidates.cycle().nth(usize::from(choice / 3 % 4))) {
            (0, Some(value)) => value.0.clone(),
            _ => (pick(&[0i64, 1, -1, 2, 3, 4, 7, -8, -4, -2, 5, 15, 16, 127, -128], choice / 3)
                << (64 - bits)
                >> (64 - bits))
                .to_string(),
        }
    }

    fn add(&mut self, [kind, detail, first, second, third]: [u8; 5]) {
        let back = if first < 200 { 0 } else { usize::from(first) % self.values.len() };
        let (a, bits) = self.values[self.values.len() - 1 - back].clone();
        let b = self.operand(bits, second);
        let (p, q) = if third < 64 { (&b, &a) } else { (&a, &b) };
        let other = pick(&WIDTHS, second);
        let (text, bits) = match kind % 12 {
            0 | 1 => (format!("icmp {} i{bits} {p}, {q}", pick(PREDICATES, detail)), 1),
            2 | 3 if other > bits => (
                format!("{} i{bits} {a} to i{other}", pick(&["zext", "sext", "zext nneg"], detail)),
                other,
            ),
            2 | 3 if other < bits => (
                format!("trunc {} i{bits} {a} to i{other}", pick(&["", "", "nuw", "nsw"], detail)),
                other,
            ),
            4..=7 if bits == 1 => (
                format!(
                    "select i1 {a}, i{other} {}, i{other} {}",
                    self.operand(other, detail),
                    self.operand(other, third)
                ),
                other,
            ),
            4 => (
                format!(
                    "call i{bits} @llvm.{}.i{bits}(i{bits} {p}, i{bits} {q})",
                    pick(&["umin", "umax", "smin", "smax"], detail)
                ),
                bits,
            ),
            _ => (format!("{} i{bits} {p}, {q}", pick(BINARY, detail)), bits),
        };
        let name = format!("%v{}", self.values.len());
        self.text += &format!("  {name} = {text}\n");
        self.values.push((name, bits));
    }
}
