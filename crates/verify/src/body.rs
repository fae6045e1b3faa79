//! Walks a function's body: the shape of its blocks, its phis, and where each value may be used.

use std::cell::OnceCell;

use wavepass_ir::{Block, Bundles, Def, DomTree, Function, Inst, Module, Op, Type, Use, Value};

use crate::exceptions::Exceptions;
use crate::{Check, Fault, Located, Verifier, convergence, instructions, lossy, require};

const AMDGPU_PRIVATE_SPACE: u32 = 5;

/// What is known about the body being checked.
struct Body<'m> {
    m: &'m Module,
    function: Function,
    /// Many functions never need it.
    dom: OnceCell<DomTree>,
    exceptions: Exceptions<'m>,
    has_convergence_tokens: bool,
}

impl Verifier<'_> {
    pub(crate) fn check_body(&mut self, function: Function) -> Result<(), Fault> {
        let m = self.m;
        for block in m.blocks(function) {
            check_block(m, function, block).at(m, block)?;
        }
        let (dom, exceptions) = (OnceCell::new(), Exceptions::new(m, function));
        let body = &mut Body { m, function, dom, exceptions, has_convergence_tokens: false };
        for block in m.blocks(function) {
            check_phis(m, block)?;
            for inst in m.insts(block) {
                self.check_inst(body, block, inst).at(m, inst)?;
            }
        }
        body.exceptions.finish()?;
        if body.has_convergence_tokens {
            convergence::check(m, function, body.dom())?;
        }
        Ok(())
    }

    fn check_inst(&mut self, body: &mut Body, block: Block, inst: Inst) -> Check {
        let m = self.m;
        let (op, ty) = (m[inst].op, m.ty(inst));
        check_place(m, inst, op)?;
        require!(
            ty != Type::VOID || !m.has_name(inst),
            "an instruction without a result has no name"
        );
        require!(
            ty == Type::VOID || m.is_first_class(ty),
            "no instruction can give a value of this type"
        );
        require!(ty != Type::METADATA || op.call_site().is_some(), "only a call can give metadata");
        for slot in m.operand_uses(inst.into()) {
            self.check_operand(body, block, inst, slot)?;
        }
        match op {
            Op::Call(site) | Op::CallBr(site) | Op::Invoke(site) => {
                self.check_call(body.function, inst, site)?;
                body.has_convergence_tokens |= (site.bundles != Bundles::NONE || ty == Type::TOKEN)
                    && convergence::is_controlled(m, inst);
                if let Op::Invoke(_) = op {
                    body.exceptions.check(inst)?;
                }
            }
            Op::Resume | Op::CleanupRet | Op::CatchRet => body.exceptions.check(inst)?,
            _ if op.is_eh_pad() => body.exceptions.check(inst)?,
            Op::Alloca { .. } if self.triple.is_amdgpu() => {
                instructions::check(m, body.function, inst)?;
                require!(
                    m.address_space(ty) == Some(AMDGPU_PRIVATE_SPACE),
                    "on AMDGPU an 'alloca' must be in address space 5: add ', addrspace(5)'"
                );
            }
            _ => instructions::check(m, body.function, inst)?,
        }
        self.check_records(body.function, inst)?;
        self.check_attachments(inst)
    }

    #[inline]
    fn check_operand(&mut self, body: &Body, block: Block, inst: Inst, slot: Use) -> Check {
        let m = self.m;
        let value = m.used_value(slot);
        require!(value != Value::VACANT && !m.is_erased(value), "an operand has been deleted");
        match value.def() {
            Def::Inst(def) => body.check_use(def, block, inst, slot)?,
            Def::Arg(_) | Def::Block(_) => {
                require!(
                    m.function_of(value) == Some(body.function),
                    "an operand is in another function"
                );
            }
            Def::Asm(_) => require!(m.is_callee_use(slot), "inline assembly can only be called"),
            Def::Const(_) => self.check_constant(value)?,
            Def::Placeholder(_) => return Err("an operand was never defined".to_owned()),
            Def::Function(_) | Def::Variable(_) | Def::Alias(_) | Def::MetadataArg(_) => {}
        }
        Ok(())
    }
}

