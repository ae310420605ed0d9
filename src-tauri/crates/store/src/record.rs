//! Transcripts and search.
