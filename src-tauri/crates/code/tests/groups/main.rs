//! The groups: a fold hides nothing, and what is mechanical folds.

mod formatting;
mod law;
mod limits;
mod moved;
mod plants;
mod published;
mod repeated;
mod support;
