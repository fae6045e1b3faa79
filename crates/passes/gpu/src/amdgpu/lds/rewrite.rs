//! Makes the structs and tables of a plan, and points each use of a variable at them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::calls::is_address_taken;
use wavepass_ir::{
    Access, Align, Arrange, Block, Bundle, CallSite, CastOp, Flags, Function, Inst, Intrinsic,
    Linkage, Module, Op, Position, Type, Value, Variable,
};
use wavepass_target::address_space::amdgpu::{CONSTANT, LOCAL};
use wavepass_target::kernel_abi::{LDS_KERNEL_ID, LDS_SIZE, is_kernel};

use super::plan::{Frame, KernelPlan, Plan};
use super::promises::{Scopes, tell_users};
use super::uses::{Reach, by_name, place};
use crate::amdgpu::abi::{after_allocas, attach, remove_string_attr, set_string_attr};
use crate::used_lists::{self, COMPILER_USED};

/// A frame that has its variable.
struct Holder {
    variable: Variable,
    /// The address and the alignment of each variable in it.
    fields: IndexMap<Variable, (Value, Align), FxBuildHasher>,
}

/// Gives a phi for which LLVM would make broken IR, if there is one.
pub(super) fn apply(m: &mut Module, plan: &Plan, reach: &Reach) -> Option<Inst> {
    if let Some(frame) = &plan.common_frame {
        let holder = Holder::new(m, b"llvm.amdgcn.module.lds", frame, 0);
        used_lists::append(m, COMPILER_USED, holder.variable.into());
        holder.unlist(m);
        holder.move_in(m, &holder.members(m), &|m, user| !is_kernel(m, user));
        for &KernelPlan { kernel, .. } in plan.kernels.iter().filter(|it| it.has_common_frame) {
            holder.move_in(m, &holder.members(m), &|_, user| user == kernel);
            mention(m, kernel, holder.variable);
        }
    }
    let mut holders = FxHashMap::default();
    for &KernelPlan { kernel, ref frame, .. } in &plan.kernels {
        let Some((frame, address)) = frame else { continue };
        let name = [b"llvm.amdgcn.kernel.", m.name(kernel), b".lds"].concat();
        let holder = Holder::new(m, &name, frame, *address);
        if !reach.0[&kernel].indirect.is_empty() {
            mention(m, kernel, holder.variable);
        }
        holder.unlist(m);
        holder.move_in(m, &holder.members(m), &|_, user| user == kernel);
        holders.insert(kernel, holder);
    }
    for (variable, kernel) in &plan.exclusive {
        holders[kernel].move_in(m, &[*variable], &|_, _| true);
    }

    let mut numbered: Vec<&KernelPlan> =
        plan.kernels.iter().filter(|it| it.uses_table || it.dynamic.is_some()).collect();
    numbered.arrange_by(|a, b| m.name(a.kernel).cmp(m.name(b.kernel)));
    for (number, &&KernelPlan { kernel, .. }) in (0..).zip(&numbered) {
        attach(m, kernel.into(), m.md_kind(LDS_KERNEL_ID), Type::I32, &[number]);
        allow_kernel_id(m, reach, kernel);
    }
    let mut lookups = Lookups::default();
    lookups.add_static(m, &by_name(m, plan.in_table.iter().copied()), &numbered, &holders);
    lookups.add_dynamic(m, &by_name(m, plan.dynamic.iter().copied()), &numbered);

    for &KernelPlan { kernel, size, dynamic, .. } in &plan.kernels {
        match (size as u32, dynamic) {
            (0, _) => {}
            (size, None) => set_string_attr(m, kernel, LDS_SIZE, &size.to_string()),
            (size, Some(_)) => set_string_attr(m, kernel, LDS_SIZE, &format!("{size},{size}")),
        }
    }
    lookups.troublesome_phi
}

