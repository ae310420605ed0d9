//! What a revert puts back besides bytes, and where it cannot write.
