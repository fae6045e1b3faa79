//! What each parameter takes, as far as the code shows it.

use rustc_hash::FxHashSet;
use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{Arg, AttrKind, Inst, Module, Op, Type, TypeData, Value};

use crate::machine::Device;
use crate::memory::Scope;
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Leaf, Stop};

pub struct Parameter {
    pub shape: Vec<Leaf>,
    /// Set for a pointer.
    pub memory: Option<Memory>,
    pub range: Option<ConstantRange>,
    /// Whether it may differ from lane to lane.
    pub may_diverge: bool,
    pub may_be_poison: bool,
}

/// What a pointer leads to.
#[derive(Clone, Copy)]
pub struct Memory {
    pub element: Leaf,
    pub is_read: bool,
    /// What the attributes say that it has.
    pub least_bytes: u64,
    /// Whether the caller can see what is left in it.
    pub is_result: bool,
    pub may_alias: bool,
}

impl Parameter {
    pub(super) fn of(m: &Module, arg: Arg, device: Device, is_kernel: bool) -> Stopping<Self> {
        let (shape, attributes) =
            (leaves(m, m.ty(arg)).map_err(Stop::not_modelled)?, m.arg_attrs(arg));
        let memory = m.address_space(m.ty(arg)).filter(|_| m.is_ptr(m.ty(arg))).map(|space| {
            let pointee = [AttrKind::ByVal, AttrKind::ByRef, AttrKind::StructRet]
                .into_iter()
                .find_map(|it| attributes.ty(it));
            let promised = [AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull]
                .map(|it| attributes.int(it));
            let sizes = promised.into_iter().flatten().chain(pointee.map(|ty| m.alloc_size(ty)));
            let (element, is_read) = accesses(m, arg);
            let is_scratch = attributes.has(AttrKind::ByVal)
                || attributes.has(AttrKind::DeadOnReturn)
                || is_kernel && device.scope(space) == Some(Scope::Group);
            let restricted = [
                AttrKind::NoAlias,
                AttrKind::ReadOnly,
                AttrKind::ReadNone,
                AttrKind::WriteOnly,
                AttrKind::Initializes,
            ];
            Memory {
                element: element.unwrap_or(Leaf::int(32)),
                is_read,
                least_bytes: sizes.max().unwrap_or(0),
                is_result: !is_scratch,
                may_alias: !is_scratch
                    && pointee.is_none()
                    && !device.is_constant(space)
                    && !restricted.into_iter().any(|it| attributes.has(it)),
            }
        });
        Ok(Self {
            shape,
            memory,
            range: declared_range(m, arg.into()),
            may_diverge: !is_kernel && !attributes.has(AttrKind::InReg),
            may_be_poison: !is_kernel && !attributes.has(AttrKind::NoUndef),
        })
    }
}

/// The element of a buffer that holds values of type `ty`.
pub fn element_of(m: &Module, mut ty: Type) -> Option<Leaf> {
    while let TypeData::Array { element, .. } = m[ty] {
        ty = element;
    }
    let all = leaves(m, ty).ok()?;
    let first = *all.first()?;
    let is_plain = first.float.is_some() || matches!(first.width, 8 | 16 | 32 | 64 | 128);
    (is_plain && all.iter().all(|it| it.is_like(first))).then_some(Leaf {
        space: None,
        offset: 0,
        ..first
    })
}

/// Follows a pointer to what is done with it. Gives the first element that is accessed, and whether
/// any is read.
fn accesses(m: &Module, arg: Arg) -> (Option<Leaf>, bool) {
    let (mut pending, mut seen) = (vec![Value::from(arg)], FxHashSet::default());
    let (mut accessed, mut indexed, mut is_read) = (None, None, false);
    while let Some(pointer) = pending.pop() {
        if !seen.insert(pointer) {
            continue;
        }
        for user in m.inst_users(pointer) {
            let ty = match m[user].op {
                Op::Store(_) if m.operand(user, 0) == pointer => {
                    // Unoptimised code keeps each parameter in a variable.
                    pending.extend(loads_from(m, m.operand(user, 1)).map(Value::from));
                    continue;
                }
                Op::Store(_) => m.ty(m.operand(user, 0)),
                Op::Load(_) | Op::AtomicRmw(..) => m.ty(user),
                Op::CmpXchg { .. } => m.ty(m.operand(user, 1)),
                Op::Call(_) => match m.called_function(user).filter(|&it| m.has_body(it)) {
                    Some(callee) => {
                        let passed = m.args(callee).zip(m.call_args(user));
                        pending.extend(
                            passed
                                .filter(|&(_, &it)| it == pointer)
                                .map(|(arg, _)| Value::from(arg)),
                        );
                        continue;
                    }
                    None if m.is_ptr(m.ty(user)) => {
                        pending.push(user.into());
                        continue;
                    }
                    None if m.ty(user) == Type::VOID => m.ty(m.operand(user, 0)),
                    None => m.ty(user),
                },
                op => {
                    if let Op::Gep(ty) = op {
                        indexed = indexed.or(element_of(m, ty).filter(|it| it.width > 8));
                    }
                    pending.extend(m.is_ptr_like(m.ty(user)).then_some(Value::from(user)));
                    continue;
                }
            };
            is_read |= !matches!(m[user].op, Op::Store(_));
            let is_copy = matches!(m[user].op, Op::Call(_)) && m.is_ptr(ty);
            accessed = accessed.or(element_of(m, ty).filter(|_| !is_copy));
        }
    }
    (accessed.or(indexed), is_read)
}

fn loads_from(m: &Module, variable: Value) -> impl Iterator<Item = Inst> {
    let users = variable.as_inst().into_iter().flat_map(move |own| m.inst_users(own));
    users.filter(move |&user| matches!(m[user].op, Op::Load(_)))
}
