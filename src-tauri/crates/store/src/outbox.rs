//! What waits to be said to an agent.
