//! `reg2mem`: puts each phi, and each value that leaves its block, into an alloca.

use wavepass_analysis::Loops;
use wavepass_ir::{
    Access, Block, CastOp, DomTree, Function, Inst, Module, Op, Position, Type, Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::CfgEditor;

pub const PASS: PassEntry = PassEntry::function("reg2mem", "RegToMemPass", run)
    .describe("Puts phis, and values that leave their block, into allocas")
    .subset("the phis of a block that holds a `catchswitch`, which stay");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let mut editor = CfgEditor::keeping_loops(m, function, &mut cx.analyses);
    for from in m.blocks(function).collect::<Vec<_>>() {
        for index in 0..m.successor_count(m.terminator(from)) {
            editor.split_critical_edge(m, from, m.successor(m.terminator(from), index));
        }
    }
    _ = editor.finish(function, &mut cx.analyses);

    let (entry, zero) = (m.entry_block(function), m.null(Type::I32));
    let is_slot =
        |m: &Module, it: Inst| matches!(m[it].op, Op::Alloca { .. }) && m.block_of(it) == entry;
    let first = m.insts(entry).find(|&inst| !is_slot(m, inst)).unwrap_or(m.terminator(entry));
    let cast = Op::Cast(CastOp::BitCast);
    let position = if m.prev_inst(first).is_none() { Position::Ahead(first) } else { first.into() };
    let marker = m.build_raw(position).inst(cast, Type::I32, &[zero], "reg2mem alloca point");
    let travels = |&inst: &Inst| {
        let is_remote = |user: Inst| m[user].op == Op::Phi || m.block_of(user) != m.block_of(inst);
        m.is_sized(m.ty(inst)) && m.inst_users(inst).any(is_remote) && !is_slot(m, inst)
    };
    let is_movable =
        |m: &Module, it: Inst| has_room(m, it) && m.inst_users(it).all(|it| has_room(m, it));
    let values = m.function_insts(function).rev().filter(travels).filter(|&it| is_movable(m, it));
    values.collect::<Vec<_>>().into_iter().for_each(|inst| spill_value(m, inst, marker));
    let phis =
        m.function_insts(function).rev().filter(|&it| m[it].op == Op::Phi && has_room(m, it));
    phis.collect::<Vec<_>>().into_iter().for_each(|phi| spill_phi(m, phi, marker));
    Ok(Preserved::none().and::<DomTree>().and::<Loops>())
}

/// Nothing but phis may stand in the block of a `catchswitch`.
fn has_room(m: &Module, inst: Inst) -> bool {
    let is_open = |block: Block| !m[m.terminator(block)].op.is_eh_pad();
    is_open(m.block_of(inst)) && (m[inst].op != Op::Phi || m.incoming_blocks(inst).all(is_open))
}

/// The alloca for one value.
struct Slot {
    of: Inst,
    address: Value,
    access: Access,
}

impl Slot {
    fn new(m: &mut Module, of: Inst, marker: Inst) -> Slot {
        let (ty, space) = (m.ty(of), m.data_layout.alloca_address_space());
        let (align, name) = (m.preferred_align(ty), m.suffixed(of, ".reg2mem"));
        let address = m.build_raw(marker).alloca(ty, space, align, name).into();
        Slot { of, address, access: Access::simple(m.abi_align(ty)) }
    }

    fn load(&self, m: &mut Module, position: Position) -> Inst {
        let (ty, name) = (m.ty(self.of), m.suffixed(self.of, ".reload"));
        m.build_raw(position).load(ty, self.address, self.access, name)
    }

    fn store(&self, m: &mut Module, value: Value, position: Position) {
        m.build_raw(position).store(value, self.address, self.access);
    }
}

/// The first place after `inst` that can take another instruction.
fn place_after(m: &Module, inst: Inst) -> Position {
    let mut later = std::iter::successors(m.next_inst(inst), |&it| m.next_inst(it));
    let next = later.find(|&it| m[it].op != Op::Phi && !m[it].op.is_eh_pad());
    next.map_or(Position::End(m.block_of(inst)), Position::Before)
}

fn spill_value(m: &mut Module, inst: Inst, marker: Inst) {
    let slot = Slot::new(m, inst, marker);
    while let Some(user) = m.first_use(inst).and_then(|first| m.user(first).as_inst()) {
        if m[user].op != Op::Phi {
            let load = slot.load(m, user.into());
            m.replace_operand(user, inst, load);
            continue;
        }
        for index in 0..m.operands(user).len() {
            if m.operand(user, index) == inst {
                let from = m.incoming_block(user, index);
                let load = slot.load(m, m.terminator(from).into());
                m.set_incoming_value(user, from, load.into());
            }
        }
    }
    let places: Vec<Position> = match m[inst].op {
        Op::Invoke(_) => vec![m.first_insertion_point(m.successor(inst, 0))],
        Op::CallBr(_) => m.targets(inst).map(|to| m.first_insertion_point(to)).collect(),
        _ => vec![place_after(m, inst)],
    };
    places.into_iter().for_each(|position| slot.store(m, inst.into(), position));
}

fn spill_phi(m: &mut Module, phi: Inst, marker: Inst) {
    if !m.is_unused(phi) {
        let slot = Slot::new(m, phi, marker);
        for (value, from) in m.incoming(phi).collect::<Vec<_>>() {
            slot.store(m, value, m.terminator(from).into());
        }
        let load = slot.load(m, place_after(m, phi));
        m.replace_all_uses(phi, load);
    }
    m.erase_inst(phi);
}
