//! Tests on a recurrence that one test before the loop can stand for.

use wavepass_ir::Block;
use wavepass_ir::IntPredicate::{Sle, Ule, Ult};

use crate::Cycle;
use crate::evolution::{Expr, Kind, Solver, Test, Wrap};

impl Solver<'_> {
    /// For a test on a recurrence: the outcome that, once it has come, stays for all later trips.
    pub fn lasting_outcome(&mut self, test: Test) -> Option<bool> {
        let signed = test.predicate.is_signed();
        if test.predicate.is_equality() || !self[test.left].wrap.contains(Wrap::of_sign(signed)) {
            return None;
        }
        let step = signed.then(|| self.step(test.left));
        match step {
            Some(step) if !self.is_non_negative(step) => {
                self.is_non_positive(step).then_some(!test.is_greater())
            }
            _ => Some(test.is_greater()),
        }
    }

    /// With a recurrence of `cycle` on the left, and an invariant on the right.
    fn against_invariant(&mut self, test: Test, cycle: Cycle) -> Option<Test> {
        let test =
            [test, test.swapped()].into_iter().find(|it| self.is_invariant(it.right, cycle))?;
        (self[test.left].cycle() == Some(cycle)).then_some(test)
    }

    /// A test from before the loop that has the same outcome at `place` on every trip.
    pub fn invariant_form(
        &mut self,
        test: Test,
        cycle: Cycle,
        place: Option<Block>,
    ) -> Option<Test> {
        let test = self.against_invariant(test, cycle)?;
        let lasting = if self.lasting_outcome(test)? { test } else { test.inverse() };
        let at_first = test.between(self[test.left].terms[0], test.right);
        if self.holds_on_back_edge(cycle, lasting) {
            return Some(at_first);
        }
        let (block, (_, step, _)) = (place?, self[test.left].linear()?);
        let is_settled_by_sign = matches!(test.predicate, Ule | Ult)
            && self[test.left].wrap.contains(Wrap::NSW)
            && self.is_positive(step)
            && self.is_non_negative(test.right)
            && self.holds_at(test.with(test.predicate.signed()), block);
        is_settled_by_sign.then_some(at_first)
    }

    /// As [`invariant_form`](Self::invariant_form), for a test that must hold to stay in the loop,
    /// and only for up to `back_edges` of them.
    pub fn invariant_form_within(
        &mut self,
        test: Test,
        cycle: Cycle,
        place: Block,
        back_edges: Expr,
    ) -> Option<Test> {
        let test = self.against_invariant(test, cycle).filter(|it| !it.predicate.is_equality())?;
        let (start, step, _) = self[test.left].linear()?;
        let at_most = if test.predicate.is_signed() { Sle } else { Ule };
        let onward = match &self[step] {
            step if step.is_minus_one() => at_most.swapped(),
            step => step.is_one().then_some(at_most)?,
        };
        let mut bounds = vec![back_edges];
        bounds
            .extend(self[back_edges].terms.iter().filter(|_| self[back_edges].kind == Kind::UMin));
        bounds.into_iter().find_map(|bound| {
            let last = (self.ty(bound) == self.ty(test.left))
                .then(|| self.after_trips(test.left, bound))?;
            let holds_to_the_end = self.holds_on_back_edge(cycle, test.between(last, test.right))
                && self.holds_at(Test::new(onward, start, last), place);
            holds_to_the_end.then(|| test.between(start, test.right))
        })
    }
}
