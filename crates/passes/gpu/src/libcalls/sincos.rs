//! Merges `sin` and `cos` of one value into a call of `sincos`.

use wavepass_ir::{Access, CastOp, FloatKind, Function, Inst, MdKind, Position, Value};
use wavepass_target::address_space::amdgpu::{FLAT, PRIVATE};
use wavepass_transform::{common_promise, merge_locations};

use super::library::Builtin;
use super::rewrite::Rewrite;

impl Rewrite<'_> {
    pub fn merge_sin_and_cos(&mut self) -> Option<()> {
        let (builtin, angle) = (self.builtin, self.arg(0));
        if builtin.real.kind == FloatKind::Half
            || !builtin.prefix.is_empty()
            || !self.b.lists_uses(angle)
        {
            return None;
        }
        let forms = [PRIVATE, FLAT].map(|space| Builtin { space, ..builtin.sibling("sincos") });
        let sincos = forms.map(|form| self.resolve(form)).into_iter().flatten().next()?;
        let sines = self.calls_on(angle, &[builtin.sibling("sin")]);
        let cosines = self.calls_on(angle, &[builtin.sibling("cos")]);
        let is_invoke = angle.as_inst().is_some_and(|it| self.b[it].op.is_terminator());
        if sines.is_empty() || cosines.is_empty() || is_invoke {
            return None;
        }
        let boths = self.calls_on(angle, &forms);

        let mut accuracy = self.b.attachment(self.call, MdKind::FPMATH);
        for &other in sines.iter().chain(&cosines).chain(&boths) {
            let (flags, merged, loc) = (self.b.flags(other), self.b.loc, self.b[other].loc);
            self.b.fast_math &= flags;
            self.b.loc = merge_locations(&mut self.b, merged, loc);
            let both = accuracy.zip(self.b.attachment(other, MdKind::FPMATH));
            accuracy = both.and_then(|(a, b)| common_promise(&mut self.b, MdKind::FPMATH, a, b));
        }
        let (sine, cosine) = self.call_sincos(sincos, angle);
        self.b.set_attachment(sine, MdKind::FPMATH, accuracy);
        for (calls, result) in [(sines, sine), (cosines, cosine), (boths, sine)] {
            calls.into_iter().for_each(|call| self.b.replace_all_uses(call, result));
        }
        // As in LLVM, the other calls stay behind, unused.
        self.b.erase_inst(self.call);
        Some(())
    }

    fn calls_on(&self, angle: Value, callees: &[Builtin]) -> Vec<Inst> {
        let m = &*self.b;
        let callees: Vec<Function> =
            callees.iter().filter_map(|it| m.find_function(it.mangle())).collect();
        let is_wanted = |&user: &Inst| {
            m.called_function(user).is_some_and(|it| callees.contains(&it))
                && m.function_of(user) == Some(self.around.function)
                && m.ty(user) == self.ty()
                && !m[user].op.is_terminator()
                && !m.is_no_builtin(user)
        };
        m.inst_users(angle).filter(is_wanted).collect()
    }

    /// Calls `sincos` as early as possible, and gives the sine and the cosine.
    fn call_sincos(&mut self, sincos: Function, angle: Value) -> (Inst, Inst) {
        let (ty, b) = (self.ty(), &mut self.b);
        let entry = b.entry_block(self.around.function);
        let after_allocas = b.insts(entry).find(|&it| !b.is_static_alloca(it));
        b.position = after_allocas.map(Position::Before);
        let (space, align) = (b.data_layout.alloca_address_space(), b.preferred_align(ty));
        let slot = b.alloca(ty, space, align, "__sincos_");
        if let Some(definition) = angle.as_inst() {
            b.position = Some(match b.as_phi(angle) {
                Some(phi) => b.first_insertion_point(b.block_of(phi)),
                None => b.next_inst(definition).map_or(b.after(definition), Position::Before),
            });
        }
        let (pointer_type, access) =
            (b.signature(b[sincos].ty).params[1], Access::simple(b.abi_align(ty)));
        let pointer = b.cast(CastOp::AddrSpaceCast, slot.into(), pointer_type, "");
        let sine = self.emit_call(sincos, &[angle, pointer], "");
        (sine, self.b.load(ty, slot.into(), access, ""))
    }
}
