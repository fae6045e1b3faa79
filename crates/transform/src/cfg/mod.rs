//! Adding and removing edges and blocks.
//!
//! [`CfgEditor`] keeps dominators, loops, cycles, LCSSA form and MemorySSA true. The free functions
//! know no analysis: a pass that keeps one calls them within [`CfgEditor::rewire`].

mod accesses;
mod blocks;
mod branch_chain;
mod branches;
mod bypass;
mod cases;
mod edges;
mod editor;
mod flatten;
mod hub;
mod loop_edges;
mod loop_life;
mod loop_nesting;
mod phis;
mod split;
mod terminators;
mod undefined_edges;
mod unreachable;
mod weights;

pub use blocks::{erase_dead_blocks, leading_token, merge_into_predecessor};
pub use branch_chain::{
    SAME_SIDE_FIRST, absorb_branch, disagreeing_successors, either_weights, fold_lone_test,
    logical, shared_target,
};
pub use branches::{body, erase_terminator, is_likely, select_at};
pub use bypass::{MAX_NEW_PHI_ENTRIES, bypass_empty_block};
pub use cases::{Revisit, case_number, equality, move_test_into_switch};
pub use edges::is_critical_edge;
pub use editor::{CfgEditor, Rebuilding};
pub use flatten::Flattener;
pub use hub::{Guards, Hub, TakenEntry, invert_condition};
pub use loop_life::LoopHomes;
pub use phis::{
    add_edge, fold_single_entry_phis, redirect_one_entry, remove_duplicate_phis,
    remove_predecessor, remove_predecessor_keeping_phis,
};
pub use terminators::{change_to_call, change_to_unreachable, fold_terminator};
pub use undefined_edges::{cut_undefined_edge, drop_branch_edge, is_undefined_for};
pub use unreachable::remove_unreachable_blocks;
pub use weights::{
    are_weights_expected, branch_weights, keep_branch_weights, set_branch_weights,
    write_branch_weights,
};
