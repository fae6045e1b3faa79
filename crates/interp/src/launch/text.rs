//! Arguments as people type them, and numbers as they are shown. What is written reads back.

use std::fmt::Write;

use wavepass_ir::{ApInt, FloatKind};

use super::{Argument, Buffer, Fill, Parameter};
use crate::ops::float::{bits_of, value_of};
use crate::{Leaf, Scalar};

const MAX_LISTED: usize = 1 << 22;

const FLOATS: [(FloatKind, [&str; 2]); 4] = [
    (FloatKind::Half, ["half", "f16"]),
    (FloatKind::BFloat, ["bfloat", "bf16"]),
    (FloatKind::Float, ["float", "f32"]),
    (FloatKind::Double, ["double", "f64"]),
];

/// What `=@FILE` stands for.
pub enum FileContents<'a> {
    Text(String),
    /// The elements as they lie in memory.
    Raw(&'a [u8]),
}

type Reading<T> = Result<T, String>;

impl Parameter {
    /// `index` is that of the parameter. The error says what is wrong with `text`.
    pub fn parse<'a>(
        &self,
        index: usize,
        text: &str,
        read_file: &dyn Fn(&str) -> Reading<FileContents<'a>>,
    ) -> Reading<Argument> {
        let text = text.trim();
        if let Some(number) = text.strip_prefix("same:") {
            let earlier = number.parse::<usize>().ok().filter(|it| (1..=index).contains(it));
            return Ok(Argument::Alias(
                earlier.ok_or("'same:' takes the number of an earlier argument")? - 1,
            ));
        }
        let (head, fill) = text
            .split_once('=')
            .map_or((text, None), |(head, fill)| (head.trim_end(), Some(fill.trim())));
        let sized = head
            .strip_suffix(']')
            .and_then(|it| it.rsplit_once('['))
            .filter(|(ty, _)| !ty.is_empty());
        let is_descriptor = self.shape.iter().map(|leaf| leaf.width).eq([32; 4]);
        match sized {
            Some((ty, count)) if self.memory.is_some() || is_descriptor => {
                parse_buffer(ty.trim(), count.trim(), fill, read_file).map(Argument::Buffer)
            }
            Some(_) => Err("it takes a value, and not a buffer".to_owned()),
            None if self.memory.is_some() && !matches!(text, "null" | "poison" | "undef") => {
                Err("a pointer takes a buffer, such as i32[64] or float[64]=iota".to_owned())
            }
            None => self.parse_values(text),
        }
    }

    fn parse_values(&self, text: &str) -> Reading<Argument> {
        let mut words: Vec<&str> =
            words(text).filter(|word| element_named(word).is_none()).collect();
        let len = self.shape.len();
        if words.len() == 1 || len == 0 {
            words = words.repeat(len);
        }
        let is_for_lanes = self.may_diverge && !words.is_empty() && words.len().is_multiple_of(len);
        if words.len() != len && !is_for_lanes {
            return Err(format!(
                "it takes {len} number{}, and not {}",
                if len == 1 { "" } else { "s" },
                words.len()
            ));
        }
        let values = words
            .into_iter()
            .zip(self.shape.iter().cycle())
            .map(|(word, &leaf)| parse_scalar(leaf, word));
        values.collect::<Reading<_>>().map(Argument::Values)
    }

    pub fn spell(&self, argument: &Argument) -> String {
        match argument {
            Argument::Values(values) => list(values.iter().zip(self.shape.iter().copied().cycle())),
            Argument::Alias(earlier) => format!("same:{}", earlier + 1),
            Argument::Buffer(Buffer { element, count, fill }) => {
                let seeded = |name, seed| {
                    if seed == 0 { format!("={name}") } else { format!("={name}:{seed}") }
                };
                let fill = match *fill {
                    Fill::Zeros => String::new(),
                    Fill::Iota => "=iota".to_owned(),
                    Fill::Random(seed) => seeded("random", seed),
                    Fill::Small(seed) => seeded("small", seed),
                    Fill::Edges(seed) => seeded("edges", seed),
                    Fill::Repeat(ref values) => {
                        format!("={}", list(values.iter().map(|it| (it, *element))))
                    }
                };
                let float = FLOATS.iter().find(|(kind, _)| Some(*kind) == element.float);
                let ty = float.map_or_else(
                    || format!("i{}", element.width),
                    |(_, [name, _])| (*name).to_owned(),
                );
                format!("{ty}[{count}]{fill}")
            }
        }
    }
}

