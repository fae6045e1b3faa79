//! One OpenCL kernel, and the same launch of it for each of the two tools.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use crate::shell::{read, root};

pub struct Kernel {
    pub name: String,
    source: PathBuf,
    ir: PathBuf,
    wavepass: PathBuf,
    /// The type of each parameter, as the IR has it.
    parameters: Vec<String>,
    is_flat: bool,
}

#[derive(Clone)]
pub struct Launch {
    groups: u32,
    block: [u32; 2],
    pub arguments: Vec<Argument>,
}

#[derive(Clone)]
pub struct Argument {
    pub storage: Storage,
    pub element: String,
    pub bits: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Value,
    Global,
    Local,
}

impl Argument {
    fn bytes(&self) -> usize {
        self.element
            .strip_prefix('i')
            .and_then(|it| it.parse::<usize>().ok())
            .map_or(4, |bits| bits / 8)
    }
}

fn scratch(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/oclgrind");
    fs::create_dir_all(&folder)?;
    Ok(folder.join(name))
}

impl Kernel {
    /// Those that take no image. A file that clang cannot compile by itself has none.
    pub fn all_in(source: &Path, wavepass: &Path) -> Result<Vec<Self>> {
        let mut clang = Command::new("clang-22");
        clang.args("-x cl -cl-std=CL1.2 -w -I. -S -emit-llvm -target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx1100 -O2 -o -".split(' '));
        let Ok(text) =
            read(clang.arg(source).current_dir(source.parent().context("the file has no folder")?))
        else {
            return Ok(Vec::new());
        };
        let ir = scratch("kernels.ll")?;
        fs::write(&ir, &text)?;
        let definition = Regex::new(
            r"(?ms)^define [^@]*amdgpu_kernel void @(\w+)\(([^\n]*?)\) local_unnamed_addr[^\n]*!kernel_arg_type (!\d+)(.*?)^\}",
        )?;
        let parameter = Regex::new(r"(?:^|, )(ptr addrspace\(\d\)|<\d+ x \w+>|float|i\d+) ")?;
        let kernels = definition.captures_iter(&text).map(|it| it.extract().1).filter_map(
            |[name, parameters, types, body]| {
                let types = text.lines().find(|line| line.starts_with(&format!("{types} = ")))?;
                (!types.contains("image")).then(|| Self {
                    name: name.to_owned(),
                    source: source.to_owned(),
                    ir: ir.clone(),
                    wavepass: wavepass.to_owned(),
                    parameters: parameter
                        .captures_iter(parameters)
                        .map(|it| it[1].to_owned())
                        .collect(),
                    is_flat: !body.contains("_idj(i32 noundef 1)"),
                })
            },
        );
        Ok(kernels.collect())
    }

    fn command(&self, launch: &Launch) -> Command {
        let (mut command, [x, y]) = (Command::new(&self.wavepass), launch.block);
        command.arg("run").arg(&self.ir);
        command.args([
            format!("--kernel={}", self.name),
            format!("--grid={}", launch.groups),
            format!("--block={x},{y}"),
        ]);
        command
    }

