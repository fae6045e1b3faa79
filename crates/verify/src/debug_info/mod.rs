//! Rules for debug info: here, how it is tied to functions, variables and instructions.
//!
//! A fault in debug info does not end the verification, and only the first is kept.

mod fields;
mod records;
mod shapes;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Field, Function, Inst, Md, MdKind, Module, NodeKind, Op, Origin, Variable};

use crate::{Check, Fault, lossy, nodes, require};

pub(crate) struct DebugInfo<'m> {
    m: &'m Module,
    fault: Option<Fault>,
    /// The function being checked, with its subprogram.
    function: Option<Function>,
    subprogram: Option<Md>,
    /// The variable that describes each parameter of that function.
    parameters: FxHashMap<u64, Md>,
    attached_subprograms: FxHashSet<Md>,
    /// By the index of a scope or location: see [`Self::home`].
    homes: Vec<Option<Md>>,
    assignments: records::Assignments,
}

impl<'m> DebugInfo<'m> {
    pub fn new(m: &'m Module) -> Self {
        Self {
            m,
            fault: None,
            function: None,
            subprogram: None,
            parameters: FxHashMap::default(),
            attached_subprograms: FxHashSet::default(),
            homes: vec![None; m.md_count()],
            assignments: records::Assignments::default(),
        }
    }

    pub fn into_fault(self) -> Option<Fault> {
        self.fault
    }

    #[inline]
    fn apply(&mut self, origin: Origin, rule: impl FnOnce(&mut Self) -> Check) {
        if self.fault.is_none() {
            self.fault = rule(self).err().map(|message| Fault { message, origin });
        }
    }

    pub fn check_node(&mut self, node: Md) {
        self.apply(nodes::origin(self.m, node), |this| this.check_shape(node));
    }

    pub fn refuse_location(&mut self, holder: Md) {
        self.apply(nodes::origin(self.m, holder), |_| {
            Err("a DILocation cannot stand in this node".to_owned())
        });
    }

    pub fn enter_function(&mut self, function: Function) {
        let m = self.m;
        (self.function, self.subprogram) = (Some(function), m.subprogram(function));
        self.parameters.clear();
        let Some(subprogram) = self.subprogram else { return };
        self.apply(m.origin(function), |this| {
            let mut attached = m.attachments(function).iter().filter(|it| it.0 == MdKind::DBG);
            if !m.has_body(function) {
                require!(
                    attached.all(|it| !m.is_distinct(it.1)),
                    "the '!dbg' of a declaration cannot be distinct"
                );
                return Ok(());
            }
            require!(
                attached.count() == 1
                    && m.node_kind(subprogram) == Some(NodeKind::Subprogram)
                    && m.is_distinct(subprogram),
                "the '!dbg' of a definition must be one distinct DISubprogram"
            );
            require!(
                this.attached_subprograms.insert(subprogram),
                "another function has the same DISubprogram"
            );
            Ok(())
        });
    }

    pub fn check_variable(&mut self, variable: Variable) {
        let m = self.m;
        for &(_, node) in m.attachments(variable).iter().filter(|it| it.0 == MdKind::DBG) {
            self.apply(m.origin(variable), |_| {
                let fits = m.node_kind(node) == Some(NodeKind::GlobalVariableExpression);
                require!(fits, "the '!dbg' of a variable must be a DIGlobalVariableExpression");
                Ok(())
            });
            // LLVM looks no deeper than this from a variable.
            for part in [Some(node), m.field(node, Field::Var), m.field(node, Field::Expr)] {
                part.inspect(|&part| self.check_node(part));
            }
        }
    }

    #[inline]
    pub fn check_location(&mut self, inst: Inst, location: Md) {
        let m = self.m;
        self.apply(m[inst].origin, |this| {
            require!(
                m.node_kind(location) == Some(NodeKind::Location),
                "'!dbg' must be a DILocation"
            );
            if m.scalar_field(location, Field::AtomGroup) != 0 {
                let home = m.field(location, Field::Scope).and_then(|scope| this.home(scope));
                require!(
                    home.is_none_or(|home| m.scalar_field(home, Field::KeyInstructions) != 0),
                    "'atomGroup' needs a subprogram with 'keyInstructions'"
                );
            }
            this.check_belongs(location)
        });
    }

    pub fn check_loop(&mut self, inst: Inst, id: Md) {
        let m = self.m;
        let properties = m.md_operands(id).iter().skip(1).flatten().copied();
        for location in properties.filter(|&it| m.node_kind(it) == Some(NodeKind::Location)) {
            self.apply(m[inst].origin, |this| this.check_belongs(location));
        }
    }

    #[inline]
    fn check_belongs(&mut self, location: Md) -> Check {
        require!(
            self.subprogram.is_none() || self.home(location) == self.subprogram,
            "this location is not within the subprogram of its function"
        );
        Ok(())
    }

    pub fn check_call_without_location(&mut self, call: Inst) {
        let m = self.m;
        let callee = m
            .called_function(call)
            .filter(|_| self.subprogram.is_some() && !matches!(m[call].op, Op::CallBr(_)));
        if callee.is_some_and(|it| {
            m.has_body(it) && m.subprogram(it).is_some() && !m.is_interposable(it)
        }) {
            self.apply(m[call].origin, |_| {
                Err("this call needs a '!dbg', since both functions have debug info".to_owned())
            });
        }
    }

    /// The named lists, once every node has been visited.
    pub fn check_lists(&mut self) {
        let m = self.m;
        self.apply(Origin::UNKNOWN, |_| {
            for name in m.named_metadata.keys().map(|&name| lossy(&m[name])) {
                require!(
                    !name.starts_with("llvm.dbg.") || name == "llvm.dbg.cu",
                    "!{name} is not in use any more"
                );
            }
            Ok(())
        });
        // A unit may be missing from the list: `opt` merges types by identifier, which turns that
        // check off.
        for &node in m.named_nodes("llvm.dbg.cu") {
            self.apply(nodes::origin(m, node), |_| {
                require!(
                    m.node_kind(node) == Some(NodeKind::CompileUnit),
                    "!llvm.dbg.cu lists only compile units"
                );
                Ok(())
            });
        }
    }

    /// The subprogram that a scope is in. For a location, the one that it was inlined into.
    #[inline]
    fn home(&mut self, start: Md) -> Option<Md> {
        let end = self.homes[start.index()].unwrap_or_else(|| self.find_home(start));
        (self.m.node_kind(end) == Some(NodeKind::Subprogram)).then_some(end)
    }

    fn find_home(&mut self, start: Md) -> Md {
        let m = self.m;
        let outer = |node: Md| match m.node_kind(node)? {
            NodeKind::Location => m.field(node, Field::InlinedAt).or(m.field(node, Field::Scope)),
            NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => m.field(node, Field::Scope),
            _ => None,
        };
        let mut path = smallvec::SmallVec::<[Md; 8]>::new();
        let mut node = start;
        let end = loop {
            if let Some(end) = self.homes[node.index()] {
                break end;
            }
            // A node is its own end until more is known, which also ends a cycle.
            self.homes[node.index()] = Some(node);
            path.push(node);
            node = outer(node).unwrap_or(node);
        };
        path.into_iter().for_each(|node| self.homes[node.index()] = Some(end));
        end
    }
}
