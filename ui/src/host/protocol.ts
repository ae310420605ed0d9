// Generated from the protocol crate by `make types`. Do not edit.

export type Activity = "working" | "needs-you" | "idle" | "unknown" | "exited";

/**
 * Probes a command, by name or path, and writes its profile.
 */
export type AddAgent = { command: string, path: OsText | null, };

export type Agent = { 
/**
 * The command, such as `claude`.
 */
name: string, 
/**
 * The product, such as `Claude Code`.
 */
title: string, path: OsText | null, version: string | null, status: AgentStatus, 
/**
 * True until its probe has finished; `status` is provisional meanwhile.
 */
checking: boolean, reason: string | null, 
/**
 * The command that installs it.
 */
install: string | null, subcommands: Array<string>, flags: Array<string>, missing: Array<string>, risks: Array<Risk>, 
/**
 * What to know before starting it.
 */
note: string | null, 
/**
 * Whether the profile is the user's own.
 */
custom: boolean, };

export type AgentList = { agents: Array<Agent>, 
/**
 * A shell profile that hangs, or a profile file that cannot be read.
 */
problems: Array<string>, };

export type AgentStatus = "available" | "conditional" | "unavailable";

/**
 * The settings that the window applies.
 */
export type Appearance = { theme: Theme, window_font: string | null, terminal_font: string | null, terminal_font_size: number, terminal_scrollback: number, terminal_screen_reader: boolean, notify_needs_you: boolean, notify_finished: boolean, 
/**
 * Each shortcut's keys, or `none`, by the name of its setting.
 */
keys: { [key in string]: string }, 
/**
 * A mistake in the settings file, with its line. Defaults apply meanwhile.
 */
problem: string | null, };

/**
 * Lets these commands run. It is `stale` unless they are still the file's.
 */
export type ApproveProject = { folder: OsText, commands: ProjectCommands, };

/**
 * In shares of its page's width and height, from the top left.
 */
export type Area = { left: number, top: number, width: number, height: number, };

/**
 * Starts an agent on a scratch copy of the workspace, to read the pending changes and comment on them.
 */
export type AskSecondOpinion = { session: SessionId, agent: string, 
/**
 * What to look for.
 */
request: string | null, 
/**
 * Null stands for the login shell's.
 */
env: Array<[OsText, OsText]> | null, size: Size | null, };

/**
 * Replies with the size at which the screen must be drawn. The connection then carries raw bytes: from the
 * engine a replay of the history and screen, then live output until the program exits; to it, input.
 */
export type Attach = { terminal: TerminalId, 
/**
 * How many of the history's last rows are enough, if not all are wanted.
 */
history: number | null, };

export type Attached = { size: Size, 
/**
 * How many of the bytes that follow are the replay.
 */
replay_bytes: number, };

/**
 * Follows the prompt hook.
 */
export type BeginBuiltinRun = { token: string, model: string, task: string, };

/**
 * Opens a turn for a command that the client runs itself. It ends with `EndRun` or with the connection.
 */
export type BeginRun = { session: SessionId, command: Array<OsText>, 
/**
 * The command's environment. With it, a known agent gets Belay's hooks and host tools.
 */
env: Array<[OsText, OsText]> | null, };

export type BegunBuiltinRun = { run: BuiltinRunId, 
/**
 * All that is loaded now, as names and texts.
 */
capabilities: Array<[string, string]>, 
/**
 * The names and values that the session's redactor knows, for the agent's own.
 */
secrets: Array<[string, string]>, };

export type BegunRun = { 
/**
 * What to run in the command's place.
 */
command: Array<OsText>, 
/**
 * What to set in its environment.
 */
variables: Array<[string, OsText]>, 
/**
 * What the user should know of its hooks.
 */
notice: string | null, };

export type BinaryPreview = { size: number, 
/**
 * By its content, where that is a well-known kind.
 */
media_type: string | null, 
/**
 * Its first bytes, in hex.
 */
head: string, };

export type Blame = { 
/**
 * As `FileDiff::version`.
 */
version: string, 
/**
 * They cover every line, in order.
 */
runs: Array<BlameRun>, 
/**
 * False if some history has expired, so that a line with no turn may have had one.
 */
is_complete: boolean, };

export type BlameRun = { 
/**
 * Counted from 1.
 */
start: number, lines: number, turn: BlamedTurn | null, 
/**
 * Whether the user wrote the lines in Belay, or declared them their own.
 */
is_edit: boolean, };

export type BlamedTurn = { session: SessionId, number: number, prompt: string | null, 
/**
 * Null once the session has been deleted, as are the prompt and the time.
 */
session_title: string | null, started_at: number | null, 
/**
 * Whether someone else may have written the lines while the turn was open.
 */
is_shared: boolean, };

export type Block = { 
/**
 * A whole-file hunk can have several blocks.
 */
hunk: string, 
/**
 * Indexes of lines, counted from 0.
 */
old_index: number, old_lines: number, new_index: number, new_lines: number, };

export type BlockRole = "prose" | "heading" | "item" | "header_row" | "row" | "source";

export type BlockStatus = "kept" | "added" | "removed" | "edited";

export type Branches = { 
/**
 * Null when HEAD is detached.
 */
current: string | null, 
/**
 * Local ones and then remote ones, each with the most recent commit first.
 */
all: Array<string>, };

export type BuiltinNote = { "type": "reply", "text": string } | { "type": "result", "text": string } | { "type": "answer", "text": string };

export type BuiltinRun = { model: string, 
/**
 * Null while it goes on, or if it was killed.
 */
status: RunStatus | null, summary: string, rounds: Array<RecordedRound>, figures: RunStatistics, };

/**
 * One run of the built-in agent.
 */
export type BuiltinRunId = number;

export type BuiltinSetup = { 
/**
 * Null until a model is set.
 */
choice: ModelChoice | null, 
/**
 * Where the key for that address comes from, if there is one.
 */
key: KeySource | null, 
/**
 * Where a new key would be kept.
 */
keeps_keys_in: KeySource, };

/**
 * Ends the commit's hooks, and takes no further step. Once it has merged, a finish goes on to its end.
 */
export type CancelFinish = { session: SessionId, };

/**
 * Makes the `CreateSession` or `CreateInWorktree` for this folder fail with `cancelled`.
 */
export type CancelOpening = { folder: OsText, };

/**
 * Stops what `Protection::storing` tracks. The large files that are not stored yet are only listed.
 */
export type CancelStoring = { session: SessionId, };

export type Capability = { 
/**
 * Its kind and name, such as `skill:pdf`.
 */
id: string, kind: CapabilityKind, name: string, description: string, aliases: Array<string>, keywords: Array<string>, version: string | null, 
/**
 * Its `SKILL.md`, or its program.
 */
path: OsText, 
/**
 * The programs that it needs.
 */
dependencies: Array<string>, 
/**
 * Those of them that are not on PATH.
 */
missing: Array<string>, permission: Permission, error: string | null, 
/**
 * Other skills of this name, which it stands in for.
 */
hides: Array<OsText>, 
/**
 * For a project's skill that is not approved as it is now. It goes to no agent meanwhile.
 */
unapproved: SkillFile | null, };

export type CapabilityKind = "skill" | "tool" | "agent";

export type CapabilityLoad = { id: LoadId, capability: string, name: string, 
/**
 * Null for a command that `belay run` started.
 */
terminal: TerminalId | null, tokens: number, loaded: TraceEntry, unloaded: TraceEntry | null, };

export type CapabilityMatch = { id: string, kind: CapabilityKind, name: string, description: string, reason: string, 
/**
 * False for a project's skill that would load only once it is approved.
 */
approved: boolean, };

export type CapabilityMatches = { 
/**
 * What the text names, the most relevant first.
 */
matches: Array<CapabilityMatch>, 
/**
 * What only ranks well, and so is never loaded unasked.
 */
suggestions: Array<CapabilityMatch>, programs: Array<NamedProgram>, 
/**
 * Why the embeddings played no part.
 */
problem: string | null, };

export type Catalogue = { capabilities: Array<Capability>, 
/**
 * Where skills are looked for, the first winning.
 */
folders: Array<string>, problems: Array<string>, };

export type CellOutput = { type: OutputKind, 
/**
 * Without escape codes.
 */
text: string, 
/**
 * For the window: sanitised, and drawn in place of the text.
 */
html?: string, image?: ImagePreview, 
/**
 * What it also holds that is not drawn.
 */
note?: string, };

export type Change = { path: OsText, kind: ChangeKind, old_path: OsText | null, 
/**
 * As far as its path tells.
 */
role: FileRole, origins: Array<Origin>, restorable: boolean, 
/**
 * A lost repository, or a change to something of which Belay has no copy and that cannot be made again.
 */
is_loss: boolean, warnings: Array<Warning>, 
/**
 * The change in its format's own terms, such as "3 rows".
 */
summary: string | null, 
/**
 * Whether git would ignore the file.
 */
ignored: boolean, 
/**
 * Who committed the file as it is now, if anyone has.
 */
committed: Committer | null, 
/**
 * In the order of the file. Other sessions' are left out.
 */
hunks: Array<Hunk>, };

export type ChangeCapabilities = { "type": "probe", name: string, path: OsText | null, } | { "type": "dismiss", name: string, } | { "type": "unload", session: SessionId, load: LoadId, } | { "type": "approve", folder: OsText, digests: Array<string>, };

export type ChangeKind = "added" | "modified" | "deleted" | "renamed";

export type ChangeOutbox = { session: SessionId, change: OutboxChange, };

export type ChangedCell = { column: number, old: string, id: string, };

/**
 * Where the file first differs from its older version.
 */
export type ChangedRows = { index: number, 
/**
 * If rows were only added at the end, how many.
 */
appended: number | null, };

/**
 * One run of a project's check.
 */
export type CheckId = number;

export type CheckOutcome = { "type": "running" } | { "type": "passed" } | { "type": "failed", status: number, } | { "type": "timed_out" } | { "type": "not_started" };

export type CheckRun = { id: CheckId, 
/**
 * The newest turn that left exactly the files that it ran on, if any did.
 */
turn: number | null, command: string, outcome: CheckOutcome, 
/**
 * Whether the files are now exactly those that it ran on.
 */
current: boolean, 
/**
 * The first of the files that changed while it ran, other than its own reports and caches.
 */
changed: Array<OsText>, started_at: number, 
/**
 * Null while it runs.
 */
ended_at: number | null, };

export type Checks = { project: Project, 
/**
 * The session's own check, which takes the place of the project's.
 */
command: string | null, 
/**
 * The test commands that the project's files suggest, the likeliest first.
 */
proposals: Array<string>, 
/**
 * Oldest first.
 */
runs: Array<CheckRun>, };

/**
 * Declares the pending changes of these files and folders the user's own.
 */
export type ClaimChanges = { session: SessionId, paths: Array<OsText>, options: OperationOptions, };

export type CloseReader = { reader: number, };

/**
 * Stops it and removes its tab.
 */
export type CloseTerminal = { terminal: TerminalId, };

export type CodeMatch = { 
/**
 * As the file is listed, which for a renamed one is its new name.
 */
path: OsText, side: PlaceSide, 
/**
 * From 1.
 */
line: number, before: string, matched: string, after: string, };

