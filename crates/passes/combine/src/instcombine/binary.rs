//! Rules that many binary operations share: operand order, regrouping, factoring and shuffles.

use wavepass_analysis::fold::evaluate_checked;
use wavepass_ir::POISON_LANE;

use super::prelude::*;

/// Operands are ordered by this, highest first, so that rules need to look on one side only.
pub fn rank(m: &Module, value: Value) -> u8 {
    match m.op(value) {
        _ if value.is_constant() => u8::from(!m.is_undef_or_poison(value)),
        Some(Op::Cast(_) | Op::FNeg) => 2,
        Some(Op::Binary(Sub | Xor | FSub)) if is!(m, value, (either (neg _) (either (not _) (fneg _)))) => {
            2
        }
        _ => 3,
    }
}

/// `c op x` → `x op c`, and `(x op c1) op c2` → `x op (c1 op c2)`
pub fn reorder_operands(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value).filter(|found| found.0.is_commutative())?;
    if rank(c, a) < rank(c, b) {
        c.swap_operands(value.as_inst()?, 0, 1);
        return regroup(c, op, value).or(Some(value));
    }
    regroup(c, op, value)
}

fn regroup(c: &mut Combiner, op: BinOp, value: Value) -> Option<Value> {
    let ((a, b), flags) = (c.pair(value), c.flags(value));
    if op.is_float() && !flags.contains(Flags::REASSOC | Flags::NSZ) {
        return None;
    }
    let parts = |whole: Value| c.is_binary(whole, op).then(|| c.pair(whole));
    let (left, right) = (parts(a), parts(b));
    // The two operands that may join, the one left over, and on which side the joint goes.
    let attempts = [
        left.map(|(x, y)| (y, b, x, 1)),
        right.map(|(x, y)| (a, x, y, 0)),
        left.map(|(x, y)| (b, x, y, 0)),
        right.map(|(x, y)| (y, a, x, 1)),
    ];
    for (index, attempt) in attempts.into_iter().enumerate() {
        let Some((p, q, rest, side)) = attempt else { continue };
        let Some(joined) = c.simplified(Op::Binary(op), Flags::empty(), c.ty(value), &[p, q])
        else {
            continue;
        };
        let mut kept = if index == 0 {
            flags & c.flags(a) & (Flags::NUW | Flags::NSW)
        } else {
            Flags::empty()
        };
        if c.int_or_splat(p)
            .zip(c.int_or_splat(q))
            .is_none_or(|(p, q)| evaluate_checked(op, true, &p, &q).1)
        {
            kept.remove(Flags::NSW);
        }
        c.set_flags(value, kept | flags.fast_math());
        let operands = if side == 1 { [rest, joined] } else { [joined, rest] };
        c.set(value, 0, operands[0]);
        return c.set(value, 1, operands[1]);
    }
    let ((x, first), (y, second)) =
        left.zip(right).filter(|_| c.has_one_use(a) && c.has_one_use(b))?;
    let total = c.fold(op, first, second)?;
    let shared = flags & c.flags(a) & c.flags(b) & if op == Add { Flags::NUW } else { Flags::FAST };
    let variables = c.emit((op, shared), x, y);
    c.take_name(variables, b);
    c.set_flags(value, shared | flags.fast_math());
    c.set(value, 0, variables);
    c.set(value, 1, total)
}

/// Whether `x outer (y inner z)` is `(x outer y) inner (x outer z)`.
fn distributes(outer: BinOp, inner: BinOp) -> bool {
    matches!((outer, inner), (And, Or | Xor) | (Or, And) | (Mul, Add | Sub))
}

/// `(x * y) + (x * z)` → `x * (y + z)`, and the like
pub fn factor_out(c: &mut Combiner, value: Value) -> Option<Value> {
    let (top, a, b) = c.as_binary(value)?;
    let mut view = |side: Value| match (top, find_ints!(c, side, (shl x [n]))) {
        (Add | Sub, Some(([x], [n]))) => {
            Some((Mul, x, c.int(x, ApInt::one(n.bits()).shl(n.to_u32()?))))
        }
        _ => c.as_binary(side),
    };
    let (left, right) = (view(a), view(b));
    let (inner, ..) = [left, right]
        .into_iter()
        .flatten()
        .find(|side| distributes(side.0, top) || (side.0.is_shift() && top.is_bitwise()))?;
    let identity = c.m.right_identity(inner, c.m.ty(value))?;
    let views = |side: Option<(BinOp, Value, Value)>, whole: Value| {
        [
            side.filter(|side| side.0 == inner).map(|side| (side.1, side.2)),
            (inner.is_commutative() && !whole.is_constant()).then_some((whole, identity)),
        ]
    };
    let (left, right) = (views(left, a), views(right, b));
    let pairs = [(0, 0), (0, 1), (1, 0)].into_iter().filter_map(|(i, j)| left[i].zip(right[j]));
    pairs.into_iter().find_map(|(left, right)| factor_pair(c, value, inner, left, right))
}

