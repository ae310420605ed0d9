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

-- The `data` of such a content is a zstd frame that refers to the bytes of `base`, a later version. `height` is the
-- length of the longest chain of deltas that ends with this one.
CREATE TABLE deltas (
    hash BLOB PRIMARY KEY,
    base BLOB NOT NULL,
    height INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX deltas_by_base ON deltas (base, height);

-- One row. `elapsed` is the time that the store has seen pass, as of the system clock's `reading`. The steps up to
-- `compacted` have had all their replaced versions made deltas. `lost_at` is when writes were last found missing.
CREATE TABLE upkeep (
    reading INTEGER NOT NULL,
    elapsed INTEGER NOT NULL,
    compacted INTEGER NOT NULL,
    lost_at INTEGER
) STRICT;
INSERT INTO upkeep VALUES (0, 0, 0, NULL);
ALTER TABLE steps ADD COLUMN elapsed INTEGER NOT NULL DEFAULT 0;

-- A mark names an entry by its JSON. `format_11::convert` rewrites the values that are in postcard's encoding.
UPDATE seen_files SET version = replace(replace(version, '"Ignored"', '"OverBudget"'), '"Generated"', '"Rebuildable"');
UPDATE seen_files SET version = substr(version, 1, length(version) - 2) || ',"attributes":null}}'
WHERE version GLOB '{"File":*' OR version GLOB '{"Folder":*';
