//! Run by `scripts/fuzz.sh`.

#![no_main]

mod exercise;

use std::sync::LazyLock;

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").unwrap());

libfuzzer_sys::fuzz_target!(|case: &[u8]| exercise::exercise(&FORMAT, case));
