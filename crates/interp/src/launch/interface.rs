//! What a function asks of a launch, found by reading it and all that it can call.

use rustc_hash::FxHashSet;
use wavepass_ir::{ApInt, AttrKind, Constant, Function, Inst, MdKind, Module, Op, Value, Variable};
use wavepass_target::kernel_abi::explicit_args;
use wavepass_target::{Family, LaunchRules, Subtarget, is_amdgpu_entry_point};

use super::Parameter;
use crate::builtins::axes_asked;
use crate::machine::Device;
use crate::memory::Scope;
use crate::ops::float::from_apfloat;
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Leaf, Stop};

/// A larger variable is not watched.
const MAX_VARIABLE_BYTES: u64 = 1 << 20;
const MAX_CONSTANTS: usize = 256;

pub struct Interface {
    pub parameters: Vec<Parameter>,
    pub result: Vec<Leaf>,
    pub rules: LaunchRules,
    /// Unless the IR leaves it open.
    pub wave_size: Option<u32>,
    /// How many axes the grid needs. With none, the code cannot tell one lane from another.
    pub axes: u32,
    /// The function itself, and then those that it can call.
    pub functions: Vec<Function>,
    /// Those that it can change, and that other modules can see.
    pub variables: Vec<Variable>,
    /// Whether it has an array whose size is given at launch.
    pub has_dynamic_shared: bool,
    pub(crate) constants: Vec<ApInt>,
    /// Whether the code promises anywhere that some pointers differ.
    pub(crate) promises_no_aliasing: bool,
}

impl Interface {
    pub fn of(m: &Module, function: Function) -> Stopping<Self> {
        let (device, is_kernel) = (Device::of(m, function), m[function].conv.is_kernel());
        let parameters =
            explicit_args(m, function).map(|arg| Parameter::of(m, arg, device, is_kernel));
        let mut interface = Self {
            parameters: parameters.collect::<Stopping<_>>()?,
            result: leaves(m, m.return_type(function)).map_err(Stop::not_modelled)?,
            rules: LaunchRules::of(m, function),
            wave_size: match device.family {
                Some(Family::Nvptx) => Some(32),
                _ => Subtarget::of(m, function).known_wave_size(),
            },
            axes: 0,
            functions: Vec::new(),
            variables: Vec::new(),
            has_dynamic_shared: false,
            constants: Vec::new(),
            promises_no_aliasing: false,
        };
        let (mut pending, mut seen) = (vec![Value::from(function)], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if seen.insert(value) {
                interface.read(m, device, value, &mut pending);
            }
        }
        Ok(interface)
    }

    /// Whether a launch can start with it.
    pub fn is_entry(m: &Module, function: Function) -> bool {
        m[function].conv.is_kernel() || is_amdgpu_entry_point(m[function].conv)
    }

    /// Takes note of a constant, and adds those that it leads to.
    fn read(&mut self, m: &Module, device: Device, value: Value, pending: &mut Vec<Value>) {
        if let Some(function) = value.as_function() {
            self.promises_no_aliasing |=
                m.args(function).any(|it| m.arg_attrs(it).has(AttrKind::NoAlias));
            self.functions.extend(m.has_body(function).then_some(function));
            m.function_insts(function).for_each(|inst| self.read_inst(m, device, inst, pending));
        } else if let Some(variable) = value.as_variable() {
            let is_shared =
                m.address_space(m.ty(value)).and_then(|it| device.scope(it)) == Some(Scope::Group);
            self.has_dynamic_shared |=
                is_shared && m.is_sized(m[variable].ty) && m.alloc_size(m[variable].ty) == 0;
            let is_hidden =
                is_shared || m[variable].constant || m.global(variable).linkage.is_local();
            if !is_hidden
                && !m.is_declaration(variable)
                && m.alloc_size(m[variable].ty) <= MAX_VARIABLE_BYTES
            {
                self.variables.push(variable);
            }
        } else {
            let has_room = self.constants.len() < MAX_CONSTANTS;
            match m.constant(value) {
                Some(Constant::Int(number)) if has_room => self.constants.push(number.clone()),
                Some(&Constant::Float(number)) if has_room => {
                    self.constants.push(from_apfloat(number))
                }
                _ => pending.extend(m.operands(value)),
            }
        }
    }

    fn read_inst(&mut self, m: &Module, device: Device, inst: Inst, pending: &mut Vec<Value>) {
        let promises = [MdKind::TBAA, MdKind::NOALIAS, MdKind::INVARIANT_LOAD];
        self.promises_no_aliasing |=
            promises.into_iter().any(|it| m.attachment(inst, it).is_some());
        let is_call = matches!(m[inst].op, Op::Call(_));
        if let Some(axes) = is_call.then(|| axes_asked(m, inst)).flatten() {
            // The body of such a function asks for every axis.
            self.axes = self.axes.max(axes);
            return;
        }
        let is_builtin = is_call && m.called_function(inst).is_some_and(|it| !m.has_body(it));
        let sees_lanes =
            is_builtin && (m.is_convergent(inst) || sees_own_lane(m.name(m.callee(inst))));
        if sees_lanes || m.is_atomic(inst) && device.family.is_some() {
            self.axes = self.axes.max(1);
        }
        let cases = if m[inst].op == Op::Switch { m.case_values(inst) } else { &[] };
        pending.extend(m.operands(inst).iter().chain(cases).filter(|it| it.is_constant()));
    }
}

fn sees_own_lane(callee: &[u8]) -> bool {
    let name = String::from_utf8_lossy(callee);
    ["mbcnt", "lane", "warpid", "wave.id"].iter().any(|word| name.contains(word))
}
