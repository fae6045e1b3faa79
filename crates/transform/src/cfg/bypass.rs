//! Sends the predecessors of a block that holds only phis and a jump straight to its target.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, Inst, MdKind, Module, NodeKind, Op, Position, Value};

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// How many entries a bypass may add to phis, unless an option says otherwise.
pub const MAX_NEW_PHI_ENTRIES: u32 = 1000;

/// The block of `jump` is erased, unless one edge has to keep it. `None` if nothing changed, as
/// when the target's phis would gain more than `max_new_entries` entries.
pub fn bypass_empty_block(m: &mut Module, jump: Inst, max_new_entries: usize) -> Option<()> {
    let (block, target) = (m.block_of(jump), m.as_jump(jump)?);
    require(m.first_non_phi(block) == Some(jump) && !m.is_entry_block(block) && block != target)?;
    let sources: Vec<Block> = m.predecessors(block).collect();

    // An edge that would bring the target's phis a second value has to keep the block.
    let kept = if phis_agree(m, block, target, &sources) {
        None
    } else {
        Some(shared_source(m, block, target, &sources)?)
    };
    let growing =
        m.phis(target).filter(|&phi| own_phi(m, block, m.incoming_value(phi, block)).is_none());
    require(growing.count() * sources.len().saturating_sub(1) <= max_new_entries)?;
    let is_only_way_in = m.single_predecessor(target).is_some();
    let only_feeds_target = |phi| {
        m.uses(phi)
            .all(|slot| m.as_phi(m.user(slot)).is_some() && m.block_of_use(slot) == Some(block))
    };
    require(is_only_way_in || m.phis(block).all(only_feeds_target))?;
    let loop_id = loop_properties(m, jump);
    require(
        loop_id.is_none()
            || sources.iter().all(|&from| loop_properties(m, m.terminator(from)).is_none()),
    )?;

    for phi in m.phis(target).collect::<Vec<_>>() {
        reroute_phi(m, phi, block, &sources, kept);
    }
    if is_only_way_in {
        m.erase_inst(jump);
        m.splice(m.after_phis(target), m.block_start(block), None);
    } else {
        m.phis(block).collect::<Vec<_>>().into_iter().for_each(|phi| m.erase_inst(phi));
        if loop_id.is_some() {
            sources
                .iter()
                .for_each(|&from| m.set_attachment(m.terminator(from), MdKind::LOOP, loop_id));
        }
    }
    if kept.is_some() {
        m.replace_uses_if(block, target, |m, slot| {
            m.block_of_use(slot).is_some_and(|from| Some(from) != kept)
        });
        return Some(());
    }
    m.erase_records(Position::End(block));
    m.replace_all_uses(block, target);
    if !m.has_name(target) {
        m.take_name(target, block);
    }
    m.erase_block(block);
    Some(())
}

/// The `!llvm.loop` of `branch`, if it holds more than source locations.
fn loop_properties(m: &Module, branch: Inst) -> Option<wavepass_ir::Md> {
    let is_property = |&md: &wavepass_ir::Md| m.node_kind(md) != Some(NodeKind::Location);
    m.attachment(branch, MdKind::LOOP)
        .filter(|&id| m.md_operands(id).iter().skip(1).flatten().any(is_property))
}

/// `value`, if it is a phi of `block`.
fn own_phi(m: &Module, block: Block, value: Option<Value>) -> Option<Inst> {
    m.as_phi(value?).filter(|&phi| m.block_of(phi) == block)
}

/// Whether each block that reaches `target` both directly and through `block` brings the same values.
fn phis_agree(m: &Module, block: Block, target: Block, sources: &[Block]) -> bool {
    let sources: FxHashSet<Block> = sources.iter().copied().collect();
    m.phis(target).all(|phi| {
        let passed = m.incoming_value(phi, block);
        m.incoming(phi).filter(|(_, from)| sources.contains(from)).all(|(direct, from)| {
            let passed =
                own_phi(m, block, passed).map_or(passed, |inner| m.incoming_value(inner, from));
            passed.is_some_and(|passed| {
                passed == direct || m.is_undef_or_poison(passed) || m.is_undef_or_poison(direct)
            })
        })
    })
}

/// The one source that also has an edge to `target`, if rerouting the others saves a phi.
fn shared_source(m: &Module, block: Block, target: Block, sources: &[Block]) -> Option<Block> {
    require(m.phis(block).next().is_some() && sources.len() > 1)?;
    require(sources.iter().all(|&from| m[m.terminator(from)].op != Op::IndirectBr))?;
    let mut shared = m.predecessors(target).filter(|from| sources.contains(from));
    shared.next().filter(|_| shared.next().is_none())
}

fn reroute_phi(m: &mut Module, phi: Inst, block: Block, sources: &[Block], kept: Option<Block>) {
    let Some(index) = m.incoming_index(phi, block) else { return };
    let passed = m.remove_incoming(phi, index);
    let entries: Vec<(Value, Block)> = match own_phi(m, block, Some(passed)) {
        Some(inner) => m.incoming(inner).collect(),
        None => sources.iter().map(|&from| (passed, from)).collect(),
    };
    for &(value, from) in entries.iter().filter(|entry| Some(entry.1) != kept) {
        m.add_incoming(phi, value, from);
    }
    if let Some(&(value, _)) = entries.iter().find(|entry| Some(entry.1) == kept) {
        m.add_incoming(phi, value, block);
    }
    if m.operands(phi).iter().any(|&value| m.is_undef_or_poison(value)) {
        settle_undefined_entries(m, phi);
    }
}

/// All entries for one block must be equal, so an undefined one takes the value of a defined one.
fn settle_undefined_entries(m: &mut Module, phi: Inst) {
    let defined: FxHashMap<Block, Value> = m
        .incoming(phi)
        .filter(|&(value, _)| !m.is_undef_or_poison(value))
        .map(|(value, from)| (from, value))
        .collect();
    let open: Vec<(usize, Option<Value>)> = (m.incoming(phi).enumerate())
        .filter(|&(_, (value, _))| m.is_undef_or_poison(value))
        .map(|(index, (_, from))| (index, defined.get(&from).copied()))
        .collect();
    let left = open.iter().filter(|entry| entry.1.is_none()).map(|entry| m.operand(phi, entry.0));
    let undef = left.into_iter().find(|&value| !m.is_poison(value));
    for (index, value) in open {
        value.or(undef).into_iter().for_each(|value| m.set_operand(phi, index, value));
    }
}
