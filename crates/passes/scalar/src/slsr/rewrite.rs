//! Replaces instructions by their shortcuts.

use rustc_hash::FxHashMap;
use wavepass_analysis::{Overflow, Query};
use wavepass_ir::{ApInt, BinOp, Builder, Flags, Inst, Module, Op, Type, Value};
use wavepass_pipeline::{Host, Message};
use wavepass_transform::erase_if_dead;

use super::forms::{Form, Shape};
use super::{Part, Reading, Shortcut};

/// Returns whether there were any.
pub fn take_shortcuts(m: &mut Module, readings: &[Reading], host: &mut dyn Host) -> bool {
    let by_inst: Vec<&[Reading]> = readings.chunk_by(|a, b| a.form.inst == b.form.inst).collect();
    let mut replaced = Vec::new();
    // An instruction is replaced only once all that will use it do.
    for at in inputs_first(readings, &by_inst).into_iter().rev() {
        let choices = by_inst[at].iter().rev().filter_map(|it| Some((&it.form, it.shortcut?)));
        if let Some((form, shortcut)) = choices.min_by_key(|&(form, it)| form.work_with(m, it)) {
            let earlier = &readings[shortcut.from].form;
            if may_wrap(m, form, earlier, shortcut) {
                let text = "slsr may miscompile this, as LLVM 22 does: \
                            it subtracts two indices before extending them, though one may wrap";
                host.warn(Message::new(text).at(m.origin(form.inst)));
            }
            replace(m, form, shortcut, earlier.inst.into());
            replaced.push(form.inst);
        }
    }
    for &inst in &replaced {
        if !m.is_erased(inst) {
            erase_if_dead(m, inst);
        }
    }
    !replaced.is_empty()
}

/// Whether two narrow indices may lie further apart once they are extended.
fn may_wrap(m: &Module, form: &Form, earlier: &Form, shortcut: Shortcut) -> bool {
    let is_narrow = m.scalar_bits(m.ty(form.stride)) < form.count(m).bits();
    let wraps_from =
        |sum: Value, other: Value| match (m.op(sum), sum.as_inst().map(|it| m.operands(it))) {
            (Some(Op::Binary(op @ (BinOp::Add | BinOp::Sub))), Some(&[left, right])) => {
                !m.flags(sum).contains(Flags::NSW)
                    && !other.as_inst().is_some_and(|it| m.operands(it).contains(&sum))
                    && Query::default().facts(m).overflow(op, true, left, right) != Overflow::Never
            }
            _ => false,
        };
    is_narrow
        && shortcut.part == Part::Stride
        && !m.is_null(shortcut.difference)
        && (wraps_from(form.stride, earlier.stride) || wraps_from(earlier.stride, form.stride))
}

/// Indices into `by_inst`, breadth first from the instructions that build on no other.
fn inputs_first(readings: &[Reading], by_inst: &[&[Reading]]) -> Vec<usize> {
    let places: FxHashMap<Inst, usize> =
        by_inst.iter().map(|it| it[0].form.inst).zip(0..).collect();
    let (mut users, mut missing) = (vec![Vec::new(); by_inst.len()], vec![0u32; by_inst.len()]);
    for &Reading { form, shortcut } in readings {
        let if_replaced = |value: Value| {
            let &at = places.get(&value.as_inst()?)?;
            by_inst[at].iter().any(|it| it.shortcut.is_some()).then_some(at)
        };
        let inputs = [
            shortcut.map(|it| places[&readings[it.from].form.inst]),
            shortcut.and_then(|it| if_replaced(it.difference)),
            if_replaced(form.stride),
        ];
        for input in inputs.into_iter().flatten() {
            users[input].push(places[&form.inst]);
            missing[places[&form.inst]] += 1;
        }
    }
    let mut order: Vec<usize> = (0..by_inst.len()).filter(|&at| missing[at] == 0).collect();
    let mut done = 0;
    while let Some(&input) = order.get(done) {
        for &user in &users[input] {
            missing[user] -= 1;
            order.extend((missing[user] == 0).then_some(user));
        }
        done += 1;
    }
    order
}

fn replace(m: &mut Module, form: &Form, shortcut: Shortcut, earlier: Value) {
    if m.is_null(shortcut.difference) {
        return m.replace_all_uses(form.inst, earlier);
    }
    let b = &mut m.build_at(form.inst);
    let step = build_step(b, form, shortcut);
    let negation = step
        .as_inst()
        .filter(|&it| b[it].op == Op::Binary(BinOp::Sub) && b.is_null(b.operand(it, 0)));
    let new = match (form.shape, negation) {
        (Shape::Address, _) => {
            let is_in_bounds = b[form.inst].flags.contains(Flags::INBOUNDS);
            b.gep(
                Type::I8,
                &[earlier, step],
                if is_in_bounds { Flags::INBOUNDS } else { Flags::empty() },
                "",
            )
        }
        (_, Some(negation)) => {
            let negated = b.operand(negation, 1);
            let difference = b.binary(BinOp::Sub, earlier, negated, "");
            erase_if_dead(b, negation);
            difference
        }
        (_, None) => b.binary(BinOp::Add, earlier, step, ""),
    };
    m.take_name(new, form.inst);
    m.replace_all_uses(form.inst, new);
}

/// What has to be added to the earlier value.
fn build_step(b: &mut Builder, form: &Form, shortcut: Shortcut) -> Value {
    let (value, factor) = match shortcut.part {
        Part::Base => return shortcut.difference,
        Part::Count => (form.stride, shortcut.difference),
        Part::Stride => (shortcut.difference, form.count),
    };
    let (ty, int) = (b.ty(factor), b.as_int(factor).expect("counts are constant").clone());
    match shortcut.part {
        Part::Count if int.is_one() => return value,
        Part::Count if int.is_all_ones() => return b.neg(value, ""),
        _ => {}
    }
    let value = b.int_cast(value, ty, true, "");
    let mut shift = |by: u32| {
        let by = b.const_ap_int(ApInt::new(int.bits(), by.into()));
        b.binary(BinOp::Shl, value, by, "")
    };
    match (int.exact_log2(), int.neg().exact_log2()) {
        (Some(0), _) => value,
        (Some(by), _) => shift(by),
        (_, Some(by)) => {
            let shifted = shift(by);
            b.neg(shifted, "")
        }
        _ => b.binary(BinOp::Mul, value, factor, ""),
    }
}
