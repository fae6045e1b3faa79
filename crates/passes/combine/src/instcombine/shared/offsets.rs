//! How many bytes lie between two addresses that come from one pointer.

use wavepass_analysis::tracking::{GepIndex, gep_indices};

use crate::instcombine::prelude::*;

/// The flags of a `getelementptr` that adds the offsets of two at once.
pub fn flags_of_sum(first: Flags, second: Flags) -> Flags {
    let shared = first & second;
    if shared.contains(Flags::INBOUNDS) { shared } else { shared & Flags::NUW }
}

/// What holds of the arithmetic on the offset of a `getelementptr` with these flags.
fn wrapping_of(flags: Flags, signed: Flags) -> Flags {
    (flags & Flags::NUW) | Flags::NSW.when(flags.contains(signed))
}

/// The steps by which two addresses come from the last pointer that they share, outermost first.
pub struct Paths {
    pub left: Vec<Value>,
    pub right: Vec<Value>,
}

impl Paths {
    pub fn between(m: &Module, a: Value, b: Value) -> Option<Paths> {
        /// In unreachable code a chain may have no end.
        const MAX_STEPS: usize = 64;
        let [mut left, mut right] = [a, b].map(|address| {
            let base = |&step: &Value| find!(m, step, gep(source, base, ..) if !m.is_scalable(source) => base);
            std::iter::successors(Some(address), base).take(MAX_STEPS).collect::<Vec<_>>()
        });
        let meeting =
            right.iter().position(|step| left.contains(step)).filter(|_| m.ty(a) == m.ty(b))?;
        left.truncate(left.iter().position(|&step| step == right[meeting])?);
        right.truncate(meeting);
        Some(Paths { left, right })
    }

    /// What all steps promise.
    pub fn flags(&self, m: &Module) -> Flags {
        let along = |path: &[Value]| {
            path.iter()
                .map(|&step| m.flags(step))
                .reduce(flags_of_sum)
                .unwrap_or(Flags::INBOUNDS | Flags::NUW)
        };
        along(&self.left) & along(&self.right)
    }

    /// Whether too many of the steps have other users, and so would be computed twice.
    pub fn are_costly(&self, m: &Module) -> bool {
        let extra = |path: &[Value]| {
            path.iter().filter(|&&step| !m.has_one_use(step)).count().saturating_sub(1)
        };
        extra(&self.left) + extra(&self.right) > 2
    }

    /// The offset along each path. If it `rewrites`, a step that stays uses the offset too.
    pub fn offsets(&self, c: &mut Combiner, ty: Type, rewrites: bool) -> [Value; 2] {
        [&self.left, &self.right].map(|path| c.offset_along(path, ty, rewrites))
    }
}

impl Combiner<'_> {
    /// How many bytes a `getelementptr` adds.
    pub fn offset_of(&mut self, address: Value) -> Value {
        let (ty, flags) =
            (self.index_type(self.ty(address)), wrapping_of(self.flags(address), Flags::NUSW));
        let mut total = None;
        for step in gep_indices(self, address).collect::<Vec<_>>() {
            let part = match step {
                GepIndex::Field(0) => continue,
                GepIndex::Field(bytes) => self.const_u64(ty, bytes),
                GepIndex::Element { index, .. } if self.is_null(index) => continue,
                GepIndex::Element { index, stride, .. } => {
                    let (name, index) = (self.suffixed(index, ".c"), self.spread(index, ty));
                    let index = self.cast((self.resizing(index, ty, true), flags), index, ty, name);
                    match stride {
                        1 => index,
                        _ => self.emit_named(
                            (Mul, flags),
                            index,
                            stride as i64,
                            self.suffixed(address, ".idx"),
                        ),
                    }
                }
            };
            total = Some(total.map_or(part, |sum| {
                self.emit_named((Add, flags), sum, part, self.suffixed(address, ".offs"))
            }));
        }
        total.unwrap_or_else(|| self.null(ty))
    }

    fn offset_along(&mut self, path: &[Value], ty: Type, rewrites: bool) -> Value {
        let shared = path.iter().fold(Flags::all(), |flags, &step| flags & self.flags(step));
        let add = |c: &mut Self, sum: Option<Value>, part: Value| {
            sum.map_or(part, |sum| c.emit((Add, wrapping_of(shared, Flags::INBOUNDS)), sum, part))
        };
        // Steps with one use join the next that has more: their base, their offset and their flags.
        let (mut total, mut run): (_, Option<(Value, Value, Flags)>) = (None, None);
        for &step in path.iter().rev() {
            let rewritten = step.as_inst().filter(|_| rewrites);
            let is_kept = !self.has_one_use(step);
            let (base, offset, flags) = self.at(rewritten.unwrap_or(self.current), |c| {
                let own = c.offset_of(step);
                let own = c.spread(own, ty);
                let (base, flags) = run
                    .map_or((c.operand(step, 0), Flags::all()), |(base, _, flags)| (base, flags));
                let (offset, flags) = (
                    add(c, run.map(|(_, offset, _)| offset), own),
                    flags_of_sum(flags, c.flags(step)),
                );
                if is_kept
                    && rewritten.is_some()
                    && !is!(c, step, gep(source, _, &offset) if source == Type::I8)
                {
                    let bytes =
                        c.emit_op(Op::Gep(Type::I8), flags, c.ty(step), &[base, offset], b"");
                    c.replace(step, bytes);
                    c.erase(step);
                }
                (base, offset, flags)
            });
            run = (!is_kept).then_some((base, offset, flags));
            if is_kept {
                total = Some(add(self, total, offset));
            }
        }
        match run {
            Some((_, offset, _)) => add(self, total, offset),
            None => total.unwrap_or_else(|| self.null(ty)),
        }
    }
}
