//! Prepares the uses of an alloca: loads and stores of whole aggregates become one for each member,
//! and an address with a choice inside it becomes a choice of addresses.

use rustc_hash::FxHashSet;
use wavepass_ir::expression::Fragment;
use wavepass_ir::{
    Access, Builder, CastOp, Flags, Inst, Intrinsic, MdKind, Module, Op, Type, Value, Values,
    join_name,
};
use wavepass_transform::copy_alias_tags;

use super::alloca_under;
use super::assignments::{Links, Write};

/// An aggregate with more members is left whole, which LLVM would try to split for hours.
const MAX_MEMBERS: u64 = 1 << 20;

pub(super) fn split_accesses(module: &mut Module, links: &mut Links, alloca: Inst) {
    let mut seen = FxHashSet::default();
    let mut pending = Vec::new();
    let mut pointer = Some(alloca);
    loop {
        if let Some(pointer) = pointer {
            let users = module.uses(pointer).map(|slot| (slot, module.user(slot)));
            let is_new = |&(_, user): &(_, Value)| !is_whole(module, user) && seen.insert(user);
            pending.extend(users.filter(is_new).map(|(slot, _)| slot));
        }
        let Some(slot) = pending.pop() else { return };
        let user = module.user(slot).as_inst().filter(|&user| !module.is_erased(user));
        pointer = user.and_then(|user| match module[user].op {
            Op::Gep(_) => {
                unfold_select(module, user).or_else(|| unfold_phi(module, user)).or(Some(user))
            }
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Phi | Op::Select => Some(user),
            Op::Load(access) | Op::Store(access) => {
                if access.is_simple()
                    && module.accessed_pointer(user) == Some(module.used_value(slot))
                {
                    split_access(module, links, user, access);
                }
                None
            }
            _ => None,
        });
    }
}

/// Whether `user` is what most are: a call, or an access that has no members to split.
fn is_whole(module: &Module, user: Value) -> bool {
    let Some(inst) = user.as_inst() else { return true };
    match module.accessed_type(inst) {
        Some(ty) => !module.is_aggregate(ty),
        None => matches!(module[inst].op, Op::Call(_)),
    }
}

fn member_count(module: &Module, ty: Type) -> u64 {
    match module.as_struct(ty) {
        _ if !module.is_aggregate(ty) => 1,
        Some(data) => data
            .fields
            .iter()
            .try_fold(1, |sum, &field| {
                Some(sum + member_count(module, field)).filter(|&sum| sum <= MAX_MEMBERS)
            })
            .unwrap_or(u64::from(u32::MAX)),
        None => {
            let each =
                module.element_type(ty, 0).map_or(1, |element| member_count(module, element));
            module.element_count(ty).unwrap_or(0).saturating_mul(each).clamp(1, u32::MAX.into())
        }
    }
}

fn split_access(module: &mut Module, links: &mut Links, old: Inst, access: Access) {
    let (Some(ty), Some(pointer)) = (module.accessed_type(old), module.accessed_pointer(old))
    else {
        return;
    };
    if !module.is_aggregate(ty) || module.is_scalable(ty) || member_count(module, ty) > MAX_MEMBERS
    {
        return;
    }
    let is_load = module.ty(old) == ty;
    let (value, named) = if is_load {
        (module.poison(ty), old.into())
    } else {
        (module.operand(old, 0), module.operand(old, 0))
    };
    let name = module.suffixed(named, ".fca");
    let mut splitter = Splitter {
        builder: module.build_at(old),
        old,
        is_load,
        access,
        ty,
        pointer,
        value,
        path: Vec::new(),
        links,
        loaded: Vec::new(),
    };
    splitter.members(ty, 0, &name);
    let Splitter { value, loaded, .. } = splitter;
    links.erase_records(module, old);
    if is_load {
        // What only keeps the aggregate alive can keep each member alive instead.
        let is_fake = |&user: &Inst| module.called_intrinsic(user) == Some(Intrinsic::FAKE_USE);
        for fake in module.inst_users(old).filter(is_fake).collect::<Vec<_>>() {
            if !module.is_erased(fake) {
                for &member in &loaded {
                    module.build_at(fake).call_intrinsic(Intrinsic::FAKE_USE, &[], &[member], "");
                }
                module.erase_inst(fake);
            }
        }
        module.replace_all_uses(old, value);
    }
    module.erase_inst(old);
}

struct Splitter<'m> {
    builder: Builder<'m>,
    old: Inst,
    is_load: bool,
    access: Access,
    ty: Type,
    pointer: Value,
    /// What is stored, or what has been loaded so far.
    value: Value,
    path: Vec<u32>,
    links: &'m mut Links,
    loaded: Vec<Value>,
}

