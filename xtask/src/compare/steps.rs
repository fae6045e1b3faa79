//! Finds where two pipelines part, from what `-print-changed=quiet` printed for each.

const BANNER: &str = "*** IR Dump After ";

#[derive(PartialEq)]
struct Change<'a> {
    /// The pass, and what it ran on.
    step: &'a str,
    ir: &'a str,
}

fn changes(log: &str) -> Vec<Change<'_>> {
    let dumps = log.split(BANNER).skip(1).filter_map(|dump| dump.split_once(" ***\n"));
    dumps.map(|(step, ir)| Change { step, ir }).collect()
}

/// The pass of the first change that only one side makes, or that the two make differently.
pub fn first_apart<'a>(theirs: &'a str, ours: &'a str) -> Option<&'a str> {
    let (theirs, ours) = (changes(theirs), changes(ours));
    let shared = theirs.iter().zip(&ours).take_while(|(a, b)| a == b).count();
    let (theirs, ours) = (&theirs[shared..], &ours[shared..]);
    // The side that soon catches up with the other's next step is the one that took an extra step.
    let distance = |from: &[Change], to: &Change| from.iter().position(|it| it.step == to.step);
    let first = match (theirs.first(), ours.first()) {
        (Some(a), Some(b)) => match (distance(theirs, b), distance(ours, a)) {
            (None, Some(_)) => b,
            (Some(behind), Some(ahead)) if ahead < behind => b,
            _ => a,
        },
        (a, b) => a.or(b)?,
    };
    first.step.split(" on ").next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(changes: &[(&str, &str)]) -> String {
        changes.iter().map(|(pass, ir)| format!("{BANNER}{pass} on f ***\n{ir}\n")).collect()
    }

    #[test]
    fn the_step_that_one_side_lacks_or_does_differently_is_named() {
        let whole = log(&[("A", "1"), ("B", "2"), ("C", "3")]);
        let lacking = log(&[("A", "1"), ("C", "4")]);
        assert_eq!(first_apart(&whole, &lacking), Some("B"));
        assert_eq!(first_apart(&lacking, &whole), Some("B"));
        assert_eq!(first_apart(&whole, &log(&[("A", "0"), ("B", "2")])), Some("A"));
        assert_eq!(first_apart(&whole, &log(&[("A", "1"), ("B", "2")])), Some("C"));
        assert_eq!(first_apart(&whole, &whole), None);
    }
}