fn factor_pair(
    c: &mut Combiner,
    value: Value,
    inner: BinOp,
    (p, q): (Value, Value),
    (x, y): (Value, Value),
) -> Option<Value> {
    let (top, a, b) = c.as_binary(value)?;
    let commutes = inner.is_commutative();
    let (shared, rest, is_first) = match () {
        () if commutes && (p == x || p == y) => (p, [q, if p == x { y } else { x }], true),
        () if q == y || (commutes && q == x) => (q, [p, if q == y { x } else { y }], false),
        () => return None,
    };
    let joined = match c.simplified(Op::Binary(top), Flags::empty(), c.ty(value), &rest) {
        Some(joined) => joined,
        None if c.has_one_use(a) || c.has_one_use(b) => {
            c.emit_named(top, rest[0], rest[1], c.suffixed(if is_first { b } else { a }, ""))
        }
        None => return None,
    };
    let wraps = |side: Value| {
        if c.op(side).is_some_and(|op| op.allowed_flags().contains(Flags::NUW)) {
            c.flags(side)
        } else {
            Flags::all()
        }
    };
    let mut flags = if (top, inner) == (Add, Mul) {
        c.flags(value) & wraps(a) & wraps(b)
    } else {
        Flags::empty()
    };
    if c.int_or_splat(joined).is_none_or(|factor| factor.is_signed_min()) {
        flags.remove(Flags::NSW);
    }
    if is_first {
        c.new_pair((inner, flags), shared, joined)
    } else {
        c.new_pair((inner, flags), joined, shared)
    }
}

/// `(x | y) & z` → `(x & z) | (y & z)`, if both halves simplify or one vanishes
pub fn multiply_out(c: &mut Combiner, value: Value) -> Option<Value> {
    let (top, a, b) = c.as_binary(value)?;
    [(a, b, true), (b, a, false)].into_iter().find_map(|(whole, other, is_left)| {
        let (inner, x, y) = c.as_binary(whole).filter(|found| distributes(top, found.0))?;
        let (ty, order) = (c.ty(value), |part| if is_left { [part, other] } else { [other, part] });
        let halves = [x, y].map(|part| {
            c.with_query(|m, query| {
                let query = wavepass_analysis::Query { fixed_undef: true, ..*query };
                wavepass_analysis::simplify_op(
                    m,
                    Op::Binary(top),
                    Flags::empty(),
                    ty,
                    &order(part),
                    &query,
                )
            })
        });
        let identity = c.m.right_identity(inner, ty).filter(|_| inner.is_commutative());
        match halves {
            [Some(p), Some(q)] => c.new_pair(inner, p, q),
            [half, _] if half.is_some() && half == identity => {
                c.new_pair(top, order(y)[0], order(y)[1])
            }
            [_, half] if half.is_some() && half == identity => {
                c.new_pair(top, order(x)[0], order(x)[1])
            }
            _ => None,
        }
    })
}

/// `(p ? a : b) op (p ? x : y)` → `p ? a op x : b op y`, if the arms simplify
pub fn join_selects(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value)?;
    let (condition, arms, may_build) = match (c.as_select(a), c.as_select(b)) {
        (Some((p, w, x)), Some((q, y, z))) if p == q => {
            (p, [[w, y], [x, z]], c.has_one_use(a) && c.has_one_use(b))
        }
        (Some((p, yes, no)), _) if c.has_one_use(a) => (p, [[yes, b], [no, b]], false),
        (_, Some((p, yes, no))) if c.has_one_use(b) => (p, [[a, yes], [a, no]], false),
        _ => return None,
    };
    let flags = c.flags(value).fast_math();
    let known = arms.map(|arm| c.simplified(Op::Binary(op), flags, c.ty(value), &arm));
    if known.iter().flatten().count() + usize::from(may_build && !op.is_int_div_rem()) < 2 {
        return None;
    }
    let [yes, no] = [0, 1].map(|index| {
        known[index].unwrap_or_else(|| c.emit((op, flags), arms[index][0], arms[index][1]))
    });
    Some(c.new_op(Op::Select, flags, c.ty(value), &[condition, yes, no]))
}

