//! Rules for `insertvalue`.

use wavepass_ir::Block;

use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    drop_overwritten_field,
    reuse_aggregate,
};

const MAX_LATER_INSERTIONS: usize = 10;
const MAX_PREDECESSORS: usize = 64;

/// `insertvalue (insertvalue a, x, 0), y, 0` → `insertvalue a, y, 0`
#[rule]
fn drop_overwritten_field(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insertvalue(path, whole, _) => {
            let next = |&link: &Value| {
                Some(c.user(c.sole_use(link)?))
                    .filter(|&user| is!(c, user, insertvalue(_, &link, _)))
            };
            let mut later = std::iter::successors(next(&value), next).take(MAX_LATER_INSERTIONS);
            later.any(|link| c.op(link) == Some(Op::InsertValue(path))).then_some(Replaced(whole))
        }
    }
}

/// The instructions that a chain of insertions puts into an aggregate of one or two fields.
fn fields(m: &Module, last: Value) -> Option<Values> {
    let count = m.element_count(m.ty(last)).filter(|count| (1..=2).contains(count))? as usize;
    let (mut fields, mut link) = (vec![None; count], last);
    for _ in 0..2 * count {
        let (path, rest, part) =
            find!(m, link, insertvalue(path, rest, part) => (path, rest, part))?;
        let (&[index], Some(_)) = (&m[path], part.as_inst()) else { return None };
        fields[index as usize].get_or_insert(part);
        if !fields.contains(&None) {
            break;
        }
        link = rest;
    }
    fields.into_iter().collect()
}

/// The aggregate of type `ty` that has just been taken apart into `fields`.
fn common_source(m: &Module, ty: Type, fields: &[Value]) -> Option<Value> {
    let source = find!(m, fields[0], extractvalue(_, source) if m.ty(source) == ty => source)?;
    let is_its_field = |(&field, index): (&Value, u32)| is!(m, field, extractvalue(path, &source) if m[path] == [index]);
    fields.iter().zip(0..).all(is_its_field).then_some(source)
}

/// `{a.0, a.1}` → `a`, and `{phi(a.0, b.0), phi(a.1, b.1)}` → `phi(a, b)`
#[rule]
fn reuse_aggregate(c: &mut Combiner, value: Value) -> Outcome {
    let fields = fields(c, value)?;
    common_source(c, c.ty(value), &fields)
        .or_else(|| merge_sources(c, value, &fields))
        .map(Replaced)
}

fn merge_sources(c: &mut Combiner, value: Value, fields: &[Value]) -> Option<Value> {
    let (ty, block) = (c.ty(value), c.block_of(fields[0].as_inst()?));
    let is_here = |field: &Value| field.as_inst().is_some_and(|inst| c.block_of(inst) == block);
    let edges: Vec<Block> = c.predecessors(block).take(MAX_PREDECESSORS + 1).collect();
    (edges.len() <= MAX_PREDECESSORS
        && fields.iter().all(|field| is_here(field) && c.as_phi(*field).is_some()))
    .then_some(())?;
    let mut ways: Vec<(Block, Values, Option<Value>)> = Vec::new();
    for &from in &edges {
        if ways.iter().all(|way| way.0 != from) {
            let parts: Values = fields
                .iter()
                .map(|&phi| c.incoming_value(phi.as_inst()?, from))
                .collect::<Option<_>>()?;
            let source = common_source(c, ty, &parts);
            ways.push((from, parts, source));
        }
    }
    // Where there is no aggregate to reuse, one is built at the end of the predecessor.
    let may_build =
        block == c.block_of(c.current) && !ways.iter().any(|way| way.1.iter().any(is_here));
    let can_supply = |(from, parts, source): &(Block, Values, Option<Value>)| {
        source.is_some()
            || (may_build
                && c.as_jump(c.terminator(*from)).is_some()
                && !parts.iter().all(|part| part.is_constant()))
    };
    (ways.iter().any(|way| way.2.is_some()) && ways.iter().all(can_supply)).then_some(())?;
    for (from, parts, source) in ways.iter_mut().filter(|way| way.2.is_none()) {
        c.go_to(c.terminator(*from));
        let blank = c.poison(ty);
        *source = Some(parts.iter().zip(0..).fold(blank, |whole, (&part, index)| {
            c.emit_op(Op::InsertValue(c.indices(&[index])), Flags::empty(), ty, &[whole, part], b"")
        }));
    }
    let entry = |&from: &Block| Some((ways.iter().find(|way| way.0 == from)?.2?, from));
    let merged = c.new_phi_of(ty, &edges.iter().map(entry).collect::<Option<Vec<_>>>()?);
    Some(c.at(c.after_phis(block), |c| c.place(merged, c.suffixed(value, ".merged"))))
}
