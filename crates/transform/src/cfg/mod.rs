//! Adding and removing edges and blocks. A dominator tree is updated only where one is passed.

mod blocks;
mod branch_chain;
mod hub;
mod phis;
mod split;
mod terminators;
mod unreachable;
mod weights;

pub use blocks::{erase_dead_blocks, leading_token, merge_into_predecessor};
pub use branch_chain::{
    SAME_SIDE_FIRST, absorb_branch, disagreeing_successors, either_weights, fold_lone_test,
    logical, shared_target,
};
pub use hub::{Guards, Hub, TakenEntry, invert_condition, split_callbr_edge};
pub use phis::{
    add_edge, fold_single_entry_phis, remove_duplicate_phis, remove_predecessor,
    remove_predecessor_keeping_phis,
};
pub use split::{
    LoopNest, is_critical_edge, redirect_one_entry, split_critical_edge, split_edge,
    split_predecessors,
};
pub use terminators::{change_to_call, change_to_unreachable, fold_terminator};
pub use unreachable::remove_unreachable_blocks;
pub use weights::{branch_weights, set_branch_weights};
