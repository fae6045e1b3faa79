//! Finds the first pass after which a function differs.

use wavepass_api::{Diagnostic, Site};
use wavepass_interp::check::{Pair, Side};
use wavepass_ir::Module;

use super::{Finding, counterpart};
use crate::launch::Names;
use crate::passes::run::Run;

pub(super) struct Culprit {
    pub step: u32,
    pub pass: String,
    /// The lane at fault just after that pass.
    pub site: Option<Site>,
}

/// Runs the pipeline again, and each input that showed a difference after each step.
pub(super) fn find(
    mut run: Run,
    before: &Module,
    findings: &mut [Finding],
) -> Result<(), Diagnostic> {
    let spans = run.spans;
    run.watch(&mut |moment, m| {
        if !moment.is_after || !moment.changed {
            return;
        }
        let changed = moment.function.and_then(|function| counterpart(before, m, function));
        for finding in findings.iter_mut().filter(|it| it.culprit.is_none()) {
            let (old, _) = finding.functions;
            let Some((case, pair)) = finding.case().zip(finding.pair.as_ref()) else { continue };
            let is_concerned = changed.is_none_or(|it| pair.interface.functions.contains(&it));
            let Some(new) = counterpart(m, before, old).filter(|_| is_concerned) else { continue };
            let pair = Pair::new((before, old), (m, new)).ok();
            let Some(mismatch) = pair.and_then(|mut it| it.differs_on(&case.launch, &finding.plan))
            else {
                continue;
            };
            let site = mismatch.place().map(|(side, place)| {
                let (m, function) = if side == Side::After { (m, new) } else { (before, old) };
                let mut site = Names::new(m, function, spans).site(place);
                site.is_after = side == Side::After;
                site
            });
            finding.culprit =
                Some(Culprit { step: moment.index, pass: moment.step.text.to_owned(), site });
        }
    })
}
