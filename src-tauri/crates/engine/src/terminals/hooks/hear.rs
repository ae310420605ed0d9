//! What each report does to turns, activity and the transcript.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use belay_agents::{Moment, Report, Tool};
use belay_guard::Outgoing;
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_review::RelPath;
use belay_workspace::Predicate;

use crate::messages::transcript::Said;
use crate::terminals::Terminals;
use crate::terminals::follower::{Follower, warn};
use crate::terminals::tab::Tab;

impl Terminals {
    /// `release` lets the agent go on, with any context for its prompt. Only snapshots are worth making it wait for.
    pub fn hear(
        &self,
        follower: &Follower,
        tab: Option<&Tab>,
        report: Report,
        has_gone_ahead: &Predicate,
        release: impl FnOnce(Option<(&Report, Outgoing)>),
    ) {
        let mut conversation = follower.hearing.lock();
        let is_first = follower.note_hook();
        // An agent that a tool call starts inherits the token, and may run the same hooks.
        let is_in_tool = follower
            .feel(|pulse, _| pulse.running_tools > 0 && pulse.told == Some(Activity::Working));
        let is_other = conversation.is_some()
            && report.conversation.is_some()
            && *conversation != report.conversation;
        let is_own = !(report.is_subagent || (is_other && is_in_tool));
        let record = |said| {
            self.transcripts.record(
                follower.session,
                follower.latest_turn().map(|turn| turn.number),
                said,
            );
        };
        let (mut context, mut later) = (None, Vec::new());
        let is_first_call =
            matches!(report.moment, Moment::BeforeTool(_)) && !follower.marks_tools();
        if has_gone_ahead() {
            follower.lose_track();
        }
        match &report.moment {
            Moment::BeforeTool(tool) => later = before_tool(follower, tool, is_own),
            Moment::AfterTool(tool) => later = after_tool(follower, tool, is_own),
            Moment::Question { tool } => {
                follower.asked(tool.as_ref());
                follower.feel(|pulse, now| {
                    pulse.hook_question(tool.as_ref().map(|it| it.name.clone()), now)
                });
            }
            Moment::Answer { is_awaited } => {
                follower.told_of_answer(*is_awaited);
                follower.feel(|pulse, now| pulse.answer(now));
            }
            _ if !is_own => {}
            Moment::Start { is_resumed } => {
                if !is_resumed && conversation.is_some() {
                    let reason = "The agent cleared or compacted its conversation.";
                    self.capabilities.unload(follower.session, tab.map(|tab| tab.id), reason);
                }
                follower.ready();
            }
            Moment::Prompt(prompt) => {
                warn(follower.prompted(prompt, has_gone_ahead));
                context = (!has_gone_ahead())
                    .then(|| self.outboxes.take_waiting(follower.session))
                    .flatten();
            }
            Moment::Stop { reply } => {
                reply.iter().for_each(|reply| record(Said::Reply(reply.clone())));
                warn(follower.stopped(true));
            }
            Moment::Idle => _ = warn(follower.stopped(false)),
            Moment::Halt(cause) => {
                record(Said::Notice(cause.clone()));
                warn(follower.stopped(false));
            }
        }
        release(context.map(|context| (&report, context)));

        later.into_iter().for_each(record);
        // A conversation with no prompt is not saved, so there would be nothing to resume.
        let is_saved =
            matches!(report.moment, Moment::Prompt(_) | Moment::Start { is_resumed: true });
        if is_own
            && is_saved
            && report.conversation.is_some()
            && *conversation != report.conversation
        {
            *conversation = report.conversation;
            tab.inspect(|tab| self.keep_conversation(tab.id, conversation.clone()));
        }
        if let Some(name) = follower.profile.as_deref().filter(|_| is_first_call) {
            self.agents.note_tools_marked(name);
        }
        if is_first {
            follower.profile.as_deref().inspect(|name| self.agents.note_hooks_ran(name));
            self.events.send(Event::Sessions);
            self.events.send(Event::Outbox { session: follower.session });
        }
    }
}

fn before_tool(follower: &Follower, tool: &Tool, is_own: bool) -> Vec<Said> {
    let was_idle = follower.feel(|pulse, now| {
        let was_idle = pulse.told == Some(Activity::Idle);
        pulse.hook_tool(&tool.name, false, is_own, now);
        was_idle
    });
    let (inside, _) = locate(follower.workspace.root(), &tool.files);
    let turn = follower.before_tool(tool, &inside, is_own, was_idle);
    if let Some(turn) = turn.filter(|_| !inside.is_empty()) {
        warn(follower.workspace.begin_edit(turn, inside));
    }
    vec![match &tool.plan {
        Some(plan) => Said::Plan(plan.clone()),
        None => Said::Tool { name: tool.name.clone(), detail: shown_detail(follower, tool) },
    }]
}

fn after_tool(follower: &Follower, tool: &Tool, is_own: bool) -> Vec<Said> {
    let (inside, outside) = locate(follower.workspace.root(), &tool.files);
    follower.after_tool(tool, is_own, |turn| {
        if tool.has_failed {
            // An edit often fails because the user has just saved the file.
            follower.workspace.abandon_edit(turn, &inside);
        } else if !inside.is_empty() {
            warn(follower.workspace.end_edit(turn, inside));
        }
    });
    follower.feel(|pulse, now| pulse.hook_tool(&tool.name, true, is_own, now));
    outside.into_iter().filter(|_| !tool.has_failed).map(Said::UnprotectedEdit).collect()
}

/// A path in the workspace reads better without the way there.
fn shown_detail(follower: &Follower, tool: &Tool) -> String {
    let shorten = |line| Path::new(line).strip_prefix(follower.workspace.root()).ok()?.to_str();
    let lines = tool
        .detail
        .split('\n')
        .map(|line| shorten(line).filter(|it| !it.is_empty()).unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

/// Sorts files into those inside the workspace and those outside, by where a write to them lands.
fn locate(root: &Path, files: &[PathBuf]) -> (BTreeSet<RelPath>, Vec<PathBuf>) {
    let (mut inside, mut outside) = (BTreeSet::new(), Vec::new());
    for file in files.iter().map(|file| resolve(&root.join(file))) {
        match file.strip_prefix(root) {
            Ok(path) => inside.extend(
                RelPath::new(path.as_os_str().as_encoded_bytes()).filter(|path| !path.is_root()),
            ),
            Err(_) => outside.push(file),
        }
    }
    (inside, outside)
}

/// Follows links as far as the path exists.
fn resolve(path: &Path) -> PathBuf {
    let existing = path
        .ancestors()
        .find_map(|top| Some((top.canonicalize().ok()?, path.strip_prefix(top).ok()?)));
    let Some((mut resolved, rest)) = existing else { return path.into() };
    for part in rest.components() {
        if part == Component::ParentDir { _ = resolved.pop() } else { resolved.push(part) }
    }
    resolved
}