impl Body<'_> {
    fn dom(&self) -> &DomTree {
        self.dom.get_or_init(|| DomTree::new(self.m, self.function))
    }

    #[inline]
    fn check_use(&self, def: Inst, block: Block, user: Inst, slot: Use) -> Check {
        let m = self.m;
        require!(m.is_placed(def), "an operand is in no block");
        let home = m.block_of(def);
        let plainly_defined = match home == block {
            true => m[user].op != Op::Phi && m.comes_before(def, user),
            false => home == m.entry_block(self.function) && !matches!(m[def].op, Op::Invoke(_)),
        };
        if plainly_defined {
            return Ok(());
        }
        require!(m.function_of(home) == Some(self.function), "an operand is in another function");
        if self.dom().dominates_use(m, def, slot) {
            return Ok(());
        }
        require!(def != user || m[user].op == Op::Phi, "only a phi can use its own result");
        let operand = m.operand_index(slot) + 1;
        let name = label(m, def.into()).unwrap_or_else(|| format!("operand {operand}"));
        Err(format!(
            "{name} is not defined on every path to this use: its definition must dominate it"
        ))
    }
}

fn label(m: &Module, value: Value) -> Option<String> {
    m.has_name(value).then(|| format!("'%{}'", lossy(m.name(value))))
}

/// What the walks over the control-flow graph rely on.
fn check_block(m: &Module, function: Function, block: Block) -> Check {
    let Some(terminator) = m.find_terminator(block) else {
        return Err("this block does not end in a terminator".to_owned());
    };
    let is_ours =
        |target: Value| target.as_block().is_some() && m.function_of(target) == Some(function);
    require!(
        m.successor_uses(terminator).all(|slot| is_ours(m.used_value(slot))),
        "this block branches to something that is not a block of its function"
    );
    require!(
        m.inst_users(block).all(|user| m.function_of(user) == Some(function)),
        "this block is used from outside its function"
    );
    if block == m.entry_block(function) {
        require!(m.predecessors(block).next().is_none(), "nothing may branch to the entry block");
        require!(
            !m.block_address_of(block).is_some_and(|address| m.is_constant_live(address)),
            "'blockaddress' cannot name the entry block"
        );
    }
    Ok(())
}

#[inline]
fn check_place(m: &Module, inst: Inst, op: Op) -> Check {
    if op == Op::Phi {
        let grouped = m.prev_inst(inst).is_none_or(|prev| m[prev].op == Op::Phi);
        require!(grouped, "a phi must come before every other instruction of its block");
    } else if op.is_terminator() {
        require!(m.next_inst(inst).is_none(), "a terminator must end its block");
    }
    Ok(())
}

fn check_phis(m: &Module, block: Block) -> Result<(), Fault> {
    if m.phis(block).next().is_none() {
        return Ok(());
    }
    let mut edges: Vec<Block> = m.predecessors(block).collect();
    edges.sort_unstable();
    let mut entries = Vec::with_capacity(edges.len());
    m.phis(block).try_for_each(|phi| {
        entries.clear();
        entries.extend(m.incoming_blocks(phi).zip(m.operands(phi).iter().copied()));
        entries.sort_unstable();
        check_phi(m, &entries, &edges).at(m, phi)
    })
}

/// Both lists are sorted by block.
fn check_phi(m: &Module, entries: &[(Block, Value)], edges: &[Block]) -> Check {
    let name =
        |block: Block| label(m, block.into()).unwrap_or_else(|| "a numbered block".to_owned());
    let agreed = entries.iter().zip(edges).take_while(|(entry, edge)| entry.0 == **edge).count();
    match (entries.get(agreed).map(|entry| entry.0), edges.get(agreed)) {
        (None, None) => {}
        (Some(from), edge) if edge.is_none_or(|&edge| from < edge) => {
            return Err(format!("this phi has an entry for {} with no edge to match", name(from)));
        }
        _ => return Err(format!("this phi has no entry for an edge from {}", name(edges[agreed]))),
    }
    for pair in entries.windows(2) {
        let from = pair[0].0;
        require!(
            from != pair[1].0 || pair[0] == pair[1],
            "this phi has two values for {}",
            name(from)
        );
    }
    Ok(())
}
