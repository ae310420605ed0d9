//! The endpoint for agents' hooks. It stands apart from the protocol, and any two versions of Belay agree on it.
//!
//! A caller writes its token, a newline and the agent's JSON, and closes its side. What comes back is the hook's output.

/// The variables that tell a hook where to report, and for which terminal.
pub const SOCKET_VARIABLE: &str = "BELAY_HOOK_SOCKET";
pub const TOKEN_VARIABLE: &str = "BELAY_TOKEN";
/// Where the same token reaches the host tools. Empty if their server could not start.
pub const MCP_URL_VARIABLE: &str = "BELAY_MCP_URL";
