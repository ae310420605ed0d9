//! An argument that names lines of a file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};

#[derive(Clone)]
pub struct Place {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: u32,
    pub lines: u32,
}

/// Takes `PATH:LINE` or `PATH:FIRST-LAST`. The path may hold colons, and any bytes.
pub fn parser() -> impl TypedValueParser<Value = Place> {
    OsStringValueParser::new().try_map(|given: OsString| {
        parse(given.as_bytes())
            .ok_or("give a file and a line from 1, as in src/a.rs:12 or src/a.rs:12-14")
    })
}

fn parse(given: &[u8]) -> Option<Place> {
    let colon = given.iter().rposition(|&byte| byte == b':').filter(|&at| at > 0)?;
    let range = str::from_utf8(&given[colon + 1..]).ok()?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let (line, last) = (first.parse().ok().filter(|&line| line > 0)?, last.parse::<u32>().ok()?);
    let path = OsStr::from_bytes(&given[..colon]).into();
    Some(Place { path, line, lines: last.checked_sub(line)? + 1 })
}
