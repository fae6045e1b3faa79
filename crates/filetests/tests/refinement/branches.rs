//! Random functions without loops, whose blocks are small enough to be merged and speculated.

use proptest::prelude::*;

use super::generate::{BINARY, PREDICATES, pick};

pub fn function() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<[u8; 8]>(), 3..9).prop_map(|blocks| {
        let mut graph = Graph { sources: vec![Vec::new(); blocks.len() + 1], text: String::new() };
        blocks.iter().enumerate().for_each(|(index, &choices)| graph.add(index, choices));
        let (last, merged) = (blocks.len(), graph.phi(blocks.len()));
        format!(
            "target datalayout = \"n4:8:32\"\ndefine i4 @f(i4 %x, i4 %y) \"no-jump-tables\"=\"true\" {{\n\
             %cell = alloca i4\nstore i4 0, ptr %cell\nbr label %b0\n{}b{last}:\n{merged}\
             %held = load i4, ptr %cell\n%result = xor i4 %p{last}, %held\nret i4 %result\n}}\n",
            graph.text
        )
    })
}

struct Graph {
    /// The phi entries of each block.
    sources: Vec<Vec<String>>,
    text: String,
}

impl Graph {
    fn phi(&self, block: usize) -> String {
        match &self.sources[block][..] {
            [] => format!("%p{block} = add i4 %x, 0\n"),
            entries => format!("%p{block} = phi i4 {}\n", entries.join(", ")),
        }
    }

    fn add(&mut self, n: usize, [work, op, exit, test, left, right, passed, spread]: [u8; 8]) {
        let has_phi = work % 4 == 0;
        let (constant, own) =
            ((passed % 8).to_string(), if has_phi { format!("%p{n}") } else { "%y".into() });
        let operand = |choice: u8| pick(&["%x", "%x", &own, &constant], choice).to_owned();
        self.text += &format!("b{n}:\n{}", if has_phi { self.phi(n) } else { String::new() });
        let mut value = constant.clone();
        match work / 4 % 6 {
            0 => {
                self.text += &format!(
                    "%v{n} = {} i4 {}, {}\n",
                    pick(BINARY, op),
                    operand(left),
                    operand(right)
                );
                value = format!("%v{n}");
            }
            1 | 2 => self.text += &format!("store i4 {}, ptr %cell\n", operand(op)),
            _ => {}
        }
        let mut edge = |distance: u8| {
            let target = (n + 1 + usize::from(distance)).min(self.sources.len() - 1);
            self.sources[target].push(format!("[{value}, %b{n}]"));
            format!("label %b{target}")
        };
        let terminator = match exit % 8 {
            0..=3 => format!("br {}", edge(pick(&[0, 0, 1, 9], spread))),
            4..=6 => format!(
                "%t{n} = icmp {} i4 {}, {}\nbr i1 %t{n}, {}, {}",
                pick(PREDICATES, test),
                operand(left),
                operand(right | 2),
                edge(spread % 2),
                edge(1 - spread % 2 + spread / 200)
            ),
            _ => {
                let default = edge(spread % 6);
                let cases = (0..2 + test % 4).map(|case| {
                    format!("i4 {}, {}", left % 3 + case * (1 + right % 2), edge(case))
                });
                format!("switch i4 %x, {default} [{}]", cases.collect::<Vec<_>>().join(" "))
            }
        };
        self.text += &format!("{terminator}\n");
    }
}
