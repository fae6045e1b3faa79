//! Phis and selects of pairs. Where all that they choose from lies in one buffer, only the offset
//! is chosen, so that the resource stays uniform.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{CastOp, Inst, Module, Op, Value};
use wavepass_target::address_space::amdgpu;

use super::super::miscompile;
use super::Splitter;

/// Some choices that lead to each other, and the one other pointer that they come from, if so.
#[derive(Default)]
struct Web {
    choices: Vec<Inst>,
    sole_source: Option<Value>,
}

impl Splitter<'_> {
    pub(super) fn settle_choices(&mut self) {
        let (mut settled, mut web, mut stand_ins) =
            (FxHashMap::default(), Web::default(), Vec::new());
        for choice in std::mem::take(&mut self.choices) {
            let known = settled.get(&choice).map(|&it| self.latest(it));
            // If the resource is known, LLVM still hands it to the web that it looked at last.
            if known.is_none() {
                web = Web::of(self.m, choice);
            }
            let source = web.sole_source.filter(|_| known.is_none());
            let common =
                known.or(source.map(|it| if self.is_pair(it) { self.parts_of(it)[0] } else { it }));
            if let Some(resource) = known {
                self.check_resource(choice, resource);
            }
            let old = self.parts_of(choice.into());
            let new = match self.m[choice].op {
                Op::Phi => [
                    common.unwrap_or_else(|| self.phi_of_part(choice, 0)),
                    self.phi_of_part(choice, 1),
                ],
                _ => [common.unwrap_or(old[0]), old[1]],
            };
            for (old, new) in old.into_iter().zip(new) {
                if let Some(old) = old.as_inst().filter(|&it| new != it) {
                    self.replace(old, new);
                    stand_ins.push(old);
                }
            }
            settled.extend(
                common
                    .iter()
                    .flat_map(|&resource| web.choices.iter().map(move |&it| (it, resource))),
            );
        }
        for inst in stand_ins {
            if !self.m.is_erased(inst) {
                self.m.erase_inst(inst);
            }
        }
    }

    fn check_resource(&mut self, choice: Inst, resource: Value) {
        let source = Web::of(self.m, choice).sole_source;
        let actual = source.map(|it| self.parts.get(&it).map_or(it, |parts| parts[0]));
        if actual.map(|it| self.latest(it)) != Some(resource) {
            self.host.warn(
                miscompile("the pointer is given the resource of another buffer")
                    .at(self.m.origin(choice)),
            );
        }
    }

    fn phi_of_part(&mut self, old: Inst, part: usize) -> Value {
        let (stand_in, entries) =
            (self.parts_of(old.into())[part], self.m.incoming(old).collect::<Vec<_>>());
        let ty = self.m.ty(stand_in);
        let phi = self.build_after(old.into()).phi(ty, entries.len(), "");
        self.m.take_name(phi, stand_in);
        for (pair, from) in entries {
            let value = self.parts_of(pair)[part];
            self.m.add_incoming(phi, value, from);
        }
        self.m.copy_metadata(phi, old);
        phi.into()
    }
}

impl Web {
    fn of(m: &Module, start: Inst) -> Web {
        let (mut choices, mut seen, mut sources) =
            (vec![start], FxHashSet::from_iter([Value::from(start)]), Vec::new());
        let mut done = 0;
        while let Some(&choice) = choices.get(done) {
            let options = &m.operands(choice)[usize::from(m[choice].op == Op::Select)..];
            for root in options.iter().map(|&it| root_of(m, it)).filter(|&it| seen.insert(it)) {
                match root.as_inst().filter(|&it| matches!(m[it].op, Op::Phi | Op::Select)) {
                    Some(inner) => choices.push(inner),
                    None => sources.push(root),
                }
            }
            done += 1;
        }
        choices.remove(0);
        Web { choices, sole_source: sources.pop().filter(|_| sources.is_empty()) }
    }
}

/// The pointer, or the resource, from which `pair` is derived.
fn root_of(m: &Module, pair: Value) -> Value {
    let base = |&it: &Value| matches!(m.op(it), Some(Op::Gep(_))).then(|| m.operand(it, 0));
    // In unreachable code the steps may have no end.
    let root = std::iter::successors(Some(pair), base).take(m.inst_count()).last().unwrap_or(pair);
    let is_resource =
        |it: &Value| m.address_space(m.scalar_type(m.ty(*it))) == Some(amdgpu::BUFFER_RESOURCE);
    let source = (m.op(root) == Some(Op::Cast(CastOp::AddrSpaceCast))).then(|| m.operand(root, 0));
    source.filter(is_resource).unwrap_or(root)
}
