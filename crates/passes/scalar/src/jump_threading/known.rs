//! What a value of a block is when the block is entered from each predecessor.

use rustc_hash::FxHashSet;
use wavepass_analysis::fold::{fold_binary, fold_cast, fold_compare};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{LazyRanges, Query, simplify_op};
use wavepass_ir::{BinOp, Block, Edge, Flags, Inst, Module, Op, Value};

use super::Threader;
use super::branches::{coming_from, defined_in, phi_in};

/// How many operations deep a value is followed, to spare the stack.
const MAX_DEPTH: u32 = 200;

/// Constants, each with the predecessor that brings it.
pub(super) type Known = Vec<(Value, Block)>;

struct Search<'a> {
    m: &'a mut Module,
    ranges: &'a mut LazyRanges,
    block: Block,
    is_header: bool,
    context: Inst,
    /// A value is looked at once only.
    seen: FxHashSet<Value>,
    depth: u32,
}

impl Threader<'_, '_> {
    /// The integers and `undef`s that `value` is at `context`, for the predecessors that tell.
    pub(super) fn known_by_source(&mut self, value: Value, context: Inst) -> Known {
        let (m, ranges) = (&mut *self.cx.module, &mut self.ranges);
        let block = m.block_of(context);
        let (is_header, seen) = (self.headers.contains(&block), FxHashSet::default());
        let mut search = Search { m, ranges, block, is_header, context, seen, depth: 0 };
        let mut known = search.of(value);
        known.retain(|&(constant, _)| is_plain(search.m, constant));
        known
    }
}

fn is_plain(m: &Module, value: Value) -> bool {
    m.as_int(value).is_some() || m.is_undef_or_poison(value)
}

