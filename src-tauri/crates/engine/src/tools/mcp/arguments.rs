//! A tool call's arguments, checked as they are read.

use belay_protocol::ErrorCode;
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::failure::{Failure, Result, failure};

/// A null counts as left out, since some models send one for every optional parameter.
pub struct Arguments(pub JsonObject);

impl Arguments {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.get(name).and_then(Value::as_str).ok_or_else(|| misfit(name, "a string"))
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<&str>> {
        self.get(name).map(|_| self.text(name)).transpose()
    }

    pub fn count(&self, name: &str) -> Result<Option<usize>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let number = value.as_f64().filter(|number| *number >= 1.0 && number.fract() == 0.0);
        Ok(Some(number.ok_or_else(|| misfit(name, "a whole number from 1"))? as usize))
    }
}

fn misfit(name: &str, wanted: &str) -> Failure {
    failure(ErrorCode::Invalid, format!("`{name}` must be {wanted}."), "Call the tool again.")
}
