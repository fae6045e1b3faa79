//! Rules for the attributes of a function or a call as a whole.

use wavepass_ir::AttrKind::*;
use wavepass_ir::{AttrKind, AttrPlace, AttrSet, Attribute, Attributes, FunctionType, Module};

use crate::attributes::{check_exclusive, kinds};
use crate::{Check, lossy, require};

const EXCLUSIVE: &[(AttrKind, AttrKind)] = &[
    (NoInline, AlwaysInline),
    (OptimizeNone, OptimizeForSize),
    (OptimizeNone, MinSize),
    (OptimizeNone, OptimizeForDebugging),
    (OptimizeForDebugging, OptimizeForSize),
    (OptimizeForDebugging, MinSize),
    (SanitizeRealtime, SanitizeRealtimeBlocking),
];

/// Groups of which a function has one at most, without their prefix `aarch64_`.
const EXCLUSIVE_STATES: [&[&str]; 3] = [
    &["pstate_sm_enabled", "pstate_sm_compatible"],
    &["new_za", "in_za", "inout_za", "out_za", "preserves_za", "za_state_agnostic"],
    &["new_zt0", "in_zt0", "inout_zt0", "out_zt0", "preserves_zt0", "za_state_agnostic"],
];

const BOOLEAN: &[&str] = &["", "true", "false"];
const DENORMAL_MODES: &[&str] = &["", "ieee", "preserve-sign", "positive-zero", "dynamic"];

// The bits of `allockind`.
const ALLOC: u64 = 1;
const REALLOC: u64 = 2;
const FREE: u64 = 4;
const UNINITIALIZED: u64 = 8;
const ZEROED: u64 = 16;

pub(crate) fn check(m: &Module, set: AttrSet, signature: &FunctionType) -> Check {
    let attrs = &m[set];
    for kind in kinds(attrs) {
        require!(kind.applies_to_functions(), "'{}' cannot be on a function", kind.keyword());
    }
    check_exclusive(attrs, EXCLUSIVE)?;
    require!(!attrs.has(OptimizeNone) || attrs.has(NoInline), "'optnone' needs 'noinline'");
    check_booleans(m, attrs)?;
    attrs.iter().try_for_each(|attribute| match *attribute {
        Attribute::Int(AllocSize, packed) => check_alloc_size(m, packed, signature),
        Attribute::Int(AllocKind, bits) => check_alloc_kind(bits),
        Attribute::Int(VScaleRange, packed) => check_vscale((packed >> 32) as u32, packed as u32),
        Attribute::String { key, value } => {
            check_string(m, set, &lossy(&m[key]), &lossy(&m[value]), signature)
        }
        _ => Ok(()),
    })
}

/// The string attributes that LLVM knows to be true or false, wherever they stand.
pub(crate) fn check_booleans(m: &Module, attrs: &Attributes) -> Check {
    for attribute in attrs.iter() {
        if let Attribute::String { key, value } = *attribute
            && let b"allow_direct_access_in_hot_patch_function"
            | b"less-precise-fpmad"
            | b"loader-replaceable"
            | b"marked_for_windows_hot_patching"
            | b"no-infs-fp-math"
            | b"no-inline-line-tables"
            | b"no-jump-tables"
            | b"no-nans-fp-math"
            | b"no-signed-zeros-fp-math"
            | b"profile-sample-accurate"
            | b"use-sample-profile" = &m[key]
        {
            one_of(&lossy(&m[key]), &lossy(&m[value]), BOOLEAN)?;
        }
    }
    Ok(())
}

fn check_alloc_size(m: &Module, packed: u64, signature: &FunctionType) -> Check {
    let count = Some(packed as u32).filter(|&index| index != u32::MAX);
    for index in [(packed >> 32) as u32].into_iter().chain(count) {
        require!(
            signature.params.get(index as usize).is_some_and(|&ty| m.is_int(ty)),
            "'allocsize' names parameter {index}, which must exist and be an integer"
        );
    }
    Ok(())
}

fn check_alloc_kind(bits: u64) -> Check {
    let action = bits & (ALLOC | REALLOC | FREE);
    require!(action.is_power_of_two(), "'allockind' needs just one of alloc, realloc and free");
    require!(action != FREE || bits == FREE, "'allockind(\"free\")' takes no modifier");
    require!(
        bits & UNINITIALIZED == 0 || bits & ZEROED == 0,
        "'allockind' cannot be both zeroed and uninitialized"
    );
    Ok(())
}

fn check_vscale(least: u32, most: u32) -> Check {
    require!(
        least.is_power_of_two() && (most == 0 || most.is_power_of_two() && least <= most),
        "'vscale_range' needs powers of two, the smaller first"
    );
    Ok(())
}

