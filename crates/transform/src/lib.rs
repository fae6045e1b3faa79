//! Edits to the IR that several passes share.
//!
//! Internal to wavepass: the interface may change in any release.

mod alias_tags;
mod alignment;
mod call_attributes;
mod cfg;
mod copy;
mod dead;
mod debug;
mod duplicate;
pub mod expand;
mod inline;
mod likeness;
mod load_metadata;
pub mod loops;
pub mod md5;
mod promises;
mod promote;
pub mod propagation;
mod relaxations;
mod scopes;
mod ssa;
mod strip_debug_info;
mod tbaa;
mod transfers;

pub use crate::likeness::{are_alike, are_identical, is_same_operation};
pub use alias_tags::*;
pub use alignment::{enforce_alignment, ensure_alignment};
pub use call_attributes::{common_attribute_list, common_attributes};
pub use cfg::*;
pub use copy::{Copies, copy_contents, copy_inst, copy_records, use_copies};
pub use dead::*;
pub use debug::*;
pub use duplicate::{
    NodeCopies, copy_global_properties, declare_like, declare_successor, duplicate_function,
    move_body,
};
pub use inline::{
    InlineOptions, Inlined, NotInlined, can_inline_call, inline_call, inlining_obstacle,
};
pub use load_metadata::copy_load_metadata;
pub use promises::*;
pub use promote::{allocated_type, drop_assumed_use, is_promotable, promote_allocas};
pub use relaxations::have_same_relaxations;
pub use scopes::renew_declared_scopes;
pub use ssa::{BulkUpdater, SsaUpdater};
pub use strip_debug_info::{strip_debug_info, strip_function_debug_info};
pub use transfers::add_transfer;