impl Splitter<'_> {
    fn members(&mut self, ty: Type, offset: u64, name: &[u8]) {
        if !self.builder.is_aggregate(ty) {
            return self.member(ty, offset, name);
        }
        let layout = self.builder.as_struct(ty).map(|_| self.builder.struct_layout(ty));
        for index in 0..self.builder.element_count(ty).unwrap_or(0) {
            let Some(member) = self.builder.element_type(ty, index) else { break };
            let inside =
                layout.as_ref().map_or(index * self.builder.alloc_size(member), |layout| {
                    layout.offsets[index as usize]
                });
            self.path.push(index as u32);
            self.members(member, offset + inside, &join_name(name, format!(".{index}")));
            self.path.pop();
        }
    }

    fn member(&mut self, ty: Type, offset: u64, name: &[u8]) {
        let builder = &mut self.builder;
        let stored = (!self.is_load)
            .then(|| builder.extract_value(self.value, &self.path, join_name(name, ".extract")));
        let indices =
            [0].iter().chain(&self.path).map(|&index| builder.const_u64(Type::I32, index.into()));
        let operands: Values = [self.pointer].into_iter().chain(indices).collect();
        let address = builder.gep(self.ty, &operands, Flags::INBOUNDS, join_name(name, ".gep"));
        let access = Access::simple(self.access.align.at_offset(offset));
        let new = match stored {
            Some(stored) => builder.store(stored, address, access),
            None => builder.load(ty, address, access, join_name(name, ".load")),
        };
        copy_alias_tags(builder, new, self.old, offset);
        if let Some((value, alloca)) = stored.zip(alloca_under(builder, self.pointer)) {
            let bits =
                Fragment { offset: offset.saturating_mul(8), size: builder.size_in_bits(ty) };
            let write =
                Write { inst: new, address, value: Some(value), part: Some((alloca, bits)) };
            self.links.carry_over(builder, self.old, &write);
        }
        if self.is_load {
            self.loaded.push(new.into());
            self.value = builder.insert_value(
                self.value,
                new.into(),
                &self.path,
                join_name(name, ".insert"),
            );
        }
    }
}

/// The one operand of `gep` that `is_choice` picks, if all its indices but that are constants.
fn only_choice(module: &Module, gep: Inst, is_choice: impl Fn(Op, bool) -> bool) -> Option<Inst> {
    let mut open =
        module.operands(gep).iter().enumerate().filter(|&(index, &operand)| match index {
            0 => module.op(operand).is_some_and(|op| is_choice(op, true)),
            _ => module.as_int(operand).is_none(),
        });
    let (index, choice) = open.next().filter(|_| open.next().is_none())?;
    choice.as_inst().filter(|&choice| is_choice(module[choice].op, index == 0))
}

/// `gep`, with `value` in the place of `choice`.
fn specialize(builder: &mut Builder, gep: Inst, choice: Inst, value: Value, name: &[u8]) -> Value {
    let operands: Values = builder
        .operands(gep)
        .iter()
        .map(|&operand| if operand == choice { value } else { operand })
        .collect();
    let (op, flags, ty) = (builder[gep].op, builder[gep].flags, builder.ty(gep));
    builder.op(op, flags, ty, &operands, name)
}

fn replace(module: &mut Module, gep: Inst, new: Value) -> Option<Inst> {
    module.replace_all_uses(gep, new);
    module.erase_inst(gep);
    new.as_inst().or(Some(gep))
}

/// `gep (select c, a, b), i` becomes `select c, (gep a, i), (gep b, i)`, and the same for an index.
fn unfold_select(module: &mut Module, gep: Inst) -> Option<Inst> {
    let choice = only_choice(module, gep, |op, is_base| {
        op == Op::Select || (op == Op::Cast(CastOp::ZExt) && !is_base)
    })?;
    let (condition, ty) = (module.operand(choice, 0), module.ty(choice));
    let sides = match *module.operands(choice) {
        [_, yes, no] => [yes, no],
        _ if module.ty(condition) == Type::I1 => [1, 0].map(|number| module.const_u64(ty, number)),
        _ => return None,
    };
    if module.operand(gep, 0) != choice && sides.iter().any(|&side| module.as_int(side).is_none()) {
        return None;
    }
    let mut builder = module.build_at(gep);
    let [yes, no] = sides.map(|side| {
        let name = builder.suffixed(side, ".sroa.gep");
        specialize(&mut builder, gep, choice, side, &name)
    });
    let name = builder.suffixed(choice, ".sroa.sel");
    let select = builder.select(condition, yes, no, name);
    select.as_inst().into_iter().for_each(|select| {
        module.copy_attachments(select, choice, &[MdKind::PROF, MdKind::UNPREDICTABLE])
    });
    replace(module, gep, select)
}

/// The same for a phi, when the new addresses can be computed in the entry block.
fn unfold_phi(module: &mut Module, gep: Inst) -> Option<Inst> {
    let choice = only_choice(module, gep, |op, _| op == Op::Phi)?;
    let is_early = |value: Value| value.as_inst().is_none_or(|inst| module.is_static_alloca(inst));
    let (base, incoming) = (module.operand(gep, 0), module.operands(choice));
    let can_unfold = match base == choice {
        true => incoming.iter().all(|&pointer| is_early(pointer)),
        false => is_early(base) && incoming.iter().all(|&index| module.as_int(index).is_some()),
    };
    let entry = module.entry_block(module.function_of(gep).filter(|_| can_unfold)?);
    let (entries, ty, end) =
        (module.incoming(choice).collect::<Vec<_>>(), module.ty(gep), module.terminator(entry));
    let [phi_name, gep_name] =
        [".sroa.phi", ".sroa.gep"].map(|suffix| module.suffixed(choice, suffix));
    let phi = module.build_at(choice).phi(ty, entries.len(), phi_name);
    for (value, from) in entries {
        let known = module.incoming_value(phi, from);
        let address = known.unwrap_or_else(|| {
            specialize(&mut module.build_at(end), gep, choice, value, &gep_name)
        });
        module.add_incoming(phi, address, from);
    }
    replace(module, gep, phi.into())
}
