//! What makes two instructions compute the same.

use wavepass_analysis::fold::{Environment, constrained_operation};
use wavepass_analysis::pattern::find;
use wavepass_analysis::pattern::{Inspect, MinMax};
use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_ir::{
    Arrange, AttrKind, AttrList, Block, Flags, Inst, Intrinsic, Module, Op, Type, Value, Values,
};

/// An operation in a canonical form, without the flags and attributes that may be dropped.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// A convergent call equals another only within its block.
    Plain(Op, Type, Values, Option<Block>),
    Extreme(MinMax, [Value; 2]),
    /// A `select` on a comparison: its predicate, then the operands of both.
    Choice(Op, [Value; 4]),
    Offset(Type, Value, i64),
}

/// Whether the result of `inst` depends on its operands alone.
pub fn is_pure(m: &Module, inst: Inst) -> bool {
    match m[inst].op {
        Op::Call(_) if is_constrained(m, inst) => {
            let environment = Environment::of(m, m.call_args(inst));
            !environment.is_strict && environment.rounding.is_some()
        }
        Op::Call(_) => {
            !m.may_access_memory(inst) && m.ty(inst) != Type::VOID && !is_in_coroutine(m, inst)
        }
        op => matches!(
            op,
            Op::Cast(_)
                | Op::FNeg
                | Op::Binary(_)
                | Op::ICmp(_)
                | Op::FCmp(_)
                | Op::Select
                | Op::Freeze
                | Op::ExtractElement
                | Op::InsertElement
                | Op::ShuffleVector(_)
                | Op::ExtractValue(_)
                | Op::InsertValue(_)
        ),
    }
}

fn is_constrained(m: &Module, call: Inst) -> bool {
    use Intrinsic as I;
    m.called_intrinsic(call).is_some_and(|intrinsic| {
        constrained_operation(intrinsic).is_some()
            || matches!(
                intrinsic,
                I::EXPERIMENTAL_CONSTRAINED_FPTOSI
                    | I::EXPERIMENTAL_CONSTRAINED_SITOFP
                    | I::EXPERIMENTAL_CONSTRAINED_FPTOUI
                    | I::EXPERIMENTAL_CONSTRAINED_UITOFP
                    | I::EXPERIMENTAL_CONSTRAINED_FCMP
                    | I::EXPERIMENTAL_CONSTRAINED_FCMPS
            )
    })
}

/// A coroutine may resume on another thread, where a call without memory effects differs.
pub fn is_in_coroutine(m: &Module, inst: Inst) -> bool {
    m.function_of(inst)
        .is_some_and(|function| m.function_has_attr(function, AttrKind::PresplitCoroutine))
}

impl Key {
    pub fn of(m: &Module, inst: Inst) -> Key {
        let (mut op, mut operands) = (m[inst].op, Values::from_slice(m.operands(inst)));
        let descends = operands.len() > 1 && operands[0] > operands[1];
        match &mut op {
            Op::Binary(op) if op.is_commutative() => operands.arrange(),
            Op::ICmp(predicate) if descends => {
                *predicate = predicate.swapped();
                operands.reverse();
            }
            Op::FCmp(predicate) if descends => {
                *predicate = predicate.swapped();
                operands.reverse();
            }
            Op::FCmp(predicate) if operands[0] == operands[1] => {
                *predicate = predicate.swapped().min(*predicate)
            }
            Op::Select => return Self::of_select(m, operands[0], operands[1], operands[2]),
            Op::Gep(_)
                if let Some(offset) =
                    constant_gep_offset(m, inst.into()).and_then(|offset| offset.to_i64()) =>
            {
                return Key::Offset(m.ty(inst), operands[0], offset);
            }
            Op::Call(site) => {
                site.attrs = AttrList::EMPTY;
                if m.called_intrinsic(inst).is_some_and(Intrinsic::is_commutative) {
                    operands[..2].arrange();
                    site.tail = None;
                }
            }
            _ => {}
        }
        Key::Plain(op, m.ty(inst), operands, m.is_convergent(inst).then(|| m.block_of(inst)))
    }

    fn of_select(m: &Module, condition: Value, yes: Value, no: Value) -> Key {
        let (condition, yes, no) = match find!(m, condition, xor(x, ones) if m.is_all_ones(ones) => x)
        {
            Some(inner) => (inner, no, yes),
            None => (condition, yes, no),
        };
        let compare = m.op(condition).filter(|_| {
            m.is_compare(condition) && !m.flags(condition).intersects(Flags::POISON_GENERATING)
        });
        let Some(compare) = compare else {
            return Key::Plain(
                Op::Select,
                m.ty(yes),
                Values::from_slice(&[condition, yes, no]),
                None,
            );
        };
        let (a, b) = m.pair(condition);
        match compare {
            Op::ICmp(predicate)
                if let Some(kind) = MinMax::of_predicate(predicate)
                    && [(a, b), (b, a)].contains(&(yes, no)) =>
            {
                Key::Extreme(if yes == a { kind } else { kind.inverse() }, [a.min(b), a.max(b)])
            }
            Op::ICmp(predicate) if predicate.inverse() < predicate => {
                Key::Choice(Op::ICmp(predicate.inverse()), [a, b, no, yes])
            }
            Op::FCmp(predicate) if predicate.inverse() < predicate => {
                Key::Choice(Op::FCmp(predicate.inverse()), [a, b, no, yes])
            }
            _ => Key::Choice(compare, [a, b, yes, no]),
        }
    }
}
