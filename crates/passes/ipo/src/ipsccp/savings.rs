//! Estimates how much of a function would fold away if some parameters were constants.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::fold::{can_fold_call, fold_call, fold_load, fold_with_operands};
use wavepass_analysis::{BlockFrequencies, Query, simplify_op};
use wavepass_ir::{Arg, Block, Flags, Inst, Op, Value, Values};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::propagation::{Belief, Solver};

const MOST_PREDECESSORS: usize = 2;
const MOST_PHI_ENTRIES: usize = 8;
const MOST_PHIS_SEARCHED: usize = 100;

pub(super) struct Savings<'s, 'm> {
    solver: &'s mut Solver<'m>,
    costs: CostModel,
    /// A branch that folds is here too, with its condition.
    known: FxHashMap<Value, Value>,
    dead: FxHashSet<Block>,
    seen_phis: FxHashSet<Inst>,
    /// The phis to try again once every parameter is in.
    waiting_phis: Vec<Inst>,
    size: u64,
}

impl<'s, 'm> Savings<'s, 'm> {
    /// `costs` are of code size.
    pub fn of(solver: &'s mut Solver<'m>, costs: CostModel, constants: &[(Arg, Value)]) -> Self {
        let (known, dead, seen_phis) = Default::default();
        let mut savings =
            Self { solver, costs, known, dead, seen_phis, waiting_phis: Vec::new(), size: 0 };
        for &(param, constant) in constants {
            savings.spread(param.into(), constant);
        }
        while let Some(phi) = savings.waiting_phis.pop() {
            if savings.is_pending(phi)
                && let Some(constant) = savings.phi(phi)
            {
                savings.size += savings.price(phi);
                savings.spread(phi.into(), constant);
            }
        }
        savings
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn latency(&self, frequencies: &BlockFrequencies) -> u64 {
        let (m, costs) = (&*self.solver.m, CostModel { kind: CostKind::Latency, ..self.costs });
        let insts = self.known.keys().filter_map(|it| it.as_inst());
        insts.fold(0, |sum, inst| {
            let runs = frequencies.of(m.block_of(inst)) / frequencies.of_entry().max(1);
            runs.saturating_mul(costs.cost(m, inst).into()).saturating_add(sum)
        })
    }

    fn price(&self, inst: Inst) -> u64 {
        self.costs.cost(self.solver.m, inst).into()
    }

    fn is_live(&self, block: Block) -> bool {
        self.solver.is_live(block) && !self.dead.contains(&block)
    }

    fn is_pending(&self, inst: Inst) -> bool {
        self.is_live(self.solver.m.block_of(inst)) && !self.known.contains_key(&inst.into())
    }

    fn constant(&mut self, value: Value) -> Option<Value> {
        if value.is_constant() {
            return Some(value);
        }
        self.solver.solved_constant(value).or_else(|| self.known.get(&value).copied())
    }

    /// Follows the uses depth first, as what is found first decides what else folds.
    fn spread(&mut self, value: Value, constant: Value) {
        self.known.insert(value, constant);
        let mut path = vec![(self.solver.m.first_use(value), value, constant)];
        while let Some((slot, value, constant)) = path.pop() {
            let Some(slot) = slot else { continue };
            path.push((self.solver.m.next_use(slot), value, constant));
            if let Some(user) = self.solver.m.user(slot).as_inst().filter(|&it| self.is_pending(it))
                && let Some(result) = self.fold(user, value, constant)
            {
                self.known.insert(user.into(), result);
                self.size += self.price(user);
                path.push((self.solver.m.first_use(user), user.into(), result));
            }
        }
    }

    /// What `inst` yields, now that its operand `value` is `constant`.
    fn fold(&mut self, inst: Inst, value: Value, constant: Value) -> Option<Value> {
        let m = &mut *self.solver.m;
        let (op, ty, operands) = (m[inst].op, m.ty(inst), Values::from_slice(m.operands(inst)));
        match (op, &operands[..]) {
            (Op::Br | Op::Switch, _) => {
                self.cut_off(inst, constant);
                return Some(constant);
            }
            (Op::Phi, _) => return self.phi(inst),
            (Op::Freeze, &[copied, _]) => return (copied == value).then_some(constant),
            (Op::Freeze, _) => {
                return Query::default().facts(m).is_well_defined(constant).then_some(constant);
            }
            (Op::Load(_), _) if !m.is_null(constant) => return fold_load(m, constant, ty),
            (Op::Select, &[condition, yes, no]) if condition == value => {
                let chosen = if m.is_null(constant) { no } else { yes };
                return self.constant(chosen);
            }
            (Op::Select, &[condition, yes, no]) => {
                let condition = self.constant(condition)?;
                let is_chosen = yes == value && self.solver.m.is_all_ones(condition)
                    || no == value && self.solver.m.is_null(condition);
                return is_chosen.then_some(constant);
            }
            _ => {}
        }
        let mut put_in =
            |it: Value| if it == value { constant } else { self.constant(it).unwrap_or(it) };
        let operands: Values = operands.into_iter().map(&mut put_in).collect();
        let (m, is_whole) = (&mut *self.solver.m, operands.iter().all(|it| it.is_constant()));
        match op {
            Op::Binary(_) => simplify_op(m, op, Flags::empty(), ty, &operands, &Query::default())
                .filter(|it| it.is_constant()),
            Op::ICmp(predicate) if !is_whole => {
                let [left, right]: [Belief; 2] =
                    [0, 1].map(|index| self.solver.belief(operands[index]));
                let holds = left.compare(self.solver.m, predicate, &right)?;
                Some(self.solver.m.const_bool(ty, holds))
            }
            _ if !is_whole => None,
            Op::Gep(_) | Op::Cast(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) => {
                fold_with_operands(m, inst, &operands)
            }
            Op::Call(_) if can_fold_call(m, inst) => {
                fold_call(m, inst, m.called_function(inst)?, &operands[..m.call_args(inst).len()])
            }
            _ => None,
        }
    }

    /// Counts the blocks that die when `branch` tests `constant`.
    fn cut_off(&mut self, branch: Inst, constant: Value) {
        let m = &*self.solver.m;
        let lost: Vec<Block> = match m.as_conditional_branch(branch) {
            Some((_, yes, no)) => vec![if constant == Value::TRUE { no } else { yes }],
            None if m.as_int(constant).is_none() => return,
            None => {
                let taken = m.cases(branch).find(|&(value, _)| value == constant).map(|(_, to)| to);
                let taken = taken.unwrap_or(m.successor(branch, 0));
                m.cases(branch).map(|(_, to)| to).filter(|&it| it != taken).collect()
            }
        };
        let mut pending: Vec<Block> =
            lost.into_iter().filter(|&it| self.depends_on(it, m.block_of(branch))).collect();
        while let Some(block) = pending.pop() {
            if self.dead.insert(block) {
                let insts = m.insts(block).filter(|&it| !self.known.contains_key(&it.into()));
                self.size += insts.map(|it| self.price(it)).sum::<u64>();
                pending.extend(m.successors(block).filter(|&it| self.depends_on(it, block)));
            }
        }
    }

    /// Whether `block` lives by its edge from `source` alone.
    fn depends_on(&self, block: Block, source: Block) -> bool {
        self.is_live(block)
            && self.solver.m.predecessors(block).enumerate().all(|(index, from)| {
                index < MOST_PREDECESSORS
                    && (from == source || from == block || !self.is_live(from))
            })
    }

    fn live_entries(&self, phi: Inst) -> Option<Values> {
        let m = &*self.solver.m;
        let counts = |&(value, from): &(Value, Block)| {
            value.as_inst().is_none_or(|it| it != phi && self.is_live(from))
        };
        (m.operands(phi).len() <= MOST_PHI_ENTRIES)
            .then(|| m.incoming(phi).filter(counts).map(|it| it.0).collect())
    }

    fn phi(&mut self, phi: Inst) -> Option<Value> {
        let entries = self.live_entries(phi)?;
        let (is_first_visit, mut common) = (self.seen_phis.insert(phi), None);
        for value in entries {
            match self.constant(value) {
                Some(constant) if *common.get_or_insert(constant) != constant => return None,
                Some(_) => {}
                None if is_first_visit => {
                    self.waiting_phis.push(phi);
                    return None;
                }
                None => _ = self.solver.m.as_phi(value)?,
            }
        }
        let (mut pending, mut seen) = (vec![phi], FxHashSet::default());
        for _ in 0..=MOST_PHIS_SEARCHED {
            let Some(next) = pending.pop() else { return common };
            for value in self
                .live_entries(next)
                .filter(|_| common.is_some())?
                .into_iter()
                .filter(|_| !seen.contains(&next))
            {
                match self.constant(value) {
                    None => pending.push(self.solver.m.as_phi(value)?),
                    constant => (constant == common).then_some(())?,
                }
            }
            seen.insert(next);
        }
        None
    }
}
