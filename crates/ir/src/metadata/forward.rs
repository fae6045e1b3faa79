//! Nodes that are mentioned before they are defined.
//!
//! A mention takes an id, and the definition fills it, so in the usual case nothing is rewritten.
//! Only when a definition equals an existing node must its holders change, and perhaps merge in
//! turn. That is done once, for all such nodes.

use rustc_hash::FxHashMap;

use super::{Md, MdSet, Metadata, MetadataStore};
use crate::Module;

impl MetadataStore {
    fn resolved(&self, mut md: Md) -> Md {
        while let Some(&next) = self.forwards.get(&md) {
            md = next;
        }
        md
    }

    /// Rewrites the operands of every node, until no further nodes turn out to be equal.
    fn merge_equal_nodes(&mut self) {
        let mut holders: FxHashMap<Md, Vec<Md>> = FxHashMap::default();
        let mut stale = MdSet::default();
        for node in (0..self.all.len()).map(Md::at) {
            for &operand in self.parts(node).iter().flat_map(|parts| parts.operands).flatten() {
                let resolved = self.resolved(operand);
                holders.entry(resolved).or_default().push(node);
                if resolved != operand {
                    stale.insert(node);
                }
            }
        }
        while !stale.is_empty() {
            for node in std::mem::take(&mut stale) {
                let Some(twin) = self.refresh(node) else { continue };
                self.forwards.insert(node, twin);
                let affected = holders.remove(&node).unwrap_or_default();
                stale.extend(affected.iter().copied());
                holders.entry(twin).or_default().extend(affected);
            }
        }
    }

    /// Resolves the operands of `md`. Returns the other node that it then equals, if any.
    fn refresh(&mut self, md: Md) -> Option<Md> {
        let Metadata::Node(node) = self.all[md.index()] else { return None };
        if self.forwards.contains_key(&md) {
            return None;
        }
        self.unregister(md);
        for index in node.operands.range() {
            self.operands[index] = self.operands[index].map(|operand| self.resolved(operand));
        }
        if node.distinct { None } else { self.reregister(md) }
    }
}

impl Module {
    /// An id for a node that [`Self::define_node`] will define later.
    pub fn reserve_node(&mut self) -> Md {
        self.metadata.push(Metadata::Pending)
    }

    /// Says that the reserved id `pending` stands for `node`.
    pub fn forward(&mut self, pending: Md, node: Md) {
        if pending != self.forwarded(node) {
            self.metadata.forwards.insert(pending, node);
        }
    }

    /// What `md` stands for, as far as that is known before [`Self::resolve_forwards`].
    pub fn forwarded(&self, md: Md) -> Md {
        self.metadata.resolved(md)
    }

    /// Replaces every forwarded id in the module. Takes time in the size of the module, unless
    /// there are none.
    pub fn resolve_forwards(&mut self) {
        if !self.metadata.forwards.is_empty() {
            self.replace_forwarded();
        }
        for index in 0..self.metadata.args.len() {
            self.metadata.args[index] = self.as_argument(self.metadata.args[index]);
        }
    }

    fn replace_forwarded(&mut self) {
        self.metadata.merge_equal_nodes();
        let mut attachments = std::mem::take(&mut self.metadata.attachments);
        let mut args = std::mem::take(&mut self.metadata.args);
        let attached = attachments.iter_mut().map(|attachment| &mut attachment.1);
        let locations = self.insts.iter_mut().filter_map(|inst| inst.loc.as_mut());
        let named = self.named_metadata.values_mut().flatten();
        for md in attached.chain(&mut args).chain(locations).chain(named) {
            *md = self.metadata.resolved(*md);
        }
        self.records.for_each_md(|md| *md = self.metadata.resolved(*md));
        (self.metadata.attachments, self.metadata.args) = (attachments, args);
        self.metadata.forwards.clear();
    }
}
