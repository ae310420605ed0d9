//! Random histories, and the simple model that judges them. `HISTORIES` sets how many are played, and `HISTORIES_SEED`
//! which. `BELAY_TEST_QUICK` plays a quarter of the usual number. `tests/histories` plays them through the engine too.

pub mod moves;
pub mod promises;
pub mod tree;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use belay_ids::SessionId;
use belay_review::{ContentId, HunkId, Ledger, RelPath, Verdict};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use self::tree::Tree;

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
pub fn check<Setting: Copy + Debug, Move: Clone + Debug>(
    usual_count: u32,
    histories: impl Strategy<Value = (Setting, Vec<Move>)>,
    play: impl Fn(Setting, &[Move], bool),
) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u32>().unwrap());
    let share = if std::env::var_os("BELAY_TEST_QUICK").is_some() { 4 } else { 1 };
    let config = Config {
        cases: number("HISTORIES").unwrap_or(usual_count / share),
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
