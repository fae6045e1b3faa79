//! What `atomic-expand` says of an atomic: LLVM's remarks, and why it became a loop.

use wavepass_ir::{Inst, Op};
use wavepass_pipeline::{Explanation, Remark, RemarkKind};
use wavepass_target::CPU_ATTRIBUTE;
use wavepass_target::atomics::{
    AtomicRules, IGNORE_DENORMAL_MODE, NO_FINE_GRAINED_MEMORY, NO_REMOTE_MEMORY, Obstacle,
};

use super::{Expander, PASS, Update, space_of, value_type};

/// The name that selects the remarks of the AMDGPU back end.
const LOWERING: &str = "si-lower";

impl Expander<'_> {
    fn scope_name(&self, inst: Inst) -> Option<String> {
        let scope = self.m[inst].op.access()?.scope?;
        Some(String::from_utf8_lossy(&self.m[scope]).into_owned())
    }

    fn remark(&mut self, inst: Inst, pass: &'static str, parts: &[&str]) {
        if self.host.wants_remarks(RemarkKind::Passed, pass) {
            let remark = Remark::on(self.m, inst, RemarkKind::Passed, pass, "Passed");
            self.host.remark(parts.iter().fold(remark, |remark, part| remark.text(part)), self.m);
        }
    }

    pub(super) fn remark_on_loop(&mut self, inst: Inst) {
        let (op, scope) = (Update::of(self.m, inst).op.keyword(), self.scope_name(inst));
        let lead = "A compare and swap loop was generated for an atomic ";
        let scope = scope.as_deref().unwrap_or("system");
        self.remark(inst, PASS.name, &[lead, op, " operation at ", scope, " memory scope"]);
    }

    pub(super) fn remark_on_request(&mut self, inst: Inst) {
        let (op, scope) = (Update::of(self.m, inst).op.keyword(), self.scope_name(inst));
        let (lead, middle) =
            ("Hardware instruction generated for atomic ", " operation at memory scope ");
        let scope = scope.as_deref().unwrap_or("system");
        self.remark(inst, LOWERING, &[lead, op, middle, scope, " due to an unsafe request."]);
    }

    fn processor_name(&self) -> String {
        let own = self.m.function_string_attr(self.function, CPU_ATTRIBUTE);
        match (self.rules, own.filter(|it| !it.is_empty())) {
            (AtomicRules::Nvptx(_), _) if !self.processor.is_empty() => self.processor.into(),
            (AtomicRules::Nvptx(_), _) | (_, None) => "the default processor".into(),
            (_, Some(name)) => String::from_utf8_lossy(name).into_owned(),
        }
    }

    /// A narrow `cmpxchg` has no `obstacles` but its size.
    pub(super) fn explanation(&mut self, inst: Inst, obstacles: &[Obstacle]) -> Explanation {
        let (m, processor) = (&*self.m, self.processor_name());
        let ty = self.host.printer(m, self.function).ty(value_type(m, inst));
        let op = match m[inst].op {
            Op::AtomicRmw(op, _) => op.keyword(),
            op => op.keyword(),
        };
        let what = format!("{op} of {ty} in address space {}", space_of(m, inst));
        let mut answer = Explanation::new(inst, "Why this atomic became a loop");
        if obstacles.is_empty() {
            answer = answer.say(format!(
                "{processor} has no cmpxchg of {ty}, so the word around it is exchanged, and \
                 again if only its other bits had changed"
            ));
        }
        for obstacle in obstacles {
            answer = answer.say(match *obstacle {
                Obstacle::NoInstruction => format!("{processor} has no atomic {what}"),
                Obstacle::ResultIsUsed => {
                    format!("its result is used, and on {processor} an atomic {what} gives none")
                }
                Obstacle::Denormals => format!(
                    "on {processor} the instruction flushes denormals, and this function does \
                     not; it lacks !{IGNORE_DENORMAL_MODE}, which would allow that"
                ),
                Obstacle::DistantMemory { by_narrower_scope, by_no_remote_memory } => {
                    let scope = self.scope_name(inst).unwrap_or("system".into());
                    let mut text = format!(
                        "at {scope} scope, the instruction of {processor} may fail on fine-grained \
                         memory of the host or of another device; it lacks !{NO_FINE_GRAINED_MEMORY}"
                    );
                    if by_no_remote_memory {
                        text += &format!(" or !{NO_REMOTE_MEMORY}");
                    }
                    text += ", which would rule that out";
                    if by_narrower_scope {
                        text += ", as would syncscope(\"agent\")";
                    }
                    text
                }
            });
        }
        answer
    }
}
