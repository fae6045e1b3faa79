use crate::{Kernel, kernel};

#[test]
fn wave_operations_read_the_other_lanes() {
    for (call, expected) in [
        ("readfirstlane(i32 %value)", "10 10 10 10"),
        ("readlane(i32 %value, i32 2)", "12 12 12 12"),
        ("writelane(i32 7, i32 1, i32 %value)", "10 7 12 13"),
        ("mbcnt.lo(i32 5, i32 100)", "100 101 101 102"),
        ("mbcnt.hi(i32 -1, i32 100)", "100 100 100 100"),
        ("ds.bpermute(i32 %next, i32 %value)", "11 12 13 0"),
        ("wave.reduce.umax(i32 %value, i32 0)", "13 13 13 13"),
        ("wave.reduce.add(i32 %value, i32 0)", "46 46 46 46"),
    ] {
        let body = format!(
            "%value = add i32 %id, 10  %byte = shl i32 %id, 2  %next = add i32 %byte, 4
            %r = call i32 @llvm.amdgcn.{call}"
        );
        assert_eq!(kernel(4, &body).results(), expected, "{call}");
    }
}

#[test]
fn a_ballot_depends_on_the_wave_size() {
    let body = "%all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
        %count = call i64 @llvm.ctpop(i64 %all)
        %r = trunc i64 %count to i32";
    assert!(kernel(40, body).results().ends_with("40 40"));
    let narrow = Kernel { wave_size: 32, ..kernel(40, body) }.results();
    assert!(narrow.starts_with("32 32") && narrow.ends_with("8 8"));
}

#[test]
fn the_runtime_describes_the_launch() {
    for (record, offset, expected) in
        [("dispatch", 4, 3), ("dispatch", 12, 6), ("implicitarg", 0, 2), ("implicitarg", 12, 3)]
    {
        let body = &format!(
            "%record = call ptr addrspace(4) @llvm.amdgcn.{record}.ptr()
            %field = getelementptr inbounds i8, ptr addrspace(4) %record, i64 {offset}
            %value = load i16, ptr addrspace(4) %field
            %r = zext i16 %value to i32"
        );
        let results = Kernel { groups: 2, ..kernel(3, body) }.results();
        assert_eq!(results, vec![expected.to_string(); 6].join(" "), "{record} at {offset}");
    }
}
