//! What was said and done in sessions.

use crate::sessions::SessionId;

crate::wire_types! {
    pub struct GetTranscript {
        pub session: SessionId,
    }

    pub struct Transcript {}

    pub struct Search {}

    pub struct Found {}

    pub struct Export {}

    pub struct GetBrief {}
}
