//! The parts of `call`, `invoke` and `callbr`.

use std::ops::Index;

use super::{Bundle, Bundles, CallSite, Op};
use crate::{
    AttrKind, AttrList, AttrPlace, AttrSets, Attribute, Attributes, Function, Inst, Intrinsic,
    MemoryEffects, Module, Symbol, Type, Use, Value,
};

impl Index<Bundles> for Module {
    type Output = [Bundle];

    fn index(&self, bundles: Bundles) -> &[Bundle] {
        self.bundle_lists.get(bundles.index())
    }
}

impl Module {
    pub fn bundle_list(&self, bundles: &[Bundle]) -> Bundles {
        Bundles::at(self.bundle_lists.intern(bundles))
    }

    /// The details of an instruction that is known to be a call of some kind.
    #[inline]
    pub fn call_site(&self, call: Inst) -> CallSite {
        self[call].op.call_site().expect("the instruction is a call")
    }

    pub fn call_site_mut(&mut self, call: Inst) -> &mut CallSite {
        self[call].op.call_site_mut().expect("the instruction is a call")
    }

    pub fn callee(&self, call: Inst) -> Value {
        self.uses.values[self[call].operands.range().end - 1]
    }

    #[inline]
    pub fn callee_use(&self, call: Inst) -> Use {
        self.operand_use(call, self.operands(call).len() - 1)
    }

    /// Whether `slot` is what a call calls, rather than something that it passes.
    pub fn is_callee_use(&self, slot: Use) -> bool {
        let call = self.user(slot).as_inst().filter(|&inst| self[inst].op.call_site().is_some());
        call.is_some_and(|call| self.callee_use(call) == slot)
    }

    /// Makes `call` call `function`, with the type of that function.
    pub fn set_callee(&mut self, call: Inst, function: Function) {
        self.call_site_mut(call).ty = self[function].ty;
        self.set_use(self.callee_use(call), function);
    }

    /// The function that `inst` calls directly and with its own type, if `inst` is a call.
    pub fn called_function(&self, inst: Inst) -> Option<Function> {
        let site = self[inst].op.call_site()?;
        self.callee(inst).as_function().filter(|&function| self[function].ty == site.ty)
    }

    /// The intrinsic that `value` is a plain call of.
    #[inline(always)]
    pub fn called_intrinsic(&self, value: impl Into<Value>) -> Option<Intrinsic> {
        self.intrinsic_called_by(value.into())
    }

    /// Most values are no calls, and this much is small enough to be inlined.
    fn intrinsic_called_by(&self, value: Value) -> Option<Intrinsic> {
        let call = self.insts.get(value.as_inst()?.index())?;
        let Op::Call(site) = &call.op else { return None };
        self.intrinsic_at(call.operands.range().end - 1, site.ty)
    }

    #[inline(never)]
    fn intrinsic_at(&self, slot: usize, ty: Type) -> Option<Intrinsic> {
        let callee = &self[self.uses.values[slot].as_function()?];
        callee.intrinsic.filter(|_| callee.ty == ty)
    }

    pub fn call_args(&self, call: Inst) -> &[Value] {
        match self.parts(call) {
            (Op::Call(CallSite { bundles: Bundles::NONE, .. }), [args @ .., _]) => args,
            _ => self.args_of_unusual_call(call),
        }
    }

    #[cold]
    fn args_of_unusual_call(&self, call: Inst) -> &[Value] {
        let inputs: u32 = self[self.call_site(call).bundles].iter().map(|bundle| bundle.len).sum();
        let operands = self.operands(call);
        &operands[..operands.len() - 1 - self.successor_count(call) - inputs as usize]
    }

    /// The tag and the inputs of each operand bundle.
    pub fn bundles(&self, call: Inst) -> impl Iterator<Item = (Symbol, &[Value])> {
        let mut rest = &self.operands(call)[self.call_args(call).len()..];
        self[self.call_site(call).bundles].iter().map(move |bundle| {
            let inputs;
            (inputs, rest) = rest.split_at(bundle.len as usize);
            (bundle.tag, inputs)
        })
    }

    pub fn find_bundle(&self, call: Inst, tag: &str) -> Option<&[Value]> {
        self.bundles(call).find(|&(found, _)| &self[found] == tag.as_bytes()).map(|found| found.1)
    }

    /// The attributes at `place` on the call itself, then on its callee.
    pub fn call_attrs(&self, call: Inst, place: AttrPlace) -> [&Attributes; 2] {
        let [own, inherited] = self.call_attr_lists(call, place == AttrPlace::Function);
        [&self[own.at(place)], &self[inherited.at(place)]]
    }

    /// A callee of another type than the call's passes on its function attributes only.
    #[inline(always)]
    fn call_attr_lists(&self, call: Inst, of_any_type: bool) -> [&AttrSets; 2] {
        let site = self.call_site(call);
        let inherited = match self.callee(call).as_function().map(|callee| &self[callee]) {
            Some(callee) if of_any_type || callee.ty == site.ty => callee.attrs,
            _ => AttrList::EMPTY,
        };
        [&self[site.attrs], &self[inherited]]
    }

    /// Whether the call or its callee has `kind` on the result or on any parameter.
    pub fn call_has_value_attr(&self, call: Inst, kind: AttrKind) -> bool {
        let [own, inherited] = self.call_attr_lists(call, false);
        own.has_on_value(kind) || inherited.has_on_value(kind)
    }

    /// Whether the call or its callee has the function attribute `kind`.
    pub fn call_has_attr(&self, call: Inst, kind: AttrKind) -> bool {
        let [own, inherited] = self.call_attr_lists(call, true);
        own.has_on_function(kind) || inherited.has_on_function(kind)
    }

    pub fn call_has_attr_at(&self, call: Inst, place: AttrPlace, kind: AttrKind) -> bool {
        self.call_attrs(call, place).iter().any(|attrs| attrs.has(kind))
    }

    pub fn add_call_attr(&mut self, call: Inst, place: AttrPlace, attribute: impl Into<Attribute>) {
        let attrs = self.with_attrs(self.call_site(call).attrs, place, [attribute.into()]);
        self.call_site_mut(call).attrs = attrs;
    }

    /// Whether `inst` is a call that must not be treated as the library function that it names.
    pub fn is_no_builtin(&self, call: Inst) -> bool {
        self.call_has_attr(call, AttrKind::NoBuiltin)
            && !self.call_has_attr(call, AttrKind::Builtin)
    }

    /// What the call may do to memory, by its own attributes, its callee's and its bundles.
    pub fn call_memory(&self, call: Inst) -> MemoryEffects {
        let [own, inherited] = self.call_attr_lists(call, true);
        own.memory() & (inherited.memory() | self.bundle_memory(call))
    }

    /// What the operand bundles of a call may do to memory.
    #[inline]
    pub fn bundle_memory(&self, call: Inst) -> MemoryEffects {
        let bundles = self.call_site(call).bundles;
        if bundles == Bundles::NONE || self.called_intrinsic(call) == Some(Intrinsic::ASSUME) {
            return MemoryEffects::NONE;
        }
        let effects = self[bundles].iter().map(|bundle| match &self[bundle.tag] {
            b"ptrauth" | b"kcfi" | b"convergencectrl" | b"deactivation-symbol" => {
                MemoryEffects::NONE
            }
            b"deopt" | b"funclet" => MemoryEffects::READ,
            _ => MemoryEffects::UNKNOWN,
        });
        effects.fold(MemoryEffects::NONE, |all, one| all | one)
    }
}
