//! A pass may make a function more defined, but must never change a defined result.
//!
//! The interpreter runs small random functions before and after each pass. `tests/README.md` says how to run
//! this for longer.

mod campaign;
mod fault;
mod generate;

use std::{env, fs};

use wavepass_interp::numbers;
use wavepass_ir::{Function, Module};

use self::campaign::check;
use self::fault::read;
use self::generate::{branches, kernels, straight, vary};

const SCALAR: &[&str] = &[
    "instcombine<no-verify-fixpoint>",
    "instsimplify",
    "aggressive-instcombine",
    "vector-combine",
    "early-cse",
    "gvn",
    "sccp",
    "reassociate",
    "bdce",
    "correlated-propagation,constraint-elimination",
    "float2int,div-rem-pairs,scalarizer",
    "slsr,nary-reassociate",
];

const FULL_SIMPLIFYCFG: &str = "simplifycfg<forward-switch-cond;switch-range-to-icmp;\
    switch-to-arithmetic;switch-to-lookup;hoist-common-insts;sink-common-insts>";

#[test]
fn shapes_are_refined() {
    check(SCALAR, 500, |round, rng| {
        let text = straight::function(round, rng);
        let m = read(&text).unwrap_or_else(|| panic!("a shape is not valid:\n{text}"));
        vary::variant(&m, m.definitions().next()?, rng)
    });
}

/// The file tests hold an input for each rule, so their variants come close to every rule.
#[test]
fn variants_of_the_file_tests_are_refined() {
    let mut texts: Vec<String> = match env::var_os("REFINEMENT_INPUTS") {
        Some(folder) => {
            let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
            files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
        }
        None => {
            let files = wavepass_filetests::discover().unwrap().into_iter();
            files.flat_map(|file| file.runs).map(|run| run.ir).collect()
        }
    };
    texts.dedup();
    let modules: Vec<Module> = texts.iter().filter_map(|text| read(text)).collect();
    let functions = modules.iter().flat_map(|m| m.definitions().map(move |function| (m, function)));
    let is_small =
        |&(m, function): &(&Module, Function)| (2..60).contains(&m.function_size(function));
    let seeds: Vec<_> = functions.filter(is_small).collect();
    check(&[SCALAR, &[FULL_SIMPLIFYCFG]].concat(), seeds.len(), |round, rng| {
        let (m, function) = seeds[round % seeds.len()];
        vary::variant(m, function, rng)
    });
}

#[test]
fn control_flow_is_refined() {
    let pipelines = [
        "simplifycfg",
        FULL_SIMPLIFYCFG,
        &format!("sroa,{FULL_SIMPLIFYCFG},early-cse"),
        "mem2reg,sccp,adce",
        "simplifycfg,instcombine<no-verify-fixpoint>,sccp",
        "gvn,dse",
        "mem2reg,gvn,sink",
        "early-cse<memssa>,mldst-motion<split-footer-bb>",
        "mem2reg,jump-threading",
        "mem2reg,correlated-propagation",
        "mem2reg,constraint-elimination",
        "mem2reg,speculative-execution,reassociate,reg2mem",
        "mem2reg,loop-simplify,lcssa",
        "loop-mssa(licm,loop-rotate,licm),verify<memoryssa>",
        "mem2reg,loop-mssa(loop-rotate,lnicm)",
        "mem2reg,loop-mssa(loop-simplifycfg,licm,simple-loop-unswitch<nontrivial>),loop-idiom",
        "mem2reg,loop(loop-rotate,indvars,loop-deletion,loop-unroll-full)",
        "mem2reg,lower-switch,fix-irreducible,unify-loop-exits,structurizecfg",
    ];
    check(&pipelines, 120, |round, rng| Some(branches::function(round % 3 == 0, rng)));
}

#[test]
fn memory_is_refined() {
    let pipelines = [
        "sroa",
        "early-cse",
        "early-cse<memssa>",
        "gvn",
        "dse",
        "memcpyopt",
        "load-store-vectorizer",
        "instcombine<no-verify-fixpoint>",
    ];
    check(&pipelines, 100, |_, rng| Some(generate::memory::function(rng)));
}

#[test]
fn addresses_are_refined() {
    let pipelines = [
        "separate-const-offset-from-gep",
        "separate-const-offset-from-gep<lower-gep>",
        "slsr",
        "nary-reassociate",
        "load-store-vectorizer",
        "scalarize-masked-mem-intrin",
        "separate-const-offset-from-gep,slsr,early-cse,nary-reassociate,load-store-vectorizer",
    ];
    check(&pipelines, 100, |_, rng| Some(generate::addresses::function(rng)));
}

#[test]
fn calls_are_refined() {
    let pipelines = [
        "inline",
        "ipsccp",
        "globalopt",
        "deadargelim",
        "function-attrs,argpromotion",
        "ipsccp,globalopt,deadargelim,cgscc(function-attrs,argpromotion,inline)",
    ];
    check(&pipelines, 100, |_, rng| Some(generate::calls::module(rng)));
}

/// The passes that only print or check, and those that are there to change what the code does.
fn may_change_results(pass: &str) -> bool {
    let others = ["aa-eval", "kernel-info", "check-debugify", "amdgpu-usenative", "forceattrs"];
    ["print", "verify", "require", "invalidate", "no-op"].iter().any(|it| pass.starts_with(it))
        || others.contains(&pass)
}

#[test]
fn kernels_are_refined_by_every_pass() {
    let pipeline = |pass: &str| match pass {
        "instcombine" => "instcombine<no-verify-fixpoint>".to_owned(),
        "fix-irreducible" | "unify-loop-exits" | "structurizecfg" => format!("lower-switch,{pass}"),
        "amdgpu-unify-divergent-exit-nodes" => format!("lower-switch,{pass}"),
        "si-annotate-control-flow" => format!(
            "lower-switch,amdgpu-unify-divergent-exit-nodes,fix-irreducible,unify-loop-exits,\
             structurizecfg,{pass}"
        ),
        _ => pass.to_owned(),
    };
    let longer = [
        "default<O3>",
        "sroa,loop(loop-rotate,indvars,loop-deletion,loop-unroll-full)",
        "sroa,simplifycfg,loop(loop-rotate),loop-unroll<runtime;upperbound>",
    ];
    let passes = wavepass_driver::catalogue().passes;
    let suits = |name: &&str| !may_change_results(name) && !name.starts_with("nvptx-");
    let passes = passes.iter().map(|pass| &*pass.name).filter(suits);
    let pipelines: Vec<String> = passes.map(pipeline).chain(longer.map(str::to_owned)).collect();
    let pipelines: Vec<&str> = pipelines.iter().map(String::as_str).collect();
    check(&pipelines, 12, |round, rng| {
        let text = kernels::kernel(rng);
        // Most passes find their work only once the variables are values.
        let report = fault::optimize(&text, if round % 3 == 0 { "verify" } else { "sroa" });
        assert!(report.succeeded(), "{:?} in\n{text}", report.diagnostics);
        Some(report.output)
    });
}
