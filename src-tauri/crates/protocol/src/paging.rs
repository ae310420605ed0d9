//! Files of any size, a page at a time.

use crate::compare::Versions;

crate::wire_types! {
    pub struct OpenReader {
        pub versions: Versions,
    }

    pub struct Reader {}

    pub struct ReadPage {}

    pub struct Page {}

    pub struct CloseReader {}
}
