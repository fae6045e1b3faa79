//! Two `if`s in a row that store to one address share one store, under either condition.

use wavepass_ir::{Access, BinOp, Block, Inst, MdKind, Module, Op, Position, Value};
use wavepass_transform::{CfgEditor, common_promise};

use super::edges::{Blocks, body};
use super::{Next, Simplifier, require};

/// A branch whose ways meet at once, and the only store on them.
struct GuardedStore {
    branch: Inst,
    arms: Blocks,
    store: Inst,
}

impl GuardedStore {
    fn of(m: &Module, branch: Inst, join: Block) -> Option<GuardedStore> {
        m.as_conditional_branch(branch)?;
        let arms: Blocks = m.targets(branch).filter(|&arm| arm != join).collect();
        require(arms.iter().all(|&arm| {
            m.single_predecessor(arm).is_some() && m.single_successor(arm) == Some(join)
        }))?;
        let mut stores = arms
            .iter()
            .flat_map(|&arm| m.insts(arm))
            .filter(|&inst| matches!(m[inst].op, Op::Store(_)));
        let store = stores.next().filter(|&store| {
            stores.next().is_none() && m[store].op.access().is_some_and(Access::is_simple)
        })?;
        Some(GuardedStore { branch, arms, store })
    }

    /// The stored value as the join sees it, which is `otherwise` if the store did not run.
    fn value_at_join(&self, m: &mut Module, otherwise: Option<Value>) -> Option<Value> {
        let (value, arm) = (m.operand(self.store, 0), m.block_of(self.store));
        let join = m.single_successor(arm)?;
        let fits = |&phi: &Inst| {
            m.incoming(phi).all(|(entry, from)| {
                if from == arm {
                    entry == value
                } else {
                    otherwise.is_none_or(|other| other == entry)
                }
            })
        };
        if let Some(phi) = m.phis(join).find(fits) {
            return Some(phi.into());
        } else if otherwise.is_none() && value.as_inst().is_none_or(|inst| m.block_of(inst) != arm)
        {
            return Some(value);
        }
        let (ty, other) = (m.ty(value), m.predecessors(join).find(|&from| from != arm)?);
        let (phi, poison) =
            (m.build_raw(m.block_start(join)).phi(ty, 2, "simplifycfg.merge"), m.poison(ty));
        m.add_incoming(phi, value, arm);
        m.add_incoming(phi, otherwise.unwrap_or(poison), other);
        Some(phi.into())
    }
}

impl Simplifier<'_> {
    pub(super) fn merge_conditional_stores(&mut self, branch: Inst) -> Option<Next> {
        require(self.limits.merge_stores)?;
        let m = &*self.m;
        let (middle, (_, yes, no)) = (m.block_of(branch), m.as_conditional_branch(branch)?);
        let mut join =
            if m.single_successor(yes) == Some(no) { no } else { m.single_successor(no)? };
        let second = GuardedStore::of(m, branch, join)
            .filter(|_| m.uses(middle).take(3).count() == 2 && join != middle)?;
        let head = m
            .predecessors(middle)
            .find_map(|arm| m.single_successor(arm).and(m.single_predecessor(arm)))?;
        let first = GuardedStore::of(m, m.terminator(head), middle)?;
        let (early, late) = (first.store, second.store);
        require(
            m.operand(early, 1) == m.operand(late, 1)
                && m.accessed_type(early) == m.accessed_type(late),
        )?;
        require(
            !m.insts(middle).any(|inst| m.may_access_memory(inst) || m.may_have_side_effects(inst)),
        )?;
        for &arm in first.arms.iter().chain(&second.arms) {
            let mut rest = body(m, arm).filter(|&inst| inst != early && inst != late);
            if self.limits.merge_all_stores {
                // What comes before the first store may do anything.
                let precedes = |it: Inst| arm == m.block_of(early) && m.comes_before(it, early);
                let is_apart = first.arms.contains(&arm) && arm != m.block_of(early);
                require(is_apart || rest.all(|it| precedes(it) || !m.may_access_memory(it)))?;
                continue;
            }
            let add_cost = |cost: u32, inst: Inst| {
                matches!(m[inst].op, Op::Binary(_) | Op::Gep(_))
                    .then(|| cost + self.costs.cost(m, inst))
            };
            require(rest.try_fold(0, add_cost)? <= self.limits.side_budget)?;
        }
        let m = &mut *self.m;
        if m.predecessors(join).nth(2).is_some() {
            let last = second.arms.len() - 1;
            let sources = [second.arms[last], if last == 0 { middle } else { second.arms[0] }];
            join = CfgEditor::default().split_predecessors(m, join, &sources, "condstore.split")?;
        }
        let earlier = first.value_at_join(m, None)?;
        let value = second.value_at_join(m, Some(earlier))?;
        let next = m.first_insertion_point(join);
        let mut builder = m.build_at(next);
        let [p, q] = [&first, &second].map(|guarded| {
            let (condition, is_direct) = (
                builder.operand(guarded.branch, 0),
                builder.successor(guarded.branch, 0) == builder.block_of(guarded.store),
            );
            if is_direct { condition } else { builder.not(condition, "") }
        });
        let either = builder.binary(BinOp::Or, p, q, "");
        let arm = insert_if(m, either, next)?;
        let align = m[early].op.access()?.align.min(m[late].op.access()?.align);
        let (pointer, end) = (m.operand(late, 1), m.terminator(arm));
        let merged = m.build_at(end).store(value, pointer, Access::simple(align));
        for kind in [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
            let shared = m
                .attachment(early, kind)
                .zip(m.attachment(late, kind))
                .and_then(|(a, b)| common_promise(m, kind, a, b));
            m.set_attachment(merged, kind, shared);
        }
        m.erase_inst(late);
        m.erase_inst(early);
        Some(Next::SameBlock)
    }
}

/// Gives an empty block that runs just before `next` if `condition` holds.
fn insert_if(m: &mut Module, condition: Value, next: Position) -> Option<Block> {
    let head = m.block_at(next);
    let (tail, jump) = (m.split_block(next, ""), m.terminator(head));
    let arm = m.add_block(m.function_of(head)?, "", Some(tail));
    let mut builder = m.build_at(jump);
    builder.position = Some(Position::End(arm));
    builder.jump(tail);
    m.build_at(jump).branch(condition, arm, tail);
    m.erase_inst(jump);
    Some(arm)
}
