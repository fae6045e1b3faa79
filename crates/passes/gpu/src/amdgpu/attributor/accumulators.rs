//! `"amdgpu-agpr-alloc"`: how many accumulation registers a function cannot do without.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    ConstraintKind, Function, Inst, Intrinsic, Module, Visit, depth_first, strongly_connected,
};
use wavepass_pipeline::Message;
use wavepass_target::{Feature, Numbers};

use super::Subjects;
use super::calls::Call;
use crate::amdgpu::abi::{refuse_attribute, set_string_attr};

const KEY: &str = "amdgpu-agpr-alloc";
const ALL_REGISTERS: u32 = 256;
const UNKNOWN: u32 = u32::MAX;

pub(super) fn count(m: &mut Module, subjects: &Subjects) -> Result<(), Message> {
    let has_them = subjects.iter().filter(|(_, it)| it.gpu.has(Feature::GFX90A_INSTS));
    let roots: Vec<Function> = has_them.map(|(&function, _)| function).collect();
    let mut counts = FxHashMap::<Function, u32>::default();
    for &function in subjects.keys().filter(|_| !roots.is_empty()) {
        let given = Numbers(m, function).pair(KEY, Some(UNKNOWN));
        if given.map_err(|it| refuse_attribute(m, function, it))?.is_some_and(|it| it.min == 0) {
            counts.insert(function, 0);
        }
    }
    let promised = counts.clone();
    let calls = |function: Function| {
        let subject = subjects.get(&function).filter(|_| !promised.contains_key(&function));
        subject.and_then(|it| it.calls.as_deref())
    };
    let all_callees = |function| {
        let callees = calls(function).into_iter().flatten().flat_map(|it| &it.callees);
        callees.copied().filter(|&it| m[it].intrinsic().is_none()).collect()
    };
    for component in strongly_connected(&roots, &all_callees) {
        let own = |&function: &Function| match calls(function) {
            Some(calls) => calls.iter().map(|it| needed_by(m, it, &counts)).max().unwrap_or(0),
            None => promised.get(&function).copied().unwrap_or(UNKNOWN),
        };
        let most = component.iter().map(own).max().unwrap_or(0);
        counts.extend(component.into_iter().map(|it| (it, most)));
    }
    let reached = depth_first(roots, all_callees).filter_map(Visit::entered);
    for function in reached.collect::<Vec<_>>() {
        if counts[&function] != UNKNOWN && m.function_string_attr(function, KEY).is_none() {
            set_string_attr(m, function, KEY, &counts[&function].to_string());
        }
    }
    Ok(())
}

/// A callee that has no count yet is in a cycle with the caller, and gets the same.
fn needed_by(m: &Module, call: &Call, counts: &FxHashMap<Function, u32>) -> u32 {
    use Intrinsic as I;
    match m.called_intrinsic(call.inst) {
        Some(I::READ_REGISTER | I::READ_VOLATILE_REGISTER | I::WRITE_REGISTER) => {
            let node = m.as_metadata(m.operand(call.inst, 0));
            node.and_then(|it| end_of_registers(m.md_text(m.md_operand(it, 0)?)?)).unwrap_or(0)
        }
        _ if call.is_open => UNKNOWN,
        _ => {
            let of_callees = call.callees.iter().filter_map(|it| counts.get(it).copied());
            of_callees.chain(needed_by_assembly(m, call.inst)).max().unwrap_or(0)
        }
    }
}

/// The number after the last of the registers in `a3` or `a[4:7]`.
fn end_of_registers(name: &[u8]) -> Option<u32> {
    let numbers = str::from_utf8(name).ok()?.strip_prefix('a')?;
    let last: u32 = match numbers.strip_prefix('[') {
        Some(range) => {
            let (first, last) = range.strip_suffix(']')?.split_once(':')?;
            last.parse().ok().filter(|&last| first.parse().is_ok_and(|it: u32| it < last))?
        }
        None => numbers.parse().ok()?,
    };
    Some(last.saturating_add(1).min(ALL_REGISTERS))
}

/// The registers that are left to the allocator come after all that are named.
fn needed_by_assembly(m: &Module, call: Inst) -> Option<u32> {
    let asm = &m[m.callee(call).as_asm()?];
    let spellings = m[asm.constraints].split(|&byte| byte == b',');
    let result = m.ty(call);
    let mut results = m.as_struct(result).map_or(vec![result], |it| it.fields.to_vec()).into_iter();
    let mut args = m.call_args(call).iter().map(|&it| m.ty(it));
    let (mut named, mut read, mut written) = (0, 0u64, 0u64);
    for (constraint, spelling) in m.constraints(asm)?.into_iter().zip(spellings) {
        let ty = match constraint.kind {
            ConstraintKind::Output => results.next(),
            ConstraintKind::Input => args.next(),
            ConstraintKind::Clobber | ConstraintKind::Label => None,
        };
        if let [b'{', name @ .., b'}'] = constraint.codes {
            named = named.max(end_of_registers(name).unwrap_or(0));
        } else if let Some(ty) = ty.filter(|&it| m.is_sized(it) && constraint.codes.contains(&b'a'))
        {
            let width = m.size_in_bits(ty).div_ceil(32).clamp(1, ALL_REGISTERS.into());
            let is_output = constraint.kind == ConstraintKind::Output;
            if is_output {
                written = written.next_multiple_of(width) + width;
            }
            if !is_output || spelling.contains(&b'&') {
                read = read.next_multiple_of(width) + width;
            }
        }
    }
    Some((read.max(written) + u64::from(named)).min(ALL_REGISTERS.into()) as u32)
}
