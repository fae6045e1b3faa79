//! Moves an operation into the arms of a `select` or the entries of a `phi`, where it simplifies.

use wavepass_analysis::tracking::compared_with;
use wavepass_ir::{Block, MdKind};
use wavepass_transform::are_identical;

use crate::instcombine::prelude::*;

/// `(p ? a : b) op c` → `p ? a op c : b op c`, and the same for a phi
#[rule]
pub fn into_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, cases @ select(_, _, _), constant(_))
        | fcmp(_, cases @ select(_, _, _), constant(_)) => into_select(c, cases, false),
        binary(_, cases @ phi(_), _) | fcmp(_, cases @ phi(_), constant(_)) => into_phi(c, cases),
    }
}

/// `phi(a, 0) + phi(0, b)` → `phi(a, b)`
#[rule]
pub fn merge_complementary_phis(c: &mut Combiner, value: Value) -> Outcome {
    let is_here = |c: &Combiner, phi| c.block_of(phi) == c.block_of(c.current);
    match value {
        binary(op, once(phi(first)), once(phi(second)))
            if op.is_commutative() && is_here(c, first) && is_here(c, second) =>
        {
            let identity = c.right_identity(op, c.ty(value))?;
            let merge = |((x, from), (y, other))| match from == other {
                true if x == identity => Some((y, from)),
                is_aligned => (is_aligned && y == identity).then_some((x, from)),
            };
            let entries: Vec<_> =
                c.incoming(first).zip(c.incoming(second)).map(merge).collect::<Option<_>>()?;
            Some(Made(c.new_phi_of(c.ty(value), &entries)))
        }
    }
}

/// Applies the current instruction to each arm of `select`, one of its operands, if at least one
/// arm simplifies.
pub fn into_select(c: &mut Combiner, select: Value, if_shared: bool) -> Outcome {
    let user = c.current;
    let (condition, yes, no) = c
        .as_select(select)
        .filter(|_| !c.is_bool(select) && (if_shared || c.has_one_user(select)))?;
    let is_min_max =
        c.as_fcmp(condition).is_some_and(|(_, x, y)| (x, y) == (yes, no) || (x, y) == (no, yes));
    let changes_shape =
        c.is_vector(c.ty(condition)) && c.fixed_lanes(c.ty(condition)) != c.fixed_lanes(c.ty(user));
    if changes_shape || (is_min_max && c.has_one_use(condition)) {
        return None;
    }

    let known = [(yes, Eq), (no, Ne)].map(|(arm, equality)| {
        let translate = |&operand: &Value| match compared_with(c, condition, operand) {
            _ if operand == select => arm,
            Some((predicate, other))
                if predicate == equality
                    && !operand.is_constant()
                    && c.facts().is_well_defined(other) =>
            {
                other
            }
            _ => operand,
        };
        let operands: Values = c.operands(user).iter().map(translate).collect();
        c.simplified_with(&operands).filter(|&result| result != user)
    });
    if known == [None, None] {
        return None;
    }
    let [yes, no] = [(known[0], yes), (known[1], no)].map(|(known, arm)| {
        known.unwrap_or_else(|| {
            let operands: Values =
                c.operands(user).iter().map(|&x| if x == select { arm } else { x }).collect();
            let copy = c.new_copy(user, &operands);
            c.drop_undefined_behaviour_promises(copy);
            c.place(copy.into(), "")
        })
    });
    let result = c.new_op(Op::Select, Flags::empty(), c.ty(user), &[condition, yes, no]);
    c.copy_attachments(result, select.as_inst()?, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
    Some(Made(result))
}

/// Applies the current instruction to each entry of `phi`, one of its operands, if all but one of
/// them simplify.
pub fn into_phi(c: &mut Combiner, phi: Value) -> Outcome {
    let (user, phi) = (c.current, c.as_phi(phi)?);
    let block = c.block_of(phi);
    let is_available = |operand: Inst| {
        (c[operand].op == Op::Phi && c.block_of(operand) == block)
            || c.dominators.dominates_block(c, operand, block)
    };
    if !c.inst_users(phi).all(|other| are_identical(c, user, other))
        || !c.operands(user).iter().filter_map(|x| x.as_inst()).all(is_available)
    {
        return None;
    }
    let (mut entries, mut copies) = (Vec::new(), 0);
    for (entry, from) in c.incoming(phi).collect::<Vec<_>>() {
        let known = on_edge(c, phi, from);
        let will_fold = is!(c, user, eq(_, 0)) && is!(c, entry, once(zext(boolean(_))));
        if known.is_none() && !will_fold {
            copies += 1;
            let is_forward_jump =
                c.as_jump(c.terminator(from)).is_some() && c.is_forward_edge(from, block);
            if copies > 1 || !is_forward_jump {
                return None;
            }
        }
        entries.push((known, from));
    }
    let mut done: Vec<(Value, Block)> = Vec::new();
    for (known, from) in entries {
        let result = known
            .or_else(|| done.iter().find_map(|&(copy, block)| (block == from).then_some(copy)))
            .unwrap_or_else(|| {
                let copy = c.new_copy(user, &translated(c, user, block, from));
                c.place_before(copy.into(), c.terminator(from))
            });
        done.push((result, from));
    }
    let merged = c.new_phi_of(c.ty(user), &done);
    c.place_before(merged, phi);
    c.take_name(merged, phi);
    c.set_location(merged, c[phi].loc);
    for twin in c.inst_users(phi).filter(|&other| other != user).collect::<Vec<_>>() {
        if c.is_placed(twin) {
            c.replace(twin.into(), merged);
            c.erase(twin);
        }
    }
    Some(Replaced(merged))
}

/// The operands of `inst`, as they are on the edge from `from` into `block`.
fn translated(m: &Module, inst: Inst, block: Block, from: Block) -> Values {
    let entry = |operand: Value| {
        m.as_phi(operand)
            .filter(|&phi| m.block_of(phi) == block)
            .and_then(|phi| m.incoming_value(phi, from))
    };
    m.operands(inst).iter().map(|&operand| entry(operand).unwrap_or(operand)).collect()
}

fn on_edge(c: &mut Combiner, phi: Inst, from: Block) -> Option<Value> {
    let (inst, block, branch) = (c.current, c.block_of(phi), c.terminator(from));
    let operands = translated(c, inst, block, from);
    c.simplified_at(branch, &operands)
        .filter(|&result| result != phi && result != inst && !c.is_const_expr(result))
        .or_else(|| {
            let (condition, yes, _) =
                c.as_conditional_branch(branch).filter(|(_, yes, no)| yes != no)?;
            let (predicate, ..) = c.as_icmp(inst.into())?;
            c.facts()
                .implied_compare(condition, yes == block, predicate, operands[0], operands[1])
                .map(Value::bool)
        })
}
