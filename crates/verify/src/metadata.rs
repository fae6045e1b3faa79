//! Visits each metadata node once, and hands those of debug info to their own rules.

use wavepass_ir::{Function, Inst, Md, Metadata, Module, NodeKind, Type, Value};

use crate::{Check, Verifier, nodes, require};

/// Whether a `DILocation` may stand under a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Locations {
    Allowed,
    Refused,
}

impl Verifier<'_> {
    #[inline]
    pub(crate) fn visit_node(&mut self, root: Md, locations: Locations) -> Check {
        if self.mark(root) { self.visit_new_node(root, locations) } else { Ok(()) }
    }

    fn mark(&mut self, node: Md) -> bool {
        !std::mem::replace(&mut self.visited_nodes[node.index()], true)
    }

    fn visit_new_node(&mut self, root: Md, locations: Locations) -> Check {
        let m = self.m;
        let mut pending = smallvec::SmallVec::<[Md; 8]>::from_slice(&[root]);
        while let Some(node) = pending.pop() {
            match m.node_kind(node) {
                Some(NodeKind::Tuple) => check_trip_count(m, m.md_operands(node))?,
                _ => self.debug_info.check_node(node),
            }
            for &operand in m.md_operands(node).iter().flatten() {
                match m[operand] {
                    Metadata::Node(inner) => {
                        if inner.kind == NodeKind::Location && locations == Locations::Refused {
                            self.debug_info.refuse_location(node);
                        }
                        pending.extend(self.mark(operand).then_some(operand));
                    }
                    Metadata::Value(value) => check_wrapped(m, value, None)?,
                    Metadata::String(_) => {}
                    Metadata::Pending => return Err("a metadata node was never defined".to_owned()),
                }
            }
        }
        Ok(())
    }

    pub(crate) fn check_metadata_argument(&mut self, function: Function, md: Md) -> Check {
        let m = self.m;
        match m[md] {
            Metadata::Value(value) => check_wrapped(m, value, Some(function)),
            Metadata::Node(node) if node.kind == NodeKind::ArgList => {
                let mut values = m.md_operands(md).iter().filter_map(|&it| nodes::value(m, it));
                values.try_for_each(|value| check_wrapped(m, value, Some(function)))
            }
            Metadata::Node(_) => self.visit_node(md, Locations::Refused),
            _ => Ok(()),
        }
    }

    /// The debug records before `inst`, and its location.
    #[inline]
    pub(crate) fn check_records(&mut self, function: Function, inst: Inst) -> Check {
        let m = self.m;
        for record in m.records(inst) {
            let data = &m[record];
            data.values().try_for_each(|value| check_wrapped(m, value, Some(function)))?;
            let assigned = data.assignment.iter().flat_map(|it| [it.id, it.address_expression]);
            self.visit_node(data.loc, Locations::Allowed)?;
            for node in [data.variable, data.expression].into_iter().chain(assigned) {
                self.visit_node(node, Locations::Refused)?;
            }
            self.debug_info.check_record(inst, data);
        }
        if let Some(location) = m[inst].loc {
            self.visit_node(location, Locations::Allowed)?;
            self.debug_info.check_location(inst, location);
        } else if m[inst].op.call_site().is_some() {
            self.debug_info.check_call_without_location(inst);
        }
        Ok(())
    }
}

/// A value as metadata, inside `function` or else in a node.
fn check_wrapped(m: &Module, value: Value, function: Option<Function>) -> Check {
    require!(m.ty(value) != Type::METADATA, "metadata cannot wrap a value that is metadata itself");
    require!(
        !value.is_local() || function.is_some() && m.function_of(value) == function,
        "metadata mentions a local value outside its function"
    );
    Ok(())
}

fn check_trip_count(m: &Module, operands: &[Option<Md>]) -> Check {
    if let [name, rest @ ..] = operands
        && nodes::string(m, *name) == Some(b"llvm.loop.estimated_trip_count")
    {
        require!(
            matches!(*rest, [count] if nodes::int(m, count).is_some_and(|it| it.bits() <= 32)),
            "llvm.loop.estimated_trip_count needs one integer of 32 bits at most"
        );
    }
    Ok(())
}
