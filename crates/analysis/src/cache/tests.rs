use wavepass_ir::{DomTree, Function, Module};
use wavepass_text::{ParseOptions, parse};

use super::{Analyses, Analysis, Preserved, Reads, WholeModule};
use crate::Loops;
use crate::calls::CallGraph;

const LOOP: &str = "
define void @f(i1 %c) {
entry:
  br i1 %c, label %head, label %done
head:
  br i1 %c, label %head, label %done
done:
  ret void
}";

/// Stands for an analysis that holds on to others.
struct Dependent;

impl Analysis for Dependent {
    type Of = Function;
    const NAME: &'static str = "dependent";
    const READS: Reads = Reads::Function;

    fn compute(module: &Module, function: Function, analyses: &mut Analyses) -> Self {
        analyses.get::<Loops>(module, function);
        analyses.get::<CallGraph>(module, WholeModule);
        Self
    }

    fn agrees_with(&self, _: &Self, _: &Module, _: Function) -> bool {
        true
    }
}

fn filled() -> (Module, Function, Analyses) {
    let module = parse(LOOP.as_bytes(), &ParseOptions::default()).unwrap();
    let (function, mut analyses) = (module.functions().next().unwrap(), Analyses::default());
    analyses.get::<Dependent>(&module, function);
    (module, function, analyses)
}

#[test]
fn a_result_goes_with_its_inputs() {
    let (_, function, mut analyses) = filled();
    analyses.invalidate(function, &Preserved::none().and::<Dependent>().and::<DomTree>());
    assert!(analyses.cached::<DomTree>(function).is_some());
    assert!(analyses.cached::<Dependent>(function).is_none());

    let (_, function, mut analyses) = filled();
    analyses.invalidate_module(&Preserved::functions());
    assert!(analyses.cached::<Loops>(function).is_some());
    assert!(analyses.cached::<Dependent>(function).is_none());
}

#[test]
fn a_result_outlives_what_it_only_consulted() {
    let (_, function, mut analyses) = filled();
    analyses.forget::<DomTree>(function);
    assert!(analyses.cached::<Dependent>(function).is_some());
}

#[test]
fn an_input_that_is_updated_keeps_its_dependents() {
    let (module, function, mut analyses) = filled();
    let loops: Loops = analyses.take(&module, function);
    analyses.put(function, loops);
    analyses.invalidate(function, &Preserved::cfg().and::<Dependent>());
    assert!(analyses.cached::<Dependent>(function).is_some());

    let _: Loops = analyses.take(&module, function);
    analyses.invalidate(function, &Preserved::cfg().and::<Dependent>());
    assert!(analyses.cached::<Dependent>(function).is_none());
}

#[test]
fn the_check_finds_a_false_claim() {
    let (mut module, function, analyses) = filled();
    let stale =
        |module: &Module, name: &str| analyses.find_stale(module, Some(function), &|it| it == name);
    assert_eq!(analyses.find_stale(&module, Some(function), &|_| true), None);

    let [entry, head, done] = module.blocks(function).collect::<Vec<_>>()[..] else { panic!() };
    module.replace_successor(module.terminator(entry), done, head);
    assert_eq!((stale(&module, "domtree"), stale(&module, "loops")), (Some("domtree"), None));
    module.replace_successor(module.terminator(head), head, done);
    assert_eq!(stale(&module, "loops"), Some("loops"));
}
