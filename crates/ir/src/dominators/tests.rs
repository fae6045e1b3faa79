use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{
    Block, DomTree, EdgeChange, Function, Module, Op, PostDomTree, Type, Value, Visit, depth_first,
};

/// A function whose block `i` branches to the blocks `successors[i]`.
fn graph(successors: &[Vec<usize>]) -> (Module, Function, Vec<Block>) {
    let mut module = Module::default();
    let function = module.add_function("f", module.function_type(Type::VOID, &[Type::PTR], false));
    let address = Value::from(module.args(function).next().unwrap());
    let blocks: Vec<_> = successors.iter().map(|_| module.add_block(function, "", None)).collect();
    for (&block, targets) in blocks.iter().zip(successors) {
        let targets = targets.iter().map(|&target| Value::from(blocks[target % blocks.len()]));
        let operands: Vec<_> = std::iter::once(address).chain(targets).collect();
        let branch = module.new_inst(Op::IndirectBr, Type::VOID, &operands);
        module.insert_inst(branch, crate::Position::End(block));
    }
    (module, function, blocks)
}

/// The definition: `b` is out of reach once `a` is taken away.
fn cuts_off(roots: &[Block], next: impl Fn(Block) -> Vec<Block>, a: Block, b: Block) -> bool {
    let avoiding = |block| if block == a { Vec::new() } else { next(block) };
    a == b || !depth_first(roots.iter().copied(), avoiding).any(|visit| visit == Visit::Enter(b))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn agrees_with_the_definition(
        successors in prop::collection::vec(prop::collection::vec(0..64usize, 0..4), 1..14),
    ) {
        let (module, function, blocks) = graph(&successors);
        let (forward, backward) = (DomTree::new(&module, function), PostDomTree::new(&module, function));
        for &a in &blocks {
            prop_assert!(backward.is_reachable(a));
            for &b in &blocks {
                let successors = |block| module.successors(block).collect();
                let predecessors = |block| module.predecessors(block).collect();
                prop_assert_eq!(forward.dominates(a, b), cuts_off(&blocks[..1], successors, a, b));
                prop_assert_eq!(backward.dominates(a, b), cuts_off(backward.roots(), predecessors, a, b));
            }
        }
    }

    #[test]
    fn an_updated_tree_equals_a_new_one(
        successors in prop::collection::vec(prop::collection::vec(0..64usize, 1..4), 2..14),
        moves in prop::collection::vec((0..64usize, 0..64usize), 1..4),
    ) {
        let (mut module, function, blocks) = graph(&successors);
        let mut tree = DomTree::new(&module, function);
        let mut changes = Vec::new();
        for (from, to) in moves {
            let (from, to) = (blocks[from % blocks.len()], blocks[to % blocks.len()]);
            let old = module.successors(from).next().unwrap();
            if old != to {
                let is_new = module.successors(from).all(|next| next != to);
                module.replace_successor(module.terminator(from), old, to);
                changes.push(EdgeChange::removed(from, old));
                changes.extend(is_new.then(|| EdgeChange::added(from, to)));
            }
        }
        tree.update(&module, function, &changes);
        let fresh = DomTree::new(&module, function);
        for &block in &blocks {
            prop_assert_eq!((tree.idom(block), tree.level(block)), (fresh.idom(block), fresh.level(block)));
        }
    }
}

#[test]
fn children_are_in_depth_first_order() {
    let (module, function, b) = graph(&[vec![2, 1], vec![3], vec![3], vec![]]);
    let tree = DomTree::new(&module, function);
    assert_eq!(tree.children(b[0]), [b[2], b[3], b[1]]);
    assert_eq!(tree.dfs_numbers(b[3]), Some((3, 4)));
    assert_eq!(module.reverse_postorder(function), [b[0], b[1], b[2], b[3]]);
}

#[test]
fn an_endless_loop_is_rooted_at_its_far_end() {
    let (module, function, b) = graph(&[vec![1, 4], vec![2], vec![3], vec![1], vec![]]);
    assert_eq!(PostDomTree::new(&module, function).roots(), [b[4], b[3]]);
}

#[test]
fn updates_move_whole_subtrees() {
    let (module, function, b) = graph(&[vec![1, 3], vec![2], vec![], vec![], vec![]]);
    let mut tree = DomTree::new(&module, function);
    tree.add_block(b[4], b[3]);
    tree.set_idom(b[1], b[4]);
    assert_eq!(tree.level(b[2]), Some(4));
    assert_eq!(tree.nearest_common_dominator(b[2], b[3]), Some(b[3]));
    tree.remove_block(b[2]);
    assert_eq!(tree.preorder().collect::<Vec<_>>(), [b[0], b[3], b[4], b[1]]);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let chain: Vec<_> = (1..=100_000).map(|next| vec![next]).collect();
    let (module, function, blocks) = graph(&chain);
    assert_eq!(DomTree::new(&module, function).level(blocks[99_999]), Some(99_999));
}
