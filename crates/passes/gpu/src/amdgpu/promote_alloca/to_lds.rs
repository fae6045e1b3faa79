//! Gives an alloca an array in LDS, with an element for each work-item.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{
    Access, Align, ApInt, Arrange, AttrKind, AttrPlace, Attribute, BinOp, Builder, Flags, Function,
    Inst, Intrinsic, Linkage, MdKind, Module, Op, Os, Triple, Type, UnnamedAddr, Use, Value,
    Variable, depth_first,
};
use wavepass_target::address_space::amdgpu::LOCAL;
use wavepass_target::kernel_abi::{dispatch_packet, is_kernel};
use wavepass_target::{Amdgcn, BadAttribute, required_group_size};
use wavepass_transform::{add_transfer, allocated_type};

use super::uses::{ESCAPES, Obstacle, are_both_within};
use crate::amdgpu::abi::{attach, mark, remove_string_attr};

/// The LDS that a kernel can take before fewer waves fit on a compute unit.
pub(super) struct LdsBudget {
    pub taken: u32,
    limit: Result<u32, &'static str>,
    pub group_size: u32,
}

impl LdsBudget {
    pub fn of(m: &Module, function: Function, gpu: &Amdgcn) -> Result<Self, BadAttribute> {
        let group_size = gpu.work_group_sizes(m, function)?.max;
        let refused = |reason| Ok(Self { taken: 0, limit: Err(reason), group_size });
        if m.args(function).any(|it| m.ty(it) == m.ptr_type(LOCAL)) {
            return refused("an argument points into LDS, of which it may take all");
        }
        let mut sizes = Vec::new();
        for variable in lds_used_by(m, function) {
            let (ty, data) = (m.pointee_type(variable), m.global(variable));
            if data.linkage == Linkage::External && m.alloc_size(ty) == 0 {
                return refused("the kernel has dynamic LDS, which may take all");
            }
            sizes.push((data.align.unwrap_or_else(|| m.abi_align(ty)), m.alloc_size(ty)));
        }
        // The smallest alignment first, for the most padding.
        sizes.arrange_by_key(|&(align, _)| align);
        let taken = sizes.iter().fold(0, |end, &(align, bytes)| end_of(end, align, bytes));
        let waves = gpu.planned_waves(m, function, taken)?.max;
        Ok(Self { taken, limit: Ok(gpu.lds_bytes_at(waves, group_size)), group_size })
    }

    pub fn spend(&mut self, m: &Module, alloca: Inst) -> Result<(), Obstacle> {
        let limit = self.limit.map_err(Obstacle::plain)?;
        let bytes = m.alloc_size(allocated_type(m, alloca)).wrapping_mul(self.group_size.into());
        let end = end_of(self.taken, alignment(m, alloca), bytes);
        if end > limit || self.taken > limit {
            return Err(Obstacle::plain(format!(
                "{} work-items need {bytes} bytes, and {} of {limit} were left at this occupancy",
                self.group_size,
                limit.saturating_sub(self.taken)
            )));
        }
        self.taken = end;
        Ok(())
    }
}

fn end_of(start: u32, align: Align, bytes: u64) -> u32 {
    align.round_up(start.into()).wrapping_add(bytes) as u32
}

fn alignment(m: &Module, alloca: Inst) -> Align {
    if let Op::Alloca { align, .. } = m[alloca].op { align } else { Align::ONE }
}

/// The variables in LDS that `function` names, also by way of other constants and initialisers.
fn lds_used_by(m: &Module, function: Function) -> Vec<Variable> {
    let operands = m.function_insts(function).flat_map(|it| m.operands(it).iter().copied());
    let parts = |it: Value| m.operands(it).iter().copied().filter(|it| it.is_constant());
    let constants = depth_first(operands.filter(|it| it.is_constant()), parts);
    let variables = constants.filter_map(|it| it.entered()?.as_variable());
    let mut used: Vec<Variable> = variables.filter(|&it| m.ty(it) == m.ptr_type(LOCAL)).collect();
    used.arrange_by_key(|it| it.index());
    used
}

