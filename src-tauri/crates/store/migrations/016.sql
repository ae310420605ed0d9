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
