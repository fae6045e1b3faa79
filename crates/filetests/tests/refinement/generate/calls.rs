//! A function with internal helpers, which pass each other numbers and pointers and share a variable.

use fastrand::Rng;

use super::{PREDICATES, operation};
use crate::numbers::pick;

const HELPERS: usize = 3;

pub fn module(rng: &mut Rng) -> String {
    let start = "  %p = alloca [2 x i32], align 4
  %q = getelementptr inbounds i8, ptr %p, i64 4
  store i32 %x, ptr %p
  store i32 5, ptr %q
  store i32 %y, ptr @shared
";
    let mut text = format!(
        "define i32 @f(i32 noundef %x, i32 noundef %y) norecurse {{\n{start}{}}}\n",
        body(0, rng)
    );
    for number in 1..=HELPERS {
        let head = format!("define internal i32 @h{number}(i32 %x, i32 %y, ptr %p, ptr %q)");
        text += &format!("{head} {{\n{}}}\n", body(number, rng));
    }
    text + "@shared = internal global i32 0\n@table = internal global [2 x i32] [i32 3, i32 9]\n"
}

/// A helper calls only those after it.
fn body(number: usize, rng: &mut Rng) -> String {
    let mut values: Vec<String> = ["%x", "%y", "1", "7"].map(String::from).into();
    let mut text = String::new();
    let count = rng.usize(2..6);
    for index in 0..count {
        let [a, b] = [(); 2].map(|_| values[rng.usize(..values.len())].clone());
        let [p, q] = [(); 2].map(|_| pick(&["%p", "%q"], rng));
        let place = pick(&[p, p, "@shared", "@table"], rng);
        let inst = match rng.u8(..8) {
            0..3 if number < HELPERS => {
                let callee = rng.usize(number + 1..=HELPERS);
                format!("call i32 @h{callee}(i32 {a}, i32 {b}, ptr {p}, ptr {q})")
            }
            0..5 => format!("load i32, ptr {place}"),
            5 if place != "@table" => {
                text += &format!("  store i32 {a}, ptr {place}\n");
                continue;
            }
            _ => format!("{} i32 {a}, {b}", operation(rng)),
        };
        text += &format!("  %v{index} = {inst}\n");
        values.push(format!("%v{index}"));
    }
    let (last, other) = (&values[values.len() - 1], &values[rng.usize(..values.len())]);
    let predicate = pick(PREDICATES, rng);
    text + &format!(
        "  %test = icmp {predicate} i32 %x, {other}
  br i1 %test, label %yes, label %no
yes:
  ret i32 {last}
no:
  ret i32 {other}
"
    )
}
