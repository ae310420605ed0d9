//! JSON and YAML: comparing and deciding.
