//! Masked loads and stores, which can stand for each other where their masks allow.

use wavepass_ir::{Constant, Inst, Intrinsic, Module, Value};

use super::Eliminator;

#[derive(Clone, Copy)]
pub(super) struct Masked {
    pointer: Value,
    mask: Value,
    /// What is loaded or stored.
    data: Value,
    /// What a load gives in the other lanes. `None` for a store.
    otherwise: Option<Value>,
}

impl Masked {
    pub fn of(m: &Module, call: Inst) -> Option<Masked> {
        match (m.called_intrinsic(call)?, m.call_args(call)) {
            (Intrinsic::MASKED_LOAD, &[pointer, mask, otherwise]) => {
                Some(Masked { pointer, mask, data: call.into(), otherwise: Some(otherwise) })
            }
            (Intrinsic::MASKED_STORE, &[data, pointer, mask]) => {
                Some(Masked { pointer, mask, data, otherwise: None })
            }
            _ => None,
        }
    }

    /// Whether this accesses all the memory that `other` does, as the same type.
    fn covers(self, m: &Module, other: Masked) -> bool {
        let is_listed = |mask| m.constant(mask) == Some(&Constant::Aggregate);
        let lanes = || m.operands(self.mask).iter().zip(m.operands(other.mask));
        let has_lanes = self.mask == other.mask
            || (is_listed(self.mask)
                && is_listed(other.mask)
                && lanes().all(|(&own, &wanted)| own == Value::TRUE || wanted == Value::FALSE));
        self.pointer == other.pointer && m.ty(self.data) == m.ty(other.data) && has_lanes
    }
}

impl Eliminator<'_> {
    pub(super) fn visit_masked(&mut self, call: Inst, access: Masked) {
        let m = &*self.m;
        let latest = self.accesses.get(&access.pointer).filter(|&(it, _)| m.is_placed(it));
        let earlier = latest
            .and_then(|(earlier, _)| Masked::of(m, earlier))
            .filter(|earlier| earlier.covers(m, access));
        let is_needless = |earlier: &Masked| match access.otherwise {
            Some(rest) => {
                m.is_undef_or_poison(rest)
                    || (earlier.mask, earlier.otherwise) == (access.mask, Some(rest))
            }
            None => earlier.otherwise.is_some() && earlier.data == access.data,
        };
        if let Some((earlier, latest)) = earlier.filter(is_needless).zip(latest)
            && self.is_unchanged_since(latest, call)
        {
            if access.otherwise.is_some() {
                self.m.replace_all_uses(call, earlier.data);
            }
            return self.erase(call);
        }
        let unread = self.unread_store.take();
        if access.otherwise.is_none() {
            let is_overwritten = |&store: &Inst| {
                Masked::of(self.m, store).is_some_and(|it| access.covers(self.m, it))
            };
            if let Some(store) = unread.filter(is_overwritten) {
                self.erase(store);
            }
            self.begin_generation(call);
            self.unread_store = Some(call);
        }
        self.accesses.insert(self.depth, access.pointer, (call, self.generation));
    }
}
