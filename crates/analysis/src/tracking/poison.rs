//! Where undef and poison can come from, and where they spread.

use smallvec::SmallVec;
use wavepass_ir::{
    AttrKind, AttrPlace, BinOp, Block, CastOp, Constant, Flags, Inst, Intrinsic, MdKind, Module,
    Op, POISON_LANE, Value,
};

use super::{Facts, always_continues, has_value_attr};
use crate::pattern::{Inspect, MinMax, find};

/// The kinds of undefined value that a question is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undefined {
    Undef,
    Poison,
    Either,
}

/// How many instructions are searched for a use that needs a defined value.
const SCAN_LIMIT: usize = 32;
const MAX_COUNTED_USES: usize = 16;

const DEFINED_BY: [AttrKind; 3] =
    [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];

/// Whether flags, attributes or metadata may turn the result of `value` into poison.
pub fn has_poison_annotations(m: &Module, value: Value) -> bool {
    let annotated = |inst: Inst| {
        let on_result =
            m[inst].op.call_site().map(|site| m.attrs_at(site.attrs, AttrPlace::Return));
        let kinds = [AttrKind::Range, AttrKind::Alignment, AttrKind::NonNull, AttrKind::NoFPClass];
        on_result.is_some_and(|attrs| kinds.iter().any(|&kind| attrs.has(kind)))
            || m.attachments(inst)
                .iter()
                .any(|&(kind, _)| matches!(kind, MdKind::RANGE | MdKind::NONNULL | MdKind::ALIGN))
    };
    m.flags(value).intersects(Flags::POISON_GENERATING) || value.as_inst().is_some_and(annotated)
}

/// Whether the operation `value` may give an undefined result from defined operands.
pub fn can_create(m: &Module, value: Value, kind: Undefined, with_annotations: bool) -> bool {
    let poison = kind != Undefined::Undef;
    if with_annotations && poison && has_poison_annotations(m, value) {
        return true;
    }
    let below = |index: usize, limit: u32| {
        m.every_int(m.operand(value, index), &|n| n.limited(limit.into()) < limit.into())
    };
    let lanes = || m.as_vector(m.ty(m.operand(value, 0))).map_or(0, |vector| vector.len);
    let Some(op) = m.op(value) else { return true };
    match op {
        Op::Binary(op) => poison && op.is_shift() && !below(1, m.width(value)),
        Op::Cast(op) => matches!(op, CastOp::FPToSI | CastOp::FPToUI | CastOp::AddrSpaceCast),
        Op::ExtractElement => poison && !below(1, lanes()),
        Op::InsertElement => poison && !below(2, lanes()),
        Op::ShuffleVector(mask) => poison && m[mask].contains(&POISON_LANE),
        Op::FNeg
        | Op::Phi
        | Op::Select
        | Op::ExtractValue(_)
        | Op::InsertValue(_)
        | Op::Freeze
        | Op::ICmp(_)
        | Op::FCmp(_)
        | Op::Gep(_) => false,
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => match m.called_intrinsic(value) {
            Some(Intrinsic::CTLZ | Intrinsic::CTTZ | Intrinsic::ABS) => {
                poison && !m.is_null(m.operand(value, 1))
            }
            Some(Intrinsic::SSHL_SAT | Intrinsic::USHL_SAT) => poison && !below(1, m.width(value)),
            _ => {
                !has_value_attr(m, value, AttrKind::NoUndef)
                    && !value
                        .as_inst()
                        .is_some_and(|call| m.call_has_attr(call, AttrKind::NoCreateUndefOrPoison))
            }
        },
        _ => true,
    }
}

/// Whether `user` is poison whenever its operand at `index` is.
pub fn propagates_poison(m: &Module, user: Value, index: usize) -> bool {
    match m.op(user) {
        Some(Op::Select) => index == 0,
        Some(Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_)) => {
            true
        }
        _ => m.called_intrinsic(user).is_some_and(intrinsic_propagates_poison),
    }
}

pub fn intrinsic_propagates_poison(intrinsic: Intrinsic) -> bool {
    use Intrinsic as I;
    checked_operation(intrinsic).is_some()
        || MinMax::of_intrinsic(intrinsic).is_some()
        || matches!(
            intrinsic,
            I::CTPOP
                | I::CTLZ
                | I::CTTZ
                | I::ABS
                | I::SCMP
                | I::UCMP
                | I::IS_FPCLASS
                | I::PTRMASK
                | I::BITREVERSE
                | I::BSWAP
                | I::SADD_SAT
                | I::SSUB_SAT
                | I::SSHL_SAT
                | I::UADD_SAT
                | I::USUB_SAT
                | I::USHL_SAT
                | I::SMUL_FIX
                | I::SMUL_FIX_SAT
                | I::UMUL_FIX
                | I::UMUL_FIX_SAT
                | I::POW
                | I::POWI
                | I::SIN
                | I::SINH
                | I::COS
                | I::COSH
                | I::SINCOS
                | I::SINCOSPI
                | I::TAN
                | I::TANH
                | I::ASIN
                | I::ACOS
                | I::ATAN
                | I::ATAN2
                | I::CANONICALIZE
                | I::SQRT
                | I::EXP
                | I::EXP2
                | I::EXP10
                | I::LOG
                | I::LOG2
                | I::LOG10
                | I::MODF
                | I::FLOOR
                | I::CEIL
                | I::TRUNC
                | I::RINT
                | I::NEARBYINT
                | I::ROUND
                | I::ROUNDEVEN
                | I::LRINT
                | I::LLRINT
        )
}

