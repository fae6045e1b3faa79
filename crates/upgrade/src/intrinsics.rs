//! Replacing the declarations of old intrinsics, and their calls.

use smallvec::SmallVec;
use wavepass_ir::{Arrange, Function, Inst, Intrinsic, Module, Op, Origin, Type};

use super::call::{OldCall, Rewrite};
use super::{Source, UpgradeError, amdgcn, arguments, debug, generic, nvvm};

/// What becomes of an old declaration.
#[derive(Clone)]
pub(super) enum Plan {
    /// Another intrinsic, with these overloaded types, is declared in its place.
    Replace(Intrinsic, SmallVec<[Type; 3]>),
    /// Each call is rewritten, and declares what it needs.
    Expand(Rewrite),
}

/// An old declaration, as the rules see it.
pub(super) struct Old<'a> {
    pub module: &'a Module,
    /// Without `llvm.`.
    pub name: &'a str,
    pub result: Type,
    pub params: &'a [Type],
}

/// In a list of overloaded types, the result. Any other number is a parameter.
pub(super) const RESULT: usize = usize::MAX;

impl Old<'_> {
    /// `intrinsic`, overloaded on the types at `places` of the old signature.
    pub fn becomes(&self, intrinsic: Intrinsic, places: &[usize]) -> Option<Plan> {
        let ty = |&place: &usize| match place {
            RESULT => Some(self.result),
            _ => self.params.get(place).copied(),
        };
        Some(Plan::Replace(intrinsic, places.iter().map(ty).collect::<Option<_>>()?))
    }
}

/// How the calls of an old declaration are brought up to date.
#[derive(Clone, Copy)]
enum Successor {
    Function(Function),
    Rewrite(Rewrite),
}

/// An old declaration, with the name that it had.
struct Outdated {
    function: Function,
    name: Vec<u8>,
    successor: Successor,
}

/// Upgrades every declaration, in order, and gives each intrinsic the attributes of the table.
///
/// The source decides when the calls follow, and so the order of the declarations that they add: in
/// text, right after each declaration; in bitcode, after all of them, one caller at a time.
pub(super) fn upgrade(module: &mut Module, source: Source) -> Result<(), UpgradeError> {
    let mut waiting = Vec::new();
    let mut next = module.functions().next();
    while let Some(function) = next {
        next = module.next_function(function);
        if !module.has_intrinsic_name(function) {
            continue;
        }
        let name = module.name(function).to_vec();
        let Some(successor) = find_successor(module, function) else { continue };
        waiting.push(Outdated { function, name, successor });
        if source == Source::Text {
            upgrade_calls(module, &std::mem::take(&mut waiting), source)?;
        }
    }
    upgrade_calls(module, &waiting, source)
}

fn upgrade_calls(
    module: &mut Module,
    outdated: &[Outdated],
    source: Source,
) -> Result<(), UpgradeError> {
    let mut calls = Vec::new();
    for old in outdated {
        for slot in module.uses(old.function) {
            let Some(call) = module.user(slot).as_inst().filter(|_| module.is_callee_use(slot))
            else {
                let problem = "is an intrinsic, so it can only be called";
                return Err(UpgradeError::about(&old.name, problem, module.origin(old.function)));
            };
            calls.push((call, old));
        }
    }
    if source == Source::Bitcode {
        calls.arrange_by_key(|&(call, _)| module.function_of(call).map(Function::index));
    }
    for (call, old) in calls {
        upgrade_call(module, call, &old.name, old.successor)?;
    }
    outdated.iter().for_each(|old| module.erase_global(old.function));
    Ok(())
}

/// Upgrades a call of `name`, which is neither declared nor a current intrinsic of the call's type.
/// Gives `false` if there is no old intrinsic of that name and type either.
pub fn undeclared_call(module: &mut Module, call: Inst, name: &[u8]) -> Result<bool, UpgradeError> {
    let old = module.add_function(name, module.call_site(call).ty);
    module.global_mut(old).origin = module.origin(call);
    let Some(successor) = find_successor(module, old) else { return Ok(false) };
    upgrade_call(module, call, name, successor)?;
    module.erase_global(old);
    Ok(true)
}

/// Declares what takes the place of `function`, or finds that it is up to date.
fn find_successor(module: &mut Module, function: Function) -> Option<Successor> {
    let origin = module.origin(function);
    let successor = match plan(module, function) {
        Some(Plan::Expand(rewrite)) => {
            module.set_name(function, "");
            return Some(Successor::Rewrite(rewrite));
        }
        Some(Plan::Replace(intrinsic, overloads)) => {
            module.set_name(function, "");
            Some(declare(module, intrinsic, &overloads, origin))
        }
        None => with_literal_result(module, function).or_else(|| remangle(module, function)),
    };
    reset_attributes(module, successor.unwrap_or(function));
    successor.map(Successor::Function)
}