fn check_string(
    m: &Module,
    set: AttrSet,
    key: &str,
    value: &str,
    signature: &FunctionType,
) -> Check {
    match key {
        "frame-pointer" => {
            one_of(key, value, &["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"])?;
        }
        "sign-return-address" => one_of(key, value, &["all", "non-leaf", "none"])?,
        "sign-return-address-key" => {
            one_of(key, value, &["a_key", "b_key"])?;
            let signs = m.string_attr(set, "sign-return-address").is_some();
            require!(signs, "\"{key}\" needs \"sign-return-address\"");
        }
        "branch-target-enforcement" | "branch-protection-pauth-lr" | "guarded-control-stack" => {
            one_of(key, value, BOOLEAN)?;
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            value.splitn(2, ',').try_for_each(|mode| one_of(key, mode, DENORMAL_MODES))?;
        }
        "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => {
            require!(unsigned(value).is_some(), "\"{key}\" needs a number, not \"{value}\"");
        }
        "patchable-function-entry-section" => require!(!value.is_empty(), "\"{key}\" is empty"),
        "target-features" if !value.is_empty() => {
            if let Some(bare) = value.split(',').find(|it| !it.starts_with(['+', '-'])) {
                return Err(format!("the target feature \"{bare}\" must start with '+' or '-'"));
            }
        }
        "modular-format" => check_modular_format(value, signature)?,
        "alloc-variant-zeroed" => check_zeroed_variant(m, set, value, signature)?,
        "vector-function-abi-variant" => require!(
            is_vector_variant(value, signature).is_some(),
            "\"{value}\" is not the name of a vector variant of this function"
        ),
        _ => check_state(m, set, key)?,
    }
    Ok(())
}

fn one_of(key: &str, value: &str, allowed: &[&str]) -> Check {
    require!(
        allowed.contains(&value),
        "\"{key}\" cannot be \"{value}\": it is one of {}",
        allowed.iter().copied().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

fn unsigned(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn check_state(m: &Module, set: AttrSet, key: &str) -> Check {
    let Some(state) = key.strip_prefix("aarch64_") else { return Ok(()) };
    let groups = EXCLUSIVE_STATES.into_iter().filter(|group| group.contains(&state));
    for other in groups.flatten().filter(|&&other| other != state) {
        let other = format!("aarch64_{other}");
        require!(
            m.string_attr(set, &other).is_none(),
            "\"{key}\" and \"{other}\" contradict each other"
        );
    }
    Ok(())
}

fn check_modular_format(value: &str, signature: &FunctionType) -> Check {
    let parts: Vec<&str> = value.split(',').collect();
    require!(parts.len() >= 5, "\"modular-format\" needs at least five parts");
    let last = signature.params.len() + usize::from(signature.variadic);
    require!(
        unsigned(parts[2]).is_some_and(|first| (1..=last).contains(&(first as usize))),
        "the third part of \"modular-format\" must be the number of a parameter, from 1"
    );
    Ok(())
}

fn check_zeroed_variant(m: &Module, set: AttrSet, name: &str, signature: &FunctionType) -> Check {
    require!(!name.is_empty(), "\"alloc-variant-zeroed\" is empty");
    let Some(variant) = m.find_function(name) else { return Ok(()) };
    let family = m.string_attr(set, "alloc-family");
    let kind = m.attrs_at(m[variant].attrs, AttrPlace::Function).int(AllocKind);
    require!(
        (family.is_none() || family == m.function_string_attr(variant, "alloc-family"))
            && kind.is_some_and(|bits| bits & ZEROED != 0)
            && m.signature(m[variant].ty) == signature,
        "\"alloc-variant-zeroed\" must name a zeroing allocator of the same type and family"
    );
    Ok(())
}

/// Reads `_ZGV<isa><mask><lanes><parameters>_<scalar name>[(<vector name>)]`.
fn is_vector_variant(name: &str, signature: &FunctionType) -> Option<()> {
    let rest = name.strip_prefix("_ZGV")?;
    let internal = rest.strip_prefix("_LLVM_");
    let rest = internal.or(rest.get(1..))?.strip_prefix(['M', 'N'])?;
    let (shape, names) = rest.split_once('_')?;
    let params = shape.strip_prefix('x').unwrap_or(shape.trim_start_matches(char::is_numeric));
    let lanes = &shape[..shape.len() - params.len()];
    let (scalar, redirected) = match names.split_once('(') {
        Some((scalar, vector)) => (scalar, !vector.strip_suffix(')')?.is_empty()),
        None => (names, internal.is_none()),
    };
    let count = params.matches(['v', 'l', 'R', 'L', 'U', 'u']).count();
    let known = params.chars().all(|c| c.is_ascii_digit() || "vlRLUusna".contains(c));
    let has_lanes = lanes == "x" || unsigned(lanes)? > 0;
    let fits = count > 0 && count == signature.params.len();
    (known && has_lanes && fits && redirected && !scalar.is_empty()).then_some(())
}
