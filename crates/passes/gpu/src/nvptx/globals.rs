//! `generic-to-nvvm`: moves variables out of the generic space, in which PTX cannot declare any.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{CastOp, ConstExpr, Constant, Flags, Inst, Module, Op, Value, Values, Variable};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::nvptx;
use wavepass_transform::copy_global_properties;

pub const PASS: PassEntry = PassEntry::module("generic-to-nvvm", "GenericToNVVMPass", run)
    .describe("Moves variables from the generic address space to the global one");

fn run(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    let handles = image_handles(m);
    let must_move = |&it: &Variable| {
        m.address_space(m.ty(it)) == Some(nvptx::GENERIC)
            && !handles.contains(&it.into())
            && !m.name(it).starts_with(b"llvm.")
    };
    let olds: Vec<Variable> = m.variables().filter(must_move).collect();
    if olds.is_empty() {
        return Ok(Preserved::all());
    }
    let news: Vec<Variable> = olds.iter().map(|&old| copy_to_global_space(m, old)).collect();
    let mut moved = FxHashMap::default();
    for (&old, &new) in olds.iter().zip(&news) {
        moved.insert(old.into(), m.const_cast(CastOp::AddrSpaceCast, new.into(), m.ty(old)));
    }
    let insts: Vec<Inst> = m.definitions().flat_map(|it| m.function_insts(it)).collect();
    for inst in insts {
        for index in 0..m.operands(inst).len() {
            let operand = m.operand(inst, index);
            if operand.is_constant() {
                let operand = rebuild(m, operand, &mut moved);
                m.set_operand(inst, index, operand);
            }
        }
    }
    for (old, new) in olds.into_iter().zip(news) {
        m.replace_all_uses(old, moved[&old.into()]);
        m.take_name(new, old);
        m.erase_global(old);
    }
    Ok(Preserved::none())
}

/// Textures, surfaces and samplers, which are no memory.
fn image_handles(m: &Module) -> FxHashSet<Value> {
    let annotated = m.named_nodes("nvvm.annotations").iter().filter_map(|&node| {
        let (&subject, pairs) = m.md_operands(node).split_first()?;
        let mut keys = pairs.iter().step_by(2).filter_map(|&key| m.md_text(key?));
        keys.any(|key| matches!(key, b"texture" | b"surface" | b"sampler"))
            .then(|| m.md_as_value(subject?))?
    });
    annotated.collect()
}

fn copy_to_global_space(m: &mut Module, old: Variable) -> Variable {
    let new = m.add_variable("", m[old].ty, nvptx::GLOBAL);
    m[new] = m[old].clone();
    m.move_variable(new, Some(old));
    m.set_initializer(new, m.initializer(old));
    copy_global_properties(m, new, old);
    let attachments = m.attachments(old).to_vec();
    m.set_attachments(new, &attachments);
    new
}

/// As in LLVM, an expression that mentions a moved variable loses all its flags but `inbounds`.
fn rebuild(m: &mut Module, constant: Value, moved: &mut FxHashMap<Value, Value>) -> Value {
    if let Some(&known) = moved.get(&constant) {
        return known;
    }
    let expr = match m.constant(constant) {
        Some(Constant::Expr(expr)) => Some((expr.op, expr.flags)),
        Some(Constant::Aggregate | Constant::Splat) => None,
        _ => return constant,
    };
    let old = Values::from_slice(m.operands(constant));
    let new: Values = old.iter().map(|&it| rebuild(m, it, moved)).collect();
    let rebuilt = match expr {
        _ if new == old => constant,
        Some((op, flags)) => {
            let stays_in_bounds = matches!(op, Op::Gep(_)) && flags.contains(Flags::INBOUNDS);
            let flags = if stays_in_bounds { Flags::INBOUNDS } else { Flags::empty() };
            m.const_expr(ConstExpr::new(op, flags), m.ty(constant), &new)
        }
        None => m.const_with_operands(constant, &new),
    };
    moved.insert(constant, rebuilt);
    rebuilt
}
