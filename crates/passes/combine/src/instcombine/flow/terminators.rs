//! Rules for terminators.

use wavepass_analysis::tracking::always_continues;
use wavepass_ir::Edge;

use crate::instcombine::memory::stores;
use crate::instcombine::prelude::*;

pub static BRANCH: Rules = rules! {
    stores::merge_stores,
    branch_on_not,
    branch_on_or,
    ignore_idle_condition,
    branch_on_canonical_fcmp,
    cut_dead_edges,
    spread_outcome,
};

pub static SWITCH: Rules = rules! {
    switch_before_offset,
    switch_before_shift,
    switch_before_extension,
    switch_before_select,
    switch_on_fewer_bits,
    cut_dead_edges,
};

pub static UNREACHABLE: Rules = rules! {
    drop_doomed_instruction,
};

/// `br !x, a, b` → `br x, b, a`
#[rule]
fn branch_on_not(c: &mut Combiner, branch: Value) -> Outcome {
    match branch {
        br(not(p)) => {
            c.swap_arms(c.current);
            c.change(0, p)
        }
    }
}

/// `br (p && !q), a, b` → `br (!p || q), b, a`
#[rule]
fn branch_on_or(c: &mut Combiner, branch: Value) -> Outcome {
    match branch {
        br(once(select(p, once(not(q)), 0))) => {
            let not = c.not(p);
            let either = c.logical(Or, not, q, true, b"");
            c.swap_arms(c.current);
            c.change(0, either)
        }
    }
}

/// `br x, a, a` → `br false, a, a`
#[rule]
fn ignore_idle_condition(c: &mut Combiner, branch: Value) -> Outcome {
    match branch {
        br(p) if c.operand(branch, 1) == c.operand(branch, 2) && !is!(c, p, int(_)) => {
            c.change(0, Value::FALSE)
        }
    }
}

/// `br x >= y, a, b` → `br x ult y, b, a`
#[rule]
fn branch_on_canonical_fcmp(c: &mut Combiner, branch: Value) -> Outcome {
    match branch {
        br(condition @ once(fcmp(predicate @ (One | Oge | Ole), _, _))) => {
            c.set_op(condition, Op::FCmp(predicate.inverse()));
            c.swap_arms(c.current);
            c.requeue(condition.as_inst()?);
            Some(Changed)
        }
    }
}

/// A branch or a switch on a constant stays, and what it cannot reach is emptied.
#[rule]
fn cut_dead_edges(c: &mut Combiner, terminator: Value) -> Outcome {
    match terminator {
        br(constant(_)) | switch(constant(_)) => {
            let live = c.only_live_successor(c.current)?;
            c.kill_successors(c.block_of(c.current), live);
            Some(Kept)
        }
    }
}

/// Below either edge of a branch, its condition is a constant.
#[rule]
fn spread_outcome(c: &mut Combiner, branch: Value) -> Outcome {
    match branch {
        br(condition) => {
            let ((_, yes, no), from) = (c.as_conditional_branch(c.current)?, c.block_of(c.current));
            let slots: Vec<_> = if condition.is_constant() || yes == no {
                Vec::new()
            } else {
                c.uses(condition).collect()
            };
            for slot in slots {
                let is_below =
                    |&to: &_| c.dominators.edge_dominates_use(c, Edge { from, to }, slot);
                if let Some(taken) = [yes, no].into_iter().find(is_below) {
                    c.replace_use(slot, Value::bool(taken == yes));
                }
            }
            c.learn_from(c.current);
            Some(Kept)
        }
    }
}

/// Makes the current switch test `value`, if `translate` accepts every case.
fn switch_on(
    c: &mut Combiner,
    value: Value,
    translate: &dyn Fn(&ApInt) -> Option<ApInt>,
) -> Outcome {
    let cases = c
        .case_values(c.current)
        .iter()
        .map(|&case| translate(c.as_int(case)?))
        .collect::<Option<_>>()?;
    c.set_cases(cases);
    c.change(0, value)
}

