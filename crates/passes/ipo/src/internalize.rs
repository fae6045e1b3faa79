//! `internalize`: makes every definition internal, except for the module's public interface.

use rustc_hash::FxHashMap;
use wavepass_analysis::{comdat_of, used_globals};
use wavepass_ir::{
    Comdat, ComdatSelection, DllStorage, Global, Linkage, Module, Triple, Visibility,
};
use wavepass_pipeline::{
    Context, INTERNALIZE_SYMBOLS, Message, ModulePass, Parameters, PassEntry, PassResult,
    Preserved, Switch,
};
use wavepass_target::is_amdgpu_entry_point;

use crate::wildcard::Wildcard;

const PUBLIC: Switch = Switch::text(
    "internalize-public-api-list",
    "patterns",
    "The symbols that internalize leaves alone",
);

pub const PASS: PassEntry = PassEntry::module_with(
    "internalize",
    "InternalizePass",
    &["preserve-gv=NAME", "for-amdgpu"],
    build,
)
.describe("Gives internal linkage to every definition that is not listed as public")
.switches(&[&PUBLIC, &INTERNALIZE_SYMBOLS]);

/// Names that the back end or the runtime looks for.
const RESERVED: &str = "llvm.used llvm.compiler.used llvm.global_ctors llvm.global_dtors \
                        llvm.global.annotations __stack_chk_fail __stack_chk_guard";

fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let names: Vec<String> = parameters.values("preserve-gv").map(str::to_owned).collect();
    let is_for_amdgpu = parameters.has("for-amdgpu");
    Ok(Box::new(move |cx| run(cx, &names, is_for_amdgpu)))
}

/// Exact `names` take the place of the patterns on the command line.
fn run(cx: &mut Context, names: &[String], is_for_amdgpu: bool) -> PassResult {
    let mut patterns = Vec::new();
    for text in cx.options.list(&PUBLIC).filter(|_| names.is_empty() && !is_for_amdgpu) {
        match Wildcard::parse(text) {
            Some(pattern) => patterns.push(pattern),
            None => cx
                .host
                .warn(Message::new(format!("'{text}' is not a valid pattern, so it is ignored"))),
        }
    }
    let m = &mut *cx.module;
    let rpc_client = Triple::parse(&m.triple).is_nvptx().then_some("__llvm_rpc_client");
    let exact = RESERVED.split(' ').chain(rpc_client).chain(names.iter().map(String::as_str));
    let mut public = used_globals(m, "llvm.used");
    public.extend(exact.filter_map(|name| m.find_global(name)));
    if is_for_amdgpu {
        public.extend(needed_by_amdgpu(m));
    }
    let is_public = |global| {
        is_bound_externally(m, global)
            || !m.global(global).linkage.is_local()
                && (public.contains(&global)
                    || patterns.iter().any(|it| it.matches(m.name(global))))
    };
    let is_ifunc = |global: &Global| global.value().as_alias().is_some_and(|it| m[it].is_ifunc);
    let globals: Vec<_> = m
        .globals()
        .filter(|it| !is_ifunc(it))
        .map(|it| (it, comdat_of(m, it), is_public(it)))
        .collect();
    Ok(Preserved::none().if_changed(internalize(m, &globals)))
}

/// What the runtime may look for: kernels, the sanitizers' functions and variables in use.
fn needed_by_amdgpu(m: &mut Module) -> Vec<Global> {
    let mut globals: Vec<Global> = m.globals().collect();
    globals.retain(|&global| match global.value().as_function() {
        Some(function) => {
            is_amdgpu_entry_point(m[function].conv)
                || ["__asan_", "__sanitizer_"]
                    .iter()
                    .any(|it| m.name(function).starts_with(it.as_bytes()))
        }
        None => {
            m.remove_dead_constant_users(global);
            !m.is_unused(global)
        }
    });
    globals
}

/// Takes each global with its comdat and whether it is public.
fn internalize(m: &mut Module, globals: &[(Global, Option<Comdat>, bool)]) -> bool {
    let mut groups = FxHashMap::<Comdat, (usize, bool)>::default();
    for &(_, comdat, is_public) in globals {
        if let Some((size, has_public)) = comdat.map(|it| groups.entry(it).or_default()) {
            (*size, *has_public) = (*size + 1, *has_public || is_public);
        }
    }
    let mut changed = false;
    for &(global, comdat, is_public) in globals {
        match comdat.map(|it| (it, groups[&it])) {
            _ if is_public => continue,
            Some((_, (_, true))) => continue,
            Some((_, (1, _))) => m.global_mut(global).comdat = None,
            // The group still ties its sections together, but must not merge with another module's.
            Some((comdat, _)) => m[comdat].selection = ComdatSelection::NoDeduplicate,
            None if m.global(global).linkage.is_local() => continue,
            None => {}
        }
        if !m.global(global).linkage.is_local() {
            m.set_visibility(global, Visibility::Default);
            m.set_linkage(global, Linkage::Internal);
        }
        changed = true;
    }
    changed
}

fn is_bound_externally(m: &Module, global: Global) -> bool {
    m.is_declaration(global)
        || m.global(global).linkage == Linkage::AvailableExternally
        || m.global(global).dll_storage == Some(DllStorage::Export)
        || global.value().as_variable().is_some_and(|it| m[it].externally_initialized)
}
