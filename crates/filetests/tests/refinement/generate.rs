//! Random straight-line functions, in which each instruction tends to use the last few, and which
//! often hold the shapes that rules look for.

use proptest::prelude::*;

pub const BINARY: &[&str] = &[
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
pub const PREDICATES: &[&str] =
    &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "samesign ult"];
const WIDTHS: [u32; 3] = [1, 4, 8];

/// Instructions, apart by `;`. `$n` is the result of the nth, and `A` is the latest `i4`. The other
/// capitals are filled at random: `V` a value, `C` a constant, `O` an operation, `P` a predicate,
/// `D` a sum or a difference, `L` logic, `S` a shift, `M` an extreme. Lower case repeats the last.
const SHAPES: &[&str] = &[
    "icmp P i4 A, C; icmp P i4 A, C; L i1 $0, $1",
    "icmp P i4 A, C; icmp p i4 V, c; L i1 $0, $1",
    "icmp P i4 A, %y; icmp P i4 V, V; select i1 $0, i1 $1, i1 false",
    "icmp P i4 A, C; icmp P i4 V, V; select i1 $0, i1 true, i1 $1; xor i1 $2, true",
    "icmp P i4 A, C; icmp P i4 V, V; icmp P i4 A, V; L i1 $0, $1; L i1 $3, $2",
    "icmp P i4 A, C; icmp P i4 %y, C; icmp P i4 %y, V; select i1 $0, i1 $1, i1 false; select i1 $3, i1 $2, i1 false",
    "and i4 A, C; icmp P i4 $0, C; and i4 A, C; icmp P i4 $2, C; L i1 $1, $3",
    "and i4 A, C; icmp P i4 $0, 0; select i1 $1, i4 C, i4 C",
    "and i4 A, C; icmp P i4 $0, 0; O i4 %y, C; select i1 $1, i4 %y, i4 $2",
    "O i4 A, V; icmp P i4 A, V; select i1 $1, i4 $0, i4 V",
    "O i4 %y, C; icmp P i4 A, %y; select i1 $1, i4 A, i4 $0",
    "O i4 A, %y; O i4 %y, A; icmp P i4 A, %y; select i1 $2, i4 $0, i4 $1",
    "icmp P i4 A, C; icmp P i4 %y, C; L i1 $0, $1; select i1 $0, i4 V, i4 V; select i1 $2, i4 $3, i4 V",
    "O i4 A, V; o i4 %y, V; icmp P i4 $0, $1",
    "O i4 A, C; o i4 %y, c; icmp P i4 $0, $1",
    "O i4 A, V; icmp P i4 $0, A",
    "O i4 C, A; O i4 $0, C; icmp P i4 $1, C",
    "call i4 @llvm.M.i4(i4 A, i4 V); icmp P i4 $0, V",
    "call i4 @llvm.M.i4(i4 A, i4 C); icmp P i4 A, C; select i1 $1, i4 $0, i4 c",
    "O i4 A, C; call i4 @llvm.M.i4(i4 $0, i4 C); call i4 @llvm.M.i4(i4 $1, i4 V)",
    "S i4 A, C; O i4 $0, V; s i4 %y, c; O i4 $1, $2",
    "S i4 A, C; L i4 $0, V; S i4 $1, C",
    "L i4 A, V; L i4 $0, V; L i4 $1, V",
    "urem i4 A, 3; udiv i4 A, 3; urem i4 $1, C; mul i4 $2, 3; D i4 $0, $3",
    "srem i4 A, 3; sdiv i4 A, 3; srem i4 $1, C; mul i4 $2, 3; D i4 $0, $3",
    "L i4 A, %y; and i4 A, %y; D i4 $0, $1",
    "sub i4 A, %y; add i4 $0, %x; D i4 $1, %y",
    "D i4 A, C; d i4 %y, C; icmp P i4 $0, $1",
    "add nsw i4 %y, -1; icmp P i4 A, %y; select i1 $1, i4 A, i4 $0",
    "add nuw nsw i4 %y, 1; icmp P i4 A, %y; select i1 $1, i4 A, i4 $0",
    "sub nsw i4 A, %y; sub nsw i4 %y, A; icmp P i4 A, %y; select i1 $2, i4 $0, i4 $1",
    "sub i4 A, %y; icmp P i4 A, %y; select i1 $1, i4 $0, i4 0",
    "D i4 0, A; call i4 @llvm.M.i4(i4 $0, i4 A)",
    "call i4 @llvm.smin.i4(i4 A, i4 C); call i4 @llvm.smax.i4(i4 $0, i4 C)",
    "ashr i4 A, 1; and i4 $0, 7; L i4 $0, $1",
    "trunc i4 A to i1; trunc i4 %y to i1; xor i1 $0, true; xor i1 $1, true; select i1 $2, i1 $3, i1 false",
    "trunc i4 A to i1; xor i1 $0, true; icmp P i4 %y, C; L i1 $1, $2; select i1 $3, i4 %x, i4 %y",
    "sext i4 %y to i8; mul i8 $0, $0; zext i4 A to i8; D i8 $2, $1; and i8 $3, 15",
    "sext i4 %y to i8; sext i4 A to i8; sdiv i8 $0, $1; srem i8 $1, $0; trunc nsw i8 $2 to i4; trunc nsw i8 $3 to i4; icmp P i4 $4, $5",
    "zext i4 A to i8; call i8 @llvm.ctpop.i8(i8 $0)",
    "call i4 @llvm.ctlz.i4(i4 A, i1 true); icmp eq i4 A, 0; select i1 $1, i4 C, i4 $0",
    "call i4 @llvm.ctpop.i4(i4 A); icmp P i4 $0, C",
    "O i4 %y, C; call i4 @llvm.fshl.i4(i4 A, i4 V, i4 $0)",
];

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

