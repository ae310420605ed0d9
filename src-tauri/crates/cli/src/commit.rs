use belay_protocol::commit::{self, CommitFile, Committed};
use belay_protocol::review::OperationOptions;
use belay_protocol::{OsText, Result};
use serde_json::json;

use crate::arguments::OperationFlags;
use crate::output::{Output, dim, note, safe, safe_lines, safe_name, table, with_dry_run_notice};
use crate::selection::Selected;
use crate::terminals::own_env;

#[derive(clap::Args)]
pub struct Commit {
    /// The commit message; repeat it for more paragraphs
    #[arg(short, long, value_name = "TEXT", required = true, allow_hyphen_values = true)]
    message: Vec<String>,
    /// Commit even files that seem to add a key, token or password
    #[arg(long)]
    allow_secrets: bool,
    #[command(flatten)]
    operation: OperationFlags,
}

pub fn commit(
    out: Output,
    mut selected: Selected,
    Commit { message, allow_secrets: secrets, operation }: Commit,
) -> Result<()> {
    let options = OperationOptions::from(operation);
    let (dry_run, message) = (options.dry_run, message.join("\n\n"));
    let request =
        commit::Commit { session: selected.id(), message, options, secrets, env: own_env() };
    let Committed { commit, summary, draft, output } = selected.client.call(&request)?;
    if !output.is_empty() {
        note(safe_lines(&output));
    }
    let paths = |is_deleted: bool| {
        let files = draft.files.iter().filter(|file| file.is_deleted == is_deleted);
        files.map(|file| file.path.to_string()).collect::<Vec<_>>()
    };
    let left: Vec<_> = draft.left.iter().map(|file| file.path.to_string()).collect();
    let value = json!({
        "operation": commit,
        "written": paths(false),
        "deleted": paths(true),
        "left": left,
        "token": draft.token,
    });
    out.show(&value, || {
        let row = |label: &str, path: &OsText, why: &str| {
            [format!("  {}", dim(label)), safe_name(path), dim(why)]
        };
        let taken = draft.files.iter().map(|file| row(kind(file), &file.path, ""));
        let files =
            table(taken.chain(draft.left.iter().map(|it| row("left", &it.path, &it.reason))));
        with_dry_run_notice(format!("{}.\n{files}", safe(&summary)), dry_run, &draft.token)
    })
}

fn kind(file: &CommitFile) -> &'static str {
    match file {
        CommitFile { is_added: true, .. } => "added",
        CommitFile { is_deleted: true, .. } => "deleted",
        _ => "modified",
    }
}