/// Unlike the output of a run, it keeps the bits of a NaN.
fn list<'a>(values: impl Iterator<Item = (&'a Scalar, Leaf)>) -> String {
    let mut text = String::new();
    for (value, leaf) in values {
        text += if text.is_empty() { "" } else { "," };
        let is_odd_nan =
            |kind| value_of(kind, &value.bits).is_nan() && value.bits != bits_of(kind, f64::NAN);
        match () {
            () if leaf.float.is_some_and(is_odd_nan) => _ = write!(text, "{:#x}", value.low()),
            () if leaf.space.is_some() && *value == Scalar::int(leaf.width, 0) => text += "null",
            () => spell_scalar(&mut text, leaf, value),
        }
    }
    text
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_whitespace() || ",;<>{}[]".contains(it))
        .filter(|word| !word.is_empty())
}

fn element_named(name: &str) -> Option<Leaf> {
    if let Some((kind, _)) = FLOATS.iter().find(|(_, names)| names.contains(&name)) {
        return Some(Leaf::of_float(*kind));
    }
    let width = name.strip_prefix(['i', 'u'])?.parse().ok();
    width.filter(|it| matches!(it, 1 | 8 | 16 | 32 | 64 | 128)).map(Leaf::int)
}

fn parse_buffer<'a>(
    ty: &str,
    count: &str,
    fill: Option<&str>,
    read_file: &dyn Fn(&str) -> Reading<FileContents<'a>>,
) -> Reading<Buffer> {
    let vector = ty.strip_prefix('<').and_then(|it| it.strip_suffix('>')?.split_once('x'));
    let (len, name) = vector.map_or(("1", ty), |(len, name)| (len.trim(), name.trim()));
    let (element, len) = element_named(name).zip(len.parse::<u16>().ok()).ok_or_else(|| {
        format!("'{ty}' is no type of element: write i8, i16, i32, i64, half, float, double or a vector of them")
    })?;
    let count = match count.parse::<u64>() {
        Ok(count) => Some(count.saturating_mul(u64::from(len).next_power_of_two())),
        Err(_) if count.is_empty() => None,
        Err(_) if count.bytes().all(|it| it.is_ascii_digit()) => Some(u64::MAX),
        Err(_) => return Err(format!("'{count}' is no count of elements")),
    };
    let file = fill.and_then(|it| it.strip_prefix('@'));
    let fill = match file.map(read_file).transpose()? {
        Some(FileContents::Raw(bytes)) => from_bytes(element, bytes)?,
        // A line of a run's output starts with a name.
        Some(FileContents::Text(text)) => {
            parse_list(element, text.split_once('=').map_or(&text, |(_, rest)| rest))?
        }
        None => parse_fill(element, fill.unwrap_or("zeros"))?,
    };
    let listed = if let Fill::Repeat(values) = &fill { Some(values.len() as u64) } else { None };
    match (count, listed) {
        (Some(count), Some(listed)) if listed > count || listed < count && file.is_some() => {
            Err(format!("there are {listed} values for {count} elements"))
        }
        _ => Ok(Buffer {
            element,
            count: count.or(listed).ok_or("the buffer needs a count, as in i32[64]")?,
            fill,
        }),
    }
}

fn parse_fill(element: Leaf, text: &str) -> Reading<Fill> {
    let (name, seed) = text.split_once(':').unwrap_or((text, "0"));
    let seed = || seed.parse().map_err(|_| format!("'{seed}' is no seed"));
    Ok(match name {
        "zeros" | "zero" => Fill::Zeros,
        "iota" => Fill::Iota,
        "random" => Fill::Random(seed()?),
        "small" => Fill::Small(seed()?),
        "edges" => Fill::Edges(seed()?),
        _ => parse_list(element, text)?,
    })
}

