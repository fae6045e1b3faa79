//! Entries of `!llvm.module.flags` whose names, values or ways of merging have changed.

use wavepass_ir::{Arch, AttrPlace, Attribute, Function, Md, Module, Triple, Type};

const NAME: &str = "llvm.module.flags";

// How a flag merges when modules are linked.
const ERROR: u64 = 1;
const OVERRIDE: u64 = 4;
const MAX: u64 = 7;
const MIN: u64 = 8;

pub(super) fn upgrade(module: &mut Module) {
    let collection = module.module_flag("Objective-C Garbage Collection");
    let packed = collection.and_then(|value| module.md_as_int(value)).filter(|int| int.bits() != 8);
    let packed = packed.map(|int| (int.low_u64() as u32).to_le_bytes());
    replace_each(module, upgrade_flag);

    let lacks_properties = module.module_flag("Objective-C Class Properties").is_none();
    if lacks_properties && module.module_flag("Objective-C Image Info Version").is_some() {
        append(module, OVERRIDE, "Objective-C Class Properties", Type::I32, 0);
    }
    // Swift once kept its versions in the upper bytes of that flag.
    if let Some([_, abi, minor, major]) = packed.filter(|bytes| bytes[1..] != [0; 3]) {
        append(module, ERROR, "Swift ABI Version", Type::I32, abi);
        append(module, ERROR, "Swift Major Version", Type::I8, major);
        append(module, ERROR, "Swift Minor Version", Type::I8, minor);
    }
}

/// A flag's way of merging, key and value.
type Flag = [Option<Md>; 3];

/// Replaces each flag for which `change`, given its key, returns another.
fn replace_each(module: &mut Module, change: impl Fn(&mut Module, &[u8], Flag) -> Option<Flag>) {
    for (index, node) in module.named_nodes(NAME).to_vec().into_iter().enumerate() {
        let Ok(flag) = Flag::try_from(module.md_operands(node)) else { continue };
        let key = flag[1].and_then(|key| module.md_text(key)).unwrap_or_default().to_vec();
        if let Some(changed) = change(module, &key, flag) {
            let (name, node) = (module.symbol(NAME), module.md_tuple(&changed));
            module.named_metadata[&name][index] = node;
        }
    }
}

fn upgrade_flag(module: &mut Module, name: &[u8], [merge, key, value]: Flag) -> Option<Flag> {
    let merging = merge.and_then(|merge| module.md_as_int(merge)?.to_u64());
    let signs = name == b"branch-target-enforcement" || name.starts_with(b"sign-return-address");
    Some(match (name, merging) {
        (b"PIC Level", Some(ERROR | MAX)) => [int(module, Type::I32, MIN), key, value],
        (b"PIE Level", Some(ERROR)) => [int(module, Type::I32, MAX), key, value],
        (_, Some(ERROR)) if signs => [int(module, Type::I32, MIN), key, value],
        (b"amdgpu_code_object_version", _) => {
            [merge, Some(module.md_string("amdhsa_code_object_version")), value]
        }
        (b"Objective-C Image Info Section", _) => {
            let mut section = module.md_text(value?).filter(|text| text.contains(&b' '))?.to_vec();
            section.retain(|&byte| byte != b' ');
            [merge, key, Some(module.md_string(section))]
        }
        (b"Objective-C Garbage Collection", _) => {
            let packed = module.md_as_int(value?).filter(|int| int.bits() != 8)?.low_u64();
            [int(module, Type::I32, ERROR), key, int(module, Type::I8, packed)]
        }
        _ => return None,
    })
}

fn int(module: &mut Module, ty: Type, value: u64) -> Option<Md> {
    let constant = module.const_u64(ty, value);
    Some(module.md_value(constant))
}

fn append(module: &mut Module, merging: u64, key: &str, ty: Type, value: u8) {
    let flag = [
        int(module, Type::I32, merging),
        Some(module.md_string(key)),
        int(module, ty, value.into()),
    ];
    let (name, node) = (module.symbol(NAME), module.md_tuple(&flag));
    module.named_metadata.entry(name).or_default().push(node);
}

const SIGN: &str = "sign-return-address";
const SIGN_KEY: &str = "sign-return-address-key";
const SIGN_ALL: &str = "sign-return-address-all";
const SIGN_WITH_B: &str = "sign-return-address-with-bkey";
const PROTECTIONS: [&str; 3] =
    ["branch-target-enforcement", "branch-protection-pauth-lr", "guarded-control-stack"];

/// On Arm, copies the flags for branch protection to each function, and sets them to 2 for "done".
pub(super) fn spread_branch_protection(module: &mut Module) {
    use Arch::*;
    let on_arm = matches!(
        Triple::parse(&module.triple).arch,
        Arm | ArmBe | Aarch64 | Aarch64Be | Aarch64_32
    );
    let keys = PROTECTIONS.into_iter().chain([SIGN, SIGN_ALL, SIGN_WITH_B]);
    if !on_arm || keys.clone().any(|key| module.module_flag_int(key) == Some(2)) {
        return;
    }
    let is_on = |key| module.module_flag_int(key) == Some(1);
    let on: Vec<&str> =
        keys.filter(|&key| is_on(key) && (!key.starts_with(SIGN) || is_on(SIGN))).collect();
    for function in module.definitions().collect::<Vec<_>>() {
        protect(module, function, &on);
    }
    replace_each(module, |module, name, [_, key, _]| {
        let spread = on.iter().any(|key| key.as_bytes() == name);
        spread.then(|| [int(module, Type::I32, MIN), key, int(module, Type::I32, 2)])
    });
}

fn protect(module: &mut Module, function: Function, on: &[&str]) {
    let own = |key| module.function_string_attr(function, key);
    let mut changes = Vec::new();
    if on.contains(&SIGN) {
        let scope = if on.contains(&SIGN_ALL) { "all" } else { "non-leaf" };
        let key = if on.contains(&SIGN_WITH_B) { "b_key" } else { "a_key" };
        let defaults = [(SIGN, Some(scope)), (SIGN_KEY, Some(key))];
        changes.extend(defaults.into_iter().filter(|(key, _)| own(key).is_none()));
    } else if own(SIGN) == Some(b"none") {
        changes.extend([(SIGN, None), (SIGN_KEY, None)]);
    }
    for key in PROTECTIONS {
        match own(key) {
            Some(b"false") => changes.push((key, None)),
            Some(b"true") => changes.push((key, Some(""))),
            None if on.contains(&key) => changes.push((key, Some(""))),
            _ => {}
        }
    }
    for (key, value) in changes {
        let symbol = module.symbol(key);
        let same = |old: &Attribute| matches!(*old, Attribute::String { key, .. } if key == symbol);
        let rest = module.without_attrs(module[function].attrs, AttrPlace::Function, same);
        let new = value.map(|value| module.string_attribute(key, value));
        module[function].attrs = module.with_attrs(rest, AttrPlace::Function, new);
    }
}
