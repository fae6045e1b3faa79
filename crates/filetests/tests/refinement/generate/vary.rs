//! Writes a function out again with other types, constants, flags and predicates.
//!
//! A function that a rule matches thus leads to many that it nearly matches, which is where a
//! missing guard shows. Some of them are not valid IR.

use std::collections::HashMap;

use fastrand::Rng;
use wavepass_ir::{
    ApFloat, ApInt, AttrKind, AttrPlace, BinOp, Constant, Flags, FloatKind, FloatPredicate,
    Function, Inst, IntPredicate, Module, Op, POISON_LANE, Type, TypeData, Value,
};

use super::fast_math;
use crate::numbers::{self, pick};

const WIDTHS: &[u32] = &[2, 3, 3, 4, 5, 8, 8, 16, 32, 33, 33, 64, 65, 128, 128];
const FLOATS: [(FloatKind, &str); 3] =
    [(FloatKind::Half, "half"), (FloatKind::Float, "float"), (FloatKind::Double, "double")];

const FAMILIES: &[&[BinOp]] = &[
    &[BinOp::Add, BinOp::Sub, BinOp::Mul, BinOp::Or],
    &[BinOp::And, BinOp::Or, BinOp::Xor],
    &[BinOp::Shl, BinOp::LShr, BinOp::AShr],
    &[BinOp::UDiv, BinOp::SDiv, BinOp::URem, BinOp::SRem],
    &[BinOp::FAdd, BinOp::FSub, BinOp::FMul, BinOp::FDiv],
];

/// `None` if the function has more than numbers, vectors, intrinsics and branches.
pub fn variant(m: &Module, function: Function, rng: &mut Rng) -> Option<String> {
    let values =
        || m.args(function).map(Value::from).chain(m.function_insts(function).map(Into::into));
    let is_scalar = values().all(|value| !m.is_vector(m.ty(value)));
    let is_straight = m.blocks(function).count() == 1;
    let narrowest = values().map(|value| m.scalar_type(m.ty(value)));
    let narrowest = narrowest.filter_map(|ty| m.int_bits(ty)).filter(|&bits| bits > 1).min();
    let names = values().chain(m.blocks(function).map(Into::into)).zip(0..);
    let mut writer = Writer {
        m,
        names: names.map(|(value, index)| (value, format!("%v{index}"))).collect(),
        constants: HashMap::new(),
        scale: narrowest.filter(|_| rng.u8(..3) > 0).map(|old| (old, pick(WIDTHS, rng))),
        float_shift: pick(&[0, 0, -1, 1], rng),
        lanes: (is_scalar && is_straight && rng.bool()).then(|| rng.usize(2..4)),
        change: pick(&[0.0, 0.1, 0.1, 0.3], rng),
        rng,
    };
    writer.function(function)
}

struct Writer<'a> {
    m: &'a Module,
    names: HashMap<Value, String>,
    /// So that constants that were equal mostly stay so.
    constants: HashMap<Value, String>,
    /// The narrowest integer's old and new width. Wider ones keep their ratio to it.
    scale: Option<(u32, u32)>,
    /// How far along `FLOATS` each format moves.
    float_shift: isize,
    /// If scalars become vectors, their length.
    lanes: Option<usize>,
    /// How likely each part is to change.
    change: f32,
    rng: &'a mut Rng,
}

