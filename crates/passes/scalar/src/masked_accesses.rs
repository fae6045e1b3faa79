//! `scalarize-masked-mem-intrin`: does masked loads and stores lane by lane, each under a branch.

use wavepass_ir::{
    Access, Align, ApInt, AttrPlace, BinOp, Block, Builder, CastOp, DomTree, Flags, Function, Inst,
    IntPredicate, Intrinsic, Module, Op, Position, Type, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::{AccessRules, LaneRules, Subtarget};

pub const PASS: PassEntry =
    PassEntry::function("scalarize-masked-mem-intrin", "ScalarizeMaskedMemIntrinPass", run)
        .describe("Turns masked loads, stores, gathers and scatters into branches")
        .subset("the masked instructions of CPUs");

const MAX_SPLAT_DEPTH: u32 = 6;

/// Where the lanes lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// Each at its place in one vector.
    Vector,
    /// Each at an address of its own.
    Scattered,
    /// The enabled ones side by side.
    Packed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Load,
    Store,
    /// A load and a store, with this intrinsic between them, or an `add`.
    Update(Option<Intrinsic>),
}

struct Masked {
    call: Inst,
    layout: Layout,
    action: Action,
    pointer: Value,
    mask: Value,
    /// What is stored, what is added, or what a load gives for the other lanes.
    data: Value,
    align: Align,
}

struct Expander<'a> {
    b: Builder<'a>,
    function: Function,
    dominators: Option<&'a mut DomTree>,
    /// Where lanes branch alike, the mask is tested as an integer.
    tests_bits: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let (target, ptx) = (Subtarget::of(m, function), cx.options.ptx());
    let tests_bits = LaneRules::of(m, function).is_none();
    let accesses: Vec<Masked> =
        m.function_insts(function).filter_map(|it| Masked::of(m, it)).collect();
    let (mut dominators, mut changed) = (cx.analyses.take_cached::<DomTree>(function), false);
    for Masked { call, .. } in accesses {
        // An earlier expansion may have replaced an operand.
        let Some(access) = Masked::of(m, call) else { continue };
        let enabled = known_lanes(m, access.mask);
        let is_native = m.address_space(m.ty(access.pointer)).is_some_and(|space| {
            let rules = AccessRules { target, ptx, space, is_load: access.action == Action::Load };
            access.layout == Layout::Vector
                && rules.takes_constant_mask(m, m.ty(access.data), access.align)
        });
        if !is_native || enabled.is_none() {
            let dominators = dominators.as_mut();
            Expander { b: m.build_at(call), function, dominators, tests_bits }
                .expand(access, enabled);
            changed = true;
        }
    }
    dominators.into_iter().for_each(|tree| cx.analyses.put(function, tree));
    Ok(Preserved::none().and::<DomTree>().if_changed(changed))
}

impl Masked {
    fn of(m: &Module, call: Inst) -> Option<Masked> {
        use Intrinsic as I;
        let update = |with| (Layout::Scattered, Action::Update(with));
        let (layout, action) = match m.called_intrinsic(call)? {
            I::MASKED_LOAD => (Layout::Vector, Action::Load),
            I::MASKED_STORE => (Layout::Vector, Action::Store),
            I::MASKED_GATHER => (Layout::Scattered, Action::Load),
            I::MASKED_SCATTER => (Layout::Scattered, Action::Store),
            I::MASKED_EXPANDLOAD => (Layout::Packed, Action::Load),
            I::MASKED_COMPRESSSTORE => (Layout::Packed, Action::Store),
            I::EXPERIMENTAL_VECTOR_HISTOGRAM_ADD => update(None),
            I::EXPERIMENTAL_VECTOR_HISTOGRAM_UADD_SAT => update(Some(I::UADD_SAT)),
            I::EXPERIMENTAL_VECTOR_HISTOGRAM_UMIN => update(Some(I::UMIN)),
            I::EXPERIMENTAL_VECTOR_HISTOGRAM_UMAX => update(Some(I::UMAX)),
            _ => return None,
        };
        let places = match action {
            Action::Load => [0, 1, 2],
            Action::Store => [1, 2, 0],
            Action::Update(_) => [0, 2, 1],
        };
        let [pointer, mask, data] = places.map(|at| m.operand(call, at));
        let stated = m.attrs_at(m.call_site(call).attrs, AttrPlace::Param(places[0])).align();
        let align = match action {
            Action::Update(_) => m.abi_align(m.ty(data)),
            _ => stated.unwrap_or(Align::from_log2(0)),
        };
        m.fixed_lanes(m.ty(mask)).map(|_| Masked {
            call,
            layout,
            action,
            pointer,
            mask,
            data,
            align,
        })
    }
}

