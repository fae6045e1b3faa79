//! `uselistorder` directives.

use wavepass_ir::{Arrange, Use, Value};

use super::{At, Parser, Result};

impl Parser<'_> {
    pub(super) fn use_order(&mut self) -> Result<()> {
        let at = self.at;
        self.expect_word("uselistorder")?;
        let value = self.typed_value()?;
        self.reorder(value, at)
    }

    pub(super) fn block_use_order(&mut self) -> Result<()> {
        let at = self.at;
        self.advance();
        let reference = self.block_reference()?;
        let block = self.finished_block(&reference)?;
        self.reorder(block, at)
    }

    /// Reads `, { 1, 0 }`: for each use in turn, its new place.
    fn reorder(&mut self, value: Value, directive_at: At) -> Result<()> {
        self.expect(b',')?;
        let at = self.at;
        self.expect(b'{')?;
        let mut places = Vec::new();
        self.list(b'}', |parser| {
            places.push(parser.u32()?);
            Ok(())
        })?;
        self.require(!places.is_sorted(), at, "these indices do not change the order")?;
        let mut sorted = places.clone();
        sorted.arrange();
        let is_permutation = sorted.into_iter().eq(0..places.len() as u32);
        self.require(is_permutation, at, "each index, from 0 up, must be here once")?;
        if !self.module.lists_uses(value) {
            return Ok(());
        }
        let uses: Vec<Use> = self.module.uses(value).collect();
        if uses.len() != places.len() {
            let message = format!(
                "the value has {} uses, but there are {} indices",
                uses.len(),
                places.len()
            );
            return Err(self.error_at(directive_at, message));
        }
        let mut order = uses.clone();
        for (slot, place) in uses.into_iter().zip(places) {
            order[place as usize] = slot;
        }
        self.module.reorder_uses(&order);
        Ok(())
    }
}
