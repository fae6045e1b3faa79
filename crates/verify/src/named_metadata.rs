//! Rules for named metadata: the module flags, and the other lists that LLVM knows.

use rustc_hash::FxHashMap;
use wavepass_ir::{Md, Module};

use crate::metadata::Locations;
use crate::nodes::{self, Operand};
use crate::{Check, Fault, Located, Verifier, lossy, require};

// How flags of one name are merged when modules are linked.
const ERROR: u64 = 1;
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

impl Verifier<'_> {
    pub(crate) fn check_named_metadata(&mut self) -> Result<(), Fault> {
        let m = self.m;
        for (&name, list) in &m.named_metadata {
            let name = lossy(&m[name]);
            if name == "llvm.errno.tbaa" && list.is_empty() {
                return Err(Fault {
                    message: format!("!{name} cannot be empty"),
                    origin: Default::default(),
                });
            }
            for &node in list {
                self.check_entry(&name, node).at_node(m, node)?;
            }
        }
        self.debug_info.check_lists();
        check_flags(m)
    }

    fn check_entry(&mut self, list: &str, node: Md) -> Check {
        let m = self.m;
        match list {
            "llvm.ident" | "llvm.commandline" => require!(
                matches!(*m.md_operands(node), [text] if nodes::is_string(m, text)),
                "each entry of !{list} must hold one string"
            ),
            "llvm.errno.tbaa" => self.tbaa.check_tag(m, node)?,
            _ => {}
        }
        self.visit_node(node, Locations::Allowed)
    }
}

fn check_flags(m: &Module) -> Result<(), Fault> {
    let flags = m.named_nodes("llvm.module.flags");
    let mut values = FxHashMap::default();
    for &flag in flags {
        check_flag(m, flag, &mut values).at_node(m, flag)?;
    }
    flags.iter().try_for_each(|&flag| check_dependence(m, flag, &values).at_node(m, flag))
}

fn check_flag<'m>(m: &'m Module, flag: Md, values: &mut FxHashMap<&'m [u8], Operand>) -> Check {
    let &[behaviour, key, value] = m.md_operands(flag) else {
        return Err("a module flag needs a behaviour, a name and a value".to_owned());
    };
    let behaviour = nodes::int(m, behaviour).map_or(0, |it| it.limited(u64::MAX));
    require!(
        (ERROR..=MIN).contains(&behaviour),
        "the behaviour of a module flag is a number from 1 to 8"
    );
    let key = nodes::string(m, key).ok_or("the name of a module flag must be a string")?;
    let (name, number) = (lossy(key), nodes::int(m, value));
    let (fits, wanted) = match (behaviour, &*name) {
        (REQUIRE, _) => (
            matches!(*nodes::operands(m, value), [other, _] if nodes::is_string(m, other)),
            "the name and the value of another flag",
        ),
        (MIN, _) => (number.is_some_and(|it| !it.is_negative()), "an integer that is not negative"),
        (MAX, _) | (_, "wchar_size" | "SemanticInterposition") => (number.is_some(), "an integer"),
        (_, "CG Profile") => (
            nodes::operands(m, value).iter().all(|&edge| is_profile_edge(m, edge)),
            "a list of nodes that each hold two functions and a count",
        ),
        (APPEND | APPEND_UNIQUE, _) => (nodes::is_node(m, value), "a node"),
        _ => (true, ""),
    };
    require!(fits, "the value of the module flag \"{name}\" must be {wanted}");
    require!(
        behaviour == REQUIRE || values.insert(key, value).is_none(),
        "the module flag \"{name}\" is set twice"
    );
    require!(
        name != "Linker Options" || !m.named_nodes("llvm.linker.options").is_empty(),
        "the module flag \"Linker Options\" is now !llvm.linker.options"
    );
    Ok(())
}

fn is_profile_edge(m: &Module, edge: Operand) -> bool {
    let is_end = |it: Operand| {
        it.is_none()
            || nodes::value(m, it)
                .is_some_and(|it| m.strip_pointer_casts(it).as_function().is_some())
    };
    let is_count = |it| nodes::value(m, it).is_some_and(|it| m.is_int(m.ty(it)));
    matches!(*nodes::operands(m, edge), [from, to, count] if is_end(from) && is_end(to) && is_count(count))
}

/// What one well-formed flag needs of the others.
fn check_dependence(m: &Module, flag: Md, values: &FxHashMap<&[u8], Operand>) -> Check {
    const PAIR: [&[u8]; 2] = [b"aarch64-elf-pauthabi-platform", b"aarch64-elf-pauthabi-version"];
    let &[behaviour, key, value] = m.md_operands(flag) else { return Ok(()) };
    if nodes::int(m, behaviour).is_some_and(|it| it.low_u64() == REQUIRE)
        && let &[other, wanted] = nodes::operands(m, value)
    {
        let other = nodes::string(m, other).unwrap_or_default();
        require!(
            values.get(other) == Some(&wanted),
            "the module flag \"{}\" lacks the value required",
            lossy(other)
        );
    }
    if nodes::string(m, key).is_some_and(|key| PAIR.contains(&key)) {
        let [platform, version] =
            PAIR.map(|key| values.get(key).is_some_and(|&it| nodes::is_int(m, it)));
        require!(platform == version, "the two aarch64-elf-pauthabi module flags go together");
    }
    Ok(())
}
