//! Instructions that allocate or touch memory.

use wavepass_ir::{Access, Align, Module, Op, Ordering, SyncScope, Type, Value};

use super::instructions::Made;
use super::record::{Record, address_space, alignment, item};
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::choices::{ATOMIC_OPERATORS, ORDERINGS};
use crate::codes::{alloca, inst as codes};

/// An ordering that is at least `weakest`.
fn ordering(code: u64, weakest: Ordering) -> Result<Ordering> {
    let ordering = ORDERINGS.decode(code).unwrap_or(Ordering::SeqCst);
    require(ordering >= weakest, "an atomic instruction has too weak an ordering")?;
    Ok(ordering)
}

fn natural_align(module: &Module, ty: Type) -> Align {
    Align::from_log2(module.store_size(ty).max(1).ilog2())
}

impl Reader<'_> {
    #[inline]
    fn align_or(&self, code: u64, ty: Type, default: fn(&Module, Type) -> Align) -> Result<Align> {
        match alignment(code)? {
            Some(align) => Ok(align),
            None if self.module.is_sized(ty) => Ok(default(&self.module, ty)),
            None => Err("memory cannot hold a type that has no size".into()),
        }
    }

    fn sync_scope(&self, number: u64) -> SyncScope {
        match number {
            0 => Some(self.module.symbol("singlethread")),
            1 => None,
            _ => item(&self.sync_scopes, number).copied().filter(|&it| !self.module[it].is_empty()),
        }
    }

    #[inline]
    fn pointer(&mut self, record: &mut Record) -> Result<(Value, TypeId)> {
        let (pointer, id) = self.typed_operand(record)?;
        require(self.module.is_ptr(self.module.ty(pointer)), "an address is not a pointer")?;
        Ok((pointer, id))
    }

    /// The value that goes to memory. Old files leave its type to the pointer.
    fn stored(
        &mut self,
        record: &mut Record,
        old: Option<TypeId>,
    ) -> Result<(Value, Type, TypeId)> {
        let (value, id) = match old {
            None => self.typed_operand(record)?,
            Some(pointer) => {
                let (ty, id) = self.types.pointee(pointer)?;
                (self.operand_of_type(record, ty)?, id)
            }
        };
        let ty = self.module.ty(value);
        self.require_value_type(ty).map(|()| (value, ty, id))
    }

    #[inline]
    fn access(&self, mut record: Record, is_atomic: bool, ty: Type) -> Result<Access> {
        let [align, volatile] = record.numbers()?;
        let mut access = Access::simple(self.align_or(align, ty, Module::abi_align)?);
        access.volatile = volatile != 0;
        if is_atomic {
            access.ordering = ordering(record.number()?, Ordering::Unordered)?;
            access.scope = self.sync_scope(record.number()?);
        }
        Ok(access)
    }

    pub(super) fn alloca(&mut self, mut record: Record) -> Made {
        let [ty, count_type, count, bits] = record.numbers()?;
        let (ty, id) = match self.any_type(ty)? {
            (_, pointer) if bits & alloca::HAS_TYPE == 0 => self.types.pointee(pointer)?,
            explicit => explicit,
        };
        self.require_value_type(ty)?;
        let count = self.value_of_type(count as u32, self.value_type(count_type)?.0)?;
        let align = self.align_or(bits & 31 | (bits >> 8 & 7) << 5, ty, Module::preferred_align)?;
        let default_space = self.module.data_layout.alloca_address_space();
        let pointer =
            self.module.ptr_type(record.optional().map_or(Ok(default_space), address_space)?);
        let [in_alloca, swift_error] =
            [alloca::IN_ALLOCA, alloca::SWIFT_ERROR].map(|it| bits & it != 0);
        let op = Op::Alloca { ty, align, in_alloca, swift_error };
        Ok((self.module.new_inst(op, pointer, &[count]), self.types.derive(pointer, id)))
    }

    pub(super) fn load(&mut self, is_atomic: bool, mut record: Record) -> Made {
        let (pointer, pointer_id) = self.pointer(&mut record)?;
        let (ty, id) = match record.len() % 2 {
            1 => self.any_type(record.number()?)?,
            _ => self.types.pointee(pointer_id)?,
        };
        self.require_value_type(ty)?;
        let access = self.access(record, is_atomic, ty)?;
        Ok((self.module.new_inst(Op::Load(access), ty, &[pointer]), id))
    }

    pub(super) fn store(&mut self, code: u64, mut record: Record) -> Made {
        let (pointer, id) = self.pointer(&mut record)?;
        let is_old = matches!(code, codes::OLD_STORE | codes::OLD_ATOMIC_STORE);
        let (value, ty, _) = self.stored(&mut record, is_old.then_some(id))?;
        let is_atomic = matches!(code, codes::ATOMIC_STORE | codes::OLD_ATOMIC_STORE);
        let op = Op::Store(self.access(record, is_atomic, ty)?);
        Ok((self.module.new_inst(op, Type::VOID, &[value, pointer]), TypeId::UNKNOWN))
    }

    pub(super) fn fence(&mut self, mut record: Record) -> Made {
        let [order, scope] = record.numbers()?;
        let op = Op::Fence {
            ordering: ordering(order, Ordering::Acquire)?,
            scope: self.sync_scope(scope),
        };
        Ok((self.module.new_inst(op, Type::VOID, &[]), TypeId::UNKNOWN))
    }

    fn atomic_access(
        &self,
        [volatile, order, scope]: [u64; 3],
        align: u64,
        ty: Type,
    ) -> Result<Access> {
        Ok(Access {
            align: self.align_or(align, ty, natural_align)?,
            volatile: volatile != 0,
            ordering: ordering(order, Ordering::Monotonic)?,
            scope: self.sync_scope(scope),
        })
    }

    pub(super) fn compare_exchange(&mut self, is_old: bool, mut record: Record) -> Made {
        let (pointer, pointer_id) = self.pointer(&mut record)?;
        let (expected, ty, id) = self.stored(&mut record, is_old.then_some(pointer_id))?;
        let new = self.operand_of_type(&mut record, ty)?;
        let (manner, failure, weak) = (record.numbers()?, record.optional(), record.optional());
        let access = self.atomic_access(manner, record.or_zero(), ty)?;
        let failure = match (failure, access.ordering) {
            (Some(code), _) => ordering(code, Ordering::Monotonic)?,
            (None, Ordering::Release) => Ordering::Monotonic,
            (None, Ordering::AcqRel) => Ordering::Acquire,
            (None, same) => same,
        };
        require(
            !matches!(failure, Ordering::Release | Ordering::AcqRel),
            "a failed `cmpxchg` cannot release",
        )?;
        let op = Op::CmpXchg { access, failure, weak: weak.is_some_and(|weak| weak != 0) };
        let pair = self.module.struct_type(&[ty, Type::I1], false);
        let exchange = self.module.new_inst(op, pair, &[pointer, expected, new]);
        if weak.is_some() {
            return Ok((exchange, self.types.derive(pair, id)));
        }
        // Before it could be weak, it gave the old value alone.
        self.append(exchange);
        let first = Op::ExtractValue(self.module.indices(&[0]));
        Ok((self.module.new_inst(first, ty, &[exchange.into()]), id))
    }

    pub(super) fn atomic_rmw(&mut self, is_old: bool, mut record: Record) -> Made {
        let (pointer, pointer_id) = self.pointer(&mut record)?;
        let (value, ty, id) = self.stored(&mut record, is_old.then_some(pointer_id))?;
        let op =
            ATOMIC_OPERATORS.decode(record.number()?).ok_or("LLVM 22 has no such `atomicrmw`")?;
        let access = self.atomic_access(record.numbers()?, record.or_zero(), ty)?;
        Ok((self.module.new_inst(Op::AtomicRmw(op, access), ty, &[pointer, value]), id))
    }
}
