//! Metadata. Nodes are uniqued unless they are `distinct`, yet they can change: see [`tracking`].

mod attachments;
mod debug;
pub mod dwarf;
pub mod expression;
mod field;
mod forward;
mod schema;
mod tracking;

use std::ops::Index;

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub use self::attachments::{Attachment, MdKind};
pub use self::debug::NodeDraft;
pub use self::field::Field;
pub use self::schema::{ABSENT, FieldSpec, FieldType, NodeKind};
pub(crate) use self::tracking::Watcher;
use crate::entities::{Run, id};
use crate::intern::{Interner, hash};
use crate::{ApInt, MetadataArg, Module, Origin, Symbol, Type, Value};

id!(
    /// Any metadata: a string, a wrapped value or a node.
    Md, "md"
);

#[derive(Clone, Copy, Debug)]
pub enum Metadata {
    String(Symbol),
    Value(Value),
    Node(Node),
    /// Mentioned, but not defined yet.
    Pending,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    pub origin: Origin,
    operands: Run,
    scalars: Run,
}

/// What makes two uniqued nodes the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeParts<'a> {
    pub kind: NodeKind,
    pub operands: &'a [Option<Md>],
    pub scalars: &'a [u64],
}

#[derive(Clone)]
pub(crate) struct MetadataStore {
    all: Vec<Metadata>,
    operands: Vec<Option<Md>>,
    scalars: Vec<u64>,
    /// Each uniqued node, with its hash.
    uniqued: HashTable<(u32, Md)>,
    /// By symbol.
    strings: Vec<Option<Md>>,
    /// What mentions each value, oldest first.
    watchers: FxHashMap<Value, SmallVec<[Watcher; 2]>>,
    /// The nodes that hold each wrapped value that may yet be replaced.
    holders: FxHashMap<Md, Vec<Md>>,
    /// Pending ids that turned out to equal another node.
    forwards: FxHashMap<Md, Md>,
    /// What each [`MetadataArg`] stands for.
    args: Vec<Md>,
    arg_ids: FxHashMap<Md, MetadataArg>,
    kinds: Interner<[u8]>,
    attachments: Vec<Attachment>,
}

impl Default for MetadataStore {
    fn default() -> Self {
        let kinds = Interner::default();
        for name in attachments::FIXED_KINDS {
            kinds.intern(name.as_bytes());
        }
        MetadataStore {
            all: Vec::new(),
            operands: Vec::new(),
            scalars: Vec::new(),
            uniqued: HashTable::new(),
            strings: Vec::new(),
            watchers: FxHashMap::default(),
            holders: FxHashMap::default(),
            forwards: FxHashMap::default(),
            args: Vec::new(),
            arg_ids: FxHashMap::default(),
            kinds,
            attachments: Vec::new(),
        }
    }
}

/// Spreads a stored 32-bit hash over the 64 bits that the table reads.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl MetadataStore {
    fn push(&mut self, metadata: Metadata) -> Md {
        self.all.push(metadata);
        Md::at(self.all.len() - 1)
    }

    #[inline]
    fn parts(&self, md: Md) -> Option<NodeParts<'_>> {
        let Metadata::Node(node) = &self.all[md.index()] else { return None };
        Some(NodeParts {
            kind: node.kind,
            operands: &self.operands[node.operands.range()],
            scalars: &self.scalars[node.scalars.range()],
        })
    }

    fn find(&self, hash: u32, parts: NodeParts<'_>) -> Option<Md> {
        let same = |&(other, md): &(u32, Md)| other == hash && self.parts(md) == Some(parts);
        self.uniqued.find(widen(hash), same).map(|entry| entry.1)
    }

    fn register(&mut self, hash: u32, md: Md) {
        self.uniqued.insert_unique(widen(hash), (hash, md), |entry| widen(entry.0));
    }

    fn unregister(&mut self, md: Md) {
        let hash = self.parts(md).map_or(0, |parts| hash(&parts) as u32);
        if let Ok(entry) = self.uniqued.find_entry(widen(hash), |entry| entry.1 == md) {
            entry.remove();
        }
    }

    /// Enters a node that has changed into the table again, or returns the one that it now equals.
    /// A node that holds itself becomes distinct.
    fn reregister(&mut self, md: Md) -> Option<Md> {
        let parts = self.parts(md)?;
        if parts.operands.contains(&Some(md)) {
            self.make_distinct(md);
            return None;
        }
        let hash = hash(&parts) as u32;
        let twin = self.find(hash, parts);
        if twin.is_none() {
            self.register(hash, md);
        }
        twin
    }

    fn make_distinct(&mut self, md: Md) {
        if let Metadata::Node(node) = &mut self.all[md.index()] {
            node.distinct = true;
        }
    }
}

impl Index<Md> for Module {
    type Output = Metadata;

    #[inline]
    fn index(&self, md: Md) -> &Metadata {
        &self.metadata.all[md.index()]
    }
}

/// Making metadata.
impl Module {
    pub fn md_string(&mut self, text: impl AsRef<[u8]>) -> Md {
        let symbol = self.symbol(text);
        let store = &mut self.metadata;
        if store.strings.len() <= symbol.index() {
            store.strings.resize(symbol.index() + 1, None);
        }
        store.strings[symbol.index()].unwrap_or_else(|| {
            let md = store.push(Metadata::String(symbol));
            *store.strings[symbol.index()].insert(md)
        })
    }

    pub fn md_tuple(&mut self, operands: &[Option<Md>]) -> Md {
        self.md_node(NodeParts { kind: NodeKind::Tuple, operands, scalars: &[] }, false)
    }

    pub fn md_node(&mut self, parts: NodeParts<'_>, distinct: bool) -> Md {
        self.define_node(None, parts, distinct, Origin::UNKNOWN)
    }

