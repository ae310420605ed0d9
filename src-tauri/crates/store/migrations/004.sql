-- Set for a step that holds nothing but what an agent's edit tool wrote.
ALTER TABLE steps ADD COLUMN by_tool INTEGER NOT NULL DEFAULT 0;
CREATE INDEX steps_by_tool ON steps (workspace) WHERE by_tool;