fn parse_list(element: Leaf, text: &str) -> Reading<Fill> {
    repeat(words(text).map(|word| parse_scalar(element, word)))
}

fn from_bytes(element: Leaf, bytes: &[u8]) -> Reading<Fill> {
    let size = element.bytes() as usize;
    if !bytes.len().is_multiple_of(size) {
        return Err(format!("the file has {} bytes, but an element has {size}", bytes.len()));
    }
    repeat(bytes.chunks(size).map(|it| {
        Ok(Scalar::from(ApInt::from_le_bytes(8 * size as u32, it)).resized(element.width))
    }))
}

fn repeat(values: impl Iterator<Item = Reading<Scalar>>) -> Reading<Fill> {
    let values: Vec<Scalar> = values.take(MAX_LISTED + 1).collect::<Reading<_>>()?;
    match values.len() {
        0 => Err("there are no values".to_owned()),
        1..=MAX_LISTED => Ok(Fill::Repeat(values)),
        _ => Err(format!("there are more values than the limit of {MAX_LISTED}")),
    }
}

/// Hexadecimal gives the bits, also of a float. An integer may be signed or unsigned.
fn parse_scalar(leaf: Leaf, word: &str) -> Reading<Scalar> {
    let (width, shown) = (leaf.width, || word.chars().take(40).collect::<String>());
    let (is_negative, digits) =
        word.strip_prefix('-').map_or((false, word.trim_start_matches('+')), |it| (true, it));
    let magnitude = match (word, digits.strip_prefix("0x"), leaf.float) {
        ("poison", ..) => return Ok(Scalar::poison(width)),
        ("undef", ..) => return Ok(Scalar::undef(width)),
        ("null" | "false", ..) => Some(ApInt::zero(1)),
        ("true", _, None) => Some(ApInt::one(1)),
        _ if word.len() > 5000 => None,
        (_, Some(hex), kind) if kind.is_none() || !is_negative => ApInt::parse(hex.as_bytes(), 16),
        (_, _, None) => ApInt::parse(digits.as_bytes(), 10),
        (_, _, Some(kind)) => {
            let number = if kind == FloatKind::Float {
                word.parse::<f32>().map(f64::from)
            } else {
                word.parse()
            };
            return number
                .map(|it| bits_of(kind, it).into())
                .map_err(|_| format!("'{}' is no number", shown()));
        }
    };
    let magnitude = magnitude.ok_or_else(|| format!("'{}' is no integer", shown()))?;
    let bits = magnitude.zext_or_trunc(width);
    if magnitude.active_bits() > width || is_negative && bits.ugt(&ApInt::signed_min(width)) {
        return Err(format!("{} does not fit in {width} bits", shown()));
    }
    Ok(if is_negative { bits.neg() } else { bits }.into())
}

/// An integer in signed decimal, or a float in the fewest digits that read back.
pub fn spell_scalar(text: &mut String, leaf: Leaf, value: &Scalar) {
    let Some(kind) = leaf.float.filter(|_| value.is_defined()) else {
        _ = match (value.flaw(), leaf.space) {
            (Some(flaw), _) => text.write_str(flaw),
            (_, Some(_)) => write!(text, "{:#x}", value.bits.low_u128()),
            _ => text.write_str(&value.bits.to_decimal(leaf.width > 1)),
        };
        return;
    };
    let number = value_of(kind, &value.bits);
    let digits = match kind {
        _ if number.is_nan() => "nan".to_owned(),
        FloatKind::Float => format!("{:?}", number as f32),
        FloatKind::Double => format!("{number:?}"),
        _ => {
            let mut rounded =
                (0..5).filter_map(|digits| format!("{number:.digits$e}").parse::<f64>().ok());
            format!("{:?}", rounded.find(|&it| bits_of(kind, it) == value.bits).unwrap_or(number))
        }
    };
    *text += digits.trim_end_matches(".0");
}
