//! Feeds a hook's report to the state machine, and puts what it says into the transcript.

use std::path::Path;

use belay_activity::Input;
use belay_agents::{HookEvent, HookReport, Tool};
use belay_protocol::Event;
use belay_workspace::Predicate;

use crate::messages::transcript::HookMessage;
use crate::paths::partition_by_workspace;
use crate::terminals::monitor::EventLoop;

impl EventLoop {
    /// `answer` lets the agent go on, with any context for its prompt. Only snapshots are worth making it wait for.
    pub(super) fn handle_hook(
        &mut self,
        report: HookReport,
        is_late: Predicate,
        answer: impl FnOnce(String),
    ) {
        let (terminals, monitor, event) = (self.terminals, self.monitor.clone(), &report.event);
        let (session, terminal) = (monitor.session, self.terminal.as_ref().map(|it| it.id()));
        let (had_heard, reported_tools) =
            (monitor.status().hooks.has_heard(), self.tracker.reports_tools());
        let is_other = report.conversation.is_some() && self.conversation != report.conversation;
        // An agent that a tool call starts inherits the token, and may run the same hooks.
        let is_nested = is_other && self.conversation.is_some() && self.tracker.is_in_tool();
        let is_own = !report.is_subagent && !is_nested;
        match event {
            _ if !is_own => {}
            HookEvent::Start { is_resumed: false } if self.conversation.is_some() => {
                let reason = "The agent cleared or compacted its conversation.";
                terminals.capabilities.unload(session, terminal, reason);
            }
            HookEvent::Stop { reply: Some(reply) } => {
                self.record(HookMessage::Reply(reply.clone()))
            }
            HookEvent::Halt(cause) => self.record(HookMessage::Notice(cause.clone())),
            _ => {}
        }

        let is_prompt = is_own && matches!(event, HookEvent::Prompt(_));
        self.is_hook_late = Some(is_late.clone());
        self.feed(Input::HookArrived { is_prompt, is_late: is_late() });
        let has_changes = matches!(event, HookEvent::Stop { .. }) && self.has_unexplained_changes();
        self.feed(Input::Hook { event: event.clone(), is_own, is_late: is_late(), has_changes });
        self.is_hook_late = None;
        let turn = self.open_turn().map(|turn| turn.number);
        let takes_review = is_prompt && !is_late() && !monitor.is_reviewer();
        let context = takes_review.then(|| terminals.outboxes.take_waiting(session, turn));
        answer(context.flatten().map(|context| report.answer(&context)).unwrap_or_default());

        match event {
            HookEvent::BeforeTool(tool) => self.record(describe(tool, monitor.workspace.root())),
            HookEvent::AfterTool(tool) if !tool.has_failed => {
                let (_, outside) = partition_by_workspace(monitor.workspace.root(), &tool.files);
                outside
                    .into_iter()
                    .for_each(|file| self.record(HookMessage::UnprotectedEdit(file)));
            }
            // A conversation with no prompt is not saved, so there would be nothing to resume.
            HookEvent::Prompt(_) | HookEvent::Start { is_resumed: true } if is_own && is_other => {
                self.conversation.clone_from(&report.conversation);
                terminal.inspect(|&id| terminals.keep_conversation(id, self.conversation.clone()));
            }
            _ => {}
        }
        let profile = monitor.profile.as_deref();
        if !reported_tools && matches!(event, HookEvent::BeforeTool(_)) {
            profile.inspect(|name| terminals.agents.note_tools_reported(name));
        }
        if !had_heard {
            profile.inspect(|name| terminals.agents.note_hooks_ran(name));
            terminals.events.send(Event::Sessions);
            terminals.events.send(Event::Outbox { session });
        }
    }

    /// Whether a file may have been written since the last turn ended.
    pub(in crate::terminals) fn has_unexplained_changes(&self) -> bool {
        !self.tracker.in_turn() && self.monitor.workspace.may_have_new_writes()
    }

    fn record(&self, said: HookMessage) {
        if self.monitor.is_reviewer() {
            return;
        }
        let turn = self.latest_turn.map(|turn| turn.number);
        self.terminals.transcripts.record(self.monitor.session, turn, said);
    }
}

fn describe(tool: &Tool, root: &Path) -> HookMessage {
    if let Some(plan) = &tool.plan {
        return HookMessage::Plan(plan.clone());
    }
    // A path in the workspace reads better without the way there.
    let shorten =
        |line| Path::new(line).strip_prefix(root).ok()?.to_str().filter(|it| !it.is_empty());
    let lines: Vec<_> = tool.detail.split('\n').map(|line| shorten(line).unwrap_or(line)).collect();
    HookMessage::Tool { name: tool.name.clone(), detail: lines.join("\n") }
}
