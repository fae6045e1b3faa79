//! What passes tell their managers, and what the checks make of a pass that lies.

use wavepass_analysis::Loops;
use wavepass_ir::{DomTree, Function, Module, Triple};
use wavepass_pipeline::{
    Context, Event, Host, LoopVisit, Message, Options, PassEntry, PassResult, Preserved, Registry,
    Remark, RemarkKind, SWITCHES, ValuePrinter,
};
use wavepass_text::{ParseOptions, parse};

const MODULE: &str = "
define void @f(i1 %c) {
entry:
  call void @g()
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %done
done:
  ret void
}
define internal void @g() {
  ret void
}";

static REGISTRY: Registry = Registry {
    absent: &[],
    passes: &[
        &PassEntry::on_loops("look", "", |_, _| Ok(Preserved::all())),
        &PassEntry::on_loops("delete", "", |_, visit| {
            visit.deleted(visit.cycle);
            Ok(Preserved::all())
        }),
        &PassEntry::on_loops("add-children", "", add_children),
        &PassEntry::on_components_with("kill-g", "", &[], |_| {
            Ok(Box::new(|cx, visit| {
                let Some(g) =
                    cx.module.find_function("g").filter(|it| visit.functions().contains(it))
                else {
                    return Ok(Preserved::all());
                };
                let call = cx.module.inst_users(g).next().unwrap();
                cx.module.erase_inst(call);
                visit.died(g);
                Ok(Preserved::none())
            }))
        }),
        &PassEntry::function("claim-all", "", |cx, it| Ok(skip_loops(cx, it, Preserved::all()))),
        &PassEntry::function("claim-cfg", "", |cx, it| Ok(skip_loops(cx, it, Preserved::cfg()))),
        &PassEntry::function("claim-tree", "", |cx, it| {
            Ok(skip_loops(cx, it, Preserved::none().and::<DomTree>()))
        }),
        &PassEntry::function("claim-nothing", "", |cx, it| {
            Ok(skip_loops(cx, it, Preserved::none()))
        }),
    ],
    analyses: &[],
    loop_form: &[],
};

/// Calls the loops in this one new, the first time that it gets there.
fn add_children(cx: &mut Context, visit: &mut LoopVisit) -> PassResult {
    let loops = cx.analysis::<Loops>(visit.function);
    let (header, children) = (loops.header(visit.cycle), loops.children(visit.cycle));
    if cx.module.name(header) == b"outer" {
        cx.module.set_name(header, "seen");
        visit.revisit();
        visit.added(&loops, children);
    }
    Ok(Preserved::cfg())
}

fn skip_loops(cx: &mut Context, function: Function, claim: Preserved) -> Preserved {
    drop(cx.analysis::<DomTree>(function));
    if let [entry, outer, .., done] = cx.module.blocks(function).collect::<Vec<_>>()[..] {
        cx.module.replace_successor(cx.module.terminator(entry), outer, done);
    }
    claim
}

/// Lists the steps that ran.
#[derive(Default)]
struct Log(Vec<String>);

impl Host for Log {
    fn observe(&mut self, event: Event, module: &Module) -> Result<(), Message> {
        if let Event::Before(step, unit) = event {
            self.0.push(format!(
                "{} {}",
                step.text,
                unit.name(module).replace(" in function f", "")
            ));
        }
        Ok(())
    }

    fn selects_remarks(&self, _: RemarkKind, _: &str) -> bool {
        false
    }

    fn wants_remarks(&self, _: RemarkKind, _: &str) -> bool {
        false
    }

    fn remark(&mut self, _: Remark, _: &Module) {}

    fn wants_explanations(&self, _: Function) -> bool {
        false
    }

    fn explain(&mut self, _: wavepass_pipeline::Explanation, _: &Module) {}

    fn miss_pass(&mut self) {}

    fn warn(&mut self, _: Message) {}

    fn note(&mut self, _: Message) {}

    fn print(&mut self, _: &str, _: String) {}

    fn print_at_exit(&mut self, _: &str, _: String) {}

    fn printer<'m>(&self, _: &'m Module, _: Function) -> Box<dyn ValuePrinter + 'm> {
        unreachable!("no pass here prints")
    }
}

fn run(pipeline: &str, flag: &str) -> Result<(Vec<String>, Module), String> {
    let mut module = parse(MODULE.as_bytes(), &ParseOptions::default()).unwrap();
    let (mut options, mut log) = (Options::default(), Log::default());
    for switch in SWITCHES.concat().into_iter().filter(|switch| switch.name == flag) {
        options.add(switch, None).unwrap();
    }
    let pipeline = REGISTRY.pipeline(pipeline, &Triple::parse(b"")).unwrap();
    pipeline.run(&mut module, &options, &mut log).map_err(|message| message.text)?;
    Ok((log.0, module))
}

#[test]
fn a_deleted_loop_gets_no_more_passes() {
    let (steps, _) = run("delete,look", "").unwrap();
    assert_eq!(steps, ["delete loop %inner", "delete loop %outer"]);
}

#[test]
fn new_inner_loops_come_before_their_parent_comes_again() {
    let (steps, _) = run("add-children,look", "").unwrap();
    let (inner, again) = (
        ["add-children loop %inner", "look loop %inner"],
        ["add-children loop %seen", "look loop %seen"],
    );
    assert_eq!(steps, [&inner[..], &["add-children loop %outer"], &inner, &again].concat());
}

#[test]
fn a_dead_function_gets_no_more_passes_and_is_erased() {
    let (steps, module) = run("kill-g,claim-nothing", "").unwrap();
    assert_eq!(steps, ["kill-g (g)", "kill-g (f)", "claim-nothing f"]);
    assert!(module.find_function("g").is_none());
}

#[test]
fn the_checks_name_a_false_claim() {
    let fault = |pass, flag| run(pass, flag).err().unwrap_or_default();
    let all = "verify-analysis-invalidation";
    assert!(fault("claim-all", all).contains("changed nothing"));
    assert!(fault("claim-cfg", all).contains("control flow"));
    assert!(fault("claim-tree", all).contains("'domtree'"));
    assert!(fault("claim-tree", "verify-dom-info").contains("'domtree'"));
    assert_eq!(fault("claim-tree", "verify-loop-info"), "");
    assert_eq!(fault("claim-nothing", all), "");
}