/// `shuffle(x, m) op shuffle(y, m)` → `shuffle(x op y, m)`, also where one side is a constant
pub fn operate_before_shuffle(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value).filter(|found| !found.0.is_int_div_rem())?;
    let count = c.fixed_lanes(c.ty(value))?;
    let unary = |side: Value| {
        c.as_shuffle(side)
            .filter(|found| c.is_poison(found.1))
            .map(|(x, _, mask)| (x, mask.to_vec()))
    };
    let (x, y, mask) = match (unary(a), unary(b)) {
        (Some((x, mask)), Some((y, other)))
            if mask == other
                && c.ty(x) == c.ty(y)
                && (c.has_one_use(a) || c.has_one_use(b) || a == b) =>
        {
            (x, y, mask)
        }
        (Some((x, mask)), _)
            if c.is_immediate(b) && c.has_one_use(a) && c.fixed_lanes(c.ty(x))? <= count =>
        {
            (x, unshuffled(c, b, &mask, x, op)?, mask)
        }
        (_, Some((y, mask)))
            if c.is_immediate(a) && c.has_one_use(b) && c.fixed_lanes(c.ty(y))? <= count =>
        {
            (unshuffled(c, a, &mask, y, Add)?, y, mask)
        }
        _ => return join_splats(c, value),
    };
    let result = c.emit((op, c.flags(value)), x, y);
    c.new_shuffle(result, None, &mask)
}

/// The constant like `source` that `mask` would shuffle into `constant`, as an operand of `op`.
pub fn unshuffled(
    c: &mut Combiner,
    constant: Value,
    mask: &[u32],
    source: Value,
    op: BinOp,
) -> Option<Value> {
    let lane_type = c.scalar_type(c.ty(constant));
    let mut lanes = vec![None; c.fixed_lanes(c.ty(source))? as usize];
    for (&from, lane) in
        mask.iter().zip(c.const_elements(constant)?).filter(|pair| *pair.0 != POISON_LANE)
    {
        let place = lanes.get_mut(from as usize)?;
        if place.replace(lane).is_some_and(|earlier| earlier != lane && !c.is_poison(earlier)) {
            return None;
        }
    }
    let filler = if op.is_shift() { c.null(lane_type) } else { c.poison(lane_type) };
    Some(c.const_vector(&lanes.iter().map(|lane| lane.unwrap_or(filler)).collect::<Values>()))
}

/// `ext x op ext y` → `ext (x op y)`, if the narrow operation cannot overflow
pub fn narrow_arithmetic(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value)?;
    let (extended, other) = if op == Sub { (b, a) } else { (a, b) };
    let (cast, x) = c.as_cast(extended).filter(|found| matches!(found.0, ZExt | SExt))?;
    let y = match c.as_cast(other) {
        Some((same, y))
            if same == cast && c.ty(y) == c.ty(x) && (c.has_one_use(a) || c.has_one_use(b)) =>
        {
            y
        }
        _ if c.has_one_use(extended) => c.narrowed_constant(other, c.ty(x), cast)?,
        _ => return None,
    };
    let (x, y) = if op == Sub { (y, x) } else { (x, y) };
    c.cannot_overflow(op, cast == SExt, x, y).then_some(())?;
    let narrow =
        c.emit_named((op, if cast == SExt { Flags::NSW } else { Flags::NUW }), x, y, "narrow");
    c.new_cast(cast, narrow, value)
}

/// `x op y` → `x op nsw nuw y`, as far as it cannot overflow
pub fn infer_no_wrap(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value)?;
    let mut flags = c.flags(value);
    flags.set(Flags::NSW, flags.contains(Flags::NSW) || c.cannot_overflow(op, true, a, b));
    let is_positive_product = op == Mul
        && flags.contains(Flags::NSW)
        && c.facts().is_non_negative(b)
        && c.facts().is_non_negative(a);
    flags.set(
        Flags::NUW,
        flags.contains(Flags::NUW) || is_positive_product || c.cannot_overflow(op, false, a, b),
    );
    c.add_flags(value, flags)?;
    // What tests a loop's counter may now know its sign.
    let counter = [a, b].into_iter().find(|&x| {
        op == Add
            && c.as_phi(x).is_some()
            && c.operands(x).len() == 2
            && c.operands(x).contains(&value)
    });
    counter.into_iter().for_each(|counter| c.push_users(counter));
    Some(value)
}

