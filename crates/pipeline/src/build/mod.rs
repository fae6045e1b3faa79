//! Gives the text of `-passes=` its meaning: which passes run, and how they nest.

mod defaults;
mod error;
mod instances;
mod llvm_names;
mod registry;
mod syntax;

use wavepass_ir::Triple;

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
        let mut builder = Builder {
            registry: self,
            triple,
            options,
            left_out: Vec::new(),
            is_in_default: false,
            has_vectorized: false,
            default_name: String::new(),
        };
        let list = builder.list(&elements, level)?;
        let nodes = builder.descend(Level::Module, level, first, list, true)?;
        Ok(Pipeline { nodes, left_out: builder.left_out })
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
    left_out: Vec<String>,
    /// Within `default<On>`, what wavepass lacks is left out and listed, not refused.
    is_in_default: bool,
    /// Whether the current `default<On>` is past its loop vectorizer.
    has_vectorized: bool,
    /// The current `default<On>`, as it was written.
    default_name: String,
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
            if self.is_in_default {
                self.leave_out(text);
                return Ok(vec![Node::Absent(element.to_string())]);
            }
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
        };
        if !fits {
            return Err(PipelineError::misplaced_group(text, level));
        }
        let nodes = self.list(&element.inner, manager.level())?;
        Ok(vec![self.nest(manager, nodes, true)?])
    }

    fn pass(&mut self, text: &str, level: Level) -> Built<Vec<Node>> {
        if level == Level::Module
            && let Some(whole) = defaults::look_up(text, self.triple, self.options)
        {
            self.is_in_default = true;
            self.default_name = text.to_owned();
            let nodes = self.list(&syntax::parse(&whole)?, level);
            self.is_in_default = false;
            return nodes;
        }
        if self.is_in_default {
            return Ok(vec![self.default_pass(text, level)]);
        }
        let home = self.registry.home_of(text, level).ok_or_else(|| self.registry.refuse(text))?;
        let node = Node::Pass(self.registry.instance(text, home)?);
        self.descend(level, home, text, vec![node], false)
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
        let nodes = vec![self.nest(manager, nodes, is_listed)?];
        if to == Level::Loop {
            self.descend(from, Level::Function, first, nodes, is_listed)
        } else {
            Ok(nodes)
        }
    }

    fn nest(&self, manager: Manager, nodes: Vec<Node>, is_listed: bool) -> Built<Node> {
        let names = if manager.level() == Level::Loop { self.registry.loop_form } else { &[] };
        let instance = |name: &&str| self.registry.instance(name, Level::Function).map(Node::Pass);
        let preparation = names.iter().map(instance).collect::<Built<_>>()?;
        Ok(Node::Nested(Nested { manager, nodes, preparation, is_listed }))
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
