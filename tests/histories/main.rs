//! Random histories, checked against a simple model: once on the review crate alone, once through the engine and a
//! real folder. `whole_turns` has others, judged by the disk and git. `HISTORIES` sets how many of each, and `HISTORIES_SEED` which.

mod engine;
mod model;
mod moves;
mod patches;
mod pure;
mod tree;
mod whole_turns;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use belay_ids::SessionId;
use belay_review::{ContentId, HunkId, Ledger, RelPath, Verdict};
use proptest::strategy::{Just, Strategy};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::tree::Tree;

/// Belay, with sessions 1 and 2 open on one folder.
pub trait Subject {
    /// Makes the folder like `tree`, in a turn of that session or outside any.
    fn edit(&mut self, session: Option<SessionId>, tree: &Tree);
    /// False if it was refused as a conflict.
    fn operate(&mut self, session: SessionId, action: &Action, options: Options) -> bool;
    fn restart(&mut self);
    fn disk(&self) -> Tree;
    fn ledger(&self) -> Ledger;
    fn content(&self, id: ContentId) -> Vec<u8>;
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub others: bool,
    pub skip_conflicts: bool,
    /// The answer to every clash: whether to take what the operation wants.
    pub answer: Option<bool>,
}

#[derive(Debug, Clone)]
pub enum Action {
    Path(Verdict, RelPath),
    Hunk(Verdict, HunkId),
    Lines(Verdict, HunkId, Vec<u32>, Vec<u32>),
    Turn(Verdict, u32),
    Restore(u32),
    Undo,
    Redo,
}

/// A history is a setting and a list of moves. `play` is told to print what happens in the shortest one that fails.
fn check<Setting: Copy + Debug, Move: Clone + Debug>(
    usual_count: u32,
    histories: impl Strategy<Value = (Setting, Vec<Move>)>,
    play: impl Fn(Setting, &[Move], bool),
) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u32>().unwrap());
    let config = Config {
        cases: number("HISTORIES").unwrap_or(usual_count),
        rng_seed: RngSeed::Fixed(number("HISTORIES_SEED").unwrap_or(1).into()),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&histories, |(setting, moves)| {
        play(setting, &moves, false);
        Ok(())
    });
    if let Err(TestError::Fail(_, (setting, moves))) = &outcome {
        let fails = |moves: &[Move]| {
            catch_unwind(AssertUnwindSafe(|| play(*setting, moves, false))).is_err()
        };
        let mut moves = moves.clone();
        for index in (0..moves.len()).rev().chain((0..moves.len()).rev()) {
            if index < moves.len() && fails(&[&moves[..index], &moves[index + 1..]].concat()) {
                moves.remove(index);
            }
        }
        println!("The shortest failing history:");
        play(*setting, &moves, true);
    }
    outcome.unwrap();
}

#[test]
fn the_review_model_keeps_its_promises() {
    check(400, moves::history(), |repeats, moves, is_traced| {
        model::play(repeats, moves, pure::Pure::open, is_traced)
    });
}

/// This process plays the agent, so another test's programs would pass for commands that a turn left running.
fn as_only_agent() -> MutexGuard<'static, ()> {
    static AGENT: Mutex<()> = Mutex::new(());
    AGENT.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn the_engine_keeps_them_on_a_real_folder() {
    let _alone = as_only_agent();
    check(12, moves::history(), |repeats, moves, is_traced| {
        model::play(repeats, moves, engine::Engine::open, is_traced)
    });
}

#[test]
fn whatever_a_turn_does_is_listed_and_then_taken_back_or_named() {
    let _alone = as_only_agent();
    check(40, (Just(()), whole_turns::history()), |(), rounds, is_traced| {
        whole_turns::play(rounds, is_traced)
    });
}
