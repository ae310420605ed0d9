//! The built-in agent's runs, conversations and API keys.

use belay_ids::{BuiltinRunId, SessionId, StepId};
use rusqlite::{Connection, Row, params};

use crate::key::KEYCHAIN_SERVICE;
use crate::record::{NewMessage, add_message};
use crate::{Error, KeyPlace, LATEST_STEP, Result, Store};

const RUN_COLUMNS: &str = "id, session, turn, model, last_step, status, summary";

pub struct RunRow {
    pub id: BuiltinRunId,
    pub session: SessionId,
    pub turn: u32,
    pub model: String,
    pub last_step: StepId,
    pub status: Option<String>,
    pub summary: String,
}

pub struct NewMessages<'a> {
    pub conversation: &'a str,
    /// Whether they take the place of those that are stored.
    pub replace: bool,
    pub json: &'a [String],
}

impl Store {
    pub fn begin_builtin_run(
        &self,
        session: SessionId,
        turn: u32,
        model: &str,
    ) -> Result<BuiltinRunId> {
        let insert = format!(
            "INSERT INTO builtin_runs (session, turn, model, last_step) VALUES (?, ?, ?, {LATEST_STEP})"
        );
        self.insert(&insert, params![session, turn, model]).map(BuiltinRunId)
    }

    pub fn add_builtin_round(
        &self,
        run: &RunRow,
        json: &str,
        last_step: StepId,
        messages: &NewMessages,
        last_result: Option<&NewMessage>,
    ) -> Result<()> {
        self.write(|db| {
            last_result.map(|result| add_message(db, result)).transpose()?;
            db.prepare_cached("INSERT INTO builtin_rounds (run, json) VALUES (?, ?)")?
                .execute(params![run.id, json])?;
            db.prepare_cached("UPDATE builtin_runs SET last_step = ? WHERE id = ?")?
                .execute((last_step, run.id))?;
            add_messages(db, run.session, messages)
        })
    }

    pub fn end_builtin_run(
        &self,
        run: &RunRow,
        status: &str,
        summary: &str,
        messages: &NewMessages,
    ) -> Result<()> {
        self.write(|db| {
            let end = "UPDATE builtin_runs SET status = ?, summary = ? WHERE id = ?";
            db.execute(end, params![status, summary, run.id])?;
            add_messages(db, run.session, messages)
        })
    }

    pub fn builtin_run(&self, id: BuiltinRunId) -> Result<Option<RunRow>> {
        let query = format!("SELECT {RUN_COLUMNS} FROM builtin_runs WHERE id = ?");
        self.row(&query, [id], run)
    }

    /// Oldest first.
    pub fn builtin_runs(&self, session: SessionId) -> Result<Vec<RunRow>> {
        let query = format!("SELECT {RUN_COLUMNS} FROM builtin_runs WHERE session = ? ORDER BY id");
        self.rows(&query, [session], run)
    }

    /// Each as JSON, oldest first.
    pub fn builtin_rounds(&self, run: BuiltinRunId) -> Result<Vec<String>> {
        let query = "SELECT json FROM builtin_rounds WHERE run = ? ORDER BY id";
        self.rows(query, [run], |row| row.get(0))
    }

    /// Each as JSON, oldest first.
    pub fn builtin_messages(&self, session: SessionId, conversation: &str) -> Result<Vec<String>> {
        let query =
            "SELECT json FROM builtin_messages WHERE session = ? AND conversation = ? ORDER BY id";
        self.rows(query, params![session, conversation], |row| row.get(0))
    }

    /// Keeps it in the keychain if the store's own key is there, and otherwise in the store. `None` forgets it.
    pub fn set_model_key(&self, address: &str, key: Option<&str>) -> Result<()> {
        let is_in_keychain = self.key_place() == KeyPlace::Keychain;
        if is_in_keychain {
            let kept = keychain_entry(address).and_then(|entry| match key {
                Some(key) => entry.set_password(key),
                None => entry.delete_credential(),
            });
            kept.or_else(|cause| unless_absent(cause, ()))?;
        }
        match key {
            Some(key) => self.execute(
                "INSERT OR REPLACE INTO model_keys (address, secret) VALUES (?, ?)",
                params![address, (!is_in_keychain).then_some(key)],
            ),
            None => self.execute("DELETE FROM model_keys WHERE address = ?", [address]),
        }
    }

    /// Does not open the keychain, which may ask for a password.
    pub fn has_model_key(&self, address: &str) -> Result<bool> {
        Ok(self.model_key_row(address)?.is_some())
    }

    pub fn model_key(&self, address: &str) -> Result<Option<String>> {
        match self.model_key_row(address)? {
            Some(None) => keychain_entry(address)
                .and_then(|entry| entry.get_password().map(Some))
                .or_else(|cause| unless_absent(cause, None)),
            row => Ok(row.flatten()),
        }
    }

    fn model_key_row(&self, address: &str) -> Result<Option<Option<String>>> {
        let query = "SELECT secret FROM model_keys WHERE address = ?";
        self.row(query, [address], |row| row.get(0))
    }
}

fn keychain_entry(address: &str) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new(KEYCHAIN_SERVICE, &format!("API key for {address}"))
}

fn unless_absent<T>(cause: keyring::Error, absent: T) -> Result<T> {
    match cause {
        keyring::Error::NoEntry => Ok(absent),
        cause => Err(Error::Other(format!("the keychain cannot be used ({cause})").into())),
    }
}

fn add_messages(
    db: &Connection,
    session: SessionId,
    messages: &NewMessages,
) -> rusqlite::Result<()> {
    let conversation = messages.conversation;
    if messages.replace {
        let forget = "DELETE FROM builtin_messages WHERE session = ? AND conversation = ?";
        db.execute(forget, params![session, conversation])?;
    }
    let mut insert = db.prepare_cached(
        "INSERT INTO builtin_messages (session, conversation, json) VALUES (?, ?, ?)",
    )?;
    messages
        .json
        .iter()
        .try_for_each(|json| insert.execute(params![session, conversation, json]).map(drop))
}

fn run(row: &Row) -> rusqlite::Result<RunRow> {
    let (id, session, turn, model, last_step, status, summary) = row.try_into()?;
    Ok(RunRow { id, session, turn, model, last_step, status, summary })
}
