//! Host tools: what an agent may see and ask of its own session, served over MCP on loopback.

mod arguments;
mod callers;
mod files;
mod handler;
mod listener;
mod overview;
mod shell;
mod tools;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{self, Request};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use belay_agents::Agents;
use belay_store::Store;
use derive_new::new;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::task::spawn_blocking;

use self::callers::Callers;
use self::handler::Handler;
use self::listener::{ConnectionSlot, LimitedListener};
use super::suggestions::Suggestions;
use crate::events::Events;
use crate::messages::capabilities::Capabilities;
use crate::messages::outbox::Outboxes;
use crate::review::Reviews;
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::terminals::Terminals;

const PATH: &str = "/mcp";
const MAX_REQUEST_BYTES: usize = 256 << 10;

/// Serves on the current runtime, for as long as that runs. It keeps no MCP sessions and sets no timers.
pub async fn listen(tools: &'static HostTools) -> io::Result<()> {
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let hosts = [address.to_string(), format!("localhost:{}", address.port())];
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .with_allowed_origins(hosts.iter().map(|host| format!("http://{host}")))
        .with_allowed_hosts(hosts);
    let service = StreamableHttpService::new(
        || Ok(Handler),
        Arc::new(NeverSessionManager::default()),
        config,
    );

    let router = Router::new().route_service(PATH, service).layer(from_fn_with_state(tools, admit));
    let routers = router.into_make_service_with_connect_info::<ConnectionSlot>();
    tokio::spawn(axum::serve(LimitedListener::new(listener), routers).into_future());
    tools.agents.set_mcp_url(format!("http://{address}{PATH}"));
    Ok(())
}

/// Nothing of a request's body is read until its token is known.
async fn admit(
    extract::State(tools): extract::State<&'static HostTools>,
    mut request: Request,
    next: Next,
) -> Response {
    let token = token(&request).unwrap_or_default().to_owned();
    let Ok(Some(caller)) = spawn_blocking(move || tools.caller(&token)).await else {
        let text = "Send the BELAY_TOKEN of a terminal that is still running, as a bearer token.\n";
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return (StatusCode::UNAUTHORIZED, challenge, text).into_response();
    };
    if !caller.is_within_rate_limit() {
        let text = "Too many requests. Wait a second, and try again.\n";
        return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], text).into_response();
    }
    request.extensions_mut().insert(caller);
    next.run(request).await
}

#[derive(new)]
pub struct HostTools {
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
    reviews: &'static Reviews,
    capabilities: &'static Capabilities,
    outboxes: &'static Outboxes,
    terminals: &'static Terminals,
    suggestions: &'static Suggestions,
    #[new(default)]
    callers: Callers,
}

fn token(request: &Request) -> Option<&str> {
    let credentials = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = credentials.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
