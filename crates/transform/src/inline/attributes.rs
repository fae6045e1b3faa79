//! Keeps what the attributes of the call and of the callee say once the call is gone.

use wavepass_analysis::tracking::{always_continues, underlying_object};
use wavepass_analysis::{Conditions, ConstantRange, Query};
use wavepass_ir::AttrKind::{self, *};
use wavepass_ir::{AttrPlace, Attribute, DomTree, Function, Inst, Intrinsic, Module, Op, Value};

use super::calls::with_bundles;
use super::{Copy, Site};

/// Broken, these make the program undefined, so they hold of whatever yields the same value.
const GUARANTEES: &[AttrKind] = &[Dereferenceable, DereferenceableOrNull, NoAlias, NoUndef];
/// Broken, these only make the result poison.
const ASSUMPTIONS: &[AttrKind] = &[NonNull, Alignment, Range];
const OF_ARGUMENT: &[AttrKind] =
    &[Dereferenceable, DereferenceableOrNull, NonNull, NoFPClass, Alignment, Range];
const OF_POINTEE: &[AttrKind] = &[ReadNone, ReadOnly];

/// States the alignment of each used parameter, where the argument is not known to have it.
pub(super) fn assume_alignments(m: &mut Module, site: Site) {
    let dominators = DomTree::new(m, site.caller);
    let assumed = Conditions::assumed_in(m, site.caller);
    for (index, param) in m.args(site.callee).enumerate() {
        let (attrs, arg) = (m.arg_attrs(param), m.operand(site.call, index));
        let is_copied = [ByVal, InAlloca, Preallocated].iter().any(|&kind| attrs.has(kind));
        let is_relevant = m.is_ptr(m.ty(param)) && !is_copied && !m.is_unused(param);
        let Some(align) = attrs.align().filter(|_| is_relevant) else { continue };
        let known = Query::new(&dominators, &assumed).at(site.call).facts(m).known_bits(arg);
        if known.zero.trailing_ones() < align.log2() {
            let bytes = m.const_u64(m.int_ptr_type(m.ty(arg)), align.bytes());
            let call =
                m.build_at(site.call).call_intrinsic(Intrinsic::ASSUME, &[], &[Value::TRUE], "");
            with_bundles(m, call, vec![(m.symbol("align"), vec![arg, bytes])], b"");
        }
    }
}

/// Gives the calls in the copy what the inlined call promised of its result and its arguments.
pub(super) fn pass_down(m: &mut Module, site: Site, copy: &Copy, return_window: usize) {
    for &(old, new) in &copy.pairs {
        if m[new].op.call_site().is_none() {
            continue;
        }
        if is_returned_at_once(m, old, return_window) {
            pass_to_result(m, site, old, new);
        }
        for index in 0..m.call_args(old).len() {
            pass_to_argument(m, site, (old, new), index);
        }
    }
}

fn is_returned_at_once(m: &Module, call: Inst, window: usize) -> bool {
    let mut later =
        std::iter::successors(m.next_inst(call), |&it| m.next_inst(it)).take(window + 1);
    let stop = later.find(|&it| m[it].op == Op::Ret || !always_continues(m, it));
    stop.is_some_and(|it| m[it].op == Op::Ret && m.operands(it) == [Value::from(call)])
}

fn pass_to_result(m: &mut Module, site: Site, old: Inst, new: Inst) {
    let place = AttrPlace::Return;
    strengthen(m, (site.call, place), (new, place), GUARANTEES);
    let is_defined = |call| m.call_has_attr_at(call, place, NoUndef);
    // Otherwise new poison could reach a use that did not see any before.
    if is_defined(site.call) || m.has_one_use(old) && !is_defined(old) {
        strengthen(m, (site.call, place), (new, place), ASSUMPTIONS);
    }
}

fn pass_to_argument(m: &mut Module, site: Site, (old, new): (Inst, Inst), index: usize) {
    let (passed, now, place) =
        (m.operand(old, index), m.operand(new, index), AttrPlace::Param(index));
    let object = if m.is_ptr(m.ty(passed)) { underlying_object(m, passed) } else { passed };
    let Some(param) = object.as_arg() else { return };
    if m.call_has_attr_at(new, place, ByVal) || now.is_constant() && !m.is_const_expr(now) {
        return;
    }
    let source = (site.call, AttrPlace::Param(m.arg_index(param)));
    if object == passed {
        strengthen(m, source, (new, place), OF_ARGUMENT);
    }
    strengthen(m, source, (new, place), OF_POINTEE);

    let own = m.attrs_at(m.call_site(new).attrs, place);
    let redundant: &[AttrKind] = match (own.has(ReadNone), own.has(ReadOnly), own.has(WriteOnly)) {
        (true, ..) | (_, true, true) => &[ReadOnly, WriteOnly, Writable],
        (_, true, _) => &[Writable],
        _ => return,
    };
    if redundant.contains(&ReadOnly) {
        m.add_call_attr(new, place, ReadNone);
    }
    let is_redundant = |it: &Attribute| it.kind().is_some_and(|kind| redundant.contains(&kind));
    m.call_site_mut(new).attrs = m.without_attrs(m.call_site(new).attrs, place, is_redundant);
}

