//! Small kernels whose results follow from the LangRef, or from the description of an ISA.

mod amdgpu;
mod faults;
mod flow;
mod nvptx;
mod values;

use wavepass_interp::{
    Argument, Buffer, Fill, Geometry, Launch, Leaf, Outcome, Program, Scalar, Settings, Stop,
};
use wavepass_text::{ParseOptions, parse};

/// A kernel's body, which has its lane's id in `%id` and ends by computing the `i32` `%r`.
#[derive(Clone, Copy)]
struct Kernel<'a> {
    body: &'a str,
    /// What else the module holds.
    beside: &'a str,
    is_nvptx: bool,
    lanes: u32,
    groups: u32,
    wave_size: u32,
}

fn kernel(lanes: u32, body: &str) -> Kernel<'_> {
    Kernel { body, beside: "", is_nvptx: false, lanes, groups: 1, wave_size: 64 }
}

impl Kernel<'_> {
    /// There, an `alloca` needs no address space.
    fn on_nvptx(self) -> Self {
        Self { is_nvptx: true, wave_size: 32, ..self }
    }

    fn run(self) -> Outcome {
        let Self { body, beside, lanes, groups, wave_size, .. } = self;
        let (triple, id) = match self.is_nvptx {
            true => ("nvptx64", "llvm.nvvm.read.ptx.sreg.tid.x"),
            false => ("amdgcn-amd-amdhsa", "llvm.amdgcn.workitem.id.x"),
        };
        let text = format!(
            "target triple = \"{triple}\"
            target datalayout = \"e-p3:32:32-p5:32:32-p8:128:128-i64:64\"
            define void @k(ptr addrspace(1) %out) convergent {{
            entry:
              %id = call i32 @{id}()
              {body}
              %global = call i64 @_Z13get_global_idj(i32 0)
              %own = getelementptr i32, ptr addrspace(1) %out, i64 %global
              store i32 %r, ptr addrspace(1) %own
              ret void
            }}
            declare i64 @_Z13get_global_idj(i32)
            {beside}"
        );
        let m = parse(text.as_bytes(), &ParseOptions::default()).expect("the kernel parses");
        assert!(wavepass_verify::verify_module(&m).into_first().is_none(), "the kernel is invalid");
        let buffer =
            Buffer { element: Leaf::int(32), count: (lanes * groups).into(), fill: Fill::Zeros };
        let geometry =
            Geometry { grid: [groups, 1, 1], block: [lanes, 1, 1], wave_size, shared_bytes: 16 };
        let launch = Launch { geometry, arguments: vec![Argument::Buffer(buffer)] };
        let settings = Settings { step_limit: 100_000, ..Settings::default() };
        Program::new(&m, m.definitions().next().unwrap()).run(&launch, &settings)
    }

    /// `%r` in each lane.
    #[track_caller]
    fn results(self) -> String {
        let outcome = self.run();
        assert!(outcome.stop.is_none(), "{:?} in {}", outcome.stop, self.body);
        let text = |it: Scalar| it.flaw().map_or_else(|| it.bits.to_decimal(true), str::to_owned);
        outcome.values(outcome.regions[0]).map(text).collect::<Vec<_>>().join(" ")
    }

    /// `%r` in some of the lanes.
    #[track_caller]
    fn results_in(self, lanes: &[usize]) -> String {
        let all = self.results();
        lanes.iter().map(|&lane| all.split(' ').nth(lane).unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn stop(self) -> Box<Stop> {
        self.run().stop.expect("the kernel stops")
    }
}
