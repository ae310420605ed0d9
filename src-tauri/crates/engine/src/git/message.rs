//! Drafts a commit's message from the task that its changes answer.

use belay_store::SessionRow;

use super::Git;
use super::plan::Plan;
use crate::failure::Result;
use crate::messages::prompt::without_attachments;

/// The width at which git's tools and forges cut a subject.
const SUBJECT_CHARS: usize = 72;
/// A few paragraphs. A longer task is mostly pasted logs or code.
const BODY_CHARS: usize = 2000;

impl Git {
    pub fn draft_message(&self, session: &SessionRow, plan: &Plan) -> Result<String> {
        let first = plan.files.iter().filter_map(|file| file.turn).min();
        let turns = self.store.turns(session.id)?;
        let prompt = turns
            .iter()
            .find(|turn| Some(turn.number) == first)
            .and_then(|it| it.prompt.as_deref());
        let prompt = prompt.map(without_attachments).filter(|words| !words.trim().is_empty());
        let folder = self.projects.main_checkout(&session.folder);
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        let number = session.title.strip_prefix(&*folder);
        let is_default =
            number.is_some_and(|it| it.trim().chars().all(|digit| digit.is_ascii_digit()));
        let first_head = self.store.first_head(session.id)?.filter(|it| !it.is_empty());
        // A later commit of the same session is about what was asked for later.
        let is_sequel = first > Some(1) && first_head != plan.builder.head;
        let title =
            (prompt.is_none() || !(is_default || is_sequel)).then_some(session.title.as_str());
        // Before they are shortened, which could leave half of a secret.
        let redactor = self.secrets.redactor(session.id)?;
        let (title, task) =
            (title.map(|it| redactor.redact(it)), redactor.redact(prompt.unwrap_or_default()));
        Ok(compose(title.as_deref(), &task))
    }
}

/// The task follows as the body if the subject does not say it all.
fn compose(title: Option<&str>, task: &str) -> String {
    let task = task.trim();
    // A title that was not cut from the task is the user's own summary of it.
    let task =
        if title.is_none_or(|it| task.starts_with(it.trim_end_matches('…'))) { task } else { "" };
    let line = title.unwrap_or_else(|| task.lines().next().unwrap_or_default());
    let mut subject: String = line.trim().chars().take(SUBJECT_CHARS + 1).collect();
    if subject.chars().count() > SUBJECT_CHARS {
        subject.truncate(subject.rfind(' ').unwrap_or(subject.len()));
    }
    let subject = subject.trim_end_matches(['.', ',', ':', '…', ' ']);
    let body = task
        .strip_prefix(line)
        .filter(|rest| rest.starts_with('\n') && line.len() <= subject.len() + 1);
    let body: String = body.unwrap_or(task).trim().chars().take(BODY_CHARS).collect();
    match body.trim_end_matches('.') {
        same if same == subject || same.is_empty() => subject.into(),
        _ => format!("{subject}\n\n{body}"),
    }
}

#[cfg(test)]
mod tests {
    use super::compose;

    #[test]
    fn the_body_holds_what_the_subject_leaves_out() {
        assert_eq!(compose(None, "Round yen prices."), "Round yen prices");
        assert_eq!(
            compose(None, "Round prices.\nYen has no cents."),
            "Round prices\n\nYen has no cents."
        );
        assert_eq!(compose(Some("Round…"), "Round prices"), "Round\n\nRound prices");
        assert_eq!(compose(Some("Rounding"), "make round"), "Rounding");
        let long = "word ".repeat(20);
        assert_eq!(
            compose(None, &long),
            format!("{}\n\n{}", "word ".repeat(14).trim(), long.trim())
        );
    }
}
