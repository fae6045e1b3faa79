//! `amdgpu-lower-kernel-attributes`: folds reads of a launch's sizes that a function's attributes
//! settle.

use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{
    Access, BinOp, CastOp, Flags, Function, Inst, IntPredicate, Intrinsic, MdKind, Module, Op,
    Type, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::kernel_abi::{dispatch_packet, implicit_args};
use wavepass_target::{Numbers, required_group_size};

use super::abi::{
    CODE_OBJECT_VERSION, attach, code_object_version, mark, refuse_attribute, require_amdgcn,
};

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-lower-kernel-attributes", "AMDGPULowerKernelAttributesPass", run)
        .describe("Folds reads of the work-group size and count that attributes settle")
        .switches(&[&CODE_OBJECT_VERSION]);

const GROUP_IDS: [Intrinsic; 3] = [
    Intrinsic::AMDGCN_WORKGROUP_ID_X,
    Intrinsic::AMDGCN_WORKGROUP_ID_Y,
    Intrinsic::AMDGCN_WORKGROUP_ID_Z,
];

/// Folds what is read through one pointer to the implicit arguments, or to the dispatch packet.
struct Folder<'a> {
    m: &'a mut Module,
    base: Inst,
    /// Each with its offset.
    loads: Vec<(Inst, u64)>,
    required_size: Option<[u64; 3]>,
    /// Whether the last work-group is as large as the others.
    is_uniform: bool,
    changed: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let (has_implicit_sizes, m) = (code_object_version(cx) >= 5, &mut *cx.module);
    let source = match has_implicit_sizes {
        true => Intrinsic::AMDGCN_IMPLICITARG_PTR,
        false => Intrinsic::AMDGCN_DISPATCH_PTR,
    };
    let bases = m.function_insts(function).filter(|&it| m.called_intrinsic(it) == Some(source));
    let mut changed = false;
    for base in bases.collect::<Vec<_>>() {
        let most_groups = Numbers(m, function).three("amdgpu-max-num-workgroups");
        let most_groups = most_groups.map_err(|it| refuse_attribute(m, function, it))?;
        let mut folder = Folder {
            base,
            loads: m.inst_users(base).filter_map(|user| sole_load(m, base, user)).collect(),
            required_size: required_group_size(m, function),
            is_uniform: m.function_string_attr(function, "uniform-work-group-size")
                == Some(b"true"),
            changed,
            m,
        };
        match has_implicit_sizes {
            true => folder.fold_implicit_arguments(most_groups.unwrap_or_default()),
            false => folder.fold_dispatch_packet(),
        }
        changed = folder.changed;
    }
    Ok(Preserved::cfg().if_changed(changed))
}

/// The one load that `user` of `base` is or leads to, and its offset.
fn sole_load(m: &Module, base: Inst, user: Inst) -> Option<(Inst, u64)> {
    let only_user = |inst: Inst| m.user(m.sole_use(inst)?).as_inst();
    let is_bitcast = |inst: Inst| m[inst].op == Op::Cast(CastOp::BitCast);
    let next = only_user(user)?;
    let (load, offset) = match m[user].op {
        Op::Load(_) => (user, 0),
        _ if is_bitcast(user) => (next, 0),
        _ if m.is_ptr(m.ty(user)) => {
            let (start, offset) = strip_constant_offsets(m, user.into(), Flags::empty());
            let load = if is_bitcast(next) { only_user(next)? } else { next };
            (load, offset.to_u64().filter(|_| start == base)?)
        }
        _ => return None,
    };
    matches!(m[load].op, Op::Load(access) if access.is_simple()).then_some((load, offset))
}

