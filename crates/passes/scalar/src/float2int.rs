//! `float2int`: does float arithmetic in integers, where it starts from integers, ends in an integer
//! or a comparison, and is exact all the way.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::ConstantRange;
use wavepass_ir::{
    ApInt, BinOp, CastOp, DomTree, Flags, FloatPredicate, Function, Inst, IntPredicate, Module, Op,
    Type, Value, Visit, depth_first,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};

pub const PASS: PassEntry = PassEntry::function("float2int", "Float2IntPass", run)
    .describe("Does in integers the float arithmetic that is exact on converted integers")
    .switches(&[&MAX_BITS]);

const MAX_BITS: Switch =
    Switch::count("float2int-max-integer-bw", "The width of the widest integers to convert");

/// The instructions that feed each other, and so are converted together or not at all.
#[derive(Default)]
struct Webs(IndexMap<Inst, Link, FxBuildHasher>);

/// A place in a list of members. All are indices into [`Webs`].
struct Link {
    towards_first: usize,
    next: Option<usize>,
    /// Kept up to date in the first member only.
    last: usize,
}

impl Webs {
    fn first(&mut self, inst: Inst) -> usize {
        let new = self.0.len();
        let link = Link { towards_first: new, next: None, last: new };
        let mut index = self.0.entry(inst).or_insert(link).towards_first;
        while self.0[index].towards_first != index {
            self.0[index].towards_first = self.0[self.0[index].towards_first].towards_first;
            index = self.0[index].towards_first;
        }
        index
    }

    fn join(&mut self, user: Inst, operand: Inst) {
        let (front, back) = (self.first(user), self.first(operand));
        if front != back {
            let seam = self.0[front].last;
            self.0[front].last = self.0[back].last;
            (self.0[seam].next, self.0[back].towards_first) = (Some(back), front);
        }
    }

    fn all(&self) -> impl Iterator<Item = Vec<Inst>> {
        (0..self.0.len()).filter(|&index| self.0[index].towards_first == index).map(|first| {
            let members = std::iter::successors(Some(first), |&index| self.0[index].next);
            members.filter_map(|index| self.0.get_index(index)).map(|(&inst, _)| inst).collect()
        })
    }
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let tree = cx.analysis::<DomTree>(function);
    let bits = cx.options.count(&MAX_BITS).unwrap_or(64).min(1 << 12) + 1;
    let m = &mut *cx.module;
    let blocks = m.blocks(function).filter(|&block| tree.is_reachable(block));
    let ends: Vec<Inst> = blocks.flat_map(|it| m.insts(it)).filter(|&it| is_end(m, it)).collect();
    let (webs, ranges) = survey(m, &ends, bits);
    let mut converted = IndexMap::<Inst, Value, FxBuildHasher>::default();
    for web in webs.all() {
        let Some(ty) = integer_type(m, &web, &ranges) else { continue };
        for inst in operands_first(m, &web) {
            let twin = convert(m, inst, ty, &converted);
            if is_end(m, inst) {
                m.replace_all_uses(inst, twin);
            }
            converted.insert(inst, twin);
        }
    }
    converted.keys().rev().for_each(|&inst| m.erase_inst(inst));
    Ok(Preserved::cfg().if_changed(!converted.is_empty()))
}

fn integer_test(predicate: FloatPredicate) -> Option<IntPredicate> {
    use FloatPredicate::*;
    Some(match predicate {
        Oeq | Ueq => IntPredicate::Eq,
        One | Une => IntPredicate::Ne,
        Ogt | Ugt => IntPredicate::Sgt,
        Oge | Uge => IntPredicate::Sge,
        Olt | Ult => IntPredicate::Slt,
        Ole | Ule => IntPredicate::Sle,
        _ => return None,
    })
}

fn is_end(m: &Module, inst: Inst) -> bool {
    let leaves_floats = match m[inst].op {
        Op::FCmp(predicate) => integer_test(predicate).is_some(),
        op => matches!(op, Op::Cast(CastOp::FPToSI | CastOp::FPToUI)),
    };
    leaves_floats && !m.is_vector(m.ty(inst))
}

fn is_start(op: Op) -> bool {
    matches!(op, Op::Cast(CastOp::SIToFP | CastOp::UIToFP))
}

/// The integer twin of an operation. A negation is a difference from zero.
fn integer_operation(op: Op) -> Option<BinOp> {
    match op {
        Op::Binary(BinOp::FAdd) => Some(BinOp::Add),
        Op::Binary(BinOp::FSub) | Op::FNeg => Some(BinOp::Sub),
        Op::Binary(BinOp::FMul) => Some(BinOp::Mul),
        _ => None,
    }
}

fn has_twin(m: &Module, inst: Inst) -> bool {
    integer_operation(m[inst].op).is_some() || is_end(m, inst)
}

