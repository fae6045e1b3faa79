//! The small passes on declarations: `elim-avail-extern`, which makes them, and
//! `strip-dead-prototypes`, which erases them.

use wavepass_ir::{Global, Linkage};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const DROP_COPIES: PassEntry =
    PassEntry::module("elim-avail-extern", "EliminateAvailableExternallyPass", drop_copies)
        .describe("Turns each available_externally definition into a declaration");

pub const STRIP: PassEntry =
    PassEntry::module("strip-dead-prototypes", "StripDeadPrototypesPass", strip)
        .describe("Erases the declarations that nothing uses");

fn drop_copies(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    let is_copy = |it: &Global| {
        m.global(*it).linkage == Linkage::AvailableExternally && it.value().as_alias().is_none()
    };
    let copies: Vec<Global> = m.globals().filter(is_copy).collect();
    for &global in &copies {
        global.value().as_variable().into_iter().for_each(|it| m.set_initializer(it, None));
        global.value().as_function().into_iter().for_each(|it| m.drop_body(it));
        m.set_linkage(global, Linkage::External);
    }
    copies.iter().for_each(|&global| m.remove_dead_constant_users(global));
    Ok(Preserved::none().if_changed(!copies.is_empty()))
}

fn strip(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    let unused: Vec<Global> =
        m.globals().filter(|&it| m.is_declaration(it) && m.is_unused(it)).collect();
    unused.iter().for_each(|&global| m.erase_global(global));
    Ok(Preserved::none().if_changed(!unused.is_empty()))
}
