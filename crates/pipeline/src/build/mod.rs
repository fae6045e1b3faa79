//! Gives the text of `-passes=` its meaning: which passes run, and how they nest.

mod defaults;
mod error;
mod instances;
mod llvm_names;
mod registry;
mod syntax;

use wavepass_ir::Triple;

pub(crate) use self::defaults::SWITCHES;
pub use self::error::PipelineError;
pub use self::registry::Registry;
use self::syntax::{Element, parameters_of};
use crate::Level;
use crate::Options;
use crate::tree::{FunctionMode, Manager, Nested, Node, Pipeline};

type Built<T> = Result<T, PipelineError>;

/// These need MemorySSA, so they get a manager that keeps it.
const NEED_MEMORY_SSA: [&str; 2] = ["licm", "lnicm"];

impl Registry {
    /// Reads the value of `-passes=`. As in LLVM, the first pass sets the level of the whole list.
    /// The triple decides what `default<On>` holds.
    pub fn pipeline(&self, text: &str, triple: &Triple) -> Built<Pipeline> {
        self.pipeline_for(text, triple, &Options::default())
    }

    /// As [`Self::pipeline`]. Some options add passes to `default<On>`.
    pub fn pipeline_for(&self, text: &str, triple: &Triple, options: &Options) -> Built<Pipeline> {
        if text.is_empty() {
            return Ok(Pipeline::default());
        }
        let elements = syntax::parse(text)?;
        let first = elements[0].text;
        let level = self.level_of(first).unwrap_or(Level::Module);
        let mut builder = Builder { registry: self, triple, options, has_default: false };
        let list = builder.list(&elements, level)?;
        let nodes = builder.descend(Level::Module, level, first, list, true)?;
        let is_known = triple.is_empty() || triple.is_gpu();
        Ok(Pipeline { nodes, lacks_target: builder.has_default && !is_known })
    }

    /// The outermost kind of list in which `text` is at home, in wavepass or in LLVM.
    pub fn level_of(&self, text: &str) -> Option<Level> {
        match manager_named(text) {
            Some(Manager::Loops { .. }) => Some(Level::Function),
            Some(Manager::Repeat(_)) => Some(Level::Cgscc),
            Some(_) => Some(Level::Module),
            None if text == Level::Module.name() => Some(Level::Module),
            None => self.home_of(text, Level::Module),
        }
    }
}

struct Builder<'a> {
    registry: &'a Registry,
    triple: &'a Triple,
    options: &'a Options,
    has_default: bool,
}