/// `switch x + 4 { 1 }` → `switch x { -3 }`, and the same for `c - x` and `x ^ c`
#[rule]
fn switch_before_offset(c: &mut Combiner, terminator: Value) -> Outcome {
    c.operand(terminator, 0).as_inst()?;
    match terminator {
        switch(sub(int(minuend), x)) => switch_on(c, x, &|case| Some(minuend.sub(case))),
        switch(sum(x, int(addend))) => switch_on(c, x, &|case| Some(case.sub(&addend))),
        switch(xor(x, int(flipped))) => switch_on(c, x, &|case| Some(case.xor(&flipped))),
    }
}

/// `switch zext x` → `switch x`, if every case fits
#[rule]
fn switch_before_extension(c: &mut Combiner, terminator: Value) -> Outcome {
    match terminator {
        switch(cast(op @ (ZExt | SExt), x)) => {
            let (bits, needed): (_, fn(&ApInt) -> u32) =
                (c.width(x), if op == ZExt { ApInt::active_bits } else { ApInt::significant_bits });
            switch_on(c, x, &|case| (needed(case) <= bits).then(|| case.trunc(bits)))
        }
    }
}

/// `switch x` → `switch trunc x`, if `x` and all cases share their top bits
#[rule]
fn switch_on_fewer_bits(c: &mut Combiner, switch: Value) -> Outcome {
    match switch {
        switch(x) => {
            let cases = c.case_values(c.current).iter().filter_map(|&case| c.as_int(case));
            let known = cases
                .fold(c.facts().known_bits(x), |known, case| known.common(&case.clone().into()));
            let bits = known.bits() - known.leading_zeros().max(known.one.leading_ones());
            let narrow = (bits > 0 && bits < known.bits() && c.prefers_width(known.bits(), bits))
                .then(|| c.cast(Trunc, x, c.int_type(bits), "trunc"))?;
            switch_on(c, narrow, &|case| Some(case.trunc(bits)))
        }
    }
}

/// `x; unreachable` → `unreachable`, if `x` is sure to get there
#[rule]
pub fn drop_doomed_instruction(c: &mut Combiner, end: Value) -> Outcome {
    let doomed = c
        .prev_inst(end.as_inst()?)
        .filter(|&inst| always_continues(c, inst) && !c[inst].op.is_eh_pad())?;
    c.erase(doomed);
    Some(Changed)
}

/// `switch x << 2 { 8 }` → `switch x & low { 2 }`
#[rule]
fn switch_before_shift(c: &mut Combiner, terminator: Value) -> Outcome {
    match terminator {
        switch(shift @ shl(x, int(amount)))
            if c.has_one_use(shift) || !c.flags(shift).is_empty() =>
        {
            let amount = amount.to_u32().filter(|&amount| amount < c.width(x))?;
            c.case_values(c.current)
                .iter()
                .all(|&case| c.every_int(case, &|case| case.trailing_zeros() >= amount))
                .then_some(())?;
            let back = if c.has_flags(shift, Flags::NSW) { ApInt::ashr } else { ApInt::lshr };
            let kept = if c.flags(shift).is_empty() {
                c.emit(And, x, ApInt::all_ones(c.width(x)).lshr(amount))
            } else {
                x
            };
            switch_on(c, kept, &|case| Some(back(case, amount)))
        }
    }
}

/// `switch (x <u 4 ? x : 7)` → `switch x`, if what the `select` replaces goes the default way anyway
#[rule]
fn switch_before_select(c: &mut Combiner, terminator: Value) -> Outcome {
    match terminator {
        switch(
            chosen @ (select(icmp(predicate, x, int(bound)), constant(other), x)
            | select(icmp(predicate, x, int(bound)), x, constant(other))),
        ) => {
            let keeping = if x == c.operand(chosen, 1) { predicate } else { predicate.inverse() };
            let is_idle = |(case, target)| {
                c.every_int(case, &|case| keeping.holds(case, &bound))
                    && (case != other || target == c.successor(c.current, 0))
            };
            (c.as_int(other).is_some() && c.cases(c.current).all(is_idle))
                .then(|| c.change(0, x))?
        }
    }
}
