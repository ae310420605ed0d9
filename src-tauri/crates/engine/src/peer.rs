//! One client, and the table that takes each of its requests to a function.

use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use belay_protocol::agents::*;
use belay_protocol::attention::*;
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
use belay_protocol::outbox::*;
use belay_protocol::paging::*;
use belay_protocol::preview::*;
use belay_protocol::projects::*;
use belay_protocol::record::*;
use belay_protocol::review::*;
use belay_protocol::sandbox::*;
use belay_protocol::sessions::*;
use belay_protocol::settings::*;
use belay_protocol::suggestions::*;
use belay_protocol::terminals::*;
use belay_protocol::{Call, Error, ErrorCode};
use parking_lot::Mutex;

use crate::attachment::Attachment;
use crate::fault::{Fault, Result};
use crate::{
    Engine, attention, builtin, capabilities, checks, doctor, editor, gate, git, launch, outbox,
    pasted, preferences, projects, readers, record, review, runs, sandbox, sessions, suggestions,
    terminals, upkeep, way_back,
};

pub(crate) struct Peer {
    pub engine: Arc<Engine>,
    /// The client's process, if the system tells.
    pub pid: Option<u32>,
    pub is_agent: OnceLock<bool>,
    /// Set once the client has gone, so that whatever waits on its behalf can give up.
    pub has_left: Arc<AtomicBool>,
    pub attachment: Mutex<Option<Attachment>>,
    pub download: Mutex<Option<way_back::Download>>,
}

impl Deref for Peer {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl Peer {
    pub fn new(engine: Arc<Engine>, pid: Option<u32>) -> Self {
        Self {
            engine,
            pid,
            is_agent: OnceLock::new(),
            has_left: Arc::default(),
            attachment: Mutex::default(),
            download: Mutex::default(),
        }
    }

    pub fn is_attached(&self) -> bool {
        self.attachment.lock().is_some()
    }

