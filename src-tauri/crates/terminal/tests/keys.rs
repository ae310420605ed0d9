use belay_terminal::{Input, Keys};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn submitted<T: AsRef<[u8]>>(reads: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut keys = Keys::default();
    let inputs = reads.into_iter().flat_map(|read| keys.feed(read.as_ref()));
    let text = |input| if let Input::Submit { text, .. } = input { Some(text) } else { None };
    inputs.filter_map(text).collect()
}

#[test]
fn enter_is_split_from_what_surrounds_it() {
    let submit = Input::Submit { bytes: b"\r".into(), text: "hi".into() };
    assert_eq!(
        Keys::default().feed(b"hi\r\x1b[Ix"),
        [
            Input::Typed(b"hi".into()),
            submit,
            Input::Report(b"\x1b[I".into()),
            Input::Typed(b"x".into())
        ]
    );
}

#[test]
fn editing_keys_shape_the_text() {
    for (typed, text) in [
        ("caféé\x7f\r", "café"),
        ("wrong\x15right\r", "right"),
        ("wrong\x03right\r", "right"),
        ("fix the bgu \x17bug\r", "fix the bug"),
        ("日語\x1b[D本\x1bOC!\r", "日本語!"),
        ("bc\x01a\x05d\r", "abcd"),
        ("aéb\x1b[H\x1b[C\x1b[3~\r", "ab"),
        ("no\x1b[117;5u\x1b[97:65;2u\x1b[97;1:3u\x1b[13u", "A"),
    ] {
        assert_eq!(submitted([typed]), [text], "{typed:?}");
    }
}

#[test]
fn new_lines_within_a_message_do_not_submit() {
    let typed = "a\x1b\rb\nc\x1b[13;2ud\x1b[27;2;13~e\x1b[13;1:3u\x1b[13;129u";
    assert_eq!(submitted([typed]), ["a\nb\nc\nd\ne"]);
}

#[test]
fn a_paste_does_not_submit_however_it_is_cut() {
    let typed = b"\x1b[200~one\rtwo\x1b[2\x1b[201~!\r";
    for size in 1..=typed.len() {
        assert_eq!(submitted(typed.chunks(size)), ["one\ntwo\x1b[2!"]);
    }
}

#[test]
fn escape_and_alt_keys_swallow_nothing_after_them() {
    for key in ["\x1b", "\x1b]", "\x1bP", "\x1bO"] {
        assert_eq!(submitted([key, "go", "\r", key, "\r"]), ["go", ""], "{key:?}");
    }
}

#[test]
fn reports_are_not_keys_but_clicks_and_the_wheel_are() {
    let reports = [
        "\x1b[O",
        "\x1b[<35;4;5M",
        "\x1b[MC!!",
        "\x1b[12;1R",
        "\x1b[?1;2c",
        "\x1b]11;rgb:0/0/0\x1b\\",
    ];
    for report in reports {
        assert_eq!(Keys::default().feed(report.as_bytes()), [Input::Report(report.into())]);
    }
    for key in ["\x1b[<0;4;5M", "\x1b[<64;4;5M", "\x1b[A", "\x1b"] {
        assert_eq!(Keys::default().feed(key.as_bytes()), [Input::Typed(key.into())]);
    }
}

#[test]
fn the_text_of_a_huge_paste_is_capped() {
    assert_eq!(submitted(["x".repeat(100_000) + "\r"])[0].len(), 64 << 10);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_read_comes_back_whole(reads in prop::collection::vec(
        prop::collection::vec(prop::sample::select(&b"\x1b\x1b[[]OM<;:0123~uD\\\r\x7f\x17\x04\xc3\xa9 "[..]), 0..12),
        0..12,
    )) {
        let mut keys = Keys::default();
        for read in reads {
            let bytes = |(Input::Typed(bytes) | Input::Report(bytes) | Input::Submit { bytes, .. })| bytes;
            prop_assert_eq!(keys.feed(&read).into_iter().flat_map(bytes).collect::<Vec<_>>(), read);
        }
    }
}
