use super::*;

fn parse(line: &str) -> Result<Arguments, Diagnostic> {
    Arguments::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
}

fn settings(line: &str) -> Settings {
    parse(line).unwrap().settings(None)
}

fn refusal(line: &str) -> String {
    let error = parse(line).unwrap_err();
    format!("{} [{}]", error.message, error.hint.unwrap_or_default())
}

#[test]
fn every_spelling_means_the_same() {
    let plain = settings("-passes=dce -mcpu=gfx900 -o=b.ll a.ll");
    assert_eq!(plain.command, "opt -S -passes=dce -mcpu=gfx900 -o=b.ll a.ll");
    for line in [
        "--passes=dce --mcpu=gfx900 -o b.ll a.ll",
        "a.ll -p=dce -mcpu gfx900 --o b.ll",
        "-passes=sroa --p dce -mcpu=gfx900 -o b.ll -- a.ll",
        "-dce -mcpu=gfx900 -o b.ll a.ll",
    ] {
        assert_eq!(settings(line), plain, "{line}");
    }
}

#[test]
fn features_add_up_and_may_start_with_a_dash() {
    assert_eq!(settings("-mattr -a,+b -mattr=+c").features, ["-a", "+b", "+c"]);
}

#[test]
fn a_dash_is_a_standard_stream() {
    let settings = settings("- -o -");
    assert_eq!((settings.input_file, settings.output_file), (None, None));
}

#[test]
fn old_flags_become_a_pipeline() {
    assert_eq!(settings("-lowerswitch -structurizecfg").passes, "lower-switch,structurizecfg");
    assert_eq!(
        settings("-sroa -licm -globaldce -dce").passes,
        "function(sroa,loop-mssa(licm)),globaldce,function(dce)"
    );
    assert!(parse("-sroa").unwrap().has_old_flags);
    assert!(!parse("-O2").unwrap().has_old_flags);
}

#[test]
fn the_flags_of_a_back_end_run_as_under_the_old_manager() {
    let arguments = parse("-lowerswitch -verify -si-annotate-control-flow").unwrap();
    assert_eq!(arguments.passes, "function(lower-switch,verify,si-annotate-control-flow)");
    assert!(!arguments.has_old_flags);
    assert_eq!(
        settings("-amdgpu-aa -amdgpu-aa-wrapper -amdgpu-annotate-uniform").command,
        "opt -S -passes=amdgpu-annotate-uniform -aa-pipeline=basic-aa,amdgpu-aa"
    );
}

#[test]
fn the_command_is_safe_for_a_shell_and_for_llvm() {
    let arguments = parse("-passes=print<uniformity> -disable-output -wavepass-retarget").unwrap();
    assert_eq!(
        arguments.command(Some("-$(x).ll")),
        "opt -passes='print<uniformity>' -disable-output -- '-$(x).ll'"
    );
}

#[test]
fn nothing_is_ignored() {
    assert_eq!(
        refusal("-mtripel=x"),
        "unknown or unsupported option '-mtripel' [did you mean -mtriple?]"
    );
    assert!(refusal("-enable-new-pm=0").contains("leave it out"));
    assert!(refusal("-mcpu").starts_with("-mcpu needs a value"));
    assert!(refusal("-S=maybe").starts_with("-S takes 'true' or 'false', not 'maybe'"));
    assert!(refusal("a.ll b.ll").starts_with("two input files"));
    assert!(refusal("-passes=dce -sroa").contains("both by flags and by -passes"));
}