pub(super) fn users_to_retype(
    m: &Module,
    alloca: Inst,
    uses: &[Use],
) -> Result<Vec<Inst>, Obstacle> {
    if !m.function_of(alloca).is_some_and(|it| is_kernel(m, it)) {
        return Err(Obstacle::plain("the function is no kernel"));
    }
    let mut users = IndexSet::<Inst, FxBuildHasher>::default();
    for &slot in uses {
        let Some(user) = m.user(slot).as_inst() else { continue };
        let objection = match m[user].op {
            op if op.access().is_some_and(|it| !it.volatile) => continue,
            op if op.access().is_some() => Some("is volatile"),
            Op::Call(_) if m.called_intrinsic(user).is_some_and(|it| FOLLOWED.contains(&it)) => {
                None
            }
            Op::ICmp(_) => {
                let pair = [m.operand(user, 0), m.operand(user, 1)];
                let is_within = are_both_within(m, alloca, m.used_value(slot), pair);
                (!is_within).then_some("compares it with something else")
            }
            Op::Gep(_) => (!m[user].flags.contains(Flags::INBOUNDS)).then_some("lacks inbounds"),
            Op::ExtractElement | Op::Select | Op::Phi => None,
            _ => Some(ESCAPES),
        };
        if let Some(text) = objection {
            return Err(Obstacle::at(user, text));
        }
        users.insert(user);
    }
    Ok(users.into_iter().collect())
}

/// The intrinsics that can be made anew for a pointer into LDS.
const FOLLOWED: [Intrinsic; 10] = [
    Intrinsic::MEMCPY,
    Intrinsic::MEMMOVE,
    Intrinsic::MEMSET,
    Intrinsic::LIFETIME_START,
    Intrinsic::LIFETIME_END,
    Intrinsic::INVARIANT_START,
    Intrinsic::INVARIANT_END,
    Intrinsic::LAUNDER_INVARIANT_GROUP,
    Intrinsic::STRIP_INVARIANT_GROUP,
    Intrinsic::OBJECTSIZE,
];

/// Gives the copies among `users`. They wait for [`retype_transfers`], as their other end may move.
pub(super) fn promote(m: &mut Module, alloca: Inst, users: &[Inst], group_size: u32) -> Vec<Inst> {
    let kernel = m.function_of(alloca).expect("the alloca is placed");
    let ty = m.array_type(allocated_type(m, alloca), group_size.into());
    let variable = m.add_variable([m.name(kernel), b".", m.name(alloca)].concat(), ty, LOCAL);
    let (poison, align, origin) = (m.poison(ty), alignment(m, alloca), m.origin(alloca));
    m.set_initializer(variable, Some(poison));
    m.set_linkage(variable, Linkage::Internal);
    let data = m.global_mut(variable);
    (data.unnamed_addr, data.align, data.origin) = (Some(UnnamedAddr::Global), Some(align), origin);

    let b = &mut m.build_at(alloca);
    let (index, zero) = (WorkGroup { kernel, size: group_size }.flat_id(b), b.null(Type::I32));
    let slice = b.gep(ty, &[variable.into(), zero, index], Flags::INBOUNDS, "");
    replace_and_erase(m, alloca, slice);

    let mut transfers = Vec::new();
    for &user in users {
        match m.called_intrinsic(user) {
            None => retype(m, user),
            Some(Intrinsic::LIFETIME_START | Intrinsic::LIFETIME_END) => m.erase_inst(user),
            Some(Intrinsic::MEMCPY | Intrinsic::MEMMOVE) => transfers.push(user),
            Some(Intrinsic::MEMSET) => retype_transfers(m, &[user]),
            Some(Intrinsic::OBJECTSIZE) => {
                let (types, args) = ([m.ty(user), m.ty(slice)], m.call_args(user).to_vec());
                let size =
                    m.build_at(user).call_intrinsic(Intrinsic::OBJECTSIZE, &types, &args, "");
                replace_and_erase(m, user, size.into());
            }
            Some(intrinsic) => {
                let (types, name) = ([m.ty(slice)], m.suffixed(user, ""));
                let mut args = m.call_args(user).to_vec();
                args.last_mut().into_iter().for_each(|pointer| *pointer = slice);
                let call = m.build_raw(user).call_intrinsic(intrinsic, &types, &args, name);
                replace_and_erase(m, user, call.into());
            }
        }
    }
    transfers
}

fn replace_and_erase(m: &mut Module, old: Inst, new: Value) {
    m.set_type(old, m.ty(new));
    m.replace_all_uses(old, new);
    m.erase_inst(old);
}

/// Moves a pointer, or a comparison of two, to LDS, with any null among its operands.
fn retype(m: &mut Module, inst: Inst) {
    let in_lds = |m: &Module, value: Value| m.with_scalar_type(m.ty(value), m.ptr_type(LOCAL));
    if m.is_ptr_like(m.ty(inst)) {
        m.set_type(inst, in_lds(m, inst.into()));
    }
    for slot in m.operand_uses(inst.into()) {
        let operand = m.used_value(slot);
        if m.is_null(operand) && m.is_ptr_like(m.ty(operand)) {
            let null = m.null(in_lds(m, operand));
            m.set_use(slot, null);
        }
    }
}

