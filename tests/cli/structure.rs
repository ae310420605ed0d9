//! Structural decisions among line decisions, and damage that any file can suffer.
