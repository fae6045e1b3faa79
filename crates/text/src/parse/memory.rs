//! Instructions that allocate or touch memory.

use wavepass_ir::{Access, Align, Inst, Op, Ordering, RmwOp, SyncScope, Type, Value};

use super::{At, Parser, Result};

impl Parser<'_> {
    pub(super) fn alloca(&mut self) -> Result<Inst> {
        let (in_alloca, swift_error) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let (type_at, ty) = (self.at, self.ty()?);
        let storable = self.module.as_function_type(ty).is_none()
            && !matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN | Type::X86_AMX);
        self.require_type(storable, type_at, "a type that memory can hold", ty)?;

        let mut more = self.eat_operand_comma();
        let count = if more && !matches!(self.word(), Some("align" | "addrspace")) {
            let (count, at) = self.operand()?;
            let ty = self.module.ty(count);
            self.require_type(self.module.is_int(ty), at, "an integer as the count", ty)?;
            more = self.eat_operand_comma();
            count
        } else {
            self.module.const_u64(Type::I32, 1)
        };
        let align = if more { self.optional_alignment()? } else { None };
        let mut space = 0;
        if more && (align.is_none() || self.eat_operand_comma()) {
            space = self.optional_address_space()?.ok_or_else(|| self.expected("`addrspace`"))?;
        }
        let align = self.align_or(align, ty, type_at, wavepass_ir::Module::preferred_align)?;
        let op = Op::Alloca { ty, align, in_alloca, swift_error };
        Ok(self.module.new_inst(op, self.module.ptr_type(space), &[count]))
    }

    #[inline]
    fn align_or(
        &self,
        written: Option<Align>,
        ty: Type,
        at: At,
        default: fn(&wavepass_ir::Module, Type) -> Align,
    ) -> Result<Align> {
        match written {
            Some(align) => Ok(align),
            None => self.require_sized(ty, at).map(|()| default(&self.module, ty)),
        }
    }

    /// `, align N`
    #[inline]
    fn trailing_alignment(&mut self) -> Result<Option<Align>> {
        let mut align = None;
        while self.eat_operand_comma() {
            self.expect_word("align")?;
            align = Some(self.alignment()?);
        }
        Ok(align)
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        if self.eat_word("syncscope") {
            self.parenthesized(Self::optional_symbol)
        } else {
            Ok(None)
        }
    }

    fn ordering(&mut self) -> Result<Ordering> {
        let atomic =
            |word: &str| Ordering::from_keyword(word).filter(|&order| order != Ordering::NotAtomic);
        self.keyword("an ordering, such as `monotonic` or `seq_cst`", atomic)
    }

    #[inline]
    fn pointer(&mut self) -> Result<(Value, At)> {
        let (pointer, at) = self.operand()?;
        let ty = self.module.ty(pointer);
        self.require_type(self.module.is_ptr(ty), at, "a pointer", ty)?;
        Ok((pointer, at))
    }

    /// What follows the operands of a load or a store of a `ty`.
    #[inline]
    fn access(
        &mut self,
        [atomic, volatile]: [bool; 2],
        ty: Type,
        at: At,
        barred: Ordering,
    ) -> Result<Access> {
        let (scope, ordering) = if atomic {
            (self.sync_scope()?, self.ordering()?)
        } else {
            (None, Ordering::NotAtomic)
        };
        let align = self.trailing_alignment()?;
        self.require_type(self.module.is_first_class(ty), at, "a type that a value can have", ty)?;
        self.require(!atomic || align.is_some(), at, "an atomic access must state its alignment")?;
        if ordering == barred || ordering == Ordering::AcqRel {
            return Err(
                self.error_at(at, format!("this access cannot be `{}`", ordering.keyword()))
            );
        }
        let align = self.align_or(align, ty, at, wavepass_ir::Module::abi_align)?;
        Ok(Access { align, volatile, ordering, scope })
    }

    pub(super) fn load(&mut self) -> Result<Inst> {
        let kind = [self.eat_word("atomic"), self.eat_word("volatile")];
        let ty = self.ty()?;
        let hint = "the loaded type comes first: `load <type>, ptr <address>`";
        self.expect(b',').map_err(|error| error.hint(hint))?;
        let (pointer, at) = self.pointer()?;
        let access = self.access(kind, ty, at, Ordering::Release)?;
        Ok(self.module.new_inst(Op::Load(access), ty, &[pointer]))
    }

    pub(super) fn store(&mut self) -> Result<Inst> {
        let kind = [self.eat_word("atomic"), self.eat_word("volatile")];
        let (value, at) = self.operand()?;
        self.expect(b',')?;
        let (pointer, _) = self.pointer()?;
        let access = self.access(kind, self.module.ty(value), at, Ordering::Acquire)?;
        Ok(self.module.new_inst(Op::Store(access), Type::VOID, &[value, pointer]))
    }

    pub(super) fn fence(&mut self) -> Result<Inst> {
        let (scope, ordering) = (self.sync_scope()?, self.ordering()?);
        self.require(ordering > Ordering::Monotonic, self.at, "a fence must acquire or release")?;
        Ok(self.module.new_inst(Op::Fence { ordering, scope }, Type::VOID, &[]))
    }

    /// The written alignment, or else the size of `ty`.
    fn atomic_alignment(&self, written: Option<Align>, ty: Type, at: At) -> Result<Align> {
        self.align_or(written, ty, at, |module, ty| {
            Align::from_log2(module.store_size(ty).max(1).ilog2())
        })
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Inst> {
        use Ordering::{AcqRel, Release, Unordered};
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let (pointer, _) = self.pointer()?;
        let ((expected, _), (new, at)) = (self.next_operand()?, self.next_operand()?);
        let (scope, ordering, failure) = (self.sync_scope()?, self.ordering()?, self.ordering()?);
        let align = self.trailing_alignment()?;
        self.require(ordering != Unordered, self.at, "`cmpxchg` cannot be `unordered`")?;
        let message = "a failed `cmpxchg` is `monotonic`, `acquire` or `seq_cst`";
        self.require(!matches!(failure, Unordered | Release | AcqRel), self.at, message)?;
        let ty = self.module.ty(expected);
        self.require_same(ty, self.module.ty(new), at, "like the expected value, the new one")?;
        let access =
            Access { align: self.atomic_alignment(align, ty, at)?, volatile, ordering, scope };
        let result = self.module.struct_type(&[ty, Type::I1], false);
        Ok(self.module.new_inst(
            Op::CmpXchg { access, failure, weak },
            result,
            &[pointer, expected, new],
        ))
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Inst> {
        let volatile = self.eat_word("volatile");
        let op = self.keyword("an operation, such as `add` or `xchg`", RmwOp::from_keyword)?;
        let (pointer, _) = self.pointer()?;
        let (value, at) = self.next_operand()?;
        let (scope, ordering) = (self.sync_scope()?, self.ordering()?);
        let align = self.trailing_alignment()?;
        self.require(
            ordering != Ordering::Unordered,
            self.at,
            "`atomicrmw` cannot be `unordered`",
        )?;
        let (module, ty) = (&self.module, self.module.ty(value));
        let (suits, what) = match op {
            RmwOp::Xchg => (
                module.is_int(ty) || module.is_float(ty) || module.is_ptr(ty),
                "an integer, a float or a pointer",
            ),
            _ if op.is_float() => (module.is_float_like(ty) && !module.is_scalable(ty), "a float"),
            _ => (module.is_int(ty), "an integer"),
        };
        self.require_type(suits, at, what, ty)?;
        self.require_type(
            module.store_size(ty).is_power_of_two(),
            at,
            "a size that is a power of two",
            ty,
        )?;
        let access =
            Access { align: self.atomic_alignment(align, ty, at)?, volatile, ordering, scope };
        Ok(self.module.new_inst(Op::AtomicRmw(op, access), ty, &[pointer, value]))
    }
}
