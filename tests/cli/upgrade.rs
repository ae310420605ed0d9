//! A store that release 0.1 wrote.
