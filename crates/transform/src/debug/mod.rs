//! Keeping debug info true while the code that it describes changes.

mod assignments;
mod declares;
pub mod expressions;
mod locations;
mod redundant;
mod salvage;
mod stand_in;

pub use assignments::{disown_bits, merge_assignment_ids};
pub use declares::{
    declares_of, describe_load, describe_phi, describe_store, value_location, variable_bits,
};
pub use locations::{drop_location, merge_locations};
pub use redundant::remove_redundant_records;
pub use salvage::{kill_record, replace_record_value, salvage_debug_info, salvage_records};
pub use stand_in::describe_by;
