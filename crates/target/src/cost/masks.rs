//! The patterns that a shuffle mask can have.

use std::ops::Range;

use wavepass_ir::POISON_LANE;

/// A mask over two operands of `len` lanes each.
#[derive(Clone, Copy)]
pub(super) struct Mask<'a> {
    pub len: u32,
    pub lanes: &'a [u32],
}

impl Mask<'_> {
    /// Each place in the result that is not poison, and its source.
    pub fn chosen(self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..).zip(self.lanes.iter().copied()).filter(|&(_, lane)| lane != POISON_LANE)
    }

    pub fn result_len(self) -> u32 {
        self.lanes.len() as u32
    }

    pub fn has_one_source(self) -> bool {
        let reads = |second: bool| self.chosen().any(|(_, lane)| (lane >= self.len) == second);
        reads(false) != reads(true)
    }

    /// Whether all lanes come from one operand, each from the place that `source` gives.
    fn follows(self, source: impl Fn(u32) -> u32) -> bool {
        self.has_one_source() && self.chosen().all(|(place, lane)| lane % self.len == source(place))
    }

    /// Perhaps cut short, or padded with poison.
    pub fn is_identity(self) -> bool {
        self.follows(|place| place)
    }

    pub fn is_reverse(self) -> bool {
        self.result_len() == self.len && self.len > 1 && self.follows(|place| self.len - 1 - place)
    }

    pub fn is_first_lane_splat(self) -> bool {
        self.result_len() == self.len && self.follows(|_| 0)
    }

    pub fn is_splat(self) -> bool {
        let mut lanes = self.chosen().map(|(_, lane)| lane);
        lanes.next().is_some_and(|first| lanes.clone().count() > 0 && lanes.all(|it| it == first))
    }

    /// Each lane stays in its place, from either operand.
    pub fn is_blend(self) -> bool {
        self.result_len() == self.len && self.chosen().all(|(place, lane)| lane % self.len == place)
    }

    /// The even lanes of both operands in turn, or the odd ones.
    pub fn is_transpose(self) -> bool {
        let expected = |place: u32| self.lanes[0] + (place & !1) + place % 2 * self.len;
        self.result_len() == self.len
            && self.len > 1
            && self.len.is_power_of_two()
            && self.lanes[0] < 2
            && (0..).zip(self.lanes).all(|(place, &lane)| lane == expected(place))
    }

    /// Each lane of the first operand, several times in a row.
    pub fn is_replication(self) -> bool {
        let times = self.result_len() / self.len;
        self.result_len().is_multiple_of(self.len)
            && self.chosen().all(|(place, lane)| lane == place / times)
    }

    /// Where the result starts, if it is a run of the two operands laid end to end.
    pub fn splice_start(self) -> Option<u32> {
        let mut starts = self.chosen().map(|(place, lane)| lane.checked_sub(place));
        let first = starts.next()??;
        (self.result_len() == self.len && first < self.len && starts.all(|it| it == Some(first)))
            .then_some(first)
    }

    /// The lanes of one operand that make up a shorter result. As in LLVM, lanes that would lie
    /// before the operand's start are passed over until one does not.
    pub fn extracted(self) -> Option<Range<u32>> {
        let starts = self.chosen().map(|(place, lane)| (lane % self.len).checked_sub(place));
        let mut starts = starts.skip_while(Option::is_none);
        let start = starts.next()??;
        let is_run = starts.all(|it| it == Some(start)) && start + self.result_len() <= self.len;
        (is_run && self.result_len() < self.len && self.has_one_source())
            .then(|| start..start + self.result_len())
    }

    /// The places that take the first lanes of one operand, where the rest keep the other's.
    pub fn inserted(self) -> Option<Range<u32>> {
        if self.result_len() < self.len || self.has_one_source() {
            return None;
        }
        [0, self.len].into_iter().find_map(|kept| {
            let is_kept = move |lane: u32| (kept..kept + self.len).contains(&lane);
            let mut others =
                self.chosen().filter(|&(_, lane)| !is_kept(lane)).map(|(place, _)| place);
            let start = others.next()?;
            let end = others.last().unwrap_or(start) + 1;
            let run = Mask { lanes: &self.lanes[start as usize..end as usize], ..self };
            let rest_stays =
                self.chosen().all(|(place, lane)| !is_kept(lane) || lane == kept + place);
            (rest_stays && run.is_identity()).then_some(start..end)
        })
    }
}