export type CodeMatches = { 
/**
 * By path, and then in the order of the file. One for each line.
 */
matches: Array<CodeMatch>, 
/**
 * Whether the search stopped at a limit.
 */
more: boolean, };

/**
 * Expires what is due and gives the space back. Replies with the bytes freed.
 */
export type CollectGarbage = Record<symbol, never>;

/**
 * A coloured stretch of a line, in UTF-16 units.
 */
export type ColorSpan = { start: number, end: number, 
/**
 * One of the 16 ANSI colours.
 */
color: number, };

export type ColumnKind = "number" | "date" | "text";

export type CommentAnchor = { 
/**
 * Null for a reply or a plan.
 */
path: OsText | null, 
/**
 * From 1, in the file as it is now. Null for what was removed, or has no line.
 */
line: number | null, lines: number, 
/**
 * In the format's own terms, such as `row A-0112, column price`.
 */
place: string | null, quote: string, };

export type CommentId = number;

/**
 * Comments on lines of a file as it is now. The author is whoever asks.
 */
export type CommentOnLines = { session: SessionId, path: OsText, 
/**
 * Counted from 1.
 */
line: number, lines: number, text: string, };

export type CommentState = "waiting" | "sent" | "changed" | "resolved";

export type Commit = { session: SessionId, message: string, options: OperationOptions, 
/**
 * Lets in the files that add what looks like a secret.
 */
secrets: boolean, env: Array<[OsText, OsText]> | null, };

export type CommitDraft = { message: string, 
/**
 * Null when HEAD is detached.
 */
branch: string | null, files: Array<CommitFile>, 
/**
 * Git's diff of the commit. Only a draft that was asked for has it.
 */
patches: Array<FilePatch>, left: Array<LeftOut>, 
/**
 * How many files go in only with `others`.
 */
with_others: number, 
/**
 * How many files go in only with `secrets`.
 */
with_secrets: number, 
/**
 * Stands for what goes in, and for which files are in conflict.
 */
token: string, };

export type CommitFile = { path: OsText, is_added: boolean, is_deleted: boolean, };

export type Committed = { 
/**
 * Null for a dry run, and when there was nothing to commit.
 */
commit: string | null, summary: string, draft: CommitDraft, 
/**
 * What the hooks printed.
 */
output: string, };

export type Committer = "user" | "agent";

/**
 * How the user wants the file read. Ids are valid only under the options that they were listed with.
 */
export type CompareOptions = { encoding: string | null, delimiter: string | null, 
/**
 * Whether a table's first row names its columns.
 */
header: boolean | null, 
/**
 * The columns that match a table's rows. With none in the list, rows are matched by likeness and order.
 */
key: Array<string> | null, };

/**
 * `old` and `new` are `Version::content`. The diff has one hunk, which cannot be decided.
 */
export type CompareVersions = { path: OsText, old: string | null, new: string | null, encoding: string | null, };

export type ComparedCell = { 
/**
 * From 1, in the new version unless it was removed.
 */
number: number, 
/**
 * Where it starts in the new version's text.
 */
line: number | null, status: BlockStatus, 
/**
 * As it is now, unless it was removed.
 */
cell: NotebookCell, 
/**
 * Of a cell that was added, removed, moved or given another type.
 */
id: string | null, 
/**
 * Such as "Moved from cell 3".
 */
note: string | null, source: SourceChange | null, outputs: OutputsChange | null, warning: string | null, };

export type ComparedColumn = { name: string, old_name: string | null, 
/**
 * Added, deleted or renamed, and the id of that.
 */
kind: ChangeKind | null, id: string | null, 
/**
 * How many of its cells have changed, and one id for them all.
 */
changed: number, cells_id: string | null, is_numeric: boolean, 
/**
 * In characters, with room for a changed cell's two values.
 */
width: number, };

export type ComparedPage = { 
/**
 * Its numbers from 1, in the versions that have it.
 */
old: number | null, new: number | null, 
/**
 * With none, it only looks different.
 */
edits: Array<WordEdit>, 
/**
 * Where the old page's removed words are, and the new page's added ones.
 */
removed: Array<Area>, added: Array<Area>, };

export type ComparedRow = { kind: ChangeKind | null, 
/**
 * Of an added or deleted row.
 */
id: string | null, 
/**
 * From 1, in the new version unless it was deleted.
 */
number: number, 
/**
 * Where it starts in the new version.
 */
line: number | null, 
/**
 * Its key, or else its number.
 */
name: string, 
/**
 * One for each column: the new value, or the old where there is none.
 */
cells: Array<string>, changes: Array<ChangedCell>, };

export type ComparedSheet = { name: string, old_name: string | null, kind: ChangeKind, 
/**
 * Such as "3 rows".
 */
summary: string, 
/**
 * The old and the new, if they differ.
 */
schema: [string, string] | null, 
/**
 * Its columns and their key are the file's own.
 */
has_schema_names: boolean, };

export type ComparisonPage = { changes: PageChanges, 
/**
 * What is known to differ besides, such as "styles".
 */
unshown: Array<string>, 
/**
 * Mistakes in the files that the comparison could go past.
 */
problems: Array<string>, };

/**
 * Replies with the few files that best match what has been typed of a path.
 */
export type CompletePath = { session: SessionId, typed: string, };

export type Conflict = { path: OsText, message: string, 
/**
 * Whether the option `others` would lift it.
 */
others: boolean, 
/**
 * Whether the option `keep_commits` would lift it.
 */
keep_commits: boolean, 
/**
 * With none, the only way on is without this file.
 */
regions: Array<ConflictRegion>, };

export type ConflictChoice = { region: string, 
/**
 * True takes what the operation wants, and false keeps what is there now.
 */
take: boolean, };

export type ConflictRegion = { id: string, 
/**
 * Where it starts in the file as it is now, counted from 1. Null for the whole file.
 */
line: number | null, current: Side, wanted: Side, 
/**
 * The lines of `current`, counted from 0, that are other work than what the operation takes back.
 */
later: Array<number>, };

export type Context = { 
/**
 * All that is loaded, and the latest of what was. Newest first.
 */
loads: Array<CapabilityLoad>, budget: number, };

/**
 * What the user has changed about a message's context, by the ids of its parts.
 */
export type ContextChoices = { added: Array<string>, removed: Array<string>, };

export type ContextPart = { 
/**
 * A capability's id, or `comments`, `reverts`, `summary:session` or `summary:changes`.
 */
id: string, name: string, reason: string, tokens: number, status: ContextPartStatus, 
/**
 * Why it does not go whole.
 */
note: string | null, 
/**
 * Whether it is left out only until the user approves it.
 */
needs_approval: boolean, };

export type ContextPartStatus = "whole" | "shortened" | "known" | "left_out" | "removed";

/**
 * Creates the session in a new worktree of its folder. The set-up command, if it is approved, is its one terminal.
 */
export type CreateInWorktree = { session: CreateSession, 
/**
 * Any revision. Null stands for HEAD.
 */
base: string | null, env: Array<[OsText, OsText]> | null, };

/**
 * Replies after the first snapshot; `SessionListing::opening` tracks it.
 */
export type CreateSession = { 
/**
 * Absolute, or starting with `~`.
 */
folder: OsText, title: string | null, sandbox?: boolean, };

/**
 * A `conflict` or `stale` error names the files, and nothing has been written.
 */
export type Decide = { session: SessionId, verdict: Verdict, target: Target, options: OperationOptions, };

export type DecideSuggestion = { id: SuggestionId, choice: SuggestionChoice, };

export type DeleteSession = { session: SessionId, };

/**
 * One cell, row, column, value or block, as the command line prints it.
 */
export type Difference = { id: string, kind: ChangeKind, 
/**
 * `at` for people, such as "row 3, column price".
 */
place: string, at: unknown, old: unknown, new: unknown, };

export type Differences = { differences: Array<Difference>, 
/**
 * What differs besides, such as "styles". It is never empty along with `differences`, unless the bytes are equal.
 */
unshown: Array<string>, 
/**
 * Mistakes in the files that the comparison could go past.
 */
problems: Array<string>, };

/**
 * Takes back a session that has just been created.
 */
export type DiscardSession = { session: SessionId, 
/**
 * Whether `CreateInWorktree` made it. The worktree then goes too, unless something in it would be lost.
 */
made_worktree: boolean, };

/**
 * The user has been told how it went.
 */
export type DismissFinish = { session: SessionId, };

export type Doctor = Record<symbol, never>;

export type DoctorCheck = { name: string, status: DoctorStatus, detail: string, };

export type DoctorStatus = "ok" | "warning" | "failed";

/**
 * The new version of a document, with what the old one had in its place.
 */
export type DocumentChanges = { blocks: Array<MarkedBlock>, toc: Array<TocEntry>, pictures: { [key in string]: string }, };

/**
 * A Word file or a PDF.
 */
export type DocumentPreview = { 
/**
 * A form feed ends each page of a PDF. The window gets none.
 */
text: string, 
/**
 * A Word file has no pages until it is laid out.
 */
pages: number | null, 
/**
 * For the window: a Word file's content.
 */
prose?: MarkdownPreview, pictures?: { [key in string]: string }, 
/**
 * For the window: the width and height of each page of a PDF, in points.
 */
sizes?: Array<[number, number]>, };

export type Draft = { text: string, 
/**
 * Earlier messages, newest first.
 */
history: Array<string>, };

export type DrawnPage = { image: ImagePreview, words: Array<PlacedWord>, };

/**
 * Either end may be empty. Deciding it alone leaves a pure move.
 */
export type EditInMove = { 
/**
 * `Target::Hunks` takes it.
 */
id: string, old: Place, new: Place, };

/**
 * Replaces some lines of a file, in its own encoding and line endings. The edit is pending, and the user's own.
 */
export type EditLines = { session: SessionId, path: OsText, 
/**
 * A `FileDiff::version`. The edit is stale unless the file still has those bytes.
 */
version: string | null, 
/**
 * The first line, counted from 0.
 */
index: number, 
/**
 * With none, the text goes in before that line.
 */
lines: number, 
/**
 * Whole lines. Empty to delete.
 */
text: string, 
/**
 * The file's, if it is not UTF-8 and has no byte order mark.
 */
encoding: string | null, options: OperationOptions, };

/**
 * Takes a snapshot, and replies with the files that changed in the round.
 */
export type EndBuiltinRound = { token: string, run: BuiltinRunId, round: Round, history: HistoryUpdate, 
/**
 * As a [`BuiltinNote::Result`], but stored in one write with the round.
 */
last_result: string | null, };

export type EndBuiltinRun = { token: string, run: BuiltinRunId, status: RunStatus, summary: string, history: HistoryUpdate, };

export type EndRun = { session: SessionId, 
/**
 * Whether the command failed by itself, rather than by the user's signal.
 */
failed: boolean, };

/**
 * A failure as a person should read it: `message` names the cause and `hint` the way forward.
 */
export type EngineError = { code: ErrorCode, message: string, hint: string, paths: Array<OsText>, };

export type ErrorCode = "conflict" | "stale" | "busy" | "locked" | "no-space" | "expired" | "not-found" | "too-large" | "forbidden" | "cancelled" | "invalid" | "version" | "disconnected" | "failed";

/**
 * Tells a subscribed client what to ask for again. Events carry no state, so they can be merged.
 */