impl Search<'_> {
    fn of(&mut self, value: Value) -> Known {
        if self.depth == MAX_DEPTH || !self.seen.insert(value) {
            return Known::new();
        }
        self.depth += 1;
        let known = match defined_in(self.m, value, self.block) {
            _ if is_plain(self.m, value) => self.ask_each(&mut |_, _| Some(value)),
            Some(inst) => self.of_operation(inst).unwrap_or_else(|| {
                let constant = self.ranges.constant_at(self.m, value, self.context);
                self.ask_each(&mut |_, _| constant)
            }),
            None => self.ask_each(&mut |this, edge| this.on_edge(value, edge)),
        };
        self.depth -= 1;
        known
    }

    fn ask_each(&mut self, ask: &mut dyn FnMut(&mut Self, Edge) -> Option<Value>) -> Known {
        self.ask(self.m.predecessors(self.block).collect(), ask)
    }

    fn ask(
        &mut self,
        sources: Vec<Block>,
        ask: &mut dyn FnMut(&mut Self, Edge) -> Option<Value>,
    ) -> Known {
        let mut known = Known::new();
        for from in sources {
            let answer = ask(self, Edge { from, to: self.block });
            known.extend(answer.filter(|&it| is_plain(self.m, it)).map(|it| (it, from)));
        }
        known
    }

    /// For a value of an earlier block.
    fn on_edge(&mut self, value: Value, edge: Edge) -> Option<Value> {
        self.ranges.constant_on(self.m, value, edge, Some(self.context)).or_else(|| {
            let test = self.m[value.as_inst().filter(|_| self.m.is_compare(value))?].op;
            let (left, right) = Some(self.m.pair(value)).filter(|(_, it)| it.is_constant())?;
            self.ranges.compare_on(self.m, (test, left, right), edge, self.context)
        })
    }

    /// What `operand` is known to be, put through `fold`.
    fn through(
        &mut self,
        operand: Value,
        fold: &dyn Fn(&mut Module, Value) -> Option<Value>,
    ) -> Known {
        let known = self.of(operand).into_iter();
        known.filter_map(|(constant, from)| Some((fold(self.m, constant)?, from))).collect()
    }

    /// `None` for an operation that is not followed.
    fn of_operation(&mut self, inst: Inst) -> Option<Known> {
        let (value, ty) = (Value::from(inst), self.m.ty(inst));
        let (first, is_bit) = (*self.m.operands(inst).first()?, self.m.primitive_bits(ty) == 1);
        if let Some((op, left, right)) = self.m.as_logical(value).filter(|_| is_bit) {
            return Some(self.of_logical(Value::bool(op == BinOp::Or), left, right));
        }
        Some(match self.m[inst].op {
            Op::Phi => self.ask(self.m.incoming_blocks(inst).collect(), &mut |this, edge| {
                let entry = this.m.incoming_value(inst, edge.from)?;
                let known = this.ranges.constant_on(this.m, entry, edge, Some(this.context));
                if entry.is_constant() { Some(entry) } else { known }
            }),
            Op::Cast(op) => self.through(first, &|m, constant| fold_cast(m, op, constant, ty)),
            Op::Freeze => self.through(first, &|m, constant| {
                Query::default().facts(m).is_well_defined(constant).then_some(constant)
            }),
            Op::Binary(op) => {
                let right = self.m.operand(inst, 1);
                if is_bit && (op, right) != (BinOp::Xor, Value::TRUE) {
                    return None;
                }
                if self.m.as_int(right).is_none() {
                    return Some(Known::new());
                }
                self.through(first, &|m, left| {
                    fold_binary(m, op, left, right).filter(|&it| is_plain(m, it))
                })
            }
            test @ (Op::ICmp(_) | Op::FCmp(_)) => self.of_comparison(test, self.m.pair(value))?,
            Op::Select => self.of_select(value)?,
            _ => return None,
        })
    }

    /// Only the outcome that one side `forces` is found.
    fn of_logical(&mut self, forces: Value, left: Value, right: Value) -> Known {
        let force =
            |m: &mut Module, it| (it == forces || m.is_undef_or_poison(it)).then_some(forces);
        let (mut known, by_right) = (self.through(left, &force), self.through(right, &force));
        let settled: FxHashSet<Block> = known.iter().map(|&(_, from)| from).collect();
        known.extend(by_right.into_iter().filter(|(_, from)| !settled.contains(from)));
        known
    }

    fn of_select(&mut self, select: Value) -> Option<Known> {
        let (condition, yes, no) = self.m.as_select(select)?;
        let [yes, no] = [yes, no].map(|arm| is_plain(self.m, arm).then_some(arm));
        let conditions = yes.or(no).map(|_| self.of(condition)).filter(|it| !it.is_empty())?;
        let arms = conditions.into_iter().filter_map(|(condition, from)| match condition {
            Value::TRUE => Some((yes?, from)),
            Value::FALSE => Some((no?, from)),
            _ => Some((yes.or(no)?, from)),
        });
        Some(arms.collect())
    }

    fn of_comparison(&mut self, test: Op, (left, right): (Value, Value)) -> Option<Known> {
        let (block, context) = (self.block, self.context);
        let phi = if self.m.as_phi(left).is_some() { left } else { right };
        // In a header, the two sides could be values of different trips.
        if let Some(phi) = phi_in(self.m, phi, block).filter(|_| !self.is_header) {
            let sources = self.m.incoming_blocks(phi).collect();
            return Some(self.ask(sources, &mut |this, edge| {
                let (ty, m) = (this.m.compare_type(this.m.ty(left)), &mut *this.m);
                let [a, b] = [left, right].map(|side| coming_from(m, side, block, edge.from));
                simplify_op(m, test, Flags::empty(), ty, &[a, b], &Query::default()).or_else(|| {
                    (b.is_constant() && defined_in(m, a, block).is_none()).then_some(())?;
                    this.ranges.compare_on(m, (test, a, b), edge, context)
                })
            }));
        }
        if !right.is_constant() || self.m.is_vector(self.m.ty(right)) {
            return None;
        }
        if defined_in(self.m, left, block).is_none() {
            return Some(self.ask_each(&mut |this, edge| {
                this.ranges.compare_on(this.m, (test, left, right), edge, context)
            }));
        }
        self.of_range_test(test, left, right).or_else(|| {
            Some(self.through(left, &|m, left| {
                fold_compare(m, test, left, right).filter(|&it| is_plain(m, it))
            }))
        })
    }

    /// `x + offset test bound`, where `x` is of an earlier block.
    fn of_range_test(&mut self, test: Op, sum: Value, bound: Value) -> Option<Known> {
        let (Op::ICmp(predicate), (BinOp::Add, x, offset)) = (test, self.m.as_binary(sum)?) else {
            return None;
        };
        let (offset, bound) = (self.m.as_int(offset)?.clone(), self.m.as_int(bound)?.clone());
        defined_in(self.m, x, self.block).is_none().then(|| {
            self.ask_each(&mut |this, edge| {
                let belief = this.ranges.belief_on(this.m, x, edge, Some(this.context));
                let range = belief.range_unless_undef(this.m, bound.bits()).shifted(&offset);
                range.compare(predicate, &bound.clone().into()).map(Value::bool)
            })
        })
    }
}
