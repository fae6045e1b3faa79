//! Runs a pipeline: one manager for each level, each in LLVM's order of visits.

mod checks;
mod components;
mod functions;
mod gate;
mod loops;

use wavepass_analysis::alias::AliasStack;
use wavepass_analysis::{Analyses, Preserved};
use wavepass_ir::{Module, Origin, Triple};

use self::checks::Checks;
pub use self::functions::Settled;
use self::gate::Gate;
use crate::entry::Run;
use crate::shared_switches::{FLATTENED_TERMS, HUGE_EXPRESSION, SIMULATED_TRIPS};
use crate::tree::{Instance, Manager, Nested, Node};
use crate::{Context, Event, Host, Message, Options, Pipeline, Step, Switch, Unit};

pub const ALIASES: Switch =
    Switch::text("aa-pipeline", "analyses", "The alias analyses to ask, in order (default)");
const MAX_USES: Switch = Switch::count(
    "capture-tracking-max-uses-to-explore",
    "With more uses than this, aliasing takes a pointer as captured (100)",
);
const MAX_WRITES: Switch =
    Switch::count("memssa-check-limit", "How many writes MemorySSA looks past for a clobber (100)");
const SEPARATE_STORAGE: Switch =
    Switch::flag("basic-aa-separate-storage", "Trust assumptions of separate storage (true)");
const WITHOUT_BASIC: Switch =
    Switch::flag("disable-basic-aa", "Does nothing, as in LLVM 22: use -aa-pipeline");

/// The options that the managers and the default pipelines read.
pub const SWITCHES: [&[&Switch]; 5] = [
    &[&ALIASES, &MAX_USES, &MAX_WRITES, &SEPARATE_STORAGE, &WITHOUT_BASIC],
    &[&SIMULATED_TRIPS, &FLATTENED_TERMS, &HUGE_EXPRESSION],
    gate::SWITCHES,
    checks::SWITCHES,
    crate::build::SWITCHES,
];

impl Pipeline {
    /// Runs the passes on a valid module, until one fails.
    pub fn run(
        &self,
        module: &mut Module,
        options: &Options,
        host: &mut dyn Host,
    ) -> Result<(), Message> {
        let aliases = alias_stack(module, options)?;
        let mut analyses = Analyses::default();
        analyses.aliases = aliases.clone();
        let cx = Context { module, analyses, aliases, options, host, lent: None };
        let mut runner = Runner { cx, gate: Gate::new(options)?, checks: Checks::new(options) };
        self.nodes.iter().try_for_each(|node| runner.on_module(node))
    }
}

fn alias_stack(module: &Module, options: &Options) -> Result<AliasStack, Message> {
    let text = options.text(&ALIASES).unwrap_or("default");
    let mut stack = AliasStack::parse(text, &Triple::parse(&module.triple)).map_err(|name| {
        Message::new(format!("wavepass has no alias analysis '{name}' for this target")).with_hint(
            "-aa-pipeline takes 'default', or a list of basic-aa, scoped-noalias-aa, tbaa, globals-aa, and amdgpu-aa or nvptx-aa",
        )
    })?;
    stack.max_uses = options.count(&MAX_USES).map_or(stack.max_uses, |it| it as usize);
    stack.max_writes = options.count(&MAX_WRITES).unwrap_or(stack.max_writes);
    stack.trusts_separate_storage = options.flag_or(&SEPARATE_STORAGE, true);
    Ok(stack)
}

/// LLVM's options know the inliner's wrapper by the last name under which it is registered.
const INLINING_NAME: &str = "inliner-ml-advisor-release";

struct Runner<'a> {
    cx: Context<'a>,
    gate: Gate<'a>,
    checks: Checks,
}

impl Runner<'_> {
    fn on_module(&mut self, node: &Node) -> Result<(), Message> {
        match node {
            Node::Pass(pass @ Instance { run: Run::Module(run), .. }) => {
                if self.begin(pass, Unit::Module)? {
                    let preserved = run(&mut self.cx)?;
                    self.cx.analyses.invalidate_module(&preserved);
                    self.end(pass, Some(Unit::Module), &preserved)?;
                }
                Ok(())
            }
            Node::Nested(nested @ Nested { manager: Manager::Functions(mode), .. }) => {
                let preserved = self.over_functions(nested, *mode)?;
                self.cx.analyses.invalidate_module(&preserved);
                self.managed("ModuleToFunctionPassAdaptor", Some(Unit::Module))
            }
            Node::Nested(Nested { manager: Manager::Inlining, nodes, .. }) => {
                if !self.gate.admits(INLINING_NAME, Unit::Module, &mut self.cx) {
                    return Ok(());
                }
                nodes.iter().try_for_each(|node| self.on_module(node))?;
                self.managed("ModuleInlinerWrapperPass", Some(Unit::Module))
            }
            Node::Nested(nested) => {
                let preserved = self.over_components(nested)?;
                self.cx.analyses.invalidate_module(&preserved);
                self.managed("ModuleToPostOrderCGSCCPassAdaptor", Some(Unit::Module))
            }
            Node::Pass(_) => misplaced(),
        }
    }

    /// Whether `pass` is to run on `unit`. If so, [`end`](Self::end) must follow.
    fn begin(&mut self, pass: &Instance, unit: Unit) -> Result<bool, Message> {
        if !pass.is_required && !self.gate.admits(&pass.name, unit, &mut self.cx) {
            return Ok(false);
        }
        self.checks.before(self.cx.module, unit);
        self.cx.host.observe(Event::Before(step(pass), unit), self.cx.module)?;
        Ok(true)
    }

    /// `unit` is `None` if the pass did away with it. The cache must be up to date.
    fn end(
        &mut self,
        pass: &Instance,
        unit: Option<Unit>,
        preserved: &Preserved,
    ) -> Result<(), Message> {
        self.cx.warn_if_evolutions_gave_up(&pass.name);
        if let Some(effect) = self.cx.module.wrong_fold.take() {
            let text = format!("{} may miscompile this, as LLVM 22 does: {effect}", pass.name);
            let function = unit.and_then(|it| it.function());
            let origin = function.map_or(Origin::UNKNOWN, |it| self.cx.module.origin(it));
            self.cx.host.warn(Message::new(text).at(origin));
        }
        let changed = !preserved.is_all() && pass.entry.is_some();
        self.cx.host.observe(Event::After { step: step(pass), unit, changed }, self.cx.module)?;
        let fault = self.checks.after(&self.cx, preserved);
        fault.map_or(Ok(()), |fault| {
            Err(Message::new(format!("{} {fault}", pass.text))
                .with_hint("this is a bug in wavepass"))
        })
    }

    /// Reports that a manager, which LLVM counts as a pass of this class, has finished with `unit`.
    fn managed(&mut self, class: &'static str, unit: Option<Unit>) -> Result<(), Message> {
        self.cx.host.observe(Event::Managed { class, unit }, self.cx.module)
    }
}

fn step(pass: &Instance) -> Step<'_> {
    Step { entry: pass.entry, name: &pass.name, class: &pass.class, text: &pass.text }
}

fn misplaced() -> ! {
    unreachable!("a list holds only passes of its own level")
}
