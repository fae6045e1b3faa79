//! Weakening what an instruction promises through flags, attributes and metadata, when it moves or
//! comes to stand for another.

use std::cmp::{max_by_key, min_by_key};

use wavepass_ir::{
    ApInt, Arrange, AttrKind, AttrPlace, Flags, Inst, Md, MdKind, Module, Op, Type, Value,
};

use crate::{relaxations, tbaa};

/// Metadata whose broken promise gives poison rather than undefined behaviour.
const POISON_GENERATING: [MdKind; 3] = [MdKind::RANGE, MdKind::NONNULL, MdKind::ALIGN];

/// Keeps only the flags that `other` has too, where it is the kind of operation that has them.
pub fn intersect_flags(module: &mut Module, inst: Inst, other: Value) {
    let mut comparable = module.op(other).map_or(Flags::empty(), Op::allowed_flags);
    if other.as_inst().is_some_and(|other| module.is_fp_math(other)) {
        comparable |= Flags::FAST;
    }
    let lost = comparable - module.flags(other);
    if module[inst].flags.intersects(lost) {
        module[inst].flags -= lost;
    }
}

/// Drops the flags, result attributes and metadata that could make the result poison.
pub fn drop_poison_promises(module: &mut Module, inst: Inst) {
    use AttrKind::{Alignment, NoFPClass, NonNull, Range};
    module[inst].flags -= Flags::POISON_GENERATING;
    module.retain_attachments(inst, |kind, _| !POISON_GENERATING.contains(&kind));
    drop_call_attrs(module, inst, AttrPlace::Return, &[Range, Alignment, NonNull, NoFPClass]);
}

/// Drops the attributes and metadata that could make it undefined to run `inst` where it did not
/// run before. The kinds in `also_keep` stay.
pub fn drop_undefined_behaviour_promises(module: &mut Module, inst: Inst, also_keep: &[MdKind]) {
    use AttrKind::{Dereferenceable, DereferenceableOrNull, NoUndef};
    let harmless = [MdKind::ANNOTATION, MdKind::PROF, MdKind::ASSIGN_ID];
    let is_kept = |kind| {
        [&POISON_GENERATING[..], &harmless, also_keep].iter().any(|kinds| kinds.contains(&kind))
    };
    module.retain_attachments(inst, |kind, _| is_kept(kind));
    if module[inst].op.call_site().is_some() {
        for place in
            (0..module.call_args(inst).len()).map(AttrPlace::Param).chain([AttrPlace::Return])
        {
            drop_call_attrs(
                module,
                inst,
                place,
                &[NoUndef, Dereferenceable, DereferenceableOrNull],
            );
        }
    }
}

fn drop_call_attrs(module: &mut Module, inst: Inst, place: AttrPlace, kinds: &[AttrKind]) {
    let Some(site) = module[inst].op.call_site() else { return };
    if kinds.iter().any(|&kind| module.attrs_at(site.attrs, place).has(kind)) {
        let attrs = module.without_attrs(site.attrs, place, |it| {
            it.kind().is_some_and(|kind| kinds.contains(&kind))
        });
        module.call_site_mut(inst).attrs = attrs;
    }
}

