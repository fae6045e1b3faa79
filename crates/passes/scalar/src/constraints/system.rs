//! Linear inequalities over the integers, and Fourier-Motzkin elimination.

use smallvec::SmallVec;

/// With more rows than this, elimination gives up.
const MAX_ROWS: usize = 500;

/// `sum(factor * variable) <= bound`
#[derive(Clone, Default)]
pub(super) struct Row {
    /// Variables by their numbers, in order, each with a factor that is not zero.
    pub terms: SmallVec<[(u32, i64); 4]>,
    pub bound: i64,
}

impl Row {
    pub fn non_negative(variable: u32) -> Row {
        Row { terms: SmallVec::from_slice(&[(variable, -1)]), bound: 0 }
    }

    /// `>=` in place of `<=`.
    pub fn mirrored(&self) -> Option<Row> {
        let terms =
            self.terms.iter().map(|&(variable, factor)| Some((variable, factor.checked_neg()?)));
        Some(Row { terms: terms.collect::<Option<_>>()?, bound: self.bound.checked_neg()? })
    }

    /// `<` in place of `<=`.
    pub fn strict(&self) -> Option<Row> {
        Some(Row { terms: self.terms.clone(), bound: self.bound.checked_sub(1)? })
    }

    pub fn negated(&self) -> Option<Row> {
        self.mirrored()?.strict()
    }

    fn last(&self) -> Option<(u32, i64)> {
        self.terms.last().copied()
    }

    /// What follows, without their last variable, from two rows that bound it from either side.
    fn combine(above: &Row, below: &Row) -> Option<Row> {
        let ((_, up), (_, down)) = (above.last()?, below.last()?);
        let mix =
            |a: i64, b: i64| a.checked_mul(down.checked_neg()?)?.checked_add(b.checked_mul(up)?);
        let mut sum = Row { bound: mix(above.bound, below.bound)?, ..Row::default() };
        let (mut left, mut right) = (above.terms.iter().peekable(), below.terms.iter().peekable());
        while let (Some(&&(a, _)), Some(&&(b, _))) = (left.peek(), right.peek()) {
            let variable = a.min(b);
            let [a, b] = [&mut left, &mut right].map(|terms| {
                terms.next_if(|&&(it, _)| it == variable).map_or(0, |&(_, factor)| factor)
            });
            sum.terms.extend(Some((variable, mix(a, b)?)).filter(|&(_, factor)| factor != 0));
        }
        Some(sum)
    }
}

/// Whether `goal` holds wherever all of `rows` do.
pub(super) fn implies(rows: &[Row], goal: &Row) -> bool {
    if goal.terms.is_empty() {
        return goal.bound >= 0;
    }
    goal.negated().is_some_and(|opposite| is_contradictory(rows, opposite) == Some(true))
}

/// `None` if the numbers or the rows become too many.
fn is_contradictory(rows: &[Row], extra: Row) -> Option<bool> {
    let variables =
        rows.iter().chain([&extra]).filter_map(Row::last).map(|(it, _)| it + 1).max()?;
    // Each row waits under its last variable, as that is the first to be eliminated.
    let mut waiting: Vec<Vec<Row>> = vec![Vec::new(); variables as usize];
    let (mut count, mut is_absurd) = (rows.len() + 1, false);
    for row in rows.iter().cloned().chain([extra]) {
        waiting[row.last().map(|(variable, _)| variable)? as usize].push(row);
    }
    while let Some(bounding) = waiting.pop() {
        count -= bounding.len();
        let is_upper = |row: &&Row| row.last().is_some_and(|(_, factor)| factor > 0);
        for above in bounding.iter().filter(is_upper) {
            for below in bounding.iter().filter(|row| !is_upper(row)) {
                let row = Row::combine(above, below)?;
                count += usize::from(row.bound != 0 || !row.terms.is_empty());
                (count <= MAX_ROWS).then_some(())?;
                match row.last() {
                    Some((variable, _)) => waiting[variable as usize].push(row),
                    None => is_absurd |= row.bound < 0,
                }
            }
        }
    }
    Some(is_absurd)
}
