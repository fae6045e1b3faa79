//! What attributes and linkage decide before any cost is counted.

use wavepass_ir::AttrKind::{self, *};
use wavepass_ir::{AttrPlace, Attribute, Function, Module};
use wavepass_transform::inlining_obstacle;

use super::{Candidate, Conflict, Settings, Verdict};

#[rustfmt::skip]
const MUST_AGREE: [AttrKind; 13] = [
    NoProfile, SafeStack, SanitizeAddress, SanitizeAllocToken, SanitizeHWAddress, SanitizeMemTag,
    SanitizeMemory, SanitizeNumericalStability, SanitizeRealtime, SanitizeRealtimeBlocking,
    SanitizeThread, SanitizeType, ShadowCallStack,
];
const TEXTS_MUST_AGREE: [&str; 4] = [
    "branch-protection-pauth-lr",
    "sign-return-address",
    "sign-return-address-key",
    "use-sample-profile",
];

impl Candidate {
    pub fn judge_by_attributes(&self, m: &Module, settings: &Settings) -> Option<Verdict> {
        let Self { call, callee, .. } = *self;
        let callee_has = |kind| m.function_has_attr(callee, kind);
        let is_copied_elsewhere = |(index, &arg)| {
            m.call_has_attr_at(call, AttrPlace::Param(index), ByVal)
                && m.address_space(m.ty(arg)) != Some(m.data_layout.alloca_address_space())
        };
        let is_barred = m.attrs_at(m.call_site(call).attrs, AttrPlace::Function).has(NoInline);
        let if_possible =
            |reason| inlining_obstacle(m, callee).map_or(Verdict::Always(reason), Verdict::Never);
        Some(Verdict::Never(match () {
            _ if callee_has(PresplitCoroutine) => "unsplited coroutine call",
            _ if m.call_args(call).iter().enumerate().any(is_copied_elsewhere) => {
                "byval arguments without alloca address space"
            }
            _ if m.call_has_attr(call, AlwaysInline) => match is_barred {
                true => "noinline call site attribute",
                false => return Some(if_possible("always inline attribute")),
            },
            _ if let Some(conflict) = self.conflict(m, settings) => {
                return Some(Verdict::Conflict(conflict));
            }
            _ if self.caller_has(m, OptimizeNone) => "optnone attribute",
            _ if callee_has(NullPointerIsValid) && !self.caller_has(m, NullPointerIsValid) => {
                "nullptr definitions incompatible"
            }
            _ if m.is_interposable(callee) => "interposable",
            _ if callee_has(NoInline) => "noinline function attribute",
            _ if is_barred => "noinline call site attribute",
            _ if m.function_string_attr(callee, "loader-replaceable").is_some() => {
                "loader replaceable function attribute"
            }
            _ if settings.ignores_cost && inlining_obstacle(m, callee).is_none() => {
                return Some(Verdict::Always("Inlining forced by -inline-all-viable-calls"));
            }
            _ => return None,
        }))
    }

    fn conflict(&self, m: &Module, settings: &Settings) -> Option<Conflict> {
        let Self { caller, callee, .. } = *self;
        if !settings.ignores_target {
            if let Some(mismatch) = self.costs.target.inlining_mismatch(m, caller, callee) {
                return Some(Conflict::Target(mismatch));
            } else if self.makes_too_many_blocks(m, settings.most_blocks) {
                return Some(Conflict::TooManyBlocks(settings.most_blocks));
            }
        }
        if m[caller].attrs == m[callee].attrs {
            return None;
        }
        let differs =
            |kind: &AttrKind| self.caller_has(m, *kind) != m.function_has_attr(callee, *kind);
        let text_differs =
            |key: &&str| m.function_string_attr(caller, key) != m.function_string_attr(callee, key);
        let is_stricter = m.function_has_attr(callee, StrictFP) && !self.caller_has(m, StrictFP);
        let name = (MUST_AGREE.into_iter().find(differs).map(AttrKind::keyword))
            .or_else(|| TEXTS_MUST_AGREE.into_iter().find(text_differs))
            .or_else(|| subnormal_conflict(m, caller, callee))
            .or(is_stricter.then_some("strictfp"))
            .or_else(|| forbids_more_builtins(m, callee, caller).then_some("no-builtins"));
        name.map(Conflict::Attribute)
    }

    /// AMDGPU's back end takes long over a function with very many blocks.
    fn makes_too_many_blocks(&self, m: &Module, most: usize) -> bool {
        let Self { caller, callee, .. } = *self;
        let is_exempt = self.costs.target.as_amdgcn().is_none()
            || most == 0
            || m.function_has_attr(callee, InlineHint)
            || m.blocks(callee).nth(1).is_none()
            || m.block_number_limit(caller) + m.block_number_limit(callee) <= most;
        !is_exempt && m.blocks(caller).chain(m.blocks(callee).skip(1)).nth(most).is_some()
    }
}

/// The callee must treat subnormals as the caller does, or leave that to the mode register.
fn subnormal_conflict(m: &Module, caller: Function, callee: Function) -> Option<&'static str> {
    const GENERAL: &str = "denormal-fp-math";
    let modes = |function, key| {
        let given = |key| m.function_string_attr(function, key).filter(|it| !it.is_empty());
        let mut words = given(key).or(given(GENERAL)).unwrap_or(b"ieee").split(|&it| it == b',');
        let output = words.next().unwrap_or_default();
        [output, words.next().unwrap_or(output)]
    };
    [GENERAL, "denormal-fp-math-f32"].into_iter().find(|&key| {
        let mut pairs = modes(caller, key).into_iter().zip(modes(callee, key));
        pairs.any(|(outer, inner)| outer != inner && inner != b"dynamic")
    })
}

fn forbids_more_builtins(m: &Module, function: Function, other: Function) -> bool {
    let is_own_ban = |attribute: &Attribute| match *attribute {
        Attribute::String { key, .. } if m[key].starts_with(b"no-builtin") => {
            m.string_attr(m[m[other].attrs].function(), &m[key]).is_none()
        }
        _ => false,
    };
    m.function_string_attr(other, "no-builtins").is_none()
        && m.function_attrs(function).iter().any(is_own_ban)
}
