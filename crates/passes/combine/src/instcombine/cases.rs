//! Moves an operation into the arms of a `select` or the entries of a `phi`, where it simplifies.

use wavepass_analysis::simplify::simplify_with_operands;
use wavepass_analysis::tracking::compared_with;
use wavepass_ir::{Block, MdKind};
use wavepass_transform::drop_undefined_behaviour_promises;

use super::prelude::*;

/// `(p ? a : b) op c` → `p ? a op c : b op c`, and the same for a phi
pub fn into_cases(c: &mut Combiner, value: Value) -> Option<Value> {
    let (a, b) = c.pair(value);
    match b.is_constant() {
        true => into_select(c, value, a, false).or_else(|| into_phi(c, value, a)),
        false => c.as_binary(value).and_then(|_| into_phi(c, value, a)),
    }
}

/// `phi(a, 0) + phi(0, b)` → `phi(a, b)`
pub fn merge_complementary_phis(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value).filter(|found| found.0.is_commutative())?;
    let (first, second) =
        c.as_phi(a).zip(c.as_phi(b)).filter(|_| c.has_one_use(a) && c.has_one_use(b))?;
    let identity = c.m.right_identity(op, c.m.ty(value))?;
    let merge = |((x, from), (y, other)): ((Value, Block), (Value, Block))| match from == other {
        true if x == identity => Some((y, from)),
        is_aligned => (is_aligned && y == identity).then_some((x, from)),
    };
    let entries: Vec<_> =
        c.incoming(first).zip(c.incoming(second)).map(merge).collect::<Option<_>>()?;
    [first, second]
        .iter()
        .all(|&phi| c.block_of(phi) == c.block_of(c.current))
        .then(|| c.new_phi_of(c.ty(value), &entries))
}

/// Applies `user` to each arm of `select`, one of its operands, if at least one arm simplifies.
pub fn into_select(c: &mut Combiner, user: Value, select: Value, if_shared: bool) -> Option<Value> {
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
    let inst = user.as_inst()?;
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
        simplify_with_operands(c.m, inst, &operands, &Default::default())
            .filter(|&result| result != user)
    });
    if known == [None, None] {
        return None;
    }
    let [yes, no] = [(known[0], yes), (known[1], no)].map(|(known, arm)| {
        known.unwrap_or_else(|| {
            let copy = c.clone_inst(inst);
            c.replace_operand(copy, select, arm);
            drop_undefined_behaviour_promises(c.m, copy, &[]);
            c.place(copy.into(), "")
        })
    });
    let result = c.new_select(condition, yes, no)?;
    c.copy_attachments(
        result.as_inst()?,
        select.as_inst()?,
        &[MdKind::PROF, MdKind::UNPREDICTABLE],
    );
    Some(result)
}

/// Applies `user` to each entry of `phi`, one of its operands, if all but one of them simplify.
pub fn into_phi(c: &mut Combiner, user: Value, phi: Value) -> Option<Value> {
    let (inst, phi) = (user.as_inst()?, c.as_phi(phi)?);
    let block = c.block_of(phi);
    let is_available = |operand: Inst| {
        (c[operand].op == Op::Phi && c.block_of(operand) == block)
            || c.dominators.dominates_block(c, operand, block)
    };
    if !c.inst_users(phi).all(|other| c.are_identical(inst, other))
        || !c.operands(user).iter().filter_map(|x| x.as_inst()).all(is_available)
    {
        return None;
    }
    let (mut entries, mut copies) = (Vec::new(), 0);
    for (entry, from) in c.incoming(phi).collect::<Vec<_>>() {
        let known = on_edge(c, inst, phi, from);
        let will_fold = is!(c, user, (eq _ 0))
            && find!(c, entry, (once (zext x))).is_some_and(|[x]| c.is_bool(x));
        if known.is_none() && !will_fold {
            copies += 1;
            let is_forward_jump = c.as_jump(c.terminator(from)).is_some()
                && c.order.get(&from).is_some_and(|place| Some(place) < c.order.get(&block));
            if copies > 1 || !is_forward_jump {
                return None;
            }
        }
        entries.push((known, from));
    }
    let mut done: Vec<(Value, Block)> = Vec::new();
    for (known, from) in entries {
        let result = known
            .or_else(|| done.iter().find(|entry| entry.1 == from).map(|entry| entry.0))
            .unwrap_or_else(|| {
                let copy = c.clone_inst(inst);
                for (index, operand) in translated(c, inst, block, from).into_iter().enumerate() {
                    c.set_operand(copy, index, operand);
                }
                c.place_before(copy.into(), c.terminator(from))
            });
        done.push((result, from));
    }
    let merged = c.new_phi_of(c.ty(user), &done);
    c.place_before(merged, phi);
    c.take_name(merged, phi);
    c.m[merged.as_inst()?].loc = c[phi].loc;
    for twin in c.inst_users(phi).filter(|&other| other != inst).collect::<Vec<_>>() {
        if c.is_placed(twin) {
            c.replace(twin.into(), merged);
            c.erase(twin.into());
        }
    }
    Some(merged)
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

fn on_edge(c: &mut Combiner, inst: Inst, phi: Inst, from: Block) -> Option<Value> {
    let (block, branch) = (c.block_of(phi), c.terminator(from));
    let operands = translated(c, inst, block, from);
    let simplified =
        c.with_query(|m, query| simplify_with_operands(m, inst, &operands, &query.at(branch)));
    simplified
        .filter(|&result| result != phi && result != inst && !c.is_const_expr(result))
        .or_else(|| {
            let (condition, yes, _) =
                c.as_conditional_branch(branch).filter(|found| found.1 != found.2)?;
            let predicate = c.as_icmp(inst.into())?.0;
            c.facts()
                .implied_compare(condition, yes == block, predicate, operands[0], operands[1])
                .map(Value::bool)
        })
}

impl Combiner<'_> {
    pub fn has_one_user(&self, value: Value) -> bool {
        let mut users = self.users(value);
        users.next().is_some_and(|first| users.all(|other| other == first))
    }

    pub fn are_identical(&self, a: Inst, b: Inst) -> bool {
        (self[a].op, self[a].flags, self.ty(a), self.operands(a))
            == (self[b].op, self[b].flags, self.ty(b), self.operands(b))
            && (self[a].op != Op::Phi || self.incoming_blocks(a).eq(self.incoming_blocks(b)))
    }

    pub fn new_phi_of(&mut self, ty: Type, entries: &[(Value, Block)]) -> Value {
        let phi = self.new_phi(ty, entries.len());
        entries.iter().for_each(|&(value, from)| self.add_incoming(phi, value, from));
        phi.into()
    }

    /// Puts an instruction from a `new_*` method before `next`, with the location that it has.
    pub fn place_before(&mut self, value: Value, next: Inst) -> Value {
        let saved = std::mem::replace(&mut self.cursor, (next.into(), None));
        self.place(value, self.suffixed(value, ""));
        self.cursor = saved;
        value
    }
}
