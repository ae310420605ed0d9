//! Whose work each change is.
