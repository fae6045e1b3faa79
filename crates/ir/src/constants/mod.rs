//! Constants. They are uniqued, and take one canonical form as they are built.

mod expr;
mod fold_binary;
mod fold_cast;
mod fold_compare;
mod fold_vector;
mod inspect;
mod replace;

use std::ops::Index;

use hashbrown::HashTable;

use crate::entities::Run;
use crate::intern::hash;
use crate::{ApFloat, ApInt, Block, Const, Flags, Module, Op, Type, TypeData, Value};

/// The most lanes or elements that folding will spell out one by one.
pub const MAX_EXPANDED_ELEMENTS: u64 = 1 << 20;

/// A constant, apart from its type and its operands.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Constant {
    /// Always a scalar.
    Int(ApInt),
    /// Always a scalar.
    Float(ApFloat),
    /// `null`, `none` or `zeroinitializer`. Never a scalar number.
    Null,
    Undef,
    Poison,
    /// An array of `i8`s, not all zero.
    Bytes(Box<[u8]>),
    /// A vector with one number, other than zero, in every lane: `[number]`.
    Splat,
    /// Any other array, struct or vector: `[elements...]`.
    Aggregate,
    Expr(ConstExpr),
    /// `[block]`
    BlockAddress,
    /// `[function]`
    DsoLocalEquivalent,
    /// `[global]`
    NoCfi,
    /// `[pointer, key, discriminator, address discriminator, deactivation symbol]`
    PtrAuth,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    /// The bounds in `inrange(...)` on a `getelementptr`.
    pub in_range: Option<Box<(ApInt, ApInt)>>,
}

#[derive(Clone)]
struct Entry {
    constant: Constant,
    operands: Run,
    hash: u64,
    /// The expressions that are printed for it, counting repeats; of an aggregate's elements, the most.
    expressions: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Constants {
    entries: Vec<Entry>,
    by_hash: HashTable<Const>,
    pub has_block_addresses: bool,
}

impl Constants {
    #[inline]
    pub fn operands(&self, constant: Const) -> Run {
        self.entries[constant.index()].operands
    }

    fn register(&mut self, constant: Const) {
        let rehash = |constant: &Const| self.entries[constant.index()].hash;
        self.by_hash.insert_unique(rehash(&constant), constant, rehash);
    }

    fn unregister(&mut self, constant: Const) {
        let hash = self.entries[constant.index()].hash;
        if let Ok(entry) = self.by_hash.find_entry(hash, |&other| other == constant) {
            entry.remove();
        }
    }
}

/// A constant's hash is the sum of such terms, so that changing one operand takes constant time.
fn operand_hash(index: usize, operand: Value) -> u64 {
    let mixed = hash(&(index as u32, operand));
    hash(&(mixed ^ mixed >> 32))
}

impl Index<Const> for Module {
    type Output = Constant;

    #[inline]
    fn index(&self, constant: Const) -> &Constant {
        &self.constants.entries[constant.index()].constant
    }
}

impl Value {
    /// Fills an operand slot that holds nothing.
    pub const VACANT: Value = Value::well_known(0);
    pub const FALSE: Value = Value::well_known(1);
    pub const TRUE: Value = Value::well_known(2);
    /// `token none`.
    pub const NONE: Value = Value::well_known(3);

    pub const fn bool(value: bool) -> Value {
        if value { Value::TRUE } else { Value::FALSE }
    }
}

impl Module {
    pub(crate) fn add_well_known_constants(&mut self) {
        let made = [
            self.poison(Type::VOID),
            self.const_u64(Type::I1, 0),
            self.const_u64(Type::I1, 1),
            self.null(Type::TOKEN),
        ];
        debug_assert_eq!(made, [Value::VACANT, Value::FALSE, Value::TRUE, Value::NONE]);
    }

