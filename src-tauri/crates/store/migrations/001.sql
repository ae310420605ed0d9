-- Paths are bytes. Times are milliseconds since 1970. `state`, `before`, `after`, `origins` and `notes` are Rust
-- values in postcard's encoding. AUTOINCREMENT marks the ids that origins and users hold on to, so none is used twice.

CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    opened_at INTEGER NOT NULL,
    notes BLOB NOT NULL
) STRICT;

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    title TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'paused', 'failed', 'completed')),
    created_at INTEGER NOT NULL,
    created_after INTEGER NOT NULL
) STRICT;

-- A turn's steps are those after `began_after`, up to `ended_after`, that name it in their origins.
CREATE TABLE turns (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    prompt TEXT,
    started_at INTEGER NOT NULL,
    began_after INTEGER NOT NULL,
    ended_at INTEGER,
    ended_after INTEGER,
    PRIMARY KEY (session, number)
) STRICT;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn INTEGER,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX messages_by_session ON messages (session, turn);

-- `recipe` is the engine's JSON for starting it again. The rest is filled in when it exits.
CREATE TABLE terminals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    recipe TEXT NOT NULL,
    exit INTEGER,
    cols INTEGER,
    rows INTEGER,
    replay BLOB,
    text TEXT
) STRICT;
CREATE INDEX terminals_by_session ON terminals (session);

-- Each path as of the latest step. `stamp` digests its stat data; while that matches, the file is not read again.
CREATE TABLE files (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    path BLOB NOT NULL,
    state BLOB NOT NULL,
    stamp INTEGER,
    PRIMARY KEY (workspace, path)
) STRICT, WITHOUT ROWID;

-- `expired` is 1 once the step no longer keeps its content, and 2 once its rows in `step_files` are gone too.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    origins BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    has_edits INTEGER NOT NULL,
    expired INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX steps_by_workspace ON steps (workspace);

-- `departed` is the content that left the path while it held pending work, should those bytes come back.
CREATE TABLE step_files (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    path BLOB NOT NULL,
    before BLOB NOT NULL,
    after BLOB NOT NULL,
    departed BLOB,
    UNIQUE (step, path)
) STRICT;
CREATE INDEX step_files_by_path ON step_files (path, step);
CREATE INDEX step_files_by_departure ON step_files (departed, step) WHERE departed IS NOT NULL;

-- A step that Belay made. While `writing` is set, its rows are a journal and `files` does not reflect them.
-- `last_step` is the step that most recently did or undid it.
CREATE TABLE operations (
    step INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
    session INTEGER REFERENCES sessions ON DELETE SET NULL,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    turn INTEGER,
    writing INTEGER NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    last_step INTEGER NOT NULL
) STRICT;
CREATE INDEX operations_by_session ON operations (session, step);
CREATE INDEX operations_being_written ON operations (step) WHERE writing;

-- `data` is one zstd frame or, if `chunked`, the hashes of the rows that hold the parts.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL,
    size INTEGER NOT NULL,
    stored INTEGER NOT NULL,
    chunked INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
-- With the length of `data` in it, usage is counted without reading any content.
CREATE UNIQUE INDEX contents_by_hash ON contents (hash, stored);
CREATE INDEX contents_in_chunks ON contents (id) WHERE chunked;
