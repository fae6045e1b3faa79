//! `pow`, `powr`, `pown` and `rootn`.

use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{Conditions, Query};
use wavepass_ir::{
    AttrKind, AttrPlace, BinOp, CastOp, Flags, FloatKind, Function, Inst, Intrinsic, MdKind, Op,
    Type, Value,
};

use super::constants::plain_floats;
use super::intrinsics::Fidelity;
use super::library::Builtin;
use super::rewrite::Rewrite;

/// Larger exponents are not worth a chain of products.
const LONGEST_PRODUCT: f64 = 12.0;

impl Rewrite<'_> {
    /// Calls `powr` or `pown` where the arguments allow, since they have fewer special cases.
    pub fn retarget_pow(&mut self) -> Option<()> {
        let (call, pown) = (self.call, Builtin { prefix: "", ..self.builtin.sibling("pown") });
        if let Some(powr) = self.resolve_sibling("powr").filter(|_| self.is_base_never_negative()) {
            self.b.set_callee(call, powr);
            self.builtin.name = "powr";
        } else if let Some(callee) = self.is_exponent_whole().then(|| self.resolve(pown)).flatten()
        {
            let ints = self.b.with_scalar_type(self.ty(), Type::I32);
            let exponent = self.convert(CastOp::FPToSI, self.arg(1), ints, "");
            let attrs =
                self.b.without_attrs(self.b.call_site(call).attrs, AttrPlace::Param(1), |it| {
                    it.kind() == Some(AttrKind::NoFPClass)
                });
            self.b.call_site_mut(call).attrs = attrs;
            self.b.set_callee(call, callee);
            self.b.set_operand(call, 1, exponent);
            self.builtin = pown;
        }
        self.expand_power()
    }

    fn is_base_never_negative(&self) -> bool {
        let around = self.around;
        let assumed =
            around.assumptions.get_or_init(|| Conditions::assumed_in(&self.b, around.function));
        let dominators = around.dominators.as_deref();
        let query = Query { dominators, conditions: Some(assumed), ..Query::default() };
        query.at(self.call).facts(&self.b).fp_class(self.arg(0)).is_never_below_zero()
    }

    fn is_exponent_whole(&self) -> bool {
        use Intrinsic as I;
        let (m, exponent, flags) = (&*self.b, self.arg(1), self.flags());
        if exponent.is_constant() {
            let is_whole =
                |it| m.is_poison(it) || m.float_or_splat(it).is_some_and(|it| it.is_integer());
            let lanes = if m.is_const_expr(exponent) { &[] } else { m.operands(exponent) };
            return is_whole(exponent) || !lanes.is_empty() && lanes.iter().all(|&it| is_whole(it));
        }
        let class = || Query::default().facts(m).fp_class(exponent);
        match (m.op(exponent), m.called_intrinsic(exponent)) {
            (Some(Op::Cast(CastOp::SIToFP | CastOp::UIToFP)), _) => {
                flags.contains(Flags::NINF) || class().is_never_infinite()
            }
            (
                _,
                Some(
                    I::TRUNC
                    | I::FLOOR
                    | I::CEIL
                    | I::RINT
                    | I::NEARBYINT
                    | I::ROUND
                    | I::ROUNDEVEN,
                ),
            ) => {
                flags.contains(Flags::NINF | Flags::NNAN)
                    || class().is_never_infinite() && class().is_never_nan()
            }
            _ => false,
        }
    }

    /// The second argument, if it is the same constant in every lane.
    fn known_exponent(&self) -> Option<f64> {
        let (m, exponent) = (&*self.b, self.arg(1));
        let int = || Some(m.int_allowing_poison(exponent)?.to_i64()? as f64);
        m.float_allowing_poison(exponent).map(|it| it.to_f64()).or_else(int)
    }

    pub fn expand_power(&mut self) -> Option<()> {
        let (base, exponent) = (self.arg(0), self.known_exponent());
        let exact = match exponent {
            Some(0.0) => Some(self.constant(1.0)),
            Some(1.0) => Some(base),
            Some(2.0) => Some(self.multiply(base, base, "__pow2")),
            Some(-1.0) => Some(self.reciprocal(base, "__powrecip")),
            Some(0.5) => self.call_sibling("sqrt", "__pow2sqrt"),
            Some(-0.5) => self.call_sibling("rsqrt", "__pow2rsqrt"),
            _ => None,
        };
        let result = match (exact, exponent) {
            (Some(result), _) => result,
            _ if !self.flags().contains(Flags::AFN | Flags::NNAN | Flags::NINF) => return None,
            (_, Some(it)) if it.abs() <= LONGEST_PRODUCT && f64::from(it as i32) == it => {
                self.product(it as i32)?
            }
            _ => self.through_logarithm()?,
        };
        self.replace(result)
    }

    fn call_sibling(&mut self, function: &'static str, name: &str) -> Option<Value> {
        let callee = self.resolve_sibling(function)?;
        Some(self.emit_call(callee, &[self.arg(0)], name).into())
    }

    /// Squares and multiplies. `None` for an exponent of 0.
    fn product(&mut self, exponent: i32) -> Option<Value> {
        let (mut square, mut product) = (self.arg(0), None);
        for bit in 0..=exponent.unsigned_abs().checked_ilog2()? {
            if bit > 0 {
                square = self.multiply(square, square, "__powx2");
            }
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                product = Some(product.map_or(square, |it| self.multiply(it, square, "__powprod")));
            }
        }
        if exponent < 0 { Some(self.reciprocal(product?, "__1powprod")) } else { product }
    }

    /// `exp2(y * log2 |x|)`, with the sign of `x` if `y` is odd.
    fn through_logarithm(&mut self) -> Option<Value> {
        let (name, base, mut exponent) = (self.builtin.name, self.arg(0), self.arg(1));
        let exp2 = self.elementary(Intrinsic::EXP2, "exp2")?;
        let known_base = plain_floats(&mut self.b, base);
        let may_be_negative = match &known_base {
            Some(lanes) if lanes.len() > 1 => lanes.iter().any(|it| it.to_f64() < 0.0),
            Some(lanes) => name != "powr" && lanes[0].is_negative(),
            None => name != "powr",
        };
        if may_be_negative && name == "pow" && !self.is_exponent_whole() {
            return None;
        }
        let logarithm = match known_base {
            Some(lanes) => {
                let logs: Vec<f64> = lanes.iter().map(|it| libm::log2(it.to_f64().abs())).collect();
                self.constant_of_lanes(&logs)
            }
            None => {
                let magnitude = if may_be_negative {
                    self.apply(Intrinsic::FABS, "__fabs").into()
                } else {
                    base
                };
                let log2 = self.elementary(Intrinsic::LOG2, "log2")?;
                self.emit_call(log2, &[magnitude], "__log2").into()
            }
        };
        if name == "pown" {
            exponent = self.convert(CastOp::SIToFP, exponent, self.ty(), "pownI2F");
        }
        let scaled = self.multiply(exponent, logarithm, "__ylogx");
        let magnitude = self.emit_call(exp2, &[scaled], "__exp2").into();
        Some(if may_be_negative { self.with_sign_of_power(magnitude) } else { magnitude })
    }

    /// There are no such intrinsics for doubles.
    fn elementary(&mut self, intrinsic: Intrinsic, name: &'static str) -> Option<Function> {
        match self.builtin.real.kind {
            FloatKind::Double => self.resolve_sibling(name),
            _ => Some(self.declare(intrinsic)),
        }
    }

    /// Calls `intrinsic` on the first argument.
    fn apply(&mut self, intrinsic: Intrinsic, name: &str) -> Inst {
        let callee = self.declare(intrinsic);
        self.emit_call(callee, &[self.arg(0)], name)
    }

    fn with_sign_of_power(&mut self, magnitude: Value) -> Value {
        let (ty, base, exponent, bits) =
            (self.ty(), self.arg(0), self.arg(1), self.builtin.real.kind.bits());
        let ints = self.b.with_scalar_type(ty, self.b.int_type(bits));
        let whole = match self.builtin.name {
            "pown" => self.b.int_cast(exponent, ints, false, "__ytou"),
            _ => self.convert(CastOp::FPToSI, exponent, ints, "__ytou"),
        };
        let b = &mut self.b;
        let top = b.const_u64(ints, (bits - 1).into());
        let if_odd = b.binary(BinOp::Shl, whole, top, "__yeven");
        let base = b.cast(CastOp::BitCast, base, ints, "");
        let sign = b.binary(BinOp::And, base, if_odd, "__pow_sign");
        let magnitude = b.cast(CastOp::BitCast, magnitude, ints, "");
        let signed = b.binary(BinOp::Or, magnitude, sign, "");
        b.cast(CastOp::BitCast, signed, ty, "")
    }

    pub fn expand_root(&mut self) -> Option<()> {
        let has_sqrt = self.allows_intrinsic(Fidelity::Rounded);
        let result = match self.known_exponent()? as i32 {
            1 if !self.caller_has(AttrKind::StrictFP) => self.arg(0),
            -1 => self.reciprocal(self.arg(0), "__rootn2div"),
            3 => self.call_sibling("cbrt", "__rootn2cbrt")?,
            2 if has_sqrt => {
                let root = self.apply(Intrinsic::SQRT, "");
                self.b.take_name(root, self.call);
                self.with_accuracy_of_rootn(root.into())
            }
            -2 if has_sqrt => {
                self.b.fast_math |= Flags::CONTRACT;
                let root = self.apply(Intrinsic::SQRT, "");
                let inverse = self.reciprocal(root.into(), "");
                self.with_accuracy_of_rootn(inverse)
            }
            _ => return None,
        };
        self.replace(result)
    }

    /// OpenCL lets `rootn` be 2 ulp off, which is looser than what it asks of `sqrt`.
    fn with_accuracy_of_rootn(&mut self, result: Value) -> Value {
        let m = &mut *self.b;
        let asked = m.attachment(self.call, MdKind::FPMATH);
        let asked = asked.and_then(|it| m.as_float(m.md_as_value(m.md_operand(it, 0)?)?));
        let ulps =
            m.const_f64(FloatKind::Float.into(), asked.map_or(0.0, |it| it.to_f64()).max(2.0));
        let ulps = m.md_value(ulps);
        let accuracy = m.md_tuple(&[Some(ulps)]);
        m.set_attachment(result, MdKind::FPMATH, Some(accuracy));
        result
    }
}
