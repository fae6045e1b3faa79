//! The records that make a reader rebuild each use list in its present order.

use wavepass_ir::{Block, Value};

use super::{Table, Writer};
use crate::codes::{block, use_order};

impl Writer<'_> {
    /// A reader makes a constant where it is first used.
    pub(super) fn note_used(&mut self, value: Value) {
        if value.as_const().is_some()
            && self.module.lists_uses(value)
            && self.reading_order.find(&value).is_none()
        {
            self.note_made(value);
        }
    }

    pub(super) fn note_made(&mut self, user: Value) {
        for index in 0..self.module.operands(user).len() {
            self.note_used(self.module.operand(user, index));
        }
        self.reading_order.number(user);
    }

    /// `locals` are the first value and the blocks of the function that the block lies in. Globals
    /// and constants wait for the last one, after which all their uses have been read.
    pub(super) fn use_order_block(
        &mut self,
        locals: Option<(usize, &Table<Block>)>,
        is_last: bool,
    ) {
        let first = locals.filter(|_| !is_last).map_or(0, |(first, _)| first);
        let values = self.values.0[first..].iter().zip(first as u64..);
        let values = values.map(|(&value, number)| (use_order::VALUE, value, number));
        let blocks = locals.into_iter().flat_map(|(_, blocks)| blocks.0.iter().zip(0..));
        let blocks = blocks.map(|(&block, number)| (use_order::BLOCK, block.into(), number));
        let read_at = |user: Value| self.reading_order.0.get_index_of(&user);

        self.stream.enter(block::USE_ORDERS);
        for (code, value, number) in values.chain(blocks) {
            let defined_at = value.as_inst().and_then(|_| read_at(value));
            if let Some(places) = self.module.places_after_reading(value, defined_at, &read_at) {
                let record: Vec<_> =
                    places.into_iter().map(|it| it as u64).chain([number]).collect();
                self.stream.record(code, &record);
            }
        }
        self.stream.leave();
    }
}
