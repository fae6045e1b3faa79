//! Rules for convergence control tokens.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrKind, Block, DomTree, Function, Inst, Intrinsic, Module, strongly_connected,
};

use crate::{Check, Fault, Located, require};

const ENTRY: Intrinsic = Intrinsic::EXPERIMENTAL_CONVERGENCE_ENTRY;
const ANCHOR: Intrinsic = Intrinsic::EXPERIMENTAL_CONVERGENCE_ANCHOR;
const LOOP: Intrinsic = Intrinsic::EXPERIMENTAL_CONVERGENCE_LOOP;
const BUNDLE: &str = "convergencectrl";

/// Whether `call` makes or takes a token, so that its function needs [`check`].
pub(crate) fn is_controlled(m: &Module, call: Inst) -> bool {
    token_maker(m, call).is_some() || m.find_bundle(call, BUNDLE).is_some()
}

pub(crate) fn check(m: &Module, function: Function, dom: &DomTree) -> Result<(), Fault> {
    for block in m.blocks(function) {
        let mut after_convergent = false;
        for call in m.insts(block).filter(|&inst| m[inst].op.call_site().is_some()) {
            check_call(m, function, call, after_convergent).at(m, call)?;
            after_convergent |= m.is_convergent(call);
        }
    }
    check_nesting(m, function, dom)?;
    let reachable = m.blocks(function).filter(|&block| dom.is_reachable(block));
    let mut tokens = reachable.flat_map(|block| m.insts(block));
    tokens.try_for_each(|token| match token_maker(m, token) {
        Some(_) => check_cycles(m, token, dom),
        None => Ok(()),
    })
}

fn token_maker(m: &Module, inst: Inst) -> Option<Intrinsic> {
    m.called_intrinsic(inst).filter(|intrinsic| [ENTRY, ANCHOR, LOOP].contains(intrinsic))
}

fn token_of(m: &Module, inst: Inst) -> Option<Inst> {
    m[inst].op.call_site()?;
    m.find_bundle(inst, BUNDLE)?.first()?.as_inst()
}

fn check_call(m: &Module, function: Function, call: Inst, after_convergent: bool) -> Check {
    let bundle = m.find_bundle(call, BUNDLE);
    require!(
        bundle.is_none_or(|inputs| inputs.len() == 1)
            && bundle.is_some() == token_of(m, call).is_some_and(|it| token_maker(m, it).is_some()),
        "a \"{BUNDLE}\" bundle needs one token from a convergence intrinsic"
    );
    match token_maker(m, call) {
        Some(LOOP) => require!(bundle.is_some(), "this intrinsic needs a \"{BUNDLE}\" bundle"),
        Some(_) => require!(bundle.is_none(), "this intrinsic takes no \"{BUNDLE}\" bundle"),
        None => require!(
            bundle.is_some() || !m.is_convergent(call),
            "this function uses convergence tokens, so every convergent call needs one"
        ),
    }
    if token_maker(m, call) == Some(ENTRY) {
        require!(
            m.function_has_attr(function, AttrKind::Convergent)
                && m.is_entry_block(m.block_of(call)),
            "this intrinsic belongs in the entry block of a 'convergent' function"
        );
    }
    require!(
        !after_convergent || !matches!(token_maker(m, call), Some(ENTRY | LOOP)),
        "this intrinsic must be the first convergent operation of its block"
    );
    Ok(())
}

/// Using a token ends the region of every token made after it.
fn check_nesting(m: &Module, function: Function, dom: &DomTree) -> Result<(), Fault> {
    let mut live_in: FxHashMap<Block, Vec<Inst>> = FxHashMap::default();
    for block in m.reverse_postorder(function) {
        let mut live = live_in.remove(&block).unwrap_or_default();
        for inst in m.insts(block) {
            if let Some(token) = token_of(m, inst) {
                let Some(depth) = live.iter().rposition(|&open| open == token) else {
                    let problem = "the region of this token overlaps another without nesting";
                    return Err(Fault::new(problem, m.origin(inst)));
                };
                live.truncate(depth + 1);
            }
            live.extend(token_maker(m, inst).map(|_| inst));
        }
        for next in m.successors(block) {
            let reaches = |token: &Inst| dom.dominates(m.block_of(*token), next);
            live_in
                .entry(next)
                .and_modify(|earlier| earlier.retain(|token| live.contains(token)))
                .or_insert_with(|| live.iter().copied().take_while(reaches).collect());
        }
    }
    Ok(())
}

/// Only the heart of a cycle may use a token from outside that cycle.
fn check_cycles(m: &Module, token: Inst, dom: &DomTree) -> Result<(), Fault> {
    let home = m.block_of(token);
    let elsewhere = |block: &Block| *block != home && dom.is_reachable(*block);
    let users = || m.inst_users(token).filter(|&user| token_of(m, user) == Some(token));
    let blocks: Vec<Block> = users().map(|user| m.block_of(user)).filter(elsewhere).collect();
    let ways_in = |block| m.predecessors(block).filter(elsewhere).collect::<Vec<_>>();
    let groups = strongly_connected(&blocks, &ways_in);
    let cycles = groups.iter().filter(|it| it.len() > 1 || ways_in(it[0]).contains(&it[0]));
    let cycle_of: FxHashMap<Block, &Vec<Block>> =
        cycles.flat_map(|cycle| cycle.iter().map(move |&block| (block, cycle))).collect();
    for user in users() {
        let block = m.block_of(user);
        let Some(cycle) = cycle_of.get(&block) else { continue };
        let problem = if token_maker(m, user) != Some(LOOP) {
            "in a cycle, only llvm.experimental.convergence.loop may use a token from outside it"
        } else if !cycle.iter().all(|&member| dom.dominates(block, member)) {
            "the heart of a cycle must dominate all of the cycle"
        } else {
            continue;
        };
        return Err(Fault::new(problem, m.origin(user)));
    }
    Ok(())
}
