//! The one list of requests. The engine's dispatch and the window's types are both made from it.

use belay_ids::{CheckId, SessionId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use ts_rs::TS;

use crate::access::*;
use crate::agents::*;
use crate::attention::*;
use crate::blame::*;
use crate::builtin::*;
use crate::capabilities::*;
use crate::checks::*;
use crate::commit::*;
use crate::compare::*;
use crate::documents::*;
use crate::editor::*;
use crate::finish::*;
use crate::git::*;
use crate::history::*;
use crate::navigate::*;
use crate::outbox::*;
use crate::overview::{GetOverview, Overview};
use crate::paging::*;
use crate::preview::*;
use crate::projects::*;
use crate::review::*;
use crate::sandbox::*;
use crate::sessions::*;
use crate::settings::*;
use crate::suggestions::*;
use crate::terminals::*;
use crate::transcript::*;
use crate::workflows::*;
use crate::{Error, OsText, Result};

/// A request, which knows the type of its reply.
pub trait Call: Serialize + DeserializeOwned {
    const METHOD: &'static str;
    type Reply: Serialize + DeserializeOwned;

    fn access(&self) -> Access;
}

/// How a server answers one kind of request.
pub trait Handle<C: Call> {
    fn handle(&self, call: C) -> Result<C::Reply>;
}

#[derive(TS)]
pub struct Method<Params: TS, Reply: TS> {
    pub params: Params,
    pub reply: Reply,
}

macro_rules! methods {
    ($($method:ident: $call:ident => $reply:ty, $access:ident;)*) => {
        $(impl Call for $call {
            const METHOD: &'static str = stringify!($method);
            type Reply = $reply;

            fn access(&self) -> Access {
                $access(self)
            }
        })*

        /// Exists for its TypeScript declaration.
        #[derive(TS)]
        pub struct Methods {
            $(pub $method: Method<$call, $reply>,)*
        }

        /// Answers a request. A server that lacks a handler does not compile.
        pub fn dispatch<S>(server: &S, method: &str, params: &RawValue) -> Result<Box<RawValue>>
        where
            S: $(Handle<$call> +)* Authorize,
        {
            match method {
                $(stringify!($method) => answer::<$call>(server, params),)*
                _ => Err(malformed(format!("there is no method {method:?}"))),
            }
        }
    };
}

// The method, its request, its reply, and who may call it.
methods! {
    subscribe: Subscribe => (), anyone;
    stop_engine: StopEngine => (), anyone;
    doctor: Doctor => Vec<DoctorCheck>, anyone;
    get_appearance: GetAppearance => Appearance, anyone;
    list_settings: ListSettings => SettingsList, anyone;
    set_setting: SetSetting => (), anyone;
    set_limits: SetLimits => (), user;

    list_agents: ListAgents => AgentList, anyone;
    add_agent: AddAgent => Agent, anyone;

    list_sessions: ListSessions => SessionListing, anyone;
    create_session: CreateSession => Session, anyone;
    cancel_opening: CancelOpening => (), anyone;
    start_demo: StartDemo => Session, anyone;
    update_session: UpdateSession => (), user_to_leave_sandbox;
    delete_session: DeleteSession => (), anyone;
    begin_run: BeginRun => BegunRun, anyone;
    end_run: EndRun => (), anyone;

    start_terminal: StartTerminal => Terminal, user_to_open_shell;
    ask_second_opinion: AskSecondOpinion => Terminal, user;
    restart_terminal: RestartTerminal => Terminal, anyone;
    attach: Attach => Attached, user_to_join_shell;
    resize_terminal: ResizeTerminal => (), anyone;
    set_colours: SetColours => (), anyone;
    read_terminal: ReadTerminal => String, user_to_read_shell;
    send_message: SendMessage => (), user_to_type_in_shell;
    stop_terminal: StopTerminal => (), anyone;
    close_terminal: CloseTerminal => (), anyone;
    resume_terminal: ResumeTerminal => Terminal, anyone;
    save_pasted: SavePasted => OsText, anyone;
    locate_files: LocateFiles => Vec<Option<OsText>>, anyone;

    get_outbox: GetOutbox => Outbox, anyone;
    change_outbox: ChangeOutbox => (), user_to_manage_comments;
    list_comments: ListComments => Vec<ReviewComment>, anyone;
    comment_on_lines: CommentOnLines => ReviewComment, anyone;
    get_draft: GetDraft => Draft, anyone;
    complete_path: CompletePath => Vec<OsText>, anyone;

    get_transcript: GetTranscript => Transcript, anyone;
    render_messages: RenderMessages => Vec<Option<String>>, anyone;
    search: Search => SearchResults, anyone;
    export: Export => String, anyone;
    save_export: SaveExport => OsText, anyone;
    get_brief: GetBrief => String, anyone;

    get_review: GetReview => Review, anyone;
    get_file_diff: GetFileDiff => FileDiff, anyone;
    get_overview: GetOverview => Overview, anyone;
    search_code: SearchCode => CodeMatches, anyone;
    find_symbol: FindSymbol => Occurrences, anyone;
    list_still_pending: ListStillPending => Vec<StillPending>, anyone;
    get_patch: GetPatch => OsText, anyone;
    list_files: ListFiles => Vec<FileEntry>, anyone;
    preview_file: PreviewFile => Preview, anyone;
    list_differences: ListDifferences => Differences, anyone;
    show_differences: ShowDifferences => ComparisonPage, anyone;
    read_media: ReadMedia => Media, anyone;
    read_page: ReadPage => Page, anyone;
    close_reader: CloseReader => (), anyone;
    repair: Repair => Outcome, user;
    decide: Decide => Outcome, user;
    undo: Undo => Outcome, user;
    redo: Redo => Outcome, user;
    restore: Restore => Outcome, user;
    claim_changes: ClaimChanges => Outcome, user;
    edit_lines: EditLines => Outcome, user;

    get_timeline: GetTimeline => Vec<TimelineEntry>, anyone;
    get_blame: GetBlame => Blame, anyone;
    list_versions: ListVersions => Vec<Version>, anyone;
    compare_versions: CompareVersions => FileDiff, user_for_stored_files;
    save_version: SaveVersion => OsText, user_for_stored_files;
    read_version: ReadVersion => String, user_for_stored_files;
    get_file_history: GetFileHistory => Vec<StoredFile>, user_for_stored_files;
    list_removed: ListRemoved => RemovedFiles, user_for_stored_files;
    relocate: Relocate => OsText, user;
    list_unprotected: ListUnprotected => Vec<Unprotected>, anyone;
    protect: Protect => (), anyone;
    cancel_storing: CancelStoring => (), user;
    get_storage: GetStorage => Storage, anyone;
    collect_garbage: CollectGarbage => u64, anyone;

    list_suggestions: ListSuggestions => Vec<Suggestion>, anyone;
    decide_suggestion: DecideSuggestion => Suggestion, user;
    get_suggestion: GetSuggestion => Suggestion, anyone;

    get_sandbox: GetSandbox => Sandbox, anyone;
    get_sandbox_command: GetSandboxCommand => Vec<OsText>, anyone;

    list_capabilities: ListCapabilities => Catalogue, anyone;
    match_capabilities: MatchCapabilities => CapabilityMatches, anyone;
    change_capabilities: ChangeCapabilities => (), user;
    get_context: GetContext => Context, anyone;
    preview_message: PreviewMessage => MessagePreview, anyone;

    get_builtin_setup: GetBuiltinSetup => BuiltinSetup, anyone;
    set_builtin_setup: SetBuiltinSetup => (), anyone;
    get_builtin_key: GetBuiltinKey => Option<String>, anyone;
    find_builtin_session: FindBuiltinSession => Option<SessionId>, anyone;
    get_builtin_history: GetBuiltinHistory => Vec<String>, anyone;
    begin_builtin_run: BeginBuiltinRun => BegunBuiltinRun, anyone;
    note_builtin: NoteBuiltin => (), anyone;
    keep_builtin_file: KeepBuiltinFile => (), anyone;
    end_builtin_round: EndBuiltinRound => Vec<OsText>, anyone;
    end_builtin_run: EndBuiltinRun => (), anyone;
    list_builtin_turns: ListBuiltinTurns => Vec<u32>, anyone;
    list_builtin_runs: ListBuiltinRuns => Vec<BuiltinRun>, anyone;

    get_project: GetProject => Project, anyone;
    approve_project: ApproveProject => (), user;

    list_branches: ListBranches => Option<Branches>, anyone;
    create_in_worktree: CreateInWorktree => Session, anyone;
    start_first_task: StartFirstTask => Option<Terminal>, user;
    discard_session: DiscardSession => (), user;
    hold_task: HoldTask => (), user;
    release_task: ReleaseTask => (), user;
    list_worktrees: ListWorktrees => Vec<ListedWorktree>, anyone;
    reopen_worktree: ReopenWorktree => Session, anyone;
    remove_worktree: RemoveWorktree => RemovedWorktree, user;
    get_commit_draft: GetCommitDraft => Option<CommitDraft>, anyone;
    commit: Commit => Committed, user;
    get_worktree: GetWorktree => Option<Worktree>, anyone;
    preview_merge: PreviewMerge => Option<MergePreview>, anyone;
    finish: Finish => Finished, user;
    cancel_finish: CancelFinish => (), anyone;
    dismiss_finish: DismissFinish => (), anyone;

    get_checks: GetChecks => Checks, anyone;
    read_check: ReadCheck => Option<Vec<StyledText>>, anyone;
    locate_check_files: LocateCheckFiles => Vec<Option<OsText>>, anyone;
    format_check_report: FormatCheckReport => String, anyone;
    stop_check: StopCheck => (), anyone;
    run_check: RunCheck => CheckId, user_to_choose_command;
    save_check: SaveCheck => (), user;
    save_and_run_check: SaveAndRunCheck => (), user;
    send_check_failure: SendCheckFailure => (), user;

    mark_seen: MarkSeen => (), user;

    open_in_editor: OpenInEditor => Option<Terminal>, user;
    open_in_application: OpenInApplication => OsText, user;
}

fn answer<C: Call>(
    server: &(impl Handle<C> + Authorize),
    params: &RawValue,
) -> Result<Box<RawValue>> {
    let call: C = serde_json::from_str(params.get()).map_err(malformed)?;
    server.authorize(call.access())?;
    to_raw_value(&server.handle(call)?).map_err(malformed)
}

pub(crate) fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(
        format!("Belay and its engine did not understand each other: {cause}."),
        "Run `belay engine stop`, then try again.",
    )
}
