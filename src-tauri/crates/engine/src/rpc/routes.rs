//! Takes each request to the service that answers it.

use belay_protocol::Call;
use belay_protocol::agents::*;
use belay_protocol::attention::*;
use belay_protocol::blame::*;
use belay_protocol::builtin::*;
use belay_protocol::capabilities::*;
use belay_protocol::checks::*;
use belay_protocol::commit::*;
use belay_protocol::compare::*;
use belay_protocol::documents::*;
use belay_protocol::editor::*;
use belay_protocol::finish::*;
use belay_protocol::git::*;
use belay_protocol::history::*;
use belay_protocol::methods::Handle;
use belay_protocol::navigate::*;
use belay_protocol::outbox::*;
use belay_protocol::overview::GetOverview;
use belay_protocol::paging::*;
use belay_protocol::preview::*;
use belay_protocol::projects::*;
use belay_protocol::review::*;
use belay_protocol::sandbox::*;
use belay_protocol::sessions::*;
use belay_protocol::settings::*;
use belay_protocol::suggestions::*;
use belay_protocol::terminals::*;
use belay_protocol::transcript::*;
use belay_protocol::workflows::*;

use super::connection::Connection;
use crate::engine::Engine;
use crate::failure::{Failure, Result};
use crate::messages::outbox::UNNAMED_AGENT;

/// `service.method` gets the request alone. A closure also sees the engine and the connection.
macro_rules! routes {
    ($($call:ident => $service:ident.$method:ident,)*) => {
        routes! { $($call => |engine, _, call| engine.$service.$method(call),)* }
    };
    ($($call:ident => $handler:expr,)*) => {
        $(impl Handle<$call> for Connection {
            fn handle(&self, call: $call) -> belay_protocol::Result<<$call as Call>::Reply> {
                let handler: fn(&Engine, &Connection, $call) -> Result<<$call as Call>::Reply> = $handler;
                handler(self.engine, self, call).map_err(|Failure(error)| error)
            }
        })*
    };
}

routes! {
    Doctor => doctor.examine,
    GetAppearance => preferences.appearance,
    ListSettings => preferences.list,
    SetSetting => preferences.set,

    ListSessions => session_list.overview,
    UpdateSession => lifecycle.update,
    DeleteSession => lifecycle.delete,
    Relocate => lifecycle.relocate,
    SavePasted => sessions.save_pasted,
    GetStorage => maintenance.storage,
    CollectGarbage => maintenance.collect,
    GetProject => projects.describe,
    ApproveProject => projects.approve,
    GetSandbox => sandboxes.describe,
    GetSandboxCommand => sandboxes.confine,

    EndRun => terminals.end_run,
    ResizeTerminal => terminals.resize,
    SetColours => terminals.set_colours,
    ReadTerminal => terminals.read,
    StopTerminal => terminals.stop,
    CloseTerminal => terminals.close,
    LocateFiles => terminals.locate_files,
    GetOutbox => terminals.outbox,
    ChangeOutbox => terminals.change_outbox,
    PreviewMessage => terminals.preview_message,

    GetDraft => outboxes.draft,
    CompletePath => outboxes.complete_path,
    GetTranscript => transcripts.get,
    RenderMessages => transcripts.render,
    Search => transcripts.search,
    Export => transcripts.export,
    SaveExport => transcripts.save_export,
    GetBrief => transcripts.brief,
    ListCapabilities => capabilities.list,
    MatchCapabilities => capabilities.find,
    ChangeCapabilities => capabilities.change,
    GetContext => capabilities.context,

    GetReview => reviews.get,
    GetFileDiff => reviews.file_diff,
    GetOverview => reviews.overview_for_client,
    SearchCode => reviews.search,
    FindSymbol => reviews.find_symbol,
    ListStillPending => reviews.still_pending,
    GetPatch => reviews.patch,
    ListFiles => reviews.files,
    PreviewFile => reviews.preview,
    ListDifferences => reviews.differences,
    ShowDifferences => reviews.show_differences,
    ReadMedia => reviews.media,
    MarkSeen => reviews.mark_seen,
    Repair => reviews.repair,
    Decide => reviews.decide,
    Undo => reviews.undo,
    Redo => reviews.redo,
    Restore => reviews.restore,
    ClaimChanges => reviews.claim_changes,
    EditLines => reviews.edit_lines,
    GetBlame => reviews.blame,
    GetTimeline => reviews.timeline,
    ListVersions => reviews.versions,
    CompareVersions => reviews.compare_versions,
    SaveVersion => reviews.save_version,
    GetFileHistory => reviews.file_history,
    ListRemoved => reviews.removed,
    ListUnprotected => reviews.unprotected,
    Protect => reviews.protect,
    CancelStoring => reviews.cancel_storing,

    ListSuggestions => suggestions.list,
    DecideSuggestion => suggestions.decide,
    GetSuggestion => suggestions.get,

    ListAgents => builtin.list_agents,
    GetBuiltinSetup => builtin.setup,
    SetBuiltinSetup => builtin.set_setup,
    GetBuiltinKey => builtin.key,
    FindBuiltinSession => builtin.find_session,
    GetBuiltinHistory => builtin.history,
    BeginBuiltinRun => builtin.begin_run,
    NoteBuiltin => builtin.note,
    KeepBuiltinFile => builtin.keep_file,
    EndBuiltinRound => builtin.end_round,
    EndBuiltinRun => builtin.end_run,
    ListBuiltinTurns => builtin.turns,
    ListBuiltinRuns => builtin.runs,

    GetCommitDraft => git.draft,
    GetWorktree => git.describe_worktree,
    PreviewMerge => git.preview_merge,
    ListBranches => worktrees.branches,
    HoldTask => worktrees.hold_task,
    ListWorktrees => worktrees.list,
    RemoveWorktree => worktrees.remove,
    Finish => finisher.finish,
    CancelFinish => finisher.cancel,
    DismissFinish => finisher.dismiss,

    GetChecks => checks.get,
    ReadCheck => checks.read,
    LocateCheckFiles => checks.locate_files,
    FormatCheckReport => checks.failure_report,
    StopCheck => checks.stop,
    SaveCheck => checks.save,

    DiscardSession => workflows.discard_session,
    SaveAndRunCheck => workflows.save_and_run_check,
    SendCheckFailure => workflows.send_check_failure,
    SetLimits => workflows.set_limits,
}

