use crate::kernel;

#[test]
fn warp_operations_read_their_members() {
    for (call, expected) in [
        ("shfl.sync.up.i32(i32 -1, i32 %id, i32 1, i32 0)", "0 0 1 2"),
        ("shfl.sync.down.i32(i32 -1, i32 %id, i32 1, i32 3)", "1 2 3 3"),
        ("shfl.sync.bfly.i32(i32 -1, i32 %id, i32 1, i32 31)", "1 0 3 2"),
        // Segments of two lanes.
        ("shfl.sync.idx.i32(i32 -1, i32 %id, i32 1, i32 7711)", "1 1 3 3"),
        ("vote.ballot.sync(i32 -1, i1 %is_high)", "12 12 12 12"),
        ("vote.ballot.sync(i32 %pair, i1 true)", "3 3 12 12"),
        ("activemask()", "15 15 15 15"),
        ("read.ptx.sreg.ntid.x()", "4 4 4 4"),
    ] {
        let body = &format!(
            "%is_high = icmp ugt i32 %id, 1  %pair = select i1 %is_high, i32 12, i32 3
            %r = call i32 @llvm.nvvm.{call}"
        );
        assert_eq!(kernel(4, body).on_nvptx().results(), expected, "{call}");
    }
}
