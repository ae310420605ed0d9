use std::fs;
use std::path::Path;

use crate::support::{overview, project};

#[test]
fn damaged_cases_cause_no_panic_and_no_flag_beyond_a_file() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/planted/tuning");
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    names.sort();
    let text: String = names.iter().map(|name| fs::read_to_string(name).unwrap()).collect();
    let rounds = std::env::var("ROUNDS").map_or(4, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for case in text.split("=== ").skip(1).flat_map(|case| std::iter::repeat_n(case, rounds)) {
        let mut damage = |text: String| {
            let mut bytes = text.into_bytes();
            let at = random.usize(..=bytes.len());
            let end = bytes.len().min(at + random.usize(..12));
            let junk: [&[u8]; 8] =
                [b"", b"\n", b"\r\n", b"\xff", b"\"", b"{", b"\xef\xbb\xbf", b"\0"];
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => {}
                _ => drop(bytes.splice(at..end, junk[random.usize(..junk.len())].to_vec())),
            }
            bytes
        };
        let files: Vec<_> = project(case)
            .into_iter()
            .map(|(path, old, new)| (path.into_bytes(), damage(old), damage(new)))
            .collect();
        for flag in overview(&files).flags {
            let (_, old, new) = files.iter().find(|file| file.0 == flag.path.0).unwrap();
            let lines = [old, new][flag.side as usize].split_inclusive(|&byte| byte == b'\n');
            assert!((1..=lines.count()).contains(&(flag.line as usize)), "{flag:?}");
        }
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nested = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}\n", open.repeat(5000), close.repeat(5000))
    };
    let files = [
        ("a.test.js", nested("it('a', () => {", "it.skip('b')", "})")),
        ("package.json", nested("{\"dependencies\":", "1", "}")),
        ("package-lock.json", nested("{\"dependencies\":{\"a\":", "{}", "}}")),
        ("Cargo.toml", format!("a = {}", nested("{a=", "1", "}"))),
        ("Cargo.lock", format!("[[package]]\nname = \"a\"\n[package{}]\n", ".a".repeat(5000))),
        ("pnpm-lock.yaml", format!("lockfileVersion: {}", nested("[", "", "]"))),
    ];
    let overview = overview(&files.map(|(path, text)| (path.to_string(), String::new(), text)));
    assert_eq!(overview.lines.to_read, overview.lines.changed);
}
