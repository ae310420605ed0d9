//! All that Belay knows of git. It asks git, and parses none of its files but lists of patterns.

mod apply;
mod change;
mod error;
mod event;
mod flags;
mod graph;
mod history;
mod ignore;
mod index;
mod layout;
mod process;
mod reflog;
mod repository;
mod revert;
mod settings;
mod stash;
mod state;
mod survey;
mod under_way;
mod working;

pub use change::{Change, Move};
pub use error::{Error, Result};
pub use event::{Event, Kind};
pub use flags::Flags;
pub use ignore::{IgnoreSources, Patterns};
pub use index::{Entry, Staged, names};
pub use layout::Layout;
pub use process::{Git, Ran, both, fields};
pub use repository::{Listing, Object, Operation, Repository, top};
pub use revert::{Conflict, RevertPlan};
pub use settings::{Settings, risky_settings};
pub use stash::Stash;
pub use state::{Head, RefName, State, short};
pub use survey::Survey;
pub use under_way::UnderWay;
