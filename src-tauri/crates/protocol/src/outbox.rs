//! What waits to be said to an agent: queued messages, comments and notes of reverts.

use crate::sessions::SessionId;

crate::wire_types! {
    pub struct GetOutbox {
        pub session: SessionId,
    }

    pub struct Outbox {}

    pub struct ChangeOutbox {}

    pub struct CompletePath {}
}