/// Whether `value` is poison whenever `cause` is.
pub fn implies_poison(m: &Module, cause: Value, value: Value) -> bool {
    fn spreads(m: &Module, cause: Value, value: Value, depth: u32) -> bool {
        let mut operands = m.operands(value).iter().enumerate();
        cause == value
            || (depth < 2
                && value.as_inst().is_some()
                && operands.any(|(index, &x)| {
                    propagates_poison(m, value, index) && spreads(m, cause, x, depth + 1)
                }))
            || (depth < 2
                && checked_source(m, value).is_some_and(|call| {
                    checked_source(m, cause) == Some(call) || m.operands(call).contains(&cause)
                }))
    }
    fn search(m: &Module, cause: Value, value: Value, depth: u32) -> bool {
        super::Query::default().facts(m).is_never_poison(cause)
            || spreads(m, cause, value, 0)
            || (depth < 2
                && cause.as_inst().is_some()
                && !can_create(m, cause, Undefined::Poison, true)
                && m.operands(cause).iter().all(|&operand| search(m, operand, value, depth + 1)))
    }
    search(m, cause, value, 0)
}

/// Whether executing `inst` is undefined if an operand that passes `is_bad` is of that `kind`.
pub fn traps_on(m: &Module, inst: Inst, kind: Undefined, is_bad: &dyn Fn(Value) -> bool) -> bool {
    let operands = m.operands(inst);
    match m[inst].op {
        Op::Br | Op::Switch => is_bad(operands[0]),
        Op::Binary(op) => kind == Undefined::Poison && op.is_int_div_rem() && is_bad(operands[1]),
        Op::Ret => {
            let result = m.function_of(inst).map(|f| m.attrs_at(m[f].attrs, AttrPlace::Return));
            operands.iter().any(|&x| is_bad(x))
                && result.is_some_and(|attrs| attrs.has(AttrKind::NoUndef))
        }
        Op::Call(_) | Op::Invoke(_) => {
            let is_checked = |index: usize| {
                DEFINED_BY
                    .iter()
                    .any(|&kind| m.call_has_attr_at(inst, AttrPlace::Param(index), kind))
            };
            is_bad(m.callee(inst))
                || m.call_args(inst)
                    .iter()
                    .enumerate()
                    .any(|(index, &x)| is_bad(x) && is_checked(index))
        }
        _ => m.accessed_pointer(inst).is_some_and(is_bad),
    }
}

