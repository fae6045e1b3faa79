//! Moves an operation into the arms of a `select` or the entries of a `phi`, where it simplifies.

use wavepass_analysis::tracking::{always_continues, compared_with};
use wavepass_ir::{Block, MdKind};
use wavepass_transform::are_identical;

use super::binary::may_regroup;
use crate::instcombine::prelude::*;

/// `(p ? a : b) op c` → `p ? a op c : b op c`, and the same for a phi
#[rule]
pub fn into_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, cases @ select(_, _, _), constant(_))
        | fcmp(_, cases @ select(_, _, _), constant(_)) => into_select(c, cases, false),
        binary(_, cases @ select(_, _, _), other) if !other.is_constant() => {
            into_arms(c, cases, false, 2)
        }
        binary(_, cases @ phi(_), _) | fcmp(_, cases @ phi(_), constant(_)) => into_phi(c, cases),
    }
}

/// `(p ? x op c1 : x) op c2` → `(p ? c1 op c2 : c2) op x`, for an associative operation
#[rule]
pub fn join_optional_step(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        once(binary(op, once(select(p, yes, no)), imm(last))) => {
            let step =
                |arm: Value, x: Value| find!(c, arm, once(binary(&op, &x, imm(step))) => step);
            let (x, yes, no) = match (step(yes, no), step(no, yes)) {
                (Some(step), _) => (no, c.fold(op, last, step)?, last),
                (_, step) => (yes, last, c.fold(op, last, step?)?),
            };
            make!(c, binary(op, select(p, yes, no), x))
        }
    }
}

/// The phi, the start and the step, if `next` is what a phi becomes on each trip round a loop.
pub fn as_loop_step(m: &Module, next: Value) -> Option<(Inst, Value, Value)> {
    let (_, a, b) = m.as_binary(next)?;
    let (phi, step) = m.as_phi(a).map(|phi| (phi, b)).or_else(|| Some((m.as_phi(b)?, a)))?;
    match *m.operands(phi) {
        [start, again] | [again, start] if again == next => Some((phi, start, step)),
        _ => None,
    }
}

/// `(i += c1) + (j += c2)` → `k += c1 + c2`, if nothing else uses the two counters
#[rule]
pub fn merge_counters(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(
            op,
            a @ commuted(op, once(phi(_)), imm(_)),
            b @ commuted(op, once(phi(_)), imm(_)),
        ) if op.is_commutative()
            && [value, a, b].iter().all(|&each| may_regroup(c, op, each))
            && c.has_two_uses(a)
            && c.has_two_uses(b) =>
        {
            let ((first, x, dx), (second, y, dy)) = (as_loop_step(c, a)?, as_loop_step(c, b)?);
            let (old, other) = (a.as_inst()?, b.as_inst()?);
            let entries: Vec<_> = c.incoming(first).collect();
            (c.block_of(old) == c.block_of(other) && c.block_of(first) == c.block_of(second))
                .then_some(())?;
            let (start, step) = (c.fold(op, x, y)?, c.fold(op, dx, dy)?);
            let shared = c.flags(value) & c.flags(a) & c.flags(b);
            let flags = shared.when(op != Mul && (op != Add || shared.contains(Flags::NUW)));
            let counter = c.new_phi(c.ty(value), 2);
            let next = c.new_op(Op::Binary(op), flags, c.ty(value), &[counter.into(), step]);
            for (entry, from) in entries {
                c.add_incoming(counter, if entry == a { next } else { start }, from);
            }
            c.at(first, |c| c.place(counter.into(), "reduced.phi"));
            c.at(old, |c| c.place(next, ""));
            c.take_name(next, value);
            [a, b, first.into(), second.into()].into_iter().for_each(|dead| c.erase(dead));
            Some(Replaced(next))
        }
    }
}

/// `phi(a, 0) + phi(0, b)` → `phi(a, b)`, and `phi(c1, x) op phi(c2, y)` → `phi(c1 op c2, x op y)`
#[rule]
pub fn merge_phis(c: &mut Combiner, value: Value) -> Outcome {
    let is_here = |c: &Combiner, phi| c.block_of(phi) == c.block_of(c.current);
    match value {
        binary(op, once(phi(first)), once(phi(second)))
            if is_here(c, first) && is_here(c, second) =>
        {
            let entries = complementary_entries(c, op, first, second)
                .or_else(|| entries_with_constant(c, op, first, second))?;
            Some(Made(c.new_phi_of(c.ty(value), &entries)))
        }
    }
}

type Entries = Vec<(Value, Block)>;

fn complementary_entries(
    c: &mut Combiner,
    op: BinOp,
    first: Inst,
    second: Inst,
) -> Option<Entries> {
    let identity = c.right_identity(op, c.ty(first)).filter(|_| op.is_commutative())?;
    let merge = |((x, from), (y, other))| match from == other {
        true if x == identity => Some((y, from)),
        is_aligned => (is_aligned && y == identity).then_some((x, from)),
    };
    c.incoming(first).zip(c.incoming(second)).map(merge).collect()
}

