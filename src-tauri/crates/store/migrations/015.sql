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