/// Adds the attributes of these kinds that `from` has to those of `to`.
fn strengthen(
    m: &mut Module,
    from: (Inst, AttrPlace),
    (to, place): (Inst, AttrPlace),
    kinds: &[AttrKind],
) {
    for &kind in kinds {
        let Some(promised) = m.call_attrs(from.0, from.1).into_iter().find_map(|it| it.get(kind))
        else {
            continue;
        };
        let joint = match (promised, m.attrs_at(m.call_site(to).attrs, place).get(kind)) {
            (&Attribute::Int(NoFPClass, a), Some(&Attribute::Int(_, b))) => {
                Attribute::Int(kind, a | b)
            }
            (&Attribute::Int(_, a), Some(&Attribute::Int(_, b))) => Attribute::Int(kind, a.max(b)),
            (
                Attribute::Range { lower, upper },
                Some(Attribute::Range { lower: low, upper: high }),
            ) => {
                let own = ConstantRange::new(low.clone(), high.clone());
                let both = own.intersect(&ConstantRange::new(lower.clone(), upper.clone()));
                Attribute::Range { lower: both.lower, upper: both.upper }
            }
            _ => promised.clone(),
        };
        m.add_call_attr(to, place, joint);
    }
}

/// Leaves the caller with the freedoms that both functions grant and the demands that either makes.
pub(super) fn merge_into_caller(m: &mut Module, Site { caller, callee, .. }: Site) {
    let is_on = |m: &Module, function, key| m.function_string_attr(function, key) == Some(b"true");
    for key in
        ["less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"]
    {
        if is_on(m, caller, key) && !is_on(m, callee, key) {
            m.add_function_attr(caller, m.string_attribute(key, "false"));
        }
    }
    for key in ["no-jump-tables", "profile-sample-accurate"] {
        if is_on(m, callee, key) {
            m.add_function_attr(caller, m.string_attribute(key, "true"));
        }
    }
    for kind in [NoImplicitFloat, SpeculativeLoadHardening, NullPointerIsValid] {
        if m.function_has_attr(callee, kind) {
            m.add_function_attr(caller, kind);
        }
    }
    if !m.function_has_attr(callee, MustProgress) {
        remove_attr(m, caller, MustProgress.into());
    }
    merge_stack_protection(m, caller, callee);
    merge_limits(m, caller, callee);
}

fn remove_attr(m: &mut Module, function: Function, attribute: Attribute) {
    if m.function_attrs(function).iter().any(|it| *it == attribute) {
        m[function].attrs =
            m.without_attrs(m[function].attrs, AttrPlace::Function, |it| *it == attribute);
    }
}

/// A caller that has any protection gets the stronger of the two.
fn merge_stack_protection(m: &mut Module, caller: Function, callee: Function) {
    const LEVELS: [AttrKind; 3] = [StackProtect, StackProtectStrong, StackProtectReq];
    let level = |function| LEVELS.iter().rposition(|&kind| m.function_has_attr(function, kind));
    if let Some((own, other)) = level(caller).zip(level(callee)).filter(|(own, other)| own < other)
    {
        remove_attr(m, caller, LEVELS[own].into());
        m.add_function_attr(caller, LEVELS[other]);
    }
}

fn merge_limits(m: &mut Module, caller: Function, callee: Function) {
    for key in ["probe-stack", "stack-probe-size", "min-legal-vector-width"] {
        let (own, other) =
            (m.function_string_attr(caller, key), m.function_string_attr(callee, key));
        let number = |text: &[u8]| String::from_utf8_lossy(text).parse::<u64>().unwrap_or(0);
        let taken = match (key, own, other) {
            ("min-legal-vector-width", Some(own), None) => {
                remove_attr(m, caller, m.string_attribute(key, own));
                continue;
            }
            ("min-legal-vector-width", own, other) => {
                other.filter(|it| own.is_some_and(|own| number(own) < number(it)))
            }
            ("stack-probe-size", Some(own), other) => other.filter(|it| number(it) < number(own)),
            (_, own, other) => other.filter(|_| own.is_none()),
        };
        if let Some(value) = taken {
            m.add_function_attr(caller, m.string_attribute(key, value));
        }
    }
}
