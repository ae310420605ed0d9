//! The endpoint for agents' hooks. It stands apart from the protocol, and any two versions of Belay agree on it.
//!
//! A caller writes its token, a newline and the agent's JSON, and closes its side. What comes back is the hook's output.

/// The variables that tell a hook where to report, and for which terminal.
pub const SOCKET_VARIABLE: &str = "BELAY_HOOK_SOCKET";
pub const TOKEN_VARIABLE: &str = "BELAY_TOKEN";
/// Where the same token reaches the host tools. Empty if their server could not start.
pub const MCP_URL_VARIABLE: &str = "BELAY_MCP_URL";

/// What `belay comment` sends in place of a report, since a confined agent reaches no other socket. The answer is a
/// `Result<ReviewComment>`, or nothing if the token is not an agent's.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookRequest {
    BelayComment { file: crate::OsText, line: u32, lines: u32, text: String },
}
