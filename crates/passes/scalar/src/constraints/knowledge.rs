//! What is known at one place, as a system for signed numbers and one for unsigned numbers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::Query;
use wavepass_analysis::tracking::MAX_DEPTH;
use wavepass_ir::IntPredicate::*;
use wavepass_ir::{Arrange, Function, Module, Value};

use super::Test;
use super::linear::{MAX_STEPS, Reader};
use super::system::{Row, implies};

/// How deep the provisos of provisos are followed.
const MAX_NESTING: u32 = 32;

#[derive(Default)]
struct System {
    variables: IndexSet<Value, FxBuildHasher>,
    rows: Vec<Row>,
}

/// The sizes of the two systems, to go back to.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mark([(usize, usize); 2]);

/// A test as a row. For an equality, that is its `<=` half.
struct Claim {
    row: Row,
    signed: bool,
    /// `Eq` or `Ne`, where the row alone does not say it all.
    equality: Option<bool>,
    /// The values that the row numbers after the variables of the system.
    new_variables: Vec<Value>,
    /// What the way to the variables has shown about them.
    side_facts: Vec<Row>,
    provisos: Vec<Test>,
}

pub(super) struct Knowledge<'a> {
    pub m: &'a mut Module,
    /// Indexed by whether it is signed.
    systems: [System; 2],
    nesting: u32,
}