fn entries_with_constant(
    c: &mut Combiner,
    op: BinOp,
    first: Inst,
    second: Inst,
) -> Option<Entries> {
    let ((known, early), (x, late)) = match c.incoming(first).collect::<Vec<_>>()[..] {
        [(k, early), rest] | [rest, (k, early)] if c.is_immediate(k) => ((k, early), rest),
        _ => return None,
    };
    let (other, y) = c.incoming_value(second, early).zip(c.incoming_value(second, late))?;
    let (jump, user) = (c.terminator(late), c.current);
    let mut before = c.insts(c.block_of(user)).take_while(|&inst| inst != user);
    let always_runs = c.as_jump(jump).is_some()
        && c.is_immediate(other)
        && c.dominators.is_reachable(late)
        && before.all(|inst| always_continues(c, inst));
    drop(before);
    let folded = always_runs.then(|| c.fold(op, known, other))??;
    let moved = c.at(jump, |c| c.emit((op, c.flags(user)), x, y));
    Some(vec![(moved, late), (folded, early)])
}

/// Applies the current instruction to each arm of `select`, one of its operands, if at least one
/// arm simplifies.
pub fn into_select(c: &mut Combiner, select: Value, if_shared: bool) -> Outcome {
    into_arms(c, select, if_shared, 1)
}

/// The same, if at least `needed` arms simplify.
fn into_arms(c: &mut Combiner, select: Value, if_shared: bool, needed: usize) -> Outcome {
    let user = c.current;
    let (condition, yes, no) = c
        .as_select(select)
        .filter(|_| !c.is_bool(select) && (if_shared || c.has_one_user(select)))?;
    let is_min_max = c.as_fcmp(condition).is_some_and(|(predicate, x, y)| {
        predicate != predicate.swapped() && [(yes, no), (no, yes)].contains(&(x, y))
    });
    // A running minimum or maximum is best left for the loop passes to recognise.
    let is_reduction = c.as_min_max_call(user.into()).is_some()
        && c.operands(user)
            .iter()
            .any(|&x| c.as_phi(x).is_some() && c.operands(x).contains(&user.into()));
    let changes_shape =
        c.is_vector(c.ty(condition)) && c.fixed_lanes(c.ty(condition)) != c.fixed_lanes(c.ty(user));
    if changes_shape || is_reduction || (is_min_max && c.has_one_use(condition)) {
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
        let mut operands: Values = c.operands(user).iter().map(translate).collect();
        for operand in &mut operands {
            if *operand != arm && is!(c, *operand, zext(&condition)) {
                *operand = c.int(*operand, i64::from(equality == Eq));
            }
        }
        c.simplified_with(&operands).filter(|&result| result != user)
    });
    if known.iter().flatten().count() < needed {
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
    into_entries(c, phi, false)
}

/// The same, but `if_shared` the phi may have any other users, provided that all entries simplify.
pub fn into_entries(c: &mut Combiner, phi: Value, if_shared: bool) -> Outcome {
    let (user, phi) = (c.current, c.as_phi(phi)?);
    let block = c.block_of(phi);
    let is_available = |operand: Inst| {
        (c[operand].op == Op::Phi && c.block_of(operand) == block)
            || c.dominators.dominates_block(c, operand, block)
    };
    let stays = if_shared && !c.has_one_use(phi);
    if !(stays || c.inst_users(phi).all(|other| are_identical(c, user, other)))
        || !c.operands(user).iter().filter_map(|x| x.as_inst()).all(is_available)
    {
        return None;
    }
    let (mut entries, mut copies) = (Vec::new(), 0);
    for (entry, from) in c.incoming(phi).collect::<Vec<_>>() {
        let known = on_edge(c, phi, from);
        let will_fold = entry.as_inst().is_some()
            && c.has_one_user(entry)
            && ((is!(c, user, eq(_, 0)) && is!(c, entry, zext(boolean(_))))
                || (is!(c, user, icmp(_, _, int(_))) && is!(c, entry, call(SCMP | UCMP))));
        if known.is_none() && !will_fold {
            copies += 1;
            let is_forward_jump =
                c.as_jump(c.terminator(from)).is_some() && c.is_forward_edge(from, block);
            if stays || copies > 1 || !is_forward_jump {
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
                c.drop_undefined_behaviour_promises(copy);
                c.place_before(copy.into(), c.terminator(from))
            });
        done.push((result, from));
    }
    let merged = c.new_phi_of(c.ty(user), &done);
    c.place_before(merged, phi);
    c.take_name(merged, phi);
    c.set_location(merged, c[phi].loc);
    for twin in c.inst_users(phi).filter(|&other| other != user && !stays).collect::<Vec<_>>() {
        if c.is_placed(twin) {
            c.replace(twin.into(), merged);
            c.erase(twin);
        }
    }
    if !stays {
        c.describe_by_new_phi(phi, merged);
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
