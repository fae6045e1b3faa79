//! The cost and the threshold of one call, with what they are made of.

/// A kind of thing that adds to the cost, or takes from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Instructions,
    Calls,
    Switches,
    EmulatedFloats,
    UnsplitAllocas,
    Loops,
    Attributes,
    CallSaved,
    LastCall,
    KnownCallees,
}

impl Term {
    pub const ALL: [(Self, &str); 10] = [
        (Self::Instructions, "instructions that remain after the arguments are put in"),
        (Self::Calls, "the calls that the callee makes, and their arguments"),
        (Self::Switches, "switches"),
        (Self::EmulatedFloats, "floating-point work that the target lacks"),
        (Self::UnsplitAllocas, "allocas that are passed in, and would still not split"),
        (Self::Loops, "loops, as the caller is minsize"),
        (Self::Attributes, "attributes and the calling convention"),
        (Self::CallSaved, "the call itself, and its arguments"),
        (Self::LastCall, "the last call of a local function, which can then be erased"),
        (Self::KnownCallees, "indirect calls that become direct, and can be inlined in turn"),
    ];
}

#[derive(Clone, Default)]
pub struct Ledger {
    pub cost: i32,
    pub threshold: i32,
    /// Indexed by [`Term`].
    pub terms: [i64; Term::ALL.len()],
    /// Each change to the threshold, with its reason.
    pub steps: Vec<(&'static str, i32)>,
}

impl Ledger {
    pub(super) fn charge(&mut self, term: Term, amount: impl Into<i64>) {
        let clamped = |it: i64| it.clamp(i32::MIN.into(), i32::MAX.into());
        let cost = clamped(i64::from(self.cost) + clamped(amount.into()));
        self.terms[term as usize] += cost - i64::from(self.cost);
        self.cost = cost as i32;
    }

    pub(super) fn set_cost(&mut self, term: Term, cost: i32) {
        self.terms[term as usize] += i64::from(cost) - i64::from(self.cost);
        self.cost = cost;
    }

    pub(super) fn set_threshold(&mut self, reason: &'static str, threshold: i32) {
        self.raise(reason, threshold.wrapping_sub(self.threshold));
    }

    pub(super) fn raise(&mut self, reason: &'static str, amount: i32) {
        self.threshold = self.threshold.wrapping_add(amount);
        match self.steps.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, sum)) => *sum = sum.wrapping_add(amount),
            None => self.steps.push((reason, amount)),
        }
    }
}
