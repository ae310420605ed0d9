//! Changes as a person reads them.

use belay_protocol::OsText;
use belay_protocol::history::GitEvent;
use belay_protocol::review::{
    Change, ChangeKind, Committer, GitLoss, HeldRevert, Hunk, HunkKind, Origin, Outcome, Warning,
    WarningCode,
};
use console::{Style, style};

use super::is_held;
use crate::output::{dim, escape, safe, safe_name, table, with_dry_run_notice, word};

/// What has been lost comes first.
pub fn changes(changes: &[Change], git_losses: &[GitLoss]) -> String {
    let alarm = |text: &str| format!("{}\n", style(text).red().bold());
    let (lost, rest): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.is_loss);
    let (restorable, for_good): (Vec<_>, Vec<_>) = lost.into_iter().partition(|it| it.restorable);
    let lost = [
        ("LOST: Belay has no copy of these as they were, so no revert brings them back.", for_good),
        ("LOST: reverting these brings them back.", restorable),
    ];
    let lost = lost.into_iter().filter(|(_, changes)| !changes.is_empty());
    let mut sections: Vec<_> =
        lost.map(|(heading, changes)| alarm(heading) + &rows(&changes)).collect();
    for loss in git_losses {
        let [what, remedy] = git_loss(loss);
        sections.push(alarm(&format!("LOST: {}", safe(&what))) + &remedy + "\n");
    }
    sections.extend((!rest.is_empty()).then(|| rows(&rest)));
    if sections.is_empty() { "Nothing to review.\n".into() } else { sections.join("\n") }
}

/// What was lost, and the commands that resolve it.
pub fn git_loss(GitLoss { turn, events }: &GitLoss) -> [String; 2] {
    let events: Vec<_> = events.iter().filter(|it| it.is_loss).map(git_event).collect();
    [
        format!("Turn {turn} made work in git unreachable. {}.", events.join(". ")),
        format!(
            "`belay revert --turn {turn}` brings it back, and `belay accept --turn {turn}` lets it go."
        ),
    ]
}

pub fn held(HeldRevert { turn, paths, problem, .. }: &HeldRevert) -> String {
    let paths = problem.as_ref().map_or(paths, |problem| &problem.paths);
    let names: Vec<_> = paths.iter().map(OsText::to_string).collect();
    let revert = if names.is_empty() {
        "A revert".into()
    } else {
        format!("A revert in {}", names.join(", "))
    };
    let Some(problem) = problem else {
        return format!("{revert} waits for turn {turn} to end. `belay undo --held` cancels it.");
    };
    let said = format!("{} {}", problem.message, problem.hint);
    let said = said.trim_end();
    format!(
        "{revert} waited for turn {turn}, and did not go as planned. {said} `belay undo --held` dismisses this."
    )
}

pub fn git_event(GitEvent { summary, repository, .. }: &GitEvent) -> String {
    let summary = summary.trim_end_matches('.');
    if repository.0.is_empty() { summary.into() } else { format!("{summary} (in {repository})") }
}

fn rows(changes: &[&Change]) -> String {
    let row = |change: &&Change| {
        let from = change.old_path.as_ref().map(|old| safe_name(old) + " → ").unwrap_or_default();
        let warnings = change.warnings.iter().map(|warning| safe(&warning.message));
        let says_so =
            |it: &Warning| matches!(it.code, WarningCode::Uncaptured | WarningCode::TooLarge);
        let lost = (!change.restorable && !change.warnings.iter().any(says_so))
            .then(|| "Not restorable.".to_owned());
        let committed = change.committed.map(|by| {
            if by == Committer::Agent { "Committed by the agent." } else { "Committed." }.to_owned()
        });
        let remarks = lost.into_iter().chain(committed).chain(warnings);
        let remarks = remarks.map(|it| style(it).yellow().to_string());
        [
            kind(change.kind),
            from + &safe_name(&change.path),
            change.summary.as_deref().map_or_else(|| counts(&change.hunks), safe),
            dim(origins(&change.origins)),
            remarks.collect::<Vec<_>>().join(" "),
        ]
    };
    table(changes.iter().map(row))
}

pub fn kind(kind: ChangeKind) -> String {
    let colour = match kind {
        ChangeKind::Added => Style::new().green(),
        ChangeKind::Deleted => Style::new().red(),
        ChangeKind::Modified | ChangeKind::Renamed => Style::new().yellow(),
    };
    colour.apply_to(word(kind)).to_string()
}

