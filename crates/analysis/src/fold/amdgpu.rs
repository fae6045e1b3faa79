//! AMDGPU intrinsics on scalar constants.

use std::cmp::Ordering;

use wavepass_ir::{ApFloat, Intrinsic, Module, Round, Type, Value};

pub(super) fn fold(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    use Intrinsic as I;
    let float = |index: usize| m.as_float(args[index]);
    let result = match intrinsic {
        I::AMDGCN_WAVE_REDUCE_UMIN
        | I::AMDGCN_WAVE_REDUCE_UMAX
        | I::AMDGCN_WAVE_REDUCE_MIN
        | I::AMDGCN_WAVE_REDUCE_MAX
        | I::AMDGCN_WAVE_REDUCE_AND
        | I::AMDGCN_WAVE_REDUCE_OR => {
            return m.as_int(args[0]).map(|_| args[0]);
        }
        I::AMDGCN_WAVE_REDUCE_ADD | I::AMDGCN_WAVE_REDUCE_SUB | I::AMDGCN_WAVE_REDUCE_XOR => {
            if !m.as_int(args[0])?.is_zero() {
                m.wrong_fold = Some("a constant that is summed over a wave is counted only once");
            }
            return Some(args[0]);
        }
        I::AMDGCN_PERM | I::AMDGCN_S_WQM | I::AMDGCN_S_QUADMASK | I::AMDGCN_S_BITREPLICATE => {
            return fold_bits(m, intrinsic, ty, args);
        }
        I::AMDGCN_FRACT => {
            let x = float(0)?;
            let one = ApFloat::one(x.kind());
            x.sub(x.round_to_integral(Round::TowardNegative))
                .minimum(ApFloat::from_bits(x.kind(), one.to_bits() - 1))
        }
        I::AMDGCN_SIN | I::AMDGCN_COS => turn(float(0)?, intrinsic == I::AMDGCN_COS)?,
        I::AMDGCN_FMUL_LEGACY | I::AMDGCN_FMA_LEGACY => {
            let (a, b) = (float(0)?, float(1)?);
            // Zero times anything, even a NaN, is +0.
            let [a, b] =
                if a.is_zero() || b.is_zero() { [ApFloat::zero(a.kind()); 2] } else { [a, b] };
            if intrinsic == I::AMDGCN_FMUL_LEGACY { a.mul(b) } else { a.fma(b, float(2)?) }
        }
        I::AMDGCN_CUBEID => cube([float(0)?, float(1)?, float(2)?])[0],
        I::AMDGCN_CUBEMA => cube([float(0)?, float(1)?, float(2)?])[1],
        I::AMDGCN_CUBESC => cube([float(0)?, float(1)?, float(2)?])[2],
        I::AMDGCN_CUBETC => cube([float(0)?, float(1)?, float(2)?])[3],
        _ => return None,
    };
    Some(m.const_float(ty, result))
}

/// The sine or cosine of a number of turns, within the range that all processors agree on.
fn turn(turns: ApFloat, cosine: bool) -> Option<ApFloat> {
    let x = Some(turns.to_f64()).filter(|x| (-256.0..=256.0).contains(x))?;
    let (quarters, angle) = (x * 4.0, x * 2.0 * std::f64::consts::PI);
    let result = match libm::floor(quarters) == quarters {
        true => [0.0, 1.0, 0.0, -1.0][(quarters as i64 + i64::from(cosine)).rem_euclid(4) as usize],
        false if cosine => libm::cos(angle),
        false => libm::sin(angle),
    };
    Some(ApFloat::from_f64(turns.kind(), result))
}

/// The face of a cube map that a direction points at, twice its major axis, and its coordinates.
fn cube([x, y, z]: [ApFloat; 3]) -> [ApFloat; 4] {
    let at_least = |a: ApFloat, b: ApFloat| a.abs().compare(b.abs()).is_some_and(Ordering::is_ge);
    let axis = if at_least(z, x) && at_least(z, y) { 2 } else { usize::from(at_least(y, x)) };
    let major = [x, y, z][axis];
    let backwards = major.is_negative() && !major.is_zero() && !major.is_nan();
    let [s, t] = [
        [z.negated_if(!backwards), y.neg()],
        [x, z.negated_if(backwards)],
        [x.negated_if(backwards), y.neg()],
    ][axis];
    [
        ApFloat::from_f64(x.kind(), (2 * axis + usize::from(backwards)) as f64),
        major.add(major),
        s,
        t,
    ]
}

fn fold_bits(m: &mut Module, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    if intrinsic == Intrinsic::AMDGCN_PERM {
        return permute(m, ty, args);
    }
    let x = m.as_u64(args[0])?;
    let quad = |index: u32| u64::from(x >> (4 * index) & 0xf != 0);
    let result = match intrinsic {
        Intrinsic::AMDGCN_S_WQM => (0..16).map(|index| (0xf * quad(index)) << (4 * index)).sum(),
        Intrinsic::AMDGCN_S_QUADMASK => (0..16).map(|index| quad(index) << index).sum(),
        _ => (0..32).map(|index| (3 * (x >> index & 1)) << (2 * index)).sum(),
    };
    Some(m.const_u64(ty, result))
}

/// `v_perm_b32`: each byte of the selector picks a byte or a sign of the sources, or a constant.
fn permute(m: &mut Module, ty: Type, args: &[Value]) -> Option<Value> {
    let read = |index: usize| {
        if m.is_undef_or_poison(args[index]) { Some(None) } else { m.as_u64(args[index]).map(Some) }
    };
    let (sources, selector) = ([read(1)?, read(0)?], read(2)?);
    let bytes =
        (selector.unwrap_or(0) as u32).to_le_bytes().map(|choice| match usize::from(choice) {
            choice @ 0..8 => sources[choice / 4].map(|source| (source >> (8 * (choice % 4))) as u8),
            choice @ 8..12 => sources[choice / 2 - 4]
                .map(|source| 0xff * (source >> (15 + 16 * (choice % 2)) & 1) as u8),
            choice => Some(if choice == 12 { 0 } else { 0xff }),
        });
    if selector.is_none() || bytes == [None; 4] {
        return Some(m.undef(ty));
    }
    Some(m.const_u64(ty, u32::from_le_bytes(bytes.map(|byte| byte.unwrap_or(0))).into()))
}
