//! Which session a run belongs to.

use std::path::Path;

use belay_protocol::builtin::FindBuiltinSession;
use belay_protocol::hooks::TOKEN_VARIABLE;
use belay_protocol::sessions::{CreateSession, ListSessions, Session, SessionStatus};
use belay_protocol::{Client, Error, Result};

use crate::selection::{Selected, session_in};

const TITLE_CHARS: usize = 80;

pub struct RunSession {
    pub session: Session,
    /// The hook token of the enclosing terminal or `belay run`, if any. The agent reports its turns with it.
    pub token: Option<String>,
    pub is_new: bool,
}

pub fn find_or_create(
    client: &mut Client,
    id: Option<&str>,
    folder: &Path,
    title: Option<String>,
) -> Result<RunSession> {
    let sessions = client.call(&ListSessions {})?.sessions;
    let covers = |session: &Session| folder.starts_with(session.workspace.as_path());
    if let Ok(token) = std::env::var(TOKEN_VARIABLE)
        && let Some(around) = client.call(&FindBuiltinSession { token: token.clone() })?
        && let Some(session) = sessions.iter().find(|session| session.id == around)
        && id.map_or(covers(session), |id| id == around.to_string())
    {
        return Ok(RunSession { session: session.clone(), token: Some(token), is_new: false });
    }
    let is_new = id.is_none()
        && !sessions.iter().any(|it| it.status != SessionStatus::Completed && covers(it));
    let session = match id {
        Some(_) => Selected::find(id)?.session,
        None if is_new => client.call(&CreateSession {
            folder: folder.into(),
            title: title.map(|title| title.chars().take(TITLE_CHARS).collect()),
            sandbox: None,
        })?,
        None => session_in(sessions, folder)?,
    };
    Ok(RunSession { session, token: None, is_new })
}

pub fn not_covered(folder: &Path, session: &Session) -> Error {
    let message = format!(
        "The policy's workspace, {}, is outside session {}, so its changes could not be taken back.",
        folder.display(),
        session.id
    );
    Error::invalid(message, "Leave -s out, or correct the policy.")
}
