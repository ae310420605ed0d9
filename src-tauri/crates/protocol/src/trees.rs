//! A comparison of JSON or YAML, as the window draws it.

crate::wire_types! {
    pub struct TreeChanges {}
}
