//! Documents, pages and images, as the window draws them.

use crate::compare::{Age, Versions};

crate::wire_types! {
    pub struct DocumentChanges {}

    /// One version of an image or a page.
    pub struct ReadMedia {
        pub versions: Versions,
        pub age: Age,
    }

    pub struct Media {}
}
