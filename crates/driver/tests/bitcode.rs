//! Bitcode reads as LLVM 22 reads it. `tests/bitcode/make.sh` makes the samples.

use wavepass_driver::{Report, Request, Topic, run, run_for_command_line};

macro_rules! sample {
    ($name:literal) => {
        (
            include_bytes!(concat!("../../../tests/bitcode/", $name, ".bc")),
            include_str!(concat!("../../../tests/bitcode/", $name, ".expected")),
        )
    };
}

const SAMPLES: [(&[u8], &str); 2] = [sample!("kernel"), sample!("old")];

fn print(file: &[u8]) -> Report {
    run(&Request::new(file, ["-S"]))
}

#[test]
fn current_and_old_bitcode_prints_as_from_llvm() {
    for (file, expected) in SAMPLES {
        assert_eq!(print(file).output, expected);
    }
}

#[test]
fn a_wrapper_header_is_skipped() {
    let (file, expected) = SAMPLES[0];
    let header = [0x0B17_C0DE, 0, 20, file.len() as u32, 0].map(u32::to_le_bytes);
    assert_eq!(print(&[header.as_flattened(), file].concat()).output, expected);

    let boastful = [0x0B17_C0DE, 0, 20, u32::MAX, 0].map(u32::to_le_bytes);
    assert!(!print(&[boastful.as_flattened(), file].concat()).succeeded());
}

#[test]
fn what_the_command_line_writes_is_the_same_module() {
    for (file, expected) in SAMPLES {
        let written = run_for_command_line(&Request::new(file, [""; 0])).bitcode;
        assert_eq!(print(&written[0].1).output, expected);
    }
}

#[test]
fn the_library_gives_text_without_being_asked() {
    let (file, expected) = SAMPLES[1];
    let report = run(&Request::new(file, [""; 0]));
    assert_eq!((report.output.as_str(), report.bitcode.len()), (expected, 0));
}

#[test]
fn a_cut_file_is_refused_with_the_place() {
    let (file, _) = SAMPLES[1];
    // What follows the first half is a table of symbols that no reader needs.
    for length in 4..file.len() / 2 {
        let error = &print(&file[..length]).diagnostics[0];
        assert!(error.topic == Topic::Syntax && error.message.contains("at byte"), "{error:?}");
    }
}

#[test]
fn a_flipped_bit_gives_a_module_or_an_error() {
    for (file, _) in SAMPLES {
        for bit in (32..file.len() * 8).step_by(61) {
            let mut damaged = file.to_vec();
            damaged[bit / 8] ^= 1 << (bit % 8);
            let report = print(&damaged);
            assert_eq!(report.succeeded(), !report.output.is_empty(), "bit {bit}");
        }
    }
}
