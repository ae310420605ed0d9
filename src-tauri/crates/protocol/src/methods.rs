//! The one list of requests. The engine's dispatch and the window's types are both made from it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use ts_rs::TS;

use crate::agents::*;
use crate::attention::*;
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
use crate::outbox::*;
use crate::paging::*;
use crate::preview::*;
use crate::projects::*;
use crate::record::*;
use crate::review::*;
use crate::sandbox::*;
use crate::sessions::*;
use crate::settings::*;
use crate::suggestions::*;
use crate::terminals::*;
use crate::{Error, ErrorCode, OsText, Result};

/// A request, which knows the type of its reply.
pub trait Call: Serialize + DeserializeOwned {
    const METHOD: &'static str;
    type Reply: Serialize + DeserializeOwned;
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
    ($($method:ident: $call:ident => $reply:ty,)*) => {
        $(impl Call for $call {
            const METHOD: &'static str = stringify!($method);
            type Reply = $reply;
        })*

        /// Exists for its TypeScript declaration.
        #[derive(TS)]
        pub struct Methods {
            $(pub $method: Method<$call, $reply>,)*
        }

        /// Answers a request. A server that lacks a handler does not compile.
        pub fn dispatch<S>(server: &S, method: &str, params: &RawValue) -> Result<Box<RawValue>>
        where
            S: $(Handle<$call> +)* Sized,
        {
            match method {
                $(stringify!($method) => answer::<$call>(server, params),)*
                _ => Err(malformed(format!("there is no method {method:?}"))),
            }
        }
    };
}

methods! {
    subscribe: Subscribe => (),
    stop_engine: StopEngine => (),
    doctor: Doctor => Vec<Check>,
    get_appearance: GetAppearance => Appearance,
    list_settings: ListSettings => SettingsList,
    set_setting: SetSetting => (),

    list_agents: ListAgents => AgentList,
    add_agent: AddAgent => Agent,

    list_sessions: ListSessions => Overview,
    create_session: CreateSession => Session,
    cancel_opening: CancelOpening => (),
    start_demo: StartDemo => Session,
    update_session: UpdateSession => (),
    delete_session: DeleteSession => (),
    begin_run: BeginRun => BegunRun,
    end_run: EndRun => (),

    start_terminal: StartTerminal => Terminal,
    restart_terminal: RestartTerminal => Terminal,
    attach: Attach => Attached,
    resize_terminal: ResizeTerminal => (),
    set_colours: SetColours => (),
    read_terminal: ReadTerminal => String,
    send_message: SendMessage => (),
    stop_terminal: StopTerminal => (),
    close_terminal: CloseTerminal => (),
    resume_terminal: ResumeTerminal => Terminal,
    save_pasted: SavePasted => OsText,
    locate_files: LocateFiles => Vec<Option<OsText>>,

    get_outbox: GetOutbox => Outbox,
    change_outbox: ChangeOutbox => (),
    get_draft: GetDraft => Draft,
    complete_path: CompletePath => Vec<OsText>,

    get_transcript: GetTranscript => Transcript,
    render_messages: RenderMessages => Vec<Option<String>>,
    search: Search => Matches,
    export: Export => String,
    save_export: SaveExport => OsText,
    get_brief: GetBrief => String,

    get_review: GetReview => Review,
    get_file_diff: GetFileDiff => FileDiff,
    get_patch: GetPatch => OsText,
    list_files: ListFiles => Vec<FileEntry>,
    preview_file: PreviewFile => Preview,
    list_differences: ListDifferences => Differences,
    show_differences: ShowDifferences => Shown,
    read_media: ReadMedia => Media,
    read_page: ReadPage => Page,
    close_reader: CloseReader => (),
    repair: Repair => Outcome,
    decide: Decide => Outcome,
    undo: Undo => Outcome,
    redo: Redo => Outcome,
    restore: Restore => Outcome,
    mine: Mine => Outcome,

    get_timeline: GetTimeline => Vec<Moment>,
    list_versions: ListVersions => Vec<Version>,
    compare_versions: CompareVersions => FileDiff,
    save_version: SaveVersion => OsText,
    read_version: ReadVersion => String,
    get_file_history: GetFileHistory => Vec<StoredFile>,
    list_removed: ListRemoved => RemovedFiles,
    relocate: Relocate => OsText,
    list_unprotected: ListUnprotected => Vec<Unprotected>,
    protect: Protect => (),
    cancel_storing: CancelStoring => (),
    get_storage: GetStorage => Storage,
    collect_garbage: CollectGarbage => u64,

    list_suggestions: ListSuggestions => Vec<Suggestion>,
    decide_suggestion: DecideSuggestion => Suggestion,
    get_suggestion: GetSuggestion => Suggestion,

    get_sandbox: GetSandbox => Sandbox,
    confine: Confine => Vec<OsText>,

    list_capabilities: ListCapabilities => Catalogue,
    match_capabilities: MatchCapabilities => Matched,
    change_capabilities: ChangeCapabilities => (),
    get_context: GetContext => Context,
    preview_message: PreviewMessage => MessagePreview,

    get_builtin_setup: GetBuiltinSetup => BuiltinSetup,
    set_builtin_setup: SetBuiltinSetup => (),
    get_builtin_key: GetBuiltinKey => Option<String>,
    find_builtin_session: FindBuiltinSession => Option<SessionId>,
    get_builtin_history: GetBuiltinHistory => Vec<String>,
    begin_builtin_run: BeginBuiltinRun => BegunBuiltinRun,
    note_builtin: NoteBuiltin => (),
    keep_builtin_file: KeepBuiltinFile => (),
    end_builtin_round: EndBuiltinRound => Vec<OsText>,
    end_builtin_run: EndBuiltinRun => (),
    list_builtin_turns: ListBuiltinTurns => Vec<u32>,
    list_builtin_runs: ListBuiltinRuns => Vec<BuiltinRun>,

    get_project: GetProject => Project,
    approve_project: ApproveProject => (),

    list_branches: ListBranches => Option<Branches>,
    create_in_worktree: CreateInWorktree => Session,
    hold_task: HoldTask => (),
    release_task: ReleaseTask => (),
    list_worktrees: ListWorktrees => Vec<ListedWorktree>,
    reopen_worktree: ReopenWorktree => Session,
    remove_worktree: RemoveWorktree => RemovedWorktree,
    get_commit_draft: GetCommitDraft => Option<CommitDraft>,
    commit: Commit => Committed,
    get_worktree: GetWorktree => Option<Worktree>,
    get_landing: GetLanding => Option<Landing>,
    finish: Finish => Finished,
    cancel_finish: CancelFinish => (),
    dismiss_finish: DismissFinish => (),

    get_checks: GetChecks => Checks,
    read_check: ReadCheck => Option<Vec<Styled>>,
    locate_check_files: LocateCheckFiles => Vec<Option<OsText>>,
    word_check: WordCheck => String,
    stop_check: StopCheck => (),
    run_check: RunCheck => CheckId,
    save_check: SaveCheck => (),

    mark_seen: MarkSeen => (),

    open_in_editor: OpenInEditor => Option<Terminal>,
}

fn answer<C: Call>(server: &impl Handle<C>, params: &RawValue) -> Result<Box<RawValue>> {
    let call = serde_json::from_str(params.get()).map_err(malformed)?;
    to_raw_value(&server.handle(call)?).map_err(malformed)
}

pub(crate) fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Invalid,
        format!("Belay and its engine did not understand each other: {cause}."),
        "Run `belay engine stop`, then try again.",
    )
}
