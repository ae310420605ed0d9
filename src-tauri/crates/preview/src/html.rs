//! Web pages.

use crate::formats::{Format, TEXT};

pub(crate) const FORMAT: Format = TEXT;
