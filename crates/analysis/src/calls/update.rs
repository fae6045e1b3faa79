//! Keeps the call graph true, and its components in order, after a function has changed.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Function, Module, Visit, depth_first, strongly_connected};

use super::sites::{Link, links};
use super::{CallGraph, Component};

/// Components that are due for a visit because of an update, the last one first.
pub type Regrouping = Vec<Component>;

impl CallGraph {
    /// Reads the links of `function` again. Its component may be another one afterwards.
    pub fn refresh(&mut self, m: &Module, function: Function) -> Regrouping {
        let (mut due, fresh) = (Regrouping::new(), links(m, function));
        let Some(known) = self.links.get_mut(&function) else { return due };
        let is_call = |link: Option<&Link>| link == Some(&Link::Call);
        let targets = |wanted: &dyn Fn(&Function, Link) -> bool| -> Vec<Function> {
            fresh.iter().filter(|&(to, &link)| wanted(to, link)).map(|(&to, _)| to).collect()
        };
        let new_references = targets(&|to, link| link != Link::Call && !known.contains_key(to));
        let new_calls = targets(&|to, link| link == Link::Call && !known.contains_key(to));
        let demoted = targets(&|to, link| link != Link::Call && is_call(known.get(to)));
        let promoted =
            targets(&|to, link| link == Link::Call && known.get(to) == Some(&Link::Reference));
        let gone: Vec<Function> =
            known.keys().copied().filter(|to| !fresh.contains_key(to)).collect();
        known.extend(new_references.iter().chain(&new_calls).map(|&to| (to, Link::Reference)));

        for &to in gone.iter().chain(&demoted) {
            self.demote(function, to, &mut due);
        }
        // A circle is never broken up, so a reference within it stays.
        let left: FxHashSet<Function> =
            gone.into_iter().filter(|&to| !self.share_circle(function, to)).collect();
        self.links.entry(function).or_default().retain(|to, _| !left.contains(to));
        for &to in promoted.iter().chain(&new_calls) {
            self.promote(function, to, &mut due);
        }
        due
    }

    /// Takes out a function that nothing calls any more.
    pub fn remove(&mut self, function: Function) {
        self.links.remove(&function);
        if let Some(component) = self.component_of.remove(&function) {
            self.components[component.0].functions.retain(|&other| other != function);
        }
    }

    /// Puts `new`, which has taken over the body and the callers of `old`, in its place.
    pub fn replace(&mut self, old: Function, new: Function, callers: &[Function]) {
        if let Some(links) = self.links.remove(&old) {
            self.links.insert(new, links);
        }
        for caller in callers {
            if let Some(links) = self.links.get_mut(caller)
                && let Some(index) = links.get_index_of(&old)
            {
                _ = links.replace_index(index, new);
            }
        }
        if let Some(component) = self.component_of.remove(&old) {
            self.component_of.insert(new, component);
            let members = self.components[component.0].functions.iter_mut();
            members.filter(|it| **it == old).for_each(|it| *it = new);
        }
    }

    fn circle_of(&self, function: Function) -> Option<usize> {
        Some(self.components[self.component_of(function)?.0].circle)
    }

    fn share_circle(&self, a: Function, b: Function) -> bool {
        self.circle_of(a).is_some() && self.circle_of(a) == self.circle_of(b)
    }

    /// Returns what the link was before.
    fn set_link(&mut self, from: Function, to: Function, link: Link) -> Option<Link> {
        self.links.entry(from).or_default().insert(to, link)
    }

    fn place_in_circle(&self, component: Component) -> (usize, usize) {
        let circle = self.components[component.0].circle;
        let index = self.circles[circle].iter().position(|&other| other == component);
        (circle, index.expect("a component is in its circle"))
    }

    /// Turns a call into a reference. If that breaks the component, the part with `to` keeps its
    /// identity, and the rest come before it.
    fn demote(&mut self, from: Function, to: Function, due: &mut Regrouping) {
        let was_call = self.set_link(from, to, Link::Reference) == Some(Link::Call);
        let shared = self.component_of(to).filter(|&it| self.component_of(from) == Some(it));
        let Some(old) = shared.filter(|_| was_call) else { return };
        let (kept, others) = self.divide(old, to);
        let (circle, index) = self.place_in_circle(old);
        self.components[old.0].functions = kept;
        let new: Vec<Component> =
            others.into_iter().map(|it| self.add_component(it, circle)).collect();
        if let Some((_, later)) = new.split_first() {
            due.push(old);
            due.extend(later.iter().rev());
        }
        self.circles[circle].splice(index..index, new);
    }