/// Weakens the metadata of `kept` so that it holds for `replaced` too: LLVM's
/// `combineMetadataForCSE`. More survives if `kept` stays where it is.
pub fn combine_metadata(module: &mut Module, kept: Inst, replaced: Inst, kept_moves: bool) {
    for (kind, own) in module.attachments(kept).to_vec() {
        let other = module.attachment(replaced, kind);
        // With `!noundef`, a broken promise was undefined at `kept` already.
        let stays_true = !kept_moves && module.attachment(kept, MdKind::NOUNDEF).is_some();
        let combined = match kind {
            MdKind::INVARIANT_GROUP | MdKind::PRESERVE_ACCESS_INDEX | MdKind::MMRA => continue,
            MdKind::PROF | MdKind::MEMPROF | MdKind::CALLSITE | MdKind::ASSIGN_ID => continue,
            MdKind::RANGE | MdKind::NONNULL | MdKind::ALIGN if stays_true => continue,
            MdKind::RANGE | MdKind::NONNULL | MdKind::ALIGN | MdKind::FPMATH => other,
            MdKind::NONTEMPORAL | MdKind::NOSANITIZE | MdKind::CAPTURES | MdKind::ALLOC_TOKEN => {
                other
            }
            MdKind::TBAA
            | MdKind::ALIAS_SCOPE
            | MdKind::NOALIAS
            | MdKind::PARALLEL_LOOP_ACCESS
            | MdKind::ACCESS_GROUP
            | MdKind::INVARIANT_LOAD
            | MdKind::DEREFERENCEABLE
            | MdKind::DEREFERENCEABLE_OR_NULL
            | MdKind::NOUNDEF
            | MdKind::NOALIAS_ADDRSPACE => {
                if kept_moves {
                    other
                } else {
                    continue;
                }
            }
            _ => None,
        };
        let combined = combined.and_then(|other| common_promise(module, kind, other, own));
        module.set_attachment(kept, kind, combined);
    }
    if matches!(module[kept].op, Op::Load(_) | Op::Store(_)) {
        module.copy_attachments(kept, replaced, &[MdKind::INVARIANT_GROUP]);
    }
    relaxations::combine(module, kept, replaced);
    if kept_moves && module[kept].op.call_site().is_some() {
        add_call_counts(module, kept, replaced);
    }
}

/// A call that stands for two is made as often as both were.
fn add_call_counts(module: &mut Module, kept: Inst, replaced: Inst) {
    let count = |profile: Md| match *module.md_operands(profile) {
        [Some(kind), .., Some(count)] if module.md_text(kind) == Some(b"branch_weights") => {
            module.md_as_int(count)?.to_u64()
        }
        _ => None,
    };
    let profile = match [kept, replaced].map(|call| module.attachment(call, MdKind::PROF)) {
        [Some(a), Some(b)] => count(a).zip(count(b)).map(|(a, b)| {
            let operands =
                [module.md_string("branch_weights"), module.md_int(Type::I64, a.saturating_add(b))];
            module.md_tuple(&operands.map(Some))
        }),
        [a, b] => a.or(b),
    };
    module.set_attachment(kept, MdKind::PROF, profile);
}

/// The strongest attachment of `kind` that follows from each of two.
pub fn common_promise(module: &mut Module, kind: MdKind, a: Md, b: Md) -> Option<Md> {
    let first = |md| module.md_as_value(module.md_operand(md, 0)?);
    match kind {
        _ if a == b => Some(a),
        MdKind::TBAA => tbaa::most_generic(module, a, b),
        MdKind::RANGE => unite_ranges(module, a, b),
        MdKind::NOALIAS_ADDRSPACE => intersect_spaces(module, a, b),
        MdKind::ALIAS_SCOPE => unite_scopes(module, a, b),
        MdKind::NOALIAS | MdKind::PARALLEL_LOOP_ACCESS => Some(intersect(module, a, b)),
        MdKind::ACCESS_GROUP => intersect_access_groups(module, a, b),
        MdKind::FPMATH => {
            let [ulps_a, ulps_b] = [a, b].map(|md| module.as_float(first(md)?));
            Some(if ulps_a?.compare(ulps_b?)?.is_lt() { a } else { b })
        }
        MdKind::ALIGN | MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
            let [bytes_a, bytes_b] = [a, b].map(|md| module.as_u64(first(md)?));
            Some(if bytes_a? < bytes_b? { a } else { b })
        }
        _ => None,
    }
}

fn intersect(module: &mut Module, a: Md, b: Md) -> Md {
    let in_b = module.md_operands(b);
    let shared: Vec<_> =
        module.md_operands(a).iter().copied().filter(|md| in_b.contains(md)).collect();
    module.md_tuple(&shared)
}