impl Folder<'_> {
    fn loads_of(&self, offset: u64, bytes: u64) -> Vec<Inst> {
        let fits = |load| self.m.store_size(self.m.ty(load)) == bytes;
        self.loads
            .iter()
            .filter_map(|&(load, at)| (at == offset && fits(load)).then_some(load))
            .collect()
    }

    /// For each axis, LLVM keeps the last load that it meets.
    fn axes(&self, offsets: [u64; 3], bytes: u64) -> Vec<(usize, Inst)> {
        (0..3).filter_map(|axis| Some((axis, self.loads_of(offsets[axis], bytes).pop()?))).collect()
    }

    fn users(&self, inst: Inst) -> Vec<Inst> {
        self.m.inst_users(inst).collect()
    }

    fn replace(&mut self, old: Inst, new: Value) {
        self.m.replace_all_uses(old, new);
        self.changed = true;
    }

    fn fold_implicit_arguments(&mut self, most_groups: [u32; 3]) {
        for (offset, most) in implicit_args::GROUP_COUNT.into_iter().zip(most_groups) {
            for load in self.loads_of(offset, 4) {
                if !matches!(most, 0 | u32::MAX) && self.m.ty(load) == Type::I32 {
                    attach(
                        self.m,
                        load.into(),
                        MdKind::RANGE,
                        Type::I32,
                        &[1, u64::from(most) + 1],
                    );
                }
            }
        }
        if self.is_uniform {
            for (axis, count) in self.axes(implicit_args::GROUP_COUNT, 4) {
                for user in self.users(count) {
                    if self.m[user].op == Op::ICmp(IntPredicate::Ult)
                        && self.m.called_intrinsic(self.m.operand(user, 0)) == Some(GROUP_IDS[axis])
                    {
                        self.replace(user, Value::TRUE);
                    }
                }
            }
            for (_, remainder) in self.axes(implicit_args::REMAINDER, 2) {
                let zero = self.m.null(self.m.ty(remainder));
                self.replace(remainder, zero);
            }
        }
        let sizes = self.axes(implicit_args::GROUP_SIZE, 2);
        sizes.iter().for_each(|&(axis, size)| self.read_group_counts(axis, size));
        sizes.iter().for_each(|&(axis, size)| self.fold_to_required_size(axis, size));
    }

    /// The grid's size over the group's is one of the implicit arguments.
    fn read_group_counts(&mut self, axis: usize, size: Inst) {
        for user in self.users(size) {
            let m = &mut *self.m;
            if m.is_erased(user) || m.ty(size) != Type::I16 {
                continue;
            }
            let is_widened = m[user].op == Op::Cast(CastOp::ZExt);
            let quotient = m.inst_users(user).next().filter(|_| is_widened).unwrap_or(user);
            if m[quotient].op == Op::Binary(BinOp::UDiv)
                && is_grid_size(m, m.operand(quotient, 0), axis)
                && m.scalar_bits(m.ty(quotient)) >= 32
            {
                let (ty, access) = (m.ty(quotient), Access::simple(m.abi_align(Type::I32)));
                let offset = m.const_u64(Type::I64, implicit_args::GROUP_COUNT[axis]);
                let mut b = m.build_at(quotient);
                let address = b.gep(Type::I8, &[self.base.into(), offset], Flags::INBOUNDS, "");
                let count = b.load(Type::I32, address, access, "");
                let widened = b.cast(CastOp::ZExt, count.into(), ty, "");
                mark(m, count, MdKind::INVARIANT_LOAD);
                mark(m, count, MdKind::NOUNDEF);
                self.replace(quotient, widened);
                self.m.erase_inst(quotient);
            }
        }
    }

    fn fold_dispatch_packet(&mut self) {
        let sizes = self.axes(dispatch_packet::GROUP_SIZE, 2);
        for &(axis, size) in &sizes {
            let grid = self.loads_of(dispatch_packet::GRID_SIZE[axis], 4).pop();
            let Some(grid) = grid.filter(|_| self.is_uniform) else { continue };
            for wide in self.users(size) {
                for user in self.users(wide) {
                    if is_size_of_this_group(self.m, user, grid, wide, axis) {
                        match self.required_size {
                            Some(_) => self.fold_to_required_size(axis, user),
                            None => self.replace(user, wide.into()),
                        }
                    }
                }
            }
        }
        sizes.iter().for_each(|&(axis, size)| self.fold_to_required_size(axis, size));
    }

    fn fold_to_required_size(&mut self, axis: usize, size: Inst) {
        if let Some(required) = self.required_size.filter(|_| self.m.is_int(self.m.ty(size))) {
            let constant = self.m.const_u64(self.m.ty(size), required[axis]);
            self.replace(size, constant);
        }
    }
}

fn operands_if(m: &Module, value: Value, op: Op) -> Option<&[Value]> {
    (m.op(value) == Some(op)).then(|| m.operands(value))
}

fn is_grid_size(m: &Module, value: Value, axis: usize) -> bool {
    let load = operands_if(m, value, Op::Cast(CastOp::ZExt)).map_or(value, |it| it[0]);
    let Some(Op::Load(_)) = m.op(load) else { return false };
    let address = m.operand(load, 0);
    matches!(m.op(address), Some(Op::Gep(_)))
        && matches!(*m.operands(address), [packet, offset]
            if m.called_intrinsic(packet) == Some(Intrinsic::AMDGCN_DISPATCH_PTR)
                && m.as_u64(offset) == Some(dispatch_packet::GRID_SIZE[axis]))
}

/// Whether `value` is `umin(grid - id * size, size)`.
fn is_size_of_this_group(m: &Module, value: Inst, grid: Inst, size: Inst, axis: usize) -> bool {
    let is_rest = |rest| {
        let Some(&[whole, done]) = operands_if(m, rest, Op::Binary(BinOp::Sub)) else {
            return false;
        };
        whole == grid
            && matches!(operands_if(m, done, Op::Binary(BinOp::Mul)), Some(&[id, factor])
                if factor == size && m.called_intrinsic(id) == Some(GROUP_IDS[axis]))
    };
    m[size].op == Op::Cast(CastOp::ZExt)
        && unsigned_minimum(m, value).is_some_and(|[left, right]| right == size && is_rest(left))
}

/// The two sides of `llvm.umin`, or of a select that does the same.
fn unsigned_minimum(m: &Module, inst: Inst) -> Option<[Value; 2]> {
    if m.called_intrinsic(inst) == Some(Intrinsic::UMIN) {
        return m.call_args(inst).try_into().ok();
    }
    let &[test, yes, no] = operands_if(m, inst.into(), Op::Select)? else { return None };
    let Op::ICmp(predicate) = m.op(test)? else { return None };
    let sides: [Value; 2] = m.operands(test).try_into().ok()?;
    let picks_left = match sides {
        _ if sides == [yes, no] => predicate,
        _ if sides == [no, yes] => predicate.inverse(),
        _ => return None,
    };
    matches!(picks_left, IntPredicate::Ult | IntPredicate::Ule).then_some(sides)
}
