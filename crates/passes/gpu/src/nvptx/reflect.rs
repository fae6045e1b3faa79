//! `nvvm-reflect`: answers the questions that CUDA's library asks about the compilation.

use wavepass_analysis::fold::fold_inst;
use wavepass_ir::{Constant, Inst, Module, Op, Value};
use wavepass_pipeline::{
    Context, Message, ModulePass, Parameters, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_transform::{fold_terminator, is_trivially_dead};

/// As in LLVM, only a default pipeline tells the pass of the processor.
pub const PASS: PassEntry =
    PassEntry::module_with("nvvm-reflect", "NVVMReflectPass", &["for-processor"], build)
        .describe("Replaces calls of __nvvm_reflect with constants, and folds what uses them")
        .switches(&[&ENABLE, &ADD]);

const ENABLE: Switch = Switch::flag("nvvm-reflect-enable", "With false, nvvm-reflect does nothing");
const ADD: Switch =
    Switch::text("nvvm-reflect-add", "name=number", "Gives __nvvm_reflect an answer for a name");

const ASKERS: [&str; 3] = ["__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"];

fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let knows_processor = parameters.has("for-processor");
    Ok(Box::new(move |cx| run(cx, knows_processor)))
}

fn run(cx: &mut Context, knows_processor: bool) -> PassResult {
    let (m, options) = (&mut *cx.module, cx.options);
    if !options.flag_or(&ENABLE, true) {
        return Ok(Preserved::all());
    }
    let mut answers = vec![
        ("__CUDA_ARCH", if knows_processor { options.ptx().model.saturating_mul(10) } else { 0 }),
        ("__CUDA_FTZ", m.module_flag_int("nvvm-reflect-ftz").unwrap_or(0) as u32),
    ];
    for text in options.every(&ADD) {
        let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
        let answer = pair.and_then(|(name, number)| Some((name, number.trim().parse().ok()?)));
        answers.push(answer.ok_or_else(|| {
            Message::new(format!("-nvvm-reflect-add needs name=number, but has '{text}'"))
        })?);
    }
    for name in ASKERS {
        let Some(asker) = m.find_function(name) else { continue };
        for user in m.users(asker).collect::<Vec<_>>() {
            let Some((call, question)) = question_of(m, user) else {
                let reason = format!("{name} can only be called, with one constant string");
                return Err(Message::llvm_aborts(reason).at(m.origin(user)));
            };
            let answer = answers.iter().rfind(|(name, _)| name.as_bytes() == question);
            let answer = m.const_u64(m.ty(call), answer.map_or(0, |&(_, it)| it.into()));
            spread(m, call, answer);
            m.erase_inst(call);
        }
        m.erase_global(asker);
    }
    Ok(Preserved::none())
}

fn question_of(m: &Module, user: Value) -> Option<(Inst, &[u8])> {
    let call =
        user.as_inst().filter(|&it| matches!(m[it].op, Op::Call(_)) && m.is_int(m.ty(it)))?;
    let &[argument, _] = m.operands(call) else { return None };
    let text = m.strip_pointer_casts(argument).as_variable().and_then(|it| m.initializer(it));
    let Constant::Bytes(bytes) = m.constant(text?)? else { return None };
    Some((call, bytes.strip_suffix(&[0]).filter(|it| !it.is_empty() && !it.contains(&0))?))
}

/// Folds all that follows from the answer, so that no branch is left to code for other processors.
fn spread(m: &mut Module, call: Inst, answer: Value) {
    let mut pending: Vec<Inst> = m.inst_users(call).collect();
    m.replace_all_uses(call, answer);
    while let Some(inst) = pending.pop() {
        if m.is_erased(inst) {
            continue;
        }
        if let Some(constant) = fold_inst(m, inst) {
            pending.extend(m.inst_users(inst));
            m.replace_all_uses(inst, constant);
            if is_trivially_dead(m, inst) {
                m.erase_inst(inst);
            }
        } else if m[inst].op.is_terminator() {
            fold_terminator(m, m.block_of(inst), false);
        }
    }
}
