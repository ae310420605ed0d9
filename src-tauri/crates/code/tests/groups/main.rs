//! The groups: a fold hides nothing, and what is mechanical folds.

#[path = "../common/mod.rs"]
mod common;
mod formatting;
mod law;
mod limits;
mod moved;
mod plants;
mod published;
mod repeated;
mod support;
