//! Pictures.

use crate::formats::{Format, TEXT};

pub(crate) const FORMAT: Format = TEXT;
pub(crate) const SVG: Format = TEXT;