    /// Makes a node, under the id `pending` if one is given. Where an equal node exists that one is
    /// returned, and `pending` stands for it until [`Self::resolve_forwards`].
    pub fn define_node(
        &mut self,
        pending: Option<Md>,
        parts: NodeParts<'_>,
        distinct: bool,
        origin: Origin,
    ) -> Md {
        let store = &mut self.metadata;
        let hash = if distinct { 0 } else { hash(&parts) as u32 };
        if !distinct && let Some(twin) = store.find(hash, parts) {
            pending.inspect(|&pending| self.forward(pending, twin));
            return twin;
        }
        let md = pending.unwrap_or_else(|| store.push(Metadata::Pending));
        let distinct = distinct || (pending.is_some() && parts.operands.contains(&pending));
        store.all[md.index()] = Metadata::Node(Node {
            kind: parts.kind,
            distinct,
            origin,
            operands: Run::push(&mut store.operands, parts.operands.iter().copied()),
            scalars: Run::push(&mut store.scalars, parts.scalars.iter().copied()),
        });
        if !distinct {
            store.register(hash, md);
        }
        for &operand in parts.operands.iter().flatten() {
            self.note_holder(operand, md);
        }
        md
    }

    /// A distinct tuple whose first operand is itself, as loops and alias scopes are.
    pub fn md_self_referential(&mut self, rest: &[Option<Md>]) -> Md {
        let md = self.reserve_node();
        let operands = [&[Some(md)], rest].concat();
        let parts = NodeParts { kind: NodeKind::Tuple, operands: &operands, scalars: &[] };
        self.define_node(Some(md), parts, true, Origin::UNKNOWN)
    }

    /// `md`, as the argument of a call.
    pub fn metadata_arg(&mut self, md: Md) -> Value {
        let md = self.as_argument(md);
        if let Some(&arg) = self.metadata.arg_ids.get(&md) {
            return arg.into();
        }
        let arg = MetadataArg::at(self.metadata.args.len());
        self.add_value(arg, Type::METADATA);
        self.metadata.args.push(md);
        self.metadata.arg_ids.insert(md, arg);
        arg.into()
    }

    /// As an argument, LLVM reads `!{i32 1}` as `i32 1`, and `!{null}` as `!{}`.
    fn as_argument(&mut self, md: Md) -> Md {
        match self.md_tuple_operands(md) {
            Some([None]) => self.md_tuple(&[]),
            Some(&[Some(only)]) if self.md_as_value(only).is_some() => only,
            _ => md,
        }
    }
}

/// Reading metadata.
impl Module {
    /// Ids are dense, so this is the size of a table with a place for each.
    pub fn md_count(&self) -> usize {
        self.metadata.all.len()
    }

    /// All metadata made so far, used or not.
    pub fn all_metadata(&self) -> impl Iterator<Item = Md> + use<> {
        (0..self.md_count()).map(Md::at)
    }

    /// What the argument of a call stands for, if it is metadata.
    #[inline]
    pub fn as_metadata(&self, value: Value) -> Option<Md> {
        value.as_metadata_arg().map(|arg| self.metadata.args[arg.index()])
    }

    #[inline]
    pub fn as_node(&self, md: Md) -> Option<&Node> {
        match &self[md] {
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }

    #[inline]
    pub fn node_kind(&self, md: Md) -> Option<NodeKind> {
        self.as_node(md).map(|node| node.kind)
    }

    pub fn is_distinct(&self, md: Md) -> bool {
        self.as_node(md).is_some_and(|node| node.distinct)
    }

    #[inline]
    pub fn node_parts(&self, md: Md) -> Option<NodeParts<'_>> {
        self.metadata.parts(md)
    }

    /// The operands of any node; none for other metadata.
    #[inline]
    pub fn md_operands(&self, md: Md) -> &[Option<Md>] {
        self.node_parts(md).map_or(&[], |parts| parts.operands)
    }

    /// An operand that is there and is not `null`.
    pub fn md_operand(&self, md: Md, index: usize) -> Option<Md> {
        self.md_operands(md).get(index).copied().flatten()
    }

    pub fn md_tuple_operands(&self, md: Md) -> Option<&[Option<Md>]> {
        self.node_parts(md)
            .filter(|parts| parts.kind == NodeKind::Tuple)
            .map(|parts| parts.operands)
    }

    pub fn md_text(&self, md: Md) -> Option<&[u8]> {
        match self[md] {
            Metadata::String(symbol) => Some(&self[symbol]),
            _ => None,
        }
    }

    #[inline]
    pub fn md_as_value(&self, md: Md) -> Option<Value> {
        match self[md] {
            Metadata::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn md_as_int(&self, md: Md) -> Option<&ApInt> {
        self.as_int(self.md_as_value(md)?)
    }

    /// The nodes of `!name = !{...}`; none if there is no such list.
    pub fn named_nodes(&self, name: &str) -> &[Md] {
        self.find_symbol(name)
            .and_then(|name| self.named_metadata.get(&name))
            .map_or(&[], |list| list)
    }

    /// The value of an entry of `!llvm.module.flags`.
    pub fn module_flag(&self, key: &str) -> Option<Md> {
        self.named_nodes("llvm.module.flags").iter().find_map(|&flag| {
            let found = self.md_text(self.md_operand(flag, 1)?)? == key.as_bytes();
            self.md_operand(flag, 2).filter(|_| found)
        })
    }

    pub fn module_flag_int(&self, key: &str) -> Option<u64> {
        self.md_as_int(self.module_flag(key)?)?.to_u64()
    }
}

type MdSet = IndexSet<Md, FxBuildHasher>;
