-- How far a session's work is known to be in git. With HEAD at `head`, nothing up to `step` was left to commit but in
-- the paths of `left_out`. It only spares a later commit from looking at the other paths again.
CREATE TABLE commit_marks (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    head TEXT NOT NULL,
    step INTEGER NOT NULL,
    left_out BLOB NOT NULL
) STRICT;