/// Makes fills and copies anew, for the spaces that their ends are now in.
pub(super) fn retype_transfers(m: &mut Module, transfers: &[Inst]) {
    for &old in transfers {
        let intrinsic = (!m.is_erased(old)).then(|| m.called_intrinsic(old)).flatten();
        let Some(intrinsic) = intrinsic else { continue };
        let attrs = m.call_site(old).attrs;
        let end =
            |index| (m.operand(old, index), m.attrs_at(attrs, AttrPlace::Param(index)).align());
        let (ends, length) = ([end(0), end(1)], m.operand(old, 2));
        let new = add_transfer(m, old, intrinsic, ends, length);
        m.set_operand(new, 3, m.operand(old, 3));
        for place in [0, 1].map(AttrPlace::Param) {
            let bytes = m.attrs_at(attrs, place).int(AttrKind::Dereferenceable);
            if let Some(bytes) = bytes.filter(|_| intrinsic != Intrinsic::MEMSET) {
                m.add_call_attr(new, place, Attribute::Int(AttrKind::Dereferenceable, bytes));
            }
        }
        m.erase_inst(old);
    }
}

#[derive(Clone, Copy)]
struct WorkGroup {
    kernel: Function,
    size: u32,
}

impl WorkGroup {
    /// A number for each work-item, below the group's size.
    fn flat_id(self, b: &mut Builder) -> Value {
        let [height, depth] = self.height_and_depth(b);
        let [x, y, z] = [
            (0, Intrinsic::AMDGCN_WORKITEM_ID_X, "amdgpu-no-workitem-id-x"),
            (1, Intrinsic::AMDGCN_WORKITEM_ID_Y, "amdgpu-no-workitem-id-y"),
            (2, Intrinsic::AMDGCN_WORKITEM_ID_Z, "amdgpu-no-workitem-id-z"),
        ]
        .map(|(axis, intrinsic, promise)| {
            remove_string_attr(b, self.kernel, promise);
            let end = self.required(b, axis).unwrap_or(self.size.into());
            call_in_range(b, intrinsic, (end != 0).then_some((0, end)))
        });
        let exact = Flags::NUW | Flags::NSW;
        let plane = b.binary_with(BinOp::Mul, exact, height, depth, "");
        let planes = b.binary(BinOp::Mul, plane, x, "");
        let rows = b.binary_with(BinOp::Mul, exact, y, depth, "");
        let start = b.binary(BinOp::Add, planes, rows, "");
        b.binary(BinOp::Add, start, z, "")
    }

    fn required(self, m: &Module, axis: usize) -> Option<u64> {
        required_group_size(m, self.kernel).map(|sizes| sizes[axis])
    }

    fn height_and_depth(self, b: &mut Builder) -> [Value; 2] {
        let any_size = (0, u64::from(self.size) + 1);
        if Triple::parse(&b.triple).os != Os::AmdHsa {
            let sizes =
                [(1, Intrinsic::R600_READ_LOCAL_SIZE_Y), (2, Intrinsic::R600_READ_LOCAL_SIZE_Z)];
            return sizes.map(|(axis, intrinsic)| {
                let exact = |size: u64| (size != 0).then(|| (size, size.wrapping_add(1)));
                let range = self.required(b, axis).map_or(Some(any_size), exact);
                call_in_range(b, intrinsic, range)
            });
        }
        let packet = b.call_intrinsic(Intrinsic::AMDGCN_DISPATCH_PTR, &[], &[], "");
        let bytes = Attribute::Int(AttrKind::Dereferenceable, dispatch_packet::BYTES);
        for attribute in [AttrKind::NoAlias.into(), AttrKind::NonNull.into(), bytes] {
            b.add_call_attr(packet, AttrPlace::Return, attribute);
        }
        remove_string_attr(b, self.kernel, "amdgpu-no-dispatch-ptr");
        // The three sizes are halves of two words, and the last half is zero.
        let [width_and_height, depth] = [1, 2].map(|word| {
            let index = b.const_u64(Type::I64, word);
            let address = b.gep(Type::I32, &[packet.into(), index], Flags::INBOUNDS, "");
            let load = b.load(Type::I32, address, Access::simple(Align::from_log2(2)), "");
            mark(b, load, MdKind::INVARIANT_LOAD);
            Value::from(load)
        });
        attach(b, depth, MdKind::RANGE, Type::I32, &<[u64; 2]>::from(any_size));
        let half = b.const_u64(Type::I32, 16);
        [b.binary(BinOp::LShr, width_and_height, half, ""), depth]
    }
}

fn call_in_range(b: &mut Builder, intrinsic: Intrinsic, range: Option<(u64, u64)>) -> Value {
    let call = b.call_intrinsic(intrinsic, &[], &[], "");
    if let Some((start, end)) = range {
        let (lower, upper) = (ApInt::new(32, start), ApInt::new(32, end));
        b.add_call_attr(call, AttrPlace::Return, Attribute::Range { lower, upper });
    }
    call.into()
}
