use serde_json::json;

use crate::*;

fn level(line: &str) -> Value {
    printed("a.log", line)["lines"][0]["level"].take()
}

#[test]
fn levels_come_from_the_usual_formats() {
    for (line, expected) in [
        ("2026-01-31T12:00:00.123Z  INFO shop::api: no error", "info"),
        ("2026-01-31T12:00:00.123Z warn slow", "warn"),
        ("2026-01-31 12:00:00,123 - shop.api - WARNING - slow", "warn"),
        ("DEBUG:root:ready", "debug"),
        ("[2026-01-31 12:00:00] production.ERROR: down", "error"),
        ("12:00:00.123 [main] TRACE c.s.Api - in", "trace"),
        ("2026/01/31 12:00:00 [crit] 7#7: down", "error"),
        ("[Sat Jan 31 12:00:00 2026] [core:warn] [pid 7] slow", "warn"),
        ("Jan 31 12:00:00 host sshd[7]: error: refused", "error"),
        ("time=12:00 err=none level=debug msg=\"ERROR\"", "debug"),
        ("E0131 12:00:00.123 7 api.go:3] down", "error"),
        ("01-31 12:00:00.123  7  7 W Api: slow", "warn"),
        ("<14>1 2026-01-31T12:00:00Z host shop - - - up", "info"),
        ("[12:00:00 WRN] slow", "warn"),
        ("npm warn deprecated", "warn"),
        ("src/a.c:3:1: warning: unused", "warn"),
        ("a.ts(3,1): error TS2322: no", "error"),
        ("error[E0308]: mismatched types", "error"),
        ("ValueError: no", "error"),
        (r#"{"msg":"ERROR","level":"info"}"#, "info"),
        (r#"{"level":50,"msg":"down"}"#, "error"),
        (r#"{"log":{"level":"WARN"}}"#, "warn"),
        ("Exception in thread \"main\" java.lang.NullPointerException", "error"),
        ("java.lang.NullPointerException", "error"),
        ("thread 'main' (7) panicked at src/main.rs:2:5:", "error"),
        ("FAILED tests/test_a.py::test_b - assert 1 == 2", "error"),
        ("tests/unit/shop/api/test_a.py::TestA::test_b FAILED [ 50%]", "error"),
        ("E       assert 1 == 2", "error"),
        ("test a::b ... FAILED", "error"),
        ("not ok 3 - adds", "error"),
        ("run.sh: line 2: 7 Segmentation fault", "error"),
        (r#"web-1  | {"msg":"ERROR","level":"info"}"#, "info"),
        (r#"debug-proxy_1 | {"level":50}"#, "error"),
        (r#"[pod/web/app] 2026-01-31T12:00:00Z {"level":"warn"}"#, "warn"),
        (r#"12:00:00 INFO sent {"level":"error"}"#, "info"),
        ("db-1   | ValueError: no", "error"),
        ("WARN | slow", "warn"),
        ("\x1b[31mERROR\x1b[0m down", "error"),
    ] {
        assert_eq!(level(line), expected, "{line}");
    }
}

#[test]
fn prose_and_paths_have_no_level() {
    for line in [
        "Finished with no error",
        "1 error generated",
        "GET /api/info 200",
        "wrote error.log",
        "error-chain v0.12 compiled",
        "retries=3 error=none",
        "12 PASSED, 0 FAILED",
        "nobody panicked at the news",
        r#"web-1  | {"msg":"ERROR"}"#,
        r#"{"msg":"ERROR"}"#,
    ] {
        assert_eq!(level(line), Value::Null, "{line}");
    }
}

#[test]
fn escape_codes_become_colours_or_go() {
    let log = printed(
        "a.log",
        "😀\x1b[1;32mok\x1b[0m\t\x1b[2K\x1b[48;2;31;31;31mx\x07\x1b]0;title\nnext\0",
    );
    assert_eq!(
        log["lines"],
        json!([
            {"text": "😀ok\tx", "level": null, "colors": [{"start": 2, "end": 4, "color": 2}]},
            {"text": "next", "level": null},
        ])
    );
}

#[test]
fn a_limit_gives_the_first_lines() {
    let log = printed_with("a.log", "one\r\ntwo\rthree\n", &limit(2));
    assert_eq!(
        log["lines"],
        json!([{"text": "one", "level": null}, {"text": "two", "level": null}])
    );
    assert_eq!(log["truncated"], true);
}
