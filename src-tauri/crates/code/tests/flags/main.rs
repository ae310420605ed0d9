//! What the overview says besides its groups: flags, symbols, packages and the order of files.

#[path = "../common/mod.rs"]
mod common;
mod limits;
mod packages;
mod planted;
mod published;
mod roles;
mod sentences;
mod support;
mod symbols;
