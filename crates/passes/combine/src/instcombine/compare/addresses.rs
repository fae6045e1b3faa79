//! Comparisons of pointers, as comparisons of their offsets.

use rustc_hash::FxHashMap;
use wavepass_analysis::alias::captures::{self, Next};
use wavepass_analysis::tracking::{is_null_defined, strip_constant_offsets, underlying_object};

use super::decided;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::offsets::{Paths, flags_of_sum};

/// Compares offsets as the addresses compare that they were added to with `flags`.
fn compare_offsets(
    c: &mut Combiner,
    predicate: IntPredicate,
    flags: Flags,
    x: Value,
    y: Value,
) -> Outcome {
    match flags.contains(Flags::NUW) {
        true => c.make((predicate, Flags::SAMESIGN.when(flags.contains(Flags::NUSW))), x, y),
        false => c.make(predicate.signed(), x, y),
    }
}

fn has_constant_indices(c: &Combiner, address: Value) -> bool {
    c.operands(address)[1..].iter().all(|&index| c.as_int(index).is_some())
}

/// `gep p, i < gep p, j` → `i < j`, and `gep p, i == p` → `i == 0`, within one object
#[rule]
pub fn compare_addresses(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, address @ gep(_, base, ..), other) if !predicate.is_signed() => {
            let plain = Some(c.strip_pointer_casts(other))
                .filter(|&plain| c.ty(plain) == c.ty(other) || is!(c, plain, gep(_, _, ..)));
            let other = plain.filter(|_| !is!(c, other, gep(_, _, ..))).unwrap_or(other);
            let paths = Paths::between(c, address, other).filter(|paths| {
                !paths.are_costly(c) && (predicate.is_equality() || !paths.flags(c).is_empty())
            });
            let by_paths = |c: &mut Combiner, paths: Paths| {
                let flags = paths.flags(c);
                let [x, y] = paths.offsets(c, c.index_type(c.ty(address)), true);
                compare_offsets(c, predicate, flags, x, y)
            };
            if paths.as_ref().is_some_and(|paths| paths.right.is_empty()) {
                return by_paths(c, paths?);
            }
            if predicate.is_equality()
                && c.is_null(c.strip_pointer_casts(other))
                && !c.is_scalable(c.ty(other))
                && c.has_flags(address, Flags::INBOUNDS)
                && !is_null_defined(
                    c,
                    Some(c.function),
                    c.scalar_type(c.ty(c.strip_pointer_casts(other))),
                )
            {
                let base = c.spread(base, c.ty(address));
                return c.make(predicate, base, other);
            }
            compare_alike(c, predicate, address, other).or_else(|| by_paths(c, paths?)).or_else(
                || {
                    (c.ty(address) == c.ty(other))
                        .then(|| compare_as_indices(c, predicate, address, other))?
                },
            )
        }
    }
}

/// Compares two addresses by the one operand in which they differ.
fn compare_alike(c: &mut Combiner, predicate: IntPredicate, a: Value, b: Value) -> Outcome {
    let ((p, q), flags) =
        (find!(c, b, gep(_, q, ..) => (c.operand(a, 0), q))?, c.flags(a) & c.flags(b));
    let is_alike =
        c.op(a) == c.op(b) && c.operands(a).len() == c.operands(b).len() && c.ty(p) == c.ty(q);
    let pairs = c.operands(a).iter().copied().zip(c.operands(b).iter().copied());
    let differing: Vec<_> = pairs.filter(|(x, y)| x != y).collect();
    let is_cheap = |side| {
        c.has_flags(side, Flags::INBOUNDS) && (c.has_one_use(side) || has_constant_indices(c, side))
    };
    match differing[..] {
        [] if is_alike => decided(c, predicate.is_true_when_equal()),
        [(x, y)]
            if is_alike && c.ty(x) == c.ty(y) && c.compare_type(c.ty(x)) == c.ty(c.current) =>
        {
            match p == q {
                true if !flags.is_empty() => compare_offsets(c, predicate, flags, x, y),
                false if predicate.is_equality() || !flags.is_empty() => c.make(predicate, p, q),
                _ => None,
            }
        }
        _ if p != q
            && c.is_ptr(c.ty(a))
            && is_cheap(a)
            && is_cheap(b)
            && c.strip_pointer_casts(p) == c.strip_pointer_casts(q) =>
        {
            let [x, y] = [a, b].map(|side| c.offset_of(side));
            let narrow = c.ty(if c.width(x) < c.width(y) { x } else { y });
            let [x, y] = [x, y].map(|offset| c.cast(Trunc, offset, narrow, ""));
            Some(Replaced(c.emit(predicate.signed(), x, y)))
        }
        _ => None,
    }
}

