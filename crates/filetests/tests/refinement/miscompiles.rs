//! The comparison itself: it must catch wrong rewrites, and let right ones pass.

use fastrand::Rng;

use crate::compare::Reference;
use crate::fault::read;

/// Each body ends by returning `%r`.
fn refines(head: &str, before: &str, after: &str) -> bool {
    let (ty, _) = head.split_once(" @").unwrap();
    let [before, after] = [before, after]
        .map(|body| read(&format!("define {head} {{\n{body}\nret {ty} %r\n}}")).unwrap());
    let reference = Reference::new(&before, &mut Rng::with_seed(22));
    assert!(!reference.is_empty());
    reference.counterexample(&after).is_none()
}

#[test]
fn a_flag_may_be_dropped_but_not_added() {
    let (head, plain) = ("i33 @f(i33 %x, i33 %y)", "%r = add i33 %x, %y");
    assert!(!refines(head, plain, "%r = add nuw i33 %x, %y"));
    assert!(refines(head, "%r = add nuw i33 %x, %y", plain));
}

#[test]
fn one_wrong_lane_is_caught() {
    assert!(!refines(
        "<2 x i32> @f(<2 x i32> %x)",
        "%r = sdiv exact <2 x i32> %x, <i32 2, i32 -2147483648>",
        "%r = ashr exact <2 x i32> %x, <i32 1, i32 31>",
    ));
}

#[test]
fn new_undefined_behaviour_is_caught() {
    assert!(!refines(
        "<2 x i32> @f(<2 x i8> %x)",
        "%w = sext <2 x i8> %x to <2 x i32> %r = sdiv <2 x i32> %w, <i32 -1, i32 3>",
        "%q = sdiv <2 x i8> %x, <i8 -1, i8 3> %r = sext <2 x i8> %q to <2 x i32>",
    ));
}

#[test]
fn a_wide_amount_is_read_whole() {
    let shift = "%r = call i128 @llvm.fshl(i128 0, i128 %x, i128 18446744073709551624)";
    assert!(refines("i128 @f(i128 %x)", shift, "%r = lshr i128 %x, 120"));
    assert!(!refines("i128 @f(i128 %x)", shift, "%r = add i128 0, 0"));
}

#[test]
fn a_float_flag_on_other_operands_is_caught() {
    let head = "i1 @f(half %a, half %b)";
    let before = "%d = fsub half %a, %b %r = fcmp ninf one half %d, 0.0";
    assert!(refines(head, before, "%r = fcmp one half %a, %b"));
    assert!(!refines(head, before, "%r = fcmp ninf one half %a, %b"));
}

#[test]
fn the_mode_of_the_function_counts() {
    let head = r#"float @f(float %a, float %b) "amdgpu-ieee"="false""#;
    let before = "%r = call float @llvm.amdgcn.fmed3(float %a, float %b, float 0x7FF8000000000000)";
    assert!(refines(head, before, "%r = call float @llvm.maximumnum(float %a, float %b)"));
    assert!(!refines(head, before, "%r = call float @llvm.minimumnum(float %a, float %b)"));
}

#[test]
fn a_choice_may_be_narrowed_but_not_widened() {
    let (head, frozen) = ("i3 @f(i3 %x)", "%f = freeze i3 poison %r = and i3 %f, 1");
    assert!(refines(head, frozen, "%r = add i3 0, 1"));
    assert!(!refines(head, frozen, "%r = add i3 0, 2"));
    let head = "float @f(float %a)";
    assert!(refines(head, "%r = fadd nsz float %a, 0.0", "%r = fmul float %a, 1.0"));
    assert!(!refines(head, "%r = fadd float %a, 0.0", "%r = fmul float %a, 1.0"));
}

#[test]
fn reassociation_is_held_to_real_algebra() {
    let head = "float @f(float %a)";
    let before = "%p = fmul fast float %a, 3.0 %r = fadd fast float %p, %a";
    assert!(refines(head, before, "%r = fmul fast float %a, 4.0"));
    assert!(!refines(head, before, "%r = fmul fast float %a, 2.0"));
}
