//! Metadata attached to instructions and globals.

use smallvec::SmallVec;

use super::Md;
use crate::entities::Run;
use crate::{Arrange, Def, Inst, Module, Value};

/// The name of an attachment. Attachments are printed in the order of these numbers, and a name
/// that LLVM does not know gets the next number when it is first mentioned.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct MdKind(u32);

impl MdKind {
    pub fn number(self) -> u32 {
        self.0
    }
}

pub type Attachment = (MdKind, Md);

macro_rules! fixed_kinds {
    ($($number:literal $name:ident $text:literal,)*) => {
        impl MdKind {
            $(pub const $name: MdKind = MdKind($number);)*
        }

        pub(super) const FIXED_KINDS: &[&str] = &[$($text,)*];
    };
}

fixed_kinds! {
    0 DBG "dbg",
    1 TBAA "tbaa",
    2 PROF "prof",
    3 FPMATH "fpmath",
    4 RANGE "range",
    5 TBAA_STRUCT "tbaa.struct",
    6 INVARIANT_LOAD "invariant.load",
    7 ALIAS_SCOPE "alias.scope",
    8 NOALIAS "noalias",
    9 NONTEMPORAL "nontemporal",
    10 PARALLEL_LOOP_ACCESS "llvm.mem.parallel_loop_access",
    11 NONNULL "nonnull",
    12 DEREFERENCEABLE "dereferenceable",
    13 DEREFERENCEABLE_OR_NULL "dereferenceable_or_null",
    14 MAKE_IMPLICIT "make.implicit",
    15 UNPREDICTABLE "unpredictable",
    16 INVARIANT_GROUP "invariant.group",
    17 ALIGN "align",
    18 LOOP "llvm.loop",
    19 TYPE "type",
    20 SECTION_PREFIX "section_prefix",
    21 ABSOLUTE_SYMBOL "absolute_symbol",
    22 ASSOCIATED "associated",
    23 CALLEES "callees",
    24 IRR_LOOP "irr_loop",
    25 ACCESS_GROUP "llvm.access.group",
    26 CALLBACK "callback",
    27 PRESERVE_ACCESS_INDEX "llvm.preserve.access.index",
    28 VCALL_VISIBILITY "vcall_visibility",
    29 NOUNDEF "noundef",
    30 ANNOTATION "annotation",
    31 NOSANITIZE "nosanitize",
    32 FUNC_SANITIZE "func_sanitize",
    33 EXCLUDE "exclude",
    34 MEMPROF "memprof",
    35 CALLSITE "callsite",
    36 KCFI_TYPE "kcfi_type",
    37 PCSECTIONS "pcsections",
    38 ASSIGN_ID "DIAssignID",
    39 CORO_OUTSIDE_FRAME "coro.outside.frame",
    40 MMRA "mmra",
    41 NOALIAS_ADDRSPACE "noalias.addrspace",
    42 CALLEE_TYPE "callee_type",
    43 NOFREE "nofree",
    44 CAPTURES "captures",
    45 ALLOC_TOKEN "alloc_token",
    46 IMPLICIT_REF "implicit.ref",
}

impl Module {
    pub fn md_kind(&self, name: impl AsRef<[u8]>) -> MdKind {
        MdKind(self.metadata.kinds.intern(name.as_ref()) as u32)
    }

    /// The kind of this name, without giving a number to one that has not been mentioned.
    pub fn find_md_kind(&self, name: impl AsRef<[u8]>) -> Option<MdKind> {
        self.metadata.kinds.find(name.as_ref()).map(|number| MdKind(number as u32))
    }

    /// Every kind that has a number, in order.
    pub fn md_kinds(&self) -> impl Iterator<Item = MdKind> + use<> {
        (0..self.metadata.kinds.len() as u32).map(MdKind)
    }

    pub fn md_kind_name(&self, kind: MdKind) -> &[u8] {
        self.metadata.kinds.get(kind.0 as usize)
    }

    /// Sorted by kind. The `!dbg` of an instruction is not among them: that is its `loc`.
    #[inline]
    pub fn attachments(&self, owner: impl Into<Value>) -> &[Attachment] {
        let owner = owner.into();
        let run = match owner.def() {
            Def::Inst(inst) => self[inst].attachments,
            _ => owner.as_global().map_or(Run::default(), |global| self.global(global).attachments),
        };
        &self.metadata.attachments[run.range()]
    }

    #[inline]
    pub fn attachment(&self, owner: impl Into<Value>, kind: MdKind) -> Option<Md> {
        self.attachments(owner).iter().find(|attachment| attachment.0 == kind).map(|found| found.1)
    }

    /// Replaces all attachments. A global may have several of one kind.
    pub fn set_attachments(&mut self, owner: impl Into<Value>, attachments: &[Attachment]) {
        // Lists are never edited in place, so copies of an instruction can share one.
        let pool = &mut self.metadata.attachments;
        let run = Run::push(pool, attachments.iter().copied());
        pool[run.range()].arrange_by_key(|attachment| attachment.0);
        let owner = owner.into();
        match (owner.as_inst(), owner.as_global()) {
            (Some(inst), _) => self[inst].attachments = run,
            (_, Some(global)) => self.global_mut(global).attachments = run,
            _ => panic!("only instructions and globals have attachments"),
        }
    }

    /// Sets or removes the attachment of one kind.
    pub fn set_attachment(&mut self, owner: impl Into<Value>, kind: MdKind, node: Option<Md>) {
        let owner = owner.into();
        if let (Some(inst), MdKind::DBG) = (owner.as_inst(), kind) {
            self[inst].loc = node;
        } else if self.attachment(owner, kind) != node {
            let others = self.attachments(owner).iter().copied().filter(|other| other.0 != kind);
            let all: SmallVec<[_; 4]> = others.chain(node.map(|node| (kind, node))).collect();
            self.set_attachments(owner, &all);
        }
    }

    pub fn retain_attachments(
        &mut self,
        owner: impl Into<Value>,
        mut keep: impl FnMut(MdKind, Md) -> bool,
    ) {
        let owner = owner.into();
        let old = self.attachments(owner);
        let kept: SmallVec<[_; 4]> =
            old.iter().copied().filter(|&(kind, md)| keep(kind, md)).collect();
        if kept.len() != old.len() {
            self.set_attachments(owner, &kept);
        }
    }

    /// Gives `to` the location and every attachment of `from`, and keeps its others.
    pub fn copy_metadata(&mut self, to: Inst, from: Inst) {
        for index in 0..self.attachments(from).len() {
            let (kind, node) = self.attachments(from)[index];
            self.set_attachment(to, kind, Some(node));
        }
        self[to].loc = self[from].loc.or(self[to].loc);
    }

    /// Gives `to` those attachments of `from` that are of the given kinds.
    pub fn copy_attachments(&mut self, to: Inst, from: Inst, kinds: &[MdKind]) {
        // The run stays as it is while `to` gets new ones.
        for place in self[from].attachments.range() {
            let (kind, node) = self.metadata.attachments[place];
            if kinds.contains(&kind) {
                self.set_attachment(to, kind, Some(node));
            }
        }
    }
}
