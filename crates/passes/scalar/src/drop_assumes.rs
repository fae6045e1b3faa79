//! `drop-unnecessary-assumes`: erases the assumptions about values that only assumptions use.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::Conditions;
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{Bundle, CallSite, Function, Inst, Intrinsic, Module, Op, Value};
use wavepass_pipeline::{Context, Parameters, PassEntry, PassResult, Preserved};
use wavepass_transform::erase_if_dead;

pub const PASS: PassEntry = PassEntry::function_with(
    "drop-unnecessary-assumes",
    "DropUnnecessaryAssumesPass",
    &["drop-deref"],
    |parameters: &Parameters| {
        let drops_sizes = parameters.has("drop-deref");
        Ok(Box::new(move |cx, function| run(cx, function, drops_sizes)))
    },
)
.describe("Erases the assumptions that nothing can learn from any more");

/// With more users than this, a value is taken to matter.
const MAX_USERS: usize = 32;

fn is_assume(m: &Module, inst: Inst) -> bool {
    m.called_intrinsic(inst) == Some(Intrinsic::ASSUME)
}

fn run(cx: &mut Context, function: Function, drops_sizes: bool) -> PassResult {
    let (m, mut changed) = (&mut *cx.module, false);
    let mut assumes: Vec<Inst> =
        m.function_insts(function).filter(|&it| is_assume(m, it)).collect();
    assumes.reverse();
    while let Some(assume) = assumes.pop() {
        let unused = match m.bundles(assume).count() {
            _ if m.is_erased(assume) => None,
            0 => drop_condition(m, assume),
            _ => drop_bundles(m, assume, drops_sizes),
        };
        changed |= unused.is_some();
        for value in unused.into_iter().flatten() {
            _ = !m.is_erased(value) && erase_if_dead(m, value);
        }
    }
    Ok(Preserved::cfg().if_changed(changed))
}

/// Returns the values that have lost a use.
fn drop_condition(m: &mut Module, assume: Inst) -> Option<Vec<Value>> {
    let condition = m.operand(assume, 0);
    let is_type_test = matches!(
        m.called_intrinsic(condition),
        Some(Intrinsic::TYPE_TEST | Intrinsic::PUBLIC_TYPE_TEST)
    );
    (!is_type_test && only_feed_assumptions(m, &Conditions::tested_in(m, condition, true))).then(
        || {
            m.erase_inst(assume);
            vec![condition]
        },
    )
}

/// Returns the values that have lost a use.
fn drop_bundles(m: &mut Module, assume: Inst, drops_sizes: bool) -> Option<Vec<Value>> {
    let (mut kept, mut operands, mut unused) = (Vec::new(), vec![m.operand(assume, 0)], Vec::new());
    for (tag, inputs) in m.bundles(assume) {
        let is_useless = match (&m[tag], inputs) {
            (b"ignore", _) => true,
            (b"dereferenceable", _) => drops_sizes,
            (_, []) => false,
            (b"separate_storage", &[a, b]) => {
                only_feed_assumptions(m, &[a, b].map(|it| underlying_object(m, it)))
            }
            (_, &[subject, ..]) => only_feed_assumptions(m, &[subject]),
        };
        if is_useless { &mut unused } else { &mut operands }.extend(inputs);
        kept.extend((!is_useless).then_some(Bundle { tag, len: inputs.len() as u32 }));
    }
    (kept.len() < m.bundles(assume).count()).then_some(())?;
    if !kept.is_empty() {
        operands.push(m.callee(assume));
        let site = CallSite { bundles: m.bundle_list(&kept), ..m.call_site(assume) };
        let ty = m.ty(assume);
        m.build_at(assume).inst(Op::Call(site), ty, &operands, "");
    }
    m.erase_inst(assume);
    Some(unused)
}

fn only_feed_assumptions(m: &Module, values: &[Value]) -> bool {
    let mut users = IndexSet::<Inst, FxBuildHasher>::default();
    let add_users = |users: &mut IndexSet<Inst, FxBuildHasher>, value: Value| {
        m.inst_users(value).all(|user| {
            let has_room = users.len() < MAX_USERS;
            users.insert(user);
            has_room
        })
    };
    // A global may have users in other functions.
    let mut variables = values.iter().filter(|value| value.as_const().is_none());
    if !variables.all(|&value| value.is_local() && add_users(&mut users, value)) {
        return false;
    }
    let mut next = 0;
    while let Some(&user) = users.get_index(next) {
        next += 1;
        let has_effect = m.may_have_side_effects(user) || m[user].op.is_terminator();
        if !is_assume(m, user) && (has_effect || !add_users(&mut users, user.into())) {
            return false;
        }
    }
    true
}