/// The phis and steps by which `pointer` comes from `base`, each step after its own base.
fn derivation(c: &Combiner, pointer: Value, base: Value) -> Option<Vec<Inst>> {
    const MAX_NODES: usize = 100;
    let (mut found, mut pending) = (Vec::new(), vec![pointer]);
    let is_found =
        |found: &[Inst], value: Value| value == base || found.iter().any(|&inst| value == inst);
    while !pending.is_empty() {
        let first_new = found.len();
        while let Some(&next) = pending.last() {
            if is_found(&found, next) {
                pending.pop();
                continue;
            }
            let inst = next.as_inst().filter(|_| found.len() + pending.len() < MAX_NODES)?;
            if c[inst].op != Op::Phi {
                let source = find!(c, next, gep(_, source, ..) if c.has_flags(next, Flags::INBOUNDS) => source)?;
                (c.operands(next)[1..].iter().filter(|&&index| c.as_int(index).is_none()).count()
                    <= 1)
                    .then_some(())?;
                if !is_found(&found, source) {
                    pending.push(source);
                    continue;
                }
            }
            found.push(inst);
        }
        let phis = found[first_new..].iter().filter(|&&inst| c[inst].op == Op::Phi);
        pending.extend(
            phis.flat_map(|&phi| c.operands(phi)).filter(|&&entry| !is_found(&found, entry)),
        );
    }
    Some(found)
}

/// `phi(p, gep q, 4) < gep p, 40` → `phi(0, i + 4) < 40`: a pointer that walks becomes an index
fn compare_as_indices(
    c: &mut Combiner,
    predicate: IntPredicate,
    fixed: Value,
    moving: Value,
) -> Outcome {
    let (base, limit) = strip_constant_offsets(c, fixed, Flags::INBOUNDS);
    (c.is_ptr(c.ty(fixed)) && c.ty(base) == c.ty(fixed) && has_constant_indices(c, fixed))
        .then_some(())?;
    let (nodes, ty) = (derivation(c, moving, base)?, c.index_type(c.ty(fixed)));
    let (phis, steps): (Vec<Inst>, Vec<Inst>) =
        nodes.iter().partition(|&&node| c[node].op == Op::Phi);
    let flags =
        steps.iter().fold(c.flags(fixed), |flags, &step| flags_of_sum(flags, c[step].flags));
    let mut indices = FxHashMap::from_iter([(base, c.null(ty))]);
    for &phi in &phis {
        let index = c.new_phi(ty, c.operands(phi).len()).into();
        indices.insert(phi.into(), c.at(phi, |c| c.place(index, c.suffixed(phi, ".idx"))));
    }
    for &step in &steps {
        let source = c.operand(step, 0);
        let (start, wraps) =
            (indices[&source], (flags & Flags::NUW) | Flags::NSW.when(flags.contains(Flags::NUSW)));
        let index = c.at(step, |c| match c.offset_of(step.into()) {
            offset if c.is_null(start) => offset,
            offset => c.emit_named((Add, wraps), start, offset, c.suffixed(source, ".add")),
        });
        indices.insert(step.into(), index);
    }
    for &phi in &phis {
        for (entry, from) in c.incoming(phi).collect::<Vec<_>>() {
            c.add_incoming(indices[&phi.into()].as_inst()?, indices[&entry], from);
        }
    }
    for &node in &nodes {
        let place = if c[node].op == Op::Phi {
            c.first_insertion_point(c.block_of(node))
        } else {
            c.next_inst(node)?.into()
        };
        let operands = [base, indices[&node.into()]];
        let address = c.at(place, |c| {
            c.emit_op(Op::Gep(Type::I8), flags, c.ty(base), &operands, &c.suffixed(node, ".ptr"))
        });
        c.replace(node.into(), address);
        c.requeue(node);
    }
    c.make(predicate.signed(), limit, indices[&moving])
}

/// `alloca == p` → `false`, if nothing else shows where the alloca is
#[rule]
pub fn compare_private_address(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(Eq | Ne, pointer, _) if c.is_ptr(c.ty(pointer)) => {
            let object = underlying_object(c, pointer);
            matches!(c.op(object), Some(Op::Alloca { .. })).then_some(())?;
            let (mut tests, mut escapes) = (Vec::new(), false);
            let is_complete = captures::walk(c, object, &mut |slot, _| {
                let user = c.user(slot);
                escapes = !is!(c, user, icmp(Eq | Ne, _, _))
                    || underlying_object(c, c.used_value(slot)) != object;
                tests.push(user);
                if escapes { Next::Stop } else { Next::Continue }
            });
            // A comparison of two addresses within the alloca shows nothing, and stays.
            let is_one_sided =
                |test: &Value| tests.iter().filter(|&other| other == test).count() == 1;
            let settled: Vec<Value> = tests.iter().copied().filter(is_one_sided).collect();
            (is_complete && !escapes && !settled.is_empty()).then_some(())?;
            let result = |c: &mut Combiner, test: Value| {
                c.int(test, i64::from(c.op(test) == Some(Op::ICmp(Ne))))
            };
            for &other in settled.iter().filter(|&&other| other != test) {
                let result = result(c, other);
                c.replace(other, result);
                c.erase(other);
            }
            Some(if settled.contains(&test) { Replaced(result(c, test)) } else { Kept })
        }
    }
}

/// `launder(p) == null` → `p == null`
#[rule]
pub fn compare_laundered_pointer(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate,
            call(LAUNDER_INVARIANT_GROUP | STRIP_INVARIANT_GROUP, pointer),
            null @ 0,
        ) if !is_null_defined(c, Some(c.function), c.ty(pointer)) => {
            c.make(predicate, pointer, null)
        }
    }
}
