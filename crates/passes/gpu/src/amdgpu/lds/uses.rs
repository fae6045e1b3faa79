//! Which variables in LDS each kernel can reach.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_analysis::calls::direct_call_at;
use wavepass_analysis::tracking::pointer_alignment;
use wavepass_ir::{
    Align, Arrange, AttrKind, Function, MdKind, Module, TypeData, Value, Variable, Visit,
    depth_first,
};
use wavepass_pipeline::Message;
use wavepass_target::address_space::amdgpu::LOCAL;
use wavepass_target::kernel_abi::is_kernel;

use crate::amdgpu::abi::attach;
use crate::constant_users::{is_compound, make_instructions};
use crate::used_lists::{COMPILER_USED, USED};

pub(super) type Variables = IndexSet<Variable, FxBuildHasher>;

fn is_in_lds(m: &Module, variable: Variable) -> bool {
    m.address_space(m.ty(variable)) == Some(LOCAL) && m.is_sized(m[variable].ty)
}

/// Its size is given at the launch.
pub(super) fn is_dynamic(m: &Module, variable: Variable) -> bool {
    m.alloc_size(m[variable].ty) == 0
}

pub(super) fn is_lowered(m: &Module, variable: Variable) -> bool {
    let is_blank = m.initializer(variable).is_none_or(|it| m.is_undef_or_poison(it));
    is_in_lds(m, variable) && (is_dynamic(m, variable) || !m[variable].constant && is_blank)
}

pub(super) fn is_barrier(m: &Module, variable: Variable) -> bool {
    let mut ty = m[variable].ty;
    loop {
        ty = match &m[ty] {
            TypeData::Target(target) => return &m[target.name] == b"amdgcn.named.barrier",
            TypeData::Array { element, .. } => *element,
            TypeData::Struct(body) if body.fields.len() == 1 => body.fields[0],
            _ => return false,
        };
    }
}

pub(super) fn is_placed(m: &Module, variable: Variable) -> bool {
    m.attachment(variable, MdKind::ABSOLUTE_SYMBOL).is_some()
}

pub(super) fn place(m: &mut Module, variable: Variable, address: u32) {
    let (ty, range) = (m.int_ptr_type(m.ty(variable)), [address, address.wrapping_add(1)]);
    attach(m, variable.into(), MdKind::ABSOLUTE_SYMBOL, ty, &range.map(u64::from));
}

pub(super) fn alignment(m: &Module, variable: Variable) -> Align {
    pointer_alignment(m, variable.into())
}

/// Enough for the widest access that fits in it.
pub(super) fn raised_alignment(m: &Module, variable: Variable) -> Option<Align> {
    (is_in_lds(m, variable) && m.initializer(variable).is_some() && !is_placed(m, variable))
        .then_some(())?;
    let widest = Align::new(m.alloc_size(m[variable].ty).min(16).next_power_of_two())?;
    Some(widest.max(alignment(m, variable)))
}

pub(super) fn by_name(m: &Module, variables: impl IntoIterator<Item = Variable>) -> Vec<Variable> {
    let mut sorted: Vec<Variable> = variables.into_iter().collect();
    sorted.arrange_by(|&a, &b| m.name(a).cmp(m.name(b)));
    sorted
}

/// Computes each constant that holds a variable by instructions, since functions may get different
/// addresses for it. Returns whether there was one.
pub(super) fn expand_constants(m: &mut Module) -> bool {
    let variables: Vec<Variable> = m.variables().filter(|&it| is_lowered(m, it)).collect();
    let holders = variables.iter().flat_map(|&it| m.users(it)).filter(|&it| is_compound(m, it));
    let (holders, count) = (holders.collect(), m.inst_count());
    make_instructions(m, holders);
    variables.into_iter().for_each(|it| m.remove_dead_constant_users(it));
    m.inst_count() != count
}

#[derive(Default)]
pub(super) struct KernelReach {
    /// Those that the kernel itself names.
    pub direct: Variables,
    /// Those that the functions which it may call name.
    pub indirect: Variables,
    /// Itself, and all that it calls by name.
    pub functions: Vec<Function>,
    pub calls_unknown: bool,
}

/// Each kernel, if the module has any LDS.
pub(super) struct Reach(pub IndexMap<Function, KernelReach, FxBuildHasher>);

