//! Splits an aggregate variable into one for each place that is accessed.

use rustc_hash::FxHashMap;
use wavepass_analysis::fold::fold_load_at;
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{
    Arrange, CastOp, Field, Flags, Inst, Linkage, Md, MdKind, Module, Op, Type, Value, Variable,
    VariableData, expression,
};
use wavepass_transform::expressions::offset_by;
use wavepass_transform::{copy_global_properties, erase_if_dead};

/// Of those that are both read and changed. The others fold away.
const MOST_PARTS: usize = 16;

struct Part {
    offset: u64,
    ty: Type,
    initial: Value,
    is_read: bool,
    is_changed: bool,
}

pub(super) fn split(m: &mut Module, variable: Variable) -> Option<()> {
    let (accesses, addresses) = accesses_of(m, variable)?;
    let (parts, ty) = (parts_of(m, variable, &accesses)?, m[variable].ty);
    let mut starts = parts.iter().skip(1).map(|it| it.offset).chain([m.alloc_size(ty)]);
    if parts.is_empty()
        || matches!(&parts[..], [only] if only.ty == ty)
        || parts.iter().filter(|it| it.is_read && it.is_changed).count() > MOST_PARTS
        || parts
            .iter()
            .any(|it| Some(it.offset.saturating_add(m.alloc_size(it.ty))) > starts.next())
    {
        return None;
    }
    let align = m.global(variable).align.unwrap_or_else(|| m.abi_align(ty));
    let mut pieces = FxHashMap::default();
    for (index, part) in parts.iter().enumerate() {
        let piece =
            add_beside(m, variable, &m.suffixed(variable, format!(".{index}")), part.initial);
        m.global_mut(piece).align = Some(align.at_offset(part.offset));
        let bits = [part.offset, m.alloc_size(part.ty)].map(|it| it.wrapping_mul(8));
        let whole = m.size_in_bits(ty);
        describe_like(m, piece, variable, &|m, source, elements| {
            describe_piece(m, source, elements, bits, whole)
        });
        pieces.insert(part.offset, piece);
    }
    for (access, offset) in accesses {
        let (piece, wanted) = (pieces[&offset], m.preferred_align(m.accessed_type(access)?));
        let data = m.global_mut(piece);
        data.align = data.align.max(Some(wanted).filter(|_| data.section.is_none()));
        let align = data.align?;
        m[access].op.access_mut()?.align = align;
        m.set_operand(access, m.operands(access).len() - 1, piece);
    }
    for address in addresses {
        _ = !m.is_erased(address) && erase_if_dead(m, address);
    }
    m.erase_global(variable);
    Some(())
}

/// Each load and store with its offset, and the instructions that compute their addresses.
#[expect(clippy::type_complexity, reason = "it is taken apart at once")]
fn accesses_of(m: &Module, variable: Variable) -> Option<(Vec<(Inst, u64)>, Vec<Inst>)> {
    let (mut pending, mut accesses, mut addresses): (Vec<Value>, _, _) =
        (m.users(variable).collect(), Vec::new(), Vec::new());
    while let Some(user) = pending.pop() {
        match m.op(user) {
            Some(Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast))
                if m.operands(user)[1..].iter().all(|&it| m.as_int(it).is_some()) =>
            {
                pending.extend(m.users(user));
                addresses.extend(user.as_inst());
            }
            Some(Op::Load(_) | Op::Store(_)) => {
                let access = user.as_inst()?;
                let (base, offset) =
                    strip_constant_offsets(m, m.accessed_pointer(access)?, Flags::empty());
                accesses.push((
                    access,
                    offset.to_u64().filter(|&it| base == variable && it < 1 << 63)?,
                ));
            }
            _ => (user.as_const().is_some() && !m.is_constant_live(user)).then_some(())?,
        }
    }
    Some((accesses, addresses))
}

/// In order. `None` if one place is accessed as two types.
fn parts_of(m: &mut Module, variable: Variable, accesses: &[(Inst, u64)]) -> Option<Vec<Part>> {
    let (mut accesses, mut parts) = (accesses.to_vec(), Vec::<Part>::new());
    accesses.arrange_by_key(|&(_, offset)| offset);
    for (access, offset) in accesses {
        let ty = m.accessed_type(access).filter(|&it| !m.is_scalable(it))?;
        if parts.last().is_none_or(|it| it.offset != offset) {
            let initial = fold_load_at(m, m.initializer(variable)?, ty, offset as i64)?;
            parts.push(Part { offset, ty, initial, is_read: false, is_changed: false });
        }
        let part = parts.last_mut().filter(|it| it.ty == ty)?;
        match m[access].op {
            Op::Load(_) => part.is_read = true,
            _ => part.is_changed |= m.operand(access, 0) != part.initial,
        }
    }
    Some(parts)
}

/// An internal variable before `model`, and like it.
pub(super) fn add_beside(m: &mut Module, model: Variable, name: &[u8], initial: Value) -> Variable {
    let new = m.add_variable(name, m.ty(initial), m.address_space(m.ty(model)).unwrap_or(0));
    m.move_variable(new, Some(model));
    copy_global_properties(m, new, model);
    m[new] = VariableData { ty: m.ty(initial), constant: false, ..m[model].clone() };
    m.set_linkage(new, Linkage::Internal);
    m.set_initializer(new, Some(initial));
    new
}

/// Maps a source variable and the expression that found it in the old variable to one for the new.
type Redescribe<'a> = &'a dyn Fn(&Module, Md, &[u64]) -> Option<Vec<u64>>;

pub(super) fn describe_like(m: &mut Module, new: Variable, old: Variable, redescribe: Redescribe) {
    let mut attachments = Vec::new();
    for (kind, node) in m.attachments(old).to_vec() {
        if kind == MdKind::DBG
            && let Some((source, expression)) =
                m.field(node, Field::Var).zip(m.field(node, Field::Expr))
            && let Some(elements) = redescribe(m, source, m.expression_elements(expression))
        {
            let (mut draft, expression) = (m.draft(node), m.expression(&elements));
            draft.set(Field::Expr, Some(expression));
            attachments.push((kind, m.md_node(draft.parts(), false)));
        }
    }
    m.set_attachments(new, &attachments);
}

/// For the piece of `size` bits at `start`, in a variable of `whole` bits.
fn describe_piece(
    m: &Module,
    source: Md,
    elements: &[u64],
    [start, size]: [u64; 2],
    whole: u64,
) -> Option<Vec<u64>> {
    use expression::{CONSTU, FRAGMENT, PLUS, PLUS_UCONST};
    let own_start = match *elements {
        [] => 0,
        [PLUS_UCONST, bytes] | [CONSTU, bytes, PLUS] => bytes.checked_mul(8)?,
        _ => return None,
    };
    let own_size = m
        .field(m.field(source, Field::Type)?, Field::Size)
        .and_then(|it| m.md_as_int(it)?.to_u64())
        .unwrap_or(0);
    let end = start.checked_add(size)?;
    let own_end = if own_size == 0 { u64::MAX } else { own_start.checked_add(own_size)? };
    if own_start >= end || own_end <= start {
        None
    } else if own_start >= start && own_end <= end {
        Some(offset_by(((own_start - start) / 8) as i64))
    } else if size < whole {
        Some(vec![FRAGMENT, start.checked_sub(own_start)?, own_end.min(end) - start])
    } else {
        Some(elements.to_vec())
    }
}
