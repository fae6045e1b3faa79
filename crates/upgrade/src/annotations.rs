//! `!nvvm.annotations`, most of which have become attributes and a calling convention.

use rustc_hash::FxHashSet;
use wavepass_ir::{AttrKind, AttrPlace, Attribute, CallingConv, Function, Md, Module, Value};

const NAME: &str = "nvvm.annotations";

/// Each node is a global, then pairs of a key and a value. The pairs that have no new form stay.
pub(super) fn upgrade(module: &mut Module) {
    let mut seen = FxHashSet::default();
    let mut remaining = Vec::new();
    for node in module.named_nodes(NAME).to_vec().into_iter().filter(|&node| seen.insert(node)) {
        let operands = module.md_operands(node).to_vec();
        let subject = module.md_operand(node, 0).and_then(|subject| module.md_as_value(subject));
        let Some(subject) = subject.and_then(Value::as_global) else { continue };
        let mut kept = vec![operands[0]];
        for pair in operands[1..].chunks(2) {
            let applied = match (subject.value().as_function(), pair) {
                (Some(function), &[Some(key), Some(value)]) => apply(module, function, key, value),
                _ => None,
            };
            if applied.is_none() {
                kept.extend(pair);
            }
        }
        if kept.len() > 1 {
            remaining.push(module.md_tuple(&kept));
        }
    }
    let name = module.symbol(NAME);
    if let Some(nodes) = module.named_metadata.get_mut(&name) {
        *nodes = remaining;
    }
}

fn apply(module: &mut Module, function: Function, key: Md, value: Md) -> Option<()> {
    let key = module.md_text(key)?.to_vec();
    if key == b"grid_constant" {
        return mark_grid_constants(module, function, value);
    }
    let number = module.md_as_int(value)?.to_u64()?;
    let (attribute, text) = match &key[..] {
        b"kernel" => {
            if number != 0 {
                module[function].conv = CallingConv::PTX_KERNEL;
            }
            return Some(());
        }
        b"align" => {
            let align = Attribute::Int(AttrKind::StackAlignment, number & 0xFFFF);
            (number & 0xFFFF).is_power_of_two().then_some(())?;
            return add_at(module, function, number >> 16, align);
        }
        b"maxclusterrank" | b"cluster_max_blocks" => ("nvvm.maxclusterrank", number.to_string()),
        b"minctasm" => ("nvvm.minctasm", number.to_string()),
        b"maxnreg" => ("nvvm.maxnreg", number.to_string()),
        [stem @ .., axis @ b'x'..=b'z'] => {
            let attribute = match stem {
                b"maxntid" => "nvvm.maxntid",
                b"reqntid" => "nvvm.reqntid",
                b"cluster_dim_" => "nvvm.cluster_dim",
                _ => return None,
            };
            let old = module.function_string_attr(function, attribute).unwrap_or_default();
            (attribute, with_axis(&String::from_utf8_lossy(old), (axis - b'x').into(), number))
        }
        _ => return None,
    };
    module.add_function_attr(function, module.string_attribute(attribute, text));
    Some(())
}

/// Sets one number of `x,y,z`. Those before it that are missing are 1.
fn with_axis(old: &str, axis: usize, number: u64) -> String {
    let mut sizes: Vec<&str> = old.split_terminator(',').take(3).map(str::trim).collect();
    sizes.resize(sizes.len().max(axis + 1), "1");
    let number = number.to_string();
    sizes[axis] = &number;
    sizes.join(",")
}

fn mark_grid_constants(module: &mut Module, function: Function, positions: Md) -> Option<()> {
    for position in module.md_tuple_operands(positions)?.to_vec() {
        let position = module.md_as_int(position?)?.to_u64()?;
        add_at(module, function, position, module.string_attribute("nvvm.grid_constant", ""))?;
    }
    Some(())
}

/// Position 0 is the result, and the parameters count from 1.
fn add_at(
    module: &mut Module,
    function: Function,
    position: u64,
    attribute: Attribute,
) -> Option<()> {
    let position =
        usize::try_from(position).ok().filter(|&at| at <= module.args(function).len())?;
    let place = position.checked_sub(1).map_or(AttrPlace::Return, AttrPlace::Param);
    module[function].attrs = module.with_attrs(module[function].attrs, place, [attribute]);
    Some(())
}