routes! {
    // The server itself starts to forward events.
    Subscribe => |_, _, _| Ok(()),
    StopEngine => |engine, _, call| engine.request_stop(call.force),
    AddAgent => |engine, _, call| Ok(engine.agents.add(&call)?),

    CreateSession => |engine, _, call| engine.session_list.describe(engine.lifecycle.create(call)?),
    StartDemo => |engine, client, _| engine.session_list.describe(engine.lifecycle.start_demo(client.pid)?),
    ReopenWorktree => |engine, _, call| engine.session_list.describe(engine.worktrees.reopen(call)?),
    CreateInWorktree => |engine, client, call| {
        let id = engine.worktrees.create_session(call, client.pid, &client.has_left)?;
        engine.session_list.describe(id)
    },
    CancelOpening => |engine, _, call| {
        engine.worktrees.cancel_checkouts(Some(&call.folder));
        engine.claims.cancel(Some(&call.folder));
        Ok(())
    },

    StartTerminal => |engine, client, call| engine.terminals.start(call, client.pid),
    AskSecondOpinion => |engine, client, call| engine.terminals.ask_second_opinion(call, client.pid),
    StartFirstTask => |engine, client, call| engine.workflows.start_first_task(call, client.pid),
    RestartTerminal => |engine, client, call| engine.terminals.restart(call, client.pid),
    ResumeTerminal => |engine, client, call| engine.terminals.resume(call, client.pid),
    ReleaseTask => |engine, client, call| engine.worktrees.release_task(call, client.pid),
    OpenInApplication => |engine, _, call| engine.applications.open(call),
    OpenInEditor => |engine, client, call| engine.editors.open(call, client.pid),
    BeginRun => |engine, client, call| engine.terminals.begin_run(client.pid, &client.has_left, call),
    SendMessage => |engine, client, call| engine.terminals.send(&client.has_left, call),
    Attach => |engine, client, call| {
        let (attached, attachment) = engine.terminals.attach(call)?;
        *client.attachment.lock() = Some(attachment);
        Ok(attached)
    },

    ListComments => |engine, client, call| engine.outboxes.list_comments(call, client.is_agent()),
    CommentOnLines => |engine, client, call| {
        engine.outboxes.comment_on_lines(call, client.is_agent().then_some(UNNAMED_AGENT), None)
    },

    ReadVersion => |engine, client, call| engine.reviews.read_version(&client.download, call),
    ReadPage => |engine, client, call| client.readers.page(engine.reviews, call),
    CloseReader => |_, client, call| {
        client.readers.close(call.reader);
        Ok(())
    },

    Commit => |engine, client, call| engine.git.commit(call, &client.has_left),
    RunCheck => |engine, client, call| {
        engine.checks.run(RunCheck { env: call.env.filter(|_| !client.is_agent()), ..call })
    },
}
