//! YAML.

use crate::formats::{Format, TEXT};

pub(crate) const FORMAT: Format = TEXT;
