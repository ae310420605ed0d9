//! Keeps secrets out of what leaves Belay.

mod redact;

pub use redact::{REDACTED, redact};
