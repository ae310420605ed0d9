//! Markdown, pages and images.