fn plan(module: &Module, function: Function) -> Option<Plan> {
    let signature = module.signature(module[function].ty);
    let name = str::from_utf8(module.name(function)).ok()?.strip_prefix("llvm.")?;
    let old = |name| Old { module, name, result: signature.result, params: &signature.params };
    let plan = match name.split_once('.') {
        Some(("amdgcn", rest)) => amdgcn::plan(&old(rest)),
        Some(("nvvm", rest)) => nvvm::plan(&old(rest)),
        Some(("dbg", rest)) => debug::plan(&old(rest)),
        _ => generic::plan(&old(name)),
    };
    plan.filter(|plan| match plan {
        Plan::Replace(intrinsic, overloads) => {
            declared_type(module, *intrinsic, overloads).is_some()
        }
        Plan::Expand(_) => true,
    })
}

/// LLVM 22 overloads an old lifetime marker on its size, and leaves that invalid declaration behind.
fn declared_type(module: &Module, intrinsic: Intrinsic, overloads: &[Type]) -> Option<Type> {
    match intrinsic {
        Intrinsic::LIFETIME_START | Intrinsic::LIFETIME_END => {
            Some(module.function_type(Type::VOID, overloads, false))
        }
        _ => module.try_intrinsic_type(intrinsic, overloads),
    }
}

/// Finds or appends a declaration. The overloads must suit [`declared_type`].
fn declare(
    module: &mut Module,
    intrinsic: Intrinsic,
    overloads: &[Type],
    origin: Origin,
) -> Function {
    let name = module.intrinsic_name(intrinsic, overloads);
    module.find_function(&name).unwrap_or_else(|| {
        let ty = declared_type(module, intrinsic, overloads).expect("the caller has checked");
        let function = module.add_function(name, ty);
        module.global_mut(function).origin = origin;
        reset_attributes(module, function);
        function
    })
}

fn reset_attributes(module: &mut Module, function: Function) {
    let ty = module[function].ty;
    let valid = |&intrinsic: &Intrinsic| module.match_intrinsic_signature(intrinsic, ty).is_ok();
    if let Some(intrinsic) = module[function].intrinsic().filter(valid) {
        module[function].attrs = module.intrinsic_attributes(intrinsic, ty);
    }
}

/// An intrinsic that returns several values once could return them in a named or packed struct.
fn with_literal_result(module: &mut Module, function: Function) -> Option<Function> {
    let signature = module.signature(module[function].ty);
    let result =
        module.as_struct(signature.result).filter(|data| data.identified || data.packed)?;
    module[function].intrinsic().filter(|intrinsic| intrinsic.returns_struct())?;
    let literal = module.struct_type(&result.fields, false);
    let ty = module.function_type(literal, &signature.params, signature.variadic);
    let name = module.name(function).to_vec();
    module.set_name(function, "");
    let new = module.add_function(name, ty);
    module.global_mut(new).origin = module.origin(function);
    Some(remangle(module, new).unwrap_or(new))
}

/// The declaration under the name that the types call for, if that is not the name it has.
fn remangle(module: &mut Module, function: Function) -> Option<Function> {
    let (intrinsic, ty) = (module[function].intrinsic()?, module[function].ty);
    let overloads = module.match_intrinsic_signature(intrinsic, ty).ok()?;
    let name = module.intrinsic_name(intrinsic, &overloads);
    if name == module.name(function) {
        return None;
    }
    let same_type = module.find_function(&name).is_some_and(|holder| module[holder].ty == ty);
    if let Some(holder) = module.find_global(&name).filter(|_| !same_type) {
        module.set_name(holder, [&name[..], b".renamed"].concat());
    }
    let new = declare(module, intrinsic, &overloads, module.origin(function));
    module[new].conv = module[function].conv;
    Some(new)
}

fn upgrade_call(
    module: &mut Module,
    inst: Inst,
    name: &[u8],
    successor: Successor,
) -> Result<(), UpgradeError> {
    let origin = module.origin(inst);
    let is_plain_call = matches!(module[inst].op, Op::Call(_));
    let (rewrite, new) = match successor {
        Successor::Rewrite(rewrite) => (rewrite, None),
        Successor::Function(new) => match arguments::rewrite_for(module, inst, new) {
            Some(rewrite) => (rewrite, Some(new)),
            None => {
                module.set_use(module.callee_use(inst), new);
                return Ok(());
            }
        },
    };
    let short_name = String::from_utf8_lossy(&name["llvm.".len()..]);
    let done =
        is_plain_call && OldCall::new(module, inst, &short_name, new).apply(rewrite).is_some();
    let problem = "is an old intrinsic, and this call does not have the form that it had";
    if done { Ok(()) } else { Err(UpgradeError::about(name, problem, origin)) }
}
