//! Links and session files. The exports are tested with real tools, in `web/tests/export.spec.ts`.

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavepass_share::{Session, link};

fn sample() -> Session {
    let ir = (0..40).map(|n| format!("@g{n} = global i32 {}\n", n * n)).collect();
    Session { ir, args: "-mattr=+a".into(), view: "cfg".into(), ..Session::default() }
}

fn fragment(session: Session) -> String {
    let text = link::text(session).unwrap();
    link::address("", &compress_to_vec_zlib(text.as_bytes(), 6)).unwrap()
}

fn read(fragment: &str) -> Result<Option<Session>, String> {
    let text = link::packed(fragment)?.map(|packed| decompress_to_vec_zlib(&packed).ok());
    text.map(|text| link::session(text.as_deref())).transpose()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn reads_what_it_writes(texts in proptest::array::uniform10("[ -~é\n\r\0]{0,12}")) {
        let [ir, args, split, view, function, step, value, launch, knobs, other] = texts;
        let session = Session { ir, args, split, view, function, step, value, launch, knobs, other };
        let fragment = fragment(session.clone());
        assert!(fragment.ends_with(char::is_alphanumeric));
        assert_eq!(read(&fragment), Ok(Some(session.clone())));
        assert_eq!(Session::from_file(&session.clone().into_file()), Ok(Some(session)));
    }
}

#[test]
fn opens_a_link_that_was_wrapped_or_added_to() {
    let whole = fragment(sample());
    let lines: Vec<_> = whole.as_bytes().chunks(60).map(String::from_utf8_lossy).collect();
    let wrapped = ["%20", "%0D%0A", "%0A%3E%20", "%E2%80%8B", "=\n"].map(|gap| lines.join(gap));
    let extended = [").", "%3E", "%20thanks", "?utm=1"].map(|tail| whole.clone() + tail);
    let escaped = [whole.replace('/', "%2F"), whole.replace('_', r"\_")];
    for changed in wrapped.iter().chain(&extended).chain(&escaped) {
        assert_eq!(read(changed), Ok(Some(sample())), "{changed}");
    }
}

#[test]
fn names_every_cut_and_every_changed_character() {
    let whole = fragment(sample());
    let data = whole.rfind('/').unwrap() + 1;
    let end = data + whole.split('/').nth(1).unwrap().parse::<usize>().unwrap();
    for length in "#v1".len()..end {
        let cut = format!("{}…", &whole[..length]);
        assert!(read(&cut).unwrap_err().contains("cut short"), "{cut}");
    }
    for at in data..end {
        let mut changed = whole.clone();
        changed.replace_range(at..=at, if &whole[at..=at] == "m" { "N" } else { "m" });
        assert!(read(&changed).unwrap_err().contains("damaged"), "{changed}");
    }
}

#[test]
fn tells_later_versions_from_other_things() {
    assert!(read("#v2/anything").unwrap_err().contains("later release"));
    assert!(Session::from_file("; wavepass session 2\n").unwrap_err().contains("later release"));
    assert!(Session::from_file("; wavepass session 1\n; args").unwrap_err().contains("damaged"));
    assert_eq!(read("#view=cfg&ir=1/2/3"), Ok(None));
    assert_eq!(Session::from_file("; wavepass session notes\n"), Ok(None));
    let with_new_field = link::session(Some(b"; colour: red\n\nir"));
    assert_eq!(with_new_field, Ok(Session { ir: "ir".into(), ..Session::default() }));
}

#[test]
fn opens_a_file_that_went_through_windows() {
    let file = format!("\u{FEFF}{}", sample().into_file().replace('\n', "\r\n"));
    assert_eq!(Session::from_file(&file), Ok(Some(sample())));
}

#[test]
fn caps_the_size_in_both_directions() {
    let ir = "\n".repeat((16 << 20) + 1);
    assert!(link::session(Some(ir.as_bytes())).unwrap_err().contains("16 MB"));
    assert!(link::text(Session { ir, ..Session::default() }).is_err());
    assert!(link::address("", &[0; 750_000]).is_err());
}
