//! Turns allocas that are only loaded and stored into SSA values.

mod debug;
mod rename;
mod shortcuts;

use rustc_hash::FxHashSet;
use wavepass_analysis::{Query, iterated_frontier, simplify_inst};
use wavepass_ir::{
    Access, Align, Arrange, Block, CastOp, DomTree, Function, Inst, IntPredicate, Intrinsic,
    MdKind, Module, Op, Type, Use, Value,
};

use self::debug::{Assignments, Variables};
use self::rename::NewPhis;

/// Whether every use of `alloca` is a plain load or store of its type, or can be dropped.
pub fn is_promotable(module: &Module, alloca: Inst) -> bool {
    let ty = allocated_type(module, alloca);
    let only_hinted = |pointer: Inst| module.inst_users(pointer).all(|user| is_hint(module, user));
    module.inst_users(alloca).all(|user| match (module[user].op, module.operands(user)) {
        (Op::Load(access), _) => !access.volatile && module.ty(user) == ty,
        (Op::Store(access), &[value, _]) => {
            !access.volatile && value != alloca && module.ty(value) == ty
        }
        (Op::Cast(CastOp::BitCast), _) => only_hinted(user),
        (Op::Cast(CastOp::AddrSpaceCast), _) => {
            module.inst_users(user).all(|user| module.is_lifetime_marker(user))
        }
        (Op::Gep(_), [_, indices @ ..]) => {
            indices.iter().all(|&index| module.is_null(index)) && only_hinted(user)
        }
        _ => is_hint(module, user) || module.called_intrinsic(user) == Some(Intrinsic::FAKE_USE),
    })
}

pub fn allocated_type(module: &Module, alloca: Inst) -> Type {
    match module[alloca].op {
        Op::Alloca { ty, .. } => ty,
        _ => panic!("the instruction is an alloca"),
    }
}

fn is_hint(module: &Module, inst: Inst) -> bool {
    module.is_lifetime_marker(inst) || module.called_intrinsic(inst) == Some(Intrinsic::ASSUME)
}

/// Makes an assumption forget the operand in `slot`.
pub fn drop_assumed_use(module: &mut Module, slot: Use) {
    let assume = module.user(slot).as_inst().expect("an assumption is an instruction");
    let Some(mut input) = module.operand_index(slot).checked_sub(1) else {
        return module.set_use(slot, Value::TRUE);
    };
    let poison = module.poison(module.ty(module.used_value(slot)));
    module.set_use(slot, poison);
    let mut bundles = module[module.call_site(assume).bundles].to_vec();
    for bundle in &mut bundles {
        let Some(later) = input.checked_sub(bundle.len as usize) else {
            bundle.tag = module.symbol("ignore");
            break;
        };
        input = later;
    }
    module.call_site_mut(assume).bundles = module.bundle_list(&bundles);
}

/// One alloca on its way out.
struct Slot {
    alloca: Inst,
    variables: Variables,
}

struct Promoter<'a> {
    module: &'a mut Module,
    function: Function,
    dominators: &'a DomTree,
    query: Query<'a>,
    assignments: Assignments,
}

/// Replaces promotable allocas of one function by values and phis. No block or edge changes.
pub fn promote_allocas(module: &mut Module, mut allocas: Vec<Inst>, dominators: &DomTree) {
    let Some(function) = allocas.first().and_then(|&first| module.function_of(first)) else {
        return;
    };
    let conditions = wavepass_analysis::Conditions::default();
    let query = Query::new(dominators, &conditions);
    let mut promoter =
        Promoter { module, function, dominators, query, assignments: Assignments::default() };
    let (mut slots, mut phis) = (Vec::new(), NewPhis::default());
    while let Some(&alloca) = allocas.get(slots.len()) {
        promoter.drop_hints(alloca);
        let slot = Slot { alloca, variables: promoter.variables_of(alloca) };
        if promoter.try_without_phis(&slot) {
            // The order in which the rest are taken decides the order of their phis.
            allocas.swap_remove(slots.len());
        } else {
            promoter.place_phis(alloca, slots.len(), &mut phis);
            slots.push(slot);
        }
    }
    if !slots.is_empty() {
        promoter.rename(&slots, &phis);
        slots.iter().for_each(|slot| promoter.erase_slot(slot));
        promoter.finish_phis(phis.in_order);
    }
    promoter.erase_replaced_assignments();
}

