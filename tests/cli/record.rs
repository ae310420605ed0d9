//! Transcripts, search, export and hand-over.