impl Writer<'_> {
    fn changes(&mut self) -> bool {
        self.rng.f32() < self.change
    }

    fn function(&mut self, function: Function) -> Option<String> {
        let m = self.m;
        let params = m.args(function).map(|arg| self.parameter(arg.into()));
        let params = params.collect::<Option<Vec<_>>>()?.join(", ");
        let mut body = String::new();
        for block in m.blocks(function) {
            body += &format!("{}:\n", &self.names[&block.into()][1..]);
            for inst in m.insts(block) {
                let text = self.inst(inst)?;
                if m.ty(inst) == Type::VOID {
                    body += &format!("  {text}\n");
                    continue;
                }
                body += &format!("  {} = {text}\n", self.names[&inst.into()]);
                if m[inst].op != Op::Phi && self.changes() && self.rng.bool() {
                    body += &format!("  call void (...) @use({})\n", self.typed(inst.into())?);
                }
            }
        }
        let mut attributes = String::new();
        let mut target = pick(&["", "target datalayout = \"n8:16:32:64\"\n"], self.rng);
        if body.contains("@llvm.amdgcn") {
            target = "target triple = \"amdgcn-amd-amdhsa\"\n";
            attributes += pick(&["", " \"amdgpu-ieee\"=\"false\""], self.rng);
        }
        if FLOATS.iter().any(|(_, name)| body.contains(name)) && self.rng.u8(..6) == 0 {
            attributes += " \"denormal-fp-math\"=\"preserve-sign,preserve-sign\"";
        }
        let (result, uses) = (self.ty(m.return_type(function))?, "declare void @use(...)\n");
        let uses = if body.contains("@use") { uses } else { "" };
        Some(format!("{target}define {result} @f({params}){attributes} {{\n{body}}}\n{uses}"))
    }

    fn parameter(&mut self, arg: Value) -> Option<String> {
        let classes = [
            "nofpclass(nan) ",
            "nofpclass(inf) ",
            "nofpclass(nzero) ",
            "nofpclass(ninf nnorm nsub) ",
        ];
        let promise = match self.changes() {
            true if self.m.is_float_like(self.m.ty(arg)) => pick(&classes, self.rng),
            true => "noundef ",
            false => "",
        };
        Some(format!("{} {promise}{}", self.ty(self.m.ty(arg))?, self.names[&arg]))
    }

    fn width(&self, bits: u32) -> u32 {
        match self.scale {
            Some((old, new)) if bits > 1 => (bits * new).div_ceil(old).clamp(2, 512),
            _ => bits,
        }
    }

    fn format(&self, kind: FloatKind) -> Option<(FloatKind, &'static str)> {
        let place = FLOATS.iter().position(|&(other, _)| other == kind)?;
        Some(FLOATS[place.saturating_add_signed(self.float_shift).min(FLOATS.len() - 1)])
    }

    fn scalar_type(&self, ty: Type) -> Option<String> {
        match self.m[ty] {
            TypeData::Int { bits } => Some(format!("i{}", self.width(bits))),
            TypeData::Float(kind) => self.format(kind).map(|(_, name)| name.into()),
            _ => None,
        }
    }

    fn ty(&self, ty: Type) -> Option<String> {
        match &self.m[ty] {
            TypeData::Void => Some("void".into()),
            TypeData::Label => Some("label".into()),
            TypeData::Vector(vector) if !vector.scalable && vector.len <= 16 => {
                Some(format!("<{} x {}>", vector.len, self.scalar_type(vector.element)?))
            }
            TypeData::Struct(pair) if pair.fields.len() == 2 => {
                Some(format!("{{ {}, {} }}", self.ty(pair.fields[0])?, self.ty(pair.fields[1])?))
            }
            _ => self.scalar_type(ty).map(|scalar| match self.lanes {
                Some(lanes) => format!("<{lanes} x {scalar}>"),
                None => scalar,
            }),
        }
    }

    fn typed(&mut self, value: Value) -> Option<String> {
        Some(format!("{} {}", self.ty(self.m.ty(value))?, self.operand(value)?))
    }

    fn list(&mut self, values: &[Value]) -> Option<String> {
        Some(values.iter().map(|&value| self.typed(value)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn operand(&mut self, value: Value) -> Option<String> {
        if let Some(name) = self.names.get(&value) {
            return Some(name.clone());
        }
        if !self.constants.contains_key(&value) || self.changes() {
            let text = self.constant(value)?;
            self.constants.insert(value, text);
        }
        self.constants.get(&value).cloned()
    }

    fn constant(&mut self, value: Value) -> Option<String> {
        let (m, ty) = (self.m, self.m.scalar_type(self.m.ty(value)));
        let count = m.fixed_lanes(m.ty(value)).map(|count| count as usize).or(self.lanes);
        let mut lanes = match m.constant(value)? {
            Constant::Poison | Constant::Undef => return Some("poison".into()),
            Constant::Aggregate if count.is_some() => {
                m.operands(value).iter().map(|&lane| self.number(lane)).collect::<Option<_>>()?
            }
            _ => vec![self.number(value)?; count.unwrap_or(1)],
        };
        if count.is_none() {
            return lanes.pop();
        }
        let odd = self.rng.usize(..lanes.len());
        match self.rng.u8(..8) {
            0 => lanes[odd] = "poison".into(),
            1 | 2 => lanes[odd] = self.fresh(ty)?,
            3 | 4 if let Some(bits) = self.m.int_bits(ty) => {
                lanes[odd] = numbers::extreme(self.width(bits), self.rng).to_decimal(true);
            }
            _ => {}
        }
        let scalar = self.scalar_type(ty)?;
        Some(format!("<{scalar} {}>", lanes.join(&format!(", {scalar} "))))
    }

    fn fresh(&mut self, ty: Type) -> Option<String> {
        Some(match self.m.float_kind(ty) {
            Some(kind) => float_text(numbers::float(self.format(kind)?.0, self.rng)),
            None => numbers::int(self.width(self.m.int_bits(ty)?), self.rng).to_decimal(true),
        })
    }

    /// A scalar or a splat, in its new type.
    fn number(&mut self, value: Value) -> Option<String> {
        let m = self.m;
        if m.is_undef_or_poison(value) {
            return Some("poison".into());
        }
        if self.changes() {
            return self.fresh(m.scalar_type(m.ty(value)));
        }
        if let Some(float) = m.float_or_splat(value) {
            return Some(float_text(float.convert(self.format(float.kind())?.0).0));
        }
        let int = self.rescaled(&m.int_or_splat(value)?);
        Some(if self.changes() { numbers::near(&int, self.rng) } else { int }.to_decimal(true))
    }

    /// A number that depends on the width follows it.
    fn rescaled(&self, int: &ApInt) -> ApInt {
        let (old, new) = (int.bits(), self.width(int.bits()));
        match int.to_u32() {
            _ if int.is_signed_min() => ApInt::signed_min(new),
            _ if int.is_signed_max() => ApInt::signed_max(new),
            Some(small) if small == old => ApInt::new(new, new.into()),
            Some(small) if small == old - 1 => ApInt::new(new, u64::from(new) - 1),
            _ => int.sext_or_trunc(new),
        }
    }

    fn op(&mut self, op: Op) -> Op {
        match op {
            _ if !self.changes() => op,
            Op::ICmp(_) => Op::ICmp(pick(IntPredicate::ALL, self.rng)),
            Op::FCmp(_) => Op::FCmp(pick(FloatPredicate::ALL, self.rng)),
            Op::Binary(binary) if self.rng.bool() => {
                let family = FAMILIES.iter().rfind(|family| family.contains(&binary));
                family.map_or(op, |family| Op::Binary(pick(family, self.rng)))
            }
            _ => op,
        }
    }

    fn flags(&mut self, inst: Inst, op: Op) -> String {
        let m = self.m;
        let moves_lanes =
            matches!(op, Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_));
        let takes_fast_math = match op {
            Op::Cast(_) => {
                m.is_float_like(m.ty(inst))
                    && m.is_float_like(m.ty(m.operand(inst, 0)))
                    && op.keyword() != "bitcast"
            }
            Op::Freeze | Op::ExtractValue(_) => false,
            _ => matches!(op, Op::FCmp(_)) || m.is_float_like(m.ty(inst)) && !moves_lanes,
        };
        let redraws = self.changes() || self.changes();
        if takes_fast_math && redraws {
            return fast_math(self.rng);
        }
        let flags =
            if redraws { Flags::from_bits_truncate(self.rng.u16(..)) } else { m[inst].flags };
        let flags = flags & op.allowed_flags() | m[inst].flags.fast_math();
        let set = Flags::KEYWORDS.iter().filter(|(_, flag)| flags.contains(*flag));
        set.map(|&(keyword, _)| keyword).collect::<Vec<_>>().join(" ")
    }

    fn inst(&mut self, inst: Inst) -> Option<String> {
        let m = self.m;
        let (op, mut operands) = (self.op(m[inst].op), m.operands(inst).to_vec());
        if matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select) && self.changes() {
            let first = usize::from(op == Op::Select);
            operands.swap(first, first + 1);
        }
        let rest = match (op, &operands[..]) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[a, b]) => {
                let predicate = match op {
                    Op::ICmp(predicate) => predicate.keyword(),
                    Op::FCmp(predicate) => predicate.keyword(),
                    _ => "",
                };
                format!("{predicate} {}, {}", self.typed(a)?, self.operand(b)?)
            }
            (Op::Cast(_), &[value]) => {
                format!("{} to {}", self.typed(value)?, self.ty(m.ty(inst))?)
            }
            (Op::Call(_), _) => self.call(inst)?,
            (Op::ShuffleVector(mask), _) => {
                let range = 2 * m.fixed_lanes(m.ty(operands[0]))?;
                let lanes = m[mask].iter().map(|&lane| match lane {
                    _ if self.changes() && self.rng.bool() => {
                        format!("i32 {}", self.rng.u32(..range))
                    }
                    POISON_LANE => "i32 poison".into(),
                    lane => format!("i32 {lane}"),
                });
                let lanes: Vec<String> = lanes.collect();
                format!("{}, <{} x i32> <{}>", self.list(&operands)?, lanes.len(), lanes.join(", "))
            }
            (Op::ExtractValue(path), _) => format!("{}, {}", self.list(&operands)?, m[path][0]),
            (Op::Phi, _) => {
                let mut entries = Vec::new();
                for (value, from) in m.incoming(inst) {
                    entries.push(format!(
                        "[{}, {}]",
                        self.operand(value)?,
                        self.names[&from.into()]
                    ));
                }
                format!("{} {}", self.ty(m.ty(inst))?, entries.join(", "))
            }
            (Op::Br, &[condition, no, yes]) => self.list(&[condition, yes, no])?,
            (Op::Switch, _) => {
                let mut text = format!("{} [", self.list(&operands[..2])?);
                for (value, target) in m.cases(inst) {
                    text += &format!(" {}", self.list(&[value, target.into()])?);
                }
                text + " ]"
            }
            (Op::Ret, []) => "void".into(),
            (Op::Ret | Op::Br | Op::Unreachable | Op::FNeg | Op::Freeze | Op::Select, _)
            | (Op::ExtractElement | Op::InsertElement, _) => self.list(&operands)?,
            _ => return None,
        };
        let words = [op.keyword(), &self.flags(inst, op), rest.trim_start()].map(str::to_owned);
        Some(words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }

    /// Any function that is not an intrinsic becomes `@use`, if it returns nothing.
    fn call(&mut self, call: Inst) -> Option<String> {
        let m = self.m;
        let Some(intrinsic) = m.called_intrinsic(call) else {
            let args = self.list(m.call_args(call)).filter(|_| m.ty(call) == Type::VOID)?;
            return Some(format!("void (...) @use({args})"));
        };
        let mut args = Vec::new();
        for (index, &arg) in m.call_args(call).iter().enumerate() {
            args.push(match m.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::ImmArg) {
                true => m.as_int(arg).map(|int| format!("i{} {}", int.bits(), int.low_u64()))?,
                false => self.typed(arg)?,
            });
        }
        Some(format!("{} @{}({})", self.ty(m.ty(call))?, intrinsic.name(), args.join(", ")))
    }
}

fn float_text(value: ApFloat) -> String {
    let bits = value.to_bits();
    match value.kind() {
        FloatKind::Half => format!("0xH{bits:04X}"),
        // Converting a NaN would make it quiet.
        FloatKind::Float if value.is_nan() => {
            format!("0x{:016X}", bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
        }
        _ => format!("0x{:016X}", value.convert(FloatKind::Double).0.to_bits()),
    }
}
