-- What waits to be said to a session's agent.

-- The text in the message box.
CREATE TABLE drafts (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    text TEXT NOT NULL
) STRICT;

-- A message is in the queue until it is `done`, and then in the box's history. `attached` holds the comments and
-- notes that were pasted with it.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    text TEXT NOT NULL,
    attached TEXT NOT NULL DEFAULT '',
    done INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX queue_by_session ON queue (session);

-- `line` counts from 1 in the content that `version` names. The row does not keep that content from being cleaned up.
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path BLOB,
    version BLOB,
    line INTEGER,
    lines INTEGER NOT NULL,
    place TEXT,
    quote TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_session ON comments (session);

-- What the agent knows of an operation that took changes back. A note is due while `told` equals the operation's
-- `undone`: the agent has not heard of it, or has not heard that it was undone.
CREATE TABLE revert_notes (
    step INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    details TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    dropped INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX revert_notes_by_session ON revert_notes (session);

-- Earlier reverts are old news.
INSERT INTO revert_notes (step, session, details, dropped)
SELECT step, session, '', 1 FROM operations WHERE session IS NOT NULL AND kind IN ('revert', 'restore', 'repair');
