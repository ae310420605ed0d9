//! Real faults from outside the product: strace fails or stops its system calls, and namespaces give it small limits.

mod access;
mod damage;
mod full_disk;
mod keychain;
mod long_runs;
mod operations;
pub mod rig;
pub mod scene;
mod snapshots;
mod watching;
