//! Finds the name that a misspelt one was meant to be.

/// The candidate closest to `written`, if it is close enough to be a slip. The first of equally
/// close ones wins.
pub fn closest<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.trim().to_ascii_lowercase();
    let allowed = (written.len() / 3).max(1);
    candidates
        .filter(|candidate| candidate.len().abs_diff(written.len()) <= allowed)
        .map(|candidate| {
            (strsim::osa_distance(&written, &candidate.to_ascii_lowercase()), candidate)
        })
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
