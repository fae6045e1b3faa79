//! The editor leaves its analyses as they would be computed afresh.

use wavepass_analysis::Analyses;
use wavepass_ir::{Block, Module, Position};
use wavepass_text::{ParseOptions, parse};
use wavepass_transform::CfgEditor;

const NEST: &str = "define i8 @f(i1 %c) {
    entry: br i1 %c, label %outer, label %end
    outer: br label %inner
    inner: %i = phi i8 [ 0, %outer ], [ %next, %inner ]
           %next = add i8 %i, 1
           br i1 %c, label %inner, label %latch
    latch: %out = phi i8 [ %next, %inner ]
           br i1 %c, label %outer, label %end
    end:   %r = phi i8 [ 0, %entry ], [ %out, %latch ]
           ret i8 %r
}";

/// Makes `edit` on each edge in turn.
fn check(edit: fn(&mut CfgEditor, &mut Module, Block, Block), stays_closed: bool) {
    let module = parse(NEST.as_bytes(), &ParseOptions::default()).unwrap();
    let function = module.find_function("f").unwrap();
    for from in module.blocks(function) {
        for to in module.successors(from) {
            let mut m = parse(NEST.as_bytes(), &ParseOptions::default()).unwrap();
            let analyses = &mut Analyses::default();
            let mut cfg = CfgEditor::keeping_loops(&m, function, analyses).and_lcssa();
            edit(&mut cfg, &mut m, from, to);
            assert!(!stays_closed || cfg.loops().are_closed(&m, function, cfg.dominators()));
            assert!(!cfg.finish(function, analyses).keeps_cfg());
            assert_eq!(analyses.find_stale(&m, Some(function), &|_| true), None);
        }
    }
}

#[test]
fn splitting_an_edge_keeps_loops_closed() {
    check(|cfg, m, from, to| _ = cfg.split_predecessors(m, to, &[from], ".split").unwrap(), true);
}

#[test]
fn rewiring_through_new_blocks_is_followed() {
    let edit = |cfg: &mut CfgEditor, m: &mut Module, from, to| {
        cfg.rewire(m, &[from], |m| {
            let [first, second] = ["first", "second"]
                .map(|name| m.add_block(m.function_of(from).unwrap(), name, None));
            m.replace_successor(m.terminator(from), to, first);
            m.build_raw(Position::End(first)).jump(second);
            m.build_raw(Position::End(second)).jump(to);
        });
    };
    check(edit, false);
}
