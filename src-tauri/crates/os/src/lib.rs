//! What several crates need of the operating system. It knows nothing of Belay.

pub mod path;
pub mod process;
pub mod socket;
