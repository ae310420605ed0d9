//! Tables: comparing, deciding and damage.