/// Each list holds the starts and ends of runs of address spaces.
fn intersect_spaces(module: &mut Module, a: Md, b: Md) -> Option<Md> {
    let runs = |list| module.md_operands(list).chunks_exact(2);
    let space = |bound: &Option<Md>| bound.and_then(|md| module.md_as_int(md)?.to_i64());
    let pairs = runs(a).flat_map(|x| runs(b).map(move |y| (x, y)));
    let overlaps =
        pairs.map(|(x, y)| [max_by_key(x[0], y[0], space), min_by_key(x[1], y[1], space)]);
    let bounds: Vec<_> =
        overlaps.filter(|[start, end]| space(start) < space(end)).flatten().collect();
    (!bounds.is_empty()).then(|| module.md_tuple(&bounds))
}

/// A group stands for the list of itself alone.
fn intersect_access_groups(module: &mut Module, a: Md, b: Md) -> Option<Md> {
    let groups = |md| match module.md_operands(md) {
        [] => vec![Some(md)],
        listed => listed.to_vec(),
    };
    let (mut shared, in_b) = (groups(a), groups(b));
    shared.retain(|group| in_b.contains(group));
    match shared[..] {
        [] => None,
        [only] => only,
        _ => Some(module.md_tuple(&shared)),
    }
}

/// The scopes of either, in the domains of both.
fn unite_scopes(module: &mut Module, a: Md, b: Md) -> Option<Md> {
    let domain = |scope: &Option<Md>| module.md_operand((*scope)?, 1);
    let is_in = |list, scope: &Option<Md>| {
        module.md_operands(list).iter().any(|other| domain(other) == domain(scope))
    };
    let all = module.md_operands(b).iter().chain(module.md_operands(a));
    let scopes: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> =
        all.filter(|scope| is_in(a, scope) && is_in(b, scope)).copied().collect();
    let scopes: Vec<_> = scopes.into_iter().collect();
    (!scopes.is_empty()).then(|| module.md_tuple(&scopes))
}

/// `None` if together they hold every value.
fn unite_ranges(module: &mut Module, a: Md, b: Md) -> Option<Md> {
    // In two more bits, as signed intervals that do not wrap.
    let bound = |md: Option<Md>| module.md_as_int(md?).map(|int| int.sext(int.bits() + 2));
    let bits = module.md_as_int(module.md_operand(a, 0)?)?.bits();
    let modulus = ApInt::one_bit_set(bits + 2, bits);
    let mut ranges = Vec::new();
    for pair in module.md_operands(a).chunks_exact(2).chain(module.md_operands(b).chunks_exact(2)) {
        let (start, end) = (bound(pair[0])?, bound(pair[1])?);
        let end = if end.sle(&start) { end.add(&modulus) } else { end };
        ranges.push((start, end));
    }
    ranges.arrange_by(|x, y| x.0.cmp_signed(&y.0));
    ranges.dedup_by(|next, last| {
        let touches = next.0.sle(&last.1);
        if touches {
            last.1 = last.1.smax(&next.1);
        }
        touches
    });
    // The last range may wrap around into the first ones.
    while ranges.len() > 1 && ranges[0].0.add(&modulus).sle(&ranges.last()?.1) {
        let end = ranges.remove(0).1.add(&modulus);
        let last = ranges.last_mut()?;
        last.1 = last.1.smax(&end);
    }
    if ranges.iter().any(|(start, end)| end.sub(start).sge(&modulus)) {
        return None;
    }
    let wrap = |bound: ApInt| {
        let constant = module.const_ap_int(bound.trunc(bits));
        Some(module.md_value(constant))
    };
    let bounds: Vec<_> = ranges.into_iter().flat_map(<[ApInt; 2]>::from).map(wrap).collect();
    Some(module.md_tuple(&bounds))
}