export type Event = { "type": "sessions" } | { "type": "files", sessions: Array<SessionId>, paths: Array<OsText> | null, } | { "type": "transcript", session: SessionId, } | { "type": "outbox", session: SessionId, } | { "type": "suggestions", session: SessionId, } | { "type": "show_file", session: SessionId, path: OsText, } | { "type": "capabilities", session: SessionId | null, } | { "type": "builtin_runs", session: SessionId, } | { "type": "checks", session: SessionId, } | { "type": "agents" } | { "type": "settings" };

/**
 * A session's messages, turns and decisions, redacted.
 */
export type Export = { session: SessionId, format: ExportFormat, };

export type ExportFormat = "markdown" | "jsonl";

/**
 * One file, from the baseline to the disk. An unchanged file has no hunks and equal sides.
 */
export type FileDiff = { path: OsText, old: Side, new: Side, 
/**
 * All of the file's hunks, other sessions' too.
 */
hunks: Array<Hunk>, 
/**
 * The runs of changed lines between the two texts, in order.
 */
blocks: Array<Block>, 
/**
 * Bytes that did not decode, or text that was cut short.
 */
problems: Array<string>, 
/**
 * Names the bytes of the new side, if that is a file.
 */
version?: string, };

export type FileEntry = { path: OsText, 
/**
 * Why it is not protected, if it is not.
 */
unprotected: string | null, };

/**
 * One file of a diff that git made.
 */
export type FilePatch = { path: OsText, 
/**
 * Set for a rename.
 */
old_path: OsText | null, 
/**
 * Such as "new", "deleted" or "binary". Empty for an ordinary edit.
 */
note: string, added: number, removed: number, 
/**
 * A unified diff, from its first `@@` line on.
 */
text: string, 
/**
 * Whether `text` stops early, because the diff is too large to show.
 */
is_cut: boolean, };

/**
 * In reading order.
 */
export type FileRole = "source" | "test" | "docs" | "generated";

/**
 * The session whose turns the bearer of this token can report, if any.
 */
export type FindBuiltinSession = { token: string, };

/**
 * The definitions and uses of a name in the project as it is now.
 */
export type FindSymbol = { session: SessionId, name: string, };

/**
 * Takes its steps in order, whether or not the client stays, and stops at the first that fails. Blockers stop it
 * as a `conflict`, and so does a merge on which the branches disagree. One that would touch uncommitted work is `busy`.
 */
export type Finish = { session: SessionId, commit?: FinishCommit, merge: boolean, 
/**
 * Goes on in spite of blockers.
 */
unreviewed?: boolean, 
/**
 * It is `stale` unless `MergePreview::token` is still this.
 */
expect?: string, remove: boolean, 
/**
 * The paths of `Worktree::ignored` that may go with the worktree.
 */
discard: Array<OsText>, env: Array<[OsText, OsText]> | null, };

export type FinishCommit = { 
/**
 * Null stands for the drafted one.
 */
message: string | null, others: boolean, secrets: boolean, skip_conflicts: boolean, 
/**
 * The token of the commit's draft.
 */
expect: string | null, };

export type FinishState = { "type": "running", steps: Array<FinishStep>, step: FinishStep, done: string, } | { "type": "done", report: Finished, } | { "type": "failed", step: FinishStep, error: EngineError, };

export type FinishStep = "look" | "commit" | "compare" | "merge" | "complete" | "remove";

export type Finished = { 
/**
 * Whole sentences.
 */
summary: string, commit: string | null, merged: boolean, removed: boolean, 
/**
 * Why the worktree stays, though it was to be removed.
 */
kept: string | null, 
/**
 * What the commit's hooks printed.
 */
output: string, };

export type Flag = { code: FlagCode, 
/**
 * The file's name on `side`.
 */
path: OsText, side: PlaceSide, 
/**
 * From 1.
 */
line: number, 
/**
 * One sentence. Names and code in it stand between backticks.
 */
message: string, 
/**
 * The test, definition or package that it is about, for a short label.
 */
name: string | null, };

export type FlagCode = "test-skipped" | "test-removed" | "assertion-weakened" | "check-silenced" | "error-swallowed" | "stub" | "edit-in-move" | "still-used" | "dependency-added" | "package-source";

/**
 * Replies with a failure as a message for the agent, redacted.
 */
export type FormatCheckReport = { session: SessionId, run: CheckId, };

export type Formula = { 
/**
 * Such as `B7`.
 */
cell: string, formula: string, };

export type FoundRow = { position: number, 
/**
 * Which match it is, from 1.
 */
ordinal: number | null, };

export type GetAppearance = Record<symbol, never>;

/**
 * For the file as it is now. The turns are those of every session in its workspace.
 */
export type GetBlame = { session: SessionId, path: OsText, };

/**
 * A first prompt for an agent that takes the session over, redacted.
 */
export type GetBrief = { session: SessionId, };

/**
 * The messages that a conversation goes on from, each as JSON.
 */
export type GetBuiltinHistory = { session: SessionId, conversation: string, };

/**
 * The key that was saved for this choice's address.
 */
export type GetBuiltinKey = { choice: ModelChoice, };

export type GetBuiltinSetup = Record<symbol, never>;

export type GetChecks = { session: SessionId, 
/**
 * Looks at every file first, rather than trusting the watcher.
 */
scan: boolean, };

/**
 * What a commit that skips its conflicts would hold. Null outside a repository.
 */
export type GetCommitDraft = { session: SessionId, others: boolean, secrets: boolean, };

export type GetContext = { session: SessionId, };

export type GetDraft = { session: SessionId, };

export type GetFileDiff = { session: SessionId, path: OsText, encoding: string | null, 
/**
 * Shows that stretch of the past, decided or not, instead of what is pending. Its hunks cannot be decided.
 */
scope?: TimelineRange, };

/**
 * A file's versions under all its names, newest first.
 */
export type GetFileHistory = { 
/**
 * Absolute, with no link before its last part.
 */
file: OsText, };

/**
 * Comments and notes also change with the session's files, and `hooked` with its terminals.
 */
export type GetOutbox = { session: SessionId, };

/**
 * Of the changes that `GetReview` lists.
 */
export type GetOverview = { session: SessionId, scope?: TimelineRange, 
/**
 * Looks at every file first instead of trusting the watcher, and tries again what had a problem.
 */
scan?: boolean, };

/**
 * The session's changes under these paths, or all with none, as a patch for `git apply`.
 */
export type GetPatch = { session: SessionId, paths: Array<OsText>, 
/**
 * Shows that stretch of the past, decided or not, instead of what is pending. Its hunks cannot be decided.
 */
scope?: TimelineRange, };

/**
 * What the settings file of a folder's project says.
 */
export type GetProject = { 
/**
 * Absolute, or starting with `~`.
 */
folder: OsText, };

export type GetReview = { session: SessionId, 
/**
 * Looks at every file first instead of trusting the watcher, and restarts a watcher that has failed.
 */
scan: boolean, 
/**
 * Shows that stretch of the past, decided or not, instead of what is pending. Its hunks cannot be decided.
 */
scope?: TimelineRange, };

export type GetSandbox = Record<symbol, never>;

/**
 * For a command that the client runs itself. Replies with the words to put before it, having tried them.
 */
export type GetSandboxCommand = { session: SessionId, 
/**
 * A known agent gets its own state folders. Empty stands for any command.
 */
command: Array<OsText>, env: Array<[OsText, OsText]>, network: boolean, };

export type GetStorage = Record<symbol, never>;

export type GetSuggestion = { id: SuggestionId, };

/**
 * The session's turns and operations, and the outside edits since it was made. Oldest first.
 */
export type GetTimeline = { session: SessionId, };

export type GetTranscript = { session: SessionId, 
/**
 * The id of the last message that the client has, or 0.
 */
after: MessageId, };

/**
 * Null for a session in place, and once its worktree has been removed.
 */
export type GetWorktree = { session: SessionId, };

/**
 * Something that happened to a repository's refs or staging.
 */
export type GitEvent = { 
/**
 * Such as `commit`, `switch`, `amend` or `branch-deleted`.
 */
kind: string, 
/**
 * A branch or tag, `HEAD`, `stash` or `index`.
 */
name: string, 
/**
 * The checkout of a nested repository. Empty for the workspace's own.
 */
repository: OsText, summary: string, 
/**
 * Whether it made work unreachable.
 */
is_loss: boolean, };

export type GitLoss = { turn: number, events: Array<GitEvent>, };

/**
 * A definition that was deleted or renamed.
 */
export type GoneDefinition = { name: string, 
/**
 * The file that it was in, by its old name.
 */
path: OsText, 
/**
 * The family of languages that could use it.
 */
language: string, 
/**
 * The class or type that it was a member of.
 */
owner: string | null, renamed_to: string | null, };

export type Group = { 
/**
 * `Target::Hunks` takes it. It is made from the group's files and text, so it goes stale when they change.
 */
id: string, kind: GroupKind, 
/**
 * Names and code in it stand between backticks.
 */
title: string, 
/**
 * The ends of `pairs` that are not empty.
 */
places: Array<Place>, 
/**
 * For a repeated replacement, the first is the example to show.
 */
pairs: Array<PlacePair>, 
/**
 * What a repeated group replaces. Moved blocks that hold such replacements are a group of their own.
 */
replacements: Array<Replacement>, };

export type GroupKind = "moved" | "repeated" | "formatting" | "generated";

/**
 * A revert that waits for a turn to end, or that did and then went wrong.
 */
export type HeldRevert = { 
/**
 * `Undo` takes this, and cancels the revert or dismisses its problem.
 */
id: string, turn: number, target: Target, options: OperationOptions, 
/**
 * What it would have written and deleted when it was held.
 */
paths: Array<OsText>, 
/**
 * Null while it waits.
 */
problem: EngineError | null, };

export type HeldTask = { launch: Launch, 
/**
 * Why it has not started by itself. Null while the set-up runs.
 */
problem: string | null, };

export type HistoryUpdate = { conversation: string, 
/**
 * Whether these begin with a summary, which takes the place of all that is stored.
 */
replaces: boolean, 
/**
 * Each as JSON.
 */
messages: Array<string>, };

/**
 * Starts a program once the terminal `set_up` has succeeded, whether or not a client is still there.
 */
export type HoldTask = { session: SessionId, set_up: TerminalId, launch: Launch, size: Size | null, };

export type HtmlPreview = { 
/**
 * Sanitised, but its styles can name addresses: draw it only where nothing can be fetched.
 */
html: string, };

export type Hunk = { id: string, kind: HunkKind, 
/**
 * Counted from 1 as in a patch: with no lines, the line before. All four are 0 where there is no text.
 */
old_start: number, old_lines: number, new_start: number, new_lines: number, origins: Array<Origin>, ownership: Ownership, };

export type HunkKind = "lines" | "whole" | "mode" | "rename";

export type ImagePreview = { 
/**
 * By its content, whatever its name says.
 */
media_type: string, width: number, height: number, size: number, 
/**
 * A `data:` address, for the window alone. An image that is past a limit has none.
 */
address?: string, };

export type InputRisk = "safe" | "caution" | "dangerous";

/**
 * Stores a file that is about to be replaced, even an ignored one. It fails if the bytes cannot be kept.
 */
export type KeepBuiltinFile = { token: string, 
/**
 * Absolute, with no links in it.
 */
file: OsText, };

export type KeySource = "environment" | "keychain" | "store";

