//! Works out which session, terminal and files the arguments mean.

use std::path::{Component, Path, PathBuf};

use belay_ids::SessionId;
use belay_protocol::sessions::{ListSessions, Session, SessionStatus};
use belay_protocol::terminals::Terminal;
use belay_protocol::{Client, Error, OsText, Result};

use crate::engine::connect;
use crate::output::{failed, warn};

pub struct Selected {
    pub client: Client,
    pub session: Session,
}

impl Selected {
    pub fn find(id: Option<&str>) -> Result<Self> {
        let mut client = connect()?;
        let sessions = client.call(&ListSessions {})?.sessions;
        let session = match id {
            Some(id) => session_named(sessions, id),
            None => session_in(sessions, &current_folder()?),
        }?;
        if let Some(notice) = &session.protection.notice {
            warn(notice);
        }
        Ok(Self { client, session })
    }

    pub fn id(&self) -> SessionId {
        self.session.id
    }

    /// Makes arguments relative to the workspace. The list is empty if one of them is all of it.
    pub fn paths(&self, arguments: &[PathBuf]) -> Result<Vec<OsText>> {
        let paths = self.paths_or_root(arguments)?;
        Ok(if paths.iter().any(|path| path.0.is_empty()) { Vec::new() } else { paths })
    }

    /// As [`Self::paths`], where the workspace itself is an empty path.
    pub fn paths_or_root(&self, arguments: &[PathBuf]) -> Result<Vec<OsText>> {
        let workspace = self.session.workspace.as_path();
        arguments.iter().map(|argument| within(workspace, argument)).collect()
    }
}

/// A terminal's id is enough by itself. Without one it is the session's newest.
pub fn terminal(session: Option<&str>, id: Option<&str>) -> Result<(Client, Terminal)> {
    let (client, terminals) = if session.is_none() && id.is_some() {
        let mut client = connect()?;
        let terminals = all_terminals(&mut client)?.collect();
        (client, terminals)
    } else {
        let Selected { client, session } = Selected::find(session)?;
        (client, session.terminals)
    };
    let terminal =
        terminals.into_iter().rfind(|terminal| id.is_none_or(|id| terminal.id.to_string() == id));
    let terminal = terminal.ok_or_else(|| match id {
        Some(id) => {
            Error::not_found(format!("There is no terminal {id}."), "`belay terminals` lists them.")
        }
        None => Error::not_found("This session has no terminal.", "Open one with `belay start`."),
    })?;
    Ok((client, terminal))
}

/// The terminals of every session.
pub fn all_terminals(client: &mut Client) -> Result<impl Iterator<Item = Terminal> + use<>> {
    Ok(client.call(&ListSessions {})?.sessions.into_iter().flat_map(|session| session.terminals))
}

/// A revert can remove the folder that the shell is in, and `undo` must still work from there.
pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().or_else(|cause| {
        let remembered = std::env::var_os("PWD").map(PathBuf::from).filter(|it| it.is_absolute());
        let folder = remembered.map(|folder| resolve(&folder, |_| true));
        folder.ok_or_else(|| failed("find the current folder", cause, "Change to one that exists."))
    })
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(if path.is_absolute() { path.into() } else { current_folder()?.join(path) })
}

pub fn session_named(sessions: Vec<Session>, id: &str) -> Result<Session> {
    sessions.into_iter().find(|session| session.id.to_string() == id).ok_or_else(|| {
        Error::not_found(format!("There is no session {id}."), "`belay sessions` lists them.")
    })
}

pub fn session_in(mut sessions: Vec<Session>, here: &Path) -> Result<Session> {
    let has_moved = sessions.iter().any(is_folder_missing);
    sessions.retain(|session| {
        session.status != SessionStatus::Completed && here.starts_with(session.workspace.as_path())
    });
    if sessions.len() > 1 {
        let list: Vec<_> = sessions.iter().map(|it| format!("{} ({})", it.id, it.title)).collect();
        let message = format!("Several sessions are open here: {}.", list.join(", "));
        return Err(Error::invalid(message, "Choose one with -s ID."));
    }
    sessions.pop().ok_or_else(|| {
        let message = format!("No session is open in {}.", here.display());
        let moved = " If a session's folder has moved here, use `belay relocate .`.";
        let moved = if has_moved { moved } else { "" };
        Error::not_found(
            message,
            format!("Create one with `belay new .`, or name one with -s ID.{moved}"),
        )
    })
}

pub fn is_folder_missing(session: &Session) -> bool {
    session.status != SessionStatus::Completed
        && (session.protection.is_missing || !session.workspace.as_path().is_dir())
}

/// Links are followed on the way into the workspace. Inside it they are files under review, like any other.
fn within(workspace: &Path, argument: &Path) -> Result<OsText> {
    let path = resolve(&absolute(argument)?, |path| !path.starts_with(workspace));
    path.strip_prefix(workspace).map(OsText::from).map_err(|_| {
        let message =
            format!("{} is outside the workspace, {}.", argument.display(), workspace.display());
        Error::not_found(message, "Paths are relative to the current folder.")
            .with_paths(vec![argument.into()])
    })
}

/// A file's full path as a workspace would know it. The file itself may be a link, or gone with its folders.
pub fn full_path(argument: &Path) -> Result<PathBuf> {
    let path = absolute(argument)?;
    Ok(match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolve(folder, |_| true).join(name),
        _ => resolve(&path, |_| true),
    })
}

/// Unlike `canonicalize`, this takes a path that no longer exists.
fn resolve(path: &Path, follows_link: impl Fn(&Path) -> bool) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if follows_link(&resolved) {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
