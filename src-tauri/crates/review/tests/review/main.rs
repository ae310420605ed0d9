//! The review model by itself, with no disk and no store.

mod examples;
mod model;
mod patches;
mod pure;

#[test]
fn random_histories_keep_the_models_promises() {
    model::check(400, model::moves::history(), |repeats, moves, is_traced| {
        model::promises::play(repeats, moves, pure::Pure::open, is_traced)
    });
}
