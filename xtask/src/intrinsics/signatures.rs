//! Rewrites LLVM's byte codes for signatures in the notation of `ir`'s `intrinsics/pattern.rs`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::{numbers, section};

/// The signature of each intrinsic, in LLVM's order.
pub fn read(source: &str) -> Result<Vec<String>> {
    let names: BTreeMap<i64, &str> = section(source, "GET_INTRINSIC_IITINFO", "#endif")?
        .lines()
        .filter_map(|line| line.trim().strip_prefix("IIT_")?.split_once(" = "))
        .map(|(name, code)| (numbers(code)[0], name))
        .collect();
    let long = numbers(section(source, "IIT_LongEncodingTable[] = {", "};")?);
    let signature = |entry: &str| {
        if let Some(offset) = entry.strip_prefix("(1U<<15) | ") {
            return Decoder { names: &names, codes: &long[offset.parse()?..] }.signature();
        }
        let nibbles = entry.trim_start_matches("0x").chars().rev();
        let codes: Vec<_> = nibbles.filter_map(|digit| digit.to_digit(16)).map(i64::from).collect();
        Decoder { names: &names, codes: &codes }.signature()
    };
    section(source, "IIT_Table[] = {", "};")?.split(',').map(str::trim).map(signature).collect()
}

struct Decoder<'a> {
    names: &'a BTreeMap<i64, &'a str>,
    codes: &'a [i64],
}

impl Decoder<'_> {
    /// Zeros at the end are left out of a short entry.
    fn next(&mut self) -> i64 {
        self.codes.split_off_first().copied().unwrap_or(0)
    }

    /// The overloaded type that the next code refers to.
    fn overload(&mut self) -> i64 {
        self.next() >> 3
    }

    fn signature(mut self) -> Result<String> {
        let mut text = self.pattern()?;
        while self.codes.first().is_some_and(|&code| code != 0) {
            text += &self.pattern()?;
        }
        Ok(text)
    }

    fn pattern(&mut self) -> Result<String> {
        let code = self.next();
        let name = *self.names.get(&code).with_context(|| format!("no type has code {code}"))?;
        if let Some(text) = fixed_pattern(name) {
            return Ok(text.into());
        }
        Ok(match name {
            "ANYPTR" => format!("p{}", self.next()),
            "STRUCT" => {
                let count = self.next() + 2;
                let fields: Result<String> = (0..count).map(|_| self.pattern()).collect();
                format!("r{count}{}", fields?)
            }
            "SCALABLE_VEC" => self.pattern()?.replacen('v', "s", 1),
            "ARG" => {
                let code = self.next();
                format!("{}{}", char::from(b"AIFVP==="[code as usize & 7]), code >> 3)
            }
            "EXTEND_ARG" => format!("E{}", self.overload()),
            "TRUNC_ARG" => format!("T{}", self.overload()),
            "VEC_ELEMENT" => format!("L{}", self.overload()),
            "VEC_OF_BITCASTS_TO_INT" => format!("B{}", self.overload()),
            "SUBDIVIDE2_ARG" => format!("S{},1", self.overload()),
            "SUBDIVIDE4_ARG" => format!("S{},2", self.overload()),
            "SAME_VEC_WIDTH_ARG" => format!("W{}{}", self.overload(), self.pattern()?),
            "ONE_NTH_ELTS_VEC_ARG" => format!("D{},{}", self.next(), self.next()),
            "VEC_OF_ANYPTRS_TO_ELT" => format!("G{},{}", self.next(), self.next()),
            _ => match (&name[..1], name[1..].parse::<u32>()) {
                ("I", Ok(bits)) => format!("i{bits}"),
                ("V", Ok(lanes)) => format!("v{lanes}{}", self.pattern()?),
                _ => bail!("the type code IIT_{name} is new"),
            },
        })
    }
}

fn fixed_pattern(name: &str) -> Option<&'static str> {
    Some(match name {
        "Done" => "_",
        "VARARG" => ".",
        "TOKEN" => "t",
        "METADATA" => "m",
        "F16" => "h",
        "BF16" => "b",
        "F32" => "f",
        "F64" => "d",
        "F128" => "q",
        "PPCF128" => "w",
        "AMX" => "x",
        "MMX" => "v1i64",
        "AARCH64_SVCOUNT" => "c",
        "EMPTYSTRUCT" => "r0",
        "PTR" => "p0",
        "EXTERNREF" => "p10",
        "FUNCREF" => "p20",
        _ => return None,
    })
}
