//! The contents of variables while a constructor is run.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::fold::{fold_constant, fold_load_at};
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{
    BinOp, CastOp, Constant, DllStorage, Flags, Linkage, Module, Op, Type, Value, Variable,
};

#[derive(Default)]
pub(super) struct Memory(IndexMap<Variable, Cell, FxBuildHasher>);

/// An aggregate is taken apart once a part of it is written.
enum Cell {
    Whole(Value),
    Parts(Type, Vec<Cell>),
}

/// The variable that a constant points into, and how far.
pub(super) fn place_of(m: &mut Module, pointer: Value) -> Option<(Variable, i64)> {
    let folded = fold_constant(m, pointer);
    let (base, offset) = strip_constant_offsets(m, folded, Flags::empty());
    Some((base.as_variable()?, offset.to_i64()?))
}

impl Memory {
    pub fn is_written(&self, variable: Variable) -> bool {
        self.0.contains_key(&variable)
    }

    pub fn read(
        &self,
        m: &mut Module,
        (variable, mut offset): (Variable, i64),
        ty: Type,
    ) -> Option<Value> {
        let Some(mut cell) = self.0.get(&variable) else {
            return fold_load_at(m, m.definitive_initializer(variable)?, ty, offset);
        };
        loop {
            match cell {
                Cell::Whole(contents) => return fold_load_at(m, *contents, ty, offset),
                Cell::Parts(whole, parts) => {
                    cell = parts.get(step_into(m, *whole, &mut offset, ty)?)?
                }
            }
        }
    }

    pub fn write(
        &mut self,
        m: &mut Module,
        (variable, mut offset): (Variable, i64),
        value: Value,
    ) -> Option<()> {
        let data = m.global(variable);
        let is_final =
            !data.linkage.is_weak_for_linker() && data.linkage != Linkage::AvailableExternally;
        let is_shared = data.thread_local.is_none();
        let initial = m
            .definitive_initializer(variable)
            .filter(|_| is_final && is_shared && can_be_linked(m, value))?;
        let (mut cell, ty) = (self.0.entry(variable).or_insert(Cell::Whole(initial)), m.ty(value));
        loop {
            let held = cell.ty(m);
            if let Some(value) = (offset == 0).then(|| reinterpret(m, value, held)).flatten() {
                *cell = Cell::Whole(value);
                return Some(());
            }
            let index = step_into(m, held, &mut offset, ty)?;
            if let Cell::Whole(contents) = *cell {
                *cell = Cell::Parts(
                    held,
                    m.const_elements(contents)?.into_iter().map(Cell::Whole).collect(),
                );
            }
            let Cell::Parts(_, parts) = cell else { return None };
            cell = parts.get_mut(index)?;
        }
    }

    /// Makes what has been written the initial values.
    pub fn commit(self, m: &mut Module) {
        for (variable, cell) in self.0 {
            let contents = cell.to_constant(m);
            m.set_initializer(variable, Some(contents));
        }
    }
}

impl Cell {
    fn ty(&self, m: &Module) -> Type {
        match *self {
            Self::Whole(value) => m.ty(value),
            Self::Parts(ty, _) => ty,
        }
    }

    fn to_constant(&self, m: &mut Module) -> Value {
        match self {
            Self::Whole(value) => *value,
            Self::Parts(ty, parts) => {
                let parts: Vec<Value> = parts.iter().map(|it| it.to_constant(m)).collect();
                m.const_aggregate(*ty, &parts)
            }
        }
    }
}

/// The member of `whole` that an access of type `ty` falls in. `offset` becomes that within it.
fn step_into(m: &Module, whole: Type, offset: &mut i64, ty: Type) -> Option<usize> {
    let bytes = u64::try_from(*offset).ok().filter(|_| m.is_aggregate(whole))?;
    let (index, start) = match m.as_struct(whole).map(|_| m.struct_layout(whole)) {
        Some(layout) => layout
            .field_at(bytes)
            .filter(|_| bytes < layout.size)
            .map(|it| (it as u64, layout.offsets[it]))?,
        None => {
            let stride = m.alloc_size(m.element_type(whole, 0)?);
            (bytes.checked_div(stride)?, bytes - bytes % stride)
        }
    };
    *offset -= start as i64;
    usize::try_from(index).ok().filter(|_| {
        m.element_type(whole, index).is_some_and(|it| m.store_size(ty) <= m.store_size(it))
    })
}

/// `value` as a `ty` with the same bits.
fn reinterpret(m: &mut Module, value: Value, ty: Type) -> Option<Value> {
    let from = m.ty(value);
    let is_address = |pointer, int| {
        m.address_space(pointer).is_some_and(|space| {
            !m.data_layout.is_non_integral(space)
                && m.int_bits(int) == Some(m.data_layout.pointer_bits(space))
        })
    };
    let op = match () {
        _ if from == ty => return Some(value),
        _ if is_address(from, ty) => CastOp::PtrToInt,
        _ if is_address(ty, from) => CastOp::IntToPtr,
        _ => m.is_valid_cast(CastOp::BitCast, from, ty).then_some(CastOp::BitCast)?,
    };
    Some(m.const_cast(op, value, ty))
}

/// Whether every linker can fill in the constant: at most an address and an offset.
fn can_be_linked(m: &Module, constant: Value) -> bool {
    if let Some(global) = constant.as_global().map(|it| m.global(it)) {
        return global.dll_storage != Some(DllStorage::Import) && global.thread_local.is_none();
    }
    match (m.constant(constant), m.op(constant), m.operands(constant)) {
        (Some(Constant::BlockAddress), ..) | (.., []) => true,
        (Some(Constant::Aggregate | Constant::Splat), _, parts) => {
            parts.iter().all(|&it| can_be_linked(m, it))
        }
        (_, Some(Op::Cast(CastOp::BitCast | CastOp::IntToPtr | CastOp::PtrToInt)), &[source]) => {
            m.size_in_bits(m.ty(source)) == m.size_in_bits(m.ty(constant))
                && can_be_linked(m, source)
        }
        (_, Some(Op::Gep(_) | Op::Binary(BinOp::Add)), [base, steps @ ..]) => {
            steps.iter().all(|&it| m.as_int(it).is_some()) && can_be_linked(m, *base)
        }
        _ => false,
    }
}
