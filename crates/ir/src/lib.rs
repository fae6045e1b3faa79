//! The in-memory IR. Internal to wavepass: nothing here is a stable interface.
//!
//! A [`Module`] owns everything, and all else is a small `Copy` id. The crate keeps the hidden
//! state that decides LLVM's output: the order of use lists, the counters that make names unique,
//! the canonical forms of constants, and the places of debug records.

mod align;
mod ap_int;
mod attributes;
mod block;
mod builder;
mod calling_conv;
mod chain;
mod constants;
mod data_layout;
mod dominators;
mod entities;
mod float;
mod function;
mod global;
mod inst;
mod intern;
mod intrinsics;
mod journal;
mod keyword;
mod metadata;
mod module;
mod names;
mod operators;
mod pointers;
mod records;
mod sort;
mod traversal;
mod triple;
mod types;
mod uses;

pub use align::Align;
pub use ap_int::ApInt;
pub use attributes::{
    ALLOC_KINDS, AttrKind, AttrList, AttrPlace, AttrSet, AttrSets, Attribute, Attributes, Captured,
    Captures, FpClass, MemoryEffects, MemoryKind, ModRef,
};
pub use builder::{Builder, Folder};
pub use calling_conv::CallingConv;
pub use chain::ListIter;
pub use constants::{ConstExpr, Constant, MAX_EXPANDED_ELEMENTS};
pub use data_layout::{DataLayout, StructLayout};
pub use dominators::{BlockTree, DomTree, Edge, EdgeChange, PostDomTree};
pub use entities::{
    Alias, Arg, Asm, Block, Comdat, Const, Def, Function, Global, Inst, MetadataArg, Origin,
    Placeholder, Symbol, Use, Value, Variable,
};
pub use float::{ApFloat, FloatKind, Round, parse_double};
pub use function::{FunctionData, FunctionOperand};
pub use global::{
    AliasData, CodeModel, ComdatData, ComdatSelection, DllStorage, GlobalData, Linkage, Sanitizers,
    ThreadLocal, UnnamedAddr, VariableData, Visibility,
};
pub use inst::{
    Access, BinOp, Bundle, Bundles, CallSite, CastOp, Constraint, ConstraintKind, Flags,
    FloatPredicate, Indices, InlineAsm, InstData, InstSet, IntPredicate, Op, Ordering, POISON_LANE,
    Position, RmwOp, SyncScope, TailKind, Values,
};
pub use intrinsics::{ArgumentLabel, Intrinsic, SignatureMismatch};
pub use journal::{Change, Journal};
pub use metadata::{
    ABSENT, Attachment, Field, FieldSpec, FieldType, Md, MdKind, Metadata, Node, NodeDraft,
    NodeKind, NodeParts, dwarf, expression,
};
pub use module::Module;
pub use names::{MAX_LOCAL_NAME, NameBuf, join_name};
pub use records::{Assignment, Place, Record, RecordData, RecordKind};
pub use sort::Arrange;
pub use traversal::{Visit, depth_first, strongly_connected};
pub use triple::{Arch, Environment, ObjectFormat, Os, Triple, Vendor};
pub use types::{
    FunctionType, MAX_NESTING, StructType, TargetType, TargetTypeInfo, Type, TypeData, VectorType,
};
pub use uses::Uses;