impl<'a> Knowledge<'a> {
    pub fn new(m: &'a mut Module, function: Function) -> Self {
        let system = |signed: bool| {
            let variables: IndexSet<_, _> = m.args(function).map(Value::from).collect();
            let numbers = (0..variables.len() as u32).filter(|_| !signed);
            System { variables, rows: numbers.map(Row::non_negative).collect() }
        };
        Knowledge { systems: [false, true].map(system), m, nesting: 0 }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.systems.each_ref().map(|it| (it.variables.len(), it.rows.len())))
    }

    pub fn rewind(&mut self, Mark(sizes): Mark) {
        for (system, (variables, rows)) in self.systems.iter_mut().zip(sizes) {
            system.variables.truncate(variables);
            system.rows.truncate(rows);
        }
    }

    pub fn row_count(&self, signed: bool) -> usize {
        self.systems[usize::from(signed)].rows.len()
    }

    /// `signed` matters only for an equality.
    fn claim(&mut self, test: Test, signed: bool) -> Option<Claim> {
        let is_zero_test = !signed && self.m.is_null(test.right);
        let (Test { predicate, left, right }, equality) = match test.predicate {
            Ugt | Uge | Sgt | Sge => (test.swapped(), None),
            Ne if is_zero_test => (test.swapped().with(Ult), None),
            Eq | Ne => (test.with(Ule), (!is_zero_test).then_some(test.predicate == Eq)),
            _ => (test, None),
        };
        let signed = signed || predicate.is_signed();
        let [left, right] = [left, right].map(|side| self.m.strip_casts_in_space(side));
        let mut reader = Reader { m: self.m, signed, steps_left: MAX_STEPS, provisos: Vec::new() };
        let difference = reader.read(left).plus(reader.read(right).times(-1)?)?;
        let known = &self.systems[usize::from(signed)].variables;
        let mut new_variables = Vec::new();
        // For each variable: its number, its factor, and whether every mention is non-negative.
        let mut parts: Vec<(u32, i64, bool)> = Vec::new();
        for term in difference.terms {
            let number = known.get_index_of(&term.value).unwrap_or_else(|| {
                let place = new_variables.iter().position(|&it| it == term.value);
                new_variables.extend(place.is_none().then_some(term.value));
                known.len() + place.unwrap_or(new_variables.len() - 1)
            }) as u32;
            match parts.iter_mut().find(|(other, ..)| *other == number) {
                Some((_, factor, is_non_negative)) => {
                    *factor = factor.checked_add(term.factor)?;
                    *is_non_negative &= term.is_non_negative;
                }
                None => parts.push((number, term.factor, term.is_non_negative)),
            }
        }
        parts.arrange_by_key(|&(number, ..)| number);
        while parts.last().is_some_and(|&(_, factor, _)| factor == 0)
            && new_variables.pop().is_some()
        {
            parts.pop();
        }
        let terms = parts.iter().map(|&(number, factor, _)| (number, factor));
        let slack = i64::from(!predicate.is_true_when_equal());
        let row = Row {
            terms: terms.filter(|&(_, factor)| factor != 0).collect(),
            bound: difference.constant.checked_neg()?.checked_sub(slack)?,
        };
        let non_negative = parts.iter().filter(|&&(.., is_non_negative)| is_non_negative);
        let side_facts = non_negative.map(|&(number, ..)| Row::non_negative(number)).collect();
        Some(Claim { row, signed, equality, new_variables, side_facts, provisos: reader.provisos })
    }

    fn meets_provisos(&mut self, claim: &Claim) -> bool {
        self.nesting += 1;
        let all_hold =
            claim.provisos.iter().all(|&it| self.nesting < MAX_NESTING && self.holds(it));
        self.nesting -= 1;
        all_hold
    }

    fn is_plainly_non_negative(&self, value: Value) -> bool {
        Query::default().facts(self.m).at_depth(MAX_DEPTH - 1).is_non_negative(value)
    }

    /// `None` unless the systems know all of its variables, and its provisos hold.
    fn question(&mut self, mut test: Test, signed: bool) -> Option<Claim> {
        let Test { predicate, left, right } = test;
        if (predicate == Ule && self.m.is_null(left)) || (predicate == Uge && self.m.is_null(right))
        {
            // This always holds, but LLVM sees that only once it has a variable.
            self.systems[0].variables.first()?;
            let (row, (new_variables, side_facts, provisos)) = (Row::default(), Default::default());
            return Some(Claim {
                row,
                signed,
                equality: None,
                new_variables,
                side_facts,
                provisos,
            });
        }
        if predicate.is_signed() && [left, right].iter().all(|&it| self.is_plainly_non_negative(it))
        {
            test = test.with(predicate.unsigned());
        }
        let claim = self.claim(test, signed).filter(|claim| claim.new_variables.is_empty())?;
        self.meets_provisos(&claim).then_some(claim)
    }

    /// For a test that is no equality.
    pub fn holds(&mut self, test: Test) -> bool {
        let claim = self.question(test, false);
        claim.is_some_and(|it| implies(&self.systems[usize::from(it.signed)].rows, &it.row))
    }

    pub fn outcome(&mut self, test: Test) -> Option<bool> {
        let claim = self.question(test, false)?;
        self.decide(claim)
    }

    fn decide(&mut self, claim: Claim) -> Option<bool> {
        let (mark, row) = (self.mark(), claim.row);
        let rows = &mut self.systems[usize::from(claim.signed)].rows;
        rows.extend(claim.side_facts);
        let follows = |goal: Option<Row>| goal.is_some_and(|goal| implies(rows, &goal));
        let outcome = match (claim.equality, implies(rows, &row)) {
            (None, true) => Some(true),
            (None, false) => follows(row.negated()).then_some(false),
            (Some(wants_equal), true) if follows(row.mirrored()) => Some(wants_equal),
            (Some(wants_equal), _) => {
                (follows(row.negated()) || follows(row.strict())).then_some(!wants_equal)
            }
        };
        self.rewind(mark);
        outcome
    }

    /// An equality goes into both systems.
    pub fn add(&mut self, test: Test) {
        self.add_to(test, false);
        if test.predicate.is_equality() {
            self.add_to(test, true);
        }
    }

    fn add_to(&mut self, test: Test, signed: bool) {
        let Some(claim) = self.claim(test, signed) else { return };
        if claim.equality == Some(false)
            || claim.row.terms.is_empty()
            || !self.meets_provisos(&claim)
        {
            return;
        }
        let system = &mut self.systems[usize::from(claim.signed)];
        system.rows.extend(claim.equality.and_then(|_| claim.row.mirrored()));
        system.rows.push(claim.row);
        for value in claim.new_variables {
            let (number, _) = system.variables.insert_full(value);
            system.rows.extend((!claim.signed).then(|| Row::non_negative(number as u32)));
        }
    }

    /// Tells the other system what a known `test` means there, if its sides are not negative.
    pub fn carry_over(&mut self, test: Test) {
        let ty = self.m.ty(test.left);
        if !self.m.is_int(ty) {
            return;
        }
        let (zero, minus_one) = (self.m.null(ty), self.m.all_ones(ty));
        let is_non_negative = |this: &mut Self, value: Value| {
            this.holds(Test::new(Sge, value, zero)) || this.is_plainly_non_negative(value)
        };
        let rising =
            if matches!(test.predicate, Ugt | Uge | Sgt | Sge) { test.swapped() } else { test };
        let (low, high) = (rising.left, rising.right);
        if test.predicate == Sgt && self.holds(Test::new(Sge, low, minus_one)) {
            self.add(Test::new(Uge, high, zero));
        }
        if test.predicate.is_unsigned() && is_non_negative(self, high) {
            self.add(Test::new(Sge, low, zero));
        } else if !matches!(test.predicate, Slt | Sgt | Sge) || !is_non_negative(self, low) {
            return;
        }
        self.add(test.with(test.predicate.flip_signedness()));
    }
}