fn known_lanes(m: &mut Module, mask: Value) -> Option<Vec<bool>> {
    let lanes = mask.is_constant().then(|| m.const_elements(mask))??;
    lanes.iter().map(|&lane| Some(m.as_int(lane)?.is_one())).collect()
}

/// Whether all lanes are the first.
fn is_splat(m: &mut Module, vector: Value, depth: u32) -> bool {
    match vector.as_inst().map(|it| m[it].op) {
        _ if !m.is_vector(m.ty(vector)) => false,
        None => {
            vector.is_constant()
                && (m.is_undef_or_poison(vector) || m.splat_value(vector).is_some())
        }
        Some(Op::ShuffleVector(lanes)) => m[lanes].iter().all(|&lane| lane == 0),
        Some(Op::Binary(_) | Op::Select) if depth < MAX_SPLAT_DEPTH => {
            (0..m.operands(vector).len()).all(|at| is_splat(m, m.operand(vector, at), depth + 1))
        }
        _ => false,
    }
}

impl Expander<'_> {
    fn expand(&mut self, access: Masked, enabled: Option<Vec<bool>>) {
        let is_vector = access.layout == Layout::Vector;
        let result = match enabled {
            Some(enabled) if is_vector && !enabled.contains(&false) => self.whole(&access, false),
            Some(enabled) => self.chosen_lanes(&access, &enabled),
            None if is_vector && is_splat(&mut self.b, access.mask, 0) => self.whole(&access, true),
            None => self.tested_lanes(&access),
        };
        if access.action == Action::Load {
            self.b.replace_all_uses(access.call, result);
        }
        self.b.erase_inst(access.call);
    }

    /// One access of all lanes, under a branch on the first if `is_tested`.
    fn whole(&mut self, access: &Masked, is_tested: bool) -> Value {
        let &Masked { call, pointer, mask, data, .. } = access;
        let blocks = is_tested.then(|| {
            let name = self.b.suffixed(mask, ".first");
            let test = self.lane(mask, 0, &name);
            self.enter_branch(access, test)
        });
        let (plain, ty) = (Access::simple(access.align), self.b.ty(data));
        let name = if is_tested { self.b.suffixed(call, ".cond.load") } else { Default::default() };
        let mut result = match access.action {
            Action::Load => self.b.load(ty, pointer, plain, name),
            _ => self.b.store(data, pointer, plain),
        };
        self.b.copy_metadata(result, call);
        if access.action == Action::Load {
            if let Some(blocks) = blocks {
                self.b.go_to(Position::Ahead(call));
                result = self.merge(blocks, result.into(), data, "");
            }
            self.b.take_name(result, call);
        }
        result.into()
    }

    fn chosen_lanes(&mut self, access: &Masked, enabled: &[bool]) -> Value {
        let unpacks = (access.layout, access.action) == (Layout::Packed, Action::Load);
        let ty = self.b.ty(access.data);
        let (mut result, mut done) = (if unpacks { self.b.poison(ty) } else { access.data }, 0);
        for (lane, &is_enabled) in (0..).zip(enabled) {
            if is_enabled {
                let place = if access.layout == Layout::Packed { done } else { lane };
                let is_named = access.layout != Layout::Vector;
                result =
                    self.access_lane(access, lane, (access.pointer, Some(place)), result, is_named);
                done += 1;
            } else if unpacks {
                let element = self.b.scalar_type(ty);
                let (nothing, index) =
                    (self.b.poison(element), self.b.const_u64(Type::I64, lane.into()));
                result = self.b.insert_element(result, nothing, index, format!("Res{lane}"));
            }
        }
        if !unpacks {
            return result;
        }
        let choose =
            |(lane, &is_enabled)| if is_enabled { lane } else { lane + enabled.len() as u32 };
        self.b.shuffle(
            result,
            access.data,
            &(0..).zip(enabled).map(choose).collect::<Vec<u32>>(),
            "",
        )
    }

    fn tested_lanes(&mut self, access: &Masked) -> Value {
        let &Masked { layout, action, mask, mut pointer, data: mut result, .. } = access;
        let lanes = self.b.fixed_lanes(self.b.ty(mask)).unwrap_or(0);
        let bits =
            (self.tests_bits && lanes > 1 && !matches!(action, Action::Update(_))).then(|| {
                let ty = self.b.int_type(lanes);
                self.b.cast(CastOp::BitCast, mask, ty, "scalar_mask")
            });
        for lane in 0..lanes {
            let test = match bits {
                Some(bits) => self.test_bit(bits, lane, lanes),
                None if layout == Layout::Vector => self.lane(mask, lane, b""),
                None => self.lane(mask, lane, format!("Mask{lane}").as_bytes()),
            };
            let blocks = self.enter_branch(access, test);
            let place = (pointer, (layout != Layout::Packed).then_some(lane));
            let loaded = self.access_lane(access, lane, place, result, layout == Layout::Scattered);
            let next = (layout == Layout::Packed && lane + 1 < lanes)
                .then(|| self.element(access, pointer, 1));
            let rest = self.b.block_of(access.call);
            self.b.set_name(rest, "else");
            self.b.go_to(Position::Ahead(access.call));
            if action == Action::Load {
                result = self.merge(blocks, loaded, result, "res.phi.else").into();
            }
            pointer = next
                .map_or(pointer, |next| self.merge(blocks, next, pointer, "ptr.phi.else").into());
        }
        result
    }

    fn test_bit(&mut self, bits: Value, lane: u32, lanes: u32) -> Value {
        let place = if self.b.data_layout.is_big_endian() { lanes - 1 - lane } else { lane };
        let [bit, zero] = [ApInt::one_bit_set(lanes, place), ApInt::zero(lanes)]
            .map(|it| self.b.const_ap_int(it));
        let masked = self.b.binary(BinOp::And, bits, bit, "");
        self.b.icmp(IntPredicate::Ne, masked, zero, "")
    }

    /// Accesses one lane, `offset` elements after `base`. Returns `result` with what was loaded.
    fn access_lane(
        &mut self,
        access: &Masked,
        lane: u32,
        (base, offset): (Value, Option<u32>),
        result: Value,
        is_named: bool,
    ) -> Value {
        let name = |stem| if is_named { format!("{stem}{lane}").into_bytes() } else { Vec::new() };
        let ty = self.b.scalar_type(self.b.ty(access.data));
        let stored =
            (access.action == Action::Store).then(|| self.lane(access.data, lane, &name("Elt")));
        let (pointer, align) = match access.layout {
            Layout::Scattered => (self.lane(base, lane, &name("Ptr")), access.align),
            _ => (
                offset.map_or(base, |offset| self.element(access, base, offset)),
                access.align.at_offset(self.b.primitive_bits(ty) / 8),
            ),
        };
        let b = &mut self.b;
        let value = stored
            .unwrap_or_else(|| b.load(ty, pointer, Access::simple(align), name("Load")).into());
        let value = match access.action {
            Action::Store => value,
            Action::Update(None) => b.binary(BinOp::Add, value, access.data, ""),
            Action::Update(Some(with)) => {
                b.call_intrinsic(with, &[ty], &[value, access.data], "").into()
            }
            Action::Load => {
                let index = b.const_u64(Type::I64, lane.into());
                return b.insert_element(result, value, index, name("Res"));
            }
        };
        b.store(value, pointer, Access::simple(align));
        result
    }

    fn lane(&mut self, vector: Value, lane: u32, name: &[u8]) -> Value {
        let index = self.b.const_u64(Type::I64, lane.into());
        self.b.extract_element(vector, index, name)
    }

    fn element(&mut self, access: &Masked, base: Value, offset: u32) -> Value {
        let (ty, offset) = (
            self.b.scalar_type(self.b.ty(access.data)),
            self.b.const_u64(Type::I32, offset.into()),
        );
        self.b.gep(ty, &[base, offset], Flags::INBOUNDS, "")
    }

    /// Goes into a new block before the call, which runs if `test` holds. Returns it, and the block
    /// that skips it.
    fn enter_branch(&mut self, access: &Masked, test: Value) -> [Block; 2] {
        let name = match access.action {
            Action::Load => "cond.load",
            Action::Store => "cond.store",
            Action::Update(_) => "cond.histogram.update",
        };
        let b = &mut self.b;
        let head = b.block_of(access.call);
        let rest = b.split_block(access.call.into(), "");
        let (body, jump) = (b.add_block(self.function, name, Some(rest)), b.terminator(head));
        b.go_to(Position::End(body));
        let onward = b.jump(rest);
        b.go_to(Position::End(head));
        b.branch(test, body, rest);
        b.erase_inst(jump);
        b.go_to(onward.into());
        if let Some(tree) = self.dominators.as_mut().filter(|tree| tree.is_reachable(head)) {
            let below = tree.children(head).to_vec();
            tree.add_block(body, head);
            tree.add_block(rest, head);
            below.into_iter().for_each(|block| tree.set_idom(block, rest));
        }
        [body, head]
    }

    fn merge(
        &mut self,
        [body, head]: [Block; 2],
        taken: Value,
        skipped: Value,
        name: &str,
    ) -> Inst {
        let ty = self.b.ty(taken);
        let phi = self.b.phi(ty, 2, name);
        self.b.add_incoming(phi, taken, body);
        self.b.add_incoming(phi, skipped, head);
        phi
    }
}
