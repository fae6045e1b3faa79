//! The instructions that do to each piece what they did to the whole.

use wavepass_analysis::lane_wise::is_lane_wise;
use wavepass_analysis::tracking::checked_operation;
use wavepass_ir::{Access, Flags, Inst, Intrinsic, Module, Op, Type, Value, Values};

use super::pieces::{Cut, Source};
use super::{Scalarizer, inherit, numbered};

/// An operand that is no vector goes to every piece as it is.
enum Operand {
    Shared(Value),
    Split(Source),
}

fn splittable_intrinsic(m: &Module, call: Value) -> Option<Intrinsic> {
    let intrinsic = m.called_intrinsic(call)?;
    (is_lane_wise(intrinsic)
        || intrinsic == Intrinsic::FREXP
        || checked_operation(intrinsic).is_some())
    .then_some(intrinsic)
}

impl Scalarizer<'_> {
    /// `None` unless each vector among `values` has as many lanes to a piece as `cut`.
    fn operands(&mut self, values: &[Value], cut: Cut, user: Inst) -> Option<Vec<Operand>> {
        let operand = |&value: &Value| match self.m.is_vector(self.m.ty(value)) {
            false => Some(Operand::Shared(value)),
            true => {
                let own = self.cut(self.m.ty(value)).filter(|own| own.packed == cut.packed)?;
                Some(Operand::Split(self.source(value, own, user)))
            }
        };
        values.iter().map(operand).collect()
    }

    fn pieces_at(&mut self, operands: &mut [Operand], index: usize) -> Vec<Value> {
        let piece = |operand: &mut Operand| match operand {
            Operand::Shared(value) => *value,
            Operand::Split(source) => self.piece(source, index),
        };
        operands.iter_mut().map(piece).collect()
    }

    pub(super) fn lane_wise(&mut self, inst: Inst) -> Option<()> {
        let (op, cut) = (self.m[inst].op, self.cut(self.m.ty(inst))?);
        let mut operands = self.operands(&Values::from_slice(self.m.operands(inst)), cut, inst)?;
        let mut pieces = Vec::new();
        for index in 0..cut.count() {
            let (parts, ty) = (self.pieces_at(&mut operands, index), cut.type_of(self.m, index));
            let name = numbered(self.m.name(inst), ".i", index);
            pieces.push(self.m.build_at(inst).op(op, Flags::empty(), ty, &parts, &name));
        }
        self.record(inst, pieces, cut)
    }

    /// The cut of a vector, or of each field of a structure of vectors that are cut alike.
    fn cuts(&self, ty: Type) -> Option<Vec<Cut>> {
        if self.m.as_struct(ty).is_none() {
            return Some(vec![self.cut(ty)?]);
        }
        let cuts: Vec<Cut> = self.m.subtypes(ty).map(|it| self.cut(it)).collect::<Option<_>>()?;
        let first = *cuts.first()?;
        cuts.iter()
            .all(|cut| (cut.lanes, cut.packed) == (first.lanes, first.packed))
            .then_some(cuts)
    }

    pub(super) fn call(&mut self, call: Inst) -> Option<()> {
        let intrinsic = splittable_intrinsic(self.m, call.into())?;
        let cuts = self.cuts(self.m.ty(call))?;
        let mut operands =
            self.operands(&Values::from_slice(self.m.call_args(call)), cuts[0], call)?;
        let mut pieces = Vec::new();
        for index in 0..cuts[0].count() {
            let (args, m) = (self.pieces_at(&mut operands, index), &mut *self.m);
            let fields: Vec<Type> = cuts.iter().map(|cut| cut.type_of(m, index)).collect();
            let result =
                if m.is_vector(m.ty(call)) { fields[0] } else { m.struct_type(&fields, false) };
            let params: Vec<Type> = args.iter().map(|&arg| m.ty(arg)).collect();
            let signature = m.function_type(result, &params, false);
            let overloads = m.match_intrinsic_signature(intrinsic, signature).ok()?;
            let name = numbered(m.name(call), ".i", index);
            pieces.push(m.build_at(call).call_intrinsic(intrinsic, &overloads, &args, name).into());
        }
        self.record(call, pieces, cuts[0])
    }

    /// An `extractvalue` from a call that has been split.
    pub(super) fn field(&mut self, extract: Inst) -> Option<()> {
        let (Op::ExtractValue(path), call) = (self.m[extract].op, self.m.operand(extract, 0))
        else {
            return None;
        };
        splittable_intrinsic(self.m, call)?;
        let (cuts, field) = (self.cuts(self.m.ty(call))?, self.m[path][0]);
        let name = numbered(self.m.name(extract), ".elem", field as usize);
        let calls = self.pieces.get(&(call, cuts[0].piece))?.iter().flatten();
        let pieces = calls.map(|&it| self.m.build_at(extract).extract_value(it, &[field], &name));
        let pieces = pieces.collect();
        self.record(extract, pieces, cuts[field as usize])
    }

    pub(super) fn phi(&mut self, phi: Inst) -> Option<()> {
        let (cut, entries): (_, Vec<_>) =
            (self.cut(self.m.ty(phi))?, self.m.incoming(phi).collect());
        let phis: Vec<Inst> = (0..cut.count())
            .map(|index| {
                let (ty, name) =
                    (cut.type_of(self.m, index), numbered(self.m.name(phi), ".i", index));
                self.m.build_at(phi).phi(ty, entries.len(), name)
            })
            .collect();
        for (value, from) in entries {
            let mut source = self.source(value, cut, self.m.terminator(from));
            for (index, &part) in phis.iter().enumerate() {
                let piece = self.piece(&mut source, index);
                self.m.add_incoming(part, piece, from);
            }
        }
        self.record(phi, phis.into_iter().map(Value::from).collect(), cut)
    }

    /// A load or a store.
    pub(super) fn access(&mut self, inst: Inst) -> Option<()> {
        let m = &*self.m;
        let whole =
            m[inst].op.access().filter(|it| it.is_simple() && self.options.splits_memory)?;
        let (cut, pointer) = (self.cut(m.accessed_type(inst)?)?, m.accessed_pointer(inst)?);
        let fills_bytes = |ty: Type| m.size_in_bits(ty) == m.store_size(ty) * 8;
        (fills_bytes(cut.piece) && fills_bytes(cut.type_of(m, cut.count() - 1))).then_some(())?;
        let (stride, stored) = (m.store_size(cut.piece), m.operand(inst, 0));
        let is_store = matches!(m[inst].op, Op::Store(_));
        let mut addresses = self.source(pointer, cut, inst);
        let (mut values, mut pieces) =
            (is_store.then(|| self.source(stored, cut, inst)), Vec::new());
        for index in 0..cut.count() {
            let value = values.as_mut().map(|values| self.piece(values, index));
            let (address, ty) = (self.piece(&mut addresses, index), cut.type_of(self.m, index));
            let access = Access::simple(whole.align.at_offset(index as u64 * stride));
            let name = numbered(self.m.name(inst), ".i", index);
            pieces.push(Value::from(match value {
                Some(value) => self.m.build_at(inst).store(value, address, access),
                None => self.m.build_at(inst).load(ty, address, access, name),
            }));
        }
        if is_store {
            inherit(self.m, inst, &pieces);
            return Some(());
        }
        self.record(inst, pieces, cut)
    }
}
