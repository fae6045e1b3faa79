//! `scalarizer`: does each operation on a vector lane by lane, or in pieces of a few lanes.

mod casts;
mod lanes;
mod operations;
mod pieces;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavepass_ir::{
    CastOp, DomTree, Flags, Function, Inst, MdKind, Module, Op, Position, Type, Value,
};
use wavepass_pipeline::{Context, FunctionPass, Parameters, PassEntry, PassResult, Preserved};
use wavepass_transform::erase_if_dead;

use self::pieces::{Cut, join};

pub const PASS: PassEntry = PassEntry::function_with(
    "scalarizer",
    "ScalarizerPass",
    &["[no-]load-store", "[no-]variable-insert-extract", "min-bits=N"],
    build,
)
.describe("Splits operations on vectors into operations on their lanes");

/// The metadata that is as true of a piece as of the whole.
const INHERITED: &[MdKind] = &[
    MdKind::TBAA,
    MdKind::FPMATH,
    MdKind::TBAA_STRUCT,
    MdKind::INVARIANT_LOAD,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::PARALLEL_LOOP_ACCESS,
    MdKind::ACCESS_GROUP,
];

#[derive(Clone, Copy)]
struct Options {
    splits_memory: bool,
    splits_variable_lanes: bool,
    /// Narrow lanes stay together up to this width.
    min_bits: u32,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let options = Options {
        splits_memory: parameters.flag("load-store", false),
        splits_variable_lanes: parameters.flag("variable-insert-extract", true),
        min_bits: parameters.number("min-bits", 0)?,
    };
    Ok(Box::new(move |cx, function| run(cx, function, options)))
}

/// Each method that splits an instruction gives `None` if it cannot.
struct Scalarizer<'a> {
    m: &'a mut Module,
    tree: Rc<DomTree>,
    options: Options,
    /// The pieces so far of each value, by the type of a piece.
    pieces: FxHashMap<(Value, Type), Vec<Option<Value>>>,
    /// The instructions that have been split, with their pieces.
    done: Vec<(Inst, Vec<Value>)>,
    replaced: Vec<Inst>,
}

fn run(cx: &mut Context, function: Function, options: Options) -> PassResult {
    let (tree, (pieces, done, replaced)) = (cx.analysis::<DomTree>(function), Default::default());
    let mut pass = Scalarizer { m: cx.module, tree, options, pieces, done, replaced };
    let mut changed = false;
    for block in pass.m.reverse_postorder(function) {
        let mut next = pass.m.first_inst(block);
        while let Some(inst) = next {
            let is_split = pass.split(inst).is_some();
            (next, changed) = (pass.m.next_inst(inst), changed || is_split);
            if is_split && pass.m.ty(inst) == Type::VOID {
                pass.m.erase_inst(inst);
            }
        }
    }
    pass.finish();
    Ok(Preserved::none().and::<DomTree>().if_changed(changed))
}

impl Scalarizer<'_> {
    fn split(&mut self, inst: Inst) -> Option<()> {
        match self.m[inst].op {
            Op::Cast(CastOp::BitCast) => self.bitcast(inst),
            Op::FNeg | Op::Freeze | Op::Binary(_) | Op::Cast(_) => self.lane_wise(inst),
            Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_) => self.lane_wise(inst),
            Op::Phi => self.phi(inst),
            Op::Call(_) => self.call(inst),
            Op::ExtractValue(_) => self.field(inst),
            Op::Load(_) | Op::Store(_) => self.access(inst),
            Op::InsertElement => self.insert(inst),
            Op::ExtractElement => self.extract(inst),
            Op::ShuffleVector(_) => self.shuffle(inst),
            _ => None,
        }
    }

    fn cut(&self, ty: Type) -> Option<Cut> {
        Cut::of(self.m, ty, self.options.min_bits)
    }

    /// Makes `pieces` stand for `inst`, also where a phi has already taken `inst` apart.
    fn record(&mut self, inst: Inst, pieces: Vec<Value>, cut: Cut) -> Option<()> {
        inherit(self.m, inst, &pieces);
        let known = pieces.iter().copied().map(Some).collect();
        let early = self.pieces.insert((inst.into(), cut.piece), known).unwrap_or_default();
        for (old, &new) in early.into_iter().zip(&pieces) {
            let Some(old) = old.and_then(Value::as_inst).filter(|&old| new != old) else {
                continue;
            };
            if new.as_inst().is_some() {
                self.m.take_name(new, old);
            }
            self.m.replace_all_uses(old, new);
            self.replaced.push(old);
        }
        self.done.push((inst, pieces));
        Some(())
    }

    /// Puts together again the vectors that something still needs whole.
    fn finish(mut self) {
        for (inst, pieces) in std::mem::take(&mut self.done) {
            if !self.m.is_unused(inst)
                && let Some(whole) = self.rebuild(inst, &pieces)
            {
                self.m.replace_all_uses(inst, whole);
            }
            self.replaced.push(inst);
        }
        for inst in self.replaced.into_iter().rev() {
            _ = !self.m.is_erased(inst) && erase_if_dead(self.m, inst);
        }
    }

    fn rebuild(&mut self, inst: Inst, pieces: &[Value]) -> Option<Value> {
        let (ty, name) = (self.m.ty(inst), self.m.suffixed(inst, ""));
        let position = match self.m[inst].op {
            Op::Phi => self.m.first_insertion_point(self.m.block_of(inst)),
            _ => Position::Before(inst),
        };
        if let Some(cut) = self.cut(ty) {
            let whole = join(&mut self.m.build_at(position), pieces, cut, &name);
            if !whole.is_constant() {
                self.m.take_name(whole, inst);
            }
            return Some(whole);
        }
        let cuts: Vec<Cut> = self.m.subtypes(ty).map(|it| self.cut(it)).collect::<Option<_>>()?;
        let (mut b, mut fields) = (self.m.build_at(position), Vec::new());
        for index in 0..cuts.len() as u32 {
            let name = numbered(&name, ".elem", index as usize);
            let parts = pieces.iter().map(|&piece| b.extract_value(piece, &[index], &name));
            fields.push(parts.collect::<Vec<_>>());
        }
        let mut whole = b.poison(ty);
        for (index, (parts, cut)) in (0..).zip(fields.iter().zip(cuts)) {
            let field = join(&mut b, parts, cut, &name);
            whole = b.insert_value(whole, field, &[index], [&name[..], b".insert"].concat());
        }
        Some(whole)
    }
}

fn numbered(name: &[u8], infix: &str, number: usize) -> Vec<u8> {
    [name, infix.as_bytes(), number.to_string().as_bytes()].concat()
}

fn inherit(m: &mut Module, whole: Inst, pieces: &[Value]) {
    let possible = |m: &Module, inst: Inst| {
        m[inst].op.allowed_flags() | if m.is_fp_math(inst) { Flags::FAST } else { Flags::empty() }
    };
    for piece in pieces.iter().filter_map(|piece| piece.as_inst()) {
        for &kind in INHERITED {
            if let Some(node) = m.attachment(whole, kind) {
                m.set_attachment(piece, kind, Some(node));
            }
        }
        let shared = possible(m, whole) & possible(m, piece);
        m[piece].flags = (m[piece].flags - shared) | (m[whole].flags & shared);
        m[piece].loc = m[piece].loc.or(m[whole].loc);
    }
}
