//! Input that agents suggest for the user's shell. Only the user's approval types it.

mod assess;
mod visible_text;

use belay_ids::{SessionId, SuggestionId};
use belay_protocol::suggestions::*;
use belay_protocol::{ErrorCode, Event};
use belay_store::Store;
use belay_store::suggestions::{Decided, SuggestionRow};
use derive_new::new;
use parking_lot::Mutex;

use crate::events::Events;
use crate::failure::{Failure, Result, failure};
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::terminals::{Terminals, TokenHolder, wait_for_first_prompt};

/// A terminal that is not in a line editor drops what goes beyond 4,095 bytes of a line.
const MAX_INPUT_BYTES: usize = 4000;
const MAX_EXPLANATION_CHARS: usize = 1000;
/// An agent in a loop must not bury the user in them.
const MAX_WAITING: u32 = 20;

#[derive(new)]
pub struct Suggestions {
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
    terminals: &'static Terminals,
    /// Held while one is added or decided, so that each is typed once and only one shell is opened.
    #[new(default)]
    changing: Mutex<()>,
}

impl Suggestions {
    pub fn suggest(
        &self,
        from: &TokenHolder,
        input: &str,
        explanation: &str,
    ) -> Result<Suggestion> {
        check_input(input)?;
        if explanation.chars().count() > MAX_EXPLANATION_CHARS {
            let message = format!("The explanation is over {MAX_EXPLANATION_CHARS} characters.");
            return Err(failure(ErrorCode::TooLarge, message, "Say it in a sentence or two."));
        }
        let (session, _only_change) = (from.monitor.session, self.changing.lock());
        if self.store.waiting_suggestions(session)? >= MAX_WAITING {
            let message = format!("{MAX_WAITING} suggestions are waiting for the user already.");
            return Err(failure(ErrorCode::Busy, message, "Wait until some have been decided."));
        }
        self.terminals.shell_or_new(session, from.terminal.as_deref())?;
        let launch_record =
            from.terminal.as_ref().and_then(|it| self.terminals.launch_record(it.id).ok());
        let agent =
            launch_record.filter(|it| !it.is_shell).map_or("An agent".into(), |it| it.title);
        let (agent, explanation) =
            (visible_text::one_safe_line(&agent), visible_text::one_safe_line(explanation));
        let id = self.store.add_suggestion(session, &agent, input, &explanation)?;
        self.announce(session);
        Ok(self.describe(self.suggestion_row(id)?))
    }

    fn suggestion_row(&self, id: SuggestionId) -> Result<SuggestionRow> {
        self.store.suggestion(id)?.ok_or_else(|| no_suggestion(&id.to_string()))
    }

    fn announce(&self, session: SessionId) {
        self.events.send(Event::Suggestions { session });
        self.events.send(Event::Sessions);
    }

    pub fn list(&self, call: ListSuggestions) -> Result<Vec<Suggestion>> {
        let session = self.sessions.get(call.session)?.id;
        let mut rows = self.store.suggestions(session)?;
        rows.retain(|row| !call.only_pending || row.decision.is_none());
        Ok(self.describe_all(session, rows))
    }

    pub fn get(&self, GetSuggestion { id }: GetSuggestion) -> Result<Suggestion> {
        Ok(self.describe(self.suggestion_row(id)?))
    }

    pub fn decide(&self, DecideSuggestion { id, choice }: DecideSuggestion) -> Result<Suggestion> {
        let _only_change = self.changing.lock();
        let row = self.suggestion_row(id)?;
        if let Some(Decided { is_approved, .. }) = row.decision {
            let decided = if is_approved { "approved" } else { "denied" };
            let message = format!("Suggestion {id} has been {decided} already.");
            return Err(failure(ErrorCode::Stale, message, "Nothing was typed this time."));
        }
        let (now, mut typed_in) = (self.describe(row.clone()), None);
        let decided = |is_approved| Decided { is_approved, risk: assess::stored_name(now.risk) };
        match choice {
            SuggestionChoice::Edit { input } => {
                check_input(&input)?;
                self.store.edit_suggestion(row.id, &input)?;
            }
            SuggestionChoice::Deny => self.store.decide_suggestion(row.id, &decided(false))?,
            SuggestionChoice::Approve { version, is_confirmed } => {
                self.check_approval(&now, &version, is_confirmed)?;
                let shell = match now.shell {
                    Some(id) => self.terminals.get(id).ok_or_else(changed)?,
                    None => self.terminals.shell_or_new(row.session, None)?,
                };
                wait_for_first_prompt(&shell);
                if !shell.is_live() {
                    return Err(changed());
                }
                // Stored first: a crash in between loses one approval, and never types it twice.
                self.store.decide_suggestion(row.id, &decided(true))?;
                shell.input(row.input.as_bytes());
                typed_in = Some(shell.id);
            }
        }
        self.announce(row.session);
        let after = self.describe(self.suggestion_row(id)?);
        Ok(Suggestion { shell: typed_in.or(after.shell), ..after })
    }

    fn check_approval(&self, now: &Suggestion, seen: &str, is_confirmed: bool) -> Result<()> {
        if !self.sessions.get(now.session)?.is_open() {
            let message = "This suggestion's session is completed.";
            return Err(failure(ErrorCode::Failed, message, "Reopen the session first."));
        }
        if seen != now.version {
            return Err(changed());
        }
        if now.risk == InputRisk::Dangerous && !is_confirmed {
            let message = format!("This suggestion is dangerous. {}", now.reasons.join(" "));
            let hint = "Nothing was typed. Confirm it in the window, or add --yes.";
            return Err(failure(ErrorCode::Forbidden, message, hint));
        }
        Ok(())
    }
}

fn check_input(input: &str) -> Result<()> {
    if input.is_empty() {
        return Err(failure(ErrorCode::Invalid, "The input is empty.", "Give something to type."));
    }
    if input.len() > MAX_INPUT_BYTES {
        let message = format!("The input is over {MAX_INPUT_BYTES} bytes.");
        return Err(failure(ErrorCode::TooLarge, message, "Save it as a script, and run that."));
    }
    Ok(())
}

fn changed() -> Failure {
    let message = "The suggestion or the shell has changed since it was shown.";
    failure(ErrorCode::Stale, message, "Nothing was typed. Look at it again.")
}

pub fn no_suggestion(id: &str) -> Failure {
    let message = format!("There is no suggestion {:?}.", format!("{id:.40}"));
    failure(ErrorCode::NotFound, message, "`belay suggestions` lists them.")
}
