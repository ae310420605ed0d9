-- For a turn's revert: whether it left nothing. Earlier formats did not record that.
ALTER TABLE operations ADD COLUMN is_whole INTEGER;
