//! Turns the C++ that builds the intrinsics' attribute sets into tables.

use anyhow::{Result, bail};

use super::{numbers, section};
use crate::generated::table;

pub fn tables(source: &str) -> Result<String> {
    let function_sets = section(source, "AttributeSet getIntrinsicFnAttributeSet", "\n}")?;
    let value_sets = section(source, "AttributeSet getIntrinsicArgAttributeSet", "\n}")?;
    let pairs = numbers(section(source, "ArgAttrIdTable[] = {", "};")?);
    let pairs: Vec<_> = pairs.chunks(2).map(|pair| format!("({}, {})", pair[0], pair[1])).collect();
    let ranges = numbers(section(source, "ArgAttributesInfoTable[] = {", "};")?);
    let lists = ranges
        .chunks(2)
        .map(|range| format!("&[{}]", pairs[range[0] as usize..][..range[1] as usize].join(", ")));
    Ok([
        table("FUNCTION_SETS", "&[Spec]", sets(function_sets)?),
        table("VALUE_SETS", "&[Spec]", sets(value_sets)?),
        table("VALUE_SET_LISTS", "&[(u8, u8)]", lists),
    ]
    .concat())
}

/// One slice for each `case` of a switch.
fn sets(switch: &str) -> Result<Vec<String>> {
    let set = |case: &str| {
        let calls = case.lines().filter_map(|line| line.trim().strip_prefix("Attribute::"));
        Ok(format!("&[{}]", calls.map(spec).collect::<Result<Vec<_>>>()?.join(", ")))
    };
    switch.split("  case ").skip(1).map(set).collect()
}

fn spec(call: &str) -> Result<String> {
    let kind =
        call.strip_prefix("get(C, Attribute::").and_then(|rest| rest.split([',', ')']).next());
    Ok(match (kind, &numbers(call)[..]) {
        (Some(kind), []) => format!("Flag({kind})"),
        (Some("Range"), [lower, upper]) => format!("Between({lower}, {upper})"),
        (Some(kind), [value]) => format!("Int({kind}, {value})"),
        (None, [effects]) if call.contains("MemoryEffects") => format!("Int(Memory, {effects})"),
        (None, []) if call.contains("CaptureInfo::none()") => "Int(Captures, 0)".into(),
        _ => bail!("an attribute of an unknown form: {call}"),
    })
}