impl Combiner<'_> {
    pub fn cannot_overflow(&self, op: BinOp, signed: bool, a: Value, b: Value) -> bool {
        self.facts().overflow(op, signed, a, b) == wavepass_analysis::Overflow::Never
    }

    /// The constant of type `narrow` that `extension` turns into `constant`.
    pub fn narrowed_constant(
        &mut self,
        constant: Value,
        narrow: Type,
        extension: CastOp,
    ) -> Option<Value> {
        let cut = self.fold_cast_to(Trunc, constant, narrow)?;
        (self.fold_cast_to(extension, cut, self.ty(constant))? == constant).then_some(cut)
    }

    pub fn is_bool(&self, value: Value) -> bool {
        self.is_bool_like(self.ty(value))
    }
}

/// `((x << n) + z) + (y << n)` → `((x + y) << n) + z`, and the like where `z` can be shifted back
pub fn join_shifts(c: &mut Combiner, value: Value) -> Option<Value> {
    let (top, a, b) = c.as_binary(value)?;
    [(a, b), (b, a)].into_iter().find_map(|(shifted, other)| {
        let (shift, y, amount) = c
            .as_binary(shifted)
            .filter(|found| matches!(found.0, Shl | LShr) && c.has_one_use(shifted))?;
        let (inner, p, q) =
            c.as_binary(other).filter(|found| found.0.is_bitwise() || found.0 == Add)?;
        let is_twin = |side: Value| {
            c.has_one_use(side)
                && c.as_binary(side).is_some_and(|found| (found.0, found.2) == (shift, amount))
        };
        let (x, z) = if is_twin(p) {
            (c.operand(p, 0), q)
        } else {
            is_twin(q).then(|| (c.operand(q, 0), p))?
        };
        let commutes = shift == Shl || (top != Add && inner != Add);
        if inner == top && commutes {
            let joined = c.emit(top, x, y);
            let shifted = c.emit(shift, joined, amount);
            return c.new_pair(top, shifted, z);
        }
        let back = c.fold(if shift == Shl { LShr } else { Shl }, z, amount)?;
        (top == And || (commutes && (inner == And || c.fold(shift, back, amount) == Some(z))))
            .then_some(())?;
        let first = c.emit(inner, x, back);
        let joined = c.emit(top, y, first);
        c.new_pair(shift, joined, amount)
    })
}

/// `(x << n) - (y << n)` → `(x - y) << n`
pub fn factor_out_shift(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) =
        c.as_binary(value).filter(|found| c.has_one_use(found.1) || c.has_one_use(found.2))?;
    let [x, amount] = find!(c, a, (shl x n))?;
    let ([y], flags) = (find!(c, b, (shl y {amount}))?, c.flags(value) & c.flags(a) & c.flags(b));
    let joined = c.emit((op, flags), x, y);
    c.new_pair((Shl, flags), joined, amount)
}

/// `splat x + (splat y + z)` → `splat (x + y) + z`
fn join_splats(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value).filter(|found| {
        found.0.is_commutative()
            && (!found.0.is_float() || c.has_flags(value, Flags::REASSOC | Flags::NSZ))
    })?;
    let (splat, inner) = if c.as_shuffle(b).is_some() { (b, a) } else { (a, b) };
    let source = |splat: Value| {
        c.as_shuffle(splat)
            .filter(|found| {
                c.is_undef_like(found.1)
                    && c.ty(found.0) == c.ty(value)
                    && found.2.iter().all(|&lane| lane == 0)
            })
            .map(|found| found.0)
    };
    let x = source(splat)
        .filter(|_| c.has_one_use(splat) && c.has_one_use(inner) && c.is_binary(inner, op))?;
    let (p, q) = c.pair(inner);
    let (y, z) = if source(q).is_some() { (q, p) } else { source(p).and(Some((p, q)))? };
    let flags = (c.flags(value) & c.flags(inner)).fast_math();
    let joined = c.emit((op, flags), x, y);
    let spread = c.shuffle(joined, None, &vec![0; c.fixed_lanes(c.ty(value))? as usize]);
    c.new_pair((op, flags), spread, z)
}