/// `roots` and all that they are computed from by operations that have twins.
fn operands_first(m: &Module, roots: &[Inst]) -> Vec<Inst> {
    let operands = |inst: Inst| {
        let followed = if has_twin(m, inst) { m.operands(inst) } else { &[] };
        followed.iter().filter_map(|operand| operand.as_inst())
    };
    depth_first(roots.iter().copied(), operands).filter_map(Visit::left).collect()
}

/// An instruction that cannot be converted has no range.
type Ranges = FxHashMap<Inst, Option<ConstantRange>>;

fn survey(m: &Module, ends: &[Inst], bits: u32) -> (Webs, Ranges) {
    let (mut webs, mut ranges, mut pending) = (Webs::default(), Ranges::default(), ends.to_vec());
    while let Some(inst) = pending.pop() {
        if ranges.insert(inst, None).is_some() || is_start(m[inst].op) {
            continue;
        }
        let mut is_followed = has_twin(m, inst);
        for &operand in m.operands(inst) {
            match operand.as_inst() {
                Some(source) => {
                    webs.join(inst, source);
                    pending.extend(is_followed.then_some(source));
                }
                None => is_followed &= m.as_float(operand).is_some(),
            }
        }
    }
    for inst in operands_first(m, ends) {
        let range = range_of(m, inst, &ranges, bits);
        ranges.entry(inst).and_modify(|known| *known = range);
    }
    (webs, ranges)
}

fn range_of(m: &Module, inst: Inst, ranges: &Ranges, bits: u32) -> Option<ConstantRange> {
    let operand = |index: usize| {
        let value = m.operand(inst, index);
        let Some(number) = m.as_float(value) else { return ranges.get(&value.as_inst()?)?.clone() };
        let minds_sign = m.is_fp_math(inst) && !m[inst].flags.contains(Flags::NSZ);
        (number.is_integer() && !(number.is_negative_zero() && minds_sign)).then_some(())?;
        Some(number.to_int(bits, true)?.into())
    };
    match m[inst].op {
        op if is_start(op) => {
            let source = m.int_bits(m.ty(m.operand(inst, 0))).filter(|&source| source < bits)?;
            let extension =
                if op == Op::Cast(CastOp::SIToFP) { CastOp::SExt } else { CastOp::ZExt };
            Some(ConstantRange::full(source).cast(extension, bits))
        }
        _ if !has_twin(m, inst) => None,
        Op::Cast(_) => operand(0),
        Op::FCmp(_) => Some(operand(0)?.union(&operand(1)?)),
        Op::FNeg => Some(ConstantRange::from(ApInt::zero(bits)).binary(
            BinOp::Sub,
            Flags::empty(),
            &operand(0)?,
        )),
        op => Some(operand(0)?.binary(integer_operation(op)?, Flags::empty(), &operand(1)?)),
    }
}

/// The type that holds every value of `web`, if its floats do too and nothing else uses them.
fn integer_type(m: &Module, web: &[Inst], ranges: &Ranges) -> Option<Type> {
    let mut all = ranges.get(web.first()?)?.clone()?;
    for inst in web {
        all = all.union(ranges.get(inst)?.as_ref()?);
    }
    (!all.is_full() && !all.wraps_signed()).then_some(())?;
    let mut floats = web.iter().copied().filter(|&inst| !is_end(m, inst));
    let kind = m.float_kind(m.ty(floats.clone().next()?))?;
    let needed = all.significant_bits() + 1;
    let is_closed = floats.all(|inst| m.inst_users(inst).all(|user| ranges.contains_key(&user)));
    (is_closed && needed < kind.precision()).then_some(())?;
    let mut widths = m.data_layout.legal_ints().iter().chain(&[32, 64]);
    Some(m.int_type(*widths.find(|&&bits| bits >= needed)?))
}

fn convert(
    m: &mut Module,
    inst: Inst,
    ty: Type,
    converted: &IndexMap<Inst, Value, FxBuildHasher>,
) -> Value {
    let mut operands = m.operands(inst).to_vec();
    for operand in &mut operands {
        if let Some(number) = m.as_float(*operand) {
            *operand = m.const_int(ty, number.to_int_saturating(m.scalar_bits(ty), true));
        } else if !is_start(m[inst].op) {
            *operand = *operand.as_inst().and_then(|it| converted.get(&it)).unwrap_or(operand);
        }
    }
    let (op, result, name) = (m[inst].op, m.ty(inst), m.suffixed(inst, ""));
    let (first, last, mut builder) = (operands[0], operands[operands.len() - 1], m.build_at(inst));
    match (op, integer_operation(op)) {
        (Op::FNeg, _) => builder.neg(first, name),
        (_, Some(op)) => builder.binary(op, first, last, name),
        (Op::FCmp(test), _) => {
            builder.icmp(integer_test(test).unwrap_or(IntPredicate::Eq), first, last, name)
        }
        _ if is_start(op) => builder.int_cast(first, ty, op == Op::Cast(CastOp::SIToFP), ""),
        _ => builder.int_cast(first, result, op == Op::Cast(CastOp::FPToSI), ""),
    }
}
