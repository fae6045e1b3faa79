//! Small constructions that several families of rules need.

use wavepass_analysis::available::value_after;
use wavepass_analysis::fold::{fold_constant, fold_load_at};
use wavepass_ir::{Access, AttrKind, AttrPlace, Bundle, MdKind};

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    pub fn const_aggregate(&mut self, ty: Type, fields: &[Value]) -> Value {
        self.m.const_aggregate(ty, fields)
    }

    /// Also folds the expressions in the lanes of a constant.
    pub fn fold_fully(&mut self, constant: Value) -> Value {
        fold_constant(self.m, constant)
    }

    /// A load of type `ty`, `offset` bytes into memory that holds the constant `contents`.
    pub fn fold_load_from(&mut self, contents: Value, ty: Type, offset: u64) -> Option<Value> {
        fold_load_at(self.m, contents, ty, offset.try_into().ok()?)
    }

    /// What a load of a `ty` from `pointer` gives right after `source`.
    pub fn available_value(
        &mut self,
        source: Inst,
        pointer: Value,
        ty: Type,
        access: Access,
    ) -> Option<Value> {
        value_after(self.m, source, pointer, ty, access)
    }

    /// `value` in each lane of a vector like `shape`, unless it has that shape already.
    pub fn spread(&mut self, value: Value, shape: Type) -> Value {
        self.spread_named(value, shape, "")
    }

    pub fn spread_named(&mut self, value: Value, shape: Type, name: &str) -> Value {
        let Some(vector) = self.as_vector(shape).filter(|_| !self.is_vector(self.ty(value))) else {
            return value;
        };
        let blank = self.poison(self.with_scalar_type(shape, self.ty(value)));
        let first = self.insert(blank, value, 0);
        self.rename(first, format!("{name}.splatinsert"));
        let all = self.shuffle(first, None, &vec![0; vector.len as usize]);
        self.rename(all, format!("{name}.splat"));
        all
    }

    /// The scalar in every lane of `vector`.
    pub fn splatted(&mut self, vector: Value) -> Option<Value> {
        self.facts().splatted(vector).or_else(|| self.splat_value(vector))
    }

    pub fn freeze(&mut self, value: Value, name: impl AsRef<[u8]>) -> Value {
        let frozen = self.new_op(Op::Freeze, Flags::empty(), self.ty(value), &[value]);
        self.place(frozen, name)
    }

    pub fn freeze_operand(&mut self, user: Inst, index: usize) {
        let operand = self.operand(user, index);
        let frozen = self.at(user, |c| c.freeze(operand, c.suffixed(operand, ".fr")));
        self.set(user, index, frozen);
    }

    /// A field of the pair that an intrinsic or a `cmpxchg` gives.
    pub fn field_of(&mut self, pair: Value, index: u32, name: &str) -> Value {
        let ty = self.subtypes(self.ty(pair)).nth(index as usize).expect("a pair has both fields");
        self.emit_op(
            Op::ExtractValue(self.indices(&[index])),
            Flags::empty(),
            ty,
            &[pair],
            name.as_bytes(),
        )
    }

    pub fn make_field(&mut self, pair: Value, index: u32) -> Outcome {
        self.make_op(
            Op::ExtractValue(self.indices(&[index])),
            Flags::empty(),
            self.ty(self.current),
            &[pair],
        )
    }

    /// A copy of `call`, in no block, less one of its operand bundles.
    pub fn without_bundle(&mut self, call: Inst, place: usize) -> Value {
        let (mut site, mut operands, mut kept) =
            (self.call_site(call), Values::from_slice(self.call_args(call)), Vec::new());
        for (_, (tag, inputs)) in
            self.bundles(call).enumerate().filter(|&(index, _)| index != place)
        {
            operands.extend_from_slice(inputs);
            kept.push(Bundle { tag, len: inputs.len() as u32 });
        }
        operands.push(self.callee(call));
        site.bundles = self.bundle_list(&kept);
        self.new_op(Op::Call(site), self[call].flags, self.ty(call), &operands)
    }

    /// The arm of a `select` to put for `pointer`, which is known not to be null. A `select` further
    /// back, behind offsets or a phi, is skipped in place. A pointer that `is_read` lies in an object.
    pub fn without_null(&mut self, pointer: Value, is_read: bool) -> Option<Value> {
        let other_arm = |m: &Module, value: Value| find!(m, value, select(_, 0, arm) | select(_, arm, 0) => arm);
        if let Some(arm) = other_arm(self, pointer) {
            return Some(arm);
        }
        let mut user = pointer;
        for _ in 0..3 {
            let count = match self[user.as_inst().filter(|_| self.has_one_use(user))?].op {
                Op::Gep(_) if is_read || self.has_flags(user, Flags::INBOUNDS) => 1,
                Op::Phi => self.operands(user).len(),
                _ => break,
            };
            let base = self.operand(user, 0);
            for index in 0..count {
                if let Some(arm) = other_arm(self, self.operand(user, index)) {
                    self.set(user, index, arm);
                    self.requeue(user.as_inst()?);
                }
            }
            user = Some(base).filter(|_| self.op(user) != Some(Op::Phi))?;
        }
        None
    }

    /// Attaches the empty node that makes a promise by being there.
    pub fn attach_flag(&mut self, value: Value, kind: MdKind) {
        let node = self.m.md_tuple(&[]);
        self.m.set_attachment(value, kind, Some(node));
    }

    /// Gives a `select` on the inverse condition the branch weights of `old`.
    pub fn copy_swapped_weights(&mut self, select: Value, old: Inst) {
        if let Some(select) = select.as_inst() {
            self.m.copy_attachments(select, old, &[MdKind::PROF]);
            self.m.swap_branch_weights(select);
        }
    }

    /// Whether an attribute of a call could be broken by other arguments, with undefined behaviour.
    pub fn has_undefined_behaviour_promises(&self, inst: Inst) -> bool {
        let kinds = [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];
        self[inst].op.call_site().is_some_and(|site| {
            let mut places =
                (0..self.call_args(inst).len()).map(AttrPlace::Param).chain([AttrPlace::Return]);
            places.any(|place| kinds.iter().any(|&kind| self.attrs_at(site.attrs, place).has(kind)))
        })
    }
}