    /// The constant of exactly this form. The caller has made sure that the form is canonical.
    fn intern_constant(&mut self, ty: Type, constant: Constant, operands: &[Value]) -> Value {
        let terms =
            operands.iter().enumerate().map(|(index, &operand)| operand_hash(index, operand));
        let hash = terms.fold(hash(&(ty, &constant)), u64::wrapping_add);
        if let Some(found) = self.find_constant(hash, ty, &constant, operands) {
            return found.into();
        }
        let id = Const::at(self.constants.entries.len());
        self.add_value(id, ty);
        let is_data = constant != Constant::BlockAddress
            && !matches!(constant, Constant::Expr(_))
            && operands.iter().all(|&operand| !self.lists_uses(operand));
        self.header_mut(id.into()).lists_uses = !is_data;
        let inner = operands.iter().map(|&operand| self.expression_count(operand));
        let expressions = match constant {
            Constant::Expr(_) => inner.fold(1, u32::saturating_add),
            _ => inner.max().unwrap_or(0),
        };
        let operands = self.allocate_operands(id.into(), operands, 0);
        self.constants.entries.push(Entry { constant, operands, hash, expressions });
        self.constants.register(id);
        id.into()
    }

    #[inline]
    fn find_constant(
        &self,
        hash: u64,
        ty: Type,
        constant: &Constant,
        operands: &[Value],
    ) -> Option<Const> {
        let same = |&other: &Const| {
            let entry = &self.constants.entries[other.index()];
            entry.hash == hash
                && entry.constant == *constant
                && self.ty(other) == ty
                && self.uses.values[entry.operands.range()] == *operands
        };
        self.constants.by_hash.find(hash, same).copied()
    }

    fn expression_count(&self, value: Value) -> u32 {
        value.as_const().map_or(0, |constant| self.constants.entries[constant.index()].expressions)
    }

    /// What `value` is, if it is a constant other than a global.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        value.as_const().map(|constant| &self[constant])
    }

    /// `value` as a constant of type `ty`, in every lane if that is a vector.
    pub fn const_int(&mut self, ty: Type, value: ApInt) -> Value {
        debug_assert_eq!(self.scalar_bits(ty), value.bits());
        let scalar = self.intern_constant(self.scalar_type(ty), Constant::Int(value), &[]);
        self.splat_like(ty, scalar)
    }

    /// `value` as a scalar constant of its own width.
    pub fn const_ap_int(&mut self, value: ApInt) -> Value {
        self.const_int(self.int_type(value.bits()), value)
    }

    /// `value`, truncated to fit.
    pub fn const_u64(&mut self, ty: Type, value: u64) -> Value {
        self.const_int(ty, ApInt::new(self.scalar_bits(ty), value))
    }

    /// `value`, truncated or sign-extended to fit.
    pub fn const_i64(&mut self, ty: Type, value: i64) -> Value {
        self.const_int(ty, ApInt::from_i64(self.scalar_bits(ty), value))
    }

    /// `true` or `false`, in every lane if `ty` is a vector.
    pub fn const_bool(&mut self, ty: Type, value: bool) -> Value {
        self.splat_like(ty, Value::bool(value))
    }

    /// `value` as a constant of type `ty`, in every lane if that is a vector.
    pub fn const_float(&mut self, ty: Type, value: ApFloat) -> Value {
        debug_assert_eq!(self.scalar_type(ty), value.kind().into());
        let scalar = self.intern_constant(value.kind().into(), Constant::Float(value), &[]);
        self.splat_like(ty, scalar)
    }

    /// `value`, rounded to the floating-point type `ty`.
    pub fn const_f64(&mut self, ty: Type, value: f64) -> Value {
        let kind = self.float_kind(self.scalar_type(ty)).expect("the type is a float");
        self.const_float(ty, ApFloat::from_f64(kind, value))
    }

    /// All bits set, for an integer or floating-point type or a vector of one.
    pub fn all_ones(&mut self, ty: Type) -> Value {
        match self.float_kind(self.scalar_type(ty)) {
            Some(kind) => {
                self.const_float(ty, ApFloat::from_bits(kind, u128::MAX >> (128 - kind.bits())))
            }
            None => self.const_i64(ty, -1),
        }
    }

