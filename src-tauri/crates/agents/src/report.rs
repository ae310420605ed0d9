//! What a hook says. Claude Code, Codex and Gemini CLI share one shape, under different names.

use std::path::PathBuf;

use belay_guard::Outgoing;
use belay_protocol::words::clip;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const EDIT_TOOLS: [&str; 8] =
    ["Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace", "write", "edit"];
/// Those that write no file in the workspace, in lower case and with no `_`. Belay's own host tools are such too.
const READING_TOOLS: &str = "askuser askuserquestion codesearch enterplanmode exitplanmode glob googlewebsearch grep \
    grepsearch list listdirectory ls notebookread question read readfile readmanyfiles searchfilecontent taskcreate \
    taskget tasklist taskupdate todoread todowrite toolsearch updateplan viewimage webfetch websearch writetodos";
const HOST_TOOL_PREFIXES: [&str; 3] = ["mcp__belay__", "mcp_belay_", "belay_"];
const PATH_FIELDS: [&str; 3] = ["file_path", "filePath", "notebook_path"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
/// The arguments that best say what a call did, in order.
const DETAIL_FIELDS: [&str; 9] =
    ["command", "cmd", "pattern", "url", "query", "description", "file_path", "filePath", "path"];
const MAX_DETAIL_CHARS: usize = 4000;

#[derive(Debug, PartialEq)]
pub struct HookReport {
    /// The agent's own id for the conversation, if it is safe to pass back as an argument.
    pub conversation: Option<String>,
    pub is_subagent: bool,
    pub event: HookEvent,
    /// The agent's own name for it.
    name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum HookEvent {
    Start {
        is_resumed: bool,
    },
    Prompt(String),
    BeforeTool(Tool),
    AfterTool(Tool),
    Question {
        tool: Option<Tool>,
    },
    Answer {
        /// Whether the agent acts on it only once this report has been answered.
        is_awaited: bool,
    },
    Stop {
        reply: Option<String>,
    },
    /// A reminder that it waits for a prompt.
    Idle,
    /// A stop that the agent did not choose, and why.
    Halt(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// The agent's own id for the call.
    pub id: Option<String>,
    pub name: String,
    pub detail: String,
    /// The files that it edits.
    pub files: Vec<PathBuf>,
    /// False if it is known to write no other file.
    pub may_write_anywhere: bool,
    /// See [`crate::only_copies`].
    pub only_copies: bool,
    /// The plan that it proposes.
    pub plan: Option<String>,
    pub has_failed: bool,
}

/// Fields are loose, so that one which a new version reshapes costs only itself.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: String,
    session_id: Value,
    agent_id: Value,
    cwd: Value,
    source: Value,
    prompt: Value,
    tool_name: Value,
    tool_input: Value,
    tool_use_id: Value,
    is_awaited: Value,
    notification_type: Value,
    last_assistant_message: Value,
    prompt_response: Value,
    error: Value,
}

impl HookReport {
    /// Nothing for an event that Belay has no use for.
    pub fn parse(json: &[u8]) -> Option<Self> {
        let payload: Payload = serde_json::from_slice(json).ok()?;
        let reply = || text(&payload.last_assistant_message).or(text(&payload.prompt_response));
        let event = match payload.hook_event_name.as_str() {
            "SessionStart" => HookEvent::Start { is_resumed: payload.source == "resume" },
            "UserPromptSubmit" | "BeforeAgent" => {
                HookEvent::Prompt(without_paste_tags(payload.prompt.as_str().unwrap_or_default()))
            }
            "PreToolUse" | "BeforeTool" => HookEvent::BeforeTool(payload.tool()),
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => {
                HookEvent::AfterTool(payload.tool())
            }
            "PermissionRequest" => {
                HookEvent::Question { tool: text(&payload.tool_name).map(|_| payload.tool()) }
            }
            "PermissionReplied" => HookEvent::Answer { is_awaited: payload.is_awaited == true },
            "Notification" => match payload.notification_type.as_str()? {
                "permission_prompt" | "elicitation_dialog" | "ToolPermission" => {
                    HookEvent::Question { tool: None }
                }
                "idle_prompt" => HookEvent::Idle,
                _ => return None,
            },
            "Stop" | "AfterAgent" => HookEvent::Stop { reply: reply() },
            "Interrupt" => HookEvent::Halt("Interrupted.".into()),
            "StopFailure" => HookEvent::Halt(
                reply().or(text(&payload.error)).unwrap_or("The agent met an error.".into()),
            ),
            _ => return None,
        };
        Some(Self {
            conversation: text(&payload.session_id).filter(|id| is_plain_id(id)),
            is_subagent: text(&payload.agent_id).is_some(),
            event,
            name: payload.hook_event_name,
        })
    }

    /// What a prompt hook prints to add `context` to the prompt.
    pub fn answer(&self, context: &Outgoing) -> String {
        json!({ "hookSpecificOutput": { "hookEventName": self.name, "additionalContext": context } })
            .to_string()
    }
}

impl Payload {
    fn tool(&self) -> Tool {
        let (name, input) = (text(&self.tool_name).unwrap_or("tool".into()), &self.tool_input);
        let field = |names: &[&str]| names.iter().find_map(|name| input[name].as_str());
        let named: Vec<_> = match name.as_str() {
            "apply_patch" | "patch" => field(&["command", "patchText", "input"])
                .unwrap_or_default()
                .lines()
                .filter_map(|line| {
                    PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header))
                })
                .map(str::trim)
                .collect(),
            name if EDIT_TOOLS.contains(&name) => field(&PATH_FIELDS).into_iter().collect(),
            _ => Vec::new(),
        };
        let detail = match field(&DETAIL_FIELDS) {
            _ if !named.is_empty() => named.join("\n"),
            Some(detail) => detail.into(),
            None if input.is_null() => String::new(),
            None => input.to_string(),
        };
        let folder = PathBuf::from(self.cwd.as_str().unwrap_or_default());
        let plain_name = name.to_lowercase().replace('_', "");
        let only_reads = READING_TOOLS.split(' ').any(|reader| reader == plain_name)
            || HOST_TOOL_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        Tool {
            id: text(&self.tool_use_id),
            may_write_anywhere: named.is_empty() && !only_reads,
            only_copies: field(&["command", "cmd"]).is_some_and(crate::only_copies),
            detail: clip(&detail, MAX_DETAIL_CHARS),
            files: named.into_iter().map(|path| folder.join(path)).collect(),
            plan: text(&input["plan"]).filter(|_| name == "ExitPlanMode"),
            has_failed: self.hook_event_name == "PostToolUseFailure",
            name,
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(String::from)
}

fn is_plain_id(id: &str) -> bool {
    id.len() <= 200
        && !id.starts_with('-')
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
}

/// Claude Code wraps a long paste in tags that the user never wrote.
fn without_paste_tags(prompt: &str) -> String {
    static TAG: std::sync::LazyLock<Option<regex::Regex>> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"<pasted_content id=[^>\n]*>\n?|\n?</pasted_content[^>\n]*>").ok()
    });
    let tag = prompt.contains("<pasted_content id=").then(|| TAG.as_ref()).flatten();
    tag.map_or(prompt.into(), |tag| tag.replace_all(prompt, "")).trim().into()
}