    /// The members that still reach `anchor`, and the components that the others form, each in
    /// the order that a search from every member in turn finds them.
    fn divide(
        &self,
        component: Component,
        anchor: Function,
    ) -> (Vec<Function>, Vec<Vec<Function>>) {
        let members = self.functions(component);
        let callees = |function| -> Vec<Function> {
            self.callees(function).filter(|&it| self.component_of(it) == Some(component)).collect()
        };
        let mut callers: FxHashMap<Function, Vec<Function>> = FxHashMap::default();
        for &from in members {
            callees(from).into_iter().for_each(|to| callers.entry(to).or_default().push(from));
        }
        let behind = depth_first([anchor], |to| callers.get(&to).into_iter().flatten().copied());
        let reaching: FxHashSet<Function> = behind.filter_map(Visit::entered).collect();

        let (mut kept, mut is_kept, mut cut_off) = (vec![anchor], FxHashSet::default(), Vec::new());
        is_kept.insert(anchor);
        for &root in members {
            let (mut path, mut finished) = (Vec::new(), Vec::new());
            let onward = |it| if reaching.contains(&it) { callees(it) } else { Vec::new() };
            for visit in depth_first([root], onward) {
                match visit {
                    Visit::Enter(function) if is_kept.contains(&function) => break,
                    Visit::Enter(function) if reaching.contains(&function) => path.push(function),
                    Visit::Enter(function) => cut_off.push(function),
                    Visit::Leave(left) => finished.extend(path.pop_if(|last| *last == left)),
                }
            }
            let joined = path.pop().into_iter().chain(finished).chain(path.into_iter().rev());
            kept.extend(joined.filter(|&function| is_kept.insert(function)));
        }
        (kept, strongly_connected(&cut_off, &callees))
    }

    /// Turns a reference into a call. If the callee's component came later, it moves ahead, or
    /// takes in all that now lies on a circle of calls with it.
    fn promote(&mut self, from: Function, to: Function, due: &mut Regrouping) {
        if let (Some(source), Some(target)) = (self.component_of(from), self.component_of(to))
            && self.share_circle(from, to)
            && let ((circle, first), (_, last)) =
                (self.place_in_circle(source), self.place_in_circle(target))
            && first < last
        {
            let between = self.circles[circle][first..=last].to_vec();
            let [ahead, merged, after] = self.sort_out(&between);
            let own = if merged.is_empty() { source } else { target };
            for &absorbed in merged.iter().filter(|&&it| it != target) {
                let functions = std::mem::take(&mut self.components[absorbed.0].functions);
                self.component_of.extend(functions.iter().map(|&function| (function, target)));
                self.components[target.0].functions.extend(functions);
            }
            if !ahead.is_empty() {
                due.push(own);
                due.extend(ahead.iter().rev());
            }
            let order = ahead.into_iter().chain(merged.last().copied()).chain(after);
            self.circles[circle].splice(first..=last, order);
        }
        self.set_link(from, to, Link::Call);
    }

    /// Divides components, the first of which is about to call the last, into those that do not
    /// reach the first, those on a path from the last to the first, and the rest.
    fn sort_out(&self, between: &[Component]) -> [Vec<Component>; 3] {
        let called = |component| {
            let callees = self.functions(component).iter().flat_map(|&it| self.callees(it));
            callees.filter_map(|callee| self.component_of(callee))
        };
        let mut reaching = FxHashSet::from_iter([between[0]]);
        for &component in &between[1..] {
            if called(component).any(|callee| reaching.contains(&callee)) {
                reaching.insert(component);
            }
        }
        let target = between.last().copied().filter(|it| reaching.contains(it));
        let below = depth_first(target, |it| called(it).filter(|callee| reaching.contains(callee)));
        let on_path: FxHashSet<Component> = below.filter_map(Visit::entered).collect();
        let mut parts: [Vec<Component>; 3] = Default::default();
        for &component in between {
            let part = if on_path.contains(&component) {
                1
            } else if reaching.contains(&component) {
                2
            } else {
                0
            };
            parts[part].push(component);
        }
        parts
    }
}