/**
 * A worktree that Belay made, and whose folder is still there.
 */
export type KnownWorktree = { path: OsText, project: OsText, 
/**
 * The one that was made with it.
 */
branch: string, 
/**
 * An open session in it, or else the newest. Null once all have been deleted.
 */
session: SessionId | null, 
/**
 * Whether it has outlived its sessions: none is open in it.
 */
is_left: boolean, };

export type Launch = { "type": "agent", name: string, prompt: string | null, 
/**
 * Further arguments, quoted as for a shell. Nothing in them is expanded.
 */
arguments?: string, } | { "type": "command", argv: Array<OsText>, } | { "type": "command_line", line: string, } | { "type": "tool", argv: Array<OsText>, 
/**
 * For its tab, in place of the program's name.
 */
title?: string, } | { "type": "shell" };

export type LeftOut = { path: OsText, 
/**
 * Such as "ignored by git".
 */
reason: string, 
/**
 * Whether a commit goes on without it only with `skip_conflicts`.
 */
is_conflict: boolean, };

export type LeftOutReason = "budget" | "unreadable" | "rebuildable";

/**
 * Lines that only continue an entry do not count.
 */
export type LevelCount = { level: LogLevel | null, count: number, };

/**
 * Removed and added lines, counted together.
 */
export type LineCounts = { changed: number, to_read: number, };

export type ListAgents = { 
/**
 * The caller's PATH, searched before the login shell's.
 */
path: OsText | null, 
/**
 * False replies at once with what is known, and `Event::Agents` follows.
 */
wait: boolean, 
/**
 * Forgets the cache and asks the login shell again.
 */
refresh: boolean, };

/**
 * The branches that a worktree could start from. Null outside a repository, and before its first commit.
 */
export type ListBranches = { folder: OsText, };

/**
 * The runs in one turn, oldest first.
 */
export type ListBuiltinRuns = { session: SessionId, turn: number, };

/**
 * The turns that have any.
 */
export type ListBuiltinTurns = { session: SessionId, };

export type ListCapabilities = { 
/**
 * The project. Without one, only the user's own skills are found.
 */
folder: OsText | null, 
/**
 * The caller's PATH, searched before the login shell's.
 */
path: OsText | null, 
/**
 * Whether to wait for the agents' versions.
 */
wait: boolean, };

/**
 * All of the session's, oldest first. An agent is not given those that are held.
 */
export type ListComments = { session: SessionId, };

export type ListDifferences = { versions: Versions, options: CompareOptions, };

/**
 * Every file, and every folder that is not protected, sorted by path.
 */
export type ListFiles = { session: SessionId, 
/**
 * Lists what is directly inside this unprotected folder instead.
 */
inside: OsText | null, };

/**
 * The files that were deleted or displaced in the last 30 days.
 */
export type ListRemoved = { 
/**
 * Only those of the workspaces around this folder, if there are any.
 */
near: OsText | null, 
/**
 * Only those whose full path holds this text, in any case.
 */
matching: string, };

export type ListSessions = Record<symbol, never>;

export type ListSettings = Record<symbol, never>;

/**
 * What is still pending of each hunk of a scope. Those of which nothing is are left out.
 */
export type ListStillPending = { session: SessionId, scope: TimelineRange, };

/**
 * Oldest first.
 */
export type ListSuggestions = { session: SessionId, only_pending: boolean, };

/**
 * What is not protected, sorted by path. A folder stands for its files if none of them is.
 */
export type ListUnprotected = { session: SessionId, 
/**
 * Whether to list, and spend up to half a second measuring, the folders that can be made again.
 */
rebuildable: boolean, };

/**
 * A file's stored versions, oldest first, ending with the file as it is now.
 */
export type ListVersions = { session: SessionId, path: OsText, };

/**
 * Oldest first.
 */
export type ListWorktrees = Record<symbol, never>;

export type ListedWorktree = { worktree: KnownWorktree, 
/**
 * Its paths are relative to the worktree. Null if there is a `problem`.
 */
state: Worktree | null, problem: string | null, };

/**
 * One loading of a skill or a tool into an agent.
 */
export type LoadId = number;

/**
 * Replies with each name's path in the workspace, if a check's output can mean only that file by it.
 */
export type LocateCheckFiles = { session: SessionId, names: Array<string>, };

/**
 * Replies with each name's path in the workspace, if it is a file there as seen from the terminal's folder.
 */
export type LocateFiles = { terminal: TerminalId, paths: Array<string>, };

export type LogLevel = "trace" | "debug" | "info" | "warn" | "error";

export type LogLine = { 
/**
 * Without escape codes.
 */
text: string, level: LogLevel | null, colors?: Array<ColorSpan>, };

export type LogPreview = { lines: Array<LogLine>, 
/**
 * Always 1.
 */
first_line: number, };

/**
 * Marks a changed file as seen for as long as it stays as it is. `Review::seen` lists them.
 */
export type MarkSeen = { session: SessionId, path: OsText, 
/**
 * The changes that were on show: it is `stale` if the file has others by now. Null removes the mark.
 */
hunks: Array<string> | null, };

export type MarkdownPreview = { 
/**
 * Sanitised.
 */
html: string, toc: Array<TocEntry>, };

/**
 * A paragraph, a list's item, a table's row or the like.
 */
export type MarkedBlock = { 
/**
 * Sanitised. An item comes in a list of its own, and a row in a table of its own.
 */
html: string, 
/**
 * What has changed in its source that `html` cannot show, as sanitised HTML.
 */
unseen: string | null, role: BlockRole, 
/**
 * How many lists are around it.
 */
depth: number, status: BlockStatus, 
/**
 * The id of the difference that it is part of.
 */
change: string | null, 
/**
 * Its first line in the new version, counted from 1.
 */
line: number | null, lines: number, };

export type MatchCapabilities = { folder: OsText, text: string, path: OsText | null, 
/**
 * Looks at the folders again, and waits a moment for embeddings. A client that asks at each key does not.
 */
wait: boolean, };

export type Media = { 
/**
 * It changes when the file does. Null where there is no file.
 */
stamp: string | null, 
/**
 * Null too if the stamp is the known one.
 */
preview: Preview | null, };

/**
 * A file in which the branch holds something that the user has not accepted.
 */
export type MergeBlocker = { path: OsText, 
/**
 * Such as "has lines that you reverted".
 */
reason: string, };

export type MergePreview = { 
/**
 * From the target to the merged result or, if there are `conflicts`, all that the branch changes.
 */
patches: Array<FilePatch>, conflicts: Array<OsText>, blockers: Array<MergeBlocker>, 
/**
 * Stands for the branch's files and the blockers.
 */
token: string, };

export type Message = { 
/**
 * Grows with each message of a session.
 */
id: MessageId, 
/**
 * Null for what was said outside any turn.
 */
turn: number | null, kind: MessageKind, 
/**
 * The tool's name, for a tool call.
 */
tool: string | null, text: string, at: number, };

/**
 * A message in a transcript.
 */
export type MessageId = number;

export type MessageKind = "prompt" | "reply" | "plan" | "tool" | "unprotected-edit" | "notice";

export type MessagePreview = { 
/**
 * Exactly what is pasted.
 */
text: string, tokens: number, 
/**
 * Of those, how many count against the budget.
 */
spent: number, budget: number, parts: Array<ContextPart>, suggestions: Array<CapabilityMatch>, programs: Array<NamedProgram>, problem: string | null, };

/**
 * All the execution counts, ids and metadata that differ, as one change.
 */
export type MetadataChange = { id: string, text: string, };

export type Method<Params, Reply> = { params: Params, reply: Reply, };

/**
 * Exists for its TypeScript declaration.
 */
export type Methods = { subscribe: Method<Subscribe, null>, stop_engine: Method<StopEngine, null>, doctor: Method<Doctor, Array<DoctorCheck>>, get_appearance: Method<GetAppearance, Appearance>, list_settings: Method<ListSettings, SettingsList>, set_setting: Method<SetSetting, null>, set_limits: Method<SetLimits, null>, list_agents: Method<ListAgents, AgentList>, add_agent: Method<AddAgent, Agent>, list_sessions: Method<ListSessions, SessionListing>, create_session: Method<CreateSession, Session>, cancel_opening: Method<CancelOpening, null>, start_demo: Method<StartDemo, Session>, update_session: Method<UpdateSession, null>, delete_session: Method<DeleteSession, null>, begin_run: Method<BeginRun, BegunRun>, end_run: Method<EndRun, null>, start_terminal: Method<StartTerminal, Terminal>, ask_second_opinion: Method<AskSecondOpinion, Terminal>, restart_terminal: Method<RestartTerminal, Terminal>, attach: Method<Attach, Attached>, resize_terminal: Method<ResizeTerminal, null>, set_colours: Method<SetColours, null>, read_terminal: Method<ReadTerminal, string>, send_message: Method<SendMessage, null>, stop_terminal: Method<StopTerminal, null>, close_terminal: Method<CloseTerminal, null>, resume_terminal: Method<ResumeTerminal, Terminal>, save_pasted: Method<SavePasted, OsText>, locate_files: Method<LocateFiles, Array<OsText | null>>, get_outbox: Method<GetOutbox, Outbox>, change_outbox: Method<ChangeOutbox, null>, list_comments: Method<ListComments, Array<ReviewComment>>, comment_on_lines: Method<CommentOnLines, ReviewComment>, get_draft: Method<GetDraft, Draft>, complete_path: Method<CompletePath, Array<OsText>>, get_transcript: Method<GetTranscript, Transcript>, render_messages: Method<RenderMessages, Array<string | null>>, search: Method<Search, SearchResults>, export: Method<Export, string>, save_export: Method<SaveExport, OsText>, get_brief: Method<GetBrief, string>, get_review: Method<GetReview, Review>, get_file_diff: Method<GetFileDiff, FileDiff>, get_overview: Method<GetOverview, Overview>, search_code: Method<SearchCode, CodeMatches>, find_symbol: Method<FindSymbol, Occurrences>, list_still_pending: Method<ListStillPending, Array<StillPending>>, get_patch: Method<GetPatch, OsText>, list_files: Method<ListFiles, Array<FileEntry>>, preview_file: Method<PreviewFile, Preview>, list_differences: Method<ListDifferences, Differences>, show_differences: Method<ShowDifferences, ComparisonPage>, read_media: Method<ReadMedia, Media>, read_page: Method<ReadPage, Page>, close_reader: Method<CloseReader, null>, repair: Method<Repair, Outcome>, decide: Method<Decide, Outcome>, undo: Method<Undo, Outcome>, redo: Method<Redo, Outcome>, restore: Method<Restore, Outcome>, claim_changes: Method<ClaimChanges, Outcome>, edit_lines: Method<EditLines, Outcome>, get_timeline: Method<GetTimeline, Array<TimelineEntry>>, get_blame: Method<GetBlame, Blame>, list_versions: Method<ListVersions, Array<Version>>, compare_versions: Method<CompareVersions, FileDiff>, save_version: Method<SaveVersion, OsText>, read_version: Method<ReadVersion, string>, get_file_history: Method<GetFileHistory, Array<StoredFile>>, list_removed: Method<ListRemoved, RemovedFiles>, relocate: Method<Relocate, OsText>, list_unprotected: Method<ListUnprotected, Array<Unprotected>>, protect: Method<Protect, null>, cancel_storing: Method<CancelStoring, null>, get_storage: Method<GetStorage, Storage>, collect_garbage: Method<CollectGarbage, number>, list_suggestions: Method<ListSuggestions, Array<Suggestion>>, decide_suggestion: Method<DecideSuggestion, Suggestion>, get_suggestion: Method<GetSuggestion, Suggestion>, get_sandbox: Method<GetSandbox, Sandbox>, get_sandbox_command: Method<GetSandboxCommand, Array<OsText>>, list_capabilities: Method<ListCapabilities, Catalogue>, match_capabilities: Method<MatchCapabilities, CapabilityMatches>, change_capabilities: Method<ChangeCapabilities, null>, get_context: Method<GetContext, Context>, preview_message: Method<PreviewMessage, MessagePreview>, get_builtin_setup: Method<GetBuiltinSetup, BuiltinSetup>, set_builtin_setup: Method<SetBuiltinSetup, null>, get_builtin_key: Method<GetBuiltinKey, string | null>, find_builtin_session: Method<FindBuiltinSession, SessionId | null>, get_builtin_history: Method<GetBuiltinHistory, Array<string>>, begin_builtin_run: Method<BeginBuiltinRun, BegunBuiltinRun>, note_builtin: Method<NoteBuiltin, null>, keep_builtin_file: Method<KeepBuiltinFile, null>, end_builtin_round: Method<EndBuiltinRound, Array<OsText>>, end_builtin_run: Method<EndBuiltinRun, null>, list_builtin_turns: Method<ListBuiltinTurns, Array<number>>, list_builtin_runs: Method<ListBuiltinRuns, Array<BuiltinRun>>, get_project: Method<GetProject, Project>, approve_project: Method<ApproveProject, null>, list_branches: Method<ListBranches, Branches | null>, create_in_worktree: Method<CreateInWorktree, Session>, start_first_task: Method<StartFirstTask, Terminal | null>, discard_session: Method<DiscardSession, null>, hold_task: Method<HoldTask, null>, release_task: Method<ReleaseTask, null>, list_worktrees: Method<ListWorktrees, Array<ListedWorktree>>, reopen_worktree: Method<ReopenWorktree, Session>, remove_worktree: Method<RemoveWorktree, RemovedWorktree>, get_commit_draft: Method<GetCommitDraft, CommitDraft | null>, commit: Method<Commit, Committed>, get_worktree: Method<GetWorktree, Worktree | null>, preview_merge: Method<PreviewMerge, MergePreview | null>, finish: Method<Finish, Finished>, cancel_finish: Method<CancelFinish, null>, dismiss_finish: Method<DismissFinish, null>, get_checks: Method<GetChecks, Checks>, read_check: Method<ReadCheck, Array<StyledText> | null>, locate_check_files: Method<LocateCheckFiles, Array<OsText | null>>, format_check_report: Method<FormatCheckReport, string>, stop_check: Method<StopCheck, null>, run_check: Method<RunCheck, CheckId>, save_check: Method<SaveCheck, null>, save_and_run_check: Method<SaveAndRunCheck, null>, send_check_failure: Method<SendCheckFailure, null>, mark_seen: Method<MarkSeen, null>, open_in_editor: Method<OpenInEditor, Terminal | null>, open_in_application: Method<OpenInApplication, OsText>, };

