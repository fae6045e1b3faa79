//! Raises the alignment of an object, where nothing outside can depend on the old one.

use wavepass_analysis::tracking::pointer_alignment;
use wavepass_ir::{Align, Def, Linkage, Module, ObjectFormat, Op, Triple, Value, Variable};

/// Tries to give the alloca or the variable that `pointer` is the alignment `wanted`. Returns what
/// it has then, or 1 for any other pointer.
pub fn enforce_alignment(m: &mut Module, pointer: Value, wanted: Align) -> Align {
    let object = m.strip_pointer_casts(pointer);
    let fits_stack = m.data_layout.stack_align().is_none_or(|limit| wanted <= limit);
    match object.def() {
        Def::Inst(inst) if let Op::Alloca { align, .. } = &mut m[inst].op => {
            *align = if fits_stack { wanted.max(*align) } else { *align };
            *align
        }
        Def::Variable(variable) => {
            let current = pointer_alignment(m, object);
            if wanted <= current || !may_realign(m, variable) {
                return current;
            }
            let limit = m.module_flag_int("MaxTLSAlign").and_then(|bits| Align::new(bits / 8));
            let limit = limit.filter(|_| m.global(variable).thread_local.is_some());
            *m.global_mut(variable).align.insert(limit.map_or(wanted, |limit| limit.min(wanted)))
        }
        _ => Align::from_log2(0),
    }
}

/// Whether `pointer` has this alignment, or has been given it.
pub fn ensure_alignment(m: &mut Module, pointer: Value, wanted: Align) -> bool {
    pointer_alignment(m, m.strip_pointer_casts(pointer)) >= wanted
        || enforce_alignment(m, pointer, wanted) >= wanted
}

fn may_realign(m: &Module, variable: Variable) -> bool {
    let global = m.global(variable);
    let is_ours = !m.is_declaration(variable)
        && global.linkage != Linkage::AvailableExternally
        && !global.linkage.is_weak_for_linker();
    // A section may be packed on purpose, and an ELF executable may hold a copy of its own.
    let is_packed = global.section.is_some() && global.align.is_some();
    let may_be_copied =
        Triple::parse(&m.triple).object_format() == ObjectFormat::Elf && !global.dso_local;
    is_ours && !is_packed && !may_be_copied
}
