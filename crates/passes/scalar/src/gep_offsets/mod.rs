//! `separate-const-offset-from-gep`: moves the constant part of an address to its end.
//!
//! `&a[i + 1]` becomes `&a[i]` plus four bytes. The first part can then be shared with `&a[i + 2]`,
//! and the second is free in the memory instruction.

mod extensions;
mod index;
mod lower;

use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_analysis::{Loops, Query};
use wavepass_ir::{ApInt, DomTree, Flags, Function, Inst, Module, Op, Type, Value, Values};
use wavepass_pipeline::{
    Context, FunctionPass, Host, Message, Parameters, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::erase_if_dead;

use self::index::Summand;

pub const PASS: PassEntry = PassEntry::function_with(
    "separate-const-offset-from-gep",
    "SeparateConstOffsetFromGEPPass",
    &["lower-gep"],
    build,
)
.describe("Splits addresses into a variable part and a constant offset")
.defaults("")
.switches(&[&DISABLE, &VERIFY]);

const DISABLE: Switch = Switch::flag(
    "disable-separate-const-offset-from-gep",
    "Makes separate-const-offset-from-gep do nothing",
);
const VERIFY: Switch = Switch::flag(
    "reassociate-geps-verify-no-dead-code",
    "Has no effect, as in an LLVM without assertions",
);

struct Splitter<'a> {
    m: &'a mut Module,
    host: &'a mut dyn Host,
    loops: &'a Loops,
    costs: CostModel,
    /// Whether each index gets a `getelementptr` of its own, whatever the target can fold.
    lowers: bool,
    /// An unrolled loop would bring one warning for each trip.
    has_warned: bool,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let lowers = parameters.has("lower-gep");
    Ok(Box::new(move |cx, function| run(cx, function, lowers)))
}

fn run(cx: &mut Context, function: Function, lowers: bool) -> PassResult {
    let (tree, loops) = (cx.analysis::<DomTree>(function), &cx.analysis::<Loops>(function));
    if cx.options.flag(&DISABLE) {
        return Ok(Preserved::all());
    }
    let (costs, version) =
        (cx.costs(function, CostKind::SizeAndLatency), cx.module[function].version());
    let m = &*cx.module;
    let insts = m.reverse_postorder(function).into_iter().flat_map(|it| m.insts(it));
    let geps: Vec<Inst> =
        insts.filter(|&it| matches!(m[it].op, Op::Gep(_)) && m.is_ptr(m.ty(it))).collect();
    let mut splitter =
        Splitter { m: cx.module, host: cx.host, loops, costs, lowers, has_warned: false };
    for gep in geps {
        if !splitter.m.is_erased(gep) {
            splitter.split(gep);
        }
    }
    extensions::reunite(cx.module, &tree);
    Ok(Preserved::cfg().if_changed(cx.module[function].version() != version))
}

