//! Random histories through the engine and a real folder: the review crate's, judged by its model, and those of
//! `whole_turns`, judged by the disk and git. `HISTORIES` sets how many of each, and `HISTORIES_SEED` which.

mod disk;
mod engine;
#[path = "../../src-tauri/crates/review/tests/review/model/mod.rs"]
mod model;
mod whole_turns;

use std::sync::{Mutex, MutexGuard, PoisonError};

use proptest::strategy::Just;

use crate::model::{check, moves, promises};

/// This process plays the agent, so another test's programs would pass for commands that a turn left running.
fn as_only_agent() -> MutexGuard<'static, ()> {
    static AGENT: Mutex<()> = Mutex::new(());
    AGENT.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn the_engine_keeps_the_models_promises_on_a_real_folder() {
    let _alone = as_only_agent();
    check(12, moves::history(), |repeats, moves, is_traced| {
        promises::play(repeats, moves, engine::Engine::open, is_traced)
    });
}

#[test]
fn whatever_a_turn_does_is_listed_and_then_taken_back_or_named() {
    let _alone = as_only_agent();
    check(40, (Just(()), whole_turns::history()), |(), rounds, is_traced| {
        whole_turns::play(rounds, is_traced)
    });
}
