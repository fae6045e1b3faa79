//! The body of a function: its blocks, and the records and inner blocks that fill them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Block, Bundle, Function, Inst, Md, Op, Position, Type, Value, Values};

use super::record::Record;
use super::stream::Entry;
use super::types::TypeId;
use super::values::Slot;
use super::{Reader, Result, require};
use crate::codes::choices::decode_flags;
use crate::codes::{block, inst as codes, unfold_sign};

#[derive(Default)]
pub(super) struct Body {
    pub function: Option<Function>,
    pub blocks: Vec<Block>,
    /// How many blocks have their terminators.
    finished: usize,
    /// The block that instructions go to.
    pub host: Option<Block>,
    /// In the order in which attachments count them.
    pub insts: Vec<Inst>,
    pub last_location: Option<Md>,
    /// The bundles for the next call, and all their inputs.
    pub bundles: Vec<Bundle>,
    pub bundle_inputs: Values,
    /// The blocks that hold what a phi's old expressions became, by the edge that each goes on.
    edge_blocks: IndexMap<(Block, Block), Block, FxBuildHasher>,
    /// The next such block, while it is empty.
    spare_edge_block: Option<Block>,
}

impl Reader<'_> {
    pub(super) fn function_block(&mut self) -> Result<()> {
        let owner = self.globals.bodiless.pop_front();
        let (function, id) = owner.ok_or("the module has more bodies than functions")?;
        self.settle_layout()?;
        self.initialize_globals()?;
        let (values, metadata) = (self.values.len(), self.metadata.len());
        self.body.function = Some(function);
        for (arg, index) in self.module.args(function).zip(1..) {
            self.values.push(arg.into(), self.types.part(id, index));
        }
        self.stream.enter(block::FUNCTION)?;
        let mut numbers = Vec::with_capacity(32);
        loop {
            match self.stream.next(&mut numbers)? {
                Entry::Record(code) => self.body_record(function, code, Record(&numbers))?,
                Entry::Block(block) => self.block_in_function(block)?,
                Entry::End => break,
            }
        }
        let body = std::mem::take(&mut self.body);
        require(
            !body.blocks.is_empty() && body.host.is_none() && body.bundles.is_empty(),
            "a function ends before its last block does",
        )?;
        self.values.truncate(values)?;
        self.metadata.truncate(metadata)?;
        self.place_edge_blocks(body)
    }

    fn block_in_function(&mut self, block: u64) -> Result<()> {
        match block {
            block::CONSTANTS => self.constant_block(),
            block::METADATA => self.metadata_block(block),
            block::NAMES => self.records(block, &mut Self::name),
            block::ATTACHMENTS => self.records(block, &mut Self::attachments),
            block::USE_ORDERS => self.records(block, &mut Self::use_order),
            _ => self.stream.skip_block(),
        }
    }

    fn body_record(&mut self, function: Function, code: u64, mut record: Record) -> Result<()> {
        match code {
            codes::BLOCK_COUNT => self.make_blocks(function, record.number()?),
            codes::LOCATION | codes::SAME_LOCATION => self.location(code, record),
            codes::DBG_VALUE..=codes::DBG_DECLARE_VALUE => self.debug_record(code, record),
            codes::BUNDLE => self.bundle(record),
            codes::BLOCK_ADDRESS_USERS => Ok(()),
            _ => {
                require(self.body.host.is_some(), "an instruction lies in no block")?;
                let (inst, id) = self.instruction(code, record)?;
                require(self.body.bundles.is_empty(), "a bundle is not followed by a call")?;
                self.append(inst);
                self.body.insts.push(inst);
                if self.module[inst].op.is_terminator() {
                    self.body.finished += 1;
                    self.body.host = self.body.blocks.get(self.body.finished).copied();
                }
                if self.module.ty(inst) == Type::VOID {
                    Ok(())
                } else {
                    self.define(inst.into(), id)
                }
            }
        }
    }

    #[inline]
    pub(super) fn append(&mut self, inst: Inst) {
        let host = self.body.host.expect("instructions are read only into a block");
        self.module.insert_inst(inst, Position::End(host));
    }

    fn make_blocks(&mut self, function: Function, count: u64) -> Result<()> {
        // Each block needs a terminator, and no record is shorter than its abbreviation's number.
        let can_be_filled = count <= self.stream.bits.left() / 3;
        require(can_be_filled && self.body.blocks.is_empty(), "a function has too many blocks")?;
        for index in 0..count {
            let awaited = self.values.awaited_blocks.remove(&(function, index));
            let block = awaited.unwrap_or_else(|| self.module.new_block());
            self.module.insert_block(block, function, None);
            self.body.blocks.push(block);
        }
        self.body.host = self.body.blocks.first().copied();
        Ok(())
    }

    pub(super) fn phi(&mut self, mut record: Record) -> Result<(Inst, TypeId)> {
        let (ty, id) = self.value_type(record.number()?)?;
        let (entries, flags) = record.0.as_chunks();
        let phi = self.module.new_phi(ty, entries.len());
        if self.module.takes_fast_math(ty) {
            self.module[phi].flags = decode_flags(Op::Phi, Record(flags).or_zero());
        }
        for &[written, from] in entries {
            let number = self.absolute(if self.version == 0 {
                written
            } else {
                unfold_sign(written) as u64
            });
            let from = self.block(from)?;
            let may_expand = matches!(self.values.slot(number.into()), Ok(Slot::Unmade(_)));
            if may_expand || !self.body.edge_blocks.is_empty() {
                self.add_incoming_on_edge(phi, number, from)?;
            } else {
                let value = self.value_of_type(number, ty)?;
                self.module.add_incoming(phi, value, from);
            }
        }
        Ok((phi, id))
    }

    /// Instructions cannot stand before a phi, so they get a block on the edge.
    fn add_incoming_on_edge(&mut self, phi: Inst, number: u32, from: Block) -> Result<()> {
        let body = &mut self.body;
        let (here, function) = body.host.zip(body.function).expect("a phi lies in a function");
        let edge_block = body.edge_blocks.get(&(from, here)).copied();
        let host = edge_block.unwrap_or_else(|| {
            let add = || self.module.add_block(function, "phi.constexpr", None);
            *body.spare_edge_block.get_or_insert_with(add)
        });
        if edge_block.is_some() {
            self.spend(self.module.operands(phi).len())?;
            // The new block stands for all the edges between the two.
            if self.module.incoming_index(phi, from).is_some() {
                return Ok(());
            }
        }
        self.body.host = Some(host);
        let value: Value = self.value_of_type(number, self.module.ty(phi))?;
        self.body.host = Some(here);
        if edge_block.is_none() && self.module.first_inst(host).is_some() {
            self.body.edge_blocks.insert((from, here), host);
            self.body.spare_edge_block = None;
        }
        self.module.add_incoming(phi, value, from);
        Ok(())
    }

    fn place_edge_blocks(&mut self, body: Body) -> Result<()> {
        body.spare_edge_block.inspect(|&spare| self.module.erase_block(spare));
        for ((from, to), between) in body.edge_blocks {
            let module = &self.module;
            let entries = module.phis(to).map(|phi| module.operands(phi).len()).sum::<usize>();
            self.spend(entries + module.successors(from).count())?;
            let jump = self.module.new_inst(Op::Br, Type::VOID, &[to.into()]);
            self.module.insert_inst(jump, Position::End(between));
            self.module.replace_successor(self.module.terminator(from), to, between);
            self.module.redirect_phis(to, from, between);
            self.module.move_block(between, Some(to));
        }
        Ok(())
    }
}