impl Splitter<'_> {
    fn split(&mut self, gep: Inst) {
        let base = as_byte_offset(self.m, self.m.operand(gep, 0));
        if base.is_none() && self.m.operands(gep)[1..].iter().all(|&it| self.m.as_int(it).is_some())
        {
            return;
        }
        self.widen_indices(gep);
        let own = match self.constant_part(gep) {
            Some(own) => own,
            None if base.is_some() => ApInt::zero(self.index_bits(gep)),
            None => return self.swap_with_base(gep),
        };
        let offset = base.as_ref().map_or(own.clone(), |it| own.add(&it.sext_or_trunc(own.bits())));
        if !self.lowers && !self.is_free(gep, &offset) {
            return;
        }
        let flags = self.remove_constants(gep, &offset, base);
        self.m[gep].flags = flags;
        if self.lowers {
            self.lower(gep, offset);
        } else if !offset.is_zero() {
            let m = &mut *self.m;
            let (variable, offset, name) =
                (m.clone_inst(gep), m.const_ap_int(offset), m.suffixed(gep, ""));
            m.insert_inst(variable, gep.into());
            let ty = m.ty(gep);
            let sum = m.build_at(gep).inst(Op::Gep(Type::I8), ty, &[variable.into(), offset], name);
            m[sum].flags = flags;
            m.copy_metadata(sum, gep);
            m.replace_all_uses(gep, sum);
            m.erase_inst(gep);
        }
    }

    fn index_bits(&self, gep: Inst) -> u32 {
        self.m.scalar_bits(self.m.index_type(self.m.ty(gep)))
    }

    fn steps(&self, gep: Inst) -> Vec<(usize, GepIndex)> {
        (1..).zip(gep_indices(self.m, gep.into())).collect()
    }

    fn widen_indices(&mut self, gep: Inst) {
        let ty = self.m.index_type(self.m.ty(gep));
        for (at, step) in self.steps(gep) {
            if let GepIndex::Element { index, .. } = step
                && self.m.ty(index) != ty
            {
                let index = self.m.build_raw(gep).int_cast(index, ty, true, "idxprom");
                self.m.set_operand(gep, at, index);
            }
        }
    }

    /// The bytes that constants in the indices add, if there are any such constants.
    fn constant_part(&self, gep: Inst) -> Option<ApInt> {
        let (m, bits) = (&*self.m, self.index_bits(gep));
        let indices = m.operands(gep)[1..].iter();
        let parts =
            gep_indices(m, gep.into()).zip(indices).filter_map(|(step, &index)| match step {
                GepIndex::Element { stride, scalable: false, .. } => {
                    let count = Summand::find(m, index, gep)?.value.sext_or_trunc(bits);
                    Some(count.mul(&ApInt::new(bits, stride)))
                }
                GepIndex::Field(offset) if self.lowers && !m.is_null(index) => {
                    Some(ApInt::new(bits, offset))
                }
                _ => None,
            });
        parts.reduce(|sum, part| sum.add(&part))
    }

    fn is_free(&self, gep: Inst, offset: &ApInt) -> bool {
        let m = &*self.m;
        let pointee = m.gep_element_type(source_of(m, gep), &m.operands(gep)[1..]);
        pointee.zip(offset.to_i64()).is_some_and(|(pointee, offset)| {
            self.costs.folds_sum(m, pointee, offset, 0, m.address_space(m.ty(gep)))
        })
    }

    /// Takes `offset` out of the indices and the base. Returns the flags that hold for both parts.
    fn remove_constants(&mut self, gep: Inst, offset: &ApInt, base: Option<ApInt>) -> Flags {
        let (mut flags, mut only_climbs) = (self.m[gep].flags, !offset.is_negative());
        for (at, step) in self.steps(gep) {
            let GepIndex::Element { mut index, scalable: false, .. } = step else { continue };
            if let Some(summand) = Summand::find(self.m, index, gep) {
                if !summand.is_unsigned_sum(self.m) {
                    flags -= Flags::NUW;
                }
                if !self.has_warned && summand.may_wrap(self.m) {
                    self.has_warned = true;
                    let text = "separate-const-offset-from-gep may miscompile this, as LLVM 22 does: \
                                it takes a constant out of an extended index that may wrap";
                    self.host.warn(Message::new(text).at(self.m.origin(gep)));
                }
                let rest = summand.build_rest(self.m, gep);
                self.m.set_operand(gep, at, rest);
                erase_if_dead(self.m, std::mem::replace(&mut index, rest));
            }
            only_climbs = only_climbs && is_non_negative(self.m, index);
        }
        if let Some(added) = base {
            let base = self.m.operand(gep, 0);
            flags &= self.m.flags(base);
            only_climbs &= !added.is_negative();
            self.m.set_operand(gep, 0, self.m.operand(base, 0));
            erase_if_dead(self.m, base);
        }
        if only_climbs || flags.contains(Flags::NUW) { flags } else { Flags::empty() }
    }

    /// `(p + constant) + i` → `(p + i) + constant`
    fn swap_with_base(&mut self, gep: Inst) {
        let base =
            self.m.operand(gep, 0).as_inst().filter(|&it| matches!(self.m[it].op, Op::Gep(_)));
        let is_movable =
            |&it: &Inst| self.constant_part(it).is_some_and(|offset| self.is_free(gep, &offset));
        let Some(base) = base.filter(is_movable) else { return };
        let m = &mut *self.m;
        let stays_inside = [gep, base].into_iter().all(|it| {
            m[it].flags.contains(Flags::INBOUNDS)
                && m.operands(it)[1..].iter().all(|&it| is_non_negative(m, it))
        });
        let flags = if stays_inside { Flags::INBOUNDS } else { Flags::empty() };
        let mut pointer = m.operand(base, 0);
        for model in [gep, base] {
            let (source, mut operands) =
                (source_of(m, model), Values::from_slice(m.operands(model)));
            operands[0] = pointer;
            pointer = m.build_at(gep).gep(source, &operands, flags, "");
        }
        m.replace_all_uses(gep, pointer);
        erase_if_dead(m, gep);
    }
}

fn source_of(m: &Module, gep: Inst) -> Type {
    let Op::Gep(source) = m[gep].op else { unreachable!("it is a getelementptr") };
    source
}

/// The `n` of `getelementptr i8, ptr %p, n`.
fn as_byte_offset(m: &Module, pointer: Value) -> Option<ApInt> {
    (m.op(pointer)? == Op::Gep(Type::I8)).then_some(())?;
    let &[_, offset] = m.operands(pointer) else { return None };
    m.as_int(offset).cloned()
}

fn is_non_negative(m: &Module, value: Value) -> bool {
    Query::default().facts(m).is_non_negative(value)
}
