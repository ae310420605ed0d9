//! All that Belay knows of git. It asks git, and parses none of its files but lists of patterns.

mod error;
mod ignore;
mod layout;
mod process;
mod repository;
mod settings;

pub use error::{Error, Result};
pub use ignore::{IgnoreSources, Patterns};
pub use layout::Layout;
pub use process::{Git, Ran, fields};
pub use repository::{Listing, Object, Operation, Repository, top};
pub use settings::risky_settings;
