//! Documents, pages and images, as the window draws them.

use std::collections::BTreeMap;

use crate::compare::{Versions, WhichVersion};
use crate::pdfs::WantedPage;
use crate::preview::{Preview, TocEntry};

/// The images that a file holds itself: a `data:` address for each address in its HTML.
pub type Pictures = BTreeMap<String, String>;

crate::wire_types! {
    /// The new version of a document, with what the old one had in its place.
    pub struct DocumentChanges {
        pub blocks: Vec<MarkedBlock>,
        pub toc: Vec<TocEntry>,
        pub pictures: Pictures,
    }

    /// A paragraph, a list's item, a table's row or the like.
    pub struct MarkedBlock {
        /// Sanitised. An item comes in a list of its own, and a row in a table of its own.
        pub html: String,
        /// What has changed in its source that `html` cannot show, as sanitised HTML.
        pub unseen: Option<String>,
        pub role: BlockRole,
        /// How many lists are around it.
        pub depth: u8,
        pub status: BlockStatus,
        /// The id of the difference that it is part of.
        pub change: Option<String>,
        /// Its first line in the new version, counted from 1.
        pub line: Option<u32>,
        pub lines: u32,
    }

    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "snake_case")]
    pub enum BlockRole {
        Prose,
        Heading,
        Item,
        HeaderRow,
        Row,
        /// Lines that draw nothing, such as a link's definition.
        Source,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum BlockStatus {
        Kept,
        Added,
        Removed,
        Edited,
    }

    /// One version of an image, a page or a style sheet.
    pub struct ReadMedia {
        pub versions: Versions,
        pub age: WhichVersion,
        pub encoding: Option<String>,
        #[ts(optional)]
        pub page: Option<WantedPage>,
        /// The stamp of the answer that the caller has.
        pub known: Option<String>,
    }

    pub struct Media {
        /// It changes when the file does. Null where there is no file.
        pub stamp: Option<String>,
        /// Null too if the stamp is the known one.
        pub preview: Option<Preview>,
    }
}