impl Facts<'_> {
    pub fn is_never_poison(self, value: Value) -> bool {
        self.is_never(value, Undefined::Poison)
    }

    pub fn is_never_undef(self, value: Value) -> bool {
        self.is_never(value, Undefined::Undef)
    }

    /// Neither undef nor poison.
    pub fn is_well_defined(self, value: Value) -> bool {
        self.is_never(value, Undefined::Either)
    }

    fn is_never(self, value: Value, kind: Undefined) -> bool {
        if self.is_too_deep() || value.as_metadata_arg().is_some() {
            return false;
        }
        match self.constant(value) {
            Some(Constant::Poison) => return kind == Undefined::Undef,
            Some(Constant::Undef) => return kind == Undefined::Poison,
            // LLVM does not look into a struct or an array.
            Some(_) if self.m.is_aggregate(self.m.ty(value)) => return false,
            Some(Constant::Aggregate) => {
                return self
                    .operands(value)
                    .iter()
                    .all(|&x| !self.is_const_expr(x) && self.is_never(x, kind));
            }
            Some(Constant::Expr(_)) => return self.has_defined_operands(value, kind),
            _ if value.is_constant() => return true,
            _ => {}
        }
        if matches!(self.op(value), Some(Op::Gep(_))) {
            let base = self.m.strip_casts_in_space(value);
            let is_slot = matches!(self.op(base), Some(Op::Alloca { .. }));
            if is_slot
                || base.as_variable().is_some()
                || base.as_function().is_some()
                || self.m.is_null(base)
            {
                return true;
            }
        }
        let promised = |&(kind, _): &(MdKind, _)| {
            matches!(
                kind,
                MdKind::NOUNDEF | MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL
            )
        };
        DEFINED_BY.iter().any(|&attribute| has_value_attr(self.m, value, attribute))
            || match self.op(value) {
                Some(Op::Freeze | Op::Alloca { .. }) => true,
                Some(Op::Load(_)) => self.attachments(value).iter().any(promised),
                _ => self.has_defined_operands(value, kind),
            }
            || self.traps_if_undefined(value, kind)
            || self.was_branched_on(value, kind)
            || self.assumed_bundles(value, "noundef").next().is_some()
    }

    fn has_defined_operands(self, value: Value, kind: Undefined) -> bool {
        if can_create(self.m, value, kind, true) {
            return false;
        }
        match self.as_phi(value) {
            Some(phi) => self.incoming(phi).all(|(entry, from)| {
                entry == value || self.at_end_of(from).deeper().is_never(entry, kind)
            }),
            None if let Some(scalar) = self.splatted(value) => self.deeper().is_never(scalar, kind),
            None => {
                self.operands(value).iter().all(|&operand| self.deeper().is_never(operand, kind))
            }
        }
    }

    /// The scalar that a `shufflevector` of an `insertelement` puts in every lane.
    pub fn splatted(&self, value: Value) -> Option<Value> {
        let (source, _, mask) = self.as_shuffle(value)?;
        let scalar = find!(self, source, insert(_, x, 0) => x)?;
        mask.iter().all(|&lane| lane == 0 || lane == POISON_LANE).then_some(scalar)
    }

    /// Whether the program's behaviour is undefined if `value` is poison.
    pub fn traps_if_poison(self, value: Value) -> bool {
        self.traps_if_undefined(value, Undefined::Poison)
    }

    /// Whether the instructions that are sure to follow `value` need it to be defined.
    fn traps_if_undefined(self, value: Value, kind: Undefined) -> bool {
        let mut next = match value.as_inst() {
            Some(inst) if !self.is_placed(inst) => None,
            Some(inst) => self.next_inst(inst),
            None => self
                .function_of(value)
                .filter(|&f| self.has_body(f))
                .and_then(|f| self.first_inst(self.entry_block(f))),
        };
        let mut tainted: SmallVec<[Value; 8]> = SmallVec::from_slice(&[value]);
        let mut blocks: SmallVec<[Block; 4]> =
            next.map(|inst| self.block_of(inst)).into_iter().collect();
        // The scan can end once it has met every use. A long list of them is not worth counting.
        let use_count = |value| match self.uses(value).take(MAX_COUNTED_USES).count() {
            MAX_COUNTED_USES => usize::MAX,
            count => count,
        };
        let mut unmet = use_count(value);
        for _ in 1..SCAN_LIMIT {
            let Some(inst) = next.filter(|_| unmet > 0) else { break };
            let mut operands =
                self.operands(inst).iter().enumerate().filter(|(_, x)| tainted.contains(x));
            let met = operands.clone().count();
            if met > 0 {
                unmet = unmet.saturating_sub(met);
                if traps_on(self.m, inst, kind, &|operand| tainted.contains(&operand)) {
                    return true;
                }
                if kind == Undefined::Poison
                    && operands.any(|(index, _)| propagates_poison(self.m, inst.into(), index))
                {
                    tainted.push(inst.into());
                    unmet = unmet.saturating_add(use_count(inst.into()));
                }
            }
            next = self.next_inst(inst).filter(|_| always_continues(self.m, inst)).or_else(|| {
                let block = self
                    .as_jump(inst)
                    .filter(|block| kind == Undefined::Poison && !blocks.contains(block))?;
                blocks.push(block);
                self.first_non_phi(block)
            });
        }
        false
    }

    /// Branching on an undefined value is undefined, so a dominating branch vouches for it.
    fn was_branched_on(self, value: Value, kind: Undefined) -> bool {
        let Some((tree, context)) = self.query.dominators.zip(self.query.context) else {
            return false;
        };
        if !self.is_placed(context) || (kind != Undefined::Poison && !self.is_int(self.ty(value))) {
            return false;
        }
        let here = self.block_of(context);
        let is_branch = |user: Inst| {
            matches!(self[user].op, Op::Br | Op::Switch)
                && self.is_placed(user)
                && self.block_of(user) != here
                && tree.dominates(self.block_of(user), here)
        };
        self.uses(value).take(SCAN_LIMIT).any(|slot| {
            let user = self.user(slot);
            user.as_inst().is_some_and(is_branch)
                || (kind == Undefined::Poison
                    && propagates_poison(self.m, user, self.operand_index(slot))
                    && self.inst_users(user).take(SCAN_LIMIT).any(is_branch))
        })
    }
}

/// The operation of an `llvm.*.with.overflow` intrinsic, and whether it is signed.
pub fn checked_operation(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    Some(match intrinsic {
        Intrinsic::UADD_WITH_OVERFLOW => (BinOp::Add, false),
        Intrinsic::SADD_WITH_OVERFLOW => (BinOp::Add, true),
        Intrinsic::USUB_WITH_OVERFLOW => (BinOp::Sub, false),
        Intrinsic::SSUB_WITH_OVERFLOW => (BinOp::Sub, true),
        Intrinsic::UMUL_WITH_OVERFLOW => (BinOp::Mul, false),
        Intrinsic::SMUL_WITH_OVERFLOW => (BinOp::Mul, true),
        _ => return None,
    })
}

/// The arithmetic with an overflow bit of which `value` is a field: both are poison, or neither.
fn checked_source(m: &Module, value: Value) -> Option<Value> {
    let whole = matches!(m.op(value)?, Op::ExtractValue(_)).then(|| m.operand(value, 0))?;
    checked_operation(m.called_intrinsic(whole)?).map(|_| whole)
}
