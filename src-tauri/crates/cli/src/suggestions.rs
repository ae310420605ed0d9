//! What agents have suggested for the user's shell.

use std::io::{self, IsTerminal};

use belay_ids::SuggestionId;
use belay_protocol::suggestions::*;
use belay_protocol::{Error, ErrorCode, Result};
use console::style;
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, dim, note, read_confirmation, safe, warn, word};
use crate::selection::Selected;

#[derive(clap::Args)]
pub struct Approve {
    /// The id that `belay suggestions` shows
    id: String,
    /// Type it without asking, even if it is dangerous
    #[arg(long)]
    yes: bool,
}

pub fn list(out: Output, mut selected: Selected) -> Result<()> {
    let request = ListSuggestions { session: selected.id(), only_pending: false };
    let all = selected.client.call(&request)?;
    out.show(&all.iter().map(value).collect::<Value>(), || match all.is_empty() {
        true => "No agent has suggested anything for your shell.\n".into(),
        false => all.iter().map(card).collect::<Vec<_>>().join("\n"),
    })
}

pub fn approve(out: Output, Approve { id, yes }: Approve) -> Result<()> {
    let (id, mut client) = (parse_id(&id)?, connect()?);
    let seen = client.call(&GetSuggestion { id })?;
    let is_in_doubt = seen.risk == InputRisk::Dangerous || !seen.warnings.is_empty();
    let is_waiting = seen.status == SuggestionStatus::Pending;
    let asks = is_in_doubt && is_waiting && !yes && io::stdin().is_terminal();
    if asks {
        confirm(&seen)?;
    } else {
        seen.warnings.iter().for_each(|warning| warn(warning));
    }
    let choice = SuggestionChoice::Approve { version: seen.version, is_confirmed: yes || asks };
    let typed = client.call(&DecideSuggestion { id, choice })?;
    out.show(&value(&typed), || {
        format!("Typed into terminal {}: {}\n", typed.shell.unwrap_or_default(), input(&typed))
    })
}

pub fn deny(out: Output, id: &str) -> Result<()> {
    let id = parse_id(id)?;
    let denied = connect()?.call(&DecideSuggestion { id, choice: SuggestionChoice::Deny })?;
    out.show(&value(&denied), || format!("Denied: {}\n", input(&denied)))
}

fn parse_id(id: &str) -> Result<SuggestionId> {
    let message = format!("There is no suggestion {:?}.", format!("{id:.40}"));
    id.parse().map_err(|_| Error::not_found(message, "`belay suggestions` lists them."))
}

fn confirm(suggestion: &Suggestion) -> Result<()> {
    note(format_args!("{}Type it into your shell? Answer yes or no.", card(suggestion)));
    if read_confirmation() {
        return Ok(());
    }
    let hint = format!("It still waits. `belay deny {}` turns it down.", suggestion.id);
    Err(Error::new(ErrorCode::Cancelled, "Nothing was typed.", hint))
}

fn value(it: &Suggestion) -> Value {
    json!({
        "id": it.id,
        "input": it.input,
        "risk": it.risk,
        "status": it.status,
        "explanation": it.explanation,
        "reasons": it.reasons,
        "warnings": it.warnings,
    })
}

fn card(it: &Suggestion) -> String {
    let risk = match it.risk {
        InputRisk::Safe => style(word(it.risk)).green(),
        InputRisk::Caution => style(word(it.risk)).yellow(),
        InputRisk::Dangerous => style(word(it.risk)).red().bold(),
    };
    let (id, status, from) = (style(&it.id).bold(), word(it.status), safe(&it.agent));
    let mut lines = vec![format!("{id}  {status}  {risk}  {}", dim(from)), input(it)];
    if !it.explanation.is_empty() {
        lines.push(dim(format_args!("says: {}", safe(&it.explanation))));
    }
    lines.extend(it.reasons.iter().map(|reason| format!("risk: {}", safe(reason))));
    lines.extend(it.warnings.iter().map(|warning| format!("warning: {}", safe(warning))));
    lines.join("\n   ") + "\n"
}

fn input(suggestion: &Suggestion) -> String {
    let show = |part: &VisibleText| match part.is_name {
        true => style(format!("⟨{}⟩", part.text)).cyan().to_string(),
        false => part.text.clone(),
    };
    suggestion.visible.iter().map(show).collect()
}