impl Holder {
    fn new(m: &mut Module, name: &[u8], frame: &Frame, address: u64) -> Self {
        let mut type_name = [name, b".t"].concat();
        while let Some(taken) = m.find_symbol(&type_name)
            && m.all_types().any(|it| m.as_struct(it).is_some_and(|it| it.name == Some(taken)))
        {
            type_name.extend(b".0");
        }
        let ty = m.add_struct(Some(m.symbol(type_name)));
        m.set_struct_body(ty, &frame.types(), false);
        let (variable, poison) = (m.add_variable(name, ty, LOCAL), m.poison(ty));
        m.set_initializer(variable, Some(poison));
        m.set_linkage(variable, Linkage::Internal);
        m.global_mut(variable).align = Some(frame.align);
        place(m, variable, address as u32);

        let (layout, mut fields) = (m.struct_layout(ty), IndexMap::default());
        for (index, &(member, _)) in frame.fields.iter().enumerate() {
            let Some(member) = member else { continue };
            let [zero, field] = [0, index as u64].map(|it| m.const_u64(Type::I32, it));
            let address = m.const_gep(ty, &[variable.into(), zero, field], Flags::INBOUNDS);
            fields.insert(member, (address, frame.align.at_offset(layout.offsets[index])));
        }
        Self { variable, fields }
    }

    fn members(&self, m: &Module) -> Vec<Variable> {
        by_name(m, self.fields.keys().copied())
    }

    fn unlist(&self, m: &mut Module) {
        used_lists::remove(m, &|it| self.fields.contains_key(&it));
    }

    fn move_in(
        &self,
        m: &mut Module,
        members: &[Variable],
        is_for: &dyn Fn(&Module, Function) -> bool,
    ) {
        let scopes = Scopes::apart(m, members.len());
        for (index, member) in members.iter().enumerate() {
            let (address, align) = self.fields[member];
            m.replace_uses_if(*member, address, |m, slot| {
                m.user(slot)
                    .as_inst()
                    .and_then(|it| m.function_of(it))
                    .is_some_and(|it| is_for(m, it))
            });
            tell_users(m, address, align, scopes.get(index).copied());
        }
    }
}

/// Makes the kernel name `variable`, so that the back end makes room for it.
fn mention(m: &mut Module, kernel: Function, variable: Variable) {
    let nothing = m.declare_intrinsic(Intrinsic::DONOTHING, &[]);
    let bundles = m.bundle_list(&[Bundle { tag: m.symbol("ExplicitUse"), len: 1 }]);
    let (site, start) =
        (CallSite { bundles, ..CallSite::new(m[nothing].ty) }, m.after_phis(m.entry_block(kernel)));
    m.build_at(start).inst(Op::Call(site), Type::VOID, &[variable.into(), nothing.into()], "");
}

fn allow_kernel_id(m: &mut Module, reach: &Reach, kernel: Function) {
    let reach = &reach.0[&kernel];
    let is_exposed = |&it: &Function| {
        reach.calls_unknown
            && !is_kernel(m, it)
            && (!m.global(it).linkage.is_local() || is_address_taken(m, it))
    };
    let exposed: Vec<Function> = m.functions().filter(is_exposed).collect();
    for &function in reach.functions.iter().chain(&exposed) {
        remove_string_attr(m, function, "amdgpu-no-lds-kernel-id");
    }
}

#[derive(Default)]
struct Lookups {
    /// The call that gives each function the number of its kernel.
    rows: FxHashMap<Function, Value>,
    /// The address that each phi gets from each block.
    entries: FxHashMap<(Inst, Block), Value>,
    troublesome_phi: Option<Inst>,
}

impl Lookups {
    fn add_static(
        &mut self,
        m: &mut Module,
        variables: &[Variable],
        kernels: &[&KernelPlan],
        holders: &FxHashMap<Function, Holder>,
    ) {
        if variables.is_empty() {
            return;
        }
        let row_type = m.array_type(Type::I32, variables.len() as u64);
        let row = |plan: &&KernelPlan| {
            let field = |it| Some(holders.get(&plan.kernel)?.fields.get(it)?.0);
            let entries: Vec<Value> =
                variables.iter().map(|it| table_entry(m, field(it))).collect();
            m.const_aggregate(row_type, &entries)
        };
        let rows: Vec<Value> = kernels.iter().map(row).collect();
        let table = add_table(m, "llvm.amdgcn.lds.offset.table", row_type, &rows);
        for (column, &variable) in (0..).zip(variables) {
            self.look_up(m, variable, table, Some(column));
        }
    }