    /// The first two integers are `size`, and the rest `detail`. wavepass finds how long each buffer has to be.
    pub fn launch(&self, size: u32, detail: u32, groups: u32) -> Result<Launch> {
        let block = if self.is_flat { [64, 1] } else { [size, size] };
        let mut launch = Launch { groups, block, arguments: Vec::new() };
        let mut probe = self.command(&launch);
        let is_int = |ty: &&String| !ty.starts_with("ptr") && !ty.contains("float");
        let int = |index: u64| {
            if self.parameters[..index as usize].iter().filter(is_int).count() < 2 {
                size
            } else {
                detail
            }
        };
        for (index, ty) in (0..).zip(&self.parameters) {
            let other = if ty.starts_with("ptr") { "_" } else { "0.25" };
            probe.arg("--arg").arg(if is_int(&ty) {
                int(index).to_string()
            } else {
                other.to_owned()
            });
        }
        let notes = String::from_utf8(probe.output()?.stderr)?;
        let buffer = Regex::new(r"--arg='(\w+)\[(\d+)\]")?;
        let mut buffers = buffer.captures_iter(&notes).map(|it| it.extract().1);
        for (number, ty) in (0..).zip(&self.parameters) {
            let (storage, [element, count]) = match ty.strip_prefix("ptr addrspace(") {
                Some(space) => (
                    if space == "3)" { Storage::Local } else { Storage::Global },
                    buffers.next().context("a buffer is missing")?,
                ),
                None => (
                    Storage::Value,
                    ty.trim_matches(['<', '>'])
                        .split_once(" x ")
                        .map_or([ty.as_str(), "1"], |(len, element)| [element, len]),
                ),
            };
            let value =
                |index: u64| match (storage, element, (index + 1) * (number + 7) * 40_503 % 4099) {
                    (Storage::Value, "float", _) => 0.25f32.to_bits().into(),
                    (Storage::Value, ..) => int(number).into(),
                    (_, "float", mixed) => (0.1 + mixed as f32 / 4099.0).to_bits().into(),
                    (.., mixed) => mixed % 3 + u64::from(element != "i8") * (mixed % 8),
                };
            launch.arguments.push(Argument {
                storage,
                element: element.to_owned(),
                bits: (0..count.parse()?).map(value).collect(),
            });
        }
        Ok(launch)
    }

    pub fn in_wavepass(&self, launch: &Launch) -> Result<Command> {
        let mut command = self.command(launch);
        for (index, argument) in launch.arguments.iter().enumerate() {
            let list =
                argument.bits.iter().map(|bits| format!("{bits:#x}")).collect::<Vec<_>>().join(",");
            if argument.storage == Storage::Value {
                command.arg(format!("--arg={list}"));
            } else {
                let file = scratch(&format!("argument{index}.txt"))?;
                fs::write(&file, list)?;
                command.arg(format!("--arg={}[]=@{}", argument.element, file.display()));
            }
        }
        Ok(command)
    }

    /// The bits of each element of each buffer, unless it is `undef`. Oclgrind has no lockstep.
    pub fn run(&self, launch: &Launch) -> Result<Vec<Vec<Option<u64>>>> {
        let done = self.in_wavepass(launch)?.output()?;
        let [printed, said] = [&done.stdout, &done.stderr].map(|it| String::from_utf8_lossy(it));
        ensure!(
            done.status.success() && !said.contains("lockstep") && !printed.contains("poison"),
            "{said}"
        );
        let buffers =
            launch.arguments.iter().filter(|it| it.storage != Storage::Value).zip(printed.lines());
        let elements = |(argument, line): (&Argument, &str)| {
            let bits = |word: &str| match &*argument.element {
                "float" => Some(word.parse::<f32>().ok()?.to_bits().into()),
                _ => {
                    Some(word.parse::<i64>().ok()? as u64 & u64::MAX >> (64 - 8 * argument.bytes()))
                }
            };
            line.split(' ').skip(2).map(bits).collect()
        };
        Ok(buffers.map(elements).collect())
    }

    /// Buffers go in and come out as unsigned integers, since floats would be printed rounded.
    pub fn in_oclgrind(&self, launch: &Launch, dumps: bool) -> Result<Command> {
        let [x, y] = launch.block;
        let mut text = format!(
            "{}\n{}\n{} {y} 1\n{x} {y} 1\n",
            self.source.display(),
            self.name,
            x * launch.groups
        );
        for argument in &launch.arguments {
            let (size, ty) = (
                argument.bytes() * argument.bits.len(),
                ["uchar", "ushort", "uint", "ulong"][argument.bytes().ilog2() as usize],
            );
            let values = argument.bits.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
            match argument.storage {
                Storage::Local => writeln!(text, "<size={size}>")?,
                Storage::Global if dumps => writeln!(text, "<size={size} {ty} dump>\n{values}")?,
                _ => writeln!(text, "<size={size} {ty}>\n{values}")?,
            }
        }
        let (file, mut command) = (scratch("launch.sim")?, Command::new("oclgrind-kernel"));
        fs::write(&file, text)?;
        command.args(["--num-threads", "1", "--build-options", "-I. -w"]).arg(file);
        command.current_dir(self.source.parent().context("the file has no folder")?);
        Ok(command)
    }
}
