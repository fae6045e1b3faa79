//! Virtual tables whose every use is known, so that being listed in one keeps no function alive.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{
    BinOp, CastOp, Constant, Function, Intrinsic, Md, MdKind, Module, Op, Value, Variable,
};

/// The values of `!vcall_visibility`.
const LINKAGE_UNIT: u64 = 1;
const TRANSLATION_UNIT: u64 = 2;

#[derive(Default)]
pub(super) struct VirtualCalls {
    pub closed_tables: FxHashSet<Value>,
    /// What each function may call through a table.
    pub callees: FxHashMap<Value, Vec<Value>>,
}

impl VirtualCalls {
    /// `is_linked` says that the module is a whole linkage unit.
    pub fn of(m: &Module, is_linked: bool) -> VirtualCalls {
        let mut calls = VirtualCalls::default();
        if m.module_flag_int("Virtual Function Elim").is_none_or(|it| it == 0) {
            return calls;
        }
        let number = |node: Md| m.as_u64(m.md_as_value(m.md_operand(node, 0)?)?);
        let mut tables = FxHashMap::<Option<Md>, Vec<(Variable, u64)>>::default();
        for table in m.variables().filter(|&it| !m.is_declaration(it)) {
            let visibility = m.attachment(table, MdKind::VCALL_VISIBILITY).and_then(number);
            for &(_, node) in m.attachments(table).iter().filter(|it| it.0 == MdKind::TYPE) {
                tables
                    .entry(m.md_operand(node, 1))
                    .or_default()
                    .push((table, number(node).unwrap_or(0)));
                if visibility == Some(TRANSLATION_UNIT)
                    || is_linked && visibility == Some(LINKAGE_UNIT)
                {
                    calls.closed_tables.insert(table.into());
                }
            }
        }
        for caller in m.definitions() {
            for load in m.function_insts(caller) {
                if let Some(Intrinsic::TYPE_CHECKED_LOAD | Intrinsic::TYPE_CHECKED_LOAD_RELATIVE) =
                    m.called_intrinsic(load)
                {
                    let candidates = tables.get(&m.as_metadata(m.operand(load, 2)));
                    calls.add_load(
                        m,
                        caller,
                        m.as_u64(m.operand(load, 1)),
                        candidates.map_or(&[], Vec::as_slice),
                    );
                }
            }
        }
        calls
    }

    fn add_load(
        &mut self,
        m: &Module,
        caller: Function,
        slot: Option<u64>,
        tables: &[(Variable, u64)],
    ) {
        for &(table, start) in tables {
            match slot.and_then(|slot| function_at(m, table, start.checked_add(slot)?)) {
                Some(callee) => self.callees.entry(caller.into()).or_default().push(callee.into()),
                None => _ = self.closed_tables.remove(&table.into()),
            }
        }
    }
}

/// The entry at `offset`, which is a pointer or a distance from the table.
fn function_at(m: &Module, table: Variable, mut offset: u64) -> Option<Function> {
    let mut entry = m.initializer(table)?;
    while m.constant(entry) == Some(&Constant::Aggregate) {
        let ty = m.ty(entry);
        let (index, start) = if m.as_struct(ty).is_some() {
            let layout = m.struct_layout(ty);
            layout.field_at(offset).map(|index| (index, layout.offsets[index]))?
        } else {
            let size = m.alloc_size(m.element_type(ty, 0)?);
            (usize::try_from(offset.checked_div(size)?).ok()?, offset - offset % size)
        };
        (entry, offset) = (*m.operands(entry).get(index)?, offset - start);
    }
    entry = without_conversions(m, entry);
    if m.op(entry) == Some(Op::Binary(BinOp::Sub)) {
        let base = without_conversions(m, m.operand(entry, 1));
        let base = if matches!(m.op(base), Some(Op::Gep(_))) { m.operand(base, 0) } else { base };
        entry = (base == table).then(|| without_conversions(m, m.operand(entry, 0)))?;
    }
    m.strip_pointer_casts(entry).as_function().filter(|_| offset == 0)
}

fn without_conversions(m: &Module, mut value: Value) -> Value {
    while matches!(m.op(value), Some(Op::Cast(CastOp::Trunc | CastOp::PtrToInt)))
        || m.constant(value) == Some(&Constant::DsoLocalEquivalent)
    {
        value = m.operand(value, 0);
    }
    value
}

/// Zeroes the entries of live tables that name `function`.
pub(super) fn clear_entries(m: &mut Module, function: Function) {
    let find_distance = |m: &Module| {
        let is_stand_in = |&it: &Value| m.constant(it) == Some(&Constant::DsoLocalEquivalent);
        let addresses = m
            .users(function)
            .filter(is_stand_in)
            .chain([function.into()])
            .flat_map(|it| m.users(it));
        let numbers = addresses.filter(|&it| m.op(it) == Some(Op::Cast(CastOp::PtrToInt)));
        numbers
            .flat_map(|it| m.users(it))
            .find(|&it| m.op(it) == Some(Op::Binary(BinOp::Sub)) && !m.is_unused(it))
    };
    while let Some(distance) = find_distance(m) {
        let zero = m.null(m.ty(distance));
        m.replace_ordinary_uses(distance, zero);
    }
    m.remove_dead_constant_users(function);
    let null = m.null(m.ty(function));
    m.replace_ordinary_uses(function.into(), null);
}
