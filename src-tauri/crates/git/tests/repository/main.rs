//! The crate against real git: each version that is installed, and each kind of repository.

mod changes;
mod generated;
mod ignore;
mod revert;
mod safety;
mod site;
mod state;
