//! Library functions that are an intrinsic by another name.

use wavepass_ir::{AttrKind, Flags, FloatKind, Intrinsic};

use super::rewrite::Rewrite;

/// How faithfully an intrinsic stands in for the library's function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fidelity {
    /// It touches only the sign, so it suits `strictfp` too.
    Bitwise,
    Rounded,
    /// It is a long sequence, and there is none for doubles.
    Expanded,
}

fn intrinsic_for(name: &str) -> Option<(Intrinsic, Fidelity)> {
    use Fidelity::*;
    Some(match name {
        "fabs" => (Intrinsic::FABS, Bitwise),
        "copysign" => (Intrinsic::COPYSIGN, Bitwise),
        "fmin" => (Intrinsic::MINNUM, Rounded),
        "fmax" => (Intrinsic::MAXNUM, Rounded),
        "fma" => (Intrinsic::FMA, Rounded),
        "mad" => (Intrinsic::FMULADD, Rounded),
        "floor" => (Intrinsic::FLOOR, Rounded),
        "ceil" => (Intrinsic::CEIL, Rounded),
        "trunc" => (Intrinsic::TRUNC, Rounded),
        "rint" => (Intrinsic::RINT, Rounded),
        "round" => (Intrinsic::ROUND, Rounded),
        "sqrt" => (Intrinsic::SQRT, Rounded),
        "ldexp" => (Intrinsic::LDEXP, Rounded),
        "exp" => (Intrinsic::EXP, Expanded),
        "exp2" => (Intrinsic::EXP2, Expanded),
        "log" => (Intrinsic::LOG, Expanded),
        "log2" => (Intrinsic::LOG2, Expanded),
        "log10" => (Intrinsic::LOG10, Expanded),
        _ => return None,
    })
}

impl Rewrite<'_> {
    pub fn use_intrinsic(&mut self) -> Option<()> {
        let (intrinsic, _) =
            intrinsic_for(self.builtin.name).filter(|it| self.allows_intrinsic(it.1))?;
        let (call, ty) = (self.call, self.ty());
        for index in 0..self.b.call_args(call).len() {
            let arg = self.arg(index);
            if self.b.is_vector(ty) && !self.b.is_vector(self.b.ty(arg)) {
                let splat = self.b.splat(ty, arg, "");
                self.b.set_operand(call, index, splat);
            }
        }
        let callee = match intrinsic {
            Intrinsic::LDEXP => {
                let exponent = self.b.ty(self.arg(1));
                self.b.declare_intrinsic(intrinsic, &[ty, exponent])
            }
            _ => self.declare(intrinsic),
        };
        self.b.set_callee(call, callee);
        Some(())
    }

    pub fn allows_intrinsic(&self, fidelity: Fidelity) -> bool {
        let flags = self.flags();
        let may_expand = || match self.builtin.real.kind {
            _ if flags.is_empty() => false,
            FloatKind::Float => flags.contains(Flags::AFN) || !self.caller_has(AttrKind::MinSize),
            kind => kind == FloatKind::Half,
        };
        // An intrinsic amounts to inlining the function.
        !self.b.call_has_attr(self.call, AttrKind::NoInline)
            && (fidelity == Fidelity::Bitwise || !self.caller_has(AttrKind::StrictFP))
            && (fidelity != Fidelity::Expanded || may_expand())
    }
}