export type ModelChoice = { provider: Provider, 
/**
 * Null for the provider's own address.
 */
base_url: string | null, model: string, };

/**
 * A program on PATH that could be probed.
 */
export type NamedProgram = { name: string, path: OsText, reason: string, };

/**
 * Adds to the transcript what no hook tells.
 */
export type NoteBuiltin = { token: string, note: BuiltinNote, };

export type NotebookCell = { 
/**
 * `code`, `markdown` or `raw`.
 */
type: string, source: string, outputs: Array<CellOutput>, 
/**
 * Its execution count.
 */
count: number | null, 
/**
 * For the window: its Markdown, sanitised.
 */
html?: string, pictures?: { [key in string]: string }, };

export type NotebookChanges = { language: string, cells: Array<ComparedCell>, metadata: MetadataChange | null, };

export type NotebookPreview = { 
/**
 * Of its code, such as `python`.
 */
language: string, cells: Array<NotebookCell>, };

/**
 * A line that defines or uses a name.
 */
export type Occurrence = { path: OsText, 
/**
 * From 1.
 */
line: number, 
/**
 * The start of the line, without its indentation.
 */
text: string, 
/**
 * The kind of symbol, if this is a definition.
 */
defines: string | null, };

export type Occurrences = { 
/**
 * Definitions first.
 */
occurrences: Array<Occurrence>, 
/**
 * Whether the search stopped at a limit.
 */
more: boolean, };

/**
 * Hands a version to the desktop, unless that could run it. Replies with the file or the copy that was opened.
 */
export type OpenInApplication = { versions: Versions, age: WhichVersion, };

/**
 * Replies with the terminal of an editor that needs one.
 */
export type OpenInEditor = { session: SessionId, 
/**
 * Relative to the workspace.
 */
path: OsText, 
/**
 * Counted from 1.
 */
line: number | null, size: Size | null, };

/**
 * A folder whose first snapshot is being taken.
 */
export type OpeningProgress = { 
/**
 * As it was given to `CreateSession`.
 */
folder: OsText, 
/**
 * Still counting while `saved` is null.
 */
files: number, bytes: number, saved: number | null, saved_bytes: number, };

export type OperationKind = "accept" | "revert" | "repair" | "restore" | "mine" | "edit";

export type OperationOptions = { dry_run: boolean, 
/**
 * The token of a dry run.
 */
expect: string | null, 
/**
 * Takes outside and other sessions' hunks too, and reverts shared ones.
 */
others: boolean, 
/**
 * Goes on without the files that are in conflict or stale.
 */
skip_conflicts: boolean, 
/**
 * A dry run that does not fail at conflicts, but describes them in `Outcome::conflicts`.
 */
explain?: boolean, 
/**
 * Answers to the conflict regions that such a run described. An answer can bring out a further conflict region.
 */
choices?: Array<ConflictChoice>, 
/**
 * Where a branch has moved again since the turn, keeps the lost commits on a new branch.
 */
keep_commits?: boolean, 
/**
 * For a revert while a turn of the session is open: checks it now, and carries it out when that turn ends.
 */
after_turn?: boolean, };

export type Origin = { "type": "turn", number: number, } | { "type": "earlier" } | { "type": "other" } | { "type": "outside" } | { "type": "git" } | { "type": "operation" } | { "type": "edit" };

/**
 * A path, argument or variable, which need not be UTF-8.
 *
 * On the wire it is a string in which each stray byte is a NUL and two hex digits. No such value can hold a NUL of
 * its own, so ordinary names travel as they are.
 */
export type OsText = string;

/**
 * Each list is oldest first.
 */
export type Outbox = { queue: Array<QueuedMessage>, 
/**
 * Those that go with the next message.
 */
comments: Array<ReviewComment>, notes: Array<RevertNote>, 
/**
 * The terminals whose agent is handed the comments and notes with a prompt that is typed there.
 */
hooked: Array<TerminalId>, };

export type OutboxChange = { "type": "save_draft", text: string, } | { "type": "queue", terminal: TerminalId, text: string, } | { "type": "queue_with", terminal: TerminalId, text: string, choices: ContextChoices, } | { "type": "paste", terminal: TerminalId, } | { "type": "pause", id: QueuedId, } | { "type": "edit", id: QueuedId, text: string, } | { "type": "send", id: QueuedId, terminal: TerminalId, } | { "type": "remove", id: QueuedId, } | { "type": "add_comment", anchor: CommentAnchor, text: string, } | { "type": "edit_comment", id: CommentId, text: string, } | { "type": "remove_comment", id: CommentId, } | { "type": "resolve_comment", id: CommentId, } | { "type": "reopen_comment", id: CommentId, } | { "type": "send_comment", id: CommentId, } | { "type": "drop_note", id: StepId, };

export type Outcome = { 
/**
 * Null for a dry run, and when there was nothing to do. For a revert that waits, its `HeldRevert::id`.
 */
operation: string | null, 
/**
 * Such as "Reverted 1 change in src/a.rs".
 */
summary: string, written: Array<OsText>, deleted: Array<OsText>, 
/**
 * Paths in the target that still have changes.
 */
left: Array<OsText>, 
/**
 * Sentences that the user has to read: what could not be taken back and why, and what was done in git.
 */
notes: Array<string>, token: string, conflicts: Array<Conflict>, 
/**
 * Empty unless it is a restore.
 */
work: Array<OverwrittenWork>, 
/**
 * For a dry run: the pending files that only agents' edit tools have changed.
 */
by_tools: Array<OsText>, };

export type OutputKind = "stdout" | "stderr" | "result" | "error";

export type OutputsChange = { id: string, old: Array<CellOutput>, };

/**
 * `read` and the groups' places together hold each removed and added line exactly once.
 */
export type Overview = { lines: LineCounts, read: Array<Place>, groups: Array<Group>, flags: Array<Flag>, symbols: Array<SymbolChange>, packages: Array<PackageChange>, 
/**
 * In reading order: source, tests, docs, generated files.
 */
files: Array<OverviewFile>, 
/**
 * Lines in `read` that were edited while the lines around them moved.
 */
edits_in_moves: Array<EditInMove>, 
/**
 * The names to search the project for, to find the `still-used` flags. Clients get none.
 */
gone: Array<GoneDefinition>, 
/**
 * Why groups or flags may be missing.
 */
problem: string | null, };

export type OverviewFile = { 
/**
 * Its new name, or its old one if it was deleted.
 */
path: OsText, 
/**
 * Set if it was renamed.
 */
old_path: OsText | null, role: FileRole, lines: LineCounts, 
/**
 * Why it was simply left to read, if it is past a limit.
 */
limit: string | null, 
/**
 * In the order of the new version. The last one that holds a line is its enclosing symbol.
 */
scopes: Array<Scope>, 
/**
 * Those that its lines were counted in.
 */
hunks: Array<string>, };

/**
 * Whose work a restore overwrites in one file.
 */
export type OverwrittenWork = { path: OsText, origins: Array<Origin>, };

export type Ownership = "own" | "shared" | "outside" | "other";

export type PackageChange = { 
/**
 * The lock file.
 */
path: OsText, name: string, old: string | null, new: string | null, };

export type Page = { 
/**
 * The position of the first of `rows`.
 */
first: number, rows: Array<PageRow>, 
/**
 * How many rows the query shows, and how many the file has, so far.
 */
shown: number, total: number, matches: number, found: FoundRow | null, 
/**
 * The lines before these are still being counted, so the page stands alone and has no numbers.
 */
provisional: boolean, 
/**
 * Null once the file has been read. Until then, asking again gives more.
 */
work: PageProgress | null, size: number, form: PageKind, change: ChangedRows | null, origin: PageOrigin, problems: Array<PreviewProblem>, };

export type PageChanges = { "kind": "table" } & TableChanges | { "kind": "tree" } & TreeChanges | { "kind": "document" } & DocumentChanges | { "kind": "notebook" } & NotebookChanges | { "kind": "workbook" } & WorkbookChanges | { "kind": "pdf" } & PdfChanges;

