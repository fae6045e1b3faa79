//! Long input needs no more stack than short input, and deep input is refused by name.

use wavepass_driver::{Report, Request};
use wavepass_filetests::extremes::{DEEP, LONG};

fn read(ir: String) -> Report {
    wavepass_driver::run(&Request::new(ir, ["-S"]))
}

#[test]
fn long_input_fits_a_small_stack() {
    let check = || {
        for (name, make) in LONG {
            assert_eq!(read(make(20_000)).diagnostics, [], "{name}");
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn deep_input_is_read_up_to_the_limit() {
    for (name, make) in DEEP {
        assert_eq!(read(make(255)).diagnostics, [], "{name}");
        for depth in [258, 10_000] {
            let report = read(make(depth));
            assert!(!report.succeeded() && report.diagnostics[0].message.contains("256"), "{name}");
        }
    }
}
