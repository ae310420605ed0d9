-- Transcripts and search. What was stored before is added to both tables in the same transaction, by `record::catch_up`.

-- The tool's name, where `role` is 'tool'.
ALTER TABLE messages ADD COLUMN tool TEXT;

-- One row for each message, under its id. It holds no text, only the words that `search/words.rs` makes of it.
CREATE VIRTUAL TABLE message_index USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
CREATE TRIGGER unindex_message AFTER DELETE ON messages BEGIN
    DELETE FROM message_index WHERE rowid = old.id;
END;

-- The files that each turn wrote to. Unlike its steps, these rows do not expire.
CREATE TABLE turn_files (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    path BLOB NOT NULL,
    UNIQUE (session, turn, path),
    FOREIGN KEY (session, turn) REFERENCES turns ON DELETE CASCADE
) STRICT;
