//! `comment` and `comments`.

use std::env::var_os;

use belay_ids::CommentId;
use belay_protocol::hooks::{HookRequest, SOCKET_VARIABLE, TOKEN_VARIABLE};
use belay_protocol::outbox::*;
use belay_protocol::{Error, Result};
use console::style;
use serde_json::{Value, json};

use crate::hook;
use crate::output::{Output, dim, safe, safe_lines, safe_name, word};
use crate::place::{self, Place};
use crate::review::only_path;
use crate::selection::{Selected, absolute};

#[derive(clap::Args)]
pub struct Comment {
    /// What it is about, such as src/a.rs:12 or src/a.rs:12-14
    #[arg(value_name = "PATH:LINE", value_parser = place::parser())]
    place: Place,
    /// The comment
    #[arg(allow_hyphen_values = true)]
    text: String,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Close a comment, or dismiss an agent's
    Resolve(Which),
    /// Open a resolved comment again
    Reopen(Which),
    /// Pass an agent's comment on, or repeat a sent one, with the next prompt
    Send(Which),
}

#[derive(clap::Args)]
pub struct Which {
    /// The id that `belay comments` shows
    id: String,
}

pub fn add(out: Output, session: Option<&str>, Comment { place, text }: Comment) -> Result<()> {
    let comment = match session.is_none().then(|| add_by_token(&place, &text)).flatten() {
        Some(answer) => answer?,
        None => {
            let (mut selected, Place { path, line, lines }) = (Selected::find(session)?, place);
            let (session, path) = (selected.id(), only_path(&selected, &[path])?);
            selected.client.call(&CommentOnLines { session, path, line, lines, text })?
        }
    };
    out.show(&value(&comment), || card(&comment))
}

/// An agent's token names its session, and works in the sandbox and in a scratch copy. Nothing, for anyone else.
fn add_by_token(Place { path, line, lines }: &Place, text: &str) -> Option<Result<ReviewComment>> {
    let (socket, token) = (var_os(SOCKET_VARIABLE)?, var_os(TOKEN_VARIABLE)?);
    let file = absolute(path).ok()?.into();
    let request = HookRequest::BelayComment { file, line: *line, lines: *lines, text: text.into() };
    let answer =
        hook::send(socket.as_ref(), token.as_encoded_bytes(), &serde_json::to_vec(&request).ok()?);
    serde_json::from_slice(&answer.ok()?).ok()
}

pub fn list(out: Output, mut selected: Selected) -> Result<()> {
    let all = selected.client.call(&ListComments { session: selected.id() })?;
    out.show(&all.iter().map(value).collect::<Value>(), || match all.is_empty() {
        true => "There are no comments.\n".into(),
        false => all.iter().map(card).collect::<Vec<_>>().join("\n"),
    })
}

pub fn change(out: Output, mut selected: Selected, action: Action) -> Result<()> {
    let (Action::Resolve(Which { id }) | Action::Reopen(Which { id }) | Action::Send(Which { id })) =
        &action;
    let missing =
        || Error::not_found("This session has no such comment.", "`belay comments` lists them.");
    let (session, id): (_, CommentId) = (selected.id(), id.parse().map_err(|_| missing())?);
    let change = match action {
        Action::Resolve(_) => OutboxChange::ResolveComment { id },
        Action::Reopen(_) => OutboxChange::ReopenComment { id },
        Action::Send(_) => OutboxChange::SendComment { id },
    };
    selected.client.call(&ChangeOutbox { session, change })?;
    let all = selected.client.call(&ListComments { session })?;
    let comment = all.iter().find(|comment| comment.id == id).ok_or_else(missing)?;
    out.show(&value(comment), || card(comment))
}

fn value(it: &ReviewComment) -> Value {
    json!({
        "id": it.id.to_string(),
        "path": it.anchor.path.as_ref().map(ToString::to_string),
        "line": it.anchor.line,
        "text": it.text,
        "author": it.agent.as_deref().unwrap_or("user"),
        "state": it.state,
        "held": it.is_held,
        "turn": it.turn,
    })
}

fn card(it: &ReviewComment) -> String {
    let path = it.anchor.path.as_ref().map_or("a reply".into(), safe_name);
    let line = it.anchor.line.map(|line| format!(":{line}")).unwrap_or_default();
    let mut remarks = vec![it.agent.as_deref().map_or("you".into(), safe)];
    remarks.extend(it.turn.map(|turn| format!("sent with turn {turn}")));
    remarks
        .extend((it.is_held && it.state == CommentState::Waiting).then(|| "not passed on".into()));
    let text = safe_lines(it.text.trim()).replace('\n', "\n   ");
    format!(
        "{}  {path}{line}  {}  {}\n   {text}\n",
        style(it.id).bold(),
        word(it.state),
        dim(remarks.join(", "))
    )
}