impl Builder<'_> {
    fn list(&mut self, elements: &[Element], level: Level) -> Built<Vec<Node>> {
        let mut nodes = Vec::new();
        for element in elements {
            let is_group = manager_named(element.text).is_some() || element.text == level.name();
            nodes.extend(match (is_group, element.inner.is_empty()) {
                (true, true) => return Err(PipelineError::empty_group(element.text)),
                (false, true) => self.pass(element.text, level)?,
                (_, false) => self.group(element, level)?,
            });
        }
        Ok(nodes)
    }

    fn group(&mut self, element: &Element, level: Level) -> Built<Vec<Node>> {
        let text = element.text;
        if text == level.name() {
            return self.list(&element.inner, level);
        }
        let Some(manager) = manager_named(text) else {
            return Err(match self.registry.level_of(text) {
                _ if text == Level::Module.name() => PipelineError::misplaced_group(text, level),
                _ if text == "machine-function" => PipelineError::missing(text),
                Some(_) if text.starts_with("coro-cond") => PipelineError::missing(text),
                _ => PipelineError::no_group(text),
            });
        };
        let fits = match manager {
            Manager::Components => level == Level::Module,
            Manager::Repeat(_) => level == Level::Cgscc,
            Manager::Functions(mode) => {
                level == Level::Cgscc || level == Level::Module && !mode.skips_settled
            }
            Manager::Loops { .. } => level == Level::Function,
            Manager::Inlining | Manager::WhenInvited => false,
        };
        if !fits {
            return Err(PipelineError::misplaced_group(text, level));
        }
        let nodes = self.list(&element.inner, manager.level())?;
        Ok(vec![Node::Nested(self.nest(manager, nodes, true)?)])
    }

    fn pass(&mut self, text: &str, level: Level) -> Built<Vec<Node>> {
        if level == Level::Module
            && let Some(whole) = defaults::spell_out(text, self.triple, self.options)
        {
            self.has_default |= text.ends_with('>');
            return self.default_list(&syntax::parse(&whole)?, level);
        }
        let home = self.registry.home_of(text, level).ok_or_else(|| self.registry.refuse(text))?;
        let node = Node::Pass(self.registry.instance(text, home)?);
        self.descend(level, home, text, vec![node], false)
    }

    /// As [`Self::list`], for the text that [`defaults::spell_out`] gives.
    fn default_list(&self, elements: &[Element], level: Level) -> Built<Vec<Node>> {
        let mut nodes = Vec::new();
        for element in elements {
            let (name, note) = element.text.split_once('+').unwrap_or((element.text, ""));
            let manager = match name {
                "inliner-wrapper" => Some(Manager::Inlining),
                "extra-simple-loop-unswitch-passes" => Some(Manager::WhenInvited),
                _ => manager_named(name),
            };
            nodes.push(match manager {
                Some(manager) => {
                    let inner = self.default_list(&element.inner, manager.level())?;
                    let is_listed = inner.len() > 1 || note == "listed";
                    let nested = self.nest(manager, inner, is_listed)?;
                    Node::Nested(Nested { is_printed: note != "unprinted", ..nested })
                }
                None => {
                    let mut pass = self.registry.default_instance(element.text, level)?;
                    if !element.inner.is_empty() {
                        pass.in_full = element.to_string();
                    }
                    Node::Pass(pass)
                }
            });
        }
        Ok(nodes)
    }

    /// Puts `nodes`, which are of the level `to`, in the managers that lead there from `from`.
    fn descend(
        &self,
        from: Level,
        to: Level,
        first: &str,
        nodes: Vec<Node>,
        is_listed: bool,
    ) -> Built<Vec<Node>> {
        let manager = match to {
            _ if from == to => return Ok(nodes),
            Level::Module | Level::Cgscc => Manager::Components,
            Level::Function => Manager::Functions(FunctionMode::default()),
            Level::Loop => {
                let name = first.split('<').next().unwrap_or(first);
                Manager::Loops { keeps_memory_ssa: NEED_MEMORY_SSA.contains(&name) }
            }
        };
        let nodes = vec![Node::Nested(self.nest(manager, nodes, is_listed)?)];
        if to == Level::Loop {
            self.descend(from, Level::Function, first, nodes, is_listed)
        } else {
            Ok(nodes)
        }
    }

    fn nest(&self, manager: Manager, nodes: Vec<Node>, is_listed: bool) -> Built<Nested> {
        let names =
            if matches!(manager, Manager::Loops { .. }) { self.registry.loop_form } else { &[] };
        let instance = |name: &&str| self.registry.instance(name, Level::Function).map(Node::Pass);
        let preparation = names.iter().map(instance).collect::<Built<_>>()?;
        Ok(Nested { manager, nodes, preparation, is_listed, is_printed: true })
    }
}

fn manager_named(text: &str) -> Option<Manager> {
    match text {
        "cgscc" => return Some(Manager::Components),
        "loop" | "loop-mssa" => return Some(Manager::Loops { keeps_memory_ssa: text != "loop" }),
        _ => {}
    }
    if let Some(limit) = parameters_of(text, "devirt") {
        return limit.parse().ok().map(Manager::Repeat);
    }
    let mut mode = FunctionMode::default();
    let words = if text == "function" { "" } else { parameters_of(text, "function")? };
    for word in words.split_terminator(';') {
        match word {
            "eager-inv" => mode.forgets = true,
            "no-rerun" => mode.skips_settled = true,
            _ => return None,
        }
    }
    Some(Manager::Functions(mode))
}
