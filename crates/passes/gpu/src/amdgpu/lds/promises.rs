//! Tells the accesses of a field what the struct would otherwise hide: its alignment, and that it is
//! apart from the other fields.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_ir::{Align, CastOp, Inst, Md, MdKind, Module, Op, Value};
use wavepass_transform::common_promise;

use crate::amdgpu::abi::align_accesses;

const MAX_DEPTH: u32 = 5;

/// The lists for `!alias.scope` and `!noalias`.
#[derive(Clone, Copy)]
pub(super) struct Scopes {
    own: Md,
    others: Md,
}

impl Scopes {
    /// New scopes for `count` things that do not overlap. One alone needs none.
    pub fn apart(m: &mut Module, count: usize) -> Vec<Self> {
        if count < 2 {
            return Vec::new();
        }
        let domain = m.md_self_referential(&[]);
        let all: Vec<_> =
            (0..count).map(|_| Some(m.md_self_referential(&[Some(domain)]))).collect();
        let of = |index: usize| Self {
            own: m.md_tuple(&all[index..=index]),
            others: m.md_tuple(&[&all[..index], &all[index + 1..]].concat()),
        };
        (0..count).map(of).collect()
    }

    fn add_to(self, m: &mut Module, inst: Inst) {
        let own = match m.attachment(inst, MdKind::ALIAS_SCOPE) {
            Some(old) => common_promise(m, MdKind::ALIAS_SCOPE, old, self.own),
            None => Some(self.own),
        };
        let domain = |scope: &Option<Md>| m.md_operand((*scope)?, 1);
        let own_domain = domain(&m.md_operand(self.own, 0));
        let others = match m.attachment(inst, MdKind::NOALIAS) {
            Some(old) if m.md_operands(old).iter().any(|it| domain(it) == own_domain) => {
                common_promise(m, MdKind::NOALIAS, old, self.others)
            }
            Some(old) => {
                let both = m.md_operands(old).iter().chain(m.md_operands(self.others));
                let both: IndexSet<_, FxBuildHasher> = both.copied().collect();
                Some(m.md_tuple(&Vec::from_iter(both)))
            }
            None => Some(self.others),
        };
        m.set_attachment(inst, MdKind::ALIAS_SCOPE, own);
        m.set_attachment(inst, MdKind::NOALIAS, others);
    }
}

pub(super) fn tell_users(m: &mut Module, field: Value, align: Align, scopes: Option<Scopes>) {
    let mut pending = vec![(field, align, 1)];
    while let Some((pointer, align, depth)) = pending.pop() {
        align_accesses(m, pointer, align);
        for user in m.inst_users(pointer).collect::<Vec<_>>() {
            if let Some(scopes) = scopes.filter(|_| m.may_access_memory(user)) {
                scopes.add_to(m, user);
            }
            let inner = match m[user].op {
                Op::Gep(_) => constant_gep_offset(m, user.into())
                    .map_or(Align::ONE, |it| align.at_offset(it.low_u64())),
                Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => align,
                _ => continue,
            };
            pending.extend((depth < MAX_DEPTH).then_some((user.into(), inner, depth + 1)));
        }
    }
}
