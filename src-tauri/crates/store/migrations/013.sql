-- Every run of a check. It ran on the files as of `step`, which is null if they changed meanwhile or are not known.
-- `turn` is the one that left just those files, and `ended_at` is null while it runs. `outcome` and `changed` are JSON,
-- `by_products` names the versions of files that it wrote itself, and only recent rows keep their `output`.
ALTER TABLE checks RENAME TO checks_by_turn;
CREATE TABLE checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    step INTEGER,
    turn INTEGER,
    command TEXT NOT NULL,
    outcome TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    changed TEXT NOT NULL DEFAULT '[]',
    by_products BLOB NOT NULL DEFAULT x'',
    output TEXT
) STRICT;
CREATE INDEX checks_by_session ON checks (session);
INSERT INTO checks (session, turn, command, outcome, started_at, ended_at, output)
SELECT session, nullif(turn, 0), command, outcome, started_at, ended_at, output FROM checks_by_turn ORDER BY session, turn;
DROP TABLE checks_by_turn;

-- A check of the session's own, in place of its project's.
ALTER TABLE sessions ADD COLUMN check_command TEXT;
-- As JSON: the task that waits for a set-up, and how a finish is going or went until the user has been told.
ALTER TABLE sessions ADD COLUMN held_task TEXT;
ALTER TABLE sessions ADD COLUMN finish TEXT;

-- The commit that it started from, and what its post-checkout hook printed if that failed.
ALTER TABLE worktrees ADD COLUMN start TEXT;
ALTER TABLE worktrees ADD COLUMN hook_failure TEXT;
UPDATE worktrees SET start = (
    SELECT nullif(head, '') FROM first_heads JOIN sessions s ON s.id = session JOIN workspaces w ON w.id = s.workspace
    WHERE w.path = worktrees.path ORDER BY s.id LIMIT 1
);

-- How far a session's work is known to be in git. With HEAD at `head`, nothing up to `step` was left to commit but in
-- the paths of `left_out`. It only spares a later commit from looking at the other paths again.
CREATE TABLE commit_marks (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    head TEXT NOT NULL,
    step INTEGER NOT NULL,
    left_out BLOB NOT NULL
) STRICT;

-- The skills of a project that the user has approved, each by the hash of its file.
CREATE TABLE approved_skills (
    project BLOB NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (project, digest)
) STRICT;

-- The secret variables whose values a transcript holds, so that an export can hide them after a restart.
CREATE TABLE said_secrets (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (session, name, value)
) STRICT;

-- Earlier notes may quote ignored files. They are worded anew.
UPDATE revert_notes SET details = '';

-- Reverts that wait for `turn` to end. `request` and `problem` are JSON. One that went wrong keeps its row, with the
-- problem, until the user has seen it.
CREATE TABLE held_reverts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    held_after INTEGER NOT NULL,
    request TEXT NOT NULL,
    problem TEXT
) STRICT;

-- For a turn's revert: whether it left nothing. Earlier formats did not record that.
ALTER TABLE operations ADD COLUMN is_whole INTEGER;
