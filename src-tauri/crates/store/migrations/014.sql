-- A comment outlives its sending. `agent` is its author, and null for the user. An agent's `is_held` until the user
-- passes it on. Where `turn` is null, a sent comment went with the first turn that began after `sent_at`.
ALTER TABLE comments ADD COLUMN agent TEXT;
ALTER TABLE comments ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0;
ALTER TABLE comments ADD COLUMN sent_at INTEGER;
ALTER TABLE comments ADD COLUMN turn INTEGER;
ALTER TABLE comments ADD COLUMN resolved_at INTEGER;
