//! Rules for `llvm.assume`.

use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::MdKind;

use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    drop_repeated_assumption,
    split_assumption,
    promise_on_load,
    simplify_bundles,
    drop_known_assumption,
};

/// Whether the current assumption says nothing beside its condition.
fn has_only_condition(c: &Combiner) -> bool {
    c.bundles(c.current).all(|(tag, _)| &c[tag] == b"ignore")
}

fn drop_condition(c: &mut Combiner) -> Outcome {
    match has_only_condition(c) {
        true => Some(Erased),
        false => (c.operand(c.current, 0) != Value::TRUE).then(|| c.change(0, Value::TRUE))?,
    }
}

/// `assume(p); assume(p)` → `assume(p)`
#[rule]
fn drop_repeated_assumption(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ASSUME, p) if is!(c, c.next_inst(c.current)?, call(ASSUME, &p)) => drop_condition(c),
    }
}

/// `assume(p && q)` → `assume(p); assume(q)`, and the same for `!(p || q)`
#[rule]
fn split_assumption(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ASSUME, logical(op @ And, p, q) | not(logical(op @ Or, p, q))) => {
            for (index, part) in [p, q].into_iter().enumerate() {
                let part = if op == And { part } else { emit!(c, not(part)) };
                let mut assume = c.new_call(Intrinsic::ASSUME, &[], &[part], Flags::empty());
                if index == 0 {
                    assume = c.with_bundles_of(assume.as_inst()?, c.current);
                }
                c.place(assume, "");
                c.learn_from(assume.as_inst()?);
            }
            Some(Erased)
        }
    }
}

/// `p = load q; assume(p != null)` → `load q, !nonnull, !noundef`
#[rule]
fn promise_on_load(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ASSUME, icmp(Ne, pointer @ load(_, _), 0))
            if c.is_ptr(c.ty(pointer))
                && c.facts().at(pointer.as_inst()?).holds_here(c.current) =>
        {
            for kind in [MdKind::NONNULL, MdKind::NOUNDEF] {
                c.attach_flag(pointer, kind);
            }
            drop_condition(c)
        }
    }
}

/// `separate_storage` is said of whole objects, and an `align` that is known goes.
#[rule]
fn simplify_bundles(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ASSUME) => {
            let mut first = 1;
            let bundles: Vec<_> = c
                .bundles(c.current)
                .map(|(tag, inputs)| (tag, Values::from_slice(inputs)))
                .collect();
            for (place, (tag, inputs)) in bundles.into_iter().enumerate() {
                match (&c[tag], &inputs[..]) {
                    (b"separate_storage", _) => {
                        if let Some(index) =
                            inputs.iter().position(|&hint| underlying_object(c, hint) != hint)
                        {
                            return c.change(first + index, underlying_object(c, inputs[index]));
                        }
                    }
                    (b"align", &[pointer, bytes])
                        if let Some(log2) = c.as_int(bytes).and_then(ApInt::exact_log2) =>
                    {
                        let may_lose_it = underlying_object(c, pointer).as_arg().is_some();
                        let known =
                            wavepass_analysis::Query::default().facts(c).known_bits(pointer);
                        if log2 == 0 || (!may_lose_it && known.trailing_zeros() >= log2) {
                            let rest = c.without_bundle(c.current, place);
                            c.learn_from(rest.as_inst()?);
                            return Some(Made(rest));
                        }
                    }
                    _ => {}
                }
                first += inputs.len();
            }
            None
        }
    }
}

/// `assume(p)` → nothing if `p` is known, and `assume(false)` cannot run
#[rule]
fn drop_known_assumption(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ASSUME, p) if has_only_condition(c) && c.facts().known_bits(p).is_non_zero() => {
            Some(Erased)
        }
        call(ASSUME, 0 | UNDEF) => c.mark_unreachable(),
        call(ASSUME) => {
            c.learn_from(c.current);
            None
        }
    }
}
