//! A comparison of tables, as the window draws it.

crate::wire_types! {
    pub struct TableChanges {}
}