    /// The client makes no more requests. Returns the terminal that takes over its connection, if any.
    pub fn leave(&self) -> Option<Attachment> {
        self.has_left.store(true, SeqCst);
        self.cancel_checkouts(None);
        runs::end_abandoned(self);
        readers::close_abandoned(self);
        self.attachment.lock().take()
    }
}

macro_rules! routes {
    ($($call:ident => $handler:expr,)*) => {
        $(impl Handle<$call> for Peer {
            fn handle(&self, call: $call) -> belay_protocol::Result<<$call as Call>::Reply> {
                let handler: fn(&Peer, $call) -> Result<<$call as Call>::Reply> = $handler;
                handler(self, call).map_err(|Fault(error)| error)
            }
        })*
    };
}

routes! {
    // The connection itself starts to forward events.
    Subscribe => |_, _| Ok(()),
    StopEngine => stop_engine,
    Doctor => doctor::examine,
    GetAppearance => preferences::appearance,
    ListSettings => preferences::list,
    SetSetting => preferences::set,

    ListAgents => builtin::list_agents,
    AddAgent => |peer, call| Ok(peer.agents.add(&call)?),

    ListSessions => sessions::list,
    CreateSession => sessions::create,
    CancelOpening => sessions::cancel_opening,
    StartDemo => sessions::start_demo,
    UpdateSession => sessions::update,
    DeleteSession => sessions::delete,
    BeginRun => runs::begin,
    EndRun => runs::end,

    StartTerminal => gate::start,
    RestartTerminal => launch::restart,
    Attach => gate::attach,
    ResizeTerminal => terminals::resize,
    SetColours => terminals::set_colours,
    ReadTerminal => gate::read,
    SendMessage => gate::send,
    StopTerminal => terminals::stop,
    CloseTerminal => terminals::close,
    ResumeTerminal => launch::resume,
    SavePasted => pasted::save,
    LocateFiles => terminals::links::locate,

    GetOutbox => outbox::get,
    ChangeOutbox => outbox::change,
    GetDraft => outbox::draft,
    CompletePath => outbox::complete_path,

    GetTranscript => record::transcript,
    RenderMessages => record::render,
    Search => record::search,
    Export => record::export,
    SaveExport => record::save_export,
    GetBrief => record::brief,

    GetReview => review::get,
    GetFileDiff => review::file_diff,
    GetPatch => review::patch,
    ListFiles => review::files,
    PreviewFile => review::preview,
    ListDifferences => review::differences,
    ShowDifferences => review::show_differences,
    ReadMedia => review::media,
    ReadPage => readers::page,
    CloseReader => readers::close,
    Repair => review::repair,
    Decide => review::decide,
    Undo => review::undo,
    Redo => review::redo,
    Restore => review::restore,
    Mine => review::mine,

    GetTimeline => review::timeline,
    ListVersions => review::versions,
    CompareVersions => review::compare_versions,
    SaveVersion => review::save_version,
    ReadVersion => way_back::read_version,
    GetFileHistory => way_back::file_history,
    ListRemoved => way_back::removed,
    Relocate => way_back::relocate,
    ListUnprotected => review::unprotected,
    Protect => review::protect,
    CancelStoring => review::cancel_storing,
    GetStorage => upkeep::storage,
    CollectGarbage => upkeep::collect,

    ListSuggestions => suggestions::list,
    DecideSuggestion => suggestions::decide,
    GetSuggestion => suggestions::get,

    GetSandbox => sandbox::describe,
    Confine => sandbox::confine,

    ListCapabilities => capabilities::list,
    MatchCapabilities => capabilities::find,
    ChangeCapabilities => capabilities::change,
    GetContext => capabilities::context,
    PreviewMessage => outbox::preview,

    GetBuiltinSetup => builtin::setup,
    SetBuiltinSetup => builtin::set_setup,
    GetBuiltinKey => builtin::key,
    FindBuiltinSession => builtin::find_session,
    GetBuiltinHistory => builtin::history,
    BeginBuiltinRun => builtin::begin_run,
    NoteBuiltin => builtin::note,
    KeepBuiltinFile => builtin::keep_file,
    EndBuiltinRound => builtin::end_round,
    EndBuiltinRun => builtin::end_run,
    ListBuiltinTurns => builtin::turns,
    ListBuiltinRuns => builtin::runs,

    GetProject => projects::describe,
    ApproveProject => projects::approve,

    ListBranches => git::worktree::branches,
    CreateInWorktree => git::worktree::create_session,
    HoldTask => git::worktree::held_task::hold,
    ReleaseTask => git::worktree::held_task::release,
    ListWorktrees => git::worktree::left::list,
    ReopenWorktree => git::worktree::left::reopen,
    RemoveWorktree => git::worktree::left::remove,
    GetCommitDraft => git::commit::draft,
    Commit => git::commit::commit,
    GetWorktree => git::worktree::site::describe,
    GetLanding => git::finish::landing::get,
    Finish => git::finish::finish,
    CancelFinish => git::finish::progress::cancel,
    DismissFinish => git::finish::progress::dismiss,

    GetChecks => checks::get,
    ReadCheck => checks::read,
    LocateCheckFiles => checks::locate,
    WordCheck => checks::word,
    StopCheck => checks::stop,
    RunCheck => checks::run,
    SaveCheck => checks::save,

    MarkSeen => attention::mark_seen,

    OpenInEditor => editor::open,
}

fn stop_engine(peer: &Peer, StopEngine { force }: StopEngine) -> Result<()> {
    if peer.is_finishing() && !force {
        let hint = "Wait for it, or end it with --force.";
        return Err(Error::new(ErrorCode::Busy, "A session is being finished.", hint).into());
    }
    let live = peer.live_programs();
    if live > 0 && !force {
        let message = if live == 1 {
            "1 terminal is still running.".into()
        } else {
            format!("{live} terminals are still running.")
        };
        return Err(Error::new(
            ErrorCode::Busy,
            message,
            "Stop them first, or end them with --force.",
        )
        .into());
    }
    peer.stopping.send_replace(true);
    Ok(())
}
