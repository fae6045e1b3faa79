//! Measures how time and memory grow when the input grows tenfold.

use std::fs;

use anyhow::{Context, Result};
use wavepass_filetests::extremes::{DEEP, LONG};
use wavepass_filetests::shapes::SHAPES;

use crate::measure::{self, Cost};
use crate::shell::root;

const RUNS: usize = 3;
/// A run this long is not repeated.
const LONG_RUN_MS: f64 = 2000.0;

/// The passes that work on the body of a function, each after those that give it its usual input.
const PIPELINES: &[&str] = &[
    "mem2reg",
    "sroa",
    "mem2reg,early-cse",
    "early-cse<memssa>",
    "gvn",
    "mem2reg,gvn",
    "dse",
    "memcpyopt",
    "mldst-motion",
    "mem2reg,sink",
    "loop-mssa(licm)",
    "mem2reg,loop-mssa(licm)",
    "mem2reg,loop-mssa(loop-rotate)",
    "mem2reg,loop-mssa(loop-simplifycfg)",
    "mem2reg,loop-mssa(simple-loop-unswitch<nontrivial>)",
    "mem2reg,loop-idiom",
    "mem2reg,loop(loop-rotate,indvars)",
    "mem2reg,loop(loop-deletion)",
    "mem2reg,loop(loop-rotate,loop-unroll-full)",
    "mem2reg,loop(loop-rotate),loop-unroll<runtime>",
    "mem2reg,sccp",
    "mem2reg,dce",
    "mem2reg,adce",
    "mem2reg,instsimplify",
    "mem2reg,instcombine<no-verify-fixpoint>",
    "mem2reg,simplifycfg",
    "mem2reg,bdce",
    "mem2reg,correlated-propagation",
    "mem2reg,jump-threading",
    "mem2reg,reassociate",
    "mem2reg,tailcallelim",
    "mem2reg,speculative-execution",
    "mem2reg,div-rem-pairs",
    "mem2reg,float2int",
    "mem2reg,lower-expect",
    "mem2reg,lower-constant-intrinsics",
    "mem2reg,reg2mem",
    "mem2reg,infer-alignment",
    "mem2reg,drop-unnecessary-assumes",
    "mem2reg,scalarizer",
    "mem2reg,callsite-splitting",
    "mem2reg,constraint-elimination",
    "mem2reg,alignment-from-assumptions",
    "mem2reg,infer-address-spaces",
    "mem2reg,print<uniformity>",
    "mem2reg,loop-simplify,lcssa",
    "mem2reg,lower-switch",
    "mem2reg,lower-switch,fix-irreducible",
    "mem2reg,lower-switch,unify-loop-exits",
    "mem2reg,lower-switch,structurizecfg",
    "amdgpu-promote-alloca",
    "load-store-vectorizer",
    "mem2reg,separate-const-offset-from-gep,slsr,nary-reassociate",
    "mem2reg,amdgpu-codegenprepare,amdgpu-late-codegenprepare",
    "amdgpu-attributor,amdgpu-lower-module-lds",
    "kernel-info",
    "amdgpu-simplifylib",
    "always-inline",
    "inline",
    "function-attrs,argpromotion",
    "ipsccp",
    "globalopt",
    "deadargelim",
    "inferattrs,called-value-propagation,rpo-function-attrs,constmerge,elim-avail-extern",
    "internalize,globaldce",
    "strip",
    "default<O3>",
];

/// With no argument, measures reading. With `passes`, the pipelines that hold the next one.
pub fn report(args: &[String]) -> Result<()> {
    let wavepass = measure::wavepass()?.display().to_string();
    match args.split_first() {
        Some((first, rest)) if first == "passes" => passes(&wavepass, &rest.concat()),
        _ => reading(&wavepass),
    }
}

fn reading(wavepass: &str) -> Result<()> {
    println!("| Input | 10,000 | 100,000 | Growth |\n|---|---|---|---|");
    for (extremes, status) in [(LONG, 0), (DEEP, 1)] {
        for &(name, make) in extremes {
            let command = ["prlimit", "--as=2048000000", wavepass, "opt", "-S"];
            let costs = tenfold(&command, make, 10_000, status).context(name)?;
            let [small, large] =
                costs.map(|cost| format!("{:.0} ms, {:.0} MB", cost.milliseconds, cost.megabytes));
            println!("| {name} | {small} | {large} | {} |", growth(costs));
        }
    }
    Ok(())
}

/// Each cell has our growth in time and in memory, and LLVM's where ours is more than 12 times.
/// LLVM's slow start lowers its growth, so the times on the large input stand beside it.
fn passes(wavepass: &str, wanted: &str) -> Result<()> {
    let names: Vec<&str> = SHAPES.iter().map(|shape| shape.0).collect();
    println!("| Passes | {} |\n|---|{}", names.join(" | "), "---|".repeat(names.len()));
    for pipeline in PIPELINES.iter().filter(|pipeline| pipeline.contains(wanted)) {
        print!("| `{pipeline}` |");
        let passes = format!("-passes={pipeline}");
        for &(name, make) in SHAPES {
            let measure = |command: &[&str]| {
                let command = [command, &["-S", &passes]].concat();
                tenfold(&command, make, 400, 0).with_context(|| format!("{pipeline} on {name}"))
            };
            let costs @ [small, large] = measure(&[wavepass, "opt"])?;
            print!(" {}", growth(costs));
            if large.milliseconds > 12.0 * small.milliseconds
                || large.megabytes > 12.0 * small.megabytes
            {
                let llvm @ [_, llvm_large] = measure(&["opt-22"])?;
                let (ours, theirs) = (large.milliseconds, llvm_large.milliseconds);
                print!(", {ours:.0} ms (LLVM: {}, {theirs:.0} ms)", growth(llvm));
            }
            print!(" |");
        }
        println!();
    }
    Ok(())
}

fn tenfold(
    command: &[&str],
    make: fn(usize) -> String,
    size: usize,
    status: i32,
) -> Result<[Cost; 2]> {
    let input = root().join("target/scaling.ll").display().to_string();
    let command = [command, &[&input]].concat();
    let [small, large] = [size, 10 * size].map(|size| -> Result<Cost> {
        fs::write(&input, make(size))?;
        let mut costs = vec![measure::cost(&command, status)?];
        while costs.len() < RUNS && costs[0].milliseconds < LONG_RUN_MS {
            costs.push(measure::cost(&command, status)?);
        }
        Ok(Cost::median(&costs))
    });
    Ok([small?, large?])
}

fn growth([small, large]: [Cost; 2]) -> String {
    let (time, memory) =
        (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
    format!("{time:.0}x, {memory:.0}x")
}
