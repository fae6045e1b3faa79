//! Calls the form of a pipe function that is specialised for the size of its packets.

use wavepass_ir::{AttrKind, AttrPlace, Inst, Module, Type, Values};

pub(super) fn specialize(m: &mut Module, call: Inst) -> Option<()> {
    let general = m.called_function(call).filter(|&it| m.is_declaration(it))?;
    let kept = match m.name(general) {
        b"__read_pipe_2" | b"__write_pipe_2" => 2,
        b"__read_pipe_4" | b"__write_pipe_4" => 4,
        _ => return None,
    };
    let (args, &[size, align]) = m.call_args(call).split_at_checked(kept)? else { return None };
    let size =
        m.as_u64(size).filter(|&size| size.is_power_of_two() && m.as_u64(align) == Some(size))?;
    let (args, name) = (Values::from_slice(args), m.suffixed(general, format!("_{size}")));
    let params: Vec<Type> = args.iter().map(|&arg| m.ty(arg)).collect();
    let ty = m.function_type(m.ty(call), &params, false);
    let special = match m.find_global(&name) {
        Some(global) => global.value().as_function()?,
        None => m.add_function(&name, ty),
    };
    if m[special].ty != ty || m.function_has_attr(special, AttrKind::NoBuiltin) {
        return None;
    }
    let drop_at = |attrs, index| m.without_attrs(attrs, AttrPlace::Param(index), |_| true);
    let attrs = (kept..kept + 2).fold(m.call_site(call).attrs, drop_at);
    let replacement = m.build_at(call).call(special, &args, "");
    m.call_site_mut(replacement).attrs = attrs;
    m.replace_all_uses(call, replacement);
    m.erase_inst(call);
    Some(())
}