    /// The zero of any type.
    pub fn null(&mut self, ty: Type) -> Value {
        match self[ty] {
            TypeData::Int { bits } => self.const_int(ty, ApInt::zero(bits)),
            TypeData::Float(kind) => self.const_float(ty, ApFloat::zero(kind)),
            _ => self.intern_constant(ty, Constant::Null, &[]),
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Undef, &[])
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Poison, &[])
    }

    /// An array of `i8`s.
    pub fn const_bytes(&mut self, bytes: &[u8]) -> Value {
        let ty = self.array_type(Type::I8, bytes.len() as u64);
        if bytes.iter().all(|&byte| byte == 0) {
            return self.null(ty);
        }
        self.intern_constant(ty, Constant::Bytes(bytes.into()), &[])
    }

    /// A vector of fixed length, with at least one lane.
    pub fn const_vector(&mut self, lanes: &[Value]) -> Value {
        self.const_aggregate(self.vector_type(self.ty(lanes[0]), lanes.len() as u32), lanes)
    }

    /// An array, struct or fixed vector of type `ty`.
    pub fn const_aggregate(&mut self, ty: Type, elements: &[Value]) -> Value {
        self.simpler_aggregate(ty, elements)
            .unwrap_or_else(|| self.intern_constant(ty, Constant::Aggregate, elements))
    }

    fn simpler_aggregate(&mut self, ty: Type, elements: &[Value]) -> Option<Value> {
        if elements.iter().all(|&element| self.is_null(element)) {
            return Some(self.null(ty));
        }
        let first = elements[0];
        match self.constant(first)? {
            kind @ (Constant::Undef | Constant::Poison) => {
                let uniform = elements.iter().all(|&element| self.constant(element) == Some(kind));
                let kind = kind.clone();
                uniform.then(|| self.intern_constant(ty, kind, &[]))
            }
            Constant::Int(_) | Constant::Float(_) if self.is_vector(ty) => {
                elements.iter().all(|&lane| lane == first).then(|| self.splat_like(ty, first))
            }
            Constant::Int(_) if matches!(self[ty], TypeData::Array { element: Type::I8, .. }) => {
                let byte = |&element: &Value| self.as_int(element).map(|int| int.low_u64() as u8);
                let bytes: Vec<u8> = elements.iter().map(byte).collect::<Option<_>>()?;
                Some(self.const_bytes(&bytes))
            }
            _ => None,
        }
    }

    /// The constant `scalar` in every lane of `shape`, or as it is if `shape` is no vector.
    #[inline]
    pub fn splat_like(&mut self, shape: Type, scalar: Value) -> Value {
        if self.is_vector(shape) { self.const_splat(shape, scalar) } else { scalar }
    }

    fn const_splat(&mut self, shape: Type, scalar: Value) -> Value {
        let ty = self.with_scalar_type(shape, self.ty(scalar));
        match (self.constant(scalar), self.fixed_lanes(ty)) {
            _ if self.is_null(scalar) => self.null(ty),
            (Some(Constant::Undef), _) => self.undef(ty),
            (Some(Constant::Poison), _) => self.poison(ty),
            (Some(Constant::Int(_) | Constant::Float(_)), _) => {
                self.intern_constant(ty, Constant::Splat, &[scalar])
            }
            (_, Some(lanes)) => self.const_aggregate(ty, &vec![scalar; lanes as usize]),
            (_, None) => {
                let (poison, zero) = (self.poison(ty), self.null(Type::I64));
                let first = self.intern_expr(Op::InsertElement, ty, &[poison, scalar, zero]);
                let mask = vec![0; self.as_vector(ty).map_or(0, |vector| vector.len) as usize];
                self.intern_expr(Op::ShuffleVector(self.indices(&mask)), ty, &[first, poison])
            }
        }
    }

    /// The address of a block of `function`, which the block need not be in yet.
    pub fn block_address(&mut self, function: Value, block: Block) -> Value {
        self.constants.has_block_addresses = true;
        self.intern_constant(self.ty(function), Constant::BlockAddress, &[block.into()])
    }

    /// `dso_local_equivalent`, `no_cfi` or `ptrauth`, which have the type of their first operand.
    pub fn const_wrapper(&mut self, kind: Constant, operands: &[Value]) -> Value {
        debug_assert!(matches!(
            kind,
            Constant::DsoLocalEquivalent | Constant::NoCfi | Constant::PtrAuth
        ));
        self.intern_constant(self.ty(operands[0]), kind, operands)
    }
}