impl Promoter<'_> {
    /// Leaves `alloca` with loads and stores only.
    fn drop_hints(&mut self, alloca: Inst) {
        let module = &mut *self.module;
        let is_access =
            |slot: &Use| module.op(module.user(*slot)).is_some_and(|op| op.access().is_some());
        let mut hints: Vec<Use> = module.uses(alloca).filter(|slot| !is_access(slot)).collect();
        let mut casts = Vec::new();
        while let Some(slot) = hints.pop() {
            let Some(user) = module.user(slot).as_inst().filter(|&user| !module.is_erased(user))
            else {
                continue;
            };
            if module.called_intrinsic(user) == Some(Intrinsic::ASSUME) {
                drop_assumed_use(module, slot);
            } else if module.is_unused(user) {
                module.erase_inst(user);
            } else {
                hints.extend(module.uses(user));
                casts.push(user);
            }
        }
        casts.into_iter().for_each(|cast| module.erase_inst(cast));
    }

    /// Replaces `load`, and keeps what its metadata promised where that takes an instruction.
    fn replace_load(&mut self, load: Inst, value: Value) {
        let module = &mut *self.module;
        let promises = |kind| module.attachment(load, kind).is_some();
        if promises(MdKind::NOUNDEF) {
            if module.is_undef_or_poison(value) {
                let nowhere = module.poison(Type::PTR);
                module.build_raw(load).store(Value::TRUE, nowhere, Access::simple(Align::ONE));
            } else if promises(MdKind::NONNULL)
                && !self.query.at(load).facts(module).is_non_zero(value)
            {
                let null = module.null(module.ty(load));
                let mut builder = module.build_raw(module.after(load));
                let is_set = builder.icmp(IntPredicate::Ne, load.into(), null, "");
                builder.call_intrinsic(Intrinsic::ASSUME, &[], &[is_set], "");
            }
        }
        // In unreachable code a load can be its own value. Erasing it then leaves poison.
        module.replace_all_uses(load, value);
        module.erase_inst(load);
    }

    fn place_phis(&mut self, alloca: Inst, slot: usize, phis: &mut NewPhis) {
        let module = &mut *self.module;
        let stores =
            module.inst_users(alloca).filter(|&user| matches!(module[user].op, Op::Store(_)));
        let definitions: Vec<Block> = stores.map(|store| module.block_of(store)).collect();
        let live = live_in_blocks(module, alloca);
        let successors = |block| module.successors(block);
        let mut joins = iterated_frontier(self.dominators, definitions, successors, |block| {
            live.contains(&block)
        });
        joins.arrange_by_key(|&block| module.block_number(block));
        for (version, block) in joins.into_iter().enumerate() {
            let (name, ty) =
                (module.suffixed(alloca, format!(".{version}")), allocated_type(module, alloca));
            let (edges, origin) = (module.predecessors(block).count(), module.origin(alloca));
            let phi = module.build_raw(module.block_start(block)).phi(ty, edges, name);
            module[phi].origin = origin;
            phis.add(phi, slot);
        }
    }

    fn erase_slot(&mut self, slot: &Slot) {
        self.erase_variables(slot);
        // Accesses in unreachable blocks are left with poison.
        self.module.erase_inst(slot.alloca);
    }

    /// Removes the phis that merge one value, and gives the others poison for unreachable edges.
    fn finish_phis(&mut self, mut phis: Vec<Inst>) {
        let module = &mut *self.module;
        loop {
            let before = phis.len();
            phis.retain(|&phi| {
                let Some(value) = simplify_inst(module, phi, &self.query) else { return true };
                module.replace_all_uses(phi, value);
                module.erase_inst(phi);
                false
            });
            if phis.len() == before {
                break;
            }
        }
        for phi in phis {
            let predecessors = module.predecessors(module.block_of(phi));
            let mut missing: Vec<Block> =
                predecessors.filter(|&from| !self.dominators.is_reachable(from)).collect();
            missing.arrange_by_key(|&block| module.block_number(block));
            for from in missing {
                let poison = module.poison(module.ty(phi));
                module.add_incoming(phi, poison, from);
            }
        }
    }
}

/// The blocks at whose start the contents of `alloca` may yet be read.
fn live_in_blocks(module: &Module, alloca: Inst) -> FxHashSet<Block> {
    let mut first_access = rustc_hash::FxHashMap::<Block, Inst>::default();
    let mut defining = FxHashSet::default();
    for access in module.inst_users(alloca) {
        let first = first_access.entry(module.block_of(access)).or_insert(access);
        if *first != access && module.comes_before(access, *first) {
            *first = access;
        }
        defining.extend(matches!(module[access].op, Op::Store(_)).then(|| module.block_of(access)));
    }
    let loads =
        module.inst_users(alloca).filter(|&access| matches!(module[access].op, Op::Load(_)));
    let exposed = loads.filter(|&load| first_access[&module.block_of(load)] == load);
    let mut stack: Vec<Block> = exposed.map(|load| module.block_of(load)).collect();
    let mut live = FxHashSet::default();
    while let Some(block) = stack.pop() {
        if live.insert(block) {
            stack.extend(module.predecessors(block).filter(|from| !defining.contains(from)));
        }
    }
    live
}
