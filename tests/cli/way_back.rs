//! Files had back from history, also once their session is gone.
