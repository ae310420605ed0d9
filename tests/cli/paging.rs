//! Large files, a page at a time.
