//! Rules that move a `bitcast` towards the ends of an expression.

use super::prelude::*;

pub fn visit(c: &mut Combiner, cast: Value) -> Option<Value> {
    rules!(c, cast; resize_as_shuffle, unwrap_single_lane, insert_as_logic, cast_before_extraction, cast_operands_of_logic, cast_arms)
}

/// `bitcast (trunc (bitcast v))` → `shuffle v`, and the same for `zext`
fn resize_as_shuffle(c: &mut Combiner, cast: Value) -> Option<Value> {
    let [vector] = find!(c, cast, (bitcast (either (trunc (bitcast v)) (zext (bitcast v)))))?;
    let (from, to) = c.fixed_lanes(c.ty(vector)).zip(c.fixed_lanes(c.ty(cast)))?;
    (c.is_int(c.ty(c.operand(cast, 0)))
        && c.width(vector) == c.width(cast)
        && !c.data_layout.is_big_endian())
    .then_some(())?;
    let lanes = c.cast(BitCast, vector, c.vector_type(c.scalar_type(c.ty(cast)), from), "");
    let zeros = (to > from).then(|| c.int(lanes, 0));
    c.new_shuffle(lanes, zeros, &(0..to).map(|lane| lane.min(from)).collect::<Vec<_>>())
}

/// `bitcast <1 x T> v` → `bitcast v[0]`
fn unwrap_single_lane(c: &mut Combiner, cast: Value) -> Option<Value> {
    let vector =
        Some(c.operand(cast, 0)).filter(|&vector| c.fixed_lanes(c.ty(vector)) == Some(1))?;
    let scalar = match c.is_vector(c.ty(cast)) {
        true => find!(c, vector, (insert _ x _))?[0],
        false => {
            let first = c.null(Type::I32);
            c.extract(vector, first, "")
        }
    };
    c.new_cast(BitCast, scalar, cast)
}

/// `bitcast insert(bitcast x, y, 0)` → `x & high | zext y`
fn insert_as_logic(c: &mut Combiner, cast: Value) -> Option<Value> {
    let [x, y] = find!(c, cast, (bitcast (once (insert (once (bitcast x)) y 0))))?;
    let (wide, narrow) = c.int_bits(c.ty(cast)).zip(c.int_bits(c.ty(y)))?;
    let is_native = matches!(wide, 8 | 16 | 32) || c.data_layout.is_legal_int(wide);
    (is_native && c.ty(x) == c.ty(cast) && !c.data_layout.is_big_endian()).then_some(())?;
    let (high, low) =
        (c.emit(And, x, ApInt::high_bits_set(wide, wide - narrow)), c.cast(ZExt, y, c.ty(x), ""));
    c.new_pair(Or, high, low)
}

/// `bitcast v[i]` → `(bitcast v)[i]`
fn cast_before_extraction(c: &mut Combiner, cast: Value) -> Option<Value> {
    let [vector, index] =
        find!(c, cast, (bitcast (once (extract v i)))).filter(|_| !c.is_vector(c.ty(cast)))?;
    let lanes = c.cast(BitCast, vector, c.with_scalar_type(c.ty(vector), c.ty(cast)), "bc");
    Some(c.new_op(Op::ExtractElement, Flags::empty(), c.ty(cast), &[lanes, index]))
}

/// The operand of a `bitcast` from the type of `like` that has no other use.
fn uncast(m: &Module, value: Value, like: Value) -> Option<Value> {
    find!(m, value, (once (bitcast x)))
        .map(|[x]| x)
        .filter(|&x| m.ty(x) == m.ty(like) && !x.is_constant())
}

/// `bitcast (bitcast x & y)` → `x & bitcast y`, on vectors of integers, also for a constant `y`
fn cast_operands_of_logic(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (logic, ty) = (c.operand(cast, 0), c.ty(cast));
    let (op, a, b) = c.as_binary(logic).filter(|found| {
        found.0.is_bitwise()
            && c.has_one_use(logic)
            && c.is_vector(c.ty(logic))
            && c.is_vector(ty)
            && c.is_int_like(ty)
    })?;
    let known = [uncast(c, a, cast), uncast(c, b, cast)];
    (known != [None, None] || b.is_constant()).then_some(())?;
    let [x, y] = [(known[0], a), (known[1], b)]
        .map(|(known, side)| known.unwrap_or_else(|| c.cast(BitCast, side, ty, "")));
    c.new_pair(op, x, y)
}

/// `bitcast (p ? bitcast x : y)` → `p ? x : bitcast y`
fn cast_arms(c: &mut Combiner, cast: Value) -> Option<Value> {
    let ([select, p, yes, no], ty) =
        (find!(c, cast, (bitcast (as s (once (select p a b)))))?, c.ty(cast));
    (c.is_vector(ty) == c.is_vector(c.ty(select))
        && (c.ty(p) == Type::I1 || c.ty(p) == c.compare_type(ty)))
    .then_some(())?;
    let known =
        Some([uncast(c, yes, cast), uncast(c, no, cast)]).filter(|&known| known != [None, None])?;
    let [yes, no] = [(known[0], yes), (known[1], no)]
        .map(|(known, arm)| known.unwrap_or_else(|| c.cast(BitCast, arm, ty, "")));
    c.new_select(p, yes, no)
}

/// `insert(undef, bitcast x, i)` and `insert(bitcast v, bitcast x, i)` → `bitcast insert(v, x, i)`
pub fn insert_before_cast(c: &mut Combiner, insert: Value) -> Option<Value> {
    let [vector, cast, x, index] = find!(c, insert, (insert v (as b (bitcast x)) i))
        .filter(|found| !c.is_vector(c.ty(found[2])))?;
    let ty = c.with_scalar_type(c.ty(insert), c.ty(x));
    let source = match find!(c, vector, (bitcast v)) {
        Some([source]) => (c.ty(source) == ty && (c.has_one_use(vector) || c.has_one_use(cast)))
            .then_some(source)?,
        None => (c.is_undef_like(vector) && c.has_one_use(cast))
            .then(|| if c.is_poison(vector) { c.m.poison(ty) } else { c.m.undef(ty) })?,
    };
    let early = c.emit_op(Op::InsertElement, Flags::empty(), ty, &[source, x, index], b"");
    c.new_cast(BitCast, early, insert)
}
