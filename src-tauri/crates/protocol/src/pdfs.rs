//! The pages of a PDF, and their comparison.

use crate::preview::ImagePreview;

crate::wire_types! {
    #[derive(Copy)]
    pub struct WantedPage {
        /// From 1.
        pub number: u32,
        /// In pixels.
        pub width: u32,
    }

    pub struct DrawnPage {
        pub image: ImagePreview,
        pub words: Vec<PlacedWord>,
    }

    pub struct PlacedWord {
        pub text: String,
        pub area: Area,
    }

    /// In shares of its page's width and height, from the top left.
    #[derive(Copy)]
    pub struct Area {
        pub left: f32,
        pub top: f32,
        pub width: f32,
        pub height: f32,
    }

    pub struct PdfChanges {
        /// Those that differ.
        pub pages: Vec<ComparedPage>,
    }

    pub struct ComparedPage {
        /// Its numbers from 1, in the versions that have it.
        pub old: Option<u32>,
        pub new: Option<u32>,
        /// With none, it only looks different.
        pub edits: Vec<WordEdit>,
        /// Where the old page's removed words are, and the new page's added ones.
        pub removed: Vec<Area>,
        pub added: Vec<Area>,
    }

    /// With a few words on each side.
    pub struct WordEdit {
        pub before: String,
        pub old: String,
        pub new: String,
        pub after: String,
    }
}
