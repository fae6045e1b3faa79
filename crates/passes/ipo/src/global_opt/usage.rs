//! What is done with the address of a global.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    CastOp, Function, Global, Inst, Intrinsic as I, Module, Op, Use, Value, Visit, depth_first,
};

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Writes {
    /// None that could change the contents.
    #[default]
    None,
    /// All store what this one does, or what the variable held already.
    OneValue(Inst),
    /// None is in the module.
    FromOutside,
    Many,
}

#[derive(Default)]
pub(super) struct Usage {
    pub is_compared: bool,
    pub is_read: bool,
    pub is_atomic: bool,
    pub writes: Writes,
    pub store_count: usize,
    /// The first function that uses it.
    pub user: Option<Function>,
    pub has_several_users: bool,
}

impl Usage {
    /// `None` if the address escapes.
    pub fn of(m: &Module, global: Global) -> Option<Self> {
        let mut usage = Self::default();
        if global.value().as_variable().is_some_and(|it| m[it].externally_initialized) {
            usage.writes = Writes::FromOutside;
        }
        let (mut path, mut seen) = (Vec::from_iter(m.first_use(global)), FxHashSet::default());
        while let Some(slot) = path.pop() {
            path.extend(m.next_use(slot));
            let user = m.user(slot);
            let derives = match user.as_inst() {
                Some(inst) => usage.add(m, inst, slot)?,
                None if m.is_const_expr(user) && m.is_ptr(m.ty(user)) => true,
                None => {
                    (user.as_global().is_none() && !m.is_constant_live(user)).then_some(false)?
                }
            };
            path.extend(m.first_use(user).filter(|_| derives && seen.insert(user)));
        }
        Some(usage)
    }

    /// Returns whether `inst` yields an address that is based on the global.
    fn add(&mut self, m: &Module, inst: Inst, slot: Use) -> Option<bool> {
        let (function, index) = (m.function_of(inst)?, m.operand_index(slot));
        self.has_several_users |= *self.user.get_or_insert(function) != function;
        self.is_atomic |= m.is_atomic(inst);
        match (m[inst].op, m.called_intrinsic(inst)) {
            _ if m.is_volatile(inst) => return None,
            (Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast) | Op::Select | Op::Phi, _)
            | (_, Some(I::THREADLOCAL_ADDRESS)) => return Some(true),
            (Op::Load(_), _) => self.is_read = true,
            (Op::Store(_), _) if index == 1 => self.add_store(m, inst)?,
            (Op::ICmp(_), _) => self.is_compared = true,
            (_, Some(intrinsic)) if writes_bytes(intrinsic) && index == 0 => {
                self.writes = Writes::Many
            }
            (_, Some(intrinsic)) if writes_bytes(intrinsic) => self.is_read = true,
            _ if m.is_callee_use(slot) => self.is_read = true,
            _ => return None,
        }
        Some(false)
    }

    fn add_store(&mut self, m: &Module, store: Inst) -> Option<()> {
        let (value, pointer) = (m.operand(store, 0), m.strip_pointer_casts(m.operand(store, 1)));
        self.store_count += 1;
        let Some(variable) = pointer.as_variable().filter(|_| self.writes != Writes::Many) else {
            self.writes = Writes::Many;
            return Some(());
        };
        let is_reloaded =
            matches!(m.op(value), Some(Op::Load(_))) && m.operand(value, 0) == pointer;
        self.writes = match self.writes {
            _ if value.is_constant() && depends_on_thread(m, value) => return None,
            same if is_reloaded || m.initializer(variable) == Some(value) => same,
            Writes::None => Writes::OneValue(store),
            same @ Writes::OneValue(first) if m.operand(first, 0) == value => same,
            _ => Writes::Many,
        };
        Some(())
    }
}

pub(super) fn writes_bytes(intrinsic: I) -> bool {
    matches!(intrinsic, I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE | I::MEMSET | I::MEMSET_INLINE)
}

fn depends_on_thread(m: &Module, constant: Value) -> bool {
    let inside =
        |it: Value| if it.as_global().is_some() { &[] } else { m.operands(it) }.iter().copied();
    let parts = depth_first([constant], inside).filter_map(Visit::entered);
    parts.filter_map(Value::as_global).any(|it| m.global(it).thread_local.is_some())
}
