//! Deduces `memory(...)`.

use wavepass_analysis::Query;
use wavepass_analysis::alias::objects::{common_object, is_alloca, is_distinct};
use wavepass_analysis::alias::{AliasStack, Aliasing, Location, Size, Tags};
use wavepass_ir::{
    AttrKind, AttrPlace, Attribute, Function, Inst, Intrinsic, MemoryEffects, MemoryKind, ModRef,
    Module,
};

use super::Members;

impl Members<'_> {
    pub(super) fn deduce_memory(&mut self, aliases: &AliasStack) {
        let (mut own, mut passed) = (MemoryEffects::NONE, MemoryEffects::NONE);
        for &function in &self.functions {
            let declared = self.m.function_attrs(function).memory();
            if declared == MemoryEffects::NONE || !self.is_exact(function) {
                own = own | declared;
                continue;
            }
            let body =
                Body { m: self.m, aliasing: aliases.ask(self.m, function, Query::default()) };
            let mut seen = body.of_parameters(function);
            for inst in self.m.function_insts(function) {
                if self.calls_member(inst) && self.m.bundles(inst).next().is_none() {
                    passed = passed | body.through_arguments(inst, ModRef::all());
                } else {
                    seen = seen | body.of_inst(inst);
                }
            }
            own = own | (declared & seen);
        }
        // What one member passes to another is touched only as far as members touch arguments.
        let effects = own | (passed & MemoryEffects::everywhere(own.get(MemoryKind::Argument)));
        for function in self.all() {
            let declared = self.m.function_attrs(function).memory();
            let narrowed = declared & effects;
            if narrowed == declared {
                continue;
            }
            self.add(function, Attribute::memory(narrowed));
            if !narrowed.get(MemoryKind::Argument).contains(ModRef::WRITE) {
                for index in 0..self.m.args(function).len() {
                    self.m.remove_attr(function, AttrPlace::Param(index), AttrKind::Writable);
                }
            }
        }
    }
}

struct Body<'a> {
    m: &'a Module,
    aliasing: Aliasing<'a>,
}

fn on_arguments(access: ModRef) -> MemoryEffects {
    MemoryEffects::only(MemoryKind::Argument, access)
}

impl Body<'_> {
    /// A call clobbers the arguments that are passed in its caller's memory.
    fn of_parameters(&self, function: Function) -> MemoryEffects {
        let is_clobbered = |arg| {
            [AttrKind::InAlloca, AttrKind::Preallocated]
                .iter()
                .any(|&it| self.m.arg_attrs(arg).has(it))
        };
        on_arguments(if self.m.args(function).any(is_clobbered) {
            ModRef::all()
        } else {
            ModRef::empty()
        })
    }

    fn of_inst(&self, inst: Inst) -> MemoryEffects {
        let m = self.m;
        if m.called_intrinsic(inst) == Some(Intrinsic::PSEUDOPROBE) {
            return MemoryEffects::NONE;
        } else if m[inst].op.call_site().is_some() {
            // Through other memory, a callee may reach an argument that was captured.
            let effects = self.aliasing.call_effects(inst);
            return effects.with(MemoryKind::Argument, effects.get(MemoryKind::Other))
                | self.through_arguments(inst, effects.get(MemoryKind::Argument));
        }
        let mut access = ModRef::empty();
        access.set(ModRef::READ, m.may_read_memory(inst));
        access.set(ModRef::WRITE, m.may_write_memory(inst));
        match Location::of(m, inst) {
            None => MemoryEffects::everywhere(access),
            Some(location) if m.is_volatile(inst) => {
                self.of_access(location, access)
                    | MemoryEffects::only(MemoryKind::Inaccessible, access)
            }
            Some(location) => self.of_access(location, access),
        }
    }

    fn through_arguments(&self, call: Inst, access: ModRef) -> MemoryEffects {
        let (m, tags) = (self.m, Tags::of(self.m, call));
        let pointers = m.call_args(call).iter().filter(|&&arg| m.is_ptr_like(m.ty(arg)));
        pointers.fold(MemoryEffects::NONE, |all, &pointer| {
            all | self.of_access(Location { pointer, size: Size::Around, tags }, access)
        })
    }

    fn of_access(&self, location: Location, access: ModRef) -> MemoryEffects {
        let access = access & self.aliasing.possible_for_callers(location);
        let elsewhere =
            MemoryEffects::only(MemoryKind::Other, access).with(MemoryKind::Errno, access);
        match common_object(self.m, location.pointer) {
            object if is_alloca(self.m, object) => MemoryEffects::NONE,
            object if object.as_arg().is_some() => on_arguments(access),
            object if is_distinct(self.m, object) => elsewhere,
            _ => elsewhere | on_arguments(access),
        }
    }
}