export type PageKind = { "kind": "lines", levels: Array<LevelCount>, } | { "kind": "table" } & PagedTable | { "kind": "binary" };

export type PageOrigin = "disk" | "store" | "gone";

export type PageProgress = { task: PageTask, 
/**
 * From 0 to 1.
 */
done: number, };

export type PageRequest = { 
/**
 * Counted from 0 among the rows or values that are shown. Null starts near the first change.
 */
first: number | null, count: number, 
/**
 * Whether what has not changed is shown too.
 */
unchanged: boolean, 
/**
 * Counted from 0 among the sheets that differ.
 */
sheet?: number, };

export type PageRow = { index: number, 
/**
 * From 1. The pieces of an overlong line share theirs.
 */
number: number | null, 
/**
 * A line is one cell, without its escape codes.
 */
cells: Array<string>, 
/**
 * Some text was left out, where a cell has "…".
 */
clipped: boolean, 
/**
 * A stack trace has the level of the line above it.
 */
level: LogLevel | null, colors: Array<ColorSpan>, 
/**
 * Each with its column.
 */
formulas: Array<[number, string]>, };

export type PageTask = "counting" | "levels" | "searching" | "sorting";

/**
 * The sheets of a file that is being paged through.
 */
export type PagedBook = { sheets: Array<string>, 
/**
 * Which of them the page is from. All that follows is about that one.
 */
sheet: number, schema: string | null, 
/**
 * Such as that it is hidden, or why it has no rows.
 */
note: string | null, has_formulas: boolean, 
/**
 * Whether the file names its columns, so that there is no header to choose.
 */
has_schema_names: boolean, };

export type PagedColumn = { name: string | null, 
/**
 * Of its widest cell, in characters.
 */
width: number, kind: ColumnKind, };

export type PagedTable = { delimiter: string, has_header: boolean, 
/**
 * Title rows above the header.
 */
preamble: Array<Array<string>>, columns: Array<PagedColumn>, 
/**
 * Why the table cannot be sorted.
 */
unsortable: string | null, book: PagedBook | null, };

export type PatchLine = { kind: PatchLineKind, text: string, old: number | null, new: number | null, };

export type PatchLineKind = "note" | "context" | "added" | "removed";

export type PatchPreview = { files: Array<PatchedFile>, };

export type PatchedFile = { path: string, added: number, removed: number, 
/**
 * Where a renamed or copied file came from.
 */
old_path: string | null, 
/**
 * What the patch says besides lines, such as "New file" or "Binary".
 */
notes: Array<string>, 
/**
 * The subject of the mail that begins with this file.
 */
subject: string | null, lines: Array<PatchLine>, };

export type PdfChanges = { 
/**
 * Those that differ.
 */
pages: Array<ComparedPage>, };

/**
 * The most that it is known to do.
 */
export type Permission = "instructions" | "commands" | "unattended";

/**
 * A run of lines. With no lines, it is the position before line `start`.
 */
export type Place = { 
/**
 * The file's name on that side.
 */
path: OsText, side: PlaceSide, 
/**
 * From 1.
 */
start: number, lines: number, };

/**
 * Removed lines and the added lines that they became, to be decided together. Either may be empty.
 */
export type PlacePair = { old: Place, new: Place, };

export type PlaceSide = "old" | "new";

export type PlacedWord = { text: string, area: Area, };

/**
 * Keep it out of `serde_json::Value`, which rounds the numbers of a tree and sorts its keys.
 */
export type Preview = { truncated: boolean, problems: Array<PreviewProblem>, } & ({ "kind": "markdown" } & MarkdownPreview | { "kind": "table" } & TablePreview | { "kind": "tree" } & TreePreview | { "kind": "notebook" } & NotebookPreview | { "kind": "workbook" } & WorkbookPreview | { "kind": "document" } & DocumentPreview | { "kind": "page" } & DrawnPage | { "kind": "log" } & LogPreview | { "kind": "patch" } & PatchPreview | { "kind": "image" } & ImagePreview | { "kind": "html" } & HtmlPreview | { "kind": "text" } & TextPreview | { "kind": "binary" } & BinaryPreview);

/**
 * The newer version or, if the file has been deleted, the older.
 */
export type PreviewFile = { session: SessionId, path: OsText, options: PreviewOptions, scope?: TimelineRange, };

/**
 * What a worktree's branch would bring into its target. Null for a session in place.
 */
export type PreviewMerge = { session: SessionId, 
/**
 * The commit that is to come first, if any. It is taken to skip its conflicts.
 */
commit: FinishCommit | null, };

/**
 * What a message from the box would be, were it sent now.
 */
export type PreviewMessage = { terminal: TerminalId, text: string, choices: ContextChoices, 
/**
 * True asks for no suggestions, so the text goes to no embeddings endpoint.
 */
parts_only?: boolean, };

export type PreviewOptions = { 
/**
 * Rows or lines.
 */
limit: number | null, encoding: string | null, delimiter?: string, 
/**
 * Whether a table's first row names its columns.
 */
header?: boolean, 
/**
 * A tree's documents come as strings of JSON, because JavaScript would round
 * their numbers and reorder their keys.
 */
for_window: boolean, 
/**
 * Draws one page of a PDF.
 */
page?: WantedPage, };

export type PreviewProblem = { code: ProblemCode, 
/**
 * Names the line, where there is one.
 */
message: string, };

export type ProblemCode = "encoding" | "syntax" | "limit";

export type Project = { 
/**
 * Where the settings file is, or would be.
 */
file: OsText, commands: ProjectCommands, 
/**
 * Whether the commands may run. True when there are none.
 */
approved: boolean, 
/**
 * The ignored files that a new worktree gets, relative to the settings file.
 */
copy: Array<string>, 
/**
 * A mistake in the file, with its line. The file then counts as empty.
 */
problem: string | null, };

/**
 * All that an approval covers.
 */
export type ProjectCommands = { check: string | null, check_after_turn: boolean, setup: string | null, };

/**
 * Protects this file or folder from now on, as it is found. Replies once it is stored.
 */
export type Protect = { session: SessionId, path: OsText, };

export type Protection = { files: number, 
/**
 * Files and folders that `ListFiles` marks as not protected.
 */
unprotected: number, 
/**
 * The git branch, if the workspace is on one.
 */
branch: string | null, 
/**
 * Why changes may not show by themselves: the watcher failed, the folder is gone or the disk is full.
 */
notice: string | null, 
/**
 * Whether the folder is gone from its place.
 */
is_missing: boolean, 
/**
 * Listed losses, and turns that made work in git unreachable.
 */
losses: number, 
/**
 * Set while large files are being stored.
 */
storing: StoringProgress | null, };

/**
 * A kind of API, which other servers may offer too.
 */
export type Provider = "openai" | "anthropic";

export type QueueState = "waiting" | "behind_typing" | "paused" | "sending" | "pasted" | "held";

/**
 * A message that waits to be sent.
 */
export type QueuedId = number;

export type QueuedMessage = { id: QueuedId, text: string, 
/**
 * The comments and notes that were pasted with it.
 */
attached: string, 
/**
 * Null while it is held.
 */
terminal: TerminalId | null, state: QueueState, 
/**
 * Why it is held, if not because its agent has gone.
 */
refusal?: string, };

/**
 * Replies with its output, or null once that is no longer kept.
 */
export type ReadCheck = { session: SessionId, run: CheckId, };

/**
 * One version of an image, a page or a style sheet.
 */
export type ReadMedia = { versions: Versions, age: WhichVersion, encoding: string | null, page?: WantedPage, 
/**
 * The stamp of the answer that the caller has.
 */
known: string | null, };

/**
 * The newer version or, if the file has been deleted, the older.
 */
export type ReadPage = { 
/**
 * Any number that the client chooses. What has been learnt of the file is kept under it until it is closed.
 */
reader: number, versions: Versions, options: CompareOptions, wanted: RowRequest, };

/**
 * Scrollback and screen as text.
 */
export type ReadTerminal = { terminal: TerminalId, };

/**
 * Replies with a version's next bytes in base64, and with none at its end.
 */
export type ReadVersion = { content: string, offset: number, };

export type RecordedRound = { round: Round, 
/**
 * Opens its changes as a diff. Null if it made none.
 */
scope: TimelineRange | null, changed: number, };

export type RecordedTurn = { number: number, started_at: number, 
/**
 * Null while it is open.
 */
ended_at: number | null, 
/**
 * How many files it wrote to, as of the latest snapshot.
 */
changed: number, 
/**
 * The first few of them.
 */
paths: Array<OsText>, 
/**
 * Whether a revert of the turn stands.
 */
reverted: boolean, };

/**
 * Does again what the latest `Undo` took back, unless there has been an operation since.
 */
export type Redo = { session: SessionId, options: OperationOptions, };

/**
 * Starts the held task now, or forgets it. With none held, it does nothing.
 */
export type ReleaseTask = { session: SessionId, start: boolean, };

/**
 * Points the session's workspace at the folder's new place, and replies with its canonical path.
 */
export type Relocate = { session: SessionId, 
/**
 * Absolute, or starting with `~`.
 */
to: OsText, };

/**
 * It is `busy` while a session is open in it, and a `conflict` while it holds files that would be lost.
 */
export type RemoveWorktree = { path: OsText, 
/**
 * The uncommitted and ignored paths that may go with it.
 */
discard: Array<OsText>, env: Array<[OsText, OsText]> | null, };

export type RemovedFile = { file: StoredFile, 
/**
 * Whether its workspace is there, and nothing is at its path or in the way.
 */
can_put_back: boolean, };

export type RemovedFiles = { 
/**
 * Newest first.
 */
files: Array<RemovedFile>, 
/**
 * Whether there are more than these.
 */
more: boolean, };

export type RemovedWorktree = { 
/**
 * Its branch, if that stays because it is not merged.
 */
kept_branch: string | null, };

/**
 * Replies with each message as sanitised HTML, or null where it is better shown as it was written.
 */
export type RenderMessages = { messages: Array<MessageId>, };

/**
 * Reopens its newest session, or creates one, and replies with that.
 */
export type ReopenWorktree = { path: OsText, };

/**
 * Keeps a file's edits, and gives it back its line endings, byte order mark, encoding, final newline and mode.
 */
export type Repair = { session: SessionId, path: OsText, 
/**
 * That of the baseline, if it is not UTF-8 and has no byte order mark.
 */
encoding: string | null, options: OperationOptions, };

export type Replacement = { old: string, new: string, };

export type ResizeTerminal = { terminal: TerminalId, size: Size, };

/**
 * Starts an exited terminal's command anew, in a new terminal that takes its place.
 */
export type RestartTerminal = { terminal: TerminalId, size: Size | null, };

/**
 * Puts the protected files back as they were after a turn. Turn 0 is just before turn 1.
 */
export type Restore = { session: SessionId, turn: number, options: OperationOptions, };

/**
 * Continues an exited agent's own conversation, in the same terminal. It replies once the agent has settled,
 * and fails if the agent does.
 */
export type ResumeTerminal = { terminal: TerminalId, 
/**
 * Null stands for the login shell's.
 */
env: Array<[OsText, OsText]> | null, size: Size | null, };

export type RevertNote = { id: StepId, summary: string, 
/**
 * The files and lines, as the agent will read them. Empty if the news is that a revert was undone.
 */
details: string, };

