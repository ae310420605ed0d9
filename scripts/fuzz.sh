#!/bin/sh
# Fuzzes each format named, or all that have a folder in tests/fuzz/cases, for FUZZ_SECONDS each.
# What fails is saved in that folder, where the ordinary tests replay it.
set -eu
cd "$(dirname "$0")/.."

host=$(rustc -vV | sed -n 's/^host: //p')
out=${CARGO_TARGET_DIR:-target}/fuzz
coverage='-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4'
for probe in inline-8bit-counters pc-table trace-compares; do
  coverage="$coverage -Cllvm-args=-sanitizer-coverage-$probe"
done
# Naming the target keeps these flags away from build scripts.
RUSTFLAGS="$coverage -Cdebug-assertions -Copt-level=2" cargo build --locked --release --target "$host" --target-dir "$out" \
  --package belay-preview --example fuzz --features libfuzzer-sys

# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(ls tests/fuzz/cases)
for format; do
  mkdir -p "$out/corpus/$format"
  FORMAT=$format "$out/$host/release/examples/fuzz" "$out/corpus/$format" "tests/fuzz/cases/$format" \
    -artifact_prefix="tests/fuzz/cases/$format/" -max_total_time="${FUZZ_SECONDS:-600}" -max_len=2048 -timeout=5
done
