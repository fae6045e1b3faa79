//! `sroa`: cuts each alloca along the lines that its accesses draw, and promotes the pieces.
//!
//! The accesses are [`slices`] of the alloca. Those that overlap form [`partitions`]. Each
//! partition gets a type ([`choose_type`]) and an alloca of its own, to which its accesses are
//! moved ([`rewrite`]).

mod aggregates;
mod assignments;
mod choose_type;
mod convert;
mod debug;
mod forward;
mod partitions;
mod presplit;
mod rewrite;
mod slices;
mod speculate;
mod transfers;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Align, Function, Inst, Module, Op, Type, Use, Value, Values};
use wavepass_pipeline::{
    Context, FunctionPass, KEEP_AMDGPU_LOAD_METADATA, Parameters, PassEntry, PassResult, Switch,
};
use wavepass_transform::{
    CfgEditor, allocated_type, declares_of, drop_assumed_use, is_promotable, is_trivially_dead,
    promote_allocas, remove_redundant_records,
};

use self::assignments::Links;
use self::debug::Piece;
use self::partitions::{Partition, partitions};
use self::rewrite::Rewriter;
use self::slices::{Reach, Slices};
use self::speculate::SelectAccess;

pub const PASS: PassEntry =
    PassEntry::function_with("sroa", "SROAPass", &["modify-cfg", "preserve-cfg"], build)
        .describe("Splits allocas of aggregates into scalars, and turns those into SSA values")
        .defaults("modify-cfg|preserve-cfg")
        .subset("merging vector stores into a tree of shuffles")
        .switches(&[&SKIP_PROMOTION]);

const SKIP_PROMOTION: Switch =
    Switch::flag("sroa-skip-mem2reg", "Makes sroa split allocas, but leave the pieces in memory");

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let preserve_cfg = parameters.has("preserve-cfg");
    Ok(Box::new(move |cx, function| run(cx, function, preserve_cfg)))
}

/// Erased instructions stay in these sets, and are skipped when they come up.
type InstSet = IndexSet<Inst, FxBuildHasher>;

#[derive(Default)]
struct Work {
    preserve_cfg: bool,
    keep_amdgpu_hints: bool,
    cfg: CfgEditor,
    links: Links,
    allocas: InstSet,
    /// Allocas whose address is stored in one that is about to be promoted.
    after_promotion: InstSet,
    promotable: InstSet,
    dead: Vec<Inst>,
    phis: InstSet,
    selects: IndexMap<Inst, Vec<SelectAccess>, FxBuildHasher>,
}

fn run(cx: &mut Context, function: Function, preserve_cfg: bool) -> PassResult {
    let version = cx.module[function].version();
    let keep_amdgpu_hints = cx.options.flag(&KEEP_AMDGPU_LOAD_METADATA);
    let cfg = CfgEditor::keeping_dominators(cx.module, function, &mut cx.analyses);
    let links = Links::of(cx.module, function);
    let mut work = Work { cfg, links, preserve_cfg, keep_amdgpu_hints, ..Work::default() };
    for inst in cx.module.insts(cx.module.entry_block(function)) {
        match cx.module[inst].op {
            Op::Alloca { ty, .. }
                if cx.module.is_scalable(ty) && is_promotable(cx.module, inst) =>
            {
                work.promotable.insert(inst)
            }
            Op::Alloca { .. } => work.allocas.insert(inst),
            _ => false,
        };
    }
    while !work.allocas.is_empty() || !work.promotable.is_empty() {
        while let Some(alloca) = work.allocas.pop() {
            work.visit(cx.module, alloca);
            work.erase_dead(cx.module);
        }
        let promotable: Vec<Inst> =
            work.promotable.drain(..).filter(|&it| !cx.module.is_erased(it)).collect();
        if !promotable.is_empty() && !cx.options.flag(&SKIP_PROMOTION) {
            promote_allocas(cx.module, promotable, work.cfg.dominators());
        }
        work.allocas = std::mem::take(&mut work.after_promotion);
    }
    let tracks_assignments =
        cx.module.module_flag_int("debug-info-assignment-tracking").is_some_and(|on| on != 0);
    if tracks_assignments && cx.module[function].version() != version {
        for block in cx.module.blocks(function).collect::<Vec<_>>() {
            remove_redundant_records(cx.module, block);
        }
    }
    let preserved = work.cfg.finish(function, &mut cx.analyses);
    Ok(preserved.if_changed(cx.module[function].version() != version))
}

fn alloca_align(module: &Module, alloca: Inst) -> Align {
    match module[alloca].op {
        Op::Alloca { align, .. } => align,
        _ => Align::ONE,
    }
}

/// The alloca that `pointer` points into, by way of `inbounds` offsets.
fn alloca_under(module: &Module, pointer: Value) -> Option<Inst> {
    let base = module.strip_in_bounds_offsets(pointer).as_inst();
    base.filter(|&base| matches!(module[base].op, Op::Alloca { .. }))
}

