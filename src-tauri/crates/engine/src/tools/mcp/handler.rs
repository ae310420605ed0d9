//! Joins the table of tools to MCP. Every reply passes through here, and is redacted.

use axum::http::request::Parts;
use belay_guard::Outgoing;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::task::spawn_blocking;

use super::arguments::Arguments;
use super::callers::Caller;
use super::tools::{INSTRUCTIONS, NOT_FOR_REVIEWERS, TOOLS, Tool};

pub struct Handler;

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("belay", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params("There is no such tool.", None);
        let broken = || ErrorData::internal_error("Belay's engine met a fault of its own.", None);
        let tool = TOOLS.iter().find(|tool| tool.name == request.name).ok_or_else(unknown)?;
        let caller = context.extensions.get::<Parts>().and_then(|it| it.extensions.get::<Caller>());
        let caller = caller.cloned().ok_or_else(broken)?;
        let arguments = Arguments(request.arguments.unwrap_or_default());
        let answering = spawn_blocking(move || answer(tool, &caller, &arguments));
        answering.await.map(Into::into).map_err(|_| broken())
    }
}

fn answer(tool: &Tool, caller: &Caller, arguments: &Arguments) -> CallToolResult {
    let content = |text: Outgoing| vec![ContentBlock::text(String::from(text))];
    if caller.holder.monitor.is_reviewer() && NOT_FOR_REVIEWERS.contains(&tool.name) {
        let text =
            "You are giving a second opinion, and have no need of this tool. Use add_comment.";
        return CallToolResult::error(content(text.into()));
    }
    let Ok(redactor) = caller.tools.secrets.redactor(caller.session()) else {
        let text = "Belay cannot tell what is secret while the user's guard.toml has a mistake or its store cannot \
            be read, so it answers nothing. Ask them to run `belay doctor`.";
        return CallToolResult::error(content(text.into()));
    };
    match (tool.run)(caller, arguments) {
        Ok(Value::String(text)) => CallToolResult::success(content(redactor.redact(&text))),
        Ok(value) => CallToolResult::success(content(redactor.redact_json(value))),
        Err(failure) => CallToolResult::error(content(redactor.redact(&failure.text()))),
    }
}
