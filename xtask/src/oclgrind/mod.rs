//! Runs OpenCL kernels here and in Oclgrind, and compares their buffers or their speed.

mod kernel;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use self::kernel::{Kernel, Launch, Storage};
use crate::measure::{self, median};
use crate::shell::root;

/// OpenCL allows each built-in function up to 16 units in the last place, and leaves fusing open.
const TOLERANCE: f32 = 16.0 * f32::EPSILON;

fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files: Vec<PathBuf> =
        entries.map(|entry| Ok(entry?.path().canonicalize()?)).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|it| it == "cl"));
    files.sort();
    Ok(files)
}

pub fn compare(folders: &[String]) -> Result<()> {
    ensure!(!folders.is_empty(), "give a folder of .cl files, such as tests/opencl");
    let wavepass = measure::quick_wavepass()?;
    let (mut equal, mut different, mut left_out) = (0, 0, 0);
    for source in
        folders.iter().map(|it| sources(it.as_ref())).collect::<Result<Vec<_>>>()?.concat()
    {
        for kernel in Kernel::all_in(&source, &wavepass)? {
            let Some((launch, ours)) = telling_launch(&kernel) else {
                println!(
                    "left out  {}: no launch that was tried is defined and changes a buffer",
                    kernel.name
                );
                left_out += 1;
                continue;
            };
            let theirs = dumped(&output(&mut kernel.in_oclgrind(&launch, true)?)?)?;
            match first_difference(&launch, &ours, &theirs) {
                Ok(changed) => {
                    println!("equal     {}: {changed} elements changed", kernel.name);
                    equal += 1;
                }
                Err(difference) => {
                    println!("DIFFERS   {}: {difference}", kernel.name);
                    different += 1;
                }
            }
        }
    }
    println!("{equal} equal, {different} different, {left_out} left out");
    ensure!(different == 0 && equal > 0, "the two do not agree");
    Ok(())
}

/// A launch on which the kernel is defined and does something, and what it leaves in its buffers.
fn telling_launch(kernel: &Kernel) -> Option<(Launch, Vec<Vec<Option<u64>>>)> {
    [(16, 16), (16, 1), (16, 0), (8, 8), (4, 4), (2, 2), (1, 8), (1, 1)].into_iter().find_map(
        |(size, detail)| {
            let launch = kernel.launch(size, detail, 2).ok()?;
            let buffers = kernel.run(&launch).ok()?;
            let given = launch.arguments.iter().filter(|it| it.storage != Storage::Value);
            let has_changed = given.zip(&buffers).any(|(argument, now)| {
                argument.storage == Storage::Global
                    && argument.bits.iter().zip(now).any(|(&old, &new)| new != Some(old))
            });
            has_changed.then_some((launch, buffers))
        },
    )
}

/// Oclgrind exits with 0 also when the kernel goes wrong.
fn output(command: &mut Command) -> Result<String> {
    let done = command.output().context("cannot run oclgrind-kernel")?;
    ensure!(
        done.status.success() && done.stderr.is_empty(),
        "Oclgrind says: {}",
        String::from_utf8_lossy(&done.stderr)
    );
    Ok(String::from_utf8(done.stdout)?)
}

/// The bits of the elements of each buffer that Oclgrind printed.
fn dumped(text: &str) -> Result<Vec<Vec<u64>>> {
    let elements = |buffer: &str| {
        buffer
            .lines()
            .filter_map(|line| line.split_once("] = "))
            .map(|(_, it)| Ok(it.parse()?))
            .collect()
    };
    text.split("Argument '").skip(1).map(elements).collect()
}

/// Gives how many elements the kernel changed, if there is no difference.
fn first_difference(
    launch: &Launch,
    ours: &[Vec<Option<u64>>],
    theirs: &[Vec<u64>],
) -> Result<usize, String> {
    let buffers = launch.arguments.iter().filter(|it| it.storage != Storage::Value).zip(ours);
    let shared: Vec<_> = buffers.filter(|(it, _)| it.storage == Storage::Global).collect();
    if shared.len() != theirs.len() {
        return Err(format!("Oclgrind printed {} of {} buffers", theirs.len(), shared.len()));
    }
    let mut changed = 0;
    for (number, ((argument, ours), theirs)) in shared.into_iter().zip(theirs).enumerate() {
        // The error of a sum is that of its terms, which are near 1.
        let is_close = |a: u64, b: u64| {
            let [a, b] = [a, b].map(|bits| f32::from_bits(bits as u32));
            argument.element == "float"
                && ((a - b).abs() <= TOLERANCE * a.abs().max(1.0) || a.is_nan() && b.is_nan())
        };
        for (index, ((&own, &other), &start)) in
            ours.iter().zip(theirs).zip(&argument.bits).enumerate()
        {
            if !own.is_none_or(|own| own == other || is_close(own, other)) {
                return Err(format!(
                    "element {index} of buffer {number} has the bits {own:x?}, and not {other:x}"
                ));
            }
            changed += usize::from(other != start);
        }
    }
    Ok(changed)
}

/// Prints a table of both tools' speed on the kernels of `tests/opencl/speed.cl`.
pub fn bench(wavepass: &Path) -> Result<()> {
    const GROUPS: u32 = 256;
    let counts = Regex::new(r"(?m)^ +([\d,]+) - |took (\d+) lane-instructions")?;
    let count = |text: &[u8]| -> f64 {
        let numbers = counts
            .captures_iter(str::from_utf8(text).unwrap_or_default())
            .map(|it| it.extract::<1>().1[0].replace(',', ""));
        numbers.filter_map(|it| it.parse::<f64>().ok()).sum()
    };
    println!("\n| Kernel | Oclgrind, one thread | wavepass |\n|---|--:|--:|");
    for kernel in Kernel::all_in(&root().join("tests/opencl/speed.cl"), wavepass)? {
        let (small, large) = (kernel.launch(64, 64, 1)?, kernel.launch(64, 64, GROUPS)?);
        // A run of one group takes out the time to start, and to compile.
        let rate =
            |command: &dyn Fn(&Launch) -> Result<Command>, counting: &str| -> Result<String> {
                let seconds = |launch| -> Result<f64> {
                    let time = |_| {
                        command(launch).and_then(|mut it| {
                            Ok((Instant::now(), it.output()?).0.elapsed().as_secs_f64())
                        })
                    };
                    Ok(median((0..3).map(time).collect::<Result<Vec<_>>>()?))
                };
                let counted = command(&large)?.arg(counting).output()?;
                ensure!(
                    counted.status.success(),
                    "{} did not run: {}",
                    kernel.name,
                    String::from_utf8_lossy(&counted.stderr)
                );
                let (steps, time) = (
                    count(&counted.stdout) + count(&counted.stderr),
                    seconds(&large)? - seconds(&small)?,
                );
                Ok(format!("{:.0} ms, {:.1} million a second", time * 1e3, steps / time / 1e6))
            };
        let theirs = rate(&|launch| kernel.in_oclgrind(launch, false), "--inst-counts")?;
        let ours = rate(&|launch| kernel.in_wavepass(launch), "--count-steps")?;
        println!("| `{}` | {theirs} | {ours} |", kernel.name);
    }
    Ok(())
}