impl Work {
    fn visit(&mut self, module: &mut Module, alloca: Inst) {
        if module.is_erased(alloca) {
            return;
        } else if module.is_unused(alloca) {
            return module.erase_inst(alloca);
        }
        let ty = allocated_type(module, alloca);
        let is_single = module.as_u64(module.operand(alloca, 0)) == Some(1);
        if !is_single || module.is_scalable(ty) || module.alloc_size(ty) == 0 {
            return;
        }
        aggregates::split_accesses(module, &mut self.links, alloca);
        let mut slices = Slices::of(module, alloca);
        match slices.reach {
            Reach::Escapes => return,
            Reach::ReadElsewhere => return forward::forward_stores(module, alloca, &slices.all),
            Reach::Known => {}
        }
        for &user in &slices.dead_users {
            module.operand_uses(user.into()).for_each(|slot| self.clobber(module, slot));
            let poison = module.poison(module.ty(user));
            module.replace_all_uses(user, poison);
            self.dead.push(user);
        }
        slices.dead_operands.iter().for_each(|&slot| self.clobber(module, slot));
        if !slices.all.is_empty() {
            self.split(module, alloca, &mut slices);
        }
        while let Some(phi) = self.phis.pop() {
            speculate::load_before_phi(module, phi);
        }
        while let Some((select, accesses)) = self.selects.pop() {
            speculate::access_before_select(module, &mut self.cfg, select, &accesses);
        }
    }

    fn clobber(&mut self, module: &mut Module, slot: Use) {
        let old = module.used_value(slot);
        let poison = module.poison(module.ty(old));
        module.set_use(slot, poison);
        self.note_if_dead(module, old);
    }

    fn note_if_dead(&mut self, module: &Module, value: Value) {
        self.dead.extend(value.as_inst().filter(|&inst| is_trivially_dead(module, inst)));
    }

    fn erase_dead(&mut self, module: &mut Module) {
        while let Some(inst) = self.dead.pop() {
            if module.is_erased(inst) {
                continue;
            }
            if let Op::Alloca { .. } = module[inst].op {
                declares_of(module, inst)
                    .into_iter()
                    .for_each(|record| module.erase_record(record));
            }
            self.links.erase_records(module, inst);
            if module.ty(inst) != Type::VOID {
                let undef = module.undef(module.ty(inst));
                module.replace_all_uses(inst, undef);
            }
            for (index, operand) in
                Values::from_slice(module.operands(inst)).into_iter().enumerate()
            {
                module.set_operand(inst, index, Value::VACANT);
                self.note_if_dead(module, operand);
            }
            module.erase_inst(inst);
        }
    }

    fn split(&mut self, module: &mut Module, alloca: Inst, slices: &mut Slices) {
        presplit::split_copies(self, module, slices);
        slices.pin_accesses_that_cut_others(module);
        let mut pieces = Vec::new();
        for partition in partitions(&slices.all) {
            let piece = self.rewrite_partition(module, alloca, &partition, &slices.assumed);
            if piece != alloca {
                let bits = module
                    .size_in_bits(allocated_type(module, piece))
                    .min(partition.size().saturating_mul(8));
                pieces.push(Piece {
                    alloca: piece,
                    offset: partition.start.saturating_mul(8),
                    bits,
                });
            }
        }
        debug::describe_pieces(module, &mut self.links, alloca, &pieces);
    }

    /// Returns the alloca that holds the partition now, which may be `old`.
    fn rewrite_partition(
        &mut self,
        module: &mut Module,
        old: Inst,
        partition: &Partition,
        assumed: &[Use],
    ) -> Inst {
        let (ty, form) = choose_type::for_partition(module, allocated_type(module, old), partition);
        let is_unchanged = ty == allocated_type(module, old) && partition.start == 0;
        let alloca = if is_unchanged { old } else { new_alloca(module, old, ty, partition) };

        let waiting = self.after_promotion.len();
        let outcome = Rewriter::run(self, module, alloca, old, form, partition);
        let selects: Option<Vec<_>> = (outcome.selects.iter())
            .map(|&select| {
                Some((select, speculate::plan_select(module, select, self.preserve_cfg)?))
            })
            .collect();
        let can_speculate =
            outcome.phis.iter().all(|&phi| speculate::can_load_before_phi(module, phi));
        let Some(selects) = selects.filter(|_| outcome.promotable && can_speculate) else {
            self.after_promotion.truncate(waiting);
            self.allocas.extend((!is_unchanged).then_some(alloca));
            return alloca;
        };
        for &slot in assumed {
            let pointer = module.used_value(slot);
            drop_assumed_use(module, slot);
            self.note_if_dead(module, pointer);
        }
        if outcome.phis.is_empty() && selects.is_empty() {
            self.promotable.insert(alloca);
        } else {
            self.phis.extend(outcome.phis);
            selects
                .into_iter()
                .for_each(|(select, plan)| _ = self.selects.entry(select).or_insert(plan));
            self.allocas.insert(alloca);
        }
        alloca
    }
}

fn new_alloca(module: &mut Module, old: Inst, ty: Type, partition: &Partition) -> Inst {
    let needed = alloca_align(module, old).at_offset(partition.start);
    let align = if needed <= module.abi_align(ty) { module.preferred_align(ty) } else { needed };
    let name = module.suffixed(old, format!(".sroa.{}", partition.index));
    let space = module.address_space(module.ty(old)).unwrap_or(0);
    module.build_at(old).alloca(ty, space, align, name)
}
