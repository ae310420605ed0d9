//! What agents report of themselves.

crate::wire_types! {
    pub struct Hook {}

    pub struct HookReply {}
}
