//! Environment variables, from the protocol's form to the system's.

use std::ffi::OsString;

use belay_protocol::OsText;

pub fn from_wire(variables: Vec<(OsText, OsText)>) -> Vec<(OsString, OsString)> {
    variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}
