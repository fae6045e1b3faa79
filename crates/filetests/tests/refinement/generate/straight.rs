//! Functions of one block, made of the shapes in `shapes.txt` and of single instructions.

use std::collections::HashMap;

use fastrand::Rng;
use wavepass_ir::FloatPredicate;

use super::{DIVISIONS, LOGIC, PREDICATES, SHIFTS, SUMS, fast_math, operation};
use crate::numbers::pick;

/// These feed a shape, or use its result.
const FILLERS: &[&str] = &[
    "O i4 A, V",
    "O i4 A, C",
    "O i4 V, A",
    "icmp P i4 A, V",
    "select i1 B, i4 V, i4 V",
    "select G i1 B, float Y, float Y",
    "E i1 B to i4",
    "F G float X, Y",
    "fcmp G R float X, Y",
];

const ARGUMENTS: [(&str, &str); 7] = [
    ("i1", "%c"),
    ("<2xi4>", "%w"),
    ("<2xi4>", "%v"),
    ("float", "%b"),
    ("float", "%a"),
    ("i4", "%y"),
    ("i4", "%x"),
];

fn shapes() -> impl Iterator<Item = &'static str> {
    include_str!("shapes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Three rounds in four take each shape alone in turn, and the fourth mixes a few.
pub fn function(round: usize, rng: &mut Rng) -> String {
    let shapes: Vec<&str> = shapes().collect();
    if round % 4 < 3 {
        return function_of(&[shapes[round / 4 % shapes.len()]], rng);
    }
    let steps = (0..pick(&[2, 2, 3, 4, 6], rng))
        .map(|index| pick(if index > 0 && rng.bool() { FILLERS } else { &shapes }, rng));
    let mut steps: Vec<&str> = steps.collect();
    rng.shuffle(&mut steps);
    function_of(&steps, rng)
}

/// Each shape works on the results of the one before.
fn function_of(shapes: &[&str], rng: &mut Rng) -> String {
    let values = ARGUMENTS.map(|(ty, name)| (ty.to_owned(), name.to_owned())).to_vec();
    let mut body = Body { values, text: String::new(), rng };
    shapes.iter().for_each(|shape| body.add(shape));
    let used = ARGUMENTS.iter().rev().filter(|(_, name)| body.text.contains(name));
    let params: Vec<String> = used.map(|(ty, name)| format!("{ty} {name}")).collect();
    let (ty, result) = &body.values[body.values.len() - 1];
    format!("define {ty} @f({}) {{\n{}  ret {ty} {result}\n}}\n", params.join(", "), body.text)
        .replace("2xi", "2 x i")
}

struct Body<'r> {
    /// Each type and name.
    values: Vec<(String, String)>,
    text: String,
    rng: &'r mut Rng,
}

impl Body<'_> {
    fn add(&mut self, shape: &str) {
        const ENDS: [char; 5] = [' ', ',', '.', '(', ')'];
        let first = self.values.len();
        let mut last: HashMap<String, String> = HashMap::new();
        for pattern in shape.split("; ") {
            let mut text = String::new();
            for piece in pattern.split_inclusive(ENDS) {
                let (word, end) = piece.split_at(piece.trim_end_matches(ENDS).len());
                let (word, closing) = word.split_at(if word == "C>" { 1 } else { word.len() });
                let filled = match word.strip_prefix('$').and_then(|n| n.parse::<usize>().ok()) {
                    Some(index) => format!("%t{}", first + index),
                    None => self
                        .fill(word, first)
                        .inspect(|filled| {
                            last.insert(word.to_lowercase(), filled.clone());
                        })
                        .or_else(|| last.get(word).cloned())
                        .unwrap_or(word.to_owned()),
                };
                text.extend([&filled, closing, end]);
            }
            let (ty, name) = (result_type(&text), format!("%t{}", self.values.len()));
            let target = if ty == "void" { String::new() } else { format!("{name} = ") };
            self.text += &format!("  {target}{text}\n");
            self.values.push((ty, name));
        }
    }

    /// What a capital stands for. Values come from the first `known`.
    fn fill(&mut self, letter: &str, known: usize) -> Option<String> {
        let rng = &mut *self.rng;
        let recent = |ty: &str, back: usize| {
            let values = self.values[..known].iter().rev().filter(|(other, _)| other == ty);
            values.cycle().nth(back).map(|(_, name)| name.clone())
        };
        let options: &[&str] = match letter {
            "A" => return recent("i4", 0),
            "X" => return recent("float", 0),
            "B" => return recent("i1", 0),
            "V" if rng.u8(..3) > 0 => return recent("i4", rng.usize(..3)),
            "Y" if rng.u8(..3) > 0 => return recent("float", rng.usize(..3)),
            "V" | "C" => return Some(rng.i8(-8..8).to_string()),
            "Z" => {
                return Some(pick(&[3, 96, 240, 504, 516, 519, rng.u32(..1024)], rng).to_string());
            }
            "O" => return Some(operation(rng).into()),
            "G" => return Some(fast_math(rng)),
            "R" => return Some(pick(FloatPredicate::ALL, rng).keyword().into()),
            "W" => {
                let [a, b] = [(); 2].map(|()| pick(&["0", "0", "1", "1", "2", "3", "poison"], rng));
                return Some(format!("<i32 {a}, i32 {b}>"));
            }
            "Y" | "K" => &["0.0", "0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", INFINITY, NAN],
            "D" => SUMS,
            "L" => LOGIC,
            "S" => SHIFTS,
            "Q" => DIVISIONS,
            "P" => PREDICATES,
            "E" => &["zext", "zext", "sext", "sext", "zext nneg"],
            "M" => &["umin", "umax", "smin", "smax"],
            "T" => &["uadd", "sadd", "usub", "ssub", "ushl", "sshl"],
            "F" => &["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv", "fdiv", "frem"],
            "U" => &["fabs", "fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "rint", "round"],
            "N" => &["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"],
            _ => return None,
        };
        Some(pick(options, rng).into())
    }
}

const INFINITY: &str = "0x7FF0000000000000";
const NAN: &str = "0x7FF8000000000000";

fn result_type(inst: &str) -> String {
    let is_type = |word: &&str| {
        ["float", "half", "double", "void", "{i4,i1}"].contains(word)
            || word.starts_with("<2x")
            || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
    };
    let types: Vec<&str> = inst.split(' ').filter(is_type).collect();
    let ty = match inst.split(' ').next() {
        Some("icmp" | "fcmp") if types[0].starts_with('<') => "<2xi1>",
        Some("icmp" | "fcmp") => "i1",
        Some("extractvalue") if inst.ends_with('1') => "i1",
        Some("extractvalue" | "extractelement") => "i4",
        Some("select") => types[1],
        _ if inst.contains(" to ") => types[1],
        _ => types[0],
    };
    ty.to_owned()
}