    fn add_dynamic(&mut self, m: &mut Module, variables: &[Variable], kernels: &[&KernelPlan]) {
        if variables.is_empty() {
            return;
        }
        let entry = |plan: &&KernelPlan| {
            let start = plan.dynamic.map(|align| {
                let name = [b"llvm.amdgcn.", m.name(plan.kernel), b".dynlds"].concat();
                let start = m.add_variable(name, m.array_type(Type::I8, 0), LOCAL);
                m.global_mut(start).align = Some(align);
                place(m, start, plan.size as u32);
                mention(m, plan.kernel, start);
                start.into()
            });
            table_entry(m, start)
        };
        let entries: Vec<Value> = kernels.iter().map(entry).collect();
        let table = add_table(m, "llvm.amdgcn.dynlds.offset.table", Type::I32, &entries);
        variables.iter().for_each(|&it| self.look_up(m, it, table, None));
    }

    fn look_up(
        &mut self,
        m: &mut Module,
        variable: Variable,
        table: Variable,
        column: Option<u64>,
    ) {
        for slot in m.uses(variable).collect::<Vec<_>>() {
            let Some((user, block)) = m.user(slot).as_inst().zip(m.block_of_use(slot)) else {
                continue;
            };
            let Some(function) = m.function_of(user).filter(|&it| !is_kernel(m, it)) else {
                continue;
            };
            let row = *self.rows.entry(function).or_insert_with(|| {
                let start = after_allocas(m, function).next_inst().unwrap_or(user);
                m.build_at(start)
                    .call_intrinsic(Intrinsic::AMDGCN_LDS_KERNEL_ID, &[], &[], "")
                    .into()
            });
            // A phi must have one value for all edges from a block, and LLVM would make one for each.
            if let Some(&address) = self.entries.get(&(user, block)) {
                m.set_use(slot, address);
                self.troublesome_phi = Some(user);
                continue;
            }
            let mut next = user;
            if m[user].op == Op::Phi {
                next = m.first_insertion_point(block).next_inst().unwrap_or(user);
                // LLVM would put the lookup before the number that it needs.
                if let Some(row) =
                    row.as_inst().filter(|&it| m.block_of(it) == block && !m.comes_before(it, next))
                {
                    next = m.next_inst(row).unwrap_or(next);
                    self.troublesome_phi = Some(user);
                }
            }
            let b = &mut m.build_at(Position::Before(next));
            let mut path = vec![table.into(), b.null(Type::I32), row];
            path.extend(column.map(|it| b.const_u64(Type::I32, it)));
            let entry = b.gep(b[table].ty, &path, Flags::INBOUNDS, b.suffixed(variable, ""));
            let number = b.load(Type::I32, entry, Access::simple(b.abi_align(Type::I32)), "");
            let address =
                b.cast(CastOp::IntToPtr, number.into(), b.ty(variable), b.suffixed(variable, ""));
            b.set_use(slot, address);
            self.entries.extend(b.as_phi(user.into()).map(|phi| ((phi, block), address)));
        }
    }
}

fn table_entry(m: &mut Module, address: Option<Value>) -> Value {
    match address {
        Some(address) => m.const_cast(CastOp::PtrToInt, address, Type::I32),
        None => m.poison(Type::I32),
    }
}

fn add_table(m: &mut Module, name: &str, row_type: Type, rows: &[Value]) -> Variable {
    let ty = m.array_type(row_type, rows.len() as u64);
    let (table, contents) = (m.add_variable(name, ty, CONSTANT), m.const_aggregate(ty, rows));
    m[table].constant = true;
    m.set_initializer(table, Some(contents));
    m.set_linkage(table, Linkage::Internal);
    table
}
