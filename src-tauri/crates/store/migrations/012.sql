-- A stamp counts only with its inode, so every file is read once more, and its owner and attributes with it.
ALTER TABLE files ADD COLUMN inode INTEGER;

-- Each repository's refs and staging as of the latest step. `path` is its checkout.
CREATE TABLE repositories (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    path BLOB NOT NULL,
    state BLOB NOT NULL,
    PRIMARY KEY (workspace, path)
) STRICT;

CREATE TABLE step_repositories (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    path BLOB NOT NULL,
    change BLOB NOT NULL,
    accepted INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (step, path)
) STRICT;