impl Reach {
    pub fn of(m: &Module) -> Self {
        let mut named = FxHashMap::<Function, Variables>::default();
        for variable in m.variables().filter(|&it| is_lowered(m, it)) {
            let holders = |it: Value| m.users(it).filter(|it| it.as_const().is_some());
            let constants = depth_first([variable.into()], holders).filter_map(Visit::entered);
            for function in
                constants.flat_map(|it| m.inst_users(it)).filter_map(|it| m.function_of(it))
            {
                named.entry(function).or_default().insert(variable);
            }
        }
        if named.is_empty() {
            return Self(IndexMap::default());
        }
        // An absent callee is an unknown one.
        let callees_of = |function| -> IndexSet<Option<Function>, FxBuildHasher> {
            let calls = m.function_insts(function).filter(|&it| m[it].op.call_site().is_some());
            let is_opaque =
                !m.has_body(function) && !m.function_has_attr(function, AttrKind::NoCallback);
            calls.map(|it| m.called_function(it)).chain(is_opaque.then_some(None)).collect()
        };
        let callees: FxHashMap<_, _> = m.functions().map(|it| (it, callees_of(it))).collect();
        let called_from = |roots: Vec<Function>| -> Vec<Function> {
            let reached = depth_first(roots, |it| callees[&it].iter().flatten().copied());
            reached.filter_map(Visit::entered).collect()
        };
        let named_in = |functions: &[Function]| -> Variables {
            let callable = functions.iter().filter(|&&it| !is_kernel(m, it));
            callable.filter_map(|it| named.get(it)).flatten().copied().collect()
        };
        let exposed =
            m.definitions().filter(|&it| !is_kernel(m, it) && can_be_called_by_pointer(m, it));
        let by_pointer = named_in(&called_from(exposed.collect()));
        let of_kernel = |kernel| {
            let functions = called_from(vec![kernel]);
            let calls_unknown = functions.iter().any(|it| callees[it].contains(&None));
            let mut indirect = named_in(&functions);
            indirect.extend(by_pointer.iter().filter(|_| calls_unknown));
            let direct = named.get(&kernel).cloned().unwrap_or_default();
            (kernel, KernelReach { direct, indirect, functions, calls_unknown })
        };
        Self(m.definitions().filter(|&it| is_kernel(m, it)).map(of_kernel).collect())
    }

    /// Leaves out what has its address already, which must be all or nothing, barriers aside.
    pub fn without_placed(mut self, m: &Module) -> Result<Self, Message> {
        let mut states = FxHashSet::default();
        for kernel in self.0.values_mut() {
            let has_own = !kernel.direct.is_empty();
            for variables in [&mut kernel.direct, &mut kernel.indirect] {
                let counts =
                    |&&it: &&Variable| !(is_barrier(m, it) || has_own && is_dynamic(m, it));
                states.extend(variables.iter().filter(counts).map(|&it| is_placed(m, it)));
                variables.retain(|&it| !is_barrier(m, it) || !is_placed(m, it));
            }
        }
        if states.len() > 1 {
            return Err(Message::new("module cannot mix absolute and non-absolute LDS GVs")
                .with_hint("give !absolute_symbol to all variables in LDS, or to none"));
        }
        if states.contains(&true) {
            self.0.clear();
        }
        Ok(self)
    }

    /// The kernels that reach each variable through calls.
    pub fn callers_by_variable(&self) -> IndexMap<Variable, Vec<Function>, FxBuildHasher> {
        let mut kernels = IndexMap::<_, Vec<_>, _>::default();
        for (&kernel, reach) in &self.0 {
            reach.indirect.iter().for_each(|&it| kernels.entry(it).or_default().push(kernel));
        }
        kernels
    }
}

fn can_be_called_by_pointer(m: &Module, function: Function) -> bool {
    let is_list =
        |it: Value| [USED, COMPILER_USED].iter().any(|list| m.name(it) == list.as_bytes());
    let is_only_listed = |user: Value| {
        let cast = m.sole_use(user).filter(|_| m.is_const_expr(user));
        let array = cast.map_or(user, |it| m.user(it));
        array.as_const().is_some() && m.users(array).all(is_list)
    };
    m.uses(function).any(|slot| direct_call_at(m, slot).is_none() && !is_only_listed(m.user(slot)))
}