pub fn pick<T: Copy>(options: &[T], choice: u8) -> T {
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

    fn push(&mut self, text: &str, bits: u32) {
        let name = format!("%v{}", self.values.len());
        self.text += &format!("  {name} = {text}\n");
        self.values.push((name, bits));
    }

    fn add_shape(&mut self, shape: &str, seed: [u8; 4]) {
        let (first, mut state) = (self.values.len(), u32::from_le_bytes(seed));
        let (latest, known) =
            (self.operand(4, 0), Body { values: self.values.clone(), text: String::new() });
        let mut last = std::collections::HashMap::new();
        for pattern in shape.split("; ") {
            let mut text = String::new();
            for word in pattern.split_inclusive([' ', ',', '.', ')']) {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let ((word, end), choice) = (
                    word.split_at(word.trim_end_matches([' ', ',', '.', ')']).len()),
                    (state >> 24) as u8,
                );
                let filled = match word {
                    "A" => latest.clone(),
                    "V" => known.operand(4, choice - choice % 3 * (choice & 1)),
                    "C" => (i32::from(choice % 16) - 8).to_string(),
                    "O" => pick(BINARY, choice).into(),
                    "D" => pick(&BINARY[..7], choice).into(),
                    "P" => pick(PREDICATES, choice).into(),
                    "L" => pick(&["and", "or", "and", "or", "xor"], choice).into(),
                    "S" => pick(&BINARY[10..17], choice).into(),
                    "M" => pick(&["umin", "umax", "smin", "smax"], choice).into(),
                    _ if word.starts_with('$') => {
                        format!("%v{}", first + word[1..].parse::<usize>().unwrap())
                    }
                    _ => last
                        .get(&word.to_uppercase())
                        .filter(|_| word.len() == 1)
                        .cloned()
                        .unwrap_or(word.to_owned()),
                };
                text += &(filled.clone() + end);
                last.insert(word.to_owned(), filled);
            }
            let mut widths =
                text.split(' ').filter_map(|word| word.strip_prefix('i')?.parse().ok());
            let bits = match &text[..4] {
                "icmp" => Some(1),
                "call" => widths.next(),
                _ => widths.next_back(),
            };
            self.push(&text, bits.unwrap());
        }
    }

    fn add(&mut self, [kind, detail, first, second, third]: [u8; 5]) {
        if kind >= 150 {
            return self.add_shape(pick(SHAPES, detail), [kind, first, second, third]);
        }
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
        self.push(&text, bits);
    }
}
