//! Operations that move lanes, or bits, about.

use wavepass_ir::{ApInt, CastOp, Inst, Intrinsic, Module, Op, Type};

use super::{Lanes, lane_types};

/// `None` if `inst` is not such an operation.
pub fn rearrange(m: &Module, inst: Inst, operands: &[Lanes]) -> Option<Lanes> {
    let count = || lane_types(m, m.ty(inst)).len();
    let place = |index: &Lanes, len: usize| {
        Some(index[0].as_ref()?.to_u32()? as usize).filter(|&place| place < len)
    };
    let first_lane = |path| first_lane(m, m.ty(m.operand(inst, 0)), &m[path]);
    Some(match (m[inst].op, operands) {
        (Op::ExtractElement, [vector, index]) => {
            vec![place(index, vector.len()).and_then(|place| vector[place].clone())]
        }
        (Op::InsertElement, [vector, lane, index]) => match place(index, vector.len()) {
            Some(place) => overwritten(vector, place, lane),
            None => vec![None; vector.len()],
        },
        (Op::ShuffleVector(mask), _) => {
            let both = operands.concat();
            m[mask].iter().map(|&lane| both.get(lane as usize).cloned().flatten()).collect()
        }
        (Op::ExtractValue(path), [whole]) => whole[first_lane(path)..][..count()].to_vec(),
        (Op::InsertValue(path), [whole, part]) => overwritten(whole, first_lane(path), part),
        (Op::Cast(CastOp::BitCast), [value]) => {
            let widths = [m.ty(m.operand(inst, 0)), m.ty(inst)].map(|ty| m.scalar_bits(ty));
            regroup(value, widths[0], widths[1])
        }
        (_, [vector]) if m.called_intrinsic(inst) == Some(Intrinsic::VECTOR_REVERSE) => {
            vector.iter().rev().cloned().collect()
        }
        _ => return None,
    })
}

fn overwritten(whole: &Lanes, start: usize, part: &Lanes) -> Lanes {
    [&whole[..start], part, &whole[start + part.len()..]].concat()
}

fn first_lane(m: &Module, ty: Type, path: &[u32]) -> usize {
    let Some((&index, rest)) = path.split_first() else { return 0 };
    let element = |index: u32| m.element_type(ty, index.into()).expect("the path was verified");
    let before: usize = (0..index).map(|index| lane_types(m, element(index)).len()).sum();
    before + first_lane(m, element(index), rest)
}

/// The same bits in lanes of another width, lowest first. One bit of poison spoils its lane.
pub fn regroup(lanes: &[Option<ApInt>], from: u32, to: u32) -> Lanes {
    let total = from * lanes.len() as u32;
    let (mut bits, mut poison) = (ApInt::zero(total), ApInt::zero(total));
    for (lane, start) in lanes.iter().zip((0..).step_by(from as usize)) {
        match lane {
            Some(lane) => bits = bits.insert_bits(lane, start),
            None => poison = poison.insert_bits(&ApInt::all_ones(from), start),
        }
    }
    let lane =
        |start| poison.extract_bits(to, start).is_zero().then(|| bits.extract_bits(to, start));
    (0..total).step_by(to as usize).map(lane).collect()
}
