//! Puts a variable that has several definitions into SSA form, with the phis that LLVM would make.

mod bulk;
mod placement;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{Block, Inst, Module, NameBuf, Op, Type, Use, Value};

pub use self::bulk::BulkUpdater;

/// LLVM's `SSAUpdater`: needs no dominator tree, and makes phis as values are asked for.
pub struct SsaUpdater {
    ty: Type,
    name: NameBuf,
    at_end: FxHashMap<Block, Value>,
    /// The phis made so far.
    pub new_phis: Vec<Inst>,
}

impl SsaUpdater {
    /// New phis get `name`.
    pub fn new(ty: Type, name: &[u8]) -> SsaUpdater {
        SsaUpdater { ty, name: name.into(), at_end: FxHashMap::default(), new_phis: Vec::new() }
    }

    /// Says that the variable is `value` at the end of `block`.
    pub fn define(&mut self, block: Block, value: impl Into<Value>) {
        self.at_end.insert(block, value.into());
    }

    /// The value at the end of `block`, if it was defined or has been worked out.
    pub fn known_at_end(&self, block: Block) -> Option<Value> {
        self.at_end.get(&block).copied()
    }

    pub fn value_at_end(&mut self, m: &mut Module, block: Block) -> Value {
        self.known_at_end(block).unwrap_or_else(|| placement::resolve(m, self, block))
    }

    /// The value before any definition in `block`: LLVM's `GetValueInMiddleOfBlock`.
    pub fn value_at_start(&mut self, m: &mut Module, block: Block) -> Value {
        if self.known_at_end(block).is_none() {
            return self.value_at_end(m, block);
        }
        let incoming: SmallVec<[(Block, Value); 8]> =
            sources(m, block).into_iter().map(|from| (from, self.value_at_end(m, from))).collect();
        match incoming[..] {
            [] => m.poison(self.ty),
            [(_, first), ..] if incoming.iter().all(|entry| entry.1 == first) => first,
            _ => find_phi(m, block, &incoming)
                .map_or_else(|| self.merge(m, block, &incoming), Value::from),
        }
    }

    fn merge(&mut self, m: &mut Module, block: Block, incoming: &[(Block, Value)]) -> Value {
        let phi = self.empty_phi(m, block, incoming.len());
        incoming.iter().for_each(|&(from, value)| m.add_incoming(phi, value, from));
        if let Some(value) = simplify_phi(m, phi) {
            m.erase_inst(phi);
            return value;
        }
        m[phi].loc = m.first_non_phi(block).and_then(|first| m[first].loc);
        self.new_phis.push(phi);
        phi.into()
    }

    fn empty_phi(&self, m: &mut Module, block: Block, entries: usize) -> Inst {
        let start = m.block_start(block);
        m.build_raw(start).phi(self.ty, entries, &self.name)
    }

    /// Rewrites a use that comes before any definition in its block.
    pub fn rewrite(&mut self, m: &mut Module, slot: Use) {
        match m.block_of_use(slot).filter(|_| m.op(m.user(slot)) != Some(Op::Phi)) {
            Some(block) => {
                let value = self.value_at_start(m, block);
                m.set_use(slot, value);
            }
            None => self.rewrite_after_definitions(m, slot),
        }
    }

    /// Rewrites a use that comes after every definition in its block.
    pub fn rewrite_after_definitions(&mut self, m: &mut Module, slot: Use) {
        let block = m.block_of_use(slot).expect("the user is in a block");
        let value = self.value_at_end(m, block);
        m.set_use(slot, value);
    }
}

fn simplify_phi(m: &mut Module, phi: Inst) -> Option<Value> {
    simplify_inst(m, phi, &Query::default())
}

/// The predecessors, in the order of the first phi if there is one.
fn sources(m: &Module, block: Block) -> SmallVec<[Block; 8]> {
    match m.phis(block).next() {
        Some(phi) => m.incoming_blocks(phi).collect(),
        None => m.predecessors(block).collect(),
    }
}

fn find_phi(m: &Module, block: Block, incoming: &[(Block, Value)]) -> Option<Inst> {
    let wanted: FxHashMap<Block, Value> = incoming.iter().copied().collect();
    m.phis(block).find(|&phi| {
        m.operands(phi).len() == wanted.len()
            && m.incoming(phi).all(|(value, from)| wanted.get(&from) == Some(&value))
    })
}