export type Review = { 
/**
 * Own, shared and outside changes: the losses, and then the rest, each sorted by path.
 */
changes: Array<Change>, 
/**
 * Oldest first.
 */
turns: Array<Turn>, 
/**
 * What `Undo` would take back, such as "Reverted 1 change in src/a.rs".
 */
undo: string | null, 
/**
 * What `Redo` would do again.
 */
redo: string | null, 
/**
 * The pending files that the user has marked as seen, and that have not changed since.
 */
seen: Array<OsText>, 
/**
 * Those that have changed since.
 */
changed_since_seen: Array<OsText>, 
/**
 * The turns that made work in git unreachable, and are neither reverted nor accepted. Oldest first.
 */
git_losses: Array<GitLoss>, 
/**
 * Oldest first.
 */
held: Array<HeldRevert>, };

export type ReviewComment = { id: CommentId, anchor: CommentAnchor, text: string, 
/**
 * Whether the quoted text has been changed or removed since. The line is then where it used to be.
 */
gone: boolean, 
/**
 * The agent that wrote it. Null for the user.
 */
agent: string | null, state: CommentState, 
/**
 * Whether it is an agent's, and the user has not passed it on.
 */
is_held: boolean, 
/**
 * The turn that it was sent with, once that has begun.
 */
turn: number | null, };

export type Risk = "runs-commands" | "deletes" | "network" | "skip-permissions";

/**
 * One reply of the model's, and what was done about it.
 */
export type Round = { text: string, calls: Array<RoundCall>, 
/**
 * What was wrong with the reply as a whole.
 */
problem: string | null, model_ms: number, tools_ms: number, input_tokens: number, output_tokens: number, 
/**
 * Whether the server gave no figures, so that the tokens are Belay's guess.
 */
estimated: boolean, };

export type RoundCall = { tool: string, 
/**
 * The command, the path or the question.
 */
detail: string, risk: string | null, 
/**
 * As the model got it.
 */
result: string, 
/**
 * The class of a command's failure, or `refused`, `declined`, `malformed`, `interrupted` or `error`.
 */
failure: string | null, };

export type RowQuery = { 
/**
 * Found literally, in any letter case.
 */
text: string, only_matches: boolean, 
/**
 * With none, every line is shown. Null stands for the lines that have no level.
 */
levels: Array<LogLevel | null>, sort: RowSort | null, 
/**
 * Of a workbook, counted from 0.
 */
sheet?: number, 
/**
 * Shows formulas in place of their results.
 */
formulas?: boolean, };

export type RowRequest = { query: RowQuery, 
/**
 * Pauses the search or the sort.
 */
halted: boolean, first: number, count: number, 
/**
 * Once it is found, the page lies around it instead.
 */
goal: RowTarget | null, 
/**
 * For copying: long lines and cells are not cut short.
 */
whole: boolean, };

export type RowSort = { column: number, descending: boolean, };

export type RowTarget = { "type": "opening" } | { "type": "end" } | { "type": "row", index: number, } | { "type": "match", from: number | null, back: boolean, } | { "type": "error", from: number | null, back: boolean, };

/**
 * Replies once it has begun. It takes the place of one that is running.
 */
export type RunCheck = { session: SessionId, 
/**
 * A line for `/bin/sh`, which becomes the session's own check.
 */
command: string | null, env: Array<[OsText, OsText]> | null, };

export type RunStatistics = { 
/**
 * The model's time and the tools' in each round.
 */
round_ms: Array<number>, tools: { [key in string]: number }, failures: { [key in string]: number }, 
/**
 * The size of the last request and its reply.
 */
context_tokens: number, input_tokens: number, output_tokens: number, estimated: boolean, };

export type RunStatus = "done" | "round-limit" | "repeated" | "needs-human" | "failed";

export type Sandbox = { 
/**
 * Why it cannot start on this machine, with the way forward.
 */
problem: string | null, };

/**
 * As `SaveCheck`, and runs the check unless another command in the file still needs approval.
 */
export type SaveAndRunCheck = { session: SessionId, command: string, after_turn: boolean, };

/**
 * Writes the check into the project's settings file and approves it. The session then goes by that.
 */
export type SaveCheck = { session: SessionId, command: string, after_turn: boolean, };

/**
 * Writes an export to a new file, and replies with its full path. It never replaces one.
 */
export type SaveExport = { export: Export, 
/**
 * Absolute, starting with `~`, or relative to the workspace.
 */
to: OsText, };

/**
 * Keeps a pasted image as a file outside the workspace, and replies with its path.
 */
export type SavePasted = { session: SessionId, base64: string, };

/**
 * Writes a version to a new file, with any folders that it needs, and replies with its full path. It never
 * replaces one.
 */
export type SaveVersion = { workspace: OsText, content: string, 
/**
 * Absolute, starting with `~`, or relative to the workspace.
 */
to: OsText, };

/**
 * The lines of a definition.
 */
export type Scope = { name: string, kind: string, 
/**
 * From 1.
 */
start: number, lines: number, };

/**
 * Looks in every session's title, description, messages and changed paths.
 */
export type Search = { text: string, limit: number, };

export type SearchArea = "changes" | "project";

export type SearchCode = { session: SessionId, 
/**
 * Case matters only if it has a capital.
 */
text: string, within: SearchArea, 
/**
 * Whose changes to search. The project is always searched as it is now.
 */
scope?: TimelineRange, is_regex?: boolean, };

export type SearchHit = { session: SessionId, title: string, turn: number | null, place: SearchLocation, at: number, 
/**
 * These three make one line.
 */
before: string, matched: string, after: string, };

export type SearchLocation = { "type": "title" } | { "type": "description" } | { "type": "message", id: MessageId, kind: MessageKind, } | { "type": "path", path: OsText, };

export type SearchResults = { 
/**
 * Titles first, then the newest first.
 */
found: Array<SearchHit>, 
/**
 * Whether the limit left any out.
 */
more: boolean, };

/**
 * Queues the report of a failed run as a message to an agent.
 */
export type SendCheckFailure = { session: SessionId, run: CheckId, terminal: TerminalId, };

/**
 * Submits a message. To an agent it waits, and replies, once the agent is no longer working.
 */
export type SendMessage = { terminal: TerminalId, text: string, 
/**
 * False pastes the text and leaves the Enter to the user.
 */
submit: boolean, };

export type Session = { id: SessionId, title: string, description: string, workspace: OsText, 
/**
 * The workspace or, for a worktree that Belay made, the folder that it was made from.
 */
project: OsText, 
/**
 * The branch that was made with its worktree. Null for a session in place.
 */
branch: string | null, status: SessionStatus, 
/**
 * Whether its worktree has been removed, after which it can only be read.
 */
has_lost_worktree: boolean, 
/**
 * What git's post-checkout hook printed, if it failed as the worktree was made.
 */
hook_failure: string | null, 
/**
 * What waits for the worktree's set-up.
 */
held_task: HeldTask | null, 
/**
 * How a finish is going, or how it went until that is dismissed.
 */
finish: FinishState | null, 
/**
 * Whether a revert that waited for a turn went wrong, and that has not been dismissed.
 */
has_failed_revert: boolean, 
/**
 * The run under way, the newest on the files as they are, or else the newest. Null once it is completed.
 */
check: CheckRun | null, 
/**
 * That of the agent that most needs attention, or `exited` with none running.
 */
activity: Activity, 
/**
 * Files with own or shared changes, and turns that are flagged for what they did in git.
 */
to_review: number, 
/**
 * Suggestions for the shell that wait for the user.
 */
suggestions: number, 
/**
 * Oldest first.
 */
terminals: Array<Terminal>, protection: Protection, 
/**
 * Whether the agents and runs that start from now on are confined.
 */
sandbox: boolean, 
/**
 * Milliseconds since 1970, like every time on the wire.
 */
created_at: number, 
/**
 * The latest turn's start or end, else the session's creation.
 */
active_at: number, 
/**
 * When the latest turn ended. Null while it is open, and before the first.
 */
finished_at: number | null, };

export type SessionId = string;

export type SessionListing = { 
/**
 * Oldest first.
 */
sessions: Array<Session>, 
/**
 * Newest first.
 */
recent_folders: Array<OsText>, opening: Array<OpeningProgress>, 
/**
 * Those that have outlived their sessions, oldest first.
 */
left_worktrees: Array<KnownWorktree>, 
/**
 * The engine user's home folder, for shortening paths.
 */
home: OsText, };

export type SessionStatus = "active" | "paused" | "failed" | "completed";

export type SetBuiltinSetup = { choice: ModelChoice, 
/**
 * Null leaves the key for that address as it is, and an empty one forgets it.
 */
key: string | null, };

/**
 * The window's colours, which programs ask for to choose a light or a dark look.
 */
export type SetColours = { foreground: [number, number, number], background: [number, number, number], };

/**
 * Changes numeric settings. One that is lowered can expire history for good, so it is set after the others.
 */
export type SetLimits = { limits: Array<SetSetting>, };

/**
 * As `belay config KEY VALUE` does.
 */
export type SetSetting = { key: string, value: string, };

/**
 * Its values are as `SetSetting` takes them.
 */
export type Setting = { key: string, value: string, default: string, };

export type SettingsList = { file: OsText, settings: Array<Setting>, 
/**
 * A mistake in the file, with its line. Nothing can be changed meanwhile.
 */
problem: string | null, };

export type SheetPreview = { name: string, header: Array<string> | null, 
/**
 * As the workbook formats them. A formula that has never been calculated stands for its result.
 */
rows: Array<Array<string>>, 
/**
 * Title rows above the header.
 */
preamble: Array<Array<string>>, formulas: Array<Formula>, schema: string | null, note: string | null, };

/**
 * The engine keeps the comparison, so a further page costs no more parsing.
 */
export type ShowDifferences = { versions: Versions, options: CompareOptions, page: PageRequest, 
/**
 * Set when reading ahead: versions that together are larger than this are not compared.
 */
most_bytes: number | null, };

export type ShownFile = { path: OsText, ids: Array<string>, };

export type Side = { "type": "absent" } | { "type": "text", text: string, mode: number, } | { "type": "binary", size: number, mode: number, } | { "type": "large", size: number, mode: number, } | { "type": "link", target: OsText, } | { "type": "folder" } | { "type": "uncaptured", reason: string, };

export type Size = { cols: number, rows: number, };

export type SkillFile = { 
/**
 * An approval names this hash.
 */
digest: string, text: string, };

export type SourceChange = { id: string, lines: Array<PatchLine>, };

/**
 * Unpacks a sample project, opens a session on it and starts the scripted agent.
 */
export type StartDemo = Record<symbol, never>;

/**
 * Starts the program of a session that has just been created. If its worktree has a set-up, the task is held
 * until that has succeeded, and the reply is null.
 */
export type StartFirstTask = { session: SessionId, launch: Launch, size: Size | null, };

export type StartTerminal = { session: SessionId, launch: Launch, 
/**
 * Null stands for the login shell's.
 */
env: Array<[OsText, OsText]> | null, 
/**
 * Null stands for the workspace.
 */
folder: OsText | null, size: Size | null, 
/**
 * True confines it even if it is a shell, or the session's switch is off.
 */
sandbox?: boolean, };

/**
 * A snapshot or an operation. Later steps have greater ids.
 */
export type StepId = number;

