//! `history` and `relocate`, which work where the current folder has no session.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_protocol::history::{GetFileHistory, ListRemoved, ReadVersion, Relocate, StoredFile};
use belay_protocol::sessions::{ListSessions, Session, SessionStatus};
use belay_protocol::{Client, Error, OsText, Result};
use indicatif::{HumanBytes, HumanDuration};
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{
    Output, dim, note, print, safe, safe_lines, safe_name, set_path, table_with_headings,
};
use crate::selection::{absolute, current_folder, full_path, is_folder_missing, session_named};

/// A version is named by the start of its hash. 48 bits tell the versions of one file apart.
const VERSION_DIGITS: usize = 12;

#[derive(clap::Args)]
pub struct History {
    /// The file, even a deleted one; leave it out to list recently removed files
    path: Option<PathBuf>,
    /// Write this version's bytes to stdout
    #[arg(long, value_name = "VERSION", requires = "path")]
    print: Option<String>,
    /// List only the removed files whose path holds this text
    #[arg(long, value_name = "TEXT", conflicts_with = "path")]
    matching: Option<String>,
}

pub fn history(out: Output, session: Option<&str>, call: History) -> Result<()> {
    let mut client = connect()?;
    let Some(path) = call.path else {
        return removed(out, &mut client, session, call.matching.unwrap_or_default());
    };
    let versions = client.call(&GetFileHistory { file: full_path(&path)?.into() })?;
    if versions.is_empty() {
        let message = format!("Belay has no version of {}.", path.display());
        let hint = "Name one protected file. `belay history --matching TEXT` finds those recently removed.";
        return Err(Error::not_found(message, hint).with_paths(vec![path.into()]));
    }
    let Some(wanted) = call.print else {
        return out.show(&versions.iter().map(value).collect::<Value>(), || {
            listing(&versions, |file| file.path.clone())
        });
    };
    let file = versions.iter().find(|file| version(file) == wanted).ok_or_else(|| {
        let message = format!("{} has no version {wanted}.", path.display());
        Error::not_found(message, "Without --print, its versions are listed.")
    })?;
    print_version(&mut client, file)
}

fn removed(
    out: Output,
    client: &mut Client,
    session: Option<&str>,
    matching: String,
) -> Result<()> {
    let here = current_folder()?;
    let near = match session {
        Some(id) => session_named(client.call(&ListSessions {})?.sessions, id)?.workspace,
        None => here.as_path().into(),
    };
    let removed = client.call(&ListRemoved { near: Some(near), matching })?;
    let files: Vec<_> = removed.files.into_iter().map(|removed| removed.file).collect();
    out.show(&files.iter().map(value).collect::<Value>(), || {
        if files.is_empty() {
            return "Belay holds no file that was removed in the last 30 days.\n".into();
        }
        // As the next command takes it.
        let name = |file: &StoredFile| {
            let path = file.workspace.as_path().join(file.path.as_path());
            path.strip_prefix(&here).unwrap_or(&path).into()
        };
        listing(&files, name) + "To get one back: belay history PATH --print VERSION > NEW_FILE\n"
    })?;
    if removed.more {
        note("There are more than these. --matching TEXT finds others.");
    }
    Ok(())
}

fn print_version(client: &mut Client, file: &StoredFile) -> Result<()> {
    let (mut offset, is_terminal) = (0, io::stdout().is_terminal());
    loop {
        let part = client.call(&ReadVersion { content: file.content.clone(), offset })?;
        let bytes = BASE64_STANDARD.decode(part).map_err(|cause| {
            Error::failed(format!("A reply is damaged: {cause}."), "Try again.")
        })?;
        if bytes.is_empty() {
            return Ok(());
        }
        offset += bytes.len() as u64;
        print(if is_terminal {
            safe_lines(&String::from_utf8_lossy(&bytes)).into()
        } else {
            bytes
        })?;
    }
}

fn version(file: &StoredFile) -> &str {
    file.content.get(..VERSION_DIGITS).unwrap_or(&file.content)
}

fn time(file: &StoredFile) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(file.at.max(0) as u64)
}

fn value(file: &StoredFile) -> Value {
    let mut value = json!({
        "version": version(file),
        "time": humantime::format_rfc3339_millis(time(file)).to_string(),
        "bytes": file.size,
        "workspace": file.workspace.to_string(),
        "cause": file.cause,
    });
    set_path(&mut value, "path", &file.path);
    value
}

fn listing(files: &[StoredFile], name: impl Fn(&StoredFile) -> OsText) -> String {
    let row = |file: &StoredFile| {
        [
            version(file).into(),
            format!("{} ago", HumanDuration(time(file).elapsed().unwrap_or_default())),
            HumanBytes(file.size).to_string(),
            safe_name(&name(file)),
            dim(safe(&file.cause)),
        ]
    };
    table_with_headings(["VERSION", "WHEN", "SIZE", "PATH", "CAUSE"], files.iter().map(row))
}

pub fn relocate(out: Output, session: Option<&str>, folder: &Path) -> Result<()> {
    let mut client = connect()?;
    let sessions = client.call(&ListSessions {})?.sessions;
    let Session { id, workspace: from, .. } = match session {
        Some(id) => session_named(sessions, id),
        None => moved_session(sessions, &current_folder()?),
    }?;
    let to = client.call(&Relocate { session: id, to: absolute(folder)?.into() })?;
    out.show(&json!({ "id": id, "workspace": to.to_string() }), || {
        format!("The sessions of {} now work in {}.\n", safe_name(&from), safe_name(&to))
    })
}

/// Any session of the workspace around `here`, or else of the only one whose folder is gone.
fn moved_session(mut sessions: Vec<Session>, here: &Path) -> Result<Session> {
    sessions.retain(|session| session.status != SessionStatus::Completed);
    if let Some(at) = sessions.iter().position(|it| here.starts_with(it.workspace.as_path())) {
        return Ok(sessions.swap_remove(at));
    }
    sessions.retain(is_folder_missing);
    sessions.sort_by(|one, other| one.workspace.cmp(&other.workspace));
    sessions.dedup_by(|one, other| one.workspace == other.workspace);
    if sessions.len() > 1 {
        let list: Vec<_> =
            sessions.iter().map(|it| format!("{} ({})", it.id, it.workspace)).collect();
        let message = format!("Several sessions have lost their folders: {}.", list.join(", "));
        return Err(Error::invalid(message, "Choose one with -s ID."));
    }
    sessions.pop().ok_or_else(|| {
        Error::not_found(
            "No open session has lost its folder.",
            "Name the session to move with -s ID.",
        )
    })
}
