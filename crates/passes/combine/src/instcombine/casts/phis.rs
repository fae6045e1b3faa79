//! Gives a web of phis the type that its values are cast from and back to.

use crate::instcombine::memory::loads::reload;
use crate::instcombine::prelude::*;

/// `bitcast phi(bitcast x, ...)` → `phi(x, ...)`, for all phis that feed each other
#[rule]
pub fn cast_web_of_phis(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(phi(root)) if !c.users(value).all(|user| is!(c, user, store(_, _, _))) => {
            let (web, ty) = (web_of(c, root)?, c.ty(value));
            let twins: Vec<Inst> =
                web.iter().map(|&old| c.new_phi(ty, c.operands(old).len())).collect();
            for (&old, &new) in web.iter().zip(&twins) {
                c.at(old, |c| c.place(new.into(), ""));
            }
            for (&old, &new) in web.iter().zip(&twins) {
                for (entry, from) in c.incoming(old).collect::<Vec<_>>() {
                    let retyped = match (entry.as_inst(), c.op(entry)) {
                        (Some(phi), Some(Op::Phi)) => {
                            twins[web.iter().position(|&member| member == phi)?].into()
                        }
                        (Some(load), Some(Op::Load(_))) => {
                            let new =
                                c.at(load, |c| reload(c, load, ty, c.operand(load, 0), Some("")));
                            c.erase(load);
                            new
                        }
                        (Some(cast), _) => c.operand(cast, 0),
                        (None, _) => c.cast(BitCast, entry, ty, ""),
                    };
                    c.add_incoming(new, retyped, from);
                }
            }
            for (&old, &new) in web.iter().zip(&twins) {
                for user in c.inst_users(old).collect::<Vec<_>>() {
                    if let Op::Store(_) = c[user].op {
                        let bits = c.at(user, |c| c.cast(BitCast, new.into(), c.ty(old), ""));
                        c.set(user, 0, bits);
                        c.requeue(user);
                    } else if let Op::Cast(_) = c[user].op {
                        c.replace(user.into(), new.into());
                        c.revisit(user.into());
                    }
                }
            }
            Some(Changed)
        }
    }
}

/// The phis that feed `root`, if all else that they touch can take the type of the current cast.
fn web_of(c: &Combiner, root: Inst) -> Option<Vec<Inst>> {
    let (mut web, mut pending, ty) = (vec![root], vec![root], c.ty(c.current));
    while let Some(phi) = pending.pop() {
        for &entry in c.operands(phi) {
            match c.as_phi(entry) {
                Some(phi) if web.contains(&phi) => {}
                Some(phi) => {
                    web.push(phi);
                    pending.push(phi);
                }
                None => (entry.is_constant()
                    || is!(c, entry, bitcast(x) if c.ty(x) == ty)
                    || is!(c, entry, once(load(access, pointer)) if access.is_simple() && !is!(c, pointer, load(_, _))))
                .then_some(())?,
            }
        }
    }
    let follows = |phi: Inst, user: Inst| match c[user].op {
        Op::Store(access) => access.is_simple() && c.operand(user, 0) == phi,
        Op::Cast(BitCast) => c.ty(user) == ty,
        _ => web.contains(&user),
    };
    web.iter().all(|&phi| c.inst_users(phi).all(|user| follows(phi, user))).then_some(web)
}