export type StillPending = { 
/**
 * In the scope's diff.
 */
hunk: string, 
/**
 * The file's name now.
 */
path: OsText, 
/**
 * The pending hunks that hold what is left of it.
 */
ids: Array<string>, 
/**
 * Whether they hold nothing else.
 */
is_exact: boolean, };

/**
 * A stopped run leaves no result.
 */
export type StopCheck = { session: SessionId, };

/**
 * The engine exits after its reply. With live terminals it is `busy` unless forced.
 */
export type StopEngine = { force: boolean, };

/**
 * Ends the program and its children. The tab stays, with its last screen.
 */
export type StopTerminal = { terminal: TerminalId, };

export type Storage = { 
/**
 * The size of the store's files.
 */
bytes: number, 
/**
 * Content that several hold is counted for each.
 */
workspaces: Array<WorkspaceUse>, keep_days: number, max_bytes: number, };

/**
 * A version whose bytes the store holds. It outlives its session and its folder.
 */
export type StoredFile = { workspace: OsText, path: OsText, 
/**
 * As `Version::content`.
 */
content: string, size: number, at: number, 
/**
 * What wrote or removed it, in words.
 */
cause: string, };

export type StoringProgress = { bytes: number, saved_bytes: number, };

/**
 * A stretch of output in one style.
 */
export type StyledText = { text: string, 
/**
 * The nearest of the eight ANSI colours.
 */
color: number | null, bold: boolean, };

/**
 * Asks for events on this connection.
 */
export type Subscribe = Record<symbol, never>;

/**
 * Input that an agent would like typed into the user's shell.
 */
export type Suggestion = { id: SuggestionId, session: SessionId, 
/**
 * Who suggested it, such as `claude`.
 */
agent: string, 
/**
 * Exactly what is typed.
 */
input: string, 
/**
 * The same, for people to read.
 */
visible: Array<VisibleText>, explanation: string, was_edited: boolean, status: SuggestionStatus, risk: InputRisk, 
/**
 * Empty once it is decided, like `warnings`.
 */
reasons: Array<string>, 
/**
 * Why the shell may not take it for a command of its own.
 */
warnings: Array<string>, 
/**
 * Where it goes. Null when a shell would have to be opened.
 */
shell: TerminalId | null, 
/**
 * Changes with the input, the risk, the warnings and the shell.
 */
version: string, };

export type SuggestionChoice = { "type": "approve", version: string, is_confirmed: boolean, } | { "type": "edit", input: string, } | { "type": "deny" };

export type SuggestionId = string;

export type SuggestionStatus = "pending" | "approved" | "denied";

export type SymbolChange = { path: OsText, name: string, kind: string, change: SymbolChangeKind, 
/**
 * From 1, on the new side unless it was deleted.
 */
line: number, 
/**
 * The class, type or suite that it is part of.
 */
owner: string | null, 
/**
 * Set if it was moved or renamed.
 */
from: SymbolOrigin | null, 
/**
 * Whether more than its name, place and members changed.
 */
is_edited: boolean, };

export type SymbolChangeKind = "added" | "deleted" | "modified" | "moved" | "renamed";

export type SymbolOrigin = { path: OsText, name: string, line: number, };

export type TableChanges = { delimiter: string, has_header: boolean, 
/**
 * The columns that matched the rows. With none, likeness and order did.
 */
key: Array<string>, facts: Array<WholeTableChange>, 
/**
 * Those of both versions.
 */
columns: Array<ComparedColumn>, 
/**
 * Rows, in the whole table.
 */
modified: number, added: number, deleted: number, 
/**
 * As asked, and also when no row has changed.
 */
shows_unchanged: boolean, 
/**
 * How many rows there are to show.
 */
total: number, 
/**
 * The place of the first of `rows` among those.
 */
first: number, rows: Array<ComparedRow>, 
/**
 * The places of the nearest changed rows that are not on this page.
 */
previous: number | null, next: number | null, };

export type TablePreview = { delimiter: string, header: Array<string> | null, rows: Array<Array<string>>, 
/**
 * Title rows above the header.
 */
preamble: Array<Array<string>>, };

export type Target = { "type": "all" } | { "type": "paths", paths: Array<OsText>, } | { "type": "hunks", ids: Array<string>, options?: CompareOptions, } | { "type": "shown", files: Array<ShownFile>, } | { "type": "turn", number: number, } | { "type": "lines", id: string, old: Array<number>, new: Array<number>, };

export type Terminal = { id: TerminalId, session: SessionId, 
/**
 * For its tab, such as `claude` or `bash`.
 */
title: string, command: Array<OsText>, is_shell: boolean, 
/**
 * Whether it was started in the sandbox.
 */
is_confined: boolean, 
/**
 * Whether an agent runs in it now, which in a shell is a known one that the user has typed.
 */
has_agent: boolean, activity: Activity, 
/**
 * 128+n for a signal. Null while it runs, and when the engine died under it.
 */
exit: number | null, 
/**
 * How many times it has been resumed. A viewer attaches anew when this changes.
 */
resumes: number, 
/**
 * Whether it has exited, and its conversation can be continued.
 */
can_resume: boolean, 
/**
 * What the user should know of its hooks.
 */
notice: string | null, 
/**
 * True if it gives a second opinion. It then counts as none of the session's agents.
 */
is_reviewer?: boolean, };

export type TerminalId = string;

export type TextPreview = { text: string, };

export type Theme = "system" | "light" | "dark";

export type TimelineEntry = { "type": "turn", turn: Turn, 
/**
 * Whether it changed any file.
 */
changed: boolean, 
/**
 * Whether a revert of all of the turn stands.
 */
reverted: boolean, 
/**
 * Whether one stands that left some of it.
 */
partly_reverted: boolean, expired: boolean, git: Array<GitEvent>, } | { "type": "outside", scope: TimelineRange, at: number, git: boolean, expired: boolean, events: Array<GitEvent>, } | { "type": "operation", number: StepId, kind: OperationKind, summary: string, scope: TimelineRange, at: number, undone: boolean, 
/**
 * Made by Belay itself. Undo passes over it.
 */
automatic: boolean, expired: boolean, };

/**
 * A stretch of the timeline that opens as a diff of its own.
 */
export type TimelineRange = { "type": "turn", number: number, } | { "type": "steps", first: StepId, last: StepId, } | { "type": "since_seen" };

export type TocEntry = { level: number, text: string, id: string, };

export type TraceEntry = { at: number, reason: string, };

/**
 * Both oldest first.
 */
export type Transcript = { turns: Array<RecordedTurn>, messages: Array<Message>, };

export type TreeChange = { id: string, kind: ChangeKind, 
/**
 * Its first row.
 */
row: number, 
/**
 * Counted from 1 among the file's changes.
 */
number: number, };

/**
 * One page of the rows of a tree with every value open.
 */
export type TreeChanges = { rows: Array<TreeRow>, 
/**
 * Whether the rows include what has not changed.
 */
unchanged: boolean, 
/**
 * The number, from 0, of the first of `rows`.
 */
first: number, total: number, added: number, deleted: number, modified: number, 
/**
 * Where the nearest change that starts before this page does.
 */
previous: number | null, 
/**
 * Where the nearest change that starts after this page does.
 */
next: number | null, };

export type TreePreview = { documents: Array<string>, };

export type TreeRow = { depth: number, 
/**
 * An object's key or a list's index. Null for the only document.
 */
key: string | number | null, pointer: string, 
/**
 * Only in a change.
 */
old: TreeValue | null, new: TreeValue | null, 
/**
 * Where it starts in the new text, counted from 1.
 */
line: number | null, lines: number, 
/**
 * The change that this row is part of.
 */
change: TreeChange | null, };

export type TreeValue = { kind: TreeValueKind, 
/**
 * A string's own text, any other scalar as written, or the name of a record. A long one is cut short.
 */
text: string, 
/**
 * How many keys or items it has.
 */
size: number, 
/**
 * Its YAML tag and anchor.
 */
properties: string, };

export type TreeValueKind = "object" | "array" | "string" | "number" | "literal" | "alias";

export type Turn = { number: number, prompt: string | null, started_at: number, 
/**
 * Null while it is open.
 */
ended_at: number | null, };

/**
 * Takes back the session's newest operation that is not yet undone, or cancels a revert that was held since.
 */
export type Undo = { session: SessionId, 
/**
 * Takes back this one instead: an `Outcome::operation`.
 */
operation?: string, options: OperationOptions, };

export type Unprotected = { 
/**
 * A folder's ends in `/`.
 */
path: OsText, reason: LeftOutReason, bytes: number, 
/**
 * Whether counting stopped early, so that `bytes` is the least it can be.
 */
more: boolean, };

/**
 * Null fields stay as they are. Pausing and completing end the session's terminals.
 */
export type UpdateSession = { session: SessionId, title: string | null, description: string | null, status: SessionStatus | null, sandbox?: boolean, };

export type Verdict = "accept" | "revert";

export type Version = { 
/**
 * The name that the file had then.
 */
path: OsText, 
/**
 * Null where the file was absent, was no regular file, or its bytes have expired.
 */
content: string | null, size: number, 
/**
 * Null for the oldest, which is how Belay found the file.
 */
at: number | null, origins: Array<Origin>, 
/**
 * The operation that wrote it, or why it has no content.
 */
note: string | null, };

/**
 * A file from the baseline to the disk, or across a part of its history.
 */
export type Versions = { session: SessionId, path: OsText, scope: TimelineRange | null, };

export type VisibleText = { text: string, 
/**
 * Whether `text` names one character that cannot be seen, such as `Enter` or `U+202E`.
 */
is_name: boolean, };

export type WantedPage = { 
/**
 * From 1.
 */
number: number, 
/**
 * In pixels.
 */
width: number, };

export type Warning = { code: WarningCode, message: string, };

export type WarningCode = "line-endings" | "bom" | "encoding" | "final-newline" | "mode" | "too-large" | "uncaptured" | "overwrote" | "last-copy" | "repository" | "invalid" | "shrunk" | "elided" | "secret" | "leading-zeros" | "rounded-ids" | "swapped-dates" | "emptied-cells" | "dropped-rows" | "formula-replaced" | "sheet-removed" | "outputs-dropped" | "outputs-stale";

export type WhichVersion = "old" | "new";

/**
 * A change to the table as a whole, such as a re-sort.
 */
export type WholeTableChange = { id: string, text: string, old: string | null, new: string | null, };

/**
 * With a few words on each side.
 */
export type WordEdit = { before: string, old: string, new: string, after: string, };

export type WorkbookChanges = { 
/**
 * Those that differ.
 */
sheets: Array<ComparedSheet>, 
/**
 * Which of them `table` is about.
 */
sheet: number, table: TableChanges | null, };

export type WorkbookPreview = { sheets: Array<SheetPreview>, };

export type WorkspaceUse = { workspace: OsText, bytes: number, };

export type Worktree = { 
/**
 * The one that it is on now. Null when HEAD is detached.
 */
branch: string | null, 
/**
 * The branch to merge into, if there is one.
 */
target: string | null, 
/**
 * Those that the target lacks.
 */
commits: number, 
/**
 * Changed and untracked paths. Like `ignored`, they are relative to the session's folder if they lie in it.
 */
uncommitted: Array<OsText>, 
/**
 * Ignored paths that are neither dependencies, caches, nor the same in the project.
 */
ignored: Array<OsText>, };