pub fn patch(patch: &str) -> String {
    let (mut in_hunk, mut in_binary) = (false, false);
    let mut shown = String::new();
    for line in patch.split_terminator('\n') {
        if line.starts_with("diff --git ") {
            (in_hunk, in_binary) = (false, false);
        }
        in_hunk |= line.starts_with("@@");
        let look = match line.bytes().next() {
            _ if in_binary => continue,
            _ if !in_hunk => Style::new().bold(),
            Some(b'@') => Style::new().cyan(),
            Some(b'+') => Style::new().green(),
            Some(b'-') => Style::new().red(),
            _ => Style::new(),
        };
        in_binary = line == "GIT binary patch";
        shown += &format!("{}\n", look.apply_to(escape(line, "\t")));
    }
    shown
}

/// The ids for `--id`. A file with one change needs none, since its path is enough.
pub fn ids(changes: &[Change]) -> String {
    let mut rows = Vec::new();
    for change in changes.iter().filter(|change| change.hunks.len() > 1) {
        for hunk in &change.hunks {
            let place = match hunk.kind {
                HunkKind::Lines => format!(":{}", hunk.new_start.max(1)),
                HunkKind::Mode => " (mode)".into(),
                HunkKind::Rename => " (rename)".into(),
                HunkKind::Whole => String::new(),
            };
            rows.push([
                format!("  --id {}", hunk.id),
                safe_name(&change.path) + &place,
                counts(std::slice::from_ref(hunk)),
                dim(origins(&hunk.origins)),
            ]);
        }
    }
    if rows.is_empty() {
        String::new()
    } else {
        format!("\nTo accept or revert one change:\n{}", table(rows))
    }
}

pub fn outcome(outcome: &Outcome, dry_run: bool) -> String {
    let labels = if dry_run {
        ["would write", "would delete", "would leave"]
    } else if is_held(outcome) {
        ["will write", "will delete", "will leave"]
    } else {
        ["wrote", "deleted", "left"]
    };
    let lists = [&outcome.written, &outcome.deleted, &outcome.left];
    let work: std::collections::HashMap<_, _> =
        outcome.work.iter().map(|work| (&work.path, &work.origins)).collect();
    let whose = |path: &OsText| {
        work.get(path).map(|by| dim(format!("changed by {}", origins(by)))).unwrap_or_default()
    };
    let rows = labels.into_iter().zip(lists).flat_map(|(label, paths)| {
        paths.iter().map(move |path| [format!("  {}", dim(label)), safe_name(path), whose(path)])
    });
    let note = |note: &String| format!("{}\n", style(format!("! {}", safe(note))).yellow().bold());
    // Last, where a long list of files cannot push them off the screen.
    let files = table(rows) + &outcome.notes.iter().map(note).collect::<String>();
    let summary = safe(outcome.summary.trim_end_matches('.'));
    with_dry_run_notice(format!("{summary}.\n{files}"), dry_run, &outcome.token)
}

fn counts(hunks: &[Hunk]) -> String {
    let added: u32 = hunks.iter().map(|hunk| hunk.new_lines).sum();
    let removed: u32 = hunks.iter().map(|hunk| hunk.old_lines).sum();
    let added = (added > 0).then(|| style(format!("+{added}")).green().to_string());
    let removed = (removed > 0).then(|| style(format!("-{removed}")).red().to_string());
    added.into_iter().chain(removed).collect::<Vec<_>>().join(" ")
}

fn origins(origins: &[Origin]) -> String {
    let name = |origin: &Origin| match origin {
        Origin::Turn { number } => format!("turn {number}"),
        Origin::Earlier => "an earlier session".into(),
        Origin::Other => "another session".into(),
        Origin::Outside => "outside".into(),
        Origin::Git => "git".into(),
        Origin::Operation => "an operation".into(),
        Origin::Edit => "your edit".into(),
    };
    let follows = |one: &Origin, next: &Origin| matches!((one, next), (Origin::Turn { number: a }, Origin::Turn { number: b }) if b.checked_sub(*a) == Some(1));
    let names = origins.chunk_by(follows).flat_map(|run| match run {
        [Origin::Turn { number: first }, _, .., Origin::Turn { number: last }] => {
            vec![format!("turns {first} to {last}")]
        }
        few => few.iter().map(name).collect(),
    });
    names.collect::<Vec<_>>().join(", ")
}
