//! Describes a failed check for the agent.

use belay_protocol::checks::{CheckOutcome, CheckRun};

use super::job::TIME_LIMIT;

/// Test runners end with their summary, so it is the end that goes.
const MAX_OUTPUT_BYTES: usize = 6_000;

pub fn format(run: &CheckRun, output: &str) -> Option<String> {
    let how = match run.outcome {
        CheckOutcome::Failed { status } => format!("failed with status {status}"),
        CheckOutcome::TimedOut => {
            format!("was stopped after {} minutes", TIME_LIMIT.as_secs() / 60)
        }
        _ => return None,
    };
    let output = output.trim_end();
    let cut = output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES));
    let (label, shown) = match &output[cut..] {
        end if cut > 0 => ("The end of its output", end.split_once('\n').map_or(end, |it| it.1)),
        "" => ("Its output", "(none)"),
        whole => ("Its output", whole),
    };
    let quoted: String = shown.lines().map(|line| format!("\n> {line}")).collect();
    let command = &run.command;
    let age = if run.current { "" } else { " Files have changed since it began." };
    Some(format!(
        "The project's check `{command}` {how}.{age} Please find the cause and fix it.\n\n{label}:{quoted}"
    ))
}
