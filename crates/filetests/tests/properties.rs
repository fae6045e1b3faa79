//! Seeded properties of reading and printing, on the file tests' modules and on damaged copies.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use wavepass_driver::{Report, Request};

/// Each module without its comments, cut into words and single other characters.
static MODULES: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let runs = wavepass_filetests::discover().unwrap().into_iter().flat_map(|file| file.runs);
    let mut modules: Vec<_> = runs.map(|run| tokens(&run.ir)).collect();
    modules.dedup();
    modules
});

fn tokens(ir: &str) -> Vec<String> {
    let is_word = |c: &char| c.is_alphanumeric() || "%@!#._-".contains(*c);
    let code =
        ir.split_inclusive('\n').filter(|line| !line.trim().is_empty() && !line.starts_with(';'));
    let chars: Vec<char> = code.flat_map(str::chars).collect();
    chars.chunk_by(|a, b| is_word(a) && is_word(b) || *b == ' ').map(String::from_iter).collect()
}

#[derive(Clone, Debug)]
enum Damage {
    Delete,
    CutOff,
    InsertByte(u8),
    /// Puts another token of the module here: the next one that starts as this one does.
    ReplaceWithLike(Index),
    InsertFrom(Index, Index),
}

fn damaged_module() -> impl Strategy<Value = Vec<u8>> {
    let damage = prop_oneof![
        2 => Just(Damage::Delete),
        1 => Just(Damage::CutOff),
        1 => any::<u8>().prop_map(Damage::InsertByte),
        12 => any::<Index>().prop_map(Damage::ReplaceWithLike),
        2 => any::<(Index, Index)>().prop_map(|(module, token)| Damage::InsertFrom(module, token)),
    ];
    (any::<Index>(), prop::collection::vec((any::<Index>(), damage), 0..3)).prop_map(
        |(module, edits)| {
            let original = module.get(&MODULES);
            let mut tokens: Vec<Vec<u8>> =
                original.iter().map(|token| token.clone().into()).collect();
            for (place, damage) in edits {
                let at = place.index(tokens.len());
                match damage {
                    Damage::Delete => tokens[at].clear(),
                    Damage::CutOff => tokens.truncate(at + 1),
                    Damage::InsertByte(byte) => tokens[at].insert(0, byte),
                    Damage::ReplaceWithLike(start) => {
                        let mut others = original.iter().cycle().skip(start.index(original.len()));
                        let like = others
                            .find(|other| other.chars().next() == original[at].chars().next());
                        tokens[at] = like.unwrap().clone().into();
                    }
                    Damage::InsertFrom(module, token) => {
                        tokens[at].extend(token.get(module.get::<Vec<_>>(&MODULES)).bytes())
                    }
                }
            }
            tokens.concat()
        },
    )
}

fn read(ir: &[u8], args: &[&str]) -> Report {
    wavepass_driver::run(&Request::new(ir, args.iter().copied()))
}

/// Like LLVM, wavepass keeps `size: 0` apart from no size, but prints both alike. Read back, two
/// such nodes merge.
fn has_lookalike_nodes(text: &str) -> bool {
    let mut seen = std::collections::HashSet::new();
    let bodies = text.lines().filter_map(|line| line.split_once(" = !DI"));
    bodies.filter(|(_, body)| body.contains("Type(")).any(|(_, body)| !seen.insert(body))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    /// This takes whatever parses through the verifier, and also past it to the printer.
    #[test]
    fn any_text_gives_a_module_or_an_error(ir in damaged_module()) {
        for args in [&["-S"][..], &["-S", "-disable-verify", "-allow-incomplete-ir"]] {
            let report = read(&ir, args);
            prop_assert_eq!(report.succeeded(), report.output.starts_with("; ModuleID"));
        }
    }

    #[test]
    fn printed_text_reads_back_unchanged(ir in damaged_module()) {
        // Without the order of uses, the comments that list predecessors could change.
        let args = ["-S", "-preserve-ll-uselistorder"];
        let first = read(&ir, &args);
        if first.succeeded() && !has_lookalike_nodes(&first.output) {
            prop_assert_eq!(read(first.output.as_bytes(), &args).output, first.output);
        }
    }
}
