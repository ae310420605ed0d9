//! `protect`, and telling what is left out.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use belay_ids::SessionId;
use belay_protocol::history::{
    CancelStoring, LeftOutReason, ListUnprotected, Protect, Unprotected,
};
use belay_protocol::{Client, Error, ErrorCode, OsText, Result};
use indicatif::{HumanBytes, ProgressBar};
use serde_json::json;

use crate::output::{Output, dim, note, safe_name, set_path, table, warn};
use crate::progress;
use crate::selection::Selected;

/// `new` names this many paths, and counts the rest.
const LISTED_PATHS: usize = 50;

pub fn protect(out: Output, mut selected: Selected, arguments: &[PathBuf]) -> Result<()> {
    let paths = selected.paths_or_root(arguments)?;
    if !paths.is_empty() {
        store(out, &mut selected, paths)?;
    }
    let items =
        selected.client.call(&ListUnprotected { session: selected.id(), rebuildable: true })?;
    let value = |item: &Unprotected| {
        let mut value = json!({ "bytes": item.bytes, "reason": item.reason });
        set_path(&mut value, "path", &item.path);
        value
    };
    out.show(&items.iter().map(value).collect::<Vec<_>>(), || match items.is_empty() {
        true => "Everything is protected.\n".into(),
        false => format!("Not protected:\n{}{}", rows(&items), hints(&items)),
    })
}

/// Says on stderr what an agent could destroy for good in a new session.
pub fn warn_unprotected(client: &mut Client, session: SessionId) -> Result<()> {
    let mut items = client.call(&ListUnprotected { session, rebuildable: false })?;
    if items.is_empty() {
        return Ok(());
    }
    items.sort_by_key(|item| std::cmp::Reverse(item.bytes));
    warn("Belay has no copy of these. If they are changed or deleted, it cannot restore them.");
    let more = match items.len().saturating_sub(LISTED_PATHS) {
        0 => String::new(),
        more => format!("  and {more} more, which `belay protect` lists\n"),
    };
    note((rows(&items[..items.len().min(LISTED_PATHS)]) + &more + &hints(&items)).trim_end());
    Ok(())
}

fn store(out: Output, selected: &mut Selected, paths: Vec<OsText>) -> Result<()> {
    let (session, interrupted) = (selected.id(), progress::interrupt_flag());
    let stop = interrupted.clone();
    let request = move |client: &mut Client| {
        let mut paths = paths.into_iter().take_while(|_| !stop.load(Ordering::Relaxed));
        paths.try_for_each(|path| client.call(&Protect { session, path }))
    };
    let bar = if out.json { ProgressBar::hidden() } else { ProgressBar::no_length() };
    progress::set_template(&bar, "Storing {bytes} of {total_bytes} {bar:24.cyan} Ctrl+C cancels.");
    let cancel = CancelStoring { session };
    let stored =
        progress::follow(&mut selected.client, request, &interrupted, &cancel, &bar, |all| {
            let own = all.sessions.into_iter().find(|it| it.id == session);
            if let Some(storing) = own.and_then(|it| it.protection.storing) {
                bar.set_length(storing.bytes);
                bar.set_position(storing.saved_bytes);
            }
        });
    if interrupted.load(Ordering::Relaxed) {
        let hint = "`belay protect` lists what is still left out.";
        return Err(Error::new(ErrorCode::Cancelled, "Storing was cancelled.", hint));
    }
    stored
}

fn rows(items: &[Unprotected]) -> String {
    table(items.iter().map(|item| {
        let reason = match item.reason {
            LeftOutReason::Budget => "over the budget",
            LeftOutReason::Unreadable => "unreadable",
            LeftOutReason::Rebuildable => "can be made again",
        };
        let size = format!("{}{}", if item.more { "over " } else { "" }, HumanBytes(item.bytes));
        [format!("  {}", safe_name(&item.path)), size, dim(reason)]
    }))
}

fn hints(items: &[Unprotected]) -> String {
    let ways = [
        (
            LeftOutReason::Budget,
            "`belay protect PATH` stores one whatever its size. The settings protection.max_mb and \
            protection.max_files set the budget.\n",
        ),
        (LeftOutReason::Unreadable, "What is unreadable can be protected once you may read it.\n"),
    ];
    let applies = |(reason, _): &(_, _)| items.iter().any(|item| item.reason == *reason);
    ways.into_iter().filter(applies).map(|(_, way)| way).collect()
}
