//! `infer-address-spaces`: moves accesses through flat pointers to the space that they must be in.
//!
//! Each pointer whose space is known gets a twin in that space. Its users then take the twin, or a
//! cast of it back to flat.

mod constants;
mod intrinsics;
mod twins;
mod users;

use rustc_hash::FxHashMap;
use wavepass_analysis::{AddressSpaces, PointerRules};
use wavepass_ir::{DomTree, Function, Inst, Module, Type, Value};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::Subtarget;
use wavepass_transform::erase_if_dead;

pub const PASS: PassEntry =
    PassEntry::function("infer-address-spaces", "InferAddressSpacesPass", run)
        .describe("Replaces flat pointers with pointers into the space that they must be in")
        .switches(&[&ZERO_IS_FLAT]);

const ZERO_IS_FLAT: Switch = Switch::flag(
    "assume-default-is-flat-addrspace",
    "Makes infer-address-spaces take address space 0 for the flat one",
);

struct Rewriter<'a> {
    m: &'a mut Module,
    function: Function,
    spaces: &'a AddressSpaces,
    twins: FxHashMap<Value, Value>,
    /// What each value that has lost all its uses was replaced with. It may be somebody's twin.
    replaced: FxHashMap<Value, Value>,
    /// What constants become inside other constants.
    remapped: FxHashMap<Value, Value>,
    maybe_dead: Vec<Inst>,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let target = Subtarget::of(cx.module, function);
    let flat = cx
        .options
        .flag(&ZERO_IS_FLAT)
        .then_some(0)
        .or(target.flat_address_space(cx.module[function].conv));
    let Some(flat) = flat else { return Ok(Preserved::all()) };
    let dominators = cx.analyses.cached::<DomTree>(function);
    let spaces = &AddressSpaces::infer(
        cx.module,
        function,
        PointerRules { target, flat },
        dominators.as_deref(),
    );

    let (twins, replaced, remapped, maybe_dead) = Default::default();
    let mut rewriter =
        Rewriter { m: cx.module, function, spaces, twins, replaced, remapped, maybe_dead };
    if let Some(pointer) = rewriter.make_twins() {
        let reason = "it infers the space of this pointer, but cannot compute it there";
        cx.host.warn(Message::llvm_aborts(reason).at(rewriter.m.origin(pointer)));
    }
    for &pointer in &spaces.pointers {
        if let Some(twin) = rewriter.twin(pointer) {
            rewriter.replace_pointer(pointer, twin);
        }
    }
    for inst in rewriter.maybe_dead {
        if !rewriter.m.is_erased(inst) {
            erase_if_dead(rewriter.m, inst);
        }
    }
    Ok(Preserved::cfg().if_changed(!rewriter.twins.is_empty()))
}

impl Rewriter<'_> {
    fn twin(&self, pointer: Value) -> Option<Value> {
        std::iter::successors(self.twins.get(&pointer), |twin| self.replaced.get(twin))
            .last()
            .copied()
    }

    /// The type of `pointer`, moved to `space`.
    fn type_in(&self, pointer: Value, space: u32) -> Type {
        self.m.with_scalar_type(self.m.ty(pointer), self.m.ptr_type(space))
    }

    fn space_of(&self, pointer: Value) -> u32 {
        PointerRules::space_of(self.m, pointer).expect("the value is a pointer")
    }

    fn replace_value(&mut self, old: Inst, new: Value) {
        if new != old {
            self.m.replace_all_uses(old, new);
            self.replaced.insert(old.into(), new);
        }
    }
}
