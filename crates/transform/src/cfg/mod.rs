//! Removing edges and blocks. None of this updates a dominator tree.

mod blocks;
mod phis;
mod terminators;
mod unreachable;
mod weights;

pub use blocks::{erase_dead_blocks, merge_into_predecessor};
pub use phis::{
    fold_single_entry_phis, remove_duplicate_phis, remove_predecessor,
    remove_predecessor_keeping_phis,
};
pub use terminators::{change_to_call, change_to_unreachable, fold_terminator};
pub use unreachable::remove_unreachable_blocks;
pub use weights::{branch_weights, set_branch_weights};
