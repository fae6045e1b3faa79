//! Cuts a chain into pieces that one access each can cover.

use wavepass_analysis::Query;
use wavepass_analysis::alias::objects::is_alloca;
use wavepass_ir::{Access, Align, Arrange, Flags, Inst, Module, Type};
use wavepass_target::AccessRules;
use wavepass_transform::enforce_alignment;

use super::chains::block_order;
use super::{Link, Vectorizer, align_of, is_load, lane_type, pointer_of, type_of};

pub(super) fn sort_by_address(m: &Module, links: &mut [Link]) {
    links.arrange_by(|a, b| a.start.cmp(&b.start).then_with(|| block_order(m, a.inst, b.inst)));
}

/// The bytes from the start of the first link to the last end of any.
pub(super) fn span(links: &[Link]) -> u64 {
    links.iter().map(|link| (link.end - links[0].start) as u64).max().unwrap_or(0)
}

impl Vectorizer<'_> {
    /// The runs without a gap. Where the target has masks, a small gap is filled instead.
    pub(super) fn cut_at_gaps(
        &mut self,
        mut chain: Vec<Link>,
        rules: AccessRules,
    ) -> Vec<Vec<Link>> {
        let m = &*self.s.m;
        sort_by_address(m, &mut chain);
        let scalar = m.scalar_type(type_of(m, chain[0].inst));
        let (lane_bits, widest) = (m.size_in_bits(scalar), rules.widest_bytes());
        let fills = Align::new(widest).is_some_and(|align| {
            rules.takes_constant_mask(
                m,
                m.vector_type(scalar, (widest * 8 / lane_bits) as u32),
                align,
            )
        });
        let anchor =
            *chain.iter().rev().max_by_key(|it| align_of(m, it.inst)).expect("it has links");
        let anchor_align = align_of(m, anchor.inst);

        let (mut runs, mut run, mut furthest) = (Vec::new(), vec![chain[0]], chain[0]);
        for &link in &chain[1..] {
            let (gap, size) = (link.start - furthest.end, furthest.end - furthest.start);
            // Two fillers pay off only in the middle of four lanes.
            let is_small = gap == size || gap == 2 * size && run.len() % 4 == 1;
            if fills && is_small && link.end - link.start == size {
                let (mut last, ty) = (furthest, type_of(self.s.m, furthest.inst));
                while last.end < link.start {
                    let align = anchor_align.at_offset(last.end.abs_diff(anchor.start) as u64);
                    last = self.add_filler(last, ty, size as u64, align, "GapFill");
                    run.push(last);
                }
            } else if gap > 0 || gap * 8 % i128::from(lane_bits) != 0 {
                runs.push(std::mem::take(&mut run));
            }
            run.push(link);
            if link.end >= furthest.end {
                furthest = link;
            }
        }
        runs.push(run);
        runs.retain(|run| run.len() > 1);
        runs
    }

    /// Takes the longest piece that the target likes from the front of `run`, again and again.
    pub(super) fn cut_to_size(&mut self, mut run: Vec<Link>, rules: AccessRules) -> Vec<Vec<Link>> {
        sort_by_address(self.s.m, &mut run);
        let (lane, mut pieces, mut rest) = (lane_type(self.s.m, &run), Vec::new(), &run[..]);
        let widest = rules.widest_bytes_for(self.s.m.size_in_bits(lane));
        while let Some(first) = rest.first() {
            let most = rest.iter().take_while(|it| it.end - first.start <= widest.into()).count();
            let found =
                (2..=most).rev().find_map(|len| Some((len, self.fit(&rest[..len], lane, rules)?)));
            rest = &rest[found.as_ref().map_or(1, |&(len, _)| len)..];
            pieces.extend(found.map(|(_, piece)| piece));
        }
        pieces
    }

    /// `links` and the fillers that round them up, if one access can cover them.
    fn fit(&mut self, links: &[Link], lane: Type, rules: AccessRules) -> Option<Vec<Link>> {
        let (lane_bits, mut bytes) = (self.s.m.size_in_bits(lane), span(links));
        let align = self.best_alignment(links[0].inst, bytes, lane_bits, rules);
        let takes_mask = |m: &Module, bytes: u64| {
            rules.takes_constant_mask(m, m.vector_type(lane, (bytes * 8 / lane_bits) as u32), align)
        };
        let mut padding = Vec::new();
        if !rules.is_fast(bytes, align, lane_bits) {
            let rounded = bytes.next_power_of_two();
            let helps = rounded > bytes && lane_bits >= 8 && takes_mask(self.s.m, rounded);
            (helps && rules.is_fast(rounded, align, lane_bits)).then_some(())?;
            for offset in (bytes..rounded).step_by(lane_bits as usize / 8) {
                padding.push(self.add_filler(
                    links[0],
                    lane,
                    offset,
                    Align::from_log2(0),
                    "Extend",
                ));
            }
            bytes = rounded;
        }
        let has_gaps = links.iter().any(|it| it.is_filler);
        (rules.stays_whole(bytes, align) && (!has_gaps || takes_mask(self.s.m, bytes)))
            .then(|| [links, &padding].concat())
    }

    /// An alloca is raised to a word if that would help, even if nothing comes of it.
    fn best_alignment(
        &mut self,
        first: Inst,
        bytes: u64,
        lane_bits: u64,
        rules: AccessRules,
    ) -> Align {
        let m = &*self.s.m;
        let (pointer, stated, word) =
            (pointer_of(m, first), align_of(m, first), Align::from_log2(2));
        let may_gain = rules.space == m.data_layout.alloca_address_space()
            && is_alloca(m, m.strip_pointer_casts(pointer))
            && !stated.bytes().is_multiple_of(bytes)
            && rules.is_fast(bytes, word, lane_bits);
        if !may_gain {
            return stated;
        }
        let known = self.known_alignment(first);
        let enforced =
            if known < word { enforce_alignment(self.s.m, pointer, word) } else { known };
        stated.max(known).max(enforced)
    }

    pub(super) fn known_alignment(&self, access: Inst) -> Align {
        let query = Query { dominators: Some(self.s.dominators), ..Query::default() };
        let known = query.at(access).facts(self.s.m).known_bits(pointer_of(self.s.m, access));
        Align::from_log2(known.trailing_zeros().min(known.bits() - 1).min(32))
    }

    /// An access like `model`, of a `ty` that lies `offset` bytes after it.
    fn add_filler(&mut self, model: Link, ty: Type, offset: u64, align: Align, name: &str) -> Link {
        let m = &mut *self.s.m;
        let (base, loads) = (pointer_of(m, model.inst), is_load(m, model.inst));
        let (index, poison) = (m.const_u64(m.index_type(m.ty(base)), offset), m.poison(ty));
        let mut b = m.build_at(m.next_inst(model.inst).expect("a terminator follows"));
        let pointer = b.gep(Type::I8, &[base, index], Flags::empty(), [name, "GEP"].concat());
        let access = Access::simple(align);
        let filler = if loads {
            b.load(ty, pointer, access, name)
        } else {
            b.store(poison, pointer, access)
        };
        m.copy_metadata(filler, model.inst);
        self.fillers.push(filler);
        Link { is_filler: true, ..Link::new(m, filler, model.start + i128::from(offset)) }
    }
}
