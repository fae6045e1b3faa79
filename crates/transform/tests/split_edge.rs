//! Each kind of edge is split in its own way.

use wavepass_text::{ParseOptions, parse};
use wavepass_transform::split_edge;

const TRIANGLE: &str = "define i8 @f(i1 %c) {
    top: br i1 %c, label %side, label %end
    side: br label %end
    end: %r = phi i8 [ 0, %top ], [ 1, %side ]
         ret i8 %r
}";

#[test]
fn the_new_block_lies_on_the_edge() {
    for (ends, name) in [
        (["top", "end"], "top.end_crit_edge"),
        (["top", "side"], "side.split"),
        (["side", "end"], "side.split"),
    ] {
        let mut m = parse(TRIANGLE.as_bytes(), &ParseOptions::default()).unwrap();
        let function = m.find_function("f").unwrap();
        let [from, to] =
            ends.map(|end| m.find_local(function, end.as_bytes()).unwrap().as_block().unwrap());
        let new = split_edge(&mut m, from, to).unwrap();
        assert_eq!(m.name(new), name.as_bytes());
        assert_eq!((m.single_predecessor(new), m.single_successor(new)), (Some(from), Some(to)));
        assert!(m.phis(to).all(
            |phi| m.incoming_index(phi, new).is_some() && m.incoming_index(phi, from).is_none()
        ));
    }
}
