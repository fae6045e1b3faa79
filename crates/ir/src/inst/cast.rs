//! Which casts exist, and which pairs of them are one cast.

use super::CastOp::{self, *};
use crate::{Module, Type};

impl Module {
    pub fn is_valid_cast(&self, op: CastOp, from: Type, to: Type) -> bool {
        if !self.is_single_value(from) || !self.is_single_value(to) {
            return false;
        }
        let lanes = |ty| self.as_vector(ty).map(|vector| (vector.len, vector.scalable));
        let lane_wise = lanes(from) == lanes(to);
        let growth = self.scalar_bits(to).cmp(&self.scalar_bits(from));
        let (int, float) = (|ty| self.is_int_like(ty), |ty| self.is_float_like(ty));
        let spaces = (self.address_space(from), self.address_space(to));
        match op {
            Trunc => lane_wise && int(from) && int(to) && growth.is_lt(),
            ZExt | SExt => lane_wise && int(from) && int(to) && growth.is_gt(),
            FPTrunc => lane_wise && float(from) && float(to) && growth.is_lt(),
            FPExt => lane_wise && float(from) && float(to) && growth.is_gt(),
            UIToFP | SIToFP => lane_wise && int(from) && float(to),
            FPToUI | FPToSI => lane_wise && float(from) && int(to),
            PtrToInt | PtrToAddr => lane_wise && spaces.0.is_some() && int(to),
            IntToPtr => lane_wise && int(from) && spaces.1.is_some(),
            AddrSpaceCast => lane_wise && matches!(spaces, (Some(a), Some(b)) if a != b),
            BitCast => {
                let [from_lanes, to_lanes] = [from, to].map(|ty| lanes(ty).unwrap_or((1, false)));
                match spaces {
                    (None, None) => {
                        self.primitive_bits(from) == self.primitive_bits(to)
                            && from_lanes.1 == to_lanes.1
                    }
                    (a, b) => a == b && from_lanes == to_lanes,
                }
            }
        }
    }

    /// The one cast that does what `first` and then `second` do, as a value goes through `types`.
    /// A `bitcast` between equal types stands for no cast. Pairs that depend on the width of
    /// pointers are joined only with `use_layout`.
    pub fn joined_cast(
        &self,
        first: CastOp,
        second: CastOp,
        types: [Type; 3],
        use_layout: bool,
    ) -> Option<CastOp> {
        let [from, middle, to] = types;
        let reshapes = |op, a, b| op == BitCast && self.is_vector(a) != self.is_vector(b);
        if first != second && (reshapes(first, from, middle) || reshapes(second, middle, to)) {
            return None;
        }
        let [from_bits, middle_bits, to_bits] = types.map(|ty| self.scalar_bits(ty));
        let pointer_bits = |op, ty| {
            let (layout, space) = (&self.data_layout, self.address_space(ty)?);
            let bits =
                if op == PtrToAddr { layout.index_bits(space) } else { layout.pointer_bits(space) };
            use_layout.then_some(bits)
        };
        match (first, second) {
            (Trunc, Trunc) | (ZExt, ZExt | SExt) | (SExt, SExt) | (BitCast, BitCast) => Some(first),
            (PtrToInt, Trunc) | (IntToPtr | AddrSpaceCast, BitCast) => Some(first),
            (FPExt, FPExt | FPToUI | FPToSI) | (ZExt, UIToFP | IntToPtr) | (SExt, SIToFP) => {
                Some(second)
            }
            (BitCast, PtrToInt | PtrToAddr | AddrSpaceCast) => Some(second),
            (ZExt, SIToFP) => Some(UIToFP),
            (ZExt | SExt, Trunc) | (FPExt, FPTrunc) => match from_bits.cmp(&to_bits) {
                std::cmp::Ordering::Less => Some(first),
                std::cmp::Ordering::Equal => (from == to).then_some(BitCast),
                std::cmp::Ordering::Greater => Some(second),
            },
            (Trunc | ZExt | SExt | FPToUI | FPToSI | PtrToInt | PtrToAddr, BitCast) => {
                (!self.is_vector(from) && self.is_int(to)).then_some(first)
            }
            (UIToFP | SIToFP | FPTrunc | FPExt, BitCast) => (to == middle).then_some(first),
            (BitCast, Trunc | ZExt | SExt | UIToFP | SIToFP | IntToPtr) => {
                self.is_int(from).then_some(second)
            }
            (PtrToInt, IntToPtr) if self.address_space(from) == self.address_space(to) => {
                (middle_bits >= pointer_bits(first, from)?).then_some(BitCast)
            }
            (IntToPtr, PtrToInt | PtrToAddr) => {
                let kept = pointer_bits(second, middle)?;
                (kept >= from_bits.min(to_bits)).then_some(match from_bits.cmp(&to_bits) {
                    std::cmp::Ordering::Less => ZExt,
                    std::cmp::Ordering::Equal => BitCast,
                    std::cmp::Ordering::Greater => Trunc,
                })
            }
            (AddrSpaceCast, AddrSpaceCast) => {
                let same = self.address_space(from) == self.address_space(to);
                Some(if same { BitCast } else { AddrSpaceCast })
            }
            _ => None,
        }
    }
}
